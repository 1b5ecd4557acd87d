//! What is kept of one file: its declarations, expressions and types, with names bound to their
//! lexical scopes. It depends on no other file, so it is cached by the file's content.

mod decls;
mod exprs;
mod hashes;
mod loads;
mod operations;
mod outline;

use std::ops::{Index, Range};

pub(crate) use cfdb_extract::driver::Row;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

pub(crate) use self::decls::*;
pub(crate) use self::exprs::*;
pub(crate) use self::loads::Load;
pub(crate) use self::operations::*;
pub(crate) use self::outline::Outline;
use crate::syntax::Pos;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub decls: Vec<Decl>,
    pub exprs: Vec<Expr>,
    pub types: Vec<Ty>,
    pub funcs: Vec<Func>,
    pub shapes: Vec<Shape>,
    pub spaces: Vec<Space>,
    pub symbols: Vec<Symbol>,
    pub patterns: Vec<Pattern>,
    pub imports: Vec<Import>,
    /// Each `require(x)` and `import(x)`, with the text of `x` as its specifier.
    pub computed_imports: Vec<Import>,
    pub loads: Vec<Load>,
    /// Labels, and the names that only a function or a class expression itself can see, by their item.
    pub labels: Vec<(DeclId, SmolStr)>,
    pub decorators: Vec<Decorator>,
    pub fallbacks: Vec<Fallback>,
    pub operations: Operations,
    pub comments: Vec<Comment>,
    pub gaps: Vec<Gap>,
    /// Sorted by the mention; of several for one, the innermost is first.
    pub narrowed: Vec<(ExprId, Narrowing)>,
    /// Each template and `+` with each of its substitutions or operands, sorted.
    pub joined: Vec<(ExprId, ExprId)>,
    pub lines: u32,
    pub doc: String,
    /// It imports or exports something, so that its top-level names are its own.
    pub is_module: bool,
    pub has_shebang: bool,
}

cfdb_extract::tables! {
    Summary:
    0: DeclId => decls: Decl,
    1: ExprId => exprs: Expr,
    2: TyId => types: Ty,
    3: FuncId => funcs: Func,
    4: ShapeId => shapes: Shape,
    5: SpaceId => spaces: Space,
    6: SymbolId => symbols: Symbol,
    7: PatternId => patterns: Pattern,
    8: ImportId => imports: Import,
}

impl DeclId {
    pub const TOP_LEVEL: Self = Self(0);
    /// In a component's file, the component.
    pub const COMPONENT: Self = Self(1);
}

impl SpaceId {
    pub const MODULE: Self = Self(0);
}

impl Summary {
    /// What the file declares under a name as a script or in `declare global`.
    pub fn globals(&self, name: &str) -> impl Iterator<Item = Export> {
        self.spaces.iter().filter(|space| space.kind == SpaceKind::Global).flat_map(|space| space.named(name))
    }

    /// The `declare module` blocks of a specifier.
    pub fn blocks(&self, specifier: &SmolStr) -> impl Iterator<Item = SpaceId> {
        Space::all(self).filter(move |(_, space)| space.kind.specifier() == Some(specifier)).map(|(id, _)| id)
    }

    /// The numbers of the types in a declaration's annotation.
    pub fn types_inside(&self, decl: DeclId) -> Range<u32> {
        self[decl].annotation.as_ref().map_or(0..0, |annotation| annotation.parts.clone())
    }

    /// A template's substitutions, or the operands of a `+`.
    pub fn operands(&self, expr: ExprId) -> impl Iterator<Item = ExprId> {
        let first = self.joined.partition_point(|(whole, _)| *whole < expr);
        self.joined[first..].iter().take_while(move |(whole, _)| *whole == expr).map(|(_, part)| *part)
    }

    /// The calls in a function, those in its closures included.
    pub fn calls_in(&self, func: FuncId) -> impl Iterator<Item = ExprId> {
        self[func].exprs.clone().map(ExprId).filter(|&expr| self.call(expr).is_some())
    }

    /// The tests that are known to have passed at a mention, the innermost first.
    pub fn narrowings(&self, mention: ExprId) -> impl Iterator<Item = Narrowing> {
        let first = self.narrowed.partition_point(|(narrowed, _)| *narrowed < mention);
        self.narrowed[first..]
            .iter()
            .take_while(move |(narrowed, _)| *narrowed == mention)
            .map(|(_, test)| *test)
    }
}

impl Tables for Summary {}

