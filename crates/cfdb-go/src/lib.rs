//! Turns Go into facts, without the Go toolchain.
//!
//! ```text
//! syntax      source to a tree, going on after an error
//! project     modules, packages and builds, and the outline of each file, cached by content
//! standard    the declarations of the standard library
//! bind        one file's names, types and facts
//! frameworks  entry points, requests and tables
//! shards      the facts of all files, and what only all together decide
//! language    what the rest of cfdb knows of Go
//! ```
//!
//! This crate knows no store. It reads the workspace only through [`cfdb_core::Sources`], and the module
//! cache, which never changes, directly.

mod bind;
mod frameworks;
mod language;
mod project;
mod shards;
mod standard;
mod syntax;

use cfdb_core::Result;
use cfdb_core::extract::{Request, Sharded};
use cfdb_core::shard::ShardStore;
use cfdb_extract::cache::Cache;

pub use self::language::Go;

/// Enough for a walk of the deepest syntax that is read, in a debug build.
const STACK_BYTES: usize = 128 << 20;
/// More such stacks would not fit under a modest limit on address space.
const MAX_THREADS: usize = 8;

/// Extracts the workspace's Go files into `store`. A file is bound again only if it has changed, or a
/// declaration that it uses has. What is wrong with a file is a `Gap`.
///
/// # Errors
/// The store cannot be written.
pub fn extract_shards(request: &Request<'_>, store: &ShardStore) -> Result<Sharded> {
    cfdb_extract::on_large_stacks(MAX_THREADS, STACK_BYTES, || {
        (request.progress)("parsing Go");
        let cache = Cache::new(request.workspace_cache, "go", env!("CFDB_STAMP"));
        let workspace = project::Workspace::read(request.sources, request.sources.found(), &cache);
        (request.progress)("binding Go");
        shards::of(&workspace, request, &cache, store)
    })?
}
