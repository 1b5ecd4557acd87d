use cfdb_core::{EdgeLabel, ErrorKind, Label, Layer};

use crate::support::{Workspace, edges, extract, item, rows};

/// The fixture's gaps must be these, as `kind file:line`, and `app::fine` must still be extracted.
#[track_caller]
fn check_gaps(fixture: &str, expected: &[&str]) {
    let facts = Workspace::new(&format!("pub fn fine() {{}}\n{fixture}")).facts();
    let gaps = facts
        .nodes_of(Label::GAP)
        .map(|gap| format!("{} {}:{}", gap.str("kind"), gap.str("file"), gap.int("line")));
    let mut gaps: Vec<String> = gaps.collect();
    gaps.sort();
    assert_eq!(gaps, expected);
    assert!(facts.nodes_of(Label::GAP).all(|gap| gap.flag("is_blocking")));
    item(&facts, "app::fine");
}

#[test]
fn broken_source_is_a_gap() {
    check_gaps(
        "mod gone;\nmod unclosed;\nfn bad() { let = ; }\nstruct 1;\nfn worse(x: &) {}\n#[path = \"lib.rs\"] mod again;\n//- src/unclosed.rs\n\nfn f() {",
        &[
            "limit src/lib.rs:1",
            "missing_file src/lib.rs:2",
            "parse_error src/lib.rs:4",
            "parse_error src/lib.rs:5",
            "parse_error src/lib.rs:6",
            "parse_error src/unclosed.rs:1",
        ],
    );
}

#[test]
fn what_has_no_end_is_a_gap() {
    let fixture = "type A = Vec<B>; type B = A;
macro_rules! items { () => { items!(); items!(); } }
items!();
macro_rules! grow { ($($t:tt)*) => { grow!($($t)* $($t)*) } }
fn f() { grow!(a); }
trait X: Y<Self::Z> {} trait Y<T>: X {} struct D<T = D>(T);
impl<T> std::ops::Deref for D<T> { type Target = D<D<T>>; }
fn g(d: D, x: impl X) { d.a(); x.b(); }
use self::p::q as p;";
    check_gaps(
        fixture,
        &["limit src/lib.rs:2", "limit src/lib.rs:2", "limit src/lib.rs:3", "limit src/lib.rs:5"],
    );
}

#[test]
fn very_deep_code_is_a_gap() {
    let times = |piece: &str| piece.repeat(20_000);
    let lines = [
        format!("fn a() {{ {}1{} }}", times("("), times(")")),
        format!("fn b() {{ 1{} }}", times(" + 1")),
        format!("fn c() {{ {}1 }}", times("|a, b| ")),
        format!("fn d(_: {}u8{}) {{}}", times("A<u8, "), times(">")),
        format!("fn e() {{ {} {{}} }}", times("if a {} else ")),
        format!("{}{}", times("mod m {"), times("}")),
        format!("fn g() {{ m!({}{}) }}", times("[@"), times("]")),
    ];
    let expected: Vec<String> = (2..=8).map(|line| format!("limit src/lib.rs:{line}")).collect();
    check_gaps(&lines.join("\n"), &Vec::from_iter(expected.iter().map(String::as_str)));
}

#[test]
fn long_code_is_not() {
    let times = |piece: &str| piece.repeat(1500);
    let doubling = "let a = (a, a);".repeat(60);
    let fixture = format!(
        "fn f(a: u8) {{ {}1{}; [{}]; match a {{ {} }} {doubling} }}",
        times("("),
        times(")"),
        times("a | 1 << 2, -1,"),
        times("1 | 2 => a < 1,")
    );
    check_gaps(&fixture, &[]);
}

#[test]
fn a_file_that_is_not_utf8_is_a_gap() {
    let workspace = Workspace::new("mod latin;");
    workspace.write("src/latin.rs", b"fn f() {}\n// caf\xe9\n");
    assert_eq!(
        rows(&workspace.facts(), Label::GAP, &["kind", "file", "line", "end_line", "message"]),
        ["unreadable_file | src/latin.rs | 1 | 2 | the file is not valid UTF-8 (at src/latin.rs:2:1)"]
    );
}

#[test]
fn an_unavailable_dependency_leaves_the_others() {
    let workspace = Workspace::new(
        r#"fn f() { dep::f(); gone::f(); }
//- Cargo.toml
[package]
name = "app"
edition = "2024"
[dependencies]
dep = { path = "../dep" }
gone = { path = "../gone" }
//- dep:
pub fn f() {}"#,
    );
    let extraction = extract(&workspace.root, &[Layer::Base], &[], None).unwrap();
    assert!(extraction.lacks_dependencies);
    assert_eq!(
        rows(&extraction.facts, Label::GAP, &["kind", "file", "line", "is_blocking"]),
        ["missing_dependency | Cargo.toml | 6 | true"]
    );
    assert!(edges(&extraction.facts, EdgeLabel::CALLS).contains(&"app::f -> dep::f".to_owned()));
}

#[test]
fn a_stale_lock_is_reported_and_nothing_is_written() {
    let workspace = Workspace::new("fn f() { dep::f() }\n//- dep:\npub fn f() {}");
    workspace.facts();
    assert_eq!(workspace.root.read_dir().unwrap().count(), 2);
    workspace.write("Cargo.lock", "version = 4\n");
    let extraction = extract(&workspace.root, &[Layer::Base], &[], None).unwrap();
    assert_eq!(extraction.warnings[0].code, "stale_lock");
    assert_eq!(std::fs::read_to_string(workspace.root.join("Cargo.lock")).unwrap(), "version = 4\n");
    item(&extraction.facts, "dep::f");
}

#[test]
fn a_missing_or_broken_manifest_is_an_error() {
    let workspace = Workspace::new("//- Cargo.toml\n[package\n");
    let broken = extract(&workspace.root, &[], &[], None).unwrap_err();
    assert!(broken.kind == ErrorKind::Workspace && broken.message.contains("Cargo.toml:1"), "{broken}");
    assert_eq!(extract(&workspace.root.join("src"), &[], &[], None).unwrap_err().kind, ErrorKind::Workspace);
}
