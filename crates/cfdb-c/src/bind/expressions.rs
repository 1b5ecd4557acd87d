//! The types of expressions, and the uses of the names in them.

use std::rc::Rc;

use cfdb_core::schema::{CallKind, Construct, OperationKind};
use cfdb_extract::body::LiteralKind;

use super::names::{Meaning, Want};
use super::outside::ExternKind;
use super::statements::AUTO;
use super::ty::Ty;
use super::{Binder, LocalKind, Value, library};
use crate::syntax::{DeclKind, Expr, ExprKind, Lambda, Name, Path, Pos, Type, reread};

impl Binder<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Value {
        let at = expr.span.start;
        if let Some(path) = reread::leading_name(expr).filter(|path| self.names_type(path)) {
            let ty = self.ty(&Type::Named(Box::new(path.clone())), "cast");
            return self.cast_to(at, ty, &reread::without_leading_name(expr.clone()));
        }
        let value = match &expr.kind {
            ExprKind::Path(_) | ExprKind::Member(..) => self.place(expr, "read"),
            ExprKind::Parenthesized(inner) => self.expr(inner),
            ExprKind::Call(callee, args) => self.call(callee, args),
            ExprKind::This => self.plain(at, self.cx.this.clone().unwrap_or_default().pointer()),
            ExprKind::Null => self.keyword(at, Ty::Null),
            ExprKind::Character => self.keyword(at, Ty::Primitive("char")),
            ExprKind::Truth(_) => self.keyword(at, Ty::BOOL),
            ExprKind::Number(text) => Value {
                is_zero: text == "0",
                ..self.literal(at, LiteralKind::Number, text, number_type(text))
            },
            ExprKind::String(text, is_wide) => {
                let ty = Ty::Primitive(if *is_wide { "wchar_t" } else { "char" }).const_if(true).pointer();
                Value { is_lvalue: true, ..self.literal(at, LiteralKind::String, text, ty) }
            }
            ExprKind::Index(object, bracket, index) => self.index(object, *bracket, index),
            ExprKind::Unary(operator, operand) => self.unary(operator, operand, false),
            ExprKind::Postfix(operator, operand) => self.unary(operator, operand, true),
            ExprKind::Binary(operator, left, right) => self.binary(operator, left, right),
            ExprKind::Conditional(parts) => self.conditional(parts),
            ExprKind::Cast(ty, operand) => self.cast(at, ty, operand),
            ExprKind::Construct(ty, values) => self.temporary(at, ty, values),
            ExprKind::New(ty, values, others) => {
                others.iter().for_each(|other| _ = self.expr(other));
                let made = self.temporary(at, ty, values);
                Value { ty: made.ty.clone().pointer(), ..made }
            }
            ExprKind::Typed(ty) => {
                let ty = self.ty(ty, "");
                Value { is_type: true, ..self.plain(at, ty) }
            }
            ExprKind::Measure(ty, member) => {
                let ty = match reread::as_value(ty).filter(|_| self.is_value(ty)) {
                    Some(value) => self.expr(&value).ty,
                    None => self.ty(ty, ""),
                };
                if let Some(name) = member {
                    let meaning = self.member(&ty, &name.text, Want::Any);
                    self.reference(name, &meaning, "read", "property_access");
                }
                self.plain(at, Ty::SIZE)
            }
            ExprKind::List(_) | ExprKind::Arguments(_) => self.initialize(&Ty::Unknown, None, expr),
            ExprKind::Lambda(lambda) => self.lambda(at, lambda, "", None),
            ExprKind::Spread(operand) => self.expr(operand),
            ExprKind::Other(statements) => {
                let ty = self.scoped(|this| this.block_value(statements));
                self.plain(at, ty)
            }
        };
        Value { at, ..value }
    }

    fn keyword(&mut self, at: Pos, ty: Ty) -> Value {
        Value::new(ty, self.body.keyword(self.offset(at)), at)
    }

    fn literal(&mut self, at: Pos, kind: LiteralKind, text: &str, ty: Ty) -> Value {
        if !self.body.keeps_expressions() || !self.is_new(at, text) {
            return self.keyword(at, ty);
        }
        Value::new(ty, self.body.literal(self.offset(at), kind, || text.to_owned(), &[]), at)
    }

    /// An expression that is read, or is the target of an assignment.
    pub(super) fn place(&mut self, expr: &Expr, kind: &'static str) -> Value {
        match &expr.bare().kind {
            _ if reread::leading_name(expr.bare()).is_some_and(|path| self.names_type(path)) => {
                self.expr(expr)
            }
            ExprKind::Path(path) => {
                let (meaning, args) = self.path(path, Want::Any);
                self.mention(path, &meaning, args, None, kind)
            }
            ExprKind::Member(object, arrow, path) => {
                let object = self.object(object, *arrow);
                let (meaning, args) = self.member_of(&object, path);
                self.mention(path, &meaning, args, Some(&object), kind)
            }
            _ => self.expr(expr),
        }
    }

    /// What stands before `.`, or what `->` leads to.
    pub(super) fn object(&mut self, object: &Expr, arrow: Option<Pos>) -> Value {
        let value = self.expr(object);
        match arrow {
            Some(at) => self.through_arrow(value, at),
            None => value,
        }
    }

    pub(super) fn member_of(&mut self, object: &Value, path: &Path) -> (Meaning, Option<Vec<Ty>>) {
        if path.is_qualified() {
            return self.path(path, Want::Any);
        }
        let name = &path.name().text;
        if let Some(class) = name.strip_prefix('~').filter(|_| self.writes()) {
            self.local_name(&Name { text: class.into(), at: self.unit.name_from(path.name().at) });
        }
        let meaning = match object.ty.bare() {
            Ty::Class(class) if name.starts_with('~') => {
                let own = smol_str::format_smolstr!("~{}", self.workspace.decl(class.symbol).name().text);
                self.in_class(class, &own, Want::Any)
            }
            _ => self.member(&object.ty, name, Want::Any),
        };
        (meaning, self.template_arguments(&path.last))
    }

    /// Writes a use that is no call.
    pub(super) fn mention(
        &mut self,
        path: &Path,
        meaning: &Meaning,
        args: Option<Vec<Ty>>,
        object: Option<&Value>,
        kind: &'static str,
    ) -> Value {
        let (name, workspace) = (path.name(), self.workspace);
        if let Some(LocalKind::Variable(ty, variable)) =
            meaning.local.map(|place| &self.cx.locals[place].kind)
        {
            let (ty, variable) = (ty.clone(), *variable);
            self.claim(name);
            return Value::lvalue(ty, self.body.variable(self.offset(name.at), variable), name.at);
        }
        if self.is_type(meaning) && object.is_none() {
            self.reference(name, meaning, "type", "");
            let ty = self.type_of_meaning(meaning, args);
            // A template's parameter may as well be a value.
            let is_type = !matches!(ty, Ty::Parameter(_) | Ty::Constant(_) | Ty::Unknown | Ty::Slot(_));
            return Value { is_type, ..self.plain(name.at, ty) };
        }
        let decl = meaning.hits.first().map(|hit| workspace.decl(hit.symbol));
        let ty = match (meaning.hits.first(), &meaning.outside) {
            (Some(hit), _) => self.declared_type(hit),
            (None, Some(item)) => meaning
                .ty
                .clone()
                .unwrap_or_else(|| library::variable(item, args.as_deref().unwrap_or_default())),
            (None, None) => meaning.ty.clone().unwrap_or_default(),
        };
        let is_outside_function = meaning
            .outside
            .as_ref()
            .is_some_and(|it| matches!(it.kind, ExternKind::Function | ExternKind::Method));
        if decl.map_or(is_outside_function, |decl| decl.kind.signature().is_some()) {
            let callees = self.bare_site(CallKind::FnPtr, name, &path.text(), meaning);
            let ty = if decl.is_some() { ty } else { Ty::Unknown };
            return Value::lvalue(
                ty,
                self.body.path(self.offset(name.at), &name.text, &callees, None),
                name.at,
            );
        }
        let is_field = decl.is_some_and(|decl| matches!(decl.kind, DeclKind::Field(_)));
        let targets = self.reference(
            name,
            meaning,
            kind,
            if object.is_some() || is_field { "property_access" } else { "" },
        );
        let (ids, offset) = (Vec::from_iter(targets.iter().map(|target| target.id)), self.offset(name.at));
        let holder = object.map(|object| &object.ty).or(self.cx.this.as_ref());
        let is_const =
            is_field && holder.is_some_and(Ty::is_const) && decl.is_some_and(|decl| !decl.marks.is_mutable);
        let expr = if is_field || object.is_some() && decl.is_none() {
            let object = object.map_or_else(|| self.body.other(offset), |object| object.expr);
            let fields = if is_field { &ids[..] } else { &[] };
            self.body.member(
                offset,
                object,
                &name.text,
                (is_field || meaning.unbound.is_none()).then_some(fields),
            )
        } else {
            let literal = self
                .literal_of(meaning)
                .filter(|_| ty.is_const() || matches!(ty.bare(), Ty::Pointer(it) if it.is_const()));
            self.body.path(offset, &name.text, &ids, literal)
        };
        let is_lvalue = !decl.is_some_and(|decl| matches!(decl.kind, DeclKind::Enumerator));
        Value { is_lvalue, ..Value::new(ty.const_if(is_const), expr, name.at) }
    }

    /// The `Literal` that a variable of the workspace is defined as.
    fn literal_of(&mut self, meaning: &Meaning) -> Option<cfdb_core::Id> {
        let [symbol] = *self.definitions(meaning.hits.first()?.symbol) else { return None };
        let DeclKind::Variable(_, Some(value)) = &self.workspace.decl(symbol).kind else { return None };
        match &value.kind {
            ExprKind::String(text, _) => Some(LiteralKind::String.id_in(self.id(symbol), text)),
            ExprKind::Number(text) => Some(LiteralKind::Number.id_in(self.id(symbol), text)),
            _ => None,
        }
    }

    fn conditional(&mut self, [test, first, second]: &[Expr; 3]) -> Value {
        let tested = self.expr(test);
        self.as_condition(&tested);
        self.branch(first.span.start);
        let outer = self.body.enter(Construct::Branch);
        let values = [self.expr(first), self.expr(second)];
        self.body.leave(outer);
        let expr = self.body.either(self.offset(test.span.start), &[values[0].expr, values[1].expr]);
        let weight = |value: &Value| match value.ty.bare() {
            Ty::Class(_) | Ty::Outside(_) => 3,
            Ty::Pointer(to) if *to.bare() != Ty::Primitive("void") => 2,
            Ty::Null => -1,
            _ => i32::from(!value.is_zero && !value.ty.is_open()),
        };
        let is_lvalue = values[0].is_lvalue && values[1].is_lvalue;
        let [first, second] = values;
        Value {
            expr,
            is_lvalue,
            is_zero: false,
            ..if weight(&second) > weight(&first) { second } else { first }
        }
    }

    fn cast(&mut self, at: Pos, written: &Type, operand: &Expr) -> Value {
        if let Some(value) = reread::as_value(written).filter(|_| self.is_value(written)) {
            return self.expr(&reread::cast_as_value(value, operand));
        }
        let ty = self.ty(written, "cast");
        self.cast_to(at, ty, operand)
    }

    pub(super) fn cast_to(&mut self, at: Pos, ty: Ty, operand: &Expr) -> Value {
        let operand = self.expr(operand);
        self.convert(&operand, &ty);
        self.operation(at, OperationKind::Cast, "", &[&operand.ty], &ty);
        let expr = self.body.same(self.offset(at), operand.expr);
        Value::new(ty, expr, at)
    }

    /// `passed_to` is the qname of what it is an argument of.
    /// Its `auto` parameters have the type `given`, if that is known.
    pub(super) fn lambda(&mut self, at: Pos, lambda: &Lambda, passed_to: &str, given: Option<Ty>) -> Value {
        let outer_env = self.cx.env.clone();
        self.cx.env = outer_env.with(&AUTO.into(), given.unwrap_or(Ty::Parameter(AUTO.into())));
        let ty = self.scoped(|this| {
            this.statements(&lambda.captures);
            lambda.template.iter().for_each(|param| {
                this.cx.env = this.cx.env.with(&param.name.text, Ty::Parameter(param.name.text.clone()))
            });
            this.template_params(&lambda.template);
            let around = this.body.enter_closure(false, passed_to);
            let params = Vec::from_iter(lambda.signature.params.iter().map(|param| this.param(param, None)));
            let declared = this.ty(&lambda.signature.returns, "return_type");
            let outer = (std::mem::replace(&mut this.cx.returns, declared), this.cx.returned.take());
            this.statements(&lambda.body);
            let (declared, seen) = (
                std::mem::replace(&mut this.cx.returns, outer.0),
                std::mem::replace(&mut this.cx.returned, outer.1),
            );
            this.body.leave(around);
            let returns = if lambda.signature.returns.is_deduced() {
                seen.unwrap_or_default().bare().clone()
            } else {
                declared
            };
            Ty::Function(Rc::new((returns, params)))
        });
        self.cx.env = outer_env;
        Value::new(ty, self.body.closure(self.offset(at)), at)
    }
}

fn number_type(text: &str) -> Ty {
    let is_hex = text.contains(['x', 'X']);
    if text.contains('.') || !is_hex && text.contains(['e', 'E']) {
        return Ty::Primitive(if text.ends_with(['f', 'F']) { "float" } else { "double" });
    }
    Ty::Primitive(match (text.contains(['u', 'U']), text.matches(['l', 'L']).count()) {
        (false, 0) => "int",
        (true, 0) => "unsigned int",
        (false, 1) => "long",
        (true, 1) => "unsigned long",
        (false, _) => "long long",
        (true, _) => "unsigned long long",
    })
}
