//! Rows as text for a reader whose context is dear. A file is named once, and so is a value that most rows share.
//!
//! ```text
//! 3 rows: line caller; kind=call
//! src/pay.rs shop::pay::
//! 12 charge
//! 40 retry | kind=fn_ptr
//! src/main.rs:7 shop::main
//! ```

use std::collections::BTreeMap;

use cfdb_core::Warning;
use serde_json::Value;

use super::text::count;
use super::{Row, Table};

const SEPARATOR: &str = " | ";

/// How each column is shown.
struct Layout<'a> {
    file: Option<String>,
    line: Option<String>,
    /// Those that every row shows, in this order.
    listed: Vec<&'a str>,
    /// Those that a row shows by name, and only where it differs from this value.
    usual: Vec<(&'a str, String)>,
}

/// The rows keep their order, so those of a file stand under one name as far as they follow each other.
pub(crate) fn rows(table: &Table) -> String {
    let (layout, rows) = (Layout::of(table), Vec::from_iter(&table.rows));
    let mut text = layout.heading(table);
    for group in rows.chunk_by(|a, b| layout.file(a) == layout.file(b)) {
        let (file, prefix) = (printable(layout.file(group[0])), layout.shared_prefix(group));
        let is_alone = group.len() == 1 && prefix.is_empty() && !file.is_empty();
        if !is_alone && (!file.is_empty() || !prefix.is_empty()) {
            text += format!("{file} {}", printable(&prefix)).trim();
            text.push('\n');
        }
        for row in group {
            let (line, cells) = (layout.line(row), layout.cells(row, &prefix));
            let place = if is_alone { format!("{file}:{line}") } else { line };
            text += format!("{} {cells}", place.trim_end_matches(':')).trim();
            text += &source(row);
        }
    }
    text
}

pub(crate) fn warnings(warnings: &[Warning]) -> String {
    warnings.iter().map(|it| format!("warning[{}]: {}\n", it.code, printable(&it.message))).collect()
}

/// Which rows of a table are shown, and how to get the next.
pub(crate) fn extent(table: &Table, noun: &str) -> String {
    let (all, next) = (count(table.total, noun), table.offset + table.rows.len());
    match (table.truncated, table.offset) {
        (true, _) => format!("{} of {all} (more with offset={next})", table.rows.len()),
        (false, 0) => all,
        (false, _) => format!("the last {} of {all}", table.rows.len()),
    }
}

