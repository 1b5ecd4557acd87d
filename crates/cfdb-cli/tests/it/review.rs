//! `review`, and rules on the past.

use serde_json::{Value, json};

use crate::support::{Workspace, column};

const BEFORE: &str = r#"
//- package.json
{ "name": "shop", "dependencies": { "express": "*", "left-pad": "*" } }
//- src/app.ts
import express from 'express';
import { list, drop } from './orders';
const app = express();
app.get('/orders', list);
app.delete('/orders', drop);
//- src/orders.ts
export function list() { return 'SELECT id FROM orders'; }
export function drop() {}
export interface Order { id: number }
export class Old { gone() {} }
export function round(n: number) { return n; }
//- src/orders.test.ts
import { list } from './orders';
export const helper = 1;
it('lists', () => { list(); });
it('idles', () => {});
"#;

const AFTER: &str = r#"
//- package.json
{ "name": "shop", "dependencies": { "express": "*", "zod": "*" } }
//- src/app.ts
import express from 'express';
import { list, drop } from './orders';
const app = express();
app.get('/orders', list);
app.post('/orders', drop);
//- src/orders.ts
import { round } from './money';
export function list() { round(1); return 'SELECT id, total FROM orders'; }
export function drop(all?: boolean) {}
export interface Order { id: number; total: number }
//- src/money.ts
export function round(n: number) { return n; }
"#;

#[test]
fn a_review_lists_what_differs_and_fits_a_comment() {
    let shop = Workspace::new(BEFORE);
    shop.commit();
    let review = |format| shop.cfdb(&["run", "review", "--since", "HEAD", "--format", format]).exits(0);
    review("markdown").says("reaches 0 tests").says("No public item");
    shop.add(AFTER);
    let line =
        |row: &Value| ["section", "change", "name", "detail"].map(|it| row[it].as_str().unwrap()).join(" | ");
    let rows: Vec<String> = review("json").json()["rows"].as_array().unwrap().iter().map(line).collect();
    let expected = [
        "affected_entry | reaches | GET /orders | src/orders.ts:list",
        "affected_entry | reaches | POST /orders | src/orders.ts:drop",
        "affected_tests | count | 2 | ",
        "module_dependency | added | src/orders.ts → src/money.ts | ",
        "package_dependency | added | shop → zod | ",
        "package_dependency | removed | shop → left-pad | ",
        "public_item | changed | src/orders.ts:Order | members: added total: number",
        "public_item | changed | src/orders.ts:drop | signature: function drop() → function drop(all?: boolean)",
        "public_item | edited | src/orders.ts:list | ",
        "public_item | moved | src/money.ts:round | from src/orders.ts:round",
        "public_item | removed | src/orders.ts:Old | class Old",
        "route | added | POST /orders | src/orders.ts:drop",
        "route | removed | DELETE /orders | src/orders.ts:drop",
        "table_access | changed | src/orders.ts:list reads orders | columns: added total",
    ];
    assert_eq!(rows, expected);

    let long = "| @all <b> ".repeat(40);
    shop.write(
        "src/many.ts",
        (0..500).map(|at| format!("export function f{at}(a: '{long}') {{}}\n")).collect::<String>(),
    );
    let comment = review("markdown")
        .says("1 removed, 2 changed, 1 moved, 500 added, 1 edited")
        .omits("@all")
        .omits("<b>");
    assert!(comment.says("more, which `--format csv` lists").stdout.len() < 20_000);
}

#[test]
fn history_counts_the_findings_of_each_commit_and_says_which_brought_each() {
    let shop = Workspace::shop("pub fn pay() { chrono::Utc::now(); }\n");
    let mut commits = vec![shop.commit()];
    let mut commit = |files: &str| {
        shop.add(files);
        commits.push(shop.commit());
    };
    let manifest = format!("//- Cargo.toml\n{}", shop.read("Cargo.toml"));
    commit("//- src/lib.rs\npub fn pay() {\n    let _ = chrono::Utc::now();\n    chrono::Utc::now();\n}\n");
    commit("//- README.md\nA shop.");
    commit("//- Cargo.toml\n[");
    commit(&format!("{manifest}//- src/lib.rs\nmod till;\n//- src/till/mod.rs\n{}", shop.read("src/lib.rs")));
    std::fs::remove_dir_all(shop.root.join("src/till")).unwrap();
    commit(
        "//- src/till.rs\npub fn pay() {\n    // cfdb:allow(clock) it is logged\n    chrono::Utc::now();\n}\n",
    );

    let history =
        |range: &str, format| shop.cfdb(&["check", "clock", "--history", range, "--format", format]);
    let reply = history("HEAD~5..HEAD", "json").exits(0).says("commits_not_read").json();
    let rule = &reply["rules"][0];
    assert_eq!(column(&rule["commits"], "commit"), json!(commits));
    assert_eq!(column(&rule["commits"], "findings"), json!([1, 2, 2, null, 2, 0]));
    assert_eq!(column(&rule["commits"], "added"), json!([0, 1, 0, 0, 0, 0]));
    assert_eq!(column(&rule["findings"], "brought_by"), json!(["", commits[1]]));
    assert_eq!(column(&rule["findings"], "removed_by"), json!([commits[5], commits[5]]));
    let text = history(&format!("{}..{}", commits[0], commits[2]), "text").exits(0);
    text.says("domain_shop::pay reads the clock").says("clock: 1 of 2 commits brought findings");

    history("HEAD", "text").exits(2).says("write A..B");
    history("HEAD..HEAD~1", "text").exits(2).says("holds no commit");
    shop.write(
        ".cfdb/rules/clock.cypher",
        shop.read(".cfdb/rules/clock.cypher").replace("Utc::now", "Utc::nwo"),
    );
    history("HEAD~1..", "text").exits(2).says("chrono::Utc::now");
}
