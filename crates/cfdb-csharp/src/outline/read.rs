//! Makes one outline of all of a file's trees. What several of them have is known by its offset.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_extract::Lines;
use cfdb_extract::driver::Aside;
use smol_str::format_smolstr;

use super::members::{attribute, attributes, fields, flags, member, params, type_params};
use super::{
    CONSTRUCTOR, Flag, Flags, Member, MemberKind, Outline, Scope, TypeDecl, TypeKind, TypeName, Using, joined,
};
use crate::syntax::{Node, Source};

struct Reader<'s> {
    source: &'s Source,
    lines: Lines<'s>,
    outline: Outline,
    /// The scopes and the types, by the offsets of their names.
    numbers: BTreeMap<usize, usize>,
    /// The members and the directives that have been read.
    seen: BTreeSet<(usize, bool)>,
}

impl Outline {
    pub fn of(source: &Source) -> Self {
        let lines = Lines::new(&source.text);
        let outline = Self { scopes: vec![Scope::default()], lines: lines.count(), ..Self::default() };
        let mut reader = Reader { source, lines, outline, numbers: BTreeMap::new(), seen: BTreeSet::new() };
        // Top-level statements are the code of a class `Program`.
        if source.trees.iter().any(|tree| tree.root().has("global_statement")) {
            let flags =
                Flags::default().with(Flag::Implied, true).with(Flag::Partial, true).with(Flag::Public, true);
            let (key, at) = ("Program".into(), Aside(usize::MAX));
            reader.outline.types.push(TypeDecl {
                key,
                name: "Program".into(),
                flags,
                at,
                ..TypeDecl::default()
            });
        }
        source.trees.iter().for_each(|tree| reader.declarations(tree.root(), 0, None));
        reader.outline.types.iter_mut().for_each(finish);
        reader.outline
    }
}

pub(crate) fn type_kind(node: Node<'_>) -> Option<TypeKind> {
    Some(match node.kind() {
        "record_declaration" if node.has("struct") => TypeKind::Struct,
        "class_declaration" | "record_declaration" => TypeKind::Class,
        "struct_declaration" | "union_declaration" => TypeKind::Struct,
        "interface_declaration" => TypeKind::Interface,
        "enum_declaration" => TypeKind::Enum,
        "delegate_declaration" => TypeKind::Delegate,
        _ => return None,
    })
}

