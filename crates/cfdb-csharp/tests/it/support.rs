//! A workspace in one string, its facts, and the check that compares them with its comments.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use camino::Utf8Path;
use cfdb_core::extract::{Request, Sharded};
use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Layer, Node, Sources};
use cfdb_extract::accounting::leftovers;
use cfdb_extract::conformance::Sample;

pub struct Graph {
    pub facts: Facts,
    by_id: BTreeMap<Id, usize>,
    sample: Sample,
}

/// Every layer of some files, checked against the schema.
pub fn extract(files: &[(&str, &[u8])]) -> Facts {
    let folder = tempfile::tempdir().unwrap();
    let root = Utf8Path::from_path(folder.path()).unwrap();
    for (path, bytes) in files {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), bytes).unwrap();
    }
    let request = Request {
        sources: &Sources::new(root, files.iter().map(|(path, _)| (*path).to_owned()).collect()),
        layers: &Layer::FROM_SOURCE.into(),
        path_roots: None,
        offline: true,
        shared_cache: None,
        workspace_cache: None,
        progress: &|_| {},
    };
    let mut facts =
        Sharded::unpacked(&request, |store| cfdb_csharp::extract_shards(&request, store)).unwrap().facts;
    facts.canonicalize();
    assert_eq!(facts.violations(), [""; 0]);
    facts
}

impl Graph {
    /// Each `//- path` line starts a file, and text before the first is `A.cs`. Every name must be accounted for.
    #[track_caller]
    pub fn of(text: &str) -> Self {
        let sample = Sample::parse(&format!(
            "{}{text}",
            if text.trim_start().starts_with("//- ") { "" } else { "//- A.cs\n" }
        ));
        let files = || sample.files.iter().map(|(path, text)| (path.as_str(), text.as_str()));
        let facts = extract(&Vec::from_iter(files().map(|(path, text)| (path, text.as_bytes()))));
        assert_eq!(
            Vec::from_iter(leftovers(&facts, files()).iter().map(|it| format!("{} {}", it.place, it.name))),
            [""; 0]
        );
        Self {
            by_id: facts.nodes.iter().enumerate().map(|(at, node)| (node.id, at)).collect(),
            facts,
            sample,
        }
    }

    /// The qnames at the ends of a node's edges, sorted. One of several overloads is followed by its line.
    pub fn names(&self, node: &Node, edge: E) -> String {
        let targets = self
            .facts
            .edges_of(edge)
            .filter(|it| it.src == node.id)
            .map(|it| &self.facts.nodes[self.by_id[&it.dst]]);
        let named = targets.map(|target| {
            let is_twin = |other: &Node| {
                other.id != target.id
                    && other.str("qname") == target.str("qname")
                    && other.str("kind") == "Method"
            };
            let line = (target.str("kind") == "Method"
                && !target.flag("is_extern")
                && self.facts.nodes.iter().any(is_twin))
            .then(|| format!(":{}", target.int("line")));
            format!("{}{}", target.str("qname"), line.unwrap_or_default())
        });
        Vec::from_iter(BTreeSet::from_iter(named)).join(" ")
    }

    /// A sorted line for each node of a label, unless that is empty.
    pub fn list(&self, label: L, line: impl Fn(&Node) -> String) -> Vec<String> {
        let mut lines = Vec::from_iter(self.facts.nodes_of(label).map(line).filter(|line| !line.is_empty()));
        lines.sort();
        lines
    }

    /// A comment `// calls a, b` lists the callees of each written call on its line, from left to right.
    /// `?` marks one that is unbound, and `-` is a call of a value.
    #[track_caller]
    pub fn check_calls(&self) {
        let (mut faults, mut marked) = (Vec::new(), 0);
        for (path, text) in &self.sample.files {
            for (number, line) in (1..).zip(text.lines()) {
                let Some((_, expected)) = line.split_once("// calls") else { continue };
                let is_here = |it: &&Node| it.str("file") == path && it.int("line") == number;
                let mut sites = Vec::from_iter(self.facts.nodes_of(L::CALL_SITE).filter(is_here));
                sites.sort_by_key(|site| site.int("col"));
                let described =
                    sites.iter().map(|site| match (self.names(site, E::CALLS), site.str("unbound")) {
                        (names, "") if names.is_empty() => "-".to_owned(),
                        (names, "") => names,
                        (names, _) => format!("{names}?"),
                    });
                let found = Vec::from_iter(described).join(", ");
                marked += 1;
                faults.extend(
                    (found != expected.trim()).then(|| format!("{path}:{number} has `{found}`\n{line}")),
                );
            }
        }
        assert!(marked > 0 && faults.is_empty(), "{}", faults.join("\n"));
    }
}

/// Also requires that all of it parses.
#[track_caller]
pub fn check_calls(text: &str) {
    let graph = Graph::of(text);
    assert_eq!(graph.list(L::GAP, |gap| format!("{} {}", gap.int("line"), gap.str("message"))), [""; 0]);
    graph.check_calls();
}
