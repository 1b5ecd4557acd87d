//! A rule passes only if nothing unknown could be a finding, and doubts only what could.

use serde_json::json;

use crate::support::{Workspace, calls_where, column, expect_outcomes};

/// `web` depends on `db` and on the outside crate `orm-async`; `core` depends on nothing. In both, `value` is
/// of a type that only a build would tell.
const LAYERS: &str = r#"
//- Cargo.toml
[workspace]
members = ["web", "db", "core"]
exclude = ["orm"]
//- orm/Cargo.toml
[package]
name = "orm-async"
version = "1.0.0"
edition = "2021"
//- orm/src/lib.rs
pub trait Run { fn load(&self) {} fn first(&self) {} }
pub struct Pool;
impl Pool { pub fn drain(&self) {} }
//- db/Cargo.toml
[package]
name = "db"
version = "0.1.0"
edition = "2021"
//- db/src/lib.rs
pub mod store {
    pub struct Db { pub secret: u8 }
    impl Db { pub fn wipe(&self) { std::process::abort() } fn hidden(&self) {} }
}
pub mod audit { pub struct Log; impl Log { pub fn note(&self) {} pub fn unused(&self) {} } }
//- web/Cargo.toml
[package]
name = "web"
version = "0.1.0"
edition = "2021"
[dependencies]
db = { path = "../db" }
orm-async = { path = "../orm" }
//- web/src/lib.rs
pub fn page() {
    let value = made();
    value.wipe();
    value.load();
    value.hidden();
    value.secret;
    value.note();
}
pub fn home() { page() }
pub fn about() {}
//- core/Cargo.toml
[package]
name = "core-types"
version = "0.1.0"
edition = "2021"
//- core/src/lib.rs
pub fn sum() {
    let value = made();
    value.wipe();
    value.load();
}
"#;

const WIPE: &str = "unknown unresolved_call@web/src/lib.rs:3";
const LOAD: &str = "unknown unresolved_call@web/src/lib.rs:4";

#[test]
fn it_does_not_matter_how_a_rule_picks_its_targets() {
    expect_outcomes(
        &Workspace::new(LAYERS),
        &[],
        &[
            ("b.qname = 'db::store::Db::wipe'", WIPE),
            ("b.qname =~ 'db::store::.*'", WIPE),
            ("b.module_qpath = 'db::store'", WIPE),
            ("(:Item {qname: 'db::store::Db'})-[:HAS_METHOD]->(b)", WIPE),
            ("(b)-[:IN_MODULE]->(:Module {name: 'store'})", WIPE),
            ("b.crate = 'db' AND b.crate <> a.crate AND b.name <> 'note'", WIPE),
            ("b.crate = 'orm-async'", LOAD),
            ("b.crate =~ 'or.*'", LOAD),
            ("(b)-[:IN_CRATE]->(:Crate {name: 'orm-async'})", LOAD),
            ("b.qname STARTS WITH 'orm_async::'", LOAD),
            (
                "b.module_qpath = 'orm_async' AND b.kind = 'Method'",
                "unknown empty_filter unresolved_call@web/src/lib.rs:4",
            ),
            (
                "UNWIND ['orm_async::Run::load'] AS banned MATCH (s:CallSite)-[:CALLS]->(b:Item) WHERE b.qname = banned RETURN s.file AS file, s.line AS line",
                LOAD,
            ),
            (
                "MATCH (a:Item)-[:CALLS]->(b:Item) WITH a, b.qname AS name WHERE name = 'db::store::Db::wipe' RETURN a.qname",
                WIPE,
            ),
            (
                "MATCH (a:Item {name: 'home'})-[:CALLS*]->(:Item {qname: 'std::process::abort'}) RETURN a.qname",
                WIPE,
            ),
            (
                "MATCH (a:Item {crate: 'web'})-[:USES]->(:Item {qname: 'db::store::Db'}) RETURN a.qname",
                "unknown unresolved_name@web/src/lib.rs:6",
            ),
            (
                "MATCH (r:Reference)-[:REFERS_TO]->(:Field {name: 'secret'}) RETURN r.file AS file, r.line AS line",
                "unknown unresolved_name@web/src/lib.rs:6",
            ),
            (
                "MATCH (s:CallSite {callee_name: 'note'}) WHERE s.receiver_type =~ '&?Log' RETURN s.file AS file, s.line AS line",
                "unknown unresolved_call@web/src/lib.rs:7",
            ),
        ],
    );
}

