//! Facts from an outside extractor, or from `dump`, checked line by line.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use cfdb_core::jsonl::{self, Fact};
use cfdb_core::schema::{self, Type};
use cfdb_core::{
    Edge, EdgeLabel, Error, ErrorKind, Facts, Id, Label, Layer, Node, Place, PropValue, Result, key, suggest,
};

use crate::report::text;
use crate::workspace::languages;

/// An error shows the first fault in full, and lists this many more.
const LISTED: usize = 10;

/// Stands in `unbound` for a use that does not give it, until the edges are known.
const UNSAID: &str = "?";

/// Reads the files as one graph. An attribute that a node leaves out gets its empty value.
pub(crate) fn read(paths: &[Utf8PathBuf]) -> Result<Facts> {
    let texts: Vec<String> = paths.iter().map(|path| text::read(path)).collect::<Result<_>>()?;
    let mut facts = Facts::default();
    let mut faults = Vec::new();
    let mut declared = BTreeMap::<Id, (Label, (usize, usize))>::new();
    let mut edge_lines = Vec::new();
    for (file, text) in texts.iter().enumerate() {
        for (line, json) in jsonl::lines(text) {
            let accepted = jsonl::parse_line(json).and_then(|fact| match fact {
                Fact::Edge(edge) => {
                    facts.edges.push(edge);
                    edge_lines.push((file, line));
                    Ok(())
                }
                // Two files may both mention an external item.
                Fact::Node(node) => match declared.insert(node.id, (node.label, (file, line))) {
                    Some((label, (other, at))) if other == file || label != node.label => {
                        Err(format!("{}:{at} has a node with the same id", paths[other]))
                    }
                    _ => completed(node).map(|node| facts.nodes.push(node)),
                },
            });
            faults.extend(accepted.err().map(|fault| ((file, line), fault)));
        }
    }
    // A node that did not parse would make each of its edges a fault too.
    if faults.is_empty() {
        let label = |id: Id| declared.get(&id).map(|(label, _)| *label);
        faults.extend(
            facts
                .edges
                .iter()
                .zip(edge_lines)
                .filter_map(|(edge, at)| Some((at, check_edge(edge, label).err()?))),
        );
    }

    let mut faults =
        faults.into_iter().map(|((file, line), fault)| (Place::new(paths[file].as_str(), line, 0), fault));
    if let Some((place, fault)) = faults.next() {
        let mut others: Vec<String> =
            faults.by_ref().take(LISTED).map(|(place, fault)| format!("also {place}: {fault}")).collect();
        others.extend(Some(faults.count()).filter(|more| *more > 0).map(|more| format!("and {more} more")));
        return Err(Error::new(ErrorKind::Config, fault).at(place).with_hint(others.join("\n")));
    }
    if facts.nodes.is_empty() {
        let names: Vec<&str> = paths.iter().map(|path| path.as_str()).collect();
        return Err(Error::new(ErrorKind::Config, format!("there are no facts in {}", names.join(", "))));
    }
    facts.merge_patches();
    mark_unbound(&mut facts);
    Ok(facts)
}

/// A use without an edge to its target is unbound, whatever its attributes say or leave out.
fn mark_unbound(facts: &mut Facts) {
    let targeting = [EdgeLabel::CALLS, EdgeLabel::REFERS_TO, EdgeLabel::IMPORTED_FROM];
    let bound: BTreeSet<Id> =
        facts.edges.iter().filter(|edge| targeting.contains(&edge.label)).map(|edge| edge.src).collect();
    for node in facts.nodes.iter_mut().filter(|node| node.get(key::UNBOUND) == UNSAID) {
        let is_member = node.get(key::KIND) == "method" || node.get(key::CONTEXT) == "property_access";
        let is_bound = bound.contains(&node.id) || node.get(key::IS_INDIRECT);
        node.put(
            key::UNBOUND,
            if is_bound {
                ""
            } else if is_member {
                "member"
            } else {
                "name"
            },
        );
        if node.label == Label::CALL_SITE {
            node.put(key::CALLEE_RESOLVED, bound.contains(&node.id));
        }
    }
}

fn completed(given: Node) -> Result<Node, String> {
    let table = schema::table();
    let Some(kind) = table.node(given.label) else {
        return table.check(given.label, "", &false.into()).map(|()| given);
    };
    let mut node = Node::new(given.label, given.id);
    if kind.attribute("unbound").is_some() {
        node.props.insert("unbound", UNSAID.into());
    } else if given.label == Label::GAP {
        node.put(key::IS_BLOCKING, given.get(key::KIND) != "generated_file");
    }
    for (name, value) in given.props.iter() {
        let attribute = kind.attribute(name);
        let value = match value {
            PropValue::Int(whole) if attribute.is_some_and(|a| a.ty == Type::Float) => {
                PropValue::Float(*whole as f64)
            }
            other => other.clone(),
        };
        table.check(given.label, name, &value)?;
        if attribute.is_some_and(|a| !a.layer.is_stored()) {
            return Err(format!("{}.{name} is added when a query runs, and cannot be stored", given.label));
        }
        node.props.insert(name, value);
    }
    if kind.layer.is_stored() {
        languages::complete(&mut node, |name| given.props.get(name).is_some());
        Ok(node)
    } else {
        Err(format!("a {} is added when a query runs, and cannot be stored", given.label))
    }
}

fn check_edge(edge: &Edge, label_of: impl Fn(Id) -> Option<Label>) -> Result<(), String> {
    let table = schema::table();
    let kind = table.edge(edge.label).ok_or_else(|| {
        let near =
            suggest::did_you_mean(edge.label.as_str(), table.edges.iter().map(|known| known.label.as_str()));
        format!("unknown edge `{}` {near}", edge.label).trim_end().to_owned()
    })?;
    let from = label_of(edge.src).ok_or("no node has the id in `src`")?;
    let to = label_of(edge.dst).ok_or("no node has the id in `dst`")?;
    if table.pair(edge.label, from, to).is_some_and(|pair| pair.layer != Layer::Change) {
        return Ok(());
    }
    let pairs: Vec<String> = kind.pairs.iter().map(|pair| format!("{} to {}", pair.from, pair.to)).collect();
    Err(format!("{} cannot go from {from} to {to}, only from {}", edge.label, pairs.join(", ")))
}
