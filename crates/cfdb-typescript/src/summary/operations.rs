//! What the operations layer needs of a file. No other file's binding reads it.

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::{Annotation, DeclId, ExprId};
use crate::syntax::Pos;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Operations {
    /// In the order of their starts, each after the one around it.
    pub regions: Vec<Region>,
    pub operators: Vec<Operator>,
    /// The types that are written outside any other, and that no node has as its own.
    pub types: Vec<WrittenType>,
    /// A component's regions are places in its translation. Each name and literal is here, sorted, with its place there.
    pub places: Vec<(Pos, Pos)>,
}

impl Operations {
    /// A place of the file as regions have it.
    pub fn among_regions(&self, pos: Pos) -> Pos {
        if self.places.is_empty() {
            return pos;
        }
        let before = &self.places[..self.places.partition_point(|(in_file, _)| *in_file <= pos)];
        before.last().map_or(Pos::default(), |(_, translated)| *translated)
    }
}

/// The code inside one construct.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Region {
    pub start: Pos,
    pub end: Pos,
    pub around: Option<u32>,
    pub kind: RegionKind,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) enum RegionKind {
    /// With the expression that it is, if any.
    Function {
        is_async: bool,
        expr: Option<ExprId>,
    },
    For,
    While,
    Try,
    Branch,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Operator {
    pub kind: OperatorKind,
    pub text: SmolStr,
    pub pos: Pos,
    pub operands: Vec<ExprId>,
    pub result: Option<ExprId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum OperatorKind {
    Binary,
    Unary,
    Index,
    Await,
    Throw,
    NonNull,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct WrittenType {
    pub annotation: Annotation,
    /// Its bytes, until it is known to be kept and gets its text.
    #[serde(skip)]
    pub bytes: std::ops::Range<usize>,
    pub pos: Pos,
    pub host: DeclId,
    pub is_cast: bool,
}
