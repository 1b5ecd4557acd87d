//! The definitions of types, as one pass sees them.

use std::rc::Rc;

use cfdb_core::Id;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::Binder;
use super::hierarchy::Supertypes;
use super::members::Signature;
use super::scopes::{Imported, Scoped};
use super::ty::{ParamId, Ty, TypeId};
use crate::library::{Entry, LIBRARY, SKETCHES, split_key};
use crate::outline::{Flag, KEYWORDS, Member, Outline, TypeDecl, TypeKind, TypeParam};
use crate::project::{File, Lookup};
use crate::syntax::Guard;

/// A scope, as the address of its outline, its project and its number.
pub(super) type ScopeKey = (*const Outline, Option<usize>, usize);
/// What a name means in a scope, and the conditional declarations that were met on the way.
type Resolved<'a> = (Option<Scoped>, Vec<&'a Guard>);
/// The members of one name, each with the number of its part.
pub(super) type Namesakes<'a> = Rc<[(usize, &'a Member)]>;

/// What a pass has worked out so far.
#[derive(Default)]
pub(super) struct Types<'a> {
    pub definitions: Vec<Definition<'a>>,
    /// Each with the place of its constraints.
    pub params: Vec<(&'a TypeParam, Place<'a>)>,
    by_decl: FxHashMap<*const TypeDecl, TypeId>,
    by_key: FxHashMap<&'static str, Option<TypeId>>,
    pub names: FxHashMap<(ScopeKey, SmolStr, usize), Resolved<'a>>,
    pub imports: FxHashMap<ScopeKey, Rc<[Imported<'a>]>>,
    pub members: FxHashMap<(TypeId, Option<SmolStr>), Namesakes<'a>>,
    pub signatures: FxHashMap<*const Member, Rc<Signature>>,
    /// The items of outside members that have been entered in the facts.
    pub entered: FxHashMap<*const Member, Id>,
    /// The offsets of the file's own directives that a name was found through.
    pub used_usings: FxHashSet<usize>,
}

pub(super) struct Definition<'a> {
    /// There are several for a partial type.
    pub parts: Vec<Part<'a>>,
    pub outer: Option<TypeId>,
    /// Those of the types around it first.
    pub params: Rc<[ParamId]>,
    /// Itself, as its own code sees it.
    pub this: Ty,
    pub classes: Option<Rc<Supertypes>>,
    pub interfaces: Option<Rc<Supertypes>>,
    /// The item of an outside type, once that has been entered in the facts.
    pub entered: Option<Id>,
}

#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub decl: &'a TypeDecl,
    outline: &'a Outline,
    /// Both are `None` outside the workspace.
    pub project: Option<usize>,
    pub id: Option<Id>,
}

/// Where a name is written.
#[derive(Clone)]
pub(crate) struct Place<'a> {
    pub(super) outline: &'a Outline,
    pub(super) project: Option<usize>,
    pub(super) scope: usize,
    pub(super) ty: Option<TypeId>,
    /// The type parameters in scope that are not those of `ty`, innermost last.
    pub(super) params: Rc<[ParamId]>,
    /// A `using` does not see the others of its scope.
    pub(super) is_in_using: bool,
}

impl<'a> Place<'a> {
    pub(super) fn at_top(outline: &'a Outline, project: Option<usize>) -> Self {
        Self { outline, project, scope: 0, ty: None, params: Rc::new([]), is_in_using: false }
    }
}

impl<'a> Part<'a> {
    fn own(file: &'a File, index: usize, project: usize) -> Self {
        Self {
            decl: &file.outline.types[index],
            outline: &file.outline,
            project: Some(project),
            id: Some(file.ids[index]),
        }
    }

    /// The library names no type by a path, so any outline will do for it.
    fn outside(decl: &'a TypeDecl) -> Self {
        Self { decl, outline: &SKETCHES, project: None, id: None }
    }

    pub fn place(&self, ty: Option<TypeId>) -> Place<'a> {
        Place { scope: self.decl.scope, ty, ..Place::at_top(self.outline, self.project) }
    }

    pub fn is_sketch(&self) -> bool {
        SKETCHES.types.as_ptr_range().contains(&std::ptr::from_ref(self.decl))
    }
}

