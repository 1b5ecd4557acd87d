//! Real dependencies: spellings that hide a call, and the sample workspace of the demo.

use serde_json::json;

use crate::every_language::expect_marked_calls;
use crate::support::{Workspace, column};

#[test]
fn the_calls_of_utc_now_are_exactly_the_marked_lines() {
    expect_marked_calls("fixtures/rust-traps", "chrono::Utc::now", 38);
}

#[test]
fn the_demo_finds_what_was_planted() {
    let demo = Workspace::copy_of("fixtures/demo");
    demo.cfdb(&["init"]).exits(0);
    let reply = demo.cfdb(&["check", "--format", "json"]).exits(1).json();
    let failed: Vec<_> = reply["rules"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|rule| rule["total"] != 0)
        .map(|rule| json!([rule["id"], rule["total"]]))
        .collect();
    assert_eq!(
        json!(failed),
        json!([
            ["crate-layering", 1],
            ["no-f64", 1],
            ["no-panic-in-public-api", 1],
            ["no-unwrap", 1],
            ["no-wall-clock", 1],
            ["secret-credentials", 1],
            ["unused-dependencies", 1]
        ])
    );

    // A bare query is a rule too, and `x.file` places its findings.
    demo.write("by-item.cypher", "MATCH (a:Item)-[:CALLS]->(b:Item) WHERE a.crate =~ '(domain|ports)-.*' AND b.qname = 'chrono::Utc::now' RETURN a.qname, a.file, a.line");
    demo.cfdb(&["check", "by-item.cypher"])
        .exits(1)
        .says("a.qname = domain_orders::Order::place")
        .says("--> domain-orders/src/lib.rs:");
    let twins = demo.cfdb(&["run", "hsb-by-name"]).exits(0).json();
    assert_eq!(twins["columns"], json!(["name", "kind", "n", "crates", "qnames", "files"]));
    assert_eq!(column(&twins["rows"], "crates"), json!([["adapters-bank", "domain-orders"]]));
}
