//! Turns a Cargo workspace into facts, without building it and without running any of its code.
//!
//! | Module | Job |
//! |---|---|
//! | `cargo` | The package graph |
//! | `syntax` | Text to tokens and declarations |
//! | `macros` | `macro_rules!` expansion |
//! | `model` | Each target's definitions, read when first needed |
//! | `resolve` | Names to definitions |
//! | `types`, `infer` | Signatures to types; traits and methods |
//! | `body` | One walk of an item, which resolves and infers together |
//! | `emit` | Names, ids and facts |
//! | `entries`, `flow`, `metrics` | The layers of those names, from what the walk keeps |
//! | `language` | What the rest of cfdb knows of Rust |
//! | `hir` | Merges the answers of the `cfdb-hir` helper |

mod body;
mod cache;
mod cargo;
mod emit;
mod entries;
mod flow;
mod hir;
mod infer;
mod language;
mod macros;
mod metrics;
mod model;
mod resolve;
mod syntax;
mod types;

use camino::Utf8Path;
use cfdb_core::extract::{Extraction, Request, Sharded};
use cfdb_core::shard::ShardStore;
use cfdb_core::{Error, ErrorKind, Id, Layer, Result};

pub use self::language::Rust;

/// Enough for the deepest code that is accepted. Only the part that is used takes memory.
const STACK_SIZE: usize = if cfg!(debug_assertions) { 256 << 20 } else { 64 << 20 };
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
        let (workspace, ()) =
            rayon::join(|| cargo::Workspace::load(request, manifest_dirs), model::std_index::preload);
        let workspace = workspace?;
        (request.progress)("reading Rust declarations");
        let world = model::World::new(&workspace.packages, request.sources, request.shared_cache, None);
        world.load_members();
        (request.progress)("binding Rust calls");
        let mut sharded = emit::extraction(&world, request, store)?;
        language::complete(&mut sharded.rest.facts);
        world.release();
        sharded.rest.lacks_dependencies = workspace.lacks_dependencies();
        sharded.rest.warnings.splice(0..0, workspace.warnings);
        Ok(sharded)
    })?
}

/// The id of the `Item` of a dependency or of the standard library that has this `qname` and `kind`.
pub fn extern_item_id(qname: &str, kind: &str) -> Id {
    Id::of(&["rust", "extern", qname, kind])
}

/// Makes the embedded index of the standard library from the `library` folder of `rust-src`.
pub fn build_std_index(library: &Utf8Path) -> Result<Vec<u8>> {
    on_large_stacks(|| model::std_index::build(library))?
}

/// syn keeps the text behind its spans for as long as a thread lives, so these threads end with the work.
fn on_large_stacks<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    let threads = rayon::current_num_threads().min(MAX_THREADS);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_SIZE).build();
    Ok(pool
        .map_err(|cause| Error::new(ErrorKind::Limit, format!("cannot start threads: {cause}")))?
        .install(work))
}
