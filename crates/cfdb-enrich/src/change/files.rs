//! Widens to whole packages for the changes that no item shows: settings, data and module attributes.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use cfdb_core::{EdgeLabel as E, Label as L, key};

use super::Version;
use super::compare::Comparison;
use super::dependencies::{DependencyGraph, Source};
use super::index::Index;
use super::settings::{self, Manifests};
use crate::graph::At;

#[rustfmt::skip]
const TEST_FOLDERS: &[&str] = &[
    "tests", "test", "__tests__", "__snapshots__", "snapshots", "testdata", "fixtures", "__fixtures__", "benches",
];
const PROSE: &[&str] = &["md", "mdx", "rst", "adoc"];
const NOTICES: &[&str] =
    &["LICENSE", "LICENCE", "UNLICENSE", "COPYING", "NOTICE", "README", "CHANGELOG", "AUTHORS", "CODEOWNERS"];

/// The packages that hold code of their own, by their folders.
struct Owners<'a>(&'a Index<'a>, BTreeMap<&'a Utf8Path, Vec<At>>);

pub(super) fn add(
    dependencies: &mut DependencyGraph,
    old: &Index,
    files: &[String],
    now: &Version,
    then: &Version,
) {
    let index = dependencies.index;
    let (owners, manifests) = (Owners::new(index), Manifests::new(index));
    let code: BTreeSet<&str> = code_files(index).chain(code_files(old)).map(|(_, path)| path).collect();
    let mut data = Vec::new();
    for file in files.iter().map(Utf8Path::new) {
        if code.contains(file.as_str()) {
            if index.language_of_file(file.as_str()).is_mock(file) {
                let users =
                    owners.of(file).into_iter().map(|package| dependencies.tests_of(package)).collect();
                widen(dependencies, file.as_str(), Source::File, users);
            }
        } else if let Some(packages) = manifests.concerned(file, now, then) {
            widen(dependencies, file.as_str(), Source::Manifest, packages);
        } else {
            data.push(file);
        }
    }
    data_files(dependencies, &data, &owners, now);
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

/// A data file concerns each package whose code spells its name, and the one that it lies in.
fn data_files(dependencies: &mut DependencyGraph, data: &[&Utf8Path], owners: &Owners, now: &Version) {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    let mut spellers: BTreeMap<&str, BTreeSet<At>> =
        data.iter().map(|file| (file.file_name().unwrap_or_default(), BTreeSet::new())).collect();
    for (file, path) in code_files(index).filter(|_| !data.is_empty()) {
        let (Some(package), Some(text)) = (index.package(file), (now.read)(path)) else { continue };
        let user = dependencies.part_of(package, graph[file].get(key::IS_TEST));
        for name in quoted_file_names(&text) {
            spellers.get_mut(name).into_iter().for_each(|users| users.extend([user]));
        }
    }
    for &file in data {
        let name = file.file_name().unwrap_or_default();
        let is_for_tests =
            file.iter().any(|folder| TEST_FOLDERS.contains(&folder)) || name.ends_with(".snap");
        let mut users = Vec::from_iter(spellers.get(name).into_iter().flatten().copied());
        if is_for_tests || file.iter().any(|folder| folder == "src") || !is_prose_or_tooling(file) {
            users.extend(
                owners.of(file).into_iter().map(|package| dependencies.part_of(package, is_for_tests)),
            );
        }
        widen(dependencies, file.as_str(), Source::File, users);
    }
}

/// The last segment of all that stands between quotes, outside lines of comment.
fn quoted_file_names(source: &str) -> impl Iterator<Item = &str> {
    let is_comment = |line: &str| ["//", "*", "/*"].iter().any(|mark| line.trim_start().starts_with(mark));
    let pieces =
        source.lines().filter(move |line| !is_comment(line)).flat_map(|line| line.split(['"', '\'', '`']));
    pieces.filter_map(|quoted| quoted.rsplit('/').next())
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
        for package in
            graph.own(L::CRATE).filter(|&package| graph.sources(package, E::IN_CRATE).any(is_in_folder))
        {
            let folder = Utf8Path::new(index.file(package)).parent().unwrap_or(Utf8Path::new(""));
            folders.entry(folder).or_default().push(package);
        }
        Self(index, folders)
    }

    /// The innermost packages around a file. Any package may read one that lies in none, or in a mere
    /// root of others.
    fn of(&self, file: &Utf8Path) -> Vec<At> {
        let Self(index, folders) = self;
        let innermost = file.ancestors().find_map(|folder| folders.get(folder));
        innermost.cloned().unwrap_or_else(|| index.graph.own(L::CRATE).collect())
    }
}
