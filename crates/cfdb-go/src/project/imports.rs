//! Which package an import path names.

use std::fs;
use std::sync::{Arc, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::Id;
use cfdb_extract::driver::Answers;
use smol_str::SmolStr;

use super::modules::{Origin, is_plain_path, is_within};
use super::{FileRef, GoFile, Home, Package, Workspace, is_hidden, joined};
use crate::standard;

/// Where a package is. Nothing is parsed to find that out.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Location {
    /// By its key.
    Workspace(SmolStr),
    Standard,
    /// A folder that may be edited, with a hash of its files.
    Folder(String, Id),
    Cached(Utf8PathBuf),
    /// A dependency whose source is not at hand. It `is_required` by the `go.mod`.
    Absent {
        is_required: bool,
    },
    /// A path in a module of the workspace that has no files.
    Nowhere,
}

#[derive(Clone, Hash)]
pub(crate) struct Imported {
    pub path: SmolStr,
    /// The name that the file knows it by, or `.` or `_`.
    pub name: SmolStr,
    /// The name is the likeliest for the path, since the package has not been read.
    pub is_name_guessed: bool,
    pub location: Location,
    /// The name of its `Crate`.
    pub module: SmolStr,
}

impl Workspace<'_> {
    /// In the order of the file's outline.
    pub fn imports(&self, file: &FileRef) -> Vec<Imported> {
        let imports = file.outline.imports.iter().map(|(alias, path)| {
            let (location, module) = self.locate(file, path);
            let (name, is_name_guessed) = match &location {
                _ if !alias.is_empty() => (alias.clone(), false),
                Location::Workspace(key) => {
                    (self.package(key).map(|it| it.name.clone()).unwrap_or_default(), false)
                }
                location => (likely_name(path).into(), *location != Location::Standard),
            };
            Imported { path: path.clone(), name, is_name_guessed, location, module }
        });
        imports.collect()
    }

    /// The declarations of an imported package, if there are any to read. `module` is the importer's.
    pub fn open(&self, imported: &Imported, module: usize) -> Option<Arc<Package>> {
        let Imported { path, location, module: name, .. } = imported;
        let package = |home, files| Some(Package::outside(path, home, name, module, files));
        let load = || match location {
            Location::Folder(folder, _) => {
                let files =
                    self.files_in(folder).filter_map(|path| Some((self.sources.read(&path).ok()?, path)));
                package(Home::Dependency, files.map(|(bytes, path)| GoFile::uncached(path, bytes)).collect())
            }
            Location::Cached(folder) => package(Home::Dependency, cached_files(folder)),
            _ => package(Home::Sketch, vec![standard::sketch(path)?]),
        };
        match location {
            Location::Workspace(key) => self.package(key).cloned(),
            Location::Standard => standard::package(path),
            Location::Nowhere => None,
            _ => {
                let mut opened = self.opened.lock().unwrap_or_else(PoisonError::into_inner);
                let cell = Arc::clone(opened.entry((module, path.clone())).or_default());
                drop(opened);
                cell.get_or_init(load).clone().filter(|package| !package.files.is_empty())
            }
        }
    }

    /// With the name of the package's `Crate`.
    fn locate(&self, file: &FileRef, path: &SmolStr) -> (Location, SmolStr) {
        match file.package.home {
            Home::Standard => (Location::Standard, path.clone()),
            Home::Workspace if path.starts_with('.') => {
                let folder = self.sources.relative(joined(file.package.folder(), path));
                self.in_folder(&folder).map_or((Location::Nowhere, file.package.module_name.clone()), own)
            }
            _ => self.locate_in(file.package.module, path),
        }
    }

    pub(super) fn locate_in(&self, importer: usize, path: &SmolStr) -> (Location, SmolStr) {
        let module = &self.modules[importer];
        let provider = module.provider(path);
        let inside = provider.map_or("", |provider| path[provider.path.len()..].trim_start_matches('/'));
        let local = provider.and_then(|it| {
            if let Origin::Local(folder) = &it.source { Some(joined(folder, inside)) } else { None }
        });
        let is_standard = standard::has_package(path);
        let named = self.importable.get(path).into_iter().flatten().map(|&at| &self.packages[at]);
        // A folder without a module does not hide the standard package of its name.
        let named = named.filter(|package| !is_standard || !self.modules[package.module].path.is_empty());
        let nearest = named.min_by_key(|package| package.module != importer);
        if let Some(package) = local.as_ref().and_then(|folder| self.in_folder(folder)).or(nearest) {
            return own(package);
        }
        if is_standard {
            return (Location::Standard, path.clone());
        }
        let holder = self
            .modules
            .iter()
            .filter(|it| !it.path.is_empty() && is_within(path, &it.path))
            .max_by_key(|it| it.path.len());
        if let Some(holder) =
            holder.filter(|holder| provider.is_none_or(|it| it.path.len() <= holder.path.len()))
        {
            return (Location::Nowhere, holder.name());
        }
        let vendored = module.vendor.as_ref().map(|vendor| joined(vendor, path));
        let mut folders = vendored.into_iter().chain(local).filter(|_| is_plain_path(path));
        let location = match (folders.find_map(|folder| self.editable(folder)), provider.map(|it| &it.source))
        {
            (Some(location), _) => location,
            (None, Some(Origin::Cached(folder))) if is_plain_path(path) => {
                Location::Cached(folder.join(inside))
            }
            _ => Location::Absent { is_required: provider.is_some() || path == "C" },
        };
        (location, provider.map_or(path, |provider| &provider.path).clone())
    }

    fn editable(&self, folder: String) -> Option<Location> {
        let known = self.folder_hashes.lock().unwrap_or_else(PoisonError::into_inner).get(&folder).copied();
        let hash = known.unwrap_or_else(|| {
            let files = Vec::from_iter(self.files_in(&folder).map(|path| (self.sources.hash(&path), path)));
            let hash = (!files.is_empty()).then(|| Answers::digest_of(files));
            self.folder_hashes.lock().unwrap_or_else(PoisonError::into_inner).insert(folder.clone(), hash);
            hash
        });
        Some(Location::Folder(folder, hash?))
    }

    fn files_in(&self, folder: &str) -> impl Iterator<Item = String> {
        self.sources
            .list(folder)
            .into_iter()
            .filter(|name| is_library_file(name))
            .map(move |name| joined(folder, &name))
    }
}

/// The name that a package at this path has by custom: `chi` for `github.com/go-chi/chi/v5`.
pub(crate) fn likely_name(path: &str) -> &str {
    let is_version =
        |segment: &str| segment.strip_prefix('v').is_some_and(|it| it.parse::<u32>().is_ok_and(|it| it > 1));
    let last = path.rsplit('/').find(|segment| !is_version(segment)).unwrap_or(path);
    last.trim_start_matches("go-").trim_start_matches("go.").split(['.', '-']).next().unwrap_or_default()
}

fn own(package: &Arc<Package>) -> (Location, SmolStr) {
    (Location::Workspace(package.key.clone()), package.module_name.clone())
}

fn is_library_file(name: &str) -> bool {
    name.ends_with(".go") && !name.ends_with("_test.go") && !is_hidden(name)
}

fn cached_files(folder: &Utf8Path) -> Vec<GoFile> {
    let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
    let mut paths = Vec::from_iter(
        entries.filter(|entry| is_library_file(entry.file_name())).map(|entry| entry.into_path()),
    );
    paths.sort();
    paths
        .into_iter()
        .filter_map(|path| Some((fs::read(&path).ok()?, path)))
        .map(|(bytes, path)| GoFile::uncached(path.into(), bytes.into()))
        .collect()
}
