//! Unusual syntax, broken files, and code that is made to be hard.

use cfdb_core::Label as L;

use crate::support::{Graph, Workspace, check_calls};

const UNUSUAL: &str = r#"package m
const ( A = 1; B = 2 )
type Array [A * 2]int
type Pair[K comparable, V ~int | ~uint] struct{ Key K; a, b [2]V; *Pair[K, V] "tag" }
type Pointer[P *Array,] []P
func g[T any](T, ...func(a, b int) (c <-chan chan<- T)) {}
func n() int { return 0x1p-2 + 1e+3 + .5i + '\'' + 0x1e+2 }
func f(make func(int) int, 世界 [][]int) {
    make(n()) // calls -, m.n
    g[int](n()) // calls m.g, m.n
    _ = 世界[n():][0][:n():n()] // calls m.n, m.n, m.n
    if v := (struct{ a int }{n()}); v.a > 0 {} else if func() bool { return Array{}[0] > n() }() {} // calls m.n, -, m.n
outer:
    for i := 0; ; i <<= n() { continue outer } // calls m.n
    for range []func(){func() { n() }} {} // calls m.n
    switch n(); { default: fallthrough; case n() > 0: } // calls m.n, m.n
    _, _ = (<-chan int)(nil), []byte("a") // calls
    /* a
    */ n( /* b */ ) // calls m.n
end:
}
type Last int"#;

#[test]
fn unusual_syntax_is_read() {
    check_calls(UNUSUAL);
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let text = format!("// Doc.\n{UNUSUAL}\n// More.\n// TODO: x\nvar raw = `a\nb`\n");
    let [clean, saved] = [text.clone(), format!("\u{feff}{}", text.replace('\n', "\r\n"))]
        .map(|text| Workspace::new(&text).extract(None));
    assert_eq!(clean, saved);
}

#[test]
fn what_does_not_parse_is_a_narrow_gap() {
    let graph = Graph::of(
        "package m
func ok() {}
func a() {
    ok() // calls m.ok
    broken := := here
    ok() // calls m.ok
}
func (b c d) {}
func unclosed() {
    if inner {
}
func later() { ok() } // calls m.ok
//- empty.go
",
    );
    graph.check_uses("calls");
    assert_eq!(
        graph.list(L::GAP, |it| format!(
            "{:02}-{} {} {:?}",
            it.int("line"),
            it.int("end_line"),
            it.str("message"),
            it.list("names")
        )),
        [
            r#"05-5 expected an expression, found `:=` ["broken", "here"]"#,
            r#"08-8 expected `,`, found `d` ["b", "c", "d", "func"]"#,
            r#"09-11 expected `}`, found the end of the file ["if", "inner"]"#,
        ]
    );
}

#[test]
fn deep_and_circular_code_ends() {
    let nested = |open: &str, close: &str, depth| format!("{}x{}", open.repeat(depth), close.repeat(depth));
    let mut text = "package m\ntype A struct{ B }\ntype B struct{ *A }\ntype C = D\ntype D = []C\ntype E F\ntype F E
        type G[T any] struct{ *G[[]T] }\nvar p, q = q, p\nfunc f[T T](a A, c C, e E, g G[int], t T) { a.x(); c.x(); e.x(); g.x(); t.x(); f(t) }\n"
        .to_owned();
    text.extend((0..3000).map(|at| format!("var v{at} = v{}\n", at + 1)));
    text.extend((0..40).map(|at| format!("type T{at} = map[T{0}]T{0}\n", at + 1)));
    text += &format!("var sum = {}\n", vec!["\"a\""; 5000].join(" + "));
    for depth in [450, 5000] {
        let deep = [
            nested("f(", ")", depth),
            nested("", ".a()", depth),
            nested("func() { ", " }", depth / 2),
            nested("[]", "", depth),
        ];
        text.extend(deep.iter().map(|code| format!("func _() {{ _ = {code} }}\n")));
    }
    let facts = Workspace::new(&text).extract(None);
    assert_eq!(Vec::from_iter(facts.nodes_of(L::GAP).map(|gap| gap.str("kind"))), ["limit"; 4]);
}

#[test]
fn damaged_source_gives_facts_that_keep_to_the_schema() {
    let rounds = std::env::var("CFDB_FUZZ_ROUNDS").map_or(60, |rounds| rounds.parse().unwrap());
    let workspace = Workspace::new(UNUSUAL);
    for seed in 0..rounds {
        let (mut random, mut bytes) = (fastrand::Rng::with_seed(seed), UNUSUAL.as_bytes().to_vec());
        for _ in 0..3 {
            let (at, from) = (random.usize(..bytes.len() - 8), random.usize(..UNUSUAL.len() - 8));
            bytes.splice(
                at..at + random.usize(..8),
                UNUSUAL.as_bytes()[from..from + random.usize(..8)].iter().copied(),
            );
        }
        workspace.write("a.go", bytes);
        assert!(workspace.extract(None).nodes_of(L::ITEM).any(|item| !item.flag("is_extern")), "seed {seed}");
    }
}
