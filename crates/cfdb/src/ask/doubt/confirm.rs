//! Runs queries on the worst case, and keeps the doubts that give them rows.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use cfdb_core::key::{Key, Text};
use cfdb_core::store::{FactSource, IdSet};
use cfdb_core::{Edge, EdgeLabel, ErrorKind, Facts, Id, Label, Node, Place, Result};
use cfdb_store::{Store, Vetted};
use serde_json::Value;

use super::{Doubt, Supposition, Suspicion};
use crate::ask::graph::load_slice;
use crate::ask::question::Question;
use crate::db::merged;
use crate::report::{Row, Table};
use crate::snapshot::{Snapshot, joined};

/// A query, its rows on the facts, and what could give it more.
pub(crate) struct Case<'a> {
    pub question: &'a Question,
    pub answer: &'a Table,
    pub suspicion: Suspicion,
}

/// The doubts of each case.
///
/// All share one graph, but for those that suppose a receiver's type or in which an edge can take a row away. Each of their patterns also gets
/// a graph to itself, lest a use that is supposed for one hide a row of another.
pub(crate) fn confirm(
    cases: &[Case<'_>],
    snapshot: &Snapshot<'_>,
    timeout: Option<Duration>,
) -> Result<Vec<Vec<Doubt>>> {
    let can_share = |case: &&Case<'_>| {
        let Vetted { outline, filters, .. } = &case.question.vetted;
        !outline.tested_edges.iter().any(|it| super::is_use(*it))
            && filters.iter().all(|it| it.attribute != "receiver_type")
    };
    let sharing: Vec<&Case<'_>> =
        cases.iter().filter(can_share).filter(|it| !it.suspicion.uses.is_empty()).collect();
    let queries: Vec<&Vetted> = sharing.iter().map(|case| &case.question.vetted).collect();
    let all: Vec<&Supposition> =
        sharing.iter().flat_map(|case| case.suspicion.uses.iter().flatten()).collect();
    let shared = (!all.is_empty()).then(|| worst_case(snapshot, &queries, &all)).transpose()?;

    let doubts_of = |case: &Case<'_>| {
        let (mut doubts, uses) = (case.suspicion.settled.clone(), &case.suspicion.uses);
        let mut groups: Vec<Vec<&Supposition>> =
            Vec::from_iter((!uses.is_empty()).then(|| uses.iter().flatten().collect()));
        if !can_share(&case) && uses.len() > 1 {
            groups.extend(uses.iter().map(|group| group.iter().collect()));
        }
        for group in groups {
            let store = match shared.as_ref().filter(|_| can_share(&case)) {
                Some(store) => store.clone(),
                None => worst_case(snapshot, &[&case.question.vetted], &group)?,
            };
            match case.question.answer(&store, timeout) {
                Ok(table) => doubts.extend(blame(new_rows(table, case, snapshot)?, &group)),
                // The worst case is larger than the facts. If it is too large, nothing is cleared.
                Err(error) if error.kind == ErrorKind::Limit => {
                    doubts.extend(group.iter().map(|it| it.doubt.clone()))
                }
                Err(error) => return Err(error),
            }
        }
        Ok(doubts)
    };
    cases.iter().map(doubts_of).collect()
}

fn worst_case(snapshot: &Snapshot<'_>, queries: &[&Vetted], suppositions: &[&Supposition]) -> Result<Store> {
    snapshot.context.progress("trying what the unbound uses could be");
    let mut supposed = Facts::default();
    suppositions.iter().for_each(|it| supposed.append(it.facts.clone()));
    supposed.merge_patches();
    supposed.edges.sort();
    load_slice(queries, &WorstCase { snapshot, supposed })
}

/// The facts, and those that are supposed besides, whose attributes win.
struct WorstCase<'a> {
    snapshot: &'a Snapshot<'a>,
    supposed: Facts,
}

