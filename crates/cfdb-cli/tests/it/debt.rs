//! The verdicts and classes that the pattern catalog gives, and `scope`.

use serde_json::{Value, json};

use crate::history::commit;
use crate::support::{Workspace, column};

fn examples(name: &str) -> Workspace {
    Workspace::copy_of(&format!("examples/queries/{name}.examples"))
}

/// Asserts some columns of a catalog query's rows, each row's joined by spaces, in any order.
#[track_caller]
fn check(workspace: &Workspace, query: &str, columns: &[&str], expected: &[&str]) {
    let reply = workspace.cfdb(&["run", query]).exits(0).json();
    let line =
        |row: &Value| columns.iter().map(|name| row[name].as_str().unwrap()).collect::<Vec<_>>().join(" ");
    let mut found: Vec<String> = reply["rows"].as_array().unwrap().iter().map(line).collect();
    let mut expected = expected.to_vec();
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}

#[track_caller]
fn class_of(workspace: &Workspace, subject: &str) -> Value {
    column(&workspace.rows(&format!("MATCH (f:Finding {{subject: '{subject}'}}) RETURN f.class AS x")), "x")
}

#[test]
fn each_bypass_gets_its_verdict_and_class() {
    let books = examples("canonical");
    let verdicts = [
        "CANONICAL_CALLER books::record_fee",
        "BYPASS_REACHABLE books::record_trade",
        "BYPASS_DEAD books::record_rebate",
        "CANONICAL_UNREACHABLE ",
    ];
    check(&books, "canonical-bypass", &["verdict", "caller"], &verdicts);
    let classes =
        ["BYPASS_REACHABLE canonical_bypass", "BYPASS_DEAD unwired", "CANONICAL_UNREACHABLE unwired"];
    check(&books, "findings", &["kind", "class"], &classes);
}

#[test]
fn each_vertical_split_gets_its_kind_and_both_places() {
    let app = examples("vertical");
    let splits = ["fork timeframe", "drop stop_atr_mult", "drop hedge_ratio", "divergent_default lookback"];
    check(&app, "vertical-split-brain", &["divergence_kind", "param_key"], &splits);
    app.cfdb(&["run", "vertical-split-brain"]).says("falls back on 120; app/src/report.rs:").says(" on 60");
    let classes =
        ["fork duplicated_feature", "drop unwired", "drop unwired", "divergent_default random_scattering"];
    check(&app, "findings", &["kind", "class"], &classes);
    assert_eq!(
        app.cfdb(&["scope", "app"]).exits(0).json()["thresholds_crossed"],
        json!(["vertical_fork_ge_1"])
    );
}

#[test]
fn each_finding_has_exactly_one_of_the_six_classes() {
    let classes = [
        "Position duplicated_feature",
        "Currency duplicated_feature",
        "Status context_homonym",
        "Quote unfinished_refactor",
        "longest random_scattering",
        "Ledger canonical_bypass",
        "Basket unwired",
    ];
    check(&examples("findings"), "findings", &["subject", "class"], &classes);
}

#[test]
fn a_published_language_is_no_homonym() {
    let workspace = examples("findings");
    for (consumer, class) in [("trading", "duplicated_feature"), ("risk", "context_homonym")] {
        let entry = format!("[[crate]]\nname = 'domain-billing'\nconsumers = ['{consumer}']");
        workspace.write(".cfdb/published-language-crates.toml", entry);
        assert_eq!(class_of(&workspace, "Status"), json!([class]));
    }
}

#[test]
fn age_and_an_owning_document_make_a_copy_an_unfinished_refactor() {
    let workspace = examples("findings");
    commit(&workspace, "ann", 0);
    workspace.write("domain-trading/src/lib.rs", workspace.read("domain-trading/src/lib.rs") + "\n");
    commit(&workspace, "ann", 90);
    assert_eq!(class_of(&workspace, "longest"), json!(["duplicated_feature"]));

    workspace.write("docs/RFC-012.md", "Move `Position` into the domain.");
    let declared = workspace.read(".cfdb/concepts/trading.toml");
    for (owner, class) in [("RFC-012", "unfinished_refactor"), ("RFC-01", "duplicated_feature")] {
        let owned = declared.replace("[[context]]", &format!("[[context]]\nowning_rfc = '{owner}'"));
        workspace.write(".cfdb/concepts/trading.toml", owned);
        assert_eq!(class_of(&workspace, "Position"), json!([class]));
    }
}

#[test]
fn scope_lists_one_context_and_crosses_a_threshold_exactly_at_its_limit() {
    let workspace = examples("findings");
    let scope = |context| workspace.cfdb(&["scope", context]).exits(0).json();
    let billing = scope("billing");
    assert_eq!(column(&billing["findings_by_class"]["context_homonym"], "subject"), json!(["Status"]));
    assert_eq!(billing["findings_by_class"]["canonical_bypass"], json!([]));

    let trading = scope("trading");
    assert_eq!(trading["crates_in_context"], json!(["domain-trading", "ports-trading"]));
    assert_eq!(
        trading["loc_per_crate"]["ports-trading"],
        workspace.read("ports-trading/src/lib.rs").lines().count()
    );
    assert_eq!(trading["reachability_map"]["domain_trading::append"]["reachable_entry_count"], 1);
    assert_eq!(
        column(&trading["canonical_candidates"], "concept"),
        json!(["Basket", "Currency", "Ledger", "Position", "Quote", "longest"])
    );

    let main = workspace.read("app/src/main.rs");
    for (more, crossed) in [(3, json!([])), (4, json!(["canonical_bypass_ge_5"]))] {
        let calls = "domain_trading::append(3);\n".repeat(more);
        workspace.write("app/src/main.rs", main.replace("fn main() {", &format!("fn main() {{\n{calls}")));
        assert_eq!(scope("trading")["thresholds_crossed"], crossed);
    }
    workspace
        .cfdb(&["scope", "trading", "--format", "text"])
        .exits(0)
        .says("crossed")
        .says("ports-trading/src/lib.rs:");
}

