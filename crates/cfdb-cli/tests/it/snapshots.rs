//! Keyspaces, dumps, diffs and revisions.

use serde_json::{Value, json};

use crate::support::{Workspace, column};

const SOURCE: &str = "pub struct Till { pub cents: i64 }\npub fn pay(till: &Till) -> i64 { chrono::Utc::now(); till.cents + 1 }\n";

fn extract(workspace: &Workspace, args: &[&str]) -> Value {
    workspace.cfdb(&[&["extract"], args].concat()).exits(0).json()["snapshot"].clone()
}

fn dump(workspace: &Workspace, keyspace: &str) -> String {
    workspace.cfdb(&["dump", "--keyspace", keyspace]).exits(0).stdout
}

#[test]
fn the_same_source_gives_the_same_canonical_dump_from_any_folder() {
    let (a, b) = (Workspace::shop(SOURCE), Workspace::shop_in("sp ace/qu'o\"te [é]*", SOURCE));
    b.rows("MATCH (l:Literal) RETURN l.text");
    assert_eq!(extract(&a, &["--keyspace", "k"]), extract(&b, &["--keyspace", "k", "--db", "../d b"]));
    let text = dump(&a, "k");
    assert_eq!(text, b.cfdb(&["dump"]).exits(0).stdout);

    let facts: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let qname = |id: &Value| {
        facts.iter().find(|fact| fact["id"] == *id).unwrap()["props"]["qname"].as_str().unwrap_or("")
    };
    let order = facts.iter().map(|fact| match fact["kind"].as_str() {
        Some("node") => (0, fact["label"].as_str(), qname(&fact["id"]), "", fact["id"].as_str()),
        _ => (1, fact["label"].as_str(), qname(&fact["src"]), qname(&fact["dst"]), fact["src"].as_str()),
    });
    assert!(order.is_sorted());
    for (line, mut fact) in text.lines().zip(facts.clone()) {
        fact.sort_all_objects();
        assert_eq!(fact.to_string(), line);
    }
}

#[test]
fn a_keyspace_stays_as_it_was_until_it_is_dropped() {
    let shop = Workspace::shop(SOURCE);
    extract(&shop, &["--keyspace", "old"]);
    let before = dump(&shop, "old");
    shop.write("src/lib.rs", "");
    shop.cfdb(&["check"]).exits(0);
    shop.shell("rm -r .cfdb/db/cache").exits(0);
    shop.cfdb(&["check", "--keyspace", "old"]).exits(1);
    assert_eq!(dump(&shop, "old"), before);
    assert_eq!(column(&shop.cfdb(&["snapshots"]).json()["snapshots"], "keyspace"), json!(["old"]));
    shop.cfdb(&["drop", "odl"]).exits(2).says("did you mean `old`?");
    shop.cfdb(&["drop", "old"]).exits(0);
    shop.cfdb(&["dump", "--keyspace", "old"]).exits(2).says("no keyspace `old`");
    shop.cfdb(&["extract", "--keyspace", "../out"]).exits(2).says("cannot name a keyspace");
}

#[test]
fn a_query_changes_no_fact_and_a_pass_only_adds() {
    let shop = Workspace::shop(SOURCE);
    extract(&shop, &["--keyspace", "k"]);
    let before = dump(&shop, "k");
    for cypher in [
        "MATCH (i:Item) SET i.name = 'x'",
        "MATCH (i:Item) DETACH DELETE i",
        "RETURN 1; CHECKPOINT",
        "COPY (RETURN 1) TO 'out.csv'",
    ] {
        shop.cfdb(&["query", cypher, "--keyspace", "k"]).exits(2);
    }
    assert_eq!(dump(&shop, "k"), before);

    let cypher = "MATCH (i:Item) WHERE i.reachable_from_entry RETURN i.name";
    shop.cfdb(&["query", cypher, "--keyspace", "k"]).exits(2).says("cfdb enrich reachability --keyspace k");
    shop.cfdb(&["enrich", "reachability", "contexts", "--keyspace", "k"]).exits(0);
    let after: Vec<Value> =
        dump(&shop, "k").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for fact in before.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let has_all = |now: &Value| {
            fact["props"].as_object().into_iter().flatten().all(|(name, value)| now["props"][name] == *value)
        };
        assert!(
            after
                .iter()
                .any(|now| ["id", "label", "src", "dst"].iter().all(|key| now[key] == fact[key])
                    && has_all(now)),
            "{fact}"
        );
    }
    assert!(after.len() > before.lines().count());
}

