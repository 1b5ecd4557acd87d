//! Facts in a compact form for the cache, with each string and id stored once.

use std::hash::Hash;
use std::sync::Arc;

use cfdb_core::{Edge, EdgeLabel, Facts, Id, Label, Node, PropValue, schema};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) struct Packed {
    words: Vec<Arc<str>>,
    ids: Vec<Id>,
    nodes: Vec<PackedNode>,
    /// The label, the source and the target.
    edges: Vec<[u32; 3]>,
}

#[derive(Serialize, Deserialize)]
struct PackedNode {
    label: u32,
    id: u32,
    is_patch: bool,
    /// By name; of a whole node, only those that are not empty.
    props: Vec<(u32, Value)>,
}

#[derive(Serialize, Deserialize)]
enum Value {
    Word(u32),
    Int(i64),
    Float(f64),
    Bool(bool),
    List(Vec<String>),
}

/// Numbers values in the order in which they are first seen.
struct Table<T> {
    values: Vec<T>,
    numbers: FxHashMap<T, u32>,
}

impl Packed {
    pub fn new<'a>(nodes: impl IntoIterator<Item = &'a Node>, edges: &[Edge]) -> Self {
        let (mut words, mut ids) = (Table::<&str>::new(), Table::<Id>::new());
        let mut pack = |node: &'a Node| {
            // Only a whole node has one of these. Any other is stored with its empty values too.
            let is_patch = node.props.get("crate").is_none() && node.props.get("name").is_none();
            let props = node.props.iter().filter_map(|(name, value)| {
                let value = match value {
                    PropValue::Str(text) if is_patch || !text.is_empty() => Value::Word(words.number(text)),
                    PropValue::Int(number) if is_patch || *number != 0 => Value::Int(*number),
                    PropValue::Bool(flag) if is_patch || *flag => Value::Bool(*flag),
                    PropValue::List(list) if is_patch || !list.is_empty() => Value::List(list.to_vec()),
                    PropValue::Float(number) => Value::Float(*number),
                    _ => return None,
                };
                Some((words.number(name), value))
            });
            PackedNode {
                props: props.collect(),
                label: words.number(node.label.as_str()),
                id: ids.number(node.id),
                is_patch,
            }
        };
        let nodes = nodes.into_iter().map(&mut pack).collect();
        let edges = edges
            .iter()
            .map(|edge| [words.number(edge.label.as_str()), ids.number(edge.src), ids.number(edge.dst)])
            .collect();
        Self { words: words.values.into_iter().map(Arc::from).collect(), ids: ids.values, nodes, edges }
    }

    /// `None` if it does not fit the schema table.
    pub fn unpack(self) -> Option<Facts> {
        let (word, id) =
            (|at: u32| self.words.get(at as usize), |at: u32| self.ids.get(at as usize).copied());
        let mut facts = Facts {
            nodes: Vec::with_capacity(self.nodes.len()),
            edges: Vec::with_capacity(self.edges.len()),
        };
        let (mut labels, mut edge_labels, mut names) =
            (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
        for packed in self.nodes {
            let label = word(packed.label)?;
            let label = *labels.entry(packed.label).or_insert_with(|| Label::new(label));
            let mut node = if packed.is_patch {
                Node::patch(label, id(packed.id)?)
            } else {
                Node::new(label, id(packed.id)?)
            };
            for (name, value) in packed.props {
                let declared = || Some(schema::table().node(label)?.attribute(word(name)?)?.name);
                let value = match value {
                    Value::Word(at) => word(at)?.into(),
                    Value::Int(number) => number.into(),
                    Value::Float(number) => number.into(),
                    Value::Bool(flag) => flag.into(),
                    Value::List(list) => list.into(),
                };
                node.props.insert((*names.entry(name).or_insert_with(declared))?, value);
            }
            facts.nodes.push(node);
        }
        for [label, src, dst] in self.edges {
            let text = word(label)?;
            facts.link(id(src)?, *edge_labels.entry(label).or_insert_with(|| EdgeLabel::new(text)), id(dst)?);
        }
        Some(facts)
    }
}

impl<T: Copy + Eq + Hash> Table<T> {
    fn new() -> Self {
        Self { values: Vec::new(), numbers: FxHashMap::default() }
    }

    fn number(&mut self, value: T) -> u32 {
        *self.numbers.entry(value).or_insert_with(|| {
            self.values.push(value);
            self.values.len() as u32 - 1
        })
    }
}
