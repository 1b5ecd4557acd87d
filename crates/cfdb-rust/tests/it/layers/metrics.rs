use cfdb_core::{Label, Layer};

use super::{Graph, assert_lines};

/// Each line is a function's name and its value.
#[track_caller]
fn check(attribute: &str, source: &str, expected: &str) {
    let graph = Graph::of(source, &[], Layer::Metrics);
    let functions = graph.all(Label::ITEM).into_iter().filter(|item| item.int("cyclomatic") > 0);
    assert_lines(functions.map(|item| format!("{} {}", item.str("name"), item.int(attribute))), expected);
}

#[test]
fn cyclomatic_counts_each_branch_as_written() {
    check(
        "cyclomatic",
        "fn straight(a: &&u8) { let _ = (&&a, || 1, 1 | 2, 1 & 2); let _: &dyn for<'a> Fn(&'a u8) = &|_| (); }
         fn conditions(a: bool) { if a && a || a {} else if a {} else {} }
         fn loops() { for _ in 0..1 { while true { loop {} } } }
         fn exits(a: Option<u8>) -> Option<u8> { let Some(b) = a else { return None }; Some(a? + b) }
         fn arms(a: u8) { match unsafe { a } { 0 | 1 => {} n if n > 9 => match n { 1 => (), _ => () }, _ => {} } }
         fn closure() { let _ = |a: bool| if a {}; }
         fn outer() { fn inner(a: bool) { if a {} } }
         macro_rules! pick { ($($a:expr => $b:expr),*) => { $(if $a { $b; })* } }
         fn in_macro(a: bool) { pick! { a && a => 1, a => 2 } }
         trait Bodiless { fn declared(); }",
        "straight 1\nconditions 5\nloops 4\nexits 3\narms 5\nclosure 2\nouter 1\ninner 2\nin_macro 2",
    );
}

#[test]
fn unwraps_are_calls_of_unwrap_and_expect() {
    let source = r#"fn f(a: Option<u8>, unwrap: u8) { a.unwrap(); println!("{}", a.expect(".unwrap()")); a.unwrap_or(unwrap); Option::unwrap(a); }"#;
    check("unwrap_count", source, "f 3");
}

#[test]
fn an_operator_is_one_token() {
    check("token_count", "fn f(a: u8) -> bool { /* no */ u8::MAX >= (a) }", "f 9");
}

#[test]
fn shape_ignores_names_literals_and_layout_but_not_operators() {
    let source = "fn a(x: u8) -> u8 { u8::max(x, 1) + 2 }
                  fn b(y: i8) -> i8 { i8::min(\n y, // why\n 7,\n ) + 0 }
                  fn c(x: u8) -> u8 { u8::max(x, 1) - 2 }
                  fn d(x: u8) -> u8 { u8::max(x, x) + 2 }";
    let graph = Graph::of(source, &[], Layer::Metrics);
    let own = graph.all(Label::ITEM).into_iter().filter(|item| !item.flag("is_extern"));
    let shapes = Vec::from_iter(own.map(|item| item.str("shape_hash")));
    assert_eq!(Vec::from_iter(shapes.iter().map(|shape| *shape == shapes[0])), [true, true, false, false]);
}
