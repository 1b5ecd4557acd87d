//! The nodes, edges and paths in rows, for Graphviz and Mermaid.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use cfdb::{Error, ErrorKind, Result, Row, Table};
use serde_json::Value;

use super::printable;

/// Nodes are numbered as the rows first mention them.
#[derive(Default)]
pub(super) struct Graph<'a> {
    numbers: BTreeMap<&'a str, usize>,
    /// Each node's name and kind.
    captions: Vec<[String; 2]>,
    edges: BTreeSet<(usize, usize, &'a str)>,
}

impl<'a> Graph<'a> {
    /// Rows that hold nothing to draw are an error: an empty drawing would look like no rows.
    pub fn of(table: &'a Table) -> Result<Self> {
        let mut graph = Self::default();
        table.rows.iter().flat_map(Row::values).for_each(|value| graph.add(value));
        if graph.captions.is_empty() && !table.rows.is_empty() {
            return Err(Error::new(ErrorKind::Usage, "the rows hold no node, edge or path to draw")
                .with_hint(
                    "return whole ones, as in `MATCH p = (:Crate)-[:DEPENDS_ON]->(:Crate) RETURN p`",
                ));
        }
        Ok(graph)
    }

    pub fn dot(&self) -> String {
        // Graphviz reads entities in a label, too.
        let quote = |text: &str| text.replace('\\', r"\\").replace('"', r#"\""#).replace('&', "&amp;");
        let mut text = "digraph cfdb {\n  rankdir=LR;\n  node [shape=box, style=rounded];\n".to_owned();
        for (number, [name, kind]) in self.captions.iter().enumerate() {
            let _ = writeln!(text, r#"  n{number} [label="{}\n{}"];"#, quote(name), quote(kind));
        }
        for (src, dst, label) in &self.edges {
            let _ = writeln!(text, r#"  n{src} -> n{dst} [label="{}"];"#, quote(&printable(label)));
        }
        text + "}\n"
    }

    pub fn mermaid(&self) -> String {
        // A label is HTML and Markdown at once, so most punctuation is written as an entity.
        let quote = |text: &str| -> String {
            let is_plain = |at: usize, c: char| match c {
                '_' => text[..at].ends_with(char::is_alphanumeric),
                _ => c.is_alphanumeric() || " :./-,".contains(c),
            };
            let spell = |(at, c)| if is_plain(at, c) { c.to_string() } else { format!("#{};", u32::from(c)) };
            text.char_indices().map(spell).collect()
        };
        let mut text = "flowchart LR\n".to_owned();
        for (number, [name, kind]) in self.captions.iter().enumerate() {
            let _ = writeln!(text, r#"  n{number}["{}<br>{}"]"#, quote(name), quote(kind));
        }
        for (src, dst, label) in &self.edges {
            let _ = writeln!(text, "  n{src} -->|{}| n{dst}", quote(label));
        }
        text
    }

    fn add(&mut self, value: &'a Value) {
        let text = |name: &str| value.get(name).and_then(Value::as_str).filter(|text| !text.is_empty());
        match (text("label"), text("id"), text("src").zip(text("dst"))) {
            (Some(label), Some(id), _) => {
                let name = ["qname", "name", "path", "callee_path", "text"].into_iter().find_map(text);
                let kind = text("kind").filter(|_| label == "Item").unwrap_or(label);
                let number = self.number(id);
                self.captions[number] = [name.map_or_else(|| short(id), printable), printable(kind)];
            }
            (Some(label), None, Some((src, dst))) => {
                let edge = (self.number(src), self.number(dst), label);
                self.edges.insert(edge);
            }
            _ => {
                let fields = value.as_object().into_iter().flat_map(Row::values);
                value.as_array().into_iter().flatten().chain(fields).for_each(|inner| self.add(inner));
            }
        }
    }

    /// An edge may be returned without its ends, which are then known only by their ids.
    fn number(&mut self, id: &'a str) -> usize {
        *self.numbers.entry(id).or_insert_with(|| {
            self.captions.push([short(id), "not returned".to_owned()]);
            self.captions.len() - 1
        })
    }
}

fn short(id: &str) -> String {
    printable(&id.chars().take(8).collect::<String>())
}
