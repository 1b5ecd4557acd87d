//! The declaration files of installed packages. Each is read when a name first leads into it.
//!
//! Their numbers follow those of the workspace's files, in an order that differs from run to run. No read of
//! them is recorded, since the workspace's settings cover the whole install.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use cfdb_core::Id;
use cfdb_extract::cache::Cache;
use cfdb_extract::driver::Summarised;
use smol_str::SmolStr;

use super::{At, File, FileId, Linked, Program};
use crate::lower::{self, Flavor};
use crate::project::{self, Installed, Target, package_of};
use crate::summary::{Export, ImportId, SpaceId, Summary};

/// How many declaration files one run reads at most.
pub(super) const MAX_FILES: usize = 1 << 16;

/// How much room the summaries that a run does not use may keep in the user's cache.
const CACHE_BYTES: u64 = 256 << 20;

pub(crate) struct Declarations<'a> {
    pub installed: Installed<'a>,
    cache: Cache,
    paths: Mutex<BTreeMap<PathBuf, usize>>,
    files: Vec<OnceLock<Box<Declared>>>,
    /// The file in which each module has each name that was sought.
    origins: Mutex<BTreeMap<(FileId, SmolStr), Sought>>,
}

pub(super) struct Declared {
    pub file: File,
    package: SmolStr,
    targets: Vec<OnceLock<Target<FileId>>>,
}

/// Where a package's module has a name, through its `export *`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sought {
    In(FileId),
    /// All its exports are known, and this is none of them.
    Absent,
    Unknown,
}

impl<'a> Declarations<'a> {
    /// `cache` may be shared with other workspaces, since each entry goes by a file's content.
    pub fn new(installed: Installed<'a>, cache: Cache) -> Self {
        let files = std::iter::repeat_with(OnceLock::new).take(MAX_FILES).collect();
        Self { installed, cache, paths: Mutex::default(), files, origins: Mutex::default() }
    }

    fn read(&self, path: &str) -> Declared {
        let bytes = std::fs::read(path).unwrap_or_default();
        let key = Id::of(&[blake3::hash(&bytes).to_hex().as_str(), &format!("{:?}", flavor(path))]);
        let summarised = Summarised::new(&self.cache, key, || lower::summarize(&bytes, flavor(path)));
        let targets = summarised.outline.imports.iter().map(|_| OnceLock::new()).collect();
        let package = package_of(path.as_ref()).unwrap_or_default().into();
        Declared { file: File::new(path.to_owned(), 0, summarised, Vec::new()), package, targets }
    }
}

