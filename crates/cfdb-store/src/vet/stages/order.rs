//! Finds the queries whose answers can depend on the engine's plan, which follows the sizes of the tables.

use crate::plan::Order;
use crate::vet::bind::Variable;
use crate::vet::syntax::{Clause, Expr, Match, Projection, Query, VarId};
use crate::vet::types::Ty;

pub(in crate::vet) fn depends_on_plan(query: &Query, variables: &[Variable], order: &Order) -> bool {
    let is_kept = *order == Order::Kept;
    (is_kept && query.branches.len() > 1)
        || query.branches.iter().any(|clauses| {
            let parts = parts(clauses);
            // The plan decides on which rows it is called.
            parts.iter().any(|part| part.is_call("error"))
                || picks_a_path(clauses, &parts)
                || follows_row_order(clauses, variables, is_kept)
        })
}

/// Whether it shows which of several shortest paths the engine found.
fn picks_a_path(clauses: &[Clause], parts: &[&Expr]) -> bool {
    let uses = |id: VarId| parts.iter().filter(|part| part.var() == Some(id)).count();
    let lengths = |id| parts.iter().filter(|it| it.is_call("length") && it.args[0].var() == Some(id)).count();
    let matches =
        clauses.iter().filter_map(|it| if let Clause::Match(inner) = it { Some(inner) } else { None });
    let matches: Vec<&Match> = matches.chain(parts.iter().filter_map(|part| part.subquery())).collect();
    matches.iter().flat_map(|inner| &inner.paths).any(|path| {
        path.edges.iter().any(|edge| {
            let Some(hops) = edge.hops.as_ref().filter(|hops| hops.mode.contains("SHORTEST")) else {
                return false;
            };
            // With a condition on hops, whether the engine can answer at all depends on the graph.
            let is_shown = |id| uses(id) > if hops.through.is_some() { 0 } else { lengths(id) };
            [&path.variable, &edge.variable].into_iter().flatten().any(|binding| is_shown(binding.id))
        })
    })
}

/// Whether an aggregate, a page or the answer takes rows in an order that no sort has fixed.
fn follows_row_order(clauses: &[Clause], variables: &[Variable], is_answer_kept: bool) -> bool {
    // Whether the rows come in one order under any plan, and whether a `WITH` has sorted them.
    let (mut is_fixed, mut is_sorted) = (true, false);
    for clause in clauses {
        is_fixed &= !exprs(clause).iter().any(|expr| expr.any(|part| part.subquery().is_some()));
        let (projection, is_last) = match clause {
            Clause::Match(_) => {
                (is_fixed, is_sorted) = (false, false);
                continue;
            }
            Clause::Unwind(..) => continue,
            Clause::With(projection) => (projection, false),
            Clause::Return(projection) => (projection, true),
        };
        // The store sorts a bag that is a column of the answer.
        let is_shown_bag = |id: VarId| is_last && variables[id].is_bag && !is_sorted_by_engine(projection);
        let mut items = projection.items.iter();
        if !is_fixed && items.any(|item| takes_order(&item.expr, is_shown_bag(item.variable.id))) {
            return true;
        }
        if projection.is_distinct || projection.is_aggregating() {
            (is_fixed, is_sorted) = (false, false);
        }
        if is_last && is_sorted && projection.order.is_empty() {
            return !is_fixed;
        }
        if is_sorted_by_engine(projection) {
            is_fixed = projection.items.iter().all(|item| breaks_ties(&item.expr.ty));
            is_sorted |= !projection.order.is_empty();
            if !is_fixed && (projection.is_paged() || (is_last && is_answer_kept)) {
                return true;
            }
            is_fixed &= !projection.filter.iter().any(|it| it.any(|part| part.subquery().is_some()));
        }
    }
    false
}

fn is_sorted_by_engine(projection: &Projection) -> bool {
    projection.is_paged() || !projection.order.is_empty()
}

/// Whether an expression's value depends on the order of the rows. `is_bag`: its own order does not matter.
fn takes_order(expr: &Expr, is_bag: bool) -> bool {
    let is_float_sum = (expr.is_call("sum") || expr.is_call("avg")) && expr.args[0].ty != Ty::Int;
    if is_float_sum || expr.is_call("histogram") || (expr.is_call("collect") && !is_bag) {
        return true;
    }
    let takes_bag =
        expr.is_call("list_sort") || expr.is_call("size") || (is_bag && expr.is_call("list_distinct"));
    expr.args.iter().any(|part| takes_order(part, takes_bag))
}

/// Whether the engine's sort tells any two values of this type apart.
fn breaks_ties(ty: &Ty) -> bool {
    match ty {
        Ty::List(element) => element.is_scalar(),
        _ => ty.is_scalar() || matches!(ty, Ty::Node(_)),
    }
}

/// Every expression, and every part of one.
fn parts(clauses: &[Clause]) -> Vec<&Expr> {
    let mut parts = Vec::new();
    clauses.iter().flat_map(exprs).for_each(|expr| expr.walk(&mut |part| parts.push(part)));
    parts
}

fn exprs(clause: &Clause) -> Vec<&Expr> {
    match clause {
        Clause::Match(inner) => inner.conditions.iter().collect(),
        Clause::Unwind(list, _) => vec![list],
        Clause::With(projection) | Clause::Return(projection) => {
            let items = projection.items.iter().map(|item| &item.expr);
            items.chain(projection.order.iter().map(|(key, _)| key)).chain(&projection.filter).collect()
        }
    }
}
