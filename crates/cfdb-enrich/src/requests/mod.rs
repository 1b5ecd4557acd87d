//! Joins the requests that extractors have found to the routes of every language.

mod paths;

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::schema::CallKind;
use cfdb_core::{EdgeLabel as E, Label as L, Layer, Result, key};

use self::paths::{Pattern, Target};
use crate::graph::{At, Graph};
use crate::{Ask, Output, Pass, Project, no_inputs, no_questions};

pub(crate) const PASS: Pass = Pass {
    layer: Layer::Requests,
    reads: &[Layer::Entries, Layer::Arguments, Layer::Literals],
    numerous: &[L::PARAM, L::CALL_SITE, L::ARGUMENT, L::LITERAL],
    inputs: no_inputs,
    questions: no_questions,
    derive,
};

/// How many wrappers may lie between a call and its client.
const MAX_WRAPPERS: usize = 4;
/// The method of a request for a remote procedure, whose URL is the procedure's name.
const RPC: &str = "RPC";
const HOLE: &str = "${}";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Request {
    method: String,
    url: String,
}

struct Route<'a> {
    at: At,
    method: &'a str,
    path: Pattern<'a>,
}

fn derive(graph: &Graph, _: &Project, _: Ask) -> Result<Output> {
    let mut out = Output::default();
    let routes = graph.all(L::ENTRY_POINT).filter(|&at| graph.kind(at) == "http_route").filter_map(|at| {
        let (method, path) = graph.name(at).split_once(' ')?;
        Some(Route { at, method, path: Pattern::new(path) })
    });
    let routes = Vec::from_iter(routes);

    let mut sent = direct(graph);
    let mut level = sent.clone();
    let mut reached = BTreeMap::<At, BTreeSet<At>>::new();
    for depth in 0..=MAX_WRAPPERS {
        let mut next = BTreeMap::<At, BTreeSet<Request>>::new();
        for (&site, requests) in &level {
            for request in requests {
                let found = answering(graph, &routes, site, request);
                if found.is_empty() && depth < MAX_WRAPPERS {
                    let outer = through_wrapper(graph, site, request).into_iter();
                    for (site, request) in outer.filter(|(site, _)| !sent.contains_key(site)) {
                        next.entry(site).or_default().insert(request);
                    }
                }
                reached.entry(site).or_default().extend(found);
            }
        }
        sent.extend(next.clone());
        level = next;
    }

    for (site, requests) in sent {
        let mut found = reached.remove(&site).unwrap_or_default();
        // A URL that may or may not get a prefix fits a page by chance.
        if found.iter().any(|&route| !graph[route].get(key::IS_PAGE)) {
            found.retain(|&route| !graph[route].get(key::IS_PAGE));
        }
        found.into_iter().for_each(|route| out.facts.link(graph[site].id, E::REQUESTS, graph[route].id));
        let fullest = requests.iter().max_by_key(|it| (it.url.matches('/').count(), !it.url.contains(HOLE)));
        if let Some(Request { method, url }) = fullest {
            let method = if method.is_empty() { HOLE } else { method };
            out.facts.add(graph.patch(site).and(key::REQUEST, format!("{method} {url}")));
        }
    }
    Ok(out)
}

/// The requests of each site that an extractor has found some for.
fn direct(graph: &Graph) -> BTreeMap<At, BTreeSet<Request>> {
    let place = |at: At| {
        let node = graph.node(at);
        (node.get(key::LINE), node.get(key::COL), node.get(key::FILE))
    };
    let mut by_place = BTreeMap::<_, BTreeSet<Request>>::new();
    for at in graph.all(L::REQUEST) {
        let request =
            Request { method: graph[at].get(key::METHOD).into(), url: graph[at].get(key::URL).into() };
        by_place.entry(place(at)).or_default().insert(request);
    }
    let sites = graph.all(L::CALL_SITE).filter(|&site| graph.kind(site) != CallKind::Implicit);
    sites.filter_map(|site| Some((site, by_place.get(&place(site))?.clone()))).collect()
}

