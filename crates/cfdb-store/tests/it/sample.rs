//! A small graph on the real schema, and ways to ask it.

use std::sync::LazyLock;

use cfdb_core::store::{Needs, Param, Params, Rows, StoreBackend};
use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Node, schema};
use cfdb_store::{Store, vet};

/// The calls: `main` → `pay` → `retry` ⇄ `wait` → `now`, `pay` → `now`, `spin` → `spin`, and
/// `main` → `save`, which dispatches to `disk_save`. Nothing calls `idle`.
pub fn facts() -> Facts {
    let mut facts = Facts::default();
    let items = [
        ("app::main", "Fn", "app"),
        ("shop::pay", "Fn", "domain-shop"),
        ("shop::retry", "Fn", "domain-shop"),
        ("shop::wait", "Fn", "domain-shop"),
        ("app::spin", "Fn", "app"),
        ("app::idle", "Fn", "app"),
        ("shop::Repo::save", "Method", "domain-shop"),
        ("app::disk_save", "Method", "app"),
        ("shop::Login", "Struct", "domain-shop"),
        ("chrono::Utc::now", "Method", "chrono"),
    ];
    for (line, (qname, kind, package)) in (1..).zip(items) {
        let name = qname.rsplit(':').next().unwrap();
        let mut item = Node::new(L::ITEM, id(name)).with("qname", qname).with("name", name);
        if name == "now" {
            item.set("paths", vec!["chrono::prelude::Utc::now".to_owned(), "it's, \"odd\"".to_owned()]);
        }
        facts.add(item.with("kind", kind).with("crate", package).at("src/lib.rs", line, 1));
    }
    let calls = [
        "main pay",
        "pay retry",
        "retry wait",
        "wait retry",
        "wait now",
        "pay now",
        "spin spin",
        "main save",
    ];
    for (line, call) in (101..).zip(calls) {
        let (caller, callee) = call.split_once(' ').unwrap();
        let site = Node::new(L::CALL_SITE, id(call)).with("kind", "call").with("callee_name", callee);
        facts.add(site.at("src/lib.rs", line, 5));
        facts.link(id(caller), E::INVOKES_AT, id(call));
        facts.link(id(call), E::CALLS, id(callee));
        facts.link(id(caller), E::CALLS, id(callee));
    }
    facts.link(id("save"), E::DISPATCHES_TO, id("disk_save"));
    for (name, ty) in [("password", "String"), ("token", "SecretString"), ("user", "String")] {
        let field = Node::new(L::FIELD, id(name)).with("name", name).with("type_normalized", ty);
        facts.add(field.with("qname", format!("shop::Login::{name}")));
        facts.link(id("Login"), E::HAS_FIELD, id(name));
    }
    facts
}

/// The sample with every table loaded.
pub static FULL: LazyLock<Store> = LazyLock::new(|| Store::load(&[&facts()], &everything()).unwrap());

pub fn everything() -> Needs {
    let table = schema::table();
    let attributes = table.nodes.iter().flat_map(|node| &node.attributes).map(|attribute| attribute.layer);
    let pairs = table.edges.iter().flat_map(|edge| &edge.pairs).map(|pair| pair.layer);
    Needs::of_layers(&attributes.chain(pairs).chain(table.nodes.iter().map(|node| node.layer)).collect())
}

/// Parameters as typed on a command line: `a=1 b=x,y`.
pub fn params(text: &str) -> Params {
    let pairs = text.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    pairs.map(|(name, value)| (name.to_owned(), Param::Text(value.to_owned()))).collect()
}

pub fn id(name: &str) -> Id {
    Id::of(&[name])
}

#[track_caller]
pub fn ask(store: &Store, query: &str) -> String {
    show(&store.run(&vet(query, &Params::new()), None).unwrap_or_else(|error| panic!("{query}: {error}")))
}

/// Values parted by spaces and rows by `; `, with no quotes.
pub fn show(rows: &Rows) -> String {
    let row = |row: &Vec<serde_json::Value>| row.iter().map(|v| v.to_string()).collect::<Vec<_>>().join(" ");
    rows.rows.iter().map(row).collect::<Vec<_>>().join("; ").replace('"', "")
}
