//! `check` never passes by accident.

use serde_json::json;

use crate::support::{CLOCK_RULE, Workspace, column};

const CLEAN: &str = "pub fn pay() {}\n";
const GUILTY: &str = "pub fn pay() {\n    chrono::prelude::Utc::now();\n}\n";

/// A method call on a value whose type nothing declares.
const OPAQUE: &str = "pub fn pay() {\n    let value = unknown!();\n    value.stamp(1);\n}\n";

fn stamp_rule(shop: &Workspace) {
    shop.write(".cfdb/rules/clock.cypher", CLOCK_RULE.replace("Utc::now", "Utc::stamp"));
}

#[test]
fn a_finding_is_shown_as_rustc_would() {
    let expected = "\
error[clock]: domain_shop::pay reads the clock
 --> src/lib.rs:2:27
  |
2 |     chrono::prelude::Utc::now();
  |                           ^^^
  |
  = help: pass a Clock in

clock: 1 violation
coverage: rust 1 file read, 100% of calls bound
1 rule: 1 failed
";
    assert_eq!(Workspace::shop(GUILTY).cfdb(&["check"]).exits(1).stdout, expected);
}

#[test]
fn clean_code_passes_without_a_word_and_nothing_but_the_db_is_written() {
    let shop = Workspace::shop(CLEAN);
    std::fs::remove_file(shop.root.join("Cargo.lock")).unwrap();
    shop.commit();
    shop.cfdb(&["check"]).exits(0).says("1 rule: 1 passed");
    assert_eq!(shop.git(&["status", "--porcelain"]), "");
    assert_eq!(
        Workspace::shop(CLEAN).cfdb(&["check"]).exits(0).stdout,
        "coverage: rust 1 file read\n1 rule: 1 passed\n"
    );
}

#[test]
fn each_mistake_in_a_rule_is_exit_2_at_its_place() {
    let shop = Workspace::shop(CLEAN);
    for (right, wrong, place, hint) in [
        ("caller:Item", "caller:Itme", "5:15", "Item"),
        ("INVOKES_AT", "INVOKE_AT", "5:23", "INVOKES_AT"),
        ("site.is_test", "site.is_tset", "6:44", "is_test"),
        ("NOT site.is_test", "caller.kind = 'fn'", "6:49", "Fn"),
        ("-[:INVOKES_AT]->", "<-[:INVOKES_AT]-", "5:", "INVOKES_AT"),
        ("$crates AND", "'(domain' AND", "6:23", "regex"),
        ("$crates AND", "$crats AND", "6:23", "crats"),
        ("Utc::now", "Utc::nwo", "5:77", "did you mean `chrono::Utc::now`?"),
        ("chrono::Utc", "chrono::offset::Utc", "5:77", "write `chrono::Utc::now`"),
        ("chrono::Utc::now", "domain_shop::pya", "5:77", "did you mean `domain_shop::pay`?"),
        ("chrono::Utc::now", "domain-shop::pay", "5:77", "write `domain_shop::pay`"),
        ("chrono::Utc::now", "core::mem::swap", "5:77", "write `std::mem::swap`"),
        ("chrono::Utc::now", "Utc::now", "5:77", "names nothing"),
        ("{caller}", "{calelr}", "2:4", "did you mean `caller`?"),
        ("// help:", "// hlep:", "3:4", "did you mean `help`?"),
        ("// help: pass a Clock in", "// severity: fatal", "3:4", "`error` or `warning`"),
        ("// help: pass a Clock in", "// key: who", "3:4", "no column `who`"),
        ("= 'domain-.*'", "= domain-.*", "4:4", "not a quoted string"),
        ("RETURN", "DETACH DELETE caller RETURN", "7:1", "DE"),
    ] {
        shop.write(".cfdb/rules/clock.cypher", CLOCK_RULE.replacen(right, wrong, 1));
        shop.cfdb(&["check"]).exits(2).says(&format!(".cfdb/rules/clock.cypher:{place}")).says(hint);
    }
    shop.write(".cfdb/rules/clock.cypher", CLOCK_RULE);
    shop.cfdb(&["check", "--param", "crates=(oops"]).exits(2).says("clock.cypher:6");
    shop.cfdb(&["check", "--param", "crate=.*"]).exits(2).says("did you mean `crates`?");
}

