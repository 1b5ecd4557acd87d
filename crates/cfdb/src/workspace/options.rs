//! What a caller chooses when it opens a workspace.

use std::sync::Arc;

use camino::Utf8PathBuf;

/// Takes a few words on each slow step as it starts.
pub type Progress = Arc<dyn Fn(&str) + Send + Sync>;

/// The step in which the engine runs a query, after its facts have been built and loaded.
pub const QUERY_STEP: &str = "running the query";

#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// By default, found upward from the current folder.
    pub workspace: Option<Utf8PathBuf>,
    /// By default, `.cfdb/db` in the workspace.
    pub db: Option<Utf8PathBuf>,
    /// Answer for this project of the workspace's registry.
    pub project: Option<String>,
    /// Answer for several of them as one graph; `*` stands for all.
    pub projects: Vec<String>,
    /// Add rust-analyzer's answers. This runs the workspace's build scripts.
    pub hir: bool,
    /// Forbid downloads.
    pub offline: bool,
    /// Requests come from others, and may name no URL and no path outside the project.
    pub confined: bool,
    /// While a broken manifest keeps the working tree from being read, answer queries and rules from
    /// its last facts, with a warning, instead of failing.
    pub falls_back: bool,
    pub progress: Option<Progress>,
}
