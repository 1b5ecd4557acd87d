//! The `languages` setting, and the facts that stand for a language's rules.

use serde_json::{Value, json};

use crate::support::{Run, Workspace, calls_where, column};

const MIXED: &str = "
//- Cargo.toml
[package]
name = 'shop'
version = '0.1.0'
edition = '2021'
//- src/lib.rs
pub struct Cart;
impl Cart {
    pub fn add(&self, this: Option<u8>) {}
}
impl Drop for Cart {
    fn drop(&mut self) { Cart::add(self, None, 1) }
}
#[test]
fn adds() {}
//- package.json
{\"name\": \"web\"}
//- web/cart.ts
export class Cart {
  constructor() {}
  toJSON() {}
  add(self: number) {}
}
//- web/main.js
import { Cart } from './cart';
new Cart();
";

fn rows(workspace: &Workspace, query: &str, args: &[&str]) -> Value {
    let reply = workspace.cfdb(&[&["query", query], args].concat()).exits(0).json();
    let rows = reply["rows"].as_array().unwrap().iter();
    rows.map(|row| Value::from_iter(row.as_object().unwrap().values().cloned())).collect()
}

#[test]
fn only_the_listed_languages_are_read_and_the_others_are_counted() {
    let mixed = Workspace::new(MIXED);
    let read =
        || rows(&mixed, "MATCH (f:File) RETURN DISTINCT f.language AS language ORDER BY language", &[]);
    let all = json!([["javascript"], ["rust"], ["typescript"]]);
    assert_eq!(read(), all);
    mixed.write(".cfdb/config.toml", "exclude = []");
    assert_eq!(read(), all);
    mixed.write(".cfdb/config.toml", "languages = ['rust']");
    assert_eq!(read(), json!([["rust"]]));

    mixed.write(".cfdb/config.toml", "languages = ['javascript']");
    assert_eq!(read(), json!([["javascript"], ["typescript"]]));
    let rule = "MATCH (i:Item) WHERE i.language = 'rust' AND i.is_unsafe RETURN i.qname";
    mixed.write(".cfdb/rules/no-unsafe.cypher", rule);
    mixed.cfdb(&["check"]).exits(3).says("does not read the 1 rust file").says("rust 1 file unread");
}

#[test]
fn a_language_that_cannot_be_read_is_refused_in_the_settings() {
    let mixed = Workspace::new(MIXED);
    for (list, words) in
        [("['rust', 'typescirpt']", "did you mean `typescript`"), ("[]", "`languages` is empty")]
    {
        mixed.write(".cfdb/config.toml", format!("languages = {list}"));
        mixed.cfdb(&["run", "files", "--format", "text"]).exits(2).says(words).says("config.toml:1:");
    }
}

#[test]
fn init_lists_the_languages_that_it_finds() {
    let (mixed, shop) = (Workspace::new(MIXED), Workspace::shop(""));
    for (workspace, line) in
        [(mixed, r#"languages = ["rust", "typescript"]"#), (shop, r#"languages = ["rust"]"#)]
    {
        workspace.cfdb(&["init", "arity-mismatch"]).exits(0);
        assert!(workspace.read(".cfdb/config.toml").lines().any(|it| it == line));
    }
}

#[test]
fn the_rules_of_each_language_are_facts() {
    let mixed = Workspace::new(MIXED);
    let methods = "MATCH (i:Item {kind: 'Method'}) WHERE NOT i.is_extern
        RETURN i.name, i.implicit_use, i.is_constructor, i.in_trait_impl, i.min_args, i.max_args ORDER BY i.file, i.line";
    let expected = json!([
        ["add", "", false, false, 1, 1],
        ["drop", "trait", false, true, 0, 0],
        ["constructor", "object", true, false, 0, 0],
        ["toJSON", "runtime", false, false, 0, 0],
        ["add", "object", false, false, 1, 1],
    ]);
    assert_eq!(rows(&mixed, methods, &[]), expected);
    let params = "MATCH (:Item {name: 'add'})-[:HAS_PARAM]->(p:Param)
        RETURN p.name, p.is_receiver, p.may_be_absent ORDER BY p.file, p.position";
    assert_eq!(
        rows(&mixed, params, &[]),
        json!([["self", true, false], ["this", false, true], ["self", false, true]])
    );
    let sites = "MATCH (s:CallSite) RETURN s.language, s.counts_receiver ORDER BY s.file";
    assert_eq!(rows(&mixed, sites, &[]), json!([["rust", true], ["javascript", false]]));
    assert_eq!(rows(&mixed, "MATCH (e:EntryPoint {kind: 'test'}) RETURN e.runner", &[]), json!([["cargo"]]));
}

#[test]
fn a_dump_without_those_facts_gets_them_when_it_is_stored() {
    let mixed = Workspace::new(MIXED);
    let dump = mixed.cfdb(&["dump"]).exits(0).stdout;
    let older = dump.lines().map(|line| {
        let mut fact: Value = serde_json::from_str(line).unwrap();
        if let Some(props) = fact.get_mut("props").and_then(Value::as_object_mut) {
            props.retain(|name, _| !["is_typed", "counts_receiver", "is_receiver"].contains(&name.as_str()));
        }
        format!("{fact}\n")
    });
    mixed.write("older.jsonl", older.collect::<String>());
    mixed.cfdb(&["extract", "--facts", "older.jsonl", "--keyspace", "older"]).exits(0);
    let reply =
        mixed.cfdb(&["check", "arity-mismatch", "--keyspace", "older", "--format", "json"]).exits(1).json();
    assert_eq!(column(&reply["rules"][0]["rows"], "expected"), json!(["2"]));
}

#[test]
fn a_keyspace_of_schema_1_0_gets_them_when_it_is_asked() {
    let stored = Workspace::copy_of("fixtures/format-1");
    stored.shell("tar -xzf stored.tar.gz").exits(0);
    let query = "MATCH (i:Item {qname: 'shop::pay'})-[:INVOKES_AT]->(s:CallSite)
        RETURN DISTINCT i.is_typed, i.export_scope, i.may_throw, i.bounded_context, s.language";
    let answer = rows(&stored, query, &["--db", "db", "--keyspace", "shop"]);
    assert_eq!(answer, json!([[true, "package", false, "shop", "rust"]]));
}

#[test]
fn a_pass_reads_a_macro_through_the_languages_tokens() {
    let shop = Workspace::shop(
        r#"diesel::table! {
    /// The orders.
    orders (key) {
        key -> Int4,
        /// Its kind.
        #[sql_name = "type"]
        kind -> Text,
        total -> Int4,
    }
}
pub fn pay<'a>(db: &'a mut Db) {
    diesel::update(orders::table.find(1)).set(orders::total.eq(2)).execute(db); // orders::kind
    orders::table.select(orders::kind).load(db);
}
"#,
    );
    let query = "MATCH (a:DbAccess) RETURN a.kind, a.db_column, a.line, a.col ORDER BY a.line, a.col";
    let expected = json!([["read", "key", 12, 28], ["write", "total", 12, 55], ["read", "type", 13, 34]]);
    assert_eq!(rows(&shop, query, &[]), expected);
}

#[test]
fn without_cargo_rust_is_a_gap_and_the_other_languages_are_checked() {
    let mixed = Workspace::new(MIXED);
    mixed.write("web/clock.ts", "export const now = () => Date.now();\n");
    mixed.write("src/main.rs", "use std::process::exit as quit;\nfn main() {\n    quit(1)\n}\n");
    for (id, banned) in
        [("clock", "globalThis:Date.now"), ("exit", "std::process::exit"), ("fetch", "globalThis:fetch")]
    {
        mixed.write(&format!(".cfdb/rules/{id}.cypher"), calls_where(&format!("b.qname = '{banned}'")));
    }
    mixed.write(".cfdb/rules/package.cypher", "MATCH (c:Crate {name: 'shop'}) RETURN c.name");
    let check = |path: &str| mixed.shell(&format!("PATH={path} \"$CFDB\" check --format json"));
    let verdicts = |run: &Run| column(&run.json()["rules"], "verdict");

    let without = check("/nowhere").exits(1).says("cargo is not on PATH");
    assert_eq!(verdicts(&without), json!(["fail", "unknown", "pass", "unknown"]));
    let rust = &without.json()["coverage"]["rust"];
    assert_eq!((&rust["files_read"], &rust["files_unread"]), (&json!(0), &json!(2)));
    let unused = crate::support::repository().join("rules/unused-dependencies.cypher");
    mixed.shell(&format!("PATH=/nowhere \"$CFDB\" check '{}'", unused.display())).exits(3).says("Cargo.toml");
    // Nothing of that answer is reused once cargo is there.
    assert_eq!(verdicts(&check("\"$PATH\"").omits("cargo is not")), json!(["fail", "fail", "pass", "fail"]));

    mixed.write(".cfdb/rules/exit.examples/lib.rs", "fn f() { std::process::exit(1) } // cfdb:match\n");
    mixed.shell("PATH=/nowhere \"$CFDB\" test exit").exits(3).says("cargo is not on PATH");
}
