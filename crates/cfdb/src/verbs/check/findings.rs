//! From a rule's rows to findings.

use std::collections::BTreeMap;

use cfdb_core::{Error, ErrorKind, Id, Place, Result, schema, suggest};
use serde_json::Value;

use crate::ask::question::Question;
use crate::ask::rule::{Field, Rule};
use crate::report::{Diagnostic, PathStep, PlaceColumns, Row, Table};
use crate::workspace::config::Config;

/// What a rule's columns mean.
pub(super) struct Shape<'a> {
    rule: &'a Rule,
    place: Option<PlaceColumns>,
    /// The columns that say which finding a row is.
    key: Vec<String>,
    message: Vec<Piece<'a>>,
}

enum Piece<'a> {
    Text(&'a str),
    Column(String),
}

impl<'a> Shape<'a> {
    /// Fails if the header names a column that the query does not return, rows or no rows.
    pub fn new(question: &'a Question, table: &Table) -> Result<Self> {
        let rule = &question.rule;
        let column = |name: &str, field: &Field| {
            table.columns.iter().find(|column| *column == name).cloned().ok_or_else(|| {
                let near = suggest::did_you_mean(name, table.columns.iter().map(String::as_str));
                let error = Error::new(ErrorKind::Query, format!("the query returns no column `{name}`"))
                    .at(field.place.clone());
                error.with_hint(if near.is_empty() {
                    format!("its columns are {}", table.columns.join(", "))
                } else {
                    near
                })
            })
        };
        let place = table.place_columns();
        let mut key: Vec<String> = match &rule.key {
            Some(field) => field
                .value
                .split([',', ' '])
                .filter(|name| !name.is_empty())
                .map(|name| column(name, field))
                .collect::<Result<_>>()?,
            None => {
                let is_place = |name: &str| {
                    place.as_ref().is_some_and(|place| place.contains(name)) || is_position(name)
                };
                table.columns.iter().filter(|name| !is_place(name)).cloned().collect()
            }
        };
        key.retain(|column| !question.vetted.path_columns.contains(column));
        let mut message = Vec::new();
        if let Some(field) = &rule.message {
            let mut rest = field.value.as_str();
            while let Some((before, after)) = rest.split_once('{') {
                let is_name = |name: &str| {
                    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_.".contains(c))
                };
                let (piece, after) = match after.split_once('}').filter(|(name, _)| is_name(name)) {
                    Some((name, after)) => (Piece::Column(column(name, field)?), after),
                    None => (Piece::Text("{"), after),
                };
                message.extend([Piece::Text(before), piece]);
                rest = after;
            }
            message.push(Piece::Text(rest));
        }
        Ok(Self { rule, place, key, message })
    }

    pub fn place(&self, row: &Row) -> Option<Place> {
        Table::place(self.place.as_ref(), row)
    }

    /// Which finding a row is, wherever it stands.
    pub fn key(&self, row: &Row) -> Vec<Value> {
        self.key.iter().filter_map(|column| row.get(column)).map(without_positions).collect()
    }

    pub fn drop_excluded(&self, table: &mut Table, config: &Config) {
        table.rows.retain(|row| !self.place(row).is_some_and(|place| config.excludes(&place.file)));
    }

    pub fn findings(&self, table: &Table) -> Vec<Diagnostic> {
        let mut findings: Vec<Diagnostic> = table.rows.iter().map(|row| self.finding(row)).collect();
        // Findings with the same key are told apart by their order in the source.
        let mut order: Vec<usize> = (0..findings.len()).collect();
        order.sort_by(|&a, &b| findings[a].place.cmp(&findings[b].place));
        let mut seen = BTreeMap::<String, usize>::new();
        for at in order {
            let key = Value::from(self.key(&table.rows[at])).to_string();
            let ordinal = *seen.entry(key.clone()).and_modify(|count| *count += 1).or_default();
            findings[at].fingerprint = Id::of(&[&self.rule.id, &key, &ordinal.to_string()]).to_string();
        }
        findings
    }

    fn finding(&self, row: &Row) -> Diagnostic {
        let cell = |column: &str| row.get(column).map(Table::text).unwrap_or_default();
        let piece = |piece: &Piece<'_>| match piece {
            Piece::Text(text) => (*text).to_owned(),
            Piece::Column(column) => cell(column),
        };
        let mut message: String = self.message.iter().map(piece).collect();
        if self.message.is_empty() {
            let others = row.keys().filter(|column| {
                !self.place.as_ref().is_some_and(|place| place.contains(column))
                    && steps(&row[*column]).is_none()
            });
            message =
                others.map(|column| format!("{column} = {}", cell(column))).collect::<Vec<_>>().join(", ");
        }
        if message.is_empty() {
            message = Some(self.rule.summary())
                .filter(|summary| !summary.is_empty())
                .unwrap_or_else(|| "the rule matches here".to_owned());
        }
        Diagnostic {
            place: self.place(row),
            path: row.values().filter_map(steps).flatten().collect(),
            ..Diagnostic::new(self.rule.severity, &self.rule.id, message).with_help(&self.rule.help)
        }
    }
}

/// The steps that a cell shows, if it is a path, or a list of nodes or of maps with a `file`.
fn steps(cell: &Value) -> Option<Vec<PathStep>> {
    let step = |value: &Value| {
        let row = value.as_object().filter(|it| it.contains_key("file"))?;
        let names = ["qname", "name", "callee_path", "label"].into_iter();
        let name = names.filter_map(|key| row.get(key)?.as_str()).find(|name| !name.is_empty());
        let place = Table::place(None, &Row::from_iter([(String::new(), value.clone())]));
        Some(PathStep { name: name.unwrap_or_default().to_owned(), place })
    };
    cell.get("nodes").unwrap_or(cell).as_array().filter(|list| !list.is_empty())?.iter().map(step).collect()
}

/// Whether a column or attribute is one that changes when code merely moves.
fn is_position(column: &str) -> bool {
    let name = column.rsplit('.').next().unwrap_or_default();
    let mut attributes = schema::table().nodes.iter().flat_map(|node| &node.attributes);
    name != "loc" && attributes.any(|attribute| attribute.is_positional && attribute.name == name)
}

fn without_positions(value: &Value) -> Value {
    match value {
        Value::Object(node) if node.contains_key("id") => node["id"].clone(),
        Value::Object(map) => map
            .iter()
            .filter(|(name, _)| !is_position(name))
            .map(|(name, value)| (name.clone(), without_positions(value)))
            .collect(),
        Value::Array(list) => list.iter().map(without_positions).collect(),
        other => other.clone(),
    }
}