#[test]
fn what_could_be_no_finding_is_no_doubt() {
    expect_outcomes(
        &Workspace::new(LAYERS),
        &[],
        &[
            // By name, by visibility, and by the direction of dependencies.
            ("b.qname = 'db::audit::Log::unused'", "pass"),
            ("b.qname STARTS WITH 'orm_async::Pool::'", "pass"),
            ("b.qname = 'db::store::Db::hidden'", "pass"),
            ("a.crate = 'core-types' AND b.crate IN ['db', 'orm-async']", "pass"),
            ("b.qname = 'reqwest::Client::load'", "pass"),
            // By what only the engine can judge.
            ("b.crate = 'db' AND s.line > 100", "pass"),
            (
                "MATCH (a:Item {name: 'about'})-[:CALLS*]->(:Item {qname: 'std::process::abort'}) RETURN a.qname",
                "pass",
            ),
            ("MATCH (i:Item) WHERE i.is_unsafe RETURN i.qname", "pass"),
        ],
    );
    Workspace::new(LAYERS).cfdb(&["check", "arity-mismatch"]).exits(0);
}

#[test]
fn a_supposed_use_hides_no_row_of_a_rule_that_asks_for_it() {
    let without_note =
        "b.name = 'wipe' AND b.crate = 'db' AND NOT (a)-[:CALLS]->(:Item {qname: 'db::audit::Log::note'})";
    let counted = "MATCH (a:Item)-[:CALLS]->(:Item {qname: 'db::store::Db::wipe'}) \
        OPTIONAL MATCH (a)-[:CALLS]->(n:Item {qname: 'db::audit::Log::note'}) WITH a, count(n) AS notes WHERE notes = 0 RETURN a.qname";
    let of_note = ("b.qname = 'db::audit::Log::note'", "unknown unresolved_call@web/src/lib.rs:7");
    expect_outcomes(&Workspace::new(LAYERS), &[], &[(without_note, WIPE), (counted, WIPE), of_note]);
}

#[test]
fn what_an_unbound_call_could_make_reachable_is_a_doubt() {
    let layers = Workspace::new(LAYERS);
    layers.write("web/src/main.rs", "fn main() { web::page() }");
    let reached =
        |name: &str| format!("MATCH (f:Item {{name: '{name}'}}) WHERE f.reachable_from_entry RETURN f.qname");
    expect_outcomes(
        &layers,
        &[],
        &[(&reached("wipe"), WIPE), (&reached("unused"), "pass"), (&reached("page"), "fail")],
    );
}

#[test]
fn doubts_stand_beside_findings_and_in_answers() {
    let layers = Workspace::new(LAYERS);
    layers.write("db/src/main.rs", "fn main() { db::store::Db { secret: 1 }.wipe() }");
    let ban = calls_where("b.qname = 'db::store::Db::wipe'");
    let gentle = format!("// severity: warning\n{ban}");
    expect_outcomes(
        &layers,
        &[],
        &[(&ban, &WIPE.replace("unknown", "fail")), (&gentle, &WIPE.replace("unknown", "pass"))],
    );
    for query in ["callers", "references", "rename-sites"] {
        let run = layers.cfdb(&["run", query, "--param", "symbol=db::store::Db::wipe"]).exits(0);
        run.says("1 unresolved call could be `db::store::Db::wipe` too: web/src/lib.rs:3:11");
    }
    layers.cfdb(&["query", &calls_where("b.crate = 'orm-async'")]).exits(0).says("web/src/lib.rs:4:11");
}

#[test]
fn a_name_that_a_macro_declares_is_in_the_macros_module() {
    let shop = Workspace::shop(
        "pub mod schema { generator::table!(users); }\npub mod web {\n    pub fn list() { let _ = crate::schema::users::TABLE; }\n}\npub mod other {}\n",
    );
    let layering = |from: &str| {
        format!(
            "MATCH (a:Item)-[:CALLS|USES]->(b:Item) WHERE a.module_qpath = 'domain_shop::{from}' AND b.module_qpath STARTS WITH 'domain_shop::schema' RETURN a.qname"
        )
    };
    shop.write(".cfdb/rules/clock.cypher", layering("web"));
    shop.cfdb(&["check"]).exits(3).says("src/lib.rs:3").says("domain_shop::schema::users::TABLE");
    shop.write(".cfdb/rules/clock.cypher", layering("other"));
    shop.cfdb(&["check"]).exits(0);
}

