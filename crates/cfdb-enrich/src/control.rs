//! Which calls run where they stand, and which in a closure that is kept or handed to another thread.

use std::collections::BTreeSet;

use cfdb_core::schema::Construct;
use cfdb_core::{EdgeLabel as E, Label as L, Layer, Node, Result, key};

use crate::graph::{At, Graph};
use crate::{Ask, Output, Pass, Project, no_inputs, no_questions};

pub(crate) const PASS: Pass = Pass {
    layer: Layer::Control,
    reads: &[Layer::Operations],
    numerous: &[L::CALL_SITE],
    inputs: no_inputs,
    questions: no_questions,
    derive,
};

fn derive(graph: &Graph, project: &Project, _: Ask) -> Result<Output> {
    let starters = Vec::from_iter(project.languages().iter().flat_map(|it| it.spec().thread_starters));
    let is_starter = |qname: &str| starters.iter().any(|start| qname.starts_with(**start));
    let wrappers = wrappers(graph, &is_starter);
    let mut out = Output::default();
    for (item, site) in graph.pairs(E::INVOKES_AT) {
        let defers =
            |taker: &String| taker.is_empty() || is_starter(taker) || wrappers.contains(taker.as_str());
        if takers_inside_async(&graph[site]).iter().any(defers) {
            out.facts.add(graph.patch(site).and(key::IS_DEFERRED, true));
        } else if !graph[site].get(key::WITHIN).iter().any(|it| it == Construct::Async.as_str()) {
            let runs_now =
                |&callee: &At| !graph[callee].get(key::IS_EXTERN) && !graph[callee].get(key::IS_ASYNC);
            for callee in graph.out(site, E::CALLS).filter(runs_now) {
                out.facts.link(graph[item].id, E::CALLS_INLINE, graph[callee].id);
            }
        }
    }
    Ok(out)
}

/// The qnames of the workspace's functions that are given closures, and that start a thread themselves or
/// through another such function.
fn wrappers<'a>(graph: &Graph<'a>, is_starter: &dyn Fn(&str) -> bool) -> BTreeSet<&'a str> {
    let sites = graph.all(L::CALL_SITE).map(|site| graph.node(site));
    let takers = BTreeSet::from_iter(sites.flat_map(|site| site.get(key::HANDED_TO)).map(String::as_str));
    let mut pending = Vec::from_iter(graph.all(L::ITEM).filter(|&item| is_starter(graph.qname(item))));
    let mut found = BTreeSet::new();
    while let Some(callee) = pending.pop() {
        let callers = graph.sources(callee, E::CALLS).filter(|&caller| takers.contains(graph.qname(caller)));
        pending.extend(callers.filter(|&it| graph[it].label == L::ITEM && found.insert(graph.qname(it))));
    }
    found
}

/// The start of `handed_to`, as far as the nearest async block or closure.
fn takers_inside_async(site: &Node) -> &[String] {
    let (within, takers) = (site.get(key::WITHIN), site.get(key::HANDED_TO));
    let outside = within.iter().skip_while(|it| *it != Construct::Async.as_str());
    &takers[..takers.len().saturating_sub(outside.filter(|it| *it == Construct::Closure.as_str()).count())]
}
