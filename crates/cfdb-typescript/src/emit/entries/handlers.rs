//! The items that an argument names as a handler or as a guard.

use cfdb_core::{EdgeLabel as E, Id};

use super::values::Scoped;
use crate::emit::Emitter;
use crate::emit::identity::extern_id;
use crate::program::At;
use crate::summary::{Decl, DeclId, ExprId, ExprKind, FuncId, ItemKind, Role, Row, Tables};

/// How many arrays, calls and constants are looked into for one guard.
const MAX_STEPS: usize = 64;

impl Emitter<'_> {
    /// The items that an argument names, also inside an array or a wrapper such as `guard(handler)`.
    pub(super) fn handlers(&mut self, expr: ExprId) -> Vec<At<DeclId>> {
        let summary = self.summary;
        match &summary[summary.uncast(expr)].kind {
            ExprKind::Array(elements) => {
                elements.iter().flat_map(|&element| self.handlers(element)).collect()
            }
            ExprKind::Function(func) => {
                let named = Decl::all(summary).find(|(_, decl)| decl.is_inline && decl.funcs == [*func]);
                named.map(|(id, _)| self.at(id)).into_iter().collect()
            }
            ExprKind::Call(call) => match (&summary[call.callee].kind, call.args.last()) {
                (ExprKind::Member { object, name, .. }, _) if name == "bind" => self.handlers(*object),
                (_, Some(last)) if matches!(summary[last.expr].kind, ExprKind::Function(_)) => {
                    self.handlers(last.expr)
                }
                (_, last) => {
                    let mut handlers = last.map(|last| self.handlers(last.expr)).unwrap_or_default();
                    handlers.retain(|&handler| !self.program[handler].funcs.is_empty());
                    handlers.extend(self.handlers(call.callee));
                    handlers
                }
            },
            _ => self.named_items(self.at(expr)),
        }
    }

    pub(super) fn named_items(&mut self, expr: At<ExprId>) -> Vec<At<DeclId>> {
        let entities = self.checker.follow(expr).0;
        let decls = entities.iter().filter_map(|entity| self.node_of(entity));
        decls.filter(|&decl| self.program[decl].is_item()).collect()
    }

    /// The workspace's items that a function of this file calls.
    pub(super) fn called_in(&self, func: FuncId) -> Vec<At<DeclId>> {
        let sites = self.summary.calls_in(func).filter_map(|call| self.sites.get(&call));
        sites.flat_map(|site| site.items.iter().copied()).collect()
    }

    /// The functions and classes that arguments name as guards, those of packages too. A call stands
    /// for its callee and the functions that it is given, and a closure for what it calls, or else for the
    /// constant that it is part of.
    pub(super) fn guards(&mut self, arguments: impl IntoIterator<Item = Scoped>) -> Vec<Id> {
        let (program, mut guards) = (self.program, Vec::new());
        let mut pending = Vec::from_iter(arguments.into_iter().map(|argument| (argument, true)));
        for _ in 0..MAX_STEPS {
            let Some((at, is_direct)) = pending.pop() else { break };
            let (file, summary) = (at.expr.file, program.summary(at.expr.file));
            let at = at.with(summary.uncast(at.expr.id));
            let mut items = Vec::new();
            match &program[at.expr].kind {
                ExprKind::Array(elements) => {
                    pending.extend(elements.iter().map(|&it| (at.with(it), is_direct)))
                }
                ExprKind::Function(func) if is_direct => {
                    items = if file == self.file { self.called_in(*func) } else { Vec::new() };
                    let host = file.at(program[at.expr].host);
                    if items.is_empty() && program[host].role == Role::Item(ItemKind::Const) {
                        items.push(host);
                    }
                }
                ExprKind::Call(call) if is_direct => match &summary[call.callee].kind {
                    ExprKind::Member { object, name, .. } if name == "bind" => {
                        pending.push((at.with(*object), true))
                    }
                    _ => {
                        pending.push((at.with(call.callee), true));
                        pending.extend(call.args.iter().map(|argument| (at.with(argument.expr), false)));
                    }
                },
                ExprKind::Name { .. } | ExprKind::Member { .. } => {
                    if let Some(given) = self.values().passed(&at) {
                        pending.extend(given.into_iter().map(|given| (given, is_direct)));
                        continue;
                    }
                    items = self.named_items(at.expr);
                    items.retain(|&item| is_direct || !program[item].funcs.is_empty());
                    let value = self.value_of(at.expr, false).filter(|_| is_direct);
                    let is_list =
                        value.is_some_and(|value| matches!(program[value].kind, ExprKind::Array(_)));
                    if is_list || items.is_empty() {
                        items.clear();
                        pending.extend(value.map(|expr| (Scoped { expr, scope: at.scope.clone() }, true)));
                    }
                    let found = self.checker.find(at.expr);
                    let outside = found.entities().filter(|_| is_direct).filter_map(|it| self.extern_of(it));
                    guards.extend(outside.map(|path| extern_id(&path)));
                }
                _ => {}
            }
            guards
                .extend(items.into_iter().filter(|&it| program[it].is_item()).map(|it| program.decl_id(it)));
        }
        guards
    }

    /// The methods of the object that a constant holds, and of the objects in that.
    pub(in crate::emit) fn object_methods(&self, holder: At<DeclId>) -> Vec<At<DeclId>> {
        let (summary, mut methods) = (self.program.summary(holder.file), Vec::new());
        let mut pending = Vec::from_iter(summary[holder.id].init);
        while let Some(expr) = pending.pop() {
            let ExprKind::Object(shape) = summary[summary.uncast(expr)].kind else { continue };
            for &member in &summary[shape].members {
                if summary[member].is_item() {
                    methods.push(holder.file.at(member));
                } else {
                    pending.extend(summary[member].init);
                }
            }
        }
        methods
    }

    /// Whoever is handed an object may call any of its methods.
    pub(in crate::emit) fn use_all_methods(&mut self, mention: ExprId) {
        let user = self.id(self.summary[mention].host);
        for holder in self.mentioned(mention) {
            for method in self.object_methods(holder) {
                let method = self.program.decl_id(method);
                if method != user {
                    self.link(user, E::USES, method);
                }
            }
        }
    }
}
