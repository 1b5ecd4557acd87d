//! Patterns, and the other places where an expression declares variables.

use cfdb_core::schema::OperationKind;
use cfdb_extract::body::ExprId;

use super::arguments::Argument;
use super::names::{Name, Operand, Usage};
use super::scopes::Scoped;
use super::ty::Ty;
use super::{Binder, Value};
use crate::outline::{CONSTRUCTOR, Flag, Passing, Segment, TypeName};
use crate::syntax::Node;

impl<'a> Binder<'a> {
    /// Gives the type that the value has if it matches.
    pub(super) fn pattern(&mut self, node: Node<'a>, input: &Value) -> Ty {
        let first = node.parts().next();
        match node.kind() {
            "discard" => input.ty.clone(),
            "declaration_pattern" | "var_pattern" | "recursive_pattern" | "list_pattern" => {
                self.taking_pattern(node, input)
            }
            "and_pattern" => {
                let ty = first.map(|left| self.pattern(left, input)).unwrap_or_default();
                node.field("right")
                    .map(|right| self.pattern(right, &Value { ty, ..input.clone() }))
                    .unwrap_or_default()
            }
            "constant_pattern" | "type_pattern" | "parenthesized_pattern" => {
                first.map(|inner| self.pattern(inner, input)).unwrap_or_default()
            }
            "or_pattern" | "negated_pattern" | "relational_pattern" => {
                node.parts().for_each(|part| _ = self.pattern(part, input));
                input.ty.clone()
            }
            // The grammar takes `Point(1, 2)` for a call.
            "invocation_expression" if first.is_some_and(|name| self.names_type(name)) => {
                node.field("arguments")
                    .into_iter()
                    .flat_map(Node::parts)
                    .for_each(|part| _ = self.optional(part.parts().last(), &Ty::Unknown));
                self.written_type(first, "")
            }
            _ if self.names_type(node) => self.written_type(Some(node), ""),
            _ => {
                let constant = self.expr(node, &input.ty);
                self.body.compared(node.start(), &[constant.expr]);
                input.ty.clone()
            }
        }
    }

    pub(super) fn switch_expression(&mut self, node: Node<'a>, expected: &Ty) -> Value {
        let tested = self.optional(node.parts().next(), &Ty::Unknown);
        let arms = Vec::from_iter(node.all("switch_expression_arm").map(|arm| {
            self.body.branch();
            self.scoped(|this| {
                arm.parts().next().into_iter().for_each(|pattern| _ = this.pattern(pattern, &tested));
                arm.all("when_clause")
                    .for_each(|guard| _ = this.optional(guard.parts().next(), &Ty::Unknown));
                (arm.after("=>"), this.in_branch(|this| this.optional(arm.after("=>"), expected)))
            })
        }));
        self.either(node.start(), &arms, expected)
    }

    /// `int x` or `var x`, as an `out` argument or in a tuple.
    pub(super) fn declaration_expression(&mut self, node: Node<'a>, expected: &Ty) -> Value {
        let (written, Some(name)) = (node.field("type"), node.field("name")) else {
            return self.plain(node.start(), Ty::Unknown);
        };
        // The grammar may take `a * b` for a declaration.
        if let Some(factor) = written
            .filter(|it| it.is("pointer_type"))
            .and_then(|it| it.field("type"))
            .filter(|it| !self.names_type(*it))
        {
            let (left, right) = (self.expr(factor, &Ty::Unknown), self.expr(name, &Ty::Unknown));
            return self.operate(name.start(), "*", &left, &right);
        }
        let ty = self.annotated(written).unwrap_or_else(|| expected.clone());
        let expr = self.declare(name, Value::of(ty.clone()));
        Value::new(ty, expr)
    }

    /// The type of a variable, unless that is left to be inferred.
    pub(super) fn annotated(&mut self, written: Option<Node<'a>>) -> Option<Ty> {
        let written =
            written.filter(|it| it.text().trim_end_matches('?').rsplit(' ').next() != Some("var"))?;
        let ty = self.written_type(Some(written), "annotation");
        self.operation(written.start(), OperationKind::Annotation, "", &[], &ty);
        Some(ty)
    }

    /// Gives the parts of a value to the variables of a tuple or of a designation.
    pub(super) fn deconstruct(&mut self, node: Node<'a>, value: &Value) {
        let mut targets = Vec::new();
        self.gather(node, &value.ty, &mut targets);
        self.body.destructure(&targets, value.expr);
    }

    fn gather(&mut self, node: Node<'a>, ty: &Ty, targets: &mut Vec<ExprId>) {
        match (node.kind(), node.child("parenthesized_variable_designation")) {
            ("tuple_expression" | "parenthesized_variable_designation", _) => {
                for (part, ty) in node.parts().zip(self.parts_of_value(node, ty)) {
                    match part.kind() {
                        "identifier" => targets.push(self.declare(part, Value::of(ty))),
                        "argument" => {
                            part.parts().last().into_iter().for_each(|inner| self.gather(inner, &ty, targets))
                        }
                        _ => self.gather(part, &ty, targets),
                    }
                }
            }
            ("declaration_expression", Some(names)) => self.gather(names, ty, targets),
            ("declaration_expression", None) => targets.push(self.declaration_expression(node, ty).expr),
            _ if node.is("discard") || self.is_discard(node) => {}
            _ => targets.push(self.target(Some(node)).expr),
        }
    }

