//! A file's statements, and the details of its items. No other file reads these.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::{DeclId, ExprId};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Code {
    pub statements: Vec<Stmt>,
    /// Of the items and fields that have any, sorted by declaration.
    pub details: Vec<(DeclId, Details)>,
    /// Where each annotation and each default of a parameter is written, sorted by expression.
    pub annotations: Vec<(ExprId, Span)>,
    pub comments: Vec<Comment>,
    pub gaps: Vec<Gap>,
    /// The offset of each `if __name__ == "__main__"`.
    pub mains: Vec<u32>,
    pub lines: u32,
}

/// Offsets in the decoded text.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Span(pub u32, pub u32);

#[derive(Serialize, Deserialize)]
pub(crate) enum Stmt {
    /// An expression that is tested, or used in some other way.
    Test(ExprId),
    Discard(ExprId),
    /// A class that `except` or `case` names.
    Class(ExprId),
    /// A type that is written in code, and is that of no item or field.
    Annotation(ExprId),
    Assign(Box<Assign>),
    /// A name that is given a value which no expression shows, or is deleted.
    Bind(ExprId),
    /// A name in `global`, `nonlocal` or `__all__`.
    Mention {
        name: ExprId,
        is_export: bool,
    },
    /// The name of a type parameter, or of a local that an import or a `type` statement binds.
    Local(SmolStr),
    Return(u32, ExprId),
    Raise(u32, Vec<ExprId>),
    /// A function or a class, with its body.
    Item(DeclId, Vec<Stmt>),
    Block(Block, Vec<Stmt>),
    /// One more way through the code.
    Fork,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Assign {
    pub targets: Vec<ExprId>,
    pub annotation: Option<ExprId>,
    pub value: Option<ExprId>,
    /// The targets get parts of the value, as in a `for`.
    pub is_part: bool,
    /// The variable of the module that it declares, whose code it is.
    pub item: Option<DeclId>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Block {
    For,
    While,
    Branch,
    /// `None` with no `except`, else whether each of those only raises.
    Try(Option<bool>),
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Details {
    /// With its decorators.
    pub span: Span,
    pub signature: Span,
    pub body: Option<u32>,
    pub signature_hash: String,
    pub body_hash: String,
    /// For a function, the hash of its shape and the number of its tokens.
    pub shape: Option<(String, u32)>,
    pub doc: String,
    /// It stands in a branch or a loop of its scope.
    pub is_conditional: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Comment {
    pub at: u32,
    /// An offset on the line that it speaks of.
    pub target: u32,
    pub text: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Gap {
    pub kind: SmolStr,
    pub message: String,
    pub is_blocking: bool,
    pub names: Vec<String>,
    /// The first and the last line.
    pub lines: (u32, u32),
}

impl Code {
    pub fn details(&self, decl: DeclId) -> Option<&Details> {
        self.details.binary_search_by_key(&decl.0, |entry| entry.0.0).ok().map(|at| &self.details[at].1)
    }

    pub fn annotation(&self, expr: ExprId) -> Span {
        let found = self.annotations.binary_search_by_key(&expr.0, |entry| entry.0.0);
        found.map_or_else(|_| Span::default(), |at| self.annotations[at].1)
    }

    /// Whether a part of the file could not be read, so that it may declare more than is known.
    pub fn is_broken(&self) -> bool {
        self.gaps.iter().any(|gap| gap.is_blocking)
    }
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }
}
