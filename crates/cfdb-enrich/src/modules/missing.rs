//! The imports of names that their modules surely lack.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::language::{last_segment, qualifier};
use cfdb_core::{EdgeLabel as E, Label as L, key};

use crate::graph::{At, Graph};

/// Each such import, with its module.
pub(super) fn imports(graph: &Graph) -> Vec<(At, At)> {
    let by_qname = BTreeMap::from_iter(graph.own(L::MODULE).map(|module| (graph.qname(module), module)));
    let missing = |import: At| {
        let (node, name) = (&graph[import], graph.name(import));
        if node.get(key::UNBOUND) != "name" || !matches!(graph.kind(import), "named" | "default") {
            return None;
        }
        let sought = node.get(key::SOUGHT);
        let by_path = || by_qname.get(qualifier(sought)).copied().filter(|_| last_segment(sought) == name);
        let module = graph.out(import, E::IMPORTED_FROM).next().or_else(by_path)?;
        (!may_have(graph, module, name)).then_some((import, module))
    };
    graph.all(L::IMPORT).filter_map(missing).collect()
}

/// Whether a module, or one whose names it passes on, could have a name that the facts do not show.
fn may_have(graph: &Graph, module: At, name: &str) -> bool {
    let (mut pending, mut seen) = (vec![module], BTreeSet::new());
    while let Some(module) = pending.pop() {
        if !seen.insert(module) {
            continue;
        }
        if has_gap(graph, module) || may_generate(graph, module, name) {
            return true;
        }
        for import in graph.out(module, E::HAS_IMPORT) {
            let given = Some(graph[import].get(key::ALIAS)).filter(|it| !it.is_empty());
            // If that import is broken too, it is the one to mend.
            if graph[import].get(key::IS_REEXPORT) && given.unwrap_or(graph.name(import)) == name {
                return true;
            }
            if graph.kind(import) == "glob" {
                let sources = graph.out(import, E::IMPORTED_FROM).chain(graph.out(import, E::REFERS_TO));
                let sources = Vec::from_iter(sources.filter(|&it| !graph[it].get(key::IS_EXTERN)));
                if sources.is_empty() && graph[import].get(key::IS_REEXPORT) {
                    return true;
                }
                pending.extend(sources.into_iter().filter(|&it| graph[it].label == L::MODULE));
            }
        }
    }
    false
}

fn has_gap(graph: &Graph, module: At) -> bool {
    graph.all(L::GAP).any(|gap| match graph[gap].get(key::MODULE_QPATH) {
        "" => graph[gap].get(key::FILE) == graph[module].get(key::FILE),
        qname => qname == graph.qname(module),
    })
}

/// A derive or an attribute may declare something that is named after its item, as `CartBuilder` is after
/// `Cart`. And what a script exports by assignment is known only when it runs.
fn may_generate(graph: &Graph, module: At, name: &str) -> bool {
    let plain = |name: &str| name.replace('_', "").to_lowercase();
    let mut items = graph.sources(module, E::IN_MODULE).filter(|&it| graph[it].label == L::ITEM).peekable();
    let is_script = items.peek().is_some_and(|&it| !graph[it].get(key::IS_TYPED));
    let is_required = |import: At| graph.kind(import) == "require";
    let exports_nothing = || graph.sources(module, E::IN_MODULE).all(|it| !graph[it].get(key::IS_EXPORTED));
    is_script && (exports_nothing() || graph.out(module, E::HAS_IMPORT).any(is_required))
        || items.any(|item| {
            graph.out(item, E::HAS_ATTRIBUTE).next().is_some()
                && plain(name).contains(&plain(graph.name(item)))
        })
}
