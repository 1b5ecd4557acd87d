//! Adds the references that take type inference or macro expansion to see.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{EdgeLabel as E, Id, Label, Node, key};

use super::matching::place;
use super::merge::Merge;

pub(super) fn merge(merge: &mut Merge<'_>) {
    // For each place and name: the references there, by their owners.
    let mut known = BTreeMap::<_, BTreeMap<Id, Id>>::new();
    for reference in merge.syn.own(Label::REFERENCE) {
        let owner = merge.syn.source(reference.id, E::REFERENCES_AT);
        let here = known.entry((place(reference), reference.get(key::NAME))).or_default();
        here.extend(owner.map(|owner| (owner, reference.id)));
    }
    let mut done = BTreeSet::new();
    for reference in merge.hir.own(Label::REFERENCE) {
        let user = merge.hir.source(reference.id, E::REFERENCES_AT);
        let (Some(user), Some(&named)) = (user, merge.hir.targets(reference.id, E::REFERS_TO).first()) else {
            continue;
        };
        let (Some(owner), Some(target)) = (merge.id(user), merge.id(named)) else { continue };
        let is_field = merge.hir.nodes[&named].label == Label::FIELD;
        let here = known.get(&(place(reference), reference.get(key::NAME)));
        let is_unbound = |id: &Id| !merge.syn.nodes[id].get(key::UNBOUND).is_empty();
        let is_sought = here.and_then(|here| here.get(&owner)).is_some_and(is_unbound);
        if !(is_field || is_sought || merge.is_new(named) || merge.is_new(user))
            || !done.insert((place(reference), owner, target))
        {
            continue;
        }
        let is_written = reference.get(key::EXPANDED_FROM).is_empty() && merge.is_new(user);
        let existing = here.and_then(|here| here.get(&owner).or(here.values().next().filter(|_| is_written)));
        match existing {
            Some(&id) if !merge.syn.targets(id, E::REFERS_TO).is_empty() => continue,
            Some(&id) => {
                merge.link(id, E::REFERS_TO, target);
                merge
                    .changes
                    .patches
                    .push(Node::patch(Label::REFERENCE, id).and(key::UNBOUND, "").and(key::SOUGHT, ""));
            }
            None => {
                // A derive reuses the tokens of the type that it is on, which makes them look written.
                let mut added = reference.clone();
                if is_written {
                    added.put(key::EXPANDED_FROM, merge.hir.nodes[&user].get(key::EXPANDED_FROM));
                }
                merge.add(&added);
                merge.link(owner, E::REFERENCES_AT, reference.id);
                merge.link(reference.id, E::REFERS_TO, target);
            }
        }
        let item = std::iter::successors(Some(named), |&part| merge.hir.holder(part)).last();
        if let Some(item) = item.and_then(|item| merge.id(item)) {
            merge.link(owner, E::USES, item);
        }
        if is_field && reference.get(key::KIND) == "read" {
            feed_binding(merge, reference, owner, target);
        }
    }
}

/// A function's read of a field of an unknown type has a binding, which nothing is passed to yet.
fn feed_binding(merge: &mut Merge<'_>, read: &Node, owner: Id, field: Id) {
    let is_unfed = |id: &Id| {
        let binding = merge.syn.nodes[id];
        (binding.get(key::KIND), binding.get(key::NAME)) == ("field", read.get(key::NAME))
            && merge.syn.sources(*id, E::PASSED_TO).is_empty()
    };
    if let Some(binding) = merge.syn.targets(owner, E::HAS_BINDING).iter().copied().find(is_unfed) {
        merge.link(field, E::PASSED_TO, binding);
    }
}
