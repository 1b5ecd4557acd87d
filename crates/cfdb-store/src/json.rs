//! The engine's values as JSON that holds nothing internal to the engine.
//!
//! A node is `{"id", "label", …}` with the attributes of its label's own layer, an edge is
//! `{"label", "src", "dst"}` with the ids of its ends, and a path is `{"nodes", "edges"}`.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use cfdb_core::store::Needs;
use cfdb_core::{Label, Result, schema};
use lbug::{InternalID, NodeVal, RelVal, Value};
use serde_json::{Map, Value as Json, json};

use crate::engine::Session;

pub(crate) struct Converter<'a, 'db> {
    session: &'a Session<'db>,
    needs: &'a Needs,
    /// Read when the first edge is met: the engine names an edge's ends by its own numbers.
    ids: Option<BTreeMap<InternalID, String>>,
}

impl<'a, 'db> Converter<'a, 'db> {
    pub(crate) fn new(session: &'a Session<'db>, needs: &'a Needs) -> Self {
        Self { session, needs, ids: None }
    }

    pub(crate) fn all(&mut self, values: Vec<Value>) -> Result<Vec<Json>> {
        values.into_iter().map(|value| self.value(value)).collect()
    }

    fn value(&mut self, value: Value) -> Result<Json> {
        Ok(match value {
            Value::Null(_) => Json::Null,
            Value::String(text) => text.into(),
            Value::Bool(flag) => flag.into(),
            Value::Int64(number) => number.into(),
            Value::Double(number) => number.into(),
            Value::Float(number) => number.into(),
            Value::List(_, items) | Value::Array(_, items) => self.all(items)?.into(),
            Value::Struct(fields) => self.object(fields)?,
            Value::Map(_, entries) => self.object(entries.into_iter().map(|(k, v)| (k.to_string(), v)))?,
            Value::Union { value, .. } => self.value(*value)?,
            Value::Json(json) => json,
            Value::Node(node) => self.node(&node)?,
            Value::Rel(edge) => self.edge(&edge)?,
            Value::RecursiveRel { nodes, rels } => {
                let nodes: Vec<Json> = nodes.iter().map(|node| self.node(node)).collect::<Result<_>>()?;
                let edges: Vec<Json> = rels.iter().map(|edge| self.edge(edge)).collect::<Result<_>>()?;
                json!({ "edges": edges, "nodes": nodes })
            }
            Value::InternalID(id) => self.id(&id)?,
            // Numbers of other widths print as JSON does; dates and the like do not.
            other => {
                let text = other.to_string();
                text.parse().map_or(Json::String(text), Json::Number)
            }
        })
    }

    fn object(&mut self, fields: impl IntoIterator<Item = (String, Value)>) -> Result<Json> {
        let fields = fields.into_iter().map(|(name, value)| Ok((name, self.value(value)?)));
        fields.collect::<Result<Map<_, _>>>().map(Json::Object)
    }

    fn node(&mut self, node: &NodeVal) -> Result<Json> {
        let label = node.get_label_name();
        let kind = schema::table().node(Label::new(label));
        let is_own = |name: &str| kind.is_some_and(|k| k.attribute(name).is_some_and(|a| a.layer == k.layer));
        let shown = node.get_properties().iter().filter(|(name, _)| name == "id" || is_own(name));
        let mut fields: BTreeMap<String, Value> = shown.cloned().collect();
        fields.insert("label".to_owned(), Value::String(label.clone()));
        self.object(fields)
    }

    fn edge(&mut self, edge: &RelVal) -> Result<Json> {
        let (src, dst) = (self.id(edge.get_src_node())?, self.id(edge.get_dst_node())?);
        Ok(json!({ "dst": dst, "label": edge.get_label_name(), "src": src }))
    }

    fn id(&mut self, id: &InternalID) -> Result<Json> {
        if self.ids.is_none() {
            let mut ids = BTreeMap::new();
            for label in self.needs.nodes.keys() {
                for row in self.session.query(&format!("MATCH (n:`{label}`) RETURN id(n), n.id"), vec![])? {
                    if let Ok([Value::InternalID(inner), Value::String(id)]) = <[Value; 2]>::try_from(row) {
                        ids.insert(inner, id);
                    }
                }
            }
            self.ids = Some(ids);
        }
        Ok(self.ids.as_ref().and_then(|ids| ids.get(id)).map_or(Json::Null, |id| id.as_str().into()))
    }
}

/// A total order on rows: column by column, with null last as the engine has it.
pub(crate) fn compare_rows(a: &[Json], b: &[Json]) -> Ordering {
    let mut orders = a.iter().zip(b).map(|(a, b)| compare(a, b));
    orders.find(|order| order.is_ne()).unwrap_or_else(|| a.len().cmp(&b.len()))
}

pub(crate) fn compare(a: &Json, b: &Json) -> Ordering {
    let rank = |value: &Json| match value {
        Json::Bool(_) => 0,
        Json::Number(_) => 1,
        Json::String(_) => 2,
        Json::Array(_) => 3,
        Json::Object(_) => 4,
        Json::Null => 5,
    };
    match (a, b) {
        (Json::Bool(a), Json::Bool(b)) => a.cmp(b),
        (Json::Number(a), Json::Number(b)) => {
            let float = |number: &serde_json::Number| number.as_f64().unwrap_or_default();
            float(a).total_cmp(&float(b)).then_with(|| a.as_i128().cmp(&b.as_i128()))
        }
        (Json::String(a), Json::String(b)) => a.cmp(b),
        (Json::Array(a), Json::Array(b)) => compare_rows(a, b),
        (Json::Object(a), Json::Object(b)) => {
            // Nodes read best in the order of their names and places.
            let mut leading = ["label", "qname", "file", "line", "col"]
                .into_iter()
                .map(|key| compare(a.get(key).unwrap_or(&Json::Null), b.get(key).unwrap_or(&Json::Null)));
            let mut rest = a.iter().zip(b).map(|(a, b)| a.0.cmp(b.0).then_with(|| compare(a.1, b.1)));
            let first = leading.find(|order| order.is_ne()).or_else(|| rest.find(|order| order.is_ne()));
            first.unwrap_or_else(|| a.len().cmp(&b.len()))
        }
        _ => rank(a).cmp(&rank(b)),
    }
}
