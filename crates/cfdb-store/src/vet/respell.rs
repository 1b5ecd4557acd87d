//! Replaces strings in a query, and keeps their places.

use std::collections::BTreeMap;

use super::syntax::{Clause, Expr, Kind, Query};

pub(super) fn respell(query: &mut Query, spellings: &BTreeMap<String, String>) {
    let mut visit = |expr: &mut Expr| replace(expr, spellings);
    for clause in query.branches.iter_mut().flatten() {
        match clause {
            Clause::Match(inner) => inner.conditions.iter_mut().for_each(&mut visit),
            Clause::Unwind(list, _) => visit(list),
            Clause::With(projection) | Clause::Return(projection) => {
                let columns = projection.items.iter_mut().map(|item| &mut item.expr);
                columns.chain(&mut projection.filter).for_each(&mut visit);
            }
        }
    }
}

fn replace(expr: &mut Expr, spellings: &BTreeMap<String, String>) {
    if let Some(text) = expr.as_str().and_then(|text| spellings.get(text)) {
        expr.kind = Kind::Literal(text.as_str().into());
    } else if let Kind::Exists(inner) | Kind::Count(inner) = &mut expr.kind {
        inner.conditions.iter_mut().for_each(|condition| replace(condition, spellings));
    }
    expr.args.iter_mut().for_each(|part| replace(part, spellings));
}
