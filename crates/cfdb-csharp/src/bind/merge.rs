//! Joins the facts of several passes over one file. What stands at one place in two of them is one node.

use std::collections::BTreeSet;

use cfdb_core::{Facts, Id, Label, Node, key};
use rustc_hash::{FxHashMap, FxHashSet};

/// The labels whose ids come from declarations, and so are the same in every pass.
const DECLARED: [Label; 4] = [Label::ITEM, Label::PARAM, Label::FIELD, Label::VARIANT];
/// What tells two nodes at one place apart.
const TELLING: [&str; 6] = ["kind", "name", "callee_name", "text", "operator", "position"];

#[derive(Default)]
pub(super) struct Merged {
    pub facts: Facts,
    /// How many of the nodes the maps hold.
    indexed: usize,
    ids: FxHashSet<Id>,
    placed: FxHashMap<(Label, i64, i64), Vec<usize>>,
    /// By the id, and the name of the first attribute.
    patches: FxHashMap<(Id, &'static str), usize>,
}

impl Merged {
    pub fn add(&mut self, later: Facts) {
        if self.facts.nodes.is_empty() {
            self.facts = later;
            return;
        }
        self.index();
        let (patches, nodes): (Vec<Node>, Vec<Node>) = later.nodes.into_iter().partition(is_patch);
        let (mut renamed, mut matched) = (FxHashMap::<Id, Id>::default(), FxHashSet::default());
        for mut node in nodes {
            if DECLARED.contains(&node.label) {
                self.facts.nodes.extend(self.ids.insert(node.id).then_some(node));
                continue;
            }
            let is_alike = |&&at: &&usize| {
                TELLING.iter().all(|name| self.facts.nodes[at].props.get(name) == node.props.get(name))
                    && matched.insert(at)
            };
            if let Some(&at) = self.placed.get(&place(&node)).into_iter().flatten().find(is_alike) {
                renamed.insert(node.id, self.facts.nodes[at].id);
                improve(&mut self.facts.nodes[at], node);
                continue;
            }
            let written = node.id;
            while !self.ids.insert(node.id) {
                node.id = node.id.child(&["again"]);
            }
            renamed.insert(written, self.facts.add(node));
        }
        let final_id = |id: Id| renamed.get(&id).copied().unwrap_or(id);
        for mut patch in patches {
            patch.id = final_id(patch.id);
            match self.patches.get(&patch_key(&patch)).map(|&at| &mut self.facts.nodes[at]) {
                Some(known) if !patch.get(key::LOCALS).is_empty() => {
                    let all = BTreeSet::from_iter(
                        known.get(key::LOCALS).iter().chain(patch.get(key::LOCALS)).cloned(),
                    );
                    known.put(key::LOCALS, Vec::from_iter(all));
                }
                Some(_) => {}
                None => self.facts.nodes.push(patch),
            }
        }
        later
            .edges
            .iter()
            .for_each(|edge| self.facts.link(final_id(edge.src), edge.label, final_id(edge.dst)));
    }

    fn index(&mut self) {
        for (at, node) in self.facts.nodes.iter().enumerate().skip(self.indexed) {
            if is_patch(node) {
                self.patches.insert(patch_key(node), at);
            } else {
                self.ids.insert(node.id);
                self.placed.entry(place(node)).or_default().push(at);
            }
        }
        self.indexed = self.facts.nodes.len();
    }
}

/// A name is bound, and an import is used, if it is in any configuration.
fn improve(known: &mut Node, later: Node) {
    if known.label == Label::IMPORT {
        known.put(key::IS_USED, known.get(key::IS_USED) || later.get(key::IS_USED));
    } else if !known.get(key::UNBOUND).is_empty() && later.get(key::UNBOUND).is_empty() {
        known.props = later.props;
    }
}

fn is_patch(node: &Node) -> bool {
    node.get(key::FILE).is_empty()
}

fn place(node: &Node) -> (Label, i64, i64) {
    (node.label, node.get(key::LINE), node.get(key::COL))
}

fn patch_key(patch: &Node) -> (Id, &'static str) {
    (patch.id, patch.props.iter().next().map_or("", |(name, _)| name))
}
