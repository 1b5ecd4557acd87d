//! Reads a [`Condition`] from an expression.

use std::collections::BTreeMap;

use cfdb_core::schema::Type;
use serde_json::Value as Json;

use super::condition::{Comparison, Condition, Operand};
use crate::vet::bind::is_partial;
use crate::vet::regex::PlainRegex;
use crate::vet::syntax::{Expr, Kind, Op, VarId};
use crate::vet::types::Ty;

/// The longest list for which a condition is repeated once for each element.
const MAX_UNROLLED: usize = 100;

/// What the variables that are not nodes stand for.
#[derive(Default)]
pub(super) struct Meanings<'a> {
    /// The expression behind each column of a `WITH`.
    pub columns: BTreeMap<VarId, &'a Expr>,
    /// The list that each variable of an `UNWIND` runs through.
    pub lists: BTreeMap<VarId, &'a Expr>,
}

impl<'a> Meanings<'a> {
    pub(super) fn condition(&mut self, expr: &'a Expr) -> Condition {
        let condition = self.read(expr).unwrap_or(Condition::Unknown);
        condition.truth(&|_| None).map_or(condition, Condition::Constant)
    }

    fn read(&mut self, expr: &'a Expr) -> Option<Condition> {
        let not = |inner| Condition::Not(Box::new(inner));
        Some(match (&expr.kind, &expr.args[..]) {
            (Kind::Op(Op::And), parts) => Condition::All(parts.iter().map(|it| self.condition(it)).collect()),
            (Kind::Op(Op::Or), parts) => Condition::Any(parts.iter().map(|it| self.condition(it)).collect()),
            (Kind::Op(Op::Not), [inner]) => not(self.condition(inner)),
            (Kind::Op(Op::In), [member, list]) => self.membership(member, list)?,
            (Kind::Call { .. }, [list, member]) if expr.is_call("list_contains") => {
                self.membership(member, list)?
            }
            (Kind::Quantifier(word), [list, lambda]) => self.quantifier(word, list, lambda)?,
            (&Kind::Op(op), [left, right]) => match self.alternatives(right) {
                // Which of them it is, is not known.
                Some(values) => {
                    let each = values.iter().map(|it| self.test(left, op, it).unwrap_or(Condition::Unknown));
                    Condition::All(vec![Condition::Any(each.collect()), Condition::Unknown])
                }
                None => self.test(left, op, right)?,
            },
            _ => Condition::Compare(self.operand(expr)?, Comparison::Equals, Operand::Flag(true)),
        })
    }

    fn test(&self, left: &'a Expr, op: Op, right: &'a Expr) -> Option<Condition> {
        let not = |inner| Condition::Not(Box::new(inner));
        Some(match (self.operand(left)?, op, self.operand(right)?) {
            // These are the usual defaults of parameters. They are not worth reading an attribute for.
            (_, Op::StartsWith, Operand::Text(start)) if start.is_empty() => return None,
            (_, Op::Regex, Operand::Text(pattern)) if pattern == ".*" => return None,
            (left, Op::Regex, Operand::Text(pattern)) => Condition::Matches(left, PlainRegex::new(pattern)?),
            (left, Op::Eq, right) => Condition::Compare(left, Comparison::Equals, right),
            (left, Op::Ne, right) => not(Condition::Compare(left, Comparison::Equals, right)),
            (low, Op::Order("<"), high) | (high, Op::Order(">"), low) => {
                Condition::Compare(low, Comparison::Below, high)
            }
            (low, Op::Order(">="), high) | (high, Op::Order("<="), low) => {
                not(Condition::Compare(low, Comparison::Below, high))
            }
            (left, Op::StartsWith, right) => Condition::Compare(left, Comparison::StartsWith, right),
            (left, Op::EndsWith, right) => Condition::Compare(left, Comparison::EndsWith, right),
            (left, Op::Contains, right) => Condition::Compare(left, Comparison::Contains, right),
            _ => return None,
        })
    }

    fn membership(&self, member: &'a Expr, list: &'a Expr) -> Option<Condition> {
        let (subject, list) = (self.operand(member)?, self.meaning(list));
        if list.kind != Kind::List {
            return Some(Condition::Compare(subject, Comparison::In, self.operand(list)?));
        }
        if let Some(texts) = list.args.iter().map(|it| it.as_str().map(str::to_owned)).collect() {
            return Some(Condition::OneOf(subject, texts));
        }
        let each = list.args.iter().map(|it| self.test(member, Op::Eq, it).unwrap_or(Condition::Unknown));
        (list.args.len() <= MAX_UNROLLED).then(|| Condition::Any(each.collect()))
    }

    fn quantifier(&mut self, word: &str, list: &'a Expr, lambda: &'a Expr) -> Option<Condition> {
        let (Kind::Lambda(bindings), [body]) = (&lambda.kind, &lambda.args[..]) else { return None };
        if body.any(|part| matches!(part.kind, Kind::Quantifier(_))) {
            return None;
        }
        let variable = bindings.first()?.id;
        let each = self.elements(list)?.iter().map(|element| {
            self.columns.insert(variable, element);
            self.condition(body)
        });
        let each = each.collect();
        match word {
            "any" => Some(Condition::Any(each)),
            "all" => Some(Condition::All(each)),
            "none" => Some(Condition::Not(Box::new(Condition::Any(each)))),
            _ => None,
        }
    }

    fn operand(&self, expr: &'a Expr) -> Option<Operand> {
        let expr = self.meaning(expr);
        let node = || expr.args.first().filter(|node| matches!(node.ty, Ty::Node(_)))?.var();
        Some(match &expr.kind {
            Kind::Literal(Json::String(text)) => Operand::Text(text.clone()),
            Kind::Literal(Json::Bool(flag)) => Operand::Flag(*flag),
            Kind::Literal(number) => Operand::Int(number.as_i64()?),
            Kind::Attribute(name) if name.text == "id" => Operand::Id(node()?),
            Kind::Attribute(name) if !is_partial(expr) => {
                let ty = match &expr.ty {
                    Ty::Str => Type::String,
                    Ty::Int => Type::Int,
                    Ty::Bool => Type::Bool,
                    Ty::List(_) => Type::StringList,
                    _ => return None,
                };
                Operand::Attribute(node()?, name.text.clone(), ty)
            }
            _ if expr.is_call("label") => Operand::Label(node()?),
            _ => return None,
        })
    }

    /// The values that an `UNWIND` gives an expression, if its list is written out.
    fn alternatives(&self, expr: &'a Expr) -> Option<&'a [Expr]> {
        self.elements(self.lists.get(&expr.var()?)?)
    }

    /// The elements of a short list that is written out. A list converts them if their types differ.
    fn elements(&self, list: &'a Expr) -> Option<&'a [Expr]> {
        let list = self.meaning(list);
        let is_uniform = list.args.iter().all(|element| element.ty == list.ty.element());
        (list.kind == Kind::List && list.args.len() <= MAX_UNROLLED && is_uniform).then_some(&list.args)
    }

    fn meaning(&self, expr: &'a Expr) -> &'a Expr {
        expr.var().and_then(|id| self.columns.get(&id)).copied().unwrap_or(expr)
    }
}
