//! Rows, as replies carry them.

use std::collections::BTreeMap;

use cfdb_core::Place;
use cfdb_core::store::Rows;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// By column name, in the columns' order.
pub type Row = serde_json::Map<String, Value>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
    /// How many rows there are without a limit.
    pub total: usize,
    /// More rows follow these.
    pub truncated: bool,
    /// How many rows were skipped.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub offset: usize,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

/// The columns that place a row: `file`, `line` and `col`, or `x.file`, `x.line` and `x.col`.
pub(crate) struct PlaceColumns([String; 3]);

impl Table {
    pub(crate) fn new(Rows { columns, rows }: Rows) -> Self {
        let rows: Vec<Row> = rows.into_iter().map(|row| columns.iter().cloned().zip(row).collect()).collect();
        Self { columns, total: rows.len(), rows, truncated: false, offset: 0 }
    }

    /// A cell as text: a string as it is, a list joined by commas, and a node by its name.
    pub fn text(value: &Value) -> String {
        match value {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            Value::Array(list) => list.iter().map(Self::text).collect::<Vec<_>>().join(", "),
            other => other.to_string(),
        }
    }

    pub(crate) fn place_columns(&self) -> Option<PlaceColumns> {
        let has = |name: &str| self.columns.iter().any(|column| column == name);
        let prefixes = || {
            self.columns
                .iter()
                .filter_map(|c| c.strip_suffix("file"))
                .filter(|p| p.is_empty() || p.ends_with('.'))
        };
        let prefix = prefixes().min_by_key(|prefix| (!prefix.is_empty(), !has(&format!("{prefix}line"))))?;
        let column = |name: &str| {
            let dotted = || {
                self.columns
                    .iter()
                    .find(|column| column.ends_with(&format!(".{name}")))
                    .filter(|_| prefix.is_empty())
            };
            let own = format!("{prefix}{name}");
            if has(&own) { own } else { dotted().cloned().unwrap_or_else(|| name.to_owned()) }
        };
        Some(PlaceColumns(["file", "line", "col"].map(column)))
    }

    pub(crate) fn keep(&mut self, keep: &[bool]) {
        let mut keep = keep.iter();
        self.rows.retain(|_| keep.next().is_some_and(|keep| *keep));
    }

    /// Whether the rows stand in the order of their files.
    pub(crate) fn is_by_file(&self) -> bool {
        let columns = self.place_columns();
        self.rows.iter().map(|row| Table::place(columns.as_ref(), row).map(|place| place.file)).is_sorted()
    }

    pub(crate) fn sort_by_place(&mut self) {
        let columns = self.place_columns();
        self.rows.sort_by_cached_key(|row| Table::place(columns.as_ref(), row));
    }

    /// Cuts the rows to `limit` after skipping `offset`, and says which stay. Ordered rows are taken as they
    /// stand; others are drawn from each file in turn, so that as many files as can be stay represented.
    pub(crate) fn cap(&mut self, offset: Option<usize>, limit: Option<usize>, is_ordered: bool) -> Vec<bool> {
        (self.total, self.offset) = (self.rows.len(), offset.unwrap_or(0));
        let limit = limit.unwrap_or(usize::MAX);
        self.truncated = self.total.saturating_sub(self.offset) > limit;
        let mut order: Vec<usize> = (0..self.total).collect();
        if (self.truncated || self.offset > 0) && !is_ordered {
            let columns = self.place_columns();
            let mut drawn = BTreeMap::<Option<String>, usize>::new();
            let turn = |row: &Row| {
                let count =
                    drawn.entry(Table::place(columns.as_ref(), row).map(|place| place.file)).or_default();
                *count += 1;
                *count
            };
            let turns: Vec<usize> = self.rows.iter().map(turn).collect();
            order.sort_by_key(|&row| turns[row]);
        }
        let mut keep = vec![false; self.total];
        order.into_iter().skip(self.offset).take(limit).for_each(|row| keep[row] = true);
        self.keep(&keep);
        keep
    }

    /// A row's place: by its columns, or else that of the first whole node in it.
    pub(crate) fn place(columns: Option<&PlaceColumns>, row: &Row) -> Option<Place> {
        let read = |row: &Row, [file, line, col]: [&str; 3]| {
            let number = |name| {
                row.get(name).and_then(Value::as_u64).and_then(|n| usize::try_from(n).ok()).unwrap_or(0)
            };
            let file = row.get(file)?.as_str().filter(|file| !file.is_empty())?;
            Some(Place::new(file, number(line), number(col)))
        };
        match columns {
            Some(PlaceColumns(names)) => read(row, names.each_ref().map(String::as_str)),
            None => row.values().find_map(|value| read(value.as_object()?, ["file", "line", "col"])),
        }
    }
}

impl PlaceColumns {
    pub fn file(&self) -> &str {
        &self.0[0]
    }

    pub fn line(&self) -> &str {
        &self.0[1]
    }

    pub fn contains(&self, column: &str) -> bool {
        self.0.iter().any(|name| name == column)
    }
}
