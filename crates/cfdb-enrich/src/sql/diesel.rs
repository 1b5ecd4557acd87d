//! Diesel's `table!` and its query DSL.
//!
//! `table!` is a procedural macro, so the names that it defines are in no fact. They are read from
//! the words of the source, and matched by name.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::language::Token;
use cfdb_core::{Label as L, key};

use super::{ANY, Access, Kind, Site, Tables};
use crate::graph::{At, Graph};
use crate::{Output, Project};

const WRITERS: &[&str] = &["insert_into", "insert_or_ignore_into", "replace_into", "update", "delete"];
/// The methods that fetch rows, which are whole unless a `select` or `returning` narrows them.
const LOADERS: &[&str] = &["load", "load_iter", "load_stream", "first", "get_result", "get_results"];
/// The methods by which a name imported from a table's `dsl` is told from a local of that name.
#[rustfmt::skip]
const TABLE_METHODS: &[&str] = &[
    "filter", "find", "select", "order", "order_by", "limit", "count", "inner_join", "left_join", "into_boxed",
    "load", "first", "get_result", "get_results",
];
/// The methods whose arguments are made of columns.
#[rustfmt::skip]
const CLAUSES: &[&str] = &[
    "filter", "or_filter", "select", "returning", "order", "order_by", "then_order_by", "group_by", "having", "on",
    "on_conflict", "distinct_on", "set", "values",
];

/// The tables by their name in Rust.
#[derive(Default)]
pub(super) struct Schema(BTreeMap<String, Table>);

#[derive(Default)]
struct Table {
    name: String,
    key: Vec<String>,
    /// From the name in Rust to that in the database.
    columns: BTreeMap<String, String>,
}

pub(super) fn sites(graph: &Graph, project: &Project, tables: &mut Tables, out: &mut Output) -> Vec<Site> {
    let mentions_diesel = graph.all(L::CRATE).any(|package| graph.name(package).starts_with("diesel"));
    let (sources, language_of) = (project.sources, |file| project.languages().of_node(file));
    let files = graph.all(L::FILE).map(|file| graph.node(file));
    let files = files.filter(|file| language_of(file).macro_tokens("").is_some());
    let mut texts = Vec::new();
    for file in files {
        let (path, checksum) = (file.get(key::PATH), file.get(key::CHECKSUM));
        match sources.read(path) {
            Ok(bytes) if checksum.is_empty() || sources.hash(path) == checksum => texts.push((file, bytes)),
            _ if mentions_diesel => {
                out.warn(
                    "stale_source",
                    format!("{path} is not as it was extracted, so its Diesel queries are left out"),
                );
            }
            _ => {}
        }
    }
    let texts: Vec<_> = texts.iter().map(|(file, bytes)| (*file, String::from_utf8_lossy(bytes))).collect();
    let tokens = |file, text: &str| language_of(file).macro_tokens(text).unwrap_or_default();
    let mut schema = Schema::default();
    texts
        .iter()
        .filter(|(_, text)| text.contains("table!"))
        .for_each(|(file, text)| schema.read(&tokens(file, text)));
    if schema.0.is_empty() {
        return Vec::new();
    }
    for table in schema.0.values() {
        tables.entry(table.name.clone()).or_default().extend(table.columns.values().cloned());
    }

    let mut items = BTreeMap::<&str, Vec<At>>::new();
    for item in graph.own(L::ITEM).filter(|&item| graph.is_function(item) || graph.kind(item) == "Macro") {
        items.entry(graph.node(item).get(key::FILE)).or_default().push(item);
    }
    let mut sites = Vec::new();
    for (file, text) in &texts {
        for (word, access) in schema.accesses(&tokens(file, text)) {
            let (line, col) = (i64::from(word.line), i64::from(word.col));
            let start = |item: At| (graph[item].get(key::LINE), graph[item].get(key::COL));
            let around = items.get(file.get(key::PATH)).into_iter().flatten().copied();
            let around =
                around.filter(|&item| start(item) <= (line, col) && line <= graph[item].get(key::END_LINE));
            if let Some(owner) = around.max_by_key(|&item| start(item)) {
                sites.push(Site { owner, node: owner, line, col, via: "diesel", accesses: vec![access] });
            }
        }
    }
    sites
}

