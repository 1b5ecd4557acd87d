//! The jobs that give each macro the calls in those of its rules that were never expanded, and those of
//! macros in an item's place, which no other item holds. They can start only when all others are done.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::Job;
use super::kept::Versions;
use crate::model::DefRef;
use crate::model::lookups::digest;
use crate::names::Names;
use crate::units::NestedCall;

#[derive(Hash)]
pub(super) struct Macro {
    pub def: DefRef,
    pub used_rules: Vec<usize>,
    /// The macro calls that its rules have put in an item's place, each with the digest of its job's text.
    pub calls: Vec<(DefRef, u64)>,
}

pub(super) fn jobs(names: &Names<'_>, done: &[(Job, Versions)]) -> Vec<Job> {
    let outline = |unit| names.units.outline(names.world, unit);
    let outlines = Vec::from_iter(names.world.members().map(outline));
    let in_bodies = done.iter().flat_map(|(_, versions)| &versions.first().findings.used_rules);
    let mut used = Vec::from_iter(in_bodies.chain(outlines.iter().flat_map(|it| &it.used_rules)).copied());
    used.sort();
    used.dedup();
    let mut nested = BTreeMap::<_, &NestedCall>::new();
    for call in outlines.iter().flat_map(|outline| &outline.nested_calls) {
        match nested.entry((call.holder, call.line, call.col)) {
            Entry::Vacant(entry) => _ = entry.insert(call),
            // A call that is made outside tests stands for the others.
            Entry::Occupied(mut first) if first.get().is_test => _ = first.insert(call),
            Entry::Occupied(_) => {}
        }
    }
    let describe = |&def: &DefRef| {
        let rules = used[used.partition_point(|(it, _)| *it < def)..].iter().take_while(|(it, _)| *it == def);
        let calls = nested.range((def, 0, 0)..=(def, u32::MAX, u32::MAX)).map(|(_, it)| it);
        Macro {
            def,
            used_rules: rules.map(|(_, rule)| *rule).collect(),
            calls: calls.map(|it| (it.call, outline(it.call.unit).texts[&it.path])).collect(),
        }
    };
    let with_macros = done.iter().filter_map(|(job, versions)| {
        let macros = Vec::from_iter(versions.first().findings.macros.iter().map(describe));
        let text = digest((job.text, &macros));
        (!macros.is_empty()).then(|| Job {
            unit: job.unit,
            path: job.path.clone(),
            text,
            rules: Some(macros),
        })
    });
    with_macros.collect()
}
