//! Turns definitions, and what is found in them, into facts.

mod containers;
mod externs;
mod gaps;
mod implicit;
mod imports;
mod items;
mod names;

mod parts;
mod path_index;
mod reuse;
mod uses;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use cfdb_core::extract::{Extraction, Request, Sharded};
use cfdb_core::shard::{FileShards, ShardStore};
use cfdb_core::{Facts, Id, Label, Layer, Node, Result, key};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::names::Names;
use self::reuse::{Job, Reuse};
pub(crate) use self::uses::{Owner, Walked};
use crate::entries;
use crate::language;
use crate::model::files::SourceFile;
use crate::model::{DefId, UnitId, World};
use crate::syntax::Place;
use crate::types::Types;

pub(crate) fn extraction(world: &World<'_>, request: &Request<'_>, store: &ShardStore) -> Result<Sharded> {
    let (names, reuse) = (Names::new(world), Reuse::new(world, request));
    let new_emitter = || Emitter::new(world, &names, request);
    let (paths, out) =
        rayon::join(|| new_emitter().path_index(&reuse), || run_jobs(world, &reuse, store, &new_emitter));
    let (mut files, out) = out?;
    let mut emitter = Emitter { out, ..new_emitter() };
    emitter.unused_rules();
    emitter.mark_unused(|_| true);
    files.push(language::put(store, std::mem::take(&mut emitter.out.facts), request.layers)?);
    emitter.containers();
    let containers = std::mem::take(&mut emitter.out.facts);
    emitter.externs();
    let warnings = if request.wants(Layer::Entries) { entries::emit(&mut emitter) } else { Vec::new() };
    let (mut facts, mut others) = (containers, emitter.out.facts);
    facts.nodes.extend(others.nodes.extract_if(.., |node| node.label == Label::CRATE));
    files.push(language::put(store, others, request.layers)?);
    Ok(Sharded { files, rest: Extraction { facts, paths, warnings, ..Extraction::default() } })
}

/// What all the files hold. Only those that are not kept from an earlier run are walked.
fn run_jobs<'a>(
    world: &World<'_>,
    reuse: &Reuse<'_>,
    store: &ShardStore,
    new_emitter: &(impl Fn() -> Emitter<'a> + Sync),
) -> Result<(Vec<FileShards>, Output)> {
    let (mut jobs, is_stocked, next) = (reuse::jobs(world), reuse.is_stocked(), AtomicUsize::new(0));
    if !is_stocked {
        reuse::start_with_dependencies(world, &mut jobs);
    }
    let done = rayon::broadcast(|_| {
        let (mut emitter, mut done) = (new_emitter(), Vec::new());
        while let Some(job) = jobs.get(next.fetch_add(1, Ordering::Relaxed)) {
            let output =
                is_stocked.then(|| reuse.restore(job, store)).flatten().map(Ok).unwrap_or_else(|| {
                    let mut output = emitter.run(job);
                    let shards =
                        language::put(store, std::mem::take(&mut output.facts), emitter.request.layers)?;
                    reuse.preserve(job, &shards, &output);
                    Result::Ok((shards, output))
                });
            done.push((&job.key, output));
        }
        done
    });
    if !is_stocked {
        reuse.mark_stocked(&jobs);
    }
    let mut done: Vec<_> = done.into_iter().flatten().collect();
    done.sort_by_key(|(key, _)| *key);
    let (mut files, mut all) = (Vec::new(), Output::default());
    for (_, result) in done {
        let (shards, output) = result?;
        files.push(shards);
        all.append(output);
    }
    Ok((files, all))
}

pub(crate) struct Emitter<'a> {
    pub world: &'a World<'a>,
    pub request: &'a Request<'a>,
    pub types: Types<'a>,
    pub out: Output,
    names: &'a Names<'a>,
    /// The ids of the dependencies' items, which are costly to name.
    extern_ids: FxHashMap<DefId, Id>,
    rust: Arc<str>,
}

/// The facts so far, and what can only be finished once every body has been walked.
#[derive(Default)]
pub(crate) struct Output {
    pub facts: Facts,
    pub entries: entries::Found,
    externs: Vec<DefId>,
    /// Called paths into the standard library that its index does not have.
    unindexed: Vec<String>,
    /// Those that count as used until it is known that no job uses them.
    imports: Vec<(DefId, Id)>,
    used_imports: Vec<DefId>,
    macros: Vec<DefId>,
    used_rules: Vec<(DefId, usize)>,
    gaps: Vec<gaps::PlacedGap>,
    included: Vec<(UnitId, Arc<SourceFile>, bool)>,
    spans: Vec<Span>,
}

/// The lines that an item covers.
#[derive(Clone, Serialize, Deserialize)]
struct Span {
    file: Arc<str>,
    first: u32,
    last: u32,
    id: Id,
    is_test: bool,
    is_generated: bool,
}

/// Numbers the things that are alike within one owner, so that ids do not depend on positions.
#[derive(Default)]
pub(crate) struct Ordinals(FxHashMap<Id, u32>);

impl<'a> Emitter<'a> {
    fn new(world: &'a World<'a>, names: &'a Names<'a>, request: &'a Request<'a>) -> Self {
        let (types, out) = (Types::new(world), Output::default());
        Self { world, request, types, out, names, extern_ids: FxHashMap::default(), rust: "rust".into() }
    }

    /// A node that sits in the code of `unit`.
    pub fn in_code(&self, label: Label, id: Id, unit: UnitId, place: Place, is_test: bool) -> Node {
        let node = Node::new(label, id).at(self.world.files.path(place.file), place.line, place.col);
        node.and(key::CRATE, self.names.package(unit)).and(key::IS_TEST, is_test || place.is_test)
    }

    fn run(&mut self, job: &Job) -> Output {
        job.defs.iter().for_each(|&id| self.definition(id, None));
        // Only the body that it stands in can use an import in a block.
        let world = self.world;
        self.mark_unused(|id| world.info(id.unit).within.is_some());
        let mut output = std::mem::take(&mut self.out);
        output.facts.nodes.shrink_to_fit();
        output.facts.edges.shrink_to_fit();
        output.gaps.sort();
        output.gaps.dedup();
        output.externs.sort();
        output.externs.dedup();
        output.externs.shrink_to_fit();
        output.used_rules.sort();
        output.used_rules.dedup();
        output
    }
}

impl Output {
    fn append(&mut self, other: Self) {
        self.facts.append(other.facts);
        self.entries.append(other.entries);
        self.externs.extend(other.externs);
        self.unindexed.extend(other.unindexed);
        self.imports.extend(other.imports);
        self.used_imports.extend(other.used_imports);
        self.macros.extend(other.macros);
        self.used_rules.extend(other.used_rules);
        self.gaps.extend(other.gaps);
        self.included.extend(other.included);
        self.spans.extend(other.spans);
    }
}

impl Ordinals {
    /// The id of the next thing in `owner` that these parts describe.
    pub fn next(&mut self, owner: Id, parts: &[&str]) -> Id {
        let first = owner.child(parts);
        let count = self.0.entry(first).or_default();
        *count += 1;
        if *count == 1 { first } else { first.child(&[&count.to_string()]) }
    }
}
