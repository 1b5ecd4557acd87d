//! Marks what entry points and tests reach, and what may run without either.

use std::collections::BTreeSet;

use cfdb_core::schema::{CallKind, ImplicitUse, ItemKind};
use cfdb_core::{EdgeLabel as E, Label as L, Layer, Result, key};

use crate::graph::{At, Graph, Links};
use crate::words::identifiers;
use crate::{Ask, Output, Pass, Project, no_inputs, no_questions};

pub(crate) const PASS: Pass = Pass {
    layer: Layer::Reachability,
    reads: &[Layer::Entries, Layer::References],
    numerous: &[L::PARAM, L::CALL_SITE],
    inputs: no_inputs,
    questions: no_questions,
    derive,
};

/// Attributes that are known not to make anyone call a function, by their last segment.
const INERT_ATTRIBUTES: &[&str] = &[
    "allow",
    "async_recursion",
    "async_trait",
    "cfg",
    "cfg_attr",
    "cold",
    "deny",
    "deprecated",
    "doc",
    "expect",
    "forbid",
    "ignore",
    "inline",
    "instrument",
    "must_use",
    "should_panic",
    "skip",
    "target_feature",
    "track_caller",
    "warn",
];

/// Attributes by which the linker keeps a static.
const LINKER_ATTRIBUTES: &[&str] =
    &["used", "no_mangle", "export_name", "link_section", "global_allocator", "unsafe"];

fn derive(graph: &Graph, _: &Project, _: Ask) -> Result<Output> {
    let mut out = Output::default();
    let uses = uses(graph);
    let in_production = |&(_, to): &(At, At)| !graph[to].get(key::IS_TEST);
    let production = Links::new(graph.len(), uses.iter().copied().filter(in_production).collect());

    let entries: Vec<At> = graph.entries().collect();
    out.require_entries(graph);
    let mut entry_counts = vec![0_u32; graph.len()];
    for &entry in &entries {
        for at in production.reach(started(graph, entry)) {
            entry_counts[at] += 1;
        }
    }

    let (api, unresolved) = (public_api(graph), unresolved_names(graph));
    let mut reasons = vec![""; graph.len()];
    for item in graph.all(L::ITEM).filter(|&item| graph.is_production(item)) {
        reasons[item] = reason_to_live(graph, item, &api, &unresolved).unwrap_or_default();
    }
    // `impl Drop for T` is kept in case a T exists, so it cannot be what shows that one does.
    let is_circular = |from: At, to: At| reasons[from] == "implicit_call" && graph.owner(from) == Some(to);
    let hidden = uses.iter().copied().filter(in_production).filter(|&(from, to)| !is_circular(from, to));
    let roots = graph.all(L::ITEM).filter(|&item| !reasons[item].is_empty());
    let maybe_live = Links::new(graph.len(), hidden.collect()).mark(roots);

    let tests = graph.all(L::ENTRY_POINT).filter(|entry| entries.binary_search(entry).is_err());
    let tested = Links::new(graph.len(), uses).mark(tests.flat_map(|test| graph.out(test, E::EXPOSES)));

    for item in graph.all(L::ITEM) {
        let is_inherited = maybe_live[item] && reasons[item].is_empty();
        out.facts.add(
            graph
                .patch(item)
                .and(key::REACHABLE_FROM_ENTRY, entry_counts[item] > 0)
                .and(key::REACHABLE_ENTRY_COUNT, entry_counts[item])
                .and(key::REACHABLE_FROM_TEST, tested[item])
                .and(key::MAYBE_LIVE, maybe_live[item])
                .and(key::MAYBE_LIVE_REASON, if is_inherited { "used_by_maybe_live" } else { reasons[item] }),
        );
    }
    Ok(out)
}

/// An entry point's handlers and guards. Its framework calls the methods of a guard that is a type.
fn started(graph: &Graph, entry: At) -> Vec<At> {
    let guards = graph.out(entry, E::GUARDED_BY).flat_map(|guard| {
        let methods = graph.out(guard, E::HAS_METHOD).filter(|&method| is_called_implicitly(graph, method));
        methods.chain([guard])
    });
    graph.out(entry, E::EXPOSES).chain(guards).collect()
}

/// Each pair of items of which the first needs the second.
fn uses(graph: &Graph) -> Vec<(At, At)> {
    let direct = [E::CALLS, E::DISPATCHES_TO, E::USES, E::RETURNS, E::TYPE_OF, E::SUPERTRAIT];
    let direct = direct.into_iter().flat_map(|label| graph.pairs(label));
    let mut pairs: Vec<(At, At)> = direct.filter(|&(from, _)| graph[from].label == L::ITEM).collect();
    for item in graph.own(L::ITEM) {
        let parts = graph.members(item).chain(graph.out(item, E::HAS_PARAM));
        let parts = parts.flat_map(|part| graph.out(part, E::HAS_FIELD).chain([part]));
        pairs.extend(parts.flat_map(|part| graph.out(part, E::TYPE_OF)).map(|ty| (item, ty)));
        pairs.extend(graph.sources(item, E::HAS_METHOD).map(|owner| (item, owner)));
        match graph.kind(item) {
            "Impl" => pairs.extend(graph.out(item, E::IMPLEMENTS).map(|of_trait| (item, of_trait))),
            "Class" => {
                let constructors =
                    graph.out(item, E::HAS_METHOD).filter(|&m| graph[m].get(key::IS_CONSTRUCTOR));
                pairs.extend(constructors.chain(graph.out(item, E::IMPLEMENTS)).map(|to| (item, to)));
            }
            _ => {}
        }
    }
    // An impl block's header names its type, which its methods already lead to.
    pairs.retain(|&(from, to)| graph.kind(from) != ItemKind::Impl || !graph.is_data_type(to));
    pairs
}

