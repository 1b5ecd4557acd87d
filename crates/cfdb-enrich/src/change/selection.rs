//! Finds the tests that depend on a change, and names them as their runners do.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{EdgeLabel as E, Label as L, Node, key};

use super::suite::Test;
use super::web::Web;
use crate::graph::{At, Graph};

pub(super) fn affected(web: &Web, tests: &[Test]) -> Vec<Node> {
    let graph = web.graph;
    let is_rust = |at: At| graph[at].get(key::LANGUAGE) == "rust";
    let mut by_package = BTreeMap::<Option<At>, Vec<&Test>>::new();
    for test in tests {
        by_package.entry(web.package(test.holder).filter(|_| is_rust(test.holder))).or_default().push(test);
    }

    let (links, mut nodes) = (web.package_links(), Vec::new());
    for (package, tests) in by_package {
        // A trait's method dispatches to every impl, but a test binary holds only those of its own
        // package and of that package's dependencies. Scripts have no such bound.
        let linked =
            package.map(|package| links.mark(graph.out(package, E::DEV_DEPENDS_ON).chain([package])));
        let reach = web.reach(|at| match (&linked, web.package(at)) {
            (Some(linked), Some(its)) if is_rust(at) => {
                Some(its) == package || (linked[its] && !graph[at].get(key::IS_TEST))
            }
            _ => true,
        });
        let explained: Vec<_> = tests.iter().map(|test| (*test, web.explain(&reach, test.at))).collect();
        let spared = explained.iter().filter(|(test, path)| path.is_none() && test.kind != "doc_test");
        let spared: BTreeSet<(&str, &str)> = spared
            .flat_map(|(test, _)| {
                enclosing(graph.qname(test.holder)).map(|module| (target_kind(graph, test.holder), module))
            })
            .collect();

        for (test, explanation) in &explained {
            let Some((path, sources)) = explanation.clone() else { continue };
            let (holder, qname) = (&graph[test.holder], graph.qname(test.holder));
            let mut node = Node::new(L::AFFECTED_TEST, holder.id.child(&["affected", test.kind]))
                .and(key::QNAME, qname)
                .and(key::KIND, test.kind)
                .and(key::PATH_STEPS, path)
                .and(key::SOURCES, sources)
                .and(key::CRATE, holder.get(key::CRATE));
            if is_rust(test.holder) {
                let (kind, root) =
                    (target_kind(graph, test.holder), qname.split("::").next().unwrap_or(qname));
                let widest = enclosing(qname)
                    .find(|module| !spared.contains(&(kind, module)) && test.kind != "doc_test");
                node.put(key::TARGET, format!("{kind}:{root}"));
                node.put(
                    key::SELECTOR,
                    widest.unwrap_or(qname).split_once("::").map_or("", |(_, inside)| inside),
                );
            }
            nodes.push(graph.placed(node, test.holder));
        }
    }
    nodes
}

/// `a`, `a::b` and `a::b::c` for the last of them.
fn enclosing(qname: &str) -> impl Iterator<Item = &str> {
    qname.match_indices("::").map(|(at, _)| &qname[..at]).chain([qname])
}

fn target_kind<'a>(graph: &Graph<'a>, at: At) -> &'a str {
    graph.node(graph.out(at, E::IN_MODULE).next().unwrap_or(at)).get(key::TARGET_KIND)
}
