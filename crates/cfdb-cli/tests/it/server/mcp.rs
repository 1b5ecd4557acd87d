//! The MCP tools, and the guides that agents write their queries from.

use serde_json::{Value, json};

use super::clients::{Mcp, Server, is_running};
use super::{FUNCTIONS, shop};
use crate::support::{Workspace, column, repository};

/// The bodies of a page's code blocks in one language.
fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language))
}

#[test]
fn the_tools_are_few_and_short() {
    let workspace = shop();
    let tools = &Mcp::start(&workspace, &[]).request("tools/list", json!({}))["result"]["tools"];
    assert_eq!(tools.as_array().unwrap().len(), 4);
    // Tokenizers take more than three bytes of such JSON to a token.
    assert!(tools.to_string().len() < 600 * 3, "{tools}");
}

#[test]
fn each_example_in_the_guides_finds_something_without_a_warning() {
    let workspace = shop();
    let mut mcp = Mcp::start(&workspace, &[]);
    let sheet = std::fs::read_to_string(repository().join("docs/agents.md")).unwrap();
    for guide in [mcp.call("schema", json!({})).unwrap(), sheet] {
        let examples: Vec<&str> =
            blocks(&guide, "cypher").flat_map(|block| block.split("\n// ").skip(1)).collect();
        assert!(examples.len() > 5);
        for example in examples {
            let reply = mcp.json("query", json!({ "cypher": format!("// {example}") }));
            assert!(reply["total"] != 0 && reply["warnings"] == json!([]), "{example}\n{reply}");
        }
    }
}

