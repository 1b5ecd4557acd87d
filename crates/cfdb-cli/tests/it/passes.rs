//! The facts that passes add, when they run, and what they say of bad input.

use serde_json::{Value, json};

use crate::support::{Workspace, column};

/// One package, `shop`, that nobody else can depend on.
pub fn shop(files: &str) -> Workspace {
    let manifest = "[package]\nname = 'shop'\nversion = '0.1.0'\nedition = '2021'\npublish = false\n";
    Workspace::new(&format!("//- Cargo.toml\n{manifest}{files}"))
}

/// Asserts the column `x` of a query, in any order.
#[track_caller]
pub fn check(workspace: &Workspace, cypher: &str, expected: Value) {
    let sorted = |mut list: Value| {
        list.as_array_mut().unwrap().sort_by_key(Value::to_string);
        list
    };
    assert_eq!(sorted(column(&workspace.rows(cypher), "x")), sorted(expected), "{cypher}");
}

const LEDGER: &str = "
//- src/main.rs
mod book {
    pub struct Ledger;
    impl Ledger {
        pub fn append(&self) {}
        pub fn append_once(&self) {}
    }
}
/// cfdb:canonical(Clock)
fn now() {}
// cfdb:concept(Clock)
fn today() {}
fn main() { book::Ledger.append(); }
//- .cfdb/concepts/ledger.toml
[[concept]]
name = 'Ledger'
items = ['.*::Ledger::append.*']
canonical = ['shop::book::Ledger::append_once']
synonyms = ['Journal']
";

const LABELLED: &str = "MATCH (i:Item)-[:LABELED_AS]->(c:Concept) RETURN c.name + ' ' + i.name AS x";

#[test]
fn concepts_come_from_files_markers_and_queries_over_earlier_labels() {
    let shop = shop(LEDGER);
    let labels = ["Clock now", "Clock today", "Ledger append", "Ledger append_once"];
    check(&shop, LABELLED, json!(labels));
    check(
        &shop,
        "MATCH (i:Item)-[:CANONICAL_FOR]->(:Concept) RETURN i.name AS x",
        json!(["now", "append_once"]),
    );
    check(
        &shop,
        "MATCH (:Concept {name: 'Ledger'})-[:EQUIVALENT_TO]->(c:Concept) RETURN c.name AS x",
        json!(["Journal"]),
    );

    let query = "MATCH (f:Item)-[:CALLS]->(:Item)-[:LABELED_AS]->(:Concept {name: 'Ledger'}) WHERE f.reachable_from_entry RETURN f";
    shop.write(
        ".cfdb/concepts/more.toml",
        format!("\u{feff}[[concept]]\r\nname = 'Writer'\r\ncypher = \"{query}\"\r\n"),
    );
    check(&shop, LABELLED, json!([&labels[..], &["Writer main"]].concat()));
}

#[test]
fn the_plain_query_for_a_concepts_wiring_gives_its_verdicts() {
    let query = "
        MATCH (impl:Item)-[:LABELED_AS]->(c:Concept {name:'Ledger'})
        OPTIONAL MATCH (canonical:Item)-[:CANONICAL_FOR]->(c)
        OPTIONAL MATCH (caller:Item)-[:CALLS]->(impl)
        WITH impl, canonical, collect(DISTINCT caller) AS callers
        RETURN impl.qname AS implementation, canonical.qname AS canonical_impl, size(callers) AS fan_in,
          CASE
            WHEN canonical IS NULL THEN 'NO_CANONICAL'
            WHEN impl <> canonical AND size(callers) > 0 THEN 'BYPASS'
            WHEN size(callers) = 0 THEN 'DEAD'
            ELSE 'OK'
          END AS x";
    let shop = shop(LEDGER);
    check(&shop, query, json!(["BYPASS", "DEAD"]));
    shop.write("src/main.rs", shop.read("src/main.rs") + "fn fee() { book::Ledger.append_once(); }");
    check(&shop, query, json!(["BYPASS", "OK"]));
    shop.write(".cfdb/concepts/ledger.toml", "[[concept]]\nname = 'Ledger'\nitems = ['.*append.*']");
    check(&shop, query, json!(["NO_CANONICAL", "NO_CANONICAL"]));
}

