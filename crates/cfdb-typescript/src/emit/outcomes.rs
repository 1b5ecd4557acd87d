//! What becomes of each call's result, and the defaults of values that may be missing.

use std::collections::BTreeMap;

use cfdb_core::{EdgeLabel as E, Label as L, Node, key};

use super::Emitter;
use crate::summary::{DeclId, DeclKind, Expr, ExprId, ExprKind, Fallback, Guard, Role, Row, Slot, Tables};

impl<'p> Emitter<'p> {
    pub(super) fn results(&mut self) {
        let mut mentions = BTreeMap::<DeclId, Vec<ExprId>>::new();
        for (id, expr) in Expr::all(self.summary) {
            if let ExprKind::Name { symbol: Some(symbol), .. } = expr.kind {
                self.summary[symbol]
                    .decls
                    .iter()
                    .for_each(|&decl| mentions.entry(decl).or_default().push(id));
            }
        }
        for (id, call, site) in self.calls() {
            let result = match (call.guard, self.outcome(id)) {
                (Guard::Handles, _) => "handled",
                (_, Ok(outcome)) if outcome == "handled" => outcome,
                (Guard::Rethrows, _) => "propagated",
                (_, Ok(outcome)) => outcome,
                (_, Err(variable)) => {
                    let outcomes = mentions
                        .get(&variable)
                        .into_iter()
                        .flatten()
                        .filter_map(|&mention| self.outcome(mention).ok());
                    let outcomes: Vec<&str> = outcomes.collect();
                    ["handled", "unwrapped", "propagated"]
                        .into_iter()
                        .find(|outcome| outcomes.contains(outcome))
                        .unwrap_or("used")
                }
            };
            self.out.add(Node::patch(L::CALL_SITE, site).and(key::RESULT, result));
        }
    }

    pub(super) fn fallbacks(&mut self) {
        for fallback in &self.summary.fallbacks {
            let Some(key) = self.key_of(fallback.subject) else { continue };
            let host = self.summary[fallback.subject].host;
            let kind = if fallback.is_initial { "initial" } else { "missing" };
            let node = self
                .occurrence(L::FALLBACK, &[kind, key], fallback.pos, host)
                .and(key::KIND, kind)
                .and(key::KEY, key)
                .and(key::TEXT, fallback.text.as_str())
                .and(key::IS_CONSTANT, self.is_constant(fallback));
            let id = self.attach(self.id(host), E::HAS_FALLBACK, node);
            let mut fields = self.fields_named(fallback.subject);
            if let ExprKind::Declared(property) = self.summary[fallback.subject].kind {
                let expected = self.checker.expected_member(self.at(property));
                let expected = expected.entities().filter_map(|entity| self.node_of(entity));
                fields.extend(
                    expected
                        .filter(|&field| self.program[field].role == Role::Field)
                        .map(|field| self.program.decl_id(field)),
                );
            }
            fields.into_iter().for_each(|field| self.link(id, E::REFERS_TO, field));
        }
    }

    /// What is done with a value, or else the variable that takes it.
    fn outcome(&self, mut expr: ExprId) -> Result<&'static str, DeclId> {
        let summary = self.summary;
        loop {
            expr = match summary[expr].slot {
                _ if summary[expr].is_asserted => return Ok("unwrapped"),
                Slot::Inner(outer) => match &summary[outer].kind {
                    ExprKind::Await(_) | ExprKind::Cast { .. } | ExprKind::Either(_) => outer,
                    _ => return Ok("used"),
                },
                Slot::Object(method) => match (summary.last_name(method), summary[method].slot) {
                    (Some("catch"), Slot::Callee(_)) => return Ok("handled"),
                    (Some("then"), Slot::Callee(call))
                        if summary.call(call).is_some_and(|call| call.args.len() > 1) =>
                    {
                        return Ok("handled");
                    }
                    (Some("then" | "finally"), Slot::Callee(call)) => call,
                    _ => return Ok("used"),
                },
                Slot::Init(variable) if summary[variable].kind == DeclKind::Variable => return Err(variable),
                Slot::Returned(..) => return Ok("propagated"),
                Slot::Discarded => return Ok("discarded"),
                _ => return Ok("used"),
            };
        }
    }

    /// The name of a value that may be missing.
    fn key_of(&self, expr: ExprId) -> Option<&'p str> {
        let summary = self.summary;
        match &summary[summary.uncast(expr)].kind {
            ExprKind::Name { name, .. } | ExprKind::Member { name, .. } => Some(name),
            ExprKind::Declared(decl) => {
                Some(summary[*decl].name.as_str()).filter(|name| name.parse::<u32>().is_err())
            }
            ExprKind::Await(inner) => self.key_of(*inner),
            ExprKind::Either(operands) => self.key_of(*operands.last()?),
            ExprKind::Call(call) => match (&call.args[..], &summary[call.callee].kind) {
                ([only], _) if matches!(summary[only.expr].literal(), Some(("string", _))) => {
                    summary[only.expr].literal().map(|(_, text)| text)
                }
                // A conversion, such as `Number(env.PORT)`.
                ([first, ..], ExprKind::Name { symbol: None, .. }) => self.key_of(first.expr),
                (_, ExprKind::Member { object, .. }) => self.key_of(*object),
                _ => None,
            },
            _ => None,
        }
    }

    fn is_constant(&self, fallback: &Fallback) -> bool {
        let summary = self.summary;
        let is_variable = |&decl: &DeclId| {
            matches!(summary[decl].kind, DeclKind::Variable | DeclKind::Param { .. })
                && !summary[decl].is_item()
        };
        fallback.exprs.clone().all(|expr| match summary[ExprId(expr)].kind {
            ExprKind::Name { symbol: Some(symbol), .. } => !summary[symbol].decls.iter().any(is_variable),
            ExprKind::This(_) => false,
            _ => true,
        })
    }
}