impl FactSource for WorstCase<'_> {
    fn count(&self, label: Label) -> usize {
        self.snapshot.count(label) + self.supposed.count(label)
    }

    fn nodes(&self, label: Label, among: Option<&IdSet>, attributes: &BTreeSet<String>) -> Result<Vec<Node>> {
        let mut nodes = FactSource::nodes(self.snapshot, label, among, attributes)?;
        nodes.extend(self.supposed.nodes(label, among, attributes)?);
        Ok(merged(nodes))
    }

    fn edges(
        &self,
        pair: (EdgeLabel, Label, Label),
        from: Option<&IdSet>,
        to: Option<&IdSet>,
    ) -> Result<Vec<Edge>> {
        Ok([FactSource::edges(self.snapshot, pair, from, to)?, self.supposed.edges(pair, from, to)?].concat())
    }

    fn ids_where(&self, label: Label, key: Key<Text>, test: &(dyn Fn(&str) -> bool + Sync)) -> Result<IdSet> {
        let mut ids = self.snapshot.ids_where(label, key, test)?;
        ids.extend(self.supposed.nodes_of(label).map(|node| node.id));
        Ok(ids)
    }
}

/// The rows that the facts alone did not give.
fn new_rows(mut table: Table, case: &Case<'_>, snapshot: &Snapshot<'_>) -> Result<Table> {
    let text = |row: &Row| Value::from(row.clone()).to_string();
    let mut known = BTreeMap::<String, usize>::new();
    case.answer.rows.iter().for_each(|row| *known.entry(text(row)).or_default() += 1);
    table
        .rows
        .retain(|row| known.get_mut(&text(row)).filter(|left| **left > 0).map(|left| *left -= 1).is_none());
    joined::qualify(&mut table, snapshot, &case.question.vetted.needs)?;
    Ok(table)
}

/// The doubts behind some rows. A row shows its use by that use's place, or else by the place or the qname
/// of the item around it. A row that shows none could be due to any.
fn blame(table: Table, suppositions: &[&Supposition]) -> Vec<Doubt> {
    let line = |place: &Place| format!("{}:{}", place.file, place.line);
    let mut by_use = BTreeMap::<String, Vec<usize>>::new();
    let mut by_owner = by_use.clone();
    for (at, Supposition { doubt, owner, .. }) in suppositions.iter().enumerate() {
        by_use.entry(line(&doubt.place)).or_default().push(at);
        for key in owner.iter().flat_map(|(qname, place)| [qname.clone(), line(place)]) {
            by_owner.entry(key).or_default().push(at);
        }
    }
    let (columns, mut is_any) = (table.place_columns(), false);
    let mut blamed = BTreeMap::<usize, (BTreeSet<Place>, BTreeSet<Id>)>::new();
    for row in &table.rows {
        let place = Table::place(columns.as_ref(), row).unwrap_or_default();
        let texts: Vec<&str> = row.values().filter_map(Value::as_str).collect();
        let mut found = by_use.get(&line(&place)).cloned().unwrap_or_default();
        if found.is_empty() {
            found.extend(
                texts
                    .iter()
                    .copied()
                    .chain([line(&place).as_str()])
                    .filter_map(|it| by_owner.get(it))
                    .flatten(),
            );
        }
        let is_here = |at: &usize| suppositions[*at].doubt.place == place;
        let is_shown = |at: &usize| texts.contains(&suppositions[*at].doubt.target.as_str());
        for fits in [&is_here as &dyn Fn(&usize) -> bool, &is_shown] {
            if found.iter().any(fits) {
                found.retain(fits);
            }
        }
        is_any |= found.is_empty();
        for at in found {
            let (places, keys) = blamed.entry(at).or_default();
            places.insert(place.clone());
            keys.insert(row_key(row));
        }
    }
    if is_any {
        let row_keys: Arc<BTreeSet<Id>> = Arc::new(table.rows.iter().map(row_key).collect());
        return suppositions
            .iter()
            .map(|it| Doubt { row_keys: Arc::clone(&row_keys), ..it.doubt.clone() })
            .collect();
    }
    let doubts = blamed.into_iter().map(|(at, (places, keys))| Doubt {
        rows: Vec::from_iter(places),
        row_keys: Arc::new(keys),
        ..suppositions[at].doubt.clone()
    });
    doubts.collect()
}

/// Names a row by its texts and its nodes, which stay the same when lines move.
fn row_key(row: &Row) -> Id {
    Id::of(&Vec::from_iter(row.values().filter_map(|value| value.get("id").unwrap_or(value).as_str())))
}
