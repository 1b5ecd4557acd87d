//! The ways into another file: its exports, its globals and its `declare module` blocks.

use std::collections::{BTreeMap, BTreeSet};

use smol_str::SmolStr;

use super::answers::{Lookup, Part};
use super::link::Addition;
use super::stars::{Origin, Reach};
use super::{At, FileId, PRELUDE, Program, Sought};
use crate::project::Target;
use crate::summary::{DeclId, DeclKind, Export, ImportId, SpaceId};

pub(crate) struct Exported {
    pub entries: Vec<At<Export>>,
    /// How many `export *` lie on the way.
    pub stars: u32,
}

/// What says how to take a name that a module or a namespace does not export.
#[derive(Default)]
pub(crate) struct OtherExports {
    pub has_names: bool,
    /// The packages whose names it passes on with `export *`.
    pub packages: BTreeSet<SmolStr>,
}

impl<'a> Program<'a> {
    /// What a module or a namespace exports under a name, through `export *` too.
    pub fn export(&self, space: At<SpaceId>, name: &str) -> Option<Exported> {
        let entries = self.own_exports(space, name);
        if !entries.is_empty() {
            return Some(Exported { entries, stars: 0 });
        }
        if self.is_installed(space.file) {
            let is_module = space.id == SpaceId::MODULE && name != "default";
            let Sought::In(file) = is_module.then(|| self.seek(space.file, name))? else { return None };
            return Some(Exported { entries: self.own_exports(file.at(SpaceId::MODULE), name), stars: 1 });
        }
        let origins =
            self.starred(space).into_iter().filter(|_| name != "default").filter_map(|(module, stars)| {
                self.reads.look_up(Lookup::Origin { module: self[module].path.clone(), name: name.into() });
                self.linked.origin(self.reach(module), name).map(|origin| (origin.file, stars + origin.stars))
            });
        let (file, stars) = origins.min_by_key(|&(_, stars)| stars)?;
        Some(Exported { entries: self.own_exports(file.at(SpaceId::MODULE), name), stars })
    }

    pub fn other_exports(&self, space: At<SpaceId>) -> OtherExports {
        let mut others =
            OtherExports { has_names: !self[space].exports.is_empty(), ..OtherExports::default() };
        for (module, _) in self.starred(space) {
            self.reads.look_up(Lookup::OtherExports(self[module].path.clone()));
            others.has_names |= self.reach(module).has_names;
            others.packages.extend(self.reach(module).packages.iter().cloned());
        }
        if space.id != SpaceId::MODULE {
            let packages = self.stars(space).filter(|&star| *self.target(star) == Target::Package);
            others.packages.extend(packages.map(|star| self[star].specifier.clone()));
        }
        others
    }

    /// Every name that a module exports.
    pub fn exported_names(&self, module: FileId) -> BTreeMap<&'a SmolStr, Origin> {
        self.reads.look_up(Lookup::Names(self[module].path.clone()));
        self.linked.origins(self.reach(module))
    }

    /// What scripts and `declare global` declare under a name.
    pub fn globals(&self, name: &str) -> Vec<At<Export>> {
        self.reads.look_up(Lookup::Global(name.into()));
        let files = self.linked.globals.get(name).into_iter().flatten();
        let entries = files.flat_map(|&file| {
            let summary = self.ask(file.at(SpaceId::MODULE), Part::Global(name.into()));
            summary.globals(name).map(move |export| file.at(export))
        });
        entries.collect()
    }

    /// The `declare module` blocks that describe a package.
    pub fn ambient(&self, specifier: &SmolStr) -> Vec<At<SpaceId>> {
        self.reads.look_up(Lookup::Ambient(specifier.clone()));
        let files = self.linked.ambient.get(specifier).into_iter().flatten();
        files.flat_map(|&file| self.blocks(file, specifier)).collect()
    }

    /// What `declare module` blocks add to a class or an interface.
    pub fn additions(&self, decl: At<DeclId>) -> Vec<At<DeclId>> {
        if self.is_installed(decl.file) {
            return Vec::new();
        }
        let additions = &self[decl.file].additions;
        let augmented = self.augmented.get_or_make(decl.file, || {
            if decl.file != PRELUDE {
                self.reads.look_up(Lookup::Additions(self[decl.file].path.clone()));
            }
            let original = |addition: &Addition| {
                let decls = self.exported_decls(decl.file.at(SpaceId::MODULE), &addition.name);
                decls
                    .into_iter()
                    .find(|&decl| matches!(self[decl].kind, DeclKind::Interface | DeclKind::Class))
            };
            additions
                .iter()
                .zip(0..)
                .filter_map(|(addition, at)| Some((original(addition)?.id, at)))
                .collect()
        });
        let own =
            augmented.iter().filter(|(original, _)| *original == decl.id).map(|&(_, at)| &additions[at]);
        own.flat_map(|Addition { file, specifier, name }| {
            self.blocks(*file, specifier).flat_map(|block| self.exported_decls(block, name))
        })
        .collect()
    }

    fn own_exports(&self, space: At<SpaceId>, name: &str) -> Vec<At<Export>> {
        let summary = self.ask(space, Part::Export(name.into()));
        summary[space.id].named(name).map(|export| space.file.at(export)).collect()
    }

    fn exported_decls(&self, space: At<SpaceId>, name: &str) -> Vec<At<DeclId>> {
        let decl = |entry: At<Export>| {
            if let Export::Decl(decl) = entry.id { Some(entry.file.at(decl)) } else { None }
        };
        self.own_exports(space, name).into_iter().filter_map(decl).collect()
    }

    fn blocks(&self, file: FileId, specifier: &SmolStr) -> impl Iterator<Item = At<SpaceId>> {
        let summary = self.ask(file.at(SpaceId::MODULE), Part::Blocks(specifier.clone()));
        summary.blocks(specifier).map(move |block| file.at(block))
    }

    /// The modules whose reach holds what a space's stars pass on, with the stars that lead to each.
    fn starred(&self, space: At<SpaceId>) -> Vec<(FileId, u32)> {
        match space.id {
            _ if self[space].stars.is_empty() => Vec::new(),
            SpaceId::MODULE => vec![(space.file, 0)],
            _ => self.stars(space).filter_map(|star| Some((*self.target(star).script()?, 1))).collect(),
        }
    }

    fn stars(&self, space: At<SpaceId>) -> impl Iterator<Item = At<ImportId>> {
        self.ask(space, Part::Stars)[space.id].stars.iter().map(move |&star| space.file.at(star))
    }

    fn reach(&self, module: FileId) -> &Reach {
        self.reaches.get_or_make(module, || self.linked.reach(module))
    }
}
