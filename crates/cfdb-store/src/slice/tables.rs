//! Reads from a source, and reads no whole table twice.

use std::collections::{BTreeMap, BTreeSet, btree_map};
use std::rc::Rc;

use cfdb_core::store::{FactSource, IdSet};
use cfdb_core::{Edge, EdgeLabel, Id, Label, Node, Result};
use rustc_hash::FxHashMap;

pub(super) type NodesById = Rc<FxHashMap<Id, Node>>;

pub(super) struct Tables<'a> {
    pub source: &'a dyn FactSource,
    /// Each with the attributes that it was read with.
    nodes: Vec<(Label, BTreeSet<String>, NodesById)>,
    edges: BTreeMap<(EdgeLabel, Label, Label), Vec<Edge>>,
}

impl<'a> Tables<'a> {
    pub(super) fn new(source: &'a dyn FactSource) -> Self {
        Self { source, nodes: Vec::new(), edges: BTreeMap::new() }
    }

    /// The wanted nodes, and perhaps others of the label.
    pub(super) fn nodes(
        &mut self,
        label: Label,
        among: Option<&IdSet>,
        attributes: &BTreeSet<String>,
    ) -> Result<NodesById> {
        if let Some((.., nodes)) = self.nodes.iter().find(|it| it.0 == label && it.1.is_superset(attributes))
        {
            return Ok(Rc::clone(nodes));
        }
        let read = self.source.nodes(label, among, attributes)?;
        let nodes: NodesById = Rc::new(read.into_iter().map(|node| (node.id, node)).collect());
        if among.is_none() {
            self.nodes.push((label, attributes.clone(), Rc::clone(&nodes)));
        }
        Ok(nodes)
    }

    pub(super) fn all_edges(&mut self, pair: (EdgeLabel, Label, Label)) -> Result<&[Edge]> {
        Ok(match self.edges.entry(pair) {
            btree_map::Entry::Occupied(entry) => entry.into_mut(),
            btree_map::Entry::Vacant(entry) => entry.insert(self.source.edges(pair, None, None)?),
        })
    }
}
