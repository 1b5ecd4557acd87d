//! Calls of functions and aggregates.

use cfdb_core::suggest;

use super::{Binder, Context, functions};
use crate::engine::TOO_LARGE;
use crate::vet::syntax::{Expr, Kind, Name, Op, Span};
use crate::vet::types::Ty;
use crate::vet::{Level, Problem, limits};

impl Binder<'_> {
    pub(super) fn call(&mut self, expr: &mut Expr, mut context: Context) -> Ty {
        let Kind::Call { name, .. } = &mut expr.kind else { return Ty::Unknown };
        *name = functions::canonical(name).to_owned();
        let name = name.clone();
        if expr.is_aggregate() {
            if !context.may_aggregate {
                let message = format!("`{name}` is an aggregate, which cannot stand here");
                self.report(
                    Problem::fatal("misplaced_aggregate", expr.span.clone(), message).hint(
                        "make it a column of a `WITH` first, or count a pattern with `COUNT { MATCH … }`",
                    ),
                );
            }
            context.may_aggregate = false;
        }
        if let Some(plain) = spelled_out(&name, expr) {
            *expr = plain;
            self.expr(expr, &Ty::Unknown, context);
            return expr.ty.clone();
        }
        match (name.as_str(), &mut expr.args[..]) {
            ("list_filter", _) => {
                self.over_list(expr, &Ty::Bool, context);
                expr.args.first().map(|list| list.ty.clone()).unwrap_or_default()
            }
            ("list_transform", _) => self.over_list(expr, &Ty::Unknown, context).list(),
            ("list_reduce", _) => self.over_list(expr, &Ty::Unknown, context),
            ("coalesce", args) => self.alike(args.iter_mut().collect(), &Ty::Unknown, context),
            ("range", args @ ([_, _] | [_, _, _])) => {
                args.iter_mut().for_each(|bound| self.expect(bound, &Ty::Int, context));
                let step = args.get(2).and_then(Expr::as_int).map_or(1, i64::saturating_abs);
                let from = args[0].clone();
                self.limit_size(&mut args[1], from, step);
                Ty::Int.list()
            }
            ("properties", [list, key]) if key.as_str().is_some() => {
                self.expect(list, &Ty::Unknown.list(), context);
                if list.ty == Ty::Unknown || list.ty == Ty::Unknown.list() {
                    self.refuse_untyped(&name, &list.span);
                }
                let mut name =
                    Name { text: key.as_str().unwrap_or_default().to_owned(), span: key.span.clone() };
                self.need_attribute(&list.ty.labels(), &mut name).list()
            }
            (
                "collect" | "id" | "label" | "length" | "nodes" | "rels" | "to_string" | "properties",
                [only],
            ) => {
                self.expr(only, &Ty::Unknown, context);
                self.call_by_type(&name, expr)
            }
            _ => self.plain_call(&name, expr, context),
        }
    }

    /// The functions of one argument whose meaning depends on its type.
    fn call_by_type(&mut self, name: &str, expr: &mut Expr) -> Ty {
        let (ty, span) = (expr.args[0].ty.clone(), expr.span.clone());
        let wrap = |name, inner: &mut Expr| Expr::call(name, vec![inner.take()], &span);
        match (name, ty) {
            ("collect", ty) => {
                // Otherwise the order would be that of the engine's plan.
                if ty.is_scalar() && !self.has_row_order {
                    *expr = wrap("list_sort", expr);
                }
                ty.list()
            }
            ("id", Ty::Node(_)) => {
                *expr = expr.args[0].take().attribute("id");
                Ty::Str
            }
            ("label", Ty::Node(_) | Ty::Edge) => Ty::Str,
            ("length", Ty::Path(_)) => Ty::Int,
            ("length", _) => {
                *expr = wrap("size", &mut expr.args[0]);
                Ty::Int
            }
            ("nodes", Ty::Path(labels)) => Ty::Node(labels).list(),
            ("rels", Ty::Path(_)) => Ty::Edge.list(),
            ("properties", ty @ Ty::Node(_)) => {
                *expr = expr.args[0].take();
                ty
            }
            ("to_string", ty) => {
                self.check_printable(&expr.args[0]);
                *expr = Expr::new(Kind::Cast("STRING".to_owned()), vec![expr.args[0].take()], &span);
                if ty == Ty::Bool {
                    *expr = wrap("lower", expr);
                }
                Ty::Str
            }
            (_, Ty::Unknown) => {
                self.refuse_untyped(name, &expr.args[0].span);
                Ty::Unknown
            }
            (_, ty) => {
                self.report(Problem::fatal(
                    "type_mismatch",
                    span,
                    format!("`{name}` does not take {}", ty.describe()),
                ));
                Ty::Unknown
            }
        }
    }

    /// The engine crashes when some functions get a value with no type, such as a bare NULL.
    fn refuse_untyped(&mut self, function: &str, argument: &Span) {
        // After another fault, a type is unknown for that reason.
        if self.out.problems.iter().all(|problem| problem.level != Level::Fatal) {
            let message = format!("`{function}` does not take a value whose type is not known");
            self.report(Problem::fatal("type_mismatch", argument.clone(), message));
        }
    }

    fn plain_call(&mut self, name: &str, expr: &mut Expr, context: Context) -> Ty {
        let Some(signature) = functions::signature(name) else {
            self.report(unknown_function(name, expr));
            return Ty::Unknown;
        };
        for (at, argument) in expr.args.iter_mut().enumerate() {
            self.expect(argument, &signature.argument(at), context);
        }
        if let Some(pattern) = signature.regex().and_then(|at| expr.args.get_mut(at)) {
            self.regex(pattern);
        }
        let first = expr.args.first().map(|first| first.ty.clone()).unwrap_or_default();
        let span = expr.span.clone();
        let number = |number: i64| Expr::constant(number, &span);
        match (name, &mut expr.args[..]) {
            (_, [only, ..]) if first == Ty::Unknown && self.may_be_null(only) && needs_a_type(name) => {
                self.refuse_untyped(name, &only.span)
            }
            ("regexp_replace", [_, pattern, ..]) => drop(self.check_regex(pattern)),
            ("substring" | "substr", [_, from]) => {
                self.check_position(from);
                expr.args.push(number(i32::MAX.into()));
            }
            ("substring" | "substr" | "list_extract" | "list_element" | "list_slice", [_, from, ..]) => {
                self.check_position(from)
            }
            ("repeat" | "lpad" | "rpad", [_, count, ..]) => self.limit_size(count, number(0), 1),
            ("round", [_]) => expr.args.push(number(0)),
            ("reverse", [_]) if matches!(first, Ty::List(_)) => {
                *expr = Expr::call("list_reverse", vec![expr.args[0].take()], &span)
            }
            ("size", [_]) if matches!(first, Ty::Path(_)) => {
                *expr = Expr::call("length", vec![expr.args[0].take()], &span)
            }
            ("sum", [_]) => {
                // The engine's sum of nothing is NULL, and its sum of integers has 128 bits.
                if first == Ty::Int {
                    *expr = Expr::new(Kind::Cast("INT64".to_owned()), vec![expr.take()], &span);
                }
                *expr = Expr::call("coalesce", vec![expr.take(), number(0)], &span);
            }
            ("current_date" | "current_timestamp", _) => {
                let message = format!("`{name}` makes the answer change while the code does not");
                self.report(
                    Problem::advice("unstable", span.clone(), message).hint("pass the time as a parameter"),
                );
            }
            ("concat" | "concat_ws" | "list_to_string" | "typeof", args) => {
                args.iter().for_each(|arg| self.check_printable(arg))
            }
            _ => {}
        }
        let result = signature.result(&first);
        if !result.is_scalar() {
            // Nodes may come out of it in places that its type does not tell.
            let labels = expr.args.iter().flat_map(|argument| argument.ty.labels());
            self.escaped.extend(labels.filter(|label| !result.labels().contains(label)));
        }
        result
    }

    /// Keeps `end - start` within the limit: now if both are known, and otherwise as the query runs.
    /// No timeout and no memory limit stops the engine while it builds one value.
    fn limit_size(&mut self, end: &mut Expr, start: Expr, step: i64) {
        let (span, most) = (end.span.clone(), limits::GENERATED.saturating_mul(step.max(1)));
        if let (Some(start), Some(end)) = (start.as_int(), end.as_int()) {
            if end.abs_diff(start) > most.unsigned_abs() {
                let message = format!("this would make more than {} elements", limits::GENERATED);
                self.report(Problem::fatal("too_large", span, message));
            }
            return;
        }
        if [&start, &*end].iter().any(|bound| bound.any(|part| part.is_call("error"))) {
            return self.report(Problem::fatal(
                "too_large",
                span,
                "a computed size cannot depend on another",
            ));
        }
        let size = Expr::call("abs", vec![Expr::op(Op::Sum("-"), vec![end.clone(), start], &span)], &span);
        let is_over = Expr::op(Op::Order(">"), vec![size, Expr::constant(most, &span)], &span);
        let message = Expr::new(Kind::Case, vec![is_over, Expr::constant(TOO_LARGE, &span)], &span);
        let zero = Expr::call(
            "coalesce",
            vec![Expr::call("error", vec![message], &span), Expr::constant(0, &span)],
            &span,
        );
        *end = Expr::op(Op::Sum("+"), vec![end.take(), zero], &span);
    }
}

