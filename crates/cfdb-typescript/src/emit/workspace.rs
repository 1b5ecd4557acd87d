//! The facts of a whole workspace: each file's shards, and what only all of them together decide.

use std::sync::{Mutex, PoisonError};

use cfdb_core::extract::{Extraction, Request, Sharded};
use cfdb_core::language::Language;
use cfdb_core::shard::ShardStore;
use cfdb_core::{Facts, Layer, Result};
use cfdb_extract::cache::Cache;
use cfdb_extract::driver::Driver;
use cfdb_extract::map_largest_first;
use rayon::prelude::*;

use super::entries::Routing;
use super::identity::source_file;
use super::incoming::Incoming;
use super::shared::Outside;
use super::{Emitter, Output, gaps, json, shared};
use crate::TypeScript;
use crate::program::{FileId, Linked, Program};

pub(crate) fn shards(
    linked: &Linked<'_>,
    request: &Request<'_>,
    cache: &Cache,
    store: &ShardStore,
) -> Result<Sharded> {
    let driver = Driver::new(linked, linked.files.len(), cache, store, request.layers);
    let files: Vec<FileId> = linked.workspace_files().collect();
    let gathered = Mutex::new((Outside::default(), Incoming::with_aliases(linked)));
    let bind = |&file: &FileId| -> Result<_> {
        let (shards, output) = driver
            .bind(file, |reads, layers| Emitter::new(&Program::new(linked, reads, file)).run(layers))?;
        let Output { outside, outgoing, routing, gaps } = output;
        // These are gathered at once, since together they may be far larger than what is kept of them.
        let mut gathered = gathered.lock().unwrap_or_else(PoisonError::into_inner);
        gathered.0.append(outside);
        gathered.1.add(linked, file, outgoing);
        Ok((shards, routing, gaps))
    };
    let bound = map_largest_first(&files, |&file| linked[file].outline().size, bind);
    let (outside, incoming) = gathered.into_inner().unwrap_or_else(PoisonError::into_inner);

    let (mut shards, mut rest, mut routing) = (Vec::new(), Facts::default(), Routing::default());
    for (&file, bound) in files.iter().zip(bound) {
        let (own_shards, own_routing, own_gaps) = bound?;
        let (file, source) = (&linked[file], source_file(&linked.packages, &linked[file]));
        source.add_to(&mut rest, file.outline().lines, file.is_test);
        own_gaps.into_iter().for_each(|gap| gap.add_to(&mut rest, &source, file.is_test));
        shards.push(own_shards);
        routing.append(own_routing);
    }
    shards.extend(incoming.shards(linked, &driver)?);
    shards.push(driver.derive(("outside", &outside), || TypeScript.completed(outside.items()))?);
    shared::add_packages(linked, &outside, &mut rest);
    gaps::add_folder_links(&linked.packages, request.sources, &mut rest);
    if request.wants(Layer::Entries) {
        shards.push(store.put(TypeScript.completed(routing.entry_points(linked)), request.layers)?);
    }
    if request.wants(Layer::Literals) {
        let sources = request.sources;
        let fixtures = sources.found().par_iter().filter(|path| json::is_fixture(path)).map(|path| {
            driver.derive(("fixture", path, sources.hash(path)), || {
                TypeScript.completed(json::literals(&linked.packages, sources, path))
            })
        });
        shards.extend(fixtures.collect::<Result<Vec<_>>>()?);
    }
    driver.finish();
    shards.retain(|shards| !shards.0.is_empty());
    Ok(Sharded {
        files: shards,
        rest: Extraction { facts: TypeScript.completed(rest), ..Extraction::default() },
    })
}
