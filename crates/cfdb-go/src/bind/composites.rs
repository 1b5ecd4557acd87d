//! Literals of structs, slices and maps, and of functions.

use std::rc::Rc;

use cfdb_core::schema::ItemKind;
use cfdb_core::{EdgeLabel as E, Id};
use cfdb_extract::body::Entry;

use super::items::ItemParts;
use super::ty::Ty;
use super::{Binder, Host, Kind, Usage, Value};
use crate::frameworks;
use crate::syntax::{Block, Element, Expr, ExprKind, Name, Signature, Span, is_exported};

impl Binder<'_> {
    pub(super) fn composite(&mut self, at: usize, ty: Ty, elements: &[Element]) -> Value {
        if self.cx.is_quiet {
            return self.plain(at, ty);
        }
        // An element of type `*T` may be written as one of `T`.
        let pointee = ty.without_pointer().clone();
        let (inner, [key_type, element_type]) = (self.underlying(&pointee), self.contents(&pointee));
        let (mut entries, mut fields) = (Vec::new(), Vec::new());
        let was_at_handler = self.cx.is_at_handler;
        for (position, Element { key, value }) in elements.iter().enumerate() {
            let name = key.as_ref().and_then(Expr::name).filter(|name| self.is_field_name(&inner, name));
            let (mut key_value, mut field, mut expected) = (None, None, element_type.clone());
            if let Some(name) = name {
                let meaning = self.member(&pointee, &name.text);
                self.reference(name, &meaning, "write", "key");
                let own =
                    meaning.targets.iter().filter(|_| meaning.kind == Kind::Field).map(|target| target.id);
                (field, expected) = (Some((name.text.to_string(), name.at, own.collect())), meaning.ty);
                self.note_outside_interface(&expected);
            } else if let Some(key) = key {
                key_value = Some(self.element_value(key, &key_type));
            } else if let Ty::Struct(all) = &inner
                && let Some(own) = all.get(position)
            {
                field = Some((
                    own.name.to_string(),
                    value.span.start(),
                    Vec::from_iter(own.node.map(|node| node.id)),
                ));
            }
            self.cx.is_at_handler =
                name.is_some_and(|name| frameworks::is_handler_field(&pointee, &name.text));
            let given = self.element_value(value, &expected);
            if let Some((name, _, ids)) =
                field.as_ref().filter(|_| self.cx.is_nullary && !self.cx.is_in_closure)
            {
                self.body.default_for(name, ids, given.expr, value.span.range(), true);
            }
            entries.push(Entry {
                key: key_value.as_ref().map(|key| key.expr),
                field: field.clone(),
                value: given.expr,
            });
            if self.follows_values {
                let (name, ids): (_, Vec<Id>) =
                    field.map(|(name, _, ids)| (name.into(), ids)).unwrap_or_default();
                self.follow_store(ids.first().copied(), &given);
                fields.push((key_value.and_then(|key| key.text).unwrap_or(name), given));
            }
        }
        self.cx.is_at_handler = was_at_handler;
        let is_list = !matches!(inner, Ty::Struct(_) | Ty::Map(_))
            && entries.iter().all(|it| it.key.is_none() && it.field.is_none());
        let expr = match is_list {
            true => self.body.array(at, &Vec::from_iter(entries.iter().map(|entry| entry.value))),
            false => self.body.object(at, entries),
        };
        let mut value = Value::new(ty, expr);
        if self.follows_values {
            self.follow_composite(at, &mut value, &fields);
        }
        value
    }

    /// `passed_to` is what it is an argument of, and `router` the one that its first parameter is given.
    pub(super) fn closure(
        &mut self,
        at: usize,
        signature: &Signature,
        block: &Block,
        passed_to: &str,
        router: Option<Id>,
    ) -> Value {
        if self.cx.is_quiet {
            let ty = Ty::Func(Rc::new(self.signature(signature)));
            return self.plain(at, ty);
        }
        let is_handler = std::mem::take(&mut self.cx.is_at_handler);
        let (was_in_closure, results) =
            (std::mem::replace(&mut self.cx.is_in_closure, true), std::mem::take(&mut self.cx.named_results));
        let (ty, functions) = if is_handler {
            self.handler(at, signature, block)
        } else {
            let outer = self.body.enter_closure(false, passed_to);
            let ty = self.scoped(|this| {
                let resolved = this.signature(signature);
                this.declare_signature(signature, &resolved, &[]);
                if let Some(first) = this.cx.locals.get_mut(this.cx.block).filter(|_| router.is_some()) {
                    first.value.origin = router;
                }
                this.statements(&block.stmts);
                Ty::Func(Rc::new(resolved))
            });
            self.body.leave(outer);
            (ty, self.host.id)
        };
        (self.cx.is_at_handler, self.cx.is_in_closure, self.cx.named_results) =
            (is_handler, was_in_closure, results);
        Value { known: self.known_function(&[functions]), ..Value::new(ty, self.body.closure(at)) }
    }

    /// A closure that serves a route or a command is an item, so that one does not reach what its neighbours do.
    fn handler(&mut self, at: usize, signature: &Signature, block: &Block) -> (Ty, Id) {
        self.host.handlers += 1;
        let name = Name { text: format!("func{}", self.host.handlers).into(), at };
        let id = self.host.id.child(&["handler", &name.text]);
        self.out.link(self.host.id, E::CALLS, id);
        let host = Host { id, qname: format!("{}.{}", self.host.qname, name.text).into(), handlers: 0 };
        let ty = self.in_item(host, |this| {
            let resolved = this.signature(signature);
            let parts = ItemParts {
                kind: ItemKind::Fn,
                name: &name,
                span: Span::new(at, block.span.end()),
                body: Some(block.span),
            };
            let node = this.item(&parts);
            this.function_body(node, None, signature, &resolved, Some(block));
            Ty::Func(Rc::new(resolved))
        });
        (ty, id)
    }

    fn element_value(&mut self, expr: &Expr, expected: &Ty) -> Value {
        let ExprKind::Composite(None, elements) = &expr.kind else { return self.expr(expr, Usage::Value) };
        self.composite(expr.span.start(), expected.clone(), elements)
    }

    /// Where the literal's type is not known, a key is a field's unless it names a variable that no field could.
    fn is_field_name(&mut self, literal: &Ty, key: &Name) -> bool {
        match literal {
            Ty::Struct(_) => true,
            Ty::Named(_) | Ty::Foreign(_) | Ty::Unknown => match self.meaning_of(&key.text).kind {
                Kind::Local(_) | Kind::Keyword => is_exported(&key.text),
                kind => kind != Kind::Global,
            },
            _ => false,
        }
    }
}
