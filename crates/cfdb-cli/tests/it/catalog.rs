//! The bundled rules and queries, and the schema that they are written against.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Workspace, column, repository};

/// Their rows stand for no single line, or rest on a model, so other tests cover them.
const WITHOUT_EXAMPLES: [&str; 10] = [
    "affected-tests",
    "co-changed",
    "facts-at",
    "files",
    "hsb-by-name",
    "hsb-semantic",
    "labels",
    "map",
    "outline",
    "review",
];

#[test]
fn every_bundled_rule_passes_its_examples_and_has_a_near_miss() {
    assert_examples_pass("rules");
}

#[test]
fn every_catalog_query_passes_its_examples_and_has_a_near_miss() {
    assert_examples_pass("examples/queries");
}

fn assert_examples_pass(folder: &str) {
    let run =
        Workspace::new("").cfdb(&["test", repository().join(folder).to_str().unwrap(), "--format", "json"]);
    for rule in run.json()["rules"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|rule| !WITHOUT_EXAMPLES.contains(&rule["id"].as_str().unwrap()))
    {
        assert!(rule["verdict"] == "pass" && rule["near_misses"] != 0, "{rule:#}");
    }
}

#[test]
fn a_symbol_is_a_qname_another_path_or_a_unique_suffix() {
    let shop = Workspace::shop(
        "mod a { pub fn open() {} }\nmod b { pub fn open() {} }\npub use a::open as start;\nfn pay() { start(); }\n",
    );
    let callers = |symbol: &str| shop.cfdb(&["run", "callers", "--param", &format!("symbol={symbol}")]);
    for symbol in ["domain_shop::a::open", "domain_shop::start", "a::open"] {
        assert_eq!(column(&callers(symbol).exits(0).json()["rows"], "caller"), json!(["domain_shop::pay"]));
    }
    assert_eq!(shop.cfdb(&["list-callers", "--qname", "a::open"]).stdout, callers("a::open").stdout);
    assert_eq!(callers("chrono::prelude::Utc::now").exits(0).json()["total"], 0);
    callers("open").exits(2).says("domain_shop::a::open").says("domain_shop::b::open");
    callers("pya").exits(2).says("domain_shop::pay");
    shop.cfdb(&["run", "callers"]).exits(2).says("--param symbol=");
    shop.cfdb(&["run", "--format", "text"]).exits(0).says("--param symbol=<symbol>");
}

#[test]
fn facts_at_says_why_a_line_was_not_flagged() {
    let shop = Workspace::shop(
        "struct Utc;\nimpl Utc { fn now() {} }\nfn pay() {\n    Utc::now(); mystery!().now();\n}\n",
    );
    let at = |file: &str| {
        shop.cfdb(&["run", "facts-at", "--param", &format!("file={file}"), "--param", "line=4"]).exits(0)
    };
    at("src/lib.rs").says("calls domain_shop::Utc::now").says("unresolved").says("holds this line");
    at("src/lbi.rs").says("did you mean `src/lib.rs`?");
}

#[test]
fn files_lists_what_was_indexed_with_its_gaps() {
    let rows = Workspace::shop("mod absent;\n").cfdb(&["run", "files"]).exits(0).json()["rows"].clone();
    assert_eq!(
        [column(&rows, "file"), column(&rows, "gap")],
        [
            json!(["chrono/src/lib.rs", "src/lib.rs", "src/lib.rs"]),
            json!(["skipped_file", "", "missing_file"])
        ]
    );
}

/// One way, `extract --facts` refuses any fact that the table does not have. The other way, each
/// attribute must have a value somewhere, and each pair of each edge must occur. The facts of models have
/// a test of their own.
#[test]
fn what_is_emitted_and_the_schema_table_agree() {
    let sample = Workspace::copy_of("fixtures/everything");
    let patched = "[patch.crates-io]\nfork.path = 'fork'\n[dependencies]\nfork = '1'";
    sample.write("Cargo.toml", sample.read("Cargo.toml").replace("[dependencies]", patched));
    sample.add("//- fork/Cargo.toml\n[package]\nname = 'fork'\nversion = '1.0.0'\n//- fork/src/lib.rs\n");
    sample.commit();
    let backdate =
        "GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git -c user.name=test -c user.email=test@example.invalid";
    sample.shell(&format!("{backdate} commit -q --amend --no-edit")).exits(0);
    sample.write("src/lib.rs", sample.read("src/lib.rs") + "\npub fn later() {}\n");
    sample.write("web/main.ts", sample.read("web/main.ts") + "\n");
    sample.shell("ln -s money.ts web/cash.ts").exits(0);
    sample.write("web/Till.mdx", "<template><Receipt /></template>\n");
    sample.write(
        "web/till.ts",
        "import Till from './Till.mdx';\nexport const views = [Till, import('./absent')];\n",
    );
    crate::scip::write(&sample, "//- Till.java\nclass «Till=Till#» {}\n");
    sample.commit();
    sample.cfdb(&["extract", "--scip", "index.scip", "--keyspace", "all"]).exits(0);
    sample.cfdb(&["enrich", "--keyspace", "all"]).exits(0);
    let dump = sample.cfdb(&["dump", "--keyspace", "all"]).exits(0).stdout;
    sample.write("../all.jsonl", &dump);
    sample.cfdb(&["extract", "--facts", "../all.jsonl"]).exits(0);

    let facts: Vec<Value> = dump.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let labels: std::collections::BTreeMap<_, _> =
        facts.iter().map(|fact| (fact["id"].as_str(), &fact["label"])).collect();
    let mut emitted = BTreeSet::new();
    for fact in &facts {
        let is_set =
            |value: &Value| ![json!(""), json!(0), json!(0.0), json!(false), json!([])].contains(value);
        let set = fact["props"].as_object().into_iter().flatten().filter(|(_, value)| is_set(value));
        emitted.extend(set.map(|(name, _)| format!("{}.{name:?}", fact["label"])));
        if fact["kind"] == "edge" {
            emitted.insert(format!(
                "{} {} {}",
                labels[&fact["src"].as_str()],
                fact["label"],
                labels[&fact["dst"].as_str()]
            ));
        }
    }
    let schema = sample.cfdb(&["schema"]).exits(0).json();
    let stored = |parts: &Value| {
        parts
            .as_array()
            .unwrap()
            .iter()
            .filter(|part| {
                !["change", "project", "embeddings", "labels"].iter().any(|it| part["layer"] == *it)
            })
            .cloned()
            .collect::<Vec<_>>()
    };
    let mut declared = BTreeSet::new();
    for node in stored(&schema["nodes"]) {
        declared.extend(
            stored(&node["attributes"])
                .iter()
                .map(|attribute| format!("{}.{}", node["label"], attribute["name"])),
        );
    }
    for edge in stored(&schema["edges"]) {
        declared.extend(
            stored(&edge["pairs"])
                .iter()
                .map(|pair| format!("{} {} {}", pair["from"], edge["label"], pair["to"])),
        );
    }
    let never: Vec<_> = declared.difference(&emitted).map(|name| name.replace('"', "")).collect();
    assert!(never.is_empty(), "declared but never emitted: {never:#?}");
}
