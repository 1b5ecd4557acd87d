//! Facts indexed for walking.

use std::cell::OnceCell;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Index;

use cfdb_core::schema::ItemKind;
use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Node, key};
use rustc_hash::FxHashMap;

/// A node's place in a [`Graph`]. Places follow ids, so they do not depend on the order of the facts.
pub(crate) type At = usize;

pub(crate) struct Graph<'a> {
    pub facts: &'a Facts,
    nodes: Vec<&'a Node>,
    places: FxHashMap<Id, At>,
    by_label: BTreeMap<L, Vec<At>>,
    edges: BTreeMap<E, Edges>,
}

#[derive(Default)]
struct Edges {
    ends: Vec<(Id, Id)>,
    forward: OnceCell<Links>,
    backward: OnceCell<Links>,
}

/// Directed links between places.
pub(crate) struct Links {
    starts: Vec<u32>,
    targets: Vec<At>,
}

impl<'a> Graph<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        let mut nodes: Vec<&Node> = facts.nodes.iter().collect();
        nodes.sort_by_key(|node| node.id);
        let places = nodes.iter().enumerate().map(|(at, node)| (node.id, at)).collect();
        let mut by_label = BTreeMap::<L, Vec<At>>::new();
        for (at, node) in nodes.iter().enumerate() {
            by_label.entry(node.label).or_default().push(at);
        }
        let mut edges = BTreeMap::<E, Edges>::new();
        for run in facts.edges.chunk_by(|a, b| a.label == b.label) {
            edges.entry(run[0].label).or_default().ends.extend(run.iter().map(|edge| (edge.src, edge.dst)));
        }
        Self { facts, nodes, places, by_label, edges }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn place(&self, id: Id) -> Option<At> {
        self.places.get(&id).copied()
    }

    pub fn node(&self, at: At) -> &'a Node {
        self.nodes[at]
    }

    pub fn all(&self, label: L) -> impl Iterator<Item = At> {
        self.by_label.get(&label).into_iter().flatten().copied()
    }

    /// The nodes of a label that belong to the workspace.
    pub fn own(&self, label: L) -> impl Iterator<Item = At> {
        self.all(label).filter(|&at| !self[at].get(key::IS_EXTERN))
    }

    /// The ends of the edges that leave a node.
    pub fn out(&self, at: At, label: E) -> impl Iterator<Item = At> {
        let links = self
            .edges
            .get(&label)
            .map(|edges| edges.forward.get_or_init(|| Links::new(self.len(), self.pairs(label).collect())));
        links.into_iter().flat_map(move |links| links.from(at))
    }

    /// The starts of the edges that arrive at a node.
    pub fn sources(&self, at: At, label: E) -> impl Iterator<Item = At> {
        let links = self.edges.get(&label).map(|edges| {
            let reversed = || self.pairs(label).map(|(from, to)| (to, from)).collect();
            edges.backward.get_or_init(|| Links::new(self.len(), reversed()))
        });
        links.into_iter().flat_map(move |links| links.from(at))
    }

    /// Every edge of a label, in the order of the facts.
    pub fn pairs(&self, label: E) -> impl Iterator<Item = (At, At)> {
        let ends = self.edges.get(&label).into_iter().flat_map(|edges| &edges.ends);
        ends.filter_map(|&(src, dst)| Some((self.place(src)?, self.place(dst)?)))
    }

    pub fn kind(&self, at: At) -> &'a str {
        self.nodes[at].get(key::KIND)
    }

    pub fn name(&self, at: At) -> &'a str {
        self.nodes[at].get(key::NAME)
    }

    pub fn qname(&self, at: At) -> &'a str {
        self.nodes[at].get(key::QNAME)
    }

    pub fn is_function(&self, at: At) -> bool {
        matches!(ItemKind::of(&self[at]), Some(ItemKind::Fn | ItemKind::Method))
    }

    /// It is a type with fields or variants.
    pub fn is_data_type(&self, at: At) -> bool {
        use ItemKind::{Class, Enum, Interface, Struct, Union};
        matches!(ItemKind::of(&self[at]), Some(Struct | Enum | Union | Class | Interface))
    }

    /// It belongs to the workspace and is compiled outside tests.
    pub fn is_production(&self, at: At) -> bool {
        !self[at].get(key::IS_EXTERN) && !self[at].get(key::IS_TEST)
    }

    /// The type, trait, class or interface that a method belongs to.
    pub fn owner(&self, method: At) -> Option<At> {
        self.sources(method, E::HAS_METHOD).find(|&owner| self.kind(owner) != ItemKind::Impl)
    }

    /// The traits and interfaces whose method this one implements.
    pub fn implemented_traits(&self, method: At) -> impl Iterator<Item = At> {
        let impls = self.sources(method, E::HAS_METHOD).filter(|&owner| self.kind(owner) == ItemKind::Impl);
        let declarations = self.sources(method, E::DISPATCHES_TO).filter_map(|declared| self.owner(declared));
        impls.flat_map(|block| self.out(block, E::IMPLEMENTS)).chain(declarations)
    }

    /// A type's fields and variants.
    pub fn members(&self, at: At) -> impl Iterator<Item = At> {
        self.out(at, E::HAS_FIELD).chain(self.out(at, E::HAS_VARIANT))
    }

    /// A function's parameters without its receiver.
    pub fn params(&self, function: At) -> impl Iterator<Item = At> {
        self.out(function, E::HAS_PARAM).filter(|&param| !self[param].get(key::IS_RECEIVER))
    }

    /// The entry points that are not tests.
    pub fn entries(&self) -> impl Iterator<Item = At> {
        self.all(L::ENTRY_POINT).filter(|&at| self.kind(at) != "test" && !self[at].get(key::IS_TEST))
    }

    /// `file:line`.
    pub fn location(&self, at: At) -> String {
        format!("{}:{}", self[at].get(key::FILE), self[at].get(key::LINE))
    }

    /// The start of a set of attributes to add to a node.
    pub fn patch(&self, at: At) -> Node {
        Node::patch(self[at].label, self[at].id)
    }

    /// `node`, placed where another is.
    pub fn placed(&self, node: Node, at: At) -> Node {
        let other = &self[at];
        node.and(key::FILE, other.get(key::FILE))
            .and(key::LINE, other.get(key::LINE))
            .and(key::COL, other.get(key::COL))
    }
}

