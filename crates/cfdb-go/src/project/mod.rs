//! The modules and packages of a workspace.

pub(crate) mod constraints;
mod imports;
mod lookups;
pub(crate) mod modules;
mod package;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, OnceLock};

use cfdb_core::{Id, Sources};
use cfdb_extract::cache::Cache;
use cfdb_extract::driver::{Answers, FileId};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smol_str::{SmolStr, format_smolstr};

pub(crate) use self::imports::{Imported, Location, likely_name};
pub(crate) use self::lookups::{Lookup, Reads};
use self::modules::Module;
pub(crate) use self::package::{FileRef, GoFile, Home, Package, Symbol};

/// A dependency's package, which the first thread that needs it reads.
type Opened = Arc<OnceLock<Option<Arc<Package>>>>;

pub(crate) struct Workspace<'s> {
    pub sources: &'s Sources,
    pub modules: Vec<Module>,
    pub packages: Vec<Arc<Package>>,
    /// Sorted by path.
    pub files: Vec<FileRef>,
    /// The files that the `go` command passes over.
    pub skipped: Vec<&'s str>,
    /// Code without facts may call any exported method: a dependency through its own interfaces, or a template.
    pub has_unseen_callers: bool,
    /// A dependency requires a module of the workspace, and so may hand out its types.
    pub is_required_by_dependency: bool,
    settings: Id,
    by_key: FxHashMap<SmolStr, usize>,
    /// The packages that an import can name, by import path and by folder.
    importable: FxHashMap<SmolStr, Vec<usize>>,
    by_folder: FxHashMap<&'s str, usize>,
    imports: Vec<OnceLock<Vec<Imported>>>,
    opened: Mutex<FxHashMap<(usize, SmolStr), Opened>>,
    folder_hashes: Mutex<FxHashMap<String, Option<Id>>>,
}

impl<'s> Workspace<'s> {
    /// `paths` are those of the source files and of each `go.mod`, and may be more.
    pub fn read(sources: &'s Sources, paths: &'s [String], cache: &Cache) -> Self {
        let mut folders = BTreeMap::<&str, Vec<&str>>::new();
        let (mut module_folders, mut skipped) = (BTreeSet::from([""]), Vec::new());
        for path in paths {
            match path.rsplit('/').next().unwrap_or_default() {
                "go.mod" => drop(module_folders.insert(folder_of(path))),
                name if name.ends_with(".go") && is_hidden(name) => skipped.push(path.as_str()),
                name if name.ends_with(".go") => folders.entry(folder_of(path)).or_default().push(path),
                _ => {}
            }
        }
        let modules = Vec::from_iter(module_folders.into_iter().map(|folder| Module::read(sources, folder)));
        let read = read_folders(sources, cache, &modules, &mut folders);
        skipped.extend(folders.into_values().flatten());
        let mut workspace = Self {
            sources,
            modules,
            packages: Vec::new(),
            files: Vec::new(),
            skipped,
            has_unseen_callers: false,
            is_required_by_dependency: false,
            settings: Id::of(&[]),
            by_key: FxHashMap::default(),
            importable: FxHashMap::default(),
            by_folder: FxHashMap::default(),
            imports: Vec::new(),
            opened: Mutex::default(),
            folder_hashes: Mutex::default(),
        };
        read.into_iter().for_each(|(folder, files)| workspace.add_folder(folder, files));
        workspace.files.sort_by(|a, b| a.path.cmp(&b.path));
        workspace.imports.resize_with(workspace.files.len(), OnceLock::new);
        workspace.settle();
        workspace
    }

    pub fn package(&self, key: &str) -> Option<&Arc<Package>> {
        self.by_key.get(key).map(|&at| &self.packages[at])
    }

    /// As [`Self::imports`], worked out once.
    pub fn own_imports(&self, file: FileId) -> &[Imported] {
        self.imports[file.index()].get_or_init(|| self.imports(&self.files[file.index()]))
    }

    pub fn file_ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    fn in_folder(&self, folder: &str) -> Option<&Arc<Package>> {
        self.by_folder.get(folder).map(|&at| &self.packages[at])
    }

