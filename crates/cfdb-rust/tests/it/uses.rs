use cfdb_core::{EdgeLabel as E, Label};

use crate::support::{Workspace, check_calls, edges, rows};

#[test]
fn references_tell_reads_from_writes() {
    let facts = Workspace::new(
        r#"struct P { x: u8 }
enum K { A }
const MAX: u8 = 1;
fn f(p: &mut P) {
    p.x += MAX;
    let P { x } = P { x: p.x };
    let _ = K::A;
    println!("{MAX}");
}"#,
    )
    .facts();
    let mut references = rows(&facts, Label::REFERENCE, &["line", "col", "name", "kind"]);
    references.retain(|row| !row.contains("u8"));
    let expected = [
        "4 | 14 | P | type",
        "5 | 12 | MAX | read",
        "5 | 7 | x | write",
        "6 | 13 | x | read",
        "6 | 19 | P | type",
        "6 | 23 | x | write",
        "6 | 28 | x | read",
        "6 | 9 | P | type",
        "7 | 13 | K | type",
        "7 | 16 | A | read",
        "8 | 16 | MAX | read",
    ];
    assert_eq!(references, expected);
    let uses = edges(&facts, E::USES);
    assert_eq!(
        Vec::from_iter(uses.iter().filter(|edge| edge.starts_with("app::f"))),
        ["app::f -> app::K", "app::f -> app::MAX", "app::f -> app::P"]
    );
}

#[test]
fn arguments_literals_and_imports() {
    let facts = Workspace::new(
        r#"use std::fmt::Write as _;
use std::collections::*;
pub use dep::Decimal as Money;
fn f(price: Option<Money>, out: &mut String) {
    price.map(|p|p).unwrap_or( Money::ZERO );
    write!(out, "a\tb{}", -0x1F);
}
//- dep:
pub struct Decimal; impl Decimal { pub const ZERO: Self = Self; }"#,
    )
    .facts();
    let arguments = [
        "0 | closure | |p| p",
        "0 | local | out",
        "0 | path | Money::ZERO",
        r#"1 | literal | "a\tb{}""#,
        "2 | literal | -0x1F",
    ];
    assert_eq!(rows(&facts, Label::ARGUMENT, &["position", "kind", "text"]), arguments);
    assert!(edges(&facts, E::REFERS_TO).contains(&"Money::ZERO -> dep::Decimal::ZERO".to_owned()));
    assert_eq!(edges(&facts, E::CHAINED_ON), ["unwrap_or -> map"]);
    assert_eq!(rows(&facts, Label::LITERAL, &["kind", "text"]), ["number | 0x1F", "string | a\tb{}"]);
    let imports = [
        "dep::Decimal | Money | true | true",
        "std::collections::* |  | false | false",
        "std::fmt::Write | _ | false | true",
    ];
    assert_eq!(rows(&facts, Label::IMPORT, &["path", "alias", "is_reexport", "is_used"]), imports);
}

#[test]
fn functions_named_in_attributes_and_initialisers() {
    check_calls(
        r#"
const fn zero() -> usize { 0 }
mod hex { pub fn serialize() {} }
struct S {
    #[serde(default = "zero")] a: u8, // calls app::zero
    #[cfg_attr(feature = "x", serde(skip_serializing_if = "Option::is_none"))] b: Option<u8>, // calls std::option::Option::is_none
    #[serde(with = "hex", rename = "zero")] c: u8, // calls app::hex::serialize
    #[arg(long, value_parser = zero)] d: u8, // calls app::zero
    e: [u8; zero()], // calls app::zero
}
enum E { A = zero() as isize } // calls app::zero
static F: fn() -> usize = zero; // calls app::zero
"#,
    );
}