impl<'a> Binder<'a> {
    pub(super) fn definition(&self, id: TypeId) -> &Definition<'a> {
        &self.types.definitions[id.0]
    }

    pub fn decl_of(&self, ty: &Ty) -> Option<&'a TypeDecl> {
        ty.id().map(|id| self.definition(id).parts[0].decl)
    }

    /// The declarations of all its parts, each with the place of its attributes.
    pub fn parts_of(&self, ty: &Ty) -> Vec<(&'a TypeDecl, Place<'a>)> {
        let parts = ty.id().into_iter().flat_map(|id| &self.definition(id).parts);
        parts.map(|part| (part.decl, part.place(ty.id()))).collect()
    }

    /// `""` for a type that has no declaration.
    pub fn key_of(&self, ty: &Ty) -> &'a str {
        self.decl_of(ty).map_or("", |decl| &decl.key)
    }

    pub(super) fn kind_of(&self, ty: &Ty) -> Option<TypeKind> {
        self.decl_of(ty).map(|decl| decl.kind)
    }

    /// The item of a type of the workspace.
    pub fn item_of(&self, ty: &Ty) -> Option<Id> {
        self.definition(ty.id()?).parts[0].id
    }

    /// The classes of the project that start it, by the names that templates give them.
    pub fn programs(&self) -> Vec<Id> {
        let named = ["Program", "Startup"].into_iter().flat_map(|name| {
            self.input.reads.look_up(Lookup::Type(name.into()));
            self.input.workspace.types_named(name)
        });
        named
            .filter(|(file, _)| file.projects.contains(&self.pass.project))
            .map(|(file, index)| file.ids[index])
            .collect()
    }

    /// The type that the walk is in.
    pub fn this(&self) -> Ty {
        self.place.ty.map(|id| self.definition(id).this.clone()).unwrap_or_default()
    }

    /// A type of the library, by its key.
    pub(super) fn known(&mut self, key: &'static str, args: &[Ty]) -> Ty {
        let id = self.types.by_key.get(key).copied().unwrap_or_else(|| {
            let id = LIBRARY.of_key(key).map(|entry| self.library_type(entry));
            self.types.by_key.insert(key, id);
            id
        });
        match id {
            Some(id) if args.is_empty() => self.definition(id).this.clone(),
            Some(id) => Ty::Named(id, args.into()),
            None => Ty::Unknown,
        }
    }

    pub(super) fn keyword_type(&mut self, keyword: &str) -> Ty {
        KEYWORDS.iter().find(|it| it.0 == keyword).map(|it| self.known(it.1, &[])).unwrap_or_default()
    }

    pub(super) fn library_type(&mut self, entry: &'static Entry) -> TypeId {
        let known = self.types.by_decl.get(&std::ptr::from_ref(entry.decl())).copied();
        known.unwrap_or_else(|| self.define(vec![Part::outside(entry.decl())]))
    }

    /// The type that one of the bound file's declarations is a part of.
    pub(super) fn declared_type(&mut self, index: usize) -> TypeId {
        let (own, place) = (Part::own(self.input.file, index, self.pass.project), self.place.clone());
        // That its own declaration is conditional makes no name in it mean something else.
        let wishes = std::mem::take(&mut self.wishes);
        let found = self.find_type(&place, own.decl.container(), &own.decl.name, own.decl.type_params.len());
        self.wishes = wishes;
        let has_it = |id: &TypeId| self.definition(*id).parts.iter().any(|part| part.id == own.id);
        found.filter(has_it).unwrap_or_else(|| self.define(vec![own]))
    }

    /// The workspace's own types win over the library's, and a project's over those of its references.
    pub(super) fn find_type(
        &mut self,
        from: &Place<'a>,
        container: &str,
        name: &str,
        arity: usize,
    ) -> Option<TypeId> {
        let is_it = |decl: &TypeDecl| decl.type_params.len() == arity && decl.container() == container;
        let (workspace, mut parts) = (self.input.workspace, Vec::new());
        if let Some(project) = from.project {
            self.input.reads.look_up(Lookup::Type(name.into()));
            for (file, index) in
                workspace.types_named(name).filter(|(file, index)| is_it(&file.outline.types[*index]))
            {
                let visible =
                    file.projects.iter().filter(|it| workspace.projects[project].visible.contains(it));
                let home = visible.min_by_key(|&&home| home != project);
                let Some(part) = home.map(|&home| Part::own(file, index, home)) else { continue };
                let is_hidden =
                    part.decl.flags.has(Flag::FileLocal) && !std::ptr::eq(part.outline, from.outline);
                if !is_hidden && self.is_compiled(&part.decl.guard) {
                    parts.push(part);
                }
            }
        }
        let is_open_to = |part: &&Part<'a>| {
            let mut kin = parts.iter().filter(|other| other.project == part.project);
            part.decl.flags.has(Flag::Nested)
                || self.is_friend(from.project, part.project)
                || kin.any(|it| it.decl.flags.has(Flag::Public))
        };
        let rank =
            |part: &&Part<'a>| (part.project != from.project, !std::ptr::eq(part.outline, from.outline));
        if let Some(&first) = parts.iter().filter(is_open_to).min_by_key(rank) {
            let is_partial = |part: &Part<'a>| part.decl.flags.has(Flag::Partial);
            parts.retain(|part| {
                part.id == first.id || part.project == first.project && is_partial(part) && is_partial(&first)
            });
            parts.sort_by_key(|part| !part.decl.flags.has(Flag::Implied));
            return Some(self.define(parts));
        }
        if let Some(entry) = LIBRARY.find(container, name, arity) {
            return Some(self.library_type(entry));
        }
        let sketch = SKETCHES.types.iter().find(|decl| decl.name == name && is_it(decl))?;
        Some(self.define(vec![Part::outside(sketch)]))
    }

    /// Whether the code of one project can name what is `internal` to another.
    pub(super) fn is_friend(&self, from: Option<usize>, home: Option<usize>) -> bool {
        let (Some(from), Some(home), true) = (from, home, from != home) else { return from == home };
        let (from, home) = (&self.input.workspace.projects[from], &self.input.workspace.projects[home]);
        let names_it =
            |friend: &String| friend.contains(['*', '$']) || friend.split(',').next() == Some(&from.assembly);
        from.path.is_empty() || from.path == home.path || home.friends.iter().any(names_it)
    }

    /// Numbers type parameters, and gives the place in which they are in scope.
    pub(super) fn declare_type_params(
        &mut self,
        params: Vec<&'a TypeParam>,
        around: &Place<'a>,
    ) -> (Vec<ParamId>, Place<'a>) {
        let ids = Vec::from_iter((self.types.params.len()..).take(params.len()).map(ParamId));
        let place = Place { params: around.params.iter().chain(&ids).copied().collect(), ..around.clone() };
        self.types.params.extend(params.into_iter().map(|param| (param, place.clone())));
        (ids, place)
    }

    fn define(&mut self, parts: Vec<Part<'a>>) -> TypeId {
        let decl = parts[0].decl;
        if let Some(&id) = self.types.by_decl.get(&std::ptr::from_ref(decl)) {
            return id;
        }
        let (container, name, arity) = split_key(decl.container());
        let outer = decl
            .flags
            .has(Flag::Nested)
            .then(|| self.find_type(&parts[0].place(None), container, name, arity))
            .flatten();
        let id = TypeId(self.types.definitions.len());
        let is_constrained =
            |part: &&Part<'a>| part.decl.type_params.iter().any(|it| !it.constraints.is_empty());
        let part = parts.iter().find(is_constrained).unwrap_or(&parts[0]);
        let (own, _) =
            self.declare_type_params(part.decl.type_params.iter().collect(), &part.place(Some(id)));
        let around = outer.into_iter().flat_map(|outer| self.definition(outer).params.iter().copied());
        let params: Rc<[ParamId]> = around.chain(own).collect();
        let this = Ty::Named(id, params.iter().map(|&param| Ty::Param(param)).collect());
        self.types.by_decl.insert(decl, id);
        self.types.definitions.push(Definition {
            parts,
            outer,
            params,
            this,
            classes: None,
            interfaces: None,
            entered: None,
        });
        id
    }
}
