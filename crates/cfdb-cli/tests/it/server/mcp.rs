//! The MCP tools, and the guides that agents write their queries from.

use serde_json::json;

use super::clients::{Mcp, is_running};
use super::{FUNCTIONS, SOURCE, shop};
use crate::support::repository;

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
fn the_hook_in_the_manual_blocks_only_new_violations() {
    let workspace = shop();
    let page = std::fs::read_to_string(repository().join("docs/agents.md")).unwrap();
    let settings = blocks(&page, "json").find(|block| block.contains("PostToolUse")).unwrap();
    let settings: serde_json::Value = serde_json::from_str(settings).unwrap();
    let command = settings["hooks"]["PostToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    let hook = || workspace.shell(&format!("cfdb() {{ \"$CFDB\" \"$@\"; }}; {command}"));
    hook().exits(0);
    workspace.write("src/lib.rs", format!("{SOURCE}pub fn later() {{ chrono::Utc::now(); }}\n"));
    let blocked = hook().exits(2).omits("stamp reads");
    assert!(blocked.stderr.contains("domain_shop::later reads the clock"), "{blocked:?}");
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
