//! Keeps shards under the hashes of their bytes, in memory and in a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::{Shard, pack};
use crate::{Error, ErrorKind, Facts, Id, Layer, Result, key};

/// Changes with the way in which a [`Shard`] is written.
const LAYOUT: &str = "cfdb shard 1";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ShardId(pub Id);

/// The shards of one source file: one for each layer in which it has facts.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileShards(pub BTreeMap<Layer, ShardId>);

/// It may be used from any number of threads.
pub struct ShardStore {
    folder: Option<Utf8PathBuf>,
    loaded: Mutex<BTreeMap<ShardId, Arc<Shard>>>,
}

impl FileShards {
    pub fn ids(&self) -> impl Iterator<Item = ShardId> {
        self.0.values().copied()
    }

    /// Those of the base and of these layers.
    #[must_use]
    pub fn only(&self, layers: &BTreeSet<Layer>) -> Self {
        let wanted = self.0.iter().filter(|(layer, _)| **layer == Layer::Base || layers.contains(layer));
        Self(wanted.map(|(layer, id)| (*layer, *id)).collect())
    }
}

impl ShardStore {
    /// With no folder, shards last as long as the store does.
    pub fn new(folder: Option<Utf8PathBuf>) -> Self {
        Self { folder, loaded: Mutex::default() }
    }

    /// Stores the facts of the base and of `layers`, and drops the others. An edge may end in another file.
    ///
    /// # Errors
    /// A fact departs from the schema table, or the folder cannot be written.
    pub fn put(&self, facts: Facts, layers: &BTreeSet<Layer>) -> Result<FileShards> {
        let split = pack::into_layers(facts).map_err(broken)?;
        let wanted = split.iter().filter(|(layer, _)| **layer == Layer::Base || layers.contains(layer));
        wanted
            .map(|(layer, facts)| Ok((*layer, self.add(facts, true)?)))
            .collect::<Result<_>>()
            .map(FileShards)
    }

    /// Stores facts as one shard, whatever their layers. Unless it `is_kept`, it stays out of the folder.
    pub fn put_one(&self, mut facts: Facts, is_kept: bool) -> Result<ShardId> {
        facts.merge_patches();
        facts.edges.sort();
        facts.edges.dedup();
        self.add(&facts, is_kept)
    }

    /// Whether each is there and whole.
    pub fn has(&self, shards: &FileShards) -> bool {
        shards.ids().all(|id| self.get(id).is_ok())
    }

    /// # Errors
    /// Of the kind [`ErrorKind::Snapshot`], if it is missing or damaged.
    pub fn get(&self, id: ShardId) -> Result<Arc<Shard>> {
        if let Some(shard) = self.loaded().get(&id) {
            return Ok(Arc::clone(shard));
        }
        let path = self.path(id).unwrap_or_default();
        let bytes = fs::read(&path).ok().filter(|bytes| name(bytes) == id);
        let shard = bytes.and_then(|bytes| postcard::from_bytes::<Shard>(&bytes).ok()).ok_or_else(|| {
            Error::new(
                ErrorKind::Snapshot,
                format!("the snapshot is damaged: {path} does not match its hash"),
            )
        })?;
        Ok(Arc::clone(self.loaded().entry(id).or_insert(Arc::new(shard))))
    }

    /// A node that has attributes in several layers comes once for each.
    pub fn unpack(&self, shards: &FileShards) -> Result<Facts> {
        let mut facts = Facts::default();
        for id in shards.ids() {
            facts.append(self.get(id)?.unpack());
        }
        Ok(facts)
    }

    /// Frees the memory of all other shards. They stay in the folder.
    pub fn forget_all_but(&self, kept: &BTreeSet<ShardId>) {
        self.loaded().retain(|id, _| kept.contains(id));
    }

    /// Deletes all other shards from the folder. What cannot be deleted is left for next time.
    pub fn delete_all_but(&self, kept: &BTreeSet<ShardId>) {
        let entries = self.folder.iter().flat_map(|folder| folder.read_dir_utf8()).flatten().flatten();
        for entry in entries {
            let id = ShardId(Id::parse(entry.file_name()));
            if !kept.contains(&id) {
                self.loaded().remove(&id);
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    fn add(&self, facts: &Facts, is_kept: bool) -> Result<ShardId> {
        let bytes = postcard::to_stdvec(&Shard::pack(facts).map_err(broken)?).map_err(broken)?;
        let id = name(&bytes);
        // A torn file does not match its name, so it needs no rename. A whole one may have readers.
        if let Some(path) =
            self.path(id).filter(|path| is_kept && !fs::read(path).is_ok_and(|it| it == bytes))
        {
            let create =
                |_| fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(&path, &bytes));
            fs::write(&path, &bytes).or_else(create).map_err(|error| Error::io("write", &path, error))?;
        }
        // Read back, it has no spare capacity.
        let shard = postcard::from_bytes(&bytes).map_err(broken)?;
        self.loaded().insert(id, Arc::new(shard));
        Ok(id)
    }

    fn path(&self, id: ShardId) -> Option<Utf8PathBuf> {
        Some(self.folder.as_ref()?.join(id.0.to_string()))
    }

    fn loaded(&self) -> MutexGuard<'_, BTreeMap<ShardId, Arc<Shard>>> {
        self.loaded.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A shard names attributes by their places among all, so those are part of its hash.
fn name(bytes: &[u8]) -> ShardId {
    static KEY: LazyLock<blake3::Hash> =
        LazyLock::new(|| blake3::hash(format!("{LAYOUT} {:?}", key::ALL).as_bytes()));
    let hash = blake3::keyed_hash(KEY.as_bytes(), bytes);
    ShardId(Id::from_bytes(std::array::from_fn(|at| hash.as_bytes()[at])))
}

fn broken(fault: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Internal, format!("facts break the schema: {fault}"))
}
