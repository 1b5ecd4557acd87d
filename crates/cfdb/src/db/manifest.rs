use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::store::Needs;
use cfdb_core::{EdgeLabel, Id, Inputs, Label, Layer, Place, Warning, schema};
use serde::{Deserialize, Serialize};

/// The version of the db folder's layout and of the manifest.
pub(crate) const FORMAT: u32 = 1;

/// A snapshot: which objects hold its facts, and what they were made from.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Manifest {
    pub format: u32,
    pub schema: (u32, u32),
    pub cfdb: String,
    pub digest: String,
    pub project: String,
    pub rev: String,
    pub dirty: bool,
    pub hir: bool,
    /// Such a snapshot is never reused for a tree, since its dependencies may have arrived since.
    pub lacks_dependencies: bool,
    /// Some of the tree's source was not read, or some that was read lies outside the repository.
    pub is_partial: bool,
    /// Files that git tracks were not on disk.
    pub lacks_files: bool,
    pub inputs: Inputs,
    pub warnings: Vec<Warning>,
    /// The `Gap` nodes again, which every reply needs and most queries do not load.
    pub gaps: Vec<Gap>,
    pub layers: BTreeMap<Layer, StoredLayer>,
    /// Every name that can root a qname.
    pub roots: BTreeSet<String>,
    /// The object with each root's path index; empty if the extractor has none for it.
    pub paths: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StoredLayer {
    /// For a pass, what it was made from.
    pub key: String,
    /// They belong in every reply that uses the layer.
    pub warnings: Vec<Warning>,
    pub nodes: BTreeMap<Label, Object>,
    pub edges: BTreeMap<EdgeLabel, Object>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Object {
    pub hash: String,
    pub count: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Gap {
    pub kind: String,
    pub message: String,
    pub place: Place,
    pub is_blocking: bool,
}

impl Gap {
    pub fn warning(&self) -> Warning {
        Warning::new(&self.kind, format!("{}: {}", self.place, self.message))
    }
}

impl Manifest {
    pub fn objects(&self) -> impl Iterator<Item = &str> {
        let paths = self.paths.values().filter(|hash| !hash.is_empty()).map(String::as_str);
        self.layers.values().flat_map(StoredLayer::objects).chain(paths)
    }

    pub fn extracted(&self) -> impl Iterator<Item = (&Layer, &StoredLayer)> {
        self.layers.iter().filter(|(layer, _)| layer.is_extracted())
    }

    /// How many nodes and how many edges there are of each label.
    pub fn counts(&self) -> (BTreeMap<String, usize>, BTreeMap<String, usize>) {
        let (mut nodes, mut edges) = (BTreeMap::new(), BTreeMap::new());
        for (layer, stored) in &self.layers {
            let is_own = |label: &Label| schema::table().node(*label).is_none_or(|node| node.layer == *layer);
            nodes.extend(
                stored
                    .nodes
                    .iter()
                    .filter(|(label, _)| is_own(label))
                    .map(|(label, o)| (label.to_string(), o.count)),
            );
            for (label, object) in &stored.edges {
                *edges.entry(label.to_string()).or_default() += object.count;
            }
        }
        (nodes, edges)
    }

    /// The objects that hold what `needs` names, the base layer's first.
    pub fn objects_for(&self, needs: &Needs) -> Vec<&str> {
        let table = schema::table();
        let mut found = Vec::new();
        for (&layer, stored) in &self.layers {
            let is_read = |label: &Label| {
                table.node(*label).zip(needs.nodes.get(label)).is_some_and(|(node, names)| {
                    node.layer == layer
                        || names.iter().any(|name| node.attribute(name).is_some_and(|a| a.layer == layer))
                })
            };
            let is_walked = |label: &EdgeLabel| {
                let mut pairs = needs.edges.iter().filter(|edge| edge.0 == *label);
                pairs.any(|&(label, from, to)| {
                    table.pair(label, from, to).is_some_and(|pair| pair.layer == layer)
                })
            };
            found.extend(
                stored.nodes.iter().filter(|(label, _)| is_read(label)).map(|(_, o)| o.hash.as_str()),
            );
            found.extend(
                stored.edges.iter().filter(|(label, _)| is_walked(label)).map(|(_, o)| o.hash.as_str()),
            );
        }
        found
    }

    /// Names the facts that `needs` selects; `None` if a layer with some of them has not been built.
    pub fn fingerprint(&self, needs: &Needs) -> Option<Id> {
        let is_built =
            needs.layers().iter().all(|layer| *layer == Layer::Project || self.layers.contains_key(layer));
        is_built.then(|| Id::of(&self.objects_for(needs)).child(&[&self.project, &format!("{needs:?}")]))
    }
}

impl StoredLayer {
    pub fn objects(&self) -> impl Iterator<Item = &str> {
        self.nodes.values().chain(self.edges.values()).map(|object| object.hash.as_str())
    }
}
