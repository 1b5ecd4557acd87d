//! Diesel's `table!` and its query DSL.
//!
//! The tables and their uses are read from the words of the source, so that Diesel need not be downloaded.

mod models;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::language::{Code, CodePlace, Database, Language, TableAccess, Token};

use self::models::Models;
use super::Rust;

/// Stands for any column of a table.
const ANY: &str = "*";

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

#[derive(Default)]
struct Schema {
    /// By their names in Rust.
    tables: BTreeMap<String, Table>,
    models: Models,
}

#[derive(Default)]
struct Table {
    name: String,
    key: Vec<String>,
    /// From the name in Rust to that in the database.
    columns: BTreeMap<String, String>,
}

/// What is done to one column.
struct Access {
    kind: Kind,
    table: String,
    column: String,
    operation: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Read,
    Write,
}

pub(super) fn database(code: &Code<'_>) -> Database {
    let tokens = |text: &str| Rust.macro_tokens(text).unwrap_or_default();
    let mut schema = Schema::default();
    let declaring = code.files.iter().filter(|file| file.text.contains("table!"));
    declaring.for_each(|file| schema.read(&tokens(file.text)));

    let modelling =
        code.files.iter().filter(|file| !schema.tables.is_empty() && Models::may_declare(file.text));
    modelling.for_each(|file| schema.models.read(&tokens(file.text)));

    let mut database = Database::default();
    let tables =
        schema.tables.values().map(|table| (table.name.clone(), table.columns.values().cloned().collect()));
    database.tables.extend(tables);
    for file in code.files.iter().filter(|_| !schema.tables.is_empty()) {
        for (word, Access { kind, table, column, operation }) in schema.accesses(&tokens(file.text)) {
            let place = CodePlace { file: file.path.to_owned(), line: word.line, col: word.col };
            let (is_write, is_guess) = (kind == Kind::Write, false);
            database.accesses.push(TableAccess {
                place,
                via: "diesel",
                operation,
                is_write,
                table,
                column,
                is_guess,
            });
        }
    }
    database
}

impl Access {
    fn new(kind: Kind, table: &str, column: &str, operation: &str) -> Self {
        Self { kind, table: table.to_owned(), column: column.to_owned(), operation: operation.to_owned() }
    }
}

impl Schema {
    /// Adds each `table! { name (key) { column -> Type, … } }`.
    fn read(&mut self, words: &[Token]) {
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
                self.tables.insert(rust_name.to_owned(), table);
            }
        }
    }

    /// The accesses in one file, each at the word that shows it.
    fn accesses<'a>(&self, words: &'a [Token]) -> Vec<(&'a Token, Access)> {
        let is_dsl = |at: &usize| {
            spells(words, at + 1, &[":", ":", "dsl"]) && self.tables.contains_key(words[*at].text.as_str())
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
                    found.extend(self.in_statement(&words[..at], start, &imported));
                }
                start = at + 1;
            }
        }
        found
    }

    /// The table that the first argument of `update` or `delete` stands for, if that is a row or a local.
    fn target(&self, words: &[Token], argument: usize) -> Option<&Table> {
        let name = (argument..words.len()).find(|&at| words[at].is_name)?;
        let named = |at: usize| match spells(words, at + 1, &[":", ":", "table"]) {
            true => self.tables.get(&words[at].text),
            false => self.tables.get(self.models.table(words, at)?),
        };
        if !spells(words, name + 1, &[")"]) && !spells(words, name + 1, &[".", "filter"]) {
            return None;
        }
        named(name).or_else(|| {
            let declared = models::declaration(words, name)?..name;
            declared
                .take_while(|&at| !matches!(&*words[at].text, ";" | "," | "(" | ")" | "{" | "."))
                .find_map(named)
        })
    }

    /// The statement runs from `start` to the end of `file`.
    fn in_statement<'a>(
        &self,
        file: &'a [Token],
        start: usize,
        imported: &BTreeSet<&str>,
    ) -> Vec<(&'a Token, Access)> {
        let words = &file[start..];
        let text = |at: usize| words.get(at).map_or("", |word| word.text.as_str());
        let calls =
            |names: &[&str]| (1..words.len()).any(|at| text(at - 1) == "." && names.contains(&text(at)));
        let mut found = Vec::new();
        // The tables named so far, each with the writing function around it, or `""`.
        let mut tables: Vec<(&Token, &Table, &str)> = Vec::new();
        // Where `diesel::update` and `diesel::delete` are called.
        let mut writers = Vec::new();
        // The function or method of each open parenthesis.
        let mut open: Vec<&str> = Vec::new();
        for (at, word) in words.iter().enumerate() {
            let before = if at == 0 { "" } else { text(at - 1) };
            match word.text.as_str() {
                "(" => open.push(before),
                ")" => drop(open.pop()),
                _ => {}
            }
            let is_writer = matches!(&*word.text, "update" | "delete") && text(at + 1) == "(";
            if is_writer && at >= 3 && text(at - 3) == "diesel" {
                writers.push(at);
            }
            let starts_query = ["query", "belonging_to", "table"]
                .iter()
                .any(|it| spells(words, at + 1, &[":", ":", it, "("]));
            if starts_query
                && let Some(table) = self.models.table(file, start + at).and_then(|it| self.tables.get(it))
            {
                let writer = open.last().copied().filter(|call| WRITERS.contains(call));
                tables.push((word, table, writer.unwrap_or_default()));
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
                Some(module) => {
                    self.tables.get(module).filter(|_| word.text == "table" || word.text == module)
                }
                None => self
                    .tables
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
                Some(module) => self.tables.get(module).filter(has_column),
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

        let is_written = tables.iter().any(|(.., writer)| !writer.is_empty());
        for at in writers.into_iter().filter(|_| !is_written) {
            match self.target(file, start + at + 2) {
                Some(table) => tables.push((&words[at], table, text(at))),
                None if found.iter().any(|(_, it): &(&Token, Access)| it.kind == Kind::Write) => {}
                None => found.push((&words[at], Access::new(Kind::Write, "", ANY, text(at)))),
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
