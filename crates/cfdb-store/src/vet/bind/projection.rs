//! `WITH`, `RETURN` and `UNION`.

use super::{Binder, Context, Scope, Variable};
use crate::vet::Problem;
use crate::vet::syntax::{Binding, Clause, Expr, Item, Kind, Name, Projection, Query};
use crate::vet::types::Ty;

impl Binder<'_> {
    pub(super) fn with(&mut self, projection: &mut Projection) {
        self.project(projection);
        if let Some(filter) = &mut projection.filter {
            self.expect(
                filter,
                &Ty::Bool,
                Context { is_filter: true, is_required: true, ..Context::default() },
            );
        }
    }

    pub(super) fn returning(&mut self, projection: &mut Projection) {
        self.project(projection);
        for item in &projection.items {
            self.need_whole(&item.expr.ty);
        }
    }

    pub(super) fn check_union(&mut self, query: &Query) {
        let ends = query.branches.iter().filter_map(|branch| match branch.last() {
            Some(Clause::Return(projection)) => Some(projection),
            _ => None,
        });
        let ends: Vec<&Projection> = ends.collect();
        let names = |projection: &Projection| Vec::from_iter(projection.columns.iter().map(|c| c.0.clone()));
        let [first, rest @ ..] = &ends[..] else { return };
        for other in rest {
            let (wanted, found, span) = (names(first), names(other), other.span.clone());
            let hint = format!("the first part returns {}", wanted.join(", "));
            if wanted.len() != found.len() {
                let message = "the parts of a `UNION` return different numbers of columns";
                self.report(Problem::fatal("union_columns", span, message).hint(hint));
            } else if wanted != found && wanted.iter().all(|name| found.contains(name)) {
                let message = "the parts of a `UNION` return their columns in different orders";
                self.report(Problem::fatal("union_columns", span, message).hint(hint));
            }
        }
        if let Some(last) = rest.last().filter(|last| last.is_paged() && !first.is_paged()) {
            let message = "`SKIP` and `LIMIT` apply only to the last part of this `UNION`";
            self.report(
                Problem::advice("union_limit", last.span.clone(), message)
                    .hint("`--limit` caps the whole answer"),
            );
        }
    }

    fn project(&mut self, projection: &mut Projection) {
        let (before, mut after) = (self.scope.clone(), Scope::new());
        for Item { mut expr, mut variable } in self.spell_out_stars(projection) {
            self.expr(&mut expr, &Ty::Unknown, Context { may_aggregate: true, ..Context::default() });
            // One expression is one column, and a renamed variable is still that variable.
            let at =
                projection.items.iter().position(|item| item.expr == expr).unwrap_or(projection.items.len());
            match (projection.items.get(at), expr.var()) {
                (Some(same), _) => variable.id = same.variable.id,
                (None, Some(id)) => variable.id = id,
                (None, None) => {
                    self.declare(&mut variable, self.variable_for(&expr));
                    self.scope.pop();
                }
            }
            let mut name = variable.name.text.clone();
            if after.iter().any(|(known, id, _)| *known == name && *id != variable.id) {
                let message = format!("two columns are named `{name}`");
                self.report(
                    Problem::fatal("duplicate_name", variable.name.span.clone(), message)
                        .hint("rename one with `AS`"),
                );
            } else if after.iter().any(|(known, ..)| *known == name) {
                name = format!("{name}_{}", after.len() + 1);
            }
            after.push((name.clone(), variable.id, expr.ty.clone()));
            projection.columns.push((name, at));
            if at == projection.items.len() {
                projection.items.push(Item { expr, variable });
            }
        }

        self.scope = [before, after.clone()].concat();
        self.order(projection);
        self.scope.clear();
        for count in [&mut projection.skip, &mut projection.limit].into_iter().flatten() {
            self.expect(count, &Ty::Int, Context::default());
            if count.as_int().is_none_or(|count| count < 0) && count.ty == Ty::Int {
                let message = "`SKIP` and `LIMIT` take a number or a parameter, not below 0";
                self.report(Problem::fatal("type_mismatch", count.span.clone(), message));
            }
        }
        self.scope = after;
        self.has_row_order =
            !projection.order.is_empty() || (self.has_row_order && !projection.is_aggregating());
    }

    /// Takes the items out, with `*` and `n.*` replaced by what they stand for.
    fn spell_out_stars(&mut self, projection: &mut Projection) -> Vec<Item> {
        let item = |text: String, expr: Expr| Item {
            variable: Binding::new(Name { text, span: expr.span.clone() }),
            expr,
        };
        let mut items = Vec::new();
        if projection.has_star {
            let mention = |name: &String| Expr::new(Kind::Name(name.clone()), Vec::new(), &projection.span);
            items.extend(self.named().map(|(name, ..)| item(name.clone(), mention(name))));
            if items.is_empty() && projection.items.is_empty() {
                self.report(Problem::fatal(
                    "unknown_variable",
                    projection.span.clone(),
                    "`*` finds no variable here",
                ));
            }
        }
        for written in std::mem::take(&mut projection.items) {
            if let (Kind::Attribute(star), [node]) = (&written.expr.kind, &written.expr.args[..])
                && let Kind::Name(name) = &node.kind
                && star.text == "*"
                && let Some((_, Ty::Node(labels))) = self.find(name)
            {
                let names = super::expr::own_attributes(&labels);
                items.extend(
                    names.into_iter().map(|own| item(format!("{name}.{own}"), node.clone().attribute(own))),
                );
            } else {
                items.push(written);
            }
        }
        items
    }

    fn variable_for(&self, expr: &Expr) -> Variable {
        let is_plain = matches!(expr.kind, Kind::Literal(_) | Kind::List | Kind::Attribute(_));
        Variable {
            ty: expr.ty.clone(),
            is_nullable: self.may_be_null(expr),
            is_bag: expr.is_call("collect") && !self.has_row_order,
            source: is_plain.then(|| expr.clone()),
            ..Variable::default()
        }
    }

    fn order(&mut self, projection: &mut Projection) {
        let is_grouped = projection.is_distinct || projection.is_aggregating();
        let is_paged = projection.is_paged();
        let Projection { order, items, .. } = projection;
        for (key, _) in order {
            if key.as_int().is_some() {
                let message = "`ORDER BY` takes an expression, not a column's number";
                self.report(
                    Problem::mistake("constant_order", key.span.clone(), message).hint("name the column"),
                );
            }
            self.expr(key, &Ty::Unknown, Context { may_aggregate: true, ..Context::default() });
            if is_paged && matches!(&key.ty, Ty::List(element) if matches!(**element, Ty::Int | Ty::Float)) {
                let message = "before `SKIP` or `LIMIT`, the engine sorts a list of numbers as text";
                self.report(
                    Problem::fatal("unsupported", key.span.clone(), message)
                        .hint("sort by its elements, as in `ORDER BY l[1], l[2]`"),
                );
            }
            use_columns(key, items);
            let is_dropped =
                |part: &Expr| part.var().is_some_and(|id| items.iter().all(|item| item.variable.id != id));
            if key.any(Expr::is_aggregate) || (is_grouped && key.subquery().is_none() && key.any(is_dropped))
            {
                let message = "after `DISTINCT` or an aggregate, `ORDER BY` sees only the columns";
                self.report(
                    Problem::fatal("unknown_variable", key.span.clone(), message)
                        .hint("return this as a column too"),
                );
            }
        }
    }
}

/// Puts a column's variable wherever its expression is repeated.
fn use_columns(key: &mut Expr, items: &[Item]) {
    match items.iter().find(|item| item.expr == *key) {
        Some(item) => (key.kind, key.args) = (Kind::Var(item.variable.id), Vec::new()),
        None => key
            .args
            .iter_mut()
            .filter(|part| part.literal().is_none())
            .for_each(|part| use_columns(part, items)),
    }
}
