//! Keeps each file's facts between runs.
//!
//! What is found in a body depends on its own text, on the macros that it expands, and on
//! declarations, but never on another body. So while the digest of all declarations stays the same,
//! only the files that changed are walked again.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use cfdb_core::extract::Request;
use cfdb_core::{Id, Inputs, Layer};
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::gaps::PlacedGap;
use super::{Output, Span};
use crate::cache;
use crate::model::{DefId, Origin, UnitId, World};
use crate::syntax::print;
use cfdb_core::shard::{FileShards, ShardStore};

/// The definitions of one target whose names stand in one file.
pub(super) struct Job {
    pub key: (u32, String),
    pub defs: Vec<DefId>,
}

pub(super) struct Reuse<'a> {
    world: &'a World<'a>,
    /// The cache, and the digest of all declarations.
    cache: Option<(&'a Utf8Path, String)>,
    /// What the names of the jobs' entries start with. Entry points are pieced together from all bodies, so
    /// with them no job is kept.
    entry: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    inputs: Inputs,
    shards: FileShards,
    externs: Vec<DefId>,
    unindexed: Vec<String>,
    imports: Vec<(DefId, Id)>,
    used_imports: Vec<DefId>,
    macros: Vec<DefId>,
    used_rules: Vec<(DefId, usize)>,
    gaps: Vec<PlacedGap>,
    spans: Vec<Span>,
}

/// The largest come first, so that the threads finish together.
pub(super) fn jobs(world: &World<'_>) -> Vec<Job> {
    let mut by_file = BTreeMap::<(u32, &str), Vec<DefId>>::new();
    for (id, def) in world.members().flat_map(|unit| world.defs(unit)) {
        let file = def.source.as_ref().map_or(0, |source| source.place().file);
        by_file.entry((id.unit.0, world.files.path(file))).or_default().push(id);
    }
    let mut jobs: Vec<Job> =
        by_file.into_iter().map(|((unit, path), defs)| Job { key: (unit, path.to_owned()), defs }).collect();
    jobs.sort_by_key(|job| std::cmp::Reverse(job.defs.len()));
    jobs
}

impl<'a> Reuse<'a> {
    pub fn new(world: &'a World<'a>, request: &Request<'a>) -> Self {
        let layers = Layer::EXTRACTED.into_iter().filter(|&layer| request.wants(layer));
        let entry =
            (!request.wants(Layer::Entries)).then(|| layers.map(Layer::name).collect::<Vec<_>>().join("-"));
        Self {
            world,
            cache: request.workspace_cache.and_then(|folder| Some((folder, digest(world)?))),
            entry,
        }
    }

    /// What an earlier run with the same declarations stored under this name and key.
    pub fn load<T: DeserializeOwned>(&self, name: &str, key: &[u8]) -> Option<T> {
        let (folder, digest) = self.cache.as_ref()?;
        let (stored_digest, stored_key, value): (String, Vec<u8>, T) = cache::load(folder, name)?;
        (stored_digest == *digest && stored_key == key).then_some(value)
    }

    pub fn store<T: Serialize>(&self, name: &str, key: &[u8], value: &T) {
        self.cache.iter().for_each(|(folder, digest)| cache::store(folder, name, &(digest, key, value)));
    }

    /// Whether an earlier run with the same declarations kept its jobs.
    pub fn is_stocked(&self) -> bool {
        self.entry.as_ref().is_some_and(|entry| self.load::<()>(entry, &[]).is_some())
    }

    /// Notes that these jobs are kept, and deletes the entries of all others.
    pub fn mark_stocked(&self, jobs: &[Job]) {
        let (Some((folder, _)), Some(entry)) = (&self.cache, &self.entry) else { return };
        let names: BTreeSet<String> = jobs.iter().filter_map(|job| self.name(job)).collect();
        let prefix = format!("{entry}.");
        cache::retain(folder, |name| !name.starts_with(&prefix) || names.contains(name));
        self.store(entry, &[], &());
    }

    /// A job's stored output, if none of its files has changed.
    pub fn restore(&self, job: &Job, store: &ShardStore) -> Option<(FileShards, Output)> {
        let is_current =
            |stored: &Stored| self.world.files.sources.matches(&stored.inputs) && store.has(&stored.shards);
        let stored = self.load(&self.name(job)?, &[]).filter(is_current)?;
        Some((
            stored.shards,
            Output {
                externs: stored.externs,
                unindexed: stored.unindexed,
                imports: stored.imports,
                used_imports: stored.used_imports,
                macros: stored.macros,
                used_rules: stored.used_rules,
                gaps: stored.gaps,
                spans: stored.spans,
                ..Output::default()
            },
        ))
    }