impl Schema {
    /// Adds each `table! { name (key) { column -> Type, … } }`.
    pub fn read(&mut self, words: &[Token]) {
        for start in (0..words.len()).filter(|&at| spells(words, at, &["table", "!"])) {
            let body = &words
                [(start + 3).min(words.len())..closing(words, start + 2).max(start + 3).min(words.len())];
            let (mut table, mut rust_name, mut sql_name) = (Table::default(), "", None);
            let (mut at, mut in_columns) = (0, false);
            while let Some(word) = body.get(at) {
                match word.text.as_str() {
                    "use" => at += body[at..].iter().position(|word| word.text == ";").unwrap_or(0),
                    "#" => {
                        if spells(body, at + 1, &["[", "sql_name", "="]) {
                            sql_name = body.get(at + 4).map(|name| name.text.trim_matches('"'));
                        }
                        at = closing(body, at + 1);
                    }
                    "(" if !in_columns => {
                        let end = closing(body, at);
                        table.key =
                            body[at..end].iter().filter(|w| w.is_name).map(|w| w.text.to_owned()).collect();
                        at = end;
                    }
                    "{" if !in_columns => {
                        table.name = sql_name.take().unwrap_or(rust_name).to_lowercase();
                        in_columns = true;
                    }
                    name if word.is_name && !in_columns => rust_name = name,
                    name if spells(body, at + 1, &["-", ">"]) => {
                        table.columns.insert(name.to_owned(), sql_name.take().unwrap_or(name).to_lowercase());
                    }
                    _ => {}
                }
                at += 1;
            }
            if table.key.is_empty() {
                table.key.push("id".to_owned());
            }
            if !table.columns.is_empty() {
                self.0.insert(rust_name.to_owned(), table);
            }
        }
    }

