//! Expressions. Each comes after its operands.

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::{Aside, DeclId, ExprId, FlowId, Span, Stmt, SymbolId};

#[derive(Hash, Serialize, Deserialize)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    /// The offset of its name or its operator, or else of its start.
    pub at: Aside<u32>,
}

#[derive(Hash, Serialize, Deserialize)]
pub(crate) enum ExprKind {
    /// It has no symbol if no scope of the file binds it.
    Name {
        name: SmolStr,
        symbol: Option<SymbolId>,
        flow: FlowId,
    },
    /// A name that is assigned to.
    Target(DeclId),
    /// `flow` has the tests for a class that the same path has passed or failed.
    Attribute {
        object: ExprId,
        name: SmolStr,
        is_stored: bool,
        flow: FlowId,
    },
    Reflected(Box<Reflected>),
    Call {
        callee: ExprId,
        args: Box<[Arg]>,
    },
    /// A call of `super` in a class.
    Super {
        written: ExprId,
        class: DeclId,
    },
    Subscript {
        object: ExprId,
        index: ExprId,
    },
    Slice(Box<[ExprId]>),
    String(SmolStr),
    /// An f-string. Each of its fields reads `${}` in the text.
    Template {
        text: Box<str>,
        fields: Box<[ExprId]>,
    },
    Bytes,
    Number(SmolStr),
    Bool(bool),
    None,
    /// An annotation that is written as a string.
    Quoted(ExprId),
    Collection(Collection, Box<[ExprId]>),
    /// An entry without a key is spread.
    Dict(Box<[(Option<ExprId>, ExprId)]>),
    Comprehension(Box<Comprehension>),
    Lambda {
        params: Aside<Box<[DeclId]>>,
        result: ExprId,
    },
    Binary {
        operator: SmolStr,
        left: ExprId,
        right: ExprId,
    },
    Unary {
        operator: SmolStr,
        operand: ExprId,
    },
    Compare {
        operator: SmolStr,
        operands: Box<[ExprId]>,
    },
    /// `a or b`, or `a and b`. The span is the last operand's.
    Logical {
        is_or: bool,
        operands: Box<[ExprId]>,
        last: Aside<Span>,
    },
    Conditional {
        test: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    Await(ExprId),
    Yield(Option<ExprId>),
    Starred(ExprId),
    Walrus {
        target: ExprId,
        value: ExprId,
    },
    /// What is not written: a part of a value that a statement takes.
    Taken(Take, ExprId),
    /// The module that the code stands in, as `globals()` shows it.
    Module,
    /// `...`, or what could not be read.
    Unknown,
}

/// A member that is taken by a string, as by `getattr`.
#[derive(Hash, Serialize, Deserialize)]
pub(crate) struct Reflected {
    /// The call or the subscript, as it is written.
    pub written: ExprId,
    pub object: ExprId,
    /// If it `is_computed`, what is known of the start of the name.
    pub name: SmolStr,
    pub is_computed: bool,
    pub default: Option<ExprId>,
}

#[derive(Hash, Serialize, Deserialize)]
pub(crate) struct Arg {
    pub value: ExprId,
    pub keyword: Option<SmolStr>,
    pub is_spread: bool,
    pub span: Aside<Span>,
}

#[derive(Clone, Copy, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) enum Collection {
    List,
    Set,
    Tuple,
    Dict,
    Generator,
}

#[derive(Hash, Serialize, Deserialize)]
pub(crate) struct Comprehension {
    pub collection: Collection,
    pub key: Option<ExprId>,
    pub element: ExprId,
    /// Its `for`s and `if`s. All but the first run for each element.
    pub clauses: Aside<Vec<Stmt>>,
}

#[derive(Clone, Copy, Hash, Serialize, Deserialize)]
pub(crate) enum Take {
    Element {
        is_async: bool,
    },
    /// One name of `a, b = …`. After a starred name, the place is counted from the end.
    Nth(i32),
    /// The starred name of `a, *b = …`.
    Rest,
    Entered {
        is_async: bool,
    },
    /// An instance of a class, as `except` and `case` give one.
    Instance,
}

impl ExprKind {
    /// The last name of a name or a member.
    pub fn name(&self) -> Option<&SmolStr> {
        match self {
            Self::Name { name, .. } | Self::Attribute { name, .. } => Some(name),
            Self::Reflected(reflected) if !reflected.is_computed => Some(&reflected.name),
            _ => None,
        }
    }

    /// What a member is taken from.
    pub fn object(&self) -> Option<ExprId> {
        match self {
            Self::Attribute { object, .. } => Some(*object),
            Self::Reflected(reflected) => Some(reflected.object),
            _ => None,
        }
    }

    pub fn call(&self) -> Option<(ExprId, &[Arg])> {
        if let Self::Call { callee, args } = self { Some((*callee, args)) } else { None }
    }
}

/// The argument at a place or under a keyword. `usize::MAX` is no place.
pub(crate) fn argument(args: &[Arg], position: usize, keyword: &str) -> Option<ExprId> {
    let named = args.iter().find(|arg| arg.keyword.as_deref() == Some(keyword));
    named.or_else(|| positional(args).nth(position)).map(|arg| arg.value)
}

pub(crate) fn keyword(args: &[Arg], keyword: &str) -> Option<ExprId> {
    argument(args, usize::MAX, keyword)
}

/// The arguments whose places are known.
pub(crate) fn positional(args: &[Arg]) -> impl Iterator<Item = &Arg> {
    args.iter().filter(|arg| arg.keyword.is_none()).take_while(|arg| !arg.is_spread)
}
