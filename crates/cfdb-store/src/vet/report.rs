//! What vetting tells about a query.

use std::ops::Range;

use cfdb_core::Label;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    /// Stable, in snake case.
    pub code: &'static str,
    pub message: String,
    /// What to write instead; empty when there is nothing to add.
    pub hint: String,
    /// Bytes of the query's text.
    pub span: Range<usize>,
    pub level: Level,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// The query cannot or must not run.
    Fatal,
    /// It runs, but its answer is not to be trusted: an error in a rule, a warning in a question.
    Mistake,
    /// A warning in both.
    Advice,
}

/// A string, literal or parameter, that a `qname` is compared with by `=`, `<>`, `IN` or a
/// property map, or that is looked for in `paths`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Symbol {
    pub value: String,
    pub span: Range<usize>,
    /// The node's label, if it can have only one.
    pub label: Option<Label>,
    /// A match excludes rows: the comparison is `<>`, or stands under a `NOT`, but not both.
    pub is_negated: bool,
    /// The node is the target of a `CALLS` edge.
    pub is_callee: bool,
    pub via_paths: bool,
}

/// Any other comparison of a string attribute with a literal or a parameter. `IN` gives one for
/// each element. The fields that it shares with [`Symbol`] mean the same.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Filter {
    pub label: Option<Label>,
    pub attribute: String,
    pub op: FilterOp,
    pub value: String,
    pub span: Range<usize>,
    pub is_negated: bool,
    pub is_callee: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FilterOp {
    Equals,
    Regex,
    StartsWith,
    EndsWith,
    Contains,
}

impl Filter {
    /// Whether an attribute with this text passes the comparison, negation aside.
    pub fn matches(&self, text: &str) -> bool {
        match self.op {
            FilterOp::Equals => text == self.value,
            FilterOp::Regex => super::regex::is_full_match(&self.value, text),
            FilterOp::StartsWith => text.starts_with(&self.value),
            FilterOp::EndsWith => text.ends_with(&self.value),
            FilterOp::Contains => text.contains(&self.value),
        }
    }
}

impl Problem {
    pub(crate) fn fatal(code: &'static str, span: Range<usize>, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: String::new(), span, level: Level::Fatal }
    }

    pub(crate) fn mistake(code: &'static str, span: Range<usize>, message: impl Into<String>) -> Self {
        Self { level: Level::Mistake, ..Self::fatal(code, span, message) }
    }

    pub(crate) fn advice(code: &'static str, span: Range<usize>, message: impl Into<String>) -> Self {
        Self { level: Level::Advice, ..Self::fatal(code, span, message) }
    }

    pub(crate) fn edge_attribute(span: Range<usize>) -> Self {
        Self::fatal("unknown_attribute", span, "edges have no attributes")
            .hint("a call's place and kind are on its `CallSite`; an edge's label is `label(r)`")
    }

    pub(crate) fn collected_pattern(span: Range<usize>) -> Self {
        Self::fatal("unsupported", span, "a pattern cannot be collected inside an expression")
            .hint("write `OPTIONAL MATCH`, then `collect(…)`")
    }

    pub(crate) fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }
}
