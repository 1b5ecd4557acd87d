//! A workspace in one string, its facts, and the check that compares them with its comments.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::extract::{Extraction, Request};
use cfdb_core::{EdgeLabel, Facts, Id, Label, Layer, Node, Result, Sources};
use tempfile::TempDir;

pub struct Workspace {
    pub root: Utf8PathBuf,
    _folder: Option<TempDir>,
}

pub struct Graph {
    pub facts: Facts,
    by_id: BTreeMap<Id, usize>,
}

impl Workspace {
    /// Each `//- path` line starts a file. Text before the first is `a.ts`.
    pub fn new(text: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(folder.path()).unwrap().join("workspace");
        let workspace = Self { root, _folder: Some(folder) };
        for (at, part) in text.split("//- ").enumerate().filter(|(_, part)| !part.trim().is_empty()) {
            let (path, content) = if at == 0 { ("a.ts", part) } else { part.split_once('\n').unwrap() };
            workspace.write(path.trim(), content);
        }
        workspace
    }

    pub fn fixture(name: &str) -> Self {
        Self {
            root: Utf8Path::new(env!("CARGO_MANIFEST_DIR"))
                .join("../../fixtures")
                .join(name)
                .canonicalize_utf8()
                .unwrap(),
            _folder: None,
        }
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn files(&self) -> Vec<String> {
        let (mut files, mut folders) = (Vec::new(), vec![self.root.clone()]);
        while let Some(folder) = folders.pop() {
            for entry in folder.read_dir_utf8().unwrap().map(|entry| entry.unwrap()) {
                if !entry.file_type().unwrap().is_dir() {
                    files.push(entry.path().strip_prefix(&self.root).unwrap().to_string());
                } else if !matches!(entry.file_name(), "node_modules" | "ignored") {
                    folders.push(entry.into_path());
                }
            }
        }
        files.sort();
        files
    }

    pub fn extract(&self, layers: &[Layer], cache: Option<&Utf8Path>) -> Result<Extraction> {
        self.with_request(layers, cache, cfdb_typescript::extract)
    }

    pub fn with_request<T>(
        &self,
        layers: &[Layer],
        cache: Option<&Utf8Path>,
        extract: impl FnOnce(&Request<'_>) -> T,
    ) -> T {
        extract(&Request {
            sources: &Sources::new(self.root.clone(), self.files()),
            layers: &layers.iter().copied().collect(),
            path_roots: None,
            offline: true,
            shared_cache: None,
            workspace_cache: cache,
            progress: &|_| {},
        })
    }

    /// Every layer, checked against the schema.
    pub fn graph(&self) -> Graph {
        let mut facts = self.extract(&Layer::FROM_SOURCE, None).unwrap().facts;
        let mut ids = BTreeSet::new();
        for node in facts.nodes.iter().filter(|node| node.props.get("crate").is_some()) {
            assert!(ids.insert(node.id), "two nodes share an id: {node:?}");
        }
        facts.canonicalize();
        assert_eq!(facts.violations(), [""; 0]);
        Graph { by_id: facts.nodes.iter().enumerate().map(|(at, node)| (node.id, at)).collect(), facts }
    }

    /// Each line with its file and number.
    pub fn lines(&self) -> Vec<(String, i64, String)> {
        let lines = |path: String| {
            let text = String::from_utf8_lossy(&fs::read(self.root.join(&path)).unwrap()).into_owned();
            (1..)
                .zip(text.lines())
                .map(|(number, line)| (path.clone(), number, line.to_owned()))
                .collect::<Vec<_>>()
        };
        self.files().into_iter().flat_map(lines).collect()
    }
}

impl Graph {
    pub fn targets(&self, node: &Node, label: EdgeLabel) -> Vec<&Node> {
        let edges = self.facts.edges_of(label).filter(|edge| edge.src == node.id);
        edges.map(|edge| &self.facts.nodes[self.by_id[&edge.dst]]).collect()
    }

    pub fn sources(&self, node: &Node, label: EdgeLabel) -> Vec<&Node> {
        let edges = self.facts.edges_of(label).filter(|edge| edge.dst == node.id);
        edges.map(|edge| &self.facts.nodes[self.by_id[&edge.src]]).collect()
    }

    /// The qnames at the end of a node's edges, without the file where that is `a.ts`.
    pub fn names(&self, node: &Node, label: EdgeLabel) -> String {
        let names: Vec<&str> = self.targets(node, label).into_iter().map(short_name).collect();
        if names.is_empty() { "?".to_owned() } else { names.join(" + ") }
    }
}

pub fn short_name(node: &Node) -> &str {
    node.str("qname").trim_start_matches("a.ts:")
}

/// On each line that ends in `// => a, b`, the nodes with this label must read `a` and `b` from left
/// to right, as `describe` puts them; it leaves a node out by giving nothing. No file has a gap.
#[track_caller]
pub fn check(text: &str, label: Label, describe: impl Fn(&Graph, &Node) -> String) {
    let workspace = Workspace::new(text);
    let graph = workspace.graph();
    let gaps: Vec<_> =
        graph.facts.nodes_of(Label::GAP).map(|gap| (gap.int("line"), gap.str("message"))).collect();
    assert_eq!(gaps, []);
    compare(&workspace, &graph, label, describe);
}

/// As [`check`], for a workspace that has gaps.
#[track_caller]
pub fn check_with_gaps(text: &str, label: Label, describe: impl Fn(&Graph, &Node) -> String) {
    let workspace = Workspace::new(text);
    compare(&workspace, &workspace.graph(), label, describe);
}

#[track_caller]
fn compare(workspace: &Workspace, graph: &Graph, label: Label, describe: impl Fn(&Graph, &Node) -> String) {
    let (mut marked, mut wrong) = (0, Vec::new());
    for (file, number, line) in workspace.lines() {
        let Some((_, expected)) = line.split_once("// =>") else { continue };
        let mut nodes: Vec<&Node> = graph
            .facts
            .nodes_of(label)
            .filter(|node| node.str("file") == file && node.int("line") == number)
            .collect();
        nodes.sort_by_cached_key(|node| (node.int("col"), describe(graph, node)));
        let found: Vec<String> =
            nodes.into_iter().map(|node| describe(graph, node)).filter(|text| !text.is_empty()).collect();
        marked += 1;
        if found.join(", ") != expected.trim() {
            wrong.push(format!("{file}:{number}: {}\n    found: {}", line.trim(), found.join(", ")));
        }
    }
    assert!(marked > 0 && wrong.is_empty(), "{marked} lines are marked\n{}", wrong.join("\n"));
}

/// Checks what each call site is bound to.
#[track_caller]
pub fn check_calls(text: &str) {
    check(text, Label::CALL_SITE, |graph, site| graph.names(site, EdgeLabel::CALLS));
}
