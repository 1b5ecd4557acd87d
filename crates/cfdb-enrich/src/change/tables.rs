//! A reader of a database depends on the writers of its column, and of any column of its table.

use std::collections::BTreeSet;

use cfdb_core::{EdgeLabel as E, key};

use super::dependencies::{DependencyGraph, Source};
use super::suite::Test;
use crate::graph::At;

pub(super) fn add(dependencies: &mut DependencyGraph, tests: &[Test]) {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    let tests: BTreeSet<At> = tests.iter().map(|test| test.at).collect();
    let (database, _) = dependencies.hub("database", "", "");
    let mut accesses: Vec<(At, At)> = graph.pairs(E::ACCESSES_AT).collect();
    // Of paths that are as good, the one through the earlier hub is shown.
    accesses.sort_by_key(|&(item, access)| (graph.qname(item), item, access));
    for (item, access) in accesses {
        let is_read = graph.kind(access) == "read";
        // What a test writes, it writes for itself.
        if (!is_read && tests.contains(&item)) || graph[access].get(key::OPERATION) == "rpc" {
            continue;
        }
        for (kind, table, column) in
            channels(is_read, graph[access].get(key::DB_TABLE), graph[access].get(key::DB_COLUMN))
        {
            let name = format!("{table}.{column}");
            let (hub, _) =
                dependencies.hub(kind, &name, format!("table {name}").trim_end_matches(['.', ' ']));
            match is_read {
                true => dependencies.link(item, hub, Source::Sql),
                false => dependencies.link(hub, item, Source::Passing),
            }
        }
        match index.package(item) {
            Some(reader) if is_read => dependencies.tie(reader, database),
            Some(writer) => dependencies.tie(database, writer),
            None => {}
        }
    }
}

/// The hubs at which an access meets those of the other kind. A computed name, which is empty, may be any table's.
fn channels<'a>(is_read: bool, table: &'a str, column: &'a str) -> Vec<(&'static str, &'a str, &'a str)> {
    match (is_read, table, column) {
        (true, "", _) => vec![("any write", "", "")],
        (true, _, "*" | "") => vec![("any column", table, ""), ("unknown table", "", "")],
        (true, _, _) => vec![("column", table, column), ("whole row", table, ""), ("unknown table", "", "")],
        (false, "", _) => vec![("unknown table", "", ""), ("any write", "", "")],
        (false, _, "*") => vec![("whole row", table, ""), ("any column", table, ""), ("any write", "", "")],
        (false, _, _) => vec![("column", table, column), ("any column", table, ""), ("any write", "", "")],
    }
}
