//! Names through scopes, imports, exports and aliases.

use std::rc::Rc;

use smol_str::{SmolStr, format_smolstr};

use super::Checker;
use super::ty::{Env, Type};
use crate::program::{At, FileId, PRELUDE};
use crate::project::{Target, is_nuxt_module, package_name};
use crate::standard::Extern;
use crate::summary::{
    DeclId, DeclKind, Export, ExprId, ExprKind, ImportId, ImportKind, Meaning, Role, Slot, SpaceId, Tables,
    TypeRole,
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Entity {
    Decl(At<DeclId>),
    Module(FileId),
    Extern(Extern),
}

/// What a name stands for, in all its meanings. A member of a union stands for several things.
#[derive(Debug, Clone, Default)]
pub(crate) struct Found {
    pub hits: Vec<(Entity, Env)>,
    pub reached: Reached,
    /// The re-exports on the way.
    pub distance: u32,
    /// The qname of an export that was looked for in vain.
    pub sought: Option<SmolStr>,
    /// It comes from a style sheet, an image or the like, and so is no declaration.
    pub is_data: bool,
    /// The declarations in installed packages for which the hits are names.
    pub declared: Vec<(Entity, Env)>,
    /// More names for a member that a package declares, which are not among the hits yet.
    pub(super) names: Vec<Extern>,
}

/// How a name leads to what it stands for. Of several ways, the later one here is told.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reached {
    #[default]
    Direct,
    ReExport,
    Aliased,
    Destructured,
    Indirect,
}

impl Reached {
    pub fn name(self) -> &'static str {
        match self {
            Self::Direct => "direct",
            Self::ReExport => "re_export",
            Self::Aliased => "aliased",
            Self::Destructured => "destructured",
            Self::Indirect => "indirect",
        }
    }
}

impl Found {
    pub fn of(entity: Entity) -> Self {
        Self { hits: vec![(entity, Env::default())], ..Self::default() }
    }

    pub(super) fn missing(qname: SmolStr) -> Self {
        Self { sought: Some(qname), ..Self::default() }
    }

    pub(super) fn add(&mut self, other: Self) {
        self.sought = self.sought.take().or(other.sought);
        self.is_data |= other.is_data;
        self.declared.extend(other.declared);
        self.names.extend(other.names);
        self.reached = self.reached.max(other.reached);
        self.distance = self.distance.max(other.distance);
        for hit in other.hits {
            if !self.hits.iter().any(|known| known.0 == hit.0) {
                self.hits.push(hit);
            }
        }
    }

    pub fn entities(&self) -> impl Iterator<Item = &Entity> {
        self.hits.iter().map(|(entity, _)| entity)
    }

    pub(super) fn via(mut self, reached: Reached, distance: u32) -> Self {
        self.reached = self.reached.max(reached);
        self.distance += distance;
        self
    }
}

