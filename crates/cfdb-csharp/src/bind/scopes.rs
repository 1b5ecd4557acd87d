//! What a name means as a type or a namespace: in the types around it, their namespaces, and what those import.

use std::rc::Rc;

use smol_str::SmolStr;

use super::ty::{Absent, Ty};
use super::types::ScopeKey;
use super::{Binder, Place};
use crate::library::{LIBRARY, SKETCHES};
use crate::outline::{Flag, Using, joined};
use crate::project::Lookup;

/// A generic type still lacks its own arguments.
#[derive(Clone)]
pub(super) enum Scoped {
    Type(Ty),
    Namespace(SmolStr),
}

pub(super) struct Imported<'a> {
    pub using: &'a Using,
    pub target: Scoped,
    /// It imports a namespace that the workspace and the library lack.
    pub is_foreign: bool,
}

impl<'a> Binder<'a> {
    /// The first name of a path.
    pub(super) fn first_name(&mut self, place: &Place<'a>, name: &str, arity: usize) -> Option<Scoped> {
        let mut params = place.params.iter().rev().filter(|_| arity == 0);
        if let Some(&param) = params.find(|param| self.types.params[param.0].0.name == name) {
            return Some(Scoped::Type(Ty::Param(param)));
        }
        let mut around = place.ty;
        while let Some(id) = around {
            let this = self.definition(id).this.clone();
            if let Some(ty) = self.type_in(&this, place, name, arity) {
                return Some(Scoped::Type(ty));
            }
            around = self.definition(id).outer;
        }
        self.in_namespaces(place, name, arity)
    }

    /// A type parameter of a type, or a type that is nested in it or in one that it extends.
    pub(super) fn type_in(&mut self, ty: &Ty, from: &Place<'a>, name: &str, arity: usize) -> Option<Ty> {
        let mut params = self.definition(ty.id()?).params.iter().rev().filter(|_| arity == 0);
        if let Some(&param) = params.find(|param| self.types.params[param.0].0.name == name) {
            return Some(Ty::Param(param));
        }
        if !self.may_be_nested(name) {
            return None;
        }
        self.classes(ty).all.iter().enumerate().find_map(|(depth, class)| {
            let nested = self.find_type(from, self.key_of(class), name, arity)?;
            let flags = self.definition(nested).parts[0].decl.flags;
            let is_seen = depth == 0 || flags.any(&[Flag::Public, Flag::Protected, Flag::Internal]);
            is_seen.then(|| Ty::Named(nested, class.args().into()))
        })
    }

    /// A name outside all types.
    pub(super) fn in_namespaces(&mut self, place: &Place<'a>, name: &str, arity: usize) -> Option<Scoped> {
        let key = (scope_key(place, place.scope), SmolStr::new(name), arity);
        if let Some((found, met)) = self.types.names.get(&key).filter(|_| !place.is_in_using).cloned() {
            met.into_iter().for_each(|guard| _ = self.is_compiled(guard));
            return found;
        }
        let before = self.wishes.log.len();
        let found = scopes_around(place).find_map(|scope| {
            let own = self.in_namespace(place, &place.outline.scopes[scope].namespace, name, arity);
            own.or_else(|| self.imported(place, scope, name, arity))
        });
        if !place.is_in_using {
            let mut met = self.wishes.log[before..].to_vec();
            met.dedup_by_key(|guard| std::ptr::from_ref(*guard));
            self.types.names.insert(key, (found.clone(), met));
        }
        found
    }

    pub(super) fn in_namespace(
        &mut self,
        from: &Place<'a>,
        namespace: &str,
        name: &str,
        arity: usize,
    ) -> Option<Scoped> {
        let ty =
            self.find_type(from, namespace, name, arity).map(|id| Scoped::Type(Ty::Named(id, Rc::new([]))));
        ty.or_else(|| {
            Some(joined(namespace, name))
                .filter(|it| arity == 0 && self.has_namespace(from, it))
                .map(Scoped::Namespace)
        })
    }

    /// What a name that leads to no declaration is taken for. `namespace` is what it is written after.
    pub(super) fn absent(&mut self, place: &Place<'a>, namespace: Option<&str>, name: &str) -> Scoped {
        let path = joined(namespace.unwrap_or_default(), name);
        let foreign = self.foreign_namespaces(place);
        let packages =
            place.project.into_iter().flat_map(|it| &self.input.workspace.projects[it].all_packages);
        let mut known = foreign.iter().map(SmolStr::as_str).chain(packages.map(String::as_str));
        if known.any(|it| {
            it.strip_prefix(path.as_str()).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        }) {
            return Scoped::Namespace(path);
        }
        let (path, is_supposed) = match (namespace, &foreign[..]) {
            (Some(namespace), _) => {
                (path, !namespace.is_empty() && self.input.workspace.owners_of(namespace).next().is_none())
            }
            (None, [only]) => (joined(only, name), true),
            (None, _) => (path, false),
        };
        Scoped::Type(Ty::Absent(Rc::new(Absent { path, is_supposed, ..Absent::default() })))
    }

