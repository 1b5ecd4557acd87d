//! Names through scopes, imports, exports and aliases.

use std::rc::Rc;

use super::Checker;
use super::ty::{Env, Extern, Type};
use crate::program::{At, FileId};
use crate::project::Target;
use crate::summary::{
    DeclId, DeclKind, Export, ExprId, ExprKind, ImportId, ImportKind, Meaning, Slot, SpaceId, TypeRole,
};

/// How far constants that merely name one another are followed.
const MAX_ALIASES: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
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
    pub(super) fn of(entity: Entity) -> Self {
        Self { hits: vec![(entity, Env::default())], ..Self::default() }
    }

    pub(super) fn add(&mut self, other: Self) {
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

    fn via(mut self, reached: Reached, distance: u32) -> Self {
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
                    ExprKind::Name { symbol: Some(symbol), .. } => {
                        let mut found = Found::default();
                        program[file.at(*symbol)]
                            .decls
                            .iter()
                            .for_each(|&decl| found.add(this.declared(file.at(decl))));
                        found
                    }
                    ExprKind::Name { name, symbol: None } => this.global(file, name),
                    ExprKind::Declared(decl) => Found::of(Entity::Decl(file.at(*decl))),
                    ExprKind::Member { object, name, .. } => {
                        let object = this.type_of(file.at(*object));
                        this.member(&object, name)
                    }
                    ExprKind::Index { object, index } => match this.type_of(file.at(*index)) {
                        Type::Text(name) => {
                            let object = this.type_of(file.at(*object));
                            this.member(&object, &name).via(Reached::Indirect, 0)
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
                Rc::new(found)
            },
        )
    }

    /// What an import names.
    pub fn imported(&mut self, at: At<ImportId>) -> Found {
        let import = &self.program[at];
        let name = import.takes_one_name().then_some(&import.name);
        let found = match (self.program.target(at), name) {
            (Target::Script(file), Some(name)) => self.exported(file.at(SpaceId::MODULE), name),
            (Target::Script(file), None) => self.whole_module(*file, import.kind == ImportKind::Require),
            (Target::Package, Some(name)) => self.extern_member(&Extern::package(&import.specifier), name),
            (Target::Package, None) => Found::of(Entity::Extern(Extern::package(&import.specifier))),
            _ => Found::default(),
        };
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

    /// What a module or a namespace exports under a name.
    pub fn exported(&mut self, space: At<SpaceId>, name: &str) -> Found {
        self.guarded(|this| {
            let exports = this.program.exports(space);
            if let Some(exported) = exports.names.get(name) {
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
                if name != "default" || !member.hits.is_empty() {
                    return member;
                }
            }
            let mut packages = exports.packages.iter();
            match (packages.next(), packages.next()) {
                // A CommonJS module is its own default export.
                _ if name == "default" => Found::of(Entity::Module(space.file)),
                (Some(only), None) => {
                    this.extern_member(&Extern::package(only), name).via(Reached::ReExport, 1)
                }
                _ => Found::default(),
            }
        })
    }

    /// What a name stands for as a value, and then whatever that merely names, in turn.
    pub fn follow(&mut self, expr: At<ExprId>) -> (Vec<Entity>, Reached) {
        let (mut entities, mut reached) = (Vec::new(), Reached::Direct);
        let mut pending = vec![expr];
        while let Some(next) = pending.pop().filter(|_| entities.len() < MAX_ALIASES) {
            let found = self.find(next);
            let is_pattern = matches!(self.program[next].kind, ExprKind::Member { is_pattern: true, .. });
            let is_alias = next != expr && !matches!(self.program[next].kind, ExprKind::Module(_));
            let step = if is_pattern {
                Reached::Destructured
            } else if is_alias {
                Reached::Aliased
            } else {
                Reached::Direct
            };
            reached = reached.max(found.reached).max(step);
            for entity in self.with_meaning(&found, Meaning::Value) {
                if !entities.contains(entity) {
                    entities.push(entity.clone());
                    pending.extend(if let Entity::Decl(decl) = entity { self.aliased(*decl) } else { None });
                }
            }
        }
        (entities, reached)
    }

    /// The name that is all of a declaration's value, if it can hold nothing else.
    pub fn aliased(&self, decl: At<DeclId>) -> Option<At<ExprId>> {
        let summary = &self.program[decl.file].summary;
        let declared = &summary[decl.id];
        let mut init = summary.uncast(declared.init?);
        // `f.bind(this)` takes the same arguments as `f`.
        if let Some(call) = summary.call(init).filter(|call| call.args.len() == 1)
            && let ExprKind::Member { object, name, .. } = &summary[call.callee].kind
            && name == "bind"
        {
            init = summary.uncast(*object);
        }
        let is_name = match summary[init].kind {
            ExprKind::Name { .. } | ExprKind::Member { .. } | ExprKind::Index { .. } => true,
            ExprKind::Module(import) => summary[import].kind == ImportKind::Require,
            _ => false,
        };
        let is_fixed =
            matches!(declared.kind, DeclKind::Variable | DeclKind::Property) && !declared.is_reassigned;
        (is_name && is_fixed).then_some(decl.file.at(init))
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
        if outer.path.is_empty() && outer.package == super::GLOBAL {
            return self.global(FileId::PRELUDE, name);
        }
        let program = self.program;
        let blocks = program.ambient.get(&outer.package).filter(|_| outer.path.is_empty());
        let mut found = Found::default();
        for &block in blocks.into_iter().flatten() {
            // In a module, such a block only adds to the package's own types.
            let is_described =
                program.exports(block).names.contains_key(name) || program[block].assigned.is_some();
            if is_described && !program[block.file].summary.is_module {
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
        let entries = program.globals.get(name).into_iter().flatten().copied().filter(|entry| {
            let (file, from) = (&program[entry.file], &program[from]);
            entry.file == FileId::PRELUDE
                || file.summary.is_module
                || file.path.ends_with(".d.ts")
                || (file.package == from.package && !file.is_test)
        });
        let mut found = self.entries(&entries.collect::<Vec<_>>());
        // An interface alone, such as `Window`, adds to a global that is declared elsewhere.
        let is_addition = |entity: &Entity| matches!(entity, Entity::Decl(decl) if decl.file != FileId::PRELUDE && program[*decl].kind == DeclKind::Interface);
        if found.entities().all(is_addition) {
            found.hits.extend(
                Extern::global("").member(name).map(|global| (Entity::Extern(global), Env::default())),
            );
        }
        found
    }

    fn entries(&mut self, entries: &[At<Export>]) -> Found {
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
    fn whole_module(&mut self, file: FileId, is_required: bool) -> Found {
        let assigned = self.program[file.at(SpaceId::MODULE)].assigned.filter(|_| is_required);
        let mut found =
            assigned.map(|assigned| Found::clone(&self.find(file.at(assigned)))).unwrap_or_default();
        found.add(Found::of(Entity::Module(file)));
        found
    }
}
