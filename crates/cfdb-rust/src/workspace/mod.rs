//! Puts the results of all jobs together, and adds what only the whole workspace decides.

mod containers;
mod externs;
mod gaps;
pub(crate) mod path_index;
mod unread;

use cfdb_core::extract::{Extraction, Request, Sharded};
use cfdb_core::shard::ShardStore;
use cfdb_core::{Facts, Label, Layer, Node, Result, key};
use rustc_hash::FxHashSet;

pub(crate) use self::unread::without_cargo;
use crate::emit;
use crate::jobs::{self, Done};
use crate::model::UnitId;
use crate::names::Names;

pub(crate) fn extraction(names: &Names<'_>, request: &Request<'_>, store: &ShardStore) -> Result<Sharded> {
    let (paths, done) = rayon::join(|| path_index::of(names, request), || jobs::run(names, request, store));
    let done = done?;
    let put = |mut facts| {
        emit::complete(&mut facts);
        store.put(facts, request.layers)
    };
    let (externs, own) = rayon::join(
        || externs::facts(names, &done, store, put),
        || {
            let (containers, comments) = containers::facts(names, &done);
            put(comments).map(|comments| (containers, comments))
        },
    );
    let ((externs, crates), (mut facts, comments)) = (externs?, own?);
    facts.append(crates);
    let mut files = Vec::from_iter(done.iter().map(|(_, done)| done.shards.only(request.layers)));
    files.extend([externs, comments]);
    if request.wants(Layer::References) {
        files.push(put(unused_imports(&done))?);
    }
    let mut warnings = Vec::new();
    if request.wants(Layer::Entries) {
        let entries;
        (entries, warnings) = jobs::entry_points(names, &done);
        files.push(put(entries)?);
    }
    files.retain(|shards| shards.ids().next().is_some());
    Ok(Sharded { files, rest: Extraction { facts, paths, warnings, ..Extraction::default() } })
}

fn unused_imports(done: &[(UnitId, Done)]) -> Facts {
    let findings = done.iter().map(|(_, done)| &done.findings);
    let used: FxHashSet<_> = findings.clone().flat_map(|it| &it.used_imports).collect();
    let unused = findings.flat_map(|it| &it.imports).filter(|(import, _)| !used.contains(import));
    let nodes = unused.map(|(_, node)| Node::patch(Label::IMPORT, *node).and(key::IS_USED, false));
    Facts { nodes: nodes.collect(), edges: Vec::new() }
}
