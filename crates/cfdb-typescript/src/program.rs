//! All the summaries of a workspace, with the tables that join them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Index;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::lower::{self, Flavor};
use crate::project::{Packages, Project, Target, is_test_path};
use crate::summary::{DeclId, DeclKind, Export, ImportId, Row, Space, SpaceId, SpaceKind, Summary};
use crate::syntax::Dialect;

pub(crate) struct Program {
    /// Sorted by path, after the prelude.
    pub files: Vec<File>,
    pub packages: Packages,
    /// What scripts and `declare global` declare, by name.
    pub globals: FxHashMap<SmolStr, Vec<At<Export>>>,
    /// The `declare module` blocks that describe packages, by specifier.
    pub ambient: FxHashMap<SmolStr, Vec<At<SpaceId>>>,
    /// The interfaces that `declare module` blocks add to a declaration.
    pub augmentations: FxHashMap<At<DeclId>, Vec<At<DeclId>>>,
}

pub(crate) struct File {
    pub path: String,
    pub package: usize,
    pub is_test: bool,
    pub summary: Summary,
    pub imports: Vec<Target<FileId>>,
    exports: Vec<OnceLock<Exports>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileId(pub u32);

/// A row of one file's summary.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct At<Id> {
    pub file: FileId,
    pub id: Id,
}

/// Everything that a module or a namespace exports, through `export *` too.
#[derive(Default)]
pub(crate) struct Exports {
    pub names: BTreeMap<SmolStr, Exported>,
    /// The packages whose names it passes on with `export *`.
    pub packages: BTreeSet<SmolStr>,
}

pub(crate) struct Exported {
    pub entries: Vec<At<Export>>,
    /// How many `export *` lie on the way, and the first of them.
    pub stars: u32,
    pub through: Option<ImportId>,
}

impl FileId {
    /// The file that describes the standard library and React, as far as binding needs them.
    pub const PRELUDE: Self = Self(0);

    pub fn at<Id>(self, id: Id) -> At<Id> {
        At { file: self, id }
    }
}

impl Index<FileId> for Program {
    type Output = File;

    fn index(&self, file: FileId) -> &File {
        &self.files[file.0 as usize]
    }
}

impl<Id> Index<At<Id>> for Program
where
    Summary: Index<Id>,
{
    type Output = <Summary as Index<Id>>::Output;

    fn index(&self, at: At<Id>) -> &Self::Output {
        &self.files[at.file.0 as usize].summary[at.id]
    }
}

impl Program {
    pub fn link(project: Project) -> Self {
        let Project { packages, scripts, .. } = project;
        let ids: BTreeMap<String, FileId> = scripts.keys().cloned().zip((1..).map(FileId)).collect();
        let flavor = Flavor { dialect: Dialect::TypeScript, is_declaration: true, is_test: false };
        let prelude = lower::summarize(include_bytes!("check/prelude.dts"), flavor);
        debug_assert!(prelude.gaps.is_empty(), "{:?}", prelude.gaps);
        let mut files = vec![File::new(String::new(), 0, prelude, Vec::new())];
        let mut augmented = Vec::new();
        for (path, script) in scripts {
            let imports = script.imports.into_iter().map(|target| match target {
                Target::Script(path) => Target::Script(ids[&path]),
                Target::Package => Target::Package,
                Target::Asset => Target::Asset,
                Target::Unbuilt => Target::Unbuilt,
                Target::Missing => Target::Missing,
            });
            let package = packages.of(&path);
            files.push(File::new(path, package, script.summary, imports.collect()));
            augmented.push(script.is_compiled.then_some(script.augmented));
        }
        let (globals, ambient, augmentations) = Default::default();
        let mut program = Self { files, packages, globals, ambient, augmentations };
        for (file, augmented) in (0..).map(FileId).zip([Some(BTreeMap::new())].into_iter().chain(augmented)) {
            let Some(augmented) = augmented else { continue };
            program.add_shared_names(file, |specifier| {
                augmented.get(specifier).map(|path| ids.get(path).copied())
            });
        }
        program.claim_declared_modules();
        program
    }

