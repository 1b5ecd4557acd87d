//! A rule passes only if nothing unknown could be a finding, and doubts only what could.

use serde_json::json;

use crate::support::{Workspace, calls_where, expect_outcomes};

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
fn a_new_way_to_an_old_unbound_call_is_a_new_doubt() {
    let layers = Workspace::new(LAYERS);
    let reaching = "MATCH (a:Item {crate: 'web'})-[:CALLS*]->(:Item {qname: 'db::store::Db::wipe'}) RETURN DISTINCT a.qname";
    layers.commit();
    expect_outcomes(&layers, &["--since", "HEAD"], &[(reaching, "pass")]);
    layers.write("web/src/lib.rs", layers.read("web/src/lib.rs").replace("about() {}", "about() { home() }"));
    expect_outcomes(&layers, &["--since", "HEAD"], &[(reaching, WIPE)]);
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
