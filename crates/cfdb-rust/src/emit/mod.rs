//! Turns definitions, and what is found in them, into facts.

mod derived;
mod ids;
mod implicit;
mod imports;
mod items;
mod operations;
mod parts;
mod path_index;
mod uses;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use cfdb_core::{Facts, Id, Label, Layer, Node, key};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub(crate) use self::derived::{complete, complete_node};
pub(crate) use self::ids::{crate_id, file_id};
pub(crate) use self::items::Callable;
pub(crate) use self::uses::{Owner, Walked};
use crate::model::files::UsedFile;
use crate::model::{DefId, DefRef, Gap, PlacedGap, UnitId, World};
use crate::names::Names;
use crate::syntax::{Place, Token, attrs};
use crate::types::Types;

pub(crate) struct Emitter<'a> {
    pub world: &'a World<'a>,
    pub names: &'a Names<'a>,
    /// Those to emit beside the base.
    pub layers: BTreeSet<Layer>,
    pub types: Types<'a>,
    pub out: Output,
    /// The ids of the dependencies' items, which are costly to name.
    extern_ids: FxHashMap<DefId, Id>,
    rust: Arc<str>,
}

/// Is shown each walked definition, for the layers that build on its nodes.
pub(crate) type Visit<'v> = dyn FnMut(&mut Emitter<'_>, &Walked<'_>, &mut Owner) + 'v;

/// The facts so far, and what can only be finished once every body has been walked.
#[derive(Default)]
pub(crate) struct Output {
    pub facts: Facts,
    pub externs: Vec<DefId>,
    /// The outside trait methods whose [second node](crate::names::settled_id) is called.
    pub settled: Vec<DefId>,
    /// Called paths into the standard library that its index does not have.
    pub unindexed: BTreeSet<String>,
    /// Those whose nodes say that they are used, which is not known yet.
    pub imports: Vec<(DefId, Id)>,
    pub macros: Vec<DefId>,
    pub used_rules: Vec<(DefId, usize)>,
    pub gaps: Vec<PlacedGap>,
    /// The files that bodies include.
    pub files: Vec<UsedFile>,
    /// The files that were read for bodies, or looked for.
    pub inputs: BTreeSet<String>,
    /// The definitions whose public paths were asked for.
    pub exported: Vec<DefRef>,
    pub spans: Vec<Span>,
}

/// The lines that an item covers.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Span {
    pub file: Arc<str>,
    pub first: u32,
    pub last: u32,
    pub id: Id,
    pub is_test: bool,
    pub is_generated: bool,
}

impl<'a> Emitter<'a> {
    pub fn new(names: &'a Names<'a>) -> Self {
        let (world, (layers, out, extern_ids)) = (names.world, Default::default());
        let mut types = Types::new(world);
        types.catalog = Some(names);
        Self { world, names, layers, types, out, extern_ids, rust: "rust".into() }
    }

    pub fn wants(&self, layer: Layer) -> bool {
        self.layers.contains(&layer)
    }

    /// A node that sits in the code of `unit`.
    pub fn in_code(&self, label: Label, id: Id, unit: UnitId, place: Place, is_test: bool) -> Node {
        let node = Node::new(label, id).at(self.world.files.path(place.file), place.line, place.col);
        node.and(key::CRATE, self.names.package(unit)).and(key::IS_TEST, is_test || place.is_test)
    }

    /// Notes a gap in the code of `module`, unless it knows its own.
    fn note_gap(&mut self, module: DefId, gap: Gap) {
        let named = self.types.resolver.named_module(gap.module.unwrap_or(module));
        let qname = self.qname(named).to_string();
        self.out.gaps.push(PlacedGap::new(self.world, module.unit, qname, gap));
    }

    /// For the attributes of a module or an import.
    fn note_unread_attributes(&mut self, id: DefId, tokens: &[Token], range: Range<usize>) {
        for meta in attrs::active(tokens, range) {
            self.note_gap(self.world.module(id), Gap::attribute(&meta, self.world.def(id).cfg.is_test));
        }
    }
}
