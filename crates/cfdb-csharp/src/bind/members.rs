//! Finds the members of a type by name, and the extension members that are in scope.

use std::rc::Rc;

use cfdb_core::Id;
use cfdb_extract::writer::Target;
use smol_str::SmolStr;

use super::scopes::{Imported, Scoped, scopes_around};
use super::ty::{Fit, ParamId, Ty, TypeId, all_same};
use super::types::Namesakes;
use super::{Binder, Place};
use crate::library::{LIBRARY, SKETCHES};
use crate::outline::{Flag, Member, MemberKind, TypeKind};
use crate::project::Lookup;

/// A member of a type with that type's arguments, or a local function.
#[derive(Clone)]
pub(crate) struct Found<'a> {
    pub member: &'a Member,
    pub(super) owner: Option<TypeId>,
    /// The item of the part that declares it, or of the local function; `None` outside the workspace.
    pub(super) holder: Option<Id>,
    pub(super) signature: Rc<Signature>,
    /// As it is declared, without the type's arguments.
    pub(super) declared: Rc<Signature>,
}

pub(super) struct Signature {
    pub type_params: Vec<ParamId>,
    pub params: Vec<Ty>,
    pub result: Ty,
}

impl Found<'_> {
    /// Its node, if it is the workspace's.
    pub fn id(&self) -> Option<Id> {
        let is_holder = self.owner.is_none() || self.member.flags.has(Flag::Implied);
        self.holder.map(|holder| if is_holder { holder } else { holder.child(&[&self.member.key]) })
    }

    /// Its type, or what it returns.
    pub fn result(&self) -> &Ty {
        &self.signature.result
    }

    pub(super) fn target(&self) -> Option<Target> {
        let (id, holder) = self.id().zip(self.holder)?;
        Some(Target { id, item: if self.is_item() { id } else { holder } })
    }

    /// It is no `Field` and no `Variant`.
    pub(super) fn is_item(&self) -> bool {
        match self.member.kind {
            MemberKind::Field => self.is_static(),
            kind => kind != MemberKind::Variant,
        }
    }

    pub(super) fn is_static(&self) -> bool {
        self.member.flags.has(Flag::Static)
    }

    pub(super) fn is_method(&self) -> bool {
        self.member.kind == MemberKind::Method
    }

    /// Whether one could override, implement or hide the other.
    pub fn has_signature_of(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.signature, &other.signature);
        let renamed = Vec::from_iter(own.type_params.iter().map(|&param| Ty::Param(param)));
        let params =
            Vec::from_iter(theirs.params.iter().map(|ty| ty.substituted(&theirs.type_params, &renamed)));
        // `T?` in an override does not say whether `T` is a struct.
        let is_loose = |ty: &Ty| matches!(ty.args(), [Ty::Param(param)] if own.type_params.contains(param));
        let is_same = |(a, b): (&Ty, &Ty)| {
            a.same(b) != Fit::No || is_loose(b) && all_same([a].into_iter(), b.args().iter()) != Fit::No
        };
        self.is_method() == other.is_method()
            && (own.type_params.len(), own.params.len()) == (theirs.type_params.len(), params.len())
            && self.member.params.iter().zip(&other.member.params).all(|(a, b)| a.passing == b.passing)
            && own.params.iter().zip(&params).all(is_same)
    }
}

