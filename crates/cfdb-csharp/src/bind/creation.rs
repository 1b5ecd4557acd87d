//! Expressions that make an object, an array or a collection.

use std::rc::Rc;

use cfdb_core::schema::CallKind;
use cfdb_extract::body::Entry;

use super::expressions::implied_name;
use super::names::{Name, Operand, Usage};
use super::overloads::{Candidate, Choice, Group};
use super::ty::Ty;
use super::{Binder, Value};
use crate::outline::{CONSTRUCTOR, Passing, Segment, TypeKind, TypeName};
use crate::syntax::Node;

impl<'a> Binder<'a> {
    /// `None` for any other expression.
    pub(super) fn creation(&mut self, node: Node<'a>, expected: &Ty) -> Option<Value> {
        let (at, initializer) = (node.start(), node.child("initializer_expression"));
        Some(match node.kind() {
            "object_creation_expression" | "implicit_object_creation_expression" => {
                let written = node.field("type");
                let ty =
                    if written.is_some() { self.written_type(written, "") } else { self.unlifted(expected) };
                let made = self.construct(CallKind::New, at, written, ty, node.child("argument_list"));
                initializer.into_iter().for_each(|initializer| self.initialize(&made, initializer.parts()));
                made
            }
            "array_creation_expression" | "stackalloc_expression" => {
                let ty = self.written_type(node.field("type"), "");
                let ranks = std::iter::successors(node.field("type"), |it| it.field("type"))
                    .filter_map(|it| it.field("rank"));
                ranks.flat_map(Node::parts).for_each(|length| _ = self.expr(length, &Ty::Unknown));
                let value = self.optional(initializer, &ty);
                Value {
                    ty: if node.is("stackalloc_expression") { self.on_stack(&ty, expected) } else { ty },
                    ..value
                }
            }
            "implicit_array_creation_expression" | "implicit_stackalloc_expression" => {
                let elements =
                    Vec::from_iter(initializer?.parts().map(|element| self.expr(element, &Ty::Unknown)));
                let common = elements.iter().map(|it| it.ty.clone()).reduce(|a, b| self.common_type(&a, &b));
                let ty =
                    Ty::Array(Rc::new(common.unwrap_or_default()), node.all(",").count().min(31) as u8 + 1);
                let ty =
                    if node.is("implicit_stackalloc_expression") { self.on_stack(&ty, expected) } else { ty };
                Value::new(ty, self.body.array(at, &Vec::from_iter(elements.iter().map(|it| it.expr))))
            }
            "initializer_expression" | "collection_expression" => {
                let element = self.element_of(expected);
                let elements = Vec::from_iter(
                    node.parts().map(|part| self.collected(part, expected, &element)).map(|it| it.expr),
                );
                Value::new(expected.clone(), self.body.array(at, &elements))
            }
            "anonymous_object_creation_expression" => self.anonymous(node),
            "with_expression" => {
                let original = self.optional(node.parts().next(), &Ty::Unknown);
                let copy = Value::new(original.ty, self.body.computed(at, &[original.expr]));
                self.initialize(&copy, node.all("with_initializer"));
                copy
            }
            _ => return None,
        })
    }

    /// The site stands at the type's name, or at `at` if none is written.
    pub(super) fn construct(
        &mut self,
        kind: CallKind,
        at: usize,
        written: Option<Node<'a>>,
        ty: Ty,
        list: Option<Node<'a>>,
    ) -> Value {
        let last = written.map(TypeName::of).and_then(|name| name.segments().last().cloned());
        let (name, at) = match (&last, written) {
            (Some(last), _) => (last.name.clone(), *last.at),
            (None, Some(keyword)) => (keyword.text().into(), keyword.start()),
            (None, None) => (CONSTRUCTOR.into(), at),
        };
        let mut args = self.arguments(list);
        let mut constructors = self.declared_in(&ty, Some(CONSTRUCTOR));
        constructors.retain(|it| self.kind_of(&ty) != Some(TypeKind::Delegate) && self.is_accessible(it));
        let mut candidates = self.best(&Vec::from_iter(&constructors), &[], &Vec::from_iter(&args), false);
        if candidates.is_empty() && !(args.is_empty() && self.is_value_type(&ty)) {
            candidates = constructors.into_iter().map(Candidate::unmatched).collect();
        }
        if let Some(invoke) = self.invoked(&ty) {
            let takes_itself = Candidate { params: vec![ty.clone()], ..Candidate::unmatched(invoke) };
            self.settle_arguments(
                &mut args,
                &Choice { candidates: vec![takes_itself], is_certain: true },
                "",
                false,
            );
        }
        let choice = Choice { is_certain: !candidates.is_empty(), candidates };
        let group = Group {
            name,
            at,
            written,
            type_args: Vec::new(),
            levels: Vec::new(),
            receiver: None,
            owner: Some(ty),
        };
        self.call(kind, &group, &choice, args)
    }

