//! The verbs over HTTP, beside the same from the other front ends.

use std::fs::{self, File};
use std::thread;

use cfdb::{Cfdb, Options};
use serde_json::{Value, json};

use super::clients::{Mcp, Server};
use super::{FUNCTIONS, SOURCE, shop};
use crate::support::column;

fn without_meta(mut reply: Value) -> Value {
    reply.as_object_mut().unwrap().shift_remove("meta");
    reply
}

#[test]
fn the_four_front_ends_give_the_same_rows() {
    let workspace = shop();
    workspace.cfdb(&["extract", "--keyspace", "stored"]).exits(0);
    workspace.write("src/lib.rs", format!("{SOURCE}pub fn later() {{ chrono::Utc::now(); }}\n"));
    workspace.write("sets.json", r#"{"names": ["pay", "stamp", "absent"]}"#);
    let (server, mut mcp) = (Server::start(&workspace, &[]), Mcp::start(&workspace, &[]));
    let mut options = Options::default();
    options.workspace = Some(workspace.root.clone().try_into().unwrap());
    let library = Cfdb::open(options).unwrap();

    let named = "MATCH (f:Item) WHERE f.name = $name RETURN f, f.line + 0.5 AS half, f.paths AS paths";
    let listed = "MATCH (f:Item) WHERE f.name IN $names RETURN f.qname";
    let paths = "MATCH p = (:Item)-[:CALLS|DISPATCHES_TO* SHORTEST]->(:Item {name: 'stamp'}) RETURN p";
    let cases: [(&[&str], Value); 9] = [
        (&["query", FUNCTIONS], json!({ "cypher": FUNCTIONS })),
        (&["query", FUNCTIONS, "--limit", "2"], json!({ "cypher": FUNCTIONS, "limit": 2 })),
        (&["query", FUNCTIONS, "--keyspace", "stored"], json!({ "cypher": FUNCTIONS, "keyspace": "stored" })),
        (&["query", named, "--param", "name=pay"], json!({ "cypher": named, "params": { "name": "pay" } })),
        (
            &["query", listed, "--sets", "sets.json"],
            json!({ "cypher": listed, "sets": { "names": ["pay", "stamp", "absent"] } }),
        ),
        (&["query", paths], json!({ "cypher": paths })),
        (
            &["run", "callers", "--param", "symbol=pay"],
            json!({ "name": "callers", "params": { "symbol": "pay" } }),
        ),
        (&["check", "--format", "json"], json!({})),
        (&["check", "--format", "json", "--since", "HEAD"], json!({ "since": "HEAD" })),
    ];
    for (args, request) in cases {
        let (verb, text) = (args[0], request.to_string());
        let expected = match verb {
            "query" => json!(library.query(&serde_json::from_str(&text).unwrap()).unwrap()),
            "run" => json!(library.run(&serde_json::from_str(&text).unwrap()).unwrap()),
            _ => json!(library.check(&serde_json::from_str(&text).unwrap()).unwrap()),
        };
        let rows = |reply: &Value| reply.pointer("/rules/0").unwrap_or(reply)["rows"].clone();
        assert!(!rows(&expected).as_array().unwrap().is_empty(), "{args:?}");
        assert_eq!(workspace.cfdb(args).json(), expected, "{args:?}");
        assert_eq!(without_meta(server.post(verb, request.clone()).is(200)), expected, "{args:?}");
        assert_eq!(rows(&mcp.json(verb, request)), rows(&expected), "{args:?}");
    }
}

#[test]
fn every_other_verb_answers_as_on_the_command_line() {
    let workspace = shop();
    let server = Server::start(&workspace, &[]);
    let check = |args: &[&str], request: Value| {
        let reply = without_meta(server.post(args[0], request).is(200));
        assert_eq!(reply, workspace.cfdb(args).exits(0).json(), "{args:?}");
        reply
    };
    check(&["extract", "--keyspace", "old", "--rev", "HEAD"], json!({ "keyspace": "old", "rev": "HEAD" }));
    check(
        &["enrich", "reachability", "--keyspace", "old"],
        json!({ "keyspace": "old", "passes": ["reachability"] }),
    );
    check(&["scope", "shop"], json!({ "context": "shop" }));
    check(&["snapshots"], json!({}));
    check(&["schema"], json!({}));
    workspace.write("src/lib.rs", format!("{SOURCE}pub fn later() {{}}\n"));
    let diff =
        check(&["diff", "old", "--kinds", "Fn"], json!({ "a": "old", "b": "worktree", "kinds": ["Fn"] }));
    assert_eq!(column(&diff["added"], "name"), json!(["domain_shop::later"]));
    assert_eq!(
        server.get("/v1/dump?keyspace=old").body,
        workspace.cfdb(&["dump", "--keyspace", "old"]).stdout
    );
    let catalogs = [server.get("/v1/catalog").is(200), workspace.cfdb(&["run"]).json()];
    assert_eq!(column(&catalogs[0]["queries"], "params"), column(&catalogs[1]["queries"], "params"));

    assert_eq!(server.send("DELETE /v1/snapshots/old", &[], "").is(200)["dropped"], "old");
    server.post("drop", json!({ "keyspace": "old" })).refuses(404, "not_found", "no keyspace `old`");
}

#[test]
fn the_first_request_after_an_edit_sees_it_and_lists_it() {
    let workspace = shop();
    let server = Server::start(&workspace, &[]);
    let check = |refreshed: &[&str], name: &str, is_there: bool| {
        let reply = server.query(FUNCTIONS);
        assert_eq!(reply["meta"]["refreshed"], json!(refreshed));
        assert_eq!(column(&reply["rows"], "name").as_array().unwrap().contains(&json!(name)), is_there);
        reply
    };
    check(&[], "retry", true);

    // The same size and the same time.
    let path = workspace.root.join("src/lib.rs");
    let time = fs::metadata(&path).unwrap().modified().unwrap();
    workspace.write("src/lib.rs", SOURCE.replace("retry", "again"));
    File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
    check(&["src/lib.rs"], "again", true);
    check(&[], "retry", false);

    workspace.write("src/lib.rs", format!("{SOURCE}mod more;\n"));
    workspace.write("src/more.rs", "pub fn extra() {}");
    check(&["src/lib.rs", "src/more.rs"], "extra", true);

    workspace.write("src/more.rs", "pub fn extra( {");
    let half_typed = check(&["src/more.rs"], "retry", true);
    assert!(half_typed["warnings"].to_string().contains("src/more.rs:1"), "{half_typed}");
    assert!(server.get("/v1/dump").head.contains("cfdb-warnings: parse_error"));

    fs::remove_file(workspace.root.join("src/more.rs")).unwrap();
    check(&["src/more.rs"], "extra", false);
}

#[test]
fn args_are_read_as_on_the_command_line() {
    let workspace = shop();
    let server = Server::start(&workspace, &[]);
    let cypher = "MATCH (f:Item) WHERE f.kind IN $kinds AND f.name <> $name RETURN f.qname LIMIT $top";
    let args = json!({ "kinds": "Struct,Trait", "name": "404", "top": "3" });
    let reply = without_meta(server.post("query", json!({ "cypher": cypher, "args": args })).is(200));
    let flags = ["--param", "kinds=Struct,Trait", "--param", "name=404", "--param", "top=3"];
    assert_eq!(reply, workspace.cfdb(&[&["query", cypher], &flags[..]].concat()).json());
    assert_eq!(reply["total"], 3);
    server.post("query", json!({ "cypher": cypher, "args": { "top": 3 } })).refuses(400, "usage", "`args`");
    server.post("schema", json!({ "args": {} })).refuses(400, "usage", "`args`");
}

#[test]
fn the_fingerprint_follows_the_source_the_commit_the_settings_and_the_rules() {
    let workspace = shop();
    let server = Server::start(&workspace, &[]);
    let fingerprint = || server.get("/v1/fingerprint").is(200)["fingerprint"].to_string();
    server.query(FUNCTIONS);
    let mut seen = std::collections::BTreeSet::from([fingerprint()]);
    workspace.write("notes.txt", "not source");
    assert!(!seen.insert(fingerprint()));
    for (file, text) in [
        ("src/lib.rs", "pub fn other() {}"),
        (".cfdb/rules/new.cypher", "RETURN 1"),
        (".cfdb/config.toml", "[params]\ncrates = 'shop'"),
    ] {
        workspace.write(file, text);
        assert!(seen.insert(fingerprint()), "{file}");
    }
    assert_eq!(server.query(FUNCTIONS)["meta"]["refreshed"], json!(["src/lib.rs"]));
    workspace.commit();
    assert!(seen.insert(fingerprint()));
    workspace.write(".cfdb/config.toml", "[par");
    server.get("/v1/fingerprint").refuses(422, "config", "config.toml");
}

#[test]
fn a_half_typed_manifest_gives_the_last_facts_with_a_warning_and_no_pass() {
    let workspace = shop();
    workspace.write("src/lib.rs", "pub fn before() {}");
    let server = Server::start(&workspace, &[]);
    let verdict = || server.post("check", json!({})).is(200)["rules"][0]["verdict"].take();
    assert_eq!(verdict(), "pass");

    let manifest = workspace.read("Cargo.toml");
    workspace.write("Cargo.toml", format!("{manifest}[dev-dep"));
    workspace.write("src/lib.rs", "pub fn after() {}");
    let stale = server.query(FUNCTIONS);
    assert_eq!(stale["rows"], json!([{ "name": "before" }]));
    assert!(stale["warnings"].to_string().contains("lack the edits to Cargo.toml, src/lib.rs"), "{stale}");
    assert_eq!(verdict(), "unknown");
    server.post("extract", json!({})).refuses(422, "workspace", "Cargo.toml");
    workspace.cfdb(&["query", FUNCTIONS]).exits(2);

    workspace.write("Cargo.toml", manifest);
    let mended = server.query(FUNCTIONS);
    assert_eq!((&mended["rows"], &mended["warnings"]), (&json!([{ "name": "after" }]), &json!([])));
}

#[test]
fn readers_see_whole_snapshots_while_a_file_changes_and_the_command_line_works() {
    let workspace = shop();
    let server = Server::start(&workspace, &[]);
    let pair =
        "MATCH (a:Item)-[:CALLS]->(b:Item) WHERE a.name STARTS WITH 'from' RETURN a.name AS a, b.name AS b";
    let save = |edit: usize| {
        workspace.write("draft", format!("pub fn from{edit}() {{ to{edit}() }}\nfn to{edit}() {{}}\n"));
        fs::rename(workspace.root.join("draft"), workspace.root.join("src/lib.rs")).unwrap();
    };
    let edit_of = |rows: Value| {
        let edit: usize = rows[0]["a"].as_str().unwrap()["from".len()..].parse().unwrap();
        assert_eq!(rows, json!([{ "a": format!("from{edit}"), "b": format!("to{edit}") }]));
        edit
    };
    save(0);
    thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for edit in 1..=5 {
                save(edit);
                assert_eq!(edit_of(workspace.rows(pair)), edit);
            }
        });
        while !writer.is_finished() {
            let readers = [(); 4].map(|()| scope.spawn(|| edit_of(server.query(pair)["rows"].take())));
            assert!(readers.into_iter().all(|reader| reader.join().unwrap() <= 5));
        }
    });
    assert_eq!(edit_of(server.query(pair)["rows"].take()), 5);
}

