//! The arguments of calls, chains of calls, and literals.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{EdgeLabel as E, Id, Label as L, Node, key};

use super::expressions::MAX_STEPS;
use super::rows::{Argument, ExprId, Kind, LiteralKind, Slot};
use super::{Body, Output};

impl Body<'_> {
    pub(super) fn write_arguments(&self, out: &mut Output<'_>) {
        let literals = self.write_literals(out);
        for (id, expr) in self.all() {
            let Kind::Call(call, _) = &expr.kind else { continue };
            for (position, argument) in call.arguments.iter().enumerate() {
                let node = self.write_argument(out, call.site, expr.host, position, argument);
                self.link_literals(out, node, argument.value, &literals);
            }
            if let Some(earlier) = call.receiver.and_then(|receiver| self.site_behind(receiver, id)) {
                out.writer.link(call.site, E::CHAINED_ON, earlier);
            }
        }
    }

    fn write_literals(&self, out: &mut Output<'_>) -> BTreeMap<ExprId, Id> {
        let mut ids = BTreeMap::new();
        for (id, expr) in self.all() {
            let Kind::Literal(kind, text) = &expr.kind else { continue };
            let node = out.occurrence(L::LITERAL, &[kind.name(), text], expr.host, expr.at);
            let node =
                node.and(key::KIND, kind.name()).and(key::TEXT, text).and(key::CONTEXT, self.context(id));
            ids.insert(id, out.writer.attach(self.hosts[expr.host].id, E::HAS_LITERAL, node));
        }
        ids
    }

    fn context(&self, mut id: ExprId) -> &'static str {
        loop {
            id = match self.expr(id).slot {
                Slot::Passed(_, Some(_)) => return "argument",
                Slot::Key => return "key",
                Slot::Entry(..) => return "value",
                Slot::Compared => return "comparison",
                Slot::Inner(outer) => match self.expr(outer).kind {
                    Kind::Array(_) => return "element",
                    Kind::Same(_) | Kind::Either(_) => outer,
                    _ => return "other",
                },
                _ => return "other",
            };
        }
    }

    fn write_argument(
        &self,
        out: &mut Output<'_>,
        site: Id,
        host: usize,
        position: usize,
        argument: &Argument,
    ) -> Id {
        let value = &self.expr(self.bare(argument.value)).kind;
        let kind = match value {
            _ if argument.is_spread => "spread",
            Kind::Literal(..) | Kind::Keyword => "literal",
            Kind::Path { .. } => "path",
            Kind::Variable(_) => "local",
            Kind::Member { .. } | Kind::Index { .. } => "field",
            Kind::Call(..) => "call",
            Kind::Closure => "closure",
            Kind::Object(_) => "object",
            Kind::Array(_) => "array",
            _ => "other",
        };
        let (keys, has_unknown_keys) = self.keys(argument.value);
        let id = site.child(&[L::ARGUMENT.as_str(), &position.to_string()]);
        let node = out
            .placed(L::ARGUMENT, id, host, argument.span.start)
            .and(key::POSITION, position)
            .and(key::KIND, kind)
            .and(key::TEXT, out.text(&argument.span))
            .and(key::KEYS, keys)
            .and(key::HAS_UNKNOWN_KEYS, has_unknown_keys);
        if let Kind::Path { targets, .. } = value {
            targets.iter().for_each(|&target| out.writer.link(id, E::REFERS_TO, target));
        }
        out.writer.attach(site, E::RECEIVES_ARG, node)
    }

    /// Links an argument to the literal that it is, or to those in its array, also through constants.
    fn link_literals(&self, out: &mut Output<'_>, argument: Id, value: ExprId, own: &BTreeMap<ExprId, Id>) {
        let value = [self.constant(value)];
        let values = match &self.expr(value[0]).kind {
            Kind::Array(elements) => &elements[..],
            _ => &value,
        };
        for value in values.iter().map(|&value| self.constant(value)) {
            let literal = match self.expr(value).kind {
                // A shard takes an end that it lacks for a node of the base, which would put the edge in another layer.
                Kind::Path { literal: Some(id), .. } => Some(out.writer.add(Node::patch(L::LITERAL, id))),
                _ => own.get(&value).copied(),
            };
            literal.into_iter().for_each(|literal| out.writer.link(argument, E::REFERS_TO, literal));
        }
    }

    /// The site of the call that gave a receiver its value. Of a variable's values, the last before `call` counts.
    fn site_behind(&self, mut value: ExprId, call: ExprId) -> Option<Id> {
        for _ in 0..MAX_STEPS {
            value = match &self.expr(self.bare(value)).kind {
                Kind::Call(earlier, _) => return Some(earlier.site),
                Kind::Variable(variable) => {
                    let values = self.variables[variable.index()].values.iter().flatten();
                    *values.rev().find(|&&earlier| earlier < value.min(call))?
                }
                _ => return None,
            };
        }
        None
    }

    /// The keys of an object or of the objects in an array, and whether there may be others.
    fn keys(&self, value: ExprId) -> (Vec<String>, bool) {
        let (mut keys, mut has_unknown, mut pending) = (BTreeSet::new(), false, vec![value]);
        for _ in 0..MAX_STEPS {
            let Some(next) = pending.pop() else { break };
            match &self.expr(self.constant(next)).kind {
                Kind::Object(entries) => {
                    for entry in entries {
                        let key = entry.key.map(|key| &self.expr(self.constant(key)).kind);
                        match (&entry.field, key, &self.expr(entry.value).kind) {
                            (Some((name, ..)), ..)
                            | (_, Some(Kind::Literal(LiteralKind::String, name)), _) => {
                                keys.insert(name.clone());
                            }
                            (_, None, Kind::Spread(operand)) => pending.push(*operand),
                            _ => has_unknown = true,
                        }
                    }
                }
                Kind::Array(elements) | Kind::Either(elements) => pending.extend(elements),
                Kind::Literal(..) | Kind::Keyword | Kind::Closure => {}
                _ => has_unknown = true,
            }
        }
        (keys.into_iter().collect(), has_unknown || !pending.is_empty())
    }
}
