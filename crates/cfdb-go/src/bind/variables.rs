//! Local variables: their declarations, and what is assigned to them.

use cfdb_core::Id;
use cfdb_core::schema::OperationKind;
use cfdb_extract::body::{ExprId, Outcome, VarId};
use smol_str::format_smolstr;

use super::ty::{self, Generic, Origin, Ty};
use super::{Binder, CallView, Local, Usage, Value};
use crate::syntax::{Decl, DeclKind, Expr, ExprKind, Field, Name, Signature, ValueSpec};

/// What an assignment gives a value to.
#[derive(Clone, Copy)]
pub(super) enum Place<'e> {
    /// With `:=`. A variable of that name in the same block is assigned instead.
    Declared(&'e Name),
    Existing(&'e Expr),
}

impl<'e> Place<'e> {
    pub fn of(expr: &'e Expr, declares: bool) -> Self {
        expr.name().filter(|_| declares).map_or(Self::Existing(expr), Self::Declared)
    }

    fn name(self) -> Option<&'e Name> {
        match self {
            Self::Declared(name) => Some(name),
            Self::Existing(expr) => expr.name(),
        }
    }
}

impl Binder<'_> {
    /// Declares the parameters and the named results. `nodes` are the parameters' own, if they have any.
    pub(super) fn declare_signature(&mut self, written: &Signature, resolved: &ty::Signature, nodes: &[Id]) {
        for (position, (name, ty)) in
            written.params.iter().flat_map(Field::each).zip(&resolved.params).enumerate()
        {
            name.into_iter().for_each(|name| self.declare_param(name, ty, nodes.get(position).copied()));
        }
        let results = written.results.iter().flat_map(Field::each).zip(&resolved.results);
        let variables = results
            .filter_map(|(name, ty)| self.declare(name?, Value { ty: ty.clone(), ..Value::default() }));
        self.cx.named_results = variables.collect();
    }

    pub(super) fn declare_param(&mut self, name: &Name, ty: &Ty, node: Option<Id>) {
        if name.text != "_" {
            let is_text = self.follows_values && node.is_some() && matches!(ty, Ty::Basic("string"));
            let text = is_text.then(|| format_smolstr!("${{{}}}", name.text));
            let value = Value { ty: ty.clone(), text, origin: node, ..Value::default() };
            let variable = Some(self.body.declare_param(&name.text, name.at, node));
            self.cx.locals.push(Local { name: name.text.clone(), value, variable, call: None });
        }
    }

    /// `None` for the blank name.
    pub(super) fn declare(&mut self, name: &Name, value: Value) -> Option<VarId> {
        let variable =
            Some(name).filter(|name| name.text != "_").map(|name| self.body.declare(&name.text, name.at))?;
        let value = Value { is_type: false, ..value };
        self.cx.locals.push(Local { name: name.text.clone(), value, variable: Some(variable), call: None });
        Some(variable)
    }

    /// The declarations of one `var`, `const` or `type` in a function.
    pub(super) fn local_declarations(&mut self, decls: &[Decl]) {
        let starts_line = |decl: &Decl| !matches!(&decl.kind, DeclKind::Value(value) if value.position > 0);
        for line in decls.chunk_by(|_, next| !starts_line(next)) {
            let name = &line[0].name;
            match &line[0].kind {
                DeclKind::Type { params, is_alias: true, ty } => {
                    let ty = self.scoped(|this| this.definition(params, ty, None)).ty;
                    self.declare_type(name, ty);
                }
                DeclKind::Type { params, ty, .. } => {
                    let number = self.late.len();
                    self.late.push(Generic::default());
                    self.declare_type(name, Ty::named(Origin::Local(number, name.text.clone())));
                    self.late[number] = self.scoped(|this| this.definition(params, ty, None));
                    self.note_local_method_set(Ty::named(Origin::Local(number, name.text.clone())));
                }
                DeclKind::Value(value) if value.is_repeated => {
                    let ty = value.spec.ty.as_ref().or(value.spec.values.first());
                    let ty = self.quietly(|this| ty.map(|ty| this.ty(ty, ""))).unwrap_or_default();
                    line.iter().for_each(|decl| {
                        _ = self.declare(&decl.name, Value { ty: ty.clone(), ..Value::default() })
                    });
                }
                DeclKind::Value(value) => self.variables(line, &value.spec),
                DeclKind::Func(_) => {}
            }
        }
    }

    /// `a, b = c, d` or `a, b = f()`. New variables take the type `written`, if there is one.
    pub(super) fn assign(&mut self, places: &[Place<'_>], right: &[Expr], written: Option<&Ty>) {
        let values = Vec::from_iter(right.iter().map(|value| self.expr(value, Usage::Value)));
        let call_in = |at: usize| {
            right
                .get(at)
                .filter(|it| matches!(it.bare().kind, ExprKind::Call { .. }))
                .map(|_| values[at].expr)
        };
        let typed = |value: Value| Value { ty: written.cloned().unwrap_or(value.ty), ..value };
        let ([only], [whole], [.., _, last]) = (right, &values[..], places) else {
            for (position, &place) in places.iter().enumerate() {
                let target = self.store(
                    place,
                    typed(values.get(position).cloned().unwrap_or_default()),
                    call_in(position),
                );
                match (target, values.get(position)) {
                    (Some(target), Some(value)) => self.body.assign(target, value.expr),
                    (None, Some(value)) => self.body.discard(value.expr),
                    _ => {}
                }
            }
            return;
        };
        let mut targets = Vec::new();
        for (position, &place) in places.iter().enumerate() {
            let ty = self.part(only, &whole.ty, position);
            let value =
                if position == 0 { Value { ty, ..whole.clone() } } else { Value { ty, ..Value::default() } };
            targets.extend(self.store(
                place,
                typed(value),
                call_in(0).filter(|_| position + 1 == places.len()),
            ));
        }
        let drops_error = last.name().is_some_and(|name| name.text == "_")
            && self.part(only, &whole.ty, places.len() - 1).name() == Some(("builtin", "error"));
        if drops_error || targets.is_empty() {
            self.body.settle(whole.expr, Outcome::Discarded);
        }
        self.body.destructure(&targets, whole.expr);
    }

    /// Gives the expression that takes the value; `None` for the blank name. `call` is what it is the last result of.
    pub(super) fn store(&mut self, place: Place<'_>, value: Value, call: Option<ExprId>) -> Option<ExprId> {
        let name = place.name();
        if name.is_some_and(|name| name.text == "_") {
            return None;
        }
        let local = name.and_then(|name| self.local(&name.text));
        let target = match place {
            Place::Declared(name) => {
                let known =
                    local.filter(|&at| at >= self.cx.block).and_then(|at| self.cx.locals[at].variable);
                let variable = known.or_else(|| self.declare(name, value.clone()))?;
                self.body.variable(name.at, variable)
            }
            Place::Existing(expr) => {
                let target = self.expr(expr, Usage::Written);
                if local.is_none() {
                    self.follow_store(target.origin, &value);
                }
                target.expr
            }
        };
        if let Some(local) = name.and_then(|name| self.local(&name.text)).map(|at| &mut self.cx.locals[at]) {
            // A string that is given another value may have either.
            let text = value.text.filter(|text| local.value.text.as_ref() == Some(text));
            (local.call, local.value) =
                (call, Value { ty: local.value.ty.clone(), is_type: local.value.is_type, text, ..value });
        }
        Some(target)
    }

    /// If a call's receiver is a local variable, makes that stand for the call's result from here on.
    pub fn move_receiver(&mut self, call: &CallView<'_>) -> bool {
        let ExprKind::Selector(receiver, _) = &call.written.kind else { return false };
        let local = receiver.name().and_then(|name| self.local(&name.text));
        local.inspect(|&local| self.cx.locals[local].value.origin = Some(call.site)).is_some()
    }

    fn variables(&mut self, line: &[Decl], spec: &ValueSpec) {
        let written = spec.ty.as_ref().map(|written| {
            let ty = self.ty(written, "annotation");
            self.operation(written.span.start(), OperationKind::Annotation, "", &[], &ty);
            ty
        });
        self.assign(
            &Vec::from_iter(line.iter().map(|decl| Place::Declared(&decl.name))),
            &spec.values,
            written.as_ref(),
        );
    }
}
