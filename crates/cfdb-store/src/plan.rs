//! What vetting hands to a store: texts for the engine, and what to do with their rows.

use std::collections::BTreeSet;

use cfdb_core::store::Needs;
use cfdb_core::{EdgeLabel, Label};
use lbug::Value;

use crate::vet::stages::Stage;

#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub needs: Needs,
    pub columns: Vec<String>,
    /// The parts of a `UNION` run one by one, since the engine's own mixes up their columns.
    pub branches: Vec<Branch>,
    pub is_distinct: bool,
    pub order: Order,
    pub values: Values,
    /// The queries in each hold placeholders only of earlier ones.
    pub reaches: Vec<Reach>,
    /// Its answer can depend on the engine's own plan, which follows the sizes of the tables.
    pub needs_whole_tables: bool,
}

#[derive(Debug)]
pub(crate) struct Branch {
    pub text: String,
    /// For each column of the answer, its place in the engine's rows.
    pub picks: Vec<usize>,
    /// The places of lists that are to be sorted.
    pub bags: Vec<usize>,
    pub stages: Vec<Stage>,
}

#[derive(Debug, PartialEq, Eq, Default)]
pub(crate) enum Order {
    /// As the engine gives them.
    #[default]
    Kept,
    /// By these columns, each perhaps descending, and then by all.
    By(Vec<(usize, bool)>),
}

/// A question about a repeated edge. In the texts, a [`placeholder`] stands for its answer.
#[derive(Debug)]
pub(crate) struct Reach {
    pub question: Question,
    pub from: End,
    pub to: End,
    pub pairs: BTreeSet<(EdgeLabel, Label, Label)>,
    pub is_directed: bool,
    pub min: u32,
    pub max: Option<u32>,
    /// A node does not count as reaching itself.
    pub skips_start: bool,
    /// A query for the only nodes that may lie between the ends.
    pub through: Option<String>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Question {
    /// Whether one end reaches the other, as a condition.
    IsReached,
    /// Which ends must be let through its condition on hops, as a list of rows.
    Ends,
}

#[derive(Debug)]
pub(crate) struct End {
    /// The variable, as the texts spell it.
    pub name: String,
    /// A query for the rows of all the nodes that it can be.
    pub candidates: String,
}

/// The parameters that the texts use.
#[derive(Debug, Clone, Default)]
pub(crate) struct Values(Vec<(String, Value)>);

impl Plan {
    pub(crate) fn is_ordered(&self) -> bool {
        self.order != Order::By(Vec::new())
    }
}

impl Values {
    /// Returns the text that stands for the value.
    pub(crate) fn add(&mut self, value: Value) -> String {
        let name = format!("_p{}_", self.0.len());
        self.0.push((name.clone(), value));
        format!("${name}")
    }

    pub(crate) fn used_in(&self, text: &str) -> Vec<(&str, Value)> {
        let used = self.0.iter().filter(|(name, _)| text.contains(&format!("${name}")));
        used.map(|(name, value)| (name.as_str(), value.clone())).collect()
    }
}

/// Strings and names are written with no control characters, so nothing else looks like this.
pub(crate) fn placeholder(reach: usize) -> String {
    format!("\u{1}{reach}\u{1}")
}
