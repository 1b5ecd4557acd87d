//! `#if`.

use cfdb_core::Label as L;

use crate::support::{Graph, check_calls};

#[test]
fn every_branch_is_read_but_a_false_one() {
    check_calls(
        r#"#define ON
class A {
    static int F(int a, int b = 0) => 0;
    void Run() {
#if X
        F(1, // calls A.F
#elif Y && !Z
        F(2, // calls A.F
#else
        F(3, // calls A.F
#endif
          F(4)); // calls A.F
#if false
        F(5); it's no code // calls
#endif
#if ON
        F(6); // calls A.F
#endif
        _ = @"
#if inside a string
";
    }
}"#,
    );
}

#[test]
fn a_name_has_its_meaning_in_each_configuration() {
    check_calls(
        r#"//- Use.cs
#if OLD
using Old;
#else
using New;
#endif
class Use {
    void Run() {
        Clock.Now(); // calls New.Clock.Now Old.Clock.Now
        Twin.Go(); // calls Twin.Go:5 Twin.Go:7
#if FAST
        Twin.Go(); // calls Twin.Go:5
#endif
    }
}
//- Clocks.cs
namespace Old { class Clock { public static void Now() { } } }
namespace New { class Clock { public static void Now() { } } }
class Twin {
#if FAST
    public static void Go() { }
#else
    public static void Go() { }
#endif
}"#,
    );
}

#[test]
fn branches_beyond_the_limit_are_gaps_with_their_names() {
    let branches = String::from_iter((1..30).map(|at| format!("#elif S{at}\nF{at}();\n")));
    let graph = Graph::of(&format!("class A {{ void Run() {{\n#if S0\n{branches}#endif\n}} }}"));
    let gaps = graph.list(L::GAP, |gap| gap.str("kind").to_owned());
    assert_eq!((gaps.len(), &*gaps[0], graph.facts.nodes_of(L::CALL_SITE).count()), (6, "limit", 23));
}

#[test]
fn a_branch_that_contradicts_itself_is_a_gap_that_does_not_block() {
    let graph = Graph::of("#define ON\nclass A { void F() {\n#if !ON\nNever();\n#endif\n} }");
    let gaps =
        graph.list(L::GAP, |gap| format!("{} {}", gap.flag("is_blocking"), gap.list("names").join(" ")));
    assert_eq!((gaps, graph.facts.nodes_of(L::CALL_SITE).count()), (vec!["false Never".to_owned()], 0));
}
