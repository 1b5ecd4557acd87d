//! The entry-point, flow and metrics layers.

mod commands;
mod entries;
mod flow;
mod guards;
mod metrics;
mod operations;
mod routes;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use camino::Utf8Path;
use cfdb_core::extract::{Extraction, Request};
use cfdb_core::{EdgeLabel, Facts, Id, Label, Layer, Node, Sources};

/// Extracts the program `app` from its `main.rs`. It depends on these stand-ins from `fixtures/frameworks`.
fn extraction(source: &str, frameworks: &[&str], layers: &[Layer]) -> Extraction {
    let folder = tempfile::tempdir().unwrap();
    let root = Utf8Path::from_path(folder.path()).unwrap().canonicalize_utf8().unwrap();
    let fixtures = Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/frameworks");
    let write = |path: String, text: &str| {
        let path = root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    };
    let package = |name: &str| format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n");
    let mut manifest = package("app") + "[dependencies]\n";
    for name in frameworks {
        writeln!(manifest, "{name} = {{ path = '../{name}' }}").unwrap();
        write(format!("{name}/Cargo.toml"), &package(name));
        write(
            format!("{name}/src/lib.rs"),
            &std::fs::read_to_string(fixtures.join(format!("{name}.rs"))).unwrap(),
        );
    }
    write("app/Cargo.toml".into(), &manifest);
    write("app/src/main.rs".into(), source);
    let request = Request {
        sources: &Sources::new(root.join("app"), Vec::new()),
        layers: &layers.iter().copied().collect(),
        path_roots: Some(&BTreeSet::new()),
        offline: true,
        shared_cache: None,
        workspace_cache: None,
        progress: &|_| {},
    };
    let mut extraction = cfdb_rust::extract(&request).unwrap();
    extraction.facts.canonicalize();
    assert_eq!(extraction.facts.violations(), [""; 0]);
    extraction
}

struct Graph {
    facts: Facts,
    index: BTreeMap<Id, usize>,
}

impl Graph {
    fn of(source: &str, frameworks: &[&str], layer: Layer) -> Self {
        let facts = extraction(source, frameworks, &[layer]).facts;
        assert_eq!(Vec::from_iter(facts.nodes_of(Label::GAP).map(|gap| gap.str("message"))), [""; 0]);
        Self { index: facts.nodes.iter().zip(0..).map(|(node, at)| (node.id, at)).collect(), facts }
    }

    /// In the order of the source.
    fn all(&self, label: Label) -> Vec<&Node> {
        let mut nodes = Vec::from_iter(self.facts.nodes_of(label));
        nodes.sort_by_key(|node| (node.int("line"), node.int("col"), node.str("kind")));
        nodes
    }

    fn out(&self, from: &Node, label: EdgeLabel) -> Vec<&Node> {
        let edges = self.facts.edges_of(label).filter(|edge| edge.src == from.id);
        edges.map(|edge| &self.facts.nodes[self.index[&edge.dst]]).collect()
    }
}

/// Compares lines, whatever their order and indentation.
#[track_caller]
fn assert_lines(found: impl IntoIterator<Item = String>, expected: &str) {
    let mut found = Vec::from_iter(found);
    let mut expected = Vec::from_iter(expected.lines().map(str::trim).filter(|line| !line.is_empty()));
    found.sort();
    expected.sort();
    assert!(found == expected, "found:\n{}\n\nexpected:\n{}", found.join("\n"), expected.join("\n"));
}

/// Each entry point but `main` is a line: `kind name [schedule] -> handlers (inputs)`, with `test` first in test code.
#[track_caller]
fn check_entries(frameworks: &[&str], source: &str, expected: &str) {
    let graph = Graph::of(source, frameworks, Layer::Entries);
    let describe = |entry: &Node| {
        let names = |label| {
            let names = graph.out(entry, label).into_iter().map(|node| node.str("name"));
            Vec::from_iter(BTreeSet::from_iter(names)).join(", ")
        };
        let (kind, name, schedule) = (entry.str("kind"), entry.str("name"), entry.str("schedule"));
        let test = if entry.flag("is_test") && kind != "test" { "test " } else { "" };
        let (handlers, inputs) = (names(EdgeLabel::EXPOSES), names(EdgeLabel::REGISTERS_PARAM));
        format!("{test}{kind} {name} [{schedule}] -> {handlers} ({inputs})")
            .replace(" []", "")
            .replace(" ()", "")
    };
    let entries = graph.all(Label::ENTRY_POINT).into_iter().filter(|entry| entry.str("kind") != "main");
    assert_lines(entries.map(describe), expected);
}

#[test]
fn a_layer_is_the_same_whichever_others_are_asked_for() {
    let source = r#"
        use axum::{Json, Router, routing::get};
        struct Page { size: Option<u32> }
        async fn list(Json(page): Json<Page>) -> u32 { page.size.unwrap_or(20).min(limit(3)) }
        fn limit(n: u32) -> u32 { if n > 1 { n } else { 1 } }
        fn main() { let app = Router::new().route("/", get(list)); }"#;
    let layers_of = |layers: &[Layer]| extraction(source, &["axum"], layers).facts.into_layers().unwrap();
    let all = layers_of(&Layer::FROM_SOURCE);
    assert_eq!(Vec::from_iter(layers_of(&[]).into_keys()), [Layer::Base]);
    for layer in [Layer::Entries, Layer::Flow, Layer::Metrics, Layer::Operations] {
        let alone = layers_of(&[layer]);
        assert_eq!(alone, [(Layer::Base, all[&Layer::Base].clone()), (layer, all[&layer].clone())].into());
    }
}
