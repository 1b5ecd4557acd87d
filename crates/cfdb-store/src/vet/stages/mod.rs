//! A query as stages, which tell [`crate::slice`] what part of a graph can affect its rows.
//!
//! A stage is a set of patterns and conditions that must hold together. It only ever leaves conditions
//! out, so a graph that keeps every match of every stage gives the query's rows. A stage ends where
//! dropping a row could change another: at an aggregate, a `SKIP`, a `LIMIT` or an `OPTIONAL MATCH`.
//! An optional, negated or counted pattern is a stage of its own.

mod condition;
mod order;
mod read;
mod read_condition;

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::Label;

pub(crate) use self::condition::Condition;
pub(super) use self::order::depends_on_plan;
pub(super) use self::read::stages;
use super::outline::{Step, Variable};

/// The share of a table up to which a condition counts as picking out a few nodes.
const FEW: f64 = 0.05;

/// The tables that are small in any workspace.
const SMALL_TABLES: [Label; 2] = [Label::CRATE, Label::AFFECTED_TEST];

/// Other stages are named by their place among those of the same part of a `UNION`, and come earlier.
#[derive(Debug, Default)]
pub(crate) struct Stage {
    pub nodes: BTreeMap<Variable, BTreeSet<Label>>,
    pub steps: Vec<Step>,
    pub conditions: Vec<Condition>,
    /// The variables that an earlier stage has matched, each with that stage.
    pub given: BTreeMap<Variable, usize>,
    /// The stage without whose matches this one is never tried.
    pub parent: Option<usize>,
    /// Without a match of it, its part of the `UNION` has no rows.
    pub is_required: bool,
}

impl Stage {
    /// Whether its conditions fail on any graph.
    pub fn is_impossible(&self) -> bool {
        self.conditions.iter().any(|condition| matches!(condition, Condition::Constant(false)))
    }

    /// A guess at the share of its tables that the conditions leave to a variable.
    pub fn share(&self, variable: Variable) -> f64 {
        self.conditions.iter().map(|condition| condition.share(variable)).product()
    }

    /// Whether each variable is joined to one that has few matches, if the given ones have few.
    pub fn is_anchored(&self) -> bool {
        let is_anchor =
            |&variable: &Variable| self.given.contains_key(&variable) || self.share(variable) <= FEW;
        let mut anchored: BTreeSet<Variable> = self.nodes.keys().copied().filter(is_anchor).collect();
        while let Some(step) =
            self.steps.iter().find(|step| anchored.contains(&step.from) != anchored.contains(&step.to))
        {
            anchored.extend([step.from, step.to]);
        }
        let is_small = |labels: &BTreeSet<Label>| labels.iter().all(|label| SMALL_TABLES.contains(label));
        self.is_impossible()
            || self.nodes.iter().all(|(variable, labels)| anchored.contains(variable) || is_small(labels))
    }
}
