//! Destructuring. Each name in a pattern becomes a variable whose initializer is the member or the
//! element that it takes, so that nothing later needs to know patterns.

use super::scopes::ScopeId;
use super::{Lowering, TEXT_LIMIT, key_name};
use crate::summary::{DeclId, DeclKind, ExprId, ExprKind, Fallback, Pattern, PatternId, Role, Slot};
use crate::syntax::Node;

/// Where the names of a pattern are declared, and as what.
#[derive(Clone, Copy)]
pub(super) struct Binder {
    pub scope: ScopeId,
    pub role: Role,
}

impl Lowering<'_> {
    /// Declares the names of a pattern, taking them from the expression that `source` lowers.
    pub(super) fn destructure(
        &mut self,
        node: Node<'_>,
        binder: Binder,
        source: impl FnOnce(&mut Self, Slot) -> ExprId,
    ) -> Vec<DeclId> {
        let pattern = self.out.add(Pattern::default());
        let value = source(self, Slot::Pattern(pattern));
        self.out[pattern].source = value;
        self.pattern(node, value, binder, pattern);
        self.out[pattern].decls.clone()
    }

    /// Lowers what an assignment writes to.
    pub(super) fn target(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "object_pattern"
            | "array_pattern"
            | "rest_pattern"
            | "pair_pattern"
            | "assignment_pattern"
            | "object_assignment_pattern" => {
                let whole = self.add_expr(ExprKind::Other, node.pos(), Slot::Written);
                for child in node.children() {
                    // The value is lowered after its target, so that the key's owner stays unknown.
                    if child.field_name() == "key" || child.is("shorthand_property_identifier_pattern") {
                        let key = ExprKind::Member { object: whole, name: key_name(child), is_pattern: true };
                        self.add_expr(key, child.pos(), Slot::Consumed);
                    }
                    match child.field_name() {
                        "key" => self.key(child),
                        "right" => _ = self.expr(child, Slot::Consumed),
                        _ => _ = self.target(child),
                    }
                }
                whole
            }
            _ => self.expr(node, Slot::Written),
        }
    }

    /// Lowers the default of `subject`.
    pub(super) fn fallback(&mut self, subject: ExprId, node: Node<'_>, slot: Slot) -> ExprId {
        let first = self.out.exprs.len() as u32;
        let value = self.expr(node, slot);
        self.note_fallback(subject, node, first, false);
        value
    }

    /// Notes that `node`, whose expressions start at `first`, is the default of `subject`.
    pub(super) fn note_fallback(&mut self, subject: ExprId, node: Node<'_>, first: u32, is_initial: bool) {
        let (exprs, text) = (first..self.out.exprs.len() as u32, node.render(TEXT_LIMIT));
        self.out.fallbacks.push(Fallback { subject, exprs, text, pos: node.pos(), is_initial });
    }

    fn pattern(&mut self, node: Node<'_>, value: ExprId, binder: Binder, pattern: PatternId) {
        match node.kind() {
            "identifier" | "shorthand_property_identifier_pattern" | "undefined" => {
                let decl = self.add_decl(node.text(), node.pos(), DeclKind::Variable, binder.role);
                self.out[decl].init = Some(value);
                if value != self.out[pattern].source {
                    self.out[value].slot = Slot::Init(decl);
                }
                self.bind(binder.scope, decl);
                self.out[pattern].decls.push(decl);
            }
            "assignment_pattern" | "object_assignment_pattern" => {
                let (Some(left), Some(right)) = (node.field("left"), node.field("right")) else { return };
                self.pattern(left, value, binder, pattern);
                let slot = match self.out[value].slot {
                    Slot::Init(decl) => Slot::Default(decl),
                    _ => Slot::Consumed,
                };
                self.fallback(value, right, slot);
            }
            "object_pattern" => {
                for property in node.children() {
                    let (key, inner) = match property.kind() {
                        "pair_pattern" => (property.field("key"), property.field("value")),
                        "object_assignment_pattern" => (property.field("left"), Some(property)),
                        "rest_pattern" => (None, property.first()),
                        _ => (Some(property), Some(property)),
                    };
                    let kind = match key {
                        Some(key) => {
                            self.key(key);
                            ExprKind::Member { object: value, name: key_name(key), is_pattern: true }
                        }
                        None => ExprKind::Rest(value),
                    };
                    let taken = self.add_expr(kind, property.pos(), Slot::Consumed);
                    inner.into_iter().for_each(|inner| self.pattern(inner, taken, binder, pattern));
                }
            }
            "array_pattern" => {
                let mut position = 0;
                for element in node.parts() {
                    position += u32::from(element.is(","));
                    let (kind, inner) = match element.kind() {
                        "rest_pattern" => (ExprKind::Rest(value), element.first()),
                        _ if element.is_named() => {
                            (ExprKind::Element { object: value, position: Some(position) }, Some(element))
                        }
                        _ => continue,
                    };
                    let taken = self.add_expr(kind, element.pos(), Slot::Consumed);
                    inner.into_iter().for_each(|inner| self.pattern(inner, taken, binder, pattern));
                }
            }
            _ => _ = self.expr(node, Slot::Written),
        }
    }
}
