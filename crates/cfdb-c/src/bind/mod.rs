//! Binds one file, and writes its facts, in one walk of its syntax.
//!
//! The same walk works out what another declaration means, *quietly*: in that declaration's scope, among the
//! files that the bound one includes, and with nothing written.

mod arguments;
mod calls;
mod classes;
mod compiled;
mod construction;
mod conversions;
mod deduction;
mod definitions;
mod entries;
mod expressions;
mod file;
mod functions;
mod heads;
mod items;
mod library;
mod macros;
mod names;
mod operators;
pub(crate) mod outside;
mod overloads;
mod scopes;
mod statements;
mod traits;
pub(crate) mod ty;
mod types;
mod uses;

use std::collections::BTreeSet;
use std::ops::Range;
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

pub(crate) use self::entries::test_of;
pub(crate) use self::library::FOREIGN;
use self::names::{Hit, Meaning};
use self::outside::Outside;
use self::ty::{Env, Ty};
use crate::link::{Key, Reads, Scope, Sight, Symbol, Workspace};
use crate::project::{self, Dialect, Project};
use crate::syntax::{Lambda, Pos, Unit, text};

/// How deep one declaration may lead to others, and to how many in all. Templates can do both without end.
const MAX_DEPTH: u32 = 40;
const MAX_STEPS: u32 = 300;

pub(crate) const RESOLVERS: &[&str] = &[uses::RESOLVER, compiled::RESOLVER];

static NO_LAYERS: BTreeSet<Layer> = BTreeSet::new();

/// What a file adds to the facts that are not in its own shards.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Output {
    pub outside: Outside,
    pub gaps: Vec<cfdb_extract::FileGap>,
}

struct Binder<'a> {
    workspace: &'a Workspace<'a>,
    reads: &'a Reads,
    file: FileId,
    own: &'a project::SourceFile,
    unit: &'a Unit,
    lines: &'a Lines<'a>,
    sights: Vec<Sight>,
    comments: Vec<Range<usize>>,
    out: Writer,
    body: Body<'a>,
    output: Output,
    cx: Context,
    /// The item whose code is being walked.
    host: Host,
    top_level: Id,
    /// The bytes of each item.
    spans: Vec<(Range<usize>, Id)>,
    written: uses::Written,
    known: Known<'a>,
    /// The file's own templates, with the types that it uses them with.
    instances: Vec<Hit>,
    /// The `using`s that are being followed.
    following: Vec<Symbol>,
    depth: u32,
    steps: u32,
}

/// What has been worked out once.
#[derive(Default)]
struct Known<'a> {
    listed: FxHashMap<Key, &'a [Symbol]>,
    definitions: FxHashMap<Symbol, Rc<[Symbol]>>,
    ids: FxHashMap<Symbol, Id>,
    /// These three are by a declaration and the digest of its template arguments.
    types: FxHashMap<(Symbol, u64), Ty>,
    bases: FxHashMap<(Symbol, u64), Rc<[Ty]>>,
    instances: FxHashMap<(Symbol, u64), Ty>,
    /// How many fields or enumerators of each have been written.
    parts: FxHashMap<Symbol, usize>,
    /// How many definitions of each macro have been written.
    macros: FxHashMap<Id, usize>,
    /// By the hash of a scope.
    classes: FxHashMap<u64, Option<Symbol>>,
    directives: FxHashMap<u64, Vec<(Symbol, Scope)>>,
}

#[derive(Clone)]
struct Host {
    id: Id,
    qname: Rc<str>,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Write,
    /// A template is walked again with its arguments, to bind the sites that depend on them.
    Refine,
    Quiet,
}

/// Where the walk is.
struct Context {
    mode: Mode,
    is_c: bool,
    scope: Scope,
    env: Env,
    /// Innermost last.
    locals: Vec<Local>,
    /// `*this`.
    this: Option<Ty>,
    /// The file's own declarations after this offset are not declared yet.
    horizon: u32,
    /// What the function around it returns, and the first value that it was seen to.
    returns: Ty,
    returned: Option<Ty>,
}

struct Local {
    name: SmolStr,
    kind: LocalKind,
}

enum LocalKind {
    Variable(Ty, VarId),
    /// An alias, or a `using` of one name.
    Named(Box<Meaning>),
    /// A lambda with `auto` parameters, and the variable that holds it.
    Generic(SmolStr, Rc<Lambda>),
    /// A `using namespace`.
    Directive(Scope),
    /// As [`Stmt::InScope`](crate::syntax::Stmt::InScope).
    InScope(SmolStr, bool),
}

/// What an expression gives, or the type that it names.
#[derive(Clone, Default)]
struct Value {
    /// It is no reference.
    ty: Ty,
    expr: ExprId,
    at: Pos,
    is_lvalue: bool,
    /// It is the literal `0`, which is also a pointer.
    is_zero: bool,
    is_type: bool,
}

