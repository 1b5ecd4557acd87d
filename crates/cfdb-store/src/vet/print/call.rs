//! Calls of functions and aggregates, apart from those on strings and those that take a function.

use super::Printer;
use super::expr::unless;
use super::nulls::call_text;
use super::typed::{as_test, null, with_type};
use crate::engine::{NULL_VALUE, OVERFLOW, ROW, TOO_LARGE};
use crate::vet::bind::signature;
use crate::vet::limits;
use crate::vet::syntax::{Expr, Kind};
use crate::vet::types::Ty;

impl<'a> Printer<'a> {
    pub(super) fn call(&mut self, name: &str, expr: &'a Expr) -> String {
        let ty = &expr.ty;
        let text = match (name, &expr.args[..]) {
            (_, [_, Expr { kind: Kind::Lambda(_), .. }]) => self.over_list(name, expr),
            ("length", [path]) if path.var().is_some() => {
                format!("length({})", self.names[path.var().unwrap_or_default()])
            }
            // The engine gives a label even to a node or an edge that did not match.
            ("label", [node]) if matches!(node.ty, Ty::Node(_)) => {
                format!("CASE WHEN {0}.{ROW} IS NOT NULL THEN label({0}) END", self.operand(node, u8::MAX))
            }
            ("label", [edge]) if edge.var().is_some_and(|id| self.variables[id].is_nullable) => {
                format!("CASE WHEN id({0}) IS NOT NULL THEN label({0}) END", self.expr(edge))
            }
            ("coalesce", args) => {
                let values = Vec::from_iter(args.iter().map(|arg| self.typed_above(arg, ty, 0)));
                let text = format!("coalesce({})", values.join(", "));
                if self.nulls(expr).value { with_type(text, ty) } else { text }
            }
            // The engine's `map_values` and `map_extract` make up a value for a NULL.
            ("map", [keys, values]) if self.nulls(values).element => {
                let (keys, list) = (self.expr(keys), self.expr(values));
                format!(
                    "map({keys}, {})",
                    unless(&list, &self.holds_null(&list, &values.ty.element()), NULL_VALUE)
                )
            }
            ("nullif", [value, other]) => {
                let shared = ty.clone().join(&other.ty);
                let [left, right] = [value, other].map(|side| self.comparable(side, &shared, u8::MAX));
                format!("CASE WHEN {left} = {right} THEN {} ELSE {} END", null(ty), self.expr(value))
            }
            ("to_string", [flag]) if flag.ty == Ty::Bool => format!("lower({})", self.converted(flag, ty)),
            ("tointeger", [only]) => self.truncated(only),
            (
                "to_string" | "to_bool" | "to_int64" | "to_double" | "date" | "timestamp" | "interval",
                [only],
            ) => self.converted(only, ty),
            ("concat" | "concat_ws" | "list_to_string", args) => self.concatenation(name, args),
            _ => {
                let args = self.arguments(name, &expr.args);
                let nulls: Vec<bool> = expr.args.iter().map(|arg| self.nulls(arg).value).collect();
                let args: Vec<(&str, bool)> = args.iter().map(String::as_str).zip(nulls).collect();
                let mended = super::text::mended(name, &args, expr).or_else(|| mended(name, &args, expr));
                mended.unwrap_or_else(|| call_text(name, &args))
            }
        };
        let is_test =
            name.starts_with("regexp_") || matches!(name, "list_contains" | "starts_with" | "ends_with");
        if is_test { text } else { as_test(text, ty) }
    }

    pub(super) fn aggregate(&mut self, name: &str, is_distinct: bool, expr: &'a Expr) -> String {
        let Some(first) = expr.args.first() else { return "count(*)".to_owned() };
        let wanted =
            |at: usize| signature(name).map_or(first.ty.clone(), |known| known.parameter(at, &expr.args));
        let args = expr.args.iter().enumerate().map(|(at, arg)| self.whole_as(arg, &wanted(at), 0));
        let args = args.collect::<Vec<_>>().join(", ");
        let text = format!("{name}({}{args})", if is_distinct { "DISTINCT " } else { "" });
        match (name, &expr.ty) {
            // The engine's sum of nothing is NULL, and its sum of integers has 128 bits.
            ("sum", Ty::Int) => format!("coalesce(CAST({text} AS INT64), 0)"),
            ("sum", _) => format!("coalesce({text}, 0.0)"),
            _ => text,
        }
    }

