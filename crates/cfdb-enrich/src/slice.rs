//! Gathers the few facts that a job needs from a source that holds many.

use cfdb_core::store::{FactSource, IdSet, Needs};
use cfdb_core::{Edge, EdgeLabel, Facts, Id, Label, Node, Result};

pub(crate) struct Slice<'a> {
    source: &'a dyn FactSource,
    facts: Facts,
}

/// Some nodes of one label.
#[derive(Clone)]
pub(crate) struct Nodes {
    pub label: Label,
    pub ids: IdSet,
}

impl<'a> Slice<'a> {
    pub fn new(source: &'a dyn FactSource) -> Self {
        Self { source, facts: Facts::default() }
    }

    /// Adds the nodes of a label, or those `among` some, with at least these attributes.
    pub fn nodes(&mut self, label: Label, among: Option<&IdSet>, attributes: &[&str]) -> Result<&[Node]> {
        let start = self.facts.nodes.len();
        if among.is_none_or(|ids| !ids.is_empty()) {
            let attributes = attributes.iter().map(|&name| name.to_owned()).collect();
            self.facts.nodes.extend(self.source.nodes(label, among, &attributes)?);
        }
        Ok(&self.facts.nodes[start..])
    }

    /// As [`Slice::nodes`], for where only the ids matter to the caller.
    pub fn add(&mut self, label: Label, among: Option<&IdSet>, attributes: &[&str]) -> Result<Nodes> {
        Ok(Nodes::of(label, self.nodes(label, among, attributes)?))
    }

    /// Adds the edges from some nodes to others.
    pub fn connect(&mut self, from: &Nodes, label: EdgeLabel, to: &Nodes) -> Result<()> {
        self.edges((label, from.label, to.label), Some(&from.ids), Some(&to.ids)).map(drop)
    }

    /// Adds the edges that leave some nodes, and their ends with these attributes.
    pub fn follow(
        &mut self,
        from: &Nodes,
        label: EdgeLabel,
        to: Label,
        attributes: &[&str],
    ) -> Result<Nodes> {
        let edges = self.edges((label, from.label, to), Some(&from.ids), None)?;
        let ends = edges.iter().map(|edge| edge.dst).collect();
        self.add(to, Some(&ends), attributes)
    }

    /// Adds the edges that arrive at some nodes, and their starts with these attributes.
    pub fn follow_back(
        &mut self,
        to: &Nodes,
        label: EdgeLabel,
        from: Label,
        attributes: &[&str],
    ) -> Result<Nodes> {
        let edges = self.edges((label, from, to.label), None, Some(&to.ids))?;
        let starts = edges.iter().map(|edge| edge.src).collect();
        self.add(from, Some(&starts), attributes)
    }

    /// Adds edges of a label. One whose ends are not both added counts for nothing in a graph.
    pub fn edges(
        &mut self,
        pair: (EdgeLabel, Label, Label),
        from: Option<&IdSet>,
        to: Option<&IdSet>,
    ) -> Result<&[Edge]> {
        let start = self.facts.edges.len();
        if [from, to].into_iter().flatten().all(|ids| !ids.is_empty()) {
            self.facts.edges.extend(self.source.edges(pair, from, to)?);
        }
        Ok(&self.facts.edges[start..])
    }

    pub fn finish(mut self) -> Facts {
        self.facts.merge_patches();
        self.facts
    }
}

impl Nodes {
    pub fn new(label: Label, ids: impl IntoIterator<Item = Id>) -> Self {
        Self { label, ids: ids.into_iter().collect() }
    }

    pub fn of<'n>(label: Label, nodes: impl IntoIterator<Item = &'n Node>) -> Self {
        Self::new(label, nodes.into_iter().map(|node| node.id))
    }

    #[must_use]
    pub fn and(mut self, more: IdSet) -> Self {
        self.ids.extend(more);
        self
    }
}

/// The attributes of a label that `needs` names.
pub(crate) fn all_names(needs: &Needs, label: Label) -> Vec<&str> {
    needs.nodes.get(&label).into_iter().flatten().map(String::as_str).collect()
}

/// The names of some keys, as the attributes to read.
macro_rules! names {
    ($($key:ident),*) => { &[$(cfdb_core::key::$key.name()),*] };
}
pub(crate) use names;
