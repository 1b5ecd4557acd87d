//! The constant defaults of inputs and fields, spelled so that equal values compare equal.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{EdgeLabel as E, Label as L, key};

use super::Values;
use super::resolutions::{Resolution, core_type};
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

/// A shorter name, such as `path` or `n`, is given to unrelated values.
const MIN_DISTINCTIVE_NAME: usize = 6;
/// So are these, which any function may call its bag of settings.
const COMMON_NAMES: &[&str] = &["options", "params", "config", "settings", "context"];

/// Two values of one name need have nothing in common. So a default goes by its name alone only if
/// it is for one of the `inputs`, one of the `lookups`, or an optional parameter with a distinctive
/// name. Any other counts if it is a field's.
pub(super) fn find(graph: &Graph, values: &Values, inputs: &[At], lookups: &[Resolution]) -> Vec<Resolution> {
    let carriers = values.carriers(inputs);
    let typed_name =
        |at: At| (snake_case(graph.name(at)), core_type(graph.node(at).get(key::TYPE_NORMALIZED)));
    let typed_inputs: BTreeSet<(String, &str)> = inputs.iter().map(|&input| typed_name(input)).collect();
    let input_names: BTreeSet<&str> = typed_inputs.iter().map(|(name, _)| name.as_str()).collect();
    let looked_up: BTreeSet<(At, &str)> =
        lookups.iter().map(|found| (found.function, found.key.as_str())).collect();
    let is_input = |function: At, field: Option<At>, name: &str| match field {
        Some(field) => {
            (carriers[field] && input_names.contains(name)) || typed_inputs.contains(&typed_name(field))
        }
        None => {
            let is_named = |&at: &At| snake_case(graph.name(at)) == name;
            let is_optional = |param: At| graph[param].get(key::MAY_BE_ABSENT);
            let mut bindings = graph.out(function, E::HAS_BINDING).filter(is_named);
            looked_up.contains(&(function, name))
                || (input_names.contains(name) && bindings.any(|binding| carriers[binding]))
                || (name.len() >= MIN_DISTINCTIVE_NAME
                    && !COMMON_NAMES.contains(&name)
                    && graph.params(function).filter(is_named).any(is_optional))
        }
    };
    let constants = constants(graph);
    let mut found = Vec::new();
    for (function, fallback) in graph.pairs(E::HAS_FALLBACK) {
        let node = &graph[fallback];
        // Other constructors, such as `strict()`, exist in order to differ from the default.
        let is_default =
            node.get(key::KIND) == "missing" || graph.name(function).to_lowercase().contains("default");
        let diverges = ["panic!", "unreachable!", "todo!", "exit(", "return"]
            .iter()
            .any(|end| node.get(key::TEXT).contains(end));
        if !node.get(key::IS_CONSTANT) || !graph.is_production(fallback) || !is_default || diverges {
            continue;
        }
        let name = snake_case(node.get(key::KEY));
        let field = graph.out(fallback, E::REFERS_TO).next();
        if node.get(key::KIND) == "missing" && field.is_some_and(|field| !may_be_missing(graph, field)) {
            continue;
        }
        let key = match field.and_then(|field| graph.sources(field, E::HAS_FIELD).next()) {
            _ if is_input(function, field, &name) => name,
            // Each component has a `Props` of its own.
            Some(owner) if graph[owner].get(key::IS_STRUCTURAL) && !graph[owner].get(key::IS_EXPORTED) => {
                format!("{}.{name}", graph.qname(owner))
            }
            Some(owner) => format!("{}.{name}", graph.name(owner)),
            None => continue,
        };
        let value = spelled(node.get(key::TEXT), &constants);
        let value = by_definition(graph, function, fallback, value);
        if value == "default"
            && (is_mapped(graph, function, fallback) || is_copied(graph, function, fallback))
        {
            continue;
        }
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

/// Otherwise the default is for something that is worked out from the field, such as a path's parent.
fn may_be_missing(graph: &Graph, field: At) -> bool {
    let ty = graph[field].get(key::TYPE_NORMALIZED);
    ty.is_empty()
        || identifiers(ty).any(|name| matches!(name, "Option" | "Optional" | "None" | "Result"))
        || graph.sources(field, E::HAS_FIELD).any(|owner| graph[owner].get(key::IS_STRUCTURAL))
}

/// After a `map`, an empty default is that of another type than the value's.
fn is_mapped(graph: &Graph, function: At, fallback: At) -> bool {
    let sites = graph
        .out(function, E::INVOKES_AT)
        .filter(|&site| graph[site].get(key::LINE) == graph[fallback].get(key::LINE));
    let unwraps = sites.filter(|&site| graph[site].get(key::CALLEE_NAME).starts_with("unwrap_or"));
    unwraps
        .flat_map(|site| graph.out(site, E::CHAINED_ON))
        .any(|earlier| graph[earlier].get(key::CALLEE_NAME) == "map")
}

/// In `shell: entry.shell.unwrap_or_default()`, the empty value only says in another type that there is none.
fn is_copied(graph: &Graph, function: At, fallback: At) -> bool {
    let (name, line) = (graph[fallback].get(key::KEY), graph[fallback].get(key::LINE));
    let is_field = |&binding: &At| graph.kind(binding) == "field" && graph.name(binding) == name;
    let mut hops =
        graph.out(function, E::HAS_BINDING).filter(is_field).flat_map(|it| graph.out(it, E::FLOWS_TO));
    hops.any(|hop| {
        graph.kind(hop) == "assignment"
            && (graph[hop].get(key::TARGET), graph[hop].get(key::LINE)) == (name, line)
            && graph.out(hop, E::FLOWS_TO).all(|next| graph[next].label != L::BINDING)
    })
}

/// Spells a default that starts with a function by that function's qname, and any other path without its modules.
fn by_definition(graph: &Graph, function: At, fallback: At, value: String) -> String {
    let (path, rest) = value.split_at(value.find('(').unwrap_or(value.len()));
    let is_named = |&site: &At| {
        graph[site].get(key::CALLEE_PATH) == path
            && graph[site].get(key::LINE) >= graph[fallback].get(key::LINE)
    };
    let sites = graph.out(function, E::INVOKES_AT).filter(is_named);
    let callee = sites.flat_map(|site| graph.out(site, E::CALLS)).map(|callee| graph.qname(callee)).min();
    match callee {
        // A function that is given to be called is as good as its call.
        Some(qname) => format!("{qname}{}", if rest.is_empty() { "()" } else { rest }),
        None if value.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | ':')) => {
            let names = Vec::from_iter(value.split("::"));
            let own = names.iter().position(|name| name.starts_with(char::is_uppercase));
            names[own.unwrap_or(0)..].join("::")
        }
        None => value,
    }
}

/// The value of each constant name that always stands for the same single literal.
fn constants<'a>(graph: &Graph<'a>) -> BTreeMap<&'a str, Option<String>> {
    let mut values = BTreeMap::new();
    for item in graph.own(L::ITEM).filter(|&item| matches!(graph.kind(item), "Const" | "Static")) {
        let literals: Vec<At> = graph.out(item, E::HAS_LITERAL).collect();
        let value = match literals[..] {
            [literal] if graph.kind(literal) == "number" => Some(graph[literal].get(key::TEXT).to_owned()),
            [literal] => Some(format!("\"{}\"", graph[literal].get(key::TEXT))),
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
