//! Drops from each variable the nodes that no match of the whole pattern could use.

use std::collections::BTreeMap;

use cfdb_core::Id;
use cfdb_store::outline::{Step, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

/// The nodes that each variable could still be.
pub(super) type Domains = BTreeMap<Variable, FxHashSet<Id>>;

/// An edge that is there, or that could be.
#[derive(Clone, Copy)]
pub(super) struct Link<'a> {
    pub from: Id,
    /// `None` for every node at which the step could end.
    pub to: Option<Id>,
    pub origin: Origin<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    /// A fact, or what merely ties a gap to its surroundings.
    Given,
    /// By its place in the list of suspects.
    Suspect(usize),
    /// A gap, the word in it, and the qname of what that could use.
    Gap(Id, &'a str, &'a str),
}

/// Leaves in `domains`, and in the links of each step, only what has support at both ends.
pub(super) fn narrow(steps: &[Step], links: &mut [Vec<Link<'_>>], domains: &mut Domains) {
    let size = |domains: &Domains| domains.values().map(FxHashSet::len).sum::<usize>();
    let mut before = usize::MAX;
    while before != size(domains) {
        before = size(domains);
        // Targets are the most selective, and stand last.
        for (step, links) in steps.iter().zip(links.iter_mut()).rev() {
            let (starts, ends) = supported(step, links, &domains[&step.from], &domains[&step.to]);
            for (variable, supported) in [(step.from, Some(starts)), (step.to, ends)] {
                if let (Some(domain), Some(supported)) = (domains.get_mut(&variable), supported) {
                    domain.retain(|id| supported.contains(id));
                }
            }
        }
    }
}

/// Drops the links that join nothing, and returns the nodes that the rest start and end at; `None` for all.
fn supported(
    step: &Step,
    links: &mut Vec<Link<'_>>,
    starts: &FxHashSet<Id>,
    ends: &FxHashSet<Id>,
) -> (FxHashSet<Id>, Option<FxHashSet<Id>>) {
    let leads_to =
        |link: &Link<'_>, ends: &FxHashSet<Id>| link.to.map_or(!ends.is_empty(), |to| ends.contains(&to));
    if step.min_hops.is_some() {
        let known = links.iter().filter_map(|link| Some((link.from, link.to?)));
        let reached = closure(starts.clone(), known.clone());
        let mut open = ends.clone();
        open.extend(links.iter().filter(|link| link.to.is_none() && !ends.is_empty()).map(|link| link.from));
        let leading = closure(open, known.map(|(from, to)| (to, from)));
        links.retain(|link| reached.contains(&link.from) && leads_to(link, &leading));
    } else {
        links.retain(|link| starts.contains(&link.from) && leads_to(link, ends));
    }
    let (mut from, mut to) = (FxHashSet::default(), Some(FxHashSet::default()));
    if step.min_hops == Some(0) {
        from = starts & ends;
        to = Some(from.clone());
    }
    for link in links.iter() {
        from.insert(link.from);
        match (link.to, &mut to) {
            (Some(end), Some(to)) => to.extend([end]),
            _ => to = None,
        }
    }
    (from, to)
}

/// The nodes, and all that the edges lead to from them.
fn closure(mut found: FxHashSet<Id>, edges: impl Iterator<Item = (Id, Id)>) -> FxHashSet<Id> {
    let (mut next, mut pending) = (FxHashMap::<Id, Vec<Id>>::default(), Vec::new());
    for (from, to) in edges {
        next.entry(from).or_default().push(to);
        pending.extend(found.contains(&from).then_some(from));
    }
    while let Some(id) = pending.pop() {
        pending.extend(next.remove(&id).into_iter().flatten().filter(|to| found.insert(*to)));
    }
    found
}
