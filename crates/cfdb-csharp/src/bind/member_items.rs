//! The members that the bound file declares, as items, fields and variants.

use cfdb_core::schema::{CallKind, ItemKind};
use cfdb_core::{EdgeLabel as E, Label as L, key};

use super::items::{Declared, visibility};
use super::members::Found;
use super::ty::Ty;
use super::type_items::Owner;
use super::{Binder, Value};
use crate::outline::{self, Flag, INDEXER, Member, MemberKind, TypeName};
use crate::syntax::Node;

impl<'a> Binder<'a> {
    pub(super) fn member_declaration(&mut self, node: Node<'a>, owner: Owner<'a>) {
        if node.is("extension_declaration") {
            self.extension_header(node);
            let members = node.child("extension_body").into_iter().flat_map(Node::parts);
            return members.for_each(|member| self.member_declaration(member, owner));
        }
        if !self.starts_member(node) {
            return;
        }
        let declared_at = |name: &str, at: usize| {
            owner.decl.members_named(Some(name)).iter().find(|member| *member.at == at)
        };
        if let Some(variables) = node.child("variable_declaration") {
            for (nth, declarator) in variables.all("variable_declarator").enumerate() {
                let Some(member) =
                    declarator.field("name").and_then(|name| declared_at(&name.name(), name.start()))
                else {
                    continue;
                };
                self.data_member(member, owner, node, declarator.after("="), nth == 0);
            }
            return;
        }
        let named = outline::member(node)
            .map(|it| (it.name, *it.at))
            .or(node.field("name").map(|name| (name.name(), name.start())));
        match named.and_then(|(name, at)| declared_at(&name, at)) {
            Some(member) if matches!(member.kind, MemberKind::Field | MemberKind::Variant) => {
                self.data_member(member, owner, node, node.field("value"), true);
            }
            Some(member) => self.method(member, owner, node),
            None => {}
        }
    }

