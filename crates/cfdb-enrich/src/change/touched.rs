//! Which items and files differ between two graphs.

use std::collections::BTreeSet;

use cfdb_core::{EdgeLabel as E, Id, Label as L, diff, key};

use super::needs;
use super::web::is_script;
use crate::graph::{At, Graph};

/// They can change while the item's own tokens stay the same, and nothing runs differently.
const INCIDENTAL: &[&str] = &["doc_text", "is_exported", "signature"];

/// Attributes that speak only to the linter or the reader.
const INERT: &[&str] = &["allow", "warn", "deny", "forbid", "expect", "doc", "rustfmt::skip"];

pub(super) fn items(new: &Graph, old: &Graph) -> BTreeSet<At> {
    let is_changed = |item: At| {
        old.place(new[item].id).is_none_or(|before| {
            diff::attributes(&old[before], &new[item])
                .any(|a| !a.is_positional && !INCIDENTAL.contains(&a.name))
                || attributes(old, before) != attributes(new, item)
                || bindings(old, before) != bindings(new, item)
        })
    };
    let mut touched: BTreeSet<At> = new.own(L::ITEM).filter(|&item| is_changed(item)).collect();

    for removed in old.own(L::ITEM).filter(|&item| new.place(old[item].id).is_none()) {
        let users =
            [E::CALLS, E::USES, E::DISPATCHES_TO].into_iter().flat_map(|edge| old.sources(removed, edge));
        let blocks = old.sources(removed, E::HAS_METHOD).chain([removed]);
        let holders = blocks.filter(|&at| needs::is_implicit(old, at)).flat_map(|at| needs::holders(old, at));
        let users =
            users.chain(holders).filter(|&user| old[user].label == L::ITEM && !old[user].get(key::IS_EXTERN));
        touched.extend(users.filter_map(|user| new.place(old[user].id)));
    }

    let (now, before) = (run_for_effect(new), run_for_effect(old));
    let importers: BTreeSet<&str> = now.symmetric_difference(&before).map(|&(file, _)| file).collect();
    let top_levels = new.own(L::ITEM).filter(|&item| is_script(new, item));
    touched.extend(top_levels.filter(|&item| importers.contains(new[item].get(key::FILE))));
    touched
}

pub(super) fn files(new: &Graph, old: &Graph) -> Vec<At> {
    let is_same = |file: At| {
        old.place(new[file].id)
            .is_some_and(|before| old[before].get(key::CHECKSUM) == new[file].get(key::CHECKSUM))
    };
    new.all(L::FILE).filter(|&file| !is_same(file)).collect()
}

/// The attributes on something, and on its fields and variants.
pub(super) fn attributes<'a>(graph: &Graph<'a>, at: At) -> BTreeSet<(Id, &'a str)> {
    let holders = graph.members(at).chain([at]);
    let all = holders.flat_map(|holder| graph.out(holder, E::HAS_ATTRIBUTE).map(move |one| (holder, one)));
    let active = all.filter(|&(_, attribute)| !INERT.contains(&graph.name(attribute)));
    active.map(|(holder, attribute)| (graph[holder].id, graph.node(attribute).get(key::TEXT))).collect()
}

/// What an item's names mean. Another import, or a new item that shadows, changes that from outside.
fn bindings(graph: &Graph, item: At) -> Vec<Id> {
    // A file's top level also uses what it re-exports or imports as a type, and runs none of that.
    let is_value = |&used: &At| {
        matches!(graph.kind(used), "Const" | "Static" | "Enum") && !is_passed_on(graph, item, used)
    };
    let uses = graph.out(item, E::USES).filter(|used| !is_script(graph, item) || is_value(used));
    graph.out(item, E::CALLS).chain(uses).map(|target| graph[target].id).collect()
}

fn is_passed_on(graph: &Graph, top_level: At, used: At) -> bool {
    let file = graph[top_level].get(key::FILE);
    graph
        .sources(used, E::REFERS_TO)
        .any(|import| graph[import].get(key::IS_REEXPORT) && graph[import].get(key::FILE) == file)
}

/// Each `import 'specifier'`, with its file.
fn run_for_effect<'a>(graph: &Graph<'a>) -> BTreeSet<(&'a str, &'a str)> {
    let imports = graph.all(L::IMPORT).filter(|&import| graph.kind(import) == "side_effect");
    imports.map(|import| (graph.node(import).get(key::FILE), graph.node(import).get(key::PATH))).collect()
}
