//! Cuts the workspace into jobs, and runs those whose kept results no longer hold.
//!
//! A job is the definitions of one target whose names stand in one file. Its facts go into shards at once.
//! What is found in a body depends on its own text and on what it looks up, but never on another body.

mod kept;
mod rules;
mod walk;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};

use cfdb_core::extract::Request;
use cfdb_core::shard::ShardStore;
use cfdb_core::{Id, Layer, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub(crate) use self::kept::Done;
use self::kept::{Kept, Versions};
use self::walk::Walk;
pub(crate) use self::walk::entry_points;
use crate::emit::Span;
use crate::entries;
use crate::model::files::UsedFile;
use crate::model::lookups::digest;
use crate::model::{DefId, DefKind, DefRef, Origin, PlacedGap, UnitId, World};
use crate::names::Names;

/// An edit counts as small if it has at most this many jobs run.
const FEW_JOBS: usize = 8;

struct Job {
    unit: UnitId,
    /// `""` for the root module, and for definitions that are not written anywhere.
    path: String,
    /// Covers the package graph and the job's tokens.
    text: u64,
    /// For a job that searches the rules of the file's macros instead.
    rules: Option<Vec<rules::Macro>>,
}

/// What a job leaves to the steps that need the whole workspace.
#[derive(Serialize, Deserialize)]
pub(crate) struct Findings {
    /// The items of dependencies that it uses.
    pub externs: Vec<DefId>,
    /// The outside trait methods whose [second node](crate::names::settled_id) it calls.
    pub settled: Vec<DefId>,
    /// Called paths into the standard library that its index does not have.
    pub unindexed: BTreeSet<String>,
    /// Its imports. Their nodes say that they are used, which only the whole workspace can deny.
    pub imports: Vec<(DefRef, Id)>,
    pub used_imports: Vec<DefRef>,
    macros: Vec<DefRef>,
    used_rules: Vec<(DefRef, usize)>,
    pub gaps: Vec<PlacedGap>,
    /// The files that its bodies include.
    pub files: Vec<UsedFile>,
    /// The items to which a comment may belong.
    pub spans: Vec<Span>,
    entries: entries::Stored,
}

struct Runner<'a> {
    names: &'a Names<'a>,
    request: &'a Request<'a>,
    store: &'a ShardStore,
    kept: Kept,
    /// The units of which a job has been run.
    changed: BTreeSet<UnitId>,
    jobs_run: usize,
}

/// The result of every job, each with its unit, in an order that depends only on the source.
pub(crate) fn run(
    names: &Names<'_>,
    request: &Request<'_>,
    store: &ShardStore,
) -> Result<Vec<(UnitId, Done)>> {
    let world = names.world;
    let mut jobs = Vec::new();
    for unit in world.members() {
        for (path, text) in &names.units.outline(world, unit).texts {
            jobs.push(Job { unit, path: path.clone(), text: digest((world.graph, text)), rules: None });
        }
    }
    let mut runner =
        Runner { names, request, store, kept: Kept::load(names), changed: BTreeSet::new(), jobs_run: 0 };
    let mut done = runner.complete(jobs)?;
    done.extend(runner.complete(rules::jobs(names, &done))?);
    runner.kept.store(names, &runner.changed, &done);
    if !runner.changed.is_empty() {
        names.units.trim(world);
    }
    if (1..=FEW_JOBS).contains(&runner.jobs_run) {
        names.units.note_asked(world);
    }
    Ok(done.into_iter().map(|(job, mut versions)| (job.unit, versions.remove_first())).collect())
}

impl Job {
    /// Tells it from the other jobs of its unit.
    fn name(&self) -> u64 {
        digest((&self.path, self.rules.is_some()))
    }
}