#[test]
fn only_a_clean_commit_takes_its_name() {
    let shop = Workspace::shop(SOURCE);
    let commit = shop.commit();
    let clean = extract(&shop, &[]);
    assert_eq!(clean["keyspace"], format!("cfdb_ws_{}_1_1", &commit[..12]));
    assert_eq!([&clean["rev"], &clean["dirty"]], [&json!(commit), &json!(false)]);
    shop.write("src/bin/new.rs", "fn main() {}");
    let dirty = extract(&shop, &[]);
    assert!(
        dirty["dirty"] == true
            && dirty["keyspace"] != clean["keyspace"]
            && dirty["digest"] != clean["digest"]
    );

    shop.git(&["add", "-A"]);
    let index = std::fs::read(shop.root.join(".git/index")).unwrap();
    assert_eq!(extract(&shop, &["--rev", "HEAD"]), clean);
    assert_eq!(std::fs::read(shop.root.join(".git/index")).unwrap(), index);
}

#[test]
fn a_remote_commit_is_cloned_once() {
    let (remote, here) = (Workspace::shop_in("shop", SOURCE), Workspace::new(""));
    let commit = remote.commit();
    let digest = extract(&remote, &[])["digest"].clone();
    remote.write("src/lib.rs", "");
    remote.commit();
    let spec = format!("file://{}@{}", remote.root.display(), &commit[..10]);
    let first = extract(&here, &["--rev", &spec]);
    assert_eq!(
        [&first["digest"], &first["keyspace"]],
        [&digest, &json!(format!("cfdb_shop_{}_1_1", &commit[..12]))]
    );
    here.cfdb(&["extract", "--rev", &spec.replace(&commit[..10], "0123456789")])
        .exits(2)
        .says("does not give the commit");
    drop(remote);
    assert_eq!(extract(&here, &["--rev", &spec, "--db", "other"]), first);
    for refused in
        ["--upload-pack=x", "ssh://-oProxyCommand=x/y@0123456", "ext::sh://x@0123456", "file:///x@main"]
    {
        assert_eq!(
            here.cfdb(&["extract", &format!("--rev={refused}")]).exits(2).json()["error"]["kind"],
            "usage"
        );
    }
}

#[test]
fn diff_shows_edits_and_moves_only_on_request() {
    let shop = Workspace::shop(SOURCE);
    shop.commit();
    shop.write("src/lib.rs", format!("\n// a note\n{SOURCE}"));
    let diff = |args: &[&str]| {
        shop.cfdb(&[&["diff", "HEAD", "worktree", "--format", "text"], args].concat()).exits(0).stdout
    };
    assert_eq!(diff(&[]), "");
    assert!(diff(&["--moves"]).contains("> Item domain_shop::pay at src/lib.rs:4"));

    shop.write("src/lib.rs", SOURCE.replace("chrono::Utc::now()", "refund()") + "fn refund() {}\n");
    assert_eq!(
        diff(&["--kinds", "fn"]),
        "~ Item domain_shop::pay at src/lib.rs:2 (body_hash)\n+ Item domain_shop::refund at src/lib.rs:3\n"
    );
    assert!(diff(&["--kinds", "CALLS,removed"]).ends_with("- CALLS domain_shop::pay -> chrono::Utc::now\n"));
    extract(&shop, &["--keyspace", "new"]);
    let reply = shop.cfdb(&["diff", "new", "HEAD", "--kinds", "Fn"]).exits(0).json();
    assert_eq!(column(&reply["removed"], "name"), json!(["domain_shop::refund"]));
    shop.cfdb(&["diff", "HEAD", "new", "--kinds", "Itme"]).exits(2).says("did you mean `Item`?");
}

