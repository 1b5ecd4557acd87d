//! Finds the tests that depend on a change, and names them as their runners do.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::language::TestName;
use cfdb_core::{Label as L, Node, key};

use super::dependencies::{DependencyGraph, Paths};
use super::index::Index;
use super::suite::Test;
use crate::graph::At;

pub(super) fn affected(dependencies: &DependencyGraph, tests: &[Test]) -> Vec<Node> {
    let index = dependencies.index;
    let mut by_binary = BTreeMap::<Option<At>, Vec<&Test>>::new();
    for test in tests {
        let package =
            index.package(test.holder).filter(|_| index.language(test.holder).links_tests_statically());
        by_binary.entry(package).or_default().push(test);
    }
    let unbounded = dependencies.paths(|_| true);
    let mut nodes = Vec::new();
    for (package, tests) in by_binary {
        if tests.iter().any(|test| unbounded.lead_from(test.at)) {
            let bounded = package.map(|package| paths_within(dependencies, package));
            nodes.extend(describe(dependencies, bounded.as_ref().unwrap_or(&unbounded), &tests));
        }
    }
    nodes
}

/// A trait's method dispatches to every impl, but a test binary holds only those of its own
/// package and of that package's dependencies.
fn paths_within(dependencies: &DependencyGraph, package: At) -> Paths {
    let (index, linked) = (dependencies.index, dependencies.linked_with(package));
    dependencies.paths(|at| match index.package(at) {
        Some(its) if its != package && index.language(at).links_tests_statically() => {
            linked.contains(&its) && !index.graph[at].get(key::IS_TEST)
        }
        _ => true,
    })
}

/// A node for each of `tests` that a path leads from.
fn describe(dependencies: &DependencyGraph, paths: &Paths, tests: &[&Test]) -> Vec<Node> {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    // By target, the selectors that would also run a test that is not affected.
    let mut too_wide = BTreeMap::<String, BTreeSet<&str>>::new();
    let spared = tests.iter().filter(|test| !paths.lead_from(test.at) && test.kind != "doc_test");
    for name in spared.filter_map(|test| name_of(index, test)) {
        too_wide.entry(name.target).or_default().extend(name.selectors);
    }

    let described = tests.iter().filter_map(|test| {
        let (holder, (path, sources)) = (&graph[test.holder], dependencies.explain(paths, test.at)?);
        let mut node = Node::new(L::AFFECTED_TEST, holder.id.child(&["affected", test.kind]))
            .and(key::QNAME, holder.get(key::QNAME))
            .and(key::KIND, test.kind)
            .and(key::PATH_STEPS, path)
            .and(key::SOURCES, sources)
            .and(key::CRATE, holder.get(key::CRATE));
        if let Some(TestName { target, selectors }) = name_of(index, test) {
            let is_exact =
                |selector: &&&str| too_wide.get(&target).is_none_or(|wide| !wide.contains(**selector));
            let widest = selectors.iter().find(is_exact).filter(|_| test.kind != "doc_test");
            node.put(key::SELECTOR, widest.or(selectors.last()).copied().unwrap_or_default());
            node.put(key::TARGET, target);
        }
        Some(graph.placed(node, test.holder))
    });
    described.collect()
}

fn name_of<'a>(index: &Index<'a>, test: &Test) -> Option<TestName<'a>> {
    index.language(test.holder).test_name(index.graph.qname(test.holder), index.target_kind(test.holder))
}
