//! The facts of a name's use: a reference, a call site, or an edge to a type.

use cfdb_core::schema::{CallKind, OperationKind};
use cfdb_core::{EdgeLabel as E, Id, Label as L, Layer, Node as Fact, key};
use cfdb_extract::nesting::Operation;
use cfdb_extract::writer::Target;

use super::Binder;
use super::members::Found;
use super::outside::{Extern, ExternKind};
use super::ty::{Ty, TypeId};
use crate::LANGUAGE;
use crate::outline::{Flag, MemberKind};
use crate::syntax::Node;

/// How many links of a chain a callee's path shows.
const MAX_LINKS: usize = 8;

/// What a name stands for.
#[derive(Default)]
pub(super) struct Meaning {
    pub targets: Vec<Target>,
    /// The value of `unbound`.
    cause: &'static str,
    sought: String,
}

impl Meaning {
    pub fn unbound(cause: &'static str, sought: &str) -> Self {
        Self { targets: Vec::new(), cause, sought: sought.to_owned() }
    }

    fn item(id: Id) -> Self {
        Self { targets: vec![Target { id, item: id }], ..Self::default() }
    }

    pub fn ids(&self) -> Vec<Id> {
        self.targets.iter().map(|target| target.id).collect()
    }

    fn describe(&self, node: Fact) -> Fact {
        if self.cause.is_empty() {
            node
        } else {
            node.and(key::UNBOUND, self.cause).and(key::SOUGHT, &self.sought)
        }
    }
}

impl<'a> Binder<'a> {
    pub(super) fn type_meaning(&mut self, ty: &Ty) -> Meaning {
        match ty {
            Ty::Named(id, _) => Meaning::item(self.enter_type(*id)),
            Ty::Absent(absent) if absent.is_supposed => self.supposed(&absent.path, ExternKind::Class),
            Ty::Absent(absent) => Meaning::unbound("name", &absent.path),
            _ => Meaning::default(),
        }
    }

    /// The overloads of an outside method are one item, apart from those that are obsolete.
    pub(super) fn member_meaning<'f>(&mut self, members: impl Iterator<Item = &'f Found<'a>>) -> Meaning
    where
        'a: 'f,
    {
        let mut meaning = Meaning::default();
        for found in members {
            let target = found.target().unwrap_or_else(|| {
                let id = self.enter_member(found);
                Target { id, item: id }
            });
            meaning
                .targets
                .extend((!meaning.targets.iter().any(|known| known.id == target.id)).then_some(target));
        }
        meaning
    }

    /// For a name that a type was not seen to have. With no type, the name stands alone.
    pub(super) fn missing_member(
        &mut self,
        owner: Option<&Ty>,
        name: &str,
        is_on_value: bool,
        is_called: bool,
    ) -> Meaning {
        let (cause, kind) = (
            if is_on_value { "member" } else { "name" },
            if is_called { ExternKind::Method } else { ExternKind::Unknown },
        );
        let searched = self.searched(&owner.cloned().unwrap_or_else(|| self.this()));
        let is_sketch = |ty: &&Ty| ty.id().is_some_and(|id| self.definition(id).parts[0].is_sketch());
        let sketched =
            searched.all.iter().find(is_sketch).filter(|_| owner.is_some()).and_then(|ty| self.decl_of(ty));
        match (owner, sketched) {
            (Some(Ty::Absent(absent)), _) if absent.is_supposed => {
                self.supposed(&format!("{}.{name}", absent.path), kind)
            }
            (Some(Ty::Absent(absent)), _) if absent.is_member => Meaning::unbound("member", ""),
            (Some(Ty::Absent(absent)), _) => Meaning::unbound(cause, &format!("{}.{name}", absent.path)),
            (_, Some(decl)) => self.supposed(&format!("{}.{name}", decl.qname()), kind),
            (Some(ty), _) if !is_on_value && !searched.is_open => Meaning::unbound(
                cause,
                &self.decl_of(ty).map(|decl| format!("{}.{name}", decl.qname())).unwrap_or_default(),
            ),
            _ => Meaning::unbound(cause, ""),
        }
    }

    /// A `CallSite` that is not added yet; `None` if the pass writes none for it.
    pub(super) fn site(
        &mut self,
        kind: CallKind,
        at: usize,
        name: &str,
        written: Option<Node<'_>>,
        meaning: &Meaning,
    ) -> Option<Fact> {
        self.writes(at, meaning).then(|| {
            let path = written.map_or_else(|| name.to_owned(), path_of);
            let node = self.occurrence(L::CALL_SITE, &[kind.as_str(), &path], at).and(key::KIND, kind);
            let node = node.and(key::CALLEE_NAME, name).and(key::CALLEE_PATH, path);
            meaning.describe(node.and(key::RESOLVER, if meaning.targets.is_empty() { "" } else { LANGUAGE }))
        })
    }

    pub(super) fn reference(&mut self, at: usize, name: &str, kind: &str, context: &str, meaning: &Meaning) {
        if self.body.wants(Layer::References) && self.writes(at, meaning) {
            let node =
                self.occurrence(L::REFERENCE, &[kind, name], at).and(key::KIND, kind).and(key::NAME, name);
            self.out.add_reference(
                self.host.id,
                meaning.describe(node.and(key::CONTEXT, context)),
                &meaning.targets,
                true,
            );
        }
    }

