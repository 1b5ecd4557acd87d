use camino::Utf8Path;
use cfdb_core::{EdgeLabel, Label, Layer};

use crate::support::{extract, item};

#[test]
fn the_calls_of_a_banned_function_are_exactly_the_marked_lines() {
    let root = Utf8Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../fixtures/rust-traps")
        .canonicalize_utf8()
        .unwrap();
    let facts = extract(&root, &Layer::FROM_SOURCE, &[], None).unwrap().facts;
    let mut marked = Vec::new();
    for path in facts.nodes_of(Label::FILE).map(|file| file.str("path")) {
        let text = std::fs::read_to_string(root.join(path)).unwrap();
        let hits = text.lines().zip(1..).filter(|(line, _)| line.contains("HIT "));
        marked.extend(hits.map(|(line, number)| (path, number, line.contains("TESTHIT"))));
    }
    let (nodes, now) = (facts.by_id(), item(&facts, "chrono::Utc::now"));
    let callers =
        facts.edges_of(EdgeLabel::CALLS).filter(|edge| edge.dst == now.id).map(|edge| nodes[&edge.src]);
    let sites = callers.filter(|node| node.label == Label::CALL_SITE);
    let mut found: Vec<_> =
        sites.map(|site| (site.str("file"), site.int("line"), site.flag("is_test"))).collect();
    found.sort();
    marked.sort();
    assert_eq!(found, marked);
    assert_eq!((marked.len(), marked.iter().filter(|(.., is_test)| *is_test).count()), (38, 4));
    assert!(now.list("paths").contains(&"chrono::prelude::Utc::now".to_owned()));
    assert!(now.list("paths").contains(&"time_facade::clock::Wall::now".to_owned()));
}
