//! What becomes of each call's result, and the defaults of values that may be missing.

use cfdb_core::{EdgeLabel as E, Id, Label as L, Node, key};

use super::rows::{ExprId, Kind, LiteralKind, Outcome, Slot, VarId};
use super::{Body, Output};

impl Body<'_> {
    pub(super) fn write_outcomes(&self, out: &mut Output<'_>) {
        let mut is_returned = vec![false; self.variables.len()];
        for (id, expr) in self.all() {
            if let Kind::Variable(variable) = expr.kind {
                is_returned[variable.index()] |= self.outcome(id) == Ok(Outcome::Propagated);
            }
        }
        for (id, expr) in self.all() {
            let Kind::Call(call, failure) = &expr.kind else { continue };
            let outcome = failure.unwrap_or_else(|| match self.outcome(id) {
                Ok(outcome) => outcome,
                Err(variable) if is_returned[variable.index()] => Outcome::Propagated,
                Err(_) => Outcome::Used,
            });
            out.writer.add(Node::patch(L::CALL_SITE, call.site).and(key::RESULT, outcome.name()));
        }
        for fallback in &self.fallbacks {
            let (kind, host) =
                (if fallback.is_initial { "initial" } else { "missing" }, self.expr(fallback.default).host);
            let inside = self.exprs[..=fallback.default.index()].iter().rev();
            let mut inside = inside.take_while(|expr| fallback.span.contains(&expr.at));
            let node = out
                .occurrence(L::FALLBACK, &[kind, &fallback.key], host, fallback.span.start)
                .and(key::KIND, kind)
                .and(key::KEY, &fallback.key)
                .and(key::TEXT, out.text(&fallback.span))
                .and(key::IS_CONSTANT, !inside.any(|expr| matches!(expr.kind, Kind::Variable(_))));
            let id = out.writer.attach(self.hosts[host].id, E::HAS_FALLBACK, node);
            fallback.fields.iter().for_each(|&field| out.writer.link(id, E::REFERS_TO, field));
        }
    }

    /// The name of a value that may be missing, and the fields that it is read from.
    pub(super) fn key_of(&self, mut id: ExprId) -> Option<(String, Vec<Id>)> {
        let string = |id: ExprId| match &self.expr(id).kind {
            Kind::Literal(LiteralKind::String, text) => Some((text.clone(), Vec::new())),
            _ => None,
        };
        loop {
            id = match &self.expr(id).kind {
                Kind::Variable(variable) => {
                    return Some((self.variables[variable.index()].name.clone(), Vec::new()));
                }
                Kind::Path { name, .. } => return Some((name.clone(), Vec::new())),
                Kind::Member { name, fields, .. } => return Some((name.clone(), fields.clone())),
                Kind::Index { index, .. } => return string(*index),
                Kind::Same(operand) => *operand,
                Kind::Either(operands) => *operands.last()?,
                Kind::Call(call, _) => {
                    let first = call.arguments.first().map(|first| first.value);
                    match first.and_then(string) {
                        Some(key) => return Some(key),
                        None => call.receiver.or(first)?,
                    }
                }
                _ => return None,
            };
        }
    }

    /// What is done with a value, or else the variable that takes it.
    fn outcome(&self, mut id: ExprId) -> Result<Outcome, VarId> {
        loop {
            id = match &self.expr(id).slot {
                Slot::Inner(outer) if matches!(self.expr(*outer).kind, Kind::Same(_) | Kind::Either(_)) => {
                    *outer
                }
                Slot::Assigned { targets, is_destructured: false } => {
                    return match targets.first().map(|&target| &self.expr(target).kind) {
                        Some(Kind::Variable(variable)) => Err(*variable),
                        _ => Ok(Outcome::Used),
                    };
                }
                Slot::Returned(_) => return Ok(Outcome::Propagated),
                Slot::Discarded => return Ok(Outcome::Discarded),
                _ => return Ok(Outcome::Used),
            };
        }
    }
}
