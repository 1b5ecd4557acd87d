//! Binds the files whose look-ups have changed, and gives the others' shards from the cache.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use cfdb_core::shard::{FileShards, ShardStore};
use cfdb_core::{Facts, Id, Layer, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::trace::Trace;
use super::{Answers, FileId, Reads, Workspace};
use crate::cache::Cache;

/// How many bindings of one file are kept, so that trees which alternate each find theirs.
const MAX_BINDINGS: usize = 3;

/// One run over a linked workspace. It may be used from any number of threads.
pub struct Driver<'a, W> {
    workspace: &'a W,
    file_count: usize,
    cache: &'a Cache,
    store: &'a ShardStore,
    layers: &'a BTreeSet<Layer>,
    replays: Mutex<BTreeMap<FileId, Replays>>,
}

/// What came of binding a file, and all that this depended on.
#[derive(Serialize, Deserialize)]
struct Binding<L, T> {
    layers: BTreeSet<Layer>,
    shards: FileShards,
    output: T,
    lookups: Vec<L>,
    /// A hash of the answers to the look-ups.
    answers: Id,
    dependencies: Vec<Dependency>,
}

#[derive(Serialize, Deserialize)]
struct Dependency {
    path: String,
    version: Id,
    /// With none, any change to the file counts.
    trace: Option<Trace>,
}

/// Whether traces of a file's other versions hold for this one, by their digests. With these kept,
/// neither is a trace replayed twice, nor are the entries of a file's dependents written again.
struct Replays {
    holds: BTreeMap<Id, bool>,
    has_grown: bool,
}

impl<'a, W: Workspace> Driver<'a, W> {
    pub fn new(
        workspace: &'a W,
        file_count: usize,
        cache: &'a Cache,
        store: &'a ShardStore,
        layers: &'a BTreeSet<Layer>,
    ) -> Self {
        Self { workspace, file_count, cache, store, layers, replays: Mutex::default() }
    }

    /// A file's shards, and whatever else `bind` gives, which is called unless the cache has them.
    ///
    /// `bind` is told which layers to emit. They, and so its output, may be more than were asked for.
    ///
    /// # Errors
    /// The shards cannot be stored.
    pub fn bind<T: Serialize + DeserializeOwned>(
        &self,
        file: FileId,
        bind: impl FnOnce(&Reads<W::Summary, W::Part, W::Lookup>, &BTreeSet<Layer>) -> (Facts, T),
    ) -> Result<(FileShards, T)> {
        let name = format!("{}.bindings", self.key(self.workspace.version(file)));
        let mut bindings: Vec<Binding<W::Lookup, T>> = self.cache.load(&name).unwrap_or_default();
        let mut layers: BTreeSet<Layer> = self.layers.iter().copied().chain([Layer::Base]).collect();
        if let Some(at) = bindings.iter().position(|binding| self.stands(binding)) {
            let Binding { layers: mut known, shards, output, .. } = bindings.remove(at);
            let shards = shards.only(&layers);
            if known.is_superset(&layers) && self.store.has(&shards) {
                return Ok((shards, output));
            }
            // Otherwise questions that need different layers would keep replacing each other's.
            layers.append(&mut known);
        }

        let reads = Reads::new(self.file_count);
        let (facts, output) = bind(&reads, &layers);
        let shards = self.store.put(facts, &layers)?;
        let wanted = shards.only(self.layers);
        if !self.cache.is_enabled() {
            return Ok((wanted, output));
        }
        let dependencies = self.dependencies(&reads);
        let lookups: Vec<_> = reads.lookups.into_inner().into_iter().collect();
        let answers = self.answers(&lookups);
        bindings.insert(0, Binding { layers, shards, output, lookups, answers, dependencies });
        bindings.truncate(MAX_BINDINGS);
        self.cache.store(&name, &bindings);
        Ok((wanted, bindings.swap_remove(0).output))
    }

    /// The shards of facts that depend on nothing but `inputs` and the settings.
    ///
    /// # Errors
    /// The shards cannot be stored.
    pub fn derive(&self, inputs: impl Hash, facts: impl FnOnce() -> Facts) -> Result<FileShards> {
        let name = format!("{}.shards", self.key(inputs));
        if let Some(shards) = self.cache.load(&name).filter(|shards| self.store.has(shards)) {
            return Ok(FileShards::only(&shards, self.layers));
        }
        let shards = self.store.put(facts(), &Layer::FROM_SOURCE.into())?;
        self.cache.store(&name, &shards);
        Ok(shards.only(self.layers))
    }

    /// Saves what this run has learnt, and trims the cache.
    pub fn finish(self) {
        let replays = self.replays.into_inner().unwrap_or_else(PoisonError::into_inner);
        for (file, replays) in replays.iter().filter(|(_, replays)| replays.has_grown) {
            self.cache.store(&replays_name(self.workspace.version(*file)), &replays.holds);
        }
        self.cache.trim();
    }

    fn key(&self, inputs: impl Hash) -> Id {
        Answers::digest_of((self.workspace.settings(), inputs))
    }

    fn answers(&self, lookups: &[W::Lookup]) -> Id {
        let mut answers = Answers::default();
        self.workspace.look_up(lookups, &mut answers);
        answers.digest(&[])
    }

    fn dependencies(&self, reads: &Reads<W::Summary, W::Part, W::Lookup>) -> Vec<Dependency> {
        let dependencies = reads.files.iter().map(|(file, opened)| Dependency {
            path: self.workspace.path(file).to_owned(),
            version: self.workspace.version(file),
            trace: opened
                .asked
                .as_ref()
                .and_then(|asked| Trace::record(self.workspace, file, &asked.borrow())),
        });
        dependencies.collect()
    }

    /// Whether to bind the file again would give the same.
    fn stands<T>(&self, binding: &Binding<W::Lookup, T>) -> bool {
        let is_unchanged = |dependency: &Dependency| {
            self.workspace.find(&dependency.path).is_some_and(|file| {
                self.workspace.version(file) == dependency.version
                    || dependency.trace.as_ref().is_some_and(|trace| self.holds(trace, file))
            })
        };
        self.answers(&binding.lookups) == binding.answers && binding.dependencies.iter().all(is_unchanged)
    }

    fn holds(&self, trace: &Trace, file: FileId) -> bool {
        let known = self.with_replays(file, |replays| replays.holds.get(&trace.digest).copied());
        known.unwrap_or_else(|| {
            let holds = trace.holds(self.workspace, file);
            self.with_replays(file, |replays| {
                replays.holds.insert(trace.digest, holds);
                replays.has_grown = true;
            });
            holds
        })
    }

    fn with_replays<T>(&self, file: FileId, work: impl FnOnce(&mut Replays) -> T) -> T {
        let load = || {
            let holds = self.cache.load(&replays_name(self.workspace.version(file)));
            Replays { holds: holds.unwrap_or_default(), has_grown: false }
        };
        work(self.replays.lock().unwrap_or_else(PoisonError::into_inner).entry(file).or_insert_with(load))
    }
}

fn replays_name(version: Id) -> String {
    format!("{version}.replays")
}
