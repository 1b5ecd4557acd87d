//! A rule that could never fire is an error, or a warning where that cannot be proved.

use crate::support::{Workspace, calls_where, expect_outcomes};

const UNKNOWN: &str = "error unknown_symbol";
const RESPELL: &str = "error other_spelling";

/// With a macro call that cannot be expanded, `chrono` may hold names that cannot be seen.
fn shop() -> Workspace {
    let shop = Workspace::shop("pub mod db { pub struct Db; pub fn open() {} }\npub enum Mode { Fast }\n");
    shop.write(
        "chrono/src/lib.rs",
        shop.read("chrono/src/lib.rs").replace("pub struct Utc;", "pub struct Utc; more::items!();"),
    );
    shop
}

#[test]
fn a_rust_name_is_proved_or_said_to_be_unproved() {
    expect_outcomes(
        &shop(),
        &[],
        &[
            ("b.qname = 'chrono::Utc::now'", "pass"),
            ("b.qname = 'chrono::Utc::nwo'", UNKNOWN),
            ("b.qname = 'chrono::Utc::today'", "pass unverified_symbol"),
            ("b.qname = 'str::len'", "pass"),
            ("b.qname = 'str::lenn'", UNKNOWN),
            ("b.qname = 'std::vec::Vec::psuh'", UNKNOWN),
            ("b.qname = 'str::to_string'", RESPELL),
            ("b.qname = 'chrono::Utc::now()'", RESPELL),
            ("b.qname = 'println!'", RESPELL),
            ("b.qname = 'std::println!'", RESPELL),
            ("b.qname = 'std.process.exit'", RESPELL),
            ("b.qname = 'sdt::process::exit'", "pass unknown_crate"),
            ("b.qname = 'reqwest::get'", "pass"),
        ],
    );
}

#[test]
fn a_pattern_on_qname_must_select_something() {
    expect_outcomes(
        &shop(),
        &[],
        &[
            ("b.qname STARTS WITH 'std::process::'", "pass"),
            ("b.qname =~ 'std::process::(exit|abort)|reqwest::.*'", "pass"),
            ("b.qname STARTS WITH 'reqwest::'", "pass"),
            ("b.qname STARTS WITH 'domain_shop::bd::'", UNKNOWN),
            ("b.qname STARTS WITH 'std::proces::'", UNKNOWN),
            ("b.qname STARTS WITH 'core::mem::'", UNKNOWN),
            ("b.qname =~ 'std::process::exti'", UNKNOWN),
            ("b.qname =~ 'std::process::*'", UNKNOWN),
            ("b.qname =~ 'std::process::(exit|abrot)'", "pass unknown_symbol"),
            ("b.qname STARTS WITH 'chrnoo::'", "pass unknown_symbol"),
            ("b.qname STARTS WITH 'domain_shop::later::'", "pass unverified_symbol"),
            ("b.qname ENDS WITH '::opne'", "pass unverified_symbol"),
        ],
    );
}

#[test]
fn a_value_or_an_edge_that_cannot_match_is_refused() {
    let (value, edge) = ("error unknown_value", "error never_matches");
    expect_outcomes(
        &shop(),
        &[],
        &[
            ("a.language = 'Rust'", value),
            ("a.language = 'ts'", value),
            ("a.visibility = 'public'", value),
            ("s.resolver = 'syntax'", value),
            ("b.name = 'std::process::exit'", value),
            ("s.callee_name = 'println!'", value),
            (
                "b.name = 'exit' AND a.language IN ['rust', 'typescript'] AND a.visibility = 'pub(crate)'",
                "pass",
            ),
            ("b.qname = 'std::time::SystemTime'", edge),
            ("b.qname = 'domain_shop::db'", edge),
            ("b.qname = 'domain_shop::Mode::Fast'", edge),
            ("b.qname IN ['domain_shop::db::Db', 'domain_shop::db::open']", "pass never_matches"),
            ("(:Item {qname: 'std::fs::File'})-[:HAS_METHOD]->(b)", edge),
            ("MATCH (a:Item)-[:USES]->(:Item {qname: 'std::process::exit'}) RETURN a.qname", edge),
            ("MATCH (a:Item)-[:CALLS|USES]->(:Item {qname: 'std::time::SystemTime'}) RETURN a.qname", "pass"),
        ],
    );
}

#[test]
fn a_script_name_is_proved_or_said_to_be_unproved() {
    let app = Workspace::new(
        "//- package.json\n{\"dependencies\": {\"axios\": \"1\"}}\n//- src/a.ts\n\
         import axios from 'axios';\nexport function f() { axios.request('b'); process.exit(1); }\n",
    );
    expect_outcomes(
        &app,
        &[],
        &[
            ("b.qname IN ['globalThis:Date.now', 'fs:readFile', 'got:get', 'reqwest::get']", "pass"),
            ("b.qname = 'globalThis:Date.nwo'", UNKNOWN),
            ("b.qname = 'Date.nwo'", UNKNOWN),
            ("b.qname = 'node:fs:readFileSnyc'", UNKNOWN),
            ("b.qname = 'axios:reqeust'", UNKNOWN),
            ("b.qname = 'src/a.ts:g'", UNKNOWN),
            ("b.qname = 'window.fetch'", RESPELL),
            ("b.qname = 'fs.readFileSync'", RESPELL),
            ("b.qname = 'fs::readFileSync'", RESPELL),
            ("b.qname = 'axois:request'", "pass unknown_crate"),
            ("b.qname = 'axios:post'", "pass unverified_symbol"),
            ("b.qname = 'globalThis:jQuery'", "pass unverified_symbol"),
            ("b.qname STARTS WITH 'child_process:'", "pass"),
            // Another name of one thing finds it all the same.
            ("b.qname = 'process:exit'", "fail"),
            ("b.qname STARTS WITH 'process:'", "fail"),
            ("b.qname =~ 'process:(exit|abort)'", "fail"),
        ],
    );
}

#[test]
fn a_rule_under_another_extension_is_broken_and_a_backup_is_not() {
    let shop = Workspace::shop("");
    shop.write(".cfdb/rules/old.cypher.bak", calls_where("true"));
    shop.cfdb(&["check"]).exits(0);
    shop.write(".cfdb/rules/ban.cql", calls_where("true"));
    shop.cfdb(&["check"]).exits(2).says(".cfdb/rules/ban.cql").says("rename it to ban.cypher");
}

#[test]
fn with_everything_excluded_a_pass_says_that_it_read_nothing() {
    let shop = Workspace::shop("pub fn pay() { chrono::Utc::now(); }");
    shop.write(".cfdb/config.toml", "exclude = ['src']");
    shop.cfdb(&["check"]).exits(0).says("warning[nothing_read]").says("1 passed (1 with an empty scope)");
}
