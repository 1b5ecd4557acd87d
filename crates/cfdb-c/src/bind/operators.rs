//! Operators, built in or overloaded.

use cfdb_core::schema::{CallKind, Construct, OperationKind};
use smol_str::format_smolstr;

use super::conversions::Level;
use super::names::{Meaning, Want};
use super::overloads::Given;
use super::ty::{PRIMITIVES, Ty};
use super::{Binder, Value, traits};
use crate::link::{Scope, listed};
use crate::syntax::{Expr, ExprKind, Name, Pos};

/// How many `operator->` may lead to one another.
const MAX_ARROWS: usize = 8;

impl Binder<'_> {
    pub(super) fn binary(&mut self, operator: &Name, left: &Expr, right: &Expr) -> Value {
        let symbol = match operator.text.as_str() {
            "and" => "&&",
            "or" => "||",
            "not_eq" => "!=",
            other => other,
        };
        let is_comparison = matches!(symbol, "==" | "!=" | "<" | ">" | "<=" | ">=");
        let assigns = symbol.ends_with('=') && !is_comparison;
        let first = self.place(left, if assigns { "write" } else { "read" });
        let (first, offset) = (Value { at: left.span.start, ..first }, self.offset(operator.at));
        // `(Type) & x` and `(Type) - 1` are casts.
        if first.is_type && matches!(left.kind, ExprKind::Parenthesized(_)) {
            return self.cast_to(left.span.start, first.ty, right);
        }
        if matches!(symbol, "&&" | "||") {
            self.as_condition(&first);
            self.branch(operator.at);
            let outer = self.body.enter(Construct::Branch);
            let second = self.expr(right);
            self.as_condition(&second);
            self.body.leave(outer);
            self.operation(operator.at, OperationKind::Binary, symbol, &[&first.ty, &second.ty], &Ty::BOOL);
            let known = traits::joined(symbol == "&&", &first.ty, &second.ty);
            return self.plain(operator.at, if known.is_some() { traits::constant(known) } else { Ty::BOOL });
        }
        let second = if matches!(right.kind, ExprKind::List(_)) {
            self.initialize(&first.ty, None, right)
        } else {
            self.expr(right)
        };
        if symbol == "," {
            self.body.discard(first.expr);
            return second;
        }
        let ty = self.overloaded(operator.at, symbol, &first, std::slice::from_ref(&second)).unwrap_or_else(
            || match symbol {
                "=" => {
                    self.convert(&second, &first.ty.clone().const_if(true).reference(false));
                    first.ty.clone().reference(false)
                }
                _ if assigns => first.ty.clone().reference(false),
                _ if is_comparison => Ty::BOOL,
                ".*" | "->*" => Ty::Unknown,
                _ => arithmetic(symbol, first.ty.bare(), second.ty.bare()),
            },
        );
        if symbol != "=" {
            self.operation(operator.at, OperationKind::Binary, symbol, &[&first.ty, &second.ty], &ty);
        }
        let expr = if assigns {
            let value = if symbol == "=" { second.expr } else { self.body.computed(offset, &[second.expr]) };
            self.body.assign(first.expr, value);
            self.body.other(offset)
        } else if is_comparison {
            self.body.compared(offset, &[first.expr, second.expr])
        } else if symbol == "<<" && !matches!(first.ty.bare(), Ty::Primitive(_)) {
            // What is written to a stream is used up, whatever becomes of the stream.
            self.body.other(offset)
        } else {
            self.body.computed(offset, &[first.expr, second.expr])
        };
        Value::new(ty, expr, operator.at)
    }

    pub(super) fn unary(&mut self, operator: &Name, operand: &Expr, is_postfix: bool) -> Value {
        let (symbol, at) = (if operator.text == "not" { "!" } else { operator.text.as_str() }, operator.at);
        let value = Value {
            at: operand.span.start,
            ..self.place(operand, if matches!(symbol, "++" | "--") { "write" } else { "read" })
        };
        let marker = Vec::from_iter(is_postfix.then(|| Value::new(Ty::INT, value.expr, at)));
        let is_built_in = matches!(symbol, "delete" | "co_await")
            || symbol == "&" && !matches!(value.ty.bare(), Ty::Class(_));
        let overloaded = if is_built_in { None } else { self.overloaded(at, symbol, &value, &marker) };
        let ty = overloaded.unwrap_or_else(|| match (symbol, value.ty.bare()) {
            ("&", _) => value.ty.clone().pointer(),
            ("*", Ty::Pointer(pointee)) => Ty::clone(pointee).reference(false),
            ("*", Ty::Outside(outside)) => {
                outside.pointee().unwrap_or_else(|| value.ty.derived()).reference(false)
            }
            ("*", function @ Ty::Function(_)) => function.clone(),
            ("*" | "co_await", other) => other.derived().reference(false),
            ("!", Ty::Constant(_)) => traits::constant(traits::truth(&value.ty).map(|truth| !truth)),
            ("!", _) => {
                self.as_condition(&value);
                Ty::BOOL
            }
            ("delete", _) => {
                self.destroy(at, &value.ty);
                Ty::Primitive("void")
            }
            ("++" | "--", _) if !is_postfix => value.ty.clone().reference(false),
            (_, other) => other.clone(),
        });
        self.operation(
            at,
            if symbol == "co_await" { OperationKind::Await } else { OperationKind::Unary },
            symbol,
            &[&value.ty],
            &ty,
        );
        let offset = self.offset(at);
        let expr = match symbol {
            "&" | "*" | "co_await" => self.body.same(offset, value.expr),
            "!" | "delete" => self.body.other(offset),
            _ => self.body.computed(offset, &[value.expr]),
        };
        Value::new(ty, expr, at)
    }

    pub(super) fn index(&mut self, object: &Expr, at: Pos, index: &Expr) -> Value {
        let (object, index) = (self.expr(object), self.expr(index));
        let ty = self.overloaded(at, "[]", &object, std::slice::from_ref(&index)).unwrap_or_else(|| {
            let element = match object.ty.bare() {
                Ty::Pointer(element) => Some(Ty::clone(element)),
                Ty::Outside(outside) => outside.indexed(object.ty.is_const()),
                _ => None,
            };
            element.unwrap_or_else(|| object.ty.derived()).reference(false)
        });
        self.operation(at, OperationKind::Index, "[]", &[&object.ty, &index.ty], &ty);
        Value::new(ty, self.body.index(self.offset(at), object.expr, index.expr), at)
    }

    /// The object that `->` leads to.
    pub(super) fn through_arrow(&mut self, mut value: Value, at: Pos) -> Value {
        for _ in 0..MAX_ARROWS {
            let pointee = match value.ty.bare() {
                Ty::Pointer(pointee) => Ty::clone(pointee),
                // An alias of a pointer, such as a handle, may lead to a type of another name.
                Ty::Outside(outside) => outside.pointee().unwrap_or_else(|| value.ty.derived()),
                other => match self.overloaded(at, "->", &value, &[]) {
                    Some(next) if matches!(other, Ty::Class(_)) => {
                        value = Value::new(next, value.expr, value.at);
                        continue;
                    }
                    _ => self.inherited_pointee(other).unwrap_or_else(|| other.derived()),
                },
            };
            return Value::lvalue(pointee, value.expr, value.at);
        }
        Value { ty: Ty::Unknown, ..value }
    }

    /// For a class that extends a smart pointer.
    fn inherited_pointee(&mut self, ty: &Ty) -> Option<Ty> {
        let Ty::Class(class) = ty else { return None };
        self.ancestors(class)
            .iter()
            .find_map(|(base, _)| if let Ty::Outside(base) = base { base.pointee() } else { None })
    }

    /// Writes the call of an operator of the workspace, if there is one, and gives what that returns.
    pub(super) fn overloaded(
        &mut self,
        at: Pos,
        symbol: &str,
        first: &Value,
        others: &[Value],
    ) -> Option<Ty> {
        let operands = || std::iter::once(first).chain(others);
        let is_plain = |value: &Value| {
            matches!(value.ty.bare(), Ty::Primitive(_) | Ty::Pointer(_) | Ty::Null | Ty::Function(_))
        };
        let is_member_only = matches!(symbol, "=" | "[]" | "->");
        if self.cx.is_c || operands().all(is_plain) || is_member_only && is_plain(first) {
            return None;
        }
        let name = Name { text: format_smolstr!("operator{symbol}"), at };
        if !self.is_overloaded(&name) {
            return None;
        }
        let mut found = if let Ty::Class(class) = first.ty.bare() {
            self.in_class(class, &name.text, Want::Any)
        } else {
            Meaning::default()
        };
        if !is_member_only {
            let free =
                self.cx.scope.clone().outward().find(|it| !self.is_in_class(it)).cloned().unwrap_or_default();
            let outer = std::mem::replace(&mut self.cx.scope, free);
            found.merge(Meaning { hits: self.unqualified(&name.text, Want::Any).hits, ..Meaning::default() });
            self.cx.scope = outer;
            found.merge(self.by_arguments(&name, &Vec::from_iter(operands().cloned())));
        }
        let mut chosen =
            self.best(&found.hits, &Given { object: Some(first), is_operator: true, ..Given::of(others) });
        // An operator that is built in, or is the standard's, goes before one that needs a conversion.
        let is_own = |value: &Value| matches!(value.ty.bare(), Ty::Class(_));
        if !operands().any(is_own) || symbol == "=" && others.iter().all(|it| it.ty.bare() == first.ty.bare())
        {
            chosen.retain(|it| it.worst() < Level::Promotion);
        } else if first.ty.is_open() {
            chosen.retain(|it| it.worst() != Level::Unknown);
        }
        if chosen.is_empty() {
            self.maybe_operator(&name, &Vec::from_iter(operands().take(if is_member_only { 1 } else { 2 })));
            return None;
        }
        let returns = self.settle(&chosen, others);
        self.implicit_site(at, chosen.into_iter().map(|it| it.hit).collect());
        Some(returns)
    }

    fn is_in_class(&mut self, scope: &Scope) -> bool {
        scope.outward().any(|it| self.class_at(it).is_some())
    }

    /// Whether any file that this one sees declares an operator.
    fn is_overloaded(&mut self, name: &Name) -> bool {
        let all = self.listed(Scope::default().key_in(listed::OPERATORS, &name.text));
        all.iter().any(|it| self.sights[it.file.index()] != crate::link::Sight::Unseen)
    }

    /// Writes an unbound site, if an operand's type is unknown and so may have the operator.
    pub(super) fn maybe_operator(&mut self, name: &Name, operands: &[&Value]) {
        if !self.cx.is_c && operands.iter().any(|it| it.ty.is_open()) && self.is_overloaded(name) {
            self.bare_site(CallKind::Implicit, name, &name.text, &Meaning::unbound("member", String::new()));
        }
    }
}