    /// The accesses in one file, each at the word that shows it.
    pub fn accesses<'a>(&self, words: &'a [Token]) -> Vec<(&'a Token, Access)> {
        let is_dsl = |at: &usize| {
            spells(words, at + 1, &[":", ":", "dsl"]) && self.0.contains_key(words[*at].text.as_str())
        };
        let imported: BTreeSet<&str> =
            (0..words.len()).filter(is_dsl).map(|at| words[at].text.as_str()).collect();
        let mut found = Vec::new();
        let (mut start, mut depth) = (0, 0_usize);
        for (at, word) in words.iter().enumerate() {
            match word.text.as_str() {
                "(" | "[" => depth += 1,
                ")" | "]" => depth = depth.saturating_sub(1),
                _ => {}
            }
            // A closure's statements are inside parentheses; a struct literal there ends nothing.
            if word.text == ";" || (depth == 0 && matches!(word.text.as_str(), "{" | "}")) {
                if !words[start..at].iter().any(|word| word.text == "use") {
                    found.extend(self.in_statement(&words[start..at], &imported));
                }
                start = at + 1;
            }
        }
        found
    }

    fn in_statement<'a>(&self, words: &'a [Token], imported: &BTreeSet<&str>) -> Vec<(&'a Token, Access)> {
        let text = |at: usize| words.get(at).map_or("", |word| word.text.as_str());
        let calls =
            |names: &[&str]| (1..words.len()).any(|at| text(at - 1) == "." && names.contains(&text(at)));
        let mut found = Vec::new();
        // The tables named so far, each with the writing function around it, or `""`.
        let mut tables: Vec<(&Token, &Table, &str)> = Vec::new();
        // The function or method of each open parenthesis.
        let mut open: Vec<&str> = Vec::new();
        for (at, word) in words.iter().enumerate() {
            let before = if at == 0 { "" } else { text(at - 1) };
            match word.text.as_str() {
                "(" => open.push(before),
                ")" => drop(open.pop()),
                _ => {}
            }
            if !word.is_name || before == "." || spells(words, at + 1, &[":", ":"]) {
                continue;
            }
            let mut qualifiers = words[..at].rchunks_exact(3).take_while(|part| spells(part, 1, &[":", ":"]));
            let is_bare = before != ":";
            let module = qualifiers
                .find(|part| !matches!(part[0].text.as_str(), "dsl" | "columns"))
                .map(|part| part[0].text.as_str());
            let writer = open.iter().rev().copied().find(|call| WRITERS.contains(call));
            let is_queried = writer.is_some()
                || TABLE_METHODS.contains(&text(at + 2))
                || open.iter().any(|c| c.ends_with("_join"));
            let as_table = match module {
                Some(module) => self.0.get(module).filter(|_| word.text == "table" || word.text == module),
                None => self
                    .0
                    .get(word.text.as_str())
                    .filter(|_| is_queried && imported.contains(word.text.as_str())),
            };
            if let Some(table) = as_table {
                let is_written = writer.is_some() && !tables.iter().any(|(_, _, writer)| !writer.is_empty());
                tables.push((word, table, writer.filter(|_| is_written).unwrap_or_default()));
                continue;
            }

            let clause = open.iter().rev().copied().find(|call| CLAUSES.contains(call));
            let has_column =
                |table: &&Table| table.columns.contains_key(word.text.as_str()) || word.text == "all_columns";
            let table = match module {
                Some(module) => self.0.get(module).filter(has_column),
                None if is_bare && clause.is_some() => {
                    tables.iter().map(|(_, table, _)| *table).find(has_column)
                }
                None => None,
            };
            let is_assigned = matches!(clause, Some("set" | "values")) && spells(words, at + 1, &[".", "eq"]);
            // In `values(&name)` a bare name is a local.
            let is_local = module.is_none() && !is_assigned && clause == Some("values");
            if let Some(table) = table.filter(|_| !is_local) {
                let column = table.columns.get(word.text.as_str()).map_or(ANY, String::as_str);
                let kind = if is_assigned { Kind::Write } else { Kind::Read };
                found.push((word, Access::new(kind, &table.name, column, clause.unwrap_or("select"))));
            }
        }

        let is_narrowed = calls(&["select", "returning"])
            && !words.iter().any(|w| matches!(w.text.as_str(), "as_select" | "as_returning"));
        for (position, &(word, table, writer)) in tables.iter().enumerate() {
            let has =
                |kind| found.iter().any(|(_, a): &(&Token, Access)| a.kind == kind && a.table == table.name);
            let (is_read, is_assigned) = (has(Kind::Read), has(Kind::Write));
            let mut add = |kind, column, operation| {
                found.push((word, Access::new(kind, &table.name, column, operation)))
            };
            if !writer.is_empty() && !is_assigned {
                add(Kind::Write, ANY, writer);
            }
            if (writer.is_empty() || calls(LOADERS)) && !(is_narrowed && is_read) {
                add(Kind::Read, ANY, "load");
            }
            if position == 0 && calls(&["find"]) {
                table.key.iter().for_each(|key| add(Kind::Read, key, "find"));
            }
        }
        found
    }
}

fn spells(words: &[Token], at: usize, texts: &[&str]) -> bool {
    words
        .get(at..at + texts.len())
        .is_some_and(|run| run.iter().map(|word| word.text.as_str()).eq(texts.iter().copied()))
}

/// Where the bracket that opens at `open` closes; the end of the tokens if it never does.
fn closing(tokens: &[Token], open: usize) -> usize {
    let mut depth = 0;
    let is_closed = |token: &Token| {
        let text = token.text.as_str();
        depth += i32::from(matches!(text, "(" | "[" | "{")) - i32::from(matches!(text, ")" | "]" | "}"));
        depth <= 0
    };
    tokens.iter().skip(open).position(is_closed).map_or(tokens.len(), |length| open + length)
}
