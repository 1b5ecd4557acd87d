//! Statements, and the locals that they declare.

use std::rc::Rc;

use cfdb_core::Id;
use cfdb_core::schema::{Construct, OperationKind};
use cfdb_extract::body::{ExprId, Outcome};

use super::deduction::deduced;
use super::names::{Meaning, Want};
use super::overloads::Given;
use super::ty::Ty;
use super::uses::DECLARES;
use super::{Binder, Local, LocalKind, Value};
use crate::syntax::{Control, Expr, ExprKind, Lambda, Name, Path, Pos, Stmt, Type, Variable, reread};

/// The name under which an env has the type of a lambda's `auto` parameters.
pub(super) const AUTO: &str = "auto";

impl Binder<'_> {
    pub(super) fn statements(&mut self, statements: &[Stmt]) {
        for (position, statement) in statements.iter().enumerate() {
            let is_caught = matches!(statements.get(position + 1), Some(Stmt::Control(Control::Catch, ..)));
            match statement {
                Stmt::Control(control, at, head, arms) => {
                    self.scoped(|this| this.control(*control, *at, head, arms, is_caught))
                }
                _ => self.statement(statement),
            }
        }
    }

    /// The type of the last expression of `({ … })`.
    pub(super) fn block_value(&mut self, statements: &[Stmt]) -> Ty {
        match statements.split_last() {
            Some((Stmt::Block(inner), [])) => self.block_value(inner),
            Some((Stmt::Discard(last), before)) => {
                self.statements(before);
                self.expr(last).ty
            }
            _ => {
                self.statements(statements);
                Ty::Unknown
            }
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Discard(value) => {
                let value = self.expr(value);
                self.body.discard(value.expr);
            }
            Stmt::Test(value) => {
                let value = self.expr(value);
                self.as_condition(&value);
            }
            Stmt::Block(statements) => self.scoped(|this| this.statements(statements)),
            Stmt::Control(..) => self.statements(std::slice::from_ref(statement)),
            Stmt::Local(variable) => self.local(variable),
            Stmt::Unpack(names, variable) => {
                let value = variable.value.as_ref().map(|value| self.expr(value));
                value.into_iter().for_each(|value| self.unpack(names, &value));
            }
            Stmt::Each(declared) => self.each(declared),
            Stmt::Alias(name, ty) => {
                let ty = self.ty(ty, "alias");
                self.name_locally(name, Meaning::of_type(ty));
            }
            Stmt::Using(path) => {
                let meaning = self.using(path);
                self.cx.locals.push(Local {
                    name: path.name().text.clone(),
                    kind: LocalKind::Named(Box::new(meaning)),
                });
            }
            Stmt::UsingNamespace(path) => {
                let opened = self
                    .namespace(path)
                    .map(|scope| Local { name: "".into(), kind: LocalKind::Directive(scope) });
                self.cx.locals.extend(opened);
            }
            Stmt::NamespaceAlias(name, path) => {
                let namespace = self.namespace(path);
                self.name_locally(name, Meaning { namespace, ..Meaning::default() });
            }
            Stmt::Declared(name, ty) => self.declared(name, ty),
            Stmt::Mention(ty) => drop(self.ty(ty, "")),
            Stmt::Case(value) => {
                self.branch(value.span.start);
                let value = self.expr(value);
                self.body.compared(self.offset(value.at), &[value.expr]);
            }
            Stmt::Return(at, value) => self.returned(*at, value),
            Stmt::Throw(at, value) => {
                let ty = value.as_ref().map(|value| self.expr(value).ty).unwrap_or_default();
                self.operation(*at, OperationKind::Throw, "throw", &[&ty], &Ty::Unknown);
            }
            Stmt::Label(name) => self.local_name(name),
            Stmt::InScope(name, is_in) => {
                self.cx
                    .locals
                    .push(Local { name: "".into(), kind: LocalKind::InScope(name.clone(), *is_in) });
            }
        }
    }

    fn returned(&mut self, at: Pos, value: &Expr) {
        let expected = self.cx.returns.clone();
        // A local that is returned is moved, or is built in its place.
        let is_local = |name: &str| self.cx.locals.iter().any(|local| local.name == name);
        let value = if matches!(&value.kind, ExprKind::Path(path) if is_local(&path.name().text)) {
            let moved = Value { is_lvalue: matches!(expected, Ty::Reference(..)), ..self.expr(value) };
            self.convert(&moved, &expected);
            moved
        } else {
            self.initialize(&expected, None, value)
        };
        self.body.returned(self.offset(at), value.expr);
        self.cx.returned.get_or_insert(value.ty);
    }

    fn control(&mut self, control: Control, at: Pos, head: &[Stmt], arms: &[Stmt], is_caught: bool) {
        if !matches!(control, Control::Switch | Control::Try) {
            self.branch(at);
        }
        // The condition of a `while` runs as often as its body.
        let repeated =
            (control == Control::While).then(|| self.body.enter_with(|nesting| nesting.inside_while()));
        self.statements(head);
        let outer = repeated.unwrap_or_else(|| match control {
            Control::For => self.body.enter(Construct::Loop),
            Control::Try => self.body.enter_try(is_caught.then_some(Outcome::Handled)),
            _ => self.body.enter(Construct::Branch),
        });
        self.statements(arms);
        self.body.leave(outer);
    }

    fn declared(&mut self, name: &Name, ty: &Type) {
        // `a * f(b);` reads like a prototype.
        if let Some(product) = self.is_value(ty).then(|| reread::prototype_as_value(name, ty)).flatten() {
            return self.statement(&Stmt::Discard(product));
        }
        // It ends the reach of a local of its name.
        if self.cx.locals.iter().any(|local| local.name == name.text) {
            let locals = std::mem::take(&mut self.cx.locals);
            let meaning = self.unqualified(&name.text, Want::Any);
            self.cx.locals = locals;
            self.cx.locals.push(Local { name: name.text.clone(), kind: LocalKind::Named(Box::new(meaning)) });
        }
    }

    fn name_locally(&mut self, name: &Name, meaning: Meaning) {
        self.local_name(name);
        self.cx.locals.push(Local { name: name.text.clone(), kind: LocalKind::Named(Box::new(meaning)) });
    }

    /// Writes the reference of a `using`, and gives what that names.
    pub(super) fn using(&mut self, path: &Path) -> Meaning {
        let (meaning, _) = self.path(path, Want::Any);
        self.reference(path.name(), &meaning, DECLARES, "");
        meaning
    }

    fn local(&mut self, variable: &Variable) {
        let Variable { name, ty: written, value, .. } = variable;
        if value.is_none()
            && matches!(written, Type::Pointer(_) | Type::Reference(..))
            && self.is_value(written)
        {
            return reread::declaration_as_value(variable)
                .into_iter()
                .for_each(|product| self.statement(&Stmt::Discard(product)));
        }
        let declared = self.ty(written, "annotation");
        if written.is_deduced() {
            let value = value.as_ref().map(|value| self.initialize_deduced(value)).unwrap_or_default();
            let ty = deduced(written, &value.ty);
            self.convert(&value, &ty);
            if let Some(Expr { kind: ExprKind::Lambda(lambda), .. }) = &variable.value
                && lambda.signature.params.iter().any(|it| it.ty.is_deduced())
            {
                self.cx.locals.push(Local {
                    name: "".into(),
                    kind: LocalKind::Generic(name.text.clone(), Rc::new(Lambda::clone(lambda))),
                });
            }
            let target = self.declare(name, &ty, None);
            return self.body.assign(target, value.expr);
        }
        self.operation(name.at, OperationKind::Annotation, "", &[], &declared);
        let target = self.declare(name, &declared, None);
        match value {
            Some(value) => {
                let value = self.initialize(&declared, Some(name), value);
                self.body.assign(target, value.expr);
            }
            None => self.default_initialize(&declared, name),
        }
    }

    /// `auto x(value)` and `auto x{value}` have the type of the value.
    pub(super) fn initialize_deduced(&mut self, value: &Expr) -> Value {
        match &value.kind {
            ExprKind::Arguments(args) if args.len() == 1 => self.expr(&args[0]),
            ExprKind::List(entries) if entries.len() == 1 => self.expr(&entries[0].1),
            _ => self.expr(value),
        }
    }

    pub(super) fn default_initialize(&mut self, ty: &Ty, name: &Name) {
        if !self.cx.is_c && matches!(ty.bare(), Ty::Class(_)) {
            self.construct(ty, name, &[], false);
        }
    }

    /// Declares a parameter of a function or a lambda, and gives its type. That of an item has a `node`.
    pub(super) fn param(&mut self, param: &Variable, node: Option<Id>) -> Ty {
        let mut ty = self.ty(&param.ty, "annotation");
        if param.ty.is_deduced() {
            ty = self
                .cx
                .env
                .get(AUTO)
                .map_or_else(|| Ty::Parameter(AUTO.into()), |given| deduced(&param.ty, given));
        }
        param.value.iter().for_each(|value| _ = self.initialize(&ty, None, value));
        self.declare(&param.name, &ty, Some(node));
        ty
    }

    /// Gives a mention of the variable. A parameter has `Some` for `param`.
    fn declare(&mut self, name: &Name, ty: &Ty, param: Option<Option<Id>>) -> ExprId {
        let offset = self.offset(name.at);
        if name.text.is_empty() {
            return self.body.other(offset);
        }
        self.claim(name);
        let mut add = || match param {
            Some(node) => self.body.declare_param(&name.text, offset, node),
            None => self.body.declare(&name.text, offset),
        };
        let is_shared = self.cx.mode == super::Mode::Write && self.unit.expanded.variants.len() > 1;
        let variable = if is_shared {
            *self
                .written
                .variables
                .entry((self.host.id, offset as u32, name.text.clone()))
                .or_insert_with(add)
        } else {
            add()
        };
        self.cx
            .locals
            .push(Local { name: name.text.clone(), kind: LocalKind::Variable(ty.clone(), variable) });
        let mention = self.body.variable(offset, variable);
        self.body.discard(mention);
        mention
    }

    fn unpack(&mut self, names: &[Name], value: &Value) {
        let types = match value.ty.bare() {
            Ty::Outside(outside) => outside.parts().to_vec(),
            Ty::Class(class) => self.fields(class).iter().map(|field| self.declared_type(field)).collect(),
            Ty::Pointer(element) => vec![Ty::clone(element); names.len()],
            _ => Vec::new(),
        };
        let part = |position: usize| types.get(position).cloned().unwrap_or_else(|| value.ty.derived());
        let targets = Vec::from_iter(
            names.iter().enumerate().map(|(position, name)| self.declare(name, &part(position), None)),
        );
        self.body.destructure(&targets, value.expr);
    }

    fn each(&mut self, declared: &Stmt) {
        let (Stmt::Local(variable) | Stmt::Unpack(_, variable)) = declared else { return };
        let Some(range) = variable.value.as_ref().map(|range| self.expr(range)) else { return };
        let element = Value::lvalue(self.element(&range), range.expr, range.at);
        if let Stmt::Unpack(names, _) = declared {
            return self.unpack(names, &element);
        }
        let ty = if variable.ty.is_deduced() {
            deduced(&variable.ty, &element.ty)
        } else {
            self.ty(&variable.ty, "annotation")
        };
        let target = self.declare(&variable.name, &ty, None);
        self.body.destructure(&[target], range.expr);
    }

    /// The type that a loop over a range gives. Writes the calls that it makes.
    fn element(&mut self, range: &Value) -> Ty {
        let known = match range.ty.bare() {
            Ty::Pointer(element) => Some(Ty::clone(element)),
            Ty::List(elements) => elements.first().cloned(),
            Ty::Outside(outside) => outside.element().map(|it| it.const_if(range.ty.is_const())),
            Ty::Class(class) => {
                let [begin, _] = ["begin", "end"].map(|name| {
                    let found = self.in_class(class, &name.into(), Want::Any);
                    let chosen = self.choose(&found.hits, &Given { object: Some(range), ..Given::of(&[]) });
                    let returns = found.ty.unwrap_or_else(|| self.settle(&chosen, &[]));
                    self.implicit_site(range.at, chosen.into_iter().map(|it| it.hit).collect());
                    Value::lvalue(returns, range.expr, range.at)
                });
                self.overloaded(range.at, "!=", &begin, std::slice::from_ref(&begin));
                self.overloaded(range.at, "++", &begin, &[]);
                let pointee =
                    if let Ty::Pointer(pointee) = begin.ty.bare() { Some(Ty::clone(pointee)) } else { None };
                pointee.or_else(|| self.overloaded(range.at, "*", &begin, &[]))
            }
            _ => None,
        };
        known.unwrap_or_else(|| range.ty.derived())
    }
}