    /// The files of the workspace, without the prelude.
    pub fn workspace_files(&self) -> impl Iterator<Item = FileId> + use<> {
        (1..self.files.len() as u32).map(FileId)
    }

    pub fn target(&self, import: At<ImportId>) -> &Target<FileId> {
        &self[import.file].imports[import.id.0 as usize]
    }

    pub fn exports(&self, space: At<SpaceId>) -> &Exports {
        self[space.file].exports[space.id.0 as usize].get_or_init(|| self.collect_exports(space))
    }

    /// Makes a package of each specifier that names no file, but that a `declare module` describes.
    fn claim_declared_modules(&mut self) {
        for file in &mut self.files {
            for (target, import) in file.imports.iter_mut().zip(&file.summary.imports) {
                let is_bare = !import.specifier.starts_with('.');
                if *target == Target::Missing && is_bare && self.ambient.contains_key(&import.specifier) {
                    *target = Target::Package;
                }
            }
        }
    }

    /// Walks the stars breadth first, so that a nearer name hides a farther one.
    fn collect_exports(&self, start: At<SpaceId>) -> Exports {
        let mut exports = Exports::default();
        let mut seen = BTreeSet::from([start]);
        let mut pending = VecDeque::from([(start, 0, None)]);
        while let Some((space, stars, through)) = pending.pop_front() {
            for (name, export) in
                self[space].exports.iter().filter(|(name, _)| stars == 0 || name != "default")
            {
                let new = || Exported { entries: Vec::new(), stars, through };
                let entries = &mut exports.names.entry(name.clone()).or_insert_with(new).entries;
                if entries.first().is_none_or(|first| first.file == space.file) {
                    entries.push(space.file.at(*export));
                }
            }
            for &star in &self[space].stars {
                match self.target(space.file.at(star)) {
                    Target::Script(file) if seen.insert(file.at(SpaceId::MODULE)) => {
                        pending.push_back((file.at(SpaceId::MODULE), stars + 1, through.or(Some(star))));
                    }
                    Target::Package => exports.packages.extend([self[space.file.at(star)].specifier.clone()]),
                    _ => {}
                }
            }
        }
        exports
    }

    /// Enters a file's globals and `declare module` blocks. `script_of` says whether a block's
    /// specifier names a script, and which if it is read.
    fn add_shared_names(&mut self, file: FileId, script_of: impl Fn(&str) -> Option<Option<FileId>>) {
        let mut additions = Vec::new();
        for (id, space) in Space::all(&self.files[file.0 as usize].summary) {
            match &space.kind {
                SpaceKind::Plain => {}
                SpaceKind::Global => {
                    for (name, export) in &space.exports {
                        self.globals.entry(name.clone()).or_default().push(file.at(*export));
                    }
                }
                SpaceKind::Ambient(specifier) => match script_of(specifier) {
                    Some(script) => additions.extend(script.map(|script| (script, id))),
                    None => self.ambient.entry(specifier.clone()).or_default().push(file.at(id)),
                },
            }
        }
        for (script, space) in additions {
            for (name, export) in self[file.at(space)].exports.clone() {
                let Export::Decl(addition) = export else { continue };
                let entries =
                    self.exports(script.at(SpaceId::MODULE)).names.get(&name).map(|name| &name.entries);
                let original = entries.into_iter().flatten().find_map(|entry| match entry.id {
                    Export::Decl(decl) => Some(entry.file.at(decl))
                        .filter(|&decl| matches!(self[decl].kind, DeclKind::Interface | DeclKind::Class)),
                    Export::Name(_) => None,
                });
                if let Some(original) = original {
                    self.augmentations.entry(original).or_default().push(file.at(addition));
                }
            }
        }
    }
}

impl File {
    fn new(path: String, package: usize, summary: Summary, imports: Vec<Target<FileId>>) -> Self {
        let exports = summary.spaces.iter().map(|_| OnceLock::new()).collect();
        Self { is_test: is_test_path(&path), path, package, summary, imports, exports }
    }

    pub fn language(&self) -> &'static str {
        if Dialect::of(&self.path) == Some(Dialect::JavaScript) { "javascript" } else { "typescript" }
    }
}
