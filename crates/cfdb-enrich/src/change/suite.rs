//! Lists a workspace's tests, also those that no item stands for.

use std::collections::BTreeSet;

use cfdb_core::language::AttributeRole;
use cfdb_core::schema::ItemKind;
use cfdb_core::{EdgeLabel as E, Label as L, key};

use super::dependencies::{DependencyGraph, Source};
use super::gaps::Gaps;
use super::index::Index;
use crate::graph::At;

pub(super) struct Test {
    /// Its place in the dependency graph.
    pub at: At,
    /// The item or module that names and places it.
    pub holder: At,
    pub kind: &'static str,
}

/// All but the doc tests.
pub(super) fn find(dependencies: &mut DependencyGraph, gaps: &Gaps) -> Vec<Test> {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    let entries = graph.all(L::ENTRY_POINT).filter(|&entry| graph.kind(entry) == "test");
    let exposed: BTreeSet<At> = entries.flat_map(|entry| graph.out(entry, E::EXPOSES)).collect();
    let mut tests = Vec::new();
    // No runner builds the tests of a build script.
    for item in graph.own(L::ITEM).filter(|&item| index.target_kind(item) != "build") {
        let has = |role| graph.kind(item) == ItemKind::Fn && has_attribute(index, item, role);
        if has(AttributeRole::Cases) {
            tests.push(Test { at: item, holder: item, kind: "cases" });
        } else if exposed.contains(&item) || graph.kind(item) == ItemKind::Test || has(AttributeRole::Test) {
            tests.push(Test { at: item, holder: item, kind: "test" });
        }
    }

    let with_tests: BTreeSet<&str> = tests.iter().map(|test| index.file(test.holder)).collect();
    for module in graph.own(L::MODULE) {
        let (file, language) = (index.file(module), index.language(module));
        if index.is_root_module(module) && graph[module].get(key::TARGET_KIND) == "test" {
            // In a target with a harness of its own, `main` is the test.
            let mut members = graph.sources(module, E::IN_MODULE).filter(|item| !exposed.contains(item));
            let main = members.find(|&item| language.program_of(&graph[item]).is_some());
            tests.extend(main.map(|main| Test { at: main, holder: module, kind: "unread" }));
        } else if language.is_test_file(file) && !with_tests.contains(file) {
            let (hub, _) = dependencies.hub("unread", module, graph.qname(module));
            index.items_in(file).iter().for_each(|&item| dependencies.link(hub, item, Source::Core));
            tests.push(Test { at: hub, holder: module, kind: "unread" });
        }
    }
    tests.extend(behind_gaps(dependencies, gaps));
    tests
}

pub(super) fn has_attribute(index: &Index, item: At, role: AttributeRole) -> bool {
    let mut names = index.graph.out(item, E::HAS_ATTRIBUTE).map(|attribute| index.graph.name(attribute));
    names.any(|name| index.language(item).attribute_role(name) == Some(role))
}

/// One entry for each outermost module of a file in which a gap may hide tests.
fn behind_gaps(dependencies: &mut DependencyGraph, gaps: &Gaps) -> Vec<Test> {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    let (mut tests, mut seen) = (Vec::new(), BTreeSet::new());
    let files = gaps.hiding_tests().flat_map(|gap| graph.out(gap, E::IN_FILE));
    for file in files.filter(|&file| seen.insert(file)) {
        let modules: BTreeSet<At> =
            graph.sources(file, E::IN_FILE).filter(|&at| graph[at].label == L::MODULE).collect();
        let is_outermost =
            |&module: &At| !graph.out(module, E::IN_MODULE).any(|outer| modules.contains(&outer));
        for module in
            modules.iter().copied().filter(is_outermost).filter(|&it| index.target_kind(it) != "build")
        {
            if let (hub, true) = dependencies.hub("unread", module, graph.qname(module)) {
                if let Some(top_level) = index.top_level(graph[file].get(key::PATH)) {
                    dependencies.link(hub, top_level, Source::Core);
                }
                tests.push(Test { at: hub, holder: module, kind: "unread" });
            }
        }
    }
    tests
}
