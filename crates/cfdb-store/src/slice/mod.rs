//! Cuts a graph down to what can affect the rows of some queries, so that the engine loads only that.

mod matches;
mod tables;

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::store::{FactSource, IdSet, Needs};
use cfdb_core::{Edge, Facts, Label, Result};

use self::matches::Matches;
use self::tables::Tables;
use crate::Vetted;
use crate::vet::stages::Stage;

/// A part of the source on which each of the queries gives the same rows, in the same order, as on
/// all of it. Its nodes have every attribute that any of the queries needs.
///
/// A query whose rows can depend on the engine's plan gets its tables whole.
pub fn slice(queries: &[&Vetted], source: &dyn FactSource) -> Result<Facts> {
    let (mut needs, mut whole, mut kept) = (Needs::default(), Needs::default(), Kept::default());
    let mut tables = Tables::new(source);
    for plan in queries.iter().filter_map(|query| query.plan.as_ref()) {
        needs.extend(&plan.needs);
        if plan.needs_whole_tables {
            whole.extend(&plan.needs);
        }
    }
    for plan in queries.iter().filter_map(|query| query.plan.as_ref()) {
        for branch in plan.branches.iter().filter(|_| !whole.covers(&plan.needs)) {
            kept.add_branch(&branch.stages, &mut tables)?;
        }
    }
    drop(tables);

    let mut facts = Facts::default();
    for (&label, attributes) in &needs.nodes {
        if whole.nodes.contains_key(&label) {
            facts.nodes.extend(source.nodes(label, None, attributes)?);
        } else if let Some(ids) = kept.nodes.get(&label).filter(|ids| !ids.is_empty()) {
            facts.nodes.extend(source.nodes(label, Some(ids), attributes)?);
        }
    }
    facts.edges = kept.edges;
    for &pair in &whole.edges {
        facts.edges.extend(source.edges(pair, None, None)?);
    }
    facts.edges.sort_unstable();
    facts.edges.dedup();
    Ok(facts)
}

#[derive(Default)]
struct Kept {
    /// Each set may also hold ids of other labels.
    nodes: BTreeMap<Label, IdSet>,
    edges: Vec<Edge>,
}

impl Kept {
    fn add_branch(&mut self, stages: &[Stage], tables: &mut Tables<'_>) -> Result<()> {
        let mut found: Vec<Option<Matches>> = Vec::new();
        for stage in stages {
            let is_tried = stage.parent.is_none_or(|parent| found[parent].is_some());
            found.push(if is_tried { Matches::find(stage, &found, tables)? } else { None });
        }
        for (stage, matches) in stages.iter().zip(&found) {
            let Some(matches) = matches else { continue };
            for (variable, ids) in &matches.ids {
                for &label in &stage.nodes[variable] {
                    self.nodes.entry(label).or_default().extend(ids);
                }
            }
            for (step, links) in stage.steps.iter().zip(&matches.links) {
                let edges = links.iter().flatten().map(|link| link.edge);
                self.edges.extend(edges.clone());
                let passed =
                    step.pairs.iter().filter(|_| step.min_hops.is_some()).flat_map(|it| [it.1, it.2]);
                for label in BTreeSet::from_iter(passed) {
                    let ids = edges.clone().flat_map(|edge| [edge.src, edge.dst]);
                    self.nodes.entry(label).or_default().extend(ids);
                }
            }
        }
        Ok(())
    }
}