impl Checker<'_> {
    /// What a name or a member stands for.
    pub fn find(&mut self, expr: At<ExprId>) -> Rc<Found> {
        self.memoized(
            |this| &mut this.found,
            expr,
            |this| {
                let (program, file) = (this.program, expr.file);
                let found = match &program[expr].kind {
                    ExprKind::Name { name, symbol: Some(symbol) } => {
                        let mut found = Found::default();
                        program[file.at(*symbol)]
                            .decls
                            .iter()
                            .for_each(|&decl| found.add(this.declared(file.at(decl))));
                        // `declare const process` only describes the global.
                        let is_described = |entity: &Entity| {
                            matches!(entity, Entity::Decl(decl) if decl.file == file && program.is_own(file)
                                && program[*decl].is_ambient && !program[*decl].is_exported
                                && matches!(program[*decl].kind, DeclKind::Variable | DeclKind::Function))
                        };
                        if found.entities().any(is_described) {
                            found.add(standard_global(name));
                        }
                        found
                    }
                    ExprKind::Name { name, symbol: None } => this.undeclared(expr, name),
                    ExprKind::Declared(decl) => Found::of(Entity::Decl(file.at(*decl))),
                    ExprKind::Member { object, name, .. } => this.member_of(file.at(*object), name),
                    ExprKind::Index { object, index } => match this.type_of(file.at(*index)) {
                        Type::Text(name) => {
                            let found = this.member_of(file.at(*object), &name).via(Reached::Indirect, 0);
                            this.published(found, &name)
                        }
                        _ => Found::default(),
                    },
                    ExprKind::Super(receiver) => match this.base_of(file, *receiver) {
                        Some(base) => return this.find(base),
                        None => Found::default(),
                    },
                    ExprKind::Cast { inner, .. } => return this.find(file.at(*inner)),
                    ExprKind::Module(import) if program[file.at(*import)].kind == ImportKind::Require => {
                        this.imported(file.at(*import))
                    }
                    _ => Found::default(),
                };
                let name = match &program[expr].kind {
                    ExprKind::Name { name, .. } | ExprKind::Member { name, .. } if program.is_own(file) => {
                        name
                    }
                    _ => return Rc::new(found),
                };
                Rc::new(this.published(found, name))
            },
        )
    }

    /// What an import names.
    pub fn imported(&mut self, at: At<ImportId>) -> Found {
        let import = &self.program[at];
        let found = self.import_of(at, import.takes_one_name().then_some(&import.name));
        let keeps_name = |entity: &Entity| match entity {
            Entity::Decl(decl) if import.kind == ImportKind::Default => {
                [&import.alias, "default"].contains(&&*self.program[*decl].name)
            }
            _ => import.kind != ImportKind::Named,
        };
        let is_renamed =
            !import.is_passed_on && !import.alias.is_empty() && !found.entities().all(keeps_name);
        found.via(if is_renamed { Reached::Aliased } else { Reached::Direct }, 0)
    }

    /// One name of the module that an import names, or else the whole module.
    pub(super) fn import_of(&mut self, at: At<ImportId>, name: Option<&str>) -> Found {
        let import = &self.program[at];
        let is_in_package = self.program.is_installed(at.file);
        if let Some(known) =
            name.filter(|_| is_in_package).and_then(|name| self.in_prelude(&import.specifier, name))
        {
            return known;
        }
        match (self.program.target(at), name) {
            (Target::Script(file), _) => {
                let mut found = Found::default();
                for file in std::iter::once(*file).chain(self.program.twins(at)) {
                    found.add(match name {
                        Some(name) => self.exported(file.at(SpaceId::MODULE), name),
                        None => self.whole_module(file, import.kind == ImportKind::Require),
                    });
                }
                found
            }
            (Target::Package, Some(name))
                if matches!(import.specifier.as_str(), "#imports" | "#components") =>
            {
                let found = self.auto_imported(at.file, name, import.specifier == "#components");
                found.unwrap_or_else(|| self.global(at.file, name))
            }
            (Target::Package, _) => {
                let module = self.package(at.file, &import.specifier);
                let specifier =
                    if is_nuxt_module(&import.specifier) { &module.package } else { &import.specifier };
                self.package_export(at.file, &module, specifier, name)
            }
            _ if is_in_package => Found::default(),
            _ => self.unread(at, name),
        }
    }

    /// What a module or a namespace exports under a name.
    pub fn exported(&mut self, space: At<SpaceId>, name: &str) -> Found {
        self.guarded(|this| {
            if let Some(exported) = this.program.export(space, name) {
                let found = this.entries(&exported.entries);
                return found.via(
                    if exported.stars > 0 { Reached::ReExport } else { Reached::Direct },
                    exported.stars,
                );
            }
            if let Some(assigned) = this.program[space].assigned {
                let assigned = space.file.at(assigned);
                let ty = this.type_of(assigned);
                let member = this.member(&ty, name);
                if !member.hits.is_empty() {
                    return if this.program.is_own(space.file) {
                        this.published(member, name)
                    } else {
                        member
                    };
                }
            }
            if this.program.is_installed(space.file) {
                let is_module = name == "default" && space.id == SpaceId::MODULE;
                return if is_module { this.whole_module(space.file, true) } else { Found::default() };
            }
            let (file, is_assigned) = (&this.program[space.file], this.program[space].assigned.is_some());
            let others = this.program.other_exports(space);
            let is_unread = !others.has_names && !is_assigned && this.program.has_gaps(space.file);
            let mut packages = others.packages.iter();
            match (packages.next(), packages.next()) {
                // A CommonJS module is its own default export.
                _ if name == "default" && !is_unread => Found::of(Entity::Module(space.file)),
                (Some(only), None) if !is_assigned => {
                    let module = this.package(space.file, only);
                    this.package_export(space.file, &module, only, Some(name)).via(Reached::ReExport, 1)
                }
                // What a module assigns to its exports may have any type, and a namespace may go on elsewhere.
                _ if is_assigned || space.id != SpaceId::MODULE => Found::default(),
                _ => Found::missing(format_smolstr!("{}:{name}", file.path)),
            }
        })
    }

    /// The entities that have a meaning. A namespace gives way to a value that it is merged with.
    pub fn with_meaning<'f>(&self, found: &'f Found, meaning: Meaning) -> Vec<&'f Entity> {
        let decl =
            |entity: &Entity| if let Entity::Decl(decl) = entity { Some(&self.program[*decl]) } else { None };
        let mut entities: Vec<_> =
            found.entities().filter(|entity| decl(entity).is_none_or(|decl| decl.means(meaning))).collect();
        let is_namespace =
            |entity: &&Entity| decl(entity).is_some_and(|decl| matches!(decl.kind, DeclKind::Namespace(_)));
        if meaning == Meaning::Value && !entities.iter().all(is_namespace) {
            entities.retain(|entity| !is_namespace(entity));
        }
        entities
    }

    /// The meaning that a mention asks for.
    pub fn meaning(&self, expr: At<ExprId>) -> Meaning {
        match self.program[expr].slot {
            Slot::Type(role) if role != TypeRole::Query => Meaning::Type,
            Slot::Qualifier => Meaning::Namespace,
            Slot::Export => Meaning::Any,
            _ => Meaning::Value,
        }
    }

    /// A member of a package or of something in one: as a `declare module` block describes it, or
    /// else by its path alone.
    pub(super) fn extern_member(&mut self, outer: &Extern, name: &str) -> Found {
        if outer.is_global_object() {
            let mut found = self.global(PRELUDE, name);
            found.add(self.added_to_window(name));
            return found;
        }
        let program = self.program;
        let blocks = outer.path.is_empty().then(|| program.ambient(&outer.package));
        let mut found = Found::default();
        for block in blocks.into_iter().flatten() {
            // In a module, such a block only adds to the package's own types.
            let is_described = program.export(block, name).is_some() || program[block].assigned.is_some();
            if is_described && !program.is_module(block.file) {
                found.add(self.exported(block, name));
            }
        }
        if found.hits.is_empty() {
            found.hits.extend(outer.member(name).map(|member| (Entity::Extern(member), Env::default())));
        }
        found
    }

    /// A script's names are seen in its own package; a declaration file's are seen everywhere.
    pub(super) fn global(&mut self, from: FileId, name: &str) -> Found {
        let program = self.program;
        let entries = program.globals(name).into_iter().filter(|entry| {
            let (file, from) = (&program[entry.file], &program[from]);
            entry.file == PRELUDE
                || program.is_module(entry.file)
                || file.path.ends_with(".d.ts")
                || (file.package == from.package && !file.is_test)
        });
        let mut found = self.entries(&entries.collect::<Vec<_>>());
        // An interface alone, such as `Window`, adds to a global that is declared elsewhere.
        let is_addition = |entity: &Entity| matches!(entity, Entity::Decl(decl) if decl.file != PRELUDE && program[*decl].kind == DeclKind::Interface);
        if found.entities().all(is_addition) {
            found.hits.extend(
                Extern::global("").member(name).map(|global| (Entity::Extern(global), Env::default())),
            );
        } else if !found.entities().any(|entity| matches!(entity, Entity::Decl(decl) if decl.file == PRELUDE))
        {
            // Nothing says that a script which declares the name is loaded.
            found.add(standard_global(name));
        }
        found
    }

    /// A member of a value. A cast hides no declaration that the value is known to have.
    fn member_of(&mut self, object: At<ExprId>, name: &str) -> Found {
        let (program, ty) = (self.program, self.type_of(object));
        let mut found = self.member(&ty, name);
        if matches!(name, "toFixed" | "toPrecision") && matches!(program[object].kind, ExprKind::Arithmetic) {
            return self.member(&Type::Primitive("number".into()), name);
        }
        let inner = object.file.at(program.summary(object.file).uncast(object.id));
        let is_anonymous =
            |entity: &Entity| matches!(entity, Entity::Decl(decl) if program[*decl].role == Role::None);
        if inner != object && found.entities().all(is_anonymous) {
            let ty = self.type_of(inner);
            found.add(self.member(&ty, name).via(Reached::Indirect, 0));
        }
        found
    }

    /// What the workspace's own `interface Window` blocks declare.
    fn added_to_window(&mut self, name: &str) -> Found {
        let mut found = Found::default();
        for entry in self.program.globals("Window") {
            if let Export::Decl(decl) = entry.id {
                found.add(self.member(&Type::Instance(entry.file.at(decl), Rc::default()), name));
            }
        }
        found
    }

    /// The package that a specifier names, which is only supposed unless it is Node's or is declared.
    fn package(&self, importer: FileId, specifier: &str) -> Extern {
        if let Some(rest) = specifier.strip_prefix('#').filter(|_| is_nuxt_module(specifier)) {
            return Extern::package(&format!("nuxt/{rest}"));
        }
        let (path, name) = (&self.program[importer].path, package_name(specifier));
        let is_confirmed = nodejs_built_in_modules::is_nodejs_builtin_module(specifier)
            || self.program.packages.declares(path, name)
            || crate::project::is_framework_module(specifier)
                && self.program.packages.declares(path, "@sveltejs/kit");
        Extern { is_supposed: !is_confirmed, ..Extern::package(specifier) }
    }

    pub(super) fn entries(&mut self, entries: &[At<Export>]) -> Found {
        let mut found = Found::default();
        for entry in entries {
            let (mut more, is_import) = match entry.id {
                Export::Decl(decl) => {
                    let decl = entry.file.at(decl);
                    (self.declared(decl), matches!(self.program[decl].kind, DeclKind::Import(_)))
                }
                Export::Name(name) => {
                    let more = Found::clone(&self.find(entry.file.at(name)));
                    let is_own =
                        more.entities().all(|e| matches!(e, Entity::Decl(decl) if decl.file == entry.file));
                    (more, !is_own)
                }
            };
            if is_import {
                (more.reached, more.distance) = (Reached::ReExport, more.distance + 1);
            }
            found.add(more);
        }
        found
    }

    fn declared(&mut self, decl: At<DeclId>) -> Found {
        match self.program[decl].kind {
            DeclKind::Import(import) => self.imported(decl.file.at(import)),
            DeclKind::Synonym => match self.program[decl].init {
                Some(name) => Found::clone(&self.find(decl.file.at(name))).via(Reached::Aliased, 0),
                None => Found::default(),
            },
            _ => Found::of(Entity::Decl(decl)),
        }
    }

    /// A module as one value. To `require`, that is what it assigns to its exports.
    pub(super) fn whole_module(&mut self, file: FileId, is_required: bool) -> Found {
        let assigned = is_required.then(|| self.program[file.at(SpaceId::MODULE)].assigned).flatten();
        let mut found =
            assigned.map(|assigned| Found::clone(&self.find(file.at(assigned)))).unwrap_or_default();
        found.add(Found::of(Entity::Module(file)));
        found
    }
}

fn standard_global(name: &str) -> Found {
    let global = Extern::global("").member(name).filter(Extern::is_known);
    global.map(|global| Found::of(Entity::Extern(global))).unwrap_or_default()
}
