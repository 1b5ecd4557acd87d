//! Which call sites and references the worst case of some patterns could match. They are most of the facts,
//! and a pattern that singles out its targets needs few of them.

use std::collections::BTreeMap;

use cfdb_core::store::{FactSource, IdSet};
use cfdb_core::{Label, Node, Result, key};
use cfdb_store::outline::{Pattern, Step, Variable};

use super::knowledge::admits;
use super::{World, is_use};
use crate::workspace::languages;

pub(super) const USES: [Label; 2] = [Label::CALL_SITE, Label::REFERENCE];

/// For each label in [`USES`] that is not needed whole, the nodes that are. The world has its other tables.
pub(super) fn needed_uses(world: &World<'_>, patterns: &[&Pattern]) -> Result<BTreeMap<Label, IdSet>> {
    let mut needed = BTreeMap::new();
    for label in USES {
        let variables = patterns.iter().flat_map(|&pattern| {
            let of_label = pattern.nodes.iter().filter(move |(_, labels)| labels.contains(&label));
            of_label.map(move |(&variable, _)| Some((pattern, selective_step(pattern, variable)?)))
        });
        let is_passed =
            |step: &Step| step.min_hops.is_some() && step.pairs.iter().any(|pair| pair.2 == label);
        let is_on_a_path = patterns.iter().flat_map(|pattern| &pattern.steps).any(is_passed);
        let Some(steps) = variables.collect::<Option<Vec<_>>>().filter(|_| !is_on_a_path) else { continue };

        let mut ids = IdSet::default();
        // The unbound ones may be of any target.
        if !steps.is_empty() {
            ids.extend(world.uses.iter().filter(|used| used.node.label == label).map(|used| used.node.id));
        }
        for (pattern, step) in steps {
            let ends = pattern.nodes[&step.to].iter().flat_map(|label| world.nodes(*label));
            let is_target = |node: &&Node| {
                may_have_twin(node) || admits(pattern, step.to, &|attribute| world.knows(node, attribute))
            };
            let targets: IdSet = ends.filter(is_target).map(|node| node.id).collect();
            for &pair in step.pairs.iter().filter(|pair| pair.1 == label) {
                ids.extend(
                    FactSource::edges(world.snapshot, pair, None, Some(&targets))?.iter().map(|it| it.src),
                );
            }
        }
        needed.insert(label, ids);
    }
    Ok(needed)
}

/// A step from the variable to what it uses, on which the pattern has a condition.
fn selective_step(pattern: &Pattern, variable: Variable) -> Option<&Step> {
    pattern.steps.iter().find(|step| {
        let is_single = step.from == variable && step.min_hops.is_none() && !step.is_undirected;
        is_single
            && step.pairs.iter().all(|pair| is_use(pair.0) && !USES.contains(&pair.2))
            && pattern.constrains(step.to)
    })
}

/// An outside item whose declaration was not read may be the same thing as one of another name.
fn may_have_twin(item: &Node) -> bool {
    item.get(key::IS_EXTERN) && !languages::named(item.get(key::LANGUAGE)).spec().reads_dependencies
}
