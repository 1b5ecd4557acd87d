use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Node};
use cfdb_extract::accounting::leftovers;

fn left(facts: &Facts, path: &str, text: &str) -> String {
    let found = leftovers(facts, [(path, text)]);
    found.iter().map(|left| format!("{} {}", left.kind.name(), left.name)).collect::<Vec<_>>().join(", ")
}

fn read(path: &str) -> Facts {
    Facts { nodes: vec![Node::new(L::FILE, Id::of(&[path])).with("path", path)], edges: Vec::new() }
}

fn node(label: L, path: &str, line: u32, col: u32) -> Node {
    Node::new(label, Id::of(&[&format!("{label} {line} {col}")])).at(path, line, col)
}

fn strings(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

#[test]
fn with_no_facts_every_name_is_left_and_nothing_else() {
    let cases = [
        ("a.rs", "fn f<'a>() { 'l: loop { r#go('\"', b'\\'', 1u8) } }", "declaration f, call go"),
        ("a.rs", "/* a /* b */ c */ m!(r#\"d\" e\"#, \"f\\\" g\", k = h) // i", "macro m, plain name h"),
        (
            "a.rs",
            "a::b::<C>(x.y, x.z::<_>().await)",
            "path a, call b, plain name C, plain name x, member y, plain name x, method call z",
        ),
        ("a.rs", "#[cfg(test)] #[cfg_attr(all(a, b), log(k = f()))]", "attribute log, attribute f"),
        ("a.rs", "macro_rules! m { ($e:expr, on) => { f($e) } }", "plain name m, call f"),
        (
            "a.ts",
            "`a ${b(`c${d}`)} e`; /f[/]g/.h(i / j / k) // l",
            "call b, plain name d, method call h, plain name i, plain name j, plain name k",
        ),
        (
            "a.ts",
            "x = { k: v, m(p: string) {} } as T; c ? y : z",
            "plain name x, plain name v, plain name T, plain name c, plain name y, plain name z",
        ),
        (
            "a.ts",
            "const { a: b, c } = get(type); d?.delete()",
            "member a, plain name b, member c, call get, plain name type, plain name d, method call delete",
        ),
        (
            "a.ts",
            "switch (a) { case B: break }\nexport { c as d }",
            "plain name a, plain name B, plain name c",
        ),
        (
            "a.tsx",
            "<div on-x=\"a\" k={b}>it's // c <D.E {...f} /></div>; g",
            "plain name b, call D, method call E, plain name f, plain name g",
        ),
        ("a.tsx", "let f: <T>(a: T) => U", "plain name f, plain name T, plain name T, plain name U"),
        ("a.c", "#define a \\\n b\n#if 0\nc it's\n#elif D\ne(L\"f\", 1'0) // g\n#endif", "call e"),
        (
            "a.cc",
            "[[a]] int b(C *idle); void d() { l: e::f<G>(R\"x()\" h)x\")->i(j * k); goto l; }",
            "declaration b, plain name C, declaration d, path e, call f, plain name G, method call i, plain name j, plain name k",
        ),
        ("a.py", "def f(k=g(j=1)): # h\n  'i'", "declaration f, call g"),
        (
            "a.py",
            "f'{{a}} {b!r:>{c.d}} {e['}']}' rb'{f}\\''",
            "plain name b, plain name c, member d, plain name e",
        ),
        ("a.py", "match a:\n case [_]: match(type)", "plain name a, call match, plain name type"),
        ("a.js", "\u{feff}#!/bin/node\na! / b / c", "plain name a, plain name b, plain name c"),
    ];
    for (path, text, expected) in cases {
        assert_eq!(left(&read(path), path, text), expected, "{text}");
    }
}

#[test]
fn removing_a_fact_leaves_its_token_over() {
    let text = "use a::{B as C};\nfn f(p: u8) { let é = m::g(p); é.h }\nodd!(x)";
    let at = |label, line, col| node(label, "a.rs", line, col);
    let item = at(L::ITEM, 2, 4).with("name", "f").with("start_line", 2u32).with("end_line", 2u32);
    let param = at(L::PARAM, 2, 6).with("name", "p");
    let mut all = read("a.rs");
    all.link(item.id, E::HAS_PARAM, param.id);
    let facts = [
        (at(L::IMPORT, 1, 9).with("name", "B").with("alias", "C"), "path a, plain name B, plain name C"),
        (Node::patch(L::ITEM, item.id).with("locals", strings(&["é", "h"])), "plain name é, plain name é"),
        (item, "declaration f, plain name é, plain name p, plain name é"),
        (param, "plain name p, plain name p"),
        (at(L::REFERENCE, 2, 9).with("name", "u8"), "plain name u8"),
        (at(L::CALL_SITE, 2, 26).with("callee_name", "g"), "path m, call g"),
        (at(L::REFERENCE, 2, 34).with("name", "h").with("unbound", "member"), "member h"),
        (at(L::GAP, 3, 1).with("names", strings(&["odd", "x"])), "macro odd, plain name x"),
    ];
    all.nodes.extend(facts.iter().map(|(node, _)| node.clone()));
    assert_eq!(left(&all, "a.rs", text), "");
    for (removed, expected) in facts {
        let mut rest = all.clone();
        rest.nodes.retain(|node| *node != removed);
        assert_eq!(left(&rest, "a.rs", text), expected);
    }
}

#[test]
fn a_fact_accounts_only_for_its_own_name_and_place() {
    let site = |col, name: &str| node(L::CALL_SITE, "a.ts", 1, col).with("callee_name", name);
    let gap = |line, name| node(L::GAP, "a.ts", line, 1).with("names", strings(&[name]));
    let all = "plain name a, method call b";
    for (fact, expected) in [
        (site(3, "b"), ""),
        (site(3, "b").with("unbound", "member"), "plain name a"),
        (site(1, "b"), all),
        (site(4, "b"), all),
        (gap(1, "a"), "method call b"),
        (gap(2, "a"), all),
        (node(L::GAP, "a.ts", 1, 1), all),
        (node(L::GAP, "a.ts", 1, 1).with("is_blocking", true), ""),
    ] {
        let mut facts = read("a.ts");
        facts.add(fact);
        assert_eq!(left(&facts, "a.ts", "a.b()"), expected);
    }
}

#[test]
fn a_source_file_is_read_or_in_a_gap() {
    let with = |gap: Node| Facts { nodes: vec![gap], edges: Vec::new() };
    let (path, gap) = ("ui/A.mdx", node(L::GAP, "ui/A.mdx", 1, 1));
    assert_eq!(left(&Facts::default(), path, "f()"), "file ");
    assert_eq!(left(&Facts::default(), "notes.md", "f()"), "");
    assert_eq!(left(&with(gap.clone()), path, "f()"), "call f");
    assert_eq!(left(&with(gap.with("names", strings(&["f"]))), path, "f()"), "");
    assert_eq!(left(&with(node(L::GAP, "ui", 1, 1)), path, "f()"), "file ");
    assert_eq!(left(&with(node(L::GAP, "ui", 1, 1).with("is_blocking", true)), path, "f()"), "");
}

#[test]
fn every_leftover_of_any_text_is_at_its_name() {
    let pieces: Vec<&str> =
        "a é r b # \" ' ` \\ / * < > { } ( ) [ ] $ . :: ! = 1 \n as A /> </ ${".split(' ').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let text: String = (0..random.usize(..25)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        for path in ["a.rs", "a.tsx", "a.vue", "a.svelte", "a.astro"] {
            for left in leftovers(&read(path), [(path, text.as_str())]) {
                let rest: String =
                    left.place.text.chars().skip(left.place.col - 1).take(left.place.len).collect();
                assert!(rest.ends_with(&left.name), "{text:?}: {left:?}");
            }
        }
    }
}
