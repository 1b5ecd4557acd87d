//! One layer's nodes and edges, read from its shards. Only what is asked for is unpacked.

use std::collections::BTreeSet;
use std::sync::Arc;

use cfdb_core::key::{Flag, Key, Text};
use cfdb_core::shard::{Row, Shard, ShardId, Sieve};
use cfdb_core::store::IdSet;
use cfdb_core::{Edge, EdgeLabel, Facts, Id, Label, Node, key, schema};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// Fewer shards than this are not worth a thread of their own.
const SHARDS_PER_TASK: usize = 16;

/// Where shards share a node, the later one's attributes win.
#[derive(Default)]
pub(crate) struct Tables(pub Vec<(ShardId, Arc<Shard>)>);

impl Tables {
    pub fn shards(&self) -> impl Iterator<Item = &Shard> {
        self.0.iter().map(|(_, shard)| &**shard)
    }

    pub fn par_shards(&self) -> impl IndexedParallelIterator<Item = &Shard> {
        self.0.par_iter().with_min_len(SHARDS_PER_TASK).map(|(_, shard)| &**shard)
    }

    /// Its shards that the other lacks.
    pub fn unshared(&self, other: &Self) -> Vec<Arc<Shard>> {
        let shared: BTreeSet<ShardId> = other.0.iter().map(|(id, _)| *id).collect();
        self.0.iter().filter(|(id, _)| !shared.contains(id)).map(|(_, shard)| Arc::clone(shard)).collect()
    }

    pub fn node_labels(&self) -> BTreeSet<Label> {
        self.shards().flat_map(Shard::node_counts).map(|(label, _)| label).collect()
    }

    pub fn edge_labels(&self) -> BTreeSet<EdgeLabel> {
        self.shards().flat_map(Shard::edge_counts).map(|(label, _)| label).collect()
    }

    /// A node that several shards have counts once for each.
    pub fn count(&self, label: Label) -> usize {
        self.shards().flat_map(Shard::node_counts).filter(|it| it.0 == label).map(|it| it.1).sum()
    }

    /// What `read` makes of each row whose attribute passes a test. A row that lacks it has the empty string.
    pub fn select<'a, T: Send>(
        &'a self,
        label: Label,
        key: Key<Text>,
        test: impl Fn(&str) -> bool + Sync,
        read: impl Fn(Row<'a>) -> Option<T> + Sync,
    ) -> Vec<T> {
        self.gather_each(&|shard, found| {
            shard.rows_where(label, key, &test, &mut |row| found.extend(read(row)))
        })
    }

    /// As [`Tables::select`], of the rows whose flag has a value.
    pub fn select_flagged<'a, T: Send>(
        &'a self,
        label: Label,
        key: Key<Flag>,
        value: bool,
        read: impl Fn(Row<'a>) -> Option<T> + Sync,
    ) -> Vec<T> {
        self.gather_each(&|shard, found| {
            shard.rows_flagged(label, key, value, &mut |row| found.extend(read(row)))
        })
    }

    /// Adds to `nodes`, which may then need [`merged`].
    pub fn unpack_into(
        &self,
        nodes: &mut Vec<Node>,
        label: Label,
        among: Option<&IdSet>,
        attributes: Option<&BTreeSet<String>>,
    ) {
        if among.is_some_and(IdSet::is_empty) {
            return;
        }
        let among = among.map(Sieve::new);
        nodes.append(
            &mut self
                .gather_each(&|shard, found| shard.nodes_among(label, among.as_ref(), attributes, found)),
        );
    }

    /// An edge that several shards have comes once for each.
    pub fn edges(&self, label: EdgeLabel, from: Option<&IdSet>, to: Option<&IdSet>) -> Vec<Edge> {
        if [from, to].iter().flatten().any(|ids| ids.is_empty()) {
            return Vec::new();
        }
        let [from, to] = [from, to].map(|ids| ids.map(Sieve::new));
        self.gather_each(&|shard, found| shard.edges_among(label, from.as_ref(), to.as_ref(), found))
    }