impl Linked<'_> {
    pub fn trim_declarations(&self) {
        self.declarations.iter().for_each(|declarations| declarations.cache.trim_to(CACHE_BYTES));
    }

    /// The number of files that there may be, those of packages included.
    pub fn capacity(&self) -> usize {
        self.files.len() + self.declarations.as_ref().map_or(0, |_| MAX_FILES)
    }

    pub(super) fn declared(&self, file: FileId) -> Option<&Declared> {
        let at = file.index().checked_sub(self.files.len())?;
        self.declarations.as_ref()?.files.get(at)?.get().map(Box::as_ref)
    }

    pub(super) fn declared_summary(&self, file: FileId) -> Option<&Arc<Summary>> {
        let (file, cache) = (&self.declared(file)?.file, &self.declarations.as_ref()?.cache);
        let summarize =
            || lower::summarize(&std::fs::read(&file.path).unwrap_or_default(), flavor(&file.path));
        Some(file.summarised.summary(cache, summarize))
    }

    /// What an import in a package's file names. Whatever has no declarations is a package that is not read.
    pub(super) fn declared_target(&self, import: At<ImportId>) -> Option<&Target<FileId>> {
        let (Declared { file, targets, .. }, at) = (self.declared(import.file)?, import.id.0 as usize);
        Some(targets[at].get_or_init(|| {
            let specifier = &file.outline().imports[at].0;
            match self.load(&file.path, specifier) {
                Some(found) => Target::Script(found),
                None if specifier.starts_with(['.', '#']) => Target::Asset,
                None => Target::Package,
            }
        }))
    }

    fn load(&self, importer: &str, specifier: &str) -> Option<FileId> {
        let declarations = self.declarations.as_ref()?;
        let path = declarations.installed.resolve(importer, specifier)?;
        let text = path.to_str()?.to_owned();
        let at = {
            let mut paths = lock(&declarations.paths);
            let next = paths.len();
            *paths.entry(path).or_insert(next)
        };
        declarations.files.get(at)?.get_or_init(|| Box::new(declarations.read(&text)));
        Some(FileId((self.files.len() + at) as u32))
    }

    /// Visits a package's module and those that its `export *` lead to, until `visit` says that it is done.
    /// Says whether all were known. Of several stars, those that end in `hint` come first.
    fn walk_stars(&self, module: FileId, hint: &str, mut visit: impl FnMut(FileId) -> bool) -> bool {
        let (mut seen, mut pending, mut is_whole) = (Vec::new(), Vec::new(), true);
        let mut next = Some(module);
        loop {
            match next {
                Some(file) if seen.contains(&file) => {}
                Some(file) if visit(file) => return is_whole,
                Some(file) => {
                    seen.push(file);
                    let outline = self[file].outline();
                    is_whole &= outline.is_closed;
                    let is_hinted = |star: &ImportId| {
                        let last = outline.imports[star.0 as usize].0.rsplit('/').next();
                        last.and_then(|name| name.split('.').next()) == Some(hint)
                    };
                    let mut stars: Vec<ImportId> = outline.stars.iter().rev().copied().collect();
                    stars.sort_by_key(is_hinted);
                    pending.extend(stars.into_iter().map(|star| file.at(star)));
                }
                None => is_whole = false,
            }
            let Some(star) = pending.pop() else { return is_whole };
            next = self.declared_target(star).and_then(Target::script).copied();
        }
    }
}

impl<'a> Program<'a> {
    pub fn has_declarations(&self) -> bool {
        self.linked.declarations.is_some()
    }

    /// Whether a file is an installed package's.
    #[inline]
    pub fn is_installed(&self, file: FileId) -> bool {
        file.index() >= self.linked.files.len()
    }

    /// The package that an installed file describes.
    pub fn package_of(&self, file: FileId) -> &'a str {
        self.linked.declared(file).map_or("", |declared| declared.package.as_str())
    }

    /// What declares the module that a specifier names from a path: its file, or a `declare module` block in that.
    pub fn declarations(&self, importer: &str, specifier: &str) -> Option<At<SpaceId>> {
        let key = (importer.to_owned(), specifier.to_owned());
        let file =
            (*self.modules.borrow_mut().entry(key).or_insert_with(|| self.linked.load(importer, specifier)))?;
        if self[file].outline().is_module {
            return Some(file.at(SpaceId::MODULE));
        }
        self.linked.summary(file).blocks(&specifier.into()).next().map(|block| file.at(block))
    }

    /// What a package's file declares as a global.
    pub fn own_globals(&self, file: FileId, name: &str) -> Vec<At<Export>> {
        self.linked.summary(file).globals(name).map(|export| file.at(export)).collect()
    }

    pub fn seek(&self, module: FileId, name: &str) -> Sought {
        let Some(declarations) = &self.linked.declarations else { return Sought::Unknown };
        let key = (module, SmolStr::from(name));
        let known = lock(&declarations.origins).get(&key).copied();
        known.unwrap_or_else(|| {
            let mut origin = None;
            let is_whole = self.linked.walk_stars(module, name, |file| {
                origin = self[file].outline().exports.binary_search(&key.1).ok().map(|_| file);
                origin.is_some()
            });
            let sought = origin.map_or(if is_whole { Sought::Absent } else { Sought::Unknown }, Sought::In);
            lock(&declarations.origins).insert(key, sought);
            sought
        })
    }

    /// Every name that a package's module exports.
    pub fn declared_names(&self, module: FileId) -> Vec<SmolStr> {
        let mut names = Vec::new();
        self.linked.walk_stars(module, "", |file| {
            names.extend(self[file].outline().exports.iter().cloned());
            false
        });
        names
    }
}

fn flavor(path: &str) -> Flavor {
    Flavor { is_test: false, is_installed: true, ..project::flavor(path) }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
