//! Turns TypeScript and JavaScript into facts, without a Node process. `node_modules` is read only if it is there.
//!
//! ```text
//! project   which package each file is in, and what each specifier names
//! component a Vue, Svelte or Astro file as one script
//! syntax    source to a tree, repairing what the grammar cannot parse
//! lower     a tree to a summary, one file at a time, cached by content
//! program   the summaries, linked, and what the binding of one file reads of them
//! standard  the names of what is outside: globals, Node and packages
//! check     what a name or a member stands for, by a small type checker
//! frameworks  the entry points of frameworks and the calls of HTTP clients, as tables
//! emit      facts, layer by layer
//! database  the tables that ORMs declare and use
//! language  what the rest of cfdb knows of these languages
//! ```
//!
//! This crate knows no store, and reads the workspace only through [`cfdb_core::Sources`].

mod check;
mod component;
mod database;
mod emit;
mod frameworks;
mod language;
mod lower;
mod program;
mod project;
mod standard;
mod summary;
mod syntax;

use cfdb_core::extract::{Extraction, Request, Sharded};
use cfdb_core::shard::ShardStore;
use cfdb_core::{Layer, Result};
use cfdb_extract::cache::Cache;

pub use self::language::TypeScript;
pub use self::standard::{StandardName, canonical_qname, standard_name, standard_qnames};

/// Enough for a walk of the deepest syntax that is read, in a debug build.
const STACK_BYTES: usize = 64 << 20;
/// More such stacks would not fit under a modest limit on address space.
const MAX_THREADS: usize = 16;

/// Extracts the workspace's scripts.
///
/// # Errors
/// A `package.json` or a `tsconfig.json` that governs a script is broken. What is wrong with a
/// script itself is a `Gap`.
pub fn extract(request: &Request<'_>) -> Result<Extraction> {
    // The literals layer has edges from arguments.
    let arguments = request.wants(Layer::Literals).then_some(Layer::Arguments);
    let request = Request { layers: &request.layers.iter().copied().chain(arguments).collect(), ..*request };
    Sharded::unpacked(&request, |store| extract_shards(&request, store))
}

/// As [`extract`], with each file's facts left in `store`. A file is bound again only if it has changed,
/// or something that it looked up in another has.
///
/// # Errors
/// Those of [`extract`], and those of a store that cannot be written.
pub fn extract_shards(request: &Request<'_>, store: &ShardStore) -> Result<Sharded> {
    cfdb_extract::on_large_stacks(MAX_THREADS, STACK_BYTES, || {
        (request.progress)("parsing TypeScript");
        let cache = Cache::new(request.workspace_cache, "typescript", env!("CFDB_STAMP"));
        let project::Project { packages, scripts, auto_imported, warnings } =
            project::load(request.sources, &cache)?;
        (request.progress)("binding TypeScript");
        let installed = project::Installed::find(request.sources, &packages);
        let installed = installed.map(|installed| declarations(installed, request.shared_cache));
        let linked =
            program::Linked::new(request.sources, &cache, packages, scripts, auto_imported, installed);
        let mut sharded = emit::shards(&linked, request, &cache, store)?;
        linked.trim_declarations();
        sharded.rest.warnings = warnings;
        Ok(sharded)
    })?
}

fn declarations<'a>(
    installed: project::Installed<'a>,
    shared_cache: Option<&camino::Utf8Path>,
) -> program::Declarations<'a> {
    program::Declarations::new(installed, Cache::new(shared_cache, "typescript", env!("CFDB_STAMP")))
}
