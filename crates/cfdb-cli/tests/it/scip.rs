//! `extract --scip`: verdicts on an index's facts, and real indexers against cfdb's own extractors.

use std::collections::BTreeSet;
use std::fs;

use cfdb_scip::proto::Message;
use serde_json::json;

use crate::support::{Run, Workspace, column, expect_outcomes, npm_packages};

const JAVA: &str = r#"
//- server/Cart.java
class «Cart=shop/Cart#» {
    void «add=shop/Cart#add().»() { «System|jdk@java/lang/System#».«gc|jdk@java/lang/System#gc().»(); }
    void «wipe=shop/Cart#wipe().»() {}
    void «purge=shop/Cart#purge().»() {}
    void «spare=shop/Cart#spare().»() { /* wipe() */ }
    void «run=shop/Cart#run().»(Lost «lost=local 0») {
        «add|shop/Cart#add().»();
        «lost|local 0».wipe(); Lost.exit("spare()");
        «run|shop/Cart#run().»(null); // cfdb:allow(r02): it ends
    }
}
"#;

const SCRIPT: &str = r#"
//- src/a.ts
import { «readFileSync|@types/node@`fs.d.ts`/`"fs"`/readFileSync().» as «read|@types/node@`fs.d.ts`/`"fs"`/readFileSync().» } from "node:fs";
import { send as «post|local 1» } from "absent";
function «hidden=src/`a.ts`/hidden().»() {}
export function «run=src/`a.ts`/run().»(«any=src/`a.ts`/run().(any)») {
  «Date|typescript@lib/`lib.es5.d.ts`/Date.».«now|typescript@lib/`lib.es5.d.ts`/DateConstructor#now().»();
  «read|@types/node@`fs.d.ts`/`"fs"`/readFileSync().»("a");
  «post|local 1»();
}
"#;

const KEYSPACE: [&str; 2] = ["--keyspace", "k"];

/// Writes the marked files, and then their `index.scip`.
pub fn write(workspace: &Workspace, marked: &str) {
    let (index, files) = cfdb_scip::sketch::sketch(marked, str::len);
    files.iter().for_each(|(path, text)| workspace.write(path, text));
    workspace.write("index.scip", index.encode_to_vec());
}

fn extract(workspace: &Workspace, flags: &[&str]) -> Run {
    workspace.cfdb(&[&["extract", "--scip", "index.scip"], &KEYSPACE[..], flags].concat())
}

