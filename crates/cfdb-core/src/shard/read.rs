//! Reads a shard in place. Its hash has been checked, so its numbers are trusted.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Cell, Column, NodeTable, Shard, Sieve};
use crate::key::{self, Flag, Int, Key, Text};
use crate::props::{Slots, slot_of};
use crate::{Edge, EdgeLabel, Facts, Id, Label, Node, PropValue, Props};

/// A node that is still packed.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    shard: &'a Shard,
    table: &'a NodeTable,
    at: usize,
}

/// Turns the rows of one shard into nodes, which share their equal strings.
pub struct Unpacker {
    wanted: Option<Slots>,
    strings: Vec<Option<Arc<str>>>,
    /// The cells of the row in hand that are not empty.
    filled: Vec<(usize, Cell, i64)>,
}

impl Shard {
    pub fn rows(&self, label: Label) -> impl Iterator<Item = Row<'_>> {
        self.nodes.iter().filter(move |table| table.label == label).flat_map(|table| self.rows_of(table))
    }

    /// Visits the rows whose attribute passes a test, which is tried once for each run of equal values.
    /// A row that lacks the attribute has the empty string.
    pub fn rows_where<'a>(
        &'a self,
        label: Label,
        key: Key<Text>,
        test: &dyn Fn(&str) -> bool,
        visit: &mut dyn FnMut(Row<'a>),
    ) {
        self.scan(label, key.slot(), Cell::Text, |number| test(self.string(number)), visit);
    }

    /// Visits the rows whose flag has this value. A row that lacks the flag has false.
    pub fn rows_flagged<'a>(
        &'a self,
        label: Label,
        key: Key<Flag>,
        value: bool,
        visit: &mut dyn FnMut(Row<'a>),
    ) {
        self.scan(label, key.slot(), Cell::Flag, |number| (number != 0) == value, visit);
    }

    pub fn edges(&self, label: EdgeLabel) -> impl Iterator<Item = Edge> {
        self.edges.iter().filter(move |table| table.label == label).flat_map(move |table| {
            let end = |column, at| self.id(self.number(column, at) as usize);
            (0..table.len).map(move |at| Edge {
                label,
                src: end(table.sources, at),
                dst: end(table.targets, at),
            })
        })
    }

    /// Adds the edges whose ends are among the ids given.
    pub fn edges_among(
        &self,
        label: EdgeLabel,
        from: Option<&Sieve<'_>>,
        to: Option<&Sieve<'_>>,
        found: &mut Vec<Edge>,
    ) {
        let count = |ids: Option<&Sieve<'_>>| ids.map_or(usize::MAX, Sieve::count);
        let has = |ids: Option<&Sieve<'_>>, id| ids.is_none_or(|ids| ids.has(id));
        for table in self.edges.iter().filter(|table| table.label == label) {
            let (rarer, column) =
                if count(from) < count(to) { (from, table.sources) } else { (to, table.targets) };
            self.each_number(column, table.len, |at, number| {
                if has(rarer, self.id(number as usize)) {
                    let [src, dst] =
                        [table.sources, table.targets].map(|it| self.id(self.number(it, at) as usize));
                    found.extend((has(from, src) && has(to, dst)).then_some(Edge { label, src, dst }));
                }
            });
        }
    }

    /// Adds the nodes of a label whose ids are among those given, with these attributes; `None` for all.
    pub fn nodes_among(
        &self,
        label: Label,
        among: Option<&Sieve<'_>>,
        attributes: Option<&BTreeSet<String>>,
        found: &mut Vec<Node>,
    ) {
        let mut unpacker = None;
        for table in self.nodes.iter().filter(|table| table.label == label) {
            for row in self.rows_of(table).filter(|row| among.is_none_or(|ids| ids.has(row.id()))) {
                found.push(unpacker.get_or_insert_with(|| Unpacker::new(attributes)).node(row));
            }
        }
    }

    pub(super) fn each_edge(&self, label: EdgeLabel, mut visit: impl FnMut(Id, Id)) {
        for table in self.edges.iter().filter(|table| table.label == label) {
            self.each_number(table.sources, table.len, |at, source| {
                visit(self.id(source as usize), self.id(self.number(table.targets, at) as usize));
            });
        }
    }

    /// A label may come more than once.
    pub fn node_counts(&self) -> impl Iterator<Item = (Label, usize)> {
        self.nodes.iter().map(|table| (table.label, table.len))
    }

    pub fn edge_counts(&self) -> impl Iterator<Item = (EdgeLabel, usize)> {
        self.edges.iter().map(|table| (table.label, table.len))
    }

    /// The ids of its nodes, and of the ends of its edges.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        self.ids.as_chunks().0.iter().copied().map(Id::from_bytes)
    }

    /// False only if no string in it is this one.
    pub fn may_hold(&self, text: &str) -> bool {
        self.text.contains(text)
    }

    pub fn unpack(&self) -> Facts {
        let mut unpacker = Unpacker::new(None);
        let rows = self.nodes.iter().flat_map(|table| self.rows_of(table));
        Facts {
            nodes: rows.map(|row| unpacker.node(row)).collect(),
            edges: self.edges.iter().flat_map(|table| self.edges(table.label)).collect(),
        }
    }

    fn scan<'a>(
        &'a self,
        label: Label,
        slot: usize,
        kind: Cell,
        test: impl Fn(i64) -> bool,
        visit: &mut dyn FnMut(Row<'a>),
    ) {
        for table in self.nodes.iter().filter(|table| table.label == label) {
            let column = table.column(slot, kind).unwrap_or_default();
            let mut last = (column.least, test(column.least));
            if column.width == 0 && !last.1 {
                continue;
            }
            self.each_number(column, table.len, |at, number| {
                if number != last.0 {
                    last = (number, test(number));
                }
                if last.1 {
                    visit(Row { shard: self, table, at });
                }
            });
        }
    }

    fn rows_of<'a>(&'a self, table: &'a NodeTable) -> impl Iterator<Item = Row<'a>> {
        (0..table.len).map(move |at| Row { shard: self, table, at })
    }

    #[inline]
    fn id(&self, number: usize) -> Id {
        Id::from_bytes(self.ids.as_chunks().0[number])
    }

    #[inline(always)]
    fn number(&self, column: Column, at: usize) -> i64 {
        let cells = &self.cells[column.start..];
        column.least.wrapping_add_unsigned(match column.width {
            0 => 0,
            1 => cells[at].into(),
            2 => u16::from_le_bytes(cells.as_chunks().0[at]).into(),
            4 => u32::from_le_bytes(cells.as_chunks().0[at]).into(),
            _ => u64::from_le_bytes(cells.as_chunks().0[at]),
        })
    }

    /// Visits the first `len` numbers of a column, each with its position. The common widths get loops of their own.
    #[inline(always)]
    fn each_number(&self, column: Column, len: usize, mut visit: impl FnMut(usize, i64)) {
        let cells = &self.cells[column.start..];
        let number = |distance: u16| column.least.wrapping_add(distance.into());
        match column.width {
            1 => cells[..len].iter().enumerate().for_each(|(at, &cell)| visit(at, number(cell.into()))),
            2 => (cells.as_chunks().0[..len].iter().enumerate())
                .for_each(|(at, &cell)| visit(at, number(u16::from_le_bytes(cell)))),
            _ => (0..len).for_each(|at| visit(at, self.number(column, at))),
        }
    }

    #[inline]
    fn string(&self, number: i64) -> &str {
        let start = |at: usize| self.number(self.starts, at) as usize;
        &self.text[start(number as usize)..start(number as usize + 1)]
    }

    fn list(&self, start: i64) -> Vec<String> {
        let item = |at: i64| self.number(self.lists, (start + at) as usize);
        (1..=item(0)).map(|at| self.string(item(at)).to_owned()).collect()
    }
}

