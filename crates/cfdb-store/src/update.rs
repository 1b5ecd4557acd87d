//! Changes a loaded graph in place. A node that changed is deleted with its edges, and copied in anew.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::path::Path;

use cfdb_core::store::{FactSource, IdSet, Needs};
use cfdb_core::{Edge, Facts, Id, Label, Node, PropValue, Result};
use lbug::{Database, LogicalType, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::{Place, ROW, Session};
use crate::load::{Filled, RowsById, Script};

/// What a database that can be updated holds.
#[derive(Default)]
pub(crate) struct Ledger {
    rows: RowsById,
    /// A hash of each node's loaded attributes.
    hashes: FxHashMap<Id, u64>,
    /// The row numbers that each label has left. A search by `*` wants a label's numbers close together.
    spare_rows: BTreeMap<Label, Range<i64>>,
    spare_deletions: usize,
}

/// What must go and come for a database to hold the current facts.
pub(crate) struct Delta {
    deleted: Vec<Id>,
    added: Facts,
}

/// How many changes a table of this size takes before it is loaded afresh. Deleted rows slow its queries.
fn allowance(rows: usize) -> usize {
    rows / 4 + 1000
}

/// Loads a database with the hash indexes without which the engine copies only into empty tables.
pub(crate) fn load(
    scratch: &Path,
    now: &dyn FactSource,
    needs: &Needs,
) -> Result<(Database, Filled, Ledger)> {
    let (mut script, mut ledger, mut first) = (Script::new(scratch), Ledger::default(), 0);
    script.create_tables(needs);
    for (&label, names) in &needs.nodes {
        let facts = Facts { nodes: now.nodes(label, None, names)?, edges: Vec::new() };
        ledger.hashes.extend(facts.nodes.iter().map(|node| (node.id, hash(node, names))));
        let end = script.copy_nodes(label, names, &[&facts], first)?;
        first = end + allowance(facts.nodes.len()) as i64;
        ledger.spare_rows.insert(label, end..first);
    }
    let mut facts = Facts::default();
    for &pair in &needs.edges {
        facts.edges.extend(now.edges(pair, None, None)?);
    }
    script.copy_edges(&[&facts], needs)?;
    let database = script.run_in_new(Place::Memory)?;
    ledger.spare_deletions = allowance(script.rows.len());
    ledger.rows = script.rows;
    Ok((database, script.filled, ledger))
}

impl Ledger {
    /// `None` if so much has changed by now that loading afresh is better.
    pub(crate) fn delta(
        &self,
        [went, came]: [&dyn FactSource; 2],
        now: &dyn FactSource,
        needs: &Needs,
    ) -> Result<Option<Delta>> {
        // An edge goes and comes with the node at its start.
        let mut starts = IdSet::default();
        for &pair in &needs.edges {
            let edges =
                |source: &dyn FactSource| source.edges(pair, None, None).map(FxHashSet::<Edge>::from_iter);
            starts.extend(edges(went)?.symmetric_difference(&edges(came)?).map(|edge| edge.src));
        }
        let mut delta = Delta { deleted: Vec::new(), added: Facts::default() };
        for (&label, names) in &needs.nodes {
            let is_loaded = |id: &Id| self.rows.get(id).is_some_and(|row| row.0 == label);
            let mut touched: IdSet = starts.iter().copied().filter(is_loaded).collect();
            for source in [went, came] {
                touched.extend(source.nodes(label, None, &BTreeSet::new())?.iter().map(|node| node.id));
            }
            let mut nodes =
                if touched.is_empty() { Vec::new() } else { now.nodes(label, Some(&touched), names)? };
            nodes.retain(|node| {
                let is_same = self.hashes.get(&node.id) == Some(&hash(node, names));
                let stays = is_same && is_loaded(&node.id) && !starts.contains(&node.id);
                if stays {
                    touched.remove(&node.id);
                }
                !stays
            });
            if nodes.len() > self.spare_rows[&label].clone().count() {
                return Ok(None);
            }
            delta.deleted.extend(touched.into_iter().filter(is_loaded));
            delta.added.nodes.extend(nodes);
        }
        if delta.deleted.len() > self.spare_deletions {
            return Ok(None);
        }
        let ids = |label| delta.added.nodes_of(label).map(|node| node.id).collect::<IdSet>();
        let added: BTreeMap<Label, IdSet> = needs.nodes.keys().map(|&label| (label, ids(label))).collect();
        for &pair in &needs.edges {
            let [from, to] = [pair.1, pair.2].map(|label| added.get(&label).filter(|ids| !ids.is_empty()));
            for (from, to) in
                [(from, None), (None, to)].into_iter().filter(|ends| ends.0.or(ends.1).is_some())
            {
                delta.added.edges.extend(now.edges(pair, from, to)?);
            }
        }
        Ok(Some(delta))
    }

    /// Returns the tables that it added to. After a failure, the database is of no use.
    pub(crate) fn apply(
        &mut self,
        delta: &Delta,
        database: &Database,
        scratch: &Path,
        needs: &Needs,
    ) -> Result<Filled> {
        let mut deleted = BTreeMap::<Label, Vec<i64>>::new();
        for id in &delta.deleted {
            self.hashes.remove(id);
            self.rows
                .remove(id)
                .into_iter()
                .for_each(|(label, row)| deleted.entry(label).or_default().push(row));
        }
        self.spare_deletions -= delta.deleted.len();
        let session = Session::new(database, None)?;
        for (label, rows) in deleted {
            let rows = Value::List(LogicalType::Int64, rows.into_iter().map(Value::Int64).collect());
            let text = format!("UNWIND $rows AS gone MATCH (n:`{label}` {{{ROW}: gone}}) DETACH DELETE n");
            session.query(&text, vec![("rows", rows)])?;
        }

        let mut script = Script::new(scratch);
        script.rows = std::mem::take(&mut self.rows);
        for ((&label, names), spare) in needs.nodes.iter().zip(self.spare_rows.values_mut()) {
            self.hashes.extend(delta.added.nodes_of(label).map(|node| (node.id, hash(node, names))));
            spare.start = script.copy_nodes(label, names, &[&delta.added], spare.start)?;
        }
        script.copy_edges(&[&delta.added], needs)?;
        script.run(database)?;
        self.rows = script.rows;
        Ok(script.filled)
    }
}

fn hash(node: &Node, names: &BTreeSet<String>) -> u64 {
    let mut hasher = DefaultHasher::new();
    for value in names.iter().map(|name| node.props.get(name)) {
        value.is_some().hash(&mut hasher);
        match value {
            Some(PropValue::Str(text)) => text.hash(&mut hasher),
            Some(PropValue::Int(number)) => number.hash(&mut hasher),
            Some(PropValue::Float(number)) => number.to_bits().hash(&mut hasher),
            Some(PropValue::Bool(flag)) => flag.hash(&mut hasher),
            Some(PropValue::List(list)) => list.hash(&mut hasher),
            None => {}
        }
    }
    hasher.finish()
}