#[test]
fn a_fault_in_a_project_file_names_its_line() {
    let shop = shop(LEDGER);
    let cases = [
        ("[[concept]]\nname = 'A'\nitemz = []", "z.toml:3", "unknown field `itemz`"),
        ("\n[[concept]]\nname = 'Ledger'", "z.toml:3", "first declared at .cfdb/concepts/ledger.toml:2"),
        ("[[concept]]\nname = 'A'\ncanonical = ['shop::nwo']", "z.toml:3", "did you mean `shop::now`"),
        ("[[concept]]\nname = 'A'\nitems = ['a)(b']", "z.toml:3", "invalid regex"),
        ("[[concept]]\nname = 'A'\ncypher = 'MATCH (i:Itme) RETURN i'", "z.toml:3", "Itme"),
        ("[[concept]]\nname = 'A'\ncypher = 'MATCH (f:File) RETURN f.path'", "z.toml:3", "must be an item"),
        (
            "[[concept]]\nname = 'A'\ncypher = 'MATCH (:Finding)-[:INVOLVES]->(i) RETURN i'",
            "cypher",
            "made from concepts",
        ),
        ("[[context]]\nname = 'a'\ncrates = ['shpo']", "z.toml:3", "no crate `shpo`"),
        (
            "[[context]]\nname = 'a'\ncrates = ['shop']\n[[context]]\nname = 'b'\ncrates = ['shop']",
            "z.toml:6",
            "already in",
        ),
    ];
    for (text, place, fault) in cases {
        shop.write(".cfdb/concepts/z.toml", text);
        shop.cfdb(&["enrich", "concepts", "contexts"]).exits(2).says(place).says(fault);
    }
}

#[test]
fn a_name_that_selects_nothing_is_never_silent() {
    let shop = shop(LEDGER);
    shop.cfdb(&["find-canonical", "--concept", "Legder"]).exits(2).says("did you mean `Ledger`?");
    shop.cfdb(&["scope", "shpo"]).exits(2).says("did you mean `shop`?");
    shop.cfdb(&["enrich", "histroy"]).exits(2).says("did you mean `history`?");
    shop.write("plan.toml", "portage = ['today']\nrewrite = []\nglue = []\ndrop = ['yesterday']");
    shop.cfdb(&["run", "raid-dangling-drop", "--sets", "plan.toml"]).exits(2).says("`yesterday`");
    shop.write(".cfdb/concepts/z.toml", "[[concept]]\nname = 'A'\nitems = ['nothing']");
    shop.cfdb(&["query", LABELLED]).exits(0).says("z.toml:3:10: this selects no item");
}

#[test]
fn a_keyspace_changes_only_by_enrich_and_the_same_way_in_any_order() {
    let shop = shop(LEDGER);
    shop.commit();
    for keyspace in ["a", "b"] {
        shop.cfdb(&["extract", "--keyspace", keyspace]).exits(0);
    }
    shop.cfdb(&["query", LABELLED, "--keyspace", "a"]).exits(2).says("cfdb enrich concepts --keyspace a");
    shop.cfdb(&["enrich", "flow", "history", "concepts", "--keyspace", "a"]).exits(0);
    shop.cfdb(&["query", LABELLED, "--keyspace", "a"]).exits(0).says("Ledger append");
    for keyspace in ["a", "a", "b"] {
        shop.cfdb(&["enrich", "--keyspace", keyspace]).exits(0);
    }
    let dump = |keyspace| shop.cfdb(&["dump", "--keyspace", keyspace]).exits(0);
    assert_eq!(dump("a").says("BYPASS_REACHABLE").stdout, dump("b").stdout);

    // What was made from the old concepts goes with them.
    shop.write(".cfdb/concepts/ledger.toml", "");
    shop.cfdb(&["enrich", "concepts", "--keyspace", "a"]).exits(0);
    dump("a").omits("BYPASS_REACHABLE");
}

