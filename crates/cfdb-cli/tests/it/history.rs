//! The `history` pass, on real repositories.

use serde_json::json;

use crate::passes::{check, shop};
use crate::support::{Run, Workspace};

const COUNTS: &str = "MATCH (i:Item {kind: 'Fn'}) RETURN [i.name, CAST(i.git_commit_count AS STRING)] AS x";

const BODY: &str = "pub fn pay() {\n    let a = 1;\n    let b = 2;\n    let c = 3;\n    let d = 4;\n}\n";

/// Commits everything as `author`, so many days into 2020.
pub fn commit(workspace: &Workspace, author: &str, day: u32) {
    workspace.git(&["init", "-q"]);
    workspace.git(&["add", "-A"]);
    let date = format!("{} +0000", 1_577_836_800 + day * 86_400);
    let mut git = workspace.program("git");
    git.args(["-c", &format!("user.name={author}"), "-c", "user.email=a@example.invalid"]);
    Run::of(git.args(["commit", "-qm", &format!("day {day}")]).env("GIT_COMMITTER_DATE", date)).exits(0);
}

#[test]
fn history_follows_a_rename_and_a_branch_that_missed_it() {
    let shop = shop(&format!("//- src/lib.rs\nmod old;\n//- src/old.rs\n{BODY}"));
    commit(&shop, "ann", 0);
    shop.git(&["branch", "side"]);
    shop.git(&["mv", "src/old.rs", "src/né w.rs"]);
    shop.write("src/lib.rs", "#[path = \"né w.rs\"] mod new;\n");
    commit(&shop, "bob", 1);
    shop.git(&["checkout", "-q", "side"]);
    shop.write("src/old.rs", BODY.replace('4', "5"));
    commit(&shop, "cy", 2);
    shop.git(&["checkout", "-q", "main"]);
    shop.git(&["merge", "-q", "--no-edit", "side"]);
    check(
        &shop,
        "MATCH (last:Commit)<-[:LAST_TOUCHED_BY]-(i:Item {name: 'pay'})-[:INTRODUCED_IN]->(first:Commit)
         RETURN {count: i.git_commit_count, by: i.git_last_author, at: i.git_last_commit_unix_ts,
                 first: first.subject, last: last.subject} AS x",
        json!([{"count": 3, "by": "cy", "at": 1_578_009_600, "first": "day 0", "last": "day 2"}]),
    );
    let pairs = "MATCH (c:CoChange {commit_count: 2}) RETURN [c.file_a, c.file_b] AS x";
    check(&shop, pairs, json!([["src/lib.rs", "src/né w.rs"]]));

    // A new file under the old name has a history of its own.
    shop.write("src/old.rs", "fn refund() {}\n");
    shop.write("src/lib.rs", shop.read("src/lib.rs") + "mod old;\n");
    shop.cfdb(&["query", COUNTS]).exits(0).says("src/old.rs was never committed");
    commit(&shop, "di", 3);
    check(&shop, COUNTS, json!([["pay", "3"], ["refund", "1"]]));
}

#[test]
fn a_keyspace_gets_the_history_of_its_own_commit() {
    let shop = shop(&format!("//- src/lib.rs\n{BODY}"));
    commit(&shop, "ann", 0);
    shop.write("src/lib.rs", BODY.replace('4', "5"));
    commit(&shop, "bob", 1);
    shop.cfdb(&["extract", "--rev", "HEAD~1", "--keyspace", "old"]).exits(0);
    shop.cfdb(&["enrich", "history", "--keyspace", "old"]).exits(0);
    shop.cfdb(&["dump", "--keyspace", "old"]).exits(0).says("\"ann\"").omits("\"bob\"");
}

#[test]
fn a_rule_cannot_pass_on_history_or_coverage_that_is_missing() {
    let shop = shop(&format!("//- src/lib.rs\n{BODY}"));
    shop.write("churn.cypher", "MATCH (i:Item) WHERE i.git_commit_count > 50 RETURN i.qname");
    shop.write("untested.cypher", "MATCH (i:Item) WHERE i.test_coverage = 0.0 RETURN i.qname");
    shop.write("tangled.cypher", "MATCH (i:Item) WHERE i.cyclomatic > 50 RETURN i.qname");
    shop.cfdb(&["check", "churn.cypher"]).exits(3).says("git checkout");
    shop.cfdb(&["check", "churn.cypher", "--allow-incomplete"]).exits(0);
    shop.cfdb(&["check", "untested.cypher"]).exits(3).says("lcov");
    shop.cfdb(&["check", "tangled.cypher"]).exits(0);

    commit(&shop, "ann", 0);
    shop.write("notes.txt", "");
    commit(&shop, "bob", 1);
    shop.cfdb(&["check", "churn.cypher"]).exits(0);
    shop.git(&["clone", "-q", "--depth=1", &format!("file://{}", shop.root.display()), "../shallow"]);
    shop.cfdb(&["check", "churn.cypher", "--workspace", "../shallow"]).exits(3).says("--unshallow");
}

#[test]
fn missing_and_shallow_history_is_said_and_not_guessed() {
    let shop = shop(&format!("//- src/lib.rs\n{BODY}"));
    for _ in 0..2 {
        shop.cfdb(&["query", COUNTS]).exits(0).says("no_repository");
    }
    commit(&shop, "ann", 0);
    shop.write("notes.txt", "");
    commit(&shop, "bob", 1);
    shop.cfdb(&["query", COUNTS]).exits(0).omits("repository");

    shop.git(&["clone", "-q", "--depth=1", &format!("file://{}", shop.root.display()), "../shallow"]);
    let in_clone =
        || shop.cfdb(&["query", "MATCH (i:Item) RETURN i.git_last_author", "--workspace", "../shallow"]);
    in_clone().exits(0).says("shallow_repository").omits("bob");
    shop.git(&["-C", "../shallow", "fetch", "-q", "--unshallow"]);
    in_clone().exits(0).omits("shallow_repository").says("ann");
}

#[test]
fn files_of_one_path_in_merged_histories_keep_their_own_commits() {
    let shop = shop("//- src/lib.rs\nmod moved;\nmod grafted;\nfn main_line() {}");
    commit(&shop, "ann", 0);
    for (day, name) in [(1, "moved"), (4, "grafted")] {
        shop.git(&["checkout", "-q", "--orphan", name]);
        shop.git(&["rm", "-rqf", "."]);
        shop.write("src/lib.rs", format!("fn {name}() {{}}\n"));
        commit(&shop, "bob", day);
        shop.write("src/lib.rs", format!("fn {name}() {{}}\n\n"));
        commit(&shop, "bob", day + 1);
        if name == "moved" {
            shop.git(&["mv", "src/lib.rs", "src/moved.rs"]);
            commit(&shop, "bob", day + 2);
        }
        shop.git(&["checkout", "-q", "main"]);
    }
    shop.git(&["merge", "-q", "--no-edit", "--allow-unrelated-histories", "moved"]);
    // As with a subtree, only the merge itself gives this file its new path.
    shop.git(&["merge", "-q", "--no-commit", "--strategy=ours", "--allow-unrelated-histories", "grafted"]);
    shop.write("src/grafted.rs", "fn grafted() {}\n\n");
    commit(&shop, "ann", 7);
    check(&shop, COUNTS, json!([["grafted", "2"], ["main_line", "1"], ["moved", "3"]]));
}
