//! Functions, classes, interfaces, aliases and enums.

use super::details::Parts;
use super::patterns::Binder;
use super::{Context, Lowering};
use crate::summary::{
    Decl, DeclId, DeclKind, ExprId, ExprKind, Func, FuncId, Guard, ItemKind, Receiver, Role, Shape, ShapeId,
    Slot, TypeRole,
};
use crate::syntax::Node;

impl Lowering<'_> {
    /// Declares an item under its name in the current scope.
    pub(super) fn named_item(&mut self, parts: Parts<'_>, kind: DeclKind, item: ItemKind) -> DeclId {
        let (name, place) = parts.name.map_or(("<anonymous>", parts.node), |name| (name.text(), name));
        let decl = self.add_decl(name, place.pos(), kind, Role::Item(item));
        self.bind(self.cx.scope, decl);
        decl
    }

    pub(super) fn function_declaration(&mut self, parts: Parts<'_>) -> DeclId {
        let earlier = parts.name.and_then(|name| self.declared_here(name.text()).last().copied());
        let overloaded = earlier.filter(|&decl| {
            let decl = &self.out[decl];
            decl.kind == DeclKind::Function && !decl.funcs.iter().any(|&func| self.out[func].has_body)
        });
        let decl = overloaded.unwrap_or_else(|| self.named_item(parts, DeclKind::Function, ItemKind::Fn));
        let cx = Context { this: Receiver::None, ..self.inside(decl) };
        let func = self.within(cx, |this| this.func(parts.node, None));
        self.out[decl].funcs.push(func);
        self.describe(decl, parts);
        decl
    }

    /// An arrow or a `function` expression. With a name, or as a declaration's value, it is an item.
    pub(super) fn function_expression(&mut self, node: Node<'_>, slot: Slot) -> ExprId {
        let holder = self.take_holder(node);
        let name = node.field("name");
        let parts = Parts::of(node, node);
        self.compound(node.pos(), slot, |this, id| {
            let mut cx = if name.is_some() { this.block() } else { this.cx };
            if !node.is("arrow_function") {
                let owner = holder.and_then(|holder| this.out[holder].owner);
                cx.this = match owner {
                    Some(shape) if this.out[shape].expr.is_some() => Receiver::Object(shape),
                    Some(_) => cx.this,
                    None => Receiver::None,
                };
            }
            this.within(cx, |this| {
                let own = match (name, holder) {
                    (Some(name), Some(holder)) => {
                        this.bind_own_name(name, holder);
                        None
                    }
                    (Some(_), None) => Some(this.named_item(parts, DeclKind::Function, ItemKind::Fn)),
                    (None, _) => None,
                };
                let cx = own.map_or(this.cx, |own| this.inside(own));
                let func = this.within(cx, |this| this.func(node, Some(id)));
                if let Some(decl) = own.or(holder) {
                    this.out[decl].funcs.push(func);
                }
                if let Some(own) = own {
                    this.out[own].is_inline = true;
                    this.describe(own, parts);
                }
                ExprKind::Function(func)
            })
        })
    }

    /// Lowers the type parameters, parameters, return type and body of any kind of function.
    pub(super) fn func(&mut self, node: Node<'_>, expr: Option<ExprId>) -> FuncId {
        let body = node.field("body");
        let (is_async, is_generator, has_body) = (node.has("async"), node.has("*"), body.is_some());
        let func = self.out.add(Func { expr, is_async, is_generator, has_body, ..Func::default() });
        self.out[func].exprs.start = self.out.exprs.len() as u32;
        let scope = self.scopes.open(self.cx.scope, true);
        self.within(Context { scope, func: Some(func), guard: Guard::None, ..self.cx }, |this| {
            this.out[func].type_params = this.type_params(node);
            let params = node.field("parameters").into_iter().flat_map(Node::children);
            params.chain(node.field("parameter")).for_each(|param| this.param(func, param));
            if let Some(ty) = node.field("return_type").or_else(|| node.field("type")) {
                let role = if has_body || !node.kind().ends_with("_type") {
                    TypeRole::Return
                } else {
                    this.cx.type_role
                };
                this.out[func].returns = Some(this.annotation(ty, role));
            }
            match body {
                Some(body) if body.is("statement_block") => this.statements(body),
                Some(body) => this.result(body, body),
                None => {}
            }
        });
        self.out[func].exprs.end = self.out.exprs.len() as u32;
        func
    }

    pub(super) fn class(&mut self, decl: DeclId, parts: Parts<'_>) {
        if parts.outer.index != parts.node.index {
            self.decorators(parts.outer, decl);
        }
        self.class_contents(parts.node, decl);
        self.describe(decl, parts);
    }

    /// A class that is the value of `decl`, whose own name only it can see.
    pub(super) fn class_expression(&mut self, node: Node<'_>, decl: DeclId) {
        let block = self.block();
        self.within(block, |this| {
            node.field("name").into_iter().for_each(|name| this.bind_own_name(name, decl));
            this.class_contents(node, decl);
        });
    }

    /// A class in any other place in an expression.
    pub(super) fn inline_class(&mut self, node: Node<'_>, slot: Slot) -> ExprId {
        let (block, parts) = (self.block(), Parts::of(node, node));
        let decl = self.within(block, |this| {
            let decl = this.named_item(parts, DeclKind::Class, ItemKind::Class);
            this.class(decl, parts);
            decl
        });
        self.out[decl].is_inline = true;
        self.add_expr(ExprKind::Declared(decl), node.pos(), slot)
    }

    pub(super) fn interface(&mut self, parts: Parts<'_>) -> DeclId {
        let decl = self.named_item(parts, DeclKind::Interface, ItemKind::Interface);
        let shape = self.shape_of(decl);
        let cx = Context { scope: self.block().scope, this: Receiver::Instance(decl), ..self.inside(decl) };
        self.within(cx, |this| {
            this.out[decl].type_params = this.type_params(parts.node);
            let bases = parts.node.child("extends_type_clause").into_iter().flat_map(Node::children);
            this.out[shape].extends = bases.map(|base| this.ty_as(base, TypeRole::Extends)).collect();
            parts.body.into_iter().for_each(|body| this.type_members(body, shape, true));
        });
        self.describe(decl, parts);
        decl
    }

    pub(super) fn type_alias(&mut self, parts: Parts<'_>) -> DeclId {
        let decl = self.named_item(parts, DeclKind::Alias, ItemKind::TypeAlias);
        let value = parts.node.field("value");
        let cx = Context { scope: self.block().scope, ..self.inside(decl) };
        self.within(cx, |this| {
            this.out[decl].type_params = this.type_params(parts.node);
            if let Some(value) = value {
                this.holder = Some((value.index, decl));
                this.out[decl].annotation = Some(this.annotation(value, TypeRole::Alias));
            }
        });
        self.describe(decl, Parts { body: value, ..parts });
        decl
    }

    pub(super) fn enumeration(&mut self, parts: Parts<'_>) -> DeclId {
        let decl = self.named_item(parts, DeclKind::Enum, ItemKind::Enum);
        let shape = self.shape_of(decl);
        let cx = Context { scope: self.block().scope, ..self.inside(decl) };
        self.within(cx, |this| {
            for member in parts.body.into_iter().flat_map(Node::children) {
                let name = member.field("name").unwrap_or(member);
                let variant = this.add_member(shape, name, DeclKind::Property, Role::Variant);
                this.out[variant].is_static = true;
                this.bind(this.cx.scope, variant);
                this.out[variant].init =
                    member.field("value").map(|value| this.expr(value, Slot::Init(variant)));
                this.describe(variant, Parts::of(member, member));
            }
        });
        self.describe(decl, parts);
        decl
    }

    /// The members of a declaration, which it gets when first asked.
    pub(super) fn shape_of(&mut self, decl: DeclId) -> ShapeId {
        let shape = self.out[decl].shape.unwrap_or_else(|| self.out.add(Shape::default()));
        *self.out[decl].shape.insert(shape)
    }

    /// The declaration whose whole value `node` is.
    pub(super) fn take_holder(&mut self, node: Node<'_>) -> Option<DeclId> {
        self.holder.take_if(|(index, _)| *index == node.index).map(|(_, decl)| decl)
    }

    fn bind_own_name(&mut self, name: Node<'_>, decl: DeclId) {
        let outer_name = std::mem::replace(&mut self.out[decl].name, name.text().into());
        self.bind(self.cx.scope, decl);
        self.out[decl].name = outer_name;
        self.out.labels.push((decl, name.text().into()));
    }

    fn class_contents(&mut self, node: Node<'_>, decl: DeclId) {
        self.decorators(node, decl);
        let shape = self.shape_of(decl);
        let cx = Context { scope: self.block().scope, ..self.inside(decl) };
        self.within(cx, |this| {
            this.out[decl].type_params = this.type_params(node);
            for clause in node.child("class_heritage").into_iter().flat_map(Node::children) {
                if let Some(base) = clause.field("value") {
                    let base = this.expr(base, Slot::Base);
                    this.out[shape].base = Some((base, this.type_args(clause)));
                } else {
                    let types = clause.children().map(|ty| this.ty_as(ty, TypeRole::Implements));
                    this.out[shape].implements = types.collect();
                }
            }
            node.field("body").into_iter().for_each(|body| this.class_members(body, decl));
        });
    }

    fn param(&mut self, func: FuncId, node: Node<'_>) {
        let pattern = node.field("pattern").unwrap_or(node);
        let role = if self.out[func].has_body { TypeRole::Annotation } else { self.cx.type_role };
        let annotation = node.field("type").map(|ty| self.annotation(ty, role));
        if pattern.is("this") {
            self.cx.this = annotation.map_or(Receiver::None, |annotation| Receiver::Typed(annotation.ty));
            return;
        }
        let is_rest = pattern.is("rest_pattern");
        let pattern = if is_rest { pattern.first().unwrap_or(pattern) } else { pattern };
        let default = node.field("value");
        let is_optional = node.is("optional_parameter") || default.is_some();
        let position = self.out[func].params.len() as u32;
        let is_named = pattern.first().is_none();
        let name = if is_named { pattern.text().to_owned() } else { position.to_string() };
        let decl =
            self.add_decl(&name, pattern.pos(), DeclKind::Param { func, is_rest, is_optional }, Role::None);
        (self.out[decl].annotation, self.out[decl].position) = (annotation, position);
        self.out[func].params.push(decl);
        self.decorators(node, decl);
        if is_named {
            self.bind(self.cx.scope, decl);
        } else {
            self.destructure(pattern, Binder { scope: self.cx.scope, role: Role::None }, |this, slot| {
                this.add_expr(ExprKind::Declared(decl), pattern.pos(), slot)
            });
        }
        if let Some(default) = default {
            let subject = self.add_expr(ExprKind::Declared(decl), pattern.pos(), Slot::Discarded);
            self.out[decl].init = Some(self.fallback(subject, default, Slot::Default(decl)));
        }
        let is_property = node.child("accessibility_modifier").is_some()
            || node.child("override_modifier").is_some()
            || node.has("readonly");
        if let Receiver::Instance(class) = self.cx.this
            && is_property
        {
            let shape = self.shape_of(class);
            let Decl { annotation, init, .. } = self.out[decl].clone();
            let cx = Context { parent: class, ..self.cx };
            let field =
                self.within(cx, |this| this.add_member(shape, pattern, DeclKind::Property, Role::Field));
            let property = &mut self.out[field];
            (property.annotation, property.init, property.is_reassigned) = (annotation, init, true);
            self.describe(field, Parts::of(node, node));
        }
    }
}
