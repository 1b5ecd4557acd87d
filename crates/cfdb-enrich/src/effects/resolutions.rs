//! The places that decide what an input means, and the entry points that reach them.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Node, key};

use super::{Entry, Values, defaults, keys};
use crate::graph::{At, Graph, Links};
use crate::words::{distinct, identifiers, snake_case};

/// Types that only wrap the value that matters.
const WRAPPERS: &[&str] =
    &["Option", "Result", "Box", "Arc", "Rc", "Cow", "Promise", "mut", "undefined", "null"];
const TEXT: &[&str] = &["str", "String", "string", "Value", "OsStr", "OsString"];
const NUMBERS: &[&str] = &[
    "u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize", "f32", "f64", "number", "Decimal",
];

/// The schema table describes the attributes.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Resolution {
    pub key: String,
    pub kind: &'static str,
    pub function: At,
    /// The node whose place it takes.
    pub site: At,
    pub value: String,
    pub near_key: String,
}

pub(super) fn emit(graph: &Graph, values: &Values, entries: &[Entry], facts: &mut Facts) {
    let calls = graph.pairs(E::CALLS).chain(graph.pairs(E::DISPATCHES_TO));
    let calls = calls.filter(|&(from, to)| graph[from].label == L::ITEM && !graph[to].get(key::IS_TEST));
    let calls = Links::new(graph.len(), calls.collect());

    let mut named = keys::find(graph);
    let inputs = distinct(entries.iter().flat_map(|entry| &entry.inputs).copied());
    let defaults = defaults::find(graph, values, &inputs, &named);
    for lookup in named.iter_mut().filter(|found| found.kind == "lookup") {
        let default = defaults.iter().find(|d| d.function == lookup.function && d.key == lookup.key);
        lookup.value = default.map(|default| default.value.clone()).unwrap_or_default();
    }
    named.extend(defaults);
    keys::qualify(graph, &mut named);

    let mut reached_by = BTreeMap::<Resolution, Vec<At>>::new();
    for entry in entries {
        let reached = calls.mark(graph.out(entry.at, E::EXPOSES));
        let converted = entry.inputs.iter().flat_map(|&input| conversions(graph, values, input, &reached));
        // `main` reaches every handler, but two routes' inputs are not one for having one name.
        let is_foreign = |field: At| inputs.binary_search(&field).is_ok() && !entry.inputs.contains(&field);
        let own = named
            .iter()
            .filter(|it| reached[it.function] && !graph.out(it.site, E::REFERS_TO).any(is_foreign));
        let found = distinct(own.cloned().chain(converted));
        let near_keys: BTreeSet<&str> = found.iter().map(|found| found.near_key.as_str()).collect();
        for same_key in found.chunk_by(|a, b| a.key == b.key && a.kind == b.kind) {
            let is_contested = same_key.iter().any(|other| other.function != same_key[0].function);
            for one in same_key {
                if is_contested || !one.near_key.is_empty() || near_keys.contains(one.key.as_str()) {
                    reached_by.entry(one.clone()).or_default().push(entry.at);
                }
            }
        }
    }

    for (resolution, entries) in &reached_by {
        let id = facts.add(resolution.node(graph));
        facts.link(graph[resolution.function].id, E::RESOLVES_AT, id);
        for &entry in entries {
            facts.link(graph[entry].id, E::REACHES, id);
        }
    }
    let conversions: Vec<&Resolution> =
        reached_by.keys().filter(|found| found.kind == "conversion").collect();
    for same_key in conversions.chunk_by(|a, b| a.key == b.key) {
        for outer in same_key {
            let reached = calls.mark([outer.function]);
            for inner in
                same_key.iter().filter(|inner| inner.function != outer.function && reached[inner.function])
            {
                facts.link(outer.id(graph), E::DELEGATES_TO, inner.id(graph));
            }
        }
    }
}

impl Resolution {
    pub fn new(kind: &'static str, key: String, function: At, site: At) -> Self {
        Self { key, kind, function, site, value: String::new(), near_key: String::new() }
    }

    fn id(&self, graph: &Graph) -> Id {
        graph[self.site].id.child(&["resolution", self.kind, &self.key])
    }

    fn node(&self, graph: &Graph) -> Node {
        // A function that returns, say, a `Vec` does more than resolve the input.
        let target = core_type(graph[self.function].get(key::RETURN_TYPE));
        let is_own = |ty: At| graph.name(ty) == target && graph.is_production(ty);
        let is_value = is_raw(target) || graph.out(self.function, E::RETURNS).any(is_own);
        let node = Node::new(L::RESOLUTION, self.id(graph))
            .and(key::KIND, self.kind)
            .and(key::KEY, &self.key)
            .and(key::TARGET, if is_value { target } else { "" })
            .and(key::VALUE, &self.value)
            .and(key::NEAR_KEY, &self.near_key);
        graph.placed(node, self.site)
    }
}

/// The reached functions that parse an input's raw value, or that make its type from a raw value.
fn conversions(graph: &Graph, values: &Values, input: At, reached: &[bool]) -> Vec<Resolution> {
    let raw_type = core_type(graph[input].get(key::TYPE_NORMALIZED));
    let functions: Vec<At> = if is_raw(raw_type) {
        // The value is followed only while it is still raw.
        let mut seen = BTreeSet::from([input]);
        let mut queue = vec![input];
        while let Some(at) = queue.pop() {
            let is_still_raw = |&next: &At| {
                [L::BINDING, L::FLOW].contains(&graph[next].label)
                    || is_raw(core_type(graph[next].get(key::TYPE_NORMALIZED)))
            };
            queue.extend(values.next(at).filter(is_still_raw).filter(|&next| seen.insert(next)));
        }
        let params = seen.into_iter().filter(|&at| at != input);
        let functions = params.flat_map(|param| graph.sources(param, E::HAS_PARAM));
        functions.filter(|&function| graph.params(function).count() == 1).collect()
    } else {
        let types = graph.out(input, E::TYPE_OF).filter(|&ty| graph.name(ty) == raw_type);
        types.flat_map(|ty| graph.sources(ty, E::RETURNS)).collect()
    };
    let resolvers =
        functions.into_iter().filter(|&function| reached[function] && is_resolver(graph, function));
    resolvers
        .map(|function| Resolution::new("conversion", snake_case(graph.name(input)), function, function))
        .collect()
}

/// It takes raw values alone and makes a workspace type of them, other than an error.
fn is_resolver(graph: &Graph, function: At) -> bool {
    let node = &graph[function];
    let target = core_type(node.get(key::RETURN_TYPE));
    let is_target =
        |ty: At| graph.name(ty) == target && graph.is_production(ty) && !target.ends_with("Error");
    let is_builder = node.get(key::HAS_SELF) && graph.owner(function).is_some_and(is_target);
    graph.is_production(function)
        && !is_builder
        && !node.get(key::BODY_HASH).is_empty()
        && graph.params(function).count() > 0
        && graph.params(function).all(|param| is_raw(core_type(graph[param].get(key::TYPE_NORMALIZED))))
        && graph.out(function, E::RETURNS).any(is_target)
}

/// The first name in a type that is not a mere wrapper: `Port` in `Result<Option<Port>, Error>`.
pub(super) fn core_type(ty: &str) -> &str {
    let is_unit = |name: &str| ty.find("()").is_some_and(|unit| ty.find(name).is_some_and(|at| unit < at));
    identifiers(ty).find(|name| !WRAPPERS.contains(name)).filter(|name| !is_unit(name)).unwrap_or_default()
}

fn is_raw(ty: &str) -> bool {
    TEXT.contains(&ty) || NUMBERS.contains(&ty)
}
