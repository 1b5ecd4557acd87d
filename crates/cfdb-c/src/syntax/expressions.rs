//! Expressions.

use super::tree::Node;
use super::{Expr, ExprKind, Lambda, Lowering, Path, Signature, Stmt, Type, Variable, text};

use crate::preprocess::is_keyword;

const CASTS: [&str; 4] = ["static_cast", "dynamic_cast", "reinterpret_cast", "const_cast"];

impl Lowering<'_> {
    pub(super) fn expr(&mut self, node: Node<'_>) -> Expr {
        let kind = self.known_expr(node).unwrap_or_else(|| {
            let mut parts = Vec::new();
            node.children().for_each(|part| self.statement(part, &mut parts));
            ExprKind::Other(parts)
        });
        Expr { kind, span: self.span(node) }
    }

    /// `None` for a node of another kind, or that lacks a part. Nothing of it has then been lowered.
    pub(super) fn known_expr(&mut self, node: Node<'_>) -> Option<ExprKind> {
        // What does not parse between the parts is left to the gap.
        Some(match node.kind() {
            "identifier" if self.text(node).ends_with(')') && self.text(node).contains("typeof") => {
                ExprKind::Typed(self.type_of(node))
            }
            "number_literal" if !self.text(node).contains(|c: char| c.is_ascii_digit()) => {
                ExprKind::List(Vec::new())
            }
            "identifier" | "qualified_identifier" | "template_function" => {
                ExprKind::Path(Box::new(self.path(node)))
            }
            "parenthesized_expression" | "extension_expression" => {
                ExprKind::Parenthesized(self.boxed(node.first()?))
            }
            "number_literal" => ExprKind::Number(self.text(node).into()),
            "field_expression" => {
                let (object, operator, field) =
                    (node.field("argument")?, node.field("operator")?, node.field("field")?);
                let arrow = (operator.kind() == "->").then(|| self.span(operator).start);
                ExprKind::Member(self.boxed(object), arrow, Box::new(self.path(field)))
            }
            "call_expression" => self.call(node.field("function")?, node.field("arguments")?),
            "binary_expression" | "assignment_expression" | "comma_expression" => {
                let (left, right) = (node.field("left")?, node.field("right")?);
                let operator =
                    node.field("operator").map_or_else(|| self.named(",", right), |it| self.name(it));
                ExprKind::Binary(operator, self.boxed(left), self.boxed(right))
            }
            "unary_expression" | "pointer_expression" | "update_expression" | "co_await_expression" => {
                let (operator, operand) = (node.field("operator")?, node.field("argument")?);
                let build = if operator.range().start > operand.range().start {
                    ExprKind::Postfix
                } else {
                    ExprKind::Unary
                };
                build(self.name(operator), self.boxed(operand))
            }
            "delete_expression" => ExprKind::Unary(self.named("delete", node), self.boxed(node.first()?)),
            "cast_expression" => {
                let (ty, value) = (node.field("type")?, node.field("value")?);
                ExprKind::Cast(self.descriptor(ty), self.boxed(value))
            }
            "subscript_expression" => {
                let (object, index) = (
                    node.field("argument")?,
                    node.field("index").or_else(|| node.field("indices")?.first())?,
                );
                let bracket = node.part("[").or(node.field("indices"))?;
                ExprKind::Index(self.boxed(object), self.span(bracket).start, self.boxed(index))
            }
            "conditional_expression" => {
                let parts =
                    [node.field("condition")?, node.field("consequence")?, node.field("alternative")?];
                ExprKind::Conditional(Box::new(parts.map(|part| self.expr(part))))
            }
            "string_literal" | "raw_string_literal" => self.string(std::iter::once(node)),
            "concatenated_string" => self.string(node.children()),
            "char_literal" => ExprKind::Character,
            "this" => ExprKind::This,
            "true" | "false" | "null" => match self.text(node) {
                "true" | "false" => ExprKind::Truth(self.text(node).into()),
                "nullptr" => ExprKind::Null,
                _ => ExprKind::Path(Box::new(Path::of(self.name(node)))),
            },
            "sizeof_expression" | "alignof_expression" | "offsetof_expression" => {
                let ty = match node.field("type") {
                    Some(ty) => self.descriptor(ty),
                    None => Type::Of(self.boxed(node.field("value")?)),
                };
                ExprKind::Measure(ty, node.field("member").map(|member| self.name(member)))
            }
            "compound_literal_expression" => {
                let (ty, value) = (node.field("type")?, node.field("value")?);
                ExprKind::Construct(self.specifier(ty, None), self.boxed(value))
            }
            "new_expression" => {
                let written = node.field("type")?;
                let mut ty = self.specifier(written, None);
                if self
                    .variant
                    .text
                    .get(written.range().end..)
                    .is_some_and(|rest| rest.trim_start().starts_with('*'))
                {
                    ty = Type::Pointer(Box::new(ty));
                }
                let nothing = Expr { kind: ExprKind::Arguments(Vec::new()), span: self.span(node) };
                let arguments = node.field("arguments").map_or(nothing, |it| self.expr(it));
                let others = node.children().filter(|part| matches!(part.role(), "placement" | "declarator"));
                ExprKind::New(ty, Box::new(arguments), others.map(|part| self.expr(part)).collect())
            }
            "argument_list" => {
                ExprKind::Arguments(node.children().map(|argument| self.expr(argument)).collect())
            }
            "initializer_list" => ExprKind::List(node.children().map(|entry| self.entry(entry)).collect()),
            "lambda_expression" => ExprKind::Lambda(Box::new(self.lambda(node))),
            "parameter_pack_expansion" => ExprKind::Spread(self.boxed(node.field("pattern")?)),
            _ => return None,
        })
    }

    fn boxed(&mut self, node: Node<'_>) -> Box<Expr> {
        Box::new(self.expr(node))
    }

    fn call(&mut self, callee: Node<'_>, list: Node<'_>) -> ExprKind {
        let mut arguments = Vec::from_iter(list.children().map(|argument| self.expr(argument)));
        if callee.kind() == "primitive_type" {
            let arguments = Expr { kind: ExprKind::Arguments(arguments), span: self.span(list) };
            return ExprKind::Construct(self.specifier(callee, None), Box::new(arguments));
        }
        // `typeid`, `noexcept` and their like.
        if is_keyword(self.text(callee), self.variant.dialect) {
            return ExprKind::Other(arguments.into_iter().map(Stmt::Test).collect());
        }
        let mut callee = self.boxed(callee);
        if let ExprKind::Path(path) = &mut callee.kind
            && CASTS.contains(&path.name().text.as_str())
            && arguments.len() == 1
            && let Some(ty) = path.last.args.as_mut().and_then(Vec::pop)
        {
            return ExprKind::Cast(ty, Box::new(arguments.remove(0)));
        }
        ExprKind::Call(callee, arguments)
    }

    fn string<'t>(&self, pieces: impl Iterator<Item = Node<'t>>) -> ExprKind {
        let (mut value, mut is_wide) = (String::new(), false);
        for piece in pieces.map(|piece| self.text(piece)) {
            is_wide |= piece.contains('"') && piece.starts_with(['L', 'u', 'U']) && !piece.starts_with("u8");
            value.push_str(&text::unquoted(piece).unwrap_or_else(|| "${}".to_owned()));
        }
        ExprKind::String(value, is_wide)
    }

    fn entry(&mut self, node: Node<'_>) -> (Vec<Expr>, Expr) {
        let Some(value) = node.field("value").filter(|_| node.kind() == "initializer_pair") else {
            return (Vec::new(), self.expr(node));
        };
        let designators = node.children().filter(|part| part.role() == "designator").map(|part| {
            let kind = if part.kind().starts_with("field") {
                ExprKind::Path(Box::new(Path::of(self.name(part.first().unwrap_or(part)))))
            } else {
                ExprKind::Parenthesized(self.boxed(part))
            };
            Expr { kind, span: self.span(part) }
        });
        (designators.collect(), self.expr(value))
    }

    fn lambda(&mut self, node: Node<'_>) -> Lambda {
        let mut captures = Vec::new();
        for capture in node.field("captures").into_iter().flat_map(Node::children) {
            match capture.field("left").zip(capture.field("right")) {
                Some((name, value)) => captures.push(Stmt::Local(Variable {
                    name: self.name(name),
                    ty: Type::Auto,
                    value: Some(self.expr(value)),
                    is_pack: false,
                    span: self.span(capture),
                })),
                None => self.statement(capture, &mut captures),
            }
        }
        let bare = Signature { returns: Type::Auto, ..Signature::default() };
        Lambda {
            template: self.template_params(node.field("template_parameters")),
            captures,
            signature: node.field("declarator").map_or(bare, |it| self.signature(it, Type::Auto)),
            body: self.block(node.field("body")),
        }
    }
}
