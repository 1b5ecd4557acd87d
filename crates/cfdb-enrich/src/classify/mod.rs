//! Gives each finding of the split-brain and bypass queries its likely cause.
//!
//! The patterns themselves are defined in the catalog alone; this pass reads their rows.

mod cause;
pub(crate) mod rows;

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{EdgeLabel as E, Id, Label as L, Layer, Node, Result, key};

use crate::graph::{At, Graph};
use crate::words::{distinct, rounded};
use crate::{Ask, ClassifySettings, Output, Pass, Question, no_inputs};
use cause::Sides;

pub(crate) const PASS: Pass = Pass {
    layer: Layer::Classify,
    reads: &[
        Layer::Metrics,
        Layer::Contexts,
        Layer::Reachability,
        Layer::History,
        Layer::Concepts,
        Layer::Docs,
    ],
    numerous: &[L::PARAM],
    inputs: no_inputs,
    questions: |_| Ok(rows::QUERIES.iter().map(|(name, _)| Question::Catalog(name)).collect()),
    derive: |graph, _, ask| derive(graph, &ClassifySettings::default(), ask),
};

/// One instance of a pattern: a row of its query.
struct Instance {
    pattern: &'static str,
    kind: String,
    subject: String,
    sides: Vec<At>,
    /// What the query saw, in words.
    evidence: String,
    /// The file, line and column, where the row has a better place than a side's.
    place: Option<(String, u32, u32)>,
}

pub(crate) fn derive(graph: &Graph, settings: &ClassifySettings, ask: Ask) -> Result<Output> {
    let mut out = Output::default();
    let items = rows::Items::new(graph);
    let mut instances = Vec::new();
    for (name, read) in rows::QUERIES {
        instances.extend(read(&rows::Table::new(name, &ask(&Question::Catalog(name), &out.facts)?), &items)?);
    }
    // Several entry points may reach one split.
    let mut seen = BTreeSet::new();
    instances.retain(|s| seen.insert((s.kind.clone(), s.subject.clone(), s.sides.clone(), s.place.clone())));

    let is_live = |item: At| graph[item].get(key::REACHABLE_FROM_ENTRY) || graph[item].get(key::MAYBE_LIVE);
    let is_root = |item: At| {
        graph[item].get(key::REACHABLE_FROM_ENTRY) || graph[item].get(key::MAYBE_LIVE_REASON) == "public_api"
    };
    let knows_liveness = graph.own(L::ITEM).any(is_root);
    let mut repeats = BTreeMap::<Id, usize>::new();
    for instance in instances.iter().filter(|instance| !instance.sides.is_empty()) {
        let is_dead = knows_liveness && !instance.sides.iter().any(|&side| is_live(side));
        let sides = Sides { graph, items: &instance.sides, settings, is_dead };
        let qnames = instance.sides.iter().map(|&side| graph.qname(side));
        let parts: Vec<&str> =
            ["finding", &instance.kind, &instance.subject].into_iter().chain(qnames).collect();
        let repeat = repeats.entry(Id::of(&parts)).or_default();
        *repeat += 1;
        let id = out.facts.add(finding(Id::of(&parts).child(&[&repeat.to_string()]), instance, &sides));
        for &side in &instance.sides {
            out.facts.link(id, E::INVOLVES, graph[side].id);
        }
    }
    Ok(out)
}

fn finding(id: Id, instance: &Instance, sides: &Sides) -> Node {
    let graph = sides.graph;
    let cause = sides.cause(instance);
    let keeper = sides.keeper();
    let others = sides.items.iter().copied().filter(|&side| side != keeper);
    let contexts = sides.contexts();
    let node = Node::new(L::FINDING, id)
        .and(key::PATTERN, instance.pattern)
        .and(key::KIND, &instance.kind)
        .and(key::SUBJECT, &instance.subject)
        .and(key::CLASS, cause.class)
        .and(key::CONFIDENCE_SCORE, rounded(cause.confidence))
        .and(key::CANONICAL_SIDE, graph.qname(keeper))
        .and(key::OTHER_SIDES, distinct(others.clone().map(|side| graph.qname(side).to_owned())))
        .and(key::EVIDENCE, [vec![instance.evidence.clone()], cause.evidence].concat())
        .and(key::AGE_DELTA_DAYS, sides.age_delta_days().unwrap_or(-1))
        .and(
            key::RFC_REFERENCES,
            distinct(sides.documents().map(|(_, doc)| graph[doc].get(key::PATH).to_owned())),
        )
        .and(key::IS_CROSS_CONTEXT, contexts.len() > 1)
        .and(key::BOUNDED_CONTEXTS, contexts.into_iter().map(String::from).collect::<Vec<_>>());
    match &instance.place {
        Some((file, line, col)) => node.at(file, *line, *col),
        None => graph.placed(node, others.min_by_key(|&side| graph.qname(side)).unwrap_or(keeper)),
    }
}
