//! The members that a workspace adds to the types of packages and of the platform.

use super::Checker;
use super::names::{Entity, Found};
use super::ty::Type;
use crate::program::At;
use crate::standard::{Extern, GLOBAL};
use crate::summary::{DeclKind, SpaceId};

/// The other modules under which the types of a package are added to.
const OTHER_MODULES: [(&str, &str); 4] = [
    ("express", "express-serve-static-core"),
    ("vue", "@vue/runtime-core"),
    ("vue", "vue/types/vue"),
    ("nuxt/app", "#app"),
];
/// The global namespaces whose interfaces those of a package extend.
const NAMESPACES: [(&str, &str); 2] = [("express", "Express"), ("express-serve-static-core", "Express")];

impl Checker<'_> {
    /// What `declare module` and `declare global` blocks add to an outside type under a name.
    pub(super) fn augmentation(&mut self, ty: &Extern, args: &[Type], name: &str) -> Found {
        let (program, package) = (self.program, ty.package.as_str());
        let of =
            |table: &'static [(&str, &str)]| table.iter().filter(move |it| it.0 == package).map(|it| it.1);
        let mut interfaces = Found::default();
        if package == GLOBAL {
            interfaces = self.declared_globally(&ty.path);
        } else if !ty.path.is_empty() {
            let modules = std::iter::once(package).chain(of(&OTHER_MODULES));
            for block in modules.flat_map(|module| program.ambient(&module.into())) {
                interfaces.add(self.declared_in(block, &ty.path));
            }
            of(&NAMESPACES)
                .for_each(|outer| interfaces.add(self.declared_globally(&format!("{outer}.{}", ty.path))));
        }
        let mut found = Found::default();
        for entity in interfaces.entities() {
            if let Entity::Decl(decl) = *entity
                && program.is_own(decl.file)
                && program[decl].kind == DeclKind::Interface
            {
                found.add(self.member(&Type::Instance(decl, args.into()), name));
            }
        }
        found.hits.retain(|(entity, _)| matches!(entity, Entity::Decl(decl) if program.is_own(decl.file)));
        found
    }

    /// What the workspace declares as a global, or in a global namespace, under a path with dots.
    fn declared_globally(&mut self, path: &str) -> Found {
        let (first, rest) = path.split_once('.').unwrap_or((path, ""));
        let found = self.entries(&self.program.globals(first));
        self.inside(found, rest)
    }

    fn declared_in(&mut self, space: At<SpaceId>, path: &str) -> Found {
        let (first, rest) = path.split_once('.').unwrap_or((path, ""));
        let entries = self.program.export(space, first).map(|exported| exported.entries).unwrap_or_default();
        let found = self.entries(&entries);
        self.inside(found, rest)
    }

    fn inside(&mut self, namespaces: Found, path: &str) -> Found {
        if path.is_empty() {
            return namespaces;
        }
        let mut found = Found::default();
        for entity in namespaces.entities() {
            if let Entity::Decl(decl) = *entity
                && let DeclKind::Namespace(space) = self.program[decl].kind
            {
                found.add(self.declared_in(decl.file.at(space), path));
            }
        }
        found
    }
}
