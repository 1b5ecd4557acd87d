//! Finds copies: functions of one shape, and types and functions that are alike under other names.

pub(crate) mod functions;
mod types;

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{EdgeLabel as E, Label as L, Layer, Node, Result, key};

use crate::graph::{At, Graph};
use crate::words::{distinct, rounded};
use crate::{Ask, Output, Pass, Project, no_questions};

pub(crate) const PASS: Pass = Pass {
    layer: Layer::Quality,
    reads: &[Layer::Metrics, Layer::References],
    numerous: &[L::PARAM, L::CALL_SITE, L::REFERENCE],
    inputs,
    questions: no_questions,
    derive,
};

const MIN_SCORE: f64 = 0.5;

/// Up to this many holders of a feature are each compared with each other.
const MAX_GROUP: usize = 12;

/// How two items compare. The schema table describes the signals.
#[derive(Default)]
struct Similarity {
    score: f64,
    fields: f64,
    signature: f64,
    neighbours: f64,
    conversions: f64,
    same_shape: bool,
    is_linked: bool,
}

fn inputs(project: &Project) -> Result<Vec<String>> {
    Ok(vec![project.settings.min_duplicate_tokens.to_string()])
}

fn derive(graph: &Graph, project: &Project, _: Ask) -> Result<Output> {
    let mut out = Output::default();
    let items = written_items(graph);

    let min_tokens = i64::from(project.settings.min_duplicate_tokens.max(1));
    let bodies: Vec<At> =
        items.iter().copied().filter(|&item| graph[item].get(key::TOKEN_COUNT) >= min_tokens).collect();
    let mut by_shape = BTreeMap::<&str, Vec<At>>::new();
    for &item in &bodies {
        by_shape.entry(graph.node(item).get(key::SHAPE_HASH)).or_default().push(item);
    }
    for (shape, cluster) in by_shape {
        if distinct(cluster.iter().map(|&item| graph.qname(item))).len() > 1 {
            out.facts
                .nodes
                .extend(cluster.iter().map(|&item| graph.patch(item).and(key::DUP_CLUSTER_ID, shape)));
        }
    }

    let functions = functions::compare(graph, bodies.into_iter().filter(|&item| graph.is_function(item)));
    let types = types::compare(graph, items.into_iter().filter(|&item| graph.is_data_type(item)));
    for (a, b, similarity) in functions.into_iter().chain(types) {
        // Twins under different `cfg`s are one definition.
        if similarity.score >= MIN_SCORE && graph.qname(a) != graph.qname(b) {
            let id = out.facts.add(similarity.node(&graph[a], &graph[b]));
            out.facts.link(id, E::PAIRS, graph[a].id);
            out.facts.link(id, E::PAIRS, graph[b].id);
        }
    }
    Ok(out)
}

/// The workspace's items that no macro made, by qname.
pub(crate) fn written_items(graph: &Graph) -> Vec<At> {
    // A symbolic link to a file that is read anyway is no copy of it.
    let paths = BTreeSet::from_iter(graph.all(L::FILE).map(|file| graph.node(file).get(key::PATH)));
    let links =
        graph.all(L::FILE).map(|file| graph.node(file)).filter(|it| paths.contains(it.get(key::LINKS_TO)));
    let links = BTreeSet::from_iter(links.map(|file| file.get(key::PATH)));
    let is_written = |&item: &At| {
        graph[item].get(key::EXPANDED_FROM).is_empty() && !links.contains(graph[item].get(key::FILE))
    };
    let mut items: Vec<At> = graph.own(L::ITEM).filter(is_written).collect();
    items.sort_by_key(|&item| graph.qname(item));
    items
}

impl Similarity {
    fn node(&self, a: &Node, b: &Node) -> Node {
        Node::new(L::SIMILARITY, a.id.child(&["similarity", &b.id.to_string()]))
            .and(key::SCORE, rounded(self.score))
            .and(key::FIELDS, self.fields)
            .and(key::SIGNATURE_OVERLAP, self.signature)
            .and(key::NEIGHBOURS, self.neighbours)
            .and(key::CONVERSIONS, self.conversions)
            .and(key::SAME_SHAPE, self.same_shape)
            .and(key::IS_LINKED, self.is_linked)
    }
}

/// Proposes pairs from the features that they share, so that the work grows with the number of
/// items and not with its square.
struct Candidates<F> {
    /// Whole descriptions, such as a body's shape: every holder is paired with at least one other.
    exact: BTreeMap<F, Vec<usize>>,
    /// Parts of descriptions, such as a field's name: a common one proposes nothing.
    partial: BTreeMap<F, Vec<usize>>,
}

impl<F: Ord> Candidates<F> {
    fn new() -> Self {
        Self { exact: BTreeMap::new(), partial: BTreeMap::new() }
    }

    fn add(
        &mut self,
        holder: usize,
        exact: impl IntoIterator<Item = F>,
        partial: impl IntoIterator<Item = F>,
    ) {
        for feature in exact {
            self.exact.entry(feature).or_default().push(holder);
        }
        for feature in distinct(partial) {
            self.partial.entry(feature).or_default().push(holder);
        }
    }

    fn pairs(&self) -> BTreeSet<(usize, usize)> {
        let mut pairs = BTreeSet::new();
        for group in self.exact.values().chain(self.partial.values()).filter(|group| group.len() <= MAX_GROUP)
        {
            for (at, &a) in group.iter().enumerate() {
                pairs.extend(group[at + 1..].iter().map(|&b| (a, b)));
            }
        }
        for group in self.exact.values().filter(|group| group.len() > MAX_GROUP) {
            pairs.extend(group.windows(2).map(|pair| (pair[0], pair[1])));
        }
        pairs
    }
}
