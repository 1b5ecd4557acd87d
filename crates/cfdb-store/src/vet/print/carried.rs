//! Values that a subquery or an `OPTIONAL MATCH` reads from an earlier `WITH` or `UNWIND`.
//!
//! The engine looks through a name to the expression behind it, and fails if that is `count(*)`. It also finds
//! no match if the value is NULL. It does not look through `UNWIND`, so that makes a stand-in for such a value.

use std::collections::BTreeSet;

use super::Printer;
use super::typed::as_test;
use crate::vet::Problem;
use crate::vet::bind::strict_operands;
use crate::vet::syntax::{Clause, Expr, Match, VarId};
use crate::vet::types::Ty;

impl<'a> Printer<'a> {
    /// A variable, or its stand-in.
    pub(super) fn variable(&self, id: VarId) -> String {
        self.carried.get(&id).filter(|_| !self.enclosing.is_empty()).unwrap_or(&self.names[id]).clone()
    }

    /// Makes the stand-ins that a clause needs, apart from the `WHERE` of a `WITH`.
    pub(super) fn carry_into_clause(&mut self, clause: &'a Clause) {
        match clause {
            Clause::Match(inner) => self.carry(inner.is_optional.then_some(inner), &inner.conditions),
            Clause::Unwind(list, _) => self.carry(None, [list]),
            Clause::With(projection) | Clause::Return(projection) => {
                let keys =
                    projection.order.iter().map(|(key, _)| key).filter(|_| super::keeps_order(projection));
                self.carry(None, projection.items.iter().map(|item| &item.expr).chain(keys))
            }
        };
    }

    /// Makes the stand-ins for a pattern and for the subqueries in some expressions. Says whether it made any.
    pub(super) fn carry(
        &mut self,
        pattern: Option<&'a Match>,
        exprs: impl IntoIterator<Item = &'a Expr>,
    ) -> bool {
        let mut patterns = Vec::from_iter(pattern);
        exprs.into_iter().for_each(|expr| expr.walk(&mut |part| patterns.extend(part.subquery())));
        let (mut read, mut tolerated) = (BTreeSet::new(), BTreeSet::<VarId>::new());
        for pattern in patterns {
            let strict: Vec<VarId> =
                pattern.conditions.iter().flat_map(strict_operands).filter_map(Expr::var).collect();
            let mut own = BTreeSet::<VarId>::new();
            pattern
                .conditions
                .iter()
                .for_each(|condition| condition.walk(&mut |part| own.extend(part.var())));
            tolerated.extend(own.iter().filter(|id| !strict.contains(id) && self.variable_nulls[**id].value));
            read.append(&mut own);
        }
        self.carried.clear();
        for id in &read & &self.scope {
            let (name, ty) = (self.names[id].clone(), &self.variables[id].ty);
            let text = match (tolerated.contains(&id), filler(ty)) {
                (true, Some(filler)) => {
                    let value = self.unwound(&format!("coalesce({name}, {filler})"));
                    let is_known = self.unwound(&format!("{name} IS NOT NULL"));
                    as_test(format!("(CASE WHEN {is_known} THEN {value} END)"), ty)
                }
                _ if self.counted.contains(&id) => self.unwound(&name),
                _ => continue,
            };
            self.carried.insert(id, text);
        }
        !self.carried.is_empty()
    }

    /// Whether the engine would see an aggregate of no variable behind this expression.
    pub(super) fn is_counted(&self, expr: &Expr) -> bool {
        expr.any(|part| match part.var() {
            Some(id) => self.counted.contains(&id),
            None => part.is_aggregate() && !part.any(|inner| inner.var().is_some()),
        })
    }

    /// A sort key can have no stand-in for a column of its own clause.
    pub(super) fn check_sort_key(&mut self, key: &Expr) {
        let is_bare = |part: &Expr| {
            part.var().is_some_and(|id| self.counted.contains(&id) && !self.carried.contains_key(&id))
        };
        if key.any(|part| part.subquery().is_some() && part.any(is_bare)) {
            let message = "a pattern in `ORDER BY` cannot read a count that the same clause makes";
            let hint = "make the count a column of an earlier `WITH`";
            self.problems.push(Problem::fatal("unsupported", key.span.clone(), message).hint(hint));
        }
    }

    fn unwound(&mut self, value: &str) -> String {
        let name = self.fresh_name();
        self.before += &format!("\nUNWIND [{value}] AS {name}\n");
        name
    }
}

/// Any value of a type.
fn filler(ty: &Ty) -> Option<String> {
    match ty {
        Ty::Bool => Some("false".to_owned()),
        Ty::Int => Some("0".to_owned()),
        Ty::Float => Some("0.0".to_owned()),
        Ty::Str => Some("''".to_owned()),
        Ty::List(element) if element.is_scalar() => Some(super::typed::empty_list(element)),
        _ => None,
    }
}