impl<'a> Row<'a> {
    #[inline]
    pub fn id(&self) -> Id {
        self.shard.id(self.table.first + self.at)
    }

    /// `None` if the row lacks the attribute, as a patch may.
    #[inline]
    pub fn text(&self, key: Key<Text>) -> Option<&'a str> {
        self.cell(key.slot(), Cell::Text).map(|number| self.shard.string(number))
    }

    #[inline]
    pub fn flag(&self, key: Key<Flag>) -> Option<bool> {
        self.cell(key.slot(), Cell::Flag).map(|number| number != 0)
    }

    #[inline]
    pub fn int(&self, key: Key<Int>) -> Option<i64> {
        self.cell(key.slot(), Cell::Int)
    }

    #[inline]
    fn cell(&self, slot: usize, kind: Cell) -> Option<i64> {
        self.table.column(slot, kind).map(|column| self.shard.number(column, self.at))
    }
}

impl NodeTable {
    #[inline]
    fn column(&self, slot: usize, kind: Cell) -> Option<Column> {
        let (own_kind, column) = self.slots.has(slot).then(|| self.columns[self.slots.rank(slot)])?;
        (own_kind == kind).then_some(column)
    }
}

impl Unpacker {
    /// The nodes get these attributes; `None` for all.
    pub fn new(attributes: Option<&BTreeSet<String>>) -> Self {
        let wanted = attributes.map(|names| names.iter().filter_map(|name| slot_of(name)).collect());
        Self { wanted, strings: Vec::new(), filled: Vec::new() }
    }

    pub fn node(&mut self, row: Row<'_>) -> Node {
        let Row { shard, table, at } = row;
        let (mut present, mut filled) = (Slots::default(), std::mem::take(&mut self.filled));
        for (slot, &(kind, column)) in table.slots.each().zip(&table.columns) {
            if self.wanted.is_none_or(|wanted| wanted.has(slot)) {
                present.set(slot, true);
                let number = shard.number(column, at);
                if number != 0 || kind.value_type() != key::ALL[slot].1 {
                    filled.push((slot, kind, number));
                }
            }
        }
        let values = filled.drain(..).map(|(slot, kind, number)| {
            let value = match kind {
                Cell::Text => PropValue::Str(self.string(shard, number)),
                Cell::Int => PropValue::Int(number),
                Cell::Flag => PropValue::Bool(number != 0),
                Cell::Float => PropValue::Float(f64::from_bits(number.cast_unsigned())),
                Cell::List => shard.list(number).into(),
            };
            (slot, value)
        });
        let props = Props::from_slots(present, values);
        self.filled = filled;
        Node { id: row.id(), label: table.label, props }
    }

    fn string(&mut self, shard: &Shard, number: i64) -> Arc<str> {
        if self.strings.len() <= number as usize {
            self.strings.resize(number as usize + 1, None);
        }
        Arc::clone(self.strings[number as usize].get_or_insert_with(|| shard.string(number).into()))
    }
}
