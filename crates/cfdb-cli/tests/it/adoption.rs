//! Bringing rules to old code: suppressions, `--since`, `test` and `init`.

use serde_json::{Value, json};

use crate::support::{Workspace, column};

const OLD: &str = "use chrono::Utc;\npub fn pay() {\n    let paid = Utc::now();\n}\n";

fn finding_lines(shop: &Workspace, args: &[&str]) -> Value {
    column(&shop.cfdb(&[&["check", "--format", "json"], args].concat()).json()["rules"][0]["rows"], "line")
}

#[test]
fn a_suppression_takes_away_one_finding() {
    let shop = Workspace::shop(
        "use chrono::Utc;
pub fn pay() {
    Utc::now(); // cfdb:allow(clock) the audit log needs real time
    Utc::now();
    // cfdb:allow(clock) so does this
    Utc::now();
    (Utc::now(), Utc::now()); // cfdb:allow(clock) only one of them
    let _ = \"// cfdb:allow(clock) a string is no comment\"; Utc::now();
}
",
    );
    assert_eq!(finding_lines(&shop, &[]), json!([4, 7, 8]));
    shop.cfdb(&["check"]).exits(1).says("3 violations, 3 suppressed").omits("warning");
}

#[test]
fn a_faulty_suppression_is_reported() {
    let shop = Workspace::shop(
        "pub fn pay() {
    chrono::Utc::now(); // cfdb:allow(clock)
    chrono::Utc::now(); // cfdb:allow(clokc) mistyped
    // cfdb:allow(clock) nothing here
    pay(); // cfdb:allow no rule
}
",
    );
    let reply = shop.cfdb(&["check", "--format", "json"]).exits(1).json();
    assert_eq!(column(&reply["rules"][0]["rows"], "line"), json!([2, 3]));
    let codes =
        ["suppression_without_reason", "unknown_suppression", "unused_suppression", "malformed_suppression"];
    assert_eq!(column(&reply["warnings"], "code"), json!(codes));
}

#[test]
fn since_reports_only_what_is_new() {
    let shop = Workspace::shop(OLD);
    shop.commit();
    let since = ["--since", "HEAD"];
    for (source, new_lines) in [
        (
            "// moved\n\nuse chrono::Utc;\npub fn other() {}\npub fn pay() { let paid = Utc\n::now(); }\n"
                .to_owned(),
            json!([]),
        ),
        (OLD.replace("{\n", "{\n    let begun = Utc::now();\n"), json!([3])),
        (OLD.replace("}\n", "    let ended = Utc::now();\n}\n"), json!([4])),
        (format!("{OLD}pub fn refund() {{ Utc::now(); }}"), json!([5])),
        (format!("pub mod till {{\n{OLD}}}\n"), json!([])),
    ] {
        shop.write("src/lib.rs", &source);
        assert_eq!(finding_lines(&shop, &since), new_lines, "{source}");
    }
    shop.cfdb(&["check", "--since", "HEAD"]).exits(0).says("1 not new");
    assert_eq!(shop.git(&["status", "--porcelain"]), "M src/lib.rs");
}

#[test]
fn since_a_revision_without_the_workspace_everything_is_new() {
    let shop = Workspace::shop(OLD);
    shop.git(&["init", "-q"]);
    shop.git(&["commit", "-q", "--allow-empty", "-m", "nothing yet"]);
    assert_eq!(finding_lines(&shop, &["--since", "HEAD"]), json!([3]));
}

#[test]
fn since_works_in_a_subfolder_of_the_repository() {
    let shop = Workspace::shop_in("repository/backend", OLD);
    shop.git(&["init", "-q", ".."]);
    shop.git(&["add", "-A"]);
    shop.git(&["commit", "-q", "-m", "old"]);
    shop.cfdb(&["check", "--since", "HEAD"]).exits(0);
    shop.cfdb(&["check", "--format", "github"]).exits(1).says("file=backend/src/lib.rs,line=3");
}

#[test]
fn a_revision_that_cannot_be_had_names_the_fix() {
    let shop = Workspace::shop(OLD);
    shop.cfdb(&["check", "--since", "HEAD"]).exits(2).says("git repository");
    shop.commit();
    shop.commit();
    shop.cfdb(&["check", "--since", "nope"]).exits(2).says("no revision `nope`");
    shop.cfdb(&["check", "--since=--output=x"]).exits(2).says("looks like an option");
    shop.git(&["clone", "-q", "--depth=1", &format!("file://{}", shop.root.display()), "../shallow"]);
    shop.shell("cd ../shallow && $CFDB check --since HEAD~1").exits(2).says("git fetch --unshallow");
}

#[test]
fn test_fails_on_a_missed_or_an_extra_line() {
    let shop = Workspace::shop("");
    shop.cfdb(&["test"]).exits(3).says("has no examples");
    shop.write(
        ".cfdb/rules/clock.examples/deps/chrono.rs",
        "pub struct Utc;\nimpl Utc { pub fn now() {} }\n",
    );
    for (body, code, text) in [
        ("chrono::Utc::now(); // cfdb:match\n f(); // cfdb:no-match", 0, "1 line to match, 1 not to"),
        ("chrono::Utc::now(); // cfdb:match\n f(); // cfdb:match", 1, "clock.examples/domain-a.rs:3"),
        ("chrono::Utc::now(); // cfdb:match\n chrono::Utc::now();", 1, "is not marked"),
        ("chrono::Utc::now(); // cfdb:no-match", 1, "is marked not to match"),
        ("f(); // cfdb:no-match", 3, "no example shows"),
    ] {
        shop.write(".cfdb/rules/clock.examples/domain-a.rs", format!("fn f() {{\n {body}\n}}\n"));
        shop.cfdb(&["test"]).exits(code).says(text);
    }
}

#[test]
fn init_gives_a_working_gate_and_overwrites_nothing() {
    let shop = Workspace::shop(OLD);
    shop.shell("rm -r .cfdb && $CFDB init").exits(0).says("created .cfdb/rules/no-wall-clock.cypher");
    shop.cfdb(&["check"]).exits(1).says("error[no-wall-clock]");
    shop.cfdb(&["test", "no-wall-clock"]).exits(0);
    shop.write(".cfdb/config.toml", "# mine");
    shop.cfdb(&["init"]).exits(0).omits("created");
    assert_eq!(shop.read(".cfdb/config.toml"), "# mine");
}
