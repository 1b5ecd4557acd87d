//! What entry points could reach, were the unbound uses and the gaps to use all that they could.

use std::collections::BTreeMap;

use cfdb_core::{EdgeLabel as E, Facts, Id, Label, Layer, Node, Result, key};
use cfdb_store::Vetted;
use cfdb_store::outline::Known;
use rustc_hash::{FxHashMap, FxHashSet};

use super::knowledge::admits;
use super::unbound::names_of;
use super::{Cause, Doubt, Supposition, World};
use crate::report::place;

const FLAG: &str = "reachable_from_entry";

/// Whether a query has a row only for what is reachable.
pub(super) fn is_asked_for(vetted: &Vetted) -> bool {
    vetted.outline.patterns.iter().any(|pattern| {
        let unreached = |attribute: &str| if attribute == FLAG { Known::Flag(false) } else { Known::Nothing };
        pattern.admits(&|_, _| Known::Nothing)
            && pattern.nodes.keys().any(|&it| !admits(pattern, it, &unreached))
    })
}

/// For each item that only an unknown could make reachable, that it is, and the first unknown on the way.
pub(super) fn suppositions(world: &World<'_>) -> Result<Vec<Supposition>> {
    let items = world.nodes(Label::ITEM);
    let is_reached = |item: &&Node| matches!(world.knows(item, FLAG), Known::Flag(true));
    let mut reached: FxHashSet<Id> = items.iter().filter(is_reached).map(|item| item.id).collect();
    let unreached = items.iter().filter(|item| !reached.contains(&item.id) && !item.get(key::IS_TEST));
    let unreached: BTreeMap<Id, &Node> = unreached.map(|item| (item.id, item)).collect();
    let mut next = FxHashMap::<Id, Vec<(Id, Option<Doubt>)>>::default();
    for (layer, label) in
        [(Layer::Base, E::CALLS), (Layer::Base, E::DISPATCHES_TO), (Layer::References, E::USES)]
    {
        for edge in
            world.snapshot.edges(layer, label)?.edges.iter().filter(|it| unreached.contains_key(&it.dst))
        {
            next.entry(edge.src).or_default().push((edge.dst, None));
        }
    }
    let mut pending: Vec<(Id, Option<Doubt>)> =
        items.iter().filter(is_reached).map(|item| (item.id, None)).collect();
    for (from, target, doubt) in unknown_uses(world, &unreached) {
        match from {
            Some(from) => next.entry(from).or_default().push((target, Some(doubt))),
            // A file that is not read may be an entry point itself.
            None if reached.insert(target) => pending.push((target, Some(doubt))),
            None => {}
        }
    }

    let mut found = Vec::new();
    while let Some((id, cause)) = pending.pop() {
        let onward = next.remove(&id).into_iter().flatten().filter(|(to, _)| reached.insert(*to));
        pending.extend(onward.map(|(to, own_cause)| (to, cause.clone().or(own_cause))));
        if let (Some(doubt), Some(item)) = (cause, unreached.get(&id)) {
            let facts =
                Facts { nodes: vec![Node::patch(Label::ITEM, id).with(FLAG, true)], edges: Vec::new() };
            found.push(Supposition {
                doubt,
                owner: Some((item.get(key::QNAME).to_owned(), place(item))),
                facts,
            });
        }
    }
    Ok(found)
}

/// The item around each unknown, if it has one, and each of the targets that it could use.
fn unknown_uses(world: &World<'_>, targets: &BTreeMap<Id, &Node>) -> Vec<(Option<Id>, Id, Doubt)> {
    let mut by_name = BTreeMap::<&str, Vec<&Node>>::new();
    for &item in targets.values() {
        names_of(item).into_iter().for_each(|name| by_name.entry(name).or_default().push(item));
    }
    let mut found = Vec::new();
    for (used, owner) in world.uses.iter().filter_map(|used| Some((used, used.owner.as_ref()?))) {
        let named = by_name.get(used.name()).into_iter().flatten();
        for item in named.filter(|item| !used.roles(&world.target(item), item, &world.packages).is_empty()) {
            found.push((
                Some(owner.id),
                item.id,
                Doubt::about(&used.node, Cause::of_unbound(&used.node), item.get(key::QNAME)),
            ));
        }
    }
    for region in
        world.regions.iter().filter(|region| !region.is_generated() && !region.node.get(key::IS_TEST))
    {
        let owner =
            world.item_at(region.node.get(key::FILE), region.lines().0).filter(|_| !region.may_declare);
        for (name, items) in by_name.iter().filter(|(name, _)| region.spells(name)) {
            for item in items.iter().filter(|item| region.could_reach(&world.target(item), &world.packages)) {
                let doubts = region.doubts(&[(name, item.get(key::QNAME))], world.snapshot);
                found.extend(doubts.into_iter().take(1).map(|doubt| (owner, item.id, doubt)));
            }
        }
    }
    found
}