#[test]
fn registered_projects_are_served_and_no_others() {
    let workspace = shop();
    let server = Server::start(&workspace, &[]);
    let ask = |field: &str, value: Value| server.post("query", json!({ "cypher": FUNCTIONS, field: value }));
    ask("project", json!("till")).refuses(404, "not_found", "no project `till`");

    workspace.add(
        "//- ../till/Cargo.toml\n[package]\nname = 'till'\nversion = '0.1.0'\n\
         //- ../till/src/lib.rs\npub fn open() {}\n\
         //- .cfdb/projects.toml\n[[project]]\nname = 'shop'\npath = '.'\n[[project]]\nname = 'till'\npath = '../till'\n",
    );
    assert_eq!(ask("project", json!("till")).is(200)["rows"], json!([{ "name": "open" }]));
    assert_eq!(
        ask("projects", json!(["*"])).is(200)["total"],
        server.query(FUNCTIONS)["total"].as_u64().unwrap() + 1
    );
    assert_eq!(server.get("/v1/projects").is(200)["projects"], json!(["shop", "till"]));
    ask("project", json!("../till")).refuses(404, "not_found", "It has: shop, till");
}

#[test]
fn the_openapi_document_has_each_route_and_each_type_that_it_names() {
    let workspace = shop();
    let server = Server::start(&workspace, &[]);
    let document = server.get("/v1/openapi.json").is(200);
    for (path, methods) in document["paths"].as_object().unwrap() {
        for method in methods.as_object().unwrap().keys() {
            let line = format!("{} {}?unknown=1", method.to_uppercase(), path.replace("{keyspace}", "none"));
            let status = server.send(&line, &[], "").status;
            assert!([200, 400].contains(&status), "{line}: {status}");
        }
    }
    for rest in document.to_string().split(r##""$ref":"#"##).skip(1) {
        let pointer = rest.split('"').next().unwrap();
        assert!(document.pointer(pointer).is_some(), "{pointer}");
    }
}

