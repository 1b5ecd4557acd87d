//! Adds the helper's facts to the default extractor's.
//!
//! What both know keeps the default extractor's node and id. What only the helper knows is added.
//! What only the default extractor knows, which is the code under other `cfg`s, stays as it is.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::schema::CallKind;
use cfdb_core::{Edge, EdgeLabel as E, Facts, Id, Label, Node, key};

use super::matching::{Graph, Matches, place};
use super::{calls, references};

pub(super) fn merge(facts: &mut Facts, helper: &Facts) {
    let (syn, hir) = (Graph::new(facts), Graph::new(helper));
    let matches = Matches::of_definitions(&syn, &hir);
    let mut merge = Merge { syn, hir, matches, changes: Changes::default() };
    merge.add_definitions();
    calls::merge(&mut merge);
    references::merge(&mut merge);
    merge.replace_gaps();
    merge.place_additions();
    merge.changes.apply(facts);
}

pub(super) struct Merge<'a> {
    pub syn: Graph<'a>,
    pub hir: Graph<'a>,
    pub matches: Matches,
    pub changes: Changes,
}

#[derive(Default)]
pub(super) struct Changes {
    /// New nodes, by their ids in the helper's facts.
    pub added: BTreeMap<Id, Node>,
    /// New attributes for the default extractor's nodes.
    pub patches: Vec<Node>,
    pub removed: BTreeSet<Id>,
    /// An edge that is both linked and unlinked stays.
    pub linked: BTreeSet<Edge>,
    pub unlinked: BTreeSet<Edge>,
}

