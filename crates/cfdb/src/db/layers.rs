//! Writes and opens layers. A tree's are shards. A keyspace's are canonical JSONL, with shards as their cache.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use camino::Utf8PathBuf;
use cfdb_core::paths::CratePaths;
use cfdb_core::shard::ShardId;
use cfdb_core::{Error, ErrorKind, Facts, Id, Result, jsonl};
use rayon::prelude::*;

use super::manifest::Object;
use super::memo::Memo;
use super::{Db, Manifest, StoredLayer, Tables, WriteLock, build_id};
use crate::workspace::languages;

/// What this process has read.
#[derive(Default)]
pub(crate) struct Memory {
    layers: Memo<Tables>,
    /// Whole tables, and the subsets of them that many questions need.
    pub tables: Memo<Facts>,
    path_indexes: Memo<CratePaths>,
    reading_index: Mutex<()>,
    /// Of the snapshot that was asked last.
    digest: Mutex<String>,
}

impl Db {
    /// Stores facts as a layer of a tree. Unless it `is_kept`, the layer is only in memory.
    pub fn pack_layer(&self, facts: Facts, is_kept: bool) -> Result<StoredLayer> {
        Ok(StoredLayer { shards: vec![self.shards.put_one(facts, is_kept)?], ..StoredLayer::default() })
    }

    /// The same layer as a keyspace stores it: one object for each label.
    pub fn write_objects(&self, lock: &WriteLock, layer: &StoredLayer) -> Result<StoredLayer> {
        let tables = self.open_layer(layer)?;
        let put = |table: Facts| {
            let hash = self.put(lock, |out| jsonl::write(&table, out))?;
            Ok(Object { hash, count: table.nodes.len() + table.edges.len() })
        };
        // Side by side, but one table of each kind at a time, since a table is whole in memory.
        let (nodes, edges) = rayon::join(
            || {
                tables
                    .node_labels()
                    .into_iter()
                    .map(|it| Ok((it, put(tables.node_table(it))?)))
                    .collect::<Result<_>>()
            },
            || {
                tables
                    .edge_labels()
                    .into_iter()
                    .map(|it| Ok((it, put(tables.edge_table(it))?)))
                    .collect::<Result<_>>()
            },
        );
        let written = StoredLayer { nodes: nodes?, edges: edges?, shards: Vec::new(), ..layer.clone() };
        self.note_shards(&written, &layer.shards);
        Ok(written)
    }

    pub fn open_layer(&self, layer: &StoredLayer) -> Result<Arc<Tables>> {
        self.memory.layers.get_or(layer.content(), || {
            if layer.objects().next().is_none() {
                return self.load(&layer.shards);
            }
            let noted = super::read_sealed::<Vec<ShardId>>(&self.note_path(layer));
            if let Some(tables) = noted.and_then(|shards| self.load(&shards).ok()) {
                super::touch(&self.note_path(layer));
                return Ok(tables);
            }
            let shards = layer.objects().map(|hash| self.pack_object(hash)).collect::<Result<Vec<_>>>()?;
            self.note_shards(layer, &shards);
            self.load(&shards)
        })
    }

    /// One that `is_asked_for` stays in memory.
    pub fn put_path_index(&self, lock: &WriteLock, index: CratePaths, is_asked_for: bool) -> Result<String> {
        let hash = self.put(lock, |out| Ok(serde_json::to_writer(out, &index)?))?;
        if is_asked_for {
            self.memory.path_indexes.get_or(Id::of(&[&hash]), || Ok(index))?;
        }
        Ok(hash)
    }

    pub fn path_index(&self, hash: &str) -> Result<Arc<CratePaths>> {
        let malformed =
            |fault| Error::new(ErrorKind::Snapshot, format!("{}: {fault}", self.object_path(hash)));
        // Several names are checked at once, and most need the same index.
        let _turn = self.memory.reading_index.lock().unwrap_or_else(PoisonError::into_inner);
        self.memory
            .path_indexes
            .get_or(Id::of(&[hash]), || serde_json::from_str(&self.get(hash)?).map_err(malformed))
    }

    /// Frees what was read for earlier snapshots and not for this one, so that a long-lived process stays flat.
    pub fn move_on_to(&self, manifest: &Manifest) {
        let Memory { layers, tables, path_indexes, digest, .. } = &self.memory;
        let mut digest = digest.lock().unwrap_or_else(PoisonError::into_inner);
        if !manifest.digest.is_empty() && *digest != manifest.digest {
            digest.clone_from(&manifest.digest);
            layers.sweep();
            tables.sweep();
            path_indexes.sweep();
            self.shards.forget_all_but(&manifest.shards().collect());
        }
    }

    /// Frees all that was read, so that it is checked again when it is next needed.
    pub fn forget_all(&self) {
        self.memory.layers.clear();
        self.memory.tables.clear();
        self.memory.path_indexes.clear();
        self.shards.forget_all_but(&BTreeSet::new());
    }

    /// The file that lists the shards with the facts of a keyspace's layer.
    pub(super) fn note_path(&self, layer: &StoredLayer) -> Utf8PathBuf {
        self.cache("packed").join(format!("{}.json", layer.content().child(&[build_id()])))
    }

    /// A db that cannot be written costs the cache, not the answer.
    fn note_shards(&self, layer: &StoredLayer, shards: &[ShardId]) {
        let _ = super::write_sealed(&self.note_path(layer), &shards, false);
    }

    fn pack_object(&self, hash: &str) -> Result<ShardId> {
        let read = || {
            let mut facts = self.parse(hash)?;
            facts.nodes.iter_mut().for_each(|node| languages::complete(node, |_| true));
            Result::<Facts>::Ok(facts)
        };
        match self.shards.put_one(read()?, true) {
            Err(error) if error.kind == ErrorKind::Io => self.shards.put_one(read()?, false),
            packed => packed,
        }
    }

    fn load(&self, shards: &[ShardId]) -> Result<Tables> {
        shards.par_iter().map(|&id| Ok((id, self.shards.get(id)?))).collect::<Result<_>>().map(Tables)
    }
}
