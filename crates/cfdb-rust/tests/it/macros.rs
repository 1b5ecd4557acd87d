use cfdb_core::{EdgeLabel, Label};

use crate::support::{Workspace, check_calls, check_calls_and_gaps, edges, item, rows};

#[test]
fn each_expansion_gives_sites_to_the_item_that_invokes_it() {
    let facts = check_calls(
        r#"
fn now() -> u8 { 0 }
fn never() {}
macro_rules! stamp {
    (plus $e:expr) => { $crate::now() + $e + $e }; // calls app::now
    (unused $e:expr) => { $e.frob(never()) }; // calls ?, app::never
}
macro_rules! define { ($($name:ident),*) => { $(pub fn $name() -> u8 { stamp!(plus 1) })* } }
define!(a, b);
fn c() { stamp!(plus a()); } // calls app::a
"#,
    );
    let calls: Vec<String> = edges(&facts, EdgeLabel::INVOKES_AT);
    let expected = [
        "app::a -> now",
        "app::a -> stamp",
        "app::b -> now",
        "app::b -> stamp",
        "app::c -> a",
        "app::c -> now",
        "app::c -> stamp",
    ];
    assert_eq!(
        calls,
        [&expected[..], &["app::define! -> define", "app::stamp -> frob", "app::stamp -> never"]].concat()
    );
    assert_eq!(item(&facts, "app::b").str("expanded_from"), "app::define");
    assert!(
        rows(&facts, Label::CALL_SITE, &["callee_path", "expanded_from"])
            .contains(&"$crate::now | app::stamp".to_owned())
    );
}

#[test]
fn hygiene_and_the_macros_of_others() {
    check_calls_and_gaps(
        r#"
struct A; impl A { fn go(&self) -> u8 { 0 } }
struct B; impl B { fn go(&self) {} }
macro_rules! with_b { ($e:expr) => {{ let x = B; $e; x }} }
thread_local!(static LOCAL: A = { A.go(); A }); // calls app::A::go
fn f(x: A) {
    with_b!(x.go()); // calls app::A::go
    with_b!(()).go(); // calls app::B::go
    LOCAL.with(|a| a.go()); // calls std::thread::LocalKey::with, app::A::go
    assert!(matches!(Some(&x), Some(a) if a.go() > 0), "{n}", n = x.go()); // calls app::A::go
    vec![B; 2][0].go(); // calls app::B::go
    dep::pairs! { "k" => x.go() }.len(); // calls app::A::go, std::vec::Vec::len
    unknown::html! { <a href={x.go()} on:click=f(A)> }; // calls app::A::go, app::f
    stringify!(x.go()); // calls
    [stringify![const]].len(); // calls slice::len
    macro_rules! local { () => { x.go() } } // calls app::A::go
    local!();
}
//- dep:
#[macro_export] macro_rules! pairs { ($($k:literal => $v:expr),*) => { $crate::wrap(vec![$(($k, $v)),*]) } }
pub fn wrap<T>(value: T) -> T { value }
"#,
        &["unexpanded_macro src/lib.rs:12-12 a click href on"],
    );
}

#[test]
fn a_dependency_gives_documentation_to_its_macros() {
    check_calls(
        r#"fn f() { dep::get() } // calls dep::get
//- dep:
macro_rules! handler { ($(#[$meta:meta])+ $name:ident) => { $(#[$meta])+ pub fn $name() {} } }
handler!(
    /// Handles it.
    get
);"#,
    );
}

#[test]
fn repetitions_statements_and_types() {
    check_calls(
        r#"
struct A; impl A { fn go(&self) {} }
struct B; impl B { fn go(&self) {} }
macro_rules! each { ($($e:expr),*) => { $($e.go();)* } } // calls app::A::go, app::B::go
macro_rules! on_both { ($x:ident => $($s:stmt)*) => { let $x = A; $($s)* let $x = B; $($s)* } }
macro_rules! boxed { ($t:ty) => { Box<$t> } }
fn f(boxed: boxed!(A)) {
    each!(A, B);
    on_both!(x => let y = &x; y.go();); // calls app::A::go, app::B::go
    boxed.go(); // calls app::A::go
}
"#,
    );
}

#[test]
fn an_item_macro_that_cannot_be_expanded_is_a_gap_and_hides_no_call() {
    let facts = Workspace::new(
        r#"fn now() {}
unknown::tests! { fn case(x in 0..9) { now() } }
include!(concat!(env!("OUT_DIR"), "/generated.rs"));
"#,
    )
    .facts();
    let gaps = rows(&facts, Label::GAP, &["kind", "line", "col", "is_blocking"]);
    assert_eq!(gaps, ["generated_file | 3 | 1 | false", "unexpanded_macro | 2 | 10 | false"]);
    assert!(edges(&facts, EdgeLabel::CALLS).contains(&"app::tests! -> app::now".to_owned()));
}
