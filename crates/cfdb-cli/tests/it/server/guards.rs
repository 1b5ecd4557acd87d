//! What the server refuses, and in which words.

use serde_json::json;

use super::clients::Server;
use super::{FUNCTIONS, SOURCE, shop};
use crate::support::CLOCK_RULE;

#[test]
fn a_wrong_request_gets_a_json_error_with_a_fitting_status() {
    let workspace = shop();
    let server = Server::start(&workspace, &[]);
    for (verb, request, status, kind, words) in [
        ("query", json!({}), 400, "usage", "missing field `cypher`"),
        ("query", json!([]), 400, "usage", "not a JSON object"),
        ("query", json!({ "cypher": FUNCTIONS, "limt": 1 }), 400, "usage", "unknown field `limt`"),
        ("query", json!({ "cypher": FUNCTIONS, "limit": -1 }), 400, "usage", "`limit`: invalid value"),
        ("query", json!({ "cypher": FUNCTIONS, "timeout": 0 }), 400, "usage", "positive"),
        ("query", json!({ "cypher": "MATCH (i:Itme) RETURN i" }), 400, "query", "Item"),
        ("query", json!({ "cypher": FUNCTIONS, "keyspace": "none" }), 404, "not_found", "no keyspace"),
        ("run", json!({ "name": "caller" }), 404, "not_found", "callers"),
        ("quer", json!({}), 404, "not_found", "/v1/query"),
    ] {
        server.post(verb, request).refuses(status, kind, words);
    }
    let typo = server.post("query", json!({ "cypher": "MATCH\n (i:Itme) RETURN i" })).is(400);
    let place = &typo["error"]["place"];
    assert_eq!([&place["line"], &place["col"], &place["len"]], [2, 5, 4]);
    server.get("/v1/query").refuses(405, "usage", "does not take GET");
    server.send("POST /v1/query", &[], &" ".repeat((1 << 20) + 1)).refuses(413, "limit", "larger than");

    workspace.write(".cfdb/config.toml", "exclud = []");
    server.post("query", json!({ "cypher": FUNCTIONS })).refuses(422, "config", "config.toml:1");
}

#[test]
fn a_request_names_nothing_outside_the_project() {
    let workspace = shop();
    workspace.write("../outside/rule.cypher", CLOCK_RULE);
    workspace.write("../outside/facts.jsonl", "");
    workspace.write("../outside/lib.rs", "pub fn outside() {}");
    workspace.write("notes.txt", "not for the server");
    let outside = workspace.root.with_file_name("outside");
    std::os::unix::fs::symlink(&outside, workspace.root.join("link")).unwrap();
    let url = format!("file://{}@{}", workspace.root.display(), workspace.git(&["rev-parse", "HEAD"]));
    let server = Server::start(&workspace, &[]);

    for (verb, request) in [
        ("check", json!({ "rules": ["../outside/rule.cypher"] })),
        ("check", json!({ "rules": [outside] })),
        ("check", json!({ "rules": [outside.join("absent.cypher")] })),
        ("check", json!({ "rules": ["link/rule.cypher"] })),
        ("check", json!({ "rules": ["."] })),
        ("check", json!({ "rules": ["notes.txt"] })),
        ("check", json!({ "since": url })),
        ("extract", json!({ "rev": url })),
        ("extract", json!({ "facts": [outside.join("facts.jsonl")] })),
        ("extract", json!({ "facts": ["notes.txt"] })),
        ("extract", json!({ "hir": true })),
        ("enrich", json!({ "passes": ["labels"] })),
        ("diff", json!({ "a": "HEAD", "b": url })),
        ("source", json!({ "file": "../outside/lib.rs" })),
        ("source", json!({ "file": "link/lib.rs" })),
    ] {
        let response = server.post(verb, request.clone());
        assert_eq!(response.status, 403, "{request}: {}", response.body);
    }
    server.post("run", json!({ "name": "../outside/rule.cypher" })).refuses(404, "not_found", "no query");
    server.post("extract", json!({ "workspace": outside })).refuses(400, "usage", "unknown field");
    server.post("extract", json!({ "keyspace": "../k" })).refuses(400, "usage", "cannot name a keyspace");
    server.post("query", json!({ "cypher": "LOAD FROM 'notes.txt' RETURN *" })).refuses(400, "query", "LOAD");
    workspace.write("src/lib.rs", format!("{SOURCE}#[path = \"../../outside/lib.rs\"]\nmod outside;\n"));
    let quoted = json!({ "cypher": "MATCH (f:Item {kind: 'Fn'}) RETURN f.file, f.line", "source": 1 });
    let quoted = server.post("query", quoted).is(200).to_string();
    assert!(
        quoted.contains("../outside/lib.rs") && quoted.contains("fn pay") && !quoted.contains("fn outside")
    );
    server.get("/v1/source?file=notes.txt").refuses(404, "not_found", "no file");

    for rule in ["clock", ".cfdb/rules", ".cfdb/rules/clock.cypher"] {
        assert_eq!(server.post("check", json!({ "rules": [rule] })).is(200)["rules"][0]["verdict"], "fail");
    }
}

#[test]
fn source_is_given_only_as_its_snapshot_saw_it() {
    let workspace = shop();
    let server = Server::start(&workspace, &[]);
    server.post("extract", json!({ "keyspace": "old" })).is(200);
    assert_eq!(server.get("/v1/source?file=src/lib.rs&keyspace=old").is(200)["text"], SOURCE);
    workspace.write("src/lib.rs", "// Gone.\n");
    assert_eq!(server.get("/v1/source?file=src/lib.rs").is(200)["text"], "// Gone.\n");
    server.get("/v1/source?file=src/lib.rs&keyspace=old").refuses(404, "not_found", "no longer");
}

#[test]
fn foreign_pages_and_missing_tokens_are_refused() {
    let workspace = shop();
    workspace.cfdb(&["serve", "--host", "0.0.0.0", "--port", "0"]).exits(2).says("needs a bearer token");
    workspace.write("../token", "open-sesame\n");
    let server = Server::start(&workspace, &["--token-file", "../token"]);
    let ask = |headers: &[&str]| server.send("GET /v1/projects", headers, "");
    let token = "Authorization: Bearer open-sesame";
    ask(&[token]).is(200);
    ask(&[]).refuses(401, "forbidden", "token");
    ask(&[token, "Host: other.test"]).refuses(403, "forbidden", "Host");
    ask(&[token, "Origin: http://other.test"]).refuses(403, "forbidden", "origin");
    assert!(server.get("/").head.contains("content-security-policy: default-src 'none'"));
    assert!(server.get("/libraries.js").body.contains("cm-editor"), "the libraries are not bundled");
}
