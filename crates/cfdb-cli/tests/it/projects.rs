//! The registry, and questions over several projects.

use serde_json::json;

use crate::support::{Workspace, column};

const ORGANISATION: &str = r#"
//- .cfdb/projects.toml
[[project]]
name = "books"
path = "books"

[[project]]
name = "shop"
path = "shop"
arch_rules_dir = ".cfdb/shop-rules"
//- .cfdb/shop-rules/no-append.cypher
MATCH (f:Item)-[:INVOKES_AT]->(s:CallSite)-[:CALLS]->(:Item {name: 'append'})
RETURN f.name AS caller, s.file AS file, s.line AS line, s.col AS col
//- books/Cargo.toml
[workspace]
[package]
name = "ledger"
version = "0.1.0"
edition = "2021"
//- books/src/lib.rs
mod book { pub fn append() {} }
pub use book::append;
pub struct Order;
pub fn close() { append() }
//- shop/Cargo.toml
[workspace]
[package]
name = "shop"
version = "0.1.0"
edition = "2021"
[dependencies]
ledger = { path = "../books" }
//- shop/src/lib.rs
pub struct Order;


pub fn pay() { ledger::append() }
"#;

#[test]
fn a_caller_or_a_duplicate_in_another_project_is_one_query() {
    let home = Workspace::new(ORGANISATION);
    let cypher = "MATCH (a:Item)-[:CALLS]->(b:Item {qname: 'ledger::book::append'}) RETURN a.project AS a, b.project AS b";
    let rows = home.cfdb(&["query", cypher, "--all-projects"]).exits(0).json()["rows"].clone();
    assert_eq!(rows, json!([{"a": "books", "b": "books"}, {"a": "shop", "b": "books"}]));
    let twins = home.cfdb(&["run", "hsb-by-name", "--project", "books,shop"]).exits(0).json();
    assert_eq!(column(&twins["rows"], "qnames"), json!([["ledger::Order", "shop::Order"]]));
    let alone = home.cfdb(&[
        "query",
        "MATCH (a:Item)-[:CALLS]->(b:Item) RETURN a.project AS a, b.project AS b",
        "--project",
        "shop",
    ]);
    assert_eq!(alone.exits(0).json()["rows"], json!([{"a": "shop", "b": ""}]));
}

#[test]
fn a_finding_and_its_suppression_stay_with_their_project() {
    let home = Workspace::new(ORGANISATION);
    home.cfdb(&["check", "--project", "shop"]).exits(1).says("--> src/lib.rs:4");
    let args = ["check", ".cfdb/shop-rules", "--all-projects"];
    home.cfdb(&args).exits(1).says("--> books/src/lib.rs:4").says("pub fn pay() { ledger::append() }");
    home.write(
        "books/src/lib.rs",
        home.read("books/src/lib.rs").replace("append() }", "append() } // cfdb:allow(no-append) its own"),
    );
    home.cfdb(&args).exits(1).says("--> shop/src/lib.rs:4").says("1 violation, 1 suppressed");
}

#[test]
fn a_project_is_its_name_wherever_it_lies() {
    let home = Workspace::new(ORGANISATION);
    let extract = |project| home.cfdb(&["extract", "--project", project, "--keyspace", project]);
    let digest = extract("books").exits(0).json()["snapshot"]["digest"].clone();
    home.shell("mv books moved").exits(0);
    extract("books").exits(2).says("projects.toml:3").says("correct its `path`");
    home.cfdb(&["dump", "--project", "books", "--keyspace", "books"]).exits(0).says("ledger::book::append");

    let registry =
        "[[project]]\nname = 'books'\npath = 'moved'\n[[project]]\nname = 'second'\npath = 'copy'\n";
    home.write(".cfdb/projects.toml", registry);
    home.shell("cp -r moved copy").exits(0);
    for project in ["books", "second"] {
        assert_eq!(extract(project).exits(0).json()["snapshot"]["digest"], digest);
    }
    extract("bokos").exits(2).says("did you mean `books`?");
    home.write(".cfdb/projects.toml", registry.replace("second", "books"));
    extract("books").exits(2).says("projects.toml:5").says("two projects");
}