/// A call that the engine lacks or gets wrong, in terms of what it has. Nothing is bound yet.
fn spelled_out(name: &str, expr: &mut Expr) -> Option<Expr> {
    let span = expr.span.clone();
    let number = |number: i64| Expr::constant(number, &span);
    let list = |items| Expr::new(Kind::List, items, &span);
    Some(match (name, &mut expr.args[..]) {
        ("head", [list]) => Expr::new(Kind::Index, vec![list.take(), number(1)], &span),
        ("last", [list]) => Expr::new(Kind::Index, vec![list.take(), number(-1)], &span),
        ("tail", [list]) => Expr::new(Kind::Slice, vec![list.take(), number(2), number(-1)], &span),
        ("isempty", [list]) => {
            Expr::op(Op::Eq, vec![Expr::call("size", vec![list.take()], &span), number(0)], &span)
        }
        ("labels", [node]) => list(vec![Expr::call("label", vec![node.take()], &span)]),
        ("contains", [text, part]) => Expr::op(Op::Contains, vec![text.take(), part.take()], &span),
        ("least", [_, ..]) => Expr::call("list_min", vec![list(std::mem::take(&mut expr.args))], &span),
        ("greatest", [_, ..]) => Expr::call("list_max", vec![list(std::mem::take(&mut expr.args))], &span),
        _ => return None,
    })
}

