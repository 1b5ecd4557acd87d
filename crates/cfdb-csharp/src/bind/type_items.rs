//! The types that the bound file declares, as items.

use std::rc::Rc;

use cfdb_core::schema::{CallKind, ItemKind};
use cfdb_core::{EdgeLabel as E, key};
use cfdb_extract::Fingerprint;

use super::items::Declared;
use super::outside::ExternKind;
use super::ty::{Ty, TypeId};
use super::{Binder, Place};
use crate::outline::{Flag, MemberKind, TypeDecl, TypeKind, TypeName, params, type_kind};
use crate::syntax::Node;

/// The declaration whose members are being walked.
#[derive(Clone, Copy)]
pub(super) struct Owner<'a> {
    pub decl: &'a TypeDecl,
    pub id: TypeId,
}

impl<'a> Binder<'a> {
    pub(super) fn type_declaration(&mut self, node: Node<'a>) {
        let (file, at) = (self.input.file, node.field("name").map(Node::start));
        let Some(index) = file.outline.types.iter().position(|decl| Some(*decl.at) == at) else { return };
        let (decl, item) = (&file.outline.types[index], file.ids[index]);
        self.starts_member(node);
        let (id, locals) = (self.declared_type(index), std::mem::take(&mut self.locals));
        let flags = decl.flags.with(Flag::Internal, !decl.flags.any(&[Flag::Nested, Flag::FileLocal]));
        self.in_item(item, decl.qname(), flags, |this| {
            this.place = Place { ty: Some(id), scope: decl.scope, params: Rc::new([]), ..this.place.clone() };
            let kind = ExternKind::of(decl.kind).item_kind();
            let declared = Declared {
                kind,
                name: &decl.name,
                at: *decl.at,
                node,
                body: node.field("body").map(Node::range),
                flags,
            };
            this.type_item(&declared, Owner { decl, id }, node);
            for member in node.field("body").into_iter().flat_map(Node::parts) {
                if type_kind(member).is_some() {
                    this.type_declaration(member)
                } else {
                    this.member_declaration(member, Owner { decl, id })
                }
            }
        });
        self.locals = locals;
    }

    fn type_item(&mut self, declared: &Declared<'_>, owner: Owner<'a>, node: Node<'a>) {
        let (item, list) = (self.host.id, node.child("parameter_list"));
        let fact = self.item(declared).and(key::BODY_HASH, self.data_hash(owner.decl, node));
        self.attributes(node, Some(item));
        self.type_parameters(node);
        // A primary constructor's parameters stay in scope for the initializers.
        let primary = params(list);
        self.parameters(list, &primary, &[], Some(item));
        if declared.kind == ItemKind::TypeAlias {
            let result = self.written_type(node.field("type"), "return_type");
            self.add_function(fact, &primary, &result);
        } else {
            self.add_item(fact);
        }
        for property in owner
            .decl
            .members
            .iter()
            .filter(|it| it.flags.has(Flag::Record) && primary.iter().any(|param| *param.at == *it.at))
        {
            let found = self.own_member(owner, property);
            self.field(&found, owner, None);
        }
        self.base_list(node, owner);
        // Whoever names a partial type names its first part.
        let first = self.definition(owner.id).parts[0].id;
        first.into_iter().for_each(|first| self.link_use(first, item));
        self.link_inherited_implementations();
        self.note_type(owner.decl);
    }

    fn base_list(&mut self, node: Node<'a>, owner: Owner<'a>) {
        let (place, mut last) = (self.header_place(owner.id, self.place.clone()), Ty::Unknown);
        for part in node.child("base_list").into_iter().flat_map(Node::parts) {
            if !part.is("argument_list") {
                let name = TypeName::of(part);
                last = self.resolve(&name, &place, None);
                let is_implemented = self.is_interface(&last) && owner.decl.kind != TypeKind::Interface;
                self.resolve(&name, &place, Some(if is_implemented { "implements" } else { "extends" }));
                for base in
                    self.type_meaning(&last).ids().into_iter().filter(|_| owner.decl.kind != TypeKind::Enum)
                {
                    self.out.link(
                        self.host.id,
                        if is_implemented { E::IMPLEMENTS } else { E::SUPERTRAIT },
                        base,
                    );
                }
            }
            if let Some(list) = Some(part).filter(|it| it.is("argument_list")).or(part.child("argument_list"))
            {
                self.construct(CallKind::Implicit, list.start(), None, last.clone(), Some(list));
            }
        }
    }

    /// A hash of the part of a type's body that is in no other item, so that an edit of a method does not change its type.
    fn data_hash(&self, decl: &TypeDecl, node: Node<'a>) -> String {
        let mut offsets = Vec::from_iter(
            decl.members
                .iter()
                .filter(|it| matches!(it.kind, MemberKind::Field | MemberKind::Variant))
                .map(|it| *it.at),
        );
        offsets.sort();
        let bodies = self
            .input
            .source
            .trees
            .iter()
            .filter_map(|tree| declaration_at(tree.root(), *decl.at).or(Some(node))?.field("body"));
        let holds_data = |member: &Node<'a>| {
            offsets
                .get(offsets.partition_point(|&at| at < member.start()))
                .is_some_and(|&at| at < member.end())
        };
        let mut spans = Vec::from_iter(bodies.flat_map(Node::parts).filter(holds_data).map(Node::range));
        spans.sort_by_key(|span| span.start);
        spans.dedup_by_key(|span| span.start);
        let mut code = Fingerprint::default();
        spans.into_iter().for_each(|span| self.input.source.add_tokens(span, &mut code));
        code.hash()
    }
}

/// The declaration whose name is at an offset.
fn declaration_at(root: Node<'_>, at: usize) -> Option<Node<'_>> {
    let mut around =
        std::iter::successors(Some(root), |node| node.parts().find(|part| part.range().contains(&at)));
    around.find(|node| node.field("name").is_some_and(|name| name.start() == at))
}
