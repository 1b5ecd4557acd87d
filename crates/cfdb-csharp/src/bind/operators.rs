//! Operators, casts and assignments.

use cfdb_core::schema::{CallKind, OperationKind};

use super::arguments::Argument;
use super::conversions::Number;
use super::expressions::short_text;
use super::names::Usage;
use super::overloads::{Choice, Group};
use super::ty::{Fit, Ty};
use super::{Binder, Constant, Value};
use crate::outline::{TypeKind, TypeName, operator_name};
use crate::syntax::Node;

impl<'a> Binder<'a> {
    pub(super) fn binary(&mut self, node: Node<'a>, expected: &Ty) -> Value {
        let (Some(operator), written) = (node.field("operator"), node.field("right")) else {
            return self.plain(node.start(), Ty::Unknown);
        };
        let left = self.optional(node.field("left"), if operator.is("??") { expected } else { &Ty::Unknown });
        if !matches!(operator.kind(), "??" | "&&" | "||") {
            let right = self.optional(written, &left.ty);
            return self.operate(operator.start(), operator.kind(), &left, &right);
        }
        self.body.branch();
        let right = self.in_branch(|this| this.optional(written, &left.ty));
        if !operator.is("??") {
            return self.operate(operator.start(), operator.kind(), &left, &right);
        }
        written.into_iter().for_each(|default| self.body.fallback(left.expr, right.expr, default.range()));
        let present = Value { ty: self.unlifted(&left.ty), ..left.clone() };
        let value = self.either(operator.start(), &[(None, present), (written, right.clone())], expected);
        self.operation(operator.start(), OperationKind::Binary, "??", &[&left.ty, &right.ty], &value.ty);
        value
    }

    pub(super) fn unary(&mut self, node: Node<'a>, expected: &Ty) -> Value {
        let is_postfix = node.is("postfix_unary_expression");
        let operator =
            if is_postfix { node.children().last() } else { node.children().next() }.unwrap_or(node);
        let (at, mark, written) = (operator.start(), operator.kind(), node.parts().next());
        if is_postfix && mark == "!" {
            let value = self.optional(written, expected);
            self.operation(at, OperationKind::NonNull, mark, &[&value.ty], &value.ty);
            return value;
        }
        let operand = if matches!(mark, "++" | "--") {
            self.target(written)
        } else {
            self.optional(written, &Ty::Unknown)
        };
        let ty = match (mark, &operand.ty) {
            ("^", _) => self.known("System.Index", &[]),
            ("&", ty) => Ty::Pointer(ty.clone().into()),
            ("*", Ty::Pointer(target)) => Ty::clone(target),
            ("-" | "+" | "~", ty) if self.number(ty).is_some() => {
                let is_widened = mark == "-" && self.number(ty) == Some(Number::Whole(32, false));
                if is_widened { self.keyword_type("long") } else { self.promoted(&operand, &operand) }
            }
            (_, ty) => self.declared_operator(at, mark, &[&operand]).unwrap_or_else(|| {
                if mark == "!" && ty.is_unknown() { self.keyword_type("bool") } else { ty.clone() }
            }),
        };
        self.operation(at, OperationKind::Unary, mark, &[&operand.ty], &ty);
        Value {
            constant: constant_of(&[&operand]),
            ..Value::new(ty, self.body.computed(at, &[operand.expr]))
        }
    }

