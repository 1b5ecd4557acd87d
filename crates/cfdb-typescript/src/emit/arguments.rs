//! The arguments of calls, and chains of calls.

use std::collections::BTreeSet;

use cfdb_core::{EdgeLabel as E, Id, Label as L, key};

use super::Emitter;
use crate::check::Entity;
use crate::program::At;
use crate::summary::{Argument, Call, DeclKind, Expr, ExprId, ExprKind, Meaning, Role, Row, Tables};

/// How many constants, spreads and branches are followed for one argument.
const MAX_STEPS: usize = 64;

impl<'p> Emitter<'p> {
    pub(super) fn arguments(&mut self) {
        for (id, call, site) in self.calls() {
            for (position, argument) in call.args.iter().enumerate() {
                self.argument(id, site, position, argument);
            }
            if let Some(earlier) = self.chained_on(call).and_then(|earlier| self.sites.get(&earlier)) {
                self.link(site, E::CHAINED_ON, earlier.id);
            }
        }
    }

    /// The call whose result is a method call's receiver, also through `await` and a variable.
    pub(super) fn chained_on(&mut self, call: &Call) -> Option<ExprId> {
        let ExprKind::Member { object, .. } = self.summary[self.summary.uncast(call.callee)].kind else {
            return None;
        };
        let mut expr = self.at(object);
        for _ in 0..MAX_STEPS {
            expr = self.at(self.summary.uncast(expr.id));
            expr = match self.program[expr].kind {
                ExprKind::Call(_) => return Some(expr.id),
                ExprKind::Await(inner) => self.at(inner),
                // `query = query.eq(…)` goes on with the same builder.
                ExprKind::Name { .. } => self.value_of(expr, true).filter(|value| value.file == self.file)?,
                _ => return None,
            };
        }
        None
    }

    /// The expression that gives a name or a member its value.
    pub(super) fn value_of(&mut self, name: At<ExprId>, allows_reassigned: bool) -> Option<At<ExprId>> {
        let found = self.checker.find(name);
        let mut values = self.checker.with_meaning(&found, Meaning::Value).into_iter();
        let (Some(Entity::Decl(at)), None) = (values.next(), values.next()) else { return None };
        let decl = &self.program[*at];
        let is_held = matches!(decl.kind, DeclKind::Variable | DeclKind::Property)
            && (allows_reassigned || !decl.is_reassigned);
        decl.init.filter(|_| is_held).map(|init| at.file.at(self.program.summary(at.file).uncast(init)))
    }

    /// An expression, seen through casts and constants.
    pub(super) fn constant(&mut self, expr: At<ExprId>) -> At<ExprId> {
        let mut expr = expr.file.at(self.program.summary(expr.file).uncast(expr.id));
        for _ in 0..MAX_STEPS {
            let Some(value) = self.value_of(expr, false) else { break };
            expr = value;
        }
        expr
    }

    fn argument(&mut self, call: ExprId, site: Id, position: usize, argument: &Argument) {
        let expr = self.summary.uncast(argument.expr);
        let named = self.mentioned(expr);
        let outside = self.extern_mentions.get(&expr).filter(|_| self.is_outside_path(expr));
        let outside = outside.and_then(|items| items.first().copied());
        let is_path = outside.is_some() || named.iter().any(|&decl| self.program[decl].role != Role::Field);
        let kind = match self.summary[expr].kind {
            _ if argument.is_spread => "spread",
            ExprKind::Literal { .. } => "literal",
            ExprKind::Name { .. } | ExprKind::Member { .. } if is_path => "path",
            ExprKind::Name { .. } | ExprKind::This(_) => "local",
            ExprKind::Member { .. } | ExprKind::Index { .. } => "field",
            ExprKind::Call(_) => "call",
            ExprKind::Function(_) => "closure",
            ExprKind::Object(_) => "object",
            ExprKind::Array(_) => "array",
            _ => "other",
        };
        let (keys, has_unknown_keys) = self.keys(self.at(expr));
        let id = argument_id(site, position);
        let mut node = self
            .placed(L::ARGUMENT, id, argument.pos, self.summary[call].host)
            .and(key::POSITION, position)
            .and(key::KIND, kind)
            .and(key::TEXT, argument.text.as_str())
            .and(key::HAS_UNKNOWN_KEYS, has_unknown_keys);
        if !keys.is_empty() {
            node.put(key::KEYS, keys);
        }
        self.attach(site, E::RECEIVES_ARG, node);
        let named = named.into_iter().filter(|&decl| self.program[decl].role != Role::Field);
        let targets: Vec<Id> = named.map(|decl| self.program.decl_id(decl)).chain(outside).collect();
        targets.into_iter().for_each(|target| self.link(id, E::REFERS_TO, target));
    }

    /// The keys of an object or of the objects in an array, and whether there may be others.
    fn keys(&mut self, expr: At<ExprId>) -> (Vec<String>, bool) {
        let program = self.program;
        let (mut keys, mut has_unknown) = (BTreeSet::new(), false);
        let mut pending = vec![expr];
        for _ in 0..MAX_STEPS {
            let Some(next) = pending.pop() else { break };
            let next = self.constant(next);
            let inner = |exprs: &[ExprId]| exprs.iter().map(|&expr| next.file.at(expr)).collect::<Vec<_>>();
            match &program[next].kind {
                ExprKind::Object(shape) => {
                    let shape = &program[next.file.at(*shape)];
                    let names = shape.members.iter().map(|&member| &program[next.file.at(member)].name);
                    keys.extend(names.filter(|name| !name.starts_with('[')).map(ToString::to_string));
                    has_unknown |= shape.has_computed_keys;
                    pending.extend(inner(&shape.spreads));
                }
                ExprKind::Array(elements) | ExprKind::Either(elements) => pending.extend(inner(elements)),
                // `rows.map((row) => ({ … }))` gives what its callback does.
                ExprKind::Call(call) if program.summary(next.file).last_name(call.callee) == Some("map") => {
                    match call.args.first().map(|callback| &program[next.file.at(callback.expr)].kind) {
                        Some(ExprKind::Function(func)) => {
                            pending.extend(inner(program.results(next.file.at(*func))))
                        }
                        _ => has_unknown = true,
                    }
                }
                ExprKind::Literal { .. }
                | ExprKind::Function(_)
                | ExprKind::Arithmetic
                | ExprKind::Markup => {}
                _ => has_unknown = true,
            }
        }
        (keys.into_iter().collect(), has_unknown || !pending.is_empty())
    }

    /// Each call of the file, with the id of its site.
    pub(super) fn calls(&self) -> Vec<(ExprId, &'p Call, Id)> {
        let calls = Expr::all(self.summary)
            .filter_map(|(id, _)| Some((id, self.summary.call(id)?, self.sites.get(&id)?.id)));
        calls.collect()
    }
}

pub(super) fn argument_id(site: Id, position: usize) -> Id {
    site.child(&["Argument", &position.to_string()])
}
