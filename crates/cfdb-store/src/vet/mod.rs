//! Decides all that can be decided about a query from its text, its parameters and the schema table.
//!
//! The query is parsed (`syntax`), checked and typed (`bind`), and written out again (`print`). The
//! engine sees only what is written out, which avoids the forms that it answers wrongly.

mod bind;
mod limits;
pub mod outline;
mod print;
mod regex;
mod report;
mod respell;
mod shortest;
mod simplify;
pub(crate) mod stages;
mod syntax;
mod truth;
mod types;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use bind::functions;
use cfdb_core::store::{Needs, Params};
pub use report::{Filter, FilterOp, Level, Problem, Symbol};

use crate::plan::Plan;

/// A query with its parameters bound, and what is known about it.
#[derive(Debug, Clone, Default)]
pub struct Vetted {
    /// In the order of their places.
    pub problems: Vec<Problem>,
    /// What must be loaded for it to run; nothing if it is refused.
    pub needs: Needs,
    pub symbols: Vec<Symbol>,
    pub filters: Vec<Filter>,
    /// The parameters that the text uses.
    pub parameters: BTreeSet<String>,
    /// An `ORDER BY` decides the order of its rows.
    pub is_ordered: bool,
    pub outline: outline::Outline,
    /// The columns that are worked out from a shortest path, which is only one of the ways that there may be.
    pub path_columns: BTreeSet<String>,
    pub(crate) plan: Option<Arc<Plan>>,
}

impl Vetted {
    /// Whether its answer can depend on the order of the tables' rows.
    pub fn shows_row_order(&self) -> bool {
        self.plan.iter().any(|plan| plan.needs_whole_tables)
    }

    /// Whether a [`slice`](crate::slice()) for it is likely to be small, as each of its patterns hangs on a name.
    pub fn is_anchored(&self) -> bool {
        self.plan.as_ref().is_some_and(|plan| {
            let mut stages = plan.branches.iter().flat_map(|branch| &branch.stages);
            !plan.needs_whole_tables && stages.all(stages::Stage::is_anchored)
        })
    }
}

/// Checks a query. It can run unless one of its problems is [`Level::Fatal`].
///
/// ```
/// let vetted = cfdb_store::vet("MATCH (i:Item {kind: 'struct'}) RETURN i.name", &Default::default());
/// assert_eq!(vetted.problems[0].hint, "did you mean `Struct`?");
/// ```
pub fn vet(text: &str, params: &Params) -> Vetted {
    vet_respelled(text, params, &BTreeMap::new())
}

/// As [`vet`], with each string literal that is a key of `spellings` read as its value.
pub fn vet_respelled(text: &str, params: &Params, spellings: &BTreeMap<String, String>) -> Vetted {
    let mut vetted = Vetted { parameters: syntax::parameters(text), ..Vetted::default() };
    let mut query = match syntax::parse(text) {
        Ok(query) => query,
        Err(problem) => return Vetted { problems: vec![problem], ..vetted },
    };
    vetted.path_columns = shortest::columns(&query);
    respell::respell(&mut query, spellings);
    let bound = bind::bind(&mut query, params);
    (vetted.problems, vetted.symbols, vetted.filters) = (bound.problems, bound.symbols, bound.filters);

    let is_refused = |problems: &[Problem]| problems.iter().any(|problem| problem.level == Level::Fatal);
    if !is_refused(&vetted.problems) {
        vetted.outline = outline::outline(&query);
        simplify::simplify(&mut query);
        let plan = print::plan(&query, &bound.variables, bound.needs, &mut vetted.problems);
        if !is_refused(&vetted.problems) {
            (vetted.needs, vetted.is_ordered) = (plan.needs.clone(), plan.is_ordered());
            vetted.plan = Some(Arc::new(plan));
        }
    }
    vetted
        .problems
        .sort_by_cached_key(|problem| (problem.span.start, problem.level, problem.message.clone()));
    vetted.problems.dedup();
    vetted
}
