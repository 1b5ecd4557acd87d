//! `init`, the bans that it takes over, and how findings are shown.

use serde_json::{Value, json};

use crate::support::{Workspace, column};

const SHOP: &str = r#"
//- Cargo.toml
[package]
name = "shop"
version = "0.1.0"
edition = "2024"
publish = false
//- clippy.toml
disallowed-methods = [{ path = "core::mem::swap", reason = "it's slow" }, "std::process::exti"]
disallowed-types = ["std::sync::Mutex"]
//- src/lib.rs
#[allow(clippy::disallowed_methods)]
pub mod old;
pub fn pay(a: &mut u8, b: &mut u8, _: std::sync::Mutex<u8>) {
    std::mem::swap(a, b);
    #[expect(clippy::disallowed_methods)]
    std::mem::swap(a, b);
    [Some(1).unwrap(), Some(2).unwrap(), Some(3).unwrap(), Some(4).unwrap(), Some(5).unwrap()];
}
//- src/old.rs
pub fn swap(a: &mut u8, b: &mut u8) { std::mem::swap(a, b) }
"#;

const SITE: &str = r#"
//- package.json
{ "name": "site", "private": true }
//- eslint.config.js
export default [{ rules: {
  'no-restricted-imports': ['error', { patterns: ['lodash/*', '!lodash/get'] }],
  'no-restricted-globals': ['error', 'location'],
  'no-restricted-properties': ['error', { property: 'substr' }],
} }];
//- page.ts
import map from 'lodash/map';
import get from 'lodash/get';
// eslint-disable-next-line no-restricted-imports
import set from 'lodash/set';
export const here = location.href;
export const there = window.location.href;
export const rest = 'text'.substr(1);
"#;

/// The id and the line of each finding.
fn findings(reply: &Value) -> Value {
    let rules = reply["rules"].as_array().unwrap().iter();
    let findings = rules.flat_map(|rule| rule["findings"].as_array().unwrap());
    findings.map(|finding| json!([finding["code"], finding["place"]["line"]])).collect()
}

#[test]
fn init_chooses_what_fits_and_takes_over_the_bans_of_clippy() {
    let shop = Workspace::new(SHOP);
    let reply = shop.cfdb(&["init", "--format", "json"]).exits(0).json();
    let of = |list: &str, id: &str| reply[list].as_array().unwrap().iter().find(|it| it["id"] == id).unwrap();
    assert_eq!(
        (&of("rules", "no-unwrap")["severity"], &of("rules", "no-unsafe")["severity"]),
        (&json!("warning"), &json!("error"))
    );
    assert_eq!(of("others", "no-any")["reason"], "for other languages");
    assert_eq!(of("others", "no-wall-clock")["reason"], "nothing in scope");
    assert_eq!(of("others", "no-blocking-in-async")["reason"], "nothing in scope");
    assert!(reply["notes"][0].as_str().unwrap().contains("std::process::exti"));

    let bans =
        shop.cfdb(&["check", "clippy-disallowed-methods", "clippy-disallowed-types", "--format", "json"]);
    let expected = json!([["clippy-disallowed-methods", 4], ["clippy-disallowed-types", 3]]);
    assert_eq!(findings(&bans.exits(1).says("it's slow").json()), expected);

    let unwraps = shop.cfdb(&["check", "no-unwrap", "--format", "json"]).exits(0).json();
    let brief = serde_json::from_value::<cfdb::CheckReply>(unwraps).unwrap().render_briefly(false);
    assert!(brief.matches("warning[no-unwrap]").count() == 3 && brief.contains("2 more findings"), "{brief}");
}

#[test]
fn init_takes_over_the_bans_of_eslint_and_writes_rules_by_name() {
    let site = Workspace::new(SITE);
    site.cfdb(&["init", "no-anny"]).exits(2).says("did you mean `no-any`?");
    site.cfdb(&["init", "--ban", "process:exti"]).exits(2).says("process.exit");
    site.cfdb(&["init"]).exits(0).omits("no-f64.cypher");
    let ids = ["eslint-restricted-globals", "eslint-restricted-imports", "eslint-restricted-properties"];
    let reply = site.cfdb(&[&["check", "--format", "json"], &ids[..]].concat()).exits(1).json();
    assert_eq!(findings(&reply), json!([[ids[0], 5], [ids[1], 1], [ids[2], 7]]));

    let added =
        site.cfdb(&["init", "module-layering", "--ban", "process:exit", "--format", "json"]).exits(0).json();
    assert_eq!(column(&added["rules"], "id"), json!(["module-layering", "ban-globalthis-process-exit"]));
    site.cfdb(&["test", "module-layering", "ban-globalthis-process-exit"]).exits(0);
}

#[test]
fn a_finding_shows_its_path_which_is_no_part_of_its_key() {
    let source =
        "export function last() {}\nfunction middle() { last() }\nexport function first() { middle() }\n";
    let site = Workspace::new("//- package.json\n{}\n");
    site.write("a.ts", source);
    site.write(
        "reach.cypher",
        "MATCH p = (a:Item {name: 'first'})-[:CALLS* SHORTEST]->(:Item {name: 'last'})
        RETURN a.file AS file, a.line AS line, a.name AS name, nodes(p) AS way, [n IN nodes(p) | n.name] AS names",
    );
    site.cfdb(&["check", "reach.cypher"])
        .exits(1)
        .says("path: a.ts:first (a.ts:3)")
        .says("-> a.ts:middle (a.ts:2)");
    let log = site.cfdb(&["check", "reach.cypher", "--format", "sarif"]).json();
    let related = log["runs"][0]["results"][0]["relatedLocations"].as_array().unwrap().iter();
    let lines = Vec::from_iter(related.map(|it| &it["physicalLocation"]["region"]["startLine"]));
    assert_eq!(json!(lines), json!([3, 2, 1]));

    site.commit();
    site.write("a.ts", source.replace("middle", "other"));
    site.cfdb(&["check", "reach.cypher", "--since", "HEAD"]).exits(0).says("1 not new");

    site.write(
        "imports.cypher",
        "MATCH (a:Module)-[:IMPORTS]->(b:Module) RETURN a.file AS file, b.file AS other",
    );
    site.cfdb(&["check", "imports.cypher"]).says("USES_MODULE");
}

#[test]
fn a_folder_of_ready_rules_runs_without_the_one_that_needs_settings() {
    let site = Workspace::new("//- package.json\n{}\n//- a.ts\nexport function a() {}\n");
    site.cfdb(&["init", "module-layering", "no-any"]).exits(0);
    site.cfdb(&["check", ".cfdb/rules"]).exits(2).says("needs the parameter");
    site.shell("mv .cfdb/rules ../ready").exits(0);
    site.cfdb(&["check", "../ready"]).exits(0).says("rule_left_out");
    site.cfdb(&["check", "../ready/module-layering.cypher", "no-any"]).exits(2);
}