/// The routes that fit a request best. Those of tests answer only tests.
fn answering(graph: &Graph, routes: &[Route<'_>], site: At, request: &Request) -> Vec<At> {
    let is_visible = |at: At| !graph[at].get(key::IS_TEST) || graph[site].get(key::IS_TEST);
    if request.method == RPC {
        let procedures = graph.all(L::ENTRY_POINT).filter(|&at| graph.kind(at) == "rpc");
        return procedures.filter(|&at| graph.name(at) == request.url && is_visible(at)).collect();
    }
    let Some(target) = Target::new(&request.url) else { return Vec::new() };
    let is_unknown = request.method.is_empty() || request.method.contains('$');
    let fits = Vec::from_iter(routes.iter().filter(|route| is_visible(route.at)).filter_map(|route| {
        let takes_all = matches!(route.method, "ANY" | "ALL");
        let fit =
            route.path.fit(&target).filter(|_| is_unknown || takes_all || route.method == request.method)?;
        Some(((fit, !graph[route.at].get(key::IS_PAGE), is_unknown || !takes_all), route.at))
    }));
    let best = fits.iter().map(|(rank, _)| *rank).max();
    fits.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, route)| route).collect()
}

/// What each call of the function around a site sends, where the request depends on its parameters.
fn through_wrapper(graph: &Graph, site: At, request: &Request) -> Vec<(At, Request)> {
    let Some(wrapper) = graph.sources(site, E::INVOKES_AT).next() else { return Vec::new() };
    let hole = |param: At| format!("${{{}}}", graph.name(param));
    if !graph.params(wrapper).any(|param| request.url.contains(&hole(param))) {
        return Vec::new();
    }
    let callers = graph.sources(wrapper, E::CALLS).filter(|&at| graph[at].label == L::CALL_SITE);
    let filled = callers.filter(|&call| graph.kind(call) != CallKind::FnPtr).filter_map(|call| {
        let value = |name: &str| {
            given(graph, call, wrapper, graph.params(wrapper).find(|&param| graph.name(param) == name)?)
        };
        let (method, url) = (fill(&request.method, value), fill(&request.url, value));
        let method = if method.contains('$') { method } else { method.to_uppercase() };
        // A call that fills in nothing that is known says no more than the wrapper does.
        (url != fill(&request.url, |_| None)).then_some((call, Request { method, url }))
    });
    filled.collect()
}

/// A literal that a call gives a parameter, or the caller's own parameter as a hole.
fn given(graph: &Graph, call: At, callee: At, param: At) -> Option<String> {
    let has_receiver = graph.out(callee, E::HAS_PARAM).any(|it| graph[it].get(key::IS_RECEIVER));
    let position =
        graph[param].get(key::POSITION) - i64::from(has_receiver && !graph[call].get(key::COUNTS_RECEIVER));
    let argument = graph.out(call, E::RECEIVES_ARG).find(|&it| graph[it].get(key::POSITION) == position)?;
    let named = graph.out(argument, E::REFERS_TO).next();
    let literal = named.and_then(|named| match Vec::from_iter(graph.out(named, E::HAS_LITERAL))[..] {
        _ if graph[named].label == L::LITERAL => Some(named),
        [only] if !graph.is_function(named) => Some(only),
        _ => None,
    });
    if let Some(literal) = literal {
        return Some(graph[literal].get(key::TEXT).to_owned());
    }
    let (caller, text) = (graph.sources(call, E::INVOKES_AT).next()?, graph[argument].get(key::TEXT));
    graph.params(caller).any(|own| graph.name(own) == text).then(|| format!("${{{text}}}"))
}

/// Fills the holes of a text by their names. One with no value loses its name.
fn fill(text: &str, value: impl Fn(&str) -> Option<String>) -> String {
    let mut parts = text.split("${");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |filled, part| {
        let (name, rest) = part.split_once('}').unwrap_or((part, ""));
        filled + value(name).as_deref().unwrap_or(HOLE) + rest
    })
}