impl<'a> Binder<'a> {
    /// What one type itself declares under a name, or under any.
    pub fn declared_in(&mut self, ty: &Ty, name: Option<&str>) -> Vec<Found<'a>> {
        let Some(id) = ty.id() else { return Vec::new() };
        let (namesakes, mut found) = (self.namesakes(id, name), Vec::new());
        for &(part, member) in namesakes.iter() {
            let implements = |other: &Member| {
                other.flags.has(Flag::HasBody)
                    && other.params.len() == member.params.len()
                    && other.name == member.name
            };
            let is_announced = member.flags.has(Flag::Partial)
                && !member.flags.has(Flag::HasBody)
                && namesakes.iter().any(|it| implements(it.1));
            if !is_announced && self.is_compiled(&member.guard) {
                found.push(self.member_of(ty, id, part, member));
            }
        }
        found
    }

    /// The members of a name that the code here can use, by the type that declares them, the most derived first.
    pub(super) fn levels(&mut self, ty: &Ty, name: &str) -> Vec<Vec<Found<'a>>> {
        let mut levels = Vec::new();
        for holder in &self.searched(ty).all {
            let mut level = self.declared_in(holder, Some(name));
            level.retain(|found| found.member.interface.is_none() && self.is_accessible(found));
            levels.extend((!level.is_empty()).then_some(level));
        }
        levels
    }

    /// The type of a property, or the result of a method without parameters, that the language looks for.
    pub(super) fn result_of(&mut self, ty: &Ty, name: &str) -> Option<Ty> {
        let mut all = self.levels(ty, name).into_iter().flatten();
        all.find(|found| found.member.params.iter().all(|it| it.is_optional))
            .map(|found| found.signature.result.clone())
    }

    /// The `Invoke` of a delegate, or of the delegate that an expression tree stands for.
    pub(super) fn invoked(&mut self, ty: &Ty) -> Option<Found<'a>> {
        let ty = ty
            .args()
            .first()
            .filter(|_| self.key_of(ty) == "System.Linq.Expressions.Expression`1")
            .unwrap_or(ty);
        (self.kind_of(ty) == Some(TypeKind::Delegate)).then(|| self.declared_in(ty, Some("Invoke")).pop())?
    }

    /// The extension members of a name, scope by scope from the innermost.
    pub(super) fn extensions(&mut self, name: &str) -> Vec<Vec<Found<'a>>> {
        self.input.reads.look_up(Lookup::Extensions(name.into()));
        let (place, mut scopes) = (self.place.clone(), Vec::new());
        for scope in scopes_around(&place) {
            let mut found = self.extensions_in(&place.outline.scopes[scope].namespace, name);
            for Imported { using, target, .. } in
                self.imports(&place, scope).iter().filter(|it| it.using.alias.is_none())
            {
                let offered = match target {
                    Scoped::Namespace(namespace) => self.extensions_in(namespace, name),
                    Scoped::Type(class) => self.extensions_of(class, name),
                };
                if !offered.is_empty() && self.takes(&place, using) {
                    let is_new =
                        |new: &Found<'a>| !found.iter().any(|it| std::ptr::eq(it.member, new.member));
                    found.append(&mut offered.into_iter().filter(is_new).collect());
                }
            }
            scopes.extend((!found.is_empty()).then_some(found));
        }
        scopes
    }

    pub(super) fn signature(&mut self, member: &'a Member, around: &Place<'a>) -> Rc<Signature> {
        if let Some(known) = self.types.signatures.get(&std::ptr::from_ref(member)) {
            return Rc::clone(known);
        }
        let (type_params, place) = self.declare_type_params(member.type_params.iter().collect(), around);
        let params = member.params.iter().map(|param| self.resolve(&param.ty, &place, None)).collect();
        let result = match (member.kind, around.ty) {
            (MemberKind::Constructor | MemberKind::Variant, Some(owner)) => {
                self.definition(owner).this.clone()
            }
            _ => self.resolve(&member.ty, &place, None),
        };
        Rc::clone(self.types.signatures.entry(member).or_insert(Rc::new(Signature {
            type_params,
            params,
            result,
        })))
    }

    pub fn qname_of(&self, found: &Found<'a>) -> String {
        match found.owner {
            Some(owner) => found.member.qname_in(&self.definition(owner).parts[0].decl.qname()),
            None => found.member.qname_in(&self.host.qname),
        }
    }

    /// The key of the type that declares a member.
    pub fn owner_key(&self, found: &Found<'a>) -> &'a str {
        found.owner.map_or("", |owner| &self.definition(owner).parts[0].decl.key)
    }

    fn member_of(&mut self, ty: &Ty, id: TypeId, part: usize, member: &'a Member) -> Found<'a> {
        let part = self.definition(id).parts[part];
        let known = self.types.signatures.get(&std::ptr::from_ref(member)).cloned();
        let declared = known.unwrap_or_else(|| self.signature(member, &part.place(Some(id))));
        let definition = self.definition(id);
        let signature = if ty.args() == definition.this.args() {
            Rc::clone(&declared)
        } else {
            let given = |it: &Ty| it.substituted(&definition.params, ty.args());
            let type_params = declared.type_params.clone();
            Rc::new(Signature {
                type_params,
                params: declared.params.iter().map(given).collect(),
                result: given(&declared.result),
            })
        };
        Found { member, owner: Some(id), holder: part.id, signature, declared }
    }

    fn namesakes(&mut self, id: TypeId, name: Option<&str>) -> Namesakes<'a> {
        let (parts, reads) = (&self.types.definitions[id.0].parts, self.input.reads);
        let found = self.types.members.entry((id, name.map(SmolStr::new))).or_insert_with(|| {
            if parts[0].id.is_some() {
                reads.look_up(Lookup::Members(parts[0].decl.name.clone(), name.map(SmolStr::new)));
            }
            let each = parts.iter().enumerate();
            each.flat_map(|(at, part)| part.decl.members_named(name).iter().map(move |member| (at, member)))
                .collect()
        });
        Rc::clone(found)
    }

    pub(super) fn is_accessible(&mut self, found: &Found<'a>) -> bool {
        let (flags, Some(owner)) = (found.member.flags, found.owner) else { return true };
        if flags.has(Flag::Public)
            || flags.has(Flag::Internal)
                && self.is_friend(self.place.project, self.definition(owner).parts[0].project)
        {
            return true;
        }
        let around = Vec::from_iter(std::iter::successors(self.place.ty, |&id| self.definition(id).outer));
        around.into_iter().any(|id| {
            id == owner
                || flags.has(Flag::Protected)
                    && self.seen_as(&self.definition(id).this.clone(), owner).is_some()
        })
    }

    fn extensions_in(&mut self, namespace: &str, name: &str) -> Vec<Found<'a>> {
        let (place, workspace) = (self.place.clone(), self.input.workspace);
        let library = LIBRARY.extending(namespace).map(|entry| entry.decl());
        let sketches = SKETCHES.types.iter().filter(|decl| decl.flags.has(Flag::Extension));
        let mut classes = Vec::new();
        for decl in workspace.extending(name).chain(sketches).filter(|decl| decl.container() == namespace) {
            classes
                .extend(self.find_type(&place, namespace, &decl.name, 0).filter(|id| !classes.contains(id)));
        }
        // A class of the workspace that has the name of one of the library's does not hide its extensions.
        for decl in library.filter(|decl| !decl.members_named(Some(name)).is_empty()) {
            classes.extend(self.find_type(&Place::at_top(&SKETCHES, None), namespace, &decl.name, 0));
        }
        classes
            .into_iter()
            .flat_map(|id| self.extensions_of(&self.definition(id).this.clone(), name))
            .collect()
    }

    fn extensions_of(&mut self, class: &Ty, name: &str) -> Vec<Found<'a>> {
        let mut all = self.declared_in(class, Some(name));
        all.retain(|found| found.member.flags.has(Flag::Extension) && self.is_accessible(found));
        all
    }
}
