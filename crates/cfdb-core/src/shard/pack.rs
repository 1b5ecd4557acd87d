//! Sorts one file's facts into layers, and packs each.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Cell, Column, EdgeTable, NodeTable, Shard};
use crate::facts::split_off_patches;
use crate::props::Slots;
use crate::{Edge, EdgeLabel, Facts, Id, Label, Layer, Node, PropValue, key, schema};

/// As [`Facts::into_layers`], where an edge may end at a node of another file.
pub(super) fn into_layers(mut facts: Facts) -> Result<BTreeMap<Layer, Facts>, String> {
    facts.merge_patches();
    let label_of =
        |id: Id| facts.nodes.binary_search_by_key(&id, |it| it.id).ok().map(|at| facts.nodes[at].label);
    let mut layers = BTreeMap::<Layer, Facts>::new();
    let mut by_label = BTreeMap::<EdgeLabel, Vec<Edge>>::new();
    facts.edges.iter().for_each(|edge| by_label.entry(edge.label).or_default().push(*edge));
    for (label, mut edges) in by_label {
        edges.sort_by_key(|edge| (edge.src, edge.dst));
        edges.dedup_by_key(|edge| (edge.src, edge.dst));
        let pairs = &schema::table().edge(label).ok_or_else(|| format!("unknown edge {label}"))?.pairs;
        if pairs.iter().all(|pair| pair.layer == pairs[0].layer) {
            layers.entry(pairs[0].layer).or_default().edges.extend(edges);
            continue;
        }
        for edge in edges {
            let layer = layer_of(pairs, label_of(edge.src), label_of(edge.dst));
            let layer = layer
                .ok_or_else(|| format!("{label} from {} lacks its start, or cannot end there", edge.src))?;
            layers.entry(layer).or_default().edges.push(edge);
        }
    }
    for mut node in facts.nodes {
        let (own, patches) = split_off_patches(&mut node)?;
        for (layer, part) in patches.into_iter().chain([(own, node)]) {
            layers.entry(layer).or_default().nodes.push(part);
        }
    }
    Ok(layers)
}

/// Whether two values are one in memory, as empty ones and the paths of a file's nodes mostly are.
fn is_shared(a: &PropValue, b: &PropValue) -> bool {
    std::ptr::eq(a, b) || matches!((a, b), (PropValue::Str(a), PropValue::Str(b)) if Arc::ptr_eq(a, b))
}

/// An end in another file is a node of the base layer, where the edge allows that.
fn layer_of(pairs: &[schema::Pair], from: Option<Label>, to: Option<Label>) -> Option<Layer> {
    let is_base = |label| schema::table().node(label).is_some_and(|node| node.layer == Layer::Base);
    let fits = |known: Option<Label>, label| known.map_or_else(|| is_base(label), |known| known == label);
    let fitting = pairs.iter().filter(|pair| fits(from, pair.from) && fits(to, pair.to));
    let layers: BTreeSet<Layer> = fitting.map(|pair| pair.layer).collect();
    layers.first().copied().filter(|_| layers.len() == 1)
}

impl Shard {
    /// For facts whose nodes are sorted by id and distinct, and whose edges are sorted.
    pub(super) fn pack(facts: &Facts) -> Result<Self, String> {
        let mut packer = Packer { starts: vec![0, 0], lists: vec![0], ..Packer::default() };
        packer.id_numbers.reserve(facts.nodes.len() * 2);
        let mut tables = BTreeMap::<(Label, Slots), Vec<&Node>>::new();
        for node in &facts.nodes {
            let slots =
                node.props.slots().map_err(|name| format!("{} has no attribute `{name}`", node.label))?;
            tables.entry((node.label, slots)).or_default().push(node);
        }
        for ((label, slots), nodes) in tables {
            packer.nodes(label, slots, &nodes)?;
        }
        facts.edges.chunk_by(|a, b| a.label == b.label).for_each(|edges| packer.edges(edges));
        let Packer { mut shard, starts, lists, .. } = packer;
        (shard.starts, shard.lists) = (shard.add_column(&starts), shard.add_column(&lists));
        Ok(shard)
    }

