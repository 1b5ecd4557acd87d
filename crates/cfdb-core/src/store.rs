//! What the verbs need from a graph engine.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use camino::Utf8Path;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::key::{Flag, Key, Text};
use crate::{Edge, EdgeLabel, Facts, Id, Label, Layer, Node, Result, schema};

/// A loaded graph that answers queries. It is a disposable cache of a snapshot.
pub trait StoreBackend: Sized + Send + Sync {
    /// A query that has been vetted, with its parameters bound.
    type Query;

    /// Loads what `needs` names into memory. The parts may hold more than that. Nodes that share an id are
    /// one, in which a later one's attributes win; an attribute that all lack reads as its type's empty value.
    fn load(parts: &[&Facts], needs: &Needs) -> Result<Self>;

    /// As [`StoreBackend::load`], and leaves a cache at `path`, which appears whole or not at all.
    fn build(path: &Utf8Path, parts: &[&Facts], needs: &Needs) -> Result<Self>;

    /// Opens a cache for reading. One that is missing or damaged gives `None`.
    fn open(path: &Utf8Path) -> Option<Self>;

    /// The same graph and query give the same rows in the same order, whatever else is loaded.
    fn run(&self, query: &Self::Query, timeout: Option<Duration>) -> Result<Rows>;
}

pub type IdSet = FxHashSet<Id>;

/// Facts of which a part can be read without unpacking the rest. `None` in place of ids stands for all.
pub trait FactSource: Sync {
    /// About how many nodes have this label.
    fn count(&self, label: Label) -> usize;

    /// Each node once, with at least these attributes.
    fn nodes(&self, label: Label, among: Option<&IdSet>, attributes: &BTreeSet<String>) -> Result<Vec<Node>>;

    /// The edges of a label between two labels, and perhaps others of that label with such ends.
    fn edges(
        &self,
        pair: (EdgeLabel, Label, Label),
        from: Option<&IdSet>,
        to: Option<&IdSet>,
    ) -> Result<Vec<Edge>>;

    /// The nodes whose attribute passes a test, and perhaps others.
    fn ids_where(&self, label: Label, key: Key<Text>, test: &(dyn Fn(&str) -> bool + Sync)) -> Result<IdSet> {
        let nodes = self.nodes(label, None, &[key.name().to_owned()].into())?;
        Ok(nodes.iter().filter(|node| test(node.get(key))).map(|node| node.id).collect())
    }

    /// The nodes whose flag has this value, and perhaps others.
    fn ids_flagged(&self, label: Label, key: Key<Flag>, value: bool) -> Result<IdSet> {
        let nodes = self.nodes(label, None, &[key.name().to_owned()].into())?;
        Ok(nodes.iter().filter(|node| node.get(key) == value).map(|node| node.id).collect())
    }
}

impl FactSource for Facts {
    fn count(&self, label: Label) -> usize {
        self.nodes_of(label).count()
    }

    fn nodes(&self, label: Label, among: Option<&IdSet>, _: &BTreeSet<String>) -> Result<Vec<Node>> {
        let nodes = self.nodes_of(label).filter(|node| is_among(node.id, among));
        let mut found = Self { nodes: nodes.cloned().collect(), edges: Vec::new() };
        found.merge_patches();
        Ok(found.nodes)
    }

    fn edges(
        &self,
        (label, ..): (EdgeLabel, Label, Label),
        from: Option<&IdSet>,
        to: Option<&IdSet>,
    ) -> Result<Vec<Edge>> {
        Ok(self
            .edges_of(label)
            .filter(|it| is_among(it.src, from) && is_among(it.dst, to))
            .copied()
            .collect())
    }
}

#[inline]
pub fn is_among(id: Id, ids: Option<&IdSet>) -> bool {
    ids.is_none_or(|ids| ids.contains(&id))
}

/// The part of the graph that a query can see.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Needs {
    /// Labels, each with the attributes that are read. The ends of every edge are among them.
    pub nodes: BTreeMap<Label, BTreeSet<String>>,
    /// Edges as label, from and to.
    pub edges: BTreeSet<(EdgeLabel, Label, Label)>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Rows {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<serde_json::Value>>,
}

pub type Params = BTreeMap<String, Param>;

#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Param {
    Value(serde_json::Value),
    /// Typed on a command line, where `3` may be a name or a number: its use in the query decides.
    Text(String),
}

impl<'de> Deserialize<'de> for Param {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        serde_json::Value::deserialize(deserializer).map(Self::Value)
    }
}

impl Needs {
    /// Everything in these layers.
    pub fn of_layers(layers: &BTreeSet<Layer>) -> Self {
        let table = schema::table();
        let mut needs = Self::default();
        for node in table.nodes.iter().filter(|node| layers.contains(&node.layer)) {
            let attributes = node.attributes.iter().filter(|a| layers.contains(&a.layer));
            needs.nodes.insert(node.label, attributes.map(|a| a.name.to_owned()).collect());
        }
        for edge in &table.edges {
            for pair in edge.pairs.iter().filter(|pair| layers.contains(&pair.layer)) {
                if needs.nodes.contains_key(&pair.from) && needs.nodes.contains_key(&pair.to) {
                    needs.edges.insert((edge.label, pair.from, pair.to));
                }
            }
        }
        needs
    }

    pub fn extend(&mut self, other: &Self) {
        for (label, attributes) in &other.nodes {
            self.nodes.entry(*label).or_default().extend(attributes.iter().cloned());
        }
        self.edges.extend(&other.edges);
    }

    pub fn covers(&self, other: &Self) -> bool {
        let has = |(label, wanted)| self.nodes.get(label).is_some_and(|have| have.is_superset(wanted));
        other.nodes.iter().all(has) && self.edges.is_superset(&other.edges)
    }

    /// The layers that hold these facts; the base is always one.
    pub fn layers(&self) -> BTreeSet<Layer> {
        let table = schema::table();
        let mut layers = BTreeSet::from([Layer::Base]);
        for (node, names) in self.nodes.iter().filter_map(|(l, names)| Some((table.node(*l)?, names))) {
            layers.insert(node.layer);
            layers.extend(names.iter().filter_map(|name| node.attribute(name)).map(|a| a.layer));
        }
        let pairs = self.edges.iter().filter_map(|&(label, from, to)| table.pair(label, from, to));
        layers.extend(pairs.map(|pair| pair.layer));
        layers
    }
}
