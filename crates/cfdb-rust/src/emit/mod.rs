//! Turns definitions, and what is found in them, into facts.

mod containers;
mod externs;
mod imports;
mod items;
mod names;
mod parts;
mod path_index;
mod uses;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use cfdb_core::extract::{Extraction, Request};
use cfdb_core::{Facts, Id, Label, Layer, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use self::names::Names;
pub(crate) use self::uses::{Owner, Walked};
use crate::entries;
use crate::model::files::SourceFile;
use crate::model::{DefId, Gap, UnitId, World};
use crate::syntax::Place;
use crate::types::Types;

/// How many definitions a thread takes at a time.
const BATCH: usize = 128;

pub(crate) fn extraction(world: &World<'_>, request: &Request<'_>) -> Extraction {
    let names = Names::new(world);
    let defs: Vec<DefId> = world.members().flat_map(|unit| world.defs(unit).map(|(id, _)| id)).collect();
    let (batches, next) = (Vec::from_iter(defs.chunks(BATCH)), AtomicUsize::new(0));
    let outputs = rayon::broadcast(|_| {
        let mut emitter = Emitter::new(world, &names, request);
        let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|&at| at < batches.len());
        for at in taken {
            batches[at].iter().for_each(|&id| emitter.definition(id, None));
        }
        emitter.finish()
    });

    let mut emitter = Emitter::new(world, &names, request);
    outputs.into_iter().for_each(|output| emitter.out.append(output));
    emitter.unused_rules();
    emitter.mark_imports();
    emitter.containers();
    emitter.externs();
    let warnings = if request.wants(Layer::Entries) { entries::emit(&mut emitter) } else { Vec::new() };
    let paths = emitter.path_index();
    Extraction { facts: emitter.out.facts, paths, warnings, ..Extraction::default() }
}

pub(crate) struct Emitter<'a> {
    pub world: &'a World<'a>,
    pub request: &'a Request<'a>,
    pub types: Types<'a>,
    pub out: Output,
    names: &'a Names<'a>,
    /// The dependencies' items that have been pointed to.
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
    imports: Vec<(DefId, Node)>,
    used_imports: FxHashSet<DefId>,
    macros: Vec<DefId>,
    used_rules: FxHashSet<(DefId, usize)>,
    gaps: Vec<(UnitId, Gap)>,
    included: Vec<(UnitId, Arc<SourceFile>, bool)>,
    spans: Vec<Span>,
}

/// The lines that an item covers.
struct Span {
    file: u32,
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
        node.with("crate", self.names.package(unit)).with("is_test", is_test || place.is_test)
    }

    fn finish(mut self) -> Output {
        self.out.used_imports.extend(self.types.resolver.used_imports.drain(..));
        self.out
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
