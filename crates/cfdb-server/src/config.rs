use std::time::Duration;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

/// What a server answers for, and within which limits. The first six fields are those of
/// [`cfdb::Options`].
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Config {
    pub workspace: Option<Utf8PathBuf>,
    pub db: Option<Utf8PathBuf>,
    /// For requests that name none.
    pub project: Option<String>,
    pub projects: Vec<String>,
    pub hir: bool,
    pub offline: bool,
    pub limits: Limits,
    /// Each query and its outcome is appended to this file, as a line of JSON.
    pub query_log: Option<Utf8PathBuf>,
}

/// A request may ask for less time and fewer rows than these, never for more.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Limits {
    /// For each query. Extracting and loading the facts does not count.
    pub time: Duration,
    /// For each reply, and for each rule of a check.
    pub rows: usize,
    /// The resident memory of each worker, in MiB.
    pub memory: usize,
    pub workers: usize,
    /// How many requests may wait for a worker.
    pub queue: usize,
}

impl Limits {
    pub const DEFAULT: Self =
        Self { time: Duration::from_secs(10), rows: 10_000, memory: 2048, workers: 4, queue: 64 };
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Config {
    pub(crate) fn options(&self) -> cfdb::Options {
        let mut options = cfdb::Options::default();
        options.workspace.clone_from(&self.workspace);
        options.db.clone_from(&self.db);
        options.project.clone_from(&self.project);
        options.projects.clone_from(&self.projects);
        (options.hir, options.offline) = (self.hir, self.offline);
        (options.confined, options.falls_back) = (true, true);
        options
    }
}
