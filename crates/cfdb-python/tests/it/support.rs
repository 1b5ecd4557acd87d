use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use cfdb_core::extract::{Request, Sharded};
use cfdb_core::{EdgeLabel, Facts, Id, Label, Layer, Node, Result, Sources, key};
use cfdb_extract::accounting::leftovers;
use cfdb_extract::conformance::Sample;

pub struct Workspace {
    pub sample: Sample,
    pub root: Utf8PathBuf,
    _folder: tempfile::TempDir,
}

impl Workspace {
    /// Each `//- path` line starts a file.
    pub fn new(text: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let workspace = Self {
            sample: Sample::parse(text),
            root: folder.path().to_owned().try_into().unwrap(),
            _folder: folder,
        };
        workspace.sample.files.iter().for_each(|(path, text)| workspace.write(path, text.as_bytes()));
        workspace
    }

    pub fn write(&self, path: &str, bytes: &[u8]) {
        std::fs::create_dir_all(self.root.join(path).with_file_name("")).unwrap();
        std::fs::write(self.root.join(path), bytes).unwrap();
    }

    pub fn sources(&self) -> Sources {
        Sources::new(&self.root, self.files().map(|(path, _)| path.to_owned()).collect())
    }

    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.sample
            .files
            .iter()
            .map(|(path, text)| (path.as_str(), text.as_str()))
            .filter(|(path, _)| !path.starts_with(".venv"))
    }

    pub fn try_facts(&self) -> Result<Facts> {
        let (sources, layers) = (&self.sources(), &BTreeSet::from(Layer::FROM_SOURCE));
        let request = Request {
            sources,
            layers,
            path_roots: None,
            offline: true,
            shared_cache: None,
            workspace_cache: None,
            progress: &|_| {},
        };
        let mut facts =
            Sharded::unpacked(&request, |store| cfdb_python::extract_shards(&request, store))?.facts;
        facts.canonicalize();
        assert_eq!(facts.violations(), [""; 0]);
        Ok(facts)
    }

    /// They must account for every name.
    pub fn facts(&self) -> Facts {
        let facts = self.try_facts().unwrap();
        let left: Vec<String> =
            leftovers(&facts, self.files()).iter().map(|it| format!("{} {}", it.place, it.name)).collect();
        assert_eq!(left, [""; 0]);
        facts
    }
}

/// Each line that ends in `#> …` must have exactly those sites, from left to right. A site is its callees with `|`
/// between them, after `&` if it is a value. `?` follows one that is unbound, and `-` is one that is neither.
#[track_caller]
pub fn check_calls(text: &str) {
    let workspace = Workspace::new(text);
    let (facts, mut wrong) = (workspace.facts(), Vec::new());
    for (path, text) in workspace.files() {
        for (line, expected) in
            (1..).zip(text.lines()).filter_map(|(line, text)| Some((line, text.split_once("#>")?.1.trim())))
        {
            let mut sites = Vec::from_iter(
                facts
                    .nodes_of(Label::CALL_SITE)
                    .filter(|it| it.get(key::FILE) == path && it.get(key::LINE) == line),
            );
            sites.sort_by_key(|site| site.get(key::COL));
            let found = Vec::from_iter(sites.into_iter().map(|site| describe(&facts, site))).join(" ");
            wrong.extend((found != expected).then(|| format!("{path}:{line}: `{found}`, not `{expected}`")));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn describe(facts: &Facts, site: &Node) -> String {
    let callees = targets(facts, site.id, EdgeLabel::CALLS).join("|").replace("builtins.", "");
    let (before, after) = (
        if site.get(key::KIND) == "fn_ptr" { "&" } else { "" },
        if site.get(key::UNBOUND).is_empty() { "" } else { "?" },
    );
    Some(format!("{before}{callees}{after}")).filter(|it| !it.is_empty()).unwrap_or_else(|| "-".to_owned())
}

/// The sorted qnames, or else names, at the ends of a node's edges.
pub fn targets(facts: &Facts, from: Id, label: EdgeLabel) -> Vec<String> {
    let nodes: BTreeMap<Id, &Node> = facts.by_id();
    let ends = facts.edges_of(label).filter(|edge| edge.src == from).map(|edge| nodes[&edge.dst]);
    let names =
        ends.map(|node| node.str(if node.get(key::QNAME).is_empty() { "name" } else { "qname" }).to_owned());
    Vec::from_iter(BTreeSet::from_iter(names))
}

#[track_caller]
pub fn named<'f>(facts: &'f Facts, qname: &str) -> &'f Node {
    facts
        .nodes
        .iter()
        .find(|node| node.get(key::QNAME) == qname)
        .unwrap_or_else(|| panic!("no node is `{qname}`"))
}

/// Some attributes of each node of a label, with spaces between them, sorted.
pub fn rows(facts: &Facts, label: Label, attributes: &[&str]) -> Vec<String> {
    let mut rows =
        Vec::from_iter(facts.nodes_of(label).map(|node| {
            Vec::from_iter(attributes.iter().map(|it| node.str(it))).join(" ").trim().to_owned()
        }));
    rows.sort();
    rows
}