fn unknown_function(name: &str, expr: &Expr) -> Problem {
    if functions::names().any(|known| known.eq_ignore_ascii_case(name)) || name == "to_string" {
        return Problem::fatal(
            "type_mismatch",
            expr.span.clone(),
            format!("`{name}` does not take these arguments"),
        );
    }
    let hint = match name {
        "startnode" | "endnode" | "start_node" | "end_node" => "name the node in the pattern".to_owned(),
        "keys" => "`cfdb schema` lists each label's attributes".to_owned(),
        "shortestpath" | "allshortestpaths" => "write `MATCH p = (a)-[:CALLS* SHORTEST]->(b)`".to_owned(),
        "rand" | "random" | "gen_random_uuid" => {
            "answers are repeatable; for a sample, order by `n.id`".to_owned()
        }
        "count_if" => "write `count(CASE WHEN … THEN 1 END)`".to_owned(),
        _ => suggest::did_you_mean(name, functions::names()),
    };
    Problem::fatal("unknown_function", expr.span.clone(), format!("unknown function `{name}`")).hint(hint)
}

/// Whether the engine looks into the type of a function's first argument without a check.
fn needs_a_type(function: &str) -> bool {
    let prefixes = [
        "map",
        "struct_",
        "is_",
        "element_at",
        "list_reverse_sort",
        "list_sum",
        "list_product",
        "list_any_value",
    ];
    prefixes.iter().any(|prefix| function.starts_with(prefix))
}