/// The type of `left symbol right`, where no operator of the workspace is called.
fn arithmetic(symbol: &str, left: &Ty, right: &Ty) -> Ty {
    let size = |name: &str| PRIMITIVES.iter().position(|known| *known == name);
    match (left, right) {
        (Ty::Pointer(_), Ty::Pointer(_)) => Ty::Primitive("long"),
        (Ty::Outside(outside), _) | (_, Ty::Outside(outside)) if outside.is_string() && symbol == "+" => {
            Ty::standard("std::basic_string", outside.args.clone())
        }
        (Ty::Outside(outside), _) if matches!(symbol, "<<" | ">>") && outside.qname.ends_with("stream") => {
            left.clone().reference(false)
        }
        (Ty::Pointer(_), _) => left.clone(),
        (Ty::Primitive(_), Ty::Pointer(_)) => right.clone(),
        (Ty::Primitive(left), Ty::Primitive(right)) => {
            let right = if matches!(symbol, "<<" | ">>") { left } else { right };
            Ty::Primitive([*left, *right, "int"].into_iter().max_by_key(|name| size(name)).unwrap_or("int"))
        }
        (Ty::Primitive(_), Ty::Enum(_)) => arithmetic(symbol, left, &Ty::INT),
        (Ty::Enum(_), Ty::Primitive(_) | Ty::Enum(_)) => arithmetic(symbol, &Ty::INT, right),
        // Outside code that is handed a value by an operator, as a stream is, does not give it back.
        _ if !left.may_be_own() && (matches!(symbol, "<<" | ">>") || !right.may_be_own()) => Ty::Foreign,
        _ => Ty::Unknown,
    }
}
