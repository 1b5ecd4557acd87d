//! Binds one file, and writes its facts, in one walk of its syntax.
//!
//! The same walk works out what another file's declaration means, *quietly*: in that file's scope, and
//! with nothing written. Each thing that it looks up in the workspace is recorded for the driver.

mod calls;
mod composites;
mod declared;
mod expressions;
mod file;
mod items;
mod members;
pub(crate) mod method_sets;
mod names;
pub(crate) mod outside;
mod statements;
pub(crate) mod ty;
mod type_syntax;
mod uses;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::rc::Rc;

use cfdb_core::language::Language;
use cfdb_core::{Facts, Id, Label, Layer, Node};
use cfdb_extract::Lines;
use cfdb_extract::body::{Body, ExprId, VarId};
use cfdb_extract::driver::FileId;
use cfdb_extract::writer::{SourceFile, Writer};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

pub(crate) use self::calls::CallView;
pub(crate) use self::items::param_ids;
use self::method_sets::MethodSets;
pub(crate) use self::names::{Kind, Meaning};
use self::outside::Outside;
use self::ty::{Generic, Ty};
pub(crate) use self::type_syntax::tag_entries;
use crate::frameworks::{Known, Routing, Tables};
use crate::project::{FileRef, Imported, Reads, Symbol, Workspace};
use crate::syntax::{Bodies, Source};

static NO_LAYERS: BTreeSet<Layer> = BTreeSet::new();

/// What a file adds to the facts that are not in its own shards.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Output {
    pub outside: Outside,
    pub method_sets: MethodSets,
    pub routing: Routing,
    pub gaps: Vec<cfdb_extract::FileGap>,
    #[serde(skip)]
    pub tables: Tables,
}

pub(crate) struct Binder<'a> {
    pub workspace: &'a Workspace<'a>,
    reads: &'a Reads,
    /// The file that is being bound.
    pub own: FileRef,
    pub source: &'a Source<'a>,
    pub lines: &'a Lines<'a>,
    pub out: Writer,
    pub body: Body<'a>,
    pub output: Output,
    pub cx: Context,
    /// The item whose code is being walked.
    pub host: Host,
    top_level: Id,
    /// Routers, commands and queries are followed from value to value.
    pub follows_values: bool,
    /// How many expressions are being worked out, one inside the other.
    depth: usize,
    /// The constraints of type parameters and the definitions of local types, which may name themselves.
    late: Vec<Generic>,
    declared: FxHashMap<(usize, usize, usize), Rc<declared::Declared>>,
    found: FxHashMap<(usize, SmolStr, Option<SmolStr>), Rc<[Symbol]>>,
    imports: FxHashMap<(usize, usize), Rc<[Imported]>>,
    used_imports: BTreeSet<SmolStr>,
    /// The interfaces that the file declares, or takes from outside, each with its item if it has one.
    interfaces: Vec<(Option<Id>, Ty)>,
    outside_interfaces: BTreeMap<String, Ty>,
    /// The lines of each item.
    spans: Vec<(RangeInclusive<u32>, Id)>,
}

#[derive(Clone)]
pub(crate) struct Host {
    pub id: Id,
    pub qname: Rc<str>,
    /// How many closures in it are items of their own so far.
    handlers: usize,
}

/// Where the walk is.
pub(crate) struct Context {
    file: FileRef,
    /// The file's declaration around it.
    owner: Option<Symbol>,
    /// Innermost last.
    locals: Vec<Local>,
    /// Where the locals of the innermost block start.
    block: usize,
    pub is_quiet: bool,
    is_in_closure: bool,
    /// A closure here is a route's or a command's handler.
    is_at_handler: bool,
    /// Something has been called outside any closure, which may have an effect.
    has_effect: bool,
    /// The function around it takes no parameters.
    is_nullary: bool,
    named_results: Vec<VarId>,
}

struct Local {
    name: SmolStr,
    value: Value,
    /// `None` for a type.
    variable: Option<VarId>,
    /// The call whose last result it was last given.
    call: Option<ExprId>,
}

/// What an expression gives, or the type that it names.
#[derive(Clone, Default)]
pub(crate) struct Value {
    pub ty: Ty,
    pub expr: ExprId,
    pub is_type: bool,
    /// A string's value, in which `${}` or `${parameter}` stands for what is not known.
    pub text: Option<SmolStr>,
    /// Where it was made or is kept, by which one router or command is told from another.
    pub origin: Option<Id>,
    pub known: Option<Rc<Known>>,
}