#[test]
fn having_no_rule_is_an_error() {
    let shop = Workspace::shop(CLEAN);
    shop.write(".cfdb/rules/clock.cypher", "// Only a comment.\n");
    shop.cfdb(&["check"]).exits(2).says("clock.cypher");
    std::fs::remove_file(shop.root.join(".cfdb/rules/clock.cypher")).unwrap();
    shop.cfdb(&["check"]).exits(2).says("no .cypher rule");
    shop.cfdb(&["check", "missing.cypher", "--format", "json"])
        .exits(2)
        .says(r#"{"error":{"kind":"not_found""#);
}

#[test]
fn a_broken_rule_hides_no_other_and_ranks_first() {
    let shop = Workspace::shop(GUILTY);
    shop.write(".cfdb/predicates/broken.cypher", "MATCH (n:Nope) RETURN n");
    let reply = shop.cfdb(&["check", "--format", "json"]).exits(2).json();
    assert_eq!(column(&reply["rules"], "verdict"), json!(["error", "fail"]));
    assert_eq!(
        reply["rules"][1]["rows"],
        json!([{"caller": "domain_shop::pay", "file": "src/lib.rs", "line": 2, "col": 27}])
    );
}

#[test]
fn what_may_be_meant_is_a_warning() {
    let shop =
        Workspace::shop("pub trait Clock { fn now(&self); }\nimpl Clock for u8 { fn now(&self) {} }\n");
    shop.cfdb(&["check", "--param", "crates=domian-.*"])
        .exits(0)
        .says("`domian-.*` matches no crate")
        .says("domain-shop");
    for (qname, warning) in
        [("domain_shop::Clock::now", "1 implementation"), ("chrnoo::Utc::now", "`chrono::Utc::now`")]
    {
        shop.write(".cfdb/rules/clock.cypher", CLOCK_RULE.replace("chrono::Utc::now", qname));
        shop.cfdb(&["check"]).exits(0).says(warning);
    }
    shop.write(".cfdb/rules/clock.cypher", CLOCK_RULE.replace("chrono::Utc::now", "reqwest::Client::new"));
    shop.cfdb(&["check"]).exits(0).omits("warning");
}

#[test]
fn query_runs_what_it_can_and_warns() {
    let reply = Workspace::shop(CLEAN)
        .cfdb(&["query", "MATCH (i:Item {qname: 'chrono::Utc::nwo'}) RETURN i.name"])
        .exits(0)
        .json();
    assert_eq!((&reply["rows"], column(&reply["warnings"], "code")), (&json!([]), json!(["unknown_symbol"])));
}

#[test]
fn a_keyspace_vets_names_without_its_source() {
    let shop = Workspace::shop(CLEAN);
    shop.cfdb(&["extract", "--keyspace", "old"]).exits(0);
    shop.shell("rm -r src chrono Cargo.*").exits(0);
    shop.cfdb(&["check", "--keyspace", "old"]).exits(0);
    shop.write(".cfdb/rules/clock.cypher", CLOCK_RULE.replace("Utc::now", "Utc::nwo"));
    shop.cfdb(&["check", "--keyspace", "old"]).exits(2).says("chrono::Utc::now");
}

#[test]
fn an_unread_file_means_cannot_tell_until_it_is_accepted() {
    let shop = Workspace::shop("mod broken;\nmod absent;\n");
    shop.write("src/broken.rs", "fn fine() {}\nfn half( {\n");
    shop.cfdb(&["check"]).exits(3).says("src/broken.rs:2").says("src/lib.rs:2").says("--allow-incomplete");
    shop.cfdb(&["check", "--allow-incomplete"]).exits(0).says("src/broken.rs:2");
    shop.cfdb(&["query", "MATCH (i:Item) RETURN i.name"]).exits(0).says("src/broken.rs:2");

    shop.write(".cfdb/config.toml", "exclude = ['broken.rs']");
    shop.cfdb(&["check"]).exits(3).omits("src/broken.rs");
    shop.write("src/lib.rs", "mod broken;\nmod absent; // cfdb:allow(clock) it is generated\n");
    shop.cfdb(&["check"]).exits(0).omits("unused");

    shop.write("src/lib.rs", format!("mod absent;\n{GUILTY}"));
    shop.cfdb(&["check"]).exits(1);
}

#[test]
fn an_unresolved_call_is_a_doubt_only_if_it_could_be_a_finding() {
    let shop = Workspace::shop(OPAQUE);
    stamp_rule(&shop);
    shop.cfdb(&["check"]).exits(3).says("src/lib.rs:3:11").says("chrono::Utc::stamp");
    shop.cfdb(&["run", "callers", "--param", "symbol=chrono::Utc::stamp"]).exits(0).says("1 unresolved call");
    for harmless in [
        OPAQUE.replace("stamp(1)", "stamp()"),
        OPAQUE.replace("stamp(1)", "now()"),
        format!("#[test]\n{OPAQUE}"),
        OPAQUE.replace("(1);", "(1); // cfdb:allow(clock) it is a postage stamp"),
    ] {
        shop.write("src/lib.rs", harmless);
        shop.cfdb(&["check"]).exits(0).omits("warning");
    }
    // `now` takes no receiver, so no method call can be it.
    shop.write("src/lib.rs", OPAQUE.replace("stamp(1)", "now()"));
    shop.write(".cfdb/rules/clock.cypher", CLOCK_RULE);
    shop.cfdb(&["check"]).exits(0);
}

#[test]
fn a_doubt_that_the_revision_had_is_not_new() {
    let shop = Workspace::shop(OPAQUE);
    stamp_rule(&shop);
    shop.commit();
    shop.cfdb(&["check", "--since", "HEAD"]).exits(0);
    shop.write("src/lib.rs", format!("{OPAQUE}{}", OPAQUE.replace("pay", "refund")));
    shop.cfdb(&["check", "--since", "HEAD"]).exits(3).says("src/lib.rs:7").omits("src/lib.rs:3");
}

#[test]
fn a_warning_or_a_limit_changes_no_verdict() {
    let shop = Workspace::shop(GUILTY);
    let reply = shop.cfdb(&["check", "--limit", "0", "--format", "json"]).exits(1).json();
    assert_eq!([&reply["rules"][0]["total"], &reply["rules"][0]["truncated"]], [&json!(1), &json!(true)]);
    shop.write(".cfdb/rules/clock.cypher", format!("// severity: warning\n{CLOCK_RULE}"));
    shop.cfdb(&["check"]).exits(0).says("warning[clock]: domain_shop::pay");
}

#[test]
fn settings_are_checked() {
    let shop = Workspace::shop(GUILTY);
    for (settings, code, text) in [
        ("[params.clock]\ncrates = 'ports-.*'", 0, "matches no crate"),
        ("\u{feff}[params]\r\ncrates = 'ports-.*'\r\n", 0, "matches no crate"),
        ("exclude = ['src/']", 0, "1 passed"),
        ("\nexclud = []", 2, "config.toml:2:1"),
        ("exclude = ['a[']", 2, "config.toml:1:12"),
        ("[params.clock]\ncrate = 'x'", 2, "did you mean `crates`?"),
        ("[params.clock]\ncrates = 3", 2, "of type string"),
        ("[params.clokc]\ncrates = 'x'", 1, "did you mean `clock`?"),
    ] {
        shop.write(".cfdb/config.toml", settings);
        shop.cfdb(&["check"]).exits(code).says(text);
    }
}

#[test]
fn a_rule_saved_another_way_gives_the_same_result() {
    let shop = Workspace::shop(GUILTY);
    let clean = shop.cfdb(&["check"]).exits(1).stdout;
    let lower = ["MATCH", "WHERE", "AND", "NOT", "RETURN", " AS "]
        .iter()
        .fold(CLOCK_RULE.to_owned(), |text, word| text.replace(word, &word.to_lowercase()));
    let utf16 = format!("\u{feff}{CLOCK_RULE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = format!("\u{feff}{};\r\n", CLOCK_RULE.replace('\n', "\r\n").trim_end());
    for variant in [lower.into_bytes(), windows.into_bytes(), utf16] {
        shop.write(".cfdb/rules/clock.cypher", variant);
        assert_eq!(shop.cfdb(&["check"]).exits(1).stdout, clean);
    }
}

#[test]
fn the_workspace_is_found_upward_and_its_absence_is_an_error() {
    let shop = Workspace::shop(GUILTY);
    shop.shell("cd src && $CFDB check").exits(1).says("--> src/lib.rs:2");
    shop.write("Cargo.toml", "[package\n");
    shop.cfdb(&["check"]).exits(2).says("Cargo.toml");
    let empty = Workspace::new("");
    empty.cfdb(&["query", "RETURN 1"]).exits(2).says("no Cargo.toml");
    assert!(!empty.root.join(".cfdb").exists());
}