    pub(super) fn cast(&mut self, node: Node<'a>) -> Value {
        let (written, operand) = match node.kind() {
            "as_expression" => (node.field("right"), node.field("left")),
            _ => (node.field("type"), node.field("value")),
        };
        // The grammar takes `(a) - b` for a cast.
        let is_name =
            |ty: &Node<'a>| matches!(TypeName::of(*ty), TypeName::Path(..)) && node.is("cast_expression");
        if let Some((left, right)) =
            written.filter(is_name).zip(operand.filter(|it| it.text().starts_with(['-', '+', '*', '&', '^'])))
        {
            let mark = right.children().next().filter(|_| right.is("prefix_unary_expression"));
            let left = self.expr(left, &Ty::Unknown);
            let right =
                self.optional(if mark.is_some() { right.parts().next() } else { Some(right) }, &Ty::Unknown);
            return self.operate(mark.unwrap_or(node).start(), mark.map_or("-", Node::kind), &left, &right);
        }
        let ty = self.written_type(written, "cast");
        let value = self.optional(operand, &ty);
        let (at, operator) = node.child("as").map_or((node.start(), ""), |keyword| (keyword.start(), "as"));
        self.operation(at, OperationKind::Cast, operator, &[&value.ty], &ty);
        Value { ty, constant: constant_of(&[&value]), expr: self.body.same(at, value.expr), ..value }
    }

    pub(super) fn assignment(&mut self, node: Node<'a>) -> Value {
        let (left, right) = (node.field("left"), node.field("right"));
        let (at, mark) = node.field("operator").map_or((node.start(), "="), |it| (it.start(), it.kind()));
        if let Some(left) =
            left.filter(|left| matches!(left.kind(), "tuple_expression" | "declaration_expression"))
        {
            let value = self.optional(right, &Ty::Unknown);
            self.deconstruct(left, &value);
            return self.plain(at, value.ty);
        }
        if left.is_some_and(|left| self.is_discard(left)) {
            let value = self.optional(right, &Ty::Unknown);
            self.body.discard(value.expr);
            return self.plain(at, value.ty);
        }
        let target = self.target(left);
        let mut value = self.optional(right, &target.ty);
        match mark {
            "=" => {}
            "??=" => right
                .into_iter()
                .for_each(|default| self.body.fallback(target.expr, value.expr, default.range())),
            _ => value = self.operate(at, mark, &target, &value),
        }
        self.body.assign(target.expr, value.expr);
        // A variable that is given another string may have either.
        let name = left.filter(|left| left.is("identifier")).map(Node::name);
        if let Some(local) = self
            .locals
            .iter_mut()
            .rev()
            .find(|local| Some(&local.name) == name.as_ref())
            .filter(|_| !self.is_quiet)
        {
            (local.value.text, local.value.function, local.value.origin) = (None, None, value.origin);
        }
        self.plain(at, if mark == "??=" { self.unlifted(&target.ty) } else { target.ty })
    }

    /// What is assigned to.
    pub(super) fn target(&mut self, node: Option<Node<'a>>) -> Value {
        let Some(node) = node.map(Node::bare) else { return self.optional(None, &Ty::Unknown) };
        let operand = self.operand(node, Usage::Written);
        self.value_of(operand, node, &Ty::Unknown)
    }

    pub(super) fn operate(&mut self, at: usize, mark: &'static str, left: &Value, right: &Value) -> Value {
        let is_comparison = matches!(mark, "==" | "!=" | "<" | ">" | "<=" | ">=");
        let declared = self.declared_operator(at, mark, &[left, right]);
        let ty = match declared {
            _ if is_comparison || matches!(mark, "&&" | "||") => self.keyword_type("bool"),
            Some(ty) => ty,
            None => self.arithmetic(mark.trim_end_matches('='), left, right),
        };
        let ty = if !is_comparison && [left, right].iter().any(|it| self.unlifted(&it.ty) != it.ty) {
            self.nullable(ty)
        } else {
            ty
        };
        self.operation(at, OperationKind::Binary, mark, &[&left.ty, &right.ty], &ty);
        let operands = [left.expr, right.expr];
        let expr =
            if is_comparison { self.body.compared(at, &operands) } else { self.body.computed(at, &operands) };
        let parts = [left, right].map(|it| it.text.as_deref());
        let text = (mark == "+" && parts != [None, None])
            .then(|| parts.map(|it| it.unwrap_or("${}")).concat())
            .and_then(short_text);
        Value { constant: constant_of(&[left, right]), text, ..Value::new(ty, expr) }
    }

