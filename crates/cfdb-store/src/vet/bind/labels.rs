//! Which labels the nodes and edges of a pattern can have, by the schema table alone.

use std::collections::BTreeSet;

use cfdb_core::{EdgeLabel, Label, Layer, schema};

use crate::vet::syntax::{Direction, Hops, Pair};
use crate::vet::types::Labels;

/// The extractors' layers, and those that a query names by something that only they have. Keeping
/// to them, a pattern without labels starts no pass, and ignores whatever else is loaded.
pub(super) fn visible_layers(mentions: &BTreeSet<String>) -> BTreeSet<Layer> {
    let table = schema::table();
    let is_named = |name: &str| mentions.contains(&name.to_lowercase());
    let mut layers = BTreeSet::from(Layer::EXTRACTED);
    layers.extend(table.nodes.iter().filter(|node| is_named(node.label.as_str())).map(|node| node.layer));
    for edge in table.edges.iter().filter(|edge| is_named(edge.label.as_str())) {
        if !edge.pairs.iter().any(|pair| Layer::EXTRACTED.contains(&pair.layer)) {
            let ends =
                edge.pairs.iter().flat_map(|pair| [pair.from, pair.to]).filter_map(|end| table.node(end));
            layers.extend(ends.map(|node| node.layer).chain(edge.pairs.iter().map(|pair| pair.layer)));
        }
    }
    let is_known =
        |name| table.nodes.iter().any(|n| layers.contains(&n.layer) && n.attribute(name).is_some());
    let owners =
        table.nodes.iter().filter(|n| n.attributes.iter().any(|a| is_named(a.name) && !is_known(a.name)));
    // An attribute such as `score` is no reason to run a model.
    let owners: Vec<Layer> = owners.map(|node| node.layer).filter(|layer| !layer.rests_on_model()).collect();
    layers.extend(owners);
    layers
}

pub(super) fn in_layers(layers: &BTreeSet<Layer>) -> Labels {
    schema::table().nodes.iter().filter(|node| layers.contains(&node.layer)).map(|node| node.label).collect()
}

/// The pairs of these edges, or of all edges if none is named, in the layers that pass the test.
pub(super) fn pairs_of(edges: &[EdgeLabel], is_visible: impl Fn(Layer) -> bool) -> Vec<Pair> {
    let edges = schema::table().edges.iter().filter(|edge| edges.is_empty() || edges.contains(&edge.label));
    let pairs = edges.flat_map(|edge| edge.pairs.iter().map(move |pair| (edge.label, pair)));
    pairs
        .filter(|(_, pair)| is_visible(pair.layer))
        .map(|(label, pair)| (label, pair.from, pair.to))
        .collect()
}

/// What is left of an edge's pairs, and of the labels on each side, once they must agree.
#[derive(Default)]
pub(super) struct Fit {
    pub pairs: BTreeSet<Pair>,
    pub left: Labels,
    pub right: Labels,
}

pub(super) fn fit(
    pairs: &[Pair],
    direction: Direction,
    hops: Option<&Hops>,
    left: &Labels,
    right: &Labels,
) -> Fit {
    // Each way to cross the edge from left to right.
    let mut steps: Vec<(Pair, Label, Label)> = Vec::new();
    for &pair in pairs {
        steps.extend((direction != Direction::Left).then_some((pair, pair.1, pair.2)));
        steps.extend((direction != Direction::Right).then_some((pair, pair.2, pair.1)));
    }
    let (mut starts, mut ends) = (left.clone(), right.clone());
    while hops.is_some() {
        let before = starts.len() + ends.len();
        for (_, from, to) in &steps {
            if starts.contains(from) {
                starts.insert(*to);
            }
            if ends.contains(to) {
                ends.insert(*from);
            }
        }
        if starts.len() + ends.len() == before {
            break;
        }
    }
    steps.retain(|(_, from, to)| starts.contains(from) && ends.contains(to));

    let mut fit = Fit {
        pairs: steps.iter().map(|step| step.0).collect(),
        left: left & &steps.iter().map(|step| step.1).collect(),
        right: right & &steps.iter().map(|step| step.2).collect(),
    };
    if hops.is_some_and(|hops| hops.min == 0) {
        fit.left.extend(left & right);
        fit.right.extend(left & right);
        if fit.pairs.is_empty() && !fit.left.is_empty() {
            // It can still match with no hop at all; the engine then wants some table to look in.
            fit.pairs.extend(pairs.first());
        }
    }
    fit
}

/// As a reader would say it: `Item`, `Item or Field`, `any node`.
pub(super) fn describe(labels: &Labels) -> String {
    if labels.len() > 6 {
        return "any node".to_owned();
    }
    labels.iter().map(|label| label.as_str()).collect::<Vec<_>>().join(" or ")
}
