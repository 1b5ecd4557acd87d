//! Calls of functions and aggregates.

use cfdb_core::suggest;

use super::functions::{self, Signature};
use super::{Binder, Context};
use crate::vet::syntax::{Expr, Kind, Name, Op, Span};
use crate::vet::types::Ty;
use crate::vet::{Level, Problem, limits};

impl Binder<'_> {
    pub(super) fn call(&mut self, expr: &mut Expr, mut context: Context) -> Ty {
        let Kind::Call { name: written, .. } = &mut expr.kind else { return Ty::Unknown };
        let Some(name) = functions::canonical(written) else {
            self.report(unknown_function(written, &expr.span));
            return Ty::Unknown;
        };
        name.clone_into(written);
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
        if let Some(plain) = spelled_out(name, expr) {
            *expr = plain;
            self.expr(expr, &Ty::Unknown, context);
            return expr.ty.clone();
        }
        match (name, &mut expr.args[..]) {
            ("list_filter", _) => {
                self.over_list(expr, &Ty::Bool, context);
                expr.args.first().map(|list| list.ty.element().list()).unwrap_or_default()
            }
            ("list_transform", _) => self.over_list(expr, &Ty::Unknown, context).list(),
            ("list_reduce", _) => self.reduction(expr, context),
            ("coalesce", args @ [_, ..]) => self.alike(args.iter_mut().collect(), &Ty::Unknown, context),
            ("properties", [list, key]) if key.as_str().is_some() => {
                self.expect(list, &Ty::Unknown.list(), context);
                if !matches!(list.ty.element(), Ty::Node(_)) {
                    self.refuse_argument(name, list);
                }
                let mut name =
                    Name { text: key.as_str().unwrap_or_default().to_owned(), span: key.span.clone() };
                self.need_attribute(&list.ty.labels(), &mut name).list()
            }
            ("collect" | "id" | "label" | "length" | "nodes" | "rels" | "properties", [only]) => {
                self.expr(only, &Ty::Unknown, context);
                self.call_by_type(name, expr)
            }
            _ => self.plain_call(name, expr, context),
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
                    expr.ty = ty.clone().list();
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
            ("length", ty) if has_size(&ty) => {
                *expr = wrap("size", &mut expr.args[0]);
                Ty::Int
            }
            ("nodes", Ty::Path(labels)) => Ty::Node(labels).list(),
            ("rels", Ty::Path(_)) => Ty::Edge.list(),
            ("properties", ty @ Ty::Node(_)) => {
                *expr = expr.args[0].take();
                ty
            }
            _ => {
                self.refuse_argument(name, &expr.args[0]);
                Ty::Unknown
            }
        }
    }

    /// `list_reduce`, whose function must give what the list holds.
    fn reduction(&mut self, expr: &mut Expr, context: Context) -> Ty {
        let result = self.over_list(expr, &Ty::Unknown, context);
        let [list, Expr { kind: Kind::Lambda(bindings), args: body, span, .. }] = &expr.args[..] else {
            return Ty::Unknown;
        };
        let element = list.ty.element();
        if !bindings.iter().any(|binding| body[0].any(|part| part.var() == Some(binding.id))) {
            let message = "this function uses neither of its variables";
            self.report(
                Problem::fatal("unsupported", span.clone(), message).hint("write its value by itself"),
            );
        } else if element != Ty::Unknown && element.clone().join(&result) != element || !result.fits(&element)
        {
            let message =
                format!("this gives {}, but each element is {}", result.describe(), element.describe());
            self.report(
                Problem::fatal("type_mismatch", span.clone(), message)
                    .hint("convert the elements first, as in `[x IN list | toFloat(x)]`"),
            );
        }
        element
    }

    fn refuse_argument(&mut self, function: &str, argument: &Expr) {
        let what = match &argument.ty {
            // After another fault, a type is unknown for that reason.
            _ if self.out.problems.iter().any(|problem| problem.level == Level::Fatal) => return,
            ty if *ty == Ty::Unknown || *ty == Ty::Unknown.list() => {
                "a value whose type is not known".to_owned()
            }
            Ty::List(element) => format!("a list in which each element is {}", element.describe()),
            ty => ty.describe().to_owned(),
        };
        let message = format!("`{function}` does not take {what}");
        self.report(Problem::fatal("type_mismatch", argument.span.clone(), message));
    }

    fn plain_call(&mut self, name: &str, expr: &mut Expr, context: Context) -> Ty {
        let span = expr.span.clone();
        let Some(signature) = functions::signature(name).filter(|known| known.takes(expr.args.len())) else {
            let message = format!("`{name}` does not take these arguments");
            self.report(Problem::fatal("type_mismatch", span, message));
            return Ty::Unknown;
        };
        self.arguments(name, &signature, &mut expr.args, context);
        match (name, &expr.args[..]) {
            ("substring", [_, from, ..]) => self.check_position(from),
            ("repeat" | "lpad" | "rpad", [_, count, ..]) => self.limit_size(count, Some(0), Some(1)),
            ("range", [from, to]) => self.limit_size(to, from.as_int(), Some(1)),
            ("range", [from, to, step]) => self.limit_size(to, from.as_int(), step.as_int()),
            ("size", [only]) if matches!(only.ty, Ty::Path(_)) => {
                *expr = Expr::call("length", std::mem::take(&mut expr.args), &span)
            }
            ("current_date" | "current_timestamp", _) => {
                let message = format!("`{name}` makes the answer change while the code does not");
                self.report(Problem::advice("unstable", span, message).hint("pass the time as a parameter"));
            }
            ("concat" | "concat_ws" | "list_to_string" | "to_string", args) => {
                args.iter().for_each(|arg| self.check_printable(arg))
            }
            _ => {}
        }
        signature.result(&expr.args)
    }

    fn arguments(&mut self, name: &str, signature: &Signature, args: &mut [Expr], context: Context) {
        // A parameter takes its type from the other arguments.
        let mut order: Vec<usize> = (0..args.len()).collect();
        order.sort_by_key(|&at| matches!(args[at].kind, Kind::Param(_)));
        let letters: Vec<char> = signature.letters().take(args.len()).collect();
        for &at in &order {
            let wanted = if letters[at] == 'n' { Ty::Float } else { signature.parameter(at, args) };
            self.expr(&mut args[at], &wanted, context);
        }
        for at in order {
            let wanted = signature.parameter(at, args);
            self.check_type(&mut args[at], &wanted);
            if letters[at] == 'r' {
                self.check_regex(&args[at]);
            }
            if !takes(name, letters[at], &wanted, &args[at].ty) {
                self.refuse_argument(name, &args[at]);
            }
        }
    }

    /// Refuses a range or a string that is known to be too long. The others fail as the query runs.
    fn limit_size(&mut self, end: &Expr, start: Option<i64>, step: Option<i64>) {
        if let (Some(start), Some(to), Some(step)) = (start, end.as_int(), step)
            && to.abs_diff(start)
                > limits::GENERATED.unsigned_abs().saturating_mul(step.unsigned_abs().max(1))
        {
            let message = format!("this would make more than {} elements", limits::GENERATED);
            self.report(Problem::fatal("too_large", end.span.clone(), message));
        }
    }
}

