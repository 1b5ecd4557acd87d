use cfdb_core::{EdgeLabel as E, Label};

use crate::support::{Workspace, edges, item, row, rows};

#[test]
fn targets_modules_and_test_code() {
    let facts = Workspace::new(
        r#"
#[cfg_attr(windows, path = "win.rs")] mod os;
mod outer { #[path = "x.rs"] mod moved; }
#[cfg(all(test, unix))] mod only_tests {}
#[cfg(any(test, feature = "x"))] mod also_tests {}
mod inner_cfg;
fn f() { #[cfg(test)] f(); f(); }
//- src/os.rs
mod child;
//- src/os/child.rs
//
//- src/win.rs
//
//- src/outer/x.rs
//
//- src/inner_cfg.rs
#![cfg(test)]
//- src/bin/my-tool.rs
//
//- tests/it.rs
//
//- examples/demo.rs
//
//- benches/speed.rs
//
//- build.rs
//
"#,
    )
    .facts();
    let expected = [
        "app | lib | false | ",
        "app::also_tests | lib | false | any(test, feature = \"x\")",
        "app::inner_cfg | lib | true | test",
        "app::only_tests | lib | true | all(test, unix)",
        "app::os | lib | false | not(windows)",
        "app::os | lib | false | windows",
        "app::os::child | lib | false | not(windows)",
        "app::outer | lib | false | ",
        "app::outer::moved | lib | false | ",
        "build_script_build | build | false | ",
        "demo | example | false | ",
        "it | test | true | ",
        "my_tool | bin | false | ",
        "speed | bench | true | ",
    ];
    assert_eq!(rows(&facts, Label::MODULE, &["qname", "target_kind", "is_test", "cfg"]), expected);
    assert_eq!(rows(&facts, Label::CALL_SITE, &["col", "is_test"]), ["23 | true", "28 | false"]);
}

#[test]
fn items_and_their_parts() {
    let facts = Workspace::new(
        "\u{feff}type Money<T = f64> = Vec<T>;\r
/// An ö.\r
///   Indented.\r
#[deprecated(since = \"1.2\")]\r
#[derive(Clone)]\r
/* ö */ pub struct Order<'a> { pub(crate) lines: Option<&'a Money> }\r
pub enum Kind { A(u8, self::Money<u8>), B { x: [u8; 2] } }\r
pub trait Priced: Clone { fn price(&self) -> Money; }\r
impl Priced for Order<'_> {\r
    fn price(&self) -> Money { todo!() }\r
}\r
impl Order<'_> { pub async fn add<F: Fn(u8) -> u8>(&mut self, (a, b): (u8, u8), mut f: F,) -> Self where F: Send, { todo!() } }\r
",
    )
    .facts();
    let order = item(&facts, "app::Order");
    let attributes =
        ["line", "col", "start_line", "doc_text", "deprecation_since", "is_exported", "signature"];
    assert_eq!(
        row(order, &attributes),
        "6 | 20 | 2 | An ö.\n  Indented. | 1.2 | true | pub struct Order<'a>"
    );
    assert_eq!(
        row(
            item(&facts, "app::Order::add"),
            &["kind", "signature", "return_type", "param_count", "is_async"]
        ),
        "Method | pub async fn add<F: Fn(u8) -> u8>(&mut self, (a, b): (u8, u8), mut f: F) -> Self where F: Send | Order | 2 | true"
    );
    assert_eq!(
        row(item(&facts, "app::<Order as Priced>::price"), &["visibility", "paths"]),
        r#"pub | ["app::Order::price"]"#
    );
    let types = ["qname", "type_text", "type_normalized"];
    assert!(
        rows(&facts, Label::FIELD, &types)
            .contains(&"app::Order::lines | Option<&'a Money> | Option<&Vec<f64>>".to_owned())
    );
    let variants = [
        "app::Kind::A | (u8, self::Money<u8>) | (u8, Vec<u8>)",
        "app::Kind::B | { x: [u8; 2] } | { x: [u8; 2] }",
    ];
    assert_eq!(rows(&facts, Label::VARIANT, &types), variants);
    assert!(edges(&facts, E::TYPE_OF).contains(&"app::Order::lines -> f64".to_owned()));
    assert!(!edges(&facts, E::TYPE_OF).contains(&"app::Kind::A -> f64".to_owned()));
    assert!(edges(&facts, E::RETURNS).contains(&"app::Priced::price -> f64".to_owned()));
    assert_eq!(edges(&facts, E::SUPERTRAIT), ["app::Priced -> std::clone::Clone"]);
    assert_eq!(
        edges(&facts, E::IMPLEMENTS),
        ["app::<Order as Clone> -> std::clone::Clone", "app::<Order as Priced> -> app::Priced"]
    );
    let dispatch = [
        "app::Priced::price -> app::<Order as Priced>::price",
        "std::clone::Clone::clone -> app::<Order as Clone>::clone",
    ];
    assert_eq!(edges(&facts, E::DISPATCHES_TO), dispatch);
    assert_eq!(rows(&facts, Label::ATTRIBUTE, &["text"]), ["deprecated(since = \"1.2\")", "derive(Clone)"]);
}

#[test]
fn comments_that_carry_meaning() {
    let facts = Workspace::new(
        "// cfdb:allow(rule) why\n#[inline]\nfn f() {\n    f(); // TODO: stop\n    // plain\n}\nmod broken;\n//- src/broken.rs\n// cfdb:allow(x) y\nfn g( {",
    )
    .facts();
    let expected = [
        "suppression | cfdb:allow(rule) why | 3",
        "suppression | cfdb:allow(x) y | 2",
        "todo | TODO: stop | 4",
    ];
    assert_eq!(rows(&facts, Label::COMMENT, &["kind", "text", "target_line"]), expected);
    assert_eq!(edges(&facts, E::HAS_COMMENT), ["app::f -> TODO: stop", "app::f -> cfdb:allow(rule) why"]);
}
