//! Files as people save them, broken code, and code that has no end.

use cfdb_core::{Facts, Label as L};

use crate::conformance::SAMPLE;
use crate::support::{Graph, facts_of};

fn sites(facts: &Facts) -> Vec<(i64, i64, &str, bool)> {
    let all = facts
        .nodes_of(L::CALL_SITE)
        .map(|it| (it.int("line"), it.int("col"), it.str("callee_name"), it.flag("callee_resolved")));
    let mut all = Vec::from_iter(all);
    all.sort();
    all
}

#[test]
fn the_way_that_a_file_is_saved_changes_nothing() {
    let text = "#define CALL \\\n  f()\nint f(void); // café\nint g(void) { return /* é */ CALL; }\n";
    let utf16 = Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    let latin1 = Vec::from_iter(text.chars().map(|c| c as u8));
    let others = [
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        text.trim_end().into(),
        utf16,
        latin1,
    ];
    for bytes in others {
        assert_eq!(sites(&facts_of(&[("a.c", &bytes)])), [(4, 30, "f", true)], "{bytes:?}");
    }
}

#[test]
fn broken_code_is_a_narrow_gap() {
    let graph = Graph::of(
        "
//- a.cpp
namespace shop {
void wipe();
void broken() {
    int x = @ wipe(] ;
}
void whole() { wipe(); } // calls shop::wipe
}
",
    );
    graph.check("calls", L::CALL_SITE, |it| graph.use_of(it));
    let gaps = Vec::from_iter(graph.facts.nodes_of(L::GAP).filter(|gap| gap.flag("is_blocking")));
    assert_eq!(
        Vec::from_iter(gaps.iter().map(|it| (
            it.int("line"),
            it.int("end_line"),
            it.list("names").join(" ")
        ))),
        [(4, 4, "wipe x".to_owned())]
    );
}

#[test]
fn declarations_that_lead_to_themselves_end() {
    let graph = Graph::of(
        "
//- a.cpp
struct A : A { using A::f; };
using B = B *;
namespace n { using namespace n; namespace m = m; }
template <class T> struct Grow : Grow<Grow<T>>, Grow<T *> { Grow<Grow<T>> operator->(); };
template <class T> auto twice(T t) { return twice(&t); }
void end();
void f(A a, B b, Grow<int> g) { a.f(); b->f(); g->f(); n::m::f(); twice(1); }
void last() { end(); } // calls end
",
    );
    graph.check("calls", L::CALL_SITE, |it| graph.use_of(it));
}

#[test]
fn syntax_that_is_too_deep_is_a_gap() {
    let text = format!("int f(int); int g(void) {{ return {}f(1){}; }}", "(".repeat(3000), ")".repeat(3000));
    let facts = facts_of(&[("a.c", text.as_bytes())]);
    assert_eq!(
        Vec::from_iter(facts.nodes_of(L::GAP).map(|it| (it.str("kind"), it.list("names").join(" ")))),
        [("limit", "f".to_owned())]
    );
}

#[test]
fn damaged_code_gives_valid_facts() {
    let rounds = std::env::var("CFDB_FUZZ_ROUNDS").map_or(20, |rounds| rounds.parse().unwrap());
    let sample = cfdb_extract::conformance::Sample::parse(SAMPLE);
    for seed in 0..rounds {
        let mut random = fastrand::Rng::with_seed(seed);
        let damaged = Vec::from_iter(sample.files.iter().map(|(path, text)| {
            let mut bytes = text.clone().into_bytes();
            for _ in 0..3 {
                let [from, to] = [(); 2].map(|()| random.usize(..bytes.len()));
                let piece = bytes[from..(from + random.usize(..12)).min(bytes.len())].to_vec();
                bytes.splice(to..(to + random.usize(..6)).min(bytes.len()), piece);
            }
            (path.as_str(), bytes)
        }));
        facts_of(&Vec::from_iter(damaged.iter().map(|(path, bytes)| (*path, &bytes[..]))));
    }
}
