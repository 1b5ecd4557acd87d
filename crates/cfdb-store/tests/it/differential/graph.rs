//! A random graph on the real schema.

use std::collections::BTreeSet;

use cfdb_core::{EdgeLabel, Facts, Id, Label, Node, schema};
use fastrand::Rng;

const SIZES: [(Label, usize); 5] =
    [(Label::ITEM, 9), (Label::CALL_SITE, 6), (Label::FIELD, 4), (Label::VARIANT, 3), (Label::MODULE, 3)];

pub const WORDS: [&str; 4] = ["a", "ab", "b", "a name too long to be stored inline"];

pub struct Graph {
    pub facts: Facts,
    /// Ends are places in `facts.nodes`.
    pub edges: BTreeSet<(EdgeLabel, usize, usize)>,
    /// Each edge's label, with the labels of its ends.
    pub pairs: Vec<(EdgeLabel, Label, Label)>,
}

impl Graph {
    pub fn random(rng: &mut Rng) -> Self {
        let mut graph = Self { facts: Facts::default(), edges: BTreeSet::new(), pairs: Vec::new() };
        for (label, size) in SIZES {
            for _ in 0..size {
                let mut node =
                    Node::new(label, Id::of(&[&rng.u64(..).to_string()])).with("line", rng.u32(0..5));
                if label == Label::ITEM {
                    node.set(
                        "paths",
                        Vec::from_iter(WORDS.into_iter().filter(|_| rng.bool()).map(str::to_owned)),
                    );
                }
                if label != Label::CALL_SITE {
                    node.set("name", rng.choice(WORDS).unwrap());
                }
                graph.facts.add(node.with("crate", rng.choice(WORDS).unwrap()).with("is_test", rng.bool()));
            }
        }
        for edge in &schema::table().edges {
            for pair in edge.pairs.iter().filter(|pair| cfdb_core::Layer::EXTRACTED.contains(&pair.layer)) {
                let (from, to) = (graph.nodes(&[pair.from]), graph.nodes(&[pair.to]));
                if from.is_empty() || to.is_empty() {
                    continue;
                }
                graph.pairs.push((edge.label, pair.from, pair.to));
                for _ in 0..rng.usize(0..2 * from.len() + 3) {
                    let (from, to) = (*rng.choice(&from).unwrap(), *rng.choice(&to).unwrap());
                    graph.edges.insert((edge.label, from, to));
                    graph.facts.link(graph.facts.nodes[from].id, edge.label, graph.facts.nodes[to].id);
                }
            }
        }
        graph
    }

    /// A part of it, on which a seed gives the same queries.
    pub fn part(&self, facts: &Facts) -> Self {
        let place = |id| facts.nodes.iter().position(|node| node.id == id);
        let edges =
            facts.edges.iter().filter_map(|edge| Some((edge.label, place(edge.src)?, place(edge.dst)?)));
        Self { facts: facts.clone(), edges: edges.collect(), pairs: self.pairs.clone() }
    }

    /// The nodes with one of these labels; with no labels, all.
    pub fn nodes(&self, labels: &[Label]) -> Vec<usize> {
        let nodes = self.facts.nodes.iter().enumerate();
        nodes
            .filter(|(_, node)| labels.is_empty() || labels.contains(&node.label))
            .map(|(at, _)| at)
            .collect()
    }

    /// The far end of each edge from a node, and that edge.
    pub fn steps(&self, node: usize, labels: &[EdgeLabel], is_forward: bool) -> Vec<(usize, usize)> {
        let edges = self.edges.iter().enumerate().filter(|(_, edge)| labels.contains(&edge.0));
        let ends = edges.map(|(at, &(_, from, to))| if is_forward { (from, to, at) } else { (to, from, at) });
        ends.filter(|ends| ends.0 == node).map(|(_, far, at)| (far, at)).collect()
    }

    pub fn reached(&self, node: usize, labels: &[EdgeLabel], is_forward: bool) -> BTreeSet<usize> {
        let (mut found, mut open) = (BTreeSet::new(), vec![node]);
        while let Some(node) = open.pop() {
            open.extend(
                self.steps(node, labels, is_forward)
                    .into_iter()
                    .map(|step| step.0)
                    .filter(|&far| found.insert(far)),
            );
        }
        found
    }
}