    /// A member of the declaration that is being walked, whatever another part declares.
    pub(super) fn own_member(&mut self, owner: Owner<'a>, member: &'a Member) -> Found<'a> {
        let signature = self.signature(member, &self.place.clone());
        Found {
            member,
            owner: Some(owner.id),
            holder: Some(self.host.id),
            declared: signature.clone(),
            signature,
        }
    }

    /// Adds the node of what holds a value and is no item.
    pub(super) fn field(&mut self, found: &Found<'a>, owner: Owner<'a>, node: Option<Node<'a>>) {
        let (member, Some(id)) = (found.member, found.id()) else { return };
        let is_earlier = |other: &&Member| other.kind == member.kind && *other.at < *member.at;
        let (position, name) =
            (owner.decl.members.iter().filter(is_earlier).count(), (member.name.as_str(), *member.at));
        let doc = node
            .and_then(|node| self.input.source.documentation(node.start()))
            .map(|(_, text)| text)
            .unwrap_or_default();
        if member.kind == MemberKind::Variant {
            let fact = self.part_node(L::VARIANT, id, name, position, &member.ty, &Ty::Unknown);
            self.out.attach(self.host.id, E::HAS_VARIANT, fact.and(key::DOC_TEXT, doc));
        } else {
            let fact = self.part_node(L::FIELD, id, name, position, &member.ty, &found.signature.result);
            let fact = fact
                .and(key::VISIBILITY, visibility(member.flags))
                .and(key::IS_OPTIONAL, matches!(member.ty, TypeName::Nullable(_)));
            self.out.attach(self.host.id, E::HAS_FIELD, fact.and(key::DOC_TEXT, doc));
        }
        self.note_data_member(found);
    }

    /// The code of a method, a constructor or a property.
    pub(super) fn member_code(&mut self, node: Node<'a>, result: &Ty, is_async: bool) {
        if let Some(initializer) = node.child("constructor_initializer") {
            let classes = self.classes(&self.this());
            let is_absent = !classes.absent.is_empty() && classes.all.len() == 2;
            let base = if is_absent { classes.absent.first() } else { classes.all.get(1) };
            let ty = if initializer.has("this") { self.this() } else { base.cloned().unwrap_or_default() };
            let at = initializer.parts().next().unwrap_or(initializer).start();
            self.construct(CallKind::Implicit, at, None, ty, initializer.child("argument_list"));
        }
        for accessor in node.field("accessors").into_iter().flat_map(Node::parts) {
            self.attributes(accessor, Some(self.host.id));
            self.scoped(|this| {
                if !accessor.has("get") && accessor.field("body").is_some() {
                    this.declare_param("value", accessor.start(), Value::of(result.clone()), None);
                }
                this.function_body(accessor.field("body"), result, false);
            });
        }
        let result = if matches!(node.kind(), "constructor_declaration" | "destructor_declaration") {
            self.keyword_type("void")
        } else {
            result.clone()
        };
        self.function_body(node.field("body").or(node.field("value")), &result, is_async);
    }

    fn method(&mut self, member: &'a Member, owner: Owner<'a>, node: Node<'a>) {
        let (found, holder) = (self.own_member(owner, member), self.host.id);
        let (Some(id), qname) = (found.id(), self.qname_of(&found)) else { return };
        let name = match (member.kind, member.name.as_str()) {
            (MemberKind::Constructor, _) => &owner.decl.name,
            (_, INDEXER) => "Item",
            (_, name) => name,
        };
        let first = ["body", "accessors", "value"].into_iter().find_map(|field| node.field(field));
        let first = node
            .child("constructor_initializer")
            .or(first)
            .filter(|_| member.flags.has(Flag::HasBody) || node.has("="));
        let declared = Declared {
            kind: ItemKind::Method,
            name,
            at: *member.at,
            node,
            body: first.map(|it| it.start()..node.end()),
            flags: member.flags,
        };
        // Here a member wins over a primary constructor's parameter.
        let primary = std::mem::take(&mut self.locals);
        self.out.link(holder, E::HAS_METHOD, id);
        self.in_item(id, qname, member.flags, |this| {
            let item = this.item(&declared).and(key::IS_CONSTRUCTOR, member.kind == MemberKind::Constructor);
            let item = this.link_dispatch(item, &found);
            if member.kind != MemberKind::Constructor
                && matches!(node.kind(), "constructor_declaration" | "destructor_declaration")
            {
                this.type_reference(*member.at, &owner.decl.name, &this.this(), "");
            }
            this.function(item, node, &found);
            this.note_method(&found, owner.decl);
        });
        self.locals = primary;
    }

    /// Several may share a declaration, whose type and attributes are then those of the first.
    fn data_member(
        &mut self,
        member: &'a Member,
        owner: Owner<'a>,
        node: Node<'a>,
        value: Option<Node<'a>>,
        is_first: bool,
    ) {
        let found = self.own_member(owner, member);
        let (Some(id), ty) = (found.id(), found.signature.result.clone()) else { return };
        let walk = |this: &mut Self| {
            if is_first {
                let accessors = node.field("accessors").into_iter().flat_map(Node::parts);
                accessors.chain([node]).for_each(|holder| this.attributes(holder, Some(id)));
                this.written_type(
                    node.child("variable_declaration").unwrap_or(node).field("type"),
                    "annotation",
                );
            }
            let lengths = node
                .child("variable_declaration")
                .into_iter()
                .flat_map(Node::parts)
                .filter(|it| it.start() == *member.at);
            lengths.for_each(|declarator| drop(this.arguments(declarator.child("bracketed_argument_list"))));
            value.map(|value| this.scoped(|this| this.expr(value, &ty)))
        };
        if !found.is_item() {
            self.field(&found, owner, Some(node));
            if let Some(value) = walk(self).filter(|_| member.kind == MemberKind::Field) {
                let object = self.body.other(*member.at);
                let target = self.body.member(*member.at, object, &member.name, Some(&[id]));
                self.body.assign(target, value.expr);
            }
            return;
        }
        let (holder, kind) = (
            self.host.id,
            if member.kind == MemberKind::Constant { ItemKind::Const } else { ItemKind::Static },
        );
        let declared = Declared {
            kind,
            name: &member.name,
            at: *member.at,
            node,
            body: value.map(Node::range),
            flags: member.flags,
        };
        // Its initializer runs when the type is first used.
        if kind == ItemKind::Static && value.is_some() {
            self.link_use(holder, id);
        }
        self.in_item(id, self.qname_of(&found), member.flags, |this| {
            let item = this.item(&declared).and(key::TYPE_NORMALIZED, this.text_of(&ty));
            this.add_item(item);
            this.link_types(id, E::TYPE_OF, &ty);
            walk(this);
        });
    }

    /// Its members declare its type parameters and its receiver again, as their own.
    fn extension_header(&mut self, node: Node<'a>) {
        let names = node
            .child("type_parameter_list")
            .into_iter()
            .flat_map(Node::parts)
            .filter_map(|it| it.field("name"));
        let first = node.child("extension_body").and_then(|body| body.parts().next());
        let decl = self.decl_of(&self.this());
        let member = decl
            .zip(first)
            .and_then(|(decl, first)| decl.members.iter().find(|it| first.range().contains(&it.at)));
        let outer = self.place.clone();
        self.place = self
            .declare_type_params(
                member.into_iter().flat_map(|it| &it.type_params).take(names.count()).collect(),
                &outer,
            )
            .1;
        self.type_parameters(node);
        for receiver in node.all("receiver_parameter") {
            self.attributes(receiver, None);
            self.written_type(receiver.field("type"), "annotation");
            receiver.field("name").into_iter().for_each(|name| self.body.local_name(&name.name()));
        }
        self.place = outer;
    }
}
