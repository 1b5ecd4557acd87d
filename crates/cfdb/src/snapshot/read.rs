//! Reads whole tables of a snapshot's facts, and the source that they came from.

use std::collections::BTreeSet;
use std::sync::Arc;

use cfdb_core::paths::CratePaths;
use cfdb_core::store::{FactSource, Needs};
use cfdb_core::{EdgeLabel, Error, ErrorKind, Facts, Label, Layer, Result, Sources, schema};
use rayon::prelude::*;

use super::{Origin, Snapshot};
use crate::db::Tables;

impl Snapshot<'_> {
    /// The facts that `needs` names, with only the attributes that it names, in canonical order.
    pub fn facts(&self, needs: &Needs) -> Result<Facts> {
        self.require(needs)?;
        let mut facts = Facts::default();
        for (&label, attributes) in &needs.nodes {
            let mut nodes = FactSource::nodes(self, label, None, attributes)?;
            let tables = self.layer(layer_of(label))?;
            let qnames = tables.qnames(label);
            nodes.sort_by_cached_key(|node| (qnames.get(&node.id).copied().unwrap_or_default(), node.id));
            facts.nodes.append(&mut nodes);
        }
        for (layer, label) in edge_tables(needs) {
            facts.edges.extend(self.layer(layer)?.edge_table(label).edges);
        }
        Ok(facts)
    }

    /// As [`Snapshot::facts`], in any order and perhaps with an edge twice, which is enough for the engine.
    pub fn unordered_facts(&self, needs: &Needs) -> Result<Facts> {
        self.require(needs)?;
        let mut facts = Facts::default();
        for (&label, attributes) in &needs.nodes {
            facts.nodes.extend(FactSource::nodes(self, label, None, attributes)?);
        }
        for (layer, label) in edge_tables(needs) {
            facts.edges.extend(self.layer(layer)?.edges(label, None, None));
        }
        Ok(facts)
    }

    /// Every fact of these layers, in canonical order. A keyspace's come from its objects, not from a cache.
    pub fn whole(&self, layers: &BTreeSet<Layer>) -> Result<Facts> {
        let (db, mut facts) = (&self.context.db, Facts::default());
        for (_, stored) in self.manifest.layers.iter().filter(|(layer, _)| layers.contains(layer)) {
            let parsed = Vec::from_iter(stored.objects()).into_par_iter().map(|hash| db.parse(hash));
            let unpacked = stored.shards.par_iter().map(|&id| Ok(db.shards.get(id)?.unpack()));
            parsed
                .chain(unpacked)
                .collect::<Result<Vec<Facts>>>()?
                .into_iter()
                .for_each(|part| facts.append(part));
        }
        facts.canonicalize();
        Ok(facts)
    }

    /// The nodes of one label, with the attributes of its own layer. They stay in memory.
    pub fn nodes(&self, label: Label) -> Result<Arc<Facts>> {
        self.nodes_in(layer_of(label), label)
    }

    /// The nodes of one label with the attributes that one layer gives them. They stay in memory.
    pub fn nodes_in(&self, layer: Layer, label: Label) -> Result<Arc<Facts>> {
        self.memoized(layer, &["nodes", label.as_str()], |tables| Ok(tables.node_table(label)))
    }

    /// One layer's edges of one label. They stay in memory.
    pub fn edges(&self, layer: Layer, label: EdgeLabel) -> Result<Arc<Facts>> {
        self.memoized(layer, &["edges", label.as_str()], |tables| Ok(tables.edge_table(label)))
    }

    /// Empty if the snapshot lacks the layer.
    pub fn layer(&self, layer: Layer) -> Result<Arc<Tables>> {
        let stored = self.manifest.layers.get(&layer);
        stored.map_or_else(|| Ok(Arc::default()), |stored| self.context.db.open_layer(stored))
    }

    /// Fails unless every layer with something that `needs` names has been built.
    pub fn require(&self, needs: &Needs) -> Result<()> {
        let changed = || Error::new(ErrorKind::Snapshot, "the source changed while it was being read");
        self.manifest.fingerprint(needs).map(drop).ok_or_else(changed)
    }

    pub fn has_path_index(&self, root: &str) -> bool {
        self.manifest.paths.get(root).is_some_and(|hash| !hash.is_empty())
    }

    pub fn path_index(&self, root: &str) -> Result<Option<Arc<CratePaths>>> {
        let hash = self.manifest.paths.get(root).filter(|hash| !hash.is_empty());
        hash.map(|hash| self.context.db.path_index(hash)).transpose()
    }

    /// The text of a file that went into the snapshot, if it can still be had as it was then.
    pub fn source(&self, file: &str) -> Option<String> {
        if let Origin::Projects(members) = &self.origin {
            let (project, file) = file.split_once('/')?;
            return members.iter().find(|member| member.context.project.name == project)?.source(file);
        }
        self.context.admit_path(file.into()).ok()?;
        let hash = self.manifest.inputs.get(file)?;
        let bytes = match &self.origin {
            Origin::Revision(revision, None) => return revision.read(file),
            Origin::WorkingTree(scan) => scan.tree.sources.read(file),
            Origin::Revision(_, Some((_, tree))) => tree.sources.read(file),
            Origin::Keyspace(_) | Origin::Projects(_) => {
                Sources::new(self.context.workspace(), Vec::new()).read(file)
            }
        };
        let bytes = bytes.ok().filter(|bytes| blake3::hash(bytes).to_hex().as_str() == hash)?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// What `make` reads from a layer, which then stays in memory under `name`.
    pub(super) fn memoized(
        &self,
        layer: Layer,
        name: &[&str],
        make: impl FnOnce(&Tables) -> Result<Facts>,
    ) -> Result<Arc<Facts>> {
        let Some(content) = self.manifest.layers.get(&layer).map(|stored| stored.content()) else {
            return Ok(Arc::default());
        };
        self.context.db.memory.tables.get_or(content.child(name), || make(&*self.layer(layer)?))
    }

    /// Frees the facts of earlier snapshots, which a long-lived process would otherwise pile up.
    pub(super) fn release_earlier(&self) {
        self.context.db.move_on_to(&self.manifest);
        if let Origin::Projects(members) = &self.origin {
            members.iter().for_each(Self::release_earlier);
        }
    }
}

/// The layer that a label's nodes belong to.
pub(crate) fn layer_of(label: Label) -> Layer {
    schema::table().node(label).map_or(Layer::Base, |node| node.layer)
}

/// The tables that hold the edges which `needs` names.
pub(super) fn edge_tables(needs: &Needs) -> BTreeSet<(Layer, EdgeLabel)> {
    let pairs = needs.edges.iter().map(|&(label, from, to)| (schema::table().pair(label, from, to), label));
    pairs.filter_map(|(pair, label)| Some((pair?.layer, label))).collect()
}
