use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::shard::ShardId;
use cfdb_core::store::Needs;
use cfdb_core::{EdgeLabel, Id, Inputs, Label, Layer, Place, Warning, schema};
use serde::{Deserialize, Serialize};

/// The version of the db folder's layout and of the manifest.
pub(crate) const FORMAT: u32 = 2;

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
    /// The extractors' shards that are in no layer, as when `exclude` has replaced them. They stay for the next extraction.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replaced_shards: Vec<ShardId>,
}

/// A keyspace's layer has objects, and any other has shards.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StoredLayer {
    /// For a pass, what it was made from.
    pub key: String,
    /// They belong in every reply that uses the layer.
    pub warnings: Vec<Warning>,
    pub nodes: BTreeMap<Label, Object>,
    pub edges: BTreeMap<EdgeLabel, Object>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shards: Vec<ShardId>,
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

    pub fn shards(&self) -> impl Iterator<Item = ShardId> {
        self.layers.values().flat_map(|layer| &layer.shards).chain(&self.replaced_shards).copied()
    }

    /// Whether the other layers of either fit the base layer of both.
    pub fn has_base_of(&self, other: &Self) -> bool {
        let base = |manifest: &Self| manifest.layers.get(&Layer::Base).map(StoredLayer::content);
        base(self) == base(other)
    }

    pub fn extracted(&self) -> impl Iterator<Item = (&Layer, &StoredLayer)> {
        self.layers.iter().filter(|(layer, _)| layer.is_extracted())
    }

    /// How many nodes and how many edges a keyspace has of each label.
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

    /// Names the facts that `needs` selects; `None` if a layer with some of them has not been built.
    pub fn fingerprint(&self, needs: &Needs) -> Option<Id> {
        let layers = needs.layers().into_iter().filter(|layer| *layer != Layer::Project);
        let mut contents = layers.map(|layer| self.layers.get(&layer).map(StoredLayer::content));
        let start = Id::of(&[&self.project, &format!("{needs:?}")]);
        contents.try_fold(start, |key, content| Some(key.child(&[&content?.to_string()])))
    }
}

impl StoredLayer {
    /// Names its facts, as they are stored.
    pub fn content(&self) -> Id {
        let shards = Vec::from_iter(self.shards.iter().map(|shard| shard.0.bits().to_le_bytes()));
        Id::of(&Vec::from_iter(self.objects())).child(&[&blake3::hash(shards.as_flattened()).to_hex()])
    }

    pub fn objects(&self) -> impl Iterator<Item = &str> {
        self.nodes.values().chain(self.edges.values()).map(|object| object.hash.as_str())
    }
}