/// What is done with an expression.
#[derive(Clone, Copy, PartialEq)]
enum Usage {
    Value,
    /// It is computed with or taken apart, and so is no function.
    Operand,
    Written,
    /// With the `context` of its references.
    Type(&'static str),
}

/// `finds_tables` fills [`Output::tables`].
pub(crate) fn bind(
    workspace: &Workspace<'_>,
    reads: &Reads,
    file: FileId,
    layers: &BTreeSet<Layer>,
    finds_tables: bool,
) -> (Facts, Output) {
    let own = &workspace.files[file.index()];
    let text = String::from_utf8_lossy(&own.bytes);
    let (source, lines) = (Source::new(&text), Lines::new(&text));
    let top_level = Id::of(&["go", "TopLevel", &own.path]);
    let host = Host {
        id: top_level,
        qname: format!("{}.{}", own.package.path, file::TOP_LEVEL).into(),
        handlers: 0,
    };
    let mut binder = Binder {
        workspace,
        reads,
        own: own.clone(),
        source: &source,
        lines: &lines,
        out: Writer::new(source_file(workspace, own)),
        body: Body::new(layers, top_level, &host.qname, own.is_test),
        output: Output { tables: Tables::new(finds_tables), ..Output::default() },
        cx: Context::new(own.clone(), None, false),
        host,
        top_level,
        follows_values: finds_tables || layers.contains(&Layer::Entries),
        depth: 0,
        late: Vec::new(),
        declared: FxHashMap::default(),
        found: FxHashMap::default(),
        imports: FxHashMap::default(),
        used_imports: BTreeSet::new(),
        interfaces: Vec::new(),
        outside_interfaces: BTreeMap::new(),
        spans: Vec::new(),
    };
    binder.file(&source.parse(Bodies::All));
    let Binder { body, mut out, output, .. } = binder;
    body.write(&mut out, &lines, &|span| source.render(span, uses::TEXT_LIMIT));
    (crate::Go.completed(out.finish()), output)
}

pub(crate) fn source_file(workspace: &Workspace<'_>, file: &FileRef) -> SourceFile {
    SourceFile {
        path: file.path.as_str().into(),
        crate_name: file.package.module_name.as_str().into(),
        language: "go".into(),
        file_id: Id::of(&["go", "File", &file.path]),
        crate_id: workspace.modules[file.package.module].id(),
    }
}

impl Binder<'_> {
    /// A node in the file's code.
    pub fn placed(&self, label: Label, id: Id, at: usize) -> Node {
        self.out.node(label, id, self.lines.position(at, self.own.is_test))
    }

    /// A node that the host may have several like.
    pub fn occurrence(&mut self, label: Label, key: &[&str], at: usize) -> Node {
        let id = self.out.next_id(self.host.id, label, key);
        self.placed(label, id, at)
    }

    /// Walks without writing anything.
    pub fn quietly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let body = std::mem::replace(&mut self.body, Body::new(&NO_LAYERS, self.top_level, "", false));
        let was_quiet = std::mem::replace(&mut self.cx.is_quiet, true);
        let result = work(self);
        (self.body, self.cx.is_quiet) = (body, was_quiet);
        result
    }

    /// Walks a block, whose locals end with it.
    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.cx.block, self.cx.locals.len());
        let result = work(self);
        self.cx.locals.truncate(std::mem::replace(&mut self.cx.block, outer));
        result
    }

    /// A value of which only the type is known.
    fn plain(&mut self, at: usize, ty: Ty) -> Value {
        Value::new(ty, self.body.other(at))
    }
}

impl Context {
    fn new(file: FileRef, owner: Option<Symbol>, is_quiet: bool) -> Self {
        Self {
            file,
            owner,
            locals: Vec::new(),
            block: 0,
            is_quiet,
            is_in_closure: false,
            is_at_handler: false,
            has_effect: false,
            is_nullary: false,
            named_results: Vec::new(),
        }
    }
}

impl Value {
    fn new(ty: Ty, expr: ExprId) -> Self {
        Self { ty, expr, ..Self::default() }
    }
}
