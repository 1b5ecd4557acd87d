//! A fixture is one string. `//- path` starts a file; text before the first is `src/lib.rs` of a
//! package `app`. `//- name: dependency, …` starts the `lib.rs` of a package that `app` depends on,
//! outside the workspace.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::extract::{Extraction, Request};
use cfdb_core::{EdgeLabel, Facts, Label, Layer, Node, Result, Sources};
use tempfile::TempDir;

pub struct Workspace {
    pub root: Utf8PathBuf,
    folder: TempDir,
}

impl Workspace {
    pub fn new(fixture: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let workspace = Self { root: Utf8Path::from_path(folder.path()).unwrap().join("app"), folder };
        let manifest = |name: &str, dependencies: &[&str]| {
            let lines = dependencies.iter().map(|other| format!("{other} = {{ path = \"../{other}\" }}\n"));
            format!(
                "[package]\nname = \"{name}\"\nedition = \"2024\"\n[dependencies]\n{}",
                lines.collect::<String>()
            )
        };
        let (fixture, mut dependencies) = (format!("\n{fixture}"), Vec::new());
        let mut files = fixture.split("\n//- ");
        workspace.write("src/lib.rs", files.next().unwrap().trim_start_matches('\n'));
        for (header, text) in files.map(|file| file.split_once('\n').unwrap()) {
            let Some((name, below)) = header.split_once(':') else {
                workspace.write(header, text);
                continue;
            };
            let below: Vec<&str> = below.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
            workspace.write(&format!("../{name}/Cargo.toml"), manifest(name, &below));
            workspace.write(&format!("../{name}/src/lib.rs"), text);
            dependencies.push(name);
        }
        if !workspace.root.join("Cargo.toml").exists() {
            workspace.write("Cargo.toml", manifest("app", &dependencies));
        }
        workspace
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn cache(&self) -> Utf8PathBuf {
        Utf8Path::from_path(self.folder.path()).unwrap().join("cache")
    }

    pub fn facts(&self) -> Facts {
        extract(&self.root, &Layer::FROM_SOURCE, &[], None).unwrap().facts
    }
}

/// Fails if the facts depart from the schema table, or if two nodes share an id by accident.
pub fn extract(
    root: &Utf8Path,
    layers: &[Layer],
    roots: &[&str],
    cache: Option<&Utf8Path>,
) -> Result<Extraction> {
    let mut extraction = cfdb_rust::extract(&Request {
        sources: &Sources::new(root, source_files(root)),
        layers: &layers.iter().copied().collect(),
        path_roots: Some(&roots.iter().map(|root| root.to_string()).collect()),
        offline: root.starts_with(std::env::temp_dir().to_str().unwrap()),
        shared_cache: cache,
        workspace_cache: cache,
        progress: &|_| {},
    })?;
    let mut whole = BTreeMap::new();
    for node in extraction.facts.nodes.iter().filter(|node| node.props.get("crate").is_some()) {
        assert_eq!(*whole.entry(node.id).or_insert(node), node);
    }
    extraction.facts.canonicalize();
    assert_eq!(extraction.facts.violations(), Vec::<String>::new());
    Ok(extraction)
}

/// The Rust files and manifests below a folder, relative to it.
pub fn source_files(folder: &Utf8Path) -> Vec<String> {
    let mut found = Vec::new();
    for entry in folder.read_dir_utf8().unwrap().map(|entry| entry.unwrap()) {
        let name = entry.file_name();
        if entry.path().is_dir() && name != "target" {
            found.extend(source_files(entry.path()).iter().map(|path| format!("{name}/{path}")));
        } else if name.ends_with(".rs") || name == "Cargo.toml" {
            found.push(name.to_owned());
        }
    }
    found
}

/// Each line that ends in `// calls a, b` must have sites that call exactly those qnames; `?` is an
/// unbound site and `*` an indirect one. Macros are left out unless one is listed, with its `!`, and
/// implicit calls always. There must be no gap.
#[track_caller]
pub fn check_calls(fixture: &str) -> Facts {
    check_calls_and_gaps(fixture, &[])
}

/// The same, with these gaps, as [`gaps`] gives them.
#[track_caller]
pub fn check_calls_and_gaps(fixture: &str, expected_gaps: &[&str]) -> Facts {
    let workspace = Workspace::new(fixture);
    let facts = workspace.facts();
    assert_eq!(gaps(&facts), expected_gaps);
    check_calls_in(&workspace, &facts);
    facts
}

/// The same for facts that are already there, whatever their gaps.
#[track_caller]
pub fn check_calls_in(workspace: &Workspace, facts: &Facts) {
    let (mut wrong, mut count) = (Vec::new(), 0);
    for file in facts.nodes_of(Label::FILE).map(|file| file.str("path")) {
        let text = std::fs::read_to_string(workspace.root.join(file)).unwrap();
        for (line, number) in text.lines().zip(1..) {
            let Some((_, marked)) = line.split_once("// calls") else { continue };
            let expected: BTreeSet<String> = marked
                .split(", ")
                .map(|name| name.trim().to_owned())
                .filter(|name| !name.is_empty())
                .collect();
            let sites = facts
                .nodes_of(Label::CALL_SITE)
                .filter(|site| site.str("file") == file && site.int("line") == number);
            let found: BTreeSet<String> =
                sites.flat_map(|site| callees(facts, site, marked.contains('!'))).collect();
            wrong.extend((found != expected).then(|| format!("{}\n    found {found:?}", line.trim())));
            count += 1;
        }
    }
    assert!(wrong.is_empty() && count > 0, "\n{}", wrong.join("\n"));
}

/// Each gap as `kind file:line-end_line names`, sorted.
pub fn gaps(facts: &Facts) -> Vec<String> {
    let describe = |gap: &Node| {
        let place = format!("{}:{}-{}", gap.str("file"), gap.int("line"), gap.int("end_line"));
        format!("{} {place} {}", gap.str("kind"), gap.list("names").join(" "))
    };
    let mut gaps = Vec::from_iter(facts.nodes_of(Label::GAP).map(describe));
    gaps.sort();
    gaps
}

/// Each line of `src/lib.rs` that ends in `// mark a; b` must have nodes of which `describe` gives exactly those.
#[track_caller]
pub fn check_marked(fixture: &str, mark: &str, describe: impl Fn(&Facts, &Node) -> Vec<String>) -> Facts {
    let (facts, mark) = (Workspace::new(fixture).facts(), format!("// {mark}"));
    let (mut wrong, mut count) = (Vec::new(), 0);
    for (line, number) in fixture.trim_start_matches('\n').lines().zip(1..) {
        let Some((_, marked)) = line.split_once(&mark) else { continue };
        let expected = marked.split(';').map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned);
        let is_here = |node: &&Node| node.str("file") == "src/lib.rs" && node.int("line") == number;
        let found =
            BTreeSet::from_iter(facts.nodes.iter().filter(is_here).flat_map(|it| describe(&facts, it)));
        wrong.extend((found != expected.collect()).then(|| format!("{}\n    found {found:?}", line.trim())));
        count += 1;
    }
    assert!(wrong.is_empty() && count > 0, "\n{}", wrong.join("\n"));
    facts
}

