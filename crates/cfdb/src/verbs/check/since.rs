//! Which findings a revision did not have.

use std::collections::BTreeMap;
use std::time::Duration;

use cfdb_core::{Id, Label, Layer, Node, Place, Result, key};
use cfdb_store::{Store, Vetted};
use rustc_hash::FxHashSet;
use serde_json::Value;

use super::doubts::{self, Outlook};
use super::findings::Shape;
use super::suppress::Suppressions;
use crate::ask::doubt::Doubt;
use crate::ask::question::Question;
use crate::report::Table;
use crate::snapshot::Snapshot;

pub(super) struct Baseline<'a, 'b> {
    snapshot: &'a Snapshot<'b>,
    now: &'a Snapshot<'b>,
    queries: Vec<&'a Vetted>,
    /// Loaded when the first rule has rows or doubts.
    store: Option<Store>,
    suppressions: Suppressions,
    /// The present qname of each item that has moved unchanged.
    moved: BTreeMap<String, String>,
}

impl<'a, 'b> Baseline<'a, 'b> {
    pub fn new(snapshot: &'a Snapshot<'b>, now: &'a Snapshot<'b>, queries: &[&'a Vetted]) -> Result<Self> {
        let queries =
            queries.iter().copied().filter(|it| !it.needs.layers().contains(&Layer::Change)).collect();
        let moved = moves(snapshot, now)?;
        Ok(Self { snapshot, now, queries, store: None, suppressions: Suppressions::read(snapshot)?, moved })
    }

    /// For each row, whether it is new. Keys are compared as a multiset, so that a second finding
    /// in a function that had one counts.
    pub fn new_rows(
        &mut self,
        question: &Question,
        shape: &Shape<'_>,
        table: &Table,
        timeout: Option<Duration>,
    ) -> Result<Vec<bool>> {
        let mut is_new = vec![true; table.rows.len()];
        // A rule about the change itself finds nothing where nothing had changed.
        if question.layers().contains(&Layer::Change) {
            return Ok(is_new);
        }
        let mut old = self.answer(question, timeout)?;
        crate::snapshot::joined::qualify(&mut old, self.snapshot, &question.vetted.needs)?;
        self.suppressions.apply(&question.rule.id, shape, &mut old);

        let mut groups = BTreeMap::<String, (Vec<Option<Place>>, Vec<usize>)>::new();
        for row in &old.rows {
            groups
                .entry(as_now(&self.moved, shape.key(row).into()).to_string())
                .or_default()
                .0
                .push(shape.place(row));
        }
        for (at, row) in table.rows.iter().enumerate() {
            groups.entry(Value::from(shape.key(row)).to_string()).or_default().1.push(at);
        }
        for (before, mut rows) in groups.into_values() {
            if rows.len() > before.len() && !before.is_empty() {
                // Only the count says how many are new. Those whose line reads as before are the old ones.
                let mut lines: Vec<String> =
                    before.iter().map(|place| line(self.snapshot, place.clone())).collect();
                rows.sort_by_cached_key(|&at| shape.place(&table.rows[at]));
                let is_unseen = |&at: &usize| {
                    let text = line(self.now, shape.place(&table.rows[at]));
                    lines.iter().position(|old| *old == text).map(|seen| lines.swap_remove(seen)).is_none()
                };
                let (unseen, seen): (Vec<usize>, Vec<usize>) = rows.into_iter().partition(is_unseen);
                rows = [seen, unseen].concat();
            }
            rows.into_iter().take(before.len()).for_each(|at| is_new[at] = false);
        }
        Ok(is_new)
    }

    /// Moves the doubts that the baseline had too. They count as a multiset, so that one more of a kind is new.
    pub fn set_old_doubts_apart(
        &mut self,
        mut rules: Vec<(&Question, &mut Outlook)>,
        timeout: Option<Duration>,
    ) -> Result<()> {
        rules.retain(|(question, _)| !question.layers().contains(&Layer::Change));
        if rules.is_empty() {
            return Ok(());
        }
        let answers: Vec<Table> =
            rules.iter().map(|(question, _)| self.answer(question, timeout)).collect::<Result<_>>()?;
        let ran: Vec<(&Question, &Table)> =
            rules.iter().map(|(question, _)| *question).zip(&answers).collect();
        for (then, (_, now)) in doubts::of_rules(&ran, self.snapshot, timeout)?.into_iter().zip(rules) {
            let mut left = BTreeMap::<Id, Vec<Doubt>>::new();
            then.doubts.into_iter().for_each(|doubt| left.entry(doubt.key).or_default().push(doubt));
            // An old unbound call may give a new row, as when something newly leads to it.
            let is_old = |doubt: &mut Doubt| {
                let old = left.get_mut(&doubt.key).and_then(Vec::pop);
                old.is_some_and(|old| doubt.row_keys.is_subset(&old.row_keys))
            };
            now.old = now.doubts.extract_if(.., is_old).collect();
        }
        Ok(())
    }

    fn answer(&mut self, question: &Question, timeout: Option<Duration>) -> Result<Table> {
        let store = match &self.store {
            Some(store) => store,
            None => self.store.insert(self.snapshot.sliced_store(&self.queries)?),
        };
        question.answer(store, timeout)
    }
}

/// An old key, with the qnames of moved items and of their parts as they are now.
pub(super) fn as_now(moved: &BTreeMap<String, String>, value: Value) -> Value {
    match value {
        Value::Array(list) => list.into_iter().map(|value| as_now(moved, value)).collect(),
        Value::String(text) => {
            let ends = std::iter::once(text.len()).chain(text.rmatch_indices(['.', ':']).map(|(at, _)| at));
            let mut renamed =
                ends.filter_map(|end| Some(format!("{}{}", moved.get(&text[..end])?, &text[end..])));
            renamed.next().unwrap_or_else(|| text.clone()).into()
        }
        other => other,
    }
}

/// Pairs each qname that has gone with one that has come for an item of the same name and tokens.
pub(super) fn moves(old: &Snapshot<'_>, new: &Snapshot<'_>) -> Result<BTreeMap<String, String>> {
    let only_in = |these: &Snapshot<'_>, those: &Snapshot<'_>| {
        let others = those.layer(Layer::Base)?;
        let rows = others.shards().flat_map(|shard| shard.rows(Label::ITEM));
        let known: FxHashSet<&str> = rows.filter_map(|row| row.text(key::QNAME)).collect();
        let mut items = these.nodes_where(Label::ITEM, key::QNAME, |qname| !known.contains(qname))?;
        items.retain(|item| !item.get(key::IS_EXTERN));
        Result::<Vec<Node>>::Ok(items)
    };
    let content = |item: &Node| {
        Id::of(&[key::NAME, key::KIND, key::SIGNATURE_HASH, key::BODY_HASH].map(|it| item.get(it)))
    };
    let mut arrived = BTreeMap::<Id, Vec<String>>::new();
    for item in only_in(new, old)?.iter().rev() {
        arrived.entry(content(item)).or_default().push(item.get(key::QNAME).to_owned());
    }
    let pair = |item: Node| Some((item.get(key::QNAME).to_owned(), arrived.get_mut(&content(&item))?.pop()?));
    Ok(only_in(old, new)?.into_iter().filter_map(pair).collect())
}

/// The source line at a place, without its spacing.
fn line(snapshot: &Snapshot<'_>, place: Option<Place>) -> String {
    let mut place = place.unwrap_or_default();
    place.quote(&snapshot.source(&place.file).unwrap_or_default());
    place.text.split_whitespace().collect()
}
