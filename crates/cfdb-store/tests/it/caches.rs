//! Loading, and the cache file.

use std::{fs, thread};

use camino::Utf8PathBuf;
use cfdb_core::store::{Needs, Params, StoreBackend};
use cfdb_core::{Facts, Label, Layer, Node};
use cfdb_store::{Store, vet};
use serde_json::json;
use tempfile::TempDir;

use crate::sample::{self, ask};

const CALLERS: &str = "MATCH (a:Item)-[:CALLS]->(:Item {name: 'now'}) RETURN a.name";

fn build(name: &str) -> (TempDir, Utf8PathBuf, Store) {
    let folder = TempDir::new().unwrap();
    let path = Utf8PathBuf::try_from(folder.path().join(name)).unwrap();
    let store = Store::build(&path, &[&sample::facts()], &vet(CALLERS, &Params::new()).needs).unwrap();
    (folder, path, store)
}

#[test]
fn a_cache_is_one_file_under_any_name() {
    let (_folder, path, built) = build("it's \"a\" [dossier]* é\\?/cache");
    let opened = Store::open(&path).unwrap();
    assert_eq!(opened.needs(), built.needs());
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
    fs::remove_file(&path).unwrap();
    assert_eq!(ask(&built, CALLERS), "pay; wait");
    assert_eq!(ask(&opened, CALLERS), "pay; wait");
    assert!(Store::open(&path).is_none());
}

#[test]
fn a_damaged_cache_does_not_open() {
    let (_folder, path, _) = build("cache");
    let whole = fs::read(&path).unwrap();
    let mut damaged = vec![Vec::new(), whole[..whole.len() / 2].to_vec(), whole[..whole.len() - 1].to_vec()];
    for at in [0, 5000, whole.len() / 2, whole.len() - 50, whole.len() - 35, whole.len() - 1] {
        damaged.push(whole.clone());
        damaged.last_mut().unwrap()[at] ^= 1;
    }
    for bytes in damaged {
        fs::write(&path, bytes).unwrap();
        assert!(Store::open(&path).is_none());
    }
}

#[test]
fn one_store_serves_many_threads() {
    let (_folder, _, store) = build("cache");
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| (0..10).for_each(|_| assert_eq!(ask(&store, CALLERS), "pay; wait")));
        }
    });
}

#[test]
fn strings_and_lists_load_exactly() {
    let texts = ["", " ", "a,b", "it's \"x\"", "line\r\nbreak", "\\", "NULL", "[1]", "é漢🦀", "nul\0byte"];
    let mut texts = texts.map(str::to_owned).to_vec();
    texts.push("long ".repeat(100_000));
    let mut facts = Facts::default();
    for (line, text) in texts.iter().enumerate() {
        let item = Node::new(Label::ITEM, sample::id(text)).with("line", line).with("doc_text", text);
        facts.add(item.with("paths", texts[..line].to_vec()));
    }
    let store = Store::load(&[&facts], &Needs::of_layers(&[Layer::Base].into())).unwrap();
    let query = vet("MATCH (i:Item) RETURN i.line, i.doc_text, i.paths", &Params::new());
    let rows = store.run(&query, None).unwrap().rows;
    assert_eq!(rows.len(), texts.len());
    for (line, row) in rows.iter().enumerate() {
        assert_eq!(json!(row), json!([line, texts[line], texts[..line]]));
    }
}

/// A server holds several graphs at once. The test runs itself again under the limit.
#[cfg(target_os = "linux")]
#[test]
fn five_stores_fit_in_four_gigabytes_of_address_space() {
    const IS_LIMITED: &str = "CFDB_TEST_IS_LIMITED";
    if std::env::var_os(IS_LIMITED).is_none() {
        let output = std::process::Command::new("sh")
            .args(["-c", r#"ulimit -v 4000000 && exec "$0" five_stores_fit"#])
            .arg(std::env::current_exe().unwrap())
            .env(IS_LIMITED, "1")
            .output()
            .unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
        return;
    }
    let query = "MATCH (:Item {name: 'wait'})-[:CALLS*]->(b) RETURN b.name";
    let needs = cfdb_store::vet(query, &Default::default()).needs;
    let stores = [(); 5].map(|()| Store::load(&[&sample::facts()], &needs).unwrap());
    for store in &stores {
        assert_eq!(sample::ask(store, query), "now; retry; wait");
    }
}
