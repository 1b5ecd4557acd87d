//! What every extractor is given, and what it gives back.

use std::collections::BTreeSet;

use camino::Utf8Path;

use crate::paths::PathIndex;
use crate::shard::{FileShards, ShardStore};
use crate::{Facts, Layer, Result, Sources, Warning};

pub struct Request<'a> {
    pub sources: &'a Sources,
    /// The layers to emit; the base is always one. A layer's facts do not depend on the others asked for.
    pub layers: &'a BTreeSet<Layer>,
    /// The crates whose public paths to index, by the name that roots their qnames; `None` for all.
    pub path_roots: Option<&'a BTreeSet<String>>,
    /// Forbids downloads.
    pub offline: bool,
    /// Where to keep work that any workspace can reuse. It may be deleted at any time.
    pub shared_cache: Option<&'a Utf8Path>,
    /// Where to keep work on this workspace's files between runs. It may be deleted at any time.
    pub workspace_cache: Option<&'a Utf8Path>,
    /// Takes a few words on the step that is starting.
    pub progress: &'a (dyn Fn(&str) + Sync),
}

#[derive(Debug, Default)]
pub struct Extraction {
    /// All the layers together, in any order.
    pub facts: Facts,
    pub paths: PathIndex,
    /// What is not already a `Gap`; the caller warns of those.
    pub warnings: Vec<Warning>,
    /// A dependency was unavailable, so that the same source may give more facts later.
    pub lacks_dependencies: bool,
}

/// An extraction whose bulk has been stored file by file.
#[derive(Debug, Default)]
pub struct Sharded {
    /// The same source gives the same base shards in the same order, whatever was cached or asked for.
    pub files: Vec<FileShards>,
    /// What belongs to no one file, and every `File`, `Crate` and `Gap`. Its attributes win over the files'.
    pub rest: Extraction,
}

impl Sharded {
    /// Runs an extractor on a store of its own, and unpacks all that it gives.
    pub fn unpacked(
        request: &Request<'_>,
        extract: impl FnOnce(&ShardStore) -> Result<Self>,
    ) -> Result<Extraction> {
        let store = ShardStore::new(request.workspace_cache.map(|cache| cache.join("shards")));
        let Self { files, rest } = extract(&store)?;
        let mut all = Extraction::default();
        for file in &files {
            all.facts.append(store.unpack(file)?);
        }
        all.append(rest);
        all.facts.merge_patches();
        store.delete_all_but(&files.iter().flat_map(FileShards::ids).collect());
        Ok(all)
    }

    /// Joins another extractor's result to this one.
    pub fn append(&mut self, mut other: Self) {
        self.files.append(&mut other.files);
        self.rest.append(other.rest);
    }
}

impl Request<'_> {
    pub fn wants(&self, layer: Layer) -> bool {
        layer == Layer::Base || self.layers.contains(&layer)
    }
}

impl Extraction {
    /// Joins another extractor's result to this one.
    pub fn append(&mut self, other: Self) {
        self.facts.append(other.facts);
        self.paths.roots.extend(other.paths.roots);
        self.paths.crates.extend(other.paths.crates);
        self.warnings.extend(other.warnings);
        self.lacks_dependencies |= other.lacks_dependencies;
    }
}