impl Merge<'_> {
    /// The id that a node of the helper has after the merge, if it is there.
    pub fn id(&self, hir: Id) -> Option<Id> {
        self.matches.get(hir).or_else(|| self.changes.added.get(&hir).map(|node| node.id))
    }

    /// Like [`Self::id`], but adds a dependency, or an item of one, that is not there yet.
    pub fn target(&mut self, hir: Id) -> Option<Id> {
        if let (None, Some(&node)) = (self.id(hir), self.hir.nodes.get(&hir))
            && node.get(key::IS_EXTERN)
        {
            let mut node = node.clone();
            if node.label == Label::ITEM {
                node.id = crate::names::extern_item_id(node.get(key::QNAME), node.get(key::KIND));
            }
            let package = self.hir.targets(hir, E::IN_CRATE).first().copied();
            if let Some(package) = package.and_then(|package| self.target(package)) {
                self.link(node.id, E::IN_CRATE, package);
            }
            self.changes.added.insert(hir, node);
        }
        self.id(hir)
    }

    pub fn is_new(&self, hir: Id) -> bool {
        self.changes.added.get(&hir).is_some_and(|node| !node.get(key::IS_EXTERN))
    }

    pub fn add(&mut self, node: &Node) {
        self.changes.added.insert(node.id, node.clone());
    }

    pub fn link(&mut self, src: Id, label: E, dst: Id) {
        self.changes.linked.insert(Edge { label, src, dst });
    }

    pub fn unlink(&mut self, src: Id, label: E, dst: Id) {
        self.changes.unlinked.insert(Edge { label, src, dst });
    }

    /// Adds what macros and build scripts define, with every edge to and from it.
    fn add_definitions(&mut self) {
        let labels = [Label::MODULE, Label::ITEM, Label::VARIANT, Label::FIELD, Label::PARAM];
        for node in labels.map(|label| self.hir.own(label)).into_iter().flatten() {
            // The two sides may name a pattern differently, but an item has all its parameters or none.
            let holder = self.hir.holder(node.id).and_then(|holder| self.matches.get(holder));
            let has_own = node.label == Label::PARAM && holder.is_some();
            if self.matches.get(node.id).is_none() && !has_own {
                self.add(node);
            }
        }
        let is_definition =
            |merge: &Self, id| merge.hir.nodes.get(&id).is_some_and(|n| labels.contains(&n.label));
        for edge in &self.hir.facts.edges {
            if (self.is_new(edge.src) || self.is_new(edge.dst))
                && is_definition(self, edge.src)
                && is_definition(self, edge.dst)
                && let (Some(src), Some(dst)) = (self.id(edge.src), self.target(edge.dst))
            {
                self.link(src, edge.label, dst);
            }
        }
    }

    /// A macro that the helper expanded is a gap no more, and one that it could not expand is one.
    fn replace_gaps(&mut self) {
        let line = |node| (place(node).0, place(node).1);
        let failed: BTreeSet<_> = self.hir.own(Label::GAP).map(line).collect();
        let macros = self.hir.own(Label::CALL_SITE).filter(|site| site.get(key::KIND) == CallKind::Macro);
        let expanded: BTreeSet<_> = macros.map(line).filter(|line| !failed.contains(line)).collect();
        let mut open = BTreeSet::new();
        for gap in self.syn.own(Label::GAP) {
            if gap.get(key::KIND) == "quoted_code"
                || matches!(gap.get(key::KIND), "unexpanded_macro" | "generated_file")
                    && expanded.contains(&line(gap))
            {
                self.changes.removed.insert(gap.id);
            } else {
                open.insert(line(gap));
            }
        }
        for gap in self.hir.own(Label::GAP).filter(|gap| open.insert(line(gap))) {
            self.add(&gap.clone().and(key::END_LINE, gap.get(key::LINE)).and(key::LANGUAGE, "rust"));
        }
    }

    /// Joins each new item, module and gap to its package and its file, and gives it the `cfg` of
    /// what surrounds it.
    fn place_additions(&mut self) {
        let packages: BTreeMap<_, _> =
            self.syn.own(Label::CRATE).map(|package| (package.get(key::NAME), package.id)).collect();
        let files: BTreeMap<_, _> =
            self.syn.own(Label::FILE).map(|file| (file.get(key::PATH), file.id)).collect();
        let mut items = BTreeMap::<&str, Vec<&Node>>::new();
        for item in self.syn.own(Label::ITEM).filter(|item| !item.get(key::CFG).is_empty()) {
            items.entry(item.get(key::FILE)).or_default().push(item);
        }
        let Changes { added, linked, .. } = &mut self.changes;
        for (&hir, node) in added.iter_mut().filter(|(_, node)| !node.get(key::IS_EXTERN)) {
            let src = node.id;
            let is_definition = [Label::ITEM, Label::MODULE].contains(&node.label);
            let package = packages.get(node.get(key::CRATE)).filter(|_| is_definition);
            let file = files.get(node.get(key::FILE)).filter(|_| is_definition || node.label == Label::GAP);
            linked.extend(package.map(|&dst| Edge { label: E::IN_CRATE, src, dst }));
            linked.extend(file.map(|&dst| Edge { label: E::IN_FILE, src, dst }));
            if is_definition {
                let holds = |item: &&&Node| {
                    (item.get(key::START_LINE)..=item.get(key::END_LINE)).contains(&node.get(key::LINE))
                };
                let holder = items.get(node.get(key::FILE)).into_iter().flatten().rfind(holds).copied();
                let modules = std::iter::successors(Some(hir), |&at| {
                    self.hir.targets(at, E::IN_MODULE).first().copied()
                });
                let module =
                    modules.filter_map(|at| self.syn.nodes.get(&self.matches.get(at)?).copied()).next();
                node.put(key::CFG, holder.or(module).map_or("", |around| around.get(key::CFG)));
            }
        }
    }
}

impl Changes {
    fn apply(mut self, facts: &mut Facts) {
        facts.nodes.retain(|node| !self.removed.contains(&node.id));
        facts.nodes.extend(self.added.into_values().chain(self.patches));
        facts.merge_patches();
        facts.edges.retain(|edge| {
            let is_kept = self.linked.remove(edge) || !self.unlinked.contains(edge);
            is_kept && !self.removed.contains(&edge.src) && !self.removed.contains(&edge.dst)
        });
        facts.edges.extend(self.linked);
    }
}
