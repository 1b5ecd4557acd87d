//! Names that lead into an installed package.
//!
//! What a package declares has no node of its own: it stays an outside item, under the path by which the
//! workspace reaches it and under that of each class that has it. The declaration only confirms the name, and
//! gives its type and its deprecation. So a rule means the same whether or not the package is installed.

use cfdb_core::Id;
use smol_str::SmolStr;

use super::Checker;
use super::names::{Entity, Found};
use super::ty::{Env, Type};
use crate::program::{At, FileId, PRELUDE, Program, Sought};
use crate::standard::Extern;
use crate::summary::{DeclId, DeclKind, ExprKind, Meaning, SpaceId, Tables};

/// The packages from whose own folder the modules that Nuxt brings are found, where the workspace cannot see them.
const BRINGERS: [&str; 2] = ["nuxt", "@vueuse/nuxt"];

impl<'p> Checker<'p> {
    /// A checker that follows names into the packages that are installed.
    pub fn with_packages(program: &'p Program<'p>) -> Self {
        Self { reads_packages: program.has_declarations(), ..Self::new(program) }
    }

    /// If a package declares what a name stands for: a hash of the declaring file, and the note that deprecates it.
    /// All its declarations must have one.
    pub fn declaration(&self, found: &Found, meaning: Meaning) -> Option<(Id, Option<&'p str>)> {
        let program = self.program;
        let mut decls = found.declared.iter().filter_map(|(entity, _)| match entity {
            Entity::Decl(decl) if program[*decl].means(meaning) => Some(*decl),
            _ => None,
        });
        let note = |decl: At<DeclId>| {
            program[decl].details.as_ref().map(|details| details.doc.as_str()).filter(|doc| !doc.is_empty())
        };
        let first = decls.next()?;
        Some((program[first.file].version, note(first).filter(|_| decls.all(|other| note(other).is_some()))))
    }

    /// An export of a package, or the whole module, as an import in `importer` names it.
    pub(super) fn package_export(
        &mut self,
        importer: FileId,
        module: &Extern,
        specifier: &str,
        name: Option<&str>,
    ) -> Found {
        let mut found = match name {
            Some(name) => self.extern_member(module, name),
            None => Found::of(Entity::Extern(module.clone())),
        };
        let is_own = |entity: &Entity| matches!(entity, Entity::Decl(decl) if decl.file != PRELUDE);
        let Some(space) = self.declarations(importer, specifier).filter(|_| !found.entities().any(is_own))
        else {
            return found;
        };
        let mut declared = match name {
            Some(name) => self.exported(space, name),
            None if space.id == SpaceId::MODULE => self.whole_module(space.file, true),
            None => Found::default(),
        };
        declared.hits.retain(|(entity, _)| self.is_installed(entity));
        let is_absent = declared.hits.is_empty()
            && name.is_some_and(|name| self.program.seek(space.file, name) == Sought::Absent)
            && self.program.ambient(&module.package).is_empty();
        for (entity, _) in &mut found.hits {
            if let Entity::Extern(path) = entity {
                path.is_declared = !declared.hits.is_empty();
                path.is_supposed = is_absent || (path.is_supposed && !path.is_declared);
            }
        }
        found.declared = declared.hits;
        found
    }

    /// The declarations of a module that a file of the workspace imports.
    pub(super) fn declarations(&self, importer: FileId, specifier: &str) -> Option<At<SpaceId>> {
        let program = self.program;
        if !self.reads_packages || program.is_installed(importer) {
            return None;
        }
        let path = &program[importer].path;
        program.declarations(path, specifier).or_else(|| {
            let mut bringers = BRINGERS.iter().filter(|bringer| program.packages.declares(path, bringer));
            bringers.find_map(|it| {
                program.declarations(&program[program.declarations(path, it)?.file].path, specifier)
            })
        })
    }

    /// What the prelude says of a name that a package imports, so that both know it as the same thing.
    pub(super) fn in_prelude(&mut self, specifier: &SmolStr, name: &str) -> Option<Found> {
        let block = PRELUDE.at(self.program.prelude().blocks(specifier).next()?);
        Some(self.entries(&self.program.export(block, name)?.entries))
    }

    /// A member of a value that has both a path into a package and that package's types.
    pub(super) fn add_member_by_path(&mut self, found: &mut Found, path: &Type, name: &str) {
        let by_path = self.member(path, name);
        if by_path.entities().any(|entity| matches!(entity, Entity::Decl(_))) {
            let hits = std::mem::take(&mut found.hits);
            *found = by_path;
            found.declared.extend(hits.into_iter().filter(|(entity, _)| self.is_installed(entity)));
        } else if found.entities().all(|entity| matches!(entity, Entity::Extern(path) if path.is_supposed)) {
            *found = by_path;
        } else if !found.names.is_empty() || found.entities().any(|entity| self.is_installed(entity)) {
            let is_value = matches!(path, Type::Extern(_, None));
            found.names.extend(by_path.hits.into_iter().filter_map(|(entity, _)| match entity {
                Entity::Extern(path) => Some(Extern { is_supposed: false, is_declared: is_value, ..path }),
                _ => None,
            }));
        }
    }

