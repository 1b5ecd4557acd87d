//! Binds call sites as rust-analyzer does, and adds those that only it sees.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::schema::CallKind;
use cfdb_core::{EdgeLabel as E, Id, Label, Node, key};

use super::matching::{Place, place, target};
use super::merge::Merge;

/// A site of the helper's, with its ends as they are after the merge.
#[derive(Clone, Copy)]
struct Call<'a> {
    site: &'a Node,
    owner: Id,
    callee: Option<Id>,
}

/// What a site is after the merge.
struct Binding {
    owner: Id,
    callees: BTreeSet<Id>,
}

pub(super) fn merge(merge: &mut Merge<'_>) {
    let mut calls = Vec::new();
    for site in merge.hir.own(Label::CALL_SITE) {
        if let Some(owner) = merge.hir.source(site.id, E::INVOKES_AT).and_then(|owner| merge.id(owner)) {
            let callee = merge.hir.targets(site.id, E::CALLS).first().copied();
            calls.push(Call { site, owner, callee: callee.and_then(|callee| merge.target(callee)) });
        }
    }
    pair(merge, &calls);

    let mut bindings = BTreeMap::<Id, Binding>::new();
    let mut taken = BTreeMap::<_, Vec<Id>>::new();
    for call in &calls {
        if let Some(site) = merge.matches.get(call.site.id) {
            bindings.insert(site, rebind(merge, call, site));
            taken.entry((spot(call.site), call.owner)).or_default().push(site);
        }
    }
    for call in calls.iter().filter(|call| merge.matches.get(call.site.id).is_none()).collect::<Vec<_>>() {
        let here: &mut Vec<Id> = taken.entry((spot(call.site), call.owner)).or_default();
        // A macro may repeat its argument, and a derive makes the same call for each field.
        let repeats = |site: &Id| call.callee.is_none_or(|callee| bindings[site].callees.contains(&callee));
        if here.iter().any(repeats) {
            continue;
        }
        match here.first().and_then(|site| bindings.get_mut(site)) {
            Some(binding) if call.site.get(key::EXPANDED_FROM).is_empty() && !binding.callees.is_empty() => {
                binding.callees.extend(call.callee);
            }
            _ => {
                add(merge, call);
                here.push(call.site.id);
                bindings.insert(
                    call.site.id,
                    Binding { owner: call.owner, callees: call.callee.into_iter().collect() },
                );
            }
        }
    }
    relink(merge, &bindings);
}

/// Where a site is, and what it names. A proc macro's calls all share the place of its invocation.
fn spot(site: &Node) -> (Place<'_>, &str) {
    (place(site), site.get(key::CALLEE_NAME).trim_start_matches("r#"))
}

/// An item that expands a macro twice has two sites at one place, so those that agree pair first.
fn pair<'a>(merge: &mut Merge<'a>, calls: &[Call<'a>]) {
    let Merge { syn, hir, matches, .. } = merge;
    let by_id: BTreeMap<Id, &Call> = calls.iter().map(|call| (call.site.id, call)).collect();
    // The helper knows no implicit calls.
    let is_written = |site: &&Node| site.get(key::KIND) != CallKind::Implicit;
    let (ours, theirs) =
        (|| syn.own(Label::CALL_SITE).filter(is_written), || calls.iter().map(|call| call.site));
    let owned = |site: &'a Node| Some((spot(site), syn.source(site.id, E::INVOKES_AT)?));
    matches.pair(
        ours(),
        theirs(),
        |site| Some((owned(site)?, *syn.targets(site.id, E::CALLS).first()?)),
        |site| Some(((spot(site), by_id[&site.id].owner), by_id[&site.id].callee?)),
    );
    matches.pair(ours(), theirs(), owned, |site| Some((spot(site), by_id[&site.id].owner)));
    // A macro may move the code that it is given into an item of its own.
    let written = |graph: &super::matching::Graph<'a>, site: &'a Node| {
        let owner = graph.nodes.get(&graph.source(site.id, E::INVOKES_AT)?)?;
        site.get(key::EXPANDED_FROM).is_empty().then(|| (spot(site), target(owner)))
    };
    matches.pair(ours(), theirs(), |site| written(syn, site), |site| written(hir, site));
}