/// Shows control characters as escapes, so that source text cannot steer a terminal or start a line.
pub(crate) fn printable(text: &str) -> String {
    let shown =
        |c: char| if c.is_control() && c != '\t' { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(shown).collect()
}

impl<'a> Layout<'a> {
    fn of(table: &'a Table) -> Self {
        let has = |name: &str| table.columns.iter().any(|column| column == name);
        let place = table.place_columns();
        let line = place.as_ref().map_or("line", |place| place.line());
        let mut layout = Self {
            file: place.as_ref().map(|place| place.file().to_owned()),
            line: has(line).then(|| line.to_owned()),
            listed: Vec::new(),
            usual: Vec::new(),
        };
        // A column matters only to the span of an edit.
        let is_placing = |name: &str| match name {
            "col" if has("end_col") => false,
            "end_line" => has(line),
            "source" | "source_line" => has("source_line"),
            _ => name == line || place.as_ref().is_some_and(|place| place.contains(name)),
        };
        let columns = table.columns.iter().map(String::as_str).filter(|name| !is_placing(name));
        for (at, name) in columns.enumerate() {
            let mut counts = BTreeMap::<String, usize>::new();
            table.rows.iter().for_each(|row| *counts.entry(cell(row, name)).or_default() += 1);
            let is_flag = table.rows.iter().all(|row| row.get(name).is_some_and(Value::is_boolean));
            let is_constant = counts.len() == 1;
            match counts.into_iter().max_by_key(|(_, rows)| *rows) {
                Some((value, _)) if is_constant && value.is_empty() && at > 0 => {
                    layout.usual.push((name, value))
                }
                Some((value, rows)) if at > 0 && rows > 1 && rows * 4 >= table.rows.len() * 3 => {
                    layout.usual.push((name, value));
                }
                _ if is_flag && at > 0 => layout.usual.push((name, "false".to_owned())),
                _ => layout.listed.push(name),
            }
        }
        layout
    }

    fn heading(&self, table: &Table) -> String {
        let mut text = extent(table, "row");
        if !table.rows.is_empty() {
            let line = if self.line.is_some() { "line " } else { "" };
            text += format!(": {line}{}", self.listed.join(SEPARATOR)).trim_end();
            let said = self.usual.iter().filter(|(_, value)| !value.is_empty() && value != "false");
            let said = Vec::from_iter(said.map(|(name, value)| format!("{name}={value}")));
            if !said.is_empty() {
                text += &format!("; {}", said.join(" "));
            }
        }
        printable(&text) + "\n"
    }

    fn file<'r>(&self, row: &'r Row) -> &'r str {
        self.file.as_ref().and_then(|name| row.get(name)?.as_str()).unwrap_or_default()
    }

    fn line(&self, row: &Row) -> String {
        let number = |name: &str| row.get(name).and_then(Value::as_u64).filter(|number| *number > 0);
        match (self.line.as_deref().and_then(number), number("end_line")) {
            (Some(first), Some(last)) if last != first => format!("{first}-{last}"),
            (first, _) => first.map(|line| line.to_string()).unwrap_or_default(),
        }
    }

    /// The start that the first cells of some rows share, if they are qnames.
    fn shared_prefix(&self, rows: &[&Row]) -> String {
        let Some(name) = self.listed.first().filter(|_| rows.len() > 1) else { return String::new() };
        let cells = Vec::from_iter(rows.iter().map(|row| self.shortened(row, name)));
        let path = cells[0].split([' ', '<', '(']).next().unwrap_or_default();
        let ends = path.rmatch_indices("::").map(|(at, _)| &path[..at + 2]);
        ends.into_iter()
            .find(|start| cells.iter().all(|it| it.starts_with(start)))
            .unwrap_or_default()
            .to_owned()
    }

    /// A qname need not repeat the file that it stands under.
    fn shortened(&self, row: &Row, name: &str) -> String {
        let (text, file) = (cell(row, name), self.file(row));
        let rest =
            text.strip_prefix(file).and_then(|rest| rest.strip_prefix(':')).filter(|_| !file.is_empty());
        rest.unwrap_or(&text).to_owned()
    }

    fn cells(&self, row: &Row, prefix: &str) -> String {
        let mut cells = Vec::from_iter(self.listed.iter().map(|name| self.shortened(row, name)));
        cells.iter_mut().take(1).for_each(|first| drop(first.drain(..prefix.len())));
        while cells.pop_if(|last| last.is_empty()).is_some() {}
        for (name, usual) in &self.usual {
            match cell(row, name) {
                value if value == *usual => {}
                value if value == "true" && usual == "false" => cells.push((*name).to_owned()),
                _ => cells.push(format!("{name}={}", self.shortened(row, name))),
            }
        }
        printable(&cells.join(SEPARATOR))
    }
}

fn cell(row: &Row, name: &str) -> String {
    row.get(name).map(Table::text).unwrap_or_default()
}

/// Ends a row's line, and adds its source if it has some: one line in its own, and more below it with their numbers.
fn source(row: &Row) -> String {
    let first = row.get("source_line").and_then(Value::as_u64).unwrap_or(0);
    let text = row.get("source").and_then(Value::as_str).filter(|_| first > 0).unwrap_or_default();
    match Vec::from_iter(text.lines())[..] {
        [only] => format!("{SEPARATOR}{}\n", printable(only.trim())),
        ref lines => {
            let numbered =
                (first..).zip(lines).map(|(number, line)| format!(" {number}:{}\n", printable(line)));
            std::iter::once("\n".to_owned()).chain(numbered).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn files_prefixes_and_usual_values_are_said_once() {
        let row = |caller, kind, file, line| json!({ "caller": caller, "kind": kind, "is_test": line == 7, "file": file, "line": line, "col": 3 });
        let table = json!({
            "columns": ["caller", "kind", "is_test", "file", "line", "col"], "total": 9, "truncated": true, "offset": 2,
            "rows": [
                row("shop::pay::Card::charge", "call", "src/pay.rs", 12),
                row("shop::pay::retry", "fn_ptr", "src/pay.rs", 40),
                row("a.ts:main", "call", "a.ts", 7),
                row("b.ts:says\n\u{1b}", "call", "b.ts", 1),
            ],
        });
        let expected = "4 of 9 rows (more with offset=6): line caller; kind=call\nsrc/pay.rs shop::pay::\n\
            12 Card::charge\n40 retry | kind=fn_ptr\na.ts:7 main | is_test\nb.ts:1 says\\n\\u{1b}\n";
        assert_eq!(rows(&serde_json::from_value(table).unwrap()), expected);
    }
}