#[test]
fn replies_are_lean_and_pages_hold_each_row_once() {
    let workspace =
        Workspace::new("//- package.json\n{}\n//- z.ts\nexport function f() {}\n//- broken.ts\nlet = = (");
    for name in ["a", "b", "c"] {
        workspace.write(&format!("{name}.ts"), "import { f } from './z';\nf();\nf();\nf();\n");
    }
    let mut mcp = Mcp::start(&workspace, &[]);
    let mut callers = |more: Value| {
        let mut request = json!({ "name": "callers", "params": { "symbol": "f", "path": null }, "since": "", "project": null });
        request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        mcp.call("run", request).unwrap()
    };
    let pages = [0, 4, 8].map(|offset| {
        serde_json::from_str::<Value>(&callers(json!({ "limit": 4.0, "offset": offset }))).unwrap()
    });
    assert_eq!(column(&pages[0]["rows"], "file"), json!(["a.ts", "a.ts", "b.ts", "c.ts"]));
    let rows = pages.iter().flat_map(|page| page["rows"].as_array().unwrap()).map(Value::to_string);
    assert_eq!(
        (rows.collect::<std::collections::BTreeSet<_>>().len(), &pages[2]["truncated"]),
        (9, &json!(false))
    );
    assert_eq!(pages[2]["warnings"], json!([]));
    let compact = callers(
        json!({ "format": "compact", "params": r#"{"symbol": "f", "path": "b.*"}"#, "source": 0, "limit": 2 }),
    );
    assert!(
        compact.starts_with("2 of 3 rows (more with offset=2)")
            && compact.ends_with("b.ts\n2 <top-level> | f();\n3 <top-level> | f();\n"),
        "{compact}"
    );

    let [first, second] = [(); 2].map(|()| mcp.json("query", json!({ "cypher": FUNCTIONS, "params": null })));
    assert_eq!(first["warnings"][0]["code"], "parse_error");
    assert_eq!((&second["warnings"], &second["warned_before"]), (&json!([]), &json!(["parse_error"])));
    let page = mcp.call("schema", json!({ "topic": null })).unwrap();
    assert!(page.contains("such as `z.ts:f`") && page.contains("{name: 'f'}"), "{page}");
}

#[test]
fn a_patch_is_written_and_tried_but_reads_nothing_outside() {
    let workspace = shop();
    let mut mcp = Mcp::start(&workspace, &[]);
    let params = json!({ "symbol": "domain_shop::stamp", "new_name": "mark" });
    let patch =
        mcp.call("run", json!({ "name": "rename-sites", "params": params, "format": "patch" })).unwrap();
    let checked = mcp.call("check", json!({ "patch": patch, "format": "compact" })).unwrap();
    assert!(checked.contains("src/lib.rs:12 domain_shop::mark reads the clock"), "{checked}");

    workspace.write("../outside.rs", "pub fn private() {}");
    let reaching =
        patch.replace("+pub fn mark()", "+#[path = \"../../outside.rs\"] mod outside; pub fn mark()");
    assert!(
        mcp.call("query", json!({ "cypher": FUNCTIONS, "patch": reaching }))
            .unwrap_err()
            .contains("outside the project")
    );
    let server = Server::start(&workspace, &[]);
    let reply = server.post("query", json!({ "cypher": FUNCTIONS, "patch": patch, "format": "compact" }));
    assert!(reply.head.contains("text/plain") && reply.body.contains("\nmark\n"), "{reply:?}");
}

#[test]
fn the_schema_tool_gives_detail_on_request() {
    let workspace = shop();
    let mut mcp = Mcp::start(&workspace, &[]);
    for (topic, words) in [
        ("", "CALLS CallSite|Item>Item"),
        ("", "callers(symbol)"),
        ("CallSite", "callee_resolved?: It is bound"),
        ("DISPATCHES_TO", "each implementation"),
        ("callers", "// param symbol"),
        ("catalog", "callers(symbol): Every place"),
    ] {
        let text = mcp.call("schema", json!({ "topic": topic })).unwrap();
        assert!(text.contains(words), "no {words:?} in {text}");
    }
    assert!(mcp.call("schema", json!({ "topic": "Itme" })).unwrap_err().contains("Item"));
}

#[test]
fn replies_are_capped_loudly_by_rows_and_by_size() {
    let workspace = shop();
    let mut mcp = Mcp::start(&workspace, &[]);
    let numbers = "UNWIND range(1, 9000) AS n RETURN n ORDER BY n";
    for (request, rows) in
        [(json!({ "cypher": numbers }), 50..51), (json!({ "cypher": numbers, "limit": 9000 }), 1000..9000)]
    {
        let reply = mcp.json("query", request);
        let shown = reply["rows"].as_array().unwrap().len();
        assert!(rows.contains(&shown) && reply.to_string().len() <= 24_000, "{shown}");
        assert_eq!((&reply["total"], &reply["truncated"]), (&json!(9000), &json!(true)));
        let warning = reply["warnings"][0]["message"].as_str().unwrap();
        assert!(warning.starts_with(&format!("only {shown} of 9000 rows")), "{warning}");
    }
}

#[test]
fn a_session_survives_mistakes_sees_edits_and_ends_with_its_input() {
    let workspace = shop();
    let mut mcp = Mcp::start(&workspace, &[]);
    assert!(mcp.call("query", json!({ "cypher": "MATCH (i:Itme) RETURN i" })).unwrap_err().contains("Item"));
    assert!(mcp.call("query", json!({ "cypher": 1 })).unwrap_err().contains("`cypher`"));
    assert!(mcp.call("check", json!({ "rules": [".."] })).unwrap_err().contains("outside the project"));
    assert_eq!(mcp.request("tools/call", json!({ "name": "drop" }))["error"]["code"], -32602);
    assert_eq!(mcp.send_line(r#"{"jsonrpc": "2.0", "id": 2, "method":"#)["error"]["code"], -32700);

    mcp.json("query", json!({ "cypher": FUNCTIONS }));
    workspace.write("src/lib.rs", "pub fn only() {}");
    let reply = mcp.json("query", json!({ "cypher": FUNCTIONS }));
    assert_eq!(
        (&reply["rows"], &reply["meta"]["refreshed"]),
        (&json!([{ "name": "only" }]), &json!(["src/lib.rs"]))
    );

    let workers = mcp.0.workers();
    drop(mcp.0.child.stdin.take());
    assert_eq!(mcp.0.child.wait().unwrap().code(), Some(0));
    assert!(!workers.is_empty() && !workers.iter().any(|pid| is_running(pid)));
}
