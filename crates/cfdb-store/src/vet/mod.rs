//! Checks a query by its words.

mod regex;
mod report;

use std::collections::BTreeSet;
use std::sync::Arc;

use cfdb_core::store::{Needs, Param, Params};
use cfdb_core::{Layer, schema};
use lbug::{LogicalType, Value};
pub use report::{Filter, FilterOp, Level, Problem, Symbol};
use serde_json::Value as Json;

#[derive(Debug, Clone, Default)]
pub struct Vetted {
    pub problems: Vec<Problem>,
    pub needs: Needs,
    pub symbols: Vec<Symbol>,
    pub filters: Vec<Filter>,
    /// The parameters that the text uses.
    pub parameters: BTreeSet<String>,
    /// The query ends with an `ORDER BY`.
    pub is_ordered: bool,
    pub(crate) plan: Option<Arc<Plan>>,
}

#[derive(Debug)]
pub(crate) struct Plan {
    pub text: String,
    pub values: Vec<(String, Value)>,
    pub needs: Needs,
    pub is_ordered: bool,
}

pub fn vet(text: &str, params: &Params) -> Vetted {
    let words = ::regex::Regex::new(r#"//.*|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[$.]?\w+"#).expect("valid");
    let (mut vetted, mut values) = (Vetted::default(), Vec::new());
    let mut layers = BTreeSet::from([Layer::Base]);
    for found in words.find_iter(text) {
        let word = found.as_str();
        vetted.is_ordered |= word.eq_ignore_ascii_case("order");
        if ["load", "copy", "export", "call", "create", "checkpoint"].contains(&&*word.to_lowercase()) {
            let problem = Problem::fatal("not_read_only", found.range(), format!("`{word}` is not allowed"));
            vetted.problems.push(problem.hint("a query only reads the graph"));
        }
        for node in &schema::table().nodes {
            layers.extend((node.label.as_str() == word).then_some(node.layer));
            layers.extend(
                word.strip_prefix('.')
                    .and_then(|name| node.attribute(name))
                    .map(|a| a.layer)
                    .filter(|l| *l != node.layer),
            );
        }
        for edge in schema::table().edges.iter().filter(|edge| edge.label.as_str() == word) {
            layers.extend(edge.pairs.iter().map(|pair| pair.layer));
        }
        let Some(name) = word.strip_prefix('$').filter(|name| vetted.parameters.insert(name.to_string()))
        else {
            continue;
        };
        match params.get(name) {
            Some(Param::Value(json)) => values.push((name.to_owned(), value(json))),
            Some(Param::Text(text)) => {
                values.push((name.to_owned(), value(&text.parse().unwrap_or(text.as_str().into()))));
            }
            None => {
                let message = format!("`{word}` has no value");
                vetted.problems.push(Problem::fatal("unbound_parameter", found.range(), message));
            }
        }
    }
    vetted.needs = Needs::of_layers(&layers);
    let (needs, is_ordered) = (vetted.needs.clone(), vetted.is_ordered);
    vetted.plan = Some(Arc::new(Plan { text: text.to_owned(), values, needs, is_ordered }));
    vetted
}

fn value(json: &Json) -> Value {
    match json {
        Json::Bool(flag) => Value::Bool(*flag),
        Json::Number(n) => n.as_i64().map_or(Value::Double(n.as_f64().unwrap_or_default()), Value::Int64),
        Json::Array(items) => Value::List(LogicalType::String, items.iter().map(value).collect()),
        other => Value::String(other.as_str().unwrap_or_default().to_owned()),
    }
}