#[test]
fn generated_code_is_a_warning_where_it_could_matter() {
    let shop = Workspace::shop("include!(concat!(env!(\"OUT_DIR\"), \"/api.rs\"));\npub fn wipe() {}\n");
    let cases = [
        ("b.qname = 'domain_shop::wipe'", "pass generated_code@src/lib.rs:1"),
        ("b.qname = 'reqwest::get'", "pass"),
    ];
    expect_outcomes(&shop, &[], &cases);
    shop.cfdb(&["run", "callers", "--param", "symbol=wipe"]).exits(0).says("generated_code");
}

#[test]
fn what_a_macro_of_the_workspace_quotes_is_a_warning_for_a_ban_on_it() {
    let quoting = "pub fn derive() { quote! {\nfn id() { std::process::exit(#code) } }; }\n\
        #[test] fn t() { quote! { std::process::abort() }; }";
    let manifest = "//- Cargo.toml\n[package]\nname = 'ids'\nedition = '2021'\n[lib]\n";
    let exit = "b.qname = 'std::process::exit' AND a.crate <> 'ids'";
    expect_outcomes(
        &Workspace::new(&format!("{manifest}proc-macro = true\n//- src/lib.rs\n{quoting}")),
        &[],
        &[(exit, "pass generated_code@src/lib.rs:2"), ("b.qname = 'std::process::abort'", "pass")],
    );
    expect_outcomes(&Workspace::new(&format!("{manifest}//- src/lib.rs\n{quoting}")), &[], &[(exit, "pass")]);
}

#[test]
fn a_name_of_another_language_is_no_fault_in_a_list_but_is_one_alone() {
    let shop = Workspace::shop("");
    shop.write("list.cypher", calls_where("b.qname IN ['std::time', 'std::time::SystemTime::now']"));
    shop.cfdb(&["check", "list.cypher"]).exits(0).omits("never match");
    shop.write("alone.cypher", calls_where("b.qname = 'std::time'"));
    shop.cfdb(&["check", "alone.cypher"]).exits(2).says("it is a module");
}

#[test]
fn a_method_that_is_called_without_a_site_cannot_be_cleared() {
    let shop = Workspace::shop("pub struct Guard;\nimpl Drop for Guard { fn drop(&mut self) {} }\n");
    expect_outcomes(
        &shop,
        &[],
        &[
            ("b.qname = 'domain_shop::<Guard as Drop>::drop'", "unknown no_call_site"),
            ("b.qname = 'std::ops::Index::index'", "pass no_call_site"),
        ],
    );
}

const APP: &str = r#"
//- package.json
{"name": "app", "dependencies": {"pg": "8", "oldlib": "1"}}
//- src/db/query.ts
import { Pool } from 'pg';
export const pool = new Pool();
export function rawQuery() {}
export function unused() {}
function secret() {}
export default function Chart() {}
//- src/api/orders.ts
import { pool } from '../db/query';
import { ancient } from 'oldlib';
export async function list() {
  const client = await pool.connect();
  client.query('a');
  ancient();
}
//- src/ui/format.ts
export function format(value: any) {
  value.secret();
  value.execSync();
  return [1].map(value.trim);
}
//- src/ui/Page.mdx
<script setup>
import Plot, { rawQuery } from '../db/query';

fetch('/');
</script>
//- src/extra.js
try { require('./paid/plugin').start(); } catch {}
//- tools/clean.rb
puts 1
"#;

#[test]
fn a_gap_counts_only_where_it_could_hold_a_row() {
    expect_outcomes(
        &Workspace::new(APP),
        &[],
        &[
            ("b.qname = 'globalThis:fetch'", "unknown incomplete@src/ui/Page.mdx:4"),
            ("b.qname = 'src/db/query.ts:rawQuery'", "unknown incomplete@src/ui/Page.mdx:2"),
            ("b.qname = 'src/db/query.ts:Chart'", "unknown incomplete@src/ui/Page.mdx:2"),
            (
                "a.file STARTS WITH 'src/ui/' AND b.file STARTS WITH 'src/db/'",
                "unknown incomplete@src/ui/Page.mdx:2",
            ),
            (
                "MATCH (s:CallSite {callee_name: 'fetch'}) RETURN s.file AS file",
                "unknown incomplete@src/ui/Page.mdx:1",
            ),
            ("MATCH (f:File) WHERE f.loc > 500 RETURN f.path", "unknown incomplete@src/ui/Page.mdx:1"),
            ("b.qname = 'globalThis:fetch' AND s.file STARTS WITH 'src/api/'", "pass"),
            ("b.qname = 'globalThis:fetch' AND s.is_test AND a.language = 'rust'", "pass"),
            ("b.qname = 'globalThis:eval'", "pass"),
            ("b.qname = 'src/db/query.ts:unused'", "pass"),
            ("b.qname = 'std::process::exit'", "pass"),
            ("MATCH (i:Item) WHERE i.is_unsafe RETURN i.qname", "pass"),
            ("MATCH (i:Item {language: 'ruby'}) RETURN i.qname", "unknown unread_language"),
        ],
    );
}