    /// The type of an operation that the language itself defines.
    fn arithmetic(&mut self, mark: &str, left: &Value, right: &Value) -> Ty {
        let [a, b] = [left, right].map(|it| self.unlifted(&it.ty));
        let is_enum = |ty: &Ty| self.kind_of(ty) == Some(TypeKind::Enum);
        match (self.number(&a), self.number(&b)) {
            _ if mark == "+" && [&a, &b].iter().any(|it| self.key_of(it) == "System.String") => {
                self.keyword_type("string")
            }
            (Some(_), _) if matches!(mark, "<<" | ">>" | ">>>") => self.promoted(left, left),
            (Some(_), Some(_)) => self.promoted(left, right),
            _ if mark == "-" && is_enum(&a) && is_enum(&b) => self.keyword_type("int"),
            _ if mark == "-" && matches!((&a, &b), (Ty::Pointer(_), Ty::Pointer(_))) => {
                self.keyword_type("long")
            }
            (Some(_), None) if is_enum(&b) || matches!(b, Ty::Pointer(_)) => b,
            (None, _)
                if !a.is_unknown()
                    && (!b.is_unknown() || is_enum(&a) || self.key_of(&a) == "System.Boolean") =>
            {
                a
            }
            _ => Ty::Unknown,
        }
    }

    fn promoted(&mut self, left: &Value, right: &Value) -> Ty {
        let operands = [left, right].map(|it| Value { ty: self.unlifted(&it.ty), ..it.clone() });
        let widths = ["int", "uint", "nint", "nuint", "long", "ulong", "float", "double", "decimal"];
        let is_native = operands.iter().any(|it| matches!(self.number(&it.ty), Some(Number::Whole(48, _))));
        let mut each = widths.into_iter().filter(|keyword| is_native || !keyword.starts_with('n'));
        each.find_map(|keyword| {
            let ty = self.keyword_type(keyword);
            operands.iter().all(|operand| self.value_fit(operand, &ty) >= Fit::Yes).then_some(ty)
        })
        .unwrap_or_default()
    }

    /// Calls the operator that one of the operands' types declares, if there is one, and gives its result.
    fn declared_operator(&mut self, at: usize, mark: &str, operands: &[&Value]) -> Option<Ty> {
        let (name, mut methods) = (operator_name(mark, operands.len())?, Vec::<super::Found<'a>>::new());
        let values =
            Vec::from_iter(operands.iter().map(|&it| Value { ty: self.unlifted(&it.ty), ..it.clone() }));
        for Value { ty, .. } in &values {
            if ty.id().is_some()
                && self.number(ty).is_none()
                && !matches!(self.key_of(ty), "System.String" | "System.Boolean")
            {
                let found = self.levels(ty, name).concat();
                methods.append(
                    &mut found
                        .into_iter()
                        .filter(|new| !methods.iter().any(|it| std::ptr::eq(it.member, new.member)))
                        .collect(),
                );
            }
        }
        let args = Vec::from_iter(values.into_iter().map(Argument::of));
        let candidates = self.best(&Vec::from_iter(&methods), &[], &Vec::from_iter(&args), false);
        let choice = Choice { is_certain: candidates.len() == 1, candidates };
        choice.callee().is_some().then(|| {
            let (type_args, levels) = Default::default();
            let group = Group {
                name: name.into(),
                at,
                written: None,
                type_args,
                levels,
                receiver: None,
                owner: None,
            };
            self.call(CallKind::Implicit, &group, &choice, args).ty
        })
    }
}

fn constant_of(operands: &[&Value]) -> Constant {
    if operands.iter().all(|it| matches!(it.constant, Constant::Zero | Constant::Other)) {
        Constant::Other
    } else {
        Constant::No
    }
}