#[test]
fn nodes_and_paths_are_drawn_and_their_text_stays_text() {
    let workspace = shop();
    let paths = "MATCH p = (:Item)-[:CALLS]->(:Item {name: 'pay'}) RETURN p";
    let draw = |cypher, format| workspace.cfdb(&["query", cypher, "--format", format]);
    assert_eq!(
        draw(paths, "mermaid").exits(0).stdout,
        "flowchart LR\n  n0[\"domain_shop::checkout<br>Fn\"]\n  n1[\"domain_shop::pay<br>Fn\"]\n  \
         n2[\"domain_shop::retry<br>Fn\"]\n  n0 -->|CALLS| n1\n  n2 -->|CALLS| n1\n",
    );
    draw(paths, "dot")
        .exits(0)
        .says(r#"n1 [label="domain_shop::pay\nFn"];"#)
        .says(r#"n2 -> n1 [label="CALLS"];"#);

    let odd = r#"RETURN {id: '1', label: 'Item', name: 'a"]<b>\\&'} AS node"#;
    draw(odd, "mermaid").says(r#"n0["a#34;#93;#60;b#62;#92;#38;<br>Item"]"#);
    draw(odd, "dot").says(r#"[label="a\"]<b>\\&amp;\nItem"]"#);
    draw(FUNCTIONS, "dot").exits(2).says("no node, edge or path");
}