#[test]
fn a_package_that_is_not_read_may_hold_any_name() {
    let query = "unknown unverified_symbol unresolved_call@src/api/orders.ts:5";
    expect_outcomes(
        &Workspace::new(APP),
        &[],
        &[
            ("b.qname = 'pg:Client.query' AND s.file ENDS WITH '.ts'", query),
            ("b.qname =~ 'pg:.*Client\\\\.query' AND s.file ENDS WITH '.ts'", query),
            (
                "b.crate = 'pg' AND s.line = 5 AND s.file ENDS WITH '.ts'",
                "unknown unresolved_call@src/api/orders.ts:5",
            ),
            (
                "b.is_deprecated AND b.crate = 'oldlib' AND s.line = 6",
                "unknown unread_declaration@src/api/orders.ts:6",
            ),
            ("b.qname = 'globalThis:String.trim'", "unknown unresolved_name@src/ui/format.ts:4"),
            // No import leads from there to the package, or from anywhere to the module.
            ("b.crate = 'pg' AND s.file = 'src/ui/format.ts'", "pass"),
            ("b.qname = 'child_process:execSync'", "pass"),
            ("b.qname = 'src/db/query.ts:secret'", "pass"),
        ],
    );
}

#[test]
fn the_ready_rules_pass_over_an_absent_import_and_say_how_little_they_cover() {
    let app = Workspace::new(APP);
    let ready =
        ["arity-mismatch", "crate-layering", "no-bare-http-client", "no-f64", "no-unwrap", "no-wall-clock"];
    app.cfdb(&[&["init", "secret-credentials"], &ready[..]].concat()).exits(0);
    app.cfdb(&["check"])
        .exits(0)
        .says("7 rules: 7 passed (4 with an empty scope)")
        .says("ruby 1 file unread");
    let coverage = &app.cfdb(&["check", "--format", "json"]).json()["coverage"];
    let unread: u64 =
        coverage.as_object().unwrap().values().map(|it| it["files_unread"].as_u64().unwrap()).sum();
    assert_eq!((&coverage["typescript"]["files_read"], unread), (&json!(3), 2));
    assert_eq!(
        coverage["javascript"],
        json!({"files_read": 1, "files_unread": 0, "calls": 1, "calls_bound": 0, "share_bound": 0.0})
    );
    app.cfdb(&["run", "dead-exports"]).exits(0).says("unread_code").says("src/ui/Page.mdx:2");
}

#[test]
fn since_a_revision_only_a_new_line_of_a_gap_is_a_doubt() {
    let app = Workspace::new(APP);
    app.commit();
    let page = app.read("src/ui/Page.mdx");
    app.write("src/ui/Page.mdx", format!("<!-- moved -->\n{page}"));
    expect_outcomes(&app, &["--since", "HEAD"], &[("b.qname = 'globalThis:fetch'", "pass")]);
    app.write("src/ui/Page.mdx", page.replace("</script>", "fetch('/admin');\n</script>"));
    expect_outcomes(
        &app,
        &["--since", "HEAD"],
        &[("b.qname = 'globalThis:fetch'", "unknown incomplete@src/ui/Page.mdx:5")],
    );
}

