//! A warm server answers as a new process on an empty db does.

use serde_json::json;

use super::clients::Server;
use crate::freshness::Editor;

#[test]
fn after_any_edits_a_server_gives_the_facts_and_rows_of_a_fresh_run() {
    let queries = [
        "MATCH (a:Item)-[:INVOKES_AT]->(s:CallSite)-[:CALLS]->(:Item {qname: 'chrono::Utc::now'}) RETURN a.qname, s.line",
        "MATCH (a:Item)-[:CALLS|USES]->(b:Item) RETURN a.qname, b.qname",
        "MATCH (i:Item) WHERE NOT i.reachable_from_entry RETURN i.qname",
    ];
    let mut editor = Editor::new(23);
    let server = Server::start(&editor.shop, &["--workers", "1"]);
    for step in 0..10 {
        editor.edit();
        let fresh =
            |args: &[&str]| editor.shop.cfdb(&[args, &["--db", &format!("../fresh-{step}")]].concat());
        // The first is sliced, and then asked again of whole tables.
        for cypher in [queries[0], queries[0], queries[1 + step % 2]] {
            let (warm, cold) =
                (server.post("query", json!({ "cypher": cypher })).is(200), fresh(&["query", cypher]).json());
            assert_eq!(warm["rows"], cold["rows"], "step {step}: {cypher}");
            assert_eq!(warm["snapshot"]["digest"], cold["snapshot"]["digest"], "step {step}");
        }
        if step % 3 != 1 {
            assert!(
                server.get("/v1/dump").body == fresh(&["dump"]).exits(0).stdout,
                "they differ at step {step}"
            );
        }
    }
}
