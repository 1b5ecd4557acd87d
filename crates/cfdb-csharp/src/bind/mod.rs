//! Binds one file, and writes its facts.
//!
//! A *pass* is one walk of one tree, in one configuration and one project. A lambda is also walked *quietly*, with
//! nothing written, to learn what it returns. Each thing that is looked up in the workspace is recorded for the driver.

mod access;
mod arguments;
mod attributes;
mod calls;
mod conversions;
mod creation;
mod dispatch;
mod expressions;
mod file;
mod hierarchy;
mod inference;
mod items;
mod lambdas;
mod member_items;
mod members;
mod merge;
mod names;
mod operators;
pub(crate) mod outside;
mod overloads;
mod passes;
mod patterns;
mod queries;
mod ranking;
mod scopes;
mod statements;
mod ty;
mod type_items;
mod type_names;
mod types;
mod uses;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cfdb_core::{Id, Label, Layer, Node as Fact};
use cfdb_extract::body::{Body, ExprId, VarId};
use cfdb_extract::writer::Writer;
use cfdb_extract::{Lines, Ordinals};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

pub(crate) use self::calls::CallView;
pub(crate) use self::items::param_id;
pub(crate) use self::members::Found;
use self::outside::Outside;
pub(crate) use self::passes::bind;
use self::passes::{Pass, Wishes};
pub(crate) use self::ty::Ty;
pub(crate) use self::types::Place;
use self::types::Types;
use crate::frameworks::{Routing, Tables};
use crate::outline::Member;
use crate::project::{File, Reads, Workspace};
use crate::syntax::Source;

/// How many expressions may be walked quietly for one member. Nested lambdas multiply them.
const QUIET_STEPS: usize = 200_000;
/// How many types may be worked out one inside the other, which ends those that are made of themselves.
const MAX_DEPTH: usize = 48;

static NO_LAYERS: BTreeSet<Layer> = BTreeSet::new();

/// What a file adds to the facts that are not in its own shards.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Output {
    pub outside: Outside,
    pub routing: Routing,
    pub gaps: Vec<cfdb_extract::FileGap>,
    #[serde(skip)]
    pub tables: Option<Tables>,
}

/// What all passes over a file read.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub workspace: &'a Workspace<'a>,
    reads: &'a Reads,
    pub file: &'a File,
    pub source: &'a Source,
    pub lines: &'a Lines<'a>,
    /// The local functions of all trees, by the offsets of their names.
    functions: &'a BTreeMap<usize, Member>,
}

/// The ids of what has no name in the outline, which must be the same in every pass.
#[derive(Default)]
struct Unnamed {
    ordinals: Ordinals,
    by_offset: BTreeMap<usize, Id>,
}

pub(crate) struct Binder<'a> {
    pub input: Input<'a>,
    pass: &'a Pass,
    pub out: Writer,
    pub body: Body<'a>,
    pub output: Output,
    unnamed: Unnamed,
    types: Types<'a>,
    wishes: Wishes<'a>,
    /// The item whose code is being walked.
    pub host: Host,
    pub place: Place<'a>,
    /// Innermost last.
    locals: Vec<Local<'a>>,
    /// The type that the function around the walk must return, and those that it has been seen to.
    returns: (Ty, Vec<Ty>),
    /// The value before the nearest `?.`.
    tested: Value,
    is_quiet: bool,
    quiet_steps: usize,
    depth: usize,
}

#[derive(Clone)]
pub(crate) struct Host {
    pub id: Id,
    pub qname: Rc<str>,
    /// Code outside the project can name it.
    is_exported: bool,
}

struct Local<'a> {
    name: SmolStr,
    value: Value,
    variable: VarId,
    /// If it is a local function.
    function: Option<Found<'a>>,
}

/// What an expression gives.
#[derive(Clone, Default)]
pub(crate) struct Value {
    pub ty: Ty,
    pub expr: ExprId,
    constant: Constant,
    /// A string's value, in which `${}` or `${parameter}` stands for what is not known.
    pub text: Option<SmolStr>,
    /// Where it was made, by which one router is told from another.
    pub origin: Option<Id>,
    /// The item of the method or the handler that it is.
    pub function: Option<Id>,
}

/// What a value converts to, besides what its type does.
#[derive(Clone, Copy, Default, PartialEq)]
enum Constant {
    #[default]
    No,
    Zero,
    Other,
    Interpolated,
}

impl Binder<'_> {
    /// A node in the file's code.
    pub fn placed(&self, label: Label, id: Id, at: usize) -> Fact {
        self.out.node(label, id, self.input.lines.position(at, self.input.file.is_test))
    }

    /// A node that the host may have several like.
    pub fn occurrence(&mut self, label: Label, key: &[&str], at: usize) -> Fact {
        let id = self.out.next_id(self.host.id, label, key);
        self.placed(label, id, at)
    }

    /// The id of a local function, a handler or a router.
    pub fn unnamed_id(&mut self, at: usize, key: &[&str]) -> Id {
        let Unnamed { ordinals, by_offset } = &mut self.unnamed;
        *by_offset.entry(at).or_insert_with(|| ordinals.next(self.host.id, key))
    }

    /// Walks without writing anything.
    fn quietly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let body = std::mem::replace(&mut self.body, Body::new(&NO_LAYERS, self.host.id, "", false));
        let was_quiet = std::mem::replace(&mut self.is_quiet, true);
        let result = self.scoped(work);
        (self.body, self.is_quiet) = (body, was_quiet);
        result
    }

    /// Walks a block, whose locals end with it.
    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let count = self.locals.len();
        let result = work(self);
        self.locals.truncate(count);
        result
    }

    /// Gives `otherwise` where a recursion over types has gone too deep.
    fn deeper<T>(&mut self, otherwise: T, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth == MAX_DEPTH {
            return otherwise;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// A value of which only the type is known.
    fn plain(&mut self, at: usize, ty: Ty) -> Value {
        Value::new(ty, self.body.other(at))
    }
}

impl Value {
    fn new(ty: Ty, expr: ExprId) -> Self {
        Self { ty, expr, ..Self::default() }
    }

    /// One that stands in no expression.
    fn of(ty: Ty) -> Self {
        Self { ty, ..Self::default() }
    }
}