#[test]
fn another_extractors_facts_get_the_same_doubts_and_name_checks() {
    let item = |name: &str, line: u32| {
        let props = json!({"qname": format!("shop.db.{name}"), "name": name, "kind": "Fn", "language": "ruby", "file": "db.rb", "line": line});
        json!({"kind": "node", "id": name, "label": "Item", "props": props})
    };
    let site = |name: &str, line: u32| {
        let props = json!({"kind": "method", "callee_name": name, "file": "db.rb", "line": line});
        let edge = json!({"kind": "edge", "label": "INVOKES_AT", "src": "pay", "dst": format!("{line}")});
        [json!({"kind": "node", "id": format!("{line}"), "label": "CallSite", "props": props}), edge]
    };
    let gap =
        json!({"kind": "parse_error", "language": "ruby", "file": "old.rb", "line": 7, "names": ["purge"]});
    let items = [item("pay", 1), item("wipe", 8), item("purge", 9), item("spare", 10)];
    let facts = items.into_iter().chain(site("wipe", 2)).chain(site("now", 3));
    let facts = facts.chain([json!({"kind": "node", "id": "gap", "label": "Gap", "props": gap})]);
    let shop = Workspace::new("");
    shop.write("facts.jsonl", facts.map(|fact| format!("{fact}\n")).collect::<String>());
    shop.cfdb(&["extract", "--facts", "facts.jsonl", "--keyspace", "py"]).exits(0);
    expect_outcomes(
        &shop,
        &["--keyspace", "py"],
        &[
            ("b.qname = 'shop.db.wipe'", "unknown unresolved_call@db.rb:2"),
            ("b.qname = 'shop.db.purge'", "unknown incomplete@old.rb:7"),
            ("b.qname = 'datetime.datetime.now'", "unknown unverified_symbol unresolved_call@db.rb:3"),
            ("b.qname = 'shop.db.spare'", "pass"),
            ("b.qname = 'os.system'", "pass unverified_symbol"),
            ("b.qname = 'shop.db.wpie'", "error unknown_symbol"),
            ("b.qname = 'shop.db.vanished'", "error unknown_symbol"),
            ("b.language = 'Ruby'", "error unknown_value"),
        ],
    );
}

#[test]
fn a_path_dependency_is_doubted_for_what_it_uses_of_others() {
    let shop = Workspace::shop("");
    shop.write("chrono/src/extra.rs", "fn stop() { std::process::abort(); crate::Utc::now(); }\n");
    expect_outcomes(
        &shop,
        &[],
        &[
            ("b.qname = 'std::process::abort'", "unknown incomplete@chrono/src/extra.rs:1"),
            ("b.qname = 'std::process::abort' AND a.crate =~ 'domain-.*'", "pass"),
            ("b.qname = 'chrono::Utc::now'", "pass"),
            ("MATCH (i:Item {name: 'stop'}) RETURN i.qname", "pass"),
        ],
    );
}

#[test]
fn an_absent_submodule_is_a_doubt_unless_it_is_only_loaded_on_demand() {
    let app = Workspace::new("//- package.json\n{}\n//- src/a.ts\nexport const a = 1;\n");
    let commit = app.commit();
    app.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{commit},src/paid")]);
    std::fs::create_dir(app.root.join("src/paid")).unwrap();
    let (ban, doubt) = ("b.qname = 'globalThis:eval'", "unknown incomplete@src/paid:1");
    expect_outcomes(&app, &[], &[(ban, doubt), (&format!("{ban} AND s.file STARTS WITH 'src/a'"), "pass")]);
    app.write("src/a.ts", "export function load() { try { return require('./paid/plugin'); } catch {} }\n");
    expect_outcomes(&app, &[], &[(ban, "pass")]);
    app.cfdb(&["check"]).exits(0).says("src/paid:1:1: the checkout lacks this submodule");
    app.write("src/b.ts", "import './paid/setup';\n");
    expect_outcomes(&app, &[], &[(ban, doubt)]);
}

#[test]
fn a_path_through_another_type_is_not_the_banned_function() {
    let shop = Workspace::shop(
        "#[derive(generator::Builder)]\npub struct Order;\npub fn f() { Order::now(); Order::default(); }\n",
    );
    shop.write("src/orphan.rs", "fn now() {}\n");
    let default = "b.qname = 'std::default::Default::default' AND a.name = 'f' AND s.file = 'src/lib.rs'";
    expect_outcomes(
        &shop,
        &[],
        &[("b.qname = 'chrono::Utc::now'", "pass"), (default, "unknown unresolved_call@src/lib.rs:3")],
    );
    shop.write("src/orphan.rs", "use chrono::Utc as Clock;\nfn f() { Clock::now(); }\n");
    expect_outcomes(&shop, &[], &[("b.qname = 'chrono::Utc::now'", "unknown incomplete@src/orphan.rs:2")]);
}

