//! Expressions, each with the place that it has in the code around it.

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::{DeclId, ExprId, FuncId, ImportId, PatternId, ShapeId, SymbolId, TyId};
use crate::syntax::Pos;

#[derive(Debug, Hash, Serialize, Deserialize)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    /// The place of its name, else of its start.
    pub pos: Pos,
    pub slot: Slot,
    pub host: DeclId,
    /// A `!` follows it.
    pub is_asserted: bool,
    pub view: View,
}

/// How a component's framework changes the meaning of a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum View {
    Plain,
    /// It is a tag, which may name a component that is registered elsewhere.
    Tag,
    /// It is in Vue's template, where a ref stands for its value. It may be a member of these props.
    Template(Option<ExprId>),
    /// It is written as Svelte's `$name`, for the value that the store holds.
    Store,
}

impl Expr {
    /// The `kind` and `text` of its node, if it is a string or a number.
    pub fn literal(&self) -> Option<(&'static str, &str)> {
        let ExprKind::Literal { kind, text } = &self.kind else { return None };
        match kind {
            LiteralKind::String => Some(("string", text)),
            LiteralKind::Template => Some(("template", text)),
            LiteralKind::Number => Some(("number", text)),
            LiteralKind::Regex | LiteralKind::Keyword => None,
        }
    }
}

/// The names of types are expressions too, so that every mention of a name has one form.
#[derive(Debug, Hash, Serialize, Deserialize)]
pub(crate) enum ExprKind {
    /// With no symbol, it is global.
    Name {
        name: SmolStr,
        symbol: Option<SymbolId>,
    },
    Member {
        object: ExprId,
        name: SmolStr,
        is_pattern: bool,
    },
    Index {
        object: ExprId,
        index: ExprId,
    },
    /// An element that a pattern or a loop takes.
    Element {
        object: ExprId,
        position: Option<u32>,
    },
    /// The `...rest` of a pattern.
    Rest(ExprId),
    /// The value of a declaration that has no mention here: a class, or a destructured parameter.
    Declared(DeclId),
    Call(Box<Call>),
    This(Receiver),
    Super(Receiver),
    Module(ImportId),
    ImportMeta,
    Literal {
        kind: LiteralKind,
        text: SmolStr,
    },
    Function(FuncId),
    Object(ShapeId),
    Array(Vec<ExprId>),
    /// `as T`, or with `is_check` `satisfies T`. `as const` has no type.
    Cast {
        inner: ExprId,
        ty: Option<TyId>,
        is_check: bool,
    },
    Await(ExprId),
    /// One of its operands.
    Either(Vec<ExprId>),
    Arithmetic,
    /// A JSX element of the host, such as `<div>`.
    Markup,
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum LiteralKind {
    String,
    Template,
    Number,
    Regex,
    /// `true`, `false`, `null` or `undefined`.
    Keyword,
}

#[derive(Debug, Clone, Copy, Default, Hash, Serialize, Deserialize)]
pub(crate) enum Receiver {
    #[default]
    None,
    Instance(DeclId),
    Static(DeclId),
    Object(ShapeId),
    Typed(TyId),
}

/// Where an expression stands in the code around it.
#[derive(Debug, Clone, Copy, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) enum Slot {
    /// Tested, formatted or otherwise used up.
    Consumed,
    Compared,
    Discarded,
    Key,
    Callee(ExprId),
    Object(ExprId),
    Argument(ExprId, u32),
    Init(DeclId),
    Default(DeclId),
    Pattern(PatternId),
    /// The right side of an assignment to this target.
    Assigned(ExprId),
    Written,
    Returned(FuncId, Pos),
    Spread(ExprId),
    /// Its value is, or is part of, that expression's.
    Inner(ExprId),
    Type(TypeRole),
    Qualifier,
    Export,
    Base,
    ClosingTag,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum TypeRole {
    #[default]
    Annotation,
    Return,
    Generic,
    Satisfies,
    Cast,
    Extends,
    Implements,
    Alias,
    Intersection,
    /// The operand of `typeof`, which names a value.
    Query,
}

#[derive(Debug, Hash, Serialize, Deserialize)]
pub(crate) struct Call {
    pub kind: CallKind,
    pub callee: ExprId,
    /// A JSX element has one: the object of its attributes.
    pub args: Vec<Argument>,
    pub type_args: Vec<TyId>,
    pub guard: Guard,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum CallKind {
    Call,
    New,
    Jsx,
    Tag,
    /// A decorator with no parentheses.
    Decorator,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Argument {
    pub expr: ExprId,
    pub pos: Pos,
    pub text: SmolStr,
    pub is_spread: bool,
}

/// What the nearest `catch` around a call does with its failure.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Guard {
    #[default]
    None,
    Handles,
    Rethrows,
}

/// A test of a name that is known to have passed.
#[derive(Debug, Clone, Copy, Hash, Serialize, Deserialize)]
pub(crate) struct Narrowing {
    pub subject: ExprId,
    /// The class after `instanceof`, or the call of what may be a type guard.
    pub test: ExprId,
}

/// The variables that one destructuring binds.
#[derive(Debug, Default, Hash, Serialize, Deserialize)]
pub(crate) struct Pattern {
    pub decls: Vec<DeclId>,
    pub source: ExprId,
}
