//! Reads the stages of one part of a `UNION`.

use std::collections::BTreeMap;
use std::mem::take;

use super::read_condition::Meanings;
use super::{Condition, Stage};
use crate::vet::outline::Step;
use crate::vet::syntax::{Clause, Expr, Kind, Match, Op, Projection, VarId};

pub(in crate::vet) fn stages(clauses: &[Clause]) -> Vec<Stage> {
    let (mut reader, mut draft) = (Reader::default(), Draft::default());
    for clause in clauses {
        match clause {
            Clause::Match(inner) if inner.is_optional => {
                let parent = reader.end(&mut draft);
                let own = reader.inner(inner, Some(parent));
                // It declares each node that no stage has matched, and that no `UNWIND` gave.
                for node in inner.nodes().filter(|it| !reader.meanings.lists.contains_key(&it.variable.id)) {
                    reader.matched_by.entry(node.variable.id).or_insert(own);
                }
            }
            Clause::Match(inner) => reader.require(inner, &mut draft),
            Clause::Unwind(list, binding) => {
                reader.meanings.lists.insert(binding.id, list);
                subqueries(list, &mut draft.subqueries);
            }
            Clause::With(projection) | Clause::Return(projection) => reader.project(projection, &mut draft),
        }
    }
    reader.end(&mut draft);
    reader.stages
}

#[derive(Default)]
struct Reader<'a> {
    stages: Vec<Stage>,
    /// The latest stage that every row's value of each variable has matched, unless it is NULL.
    matched_by: BTreeMap<VarId, usize>,
    meanings: Meanings<'a>,
}

/// A stage that is being read, and the subqueries that are asked for its matches.
#[derive(Default)]
struct Draft<'a> {
    stage: Stage,
    subqueries: Vec<&'a Match>,
}

impl<'a> Reader<'a> {
    fn project(&mut self, projection: &'a Projection, draft: &mut Draft<'a>) {
        let mut asked = Vec::new();
        for item in projection.items.iter().filter(|item| item.expr.var().is_none()) {
            self.meanings.columns.insert(item.variable.id, &item.expr);
            subqueries(&item.expr, &mut asked);
        }
        projection.order.iter().for_each(|(key, _)| subqueries(key, &mut asked));
        if projection.is_aggregating() {
            // An aggregate can make a row out of none.
            self.end(draft);
            draft.stage.parent = None;
            self.stages.iter_mut().for_each(|stage| stage.is_required = false);
            for inner in asked {
                self.inner(inner, None);
            }
        } else {
            draft.subqueries.append(&mut asked);
            if projection.is_paged() {
                self.end(draft);
            }
        }
        projection.filter.iter().for_each(|filter| self.require_condition(filter, draft));
    }

    fn require(&mut self, inner: &'a Match, draft: &mut Draft<'a>) {
        for node in inner.nodes() {
            let labels = draft.stage.nodes.entry(node.variable.id).or_insert_with(|| node.possible.clone());
            labels.retain(|label| node.possible.contains(label));
        }
        draft.stage.steps.extend(inner.paths.iter().flat_map(Step::all_of));
        inner.conditions.iter().for_each(|condition| self.require_condition(condition, draft));
    }

    fn require_condition(&mut self, expr: &'a Expr, draft: &mut Draft<'a>) {
        match &expr.kind {
            Kind::Op(Op::And) => expr.args.iter().for_each(|part| self.require_condition(part, draft)),
            Kind::Exists(inner) => self.require(inner, draft),
            _ => match self.meanings.condition(expr) {
                Condition::Constant(true) => {}
                condition => {
                    draft.stage.conditions.push(condition);
                    subqueries(expr, &mut draft.subqueries);
                }
            },
        }
    }

    /// Ends a stage that every row must match, and begins the next. Returns the place of the one that ended.
    fn end(&mut self, draft: &mut Draft<'a>) -> usize {
        draft.stage.is_required = true;
        let at = self.add(take(draft));
        draft.stage.parent = Some(at);
        at
    }

    /// Adds a pattern that a row may do without.
    fn inner(&mut self, inner: &'a Match, parent: Option<usize>) -> usize {
        let mut draft = Draft::default();
        draft.stage.parent = parent;
        self.require(inner, &mut draft);
        let outer = self.matched_by.clone();
        let at = self.add(draft);
        self.matched_by = outer;
        at
    }

    fn add(&mut self, Draft { mut stage, subqueries }: Draft<'a>) -> usize {
        let at = self.stages.len();
        for &variable in stage.nodes.keys() {
            stage.given.extend(self.matched_by.insert(variable, at).map(|earlier| (variable, earlier)));
        }
        self.stages.push(stage);
        for inner in subqueries {
            self.inner(inner, Some(at));
        }
        at
    }
}

/// Adds the outermost subqueries of an expression.
fn subqueries<'a>(expr: &'a Expr, found: &mut Vec<&'a Match>) {
    found.extend(expr.subquery());
    expr.args.iter().for_each(|part| subqueries(part, found));
}
