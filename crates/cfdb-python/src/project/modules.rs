//! The tree of the workspace's modules: what each is called, and which one an import leads to.
//!
//! Python names a module by its path from a folder on `sys.path`, which only a running program knows. The
//! manifests name some such roots. A folder is also taken for one if its packages are imported by their bare names.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;

use cfdb_extract::driver::FileId;
use smol_str::{SmolStr, format_smolstr};

use super::{Project, join, split};
use crate::standard;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ModuleId(usize);

pub(crate) struct Modules {
    all: Vec<Module>,
    /// The folders that modules are named from, by path.
    roots: Vec<ModuleId>,
    /// The folders that share a qname, as the parts of a namespace package do.
    twins: BTreeMap<SmolStr, Vec<ModuleId>>,
}

/// A file, a folder, or a folder with its `__init__.py`.
#[derive(Default)]
pub(crate) struct Module {
    /// Without an extension.
    pub path: String,
    pub qname: SmolStr,
    pub parent: Option<ModuleId>,
    /// Its code, or else its stub.
    pub file: Option<FileId>,
    /// The stub beside its code.
    pub stub: Option<FileId>,
    children: BTreeMap<SmolStr, ModuleId>,
    has_init: bool,
    is_root: bool,
    /// It is imported as a package or lies in one, so that it is not on `sys.path`.
    is_package: bool,
}

/// By the first segment of an absolute import, the sorted paths of the files that have one.
type Importers<'a> = BTreeMap<&'a str, Vec<&'a str>>;

impl Modules {
    const TOP: ModuleId = ModuleId(0);

