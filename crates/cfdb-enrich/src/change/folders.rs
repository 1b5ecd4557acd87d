//! Where the files of a folder are built as one, whatever runs one of their top levels runs them all.

use std::collections::BTreeMap;

use camino::Utf8Path;
use cfdb_core::{Label as L, key};

use super::dependencies::{DependencyGraph, Source};
use super::suite::Test;
use crate::graph::At;

/// Test files are built only with their own folder's tests.
pub(super) fn add(dependencies: &mut DependencyGraph, tests: &[Test]) {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    let folder_of =
        |at: At| Utf8Path::new(index.file(at)).parent().filter(|_| index.language(at).builds_folder_as_one());
    let mut top_levels = BTreeMap::<&Utf8Path, Vec<At>>::new();
    for top in graph.own(L::ITEM).filter(|&item| index.is_script(item)) {
        folder_of(top).into_iter().for_each(|folder| top_levels.entry(folder).or_default().push(top));
    }
    for (folder, all) in &top_levels {
        let library = Vec::from_iter(all.iter().copied().filter(|&top| !graph[top].get(key::IS_TEST)));
        let group = dependencies.group("library", folder, |_| library.clone());
        library.into_iter().for_each(|top| dependencies.link(top, group, Source::Core));
    }
    for test in tests {
        if let Some((folder, all)) = folder_of(test.holder).and_then(|it| top_levels.get_key_value(it)) {
            let group = dependencies.group("folder", folder, |_| all.clone());
            dependencies.link(test.at, group, Source::Core);
        }
    }
}