#[test]
fn a_member_of_a_value_is_not_that_of_a_package_which_nothing_leads_to() {
    let app = Workspace::new(
        "//- package.json\n{\"workspaces\": [\"*\"]}\n//- server/package.json\n{\"name\": \"server\", \"dependencies\": {\"pg\": \"8\"}}\n\
         //- server/db.ts\nimport { Pool } from 'pg';\nexport class Db { wipe(pool: Pool) { pool.end(); } }\n\
         //- client/package.json\n{\"name\": \"client\"}\n//- client/a.ts\nexport function f(x: any) { x.wipe(); x.end(); }\n",
    );
    let cases = [
        ("a.crate = 'client' AND b.crate = 'server'", "pass"),
        ("a.crate = 'client' AND b.crate = 'pg'", "pass"),
    ];
    expect_outcomes(&app, &[], &cases);
    app.write("client/a.ts", app.read("client/a.ts") + "import '../server/db';\n");
    expect_outcomes(&app, &[], &cases.map(|(rule, _)| (rule, "unknown unresolved_call@client/a.ts:1")));
}

#[test]
fn no_spelling_of_a_ban_on_a_package_clears_an_unbound_call() {
    let app = Workspace::new(
        "//- package.json\n{\"dependencies\": {\"pg\": \"8\"}}\n//- a.ts\nimport 'pg';\nexport function f(c: any) { c.query('x'); }\n",
    );
    let (doubt, unverified) =
        ("unknown unresolved_call@a.ts:2", "unknown unverified_symbol unresolved_call@a.ts:2");
    let by_receiver = |ty: &str| {
        format!("MATCH (s:CallSite {{callee_name: 'query', receiver_type: '{ty}'}}) RETURN s.file")
    };
    expect_outcomes(
        &app,
        &[],
        &[
            ("b.qname ENDS WITH 'Pool.query'", unverified),
            ("b.qname CONTAINS 'Pool.query'", unverified),
            (
                "b.qname STARTS WITH 'pg:Client.' AND a.name = 'h' OR b.qname STARTS WITH 'pg:Pool.' AND a.name = 'f'",
                unverified,
            ),
            ("any(p IN ['pg:Pool.query'] WHERE b.qname = p)", unverified),
            (
                "MATCH (a:Item)-[:CALLS]->(b:Item) WITH a, collect(b.qname) AS qnames WHERE 'pg:Pool.query' IN qnames RETURN a.qname",
                doubt,
            ),
            (&by_receiver("pg:Pool"), doubt),
            (&by_receiver("pg:Client"), doubt),
            ("b.qname =~ '.*Repository[.].*'", "pass unverified_symbol"),
        ],
    );
}

#[test]
fn a_gap_is_followed_through_renames_and_module_names() {
    let app = Workspace::new(
        "//- package.json\n{}\n//- shell.ts\nexport { execSync as sh } from 'node:child_process';\n\
         //- side-effect.ts\nexport default function boot() {}\n//- db.ts\nexport function rawQuery() {}\n\
         //- A.mdx\n<script>\nimport { sh } from './shell';\nimport start from './side-effect';\nimport { rawQuery as q } from './db';\n</script>\n",
    );
    expect_outcomes(
        &app,
        &[],
        &[
            ("b.qname = 'child_process:execSync'", "unknown incomplete@A.mdx:1"),
            (
                "MATCH (i:Import)-[:IMPORTED_FROM]->(:Module {qname: 'side-effect.ts'}) RETURN i.file",
                "unknown incomplete@A.mdx:3",
            ),
            ("any(p IN ['child_process:exec', 'globalThis:eval'] WHERE b.qname = p)", "pass"),
        ],
    );
    app.cfdb(&["run", "callers", "--param", "symbol=boot"]).exits(0).says("A.mdx:3");
    app.commit();
    app.write("A.mdx", app.read("A.mdx").replace("</script>", "q();\n</script>"));
    expect_outcomes(
        &app,
        &["--since", "HEAD"],
        &[("b.qname = 'db.ts:rawQuery'", "unknown incomplete@A.mdx:5")],
    );
}

#[test]
fn a_new_way_to_an_old_unbound_call_is_a_new_doubt() {
    let layers = Workspace::new(LAYERS);
    let reaching = "MATCH (a:Item {crate: 'web'})-[:CALLS*]->(:Item {qname: 'db::store::Db::wipe'}) RETURN DISTINCT a.qname";
    layers.commit();
    expect_outcomes(&layers, &["--since", "HEAD"], &[(reaching, "pass")]);
    layers.write("web/src/lib.rs", layers.read("web/src/lib.rs").replace("about() {}", "about() { home() }"));
    expect_outcomes(&layers, &["--since", "HEAD"], &[(reaching, WIPE)]);
}