impl Reader<'_> {
    fn declarations(&mut self, holder: Node<'_>, scope: usize, owner: Option<usize>) {
        for node in holder.parts() {
            match (node.kind(), owner) {
                ("using_directive", _) => self.using(node, scope),
                ("global_attribute", _) => {
                    let all = node
                        .all("attribute")
                        .map(attribute)
                        .filter(|it| it.short_name() == "InternalsVisibleTo");
                    self.outline.friends.extend(all.map(|it| it.text.unwrap_or_else(|| "*".to_owned())));
                }
                ("namespace_declaration" | "file_scoped_namespace_declaration", _) => {
                    let inner = self.namespace(&TypeName::of_field(node, "name"), scope);
                    self.declarations(node.field("body").unwrap_or(node), inner, None);
                }
                ("field_declaration" | "event_field_declaration", Some(owner)) => {
                    fields(node).into_iter().for_each(|field| self.add_member(owner, field));
                }
                ("extension_declaration", Some(owner)) => self.extension(node, owner),
                ("enum_member_declaration", Some(owner)) => {
                    let Some(name) = node.field("name") else { continue };
                    let flags =
                        flags(node, &attributes(node)).with(Flag::Static, true).with(Flag::Public, true);
                    let (kind, at) = (MemberKind::Variant, Aside(name.start()));
                    self.add_member(
                        owner,
                        Member { name: name.name(), kind, flags, at, ..Member::default() },
                    );
                }
                _ => match (type_kind(node), owner.and_then(|owner| Some((owner, member(node)?)))) {
                    (Some(kind), _) => self.type_declaration(node, kind, scope, owner),
                    (_, Some((owner, member))) => self.add_member(owner, member),
                    _ => {}
                },
            }
        }
    }

    fn using(&mut self, node: Node<'_>, scope: usize) {
        let Some(target) = node.parts().last().filter(|_| self.seen.insert((node.start(), false))) else {
            return;
        };
        let using = Using {
            target: TypeName::of(target),
            alias: node.field("name").map(Node::name),
            is_static: node.has("static"),
            guard: self.source.guard_at(node.start()).clone(),
            at: Aside(node.start()),
        };
        let list = if node.has("global") {
            &mut self.outline.global_usings
        } else {
            &mut self.outline.scopes[scope].usings
        };
        list.push(using);
    }

    fn namespace(&mut self, name: &TypeName, mut scope: usize) -> usize {
        for (position, segment) in name.segments().iter().enumerate() {
            let (scopes, (line, col)) = (&mut self.outline.scopes, self.lines.place(*segment.at));
            let place = Aside((position + 1 == name.segments().len()).then_some((*segment.at, line, col)));
            scope = *self.numbers.entry(*segment.at).or_insert_with(|| {
                let namespace = joined(&scopes[scope].namespace, &segment.name);
                scopes.push(Scope { parent: Some(scope), namespace, usings: Vec::new(), place });
                scopes.len() - 1
            });
            // Trees with errors may disagree on what a name is.
            scope = scope.min(scopes.len() - 1);
        }
        scope
    }

    fn type_declaration(&mut self, node: Node<'_>, kind: TypeKind, scope: usize, owner: Option<usize>) {
        let Some(name) = node.field("name") else { return };
        let types = &mut self.outline.types;
        let index = *self.numbers.entry(name.start()).or_insert_with(|| {
            let (type_params, attributes) = (type_params(node), attributes(node));
            let container = owner.map_or(&self.outline.scopes[scope].namespace, |owner| &types[owner].key);
            let is_in_interface = owner.is_some_and(|owner| types[owner].kind == TypeKind::Interface);
            let flags = flags(node, &attributes)
                .with(Flag::Nested, owner.is_some())
                .with(Flag::Public, is_in_interface);
            types.push(TypeDecl {
                key: TypeDecl::key_of(container, &name.name(), type_params.len()),
                name: name.name(),
                kind,
                flags: flags.with(Flag::Record, node.is("record_declaration")),
                type_params,
                attributes,
                scope,
                guard: self.source.guard_at(name.start()).clone(),
                at: Aside(name.start()),
                ..TypeDecl::default()
            });
            types.len() - 1
        });
        let Some(decl) = types.get_mut(index) else { return };
        let bases =
            node.child("base_list").into_iter().flat_map(Node::parts).filter(|it| !it.is("argument_list"));
        let new = bases.filter(|base| kind != TypeKind::Enum && self.seen.insert((base.start(), false)));
        decl.bases.extend(new.map(TypeName::of));
        if let Some(list) = node.child("parameter_list") {
            self.implied_members(node, list, index);
        }
        node.field("body").into_iter().for_each(|body| self.declarations(body, scope, Some(index)));
    }

    /// A delegate's `Invoke`, a primary constructor, and a record's properties.
    fn implied_members(&mut self, node: Node<'_>, list: Node<'_>, owner: usize) {
        let (params, public) = (params(Some(list)), Flags::default().with(Flag::Public, true));
        for param in params.iter().filter(|_| node.is("record_declaration")) {
            let (name, ty, kind) = (param.name.clone(), param.ty.clone(), MemberKind::Field);
            let flags = public.with(Flag::Record, true);
            self.add_member(owner, Member { name, kind, flags, ty, at: param.at, ..Member::default() });
        }
        let (name, kind) = match node.kind() {
            "delegate_declaration" => ("Invoke", MemberKind::Method),
            _ => (CONSTRUCTOR, MemberKind::Constructor),
        };
        let (flags, ty, at) =
            (public.with(Flag::Implied, true), TypeName::of_field(node, "type"), Aside(list.start()));
        self.add_member(
            owner,
            Member { name: name.into(), kind, flags, ty, params, at, ..Member::default() },
        );
    }

    /// The members of an `extension` block are static ones that take the receiver first.
    fn extension(&mut self, node: Node<'_>, owner: usize) {
        let receiver = params(Some(node));
        for mut member in node.child("extension_body").into_iter().flat_map(Node::parts).filter_map(member) {
            member.type_params.splice(0..0, type_params(node));
            if !member.flags.has(Flag::Static) {
                member.params.splice(0..0, receiver.iter().cloned());
                member.flags = member.flags.with(Flag::Extension, true).with(Flag::Static, true);
            }
            self.add_member(owner, member);
        }
    }

    fn add_member(&mut self, owner: usize, mut member: Member) {
        if !self.seen.insert((*member.at, true)) {
            return;
        }
        let decl = &mut self.outline.types[owner];
        let is_in_interface = decl.kind == TypeKind::Interface;
        let is_slot = is_in_interface && !member.flags.has(Flag::Static);
        member.flags = member.flags.with(Flag::Public, is_in_interface).with(Flag::Virtual, is_slot);
        let may_run_code = member.interface.is_some()
            || member.flags.any(&[
                Flag::HasBody,
                Flag::Virtual,
                Flag::Abstract,
                Flag::Override,
                Flag::Partial,
            ]);
        if matches!(member.kind, MemberKind::Property | MemberKind::Field) {
            member.kind = if may_run_code { MemberKind::Property } else { MemberKind::Field };
        }
        let guard = self.source.guard_at(*member.at);
        member.guard = guard.clone().filter(|_| *guard != decl.guard);
        decl.flags = decl.flags.with(Flag::Extension, member.flags.has(Flag::Extension));
        decl.members.0.push(member);
    }
}

/// Sorts the members, and gives each its key: its name, and for a later overload its parameters too.
fn finish(decl: &mut TypeDecl) {
    let members = &mut decl.members.0;
    // A record may declare a property in the place of the one that its parameter would give.
    let declared = BTreeSet::from_iter(
        members.iter().filter(|it| !it.flags.has(Flag::Record)).map(|it| it.name.clone()),
    );
    members.retain(|member| !member.flags.has(Flag::Record) || !declared.contains(&member.name));
    members.sort_by(|a, b| (&a.name, *a.at).cmp(&(&b.name, *b.at)));
    let mut taken = BTreeSet::new();
    for member in members {
        let types = || Vec::from_iter(member.params.iter().map(|param| param.ty.to_string())).join(",");
        let later = (0..).map(|twin| format_smolstr!("{}({}){twin}", member.name, types()));
        let free = std::iter::once(member.name.clone()).chain(later).find(|key| taken.insert(key.clone()));
        member.key = free.unwrap_or_default();
    }
}
