//! Turns a Cargo workspace into facts, without building it and without running any of its code.
//!
//! | Module | Job |
//! |---|---|
//! | `cargo` | The package graph |
//! | `syntax` | Text to tokens and declarations |
//! | `macros` | `macro_rules!` expansion |
//! | `model` | Each target's definitions, and the look-ups that kept work depends on |
//! | `resolve` | Names to definitions |
//! | `collect` | Files to a target's definitions |
//! | `units` | Those definitions, kept between runs and read when first needed |
//! | `types`, `infer` | Signatures to types; traits and methods |
//! | `names` | Qnames, ids and public paths |
//! | `body` | One walk of an item, which resolves and infers together |
//! | `emit` | Facts |
//! | `entries`, `flow`, `metrics` | The layers of those names, from what the walk keeps |
//! | `jobs` | One file's facts to shards, redone only if what they depend on has changed |
//! | `workspace` | The facts that only the whole workspace decides |
//! | `language` | What the rest of cfdb knows of Rust |
//! | `hir` | Merges the answers of the `cfdb-hir` helper |

mod body;
mod cache;
mod cargo;
mod collect;
mod emit;
mod entries;
mod flow;
mod hir;
mod infer;
mod jobs;
mod language;
mod macros;
mod metrics;
mod model;
mod names;
mod resolve;
mod syntax;
mod types;
mod units;
mod workspace;

use std::collections::BTreeSet;
use std::sync::Arc;

use camino::Utf8Path;
use cfdb_core::extract::{Extraction, Request, Sharded};
use cfdb_core::language::PutPaths;
use cfdb_core::shard::ShardStore;
use cfdb_core::{ErrorKind, Id, Layer, Result};
use cfdb_extract::cache::Cache;

pub use self::language::Rust;
use self::workspace::path_index;

/// Each thread works out again what it needs of the dependencies, so more would gain little.
const MAX_THREADS: usize = 8;

/// Extracts the Cargo workspace whose manifest is at the root of the request's sources.
pub fn extract(request: &Request<'_>) -> Result<Extraction> {
    extract_at(request, &[String::new()])
}

/// Extracts the Cargo workspaces whose manifests are in these folders, given relative to the root.
pub fn extract_at(request: &Request<'_>, manifest_dirs: &[String]) -> Result<Extraction> {
    Sharded::unpacked(request, |store| extract_shards_at(request, manifest_dirs, store))
}

/// As [`extract`], with each file's facts left packed in `store`. This is internal to cfdb's own crates.
#[doc(hidden)]
pub fn extract_shards(request: &Request<'_>, store: &ShardStore) -> Result<Sharded> {
    extract_shards_at(request, &[String::new()], store)
}

/// As [`extract_at`], with each file's facts left packed in `store`. This is internal to cfdb's own crates.
#[doc(hidden)]
pub fn extract_shards_at(
    request: &Request<'_>,
    manifest_dirs: &[String],
    store: &ShardStore,
) -> Result<Sharded> {
    // The literals layer has edges that start at arguments.
    let mut layers = request.layers.clone();
    layers.extend(request.wants(Layer::Literals).then_some(Layer::Arguments));
    let request = &Request { layers: &layers, ..*request };
    (request.progress)("asking cargo for the packages");
    on_large_stacks(|| {
        let (own, shared) = (cache::open(request.workspace_cache), cache::open(request.shared_cache));
        // The standard library needs nothing from cargo, so it is read while that runs.
        let (sharded, std_paths) = rayon::join(
            || extract_workspace(request, manifest_dirs, store, own, Arc::clone(&shared)),
            || {
                model::std_index::preload();
                path_index::of_std(request, Arc::clone(&shared))
            },
        );
        let mut sharded = sharded?;
        let paths = &mut sharded.rest.paths;
        if let Some(index) = std_paths.filter(|_| paths.roots.contains(path_index::STD)) {
            paths.crates.entry(path_index::STD.to_owned()).or_insert(index);
        }
        Ok(sharded)
    })?
}

/// All but the path index of the standard library.
fn extract_workspace(
    request: &Request<'_>,
    manifest_dirs: &[String],
    store: &ShardStore,
    own: Arc<Cache>,
    shared: Arc<Cache>,
) -> Result<Sharded> {
    let workspace = match cargo::Workspace::load(request, manifest_dirs, &own) {
        Err(error) if error.kind == ErrorKind::Tool => {
            return Ok(workspace::without_cargo(request.sources, manifest_dirs, &error.message));
        }
        loaded => loaded?,
    };
    (request.progress)("reading Rust declarations");
    let units = units::Units::new(&workspace, own, shared);
    let world = model::World::new(&workspace, request.sources, &units, None);
    units.reading_ahead(&world, false, || units.refresh(&world));
    let bind = || workspace::extraction(&names::Names::new(&world, &units), request, store);
    let mut sharded = units.reading_ahead(&world, true, bind)?;
    emit::complete(&mut sharded.rest.facts);
    let definitions = world.release();
    rayon::spawn(move || drop((definitions, units)));
    sharded.rest.lacks_dependencies = workspace.lacks_dependencies();
    sharded.rest.warnings.splice(0..0, workspace.warnings);
    Ok(sharded)
}

/// Gives `put` the index of each root that the workspaces in these folders can name.
fn index_paths(request: &Request<'_>, manifest_dirs: &[String], put: PutPaths<'_>) -> Result<()> {
    (request.progress)("indexing the paths of Rust dependencies");
    on_large_stacks(|| {
        let (own, shared) = (cache::open(request.workspace_cache), cache::open(request.shared_cache));
        let workspace = cargo::Workspace::load(request, manifest_dirs, &own)?;
        let mut pending = None;
        while !pending.as_ref().is_some_and(BTreeSet::is_empty) {
            let units = units::Units::new(&workspace, own.clone(), shared.clone());
            let world = model::World::new(&workspace, request.sources, &units, None);
            units.refresh(&world);
            let pending = pending.get_or_insert_with(|| path_index::direct_roots(&world));
            path_index::some_of(&names::Names::new(&world, &units), pending, put)?;
        }
        Ok(())
    })?
}

/// The id of the `Item` of a dependency or of the standard library that has this `qname` and `kind`.
pub fn extern_item_id(qname: &str, kind: &str) -> Id {
    names::extern_item_id(qname, kind)
}

/// Makes the embedded index of the standard library from the `library` folder of `rust-src`.
pub fn build_std_index(library: &Utf8Path) -> Result<Vec<u8>> {
    on_large_stacks(|| units::build_std_index(library))?
}

/// syn keeps the text behind its spans for as long as a thread lives, so these threads end with the work.
fn on_large_stacks<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    cfdb_extract::on_large_stacks(MAX_THREADS, syntax::bridge::STACK_SIZE, work)
}
