//! Files as people save them, and code that is broken or absurd.

use cfdb_core::Label as L;

use crate::support::{Graph, extract};

const CODE: &str = "/// <summary>\n/// Caf\u{e9}\n/// </summary>\nclass A {\n#if X\n  string F() => @\"a\nb\"; // TODO: go\n#endif\n}\n";

#[test]
fn the_way_that_a_file_is_saved_changes_no_fact() {
    let clean = extract(&[("A.cs", CODE.as_bytes())]);
    let marked = format!("\u{feff}{}", CODE.replace('\n', "\r\n"));
    let utf16 = Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes));
    let latin1 = Vec::from_iter(CODE.chars().map(|c| c as u8));
    for bytes in [marked.as_bytes(), &utf16, &latin1, CODE.trim_end().as_bytes()] {
        assert!(extract(&[("A.cs", bytes)]) == clean, "{bytes:?}");
    }
}

#[test]
fn an_error_is_a_narrow_gap() {
    let graph =
        Graph::of("class A {\n void F() {\n  G();\n  Wipe(,;\n }\n void G() { F(); } // calls A.F\n}");
    let gaps = graph.list(L::GAP, |gap| format!("{} {}", gap.int("line"), gap.list("names").join(" ")));
    assert_eq!(gaps, ["4 Wipe"]);
    graph.check_calls();
}

#[test]
fn cycles_and_deep_code_end() {
    let deep = format!("class D {{ int F() => {}Last(){}; }}", "(".repeat(3000), ")".repeat(3000));
    let lambdas = format!(
        "class L {{ T F<T>(Func<int, T> f) => default; void G() {{ {}1{}; }} }}",
        "F(x => ".repeat(40),
        ")".repeat(40)
    );
    let cycles = "using static B.N; class A : B { void F() => G(); } class B : A.N { } class C<T> : C<C<T>> where T : T { void F(T t) => t.G(this); }";
    let graph = Graph::of(&format!("//- A.cs\n{deep}\n//- B.cs\n{lambdas}\n//- C.cs\n{cycles}"));
    assert_eq!(
        graph.list(L::GAP, |gap| format!("{} {}", gap.str("kind"), gap.list("names").join(" "))),
        ["limit Last"]
    );
}

#[test]
fn damaged_code_gives_sound_facts() {
    let sample =
        crate::conformance::SAMPLE.split("//- ").filter(|file| file.contains(".cs\n")).collect::<String>();
    for seed in 0..std::env::var("CFDB_FUZZ_ROUNDS").map_or(40, |rounds| rounds.parse().unwrap()) {
        let (mut random, mut bytes) = (fastrand::Rng::with_seed(seed), sample.clone().into_bytes());
        for _ in 0..4 {
            let at = random.usize(..bytes.len() - 12);
            bytes.splice(at..at + random.usize(..12), random.choice(*b"{}()<>\"'#,.\xff\n"));
        }
        assert!(extract(&[("A.cs", &bytes)]).nodes_of(L::FILE).count() == 1, "seed {seed}");
    }
}