impl Index<At> for Graph<'_> {
    type Output = Node;

    fn index(&self, at: At) -> &Node {
        self.nodes[at]
    }
}

impl Links {
    /// `size` is one more than the greatest place.
    pub fn new(size: usize, mut pairs: Vec<(At, At)>) -> Self {
        pairs.sort();
        pairs.dedup();
        let mut starts = vec![0; size + 1];
        for &(from, _) in &pairs {
            starts[from + 1] += 1;
        }
        for at in 0..size {
            starts[at + 1] += starts[at];
        }
        Self { starts, targets: pairs.into_iter().map(|(_, to)| to).collect() }
    }

    pub fn from(&self, at: At) -> impl Iterator<Item = At> + use<'_> {
        self.targets[self.starts[at] as usize..self.starts[at + 1] as usize].iter().copied()
    }

    /// The roots and everything that links lead to from them, nearest first.
    pub fn reach(&self, roots: impl IntoIterator<Item = At>) -> Vec<At> {
        let mut seen = vec![false; self.starts.len()];
        let mut queue: VecDeque<At> = roots.into_iter().collect();
        let mut found = Vec::new();
        while let Some(at) = queue.pop_front() {
            if !std::mem::replace(&mut seen[at], true) {
                found.push(at);
                queue.extend(self.from(at).filter(|&next| !seen[next]));
            }
        }
        found
    }

    /// [`Links::reach`] as one flag per place.
    pub fn mark(&self, roots: impl IntoIterator<Item = At>) -> Vec<bool> {
        let mut marks = vec![false; self.starts.len()];
        for at in self.reach(roots) {
            marks[at] = true;
        }
        marks
    }
}