fn rows(workspace: &Workspace, flags: &[&str], cypher: &str) -> BTreeSet<String> {
    let reply = workspace.cfdb(&[&["query", cypher, "--limit", "100000"], flags].concat()).exits(0).json();
    column(&reply["rows"], "row")
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row.as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_pass_is_a_proof_in_a_language_that_has_only_an_index() {
    let shop =
        Workspace::new("//- server/Later.java\nclass Later {\n  void run(Cart cart) { cart.purge(); }\n}\n");
    write(&shop, JAVA);
    extract(&shop, &[]).exits(0).says("no SCIP index has this file");
    expect_outcomes(
        &shop,
        &KEYSPACE,
        &[
            ("b.qname = 'shop.Cart.add'", "fail"),
            ("b.qname = 'shop.Cart.spare'", "pass"),
            ("b.qname = 'shop.Cart.run' AND s.file = 'server/Cart.java'", "pass"),
            ("b.qname = 'java.lang.System.gc'", "fail"),
            ("b.qname = 'shop.Cart.wipe'", "unknown unresolved_call@server/Cart.java:8"),
            (
                "b.qname = 'java.lang.System.exit'",
                "unknown unverified_symbol unresolved_call@server/Cart.java:8",
            ),
            ("b.qname = 'shop.Cart.purge'", "unknown incomplete@server/Later.java:2"),
            ("b.qname = 'shop.Cart.spaer'", "error unknown_symbol"),
            ("b.qname = 'shop.Cart.spare' AND s.arg_count > 0", "unknown not_in_index"),
        ],
    );
    let callers =
        shop.cfdb(&["run", "callers", "--param", "symbol=Cart.add", "--keyspace", "k"]).exits(0).json();
    assert_eq!(column(&callers["rows"], "caller"), json!(["shop.Cart.run"]));
    shop.cfdb(&["query", "MATCH (l:Literal) RETURN l.text", "--keyspace", "k"]).exits(0).says("not_in_index");
}

#[test]
fn an_index_takes_the_place_of_its_languages_extractor_and_joins_the_others() {
    let app = Workspace::new(
        "//- tool.py\ndef main(value):\n    value.wipe('word')\n//- package.json\n{ \"name\": \"shop\" }\n",
    );
    write(&app, &[JAVA, SCRIPT].concat());
    let files = "MATCH (f:File) WHERE f.language <> 'json' RETURN f.path + ' ' + f.resolver AS row";
    extract(&app, &["--scip-only"]).exits(0);
    assert_eq!(Vec::from_iter(rows(&app, &KEYSPACE, files)), ["server/Cart.java scip", "src/a.ts scip"]);
    extract(&app, &[]).exits(0);
    assert_eq!(
        Vec::from_iter(rows(&app, &KEYSPACE, files)),
        ["server/Cart.java scip", "src/a.ts scip", "tool.py "]
    );
    expect_outcomes(
        &app,
        &KEYSPACE,
        &[
            ("b.qname = 'globalThis:Date.now'", "fail"),
            ("b.qname = 'src/a.ts:hidden'", "pass"),
            // The indexer knows this by another name, and that not at all.
            ("b.qname = 'fs:readFileSync'", "unknown unresolved_call@src/a.ts:6"),
            ("b.qname = 'absent:send'", "unknown unresolved_call@src/a.ts:7"),
            ("b.qname = 'shop.Cart.wipe'", "unknown unresolved_call@server/Cart.java:8"),
            ("a.language = 'python' AND b.qname = 'tool.main' AND s.arg_count > 0", "pass"),
        ],
    );
    let stored = app.cfdb(&["dump", "--keyspace", "k"]).exits(0).stdout;
    app.write("../k.jsonl", &stored);
    app.cfdb(&["extract", "--facts", "../k.jsonl", "--keyspace", "again"]).exits(0);
    assert!(app.cfdb(&["dump", "--keyspace", "again"]).exits(0).stdout == stored);
}

#[test]
fn a_stale_or_damaged_index_is_an_error_and_the_keyspace_stays() {
    let shop = Workspace::new("");
    write(&shop, &[JAVA, SCRIPT].concat());
    extract(&shop, &[]).exits(0);
    let stored = shop.cfdb(&["dump", "--keyspace", "k"]).exits(0).stdout;
    shop.write("src/a.ts", format!("// A new line.\n{}", shop.read("src/a.ts")));
    extract(&shop, &[]).exits(2).says("index.scip does not match the source").says("src/a.ts");
    extract(&shop, &["--rev", "HEAD"]).exits(2).says("neither --rev");
    let index = fs::read(shop.root.join("index.scip")).unwrap();
    shop.write("index.scip", &index[..index.len() / 2]);
    extract(&shop, &[]).exits(2).says("index.scip is damaged");
    assert!(shop.cfdb(&["dump", "--keyspace", "k"]).exits(0).stdout == stored);

    shop.write("index.scip", index);
    shop.write(".cfdb/config.toml", "exclude = ['src/**']");
    extract(&shop, &[]).exits(0);
}

#[test]
#[ignore = "installs scip-typescript from npm"]
fn scip_typescript_agrees_with_the_extractor() {
    let app = Workspace::copy_of("fixtures/scip/typescript");
    agrees(&app, "scip-typescript@0.4.0", &["index"], "src/clock.ts:now");
}

#[test]
#[ignore = "installs scip-python from npm"]
fn scip_python_agrees_with_the_extractor() {
    let app = Workspace::copy_of("fixtures/scip/python");
    app.write("../environment.json", "[]");
    let arguments =
        ["index", ".", "--project-name=shop", "--project-version=1", "--environment=../environment.json"];
    agrees(&app, "scip-python@0.6.6", &arguments, "shop.clock.now");
}

/// The index gives the extractor's functions, types, calls and implementations, but for the lines marked
/// `OMITTED`, where a ban on `qname` cannot tell.
fn agrees(app: &Workspace, indexer: &str, arguments: &[&str], qname: &str) {
    let programs = npm_packages(&[&format!("@sourcegraph/{indexer}")]).join("node_modules/.bin");
    let program = programs.join(indexer.split('@').next().unwrap());
    Run::of(app.program(program.to_str().unwrap()).args(arguments)).exits(0);
    extract(app, &[]).exits(0);

    let files = rows(app, &KEYSPACE, "MATCH (f:File) RETURN f.path AS row");
    let marked = files.iter().flat_map(|file| {
        let text = app.read(file);
        let lines = (1..).zip(text.lines()).filter(|(_, line)| line.contains("OMITTED"));
        Vec::from_iter(lines.map(|(number, _)| format!("{file}:{number}")))
    });
    let omitted = BTreeSet::from_iter(marked);
    for cypher in [
        "MATCH (i:Item) WHERE i.kind IN ['Fn', 'Method', 'Class', 'Interface'] AND NOT i.is_extern
         RETURN i.file + ':' + CAST(i.line AS STRING) + ' ' + i.kind + ' ' + i.qname + ' ' + CAST(i.end_line AS STRING) AS row",
        "MATCH (a:Item)-[:INVOKES_AT]->(s:CallSite)-[:CALLS]->(b:Item) WHERE b.kind IN ['Fn', 'Method'] AND NOT b.is_extern
         RETURN s.file + ':' + CAST(s.line AS STRING) + ' ' + CAST(s.col AS STRING) + ' ' + s.kind + ' ' + a.qname + ' ' + b.qname AS row",
        "MATCH (a:Item)-[:IMPLEMENTS|SUPERTRAIT|DISPATCHES_TO]->(b:Item) WHERE NOT b.is_extern RETURN a.qname + ' ' + b.qname AS row",
    ] {
        let [own, indexed] = [&[][..], &KEYSPACE].map(|flags| {
            let mut rows = rows(app, flags, cypher);
            rows.retain(|row| !omitted.contains(row.split(' ').next().unwrap()));
            rows
        });
        assert!(!own.is_empty() && own == indexed, "missing: {:#?}\nextra: {:#?}", &own - &indexed, &indexed - &own);
    }

    app.write("ban.cypher", crate::support::calls_where(&format!("b.qname = '{qname}'")));
    let reply = app.cfdb(&["check", "ban.cypher", "--keyspace", "k", "--format", "json"]).exits(1).json();
    let places = column(&reply["rules"][0]["diagnostics"], "place");
    let places = places.as_array().unwrap().iter();
    let doubted =
        BTreeSet::from_iter(places.map(|it| format!("{}:{}", it["file"].as_str().unwrap(), it["line"])));
    assert!(!omitted.is_empty() && doubted == omitted, "{doubted:?}");

    let edited = files.last().unwrap();
    app.write(edited, format!("\n{}", app.read(edited)));
    extract(app, &[]).exits(2).says("does not match the source").says(edited);
}
