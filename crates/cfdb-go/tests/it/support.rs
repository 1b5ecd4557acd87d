//! A workspace in one string, its facts, and the check that compares them with its comments.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::extract::{Request, Sharded};
use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Layer, Node, Sources};
use cfdb_extract::accounting::leftovers;
use cfdb_extract::conformance::Sample;
use tempfile::TempDir;

pub struct Workspace {
    pub root: Utf8PathBuf,
    pub sample: Sample,
    _folder: TempDir,
}

pub struct Graph {
    pub facts: Facts,
    by_id: BTreeMap<Id, usize>,
    sample: Sample,
}

impl Workspace {
    /// Each `//- path` line starts a file. Text before the first is `a.go`. Without a `go.mod`, the module is `m`.
    pub fn new(text: &str) -> Self {
        let mut sample = Sample::parse(&format!(
            "{}{text}",
            if text.trim_start().starts_with("//- ") { "" } else { "//- a.go\n" }
        ));
        if !sample.files.keys().any(|path| path.ends_with("go.mod")) {
            sample.files.insert("go.mod".to_owned(), "module m\n".to_owned());
        }
        Self::of(sample)
    }

    pub fn of(sample: Sample) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(folder.path()).unwrap().join("workspace");
        let workspace = Self { root, sample, _folder: folder };
        workspace.sample.files.iter().for_each(|(path, text)| workspace.write(path, text));
        workspace
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn sources(&self) -> Sources {
        Sources::new(
            self.root.clone(),
            self.sample.files.keys().filter(|path| !path.starts_with("../")).cloned().collect(),
        )
    }

    pub fn extract(&self, cache: Option<&Utf8Path>) -> Facts {
        let request = Request {
            sources: &self.sources(),
            layers: &Layer::FROM_SOURCE.into(),
            path_roots: None,
            offline: true,
            shared_cache: None,
            workspace_cache: cache,
            progress: &|_| {},
        };
        let mut facts =
            Sharded::unpacked(&request, |store| cfdb_go::extract_shards(&request, store)).unwrap().facts;
        facts.canonicalize();
        assert_eq!(facts.violations(), [""; 0]);
        facts
    }
}

impl Graph {
    /// Every layer, checked against the schema and for names that no fact accounts for.
    pub fn of(text: &str) -> Self {
        Self::from(Workspace::new(text))
    }

    pub fn from(workspace: Workspace) -> Self {
        let (facts, sample) = (workspace.extract(None), workspace.sample);
        let own = sample.files.iter().filter(|(path, _)| !path.starts_with("../"));
        let left = leftovers(&facts, own.map(|(path, text)| (path.as_str(), text.as_str())));
        assert_eq!(Vec::from_iter(left.iter().map(|it| format!("{} {}", it.place, it.name))), [""; 0]);
        Self {
            by_id: facts.nodes.iter().enumerate().map(|(at, node)| (node.id, at)).collect(),
            facts,
            sample,
        }
    }

    pub fn targets<'g>(&'g self, node: &Node, edge: E) -> impl Iterator<Item = &'g Node> + use<'g> {
        let id = node.id;
        self.facts
            .edges_of(edge)
            .filter(move |it| it.src == id)
            .map(|it| &self.facts.nodes[self.by_id[&it.dst]])
    }

    /// The qnames at the ends of a node's edges, sorted, with spaces between them.
    pub fn names(&self, node: &Node, edge: E) -> String {
        Vec::from_iter(BTreeSet::from_iter(self.targets(node, edge).map(|it| it.str("qname")))).join(" ")
    }

    pub fn named(&self, qname: &str) -> &Node {
        self.facts
            .nodes
            .iter()
            .find(|node| node.str("qname") == qname)
            .unwrap_or_else(|| panic!("there is no {qname}"))
    }

    /// A sorted line for each node of a label.
    pub fn list(&self, label: L, line: impl Fn(&Node) -> String) -> Vec<String> {
        let mut lines = Vec::from_iter(self.facts.nodes_of(label).map(line).filter(|line| !line.is_empty()));
        lines.sort();
        lines
    }

    /// A comment `// MARK a, b` must list what `describe` says of each node of a label on its line, from left to right.
    #[track_caller]
    pub fn check(&self, mark: &str, label: L, describe: impl Fn(&Node) -> String) {
        let (mut faults, mut marked) = (Vec::new(), 0);
        for (path, text) in &self.sample.files {
            for (number, line) in (1..).zip(text.lines()) {
                let Some((_, expected)) = line.split_once(&format!("// {mark}")) else { continue };
                let mut nodes = Vec::from_iter(
                    self.facts
                        .nodes_of(label)
                        .filter(|it| it.str("file") == path && it.int("line") == number),
                );
                nodes.sort_by_key(|node| node.int("col"));
                let found = Vec::from_iter(nodes.into_iter().map(&describe)).join(", ");
                marked += 1;
                if found != expected.split(" // ").next().unwrap().trim() {
                    faults.push(format!("{path}:{number} has `{found}`\n{line}"));
                }
            }
        }
        assert!(marked > 0 && faults.is_empty(), "{}", faults.join("\n"));
    }

    /// `// calls` lists each site's callees, and `// refers` each reference's targets. `?` marks one that is unbound,
    /// and is followed by what it seeks. `-` is a call of a value.
    #[track_caller]
    pub fn check_uses(&self, mark: &str) {
        let (label, edge) =
            if mark == "calls" { (L::CALL_SITE, E::CALLS) } else { (L::REFERENCE, E::REFERS_TO) };
        self.check(mark, label, |node| match (self.names(node, edge), node.str("unbound")) {
            (names, "") if names.is_empty() => "-".to_owned(),
            (names, "") => names,
            (names, "supposed") => format!("{names}?"),
            _ => format!("?{}", node.str("sought")),
        });
    }
}

/// Also requires that all of it parses.
#[track_caller]
pub fn check_calls(text: &str) {
    let graph = Graph::of(text);
    assert_eq!(
        graph.list(L::GAP, |gap| if gap.flag("is_blocking") {
            gap.str("message").to_owned()
        } else {
            String::new()
        }),
        [""; 0]
    );
    graph.check_uses("calls");
}
