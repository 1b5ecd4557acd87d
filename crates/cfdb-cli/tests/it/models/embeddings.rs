//! The `embeddings` pass, with a stand-in for the model.

use serde_json::json;

use super::{cfdb, configure, embedded, install_helper, shop};
use crate::support::column;

const ON: &str = "embeddings = 'model'";

#[test]
fn the_facts_are_off_by_default_and_change_neither_the_digest_nor_the_dump() {
    let shop = shop("");
    let state = || {
        let digest = cfdb(&shop, &[], &["query", "RETURN 1"]).exits(0).json()["snapshot"]["digest"].clone();
        (digest, cfdb(&shop, &[], &["dump"]).exits(0).stdout)
    };
    let before = state();
    cfdb(&shop, &[], &["run", "hsb-semantic"]).exits(2).says("names no `embeddings` under [models]");
    cfdb(&shop, &[], &["enrich", "embeddings"]).exits(2).says("is off").says("all-MiniLM-L6-v2");
    cfdb(&shop, &[], &["run", "search", "--param=text=order"]).exits(0).omits("model");
    assert_eq!(embedded(&shop), 0);

    configure(&shop, ON);
    let found = cfdb(&shop, &[], &["run", "hsb-semantic"]).exits(0).says("rests_on_model").json();
    assert!(
        column(&found["rows"], "item").as_array().unwrap().contains(&json!("src/till.ts:orderSum")),
        "{found}"
    );
    assert_eq!((&found["rows"][0]["model"], &found["snapshot"]["digest"]), (&json!("model"), &before.0));
    assert_eq!(state(), before);
}

#[test]
fn only_new_texts_are_embedded() {
    let shop = shop(ON);
    let count = || {
        cfdb(&shop, &[], &["run", "hsb-semantic"]).exits(0);
        embedded(&shop)
    };
    // The interfaces of five functions, the bodies of the four that are large enough, and one documentation.
    assert_eq!([count(), count()], [10, 0]);
    shop.write("src/cart.ts", format!("\n\n{}", shop.read("src/cart.ts")));
    assert_eq!(count(), 0);
    shop.write("src/cart.ts", shop.read("src/cart.ts").replace("toUpperCase", "toLowerCase"));
    assert_eq!(count(), 1);
    shop.write("model/model.safetensors", "other weights");
    assert_eq!(count(), 10);
    shop.shell("for file in .cfdb/db/cache/models/*/vectors/*; do echo damaged > $file; done").exits(0);
    shop.write("src/more.ts", "");
    assert_eq!(count(), 10);
}

#[test]
fn search_fuses_words_and_meaning() {
    let shop = shop("");
    let found = |params: &[&str]| {
        let run = cfdb(&shop, &[], &[&["run", "search", "--param=top=2"], params].concat()).exits(0);
        column(&run.json()["rows"], "item")
    };
    assert_eq!(found(&["--param=text=total"]), json!(["src/cart.ts:orderTotal"]));
    configure(&shop, ON);
    assert_eq!(found(&["--param=text=total"]), json!(["src/cart.ts:orderTotal", "src/till.ts:orderSum"]));
    assert_eq!(found(&["--param=text=sum"]), json!(["src/till.ts:orderSum", "src/cart.ts:orderTotal"]));
    for path in ["--param=path=src/t", "--param=path=**/t*.ts"] {
        assert_eq!(found(&["--param=text=total", path]), json!(["src/till.ts:orderSum", "src/till.ts:yell"]));
    }
    assert_eq!(found(&["--param=text= "]), json!([]));
}

#[test]
fn a_rule_says_that_it_rests_on_a_model_and_cannot_tell_without_its_facts() {
    let shop = shop("");
    let rule = "MATCH (p:SemanticPair)-[:HAS_SIDE]->(i:Item {name: 'isWeekend'}) RETURN i.file AS file, i.line AS line";
    shop.write(".cfdb/rules/copies.cypher", rule);
    let check = |flags: &[&str], verdict: &str, code: &str| {
        let reply = cfdb(&shop, &[], &[&["check", "--format=json"], flags].concat()).says(code).json();
        assert_eq!(reply["rules"][0]["verdict"], verdict, "{reply}");
    };
    check(&[], "unknown", "no_model");
    configure(&shop, ON);
    check(&[], "pass", "rests_on_model");

    shop.write(
        "near.cypher",
        "// param text: phrase = 'sum'\nMATCH (i:Item) WHERE i.id IN $nearest RETURN i.name",
    );
    check(&["near.cypher"], "unknown", "not given to a model");
    cfdb(&shop, &[], &["run", "./near.cypher"]).exits(0).says("orderSum");

    cfdb(&shop, &[], &["extract", "--keyspace=old"]).exits(0);
    cfdb(&shop, &[], &["enrich", "--keyspace=old"]).exits(0).omits("embeddings");
    check(&["--keyspace=old"], "unknown", "cfdb enrich embeddings --keyspace old");
    cfdb(&shop, &[], &["run", "hsb-semantic", "--keyspace=old"]).exits(2).says("cfdb enrich embeddings");
    let search = ["run", "search", "--param=text=sum", "--keyspace=old"];
    cfdb(&shop, &[], &search).exits(0).says("words_only");
    cfdb(&shop, &[], &["enrich", "embeddings", "--keyspace=old"]).exits(0);
    check(&["--keyspace=old"], "pass", "rests_on_model");
    cfdb(&shop, &[], &search).exits(0).says("orderTotal").omits("words_only");
    configure(&shop, "embeddings = './model'");
    cfdb(&shop, &[], &search).exits(0).says("the vectors are of the model `model`");
}

#[test]
fn a_helper_that_is_missing_or_fails_is_an_error_that_says_what_to_do() {
    let shop = shop(ON);
    cfdb(&shop, &[("CFDB_EMBED", "absent")], &["run", "hsb-semantic"]).exits(2).says("install --models");
    let version = format!("echo cfdb-embed {}", env!("CARGO_PKG_VERSION"));
    for (script, cause) in [
        ("echo cfdb-embed 0.0.1".to_owned(), "`cfdb-embed 0.0.1`"),
        (format!("{version}; echo bad weights >&2; exit 1"), "bad weights"),
        (format!("{version}; echo 1 2"), "cut short"),
        (format!("{version}; sed 's/.*/NaN 1/'"), "failed on the model"),
    ] {
        install_helper(&shop, &format!("#!/bin/sh\n{script}\n"));
        cfdb(&shop, &[], &["run", "hsb-semantic"]).exits(2).says(cause);
    }
    cfdb(&shop, &[], &["run", "search", "--param=text=order"]).exits(0).says("words_only").says("orderSum");
}