fn rebind(merge: &mut Merge<'_>, call: &Call<'_>, id: Id) -> Binding {
    let site = merge.syn.nodes[&id];
    let mut callees: BTreeSet<Id> = merge.syn.targets(id, E::CALLS).iter().copied().collect();
    let mut patch = Node::patch(Label::CALL_SITE, id);
    let is_new_answer = call.callee.is_some_and(|callee| !callees.contains(&callee));
    if let Some(callee) = call.callee {
        if is_new_answer {
            // The twins under other `cfg`s are beyond what rust-analyzer can contradict.
            let is_disabled = |old: &Id| {
                !merge.matches.is_claimed(*old)
                    && merge.syn.nodes.get(old).is_some_and(|n| !n.get(key::CFG).is_empty())
            };
            callees.retain(is_disabled);
            callees.insert(callee);
        }
        patch = patch.and(key::CALLEE_RESOLVED, true).and(key::RESOLVER, "hir").and(key::IS_INDIRECT, false);
    } else if call.site.get(key::IS_INDIRECT) {
        callees.clear();
        patch = patch.and(key::CALLEE_RESOLVED, false).and(key::RESOLVER, "").and(key::IS_INDIRECT, true);
    }
    if call.callee.is_some() || (call.site.get(key::IS_INDIRECT) && !site.get(key::IS_INDIRECT)) {
        patch = patch.and(key::UNBOUND, "").and(key::SOUGHT, "");
    }
    let receiver = call.site.get(key::RECEIVER_TYPE);
    if !receiver.is_empty() && (is_new_answer || site.get(key::RECEIVER_TYPE).is_empty()) {
        patch.put(key::RECEIVER_TYPE, receiver);
    }
    merge.changes.patches.push(patch);

    let is_in_new_item =
        merge.hir.source(call.site.id, E::INVOKES_AT).is_some_and(|owner| merge.is_new(owner));
    let owner = merge.syn.source(id, E::INVOKES_AT).filter(|_| !is_in_new_item);
    Binding { owner: owner.unwrap_or(call.owner), callees }
}

fn add(merge: &mut Merge<'_>, call: &Call<'_>) {
    let unbound = match call.site.get(key::KIND) {
        _ if call.callee.is_some() || call.site.get(key::IS_INDIRECT) => "",
        "method" => "member",
        _ => "name",
    };
    merge.add(&call.site.clone().and(key::UNBOUND, unbound));
    for argument in merge.hir.targets(call.site.id, E::RECEIVES_ARG).to_vec() {
        merge.add(merge.hir.nodes[&argument]);
        merge.link(call.site.id, E::RECEIVES_ARG, argument);
        let named = merge.hir.targets(argument, E::REFERS_TO).first().copied();
        if let Some(named) = named.and_then(|named| merge.target(named)) {
            merge.link(argument, E::REFERS_TO, named);
        }
    }
}

/// Writes the sites' edges, and those that follow from them: an item's calls, and its flows.
fn relink(merge: &mut Merge<'_>, bindings: &BTreeMap<Id, Binding>) {
    for site in merge.syn.own(Label::CALL_SITE) {
        let Some(owner) = merge.syn.source(site.id, E::INVOKES_AT) else { continue };
        let before = merge.syn.targets(site.id, E::CALLS).to_vec();
        let Some(after) = bindings.get(&site.id) else {
            // Linking again keeps a pair that another site of the owner no longer makes.
            before.iter().for_each(|&callee| merge.link(owner, E::CALLS, callee));
            continue;
        };
        merge.unlink(owner, E::INVOKES_AT, site.id);
        for &callee in &before {
            merge.unlink(site.id, E::CALLS, callee);
            merge.unlink(owner, E::CALLS, callee);
        }
        if after.callees != before.into_iter().collect() {
            reroute_flows(merge, site, &after.callees);
        }
    }
    for (&site, Binding { owner, callees }) in bindings {
        merge.link(*owner, E::INVOKES_AT, site);
        for &callee in callees {
            merge.link(site, E::CALLS, callee);
            merge.link(*owner, E::CALLS, callee);
        }
    }
}

/// Passes each argument of a site to the parameter of its new callees.
fn reroute_flows(merge: &mut Merge<'_>, site: &Node, callees: &BTreeSet<Id>) {
    let was_unresolved = !site.get(key::CALLEE_RESOLVED);
    for hop in merge.syn.sources(site.id, E::AT_CALL).to_vec() {
        let flow = merge.syn.nodes[&hop];
        for parameter in merge.syn.targets(hop, E::PASSED_TO).to_vec() {
            merge.unlink(hop, E::PASSED_TO, parameter);
        }
        let confidence = match flow.get(key::CONFIDENCE) {
            _ if callees.is_empty() => "indirect",
            "indirect" if was_unresolved => "exact",
            other => other,
        };
        merge.changes.patches.push(Node::patch(Label::FLOW, hop).and(key::CONFIDENCE, confidence));
        let position = flow.get(key::POSITION) + i64::from(site.get(key::KIND) == CallKind::Method);
        for &callee in callees.iter().filter(|_| flow.get(key::KIND) == "argument") {
            // A callee that only the helper knows has kept the id that the helper gave it.
            let graph = if merge.is_new(callee) { &merge.hir } else { &merge.syn };
            let mut parameters = graph.targets(callee, E::HAS_PARAM).iter().copied();
            if let Some(parameter) = parameters.find(|id| graph.nodes[id].get(key::POSITION) == position) {
                merge.link(hop, E::PASSED_TO, parameter);
            }
        }
    }
}
