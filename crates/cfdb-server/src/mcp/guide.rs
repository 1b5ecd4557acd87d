//! The `schema` tool's text: enough to write correct Cypher from, in as few words as will do.

use std::collections::BTreeSet;

use cfdb::schema::{self, Attribute, EdgeType, NodeType, Type};
use cfdb::{CatalogEntry, Error, ErrorKind, Parameter, Result, suggest};
use serde_json::Value;

/// The conventions, the dialect's traps, and examples. Tests run each example.
const GUIDE: &str = include_str!("guide.md");

/// Finds the workspace's own names for the examples: the most used of each kind, and a qname of each language.
pub(super) const SAMPLES: &str = include_str!("samples.cypher");

/// Each mark in the guide, with the name that stands there if the workspace has none of its kind.
const MARKS: [(&str, &str); 4] =
    [("function", "pay"), ("interface", "Gateway"), ("type", "Money"), ("qname", "shop.cart.add")];

/// Whatever sits in code has all of these, so `@` stands for them.
const IN_CODE: [&str; 5] = ["file", "line", "col", "crate", "is_test"];

/// `samples` are the rows of [`SAMPLES`].
pub(super) fn overview(catalog: &[CatalogEntry], samples: &Value) -> String {
    let guide = MARKS.iter().fold(GUIDE.to_owned(), |guide, (mark, fallback)| {
        let own = samples.as_array().into_iter().flatten().filter(|row| row["mark"] == *mark);
        let own = join(own.filter_map(|row| Some(row["name"].as_str()?.to_owned())), "`, `");
        guide.replace(&format!("<{mark}>"), if own.is_empty() { fallback } else { &own })
    });
    let table = schema::table();
    let nodes = join(table.nodes.iter().map(node_line), "\n");
    let edges = join(table.edges.iter().map(edge_line), "\n");
    let queries = join(catalog.iter().map(signature), " ");
    format!(
        "# Nodes\nAll have id and project. @ = {}. Strings, but #number, ?bool, []list; is_* and has_* are bool.\n{nodes}\n\n\
         # Edges\n{edges}\n\n{guide}\n# Catalog, for `run` (required params)\n{queries}\n",
        IN_CODE.join(" ")
    )
}

/// All that is known of a label, an edge or a catalog query.
pub(super) fn topic(name: &str, catalog: &[CatalogEntry]) -> Result<String> {
    let table = schema::table();
    let name = name.trim().trim_start_matches(':');
    if let Some(node) = table.nodes.iter().find(|node| node.label.as_str() == name) {
        let attributes = node.attributes.iter().map(|a| format!("{}: {}", attribute(a), a.doc));
        let touches =
            |edge: &&EdgeType| edge.pairs.iter().any(|p| p.from == node.label || p.to == node.label);
        let edges = table.edges.iter().filter(touches).map(edge_line);
        return Ok(format!("{name}: {}\n{}\n\n{}", node.doc, join(attributes, "\n"), join(edges, "\n")));
    }
    if let Some(edge) = table.edges.iter().find(|edge| edge.label.as_str() == name) {
        return Ok(format!("{}\n{}", edge_line(edge), edge.doc));
    }
    if let Some(query) = catalog.iter().find(|query| query.name == name) {
        return Ok(query.cypher.clone());
    }
    if name == "catalog" {
        return Ok(join(
            catalog.iter().map(|query| format!("{}: {}", signature(query), query.summary)),
            "\n",
        ));
    }
    let labels = table.nodes.iter().map(|node| node.label.as_str());
    let edges = table.edges.iter().map(|edge| edge.label.as_str());
    let known = labels.chain(edges).chain(catalog.iter().map(|query| query.name.as_str()));
    Err(Error::new(ErrorKind::NotFound, format!("`{name}` is no label, edge or catalog query"))
        .with_hint(suggest::did_you_mean(name, known)))
}

fn node_line(node: &NodeType) -> String {
    let is_in_code = IN_CODE.iter().all(|name| node.attribute(name).is_some());
    let own =
        node.attributes.iter().filter(|a| a.name != "project" && !(is_in_code && IN_CODE.contains(&a.name)));
    format!("{}{}: {}", node.label, if is_in_code { "@" } else { "" }, join(own.map(attribute), " "))
}

fn attribute(Attribute { name, ty, values, .. }: &Attribute) -> String {
    match ty {
        Type::String if !values.is_empty() => format!("{name}={}", values.join("|")),
        Type::Bool if !name.starts_with("is_") && !name.starts_with("has_") => format!("{name}?"),
        Type::Int | Type::Float => format!("{name}#"),
        Type::StringList => format!("{name}[]"),
        Type::String | Type::Bool => (*name).to_owned(),
    }
}

/// `CALLS Item|CallSite>Item`: the labels that lead to the same targets stand together.
fn edge_line(edge: &EdgeType) -> String {
    let targets = |from| join(edge.pairs.iter().filter(|p| p.from == from).map(|p| p.to.to_string()), "|");
    let mut groups: Vec<(BTreeSet<&str>, String)> = Vec::new();
    for pair in &edge.pairs {
        let to = targets(pair.from);
        match groups.iter_mut().find(|group| group.1 == to) {
            Some((from, _)) => drop(from.insert(pair.from.as_str())),
            None => groups.push(([pair.from.as_str()].into(), to)),
        }
    }
    let groups =
        groups.iter().map(|(from, to)| format!("{}>{to}", join(from.iter().map(|l| (*l).to_owned()), "|")));
    format!("{} {}", edge.label, join(groups, ", "))
}

fn signature(query: &CatalogEntry) -> String {
    let required = query.params.iter().filter(|param| param.default.is_none());
    match join(required.map(|Parameter { name, .. }| name.clone()), ",") {
        names if names.is_empty() => query.name.clone(),
        names => format!("{}({names})", query.name),
    }
}

fn join(parts: impl Iterator<Item = String>, separator: &str) -> String {
    parts.collect::<Vec<_>>().join(separator)
}