    fn add_column(&mut self, numbers: &[i64]) -> Column {
        let least = numbers.iter().copied().min().unwrap_or_default();
        let range = numbers.iter().map(|number| number.abs_diff(least)).max().unwrap_or_default();
        let width = match range {
            0 => 0,
            1..=0xff => 1,
            0x100..=0xffff => 2,
            0x1_0000..=0xffff_ffff => 4,
            _ => 8,
        };
        let column = Column { least, width, start: self.cells.len() };
        for number in numbers.iter().filter(|_| width > 0) {
            self.cells.extend_from_slice(&number.abs_diff(least).to_le_bytes()[..width.into()]);
        }
        column
    }
}

#[derive(Default)]
struct Packer<'a> {
    shard: Shard,
    starts: Vec<i64>,
    lists: Vec<i64>,
    string_numbers: FxHashMap<&'a str, i64>,
    id_numbers: FxHashMap<Id, i64>,
}

impl<'a> Packer<'a> {
    fn nodes(&mut self, label: Label, slots: Slots, nodes: &[&'a Node]) -> Result<(), String> {
        let first = self.id_numbers.len();
        nodes.iter().for_each(|node| _ = self.id(node.id));
        let (mut columns, mut numbers) = (Vec::new(), Vec::with_capacity(nodes.len()));
        for slot in slots.each() {
            let mut last = nodes[0].props.value_at(slot);
            let (kind, mut number) = self.cell(last);
            numbers.clear();
            for node in nodes {
                let (value, mut own_kind) = (node.props.value_at(slot), kind);
                if !is_shared(value, std::mem::replace(&mut last, value)) {
                    (own_kind, number) = self.cell(value);
                }
                if own_kind != kind {
                    return Err(format!("{label}.{} has values of two types", key::ALL[slot].0));
                }
                numbers.push(number);
            }
            columns.push((kind, self.shard.add_column(&numbers)));
        }
        self.shard.nodes.push(NodeTable { label, first, len: nodes.len(), slots, columns });
        Ok(())
    }

    fn edges(&mut self, edges: &[Edge]) {
        let (sources, targets): (Vec<i64>, Vec<i64>) =
            edges.iter().map(|edge| (self.id(edge.src), self.id(edge.dst))).unzip();
        let (sources, targets) = (self.shard.add_column(&sources), self.shard.add_column(&targets));
        self.shard.edges.push(EdgeTable { label: edges[0].label, len: edges.len(), sources, targets });
    }

    fn cell(&mut self, value: &'a PropValue) -> (Cell, i64) {
        match value {
            PropValue::Str(text) => (Cell::Text, self.string(text)),
            PropValue::Int(number) => (Cell::Int, *number),
            PropValue::Float(number) => (Cell::Float, number.to_bits().cast_signed()),
            PropValue::Bool(flag) => (Cell::Flag, i64::from(*flag)),
            PropValue::List(list) if list.is_empty() => (Cell::List, 0),
            PropValue::List(list) => {
                let start = self.lists.len() as i64;
                self.lists.push(list.len() as i64);
                for text in list.iter() {
                    let number = self.string(text);
                    self.lists.push(number);
                }
                (Cell::List, start)
            }
        }
    }

    fn string(&mut self, text: &'a str) -> i64 {
        if text.is_empty() {
            return 0;
        }
        *self.string_numbers.entry(text).or_insert_with(|| {
            self.shard.text.push_str(text);
            self.starts.push(self.shard.text.len() as i64);
            self.starts.len() as i64 - 2
        })
    }

    fn id(&mut self, id: Id) -> i64 {
        let next = self.id_numbers.len() as i64;
        *self.id_numbers.entry(id).or_insert_with(|| {
            self.shard.ids.extend(id.to_bytes());
            next
        })
    }
}
