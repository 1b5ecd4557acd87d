//! `--hir`. The tests that need the real helper run under `cargo xtask test --slow`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Run, Workspace, column, files_below};

const CALLS: &str =
    "MATCH (owner:Item)-[:INVOKES_AT]->(s:CallSite)-[:CALLS]->(callee:Item) WHERE s.kind <> 'macro'";

#[test]
fn a_helper_that_is_missing_or_fails_is_an_error_that_says_what_to_do() {
    let version = format!("[ $1 = --version ] && exec echo cfdb-hir {}", env!("CARGO_PKG_VERSION"));
    let refusal = r#"{"error":{"kind":"tool","message":"no source of std","hint":"add rust-src"}}"#;
    let end = r#"{"kind":"end","facts":7,"inputs":[],"warnings":[]}"#;
    let cases = [
        (String::new(), "which is not a file", "cargo xtask install --hir"),
        ("echo cfdb-hir 0.0.1".to_owned(), "`cfdb-hir 0.0.1`", "cargo xtask install --hir"),
        (format!("{version}\necho out of luck >&2; kill -9 $$"), "out of luck", "leave out --hir"),
        (format!("{version}\necho '{refusal}' >&2; exit 2"), "no source of std", "add rust-src"),
        (format!("{version}\nexit 0"), "cut short", "leave out --hir"),
        (format!("{version}\necho '{end}'"), "lacks some lines", "leave out --hir"),
    ];
    let shop = Workspace::shop("pub fn pay() {}");
    for (script, cause, fix) in cases {
        if !script.is_empty() {
            shop.write("helper.txt", format!("#!/bin/sh\n{script}\n"));
            shop.shell("install -m 755 helper.txt helper").exits(0);
        }
        shop.shell("CFDB_HIR=helper $CFDB check --hir").exits(2).says(cause).says(fix).says("build scripts");
    }
    shop.cfdb(&["check"]).exits(0);
}

#[test]
#[ignore = "needs cfdb-hir and rust-src"]
fn calls_are_bound_as_the_compiler_does_and_other_cfgs_keep_their_facts() {
    let shop = Workspace::copy_of("fixtures/hir");
    let calls = |owner: &str| {
        let returned = "RETURN s.resolver + ' ' + callee.qname AS call ORDER BY s.line, s.col, call";
        column(&rows(&shop, &format!("{CALLS} AND owner.qname = '{owner}' {returned}")), "call")
    };
    assert_eq!(
        calls("shop::inferred"),
        json!([
            "hir shop::pick",
            "hir shop::<Cart as From<u8>>::from",
            "hir shop::Cart::audit",
            "hir shop::<Cart as Priced>::price"
        ])
    );
    assert_eq!(
        calls("shop::twice"),
        json!(["hir shop::<Cart as Priced>::price", "hir shop::<Coupon as Priced>::price"])
    );
    assert_eq!(calls("shop::Cart::audit"), json!(["hir shop::log"]));
    assert_eq!(calls("shop::rates::standard"), json!(["hir shop::note"]));
    assert_eq!(calls("shop::platform"), json!(["syn shop::log"]));
    assert_eq!(calls("shop::twins"), json!(["hir shop::platform", "hir shop::platform", "syn shop::note"]));

    let users = "MATCH (user:Item)-[:REFERENCES_AT]->(:Reference {kind: 'read'})-[:REFERS_TO]->(f:Field) \
        WHERE f.name IN ['percent', 'total'] RETURN user.name + ' ' + f.name AS use ORDER BY use";
    assert_eq!(
        column(&rows(&shop, users), "use"),
        json!(["generated percent", "generated percent", "inferred total", "price total"])
    );
    let typed = "MATCH (p:Param)-[:TYPE_OF]->(:Item {qname: 'shop::rates::Rate'}) RETURN p.name AS name";
    assert_eq!(rows(&shop, typed), json!([{"name": "rate"}]));
    let gaps = "MATCH (gap:Gap) RETURN gap.kind + ' ' + gap.crate AS gap ORDER BY gap";
    assert_eq!(column(&shop.rows(gaps), "gap"), json!(["generated_file shop", "skipped_file outside"]));
    assert_eq!(column(&rows(&shop, gaps), "gap"), json!(["skipped_file outside"]));

    shop.write(".cfdb/config.toml", "[hir]\nfeatures = []\n");
    assert_eq!(calls("shop::gift"), json!(["syn shop::log"]));
}