    /// Sets a member of an object that is being made, and gives the entry for it.
    pub(super) fn set_member(&mut self, object: &Value, key: Node<'a>, value: Option<Node<'a>>) -> Entry {
        let name = Name { segment: Segment::of(key), whole: key, usage: Usage::Written };
        let receiver = Value::new(object.ty.clone(), self.body.other(key.start()));
        let member = self.member(Operand::Value(receiver), &name);
        let member = self.value_of(member, key, &Ty::Unknown);
        let fields = self
            .levels(&object.ty, &name.segment.name)
            .concat()
            .first()
            .filter(|it| !it.is_item())
            .and_then(|it| it.id());
        let field = Some((name.segment.name.to_string(), key.start(), Vec::from_iter(fields)));
        Entry { key: None, field, value: self.member_value(&member, value).expr }
    }

    /// The entries of an object's or a collection's initializer.
    fn initialize(&mut self, object: &Value, parts: impl Iterator<Item = Node<'a>>) {
        let (mut entries, mut at) = (Vec::new(), self.wishes.at);
        for part in parts {
            at = part.start();
            let is_entry = matches!(part.kind(), "assignment_expression" | "with_initializer");
            match (part.parts().next().filter(|_| is_entry), part.after("=")) {
                (Some(key), value) if key.is("identifier") => {
                    entries.push(self.set_member(object, key, value))
                }
                (Some(key), value) if key.is("element_binding_expression") => {
                    let receiver = Value::new(object.ty.clone(), self.body.other(at));
                    let element = self.element(&receiver, key);
                    entries.push(Entry {
                        key: None,
                        field: None,
                        value: self.member_value(&element, value).expr,
                    });
                }
                _ => {
                    let written = if part.is("initializer_expression") {
                        Vec::from_iter(part.parts())
                    } else {
                        vec![part]
                    };
                    let args = written.into_iter().map(|it| self.argument(it, Passing::Value)).collect();
                    let receiver = Value::new(object.ty.clone(), self.body.other(at));
                    self.implicit_call(at, &receiver, "Add", args);
                }
            }
        }
        if !entries.is_empty() {
            self.body.object(at, entries);
        }
    }

    /// In `A = { … }`, the braces fill the object that `A` already has.
    fn member_value(&mut self, member: &Value, value: Option<Node<'a>>) -> Value {
        match value.filter(|value| value.is("initializer_expression")) {
            Some(nested) => {
                self.initialize(member, nested.parts());
                self.plain(nested.start(), Ty::Unknown)
            }
            None => self.optional(value, &member.ty),
        }
    }

    fn collected(&mut self, part: Node<'a>, whole: &Ty, element: &Ty) -> Value {
        match (part.kind(), part.parts().next()) {
            ("collection_element" | "expression_element", Some(inner)) => {
                self.collected(inner, whole, element)
            }
            ("spread_element", inner) => {
                let spread = self.optional(inner, &Ty::Unknown);
                Value::new(Ty::Unknown, self.body.spread(part.start(), spread.expr))
            }
            ("initializer_expression", _) => self.expr(part, whole),
            _ => self.expr(part, element),
        }
    }

    fn anonymous(&mut self, node: Node<'a>) -> Value {
        let (mut members, mut entries, mut parts) = (Vec::new(), Vec::new(), node.parts());
        let keys = Vec::from_iter(
            node.children()
                .zip(node.children().skip(1))
                .filter(|(_, next)| next.is("="))
                .map(|(key, _)| key.start()),
        );
        while let Some(part) = parts.next() {
            let is_key = keys.binary_search(&part.start()).is_ok();
            let (name, value) = (
                implied_name(Some(part)),
                self.optional(if is_key { parts.next() } else { Some(part) }, &Ty::Unknown),
            );
            if is_key {
                self.body.local_name(&name);
            }
            entries.push(Entry {
                key: None,
                field: Some((name.to_string(), part.start(), Vec::new())),
                value: value.expr,
            });
            members.push((name, value.ty));
        }
        Value::new(Ty::Anonymous(members.into()), self.body.object(node.start(), entries))
    }

    fn on_stack(&mut self, array: &Ty, expected: &Ty) -> Ty {
        let element = self.element_of(array);
        if matches!(expected, Ty::Pointer(_)) {
            expected.clone()
        } else {
            self.known("System.Span`1", &[element])
        }
    }
}
