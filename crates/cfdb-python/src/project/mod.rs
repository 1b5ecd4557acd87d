//! Which distribution each file is in, what its module is called, and what is installed beside it.

mod environment;
mod manifests;
mod modules;
mod requirements;

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use cfdb_core::{Result, Sources, Warning};

pub(crate) use self::environment::{Environment, Installed};
pub(crate) use self::manifests::{Manifest, at, entries, pyproject_name, strings};
pub(crate) use self::modules::{ModuleId, Modules};
pub(crate) use self::requirements::{REQUIREMENTS, import_name};

/// The name of the distribution that holds the files with no named manifest above them.
const UNNAMED: &str = "workspace";

/// The files by which a folder is the top of a project.
const MARKERS: [&str; 6] =
    ["pyproject.toml", "setup.cfg", "setup.py", "requirements.txt", "Pipfile", "manage.py"];

#[derive(Default, Hash)]
pub(crate) struct Project {
    /// By folder. The workspace's own is always there.
    pub manifests: BTreeMap<String, Manifest>,
    /// The names under which the declared dependencies are imported.
    pub declared: BTreeSet<String>,
}

impl Project {
    /// # Errors
    /// The workspace's own `pyproject.toml` is broken. One further down may be a template, and gives a warning.
    pub fn read(sources: &Sources, warnings: &mut Vec<Warning>) -> Result<Self> {
        let markers = sources.found().iter().filter(|path| MARKERS.contains(&split(path).1));
        let mut project = Self::default();
        for folder in BTreeSet::from_iter(markers.map(|path| split(path).0).chain([""])) {
            let mut manifest = match Manifest::read(sources, folder) {
                Ok(manifest) => manifest,
                Err(error) if folder.is_empty() => return Err(error),
                Err(error) => {
                    warnings.push(Warning::new("broken_manifest", error.message));
                    Manifest::default()
                }
            };
            if folder.is_empty() && manifest.name.is_empty() {
                UNNAMED.clone_into(&mut manifest.name);
            }
            project.declared.extend(manifest.dependencies.keys().map(|name| import_name(name)));
            project.manifests.insert(folder.to_owned(), manifest);
        }
        Ok(project)
    }

    /// The manifests above a path, each with its folder, the nearest first.
    pub fn above<'p>(&'p self, path: &str) -> impl Iterator<Item = (&'p String, &'p Manifest)> {
        folders_above(path).filter_map(|folder| self.manifests.get_key_value(folder))
    }

    /// The folder of the distribution that holds a path.
    pub fn distribution_of(&self, path: &str) -> &str {
        self.above(path).find(|(_, manifest)| !manifest.name.is_empty()).map_or("", |(folder, _)| folder)
    }

    pub fn is_test(&self, path: &str) -> bool {
        // A package may offer a `test` module to its users, as Django does.
        let is_in_test = |folder: &str| {
            let (parent, name) = split(folder);
            name == "tests" || (name == "test" && self.manifests.contains_key(parent))
        };
        is_test_file(path) || split(path).1 == "conftest.py" || folders_above(path).any(is_in_test)
    }
}

/// The same workspace, in which these files and the manifests above them are found.
pub(crate) fn with_manifests<'a>(sources: &Sources, files: impl Iterator<Item = &'a str>) -> Sources {
    let mut found = Vec::from_iter(files.map(str::to_owned));
    let folders = BTreeSet::from_iter(found.iter().flat_map(|path| folders_above(path)));
    let markers = folders
        .into_iter()
        .flat_map(|folder| MARKERS.iter().map(move |name| Utf8Path::new(folder).join(name)));
    let markers = Vec::from_iter(markers.filter(|path| sources.read(path).is_ok()).map(String::from));
    found.extend(markers);
    Sources::new(sources.root(), found).with_edits(sources.edits().clone())
}

/// Whether the runners take a file for one of tests, by their defaults.
pub(crate) fn is_test_file(path: &str) -> bool {
    let stem = split(path).1.strip_suffix(".py").unwrap_or_default();
    stem.starts_with("test_") || stem.ends_with("_test") || stem == "tests"
}

pub(crate) fn is_source(path: &str) -> bool {
    [".py", ".pyi", ".pyw"].iter().any(|extension| path.ends_with(extension))
}

/// A path's folder and its last name.
pub(crate) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub(crate) fn join(folder: &str, path: &str) -> String {
    let parts = folder.split('/').chain(path.split('/')).filter(|part| !matches!(*part, "" | "."));
    parts.collect::<Vec<_>>().join("/")
}

/// The nearest is first, and `""` last.
pub(crate) fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(split(path).0), |folder| (!folder.is_empty()).then(|| split(folder).0))
}
