//! Expressions, apart from operators and calls.

use serde_json::Value as Json;

use super::Printer;
use super::typed::{as_test, null};
use crate::engine::quote;
use crate::vet::limits;
use crate::vet::syntax::{Expr, Kind};
use crate::vet::types::Ty;

/// Some forms are written by repeating an operand, which may hold such a form itself.
const LONGEST_TEXT: usize = 4 * limits::BYTES;

impl<'a> Printer<'a> {
    pub(super) fn expr(&mut self, expr: &'a Expr) -> String {
        if self.problems.last().is_some_and(|problem| problem.code == "too_large") {
            return "NULL".to_owned();
        }
        if let Some((_, name)) = self.hoisted.iter().find(|(subquery, _)| std::ptr::eq(*subquery, expr)) {
            return name.clone();
        }
        let (args, ty) = (&expr.args[..], &expr.ty);
        let text = match &expr.kind {
            Kind::Literal(Json::String(text)) => quote(text),
            Kind::Literal(Json::Null) | Kind::Param(_) | Kind::Name(_) | Kind::Lambda(_) => null(ty),
            Kind::Literal(value) => match value.as_f64() {
                Some(number) if !value.is_i64() => format!("{number:e}"),
                _ => value.to_string(),
            },
            // Only its length tells that a path did not match.
            Kind::Var(id) if matches!(ty, Ty::Path(_)) && self.variables[*id].is_nullable => {
                format!("CASE WHEN length({0}) IS NOT NULL THEN {0} END", self.names[*id])
            }
            Kind::Var(id) => self.variable(*id),
            Kind::Attribute(_) if args[0].ty == Ty::Unknown => null(ty),
            Kind::Attribute(name) => {
                let text = format!("{}.`{}`", self.operand(&args[0], u8::MAX), name.text);
                let is_column = args[0].var().is_some_and(|id| self.scope.contains(&id));
                if is_column && matches!(args[0].ty, Ty::Node(_)) { text } else { as_test(text, ty) }
            }
            Kind::Op(op) => self.operator(*op, expr),
            Kind::List => self.list(expr, &ty.element()),
            Kind::Map(_) => self.typed(expr, ty),
            Kind::Case => as_test(self.case(args, ty), ty),
            Kind::Quantifier(word) => self.quantifier(word, expr),
            Kind::Call { name, is_distinct } if expr.is_aggregate() => {
                self.aggregate(name, *is_distinct, expr)
            }
            Kind::Call { name, .. } => self.call(name, expr),
            Kind::Cast(_) => as_test(self.converted(&args[0], ty), ty),
            Kind::Index | Kind::Slice => as_test(self.subscript(expr), ty),
            Kind::Exists(inner) => self.subquery(inner, true),
            Kind::Count(inner) => self.subquery(inner, false),
        };
        if text.len() > LONGEST_TEXT {
            self.problems.push(limits::exceeded(expr.span.clone(), "bytes once written out", LONGEST_TEXT));
            return "NULL".to_owned();
        }
        text
    }

    /// In brackets, unless it binds more tightly than `floor`.
    pub(super) fn operand(&mut self, expr: &'a Expr, floor: u8) -> String {
        let is_tight = match &expr.kind {
            Kind::Op(op) => op.precedence() > floor,
            Kind::Literal(value) => floor == 0 || value.as_f64().is_none_or(f64::is_sign_positive),
            _ => true,
        };
        let text = self.expr(expr);
        if is_tight { text } else { format!("({text})") }
    }

    fn case(&mut self, arms: &'a [Expr], ty: &Ty) -> String {
        let outer = std::mem::replace(&mut self.is_in_case, true);
        let arms = arms.chunks(2).map(|arm| match arm {
            [condition, result] => {
                self.note_filter(condition);
                let condition = self.typed_above(condition, &Ty::Bool, 0);
                self.nested_cases += 1;
                if self.nested_cases > limits::NESTED_CASES {
                    let what = "`CASE`s each in the `THEN` of another";
                    let problem = limits::exceeded(result.span.clone(), what, limits::NESTED_CASES);
                    self.problems.push(problem.hint("join their conditions with `AND`"));
                }
                let result = self.typed_above(result, ty, 0);
                self.nested_cases -= 1;
                format!(" WHEN {condition} THEN {result}")
            }
            _ => format!(" ELSE {}", self.typed_above(&arm[0], ty, 0)),
        });
        let text = format!("CASE{} END", arms.collect::<String>());
        self.is_in_case = outer;
        text
    }
}

/// The first of these truth values that is not NULL.
pub(super) fn first_known(values: &str) -> String {
    as_test(format!("coalesce({values})"), &Ty::Bool)
}

/// A value, unless the condition holds: then the query fails with the message.
pub(super) fn unless(value: &str, condition: &str, message: &str) -> String {
    let failure = format!("error(CASE WHEN {condition} THEN {} END)", quote(message));
    format!("constant_or_null({value}, coalesce({failure}, 0))")
}
