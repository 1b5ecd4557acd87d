//! The source that cfdb answers for: its root, settings, projects, files, git history and languages.

pub(crate) mod config;
pub(crate) mod folders;
pub(crate) mod git;
pub(crate) mod languages;
mod options;
pub(crate) mod patch;
pub(crate) mod projects;
pub(crate) mod revision;
pub(crate) mod root;
pub(crate) mod scan;
pub(crate) mod tree;

pub use self::options::{Options, Progress, QUERY_STEP};
