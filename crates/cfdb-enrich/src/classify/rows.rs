//! Reads the rows of each pattern's query.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::language::last_segment;
use cfdb_core::store::Rows;
use cfdb_core::{Error, ErrorKind, Label as L, Result};
use serde_json::Value;

use super::Instance;
use crate::graph::{At, Graph};

type Read = fn(&Table, &Items) -> Result<Vec<Instance>>;

pub(super) const QUERIES: [(&str, Read); 4] = [
    ("hsb-by-name", same_names),
    ("hsb-similar", similar),
    ("vertical-split-brain", vertical),
    ("canonical-bypass", bypasses),
];

pub(crate) struct Table<'a> {
    query: &'a str,
    rows: &'a Rows,
}

/// The items by qname; of twins under different `cfg`s, the first.
pub(crate) struct Items<'a>(BTreeMap<&'a str, At>);

impl<'a> Table<'a> {
    pub fn new(query: &'a str, rows: &'a Rows) -> Self {
        Self { query, rows }
    }

    pub fn select<const N: usize>(
        &self,
        columns: [&str; N],
    ) -> Result<impl Iterator<Item = [&'a Value; N]> + use<'a, N>> {
        let mut places = [0; N];
        for (place, name) in places.iter_mut().zip(columns) {
            *place = self.rows.columns.iter().position(|column| column == name).ok_or_else(|| {
                Error::new(
                    ErrorKind::Query,
                    format!("a pass needs the column `{name}` from `{}`", self.query),
                )
            })?;
        }
        Ok(self.rows.rows.iter().map(move |row| places.map(|place| &row[place])))
    }
}

impl<'a> Items<'a> {
    pub fn new(graph: &Graph<'a>) -> Self {
        let mut items = BTreeMap::new();
        for item in graph.all(L::ITEM).filter(|&item| graph.kind(item) != "Impl") {
            items.entry(graph.qname(item)).or_insert(item);
        }
        Self(items)
    }

    pub fn named<'v>(&self, qnames: impl IntoIterator<Item = &'v Value>) -> Vec<At> {
        let mut seen = BTreeSet::new();
        let items = qnames.into_iter().filter_map(|qname| self.0.get(text(qname)).copied());
        items.filter(|&item| seen.insert(item)).collect()
    }
}

fn same_names(table: &Table, items: &Items) -> Result<Vec<Instance>> {
    let instances = table.select(["name", "qnames", "n"])?.map(|[name, qnames, crates]| Instance {
        pattern: "A",
        kind: "same_name".to_owned(),
        subject: text(name).to_owned(),
        evidence: format!("{crates} crates define `{}`", text(name)),
        sides: items.named(qnames.as_array().into_iter().flatten()),
        place: None,
    });
    Ok(instances.collect())
}

fn similar(table: &Table, items: &Items) -> Result<Vec<Instance>> {
    let instances = table.select(["item", "similar_to", "score"])?.map(|[a, b, score]| Instance {
        pattern: "A",
        kind: "similar".to_owned(),
        subject: last_segment(text(a)).to_owned(),
        sides: items.named([a, b]),
        evidence: format!("their similarity is {score}"),
        place: None,
    });
    Ok(instances.collect())
}

fn vertical(table: &Table, items: &Items) -> Result<Vec<Instance>> {
    let columns = ["divergence_kind", "param_key", "layer_a", "layer_b", "evidence", "file", "line", "col"];
    let instances = table.select(columns)?.map(|[kind, key, a, b, evidence, file, line, col]| Instance {
        pattern: "B",
        kind: text(kind).to_owned(),
        subject: text(key).to_owned(),
        sides: items.named([a, b]),
        evidence: text(evidence).to_owned(),
        place: Some(place(file, line, col)),
    });
    Ok(instances.collect())
}

fn bypasses(table: &Table, items: &Items) -> Result<Vec<Instance>> {
    let rows =
        table.select(["verdict", "concept", "canonical", "callee", "caller", "file", "line", "col"])?;
    let faults = rows.filter(|[verdict, ..]| text(verdict) != "CANONICAL_CALLER");
    let instances = faults.map(|[verdict, concept, canonical, callee, caller, file, line, col]| Instance {
        pattern: "C",
        kind: text(verdict).to_owned(),
        subject: text(concept).to_owned(),
        sides: items.named([canonical, callee, caller]),
        evidence: match text(caller) {
            "" => format!("`{}` is canonical", text(canonical)),
            caller => format!("`{caller}` calls `{}`, not `{}`", text(callee), text(canonical)),
        },
        place: Some(place(file, line, col)),
    });
    Ok(instances.collect())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn place(file: &Value, line: &Value, col: &Value) -> (String, u32, u32) {
    let number = |value: &Value| value.as_u64().and_then(|number| number.try_into().ok()).unwrap_or_default();
    (text(file).to_owned(), number(line), number(col))
}
