//! Reads and writes of values by a string key, such as `params.get("port")`.

use std::collections::BTreeSet;

use cfdb_core::schema::CallKind;
use cfdb_core::{EdgeLabel as E, Label as L, key};

use super::resolutions::{Resolution, core_type};
use crate::graph::{At, Graph};
use crate::words::{distinct, overlap, snake_case};

const READERS: &[&str] = &["get", "var", "var_os", "value_of", "remove", "param", "lookup"];
const WRITERS: &[&str] = &["insert", "set", "put", "set_var"];

/// Every lookup, and each store that seems meant for a lookup of another spelling.
pub(super) fn find(graph: &Graph) -> Vec<Resolution> {
    let (mut lookups, mut stores) = (Vec::new(), Vec::new());
    for site in graph.all(L::CALL_SITE).filter(|&site| graph.is_production(site)) {
        let callee = graph[site].get(key::CALLEE_NAME);
        let (kind, found) = match graph[site].get(key::ARG_COUNT) {
            // A `remove` whose result is dropped reads nothing.
            1 if graph[site].get(key::RESULT) == "discarded" => continue,
            1 if READERS.contains(&callee) || callee.starts_with("get_") => ("lookup", &mut lookups),
            2 if WRITERS.contains(&callee) => ("store", &mut stores),
            _ => continue,
        };
        if let (Some(key), Some(function)) = (key(graph, site), graph.sources(site, E::INVOKES_AT).next()) {
            found.push(Resolution::new(kind, key, function, site));
        }
    }
    let keys = |found: &[Resolution]| found.iter().map(|one| one.key.clone()).collect::<BTreeSet<_>>();
    let (read, stored) = (keys(&lookups), keys(&stores));
    let unfilled: Vec<&String> = read.difference(&stored).collect();
    stores.retain_mut(|store| {
        let alike = unfilled.iter().find(|key| are_alike(key, &store.key));
        store.near_key = alike.map(|key| key.to_string()).unwrap_or_default();
        alike.is_some() && !read.contains(&store.key)
    });
    lookups.extend(stores);
    lookups
}

/// A type that makes itself from a map or a document has keys of its own, as it has fields: its
/// lookups and their defaults are renamed to `Type.key`.
pub(super) fn qualify(graph: &Graph, found: &mut [Resolution]) {
    let near_keys = BTreeSet::from_iter(found.iter().map(|store| store.near_key.clone()));
    let is_on_value = |it: &&Resolution| it.kind == "lookup" && graph.kind(it.site) == CallKind::Method;
    let own = found.iter().filter(is_on_value).filter(|it| !near_keys.contains(&it.key));
    let own = BTreeSet::from_iter(own.map(|lookup| (lookup.function, lookup.key.clone())));
    for one in found.iter_mut().filter(|it| own.contains(&(it.function, it.key.clone()))) {
        let function = &graph[one.function];
        let made = core_type(function.get(key::RETURN_TYPE));
        let makes_itself = |&owner: &At| {
            function.get(key::IS_CONSTRUCTOR)
                || (!function.get(key::HAS_SELF) && [graph.name(owner), "Self"].contains(&made))
        };
        if let Some(owner) = graph.owner(one.function).filter(makes_itself) {
            one.key = format!("{}.{}", graph.name(owner), one.key);
        }
    }
}

/// The first argument, if it is a string that looks like a name.
fn key(graph: &Graph, site: At) -> Option<String> {
    let first = graph.out(site, E::RECEIVES_ARG).find(|&argument| graph[argument].get(key::POSITION) == 0)?;
    let text = graph[first].get(key::TEXT);
    let quoted = text.strip_prefix("String::from(").unwrap_or(text).strip_prefix(['"', '\''])?;
    let key = quoted.split(['"', '\'']).next()?;
    let is_name = key.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '.'));
    (is_name && key.chars().count() > 1).then(|| snake_case(key)).filter(|key| !key.is_empty())
}

fn are_alike(a: &str, b: &str) -> bool {
    // A short word, such as `id` or `type`, is part of many keys.
    (a.len().min(b.len()) > 4 && overlap(&distinct(a.split('_')), &distinct(b.split('_'))) >= 0.5)
        || (a.len() > 6 && cfdb_core::suggest::closest(a, [b]).is_some())
}
