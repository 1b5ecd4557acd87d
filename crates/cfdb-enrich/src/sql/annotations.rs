//! `reads_from` and `writes_to`, as an attribute, a decorator or a doc tag.
//!
//! Each names a table and then any of its columns, as in `#[reads_from("orders", "total")]`, or
//! gives dotted pairs, as in `@writesTo orders.total, users.credit`.

use cfdb_core::{EdgeLabel as E, Label as L, key};

use super::{ANY, Access, Kind, Site};
use crate::graph::Graph;

const TAGS: [(Kind, [&str; 4]); 2] = [
    (Kind::Read, ["reads_from", "readsFrom", "ReadsFrom", "reads-from"]),
    (Kind::Write, ["writes_to", "writesTo", "WritesTo", "writes-to"]),
];

pub(super) fn sites(graph: &Graph) -> Vec<Site> {
    let mut sites = Vec::new();
    for item in graph.own(L::ITEM) {
        let attributes =
            graph.out(item, E::HAS_ATTRIBUTE).map(|at| (at, in_attribute(graph[at].get(key::TEXT))));
        let found = attributes.chain([(item, in_documentation(graph[item].get(key::DOC_TEXT)))]);
        let found = found.filter(|(_, accesses)| !accesses.is_empty());
        sites.extend(found.map(|(node, accesses)| Site::at(graph, item, node, "annotation", accesses)));
    }
    sites
}

/// A tag may stand inside another attribute, such as `cfg_attr`, and so need no macro of its own.
pub(super) fn in_attribute(text: &str) -> Vec<Access> {
    let mut found = Vec::new();
    for (kind, spellings) in TAGS {
        for (at, tag) in spellings.iter().flat_map(|tag| text.match_indices(tag)) {
            let is_whole =
                !text[..at].ends_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | '"' | '\''));
            if let Some(rest) =
                text[at + tag.len()..].trim_start().strip_prefix(['(', '=']).filter(|_| is_whole)
            {
                found.extend(arguments(kind, spellings[0], rest.split(')').next().unwrap_or(rest)));
            }
        }
    }
    found
}

pub(super) fn in_documentation(text: &str) -> Vec<Access> {
    let mut found = Vec::new();
    for line in text.lines() {
        for (position, part) in line.trim().split('@').enumerate() {
            for (kind, spellings) in TAGS {
                let rest = spellings.iter().find_map(|tag| part.strip_prefix(tag));
                // Without its `@`, a tag needs a colon or a parenthesis to be told from prose.
                let is_tag =
                    |rest: &&str| rest.starts_with([':', '(']) || (position > 0 && rest.starts_with(' '));
                if let Some(rest) = rest.filter(is_tag) {
                    let before_remark = rest.split(" -").next().unwrap_or(rest);
                    found.extend(arguments(kind, spellings[0], before_remark));
                }
            }
        }
    }
    found
}

fn arguments(kind: Kind, tag: &str, text: &str) -> Vec<Access> {
    // `table = "orders"` and `{ table: 'orders' }` name their arguments.
    let pieces = text.split(',').map(|piece| piece.rsplit(['=', ':']).next().unwrap_or(piece));
    let is_apart = |c: char| !c.is_alphanumeric() && !matches!(c, '_' | '.' | '*');
    let words = pieces.flat_map(|piece| piece.split(is_apart)).map(|word| word.trim_matches('.'));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let access = |table: &str, column: &str| Access::new(kind, table, column, tag);
    match words.as_slice() {
        [table, columns @ ..]
            if !columns.is_empty() && !columns.iter().any(|column| column.contains('.')) =>
        {
            columns.iter().map(|column| access(table, column)).collect()
        }
        words => {
            let pairs = words.iter().map(|word| word.rsplit_once('.').unwrap_or((word, ANY)));
            pairs.map(|(table, column)| access(table, column)).collect()
        }
    }
}