pub(crate) fn bind(
    workspace: &Workspace<'_>,
    reads: &Reads,
    file: FileId,
    layers: &BTreeSet<Layer>,
) -> (Facts, Output) {
    let (own, unit) = (workspace.project.file(file), workspace.unit(file));
    let lines = Lines::new(&own.text);
    let top_level = Id::of(&["c", "TopLevel", &own.path]);
    let host = Host { id: top_level, qname: format!("{}:{}", own.path, file::TOP_LEVEL).into() };
    let comments = text::pieces(&own.text).filter(|(piece, _)| *piece == text::Piece::Comment);
    let mut binder = Binder {
        workspace,
        reads,
        file,
        own,
        unit: &unit,
        lines: &lines,
        sights: workspace.sights(file),
        comments: comments.map(|(_, bytes)| bytes).collect(),
        out: Writer::new(source_file(workspace.project, own)),
        body: Body::new(layers, top_level, &host.qname, own.is_test),
        output: Output::default(),
        cx: Context::new(Mode::Write, own.dialect == Dialect::C, Scope::default(), Env::default()),
        host,
        top_level,
        spans: Vec::new(),
        written: uses::Written::new(unit.size()),
        known: Known::default(),
        instances: Vec::new(),
        following: Vec::new(),
        depth: 0,
        steps: 0,
    };
    binder.file();
    let Binder { body, mut out, output, .. } = binder;
    body.write(&mut out, &lines, &|span| text::render(own.text.get(span).unwrap_or_default()));
    (crate::C.completed(out.finish()), output)
}

pub(crate) fn source_file(project: &Project<'_>, file: &project::SourceFile) -> SourceFile {
    let target = &project.targets[file.target].name;
    SourceFile {
        path: file.path.as_str().into(),
        crate_name: target.as_str().into(),
        language: file.dialect.name().into(),
        file_id: Id::of(&["c", "File", &file.path]),
        crate_id: crate_id(target),
    }
}

pub(crate) fn crate_id(target: &str) -> Id {
    Id::of(&["c", "Crate", target])
}

fn module_id(path: &str) -> Id {
    Id::of(&["c", "Module", path])
}

impl<'a> Binder<'a> {
    fn listed(&mut self, key: Key) -> &'a [Symbol] {
        let (workspace, reads) = (self.workspace, self.reads);
        self.known.listed.entry(key).or_insert_with(|| {
            reads.look_up(key);
            workspace.listed(key)
        })
    }

    fn writes(&self) -> bool {
        self.cx.mode == Mode::Write
    }

    /// The byte of the file at which something stands.
    fn offset(&self, at: Pos) -> usize {
        if self.cx.mode == Mode::Quiet { 0 } else { self.unit.origin(at).offset as usize }
    }

    /// A node in the file's code.
    fn placed(&self, label: Label, id: Id, offset: usize) -> Node {
        self.out.node(label, id, self.lines.position(offset, self.own.is_test))
    }

    /// Works in the scope of a declaration. Gives the default if there is no end to that.
    fn within<T: Default>(&mut self, hit: &Hit, work: impl FnOnce(&mut Self) -> T) -> T {
        let (decl, placed) = (self.workspace.decl(hit.symbol), self.workspace.placed(hit.symbol));
        let scope = if decl.kind.signature().is_some() { &placed.inner } else { &placed.scope };
        let inner = Context::new(Mode::Quiet, self.cx.is_c, scope.clone(), self.filled(hit));
        let outer = std::mem::replace(&mut self.cx, inner);
        let result = self.deeper(work);
        self.cx = outer;
        result
    }

    fn deeper<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.steps = if self.depth == 0 { 0 } else { self.steps + 1 };
        if self.depth == MAX_DEPTH {
            self.steps += MAX_STEPS;
        }
        if self.is_exhausted() {
            return T::default();
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// Whether a result would be the same another time, and so is worth keeping.
    fn is_final(&self) -> bool {
        self.depth == 0 || !self.is_exhausted()
    }

    /// Whether a limit has cut the work short.
    fn is_exhausted(&self) -> bool {
        self.steps >= MAX_STEPS
    }

    /// Walks code without writing anything of it.
    fn unwritten<T>(&mut self, mode: Mode, work: impl FnOnce(&mut Self) -> T) -> T {
        let body = std::mem::replace(&mut self.body, Body::new(&NO_LAYERS, self.top_level, "", false));
        let outer = std::mem::replace(&mut self.cx.mode, mode);
        let result = work(self);
        (self.body, self.cx.mode) = (body, outer);
        result
    }

    /// Looks up names without writing anything.
    fn quietly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.cx.mode, Mode::Quiet);
        let result = work(self);
        self.cx.mode = outer;
        result
    }

    /// Walks a block, whose locals end with it.
    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.cx.locals.len();
        let result = work(self);
        self.cx.locals.truncate(outer);
        result
    }

    /// A value of which only the type is known.
    fn plain(&mut self, at: Pos, ty: Ty) -> Value {
        let expr = self.body.other(self.offset(at));
        Value::new(ty, expr, at)
    }
}

impl Context {
    fn new(mode: Mode, is_c: bool, scope: Scope, env: Env) -> Self {
        Self {
            mode,
            is_c,
            scope,
            env,
            locals: Vec::new(),
            this: None,
            horizon: u32::MAX,
            returns: Ty::Unknown,
            returned: None,
        }
    }
}

impl Value {
    /// A reference gives what it refers to.
    fn new(ty: Ty, expr: ExprId, at: Pos) -> Self {
        let is_lvalue = matches!(ty, Ty::Reference(_, false));
        Self { ty: ty.referent().clone(), expr, at, is_lvalue, ..Self::default() }
    }

    fn lvalue(ty: Ty, expr: ExprId, at: Pos) -> Self {
        Self { is_lvalue: true, ..Self::new(ty, expr, at) }
    }
}
