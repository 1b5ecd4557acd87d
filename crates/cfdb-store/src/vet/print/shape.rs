//! Tells which patterns the engine may walk in an order that loses rows.
//!
//! From a node with a filter, the engine follows edge after edge without a join. If it takes one
//! branch of a fork, turns to another, and then goes on along the first, it goes on only once.
//! Also tells which patterns take it long to plan.

use std::collections::BTreeSet;

use super::reach::free_variables;
use crate::vet::limits;
use crate::vet::syntax::{EdgePattern, Kind, Match, Op, VarId};
use crate::vet::types::Ty;

/// Clauses with more connected sets of edges than this are planned apart.
const QUICK_EDGE_SETS: usize = 100;

/// The single edges that the engine plans together.
#[derive(Clone, Default)]
pub(super) struct Shape {
    /// The ends of each. `None` is a stand-in that no other edge shares.
    links: Vec<[Option<VarId>; 2]>,
    /// The ends of the repeated edges that it plans with them.
    walks: Vec<[Option<VarId>; 2]>,
    /// The nodes from which such a walk can start.
    filtered: BTreeSet<VarId>,
    /// Nodes from earlier clauses, which it neither starts from nor passes.
    settled: BTreeSet<VarId>,
    has_clauses: bool,
}

impl Shape {
    pub(super) fn after(known: &BTreeSet<VarId>) -> Self {
        Self { settled: known.clone(), ..Self::default() }
    }

    pub(super) fn add_filters(&mut self, inner: &Match, is_dependent: bool) {
        for condition in &inner.conditions {
            match free_variables(condition) {
                Some(read) if !condition.any(|part| part.ty == Ty::Edge) => {
                    if let [only] = Vec::from_iter(read)[..] {
                        self.filtered.insert(only);
                        // In a subquery or an `OPTIONAL MATCH`, the engine looks such a node up anew.
                        if is_dependent && condition.kind == Kind::Op(Op::Eq) {
                            self.settled.remove(&only);
                        }
                    }
                }
                Some(_) => self.filtered.extend(inner.nodes().map(|node| node.variable.id)),
                // The engine joins a subquery, unless that is written out as a plain condition.
                None => condition.walk(&mut |part| {
                    let has_no_edge =
                        |nested: &&Match| !nested.paths.iter().flat_map(|path| &path.edges).any(is_single);
                    let nodes = part.subquery().filter(has_no_edge).into_iter().flat_map(Match::nodes);
                    self.filtered.extend(nodes.map(|node| node.variable.id));
                }),
            }
        }
        // These nodes get a condition in place of an edge.
        for path in &inner.paths {
            for (edge, ends) in path.edges.iter().zip(path.nodes.windows(2)) {
                if !is_single(edge) {
                    self.filtered.extend(ends.iter().map(|end| end.variable.id));
                }
            }
        }
    }

    /// Adds a whole `MATCH`.
    pub(super) fn merge(&mut self, inner: &Match) {
        self.has_clauses = true;
        self.add_filters(inner, false);
        for path in &inner.paths {
            for (edge, ends) in path.edges.iter().zip(path.nodes.windows(2)) {
                if is_single(edge) {
                    self.links.push([Some(ends[0].variable.id), Some(ends[1].variable.id)]);
                } else {
                    self.add_walk(ends[0].variable.id, ends[1].variable.id);
                }
            }
        }
    }

    /// Adds an edge if that keeps the shape sound, and tells whether it did.
    pub(super) fn try_link(&mut self, ends: [Option<VarId>; 2]) -> bool {
        self.links.push(ends);
        let is_sound = self.is_sound();
        if !is_sound {
            self.links.pop();
        }
        is_sound
    }

    /// Adds an edge, and tells which of its ends must be stand-ins.
    pub(super) fn cut(&mut self, left: VarId, right: VarId) -> [bool; 2] {
        let mut cuts = [[false, false], [true, false], [false, true]].into_iter();
        cuts.find(|cut| self.try_link([(!cut[0]).then_some(left), (!cut[1]).then_some(right)]))
            .unwrap_or([true, true])
    }

    /// Whether these patterns must be kept apart from the clauses that it holds.
    pub(super) fn clashes_with(&self, patterns: &[&Match]) -> bool {
        let mut together = self.clone();
        patterns.iter().for_each(|inner| together.merge(inner));
        self.has_clauses && (!together.is_sound() || together.edge_sets() > QUICK_EDGE_SETS)
    }

    pub(super) fn add_walk(&mut self, left: VarId, right: VarId) {
        self.walks.push([Some(left), Some(right)]);
    }

    /// How many connected sets of up to seven edges it has. The count stops once it is past the limit.
    pub(super) fn edge_sets(&self) -> usize {
        let edges = [&self.links[..], &self.walks].concat();
        let meet = |a: usize, b: usize| edges[a].iter().any(|end| end.is_some() && edges[b].contains(end));
        let (mut sets, mut count) = (BTreeSet::from([BTreeSet::new()]), 0);
        for _ in 0..7 {
            let grown = sets.iter().flat_map(|set: &BTreeSet<usize>| {
                let is_next = move |new: &usize| {
                    !set.contains(new) && (set.is_empty() || set.iter().any(|old| meet(*old, *new)))
                };
                (0..edges.len()).filter(is_next).map(move |new| set | &BTreeSet::from([new]))
            });
            sets = grown.collect();
            count += sets.len();
            if count > limits::EDGE_SETS {
                break;
            }
        }
        count
    }

    fn is_sound(&self) -> bool {
        let goes_on = |node: &VarId| !self.settled.contains(node) && self.neighbours(*node).count() > 1;
        !self.links.iter().flatten().flatten().any(|node| {
            let forks = self.filtered.contains(node) || self.neighbours(*node).count() > 2;
            forks && goes_on(node) && self.neighbours(*node).flatten().any(|next| goes_on(&next))
        })
    }

    fn neighbours(&self, node: VarId) -> impl Iterator<Item = Option<VarId>> {
        let ways = self.links.iter().flat_map(|&[a, b]| [(a, b), (b, a)]);
        ways.filter(move |&(near, far)| near == Some(node) && far != near).map(|(_, far)| far)
    }
}

pub(super) fn is_single(edge: &EdgePattern) -> bool {
    edge.hops.is_none() && !edge.pairs.is_empty()
}