#[test]
fn a_context_comes_from_a_prefix_or_a_declaration() {
    let names = ["domain-trading", "ports-trading", "adapters-postgres-billing", "sizer", "prelude"];
    let workspace =
        Workspace::new(&format!("//- Cargo.toml\n[workspace]\nresolver = '2'\nmembers = {names:?}"));
    for name in names {
        workspace
            .write(&format!("{name}/Cargo.toml"), format!("[package]\nname = '{name}'\nedition = '2021'"));
        workspace.write(&format!("{name}/src/lib.rs"), "pub fn f() {}");
    }
    let contexts = "MATCH (i:Item {name: 'f'})-[:BELONGS_TO]->(c:Context) WHERE i.bounded_context = c.name RETURN c.name AS x";
    check(&workspace, contexts, json!(["trading", "trading", "billing", "sizer", "prelude"]));
    workspace.write(".cfdb/concepts/t.toml", "[[context]]\nname = 'trading'\ncrates = ['sizer']");
    check(&workspace, contexts, json!(["trading", "trading", "billing", "trading", "prelude"]));

    let published = "MATCH (c:Crate) WHERE c.published_language RETURN c.name AS x";
    check(&workspace, published, json!([]));
    let entry = "[[crate]]\nname = 'prelude'\nconsumers = ['*']\n";
    workspace.write(".cfdb/published-language-crates.toml", entry);
    check(&workspace, published, json!(["prelude"]));
    workspace.write(".cfdb/published-language-crates.toml", entry.repeat(2));
    workspace.cfdb(&["query", published]).exits(2).says("published-language-crates.toml:5").says("duplicate");
}

#[test]
fn reach_is_counted_per_entry_point_and_apart_from_tests() {
    let shop = shop(
        "
//- src/lib.rs
pub struct Shared;
pub struct Unused;
impl Drop for Unused { fn drop(&mut self) { cleanup() } }
fn cleanup() {}
pub fn both() -> Shared { Shared }
pub fn one() { mystery!().guess(); }
pub fn tested() {}
pub fn api() -> sealed::Token { helper(); sealed::Token }
mod sealed { pub struct Token; impl Token { pub fn spend(&self) {} fn secret(&self) {} } }
fn helper() {}
struct Hidden;
impl Hidden { fn guess(&self) {} }
#[test] fn t() { tested(); both(); }
//- src/bin/a.rs
fn main() { shop::both(); shop::one(); }
//- src/bin/b.rs
fn main() { shop::both(); }
",
    );
    let having = |condition: &str| {
        format!(
            "MATCH (i:Item) WHERE i.file = 'src/lib.rs' AND i.kind <> 'Impl' AND {condition} RETURN i.name AS x"
        )
    };
    check(&shop, &having("i.reachable_entry_count = 2"), json!(["Shared", "both"]));
    check(&shop, &having("i.reachable_entry_count = 1"), json!(["one"]));
    check(&shop, &having("i.reachable_from_test"), json!(["Shared", "both", "t", "tested"]));
    check(&shop, &having("i.maybe_live"), json!(["Hidden", "cleanup", "drop", "guess"]));
    shop.write("Cargo.toml", shop.read("Cargo.toml").replace("publish = false", ""));
    check(
        &shop,
        &having("i.name IN ['api', 'helper', 'spend', 'secret'] AND i.maybe_live"),
        json!(["api", "helper", "spend"]),
    );
}

#[test]
fn a_workspace_without_entry_points_says_so() {
    shop("//- src/lib.rs\nfn f() {}").cfdb(&["run", "unreachable"]).exits(0).says("no_entry_points");
}

