//! The facts of a workspace in one string, and the check that compares them with its comments.

use std::collections::BTreeSet;
use std::fs;

use camino::Utf8Path;
use cfdb_core::extract::{Request, Sharded};
use cfdb_core::{EdgeLabel as E, Facts, Label as L, Layer, Node, Sources};
use cfdb_extract::accounting::leftovers;
use cfdb_extract::conformance::Sample;

pub struct Graph {
    pub facts: Facts,
    sample: Sample,
}

/// Writes files into a folder, and gives every layer of their facts, checked against the schema.
pub fn extract<'f>(
    root: &Utf8Path,
    files: impl Iterator<Item = (&'f str, &'f [u8])>,
    cache: Option<&Utf8Path>,
) -> Facts {
    let paths = files.map(|(path, bytes)| {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), bytes).unwrap();
        path.to_owned()
    });
    let request = Request {
        sources: &Sources::new(root, paths.collect()),
        layers: &Layer::FROM_SOURCE.into(),
        path_roots: None,
        offline: true,
        shared_cache: None,
        workspace_cache: cache,
        progress: &|_| {},
    };
    let mut facts =
        Sharded::unpacked(&request, |store| cfdb_c::extract_shards(&request, store)).unwrap().facts;
    facts.canonicalize();
    assert_eq!(facts.violations(), [""; 0]);
    facts
}

pub fn facts_of(files: &[(&str, &[u8])]) -> Facts {
    let folder = tempfile::tempdir().unwrap();
    extract(Utf8Path::from_path(folder.path()).unwrap(), files.iter().copied(), None)
}

impl Graph {
    /// Each `//- path` line starts a file. Every name must be accounted for.
    #[track_caller]
    pub fn of(text: &str) -> Self {
        let sample = Sample::parse(text);
        let files = || sample.files.iter().map(|(path, text)| (path.as_str(), text.as_str()));
        let facts = facts_of(&Vec::from_iter(files().map(|(path, text)| (path, text.as_bytes()))));
        let left = leftovers(&facts, files());
        assert_eq!(Vec::from_iter(left.iter().map(|it| format!("{} {}", it.place, it.name))), [""; 0]);
        Self { facts, sample }
    }

    pub fn targets(&self, node: &Node, edge: E) -> Vec<&Node> {
        let ends =
            BTreeSet::from_iter(self.facts.edges_of(edge).filter(|it| it.src == node.id).map(|it| it.dst));
        let mut found = Vec::from_iter(self.facts.nodes.iter().filter(|it| ends.contains(&it.id)));
        found.sort_by_key(|it| (it.str("qname"), it.str("file"), it.int("line")));
        found
    }

    /// The qnames at the ends of a node's edges. One on a line with a comment `#tag` is shown as that tag.
    pub fn names(&self, node: &Node, edge: E) -> String {
        let name = |it: &Node| {
            let line = self
                .sample
                .files
                .get(it.str("file"))
                .and_then(|text| text.lines().nth(it.int("line") as usize - 1));
            let tag =
                line.and_then(|line| line.split_once("// #")).and_then(|(_, rest)| rest.split(' ').next());
            tag.map_or_else(|| it.str("qname").to_owned(), |tag| format!("#{tag}"))
        };
        Vec::from_iter(self.targets(node, edge).into_iter().map(name)).join(" ")
    }

    /// A comment `// MARK a, b` must list what `describe` says of each node of a label on its line, from left to right.
    #[track_caller]
    pub fn check(&self, mark: &str, label: L, describe: impl Fn(&Node) -> String) {
        let lines =
            self.sample.files.iter().flat_map(|(path, text)| {
                (1..).zip(text.lines()).map(move |(number, line)| (path, number, line))
            });
        let marked = Vec::from_iter(lines.filter_map(|(path, number, line)| {
            Some((path, number, line, line.split_once(&format!("// {mark}"))?.1))
        }));
        let faults = marked.iter().filter_map(|&(path, number, line, expected)| {
            let on_line =
                self.facts.nodes_of(label).filter(|it| it.str("file") == path && it.int("line") == number);
            let mut found = Vec::from_iter(
                on_line.map(|it| (it.int("col"), describe(it))).filter(|(_, text)| !text.is_empty()),
            );
            found.sort();
            let found = Vec::from_iter(found.into_iter().map(|(_, text)| text)).join(", ");
            (found != expected.split(" // ").next().unwrap().trim())
                .then(|| format!("{path}:{number} has `{found}`\n{line}"))
        });
        let faults = Vec::from_iter(faults);
        assert!(!marked.is_empty() && faults.is_empty(), "{}", faults.join("\n"));
    }

    /// What a site or a reference is bound to, and `?` if that is not certain. `-` is a call of a value.
    pub fn use_of(&self, node: &Node) -> String {
        match (
            self.names(node, if node.label == L::CALL_SITE { E::CALLS } else { E::REFERS_TO }),
            node.str("unbound"),
        ) {
            (names, "") if names.is_empty() => "-".to_owned(),
            (names, "") => names,
            (names, _) => format!("{names}?"),
        }
    }
}

/// `// calls` lists the callees of each site on its line. All of the code must parse.
#[track_caller]
pub fn check_calls(text: &str) -> Graph {
    let graph = Graph::of(text);
    let gaps = graph
        .facts
        .nodes_of(L::GAP)
        .map(|gap| format!("{}:{} {:?}", gap.str("file"), gap.int("line"), gap.list("names")));
    assert_eq!(Vec::from_iter(gaps), [""; 0]);
    graph.check("calls", L::CALL_SITE, |site| graph.use_of(site));
    graph
}