#[test]
fn a_value_is_a_module_or_a_global_object_only_if_that_is_handed_on() {
    let plain = "import * as os from 'os';\nimport { sql } from 'kysely';\nimport { onMount } from 'svelte';\n\
        export function f(x: any) { x.abort(); x.loadavg(); x.raw(); x['*']; }\nprocess.exit(os.cpus(), sql`a`, sql?.ref('a'));\n";
    let app =
        Workspace::new("//- package.json\n{\"dependencies\": {\"kysely\": \"1\", \"svelte\": \"5\"}}\n");
    let bans = [
        "b.qname = 'globalThis:process.abort'",
        "b.qname = 'os:loadavg'",
        "b.qname =~ 'kysely:sql.ra.'",
        "b.qname STARTS WITH 'svelte/store:'",
    ];
    let verdicts = |more: &str| {
        app.write("a.ts", format!("{plain}{more}\n"));
        bans.iter()
            .enumerate()
            .for_each(|(at, ban)| app.write(&format!(".cfdb/rules/{at}.cypher"), calls_where(ban)));
        column(&app.cfdb(&["check", "--format", "json"]).json()["rules"], "verdict")
    };
    assert_eq!(verdicts(""), json!(["pass", "pass", "pass", "pass"]));
    assert_eq!(
        verdicts("f(process); f(os); f({ sql }); import 'svelte/store';"),
        json!(["unknown", "unknown", "unknown", "unknown"])
    );
    assert_eq!(
        verdicts("export { os }; export const g = (y: any) => f(y.process);"),
        json!(["unknown", "unknown", "pass", "pass"])
    );
    assert_eq!(verdicts("process.getBuiltinModule('os').loadavg();")[1], "unknown");
}

#[test]
fn an_auto_import_leads_to_a_package_as_an_import_does() {
    let app = Workspace::new(
        "//- package.json\n{\"dependencies\": {\"nuxt\": \"4\", \"masto\": \"7\"}}\n\
         //- nuxt.config.ts\nimport 'fs';\nexport default defineNuxtConfig({})\n\
         //- app/composables/client.ts\nimport { connect } from 'masto';\nexport function useClient() { return connect() }\n\
         //- app/components/Post.vue\n<script setup lang=\"ts\">\nuseClient().close()\n</script>\n",
    );
    expect_outcomes(
        &app,
        &[],
        &[
            (
                "b.crate = 'masto' AND s.file ENDS WITH '.vue'",
                "unknown unresolved_call@app/components/Post.vue:2",
            ),
            ("b.qname STARTS WITH 'fs:' AND s.file ENDS WITH '.vue'", "pass"),
        ],
    );
}

#[test]
fn what_macros_and_generics_leave_open_is_no_doubt_of_what_it_cannot_be() {
    let layers = Workspace::new(LAYERS);
    let private = "struct Rows;\nimpl Iterator for Rows { type Item = u8; fn next(&mut self) -> Option<u8> { None } }\n\
        pub struct Log;\nimpl Log { pub fn new() {} pub fn status(&self) {} }\npub fn two(_a: u8, _b: u8) {}\n";
    layers.write("db/src/lib.rs", private);
    layers.write(
        "web/src/lib.rs",
        "pub fn each(all: impl Iterator) { for _ in all {} }\nimpl MockStore { fn make() { Self::new(); } }\n\
         pub enum Fault { #[error(\"{}\", show(*status))] Refused { status: u8 } }\n\
         macro_rules! spare { ($a:expr, $b:tt) => { db::two($a, Fault $b) } }\n",
    );
    let next = "b.qname = 'db::<Rows as Iterator>::next'";
    let bans = [next, "b.qname = 'db::Log::new'", "b.qname = 'db::Log::status'"];
    expect_outcomes(&layers, &[], &bans.map(|ban| (ban, "pass")));
    layers.cfdb(&["check", "arity-mismatch"]).exits(0);
    layers.write("db/src/lib.rs", format!("pub {private}"));
    expect_outcomes(&layers, &[], &[(next, "unknown unresolved_call@web/src/lib.rs:1")]);
}