#[test]
fn a_dump_loads_back_to_the_same_digest() {
    let (shop, other) = (Workspace::shop(SOURCE), Workspace::new(""));
    let digest = extract(&shop, &["--keyspace", "k"])["digest"].clone();
    shop.cfdb(&["enrich", "contexts", "--keyspace", "k"]).exits(0);
    other.write("facts.jsonl", dump(&shop, "k"));
    assert_eq!(extract(&other, &["--facts", "facts.jsonl", "--keyspace", "k"])["digest"], digest);
    assert_eq!(dump(&other, "k"), other.read("facts.jsonl"));
}

#[test]
fn outside_facts_are_checked_with_line_numbers() {
    let here = Workspace::new("");
    let node = r#"{"kind":"node","id":"a","label":"Item","props":{"kind":"Fn"}}"#;
    for (second, fault) in [
        (node.to_owned(), "facts.jsonl:1 has a node with the same id"),
        (node.replace("\"a\"", "\"b\"").replace("Item", "Itme"), "did you mean `Item`?"),
        (node.replace("\"a\"", "\"b\"").replace("Fn", "fn"), "cannot be `fn`"),
        (node.replace("\"a\"", "\"b\"").replace("\"Fn\"", "3"), "must be of type string"),
        (node.replace("\"Fn\"", "null"), "null"),
        (r#"{"kind":"edge","label":"CALLS","src":"a","dst":"b"}"#.to_owned(), "no node has the id in `dst`"),
        (
            r#"{"kind":"edge","label":"HAS_FIELD","src":"a","dst":"a"}"#.to_owned(),
            "cannot go from Item to Item",
        ),
        ("{".to_owned(), "EOF"),
    ] {
        here.write("facts.jsonl", format!("\u{feff}{node}\r\n\r\n{second}\r\n"));
        here.cfdb(&["extract", "--facts", "facts.jsonl"]).exits(2).says("facts.jsonl:3").says(fault);
    }
    assert_eq!(here.cfdb(&["snapshots"]).json()["snapshots"], json!([]));
}

#[test]
fn parquet_has_one_table_for_each_label_partitioned_by_project() {
    let shop = Workspace::shop(SOURCE);
    for project in ["alpha", "beta"] {
        shop.cfdb(&["dump", "--format", "parquet", "--out", "../tables", "--project", project]).exits(0);
    }
    for table in ["Item/project=alpha", "Item/project=beta", "CALLS/project=beta", "Gap/project=beta"] {
        let bytes = std::fs::read(shop.root.join(format!("../tables/{table}/part-0.parquet"))).unwrap();
        let has = |text: &str| bytes.windows(text.len()).any(|window| window == text.as_bytes());
        assert!(
            bytes.starts_with(b"PAR1") && has("domain_shop::pay") == table.starts_with("Item"),
            "{table}"
        );
    }
    shop.cfdb(&["dump", "--format", "parquet"]).exits(2).says("--out");
}

/// Unpacks what a cfdb of format 1 stored, with its dump and its schema.
fn db_of_format(format: u32) -> Workspace {
    let stored = Workspace::copy_of(&format!("fixtures/format-{format}"));
    stored.shell("tar -xzf stored.tar.gz").exits(0);
    stored
}

fn expect_whole(stored: &Workspace) {
    let cfdb = |args: &[&str]| stored.cfdb(&[args, &["--db", "db", "--keyspace", "shop"]].concat());
    assert_eq!(cfdb(&["dump"]).exits(0).stdout, stored.read("dump.jsonl"));
    let reply = cfdb(&["check", "--format", "json"]).exits(1).json();
    assert_eq!(column(&reply["rules"][0]["rows"], "caller"), json!(["shop::pay"]));
    cfdb(&["query", "MATCH (i:Item {qname: 'std::process::exti'}) RETURN i.name"]).says("std::process::exit");
    cfdb(&["query", "MATCH (i:Item {name: 'pay'}) RETURN i.bounded_context"]).exits(0).says(r#":"shop"}]"#);
}

#[test]
fn a_db_of_format_1_opens_whole() {
    expect_whole(&db_of_format(1));
}

#[test]
fn a_db_of_format_2_opens_whole() {
    expect_whole(&db_of_format(2));
}

#[test]
fn a_keyspace_of_format_1_keeps_its_facts_and_digest_beside_newer_ones() {
    let stored = db_of_format(1);
    let cfdb = |args: &[&str]| stored.cfdb(&[args, &["--db", "db"]].concat()).exits(0);
    let digest = || cfdb(&["query", "RETURN 1", "--keyspace", "shop"]).json()["snapshot"]["digest"].take();
    let before = digest();
    cfdb(&["extract", "--facts", "dump.jsonl", "--keyspace", "copy"]);
    cfdb(&["drop", "copy"]);
    assert_eq!(cfdb(&["dump", "--keyspace", "shop"]).stdout, stored.read("dump.jsonl"));
    cfdb(&["enrich", "reachability", "--keyspace", "shop"]);
    std::fs::remove_dir_all(stored.root.join("db/cache")).unwrap();
    cfdb(&["query", "MATCH (i:Item {name: 'pay'}) RETURN i.reachable_from_entry", "--keyspace", "shop"])
        .says("true");
    assert_eq!(digest(), before);
    assert!(stored.read("db/keyspaces/shop.json").starts_with(r#"{"format":2"#));
}

#[test]
fn the_schema_of_format_1_still_holds() {
    fn promises(schema: &Value) -> Vec<String> {
        let each = |value: &Value, key: &str| value[key].as_array().cloned().unwrap_or_default();
        let mut all = Vec::new();
        for node in each(schema, "nodes") {
            for attribute in each(&node, "attributes") {
                let name = format!("{} {} {}", node["label"], attribute["name"], attribute["type"]);
                all.extend(each(&attribute, "values").iter().map(|value| format!("{name} {value}")));
                all.push(name);
            }
        }
        for edge in each(schema, "edges") {
            all.extend(
                each(&edge, "pairs")
                    .iter()
                    .map(|pair| format!("{} {} {}", pair["from"], edge["label"], pair["to"])),
            );
        }
        all
    }
    let stored = db_of_format(1);
    let now = promises(&stored.cfdb(&["schema"]).exits(0).json());
    let then = promises(&serde_json::from_str(&stored.read("schema.json")).unwrap());
    assert!(!then.is_empty());
    assert_eq!(then.iter().find(|promise| !now.contains(promise)), None);
}

#[test]
fn a_keyspace_has_every_layer_when_only_a_reference_leads_into_an_excluded_file() {
    let shop = Workspace::shop("mod limits;\npub fn most() -> u8 { limits::MOST }\n");
    shop.write("src/limits.rs", "pub const MOST: u8 = 1;\n");
    shop.write(".cfdb/config.toml", "exclude = ['src/limits.rs']");
    shop.cfdb(&["extract", "--keyspace", "k"]).exits(0);
    let used = "MATCH (:Reference)-[:REFERS_TO]->(i:Item {kind: 'Const'}) RETURN i.name";
    shop.cfdb(&["query", used, "--keyspace", "k"]).exits(0).says("MOST");
    assert_eq!(dump(&shop, "k"), shop.cfdb(&["dump", "--db", "../fresh"]).exits(0).stdout);
}
