//! The `Change` node that `--since` adds to a query.

use std::collections::BTreeSet;

use cfdb_core::{EdgeLabel, Facts, Id, Label, Layer, Node, Result, diff};

use crate::snapshot::{Snapshot, Wants};

/// What both sides need, besides the base layer.
pub(crate) const READS: [Layer; 1] = [Layer::References];

/// Gives `now` the change layer, for this question only.
pub(crate) fn add(now: &mut Snapshot<'_>, then: &mut Snapshot<'_>) -> Result<()> {
    then.ensure_or_empty(&Wants::layers(READS))?;
    let (new, old) = (now.nodes(Label::ITEM)?, then.nodes(Label::ITEM)?);
    let (new, old) = (new.by_id(), old.by_id());

    let is_changed = |item: &Node| {
        old.get(&item.id).is_none_or(|before| {
            diff::attributes(before, item).any(|a| !a.is_positional && a.name != "doc_text")
        })
    };
    let mut touched: BTreeSet<Id> =
        new.values().filter(|i| !i.flag("is_extern") && is_changed(i)).map(|item| item.id).collect();
    let is_removed =
        |id: &Id| !new.contains_key(id) && old.get(id).is_some_and(|item| !item.flag("is_extern"));
    for (layer, label) in [(Layer::Base, EdgeLabel::CALLS), (Layer::References, EdgeLabel::USES)] {
        let uses = then.edges(layer, label)?;
        touched.extend(
            uses.edges
                .iter()
                .filter(|edge| is_removed(&edge.dst) && new.contains_key(&edge.src))
                .map(|edge| edge.src),
        );
    }

    let mut facts = Facts::default();
    let change = facts.add(Node::new(Label::CHANGE, Id::of(&["change"])).with("since", &then.manifest.rev));
    touched.into_iter().for_each(|item| facts.link(change, EdgeLabel::TOUCHES, item));
    now.manifest.layers.insert(Layer::Change, now.cfdb.db.hold_layer(facts)?);
    Ok(())
}