/// What a function asks of an argument, beyond that it fits the type that is wanted.
fn takes(function: &str, letter: char, wanted: &Ty, given: &Ty) -> bool {
    let is_simple = |ty: &Ty| ty.is_scalar() || ty.is_time() || *ty == Ty::Unknown;
    match (function, letter) {
        ("size", _) => has_size(given) || matches!(given, Ty::Path(_)),
        ("map", _) => matches!(given, Ty::List(_)),
        ("typeof", _) => given.labels().is_empty() && *given != Ty::Edge,
        ("list_sum" | "list_product", _) => *given != Ty::Unknown,
        ("list_sort" | "list_reverse_sort" | "list_min" | "list_max", 'l') => is_simple(&given.element()),
        ("to_bool" | "to_int64" | "tointeger" | "to_double" | "date" | "timestamp" | "interval", _) => {
            is_simple(given)
        }
        (_, 'c') => wanted.is_time(),
        (_, 'd') => matches!(given, Ty::Dictionary(..)),
        (_, 'p') => matches!(given, Ty::Path(_)),
        (_, 'q') => matches!(given, Ty::Unknown | Ty::Str | Ty::List(_)),
        _ => (wanted, given) != (&Ty::Int, &Ty::Float),
    }
}

fn has_size(ty: &Ty) -> bool {
    matches!(ty, Ty::Unknown | Ty::Str | Ty::List(_) | Ty::Dictionary(..))
}

/// A call that is another way to write something else. Nothing is bound yet.
fn spelled_out(name: &str, expr: &mut Expr) -> Option<Expr> {
    let span = expr.span.clone();
    let number = |number: i64| Expr::constant(number, &span);
    let list = |items| Expr::new(Kind::List, items, &span);
    Some(match (name, &mut expr.args[..]) {
        ("head", [list]) => Expr::new(Kind::Index, vec![list.take(), number(1)], &span),
        ("last", [list]) => Expr::new(Kind::Index, vec![list.take(), number(-1)], &span),
        ("tail", [list]) => Expr::new(Kind::Slice, vec![list.take(), number(2), number(-1)], &span),
        ("list_extract", [_, _]) => Expr::new(Kind::Index, std::mem::take(&mut expr.args), &span),
        ("list_slice", [_, _, _]) => Expr::new(Kind::Slice, std::mem::take(&mut expr.args), &span),
        ("struct_extract", [map, key]) => {
            let key = key.as_str()?;
            map.take().attribute(key)
        }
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

fn unknown_function(name: &str, span: &Span) -> Problem {
    let hint = match name {
        "startnode" | "endnode" | "start_node" | "end_node" => "name the node in the pattern".to_owned(),
        "keys" => "`cfdb schema` lists each label's attributes".to_owned(),
        "shortestpath" | "allshortestpaths" => "write `MATCH p = (a)-[:CALLS* SHORTEST]->(b)`".to_owned(),
        "rand" | "random" | "gen_random_uuid" => {
            "answers are repeatable; for a sample, order by `n.id`".to_owned()
        }
        "count_if" => "write `count(CASE WHEN … THEN 1 END)`".to_owned(),
        _ => suggest::did_you_mean(name, functions::functions()),
    };
    Problem::fatal("unknown_function", span.clone(), format!("unknown function `{name}`")).hint(hint)
}
