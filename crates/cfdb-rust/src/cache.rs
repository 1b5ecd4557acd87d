//! Work kept between runs, in two versions, so that two trees that take turns do not evict each other.

use std::sync::Arc;

use camino::Utf8Path;
use cfdb_extract::cache::Cache;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Changes with this crate's source, so that no entry outlives the code that wrote it.
const STAMP: &str = env!("CFDB_STAMP");

/// How many versions of an entry are kept.
pub(crate) const VERSIONS: usize = 2;

/// What the name of an entry starts with, unless it starts with the key of a unit.
pub(crate) const WORKSPACE: &str = "workspace";

/// Where one version of an entry is stored.
pub(crate) struct Version {
    cache: Arc<Cache>,
    name: String,
    /// The version with the lowest is replaced first.
    generation: u64,
}

pub(crate) fn open(folder: Option<&Utf8Path>) -> Arc<Cache> {
    Arc::new(Cache::new(folder, "rust", STAMP))
}

/// The version of an entry that still `holds`, or else the place for a new one.
pub(crate) fn find<T: DeserializeOwned>(
    cache: &Arc<Cache>,
    name: &str,
    holds: impl Fn(&T) -> bool,
) -> (Version, Option<T>) {
    let version = |slot: usize, generation| Version {
        cache: Arc::clone(cache),
        name: format!("{name}.{slot}"),
        generation,
    };
    let mut generations = [0; VERSIONS];
    for (slot, known) in generations.iter_mut().enumerate() {
        let Some((generation, value)) = cache.load(&format!("{name}.{slot}")) else { continue };
        if holds(&value) {
            return (version(slot, generation), Some(value));
        }
        *known = generation;
    }
    let oldest = (0..VERSIONS).min_by_key(|&slot| generations[slot]).unwrap_or_default();
    (version(oldest, generations.into_iter().max().unwrap_or_default() + 1), None)
}

impl Version {
    pub fn store<T: Serialize>(&self, value: &T) {
        self.cache.store(&self.name, &(self.generation, value));
    }

    /// Stores beside it a large part that few runs need. `stamp` ties that to the version's content.
    pub fn attach<T: Serialize>(&self, stamp: u64, make: impl FnOnce() -> T) {
        if self.cache.is_enabled() {
            self.cache.store(&format!("{}.part", self.name), &(stamp, make()));
        }
    }

    pub fn attached<T: DeserializeOwned>(&self, stamp: u64) -> Option<T> {
        let (stored, value): (u64, T) = self.cache.load(&format!("{}.part", self.name))?;
        (stored == stamp).then_some(value)
    }
}
