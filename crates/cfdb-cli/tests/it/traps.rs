//! Real dependencies: spellings that hide a call, and the sample workspace of the demo.

use serde_json::json;

use crate::support::{Workspace, column, files_below};

#[test]
fn the_calls_of_utc_now_are_exactly_the_marked_lines() {
    let traps = Workspace::copy_of("fixtures/rust-traps");
    let mut marked = Vec::new();
    for file in files_below(&traps.root) {
        let name = file.strip_prefix(&traps.root).unwrap().to_str().unwrap();
        for (number, line) in (1..).zip(traps.read(name).lines()).filter(|(_, line)| line.contains("HIT ")) {
            marked
                .push(json!({"file": name, "line": number, "is_test": line.contains("TESTHIT")}).to_string());
        }
    }
    let rows = traps.rows(
        "MATCH (s:CallSite)-[:CALLS]->(:Item {qname: 'chrono::Utc::now'}) RETURN s.file AS file, s.line AS line, s.is_test AS is_test",
    );
    let mut found: Vec<String> = rows.as_array().unwrap().iter().map(ToString::to_string).collect();
    found.sort();
    marked.sort();
    assert_eq!((marked.len(), found), (38, marked));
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
