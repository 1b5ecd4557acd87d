//! The items and calls in a JSONL dump.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result};
use serde_json::Value;

#[derive(Default)]
pub struct Graph {
    pub items: Vec<Item>,
    /// Sorted by place.
    pub sites: Vec<Site>,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: String,
    pub line: u64,
    pub col: u64,
}

pub struct Item {
    pub place: Place,
    pub qname: String,
    pub paths: Vec<String>,
    pub name: String,
    pub kind: String,
    pub package: String,
    pub expanded_from: String,
    pub is_extern: bool,
    pub is_test: bool,
    /// For an implementation of a trait's method, that method's index.
    pub declaration: Option<usize>,
}

pub struct Site {
    pub place: Place,
    pub kind: String,
    pub name: String,
    pub receiver_type: String,
    pub expanded_from: String,
    pub is_indirect: bool,
    pub is_test: bool,
    /// Indices into the items.
    pub owner: Option<usize>,
    pub callees: Vec<usize>,
}

impl Graph {
    /// Reads facts whose nodes come before their edges.
    pub fn parse(jsonl: &str) -> Result<Self> {
        let wanted = ["Item", "CallSite", "CALLS", "INVOKES_AT", "DISPATCHES_TO"];
        let label = |line: &'_ str| {
            line.split_once("\"label\":\"").and_then(|(_, rest)| {
                wanted
                    .iter()
                    .copied()
                    .find(|label| rest.strip_prefix(label).is_some_and(|end| end.starts_with('"')))
            })
        };
        let mut graph = Self::default();
        let (mut items, mut sites) = (BTreeMap::new(), BTreeMap::new());
        for (label, line) in jsonl.lines().filter_map(|line| Some((label(line)?, line))) {
            let fact: Value = line.parse().with_context(|| format!("not a fact: {line}"))?;
            let end =
                |indices: &BTreeMap<String, usize>, end: &str| indices.get(fact[end].as_str()?).copied();
            match label {
                "Item" => {
                    items.insert(text(&fact["id"]), graph.items.len());
                    graph.items.push(Item::new(&fact["props"]));
                }
                // No compiler's output that the facts are compared with has implicit calls.
                "CallSite" if fact["props"]["kind"] == "implicit" => {}
                "CallSite" => {
                    sites.insert(text(&fact["id"]), graph.sites.len());
                    graph.sites.push(Site::new(&fact["props"]));
                }
                "CALLS" => {
                    if let Some(site) = end(&sites, "src") {
                        graph.sites[site].callees.extend(end(&items, "dst"));
                    }
                }
                "INVOKES_AT" => {
                    if let Some(site) = end(&sites, "dst") {
                        graph.sites[site].owner = end(&items, "src");
                    }
                }
                _ => {
                    if let Some(method) = end(&items, "dst") {
                        graph.items[method].declaration = end(&items, "src");
                    }
                }
            }
        }
        graph.sites.sort_by(|a, b| a.place.cmp(&b.place));
        Ok(graph)
    }

    /// The sites from `start` to `end`, both included.
    pub fn sites_between(&self, start: &Place, end: &Place) -> &[Site] {
        let from = self.sites.partition_point(|site| site.place < *start);
        &self.sites[from..self.sites.partition_point(|site| site.place <= *end).max(from)]
    }

    pub fn callee_names(&self, site: &Site) -> String {
        site.callees.iter().map(|&callee| self.items[callee].qname.as_str()).collect::<Vec<_>>().join(" | ")
    }
}

impl Item {
    /// Whether a path names it, or the trait's method that it implements.
    pub fn is_named(&self, path: &str, graph: &Graph) -> bool {
        self.qname == path
            || self.paths.iter().any(|other| other == path)
            || self.declaration.is_some_and(|declaration| graph.items[declaration].is_named(path, graph))
    }

    fn new(props: &Value) -> Self {
        Self {
            place: Place::new(props),
            qname: text(&props["qname"]),
            paths: props["paths"].as_array().into_iter().flatten().map(text).collect(),
            name: text(&props["name"]),
            kind: text(&props["kind"]),
            package: text(&props["crate"]),
            expanded_from: text(&props["expanded_from"]),
            is_extern: props["is_extern"] == true,
            is_test: props["is_test"] == true,
            declaration: None,
        }
    }
}

impl Site {
    fn new(props: &Value) -> Self {
        Self {
            place: Place::new(props),
            kind: text(&props["kind"]),
            name: text(&props["callee_name"]),
            receiver_type: text(&props["receiver_type"]),
            expanded_from: text(&props["expanded_from"]),
            is_indirect: props["is_indirect"] == true,
            is_test: props["is_test"] == true,
            owner: None,
            callees: Vec::new(),
        }
    }
}

impl Place {
    fn new(props: &Value) -> Self {
        Self::of(&props["file"], &props["line"], &props["col"])
    }

    pub fn of(file: &Value, line: &Value, col: &Value) -> Self {
        Self { file: text(file), line: line.as_u64().unwrap_or(0), col: col.as_u64().unwrap_or(0) }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.col)
    }
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