    /// The directives of one scope, whether or not they are compiled.
    pub(super) fn imports(&mut self, place: &Place<'a>, scope: usize) -> Rc<[Imported<'a>]> {
        if place.is_in_using && scope == place.scope {
            return Rc::new([]);
        }
        if let Some(known) = self.types.imports.get(&scope_key(place, scope)) {
            return Rc::clone(known);
        }
        // A base class that is needed on the way may lead back here.
        let Some(all) = self.deeper(None, |this| Some(this.resolve_usings(place, scope))) else {
            return Rc::new([]);
        };
        self.types.imports.insert(scope_key(place, scope), Rc::clone(&all));
        all
    }

    /// Whether a directive through which something was found is compiled. If so, it is used.
    pub(super) fn takes(&mut self, place: &Place<'a>, using: &'a Using) -> bool {
        let is_compiled = self.is_compiled(&using.guard);
        let mut own = self.input.file.outline.scopes.iter();
        if is_compiled
            && std::ptr::eq(place.outline, &self.input.file.outline)
            && own.any(|scope| scope.usings.as_ptr_range().contains(&std::ptr::from_ref(using)))
        {
            self.types.used_usings.insert(*using.at);
        }
        is_compiled
    }

    fn resolve_usings(&mut self, place: &Place<'a>, scope: usize) -> Rc<[Imported<'a>]> {
        let workspace = self.input.workspace;
        let global =
            place.project.filter(|_| scope == 0).into_iter().flat_map(|it| &workspace.projects[it].usings);
        let inside = Place { scope, is_in_using: true, ..Place::at_top(place.outline, place.project) };
        let usings = place.outline.scopes[scope].usings.iter().chain(global);
        usings.map(|using| self.resolve_using(using, &inside)).collect()
    }

    pub(super) fn resolve_using(&mut self, using: &'a Using, inside: &Place<'a>) -> Imported<'a> {
        match self.scoped_name(&using.target, inside, None) {
            Scoped::Namespace(name) => Imported {
                using,
                is_foreign: !self.has_namespace(inside, &name),
                target: Scoped::Namespace(name),
            },
            Scoped::Type(_) if using.alias.is_none() && !using.is_static => Imported {
                using,
                target: Scoped::Namespace(using.target.to_string().into()),
                is_foreign: true,
            },
            target => Imported { using, target, is_foreign: false },
        }
    }

    /// The library is of one version, with all its frameworks, so a type of the workspace wins over one of its.
    fn imported(&mut self, place: &Place<'a>, scope: usize, name: &str, arity: usize) -> Option<Scoped> {
        let mut found = Vec::new();
        for Imported { using, target, .. } in self.imports(place, scope).iter() {
            let offered = match (&using.alias, target) {
                (Some(alias), _) => (alias == name && arity == 0).then(|| (0, target.clone())),
                (None, Scoped::Namespace(namespace)) => {
                    self.find_type(place, namespace, name, arity).map(|id| {
                        (
                            if self.definition(id).parts[0].id.is_some() { 1 } else { 2 },
                            Scoped::Type(Ty::Named(id, Rc::new([]))),
                        )
                    })
                }
                (None, Scoped::Type(ty)) => self
                    .type_in(ty, place, name, arity)
                    .filter(|it| it.id().is_some())
                    .map(|it| (1, Scoped::Type(it))),
            };
            found.extend(offered.filter(|_| self.takes(place, using)));
        }
        found.into_iter().min_by_key(|(rank, _)| *rank).map(|(_, scoped)| scoped)
    }

    fn foreign_namespaces(&mut self, place: &Place<'a>) -> Vec<SmolStr> {
        let mut all = Vec::new();
        for scope in scopes_around(place) {
            for import in
                self.imports(place, scope).iter().filter(|it| it.is_foreign && it.using.alias.is_none())
            {
                match &import.target {
                    Scoped::Namespace(name) if !all.contains(name) => all.push(name.clone()),
                    _ => {}
                }
            }
        }
        all
    }

    fn has_namespace(&self, from: &Place<'a>, name: &SmolStr) -> bool {
        let workspace = self.input.workspace;
        let Some(project) = from.project else {
            return LIBRARY.has_namespace(name)
                || SKETCHES.scopes.iter().any(|scope| scope.namespace == *name);
        };
        self.input.reads.look_up(Lookup::Namespace(name.clone()));
        LIBRARY.has_namespace(name)
            || workspace.owners_of(name).any(|(owner, _)| workspace.projects[project].owners.contains(&owner))
    }

    /// Spares most names the search through base classes.
    fn may_be_nested(&self, name: &str) -> bool {
        self.input.reads.look_up(Lookup::Type(name.into()));
        self.input
            .workspace
            .types_named(name)
            .any(|(file, index)| file.outline.types[index].flags.has(Flag::Nested))
            || LIBRARY.named(name).any(|entry| !LIBRARY.has_namespace(entry.container))
    }
}

/// Innermost first.
pub(super) fn scopes_around<'a>(place: &Place<'a>) -> impl Iterator<Item = usize> + use<'a> {
    let outline = place.outline;
    std::iter::successors(Some(place.scope), move |&scope| outline.scopes[scope].parent)
}

fn scope_key(place: &Place<'_>, scope: usize) -> ScopeKey {
    (place.outline, place.project, scope)
}
