//! Widens to whole packages for the changes that no item shows: settings, data and module attributes.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use cfdb_core::{EdgeLabel as E, Label as L, key};

use super::Version;
use super::compare::Comparison;
use super::dependencies::{DependencyGraph, Source};
use super::index::Index;
use super::settings::{self, Manifests};
use super::spelled::Spellers;
use crate::graph::At;

#[rustfmt::skip]
const TEST_FOLDERS: &[&str] = &[
    "tests", "test", "__tests__", "__snapshots__", "snapshots", "testdata", "fixtures", "__fixtures__", "benches",
];
/// Code in these may be read as text.
const FIXTURE_FOLDERS: &[&str] = &["testdata", "fixtures", "__fixtures__"];
const PROSE: &[&str] = &["md", "mdx", "rst", "adoc"];
const NOTICES: &[&str] =
    &["LICENSE", "LICENCE", "UNLICENSE", "COPYING", "NOTICE", "README", "CHANGELOG", "AUTHORS", "CODEOWNERS"];

/// The packages that hold code of their own.
struct Owners<'a> {
    index: &'a Index<'a>,
    by_folder: BTreeMap<&'a Utf8Path, Vec<At>>,
}

/// By folder, the packages that have code in it or below.
pub(super) type CodeFolders<'a> = BTreeMap<&'a Utf8Path, BTreeSet<At>>;

pub(super) fn add(
    dependencies: &mut DependencyGraph,
    old: &Index,
    files: &[String],
    now: &Version,
    then: &Version,
) {
    let index = dependencies.index;
    let (owners, manifests) = (Owners::new(index), Manifests::new(index));
    // A vendored package's code counts as data, which any package may depend on.
    let is_vendored = |version: &Index, file: At| {
        index.packages_named(version.graph[file].get(key::CRATE)).iter().any(|&it| index.is_vendored(it))
    };
    let mut code = BTreeSet::new();
    code.extend(code_files(index).filter(|&(file, _)| !is_vendored(index, file)).map(|(_, path)| path));
    code.extend(code_files(old).filter(|&(file, _)| !is_vendored(old, file)).map(|(_, path)| path));
    let (mut data, folders) = (Vec::new(), LazyCell::new(|| code_folders(index)));
    for file in files.iter().map(Utf8Path::new) {
        if code.contains(file.as_str()) {
            if index.language_of_file(file.as_str()).is_mock(file) {
                let users = owners
                    .of(file, &folders)
                    .into_iter()
                    .map(|package| dependencies.tests_of(package))
                    .collect();
                widen(dependencies, file.as_str(), Source::File, users);
            } else if is_fixture(file) && !is_imported(index, file) {
                data.push(file);
            }
        } else if let Some(packages) = manifests.concerned(file, now, then) {
            widen(dependencies, file.as_str(), Source::Manifest, packages);
        } else {
            data.push(file);
        }
    }
    if !data.is_empty() {
        data_files(dependencies, &data, &owners, &folders, now);
    }
    settings::add_scripts(dependencies, &manifests, &code_files(index).collect::<Vec<_>>(), now);
}

pub(super) fn add_module_attributes(dependencies: &mut DependencyGraph, comparison: &Comparison) {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    for module in comparison.reattributed.iter().filter_map(|&module| graph.place(module)) {
        let label = format!("attributes of {}", graph.qname(module));
        widen(dependencies, &label, Source::Core, Vec::from_iter(index.package(module)));
    }
}

/// Each with its path.
fn code_files<'a>(index: &'a Index) -> impl Iterator<Item = (At, &'a str)> {
    let files = index.graph.all(L::FILE).map(|file| (file, index.graph[file].get(key::PATH)));
    let is_data =
        |extension: &str| index.languages.iter().any(|it| it.spec().data_extensions.contains(&extension));
    files.filter(move |(_, path)| !Utf8Path::new(path).extension().is_some_and(is_data))
}

fn code_folders<'a>(index: &'a Index) -> CodeFolders<'a> {
    let mut folders = CodeFolders::new();
    for (file, path) in code_files(index).filter(|&(_, path)| !is_fixture(path.into())) {
        for folder in Utf8Path::new(path).ancestors().skip(1) {
            folders.entry(folder).or_default().extend(index.package(file));
        }
    }
    folders
}