    /// Links a declaration to every type that is named inside its type.
    pub(super) fn link_types(&mut self, id: Id, label: E, ty: &Ty) {
        ty.holds(&mut |part| {
            if self.key_of(part) != "System.Void" {
                self.type_meaning(part).targets.iter().for_each(|target| self.out.link(id, label, target.id));
            }
            false
        });
    }

    /// For a cast, only the result's types are linked.
    pub(super) fn operation(
        &mut self,
        at: usize,
        kind: OperationKind,
        operator: &'static str,
        operands: &[&Ty],
        result: &Ty,
    ) {
        if !self.body.wants(Layer::Operations) {
            return;
        }
        let mut types = Vec::new();
        for ty in operands.iter().copied().filter(|_| kind != OperationKind::Cast).chain([result]) {
            // The base layer must not depend on this one, so only the outside types that it has count.
            ty.holds(&mut |part| {
                types.extend(
                    part.id().and_then(|id| self.definition(id).parts[0].id.or(self.definition(id).entered)),
                );
                false
            });
        }
        let (operand_types, result_type) =
            (operands.iter().map(|ty| self.text_of(ty)).collect(), self.text_of(result));
        self.body
            .operation(at, Operation { operator, operand_types, result_type, types, ..Operation::new(kind) });
    }

    /// The item of a type. One from outside is entered in the base layer.
    pub(super) fn enter_type(&mut self, id: TypeId) -> Id {
        let definition = self.definition(id);
        if let Some(known) = definition.parts[0].id.or(definition.entered) {
            return known;
        }
        let decl = definition.parts[0].decl;
        let item =
            self.outside_item(id, decl.qname(), ExternKind::of(decl.kind), decl.flags.has(Flag::Obsolete));
        *self.types.definitions[id.0].entered.insert(self.output.outside.enter(item))
    }

    pub(super) fn enter_member(&mut self, found: &Found<'a>) -> Id {
        if let Some(known) =
            found.id().or_else(|| self.types.entered.get(&std::ptr::from_ref(found.member)).copied())
        {
            return known;
        }
        let (Some(owner), is_obsolete) = (found.owner, found.member.flags.has(Flag::Obsolete)) else {
            return self.host.id;
        };
        let kind = match found.member.kind {
            MemberKind::Constructor if !is_obsolete => return self.enter_type(owner),
            MemberKind::Constructor => ExternKind::Class,
            MemberKind::Method | MemberKind::Property => ExternKind::Method,
            MemberKind::Field => ExternKind::Static,
            MemberKind::Constant | MemberKind::Variant => ExternKind::Const,
        };
        let has_self =
            kind == ExternKind::Method && (!found.is_static() || found.member.flags.has(Flag::Extension));
        let id = self
            .output
            .outside
            .enter(Extern { has_self, ..self.outside_item(owner, self.qname_of(found), kind, is_obsolete) });
        *self.types.entered.entry(found.member).or_insert(id)
    }

    fn outside_item(&self, owner: TypeId, qname: String, kind: ExternKind, is_deprecated: bool) -> Extern {
        let outermost =
            std::iter::successors(Some(owner), |&id| self.definition(id).outer).last().unwrap_or(owner);
        let part = self.definition(outermost).parts[0];
        Extern {
            is_declared: !part.is_sketch(),
            kind,
            has_self: false,
            namespace: part.decl.container().to_owned(),
            qname,
            is_deprecated,
        }
    }

    fn supposed(&mut self, qname: &str, kind: ExternKind) -> Meaning {
        let meaning = Meaning::unbound("supposed", qname);
        if !self.writes(self.wishes.at, &meaning) {
            return meaning;
        }
        let id = self.output.outside.enter(Extern::supposed(qname, kind));
        Meaning { targets: vec![Target { id, item: id }], ..meaning }
    }

    /// A further pass adds only what it is sure of, since its configuration may be one that nobody builds.
    fn writes(&self, at: usize, meaning: &Meaning) -> bool {
        let is_compiled =
            || self.input.source.guard_at(at).as_ref().is_none_or(|it| self.pass.symbols.holds(it));
        let is_sure = meaning.cause.is_empty() && meaning.targets.len() == 1;
        !self.is_quiet && (!self.pass.is_further || is_sure && is_compiled())
    }
}

/// The names of a callee, without the arguments on the way.
pub(super) fn path_of(callee: Node<'_>) -> String {
    let (mut pieces, mut next) = (Vec::new(), Some(callee));
    while let Some(node) = next.map(Node::bare).filter(|_| pieces.len() < MAX_LINKS) {
        let name =
            || node.field("name").map(|name| name.parts().next().unwrap_or(name).text()).unwrap_or_default();
        next = node.parts().next();
        match node.kind() {
            "member_access_expression" | "qualified_name" => pieces.push([".", name()]),
            "invocation_expression" => pieces.push(["()", ""]),
            "element_access_expression" => pieces.push(["[]", ""]),
            "generic_name"
            | "postfix_unary_expression"
            | "object_creation_expression"
            | "await_expression" => {}
            "member_binding_expression" | "alias_qualified_name" => {
                pieces.push([if node.is("alias_qualified_name") { "" } else { "?." }, name()]);
                break;
            }
            kind => {
                pieces.extend(
                    matches!(kind, "identifier" | "predefined_type" | "this" | "base")
                        .then(|| [node.text(), ""]),
                );
                break;
            }
        }
    }
    pieces.into_iter().rev().flatten().collect()
}
