//! The files that say how packages are built and tested.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use camino::Utf8Path;
use cfdb_core::{EdgeLabel as E, Label as L, key};

use super::Version;
use super::dependencies::{DependencyGraph, Source};
use super::index::Index;
use crate::graph::At;

/// The packages of the workspace, by the paths of their manifests.
pub(super) struct Manifests<'a> {
    index: &'a Index<'a>,
    packages: BTreeMap<&'a Utf8Path, Vec<At>>,
}

impl<'a> Manifests<'a> {
    pub fn new(index: &'a Index<'a>) -> Self {
        let mut packages = BTreeMap::<_, Vec<At>>::new();
        for package in index.graph.own(L::CRATE).filter(|&package| !index.is_vendored(package)) {
            packages.entry(Utf8Path::new(index.file(package))).or_default().push(package);
        }
        Self { index, packages }
    }

    /// If a changed file holds settings, the packages for which they now say something else.
    pub fn concerned(&self, file: &Utf8Path, now: &Version, then: &Version) -> Option<Vec<At>> {
        let (index, mut packages) = (self.index, self.governed_by(file));
        // A manifest of no package here is a fixture's, or that of a dependency by path.
        let language = index.language(*packages.first()?);
        if let (Some(before), Some(after)) = ((then.read)(file.as_str()), (now.read)(file.as_str())) {
            let names: Vec<&str> = packages.iter().map(|&package| index.graph.name(package)).collect();
            if say_the_same(file, &before, &after) {
                packages.clear();
            } else if let Some(repinned) = language.repinned(file, &before, &after, &names) {
                let graph = index.graph;
                packages.retain(|&package| {
                    let edges = [E::DEPENDS_ON, E::DEV_DEPENDS_ON, E::BUILD_DEPENDS_ON].into_iter();
                    let outside = edges
                        .flat_map(|edge| graph.out(package, edge))
                        .filter(|&it| graph[it].get(key::IS_EXTERN));
                    outside.chain([package]).any(|it| repinned.contains(graph.name(it)))
                });
            }
        }
        Some(packages)
    }

    /// The packages that a file's settings apply to; none if it holds no settings.
    fn governed_by(&self, file: &Utf8Path) -> Vec<At> {
        let mut governed = Vec::new();
        for language in self.index.languages.iter() {
            let Some(folder) = language.settings_folder(file) else { continue };
            let folder = if folder.starts_with("..") { Utf8Path::new("") } else { folder };
            let from_folder = self.packages.range::<Utf8Path, _>((Bound::Included(folder), Bound::Unbounded));
            let below =
                from_folder.take_while(|(manifest, _)| manifest.starts_with(folder)).flat_map(|(_, all)| all);
            governed.extend(below.filter(|&&package| self.index.family(package) == language.spec().family()));
        }
        governed
    }
}

/// Tests depend on their runner's settings where those are code, and on the set-up files named there.
pub(super) fn add_scripts(
    dependencies: &mut DependencyGraph,
    manifests: &Manifests,
    code: &[(At, &str)],
    now: &Version,
) {
    let index = dependencies.index;
    let mut by_name = BTreeMap::<&str, Vec<(At, &Utf8Path)>>::new();
    for (file, path) in code.iter().map(|&(file, path)| (file, Utf8Path::new(path))) {
        for name in [path.file_name(), path.file_stem()].into_iter().flatten() {
            by_name.entry(name).or_default().push((file, path));
        }
    }
    let packages = index.graph.own(L::CRATE).map(|package| (package, index.file(package)));
    for (at, settings) in code.iter().copied().chain(packages) {
        let language = index.language(at);
        if language.settings_folder(settings.into()).is_none() {
            continue;
        }
        let (text, mut scripts) = ((now.read)(settings).unwrap_or_default(), BTreeSet::from([settings]));
        for end in language.setup_files(&text).into_iter().map(Utf8Path::new) {
            let namesakes = end.file_name().and_then(|name| by_name.get(name)).into_iter().flatten();
            let kin =
                namesakes.filter(|&&(file, _)| index.family(file) == index.family(at)).map(|&(_, path)| path);
            scripts.extend(
                kin.filter(|path| path.ends_with(end) || path.with_extension("").ends_with(end))
                    .map(Utf8Path::as_str),
            );
        }
        let items = |_: &mut DependencyGraph| {
            scripts.iter().flat_map(|script| index.items_in(script)).copied().collect()
        };
        let items = dependencies.group("set-up", settings, items);
        for package in manifests.governed_by(settings.into()) {
            let its_tests = dependencies.tests_of(package);
            dependencies.link(its_tests, items, Source::Manifest);
        }
    }
}

/// Whether two texts of a file differ at most in their layout and comments.
fn say_the_same(file: &Utf8Path, before: &str, after: &str) -> bool {
    match file.extension() {
        Some("toml") => {
            toml::from_str::<toml::Table>(after).is_ok_and(|after| toml::from_str(before) == Ok(after))
        }
        Some("json") => {
            let [before, after] =
                [before, after].map(|text| serde_json::from_str::<serde_json::Value>(text).ok());
            after.is_some() && after == before
        }
        _ => after == before,
    }
}