#[test]
#[ignore = "needs cfdb-hir and rust-src"]
fn the_merge_keeps_every_id_and_adds_nothing_twice() {
    let (shop, elsewhere) = (Workspace::copy_of("fixtures/hir"), Workspace::copy_of("fixtures/hir"));
    let before = files_below(&shop.root);
    let (plain, merged) = (shop.cfdb(&["dump"]).exits(0), shop.cfdb(&["dump", "--hir"]).exits(0));
    assert_eq!(merged.stdout, elsewhere.cfdb(&["dump", "--hir"]).exits(0).stdout);
    let mut after = files_below(&shop.root);
    after.retain(|file| !file.starts_with(shop.root.join(".cfdb")));
    assert_eq!(after, before);

    let ids = |dump: &Run| -> BTreeSet<String> {
        let facts = dump.stdout.lines().map(|line| line.parse::<Value>().unwrap());
        facts
            .filter(|fact| fact["label"] != "Gap")
            .filter_map(|fact| Some(fact["id"].as_str()?.to_owned()))
            .collect()
    };
    assert!(ids(&plain).is_subset(&ids(&merged)));
    let added = "MATCH (i:Item) WHERE NOT i.is_extern RETURN i.qname AS qname ORDER BY qname";
    let (plain, merged) = (column(&shop.rows(added), "qname"), column(&rows(&shop, added), "qname"));
    let mut added = merged.as_array().unwrap().clone();
    for qname in plain.as_array().unwrap() {
        added.remove(added.iter().position(|other| other == qname).unwrap());
    }
    assert_eq!(added, ["shop::<Cart>", "shop::Cart::audit", "shop::rates::Rate", "shop::rates::standard"]);

    let repeated = format!(
        "{CALLS} WITH owner, callee, s.line AS line, s.col AS col, count(*) AS n WHERE n > 1 RETURN line"
    );
    assert_eq!(rows(&shop, &repeated), json!([]));
    let pairs = "RETURN DISTINCT owner.qname AS caller, callee.qname AS called ORDER BY caller, called";
    assert_eq!(
        rows(&shop, &format!("MATCH (owner:Item)-[:CALLS]->(callee:Item) {pairs}")),
        rows(
            &shop,
            &format!("MATCH (owner:Item)-[:INVOKES_AT]->(:CallSite)-[:CALLS]->(callee:Item) {pairs}")
        )
    );
}

#[test]
#[ignore = "needs cfdb-hir and rust-src"]
fn the_helper_runs_again_only_when_an_input_changes() {
    let shop = Workspace::copy_of("fixtures/hir");
    let helper = std::env::var("CFDB_HIR").unwrap();
    shop.write(
        "counting",
        format!("#!/bin/sh\n[ $1 = --version ] || echo >> ../runs\nexec '{helper}' \"$@\"\n"),
    );
    let ask = |query: &str, runs: usize| {
        let run = shop
            .shell(&format!("chmod +x counting; CFDB_HIR=counting $CFDB query --hir \"{query}\""))
            .exits(0);
        assert_eq!(shop.read("../runs").len(), runs);
        column(&run.json()["rows"], "name")
    };
    let rates =
        "MATCH (f:Item {module_qpath: 'shop::rates', kind: 'Fn'}) RETURN f.name AS name ORDER BY name";
    assert_eq!(ask(rates, 1), json!(["standard"]));
    assert_eq!(
        ask("MATCH (r:Reference {name: 'percent'}) RETURN DISTINCT r.name AS name", 1),
        json!(["percent"])
    );
    shop.write("shop/rates.txt", "standard\nreduced\n");
    assert_eq!(ask(rates, 2), json!(["reduced", "standard"]));
}

#[track_caller]
fn rows(workspace: &Workspace, cypher: &str) -> Value {
    workspace.cfdb(&["query", "--hir", cypher]).exits(0).json()["rows"].clone()
}
