//! What a row of a query must at least satisfy, for reasoning about code that is not in the facts.
//!
//! An outline only ever leaves things out: whatever the query matches, its outline matches too.

mod automaton;
mod condition;
mod read;
mod text;

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{EdgeLabel, Label};

pub use self::condition::{Condition, Known};
pub(super) use self::read::outline;
pub use self::text::TextTest;

/// A node of a pattern.
pub type Variable = usize;

#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Outline {
    /// One for each part of a `UNION`, and one for each optional pattern. A pattern whose matches
    /// can only take rows away has none.
    pub patterns: Vec<Pattern>,
    /// The edges whose presence may take rows away: those that are negated, optional or counted.
    pub tested_edges: BTreeSet<EdgeLabel>,
}

#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Pattern {
    pub nodes: BTreeMap<Variable, BTreeSet<Label>>,
    pub steps: Vec<Step>,
    /// They all hold.
    pub conditions: Vec<Condition>,
    /// The strings in the conditions that the outline has only in part.
    pub unread_strings: BTreeSet<String>,
    /// A row may do without it. It then repeats the pattern that it hangs on.
    pub is_optional: bool,
}

/// An edge of a pattern, turned to point from `from` to `to`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Step {
    pub from: Variable,
    pub to: Variable,
    /// Each edge that it can match, with the labels of its ends.
    pub pairs: BTreeSet<(EdgeLabel, Label, Label)>,
    /// With a `*`, the fewest edges that it takes.
    pub min_hops: Option<u32>,
    /// With a `*` that has a bound, the most.
    pub max_hops: Option<u32>,
    pub is_undirected: bool,
}

impl Pattern {
    /// Whether the conditions can hold, given what is known of each variable's attributes.
    pub fn admits<'a>(&self, know: &dyn Fn(Variable, &str) -> Known<'a>) -> bool {
        self.conditions.iter().all(|condition| condition.truth(know) != Some(false))
    }

    /// The truth of each single test. The outline cannot tell two nodes apart for which these agree.
    pub fn truths<'a>(&self, know: &dyn Fn(Variable, &str) -> Known<'a>) -> Vec<Option<bool>> {
        self.conditions.iter().flat_map(Condition::leaves).map(|leaf| leaf.truth(know)).collect()
    }

    /// The tests of one attribute that a match may be meant to pass, rather than to fail.
    pub fn tests(&self, variable: Variable, attribute: &str) -> Vec<&TextTest> {
        let mut found = Vec::new();
        self.conditions.iter().for_each(|condition| condition.tests(variable, attribute, true, &mut found));
        found
    }

    /// Whether a condition reads the variable.
    pub fn constrains(&self, variable: Variable) -> bool {
        let mut leaves = self.conditions.iter().flat_map(Condition::leaves);
        leaves.any(|leaf| matches!(leaf, Condition::Text(of, ..) | Condition::Flag(of, _) if *of == variable))
    }
}

impl Step {
    pub fn has(&self, label: EdgeLabel) -> bool {
        self.pairs.iter().any(|pair| pair.0 == label)
    }
}
