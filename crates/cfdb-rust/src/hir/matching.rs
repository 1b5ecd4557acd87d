//! Finds the default extractor's node for each of the helper's definitions.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use cfdb_core::schema::ItemKind;
use cfdb_core::{EdgeLabel, Facts, Id, Label, Node, key};

pub(super) type Place<'a> = (&'a str, i64, i64);

pub(super) fn place(node: &Node) -> Place<'_> {
    (node.get(key::FILE), node.get(key::LINE), node.get(key::COL))
}

/// One side's facts, indexed.
pub(super) struct Graph<'a> {
    pub facts: &'a Facts,
    pub nodes: BTreeMap<Id, &'a Node>,
    outgoing: BTreeMap<(Id, EdgeLabel), Vec<Id>>,
    incoming: BTreeMap<(Id, EdgeLabel), Vec<Id>>,
}

impl<'a> Graph<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        let (mut outgoing, mut incoming) = (BTreeMap::<_, Vec<Id>>::new(), BTreeMap::<_, Vec<Id>>::new());
        for edge in &facts.edges {
            outgoing.entry((edge.src, edge.label)).or_default().push(edge.dst);
            incoming.entry((edge.dst, edge.label)).or_default().push(edge.src);
        }
        Self { facts, nodes: facts.by_id(), outgoing, incoming }
    }

    pub fn targets(&self, node: Id, label: EdgeLabel) -> &[Id] {
        self.outgoing.get(&(node, label)).map_or(&[], Vec::as_slice)
    }

    pub fn sources(&self, node: Id, label: EdgeLabel) -> &[Id] {
        self.incoming.get(&(node, label)).map_or(&[], Vec::as_slice)
    }

    pub fn source(&self, node: Id, label: EdgeLabel) -> Option<Id> {
        self.sources(node, label).first().copied()
    }

    /// What a field, a variant or a parameter belongs to.
    pub fn holder(&self, node: Id) -> Option<Id> {
        let labels = [EdgeLabel::HAS_FIELD, EdgeLabel::HAS_VARIANT, EdgeLabel::HAS_PARAM];
        labels.into_iter().find_map(|label| self.source(node, label))
    }

    /// The workspace's own nodes of a label, in the order in which they were emitted.
    pub fn own(&self, label: Label) -> impl Iterator<Item = &'a Node> + use<'a> {
        self.facts.nodes_of(label).filter(|node| !node.get(key::IS_EXTERN))
    }
}

/// Which node of the default extractor each node of the helper is.
#[derive(Default)]
pub(super) struct Matches {
    ids: BTreeMap<Id, Id>,
    claimed: BTreeSet<Id>,
}

impl Matches {
    pub fn of_definitions<'a>(syn: &Graph<'a>, hir: &Graph<'a>) -> Self {
        let mut matches = Self::default();
        let module =
            |node: &'a Node| Some((node.get(key::CRATE), node.get(key::TARGET_KIND), node.get(key::QNAME)));
        // Of twins under different `cfg`s, the enabled one is told by its file or its line.
        let file = |node: &'a Node| Some((module(node), place(node)));
        matches.pair(syn.own(Label::MODULE), hir.own(Label::MODULE), file, file);
        matches.pair(syn.own(Label::MODULE), hir.own(Label::MODULE), module, module);

        // The expansions of one macro share a place, and twins under different `cfg`s share a qname.
        let both = |node: &'a Node| Some((place(node), node.get(key::KIND), node.get(key::QNAME)));
        let named = |node: &'a Node| Some((node.get(key::FILE), node.get(key::KIND), node.get(key::QNAME)));
        let placed = |node: &'a Node| {
            let name = if node.get(key::KIND) == ItemKind::Impl { "" } else { node.get(key::NAME) };
            Some((place(node), node.get(key::KIND), name, target(node)))
        };
        matches.pair(syn.own(Label::ITEM), hir.own(Label::ITEM), both, both);
        matches.pair(syn.own(Label::ITEM), hir.own(Label::ITEM), placed, placed);
        matches.pair(syn.own(Label::ITEM), hir.own(Label::ITEM), named, named);

        for label in [Label::VARIANT, Label::FIELD, Label::PARAM] {
            let holders: BTreeMap<Id, Id> = hir
                .own(label)
                .filter_map(|node| Some((node.id, matches.get(hir.holder(node.id)?)?)))
                .collect();
            let in_syn = |node: &'a Node| Some((syn.holder(node.id)?, node.get(key::NAME)));
            let in_hir = |node: &'a Node| Some((*holders.get(&node.id)?, node.get(key::NAME)));
            matches.pair(syn.own(label), hir.own(label), in_syn, in_hir);
        }
        let package =
            |node: &'a Node| node.get(key::IS_EXTERN).then(|| (node.get(key::NAME), node.get(key::VERSION)));
        matches.pair(syn.facts.nodes_of(Label::CRATE), hir.facts.nodes_of(Label::CRATE), package, package);
        matches.pair_externals(syn, hir);
        matches
    }

    pub fn get(&self, hir: Id) -> Option<Id> {
        self.ids.get(&hir).copied()
    }

    /// Whether the helper saw a node of the default extractor's.
    pub fn is_claimed(&self, syn: Id) -> bool {
        self.claimed.contains(&syn)
    }

    pub fn insert(&mut self, hir: Id, syn: Id) {
        self.ids.insert(hir, syn);
        self.claimed.insert(syn);
    }

    /// Pairs the unmatched nodes that have the same key, one to one and in order.
    pub fn pair<'a, K: Ord>(
        &mut self,
        syn: impl Iterator<Item = &'a Node>,
        hir: impl Iterator<Item = &'a Node>,
        syn_key: impl Fn(&'a Node) -> Option<K>,
        hir_key: impl Fn(&'a Node) -> Option<K>,
    ) {
        let mut free = BTreeMap::<K, VecDeque<Id>>::new();
        for node in syn.filter(|node| !self.claimed.contains(&node.id)) {
            if let Some(key) = syn_key(node) {
                free.entry(key).or_default().push_back(node.id);
            }
        }
        for node in hir {
            if !self.ids.contains_key(&node.id)
                && let Some(found) = hir_key(node).and_then(|key| free.get_mut(&key)?.pop_front())
            {
                self.insert(node.id, found);
            }
        }
    }

    /// A dependency's item is the same on both sides if any of its paths is.
    fn pair_externals<'a>(&mut self, syn: &Graph<'a>, hir: &Graph<'a>) {
        let externals =
            |graph: &Graph<'a>| graph.facts.nodes_of(Label::ITEM).filter(|n| n.get(key::IS_EXTERN));
        let spellings = |node: &'a Node| {
            let paths = node.get(key::PATHS).iter().map(String::as_str);
            std::iter::once(node.get(key::QNAME)).chain(paths).map(|path| (namespace(node), path))
        };
        let mut known = BTreeMap::new();
        known.extend(externals(syn).flat_map(|node| spellings(node).map(|path| (path, node.id))));
        known.extend(externals(syn).map(|node| ((namespace(node), node.get(key::QNAME)), node.id)));
        for node in externals(hir) {
            if let Some(&found) = spellings(node).find_map(|path| known.get(&path)) {
                self.insert(node.id, found);
            }
        }
    }
}

/// The name of the target that an item is in.
pub(super) fn target(item: &Node) -> &str {
    item.get(key::QNAME).split("::").next().unwrap_or_default()
}

fn namespace(item: &Node) -> &'static str {
    match item.get(key::KIND) {
        "Macro" => "macro",
        "Fn" | "Method" | "Const" | "Static" => "value",
        _ => "type",
    }
}