    /// Adds the package of a folder, that of its outside tests, and any program that lies among their files.
    fn add_folder(&mut self, folder: &'s str, files: Vec<GoFile>) {
        let (module, main_name) =
            (module_of(&self.modules, folder), package::importable_name(&files).unwrap_or_default());
        let import_path = match self.modules[module].import_path(folder) {
            path if path.is_empty() => main_name.strip_suffix("_test").unwrap_or(&main_name).to_owned(),
            path => path,
        };
        let mut by_name = BTreeMap::<SmolStr, Vec<GoFile>>::new();
        for file in files {
            let name = if file.outline.package.is_empty() { &main_name } else { &file.outline.package };
            by_name.entry(name.clone()).or_default().push(file);
        }
        for (name, files) in by_name {
            let (at, key) = (self.packages.len(), format_smolstr!("{folder} {name}"));
            let is_outside_test = name.ends_with("_test") && files.iter().all(|file| file.is_test);
            let path = format_smolstr!("{import_path}{}", if is_outside_test { "_test" } else { "" });
            if name == main_name && !is_outside_test {
                self.importable.entry(path.clone()).or_default().push(at);
                self.by_folder.insert(folder, at);
            }
            self.by_key.insert(key.clone(), at);
            let (home, module_name) = (Home::Workspace, self.modules[module].name());
            let package =
                Package { key, path, name, home, module_name, module, files, index: Vec::new() }.indexed();
            self.files.extend(
                (0..package.files.len()).map(|index| FileRef { package: Arc::clone(&package), index }),
            );
            self.packages.push(package);
        }
    }

    /// Works out what the facts of every file depend on.
    fn settle(&mut self) {
        let is_dependency =
            |import: &Imported| !matches!(import.location, Location::Workspace(_) | Location::Standard);
        self.has_unseen_callers = self.file_ids().any(|id| {
            let file = &self.files[id.index()];
            file.outline.reflects || !file.is_test && self.own_imports(id).iter().any(is_dependency)
        });
        let own = BTreeSet::from_iter(
            self.modules.iter().map(|module| module.path.as_str()).filter(|it| !it.is_empty()),
        );
        let sums = self
            .modules
            .iter()
            .map(|module| modules::text_of(self.sources, &joined(&module.folder, "go.sum")));
        self.is_required_by_dependency = Vec::from_iter(sums)
            .iter()
            .flat_map(|sum| sum.lines())
            .any(|line| own.contains(line.split(' ').next().unwrap_or_default()));
        self.settings =
            Answers::digest_of((&self.modules, self.has_unseen_callers, self.is_required_by_dependency));
    }
}

/// Takes from `folders` those that `./...` covers, and any other that they import.
fn read_folders<'s>(
    sources: &Sources,
    cache: &Cache,
    modules: &[Module],
    folders: &mut BTreeMap<&'s str, Vec<&'s str>>,
) -> BTreeMap<&'s str, Vec<GoFile>> {
    let mut read = BTreeMap::<&str, Vec<GoFile>>::new();
    let mut next = Vec::from_iter(folders.extract_if(.., |folder, _| !is_passed_over(folder)));
    while !next.is_empty() {
        let file = |path: &&str| {
            let key = Id::of(&[&sources.hash(path)]);
            GoFile::new((*path).to_owned(), sources.read(path).unwrap_or_default(), key, cache)
        };
        read.par_extend(
            next.into_par_iter().map(|(folder, paths)| (folder, paths.par_iter().map(file).collect())),
        );
        let imports = read
            .values()
            .flatten()
            .flat_map(|file| &file.outline.imports)
            .filter(|(_, path)| is_passed_over(path));
        let imported = BTreeSet::from_iter(imports.map(|(_, path)| path.as_str()));
        let is_imported = |folder: &str| {
            imported.contains(modules[module_of(modules, folder)].import_path(folder).as_str())
        };
        next = folders.extract_if(.., |folder, _| is_imported(folder)).collect();
    }
    read
}

/// The first module stands at the root, with or without a `go.mod`.
fn module_of(modules: &[Module], folder: &str) -> usize {
    modules.iter().rposition(|module| modules::is_within(folder, &module.folder)).unwrap_or(0)
}

/// Whether `./...` leaves out a folder. One that is itself named `vendor` may be a package.
pub(crate) fn is_passed_over(folder: &str) -> bool {
    folder.split('/').any(|name| is_hidden(name) || name == "testdata")
        || folder_of(folder).split('/').any(|name| name == "vendor")
}

fn is_hidden(name: &str) -> bool {
    name.starts_with(['_', '.'])
}

pub(crate) fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Joins two paths, either of which may be empty.
pub(crate) fn joined(folder: &str, rest: &str) -> String {
    if folder.is_empty() || rest.is_empty() { format!("{folder}{rest}") } else { format!("{folder}/{rest}") }
}
