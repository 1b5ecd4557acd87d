//! The constant defaults of inputs and fields, spelled so that equal values compare equal.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{EdgeLabel as E, Label as L};

use super::resolutions::Resolution;
use crate::graph::{At, Graph};
use crate::words::{identifiers, snake_case};

/// What `Default` gives, in its usual spellings.
const EMPTY: &[&str] = &[
    "0",
    "false",
    "\"\"",
    "default",
    "Default::default()",
    "Default::default",
    "String::new()",
    "String::new",
    "Vec::new()",
    "Vec::new",
    "vec![]",
    "[]",
];

/// `known_keys` are the names of inputs. Any other default counts only if it is a field's, as two
/// variables of one name need have nothing in common.
pub(super) fn find(graph: &Graph, known_keys: &BTreeSet<String>) -> Vec<Resolution> {
    let constants = constants(graph);
    let mut found = Vec::new();
    for (function, fallback) in graph.pairs(E::HAS_FALLBACK) {
        let node = &graph[fallback];
        // Other constructors, such as `strict()`, exist in order to differ from the default.
        let is_default =
            node.str("kind") == "missing" || graph.name(function).to_lowercase().contains("default");
        let diverges = ["panic!", "unreachable!", "todo!", "exit(", "return"]
            .iter()
            .any(|end| node.str("text").contains(end));
        if !node.flag("is_constant") || !graph.is_production(fallback) || !is_default || diverges {
            continue;
        }
        let name = snake_case(node.str("key"));
        let field = graph.out(fallback, E::REFERS_TO).next();
        let key = match field.and_then(|field| graph.sources(field, E::HAS_FIELD).next()) {
            _ if known_keys.contains(&name) => name,
            Some(owner) => format!("{}.{name}", graph.name(owner)),
            None => continue,
        };
        let value = spelled(node.str("text"), &constants);
        // A field that starts as `None` gets its default where it is read.
        let is_read_with_default =
            |field: At| graph.sources(field, E::REFERS_TO).any(|at| graph.kind(at) == "missing");
        if value != "None" || !field.is_some_and(is_read_with_default) {
            found.push(Resolution { value, ..Resolution::new("default", key, function, fallback) });
        }
    }
    found.sort();
    found
}

/// The value of each constant name that always stands for the same single literal.
fn constants<'a>(graph: &Graph<'a>) -> BTreeMap<&'a str, Option<String>> {
    let mut values = BTreeMap::new();
    for item in graph.own(L::ITEM).filter(|&item| matches!(graph.kind(item), "Const" | "Static")) {
        let literals: Vec<At> = graph.out(item, E::HAS_LITERAL).collect();
        let value = match literals[..] {
            [literal] if graph.kind(literal) == "number" => Some(graph[literal].str("text").to_owned()),
            [literal] => Some(format!("\"{}\"", graph[literal].str("text"))),
            _ => None,
        };
        let known = values.entry(graph.name(item)).or_insert_with(|| value.clone());
        if *known != value {
            *known = None;
        }
    }
    values
}

fn spelled(text: &str, constants: &BTreeMap<&str, Option<String>>) -> String {
    let mut text = text.trim_start_matches(['&', '*']);
    for wrapper in ["Some(", "String::from("] {
        text = text.strip_prefix(wrapper).and_then(|inner| inner.strip_suffix(')')).unwrap_or(text);
    }
    for conversion in [".to_string()", ".to_owned()", ".into()"] {
        text = text.strip_suffix(conversion).unwrap_or(text);
    }
    let is_path = text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | ':'));
    let constant =
        identifiers(text).last().filter(|_| is_path).and_then(|name| constants.get(name)?.as_deref());
    let text = constant.unwrap_or(text).replace('\'', "\"");
    let digits = text.trim_matches('"').replace('_', "");
    let number = digits
        .split(['u', 'i', 'f'])
        .next()
        .filter(|_| !digits.contains(' '))
        .and_then(|n| n.parse::<f64>().ok());
    let text = number.map_or(text, |number| number.to_string());
    if EMPTY.contains(&text.as_str()) { "default".to_owned() } else { text }
}