    /// The types into which a value falls, one for each part of a list.
    fn parts_of_value(&mut self, list: Node<'a>, ty: &Ty) -> Vec<Ty> {
        let (count, ty) = (list.parts().count(), self.unlifted(ty));
        let mut types = match &ty {
            Ty::Tuple(elements) => Vec::from_iter(elements.iter().map(|(_, ty)| ty.clone())),
            _ => self.deconstructed(list.start(), &ty, count).unwrap_or_default(),
        };
        types.resize(count, Ty::Unknown);
        types
    }

    fn deconstructed(&mut self, at: usize, ty: &Ty, count: usize) -> Option<Vec<Ty>> {
        let outs = || {
            Vec::from_iter(
                (0..count).map(|_| Argument { passing: Passing::Out, ..Argument::of(Value::default()) }),
            )
        };
        let receiver = Value::new(ty.clone(), self.body.other(at));
        let group = self.implicit_group(at, &receiver, "Deconstruct");
        if let Some(callee) = self.choose(&group, &outs()).callee() {
            self.implicit_call(at, &receiver, "Deconstruct", outs());
            return Some(callee.params[usize::from(callee.takes_receiver)..].to_vec());
        }
        let primary = self
            .declared_in(ty, Some(CONSTRUCTOR))
            .into_iter()
            .find(|it| it.member.flags.has(Flag::Implied))?;
        Some(primary.signature.params.clone())
    }

    /// A pattern that may take a value apart, and may give it a name.
    fn taking_pattern(&mut self, node: Node<'a>, input: &Value) -> Ty {
        let is_var = node.is("var_pattern") || node.has("implicit_type");
        let ty = match node.field("type").filter(|_| !is_var) {
            Some(written) => self.written_type(Some(written), ""),
            None if is_var => input.ty.clone(),
            None => self.unlifted(&input.ty),
        };
        let value = Value::new(ty, input.expr);
        for part in node.parts().filter(|part| part.role() != "type") {
            match part.kind() {
                "identifier" => {
                    let variable = self.declare(part, Value::of(value.ty.clone()));
                    self.body.destructure(&[variable], value.expr);
                }
                "parenthesized_variable_designation" => self.deconstruct(part, &value),
                "positional_pattern_clause" => {
                    for (inner, ty) in part.parts().zip(self.parts_of_value(part, &value.ty)) {
                        inner
                            .parts()
                            .next()
                            .filter(|_| inner.has(":"))
                            .into_iter()
                            .for_each(|name| self.body.local_name(&name.name()));
                        inner.parts().last().into_iter().for_each(|pattern| {
                            _ = self.pattern(pattern, &Value::new(ty.clone(), value.expr))
                        });
                    }
                }
                "property_pattern_clause" => {
                    for inner in part.parts() {
                        let member = inner
                            .parts()
                            .next()
                            .filter(|_| inner.has(":"))
                            .map(|path| self.property_path(path, &value.ty));
                        inner
                            .parts()
                            .last()
                            .into_iter()
                            .for_each(|pattern| _ = self.pattern(pattern, member.as_ref().unwrap_or(&value)));
                    }
                }
                "slice_pattern" => part.parts().for_each(|inner| _ = self.pattern(inner, &value)),
                _ => {
                    let ty =
                        if node.is("list_pattern") { self.element_of(&value.ty) } else { value.ty.clone() };
                    self.pattern(part, &Value::new(ty, value.expr));
                }
            }
        }
        value.ty
    }

    /// The `A.B` of `{ A.B: 1 }`.
    fn property_path(&mut self, path: Node<'a>, ty: &Ty) -> Value {
        let object = match path.field("expression") {
            Some(start) => self.property_path(start, ty),
            None => self.plain(path.start(), ty.clone()),
        };
        let name = Name {
            segment: Segment::of(path.field("name").unwrap_or(path)),
            whole: path,
            usage: Usage::Read,
        };
        let member = self.member(Operand::Value(Value { ty: self.unlifted(&object.ty), ..object }), &name);
        self.value_of(member, path, &Ty::Unknown)
    }

    /// Whether what may be a type or a constant is a type that is known.
    fn names_type(&mut self, node: Node<'a>) -> bool {
        let (name, place) = (TypeName::of(node), self.place.clone());
        match name {
            TypeName::Inferred => false,
            TypeName::Path(..) => {
                matches!(self.scoped_name(&name, &place, None), Scoped::Type(ty) if !ty.is_unknown())
            }
            _ => true,
        }
    }
}
