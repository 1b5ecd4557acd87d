//! The members of classes, interfaces, type literals and object literals.

use std::collections::BTreeSet;

use super::details::Parts;
use super::statements::peel_frozen;
use super::{Context, Lowering, is_function, key_name};
use crate::summary::{
    Decl, DeclId, DeclKind, ExprId, ExprKind, ItemKind, LiteralKind, Meaning, Receiver, Role, Shape, ShapeId,
    Slot, Ty, TypeRole,
};
use crate::syntax::Node;

const METHOD: Role = Role::Item(ItemKind::Method);

impl Lowering<'_> {
    pub(super) fn add_member(&mut self, shape: ShapeId, key: Node<'_>, kind: DeclKind, role: Role) -> DeclId {
        self.key(key);
        let name = key_name(key);
        self.out[shape].has_computed_keys |= key.is("computed_property_name") && name.starts_with('[');
        let decl = self.add_decl(&name, key.pos(), kind, role);
        self.attach(shape, decl);
        decl
    }

    /// Lowers a key that is a string or is computed.
    pub(super) fn key(&mut self, key: Node<'_>) {
        match key.kind() {
            "computed_property_name" => key.children().for_each(|inner| _ = self.expr(inner, Slot::Key)),
            "string" => _ = self.expr(key, Slot::Key),
            _ => {}
        }
    }

    pub(super) fn class_members(&mut self, body: Node<'_>, class: DeclId) {
        let shape = self.shape_of(class);
        let mut decorators = Vec::new();
        for node in body.children() {
            let is_static = node.has("static") || node.has("static get");
            let this = if is_static { Receiver::Static(class) } else { Receiver::Instance(class) };
            let parts = Parts::of(node, decorators.first().copied().unwrap_or(node));
            let member = self.within(Context { this, ..self.cx }, |this| match (node.kind(), parts.name) {
                ("method_definition" | "method_signature" | "abstract_method_signature", Some(name)) => {
                    Some(this.method(shape, name, parts, METHOD))
                }
                ("public_field_definition", Some(name)) => {
                    let decl = this.add_member(shape, name, DeclKind::Property, property_role(node, true));
                    this.out[decl].is_static = is_static;
                    this.decorators(node, decl);
                    this.initialize(decl, Parts { body: node.field("value"), ..parts });
                    this.adopt_signatures(decl);
                    Some(decl)
                }
                ("decorator", _) => {
                    decorators.push(node);
                    None
                }
                _ => {
                    this.other_member(node, shape);
                    None
                }
            });
            if let Some(member) = member {
                decorators.drain(..).for_each(|decorator| self.decorator(decorator, member));
            }
        }
    }

    /// With `is_named`, the members are those of an interface or an alias, and become nodes.
    pub(super) fn type_members(&mut self, body: Node<'_>, shape: ShapeId, is_named: bool) {
        for node in body.children() {
            let parts = Parts::of(node, node);
            match (node.kind(), parts.name) {
                ("method_signature", Some(name)) => {
                    self.method(shape, name, parts, if is_named { METHOD } else { Role::None });
                }
                ("property_signature", Some(name)) => {
                    let decl =
                        self.add_member(shape, name, DeclKind::Property, property_role(node, is_named));
                    self.within(self.inside(decl), |this| {
                        let role = this.cx.type_role;
                        let role = if is_named { TypeRole::Annotation } else { role };
                        this.out[decl].annotation = node.field("type").map(|ty| this.annotation(ty, role));
                    });
                    self.adopt_signatures(decl);
                    if is_named {
                        self.describe(decl, parts);
                    }
                }
                _ => self.other_member(node, shape),
            }
        }
    }

    pub(super) fn object(&mut self, node: Node<'_>, slot: Slot) -> ExprId {
        let holder = self.take_holder(node);
        let value_role = holder.map_or(Role::None, |holder| self.value_role(holder, slot));
        // The methods of a top-level object are called by name; any other's are handed to someone.
        let is_inline = holder.is_none_or(|holder| self.out[holder].is_inline || self.cx.func.is_some());
        let notes_values = self.is_initial_value(slot);
        self.compound(node.pos(), slot, |this, id| {
            let shape = this.out.add(Shape { expr: Some(id), ..Shape::default() });
            for member in node.children() {
                let key = member.field("key").or_else(|| member.field("name")).unwrap_or(member);
                match member.kind() {
                    "pair" | "shorthand_property_identifier" => {
                        let decl = this.add_member(shape, key, DeclKind::Property, value_role);
                        this.out[decl].is_inline = is_inline;
                        this.property_value(decl, member, key, notes_values);
                    }
                    "method_definition" => {
                        let cx = Context { this: Receiver::Object(shape), ..this.cx };
                        let decl = this
                            .within(cx, |this| this.method(shape, key, Parts::of(member, member), METHOD));
                        this.out[decl].is_inline = is_inline;
                    }
                    "spread_element" => this.spread(member, shape, id),
                    _ => _ = this.expr(member, Slot::Consumed),
                }
            }
            ExprKind::Object(shape)
        })
    }

    pub(super) fn spread(&mut self, node: Node<'_>, shape: ShapeId, object: ExprId) {
        let spread = node.first().map(|value| self.expr(value, Slot::Spread(object)));
        self.out[shape].spreads.extend(spread);
    }

    /// An array. The strings and numbers of a top-level `as const` tuple are its variants.
    pub(super) fn array(&mut self, node: Node<'_>, slot: Slot) -> ExprId {
        let holder = self.take_holder(node).filter(|&holder| self.value_role(holder, slot) == Role::Variant);
        self.compound(node.pos(), slot, |this, id| {
            let elements = node.children().map(|element| match element.first() {
                Some(inner) if element.is("spread_element") => this.expr(inner, Slot::Spread(id)),
                _ => this.expr(element, Slot::Inner(id)),
            });
            let elements: Vec<ExprId> = elements.collect();
            if let Some(holder) = holder {
                this.tuple_variants(holder, &elements);
            }
            ExprKind::Array(elements)
        })
    }

    /// Declares the properties that JavaScript classes only assign, and sorts each shape's members.
    pub(super) fn sort_members(&mut self) {
        let mut declared: BTreeSet<_> = (self.out.decls.iter())
            .filter(|_| !self.assigned_members.is_empty())
            .filter_map(|decl| Some((decl.owner?, decl.name.clone())))
            .collect();
        for (class, target, value) in std::mem::take(&mut self.assigned_members) {
            let shape = self.shape_of(class);
            let ExprKind::Member { name, .. } = &self.out[target].kind else { continue };
            if declared.insert((shape, name.clone())) {
                let (name, pos) = (name.clone(), self.out[target].pos);
                let (kind, role, init) = (DeclKind::Property, Role::Field, Some(value));
                let field = Decl { name, pos, kind, role, parent: class, init, ..Decl::default() };
                let field = self.out.add(Decl { is_reassigned: true, ..field });
                self.attach(shape, field);
            }
        }
        self.out.joined.sort();
        let decls = &self.out.decls;
        for shape in &mut self.out.shapes {
            shape.members.sort_by_key(|member| &decls[member.0 as usize].name);
        }
    }

    fn attach(&mut self, shape: ShapeId, decl: DeclId) {
        (self.out[decl].owner, self.out[decl].position) = (Some(shape), self.out[shape].members.len() as u32);
        self.out[shape].members.push(decl);
    }

    /// A method or an accessor. Overloads, and a getter with its setter, are one declaration.
    fn method(&mut self, shape: ShapeId, name: Node<'_>, parts: Parts<'_>, role: Role) -> DeclId {
        let node = parts.node;
        let is_accessor = node.has("get") || node.has("set") || node.has("static get");
        let kind = if is_accessor { DeclKind::Accessor } else { DeclKind::Method };
        let key = (shape, key_name(name), node.has("static") || node.has("static get"));
        let earlier = self.methods.get(&key).copied();
        let decl = earlier.unwrap_or_else(|| self.add_member(shape, name, kind, role));
        self.out[decl].is_static = key.2;
        self.methods.insert(key, decl);
        // In an object literal it is an expression too, so that its place can type its parameters.
        let is_value = self.out[shape].expr.is_some() && !is_accessor;
        let expr = is_value.then(|| self.add_expr(ExprKind::Other, node.pos(), Slot::Init(decl)));
        let func = self.within(self.inside(decl), |this| this.func(node, expr));
        self.out[decl].funcs.push(func);
        if role != Role::None {
            self.describe(decl, parts);
        }
        decl
    }

    fn other_member(&mut self, node: Node<'_>, shape: ShapeId) {
        match node.kind() {
            "call_signature" => {
                let func = self.func(node, None);
                self.out[shape].calls.push(func);
            }
            "construct_signature" => {
                let func = self.func(node, None);
                self.out[shape].constructs.push(func);
            }
            "index_signature" => {
                node.field("index_type").into_iter().for_each(|ty| _ = self.ty(ty));
                self.out[shape].index = node.field("type").map(|ty| self.ty(ty));
            }
            _ => self.statements(node),
        }
    }

    fn property_value(&mut self, decl: DeclId, member: Node<'_>, key: Node<'_>, is_initial: bool) {
        let Some(value) = member.field("value") else {
            self.out[decl].init = Some(self.mention(member, Meaning::Value, Slot::Init(decl)));
            return;
        };
        let first = self.out.exprs.len() as u32;
        self.initialize(decl, Parts { outer: member, node: member, name: Some(key), body: Some(value) });
        if is_initial && !is_function(peel_frozen(value)) {
            let subject = self.add_expr(ExprKind::Declared(decl), key.pos(), Slot::Discarded);
            self.note_fallback(subject, value, first, true);
        }
    }

    /// Whether an object in this slot is what a named function with no parameters returns.
    fn is_initial_value(&self, slot: Slot) -> bool {
        let Slot::Returned(func, _) = slot else { return false };
        let is_callback =
            self.out[func].expr.is_some_and(|expr| !matches!(self.out[expr].slot, Slot::Init(_)));
        self.out[func].params.is_empty() && !is_callback
    }

    /// What the plain members of a declaration's value become.
    fn value_role(&self, holder: DeclId, mut slot: Slot) -> Role {
        if !matches!(self.out[holder].role, Role::Item(ItemKind::Const | ItemKind::Static)) {
            return Role::None;
        }
        loop {
            match slot {
                Slot::Inner(outer) if self.const_casts.contains(&outer) => return Role::Variant,
                Slot::Inner(outer) => slot = self.out[outer].slot,
                // The argument of `Object.freeze`.
                Slot::Argument(..) => return Role::Variant,
                _ => return Role::Field,
            }
        }
    }

    fn tuple_variants(&mut self, holder: DeclId, elements: &[ExprId]) {
        let shape = self.shape_of(holder);
        for (position, &element) in (0..).zip(elements) {
            let value = &self.out[element];
            let name = match &value.kind {
                _ if matches!(value.slot, Slot::Spread(_)) => return,
                ExprKind::Literal { kind: LiteralKind::String | LiteralKind::Number, text } => text.clone(),
                _ => continue,
            };
            let variant = self.add_decl(&name, value.pos, DeclKind::Property, Role::Variant);
            self.attach(shape, variant);
            (self.out[variant].position, self.out[variant].init) = (position, Some(element));
        }
    }

    /// Gives a property the parameters of the function type that it is declared with.
    fn adopt_signatures(&mut self, decl: DeclId) {
        let Some(annotation) = self.out[decl].annotation.as_ref() else { return };
        if let Ty::Shape { shape, .. } = self.out[annotation.ty]
            && self.out[decl].funcs.is_empty()
        {
            self.out[decl].funcs = self.out[shape].calls.clone();
        }
    }
}

/// A property that is declared with a function type is a method.
fn property_role(node: Node<'_>, is_named: bool) -> Role {
    match node.field("type").and_then(Node::first) {
        _ if !is_named => Role::None,
        Some(ty) if ty.is("function_type") => METHOD,
        _ => Role::Field,
    }
}
