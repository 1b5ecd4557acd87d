//! Expressions other than calls, functions and objects.

use smol_str::SmolStr;

use super::{Lowering, peel};
use crate::summary::{ExprId, ExprKind, ImportKind, LiteralKind, Meaning, Receiver, Slot, TypeRole};
use crate::syntax::{Dialect, Node, unescape};

impl Lowering<'_> {
    pub(super) fn expr(&mut self, node: Node<'_>, slot: Slot) -> ExprId {
        let outer = std::mem::take(&mut self.has_misplaced_await);
        let id = self.link(node, slot);
        self.lowered[node.index] = Some(id);
        if !std::mem::replace(&mut self.has_misplaced_await, outer) {
            return id;
        }
        let awaited = self.add_expr(ExprKind::Await(id), node.pos(), slot);
        self.out[id].slot = Slot::Inner(awaited);
        awaited
    }

    /// Lowers the left side of a call, a member or a `!`.
    ///
    /// The grammar reads `await f<T>()` as a call of `await f`, and likewise for other operators.
    /// No operator can stand there without parentheses, so its last operand is the one meant.
    pub(super) fn operand(&mut self, node: Node<'_>, slot: Slot) -> ExprId {
        let is_misplaced =
            matches!(node.kind(), "await_expression" | "unary_expression" | "binary_expression");
        let Some(last) = node.children().last().filter(|_| is_misplaced) else {
            let id = self.link(node, slot);
            self.lowered[node.index] = Some(id);
            return id;
        };
        self.has_misplaced_await |= node.is("await_expression");
        if let Some(left) = node.field("left") {
            self.count_logical(node);
            self.expr(left, Slot::Consumed);
        }
        let id = self.operand(last, slot);
        self.lowered[node.index] = Some(id);
        id
    }

    pub(super) fn literal(&mut self, node: Node<'_>, slot: Slot) -> ExprId {
        let mut parts = Vec::new();
        let (kind, text): (_, SmolStr) = match (node.kind(), node.string()) {
            (_, Some(text)) if node.is("string") => (LiteralKind::String, text.into()),
            (_, Some(text)) => (LiteralKind::Template, text.into()),
            ("template_string", None) => (LiteralKind::Template, self.template(node, &mut parts).into()),
            ("number" | "unary_expression", None) => (LiteralKind::Number, node.text().into()),
            ("regex", None) => (LiteralKind::Regex, SmolStr::default()),
            _ => (LiteralKind::Keyword, node.text().into()),
        };
        let id = self.add_expr(ExprKind::Literal { kind, text }, node.pos(), slot);
        self.out.joined.extend(parts.into_iter().map(|part| (id, part)));
        id
    }

    /// A name, or the `import("m")` that the repair has made into one.
    pub(super) fn name(&mut self, node: Node<'_>, meaning: Meaning, slot: Slot) -> ExprId {
        let quoted = node.text().ends_with(')').then(|| node.text().split(['"', '\'']).nth(1)).flatten();
        match quoted {
            Some(specifier) => self.module_value(ImportKind::Dynamic, specifier, node.pos(), Slot::Qualifier),
            None => self.mention(node, meaning, slot),
        }
    }

    /// Lowers the types of the casts around a value that is itself lowered without them.
    pub(super) fn cast_types(&mut self, mut node: Node<'_>) {
        let value = peel(node).index;
        while let Some((first, last)) =
            node.first().zip(node.children().last()).filter(|_| node.index != value)
        {
            let (inner, ty) = match node.kind() {
                "type_assertion" => (last, first.first()),
                _ => (first, node.children().nth(1)),
            };
            let role = if node.is("satisfies_expression") { TypeRole::Satisfies } else { TypeRole::Cast };
            ty.filter(|ty| ty.text() != "const").into_iter().for_each(|ty| _ = self.ty_as(ty, role));
            node = inner;
        }
    }

    /// One link of a chain, or any other expression.
    fn link(&mut self, node: Node<'_>, slot: Slot) -> ExprId {
        let (first, last) = (node.first(), || node.children().last().unwrap_or(node));
        match (node.kind(), first) {
            ("identifier" | "shorthand_property_identifier" | "shorthand_property_identifier_pattern", _) => {
                self.name(node, Meaning::Value, slot)
            }
            ("meta_property", _) if node.text().starts_with("import") => {
                self.add_expr(ExprKind::ImportMeta, node.pos(), slot)
            }
            // The `#a` of `#a in b` is a member of the class around it.
            ("private_property_identifier", _) => self.compound(node.pos(), slot, |this, id| {
                let object = this.add_expr(ExprKind::This(this.cx.this), node.pos(), Slot::Object(id));
                ExprKind::Member { object, name: node.text().into(), is_pattern: false }
            }),
            ("this", _) => self.add_expr(ExprKind::This(self.cx.this), node.pos(), slot),
            ("super", _) => self.add_expr(ExprKind::Super(self.cx.this), node.pos(), slot),
            (
                "string" | "template_string" | "number" | "regex" | "true" | "false" | "null" | "undefined",
                _,
            ) => self.literal(node, slot),
            ("call_expression" | "new_expression", Some(callee)) => self.call(node, callee, slot),
            ("member_expression" | "nested_identifier" | "subscript_expression", Some(object)) => {
                self.member(object, last(), node.is("subscript_expression"), slot)
            }
            ("arrow_function" | "function_expression" | "generator_function", _) => {
                self.function_expression(node, slot)
            }
            ("class", _) => self.inline_class(node, slot),
            ("object", _) => self.object(node, slot),
            ("array", _) => self.markup(node, slot).unwrap_or_else(|| self.array(node, slot)),
            ("jsx_element" | "jsx_self_closing_element", _) => self.jsx(node, slot),
            ("parenthesized_expression" | "jsx_expression" | "template_substitution", Some(inner)) => {
                self.expr(inner, slot)
            }
            ("non_null_expression", Some(inner)) => {
                self.count_assertion();
                let id = self.operand(inner, slot);
                self.out[id].is_asserted = true;
                id
            }
            ("instantiation_expression", Some(inner)) => {
                self.type_args(node);
                self.operand(inner, slot)
            }
            ("as_expression" | "satisfies_expression", Some(inner)) => {
                self.cast(inner, node.children().nth(1), node.is("satisfies_expression"), slot)
            }
            ("type_assertion", Some(types)) => self.cast(last(), types.first(), false, slot),
            ("await_expression", Some(inner)) => {
                self.compound(node.pos(), slot, |this, id| ExprKind::Await(this.expr(inner, Slot::Inner(id))))
            }
            ("sequence_expression", Some(_)) => {
                let last = last();
                let earlier = node.children().filter(|part| part.index != last.index);
                earlier.for_each(|part| _ = self.expr(part, Slot::Discarded));
                self.expr(last, slot)
            }
            ("ternary_expression", Some(condition)) => {
                self.count_branch();
                self.expr(condition, Slot::Consumed);
                self.compound(node.pos(), slot, |this, id| {
                    let arms = node.children().skip(1).map(|arm| match arm.field_name() {
                        "consequence" => this.assuming(condition, |this| this.expr(arm, Slot::Inner(id))),
                        _ => this.expr(arm, Slot::Inner(id)),
                    });
                    ExprKind::Either(arms.collect())
                })
            }
            ("binary_expression", Some(left)) => self.binary(node, left, last(), slot),
            ("assignment_expression" | "augmented_assignment_expression", Some(left)) => {
                self.assignment(node, left, last(), slot)
            }
            ("update_expression" | "unary_expression" | "yield_expression", Some(inner)) => {
                self.unary(node, inner, slot)
            }
            _ => {
                self.statements(node);
                self.add_expr(ExprKind::Other, node.pos(), slot)
            }
        }
    }

    fn member(&mut self, object: Node<'_>, key: Node<'_>, is_computed: bool, slot: Slot) -> ExprId {
        self.compound(key.pos(), slot, |this, id| {
            let object = this.operand(object, Slot::Object(id));
            if !is_computed {
                return ExprKind::Member { object, name: key.text().into(), is_pattern: false };
            }
            let index = this.expr(key, Slot::Key);
            match key.string() {
                Some(name) => ExprKind::Member { object, name: name.into(), is_pattern: false },
                None => ExprKind::Index { object, index },
            }
        })
    }

    fn cast(&mut self, inner: Node<'_>, ty: Option<Node<'_>>, is_check: bool, slot: Slot) -> ExprId {
        let ty = ty.filter(|ty| ty.text() != "const");
        self.compound(inner.pos(), slot, |this, id| {
            let casts = this.const_casts.len();
            this.const_casts.extend(ty.is_none().then_some(id));
            let inner = this.expr(inner, Slot::Inner(id));
            this.const_casts.truncate(casts);
            let role = if is_check { TypeRole::Satisfies } else { TypeRole::Cast };
            ExprKind::Cast { inner, ty: ty.map(|ty| this.ty_as(ty, role)), is_check }
        })
    }

    fn binary(&mut self, node: Node<'_>, left: Node<'_>, right: Node<'_>, slot: Slot) -> ExprId {
        self.count_logical(node);
        self.compound(node.pos(), slot, |this, id| match node.operator() {
            "&&" => {
                this.expr(left, Slot::Consumed);
                ExprKind::Either(vec![this.assuming(left, |this| this.expr(right, Slot::Inner(id)))])
            }
            operator @ ("||" | "??") => {
                let left = this.expr(left, Slot::Inner(id));
                let is_literal = matches!(peel(right).kind(), "string" | "number" | "true" | "false");
                let right = if operator == "??" || is_literal {
                    this.fallback(left, right, Slot::Inner(id))
                } else {
                    this.expr(right, Slot::Inner(id))
                };
                ExprKind::Either(vec![left, right])
            }
            operator => {
                let (kind, slot) = match operator {
                    "==" | "===" | "!=" | "!==" | "<" | "<=" | ">" | ">=" | "in" | "instanceof" => {
                        (ExprKind::Other, Slot::Compared)
                    }
                    _ => (ExprKind::Arithmetic, Slot::Inner(id)),
                };
                let (left, right) = (this.expr(left, slot), this.expr(right, slot));
                if operator == "instanceof" {
                    this.note_test(node, left, right);
                } else if operator == "+" {
                    this.out.joined.extend([(id, left), (id, right)]);
                }
                kind
            }
        })
    }

    fn unary(&mut self, node: Node<'_>, inner: Node<'_>, slot: Slot) -> ExprId {
        self.compound(node.pos(), slot, |this, id| {
            let (kind, slot) = match node.operator() {
                "++" | "--" | "delete" => (ExprKind::Other, Slot::Written),
                "-" | "+" | "~" => (ExprKind::Arithmetic, Slot::Inner(id)),
                "void" => (ExprKind::Other, Slot::Discarded),
                _ => (ExprKind::Other, Slot::Consumed),
            };
            this.expr(inner, slot);
            kind
        })
    }

    fn assignment(&mut self, node: Node<'_>, left: Node<'_>, right: Node<'_>, slot: Slot) -> ExprId {
        self.count_logical(node);
        let target = self.target(left);
        let value = if node.operator() == "??=" {
            self.fallback(target, right, Slot::Assigned(target))
        } else {
            self.expr(right, Slot::Assigned(target))
        };
        if let ExprKind::Member { object, .. } = self.out[target].kind
            && let ExprKind::This(Receiver::Instance(class)) = self.out[object].kind
            && self.flavor.dialect == Dialect::JavaScript
        {
            self.assigned_members.push((class, target, value));
        }
        self.add_expr(ExprKind::Either(vec![value]), node.pos(), slot)
    }

    /// Lowers the substitutions of a template, and gives its text with `${}` for each.
    fn template(&mut self, node: Node<'_>, parts: &mut Vec<ExprId>) -> String {
        let mut text = String::new();
        let mut from = node.start() + 1;
        for substitution in node.children().filter(|part| part.is("template_substitution")) {
            text += &unescape(self.tree.slice(from..substitution.start()));
            text += "${}";
            from = substitution.end();
            parts.push(self.expr(substitution, Slot::Consumed));
        }
        text + &unescape(self.tree.slice(from..node.end() - 1))
    }

    fn count_logical(&mut self, node: Node<'_>) {
        if matches!(node.operator().trim_end_matches('='), "&&" | "||" | "??") {
            self.count_branch();
        }
    }
}