/// The qnames of what a node leads to by edges of a label.
pub fn targets(facts: &Facts, node: &Node, label: EdgeLabel) -> Vec<String> {
    let edges = facts.edges_of(label).filter(|edge| edge.src == node.id);
    let target = |id| facts.nodes.iter().find(|node| node.id == id).unwrap();
    edges.map(|edge| target(edge.dst).str("qname").to_owned()).collect()
}

/// The nodes of a label that are not external, each as its attributes joined by ` | `, sorted.
pub fn rows(facts: &Facts, label: Label, attributes: &[&str]) -> Vec<String> {
    let own = facts.nodes_of(label).filter(|node| !node.flag("is_extern"));
    let mut rows: Vec<String> = own.map(|node| row(node, attributes)).collect();
    rows.sort();
    rows
}

pub fn row(node: &Node, attributes: &[&str]) -> String {
    let text = |name: &&str| {
        let value = node.props.get(name).unwrap();
        value.as_str().map_or_else(|| serde_json::to_string(value).unwrap(), str::to_owned)
    };
    attributes.iter().map(text).collect::<Vec<_>>().join(" | ")
}

/// The edges of a label as `source -> target`, by qname or else by name, sorted.
pub fn edges(facts: &Facts, label: EdgeLabel) -> Vec<String> {
    let nodes = facts.by_id();
    let name = |id| {
        ["qname", "name", "callee_name", "text"]
            .map(|key| nodes[&id].str(key))
            .into_iter()
            .find(|it| !it.is_empty())
            .unwrap()
    };
    let mut edges: Vec<String> =
        facts.edges_of(label).map(|edge| format!("{} -> {}", name(edge.src), name(edge.dst))).collect();
    edges.sort();
    edges
}

pub fn item<'a>(facts: &'a Facts, qname: &str) -> &'a Node {
    facts
        .nodes_of(Label::ITEM)
        .find(|item| item.str("qname") == qname)
        .unwrap_or_else(|| panic!("no item {qname}"))
}

fn callees(facts: &Facts, site: &Node, with_macros: bool) -> Vec<String> {
    let qnames = targets(facts, site, EdgeLabel::CALLS).into_iter();
    match site.str("kind") {
        "implicit" => Vec::new(),
        "macro" => qnames.filter(|_| with_macros).map(|qname| format!("{qname}!")).collect(),
        _ if site.flag("is_indirect") => vec!["*".to_owned()],
        _ if !site.flag("callee_resolved") => vec!["?".to_owned()],
        _ => qnames.collect(),
    }
}