#[test]
fn the_settings_move_the_thresholds_of_scope_and_of_the_classifier() {
    let workspace = examples("findings");
    let crossed = || workspace.cfdb(&["scope", "trading"]).exits(0).json()["thresholds_crossed"].clone();
    assert_eq!((crossed(), class_of(&workspace, "longest")), (json!([]), json!(["random_scattering"])));

    workspace.write(".cfdb/config.toml", "[scope]\ncanonical_bypass = 1\nunfinished_refactor_percent = 1");
    assert_eq!(crossed(), json!(["canonical_bypass_ge_1", "unfinished_refactor_ge_1_percent"]));
    workspace.write(".cfdb/config.toml", "[classify]\nhelper_lines = 0");
    assert_eq!(class_of(&workspace, "longest"), json!(["duplicated_feature"]));

    workspace.write("docs/plan.md", "Move `Position` into the domain.");
    commit(&workspace, "ann", 0);
    workspace.write("domain-trading/src/lib.rs", workspace.read("domain-trading/src/lib.rs") + "\n");
    commit(&workspace, "ann", 30);
    let classes = || ["longest", "Position"].map(|subject| class_of(&workspace, subject)[0].clone());
    workspace.write(".cfdb/config.toml", "");
    assert_eq!(classes(), ["duplicated_feature", "duplicated_feature"]);
    workspace.write(".cfdb/config.toml", "[classify]\ncopying_days = 31\nmigration_days = 29");
    assert_eq!(classes(), ["random_scattering", "unfinished_refactor"]);
}

#[test]
fn a_bad_threshold_is_refused_with_its_place() {
    let workspace = examples("findings");
    for (settings, fault) in [
        ("[scope]\nunwired = 0", "expected a whole number, 1 or more"),
        ("[scope]\nunfinished_refactor_percent = 101", "expected a whole number from 1 to 100"),
        ("[scope]\nunwierd = 2", "unknown field `unwierd`"),
        ("[classify]\nhelper_lines = -1", "expected a whole number, 0 or more"),
        ("[classify]\ncopying_days = '14'", "expected a whole number, 0 or more"),
        ("[classify]\nmigration_days = 1.5", "expected a whole number, 0 or more"),
    ] {
        workspace.write(".cfdb/config.toml", settings);
        workspace.cfdb(&["scope", "trading"]).exits(2).says(fault).says("config.toml:2");
    }
}

#[test]
fn the_same_queries_answer_for_typescript() {
    let api = Workspace::new(
        r#"
//- package.json
{"name": "api", "private": true}
//- app.ts
import express from "express";
enum Frame { Hour, Day }
function parseFrame(text: string): Frame { return text === "1d" ? Frame.Day : Frame.Hour; }
function resolveFrame(text: string): Frame { return text === "1h" ? Frame.Hour : Frame.Day; }
async function price() { return (await fetch("/price")).json(); }
async function volume() { try { return await fetch("/volume"); } catch { return 0; } }
function stop(_multiple: number) { return 1; }
function bars(lookback?: number) { return lookback ?? 60; }
function forgotten() {}
async function quote(frame: string, multiple: number, lookback?: number) {
  console.log(parseFrame(frame), resolveFrame(frame), await price(), await volume());
  console.log(stop(multiple), lookback ?? 120, bars(lookback));
}
const app = express();
app.get("/quote", quote);
"#,
    );
    let splits = ["fork frame", "drop multiple", "divergent_default lookback"];
    check(&api, "vertical-split-brain", &["divergence_kind", "param_key"], &splits);
    check(&api, "missing-fallback", &["entry_point", "caller"], &["GET /quote app.ts:price"]);
    check(&api, "unreachable", &["item"], &["app.ts:forgotten"]);
}

#[test]
fn values_that_only_share_a_name_are_no_split() {
    let api = Workspace::new(
        r#"
//- package.json
{"name": "api", "private": true}
//- card.ts
interface Props { size?: number }
export function card(props: Props) { return props.size ?? 1; }
//- app.ts
import express from "express";
import { card } from "./card";
interface Props { size?: number }
function list(props: Props) { return props.size ?? 2; }
function page(form: Map<string, number>) {
  form.set("grant_type", card({}) + list({}));
  return form.get("type");
}
const app = express();
app.get("/page", page);
"#,
    );
    check(&api, "vertical-split-brain", &["divergence_kind", "param_key"], &[]);
    api.write("app.ts", api.read("app.ts").replace("\"type", "\"grant_types"));
    check(&api, "vertical-split-brain", &["divergence_kind", "param_key"], &["drop grant_type"]);
}