impl Runner<'_> {
    /// Gives each job a result that holds, as the first of its versions.
    fn complete(&mut self, jobs: Vec<Job>) -> Result<Vec<(Job, Versions)>> {
        let (names, world) = (self.names, self.names.world);
        let (mut all, needs): (Vec<_>, Vec<_>) = jobs.into_par_iter().map(|job| self.check(job)).unzip();
        let stale = needs.into_iter().enumerate().filter_map(|(at, layers)| Some((at, &all[at].0, layers?)));
        let mut stale = Vec::from_iter(stale);
        if stale.is_empty() {
            return Ok(all);
        }
        self.jobs_run += stale.len();
        let jobs = stale.iter().map(|(_, job, _)| *job);
        self.changed.extend(jobs.clone().map(|job| job.unit));
        let files = BTreeSet::from_iter(jobs.clone().filter(|job| job.rules.is_none()).map(|job| &*job.path));
        match files.iter().filter(|path| !path.is_empty()).count() {
            0 => {}
            1 => (self.request.progress)("binding Rust calls in 1 file"),
            count => (self.request.progress)(&format!("binding Rust calls in {count} files")),
        }
        let defs = definitions(world, jobs.map(|job| job.unit).collect());
        let defs = |job: &Job| defs[&job.unit].get(&*job.path).map_or(&[][..], Vec::as_slice);
        // Unit by unit, whose files look up the same names. So that the threads finish together, very large files come
        // first, and the end is the small files of the largest unit, whose dependencies have been read by then.
        let share =
            stale.iter().map(|(_, job, _)| defs(job).len()).sum::<usize>() / rayon::current_num_threads();
        stale.sort_by_cached_key(|(_, job, _)| {
            let size = defs(job).len();
            (size < share / 4, world.unit(job.unit).defs.len(), job.unit, Reverse(size))
        });
        let dependencies =
            imported_dependencies(world, stale.iter().flat_map(|(_, job, _)| defs(job)).copied());

        let (next_dependency, next) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let results = rayon::broadcast(|_| {
            // Reading a large one is the work of a single thread, which would else be left running alone at the end.
            while let Some(&unit) = dependencies.get(next_dependency.fetch_add(1, Ordering::Relaxed)) {
                names.public_paths(unit);
            }
            let (mut walk, mut results) = (Walk::new(names), Vec::new());
            while let Some((at, job, layers)) = stale.get(next.fetch_add(1, Ordering::Relaxed)) {
                results.push((*at, walk.run(job, defs(job), layers, self.store)));
            }
            results
        });
        for (at, done) in results.into_iter().flatten() {
            all[at].1.add(done?);
        }
        Ok(all)
    }

    /// A job with its kept results, and the layers for which it must be run, if it must.
    fn check(&self, job: Job) -> ((Job, Versions), Option<BTreeSet<Layer>>) {
        let mut versions = self.kept.take(&job);
        let wanted = BTreeSet::from_iter(Layer::FROM_SOURCE.into_iter().filter(|&it| self.request.wants(it)));
        let is_whole =
            |done: &Done| wanted.is_subset(&done.layers) && self.store.has(&done.shards.only(&wanted));
        let needs = match versions.find(self.names, &job).map(is_whole) {
            Some(true) => None,
            // With the layers that it had, so that questions which need different ones do not undo each other's work.
            Some(false) => Some(&versions.remove_first().layers | &wanted),
            None => Some(wanted),
        };
        ((job, versions), needs)
    }
}

/// The definitions of these units, by the files in which their names stand.
fn definitions<'w>(
    world: &'w World<'w>,
    units: BTreeSet<UnitId>,
) -> BTreeMap<UnitId, BTreeMap<&'w str, Vec<DefId>>> {
    let of_unit = |unit| {
        let mut by_file = BTreeMap::<_, Vec<DefId>>::new();
        world.defs(unit).for_each(|(id, def)| by_file.entry(world.file_of(def)).or_default().push(id));
        (unit, by_file)
    };
    units.into_par_iter().map(of_unit).collect()
}

/// The standard library, and the published crates that the imports among these definitions start at.
fn imported_dependencies(world: &World<'_>, defs: impl Iterator<Item = DefId>) -> Vec<UnitId> {
    let imported =
        defs.filter(|&id| matches!(world.def(id).kind, DefKind::Import | DefKind::Glob)).filter_map(|id| {
            let first = world.def(id).signature.paths.first()?.segments.first()?;
            world.info(id.unit).externs.iter().find(|it| it.name == first.name).map(|it| it.unit)
        });
    let published = imported.filter(|&unit| world.info(unit).origin == Origin::Published);
    Vec::from_iter(BTreeSet::from_iter(published.chain([World::STD])))
}
