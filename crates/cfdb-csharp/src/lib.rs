//! Turns C# into facts, without the .NET SDK.
//!
//! ```text
//! syntax      source to a tree for each configuration of its `#if`s
//! outline     what a file declares, cached by content
//! library     the declarations of .NET and ASP.NET Core
//! project     what MSBuild's files say, and the types of all projects by name
//! bind        one file's names, types and facts
//! frameworks  entry points, requests and tables
//! shards      the facts of all files, and what only all together decide
//! language    what the rest of cfdb knows of C#
//! ```
//!
//! This crate is internal to cfdb. It knows no store, and reads the workspace only through [`cfdb_core::Sources`].

mod bind;
mod frameworks;
mod language;
mod library;
mod outline;
mod project;
mod shards;
mod syntax;

use cfdb_core::Result;
use cfdb_core::extract::{Request, Sharded};
use cfdb_core::shard::ShardStore;
use cfdb_extract::cache::Cache;

pub use self::language::CSharp;

const LANGUAGE: &str = "csharp";
/// Enough for a walk of the deepest syntax that is read, in a debug build.
const STACK_BYTES: usize = 128 << 20;
/// More such stacks would not fit under a modest limit on address space.
const MAX_THREADS: usize = 8;

/// Extracts the workspace's C# files into `store`. A file is bound again only if it has changed, or a
/// declaration that it uses has. What is wrong with a file is a `Gap`.
///
/// # Errors
/// The store cannot be written.
pub fn extract_shards(request: &Request<'_>, store: &ShardStore) -> Result<Sharded> {
    cfdb_extract::on_large_stacks(MAX_THREADS, STACK_BYTES, || {
        (request.progress)("parsing C#");
        let cache = Cache::new(request.workspace_cache, LANGUAGE, env!("CFDB_STAMP"));
        let workspace = project::Workspace::read(request.sources, request.sources.found(), &cache);
        (request.progress)("binding C#");
        shards::of(&workspace, request, &cache, store)
    })?
}
