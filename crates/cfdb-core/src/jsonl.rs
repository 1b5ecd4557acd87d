//! Facts as JSON lines: sorted keys, no spaces, one `\n` after each.

use std::io::{self, Write};

use serde::Deserialize;

use crate::{Edge, EdgeLabel, Facts, Id, Label, Node, Props};

#[derive(Debug, Clone, PartialEq)]
pub enum Fact {
    Node(Node),
    Edge(Edge),
}

/// Writes the nodes, then the edges, in the order that they have.
pub fn write(facts: &Facts, out: &mut impl Write) -> io::Result<()> {
    facts.nodes.iter().try_for_each(|node| write_node(node, out))?;
    facts.edges.iter().try_for_each(|edge| write_edge(edge, out))
}

pub fn write_node(node: &Node, out: &mut impl Write) -> io::Result<()> {
    out.write_all(br#"{"id":""#)?;
    out.write_all(&node.id.hex())?;
    out.write_all(br#"","kind":"node","label":"#)?;
    serde_json::to_writer(&mut *out, &node.label)?;
    out.write_all(br#","props":"#)?;
    serde_json::to_writer(&mut *out, &node.props)?;
    out.write_all(b"}\n")
}

pub fn write_edge(edge: &Edge, out: &mut impl Write) -> io::Result<()> {
    out.write_all(br#"{"dst":""#)?;
    out.write_all(&edge.dst.hex())?;
    out.write_all(br#"","kind":"edge","label":"#)?;
    serde_json::to_writer(&mut *out, &edge.label)?;
    out.write_all(br#","src":""#)?;
    out.write_all(&edge.src.hex())?;
    out.write_all(b"\"}\n")
}

/// Reads facts, skipping blank lines and a byte order mark.
///
/// # Errors
/// The 1-based number of the first bad line, and what is wrong with it.
pub fn read(text: &str) -> Result<Facts, (usize, String)> {
    let mut facts = Facts::default();
    for (number, line) in lines(text) {
        match parse_line(line).map_err(|message| (number, message))? {
            Fact::Node(node) => facts.nodes.push(node),
            Fact::Edge(edge) => facts.edges.push(edge),
        }
    }
    Ok(facts)
}

/// The lines that hold a fact, with their 1-based numbers.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.trim_start_matches('\u{feff}').lines()).filter(|(_, line)| !line.trim().is_empty())
}

pub fn parse_line(line: &str) -> Result<Fact, String> {
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Kind {
        Node,
        Edge,
    }

    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Line {
        kind: Kind,
        label: Label,
        id: Option<Id>,
        src: Option<Id>,
        dst: Option<Id>,
        #[serde(default)]
        props: Props,
    }

    let Line { kind, label, id, src, dst, props } = serde_json::from_str(line).map_err(|error| {
        // serde_json counts lines within its input, which is always line 1 here.
        error.to_string().replace(" at line 1 column ", " at column ")
    })?;
    match (kind, id, src, dst) {
        (Kind::Node, Some(id), None, None) => Ok(Fact::Node(Node { id, label, props })),
        (Kind::Node, ..) => Err("a node needs `id`, and has no `src` or `dst`".to_owned()),
        (Kind::Edge, None, Some(src), Some(dst)) if props.is_empty() => {
            Ok(Fact::Edge(Edge { label: EdgeLabel(label.0), src, dst }))
        }
        (Kind::Edge, ..) => Err("an edge needs `src` and `dst`, and has no `id` or `props`".to_owned()),
    }
}