    /// An element or a slice, of a list or a string.
    pub(super) fn subscript(&mut self, expr: &'a Expr) -> String {
        let (whole, from, to) = (&expr.args[0], &expr.args[1], &expr.args[expr.args.len() - 1]);
        if expr.kind == Kind::Slice && whole.ty == Ty::Unknown {
            let [whole, from, to] = [self.expr(whole), self.typed(from, &Ty::Int), self.typed(to, &Ty::Int)];
            return super::text::slice(&whole, &from, &to);
        }
        let nulls = [whole, from, to].map(|part| self.nulls(part).value);
        let ty = if whole.ty == Ty::Str { Ty::Str } else { whole.ty.element().list() };
        let [whole, from, to] =
            [self.typed(whole, &ty), self.typed(from, &Ty::Int), self.typed(to, &Ty::Int)];
        match (ty, &expr.kind) {
            (Ty::Str, _) => super::text::slice(&whole, &from, &to),
            (_, Kind::Slice) => {
                call_text("list_slice", &[(&whole, nulls[0]), (&from, nulls[1]), (&to, nulls[2])])
            }
            _ => element((&whole, nulls[0]), (&from, nulls[1]), &expr.ty),
        }
    }

    fn arguments(&mut self, name: &str, args: &'a [Expr]) -> Vec<String> {
        let Some(signature) = signature(name) else {
            return args.iter().map(|arg| self.expr(arg)).collect();
        };
        let is_search = matches!(name, "list_contains" | "list_position" | "list_has_all" | "list_has_any");
        let argument = |((at, arg), letter): ((usize, &'a Expr), char)| match signature.parameter(at, args) {
            _ if letter == 'r' => self.regex(arg),
            wanted if is_search => self.comparable(arg, &wanted, 0),
            wanted => self.typed(arg, &wanted),
        };
        args.iter().enumerate().zip(signature.letters()).map(argument).collect()
    }
}

/// A call that the engine gets wrong, in terms of what it gets right.
fn mended(name: &str, args: &[(&str, bool)], call: &Expr) -> Option<String> {
    Some(match (name, &Vec::from_iter(args.iter().map(|arg| arg.0))[..]) {
        ("round", [number]) => format!("round({number}, 0)"),
        ("reverse", [list]) if call.ty.depth() > 0 => format!("list_reverse({list})"),
        ("error", [message]) => format!("CAST(error({message}) AS STRING)"),
        ("current_timestamp", []) => with_type(format!("{name}()"), &call.ty),
        // Of a list with no value, the engine gives whatever was in its memory.
        ("list_any_value", [list]) => {
            element((&format!("list_distinct({list})"), args[0].1), ("1", false), &call.ty)
        }
        ("list_sum" | "list_product", [list]) if call.ty == Ty::Int => {
            let is_over = format!("abs({name}(CAST({list} AS DOUBLE[]))) >= 9.223372036854775e18");
            unless(&format!("{name}({list})"), &is_over, OVERFLOW)
        }
        // No timeout and no memory limit stops the engine while it builds one value.
        ("range", [from, to, step @ ..]) if call.args.iter().any(|arg| arg.as_int().is_none()) => {
            let stride = step.first().map(|step| format!(" * abs({step})")).unwrap_or_default();
            let is_over = format!("abs({to} - {from}) > {}.0{stride}", limits::GENERATED);
            let (to, mut args) = (unless(to, &is_over, TOO_LARGE), args.to_vec());
            args[1].0 = &to;
            call_text(name, &args)
        }
        _ => return None,
    })
}

/// Past either end this is NULL. The engine's own form fails, even in a `CASE` that guards it.
fn element(list: (&str, bool), at: (&str, bool), ty: &Ty) -> String {
    if ty.is_scalar() || *ty == Ty::Unknown {
        return format!("list_min({})", call_text("list_slice", &[list, at, at]));
    }
    let (list, at) = (list.0, at.0);
    format!("list_extract({list}, CASE WHEN {at} <> 0 AND abs({at}) <= size({list}) THEN {at} END)")
}
