//! Expressions, and the types that are written as expressions.

use std::borrow::Cow;

use ruff_python_ast as ast;
use ruff_python_ast::{Expr, InterpolatedStringElement};
use ruff_text_size::{Ranged, TextRange};

use super::scopes::ScopeKind;
use super::statements::assignment;
use super::{Lowerer, span, start};
use crate::summary::{self, Aside, Collection, Comprehension, ExprId, ExprKind, FlowId, Stmt, Take};

impl Lowerer<'_> {
    pub(super) fn add(&mut self, kind: ExprKind, at: u32) -> ExprId {
        self.out.add(summary::Expr { kind, at: Aside(at) })
    }

    pub(super) fn taken(&mut self, take: Take, from: ExprId) -> ExprId {
        self.add(ExprKind::Taken(take, from), *self.out[from].at)
    }

    pub(super) fn name(&mut self, name: &str, at: u32) -> ExprId {
        let (symbol, flow) = self.load(name);
        self.add(ExprKind::Name { name: name.into(), symbol, flow }, at)
    }

    pub(super) fn annotation(&mut self, written: &Expr) -> ExprId {
        let annotation = self.as_type(true, |this| this.expr(written));
        self.out.code.annotations.push((annotation, span(written)));
        annotation
    }

    pub(super) fn as_type<T>(&mut self, is_in_type: bool, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_in_type, is_in_type);
        let lowered = lower(self);
        self.is_in_type = outer;
        lowered
    }

    pub(super) fn expr(&mut self, expr: &Expr) -> ExprId {
        self.nested(|this| this.lower(expr)).unwrap_or_else(|| self.add(ExprKind::Unknown, start(expr)))
    }

    /// A chain of names with dots between them.
    pub(super) fn dotted(&self, expr: ExprId) -> Option<String> {
        Some(self.out.path(expr)).filter(|path| !path.is_empty() && !path.contains(['(', '[']))
    }

    fn lower(&mut self, expr: &Expr) -> ExprId {
        let mut at = start(expr);
        let kind = match expr {
            Expr::Name(name) if !name.id.is_empty() => return self.name(&name.id, at),
            Expr::Attribute(member) => return self.attribute(member),
            Expr::Call(call) => return self.as_type(false, |this| this.call(call)),
            Expr::Subscript(subscript) => return self.subscript(subscript),
            Expr::BoolOp(logical) => {
                let (expr, [passed, failed]) = self.logical(logical);
                self.scope().state = failed;
                self.join(vec![passed]);
                return expr;
            }
            Expr::StringLiteral(text) => self.string(text),
            Expr::FString(text) => self.template(text.value.iter().map(|part| match part {
                ast::FStringPart::Literal(text) => (&*text.value, &[][..]),
                ast::FStringPart::FString(text) => ("", &text.elements[..]),
            })),
            Expr::TString(text) => self.template(text.value.iter().map(|part| ("", &part.elements[..]))),
            Expr::BytesLiteral(_) => ExprKind::Bytes,
            Expr::NumberLiteral(_) => ExprKind::Number(self.source[expr.range()].into()),
            Expr::BooleanLiteral(flag) => ExprKind::Bool(flag.value),
            Expr::NoneLiteral(_) => ExprKind::None,
            Expr::List(list) => ExprKind::Collection(Collection::List, self.exprs(&list.elts)),
            Expr::Tuple(tuple) => ExprKind::Collection(Collection::Tuple, self.exprs(&tuple.elts)),
            Expr::Set(set) => ExprKind::Collection(Collection::Set, self.exprs(&set.elts)),
            Expr::Dict(dict) => {
                let entries =
                    dict.iter().map(|it| (it.key.as_ref().map(|key| self.expr(key)), self.expr(&it.value)));
                ExprKind::Dict(entries.collect())
            }
            Expr::ListComp(it) => self.comprehension(Collection::List, None, &it.elt, &it.generators),
            Expr::SetComp(it) => self.comprehension(Collection::Set, None, &it.elt, &it.generators),
            Expr::DictComp(it) => {
                self.comprehension(Collection::Dict, it.key.as_deref(), &it.value, &it.generators)
            }
            Expr::Generator(it) => self.comprehension(Collection::Generator, None, &it.elt, &it.generators),
            Expr::Lambda(lambda) => self.lambda(lambda),
            Expr::BinOp(binary) => {
                at = self.operator_after(&binary.left);
                let (left, right) = (self.expr(&binary.left), self.expr(&binary.right));
                ExprKind::Binary { operator: binary.op.as_str().into(), left, right }
            }
            Expr::UnaryOp(unary) => {
                ExprKind::Unary { operator: unary.op.as_str().into(), operand: self.expr(&unary.operand) }
            }
            Expr::Compare(compare) => {
                at = self.operator_after(&compare.left);
                let operator = compare.ops.first().map_or("", |operator| operator.as_str()).into();
                ExprKind::Compare {
                    operator,
                    operands: self.exprs([&*compare.left].into_iter().chain(&compare.comparators)),
                }
            }
            Expr::If(choice) => {
                let (test, [passed, failed]) = self.condition(&choice.test);
                self.scope().state = passed;
                let then = self.expr(&choice.body);
                let after = std::mem::replace(&mut self.scope().state, failed);
                let otherwise = self.expr(&choice.orelse);
                self.join(vec![after]);
                ExprKind::Conditional { test, then, otherwise }
            }
            Expr::Named(walrus) => {
                let value = self.expr(&walrus.value);
                ExprKind::Walrus { target: self.target(&walrus.target, Some(value), None), value }
            }
            Expr::Await(awaited) => ExprKind::Await(self.expr(&awaited.value)),
            Expr::Yield(yielded) => self.yielded(yielded.value.as_deref(), false),
            Expr::YieldFrom(yielded) => self.yielded(Some(&yielded.value), true),
            Expr::Starred(starred) => ExprKind::Starred(self.expr(&starred.value)),
            Expr::Slice(slice) => {
                let bounds = [&slice.lower, &slice.upper, &slice.step];
                ExprKind::Slice(self.exprs(bounds.into_iter().filter_map(|bound| bound.as_deref())))
            }
            Expr::Name(_) | Expr::EllipsisLiteral(_) | Expr::IpyEscapeCommand(_) => ExprKind::Unknown,
        };
        self.add(kind, at)
    }

    fn exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Box<[ExprId]> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn attribute(&mut self, member: &ast::ExprAttribute) -> ExprId {
        let (object, name) = (self.expr(&member.value), member.attr.as_str().into());
        let is_stored = member.ctx != ast::ExprContext::Load;
        let id = self
            .add(ExprKind::Attribute { object, name, is_stored, flow: FlowId::UNSET }, start(&member.attr));
        if self.scope().has_paths
            && let Some(slot) = self.dotted(id).and_then(|path| self.scope().slot(&path))
        {
            let narrowed = self.scope().state.get(slot);
            if let ExprKind::Attribute { flow, .. } = &mut self.out[id].kind {
                *flow = narrowed;
            }
        }
        id
    }

    fn subscript(&mut self, subscript: &ast::ExprSubscript) -> ExprId {
        let object = self.expr(&subscript.value);
        let index = match (self.out[object].kind.name().map_or("", |name| name.as_str()), &*subscript.slice) {
            ("Literal", values) => self.as_type(false, |this| this.expr(values)),
            ("Annotated", Expr::Tuple(tuple)) => {
                let parts =
                    tuple.iter().enumerate().map(|(at, part)| self.as_type(at == 0, |this| this.expr(part)));
                let parts = parts.collect();
                self.add(ExprKind::Collection(Collection::Tuple, parts), start(tuple))
            }
            ("Union" | "Optional" | "Callable" | "List" | "Dict" | "Tuple" | "Type", types) => {
                self.as_type(true, |this| this.expr(types))
            }
            (_, index) => self.expr(index),
        };
        let written = self.add(ExprKind::Subscript { object, index }, self.operator_after(&subscript.value));
        if subscript.ctx == ast::ExprContext::Load {
            self.reflected_item(written, object, index)
        } else {
            written
        }
    }

    fn string(&mut self, text: &ast::ExprStringLiteral) -> ExprKind {
        let plain = text
            .as_single_part_string()
            .filter(|it| self.is_in_type && self.source[it.content_range()] == *it.value);
        match plain.and_then(|plain| ruff_python_parser::parse_string_annotation(self.source, plain).ok()) {
            Some(parsed) => ExprKind::Quoted(self.expr(parsed.expr())),
            None => {
                ExprKind::String(with_plain_newlines(self.source, text.range(), text.value.to_str()).into())
            }
        }
    }

    /// Each part is some plain text, or the elements of an f-string.
    fn template<'e>(
        &mut self,
        parts: impl Iterator<Item = (&'e str, &'e [InterpolatedStringElement])>,
    ) -> ExprKind {
        let (mut text, mut fields, mut formats) = (String::new(), Vec::new(), Vec::new());
        for (plain, elements) in parts {
            text += plain;
            for element in elements {
                match element {
                    InterpolatedStringElement::Literal(plain) => {
                        text += &with_plain_newlines(self.source, plain.range(), &plain.value)
                    }
                    InterpolatedStringElement::Interpolation(field) => {
                        text += "${}";
                        fields.push(self.expr(&field.expression));
                        formats.extend(field.format_spec.as_deref());
                    }
                }
            }
        }
        while let Some(format) = formats.pop() {
            for field in format.elements.interpolations() {
                fields.push(self.expr(&field.expression));
                formats.extend(field.format_spec.as_deref());
            }
        }
        ExprKind::Template { text: text.into(), fields: fields.into() }
    }

    fn comprehension(
        &mut self,
        collection: Collection,
        key: Option<&Expr>,
        element: &Expr,
        generators: &[ast::Comprehension],
    ) -> ExprKind {
        // The first iterable alone is evaluated outside.
        let mut first = generators.first().map(|generator| self.expr(&generator.iter));
        let (item, bound) = (self.scope().item, self.bound_in(generators.iter().map(|it| &it.target)));
        self.enter(ScopeKind::Comprehension, item, bound);
        let mut clauses = Vec::new();
        for generator in generators {
            let iterable = first.take().unwrap_or_else(|| self.expr(&generator.iter));
            let value = self.taken(Take::Element { is_async: generator.is_async }, iterable);
            clauses.extend([
                assignment(self.target(&generator.target, Some(value), None), iterable, true),
                Stmt::Fork,
            ]);
            for test in &generator.ifs {
                let (test, [passed, _]) = self.condition(test);
                self.scope().state = passed;
                clauses.extend([Stmt::Test(test), Stmt::Fork]);
            }
        }
        let (key, element) = (key.map(|key| self.expr(key)), self.expr(element));
        self.leave();
        ExprKind::Comprehension(Box::new(Comprehension { collection, key, element, clauses: Aside(clauses) }))
    }

    fn lambda(&mut self, lambda: &ast::ExprLambda) -> ExprKind {
        let params = self.params(lambda.parameters.as_deref());
        let (item, mut bound) = (self.scope().item, self.bound_in([&*lambda.body]));
        bound.names.extend(Self::names_of(&params));
        self.enter(ScopeKind::Lambda, item, bound);
        let params = Aside(self.declare_params(&params, false).into());
        let result = self.expr(&lambda.body);
        self.leave();
        ExprKind::Lambda { params, result }
    }

    fn yielded(&mut self, value: Option<&Expr>, is_each: bool) -> ExprKind {
        let value = value.map(|value| self.expr(value));
        if let ScopeKind::Function(func) = self.scope().kind {
            let result =
                value.map(|it| if is_each { self.taken(Take::Element { is_async: false }, it) } else { it });
            let func = &mut self.out[func];
            if !std::mem::replace(&mut func.is_generator, true) {
                func.results.0.clear();
            }
            func.results.0.extend(result);
        }
        ExprKind::Yield(value)
    }
}

/// Python reads the line breaks in a string as `\n`, however the file was saved.
fn with_plain_newlines<'v>(source: &str, range: TextRange, value: &'v str) -> Cow<'v, str> {
    if value.contains('\r') && source[range].contains('\r') {
        value.replace("\r\n", "\n").into()
    } else {
        value.into()
    }
}