    /// Replaces what a member stands for in a package's files by its names.
    pub(super) fn published(&self, mut found: Found, name: &str) -> Found {
        if !self.reads_packages {
            return found;
        }
        let (declared, others): (Vec<_>, Vec<_>) =
            found.hits.into_iter().partition(|(it, _)| self.is_installed(it));
        let mut names = std::mem::take(&mut found.names);
        let has_path = names.iter().any(|path| path.is_declared);
        let decls = declared
            .iter()
            .filter_map(|(entity, _)| if let Entity::Decl(it) = entity { Some(*it) } else { None });
        let decls = decls.filter(|&decl| !has_path || self.program[decl].owner.is_some());
        names.extend(decls.map(|decl| self.declared_path(decl.file.at(self.program[decl].parent), name)));
        found.hits = others;
        for name in names {
            let is_same = |it: &Entity| matches!(it, Entity::Extern(it) if it.package == name.package && it.path == name.path);
            if !found.entities().any(is_same) {
                found.hits.push((Entity::Extern(name), Env::default()));
            }
        }
        found.declared.extend(declared);
        found
    }

    /// The path of a member of something that a package declares.
    pub(super) fn declared_path(&self, owner: At<DeclId>, member: &str) -> Extern {
        let summary = self.program.summary(owner.file);
        let owners = std::iter::successors(Some(owner.id), |&decl| Some(summary[decl].parent));
        // A bundler tells names apart as `Pool$1`.
        let mut names: Vec<&str> = owners
            .take_while(|&decl| decl != DeclId::TOP_LEVEL)
            .map(|decl| summary[decl].name.as_str())
            .map(|name| {
                name.rsplit_once('$').filter(|(_, end)| end.parse::<u8>().is_ok()).map_or(name, |it| it.0)
            })
            .collect();
        // The namespace of `export = name` is the module itself.
        let assigned =
            summary[SpaceId::MODULE].assigned.filter(|&it| matches!(summary[it].kind, ExprKind::Name { .. }));
        if !names.is_empty() && names.last().copied() == assigned.and_then(|it| summary.last_name(it)) {
            names.pop();
        }
        names.reverse();
        names.push(member);
        Extern::new(self.program.package_of(owner.file), &names.join("."))
    }

    /// The names of the members of a value or a type that a package declares, as far as they are written out.
    pub(crate) fn member_names(&mut self, ty: &Type) -> Vec<SmolStr> {
        let (program, mut names) = (self.program, Vec::new());
        for part in ty.parts() {
            let shape = match part {
                Type::Space(space) if space.id == SpaceId::MODULE && program.is_installed(space.file) => {
                    names.extend(program.declared_names(space.file));
                    None
                }
                Type::Space(space) => {
                    names.extend(program[*space].exports.iter().map(|(name, _)| name.clone()));
                    None
                }
                Type::Instance(decl, _) | Type::Static(decl) => {
                    let bases = Type::join(self.bases(*decl));
                    names.extend(self.searching(*decl, |this| this.member_names(&bases)));
                    program[*decl].shape.map(|shape| decl.file.at(shape))
                }
                Type::Shape(shape, _) => Some(*shape),
                _ => None,
            };
            let members =
                shape.into_iter().flat_map(|it| program[it].members.iter().map(move |&id| it.file.at(id)));
            names.extend(members.map(|member| program[member].name.clone()));
        }
        names
    }

    /// Follows a path with dots from a package's module. Where that fails, gives the number of the name that
    /// is not there, and the names that are.
    pub fn find_declared(&mut self, module: At<SpaceId>, path: &str) -> Result<(), (usize, Vec<SmolStr>)> {
        let default = self.exported(module, "default");
        let mut ty = Type::join([Type::Space(module), self.value_or_instance(&default)]);
        for (at, name) in path.split('.').enumerate().filter(|(_, name)| *name != "default") {
            let found = self.member(&ty, name);
            if found.entities().all(|entity| matches!(entity, Entity::Extern(path) if path.is_supposed)) {
                return Err((at, self.member_names(&ty)));
            }
            ty = self.value_or_instance(&found);
        }
        Ok(())
    }

    fn value_or_instance(&mut self, found: &Found) -> Type {
        let value = self.value_type(found);
        let types = found.entities().filter(|entity| {
            matches!(entity, Entity::Decl(decl) if !matches!(self.program[*decl].kind, DeclKind::TypeParam { .. }))
        });
        let types: Vec<&Entity> = types.collect();
        Type::join(types.into_iter().map(|entity| self.named(entity, &Default::default())).chain([value]))
    }

    /// What React passes to the attributes of an element such as `<div>`.
    pub(super) fn host_attributes(&mut self, file: FileId) -> Type {
        let has_jsx = crate::syntax::Dialect::of(&self.program[file].path).is_some();
        let Some(react) = self.declarations(file, "react").filter(|_| has_jsx) else { return Type::Unknown };
        let element = Type::Extern(Extern::global("HTMLElement"), Some(Default::default()));
        let (found, args) = (self.exported(react, "DOMAttributes"), std::rc::Rc::<[Type]>::from([element]));
        Type::join(found.entities().map(|entity| self.named(entity, &args)))
    }

    pub(super) fn is_installed(&self, entity: &Entity) -> bool {
        match entity {
            Entity::Decl(decl) => self.program.is_installed(decl.file),
            Entity::Module(file) => self.program.is_installed(*file),
            Entity::Extern(_) => false,
        }
    }
}

impl Found {
    /// What gives it its type. Where a package declares it, a mere name for that adds nothing, and
    /// where the prelude does too, the prelude counts.
    pub(super) fn typed(&self) -> impl Iterator<Item = &(Entity, Env)> {
        let has_decl =
            self.entities().any(|entity| matches!(entity, Entity::Decl(decl) if decl.file == PRELUDE));
        let is_typed = |hit: &&(Entity, Env)| match &hit.0 {
            Entity::Extern(path) => self.declared.is_empty() || path.is_declared,
            _ => true,
        };
        self.hits.iter().filter(is_typed).chain(self.declared.iter().filter(move |_| !has_decl))
    }
}
