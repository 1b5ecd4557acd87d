//! The results of jobs, kept between runs in one entry for each unit.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use cfdb_core::shard::FileShards;
use cfdb_core::{Inputs, Layer};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Findings, Job};
use crate::cache;
use crate::model::lookups::Dependencies;
use crate::model::{DefRef, UnitId};
use crate::names::Names;

/// How many jobs that a unit no longer has are kept for another tree.
const MAX_SPARE: usize = 32;

/// A job's result, with all that it depends on.
#[derive(Serialize, Deserialize)]
pub(crate) struct Done {
    /// The [`Job::text`] that it was made from.
    pub(super) text: u64,
    pub(super) layers: BTreeSet<Layer>,
    /// The files that it read beside its own, or looked for.
    pub(super) inputs: Inputs,
    pub(super) dependencies: Dependencies,
    /// The definitions whose public paths it asked for, and the digest of those.
    pub(super) exported: (Vec<DefRef>, u64),
    pub shards: FileShards,
    pub findings: Findings,
}

/// The results of one job for several trees, the latest first.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Versions(Vec<Done>);

/// By unit and by [`Job::name`].
pub(super) struct Kept(Mutex<BTreeMap<(UnitId, u64), Versions>>);

impl Kept {
    pub fn load(names: &Names<'_>) -> Self {
        let load = |unit: UnitId| {
            let jobs: Vec<(u64, Versions)> = names.units.own.load(&entry(names, unit)).unwrap_or_default();
            jobs.into_iter().map(move |(name, versions)| ((unit, name), versions))
        };
        let jobs = Vec::from_iter(names.world.members()).into_par_iter().flat_map_iter(load);
        Self(Mutex::new(jobs.collect()))
    }

    pub fn take(&self, job: &Job) -> Versions {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .remove(&(job.unit, job.name()))
            .unwrap_or_default()
    }

    /// Stores all the jobs of these units.
    pub fn store(self, names: &Names<'_>, units: &BTreeSet<UnitId>, jobs: &[(Job, Versions)]) {
        let spare = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        units.par_iter().for_each(|&unit| {
            let own =
                jobs.iter().filter(|(job, _)| job.unit == unit).map(|(job, versions)| (job.name(), versions));
            let spare =
                spare.range((unit, 0)..=(unit, u64::MAX)).map(|((_, name), versions)| (*name, versions));
            names.units.own.store(&entry(names, unit), &Vec::from_iter(own.chain(spare.take(MAX_SPARE))));
        });
    }
}

impl Versions {
    /// Moves to the front the result that still holds, if there is one.
    pub fn find(&mut self, names: &Names<'_>, job: &Job) -> Option<&Done> {
        let at = self.0.iter().position(|done| done.holds(names, job))?;
        self.0[..=at].rotate_right(1);
        self.0.first()
    }

    pub fn remove_first(&mut self) -> Done {
        self.0.remove(0)
    }

    pub fn add(&mut self, done: Done) {
        self.0.insert(0, done);
        self.0.truncate(cache::VERSIONS);
    }

    pub fn first(&self) -> &Done {
        &self.0[0]
    }
}

impl Done {
    fn holds(&self, names: &Names<'_>, job: &Job) -> bool {
        self.text == job.text
            && self.dependencies.hold(|unit| names.fingerprints(unit))
            && names.exported_digest(&self.exported.0) == self.exported.1
            && names.world.files.sources.matches(&self.inputs)
    }
}

fn entry(names: &Names<'_>, unit: UnitId) -> String {
    format!("{}.jobs", names.world.info(unit).key)
}
