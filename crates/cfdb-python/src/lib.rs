//! Turns Python into facts, without an interpreter.
//!
//! ```text
//! project   which distribution each file is in, what its module is called, and what is installed
//! lower     Ruff's syntax tree to a summary, one file at a time, cached by content
//! program   the summaries, linked, and what the binding of one file reads of them
//! standard  the stubs of the standard library
//! check     what a name or a member stands for, by a small type checker
//! emit      facts, in one walk; `entries` adds the ways into a program
//! tables    what SQLAlchemy's and Django's models read and write
//! language  what the rest of cfdb knows of Python
//! ```
//!
//! This crate knows no store, and reads the workspace only through [`cfdb_core::Sources`].

mod check;
mod emit;
mod entries;
mod ini;
mod language;
mod lower;
mod program;
mod project;
mod standard;
mod summary;
mod tables;
mod text;

use cfdb_core::Result;
use cfdb_core::extract::{Request, Sharded};
use cfdb_core::shard::ShardStore;
use cfdb_extract::cache::Cache;

pub use self::language::Python;
use self::program::{LANGUAGE, Linked};
use self::project::{Environment, Project};

/// Enough for a walk of the deepest syntax that is read, in a debug build.
const STACK_BYTES: usize = 64 << 20;
/// More such stacks would not fit under a modest limit on address space.
const MAX_THREADS: usize = 16;

/// Extracts the workspace's Python, and leaves each file's facts in `store`. A file is bound again only if it
/// has changed, or something that it looked up in another has.
///
/// # Errors
/// The workspace's `pyproject.toml` is broken, or the store cannot be written. What is wrong with a source file
/// is a `Gap`.
pub fn extract_shards(request: &Request<'_>, store: &ShardStore) -> Result<Sharded> {
    cfdb_extract::on_large_stacks(MAX_THREADS, STACK_BYTES, || {
        (request.progress)("parsing Python");
        let (cache, mut warnings) =
            (Cache::new(request.workspace_cache, LANGUAGE, env!("CFDB_STAMP")), Vec::new());
        let project = Project::read(request.sources, &mut warnings)?;
        let environment = Environment::find(request.sources, &project);
        let linked = Linked::new(request.sources, &cache, project, environment);
        (request.progress)("binding Python");
        let mut sharded = emit::shards(&linked, request, &cache, store)?;
        sharded.rest.warnings = warnings;
        Ok(sharded)
    })?
}
