//! The facts of a file that other files decide: the paths that their imports and exports give to its
//! module and items, and the methods that they make of its properties by calling them.
//!
//! These have a shard of their own, so that a new caller or barrel does not bind the file again.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::language::Language;
use cfdb_core::shard::FileShards;
use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Node, Result, key};
use cfdb_extract::driver::Driver;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::Emitter;
use super::identity::module_id;
use crate::TypeScript;
use crate::check::Entity;
use crate::program::{At, FileId, Linked, Program, Reads};
use crate::summary::{Decl, DeclId, ItemKind, Row, SpaceId};

/// What one file does with declarations, its own included, by the path of their file.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Outgoing(BTreeMap<String, Uses>);

#[derive(Default, Serialize, Deserialize)]
struct Uses {
    /// With the name that each is exported under.
    exported: Vec<(Id, SmolStr)>,
    called: BTreeSet<Id>,
}

/// What all files do with each file.
pub(super) struct Incoming<'l>(BTreeMap<FileId, Users<'l>>);

#[derive(Default)]
struct Users<'l> {
    /// The specifiers of its module that are neither relative nor a plain name.
    aliases: BTreeSet<&'l str>,
    /// The modules that export a declaration under a name.
    exporters: BTreeMap<(Id, SmolStr), Vec<FileId>>,
    called: BTreeSet<Id>,
}

impl<'l> Incoming<'l> {
    pub fn with_aliases(linked: &'l Linked<'_>) -> Self {
        let mut files = BTreeMap::<_, Users<'_>>::new();
        for (specifier, file) in linked.files.iter().flat_map(|file| file.imported_scripts()) {
            if !specifier.starts_with('.') && specifier.contains(['/', '#']) {
                files.entry(file).or_default().aliases.insert(specifier);
            }
        }
        Self(files)
    }

    pub fn add(&mut self, linked: &Linked<'_>, user: FileId, outgoing: Outgoing) {
        for (path, Uses { exported, called }) in outgoing.0 {
            let Some(file) = linked.file_at(&path) else { continue };
            let users = self.0.entry(file).or_default();
            exported.into_iter().for_each(|export| users.exporters.entry(export).or_default().push(user));
            users.called.extend(called);
        }
    }

    pub fn shards(self, linked: &Linked<'_>, driver: &Driver<'_, Linked<'_>>) -> Result<Vec<FileShards>> {
        let shards = self.0.into_par_iter().map(|(file, mut users)| {
            users.exporters.values_mut().for_each(|exporters| exporters.sort());
            let paths = |files: &[FileId]| files.iter().map(|&file| &linked[file].path).collect::<Vec<_>>();
            let exporters: Vec<_> =
                users.exporters.iter().map(|(export, files)| (export, paths(files))).collect();
            driver.derive(
                ("incoming", linked[file].version, &users.aliases, exporters, &users.called),
                || {
                    let reads = Reads::new(linked.files.len());
                    Emitter::new(&Program::new(linked, &reads, file)).incoming(&users)
                },
            )
        });
        shards.collect()
    }
}

impl Emitter<'_> {
    /// The id of the method that a property is, now that something calls it.
    pub(super) fn called_member(&mut self, member: At<DeclId>) -> Id {
        let id = self.program.decl_id(member);
        self.uses_of(member.file).called.insert(id);
        method_id(id)
    }

    /// Notes each declaration to which the file's exports give another path.
    pub(super) fn note_exports(&mut self) {
        let has_entries = self.entries_of(self.file).next().is_some();
        for name in self.program.exported_names(self.file).into_keys() {
            for entity in self.checker.exported(self.at(SpaceId::MODULE), name).entities() {
                let Entity::Decl(decl) = *entity else { continue };
                if has_entries || decl.file != self.file || self.program[decl].name != *name {
                    let id = self.program.decl_id(decl);
                    self.uses_of(decl.file).exported.push((id, name.clone()));
                }
            }
        }
    }

    fn uses_of(&mut self, file: FileId) -> &mut Uses {
        self.output.outgoing.0.entry(self.program[file].path.clone()).or_default()
    }

    /// The specifiers by which a file's package offers it.
    fn entries_of(&self, file: FileId) -> impl Iterator<Item = &String> {
        let file = &self.program[file];
        let entries = self.program.packages.all[file.package].entries.iter();
        entries.filter(|(_, script)| *script == file.path).map(|(specifier, _)| specifier)
    }

    fn incoming(mut self, users: &Users<'_>) -> Facts {
        if !users.aliases.is_empty() {
            let aliases: Vec<String> = users.aliases.iter().map(ToString::to_string).collect();
            self.out.add(Node::patch(L::MODULE, module_id(&self.path)).and(key::PATHS, aliases));
        }
        let mut exports = FxHashMap::<Id, Vec<_>>::default();
        users
            .exporters
            .iter()
            .for_each(|((id, name), files)| exports.entry(*id).or_default().push((name, files)));
        let mut all_paths: Vec<Vec<String>> = Vec::new();
        for (at, decl) in Decl::all(self.summary) {
            let id = self.id(at);
            let mut paths = BTreeSet::new();
            for &(name, files) in exports.get(&id).into_iter().flatten() {
                for &file in files {
                    let is_own_name =
                        |root: &&String| file == self.file && **root == *self.path && decl.name == *name;
                    let roots = self.entries_of(file).chain([&self.program[file].path]);
                    paths
                        .extend(roots.filter(|root| !is_own_name(root)).map(|root| format!("{root}:{name}")));
                }
            }
            // A member is also named through each name of the class or the namespace around it.
            let is_open = decl.is_exported || (decl.owner.is_some() && !decl.is_inline);
            let outer =
                all_paths.get(decl.parent.0 as usize).filter(|_| is_open && decl.parent != DeclId::TOP_LEVEL);
            let inherited = outer.into_iter().flatten().map(|outer| format!("{outer}.{}", decl.name));
            let paths: Vec<String> = paths.into_iter().chain(inherited).collect();
            if decl.is_item() && !paths.is_empty() {
                self.out.add(Node::patch(L::ITEM, id).and(key::PATHS, paths.clone()));
            }
            all_paths.push(paths);
            if users.called.contains(&id) {
                self.called_property(at, method_id(id));
            }
        }
        TypeScript.completed(self.out.finish())
    }

    fn called_property(&mut self, at: DeclId, id: Id) {
        let (decl, owner) = (&self.summary[at], self.summary[at].parent);
        let (min_args, max_args) = self.arity(decl);
        let node = self
            .placed(L::ITEM, id, decl.pos, at)
            .and(key::QNAME, self.qname(at))
            .and(key::NAME, decl.name.as_str())
            .and(key::KIND, ItemKind::Method.name())
            .and(key::VISIBILITY, "pub")
            .and(key::START_LINE, decl.pos.line)
            .and(key::END_LINE, decl.pos.line)
            .and(key::LOC, 1u32)
            .and(key::MIN_ARGS, min_args)
            .and(key::MAX_ARGS, max_args)
            .and(key::SIGNATURE, decl.annotation.as_ref().map_or("", |annotation| &annotation.text))
            .and(key::MODULE_QPATH, &self.path);
        self.out.add_item(self.module, node);
        if self.summary[owner].is_item() && self.summary[owner].funcs.is_empty() {
            self.link(self.id(owner), E::HAS_METHOD, id);
        }
    }
}

fn method_id(property: Id) -> Id {
    property.child(&["Method"])
}