/// What follows from a summary's rows alone, whether or not their reads are recorded.
pub(crate) trait Tables:
    Index<DeclId, Output = Decl> + Index<ExprId, Output = Expr> + Index<ShapeId, Output = Shape>
{
    /// The nearest item at or around a declaration.
    fn item_around(&self, mut decl: DeclId) -> DeclId {
        while !self[decl].is_item() {
            decl = self[decl].parent;
        }
        decl
    }

    /// An expression, seen through casts and `satisfies`.
    fn uncast(&self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Cast { inner, .. } = self[expr].kind {
            expr = inner;
        }
        expr
    }

    /// Where an expression stands, seen through casts and `satisfies`.
    fn slot(&self, mut expr: ExprId) -> Slot {
        loop {
            match self[expr].slot {
                Slot::Inner(outer) if matches!(self[outer].kind, ExprKind::Cast { .. }) => expr = outer,
                slot => return slot,
            }
        }
    }

    /// The last name of `a`, `a.b`, `this` or `super`.
    fn last_name(&self, expr: ExprId) -> Option<&str> {
        match &self[self.uncast(expr)].kind {
            ExprKind::Name { name, .. } | ExprKind::Member { name, .. } => Some(name),
            ExprKind::This(_) => Some("this"),
            ExprKind::Super(_) => Some("super"),
            _ => None,
        }
    }

    /// A chain of names with dots, back to where it starts or meets another kind of expression.
    fn path(&self, mut expr: ExprId) -> String {
        let mut names = Vec::new();
        while let Some(name) = self.last_name(expr) {
            names.push(name);
            let ExprKind::Member { object, .. } = self[self.uncast(expr)].kind else { break };
            expr = object;
        }
        names.reverse();
        names.join(".")
    }

    fn call(&self, expr: ExprId) -> Option<&Call> {
        match &self[expr].kind {
            ExprKind::Call(call) => Some(call),
            _ => None,
        }
    }

    /// The members of a shape that have this name.
    fn members(&self, shape: ShapeId, name: &str) -> impl Iterator<Item = DeclId> {
        let members = &self[shape].members;
        let first = members.partition_point(|&member| self[member].name.as_str() < name);
        members[first..].iter().copied().take_while(move |&member| self[member].name == name)
    }
}

/// A module or a namespace: something that exports names.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Space {
    pub kind: SpaceKind,
    /// Sorted by name.
    pub exports: Vec<(SmolStr, Export)>,
    pub stars: Vec<ImportId>,
    /// The value of `export =` or `module.exports =`.
    pub assigned: Option<ExprId>,
}

#[derive(Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) enum SpaceKind {
    #[default]
    Plain,
    /// `declare global`, or the top level of a script.
    Global,
    /// `declare module "…"`.
    Ambient(SmolStr),
}

impl Space {
    pub fn named(&self, name: &str) -> impl Iterator<Item = Export> {
        let first = self.exports.partition_point(|(other, _)| other.as_str() < name);
        self.exports[first..].iter().take_while(move |(other, _)| other == name).map(|(_, export)| *export)
    }
}

impl SpaceKind {
    pub fn specifier(&self) -> Option<&SmolStr> {
        match self {
            Self::Ambient(specifier) => Some(specifier),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) enum Export {
    Decl(DeclId),
    Name(ExprId),
}

#[derive(Debug, Default, Hash, Serialize, Deserialize)]
pub(crate) struct Import {
    pub kind: ImportKind,
    pub specifier: SmolStr,
    pub name: SmolStr,
    pub alias: SmolStr,
    pub pos: Pos,
    pub is_type_only: bool,
    /// It is written as `export … from`.
    pub is_passed_on: bool,
    /// That, or the file exports the name that it binds.
    pub is_reexport: bool,
    pub is_used: bool,
}

impl Import {
    pub fn takes_one_name(&self) -> bool {
        matches!(self.kind, ImportKind::Named | ImportKind::Default)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum ImportKind {
    #[default]
    Named,
    Default,
    Namespace,
    Glob,
    SideEffect,
    Dynamic,
    Require,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Decorator {
    pub target: DeclId,
    pub expr: ExprId,
    pub name: SmolStr,
    pub text: SmolStr,
    pub pos: Pos,
}

/// A default for a named value.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Fallback {
    /// The expression or the parameter that may be missing.
    pub subject: ExprId,
    /// The default, with the expressions inside it.
    pub exprs: Range<u32>,
    pub text: SmolStr,
    pub pos: Pos,
    /// It is a property of an object that a function with no parameters makes.
    pub is_initial: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Comment {
    pub text: String,
    pub pos: Pos,
    pub target_line: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Gap {
    pub kind: SmolStr,
    pub message: String,
    pub pos: Pos,
    pub end_line: u32,
    /// The words in its code, sorted.
    pub names: Vec<String>,
    pub is_blocking: bool,
}

impl Gap {
    /// A gap that concerns a whole file.
    pub fn whole(kind: &str, message: impl Into<String>, is_blocking: bool) -> Self {
        let (kind, message, pos) = (kind.into(), message.into(), Pos { line: 1, col: 1 });
        Self { kind, message, pos, end_line: 1, names: Vec::new(), is_blocking }
    }
}
