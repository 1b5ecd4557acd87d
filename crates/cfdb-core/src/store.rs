//! What the verbs need from a graph engine.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use crate::{EdgeLabel, Facts, Label, Layer, Result, schema};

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
