//! Chains such as `client.from('orders').select('id').eq('user_id', id)`.

use std::collections::BTreeSet;

use cfdb_core::{EdgeLabel as E, Label as L, key};

use super::{ANY, Access, Kind, Site};
use crate::graph::{At, Graph};

const STATEMENTS: &[&str] = &["select", "insert", "update", "upsert", "delete"];

/// Methods whose first argument is a column that they read.
#[rustfmt::skip]
const FILTERS: &[&str] = &[
    "eq", "neq", "gt", "gte", "lt", "lte", "like", "ilike", "likeAllOf", "likeAnyOf", "ilikeAllOf",
    "ilikeAnyOf", "is", "in", "contains", "containedBy", "overlaps", "rangeGt", "rangeGte", "rangeLt",
    "rangeLte", "rangeAdjacent", "textSearch", "not", "filter", "order",
];

pub(super) fn sites(graph: &Graph) -> Vec<Site> {
    let mut sites = Vec::new();
    let mut add = |call: At, accesses: Vec<Access>| {
        let owner = graph.sources(call, E::INVOKES_AT).next();
        sites.extend(owner.map(|owner| Site::at(graph, owner, call, "supabase", accesses)));
    };
    for start in graph.all(L::CALL_SITE).filter(|&site| graph.kind(site) == "method") {
        let mut next = graph.sources(start, E::CHAINED_ON);
        match graph[start].get(key::CALLEE_NAME) {
            // `Array.from(…)` and a storage bucket's `from` lead to no statement.
            "from" if next.any(|call| STATEMENTS.contains(&graph[call].get(key::CALLEE_NAME))) => {
                let table = text(graph, start, 0).filter(|name| !name.contains("${}")).unwrap_or_default();
                let is_typed = is_typed(graph, start);
                for call in chain(graph, start) {
                    let accesses = accesses(graph, call, table).into_iter();
                    add(
                        call,
                        accesses.map(|a| if a.column == ANY { a } else { a.guessed(!is_typed) }).collect(),
                    );
                }
            }
            "rpc" if text(graph, start, 0).is_some() => {
                let keys = argument(graph, start, 1).map_or(&[][..], |payload| graph[payload].get(key::KEYS));
                add(start, keys.iter().map(|key| Access::new(Kind::Read, "", key, "rpc")).collect());
            }
            _ => {}
        }
    }
    sites
}

/// Whether the client knows the database's types, also behind `.schema('…')`.
fn is_typed(graph: &Graph, from: At) -> bool {
    let schemas =
        graph.out(from, E::CHAINED_ON).filter(|&call| graph[call].get(key::CALLEE_NAME) == "schema");
    schemas.chain([from]).any(|call| {
        let arguments = graph[call].get(key::RECEIVER_TYPE).split_once('<');
        arguments
            .is_some_and(|(_, arguments)| !arguments.starts_with("any>") && !arguments.starts_with("any,"))
    })
}

/// The calls that follow `start`. A builder in a local can have several continuations.
fn chain(graph: &Graph, start: At) -> BTreeSet<At> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(call) = pending.pop() {
        let next =
            graph.sources(call, E::CHAINED_ON).filter(|&next| graph[next].get(key::CALLEE_NAME) != "then");
        pending.extend(next.filter(|&next| found.insert(next)));
    }
    found
}

fn accesses(graph: &Graph, call: At, table: &str) -> Vec<Access> {
    let method = graph[call].get(key::CALLEE_NAME);
    let access = |kind, column: &str| Access::new(kind, table, column, method);
    let unknown = |kind| vec![access(kind, ANY).guessed(true)];
    let keys = |kind| match argument(graph, call, 0).map(|object| &graph[object]) {
        Some(object) => {
            let named = object.get(key::KEYS).iter().map(|key| access(kind, key));
            named.chain(unknown(kind).into_iter().filter(|_| object.get(key::HAS_UNKNOWN_KEYS))).collect()
        }
        None => Vec::new(),
    };
    let filter = |path: &str| {
        let path = bare(path);
        let (table, column) = path.rsplit_once('.').unwrap_or((table, path));
        Access::new(Kind::Read, table, column, method)
    };
    match (method, text(graph, call, 0)) {
        ("select", _) if graph[call].get(key::ARG_COUNT) == 0 => vec![access(Kind::Read, ANY)],
        ("select", Some(list)) => selected(table, list),
        ("insert" | "update" | "upsert", _) => keys(Kind::Write),
        ("delete", _) => vec![access(Kind::Write, ANY)],
        ("match", _) => keys(Kind::Read),
        ("or", Some(conditions)) => {
            let conditions =
                conditions.split([',', '(']).filter_map(|condition| condition.trim().split_once('.'));
            let columns = conditions.filter(|(column, rest)| rest.contains('.') && is_name(bare(column)));
            columns.map(|(column, _)| filter(column)).collect()
        }
        (_, Some(column)) if FILTERS.contains(&method) && !column.contains("${}") => vec![filter(column)],
        _ if FILTERS.contains(&method) || matches!(method, "select" | "or") => unknown(Kind::Read),
        _ => Vec::new(),
    }
}

/// Reads a list such as `id, label:name, author:users!fk(name), total.sum()`.
pub(super) fn selected(table: &str, list: &str) -> Vec<Access> {
    let mut found = Vec::new();
    let mut tables = vec![table];
    for piece in list.split_inclusive([',', '(', ')']) {
        let entry = piece.trim_end_matches([',', '(', ')']).trim().trim_start_matches("...");
        let entry = bare(entry);
        let name = entry.split_once(':').map_or(entry, |(_, name)| name.trim()).trim_matches('"');
        let current = tables.last().copied().unwrap_or(table);
        let read = |column: &str| Access::new(Kind::Read, current, column, "select");
        if piece.ends_with('(') {
            found.extend(name.split_once('.').map(|(aggregated, _)| read(aggregated)));
            found.extend((name == "count").then(|| read(ANY)));
            tables.push(name.split('!').next().unwrap_or(name).trim());
            continue;
        }
        if name.contains("${}") {
            found.push(read(ANY).guessed(true));
        } else if !name.is_empty() {
            found.push(read(name));
        }
        if piece.ends_with(')') {
            tables.pop();
        }
    }
    found
}

/// Without a cast or a path into JSON.
fn bare(column: &str) -> &str {
    let end = [column.find("::"), column.find("->")].into_iter().flatten().min();
    column[..end.unwrap_or(column.len())].trim()
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_alphanumeric() || c == '_')
}

fn argument(graph: &Graph, call: At, position: i64) -> Option<At> {
    graph.out(call, E::RECEIVES_ARG).find(|&argument| graph[argument].get(key::POSITION) == position)
}

/// The string that an argument is, itself or through a constant.
fn text<'a>(graph: &Graph<'a>, call: At, position: i64) -> Option<&'a str> {
    let argument = argument(graph, call, position).filter(|&argument| graph.kind(argument) != "array")?;
    let literal = graph.out(argument, E::REFERS_TO).find(|&target| graph[target].label == L::LITERAL)?;
    Some(graph.node(literal).get(key::TEXT))
}
