//! The action, the commit hook, and the limits of code hosts.

use crate::support::{Workspace, repository};

const CLOCK: &str = "pub fn pay() { chrono::Utc::now(); }\n";

#[test]
fn the_action_and_the_hook_fail_on_what_is_new_and_take_a_rule_without_examples() {
    let (shop, ci) = (Workspace::shop(CLOCK), repository().join("ci"));
    let hook = || shop.shell(&format!("PATH=$(dirname $CFDB):$PATH '{}/pre-commit.sh'", ci.display()));
    shop.git(&["init", "-q"]);
    hook().exits(1);
    shop.commit();
    shop.write("src/lib.rs", format!("{CLOCK}pub fn refund() {{}}"));
    hook().exits(0).says("1 not new");

    let action = |more: &str| {
        let event = "GITHUB_BASE_REF=main GITHUB_REF=refs/pull/1/merge GITHUB_SHA=$(git rev-parse HEAD)";
        let files = "RUNNER_TEMP=.. GITHUB_OUTPUT=../output GITHUB_STEP_SUMMARY=../summary";
        shop.shell(&format!("rm -f ../output; {event} {files} {more} bash '{}/action.sh'", ci.display()))
    };
    shop.commit();
    action("").exits(0).says("has no examples");
    assert!(
        shop.read("../summary").contains("| added | domain_shop::refund |"),
        "{}",
        shop.read("../summary")
    );
    assert!(shop.read("../output").contains("sarif="));
    shop.write("src/lib.rs", format!("{CLOCK}pub fn refund() {{ chrono::Utc::now(); }}"));
    shop.commit();
    action("REVIEW=false RULES=clock").exits(1).says("::error file=src/lib.rs,line=2").omits("line=1");
}

#[test]
fn reports_stay_within_what_a_host_takes_and_say_what_is_left_out() {
    let shop = Workspace::new("//- package.json\n{}\n//- a.ts\nexport const a = 1;");
    let many = "// severity: warning\n// message: {n} of { }, in words enough to fill a page\nUNWIND range(1, 25100) AS n RETURN n";
    shop.write(".cfdb/rules/a-many.cypher", many);
    shop.write(".cfdb/rules/last.cypher", "// message: the one error\nRETURN 1 AS n");
    let log = shop.cfdb(&["check", "--format", "sarif"]).exits(1);
    let log = log.says("101 of 25101 findings are left out").says("the one error").says("of {{ }}, in");
    assert_eq!(log.json()["runs"][0]["results"].as_array().unwrap().len(), 25_000);
    let page = shop
        .cfdb(&["check", "--format", "markdown"])
        .exits(1)
        .says("rows are left out")
        .says("the one error");
    assert!(page.stdout.len() < 1 << 20);

    for fault in ["--since=nope", "--nope"] {
        let log = shop.cfdb(&["check", "--format", "sarif", fault]).exits(2).json();
        assert_eq!(log["runs"][0]["invocations"][0]["executionSuccessful"], false);
    }
}
