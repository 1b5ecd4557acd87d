//! Turns C and C++ into facts, without a compiler.
//!
//! ```text
//! project     files, include paths and build targets
//! preprocess  each file's variants, which together cover its `#if` branches
//! syntax      the variants, parsed and merged into one list of declarations
//! link        all files' declarations by scope and name, cached by content
//! standard    the names of the standard libraries
//! clang       what libclang binds, for `--hir`
//! bind        one file's names, types and facts
//! shards      the facts of all files
//! language    what the rest of cfdb knows of C and C++
//! ```
//!
//! This crate is internal to cfdb: its interface may change in any release.

mod bind;
pub mod clang;
mod language;
mod link;
pub mod preprocess;
pub mod project;
mod shards;
pub mod standard;
mod syntax;

use cfdb_core::extract::{Request, Sharded};
use cfdb_core::shard::ShardStore;
use cfdb_core::{Result, Warning};
use cfdb_extract::cache::Cache;

pub use self::language::C;
use self::preprocess::Preprocessor;
use self::project::Project;

/// Enough for a walk of the deepest syntax that is read, in a debug build.
const STACK_BYTES: usize = 128 << 20;
/// More such stacks would not fit under a modest limit on address space.
const MAX_THREADS: usize = 8;

/// Extracts the workspace's C and C++ files into `store`. A file is bound again only if it has changed, or a
/// macro or a declaration that it uses has. What is wrong with a file is a `Gap`.
///
/// # Errors
/// The store cannot be written.
pub fn extract_shards(request: &Request<'_>, store: &ShardStore) -> Result<Sharded> {
    extract(request, store, false)
}

/// If it `asks_compiler` and libclang is not installed, that is a warning.
fn extract(request: &Request<'_>, store: &ShardStore, asks_compiler: bool) -> Result<Sharded> {
    cfdb_extract::on_large_stacks(MAX_THREADS, STACK_BYTES, || {
        (request.progress)("parsing C and C++");
        let cache = Cache::new(request.workspace_cache, "c", env!("CFDB_STAMP"));
        let project = Project::read(request.sources, request.sources.found());
        let (preprocessor, mut warnings) = (Preprocessor::new(&project), Vec::new());
        let compiled = asks_compiler.then(|| clang::bind(&project, &cache));
        let compiled = compiled.and_then(|answers| {
            answers
                .map_err(|error| {
                    warnings.push(Warning::new("no_libclang", format!("{}; {}", error.message, error.hint)))
                })
                .ok()
        });
        let workspace = link::Workspace::link(&project, &preprocessor, compiled, &cache);
        (request.progress)("binding C and C++");
        let mut sharded = shards::of(&workspace, request, &cache, store)?;
        sharded.rest.lacks_dependencies = !warnings.is_empty();
        sharded.rest.warnings.extend(warnings);
        Ok(sharded)
    })?
}