/// The callee names of the unbound calls outside tests, each with whether it is a method call.
fn unresolved_names<'a>(graph: &Graph<'a>) -> BTreeSet<(&'a str, bool)> {
    let sites = graph.all(L::CALL_SITE).map(|site| graph.node(site));
    sites
        .filter(|site| !site.get(key::CALLEE_RESOLVED) || !site.get(key::UNBOUND).is_empty())
        .filter(|site| !site.get(key::IS_TEST))
        .filter(|site| site.get(key::KIND) != CallKind::Implicit)
        .filter(|site| !site.get(key::IS_INDIRECT) || site.get(key::KIND) == CallKind::Method)
        .map(|site| (site.get(key::CALLEE_NAME), site.get(key::KIND) == CallKind::Method))
        .collect()
}

fn reason_to_live(
    graph: &Graph,
    item: At,
    api: &BTreeSet<At>,
    unresolved: &BTreeSet<(&str, bool)>,
) -> Option<&'static str> {
    let may_be_called = |as_method: bool| {
        let fits = !as_method || graph[item].get(key::ACCEPTS_METHOD_CALL);
        fits && graph.is_function(item) && unresolved.contains(&(graph.name(item), as_method))
    };
    if is_called_implicitly(graph, item) {
        Some("implicit_call")
    } else if api.contains(&item) {
        Some("public_api")
    } else if has_active_attribute(graph, item) {
        Some("attribute")
    } else if may_be_called(true) || may_be_called(false) {
        Some("unresolved_call")
    } else {
        None
    }
}

/// What published libraries export, and the public methods of the types that they hand out.
fn public_api(graph: &Graph) -> BTreeSet<At> {
    let is_library = |module: At| matches!(graph[module].get(key::TARGET_KIND), "lib" | "");
    let is_visible = |&item: &At| {
        graph[item].get(key::IS_EXPORTED)
            && graph[item].get(key::VISIBILITY) != "pub(crate)"
            && graph.out(item, E::IN_CRATE).any(|package| graph[package].get(key::IS_PUBLISHED))
            && graph.out(item, E::IN_MODULE).all(is_library)
    };
    let mut api: BTreeSet<At> = graph.own(L::ITEM).filter(is_visible).collect();
    // A caller can hold a value of a type that it cannot name.
    let mut in_signatures = BTreeSet::new();
    for item in api.iter().map(|&item| graph.node(item)) {
        in_signatures.extend(identifiers(item.get(key::SIGNATURE)).map(|name| (item.get(key::CRATE), name)));
    }
    for ty in graph.own(L::ITEM).filter(|&ty| graph.is_data_type(ty)) {
        let is_class = graph.kind(ty) == ItemKind::Class;
        if api.contains(&ty) || in_signatures.contains(&(graph.node(ty).get(key::CRATE), graph.name(ty))) {
            api.extend(graph.out(ty, E::HAS_METHOD).filter(
                |&method| match graph[method].get(key::VISIBILITY) {
                    "pub" => true,
                    visibility => is_class && visibility != "private",
                },
            ));
        }
    }
    api
}

/// The language, or a dependency that holds the value, can call it with no call in the workspace.
fn is_called_implicitly(graph: &Graph, item: At) -> bool {
    let is_extern = |at: At| graph[at].get(key::IS_EXTERN);
    match ImplicitUse::of(&graph[item]) {
        // A trait that could not be bound is in a missing dependency.
        Some(ImplicitUse::Trait) => graph.implemented_traits(item).all(is_extern),
        // A method of an object literal goes wherever the object does.
        Some(ImplicitUse::Object) => graph.owner(item).is_none_or(|class| {
            // A base that a call makes, as in `extends AuthGuard("jwt")`, has no node.
            let base = graph[class].get(key::SIGNATURE).split_once(" extends ").unwrap_or_default().1;
            (graph.kind(class) == ItemKind::Class && base.contains('('))
                || graph.out(class, E::SUPERTRAIT).chain(graph.out(class, E::IMPLEMENTS)).any(is_extern)
        }),
        Some(_) => true,
        None => {
            let is_in_build =
                || graph.out(item, E::IN_MODULE).any(|m| graph[m].get(key::TARGET_KIND) == "build");
            graph.kind(item) == ItemKind::Fn && graph.name(item) == "main" && is_in_build()
        }
    }
}

fn has_active_attribute(graph: &Graph, item: At) -> bool {
    let holders =
        graph.sources(item, E::HAS_METHOD).filter(|&block| graph.kind(block) == ItemKind::Impl).chain([item]);
    let mut names = holders
        .flat_map(|holder| graph.out(holder, E::HAS_ATTRIBUTE))
        .map(|attribute| graph.name(attribute).rsplit("::").next().unwrap_or_default());
    match graph.kind(item) {
        "Fn" | "Method" | "Class" => names.any(|name| !INERT_ATTRIBUTES.contains(&name)),
        "Static" => names.any(|name| LINKER_ATTRIBUTES.contains(&name)),
        _ => false,
    }
}