    /// All the nodes of a label, in the order of [`Facts::canonicalize`].
    pub fn node_table(&self, label: Label) -> Facts {
        let mut nodes = Vec::new();
        self.unpack_into(&mut nodes, label, None, None);
        let nodes = merged(nodes);
        let mut order: Vec<(_, usize)> =
            nodes.iter().enumerate().map(|(at, node)| (order_of(node), at)).collect();
        order.par_sort();
        let order: Vec<usize> = order.into_iter().map(|(.., at)| at).collect();
        let mut nodes: Vec<Option<Node>> = nodes.into_iter().map(Some).collect();
        Facts { nodes: order.into_iter().filter_map(|at| nodes[at].take()).collect(), edges: Vec::new() }
    }

    /// All the edges of a label, in the order that [`Facts::canonicalize`] gives them within the layer.
    pub fn edge_table(&self, label: EdgeLabel) -> Facts {
        let edges = self.edges(label, None, None);
        let ranks = self.qname_ranks(label, &edges);
        let rank = |id| ranks.get(&id).copied().unwrap_or(0);
        let mut ends: Vec<_> =
            edges.into_iter().map(|it| (rank(it.src), rank(it.dst), it.src, it.dst)).collect();
        ends.par_sort();
        ends.dedup();
        Facts {
            nodes: Vec::new(),
            edges: ends.into_iter().map(|(_, _, src, dst)| Edge { label, src, dst }).collect(),
        }
    }

    /// Of the nodes that have one.
    pub fn qnames(&self, label: Label) -> FxHashMap<Id, &str> {
        let rows = self.shards().flat_map(|shard| shard.rows(label));
        rows.filter_map(|row| Some((row.id(), row.text(key::QNAME)?))).collect()
    }

    /// All that `add` adds for each shard, in the shards' order.
    fn gather_each<'a, T: Send>(&'a self, add: &(dyn Fn(&'a Shard, &mut Vec<T>) + Sync)) -> Vec<T> {
        let add = |mut found: Vec<T>, shard: &'a Shard| {
            add(shard, &mut found);
            found
        };
        let parts: Vec<Vec<T>> = self.par_shards().fold(Vec::new, add).collect();
        let mut all = Vec::with_capacity(parts.iter().map(Vec::len).sum());
        parts.into_iter().for_each(|mut part| all.append(&mut part));
        all
    }

    /// For the ends that have a qname, its place among the distinct ones, from 1.
    fn qname_ranks(&self, label: EdgeLabel, edges: &[Edge]) -> FxHashMap<Id, u32> {
        let table = schema::table();
        let pairs = table.edge(label).into_iter().flat_map(|edge| &edge.pairs);
        let mut labels: BTreeSet<Label> = pairs.flat_map(|pair| [pair.from, pair.to]).collect();
        labels.retain(|label| table.node(*label).is_some_and(|it| it.attribute(key::QNAME.name()).is_some()));
        let ends: IdSet = edges.iter().flat_map(|edge| [edge.src, edge.dst]).collect();
        let rows = labels.iter().flat_map(|&label| self.shards().flat_map(move |shard| shard.rows(label)));
        let named = rows
            .filter(|row| ends.contains(&row.id()))
            .filter_map(|row| Some((row.text(key::QNAME)?, row.id())));
        let mut named: Vec<(&str, Id)> = named.filter(|(qname, _)| !qname.is_empty()).collect();
        named.par_sort();
        let ranked = (1..).zip(named.chunk_by(|a, b| a.0 == b.0));
        ranked.flat_map(|(rank, same)| same.iter().map(move |&(_, id)| (id, rank))).collect()
    }
}

/// Joins the nodes that share an id. A later one's attributes win.
pub(crate) fn merged(mut nodes: Vec<Node>) -> Vec<Node> {
    let mut places = FxHashMap::with_capacity_and_hasher(nodes.len(), Default::default());
    let mut kept = 0;
    for at in 0..nodes.len() {
        let first = *places.entry(nodes[at].id).or_insert(kept);
        if first == kept {
            nodes.swap(kept, at);
            kept += 1;
        } else {
            let later = std::mem::take(&mut nodes[at].props);
            nodes[first].props.overlay(&later);
        }
    }
    nodes.truncate(kept);
    nodes
}

/// What a table's nodes are sorted by. Most have no qname, and to compare two empty texts is slow on some processors.
pub(crate) fn order_of(node: &Node) -> (Option<&str>, Id) {
    (Some(node.get(key::QNAME)).filter(|qname| !qname.is_empty()), node.id)
}
