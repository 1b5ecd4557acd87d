//! The rows of a [`super::Body`], and what a language fills them from.

use std::ops::Range;

use cfdb_core::{Id, Label};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ExprId(pub(super) u32);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct VarId(pub(super) u32);

/// A call that has a `CallSite`.
pub struct Call {
    pub site: Id,
    /// The callee as written.
    pub path: String,
    /// The value that a method is called on.
    pub receiver: Option<ExprId>,
    pub arguments: Vec<Argument>,
    /// Those of its callees that are in the workspace.
    pub callees: Vec<Callee>,
    pub is_resolved: bool,
    pub sink: Option<Sink>,
}

pub struct Argument {
    pub value: ExprId,
    /// All of it, with its keyword or its stars.
    pub span: Range<usize>,
    /// The parameter's name, if it is given by that.
    pub keyword: Option<String>,
    pub is_spread: bool,
}

/// The parameters that a call's arguments fill, in order. A receiver that is not an argument is not among them.
#[derive(Default)]
pub struct Callee {
    pub params: Vec<Param>,
    /// The parameter that takes the arguments which are left over.
    pub rest: Option<Id>,
    /// The parameter that takes the keywords which no other has.
    pub rest_keywords: Option<Id>,
}

pub struct Param {
    pub id: Id,
    pub name: String,
    pub is_keyword_only: bool,
}

/// A call that ends the trace of a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sink {
    /// It changes a collection.
    Mutation,
    /// It is a network or database client's.
    ApiCall,
    /// It writes to a file, stream or queue.
    Write,
}

/// What becomes of a call's result or failure, from the most telling to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Handled,
    Unwrapped,
    Propagated,
    Used,
    Discarded,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LiteralKind {
    String,
    /// A string with substitutions, each of which reads `${}`.
    Template,
    Number,
}

/// One entry of a dictionary, or one field of a struct's literal.
pub struct Entry {
    /// The expression of its key, if that is one.
    pub key: Option<ExprId>,
    /// The name of the field that it fills, with its place and its `Field` nodes in the workspace.
    pub field: Option<(String, usize, Vec<Id>)>,
    pub value: ExprId,
}

pub(super) struct Expr {
    pub kind: Kind,
    /// The place of its name, else of its start.
    pub at: usize,
    pub host: usize,
    pub slot: Slot,
}

pub(super) enum Kind {
    Variable(VarId),
    Path {
        name: String,
        targets: Vec<Id>,
        literal: Option<Id>,
    },
    Member {
        name: String,
        fields: Vec<Id>,
        is_unknown: bool,
    },
    Index {
        object: ExprId,
        index: ExprId,
    },
    /// With what the code around it does with its failure, if that is known.
    Call(Box<Call>, Option<Outcome>),
    Literal(LiteralKind, String),
    Keyword,
    Closure,
    Array(Vec<ExprId>),
    Object(Vec<Entry>),
    /// It has its operand's value.
    Same(ExprId),
    /// Its value is one of its operands'.
    Either(Vec<ExprId>),
    Computed,
    Spread(ExprId),
    Other,
}

/// Where an expression stands in the code around it.
#[derive(Clone)]
pub(super) enum Slot {
    Consumed,
    Compared,
    Discarded,
    Written,
    /// A member or an element is taken from it.
    Object(ExprId),
    /// Its value is, or is part of, that expression's.
    Inner(ExprId),
    Key,
    /// The value of this entry of an object.
    Entry(ExprId, usize),
    /// A call's argument, or with no position its receiver.
    Passed(ExprId, Option<usize>),
    Assigned {
        targets: Vec<ExprId>,
        is_destructured: bool,
    },
    Returned(usize),
    Spread,
}

pub(super) struct Variable {
    pub name: String,
    pub at: usize,
    pub host: usize,
    pub is_param: bool,
    /// The `Param` node that fills it.
    pub param: Option<Id>,
    pub is_consumed: bool,
    /// What is assigned to it whole; `None` for a part of something.
    pub values: Vec<Option<ExprId>>,
}

pub(super) struct Fallback {
    pub key: String,
    pub fields: Vec<Id>,
    pub default: ExprId,
    pub span: Range<usize>,
    pub is_initial: bool,
}

impl ExprId {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

impl VarId {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

impl LiteralKind {
    /// The id of the first literal in an item that has this text. By it, other files point to a constant's value.
    pub fn id_in(self, item: Id, text: &str) -> Id {
        item.child(&[Label::LITERAL.as_str(), self.name(), text])
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Template => "template",
            Self::Number => "number",
        }
    }
}

impl Sink {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Mutation => "mutation",
            Self::ApiCall => "apiCall",
            Self::Write => "write",
        }
    }
}

impl Outcome {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Handled => "handled",
            Self::Unwrapped => "unwrapped",
            Self::Propagated => "propagated",
            Self::Used => "used",
            Self::Discarded => "discarded",
        }
    }
}

impl Callee {
    /// The parameter that an argument fills. Nothing is known of the places after a spread.
    pub(super) fn param_for(&self, arguments: &[Argument], position: usize) -> Option<Id> {
        if let Some(keyword) = &arguments[position].keyword {
            let named = self.params.iter().find(|param| param.name == *keyword);
            return named.map(|param| param.id).or(self.rest_keywords);
        }
        let earlier = &arguments[..position];
        if earlier.iter().any(|argument| argument.is_spread) {
            return None;
        }
        let place = earlier.iter().filter(|argument| argument.keyword.is_none()).count();
        let mut placed = self.params.iter().filter(|param| !param.is_keyword_only);
        placed.nth(place).map(|param| param.id).or(self.rest)
    }
}
