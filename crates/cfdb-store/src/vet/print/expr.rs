//! Expressions.

use lbug::{LogicalType, Value};
use serde_json::Value as Json;

use super::Printer;
use crate::engine::{ROW, quote};
use crate::vet::limits;
use crate::vet::syntax::{Expr, Kind, Op};
use crate::vet::types::Ty;

/// A longer list of constants is passed as a parameter, which the engine reads 40 times faster.
const LONGEST_INLINE_LIST: usize = 16;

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
        let args = &expr.args[..];
        let text = match &expr.kind {
            Kind::Literal(Json::String(text)) => quote(text),
            Kind::Literal(value) => match value.as_f64() {
                Some(number) if !value.is_i64() => format!("{number:e}"),
                _ => value.to_string(),
            },
            Kind::Param(_) | Kind::Name(_) | Kind::Lambda(_) => "NULL".to_owned(),
            // Only its length tells that a path did not match.
            Kind::Var(id) if matches!(expr.ty, Ty::Path(_)) && self.variables[*id].is_nullable => {
                format!("CASE WHEN length({0}) IS NOT NULL THEN {0} END", self.names[*id])
            }
            Kind::Var(id) => self.names[*id].clone(),
            Kind::Call { name, .. } if name == "length" && args[0].var().is_some() => {
                format!("length({})", self.names[args[0].var().unwrap_or_default()])
            }
            Kind::Attribute(name) => format!("{}.`{}`", self.operand(&args[0], u8::MAX), name.text),
            Kind::Op(op) => self.operator(*op, args),
            Kind::List => self.list(expr, false),
            Kind::Map(keys) => {
                let fields =
                    keys.iter().zip(args).map(|(key, value)| format!("{}: {}", quote(key), self.expr(value)));
                format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
            }
            Kind::Case => {
                let arms = args.chunks(2).map(|arm| match arm {
                    [condition, result] => {
                        format!(" WHEN {} THEN {}", self.expr(condition), self.expr(result))
                    }
                    _ => format!(" ELSE {}", self.expr(&arm[0])),
                });
                format!("CASE{} END", arms.collect::<String>())
            }
            Kind::Quantifier(word) => self.quantifier(word, expr),
            Kind::Call { name, .. } if matches!(args, [_, Expr { kind: Kind::Lambda(_), .. }]) => {
                self.over_list(name, expr)
            }
            Kind::Call { name, is_distinct } if expr.is_aggregate() && args.len() == 1 => {
                format!("{name}({}{})", if *is_distinct { "DISTINCT " } else { "" }, self.whole(&args[0], 0))
            }
            Kind::Call { name, .. } if name == "count" && args.is_empty() => "count(*)".to_owned(),
            Kind::Call { name, .. } if name == "label" && matches!(args[0].ty, Ty::Node(_)) => {
                // The engine gives a label even to a node that did not match.
                let node = self.operand(&args[0], u8::MAX);
                format!("CASE WHEN {node}.{ROW} IS NOT NULL THEN label({node}) END")
            }
            Kind::Call { name, .. }
                if name == "label" && args[0].var().is_some_and(|id| self.variables[id].is_nullable) =>
            {
                format!("CASE WHEN id({0}) IS NOT NULL THEN label({0}) END", self.expr(&args[0]))
            }
            Kind::Call { name, .. }
                if ["coalesce", "ifnull"].contains(&name.as_str()) && expr.ty == Ty::Bool =>
            {
                first_known(&self.all(args))
            }
            Kind::Call { name, is_distinct } => {
                format!("{name}({}{})", if *is_distinct { "DISTINCT " } else { "" }, self.all(args))
            }
            Kind::Cast(target) => format!("CAST({} AS {target})", self.expr(&args[0])),
            Kind::Index => format!("{}[{}]", self.operand(&args[0], u8::MAX), self.expr(&args[1])),
            Kind::Slice => format!("list_slice({})", self.all(args)),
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
            Kind::Index => false,
            Kind::Literal(value) => value.as_f64().is_none_or(|number| number.is_sign_positive()),
            _ => true,
        };
        let text = self.expr(expr);
        if is_tight { text } else { format!("({text})") }
    }

    fn all(&mut self, exprs: &'a [Expr]) -> String {
        exprs.iter().map(|expr| self.expr(expr)).collect::<Vec<_>>().join(", ")
    }

    fn operator(&mut self, op: Op, args: &'a [Expr]) -> String {
        // In the engine's grammar, the tests of strings and lists bind more tightly than arithmetic.
        let floor = if op.precedence() == Op::In.precedence() { u8::MAX } else { op.precedence() };
        let chains = |first: &Expr| {
            matches!(
                (op, &first.kind),
                (Op::Sum(_), Kind::Op(Op::Sum(_))) | (Op::Product(_), Kind::Op(Op::Product(_)))
            )
        };
        let operand = |(at, arg): (usize, &'a Expr)| match &arg.ty {
            // In a subquery, the engine fails on whole nodes and edges or gets them wrong.
            Ty::Node(_) => format!("{}.{ROW}", self.operand(arg, u8::MAX)),
            Ty::Edge if arg.var().is_some() && !matches!(op, Op::In) => format!("id({})", self.expr(arg)),
            Ty::List(element) if op == Op::In && at == 1 && matches!(**element, Ty::Node(_)) => {
                format!("properties({}, '{ROW}')", self.expr(arg))
            }
            _ => self.operand(arg, floor - u8::from(at == 0 && chains(arg))),
        };
        let operands: Vec<String> = args.iter().enumerate().map(operand).collect();
        match (op, &operands[..]) {
            (Op::Not | Op::Negate, [only]) => format!("{} {only}", op.text()),
            (Op::IsNull | Op::IsNotNull, [only]) => format!("{only} {}", op.text()),
            // In the engine, no string contains the empty one.
            (Op::Contains, [text, part]) if args[1].as_str() == Some("") => {
                format!("{text} STARTS WITH {part}")
            }
            (Op::Contains, [text, part]) if args[1].literal().is_none() => {
                format!("({text} CONTAINS {part} OR {text} STARTS WITH {part})")
            }
            _ => operands.join(&format!(" {} ", op.text())),
        }
    }

    /// A list whose elements a variable runs through.
    pub(super) fn source(&mut self, list: &'a Expr) -> String {
        if list.kind == Kind::List && list.args.is_empty() { self.list(list, true) } else { self.expr(list) }
    }

    fn list(&mut self, list: &'a Expr, is_source: bool) -> String {
        let (element, name) = match list.ty.element() {
            Ty::Str => (LogicalType::String, "STRING"),
            Ty::Int => (LogicalType::Int64, "INT64"),
            Ty::Float => (LogicalType::Double, "DOUBLE"),
            Ty::Bool => (LogicalType::Bool, "BOOLEAN"),
            // Told nothing, the engine would take an empty list to hold numbers.
            Ty::Unknown if list.args.is_empty() && is_source => (LogicalType::String, "STRING"),
            _ => return format!("[{}]", self.all(&list.args)),
        };
        let value = |member: &Expr| match element {
            LogicalType::String => member.as_str().map(|text| Value::String(text.to_owned())),
            LogicalType::Int64 => member.as_int().map(Value::Int64),
            LogicalType::Double => member.literal()?.as_f64().map(Value::Double),
            _ => member.literal()?.as_bool().map(Value::Bool),
        };
        match list.args.iter().map(value).collect::<Option<Vec<Value>>>() {
            Some(values) if values.is_empty() => format!("CAST([] AS {name}[])"),
            Some(values) if values.len() > LONGEST_INLINE_LIST && !self.is_in_hop => {
                self.plan.values.add(Value::List(element, values))
            }
            _ => format!("[{}]", self.all(&list.args)),
        }
    }
}

/// The first of these truth values that is not NULL. As a filter on one row at a time, the engine's
/// bare `coalesce` tests the wrong row.
pub(super) fn first_known(values: &str) -> String {
    format!("(coalesce({values}) = true)")
}