fn is_fixture(file: &Utf8Path) -> bool {
    file.iter().any(|folder| FIXTURE_FOLDERS.contains(&folder))
}

/// A file that is no script is part of its target without an import.
fn is_imported(index: &Index, file: &Utf8Path) -> bool {
    let graph = index.graph;
    let Some(top_level) = index.top_level(file.as_str()) else {
        return !index.items_in(file.as_str()).is_empty();
    };
    graph.out(top_level, E::IN_MODULE).any(|module| graph.sources(module, E::IMPORTED_FROM).next().is_some())
}

/// A data file concerns each package whose code spells its name or its folder, and the one that it lies in.
fn data_files(
    dependencies: &mut DependencyGraph,
    data: &[&Utf8Path],
    owners: &Owners,
    folders: &CodeFolders,
    now: &Version,
) {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    let mut spellers = Spellers::new(data, folders);
    for (file, path) in code_files(index) {
        let (Some(package), Some(text)) = (index.package(file), (now.read)(path)) else { continue };
        spellers.read(path.into(), &text, dependencies.part_of(package, graph[file].get(key::IS_TEST)));
    }
    for &file in data {
        let is_for_tests =
            file.iter().any(|folder| TEST_FOLDERS.contains(&folder)) || file.extension() == Some("snap");
        let is_read = is_for_tests || file.iter().any(|folder| folder == "src") || !is_prose_or_tooling(file);
        let mut users = spellers.of(file, is_read);
        if is_read {
            let packages = owners.of(file, folders).into_iter();
            users.extend(packages.map(|package| dependencies.part_of(package, is_for_tests)));
        }
        widen(dependencies, file.as_str(), Source::File, users);
    }
}

fn is_prose_or_tooling(file: &Utf8Path) -> bool {
    let is_tooling =
        |part: &str| part.starts_with('.') && part != ".." && part != ".sqlx" && !part.starts_with(".env");
    file.extension().is_some_and(|extension| PROSE.contains(&extension))
        || file.file_name().is_some_and(|name| NOTICES.iter().any(|start| name.starts_with(start)))
        || file.starts_with("docs")
        || file.iter().any(is_tooling)
}

fn widen(dependencies: &mut DependencyGraph, label: &str, source: Source, users: Vec<At>) {
    let (hub, _) = dependencies.hub("file", label, label);
    dependencies.start(hub, source);
    users.into_iter().for_each(|user| dependencies.link(user, hub, Source::Passing));
}

impl<'a> Owners<'a> {
    fn new(index: &'a Index<'a>) -> Self {
        let (graph, mut folders) = (index.graph, BTreeMap::<_, Vec<At>>::new());
        let is_in_folder = |at: At| graph[at].label == L::FILE && graph[at].get(key::PATH).contains('/');
        let packages = graph.own(L::CRATE).filter(|&package| !index.is_vendored(package));
        for package in packages.filter(|&package| graph.sources(package, E::IN_CRATE).any(is_in_folder)) {
            let folder = Utf8Path::new(index.file(package)).parent().unwrap_or(Utf8Path::new(""));
            folders.entry(folder).or_default().push(package);
        }
        Self { index, by_folder: folders }
    }

    /// The innermost packages around a file; of several in one folder, those whose code is nearest. Any
    /// package may read one that lies in none, or in a mere root of others.
    fn of(&self, file: &Utf8Path, code: &CodeFolders) -> Vec<At> {
        let Some(packages) = file.ancestors().find_map(|folder| self.by_folder.get(folder)) else {
            return self.index.graph.own(L::CRATE).collect();
        };
        let near = |with_code: &BTreeSet<At>| {
            Vec::from_iter(packages.iter().copied().filter(|it| with_code.contains(it)))
        };
        let mut nearest = file.ancestors().filter_map(|folder| code.get(folder)).map(near);
        nearest.find(|found| !found.is_empty()).unwrap_or_else(|| packages.clone())
    }
}
