//! Finds the tests and the entry points that depend on a change, and names the tests as their runners do.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::language::TestName;
use cfdb_core::{EdgeLabel as E, Label as L, Node, key};

use super::dependencies::{DependencyGraph, Paths};
use super::index::Index;
use super::suite::Test;
use crate::graph::At;

pub(super) fn affected(dependencies: &DependencyGraph, tests: &[Test]) -> Vec<Node> {
    let index = dependencies.index;
    let loaders = LazyCell::new(|| dependencies.loaders());
    let can_run = |at: At, holder: At| !index.language(holder).runs_only_what_it_loads() || loaders[at];
    let mut by_binary = BTreeMap::<Option<At>, Vec<&Test>>::new();
    for test in tests.iter().filter(|test| can_run(test.at, test.holder)) {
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
    let handlers =
        index.graph.entries().flat_map(|entry| index.graph.out(entry, E::EXPOSES).map(move |it| (entry, it)));
    let reached = handlers.filter(|&(_, handler)| unbounded.lead_from(handler) && can_run(handler, handler));
    nodes.extend(entry_points(dependencies, reached.collect()));
    nodes
}

/// A node for each entry point whose handler, the second of its pair, leads to a change through no test's code.
fn entry_points(dependencies: &DependencyGraph, handlers: Vec<(At, At)>) -> Vec<Node> {
    let graph = dependencies.index.graph;
    let paths = LazyCell::new(|| dependencies.paths(|at| !graph[at].get(key::IS_TEST)));
    let described = handlers.chunk_by(|a, b| a.0 == b.0).filter_map(|handlers| {
        let explained = handlers.iter().filter_map(|&(_, handler)| dependencies.explain(&paths, handler));
        let (path, sources) = explained.min_by_key(|(path, sources)| (sources.len(), path.len()))?;
        let entry = &graph[handlers[0].0];
        let node = Node::new(L::AFFECTED_ENTRY, entry.id.child(&["affected"]))
            .and(key::NAME, entry.get(key::NAME))
            .and(key::KIND, entry.get(key::KIND))
            .and(key::PATH_STEPS, path)
            .and(key::SOURCES, sources)
            .and(key::CRATE, entry.get(key::CRATE));
        Some(graph.placed(node, handlers[0].0))
    });
    described.collect()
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
        } else if let Some(runner) = runner_of(index, test.holder) {
            node.put(key::TARGET, runner);
        }
        Some(graph.placed(node, test.holder))
    });
    described.collect()
}

fn name_of<'a>(index: &Index<'a>, test: &Test) -> Option<TestName<'a>> {
    index.language(test.holder).test_name(index.graph.qname(test.holder), index.target_kind(test.holder))
}

/// The runner from which a test's file takes the function that declares tests, directly or through helpers.
fn runner_of(index: &Index, holder: At) -> Option<&'static str> {
    let (graph, language) = (index.graph, index.language(holder));
    let mut pending = vec![graph.out(holder, E::IN_MODULE).next().unwrap_or(holder)];
    let mut seen = BTreeSet::new();
    while let Some(module) = pending.pop() {
        let imports =
            graph.out(module, E::HAS_IMPORT).filter(|&import| !graph[import].get(key::IS_TYPE_ONLY));
        for import in imports {
            let is_named = matches!(graph.name(import), "test" | "it");
            let runner = language.runner_of_package(graph[import].get(key::PATH));
            if runner.is_some() && (is_named || matches!(graph.name(import), "" | "*" | "default")) {
                return runner;
            }
            pending.extend(graph.out(import, E::IMPORTED_FROM).filter(|&from| is_named && seen.insert(from)));
        }
    }
    None
}