    /// Keeps a job's output, unless it is one of the few that hold on to things of this run.
    pub fn preserve(&self, job: &Job, shards: &FileShards, output: &Output) {
        let world = self.world;
        let is_in_block = |id: &DefId| world.info(id.unit).within.is_some();
        let is_transient = output.gaps.iter().any(PlacedGap::is_blocking)
            || !output.included.is_empty()
            || output.macros.iter().any(is_in_block);
        let Some(name) = self.name(job).filter(|_| self.cache.is_some() && !is_transient) else { return };
        let mut files = BTreeSet::new();
        let expanded = output.used_rules.iter().map(|(id, _)| id);
        for source in job.defs.iter().chain(expanded).filter_map(|&id| world.def(id).source.as_ref()) {
            files.extend(
                source.file.as_ref().map(|file| file.number).into_iter().chain([source.place().file]),
            );
            if source.expansion != 0 {
                files.extend(source.own().iter().map(|token| token.place.file));
            }
        }
        let paths = files.into_iter().filter(|&file| file != 0).map(|file| world.files.path(file));
        let stored = Stored {
            inputs: paths.map(|path| (path.to_string(), world.files.sources.hash(&**path))).collect(),
            shards: shards.clone(),
            externs: output.externs.clone(),
            unindexed: output.unindexed.clone(),
            imports: output.imports.clone(),
            used_imports: output.used_imports.iter().copied().filter(|id| !is_in_block(id)).collect(),
            macros: output.macros.clone(),
            used_rules: output.used_rules.iter().copied().filter(|(id, _)| !is_in_block(id)).collect(),
            gaps: output.gaps.clone(),
            spans: output.spans.clone(),
        };
        self.store(&name, &[], &stored);
    }

    fn name(&self, Job { key: (unit, file), .. }: &Job) -> Option<String> {
        Some(format!("{}.{}", self.entry.as_ref()?, Id::of(&[&unit.to_string(), file])))
    }
}

/// Moves to the front one job for each dependency that the code names. Reading a large one is the
/// work of a single thread, which would else be left running alone at the end.
pub(super) fn start_with_dependencies(world: &World<'_>, jobs: &mut [Job]) {
    let named = |job: &Job| {
        let externs = &world.info(UnitId(job.key.0)).externs;
        let sources = job.defs.iter().map(|&id| world.def(id)).filter(|def| def.children.is_empty());
        let tokens =
            sources.filter_map(|def| def.source.as_ref()).flat_map(|source| source.own().array_windows());
        let roots = tokens.filter(|[_, next]| next.is_joint() && next.is(":"));
        let units = roots.filter_map(|[root, _]| externs.iter().find(|it| it.name == root.text));
        units.map(|it| it.unit).filter(|&unit| world.info(unit).origin == Origin::Published).collect()
    };
    let named: Vec<BTreeSet<UnitId>> = jobs.par_iter().map(named).collect();
    let (mut seen, mut front) = (BTreeSet::new(), 0);
    for (at, units) in named.into_iter().enumerate() {
        if !units.is_subset(&seen) {
            seen.extend(units);
            jobs[front..=at].rotate_right(1);
            front += 1;
        }
    }
}

/// Covers everything about a definition that the facts of another file can depend on, and no position.
fn digest(world: &World<'_>) -> Option<String> {
    let changing = world.targets().filter(|info| matches!(info.origin, Origin::Member | Origin::Local));
    let units: Vec<UnitId> = changing.map(|info| info.host).collect();
    let of_unit = |&unit: &UnitId| {
        let sources =
            world.defs(unit).filter_map(|(_, def)| Some((def, def.source.as_ref()?))).map(|(def, source)| {
                let (place, extent) = (source.place(), &source.extent);
                // A parameter's `cfg` and the input of a macro in a type's place are not stored in a signature.
                let declared =
                    &source.tokens[extent.head..extent.body.filter(|_| !def.is_type()).unwrap_or(extent.end)];
                let has_more = declared.iter().any(|token| token.is("!") || token.is("cfg"));
                let header = print::declaration(if has_more {
                    declared
                } else {
                    &source.tokens[extent.head..extent.qualifiers]
                });
                let expanded =
                    [source.expansion, place.expansion].map(|expansion| world.expanded_macro(expansion));
                (world.files.path(place.file), header, expanded, place.is_foreign, source.is_opaque)
            });
        let bytes = postcard::to_stdvec(&(world.unit(unit), sources.collect::<Vec<_>>())).ok()?;
        Some(*blake3::hash(&bytes).as_bytes())
    };
    let hashes: Vec<_> = units.par_iter().map(of_unit).collect::<Option<_>>()?;
    Some(blake3::hash(&postcard::to_stdvec(&(world.packages, hashes)).ok()?).to_string())
}