#[test]
fn metrics_find_one_shape_under_other_names_and_read_coverage() {
    let shop = shop(
        "//- src/lib.rs
fn total(xs: &[u32]) -> u32 {
    let mut sum = 0;
    for x in xs { if *x > 1 { sum += x; } }
    sum
}
fn weight(ws: &[u32]) -> u32 { let mut all = 5; for w in ws { if *w > 9 { all += w; } } all }
fn other(ws: &[u32]) -> u32 { let mut all = 5; for w in ws { if *w < 9 { all *= w; } } all }
fn tiny() -> u32 { 1 }
fn wee() -> u32 { 2 }
",
    );
    check(
        &shop,
        "MATCH (i:Item) WHERE i.dup_cluster_id <> '' RETURN i.name AS x",
        json!(["total", "weight"]),
    );
    let coverage = "MATCH (i:Item) WHERE i.name IN ['total', 'weight', 'tiny'] RETURN i.test_coverage AS x";
    shop.cfdb(&["query", coverage]).exits(0).says("no_coverage");
    shop.write("lcov.info", "TN:\r\nSF:/ci/shop/src/lib.rs\r\nDA:1,3\r\nDA:2,3\r\nDA:3,0\r\nDA:4,1\r\nDA:6,0\r\nend_of_record\r\n");
    check(&shop, coverage, json!([0.75, 0.0, -1.0]));
    shop.write(".cfdb/config.toml", "[enrich]\nlcov = 'bad.info'");
    shop.write("bad.info", "SF:src/lib.rs\nDA:one,1");
    shop.cfdb(&["query", coverage]).exits(2).says("bad.info:2");
}

#[test]
fn a_document_refers_to_paths_compound_names_and_code_spans() {
    let shop = shop(LEDGER);
    let named =
        "MATCH (n:Item|Concept)-[:REFERENCED_BY]->(d:RfcDoc {title: 'RFC-1: Books'}) RETURN n.name AS x";
    shop.cfdb(&["query", named]).exits(0).says("no_docs");
    shop.write("docs/rfc/001.md", "# RFC-1: Books\nAs of today, append_once writes the Journal at `now`.\n");
    check(&shop, named, json!(["append_once", "Journal", "now"]));
    shop.write("docs/rfc/001.md", "# RFC-1: Books\nSee book::Ledger::append, not Other::append_once.\n");
    check(&shop, named, json!(["Ledger", "Ledger", "append"]));
}

#[test]
fn a_value_has_an_effect_wherever_it_ends_up_used() {
    let shop = shop(
        "//- src/lib.rs
trait Sink { fn take(&self, kept: u32, lost: u32); }
struct Store { read: u32, unread: u32 }
impl Sink for Store { fn take(&self, kept: u32, _lost: u32) { assert!(kept > self.read); } }
fn relay(sink: &dyn Sink, dispatched: u32, ignored: u32) { sink.take(dispatched, ignored) }
fn store(stored: u32, buried: u32) -> Store { let copy = buried; Store { read: stored, unread: copy } }
fn spin(circular: u32) { spin(circular) }
",
    );
    let rows = shop.cfdb(&["run", "param-ignored"]).exits(0).json();
    assert_eq!(column(&rows["rows"], "parameter"), json!(["ignored", "buried", "circular"]));
}

#[test]
fn a_public_field_of_a_published_library_may_be_read_by_its_users() {
    let shop = shop(
        "//- src/lib.rs\npub struct Note { pub text: u8 }\npub fn note(text: u8) -> Note { Note { text } }",
    );
    let ignored = || shop.cfdb(&["run", "param-ignored"]).exits(0).json()["total"].clone();
    assert_eq!(ignored(), 1);
    shop.write("Cargo.toml", shop.read("Cargo.toml").replace("publish = false", ""));
    assert_eq!(ignored(), 0);
}
