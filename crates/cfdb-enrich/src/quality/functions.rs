//! Compares functions by their shape, their signature and what they use.

use cfdb_core::{EdgeLabel as E, key};

use super::{Candidates, Similarity};
use crate::graph::{At, Graph};
use crate::words::{distinct, overlap, sorted};

/// Bodies of different shapes are copies only if they use at least this many things, nearly all shared.
const MIN_NEIGHBOURS: usize = 6;

struct Profile<'a> {
    item: At,
    shape: &'a str,
    tokens: i64,
    names: Vec<&'a str>,
    types: Vec<&'a str>,
    /// By name, so that a copy that uses its own copies of helpers still matches.
    neighbours: Vec<&'a str>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Feature<'a> {
    Shape(&'a str),
    Body(&'a str),
    Neighbour(&'a str),
}

pub(super) fn compare(graph: &Graph, functions: impl Iterator<Item = At>) -> Vec<(At, At, Similarity)> {
    let profiles: Vec<Profile> = functions.map(|item| Profile::new(graph, item)).collect();
    let mut candidates = Candidates::new();
    for (at, profile) in profiles.iter().enumerate() {
        let exact =
            [Feature::Shape(profile.shape), Feature::Body(graph.node(profile.item).get(key::BODY_HASH))];
        let neighbours = profile.neighbours.iter().filter(|_| profile.neighbours.len() >= MIN_NEIGHBOURS);
        candidates.add(at, exact, neighbours.map(|name| Feature::Neighbour(name)));
    }
    let pairs = candidates.pairs().into_iter().map(|(a, b)| (&profiles[a], &profiles[b]));
    pairs.filter_map(|(a, b)| Some((a.item, b.item, similarity(graph, a, b)?))).collect()
}

impl<'a> Profile<'a> {
    fn new(graph: &Graph<'a>, item: At) -> Self {
        let node = graph.node(item);
        let types = graph.params(item).map(|param| graph.node(param).get(key::TYPE_NORMALIZED));
        let calls = graph.out(item, E::INVOKES_AT).map(|site| graph.node(site).get(key::CALLEE_NAME));
        let references = graph.out(item, E::REFERENCES_AT).filter(|&reference| {
            graph.kind(reference) != "type" && graph.out(reference, E::REFERS_TO).next().is_some()
        });
        Self {
            item,
            shape: node.get(key::SHAPE_HASH),
            tokens: node.get(key::TOKEN_COUNT),
            names: sorted(graph.params(item).map(|param| graph.name(param))),
            types: sorted(types.chain([node.get(key::RETURN_TYPE)])),
            neighbours: distinct(
                calls.chain(references.map(|at| graph.name(at))).filter(|&n| n != node.get(key::NAME)),
            ),
        }
    }
}

fn similarity(graph: &Graph, a: &Profile, b: &Profile) -> Option<Similarity> {
    let same_shape = a.shape == b.shape;
    let signature = overlap(&a.types, &b.types);
    let neighbours = if a.neighbours == b.neighbours { 1.0 } else { overlap(&a.neighbours, &b.neighbours) };
    let size = a.tokens.min(b.tokens) as f64 / a.tokens.max(b.tokens) as f64;
    let score = if same_shape {
        0.3 + 0.2 * signature + 0.5 * neighbours
    } else if neighbours >= 0.8 && size >= 0.8 {
        0.2 * signature + 0.7 * neighbours * size
    } else {
        return None;
    };
    let fields = overlap(&a.names, &b.names);
    let is_linked = is_linked(graph, a.item, b.item);
    Some(Similarity { score, fields, signature, neighbours, same_shape, is_linked, conversions: 0.0 })
}

pub(crate) fn is_linked(graph: &Graph, a: At, b: At) -> bool {
    let calls = |from, to| graph.out(from, E::CALLS).any(|callee| callee == to);
    let share_owner = graph.owner(a).is_some() && graph.owner(a) == graph.owner(b);
    let share_trait = graph.implemented_traits(a).any(|x| graph.implemented_traits(b).any(|y| x == y));
    calls(a, b) || calls(b, a) || share_owner || share_trait
}