    /// `files` are sorted by path, and each comes with the first segments of its absolute imports.
    pub fn new<'a>(project: &Project, files: impl Iterator<Item = (&'a str, &'a [SmolStr])>) -> Self {
        let mut modules = Self { all: vec![Module::default()], roots: Vec::new(), twins: BTreeMap::new() };
        let mut importers = Importers::new();
        for (file, (path, imported)) in (0..).map(FileId).zip(files) {
            imported.iter().for_each(|name| importers.entry(name).or_default().push(path));
            modules.add(file, path);
        }
        importers.retain(|name, _| standard::find(name).is_none());
        let roots = project
            .manifests
            .iter()
            .flat_map(|(folder, it)| it.roots.iter().cloned().chain([join(folder, "src")]));
        let roots: BTreeSet<String> = roots.collect();
        // A module comes after its folder.
        for at in 0..modules.all.len() {
            modules.name(ModuleId(at), project, &roots, &importers);
        }
        modules
    }

    /// By a path without an extension.
    pub fn at(&self, path: &str) -> Option<ModuleId> {
        let mut names = path.split('/').filter(|name| !name.is_empty());
        names.try_fold(Self::TOP, |folder, name| self[folder].children.get(name).copied())
    }

    pub fn of_file(&self, path: &str) -> ModuleId {
        self.at(module_path(path)).unwrap_or(Self::TOP)
    }

    pub fn child(&self, module: ModuleId, name: &str) -> Option<ModuleId> {
        let twins =
            self.twins.get(&self[module].qname).filter(|_| !self[module].has_init).into_iter().flatten();
        [&module].into_iter().chain(twins).find_map(|&folder| self[folder].children.get(name).copied())
    }

    /// The module that a file in a folder imports by this name. One that `is_outside` too, as a standard or
    /// a declared package, is the workspace's only if that is sure to come first.
    pub fn top(&self, folder: &str, name: &str, project: &Project, is_outside: bool) -> Option<ModuleId> {
        let start = self.at(folder)?;
        let above = std::iter::successors(Some(start), |&folder| self[folder].parent);
        let near = above.filter(|&folder| self[folder].is_root || !self[folder].is_package);
        let own = project.distribution_of(&join(folder, "_"));
        let is_own = |root: &ModuleId| project.distribution_of(&join(&self[*root].path, "_")) == own;
        let is_member = |root: &ModuleId| {
            let home = project.distribution_of(&join(&self[*root].path, "_"));
            let manifest = &project.manifests[home];
            !home.is_empty()
                && (home == self[*root].path
                    || manifest.roots.contains(&self[*root].path)
                    || join(home, "src") == self[*root].path)
        };
        let is_standard = standard::find(name).is_some();
        let candidates = |folders: &mut dyn Iterator<Item = ModuleId>| -> Vec<ModuleId> {
            folders.filter_map(|folder| self[folder].children.get(name).copied()).collect()
        };
        let mut found = candidates(&mut near.into_iter());
        let mut far = candidates(&mut self.roots.iter().copied().filter(|_| !is_standard));
        far.retain(|&it| !is_outside || self[it].parent.is_some_and(|root| is_member(&root)));
        far.sort_by_key(|&it| self[it].parent.is_some_and(|root| !is_own(&root)));
        found.extend(far);
        // A file that is run by itself sees those beside it, also in a package.
        found.extend(candidates(&mut [start].into_iter().filter(|_| !is_outside)));
        let regular = found.iter().find(|&&module| self[module].file.is_some());
        regular.or(found.first().filter(|_| !is_standard)).copied()
    }

    fn add(&mut self, file: FileId, path: &str) {
        let mut module = Self::TOP;
        for name in module_path(path).split('/').filter(|name| !name.is_empty()) {
            let (next, parent) = (ModuleId(self.all.len()), module);
            module = *self.all[parent.0].children.entry(name.into()).or_insert(next);
            if module == next {
                self.all.push(Module {
                    path: join(&self[parent].path, name),
                    parent: Some(parent),
                    ..Module::default()
                });
            }
        }
        let (module, is_init) = (&mut self.all[module.0], split(path).1.starts_with("__init__."));
        // A package hides a file of its name, which comes before it. A stub comes after its code.
        if is_init && !std::mem::replace(&mut module.has_init, true) {
            (module.file, module.stub) = (None, None);
        }
        match module.file {
            None => module.file = Some(file),
            Some(_) if path.ends_with(".pyi") => module.stub = Some(file),
            Some(_) => {}
        }
    }

    fn name(&mut self, id: ModuleId, project: &Project, roots: &BTreeSet<String>, importers: &Importers<'_>) {
        let module = &self[id];
        let (folder, name) = split(&module.path);
        let parent = module.parent.map(|parent| &self[parent]);
        let is_imported_in = |folder: &str, name: &str| {
            let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
            let paths = importers.get(name).map_or(&[][..], Vec::as_slice);
            paths
                .get(paths.partition_point(|path| **path < *start))
                .is_some_and(|path| path.starts_with(&start))
        };
        let is_inside = parent.is_some_and(|parent| parent.is_package);
        let is_imported = is_imported_in(folder, name) || (module.has_init && importers.contains_key(name));
        let holds_imported = module.children.iter().any(|(name, &child)| {
            let is_package = !self[child].children.is_empty() && !project.declared.contains(name.as_str());
            is_package
                && is_imported_in(
                    if self[child].has_init && !module.has_init { "" } else { &module.path },
                    name,
                )
        });
        let is_identifier = !name.contains(|c: char| !c.is_alphanumeric() && c != '_');
        let is_in_root = parent.is_some_and(|parent| parent.is_root && roots.contains(&parent.path));
        let is_root = match parent {
            None => true,
            _ if module.children.is_empty() => false,
            _ if roots.contains(&module.path) => !is_inside && (!is_imported || holds_imported),
            _ if project.manifests.contains_key(&module.path) && !module.has_init => {
                holds_imported || !is_imported
            }
            _ => !is_inside && !is_imported && !is_in_root && (holds_imported || !is_identifier),
        };
        let qname = match parent {
            None => "__init__".into(),
            Some(parent) if parent.is_root => name.into(),
            Some(parent) => format_smolstr!("{}.{name}", parent.qname),
        };
        let is_package = !is_root && (is_inside || is_imported || is_in_root || module.has_init);
        if is_package && !module.children.is_empty() {
            self.twins.entry(qname.clone()).or_default().push(id);
        }
        self.roots.extend((is_root || roots.contains(&self[id].path)).then_some(id));
        let module = &mut self.all[id.0];
        (module.qname, module.is_root, module.is_package) = (qname, is_root, is_package);
    }
}

impl Index<ModuleId> for Modules {
    type Output = Module;

    fn index(&self, id: ModuleId) -> &Module {
        &self.all[id.0]
    }
}

impl Module {
    /// Whether its qname is the start of those of the modules in it.
    pub fn is_named_package(&self) -> bool {
        !self.is_root
    }
}

/// A file's path without its extension, or the folder of an `__init__`.
fn module_path(path: &str) -> &str {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    if split(stem).1 == "__init__" { split(stem).0 } else { stem }
}
