//! Code that was not understood.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{DefId, UnitId, World};
use crate::syntax::attrs::Meta;
use crate::syntax::lexer::SyntaxError;
use crate::syntax::{Place, Region, Token};

#[derive(Debug, Clone)]
pub(crate) struct Gap {
    pub kind: &'static str,
    pub message: String,
    pub place: Place,
    pub is_test: bool,
    pub region: Region,
    /// The module or block that it stands in, if that is not the one of the item that was walked.
    pub module: Option<DefId>,
    /// It only holds the words that a walk left over, so that another gap at its place says more.
    pub is_remainder: bool,
}

/// A gap that holds on to nothing of this run, so that it can be stored. Of those at one place, the least wins.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct PlacedGap {
    pub path: String,
    pub line: u32,
    pub col: u32,
    pub kind: String,
    pub is_remainder: bool,
    pub is_test: bool,
    pub message: String,
    pub package: String,
    pub module: String,
    pub end_line: u32,
    pub names: BTreeSet<String>,
}

impl Gap {
    pub fn new(kind: &'static str, message: impl Into<String>, place: Place, is_test: bool) -> Self {
        Self {
            kind,
            message: message.into(),
            place,
            is_test,
            region: Region::default(),
            module: None,
            is_remainder: false,
        }
    }

    pub fn syntax(error: &SyntaxError, is_test: bool) -> Self {
        let kind = if error.is_limit { "limit" } else { "parse_error" };
        Self { region: error.region.clone(), ..Self::new(kind, &error.message, error.place, is_test) }
    }

    /// Only an item can have sites, so an attribute macro on anything else is a gap.
    pub fn attribute(meta: &Meta<'_>, is_test: bool) -> Self {
        let place = meta.tokens.first().map(|first| first.place).unwrap_or_default();
        Self::new("unexpanded_macro", "this attribute is not understood", place, is_test).over(meta.tokens)
    }

    /// Itself, as standing for all these tokens.
    pub fn over(self, tokens: &[Token]) -> Self {
        Self { region: Region::of_tokens(tokens, self.place), ..self }
    }
}

impl PlacedGap {
    /// `module` is the qname of the module that it stands in.
    pub fn new(world: &World<'_>, unit: UnitId, module: String, gap: Gap) -> Self {
        let manifest =
            || world.info(unit).package.map(|at| world.files.sources.relative(&world.packages[at].manifest));
        let (path, line, col) = match gap.place.file {
            0 => (manifest().unwrap_or_default(), 1, 1),
            file => (world.files.path(file).to_string(), gap.place.line, gap.place.col),
        };
        let starts_above = (1..line).contains(&gap.region.line);
        let message =
            if starts_above { format!("{} (at {path}:{line}:{col})", gap.message) } else { gap.message };
        // Quoted code may end up in any package.
        let is_here = gap.kind != "quoted_code";
        Self {
            path,
            line: if starts_above { gap.region.line } else { line },
            col: if starts_above { 1 } else { col },
            kind: gap.kind.to_owned(),
            is_remainder: gap.is_remainder,
            is_test: gap.is_test || gap.place.is_test,
            message,
            package: if is_here { world.package_name(unit).to_owned() } else { String::new() },
            module: if is_here { module } else { String::new() },
            end_line: line.max(gap.region.end_line),
            names: gap.region.names.into_iter().collect(),
        }
    }
}
