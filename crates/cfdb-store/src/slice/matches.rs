//! Finds every node and edge that a match of a stage could use, by semi-joins along its steps.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::store::IdSet;
use cfdb_core::{Edge, Id, Node, Result};
use rustc_hash::FxHashMap;

use super::tables::{NodesById, Tables};
use crate::outline::{Step, Variable};
use crate::vet::stages::{Condition, Stage};

/// What reading a node of a whole table costs, beside following the edges of one.
const SCAN_COST: f64 = 0.05;

/// What the matches of a stage use, and perhaps more.
#[derive(Default)]
pub(super) struct Matches {
    /// What each variable can be. One that is absent has not been looked at yet.
    pub ids: BTreeMap<Variable, IdSet>,
    /// The edges of each step, once they are read.
    pub links: Vec<Option<Vec<Link>>>,
    /// The nodes of each variable that a condition reads, in one table for each of its labels.
    nodes: BTreeMap<Variable, Vec<NodesById>>,
}

/// An edge as a step crosses it.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub edge: Edge,
    is_reversed: bool,
}

impl Matches {
    /// `None` if the stage has no match. `earlier` is what was found for the stages before it.
    pub(super) fn find(
        stage: &Stage,
        earlier: &[Option<Self>],
        tables: &mut Tables<'_>,
    ) -> Result<Option<Self>> {
        let mut matches = Self { links: vec![None; stage.steps.len()], ..Self::default() };
        if stage.is_impossible() {
            return Ok(None);
        }
        for (&variable, &at) in &stage.given {
            let Some(earlier) = &earlier[at] else { return Ok(None) };
            matches.ids.insert(variable, earlier.ids[&variable].clone());
            matches.test_nodes(stage, variable, tables)?;
        }
        while !matches.is_empty() {
            match (matches.cheapest_step(stage), matches.cheapest_scan(stage, tables)) {
                (Some((at, cost)), scan) if scan.is_none_or(|scan| cost <= scan.1) => {
                    matches.follow(stage, at, tables)?;
                }
                (_, Some((variable, _))) => matches.test_nodes(stage, variable, tables)?,
                _ => break,
            }
        }
        // That many rounds settle a pattern without cycles, and stopping early only keeps too much.
        for _ in 0..stage.steps.len() {
            let before = matches.size();
            (0..stage.steps.len()).for_each(|at| matches.join(stage, at));
            if matches.size() == before {
                break;
            }
        }
        matches.nodes.clear();
        Ok((!matches.is_empty()).then_some(matches))
    }

    fn is_empty(&self) -> bool {
        self.ids.values().any(IdSet::is_empty)
    }

    fn size(&self) -> usize {
        self.ids.values().map(IdSet::len).sum()
    }

    /// The unread step with the fewest nodes at one of its ends, and their number.
    fn cheapest_step(&self, stage: &Stage) -> Option<(usize, f64)> {
        let unread = stage.steps.iter().enumerate().filter(|(at, _)| self.links[*at].is_none());
        let ends = unread.flat_map(|(at, step)| [(at, step.from), (at, step.to)]);
        let sizes = ends.filter_map(|(at, end)| Some((at, self.ids.get(&end)?.len() as f64)));
        sizes.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The variable that is cheapest to start from by reading its whole tables, and that cost.
    fn cheapest_scan(&self, stage: &Stage, tables: &Tables<'_>) -> Option<(Variable, f64)> {
        let open = stage.nodes.iter().filter(|(variable, _)| !self.ids.contains_key(variable));
        let costs = open.map(|(&variable, labels)| {
            let count: usize = labels.iter().map(|&label| tables.source.count(label)).sum();
            (variable, count as f64 * (SCAN_COST + stage.share(variable)))
        });
        costs.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Reads a variable's nodes, and keeps those that its conditions do not rule out.
    fn test_nodes(&mut self, stage: &Stage, variable: Variable, tables: &mut Tables<'_>) -> Result<()> {
        let conditions: Vec<&Condition> = stage.conditions.iter().filter(|it| it.reads(variable)).collect();
        if !self.ids.contains_key(&variable)
            && let Some((condition, key)) =
                conditions.iter().find_map(|it| Some((it, it.searched_key(variable)?)))
        {
            let mut ids = IdSet::default();
            for &label in &stage.nodes[&variable] {
                ids.extend(
                    tables.source.ids_where(label, key, &|text| condition.admits_text(variable, text))?,
                );
            }
            self.ids.insert(variable, ids);
        }
        let among = self.ids.get(&variable);
        if among.is_some_and(|ids| ids.is_empty() || conditions.is_empty()) {
            return Ok(());
        }
        let attributes: BTreeSet<String> =
            conditions.iter().flat_map(|condition| condition.attributes(variable)).cloned().collect();
        let read = stage.nodes[&variable].iter().map(|&label| tables.nodes(label, among, &attributes));
        let read: Vec<NodesById> = read.collect::<Result<_>>()?;
        let passes = |node: &&Node| admits(&conditions, &|wanted| (wanted == variable).then_some(*node));
        let ids = match among {
            Some(ids) => ids.iter().filter_map(|id| find(&read, id)).filter(passes).map(|it| it.id).collect(),
            None => read.iter().flat_map(|nodes| nodes.values()).filter(passes).map(|it| it.id).collect(),
        };
        self.ids.insert(variable, ids);
        self.nodes.insert(variable, read);
        Ok(())
    }

    /// Reads the edges of a step, at least one of whose ends has been looked at.
    fn follow(&mut self, stage: &Stage, at: usize, tables: &mut Tables<'_>) -> Result<()> {
        let step = &stage.steps[at];
        let (from, to, mut links) = (self.ids.get(&step.from), self.ids.get(&step.to), Vec::new());
        let new_end = from.map_or(Some(step.from), |_| to.is_none().then_some(step.to));
        for &pair in &step.pairs {
            for is_reversed in [false, true].into_iter().take(1 + usize::from(step.is_undirected)) {
                let link = |&edge: &Edge| Link { edge, is_reversed };
                let (src, dst) = if is_reversed { (to, from) } else { (from, to) };
                match step.min_hops {
                    Some(_) => links.extend(tables.all_edges(pair)?.iter().map(link)),
                    None => links.extend(tables.source.edges(pair, src, dst)?.iter().map(link)),
                }
            }
        }
        self.links[at] = Some(links);
        self.join(stage, at);
        if let Some(variable) = new_end {
            self.test_nodes(stage, variable, tables)?;
        }
        self.test_links(stage, at);
        self.join(stage, at);
        Ok(())
    }

    /// Drops the edges of a single step whose two ends together fail a condition.
    fn test_links(&mut self, stage: &Stage, at: usize) {
        let Step { from, to, min_hops, .. } = stage.steps[at];
        let conditions = Vec::from_iter(stage.conditions.iter().filter(|it| it.reads(from) && it.reads(to)));
        if let (Some(links), Some(starts), Some(ends), None, false) =
            (&mut self.links[at], self.nodes.get(&from), self.nodes.get(&to), min_hops, conditions.is_empty())
        {
            links.retain(|link| {
                let ends = [(from, find(starts, &link.from())), (to, find(ends, &link.to()))];
                admits(&conditions, &|wanted| ends.iter().find(|end| end.0 == wanted)?.1)
            });
        }
    }

    /// Narrows a step's edges by its ends, and then its ends by its edges.
    fn join(&mut self, stage: &Stage, at: usize) {
        let (step, Some(links)) = (&stage.steps[at], &mut self.links[at]) else { return };
        let (from, to) = (self.ids.get(&step.from), self.ids.get(&step.to));
        let has = |ids: Option<&IdSet>, id: Id| ids.is_none_or(|ids| ids.contains(&id));
        let (starts, ends) = if step.min_hops.is_some() {
            let ends =
                from.map(|ids| reached(ids, links.iter().map(|it| (it.from(), it.to())), step.max_hops));
            let starts =
                to.map(|ids| reached(ids, links.iter().map(|it| (it.to(), it.from())), step.max_hops));
            links.retain(|link| has(ends.as_ref(), link.from()) && has(starts.as_ref(), link.to()));
            (starts, ends)
        } else {
            links.retain(|link| has(from, link.from()) && has(to, link.to()));
            (Some(links.iter().map(Link::from).collect()), Some(links.iter().map(Link::to).collect()))
        };
        for (variable, found) in [(step.from, starts), (step.to, ends)] {
            match (self.ids.get_mut(&variable), found) {
                (Some(ids), Some(found)) => ids.retain(|id| found.contains(id)),
                (None, Some(found)) => drop(self.ids.insert(variable, found)),
                (_, None) => {}
            }
        }
    }
}

impl Link {
    fn from(&self) -> Id {
        if self.is_reversed { self.edge.dst } else { self.edge.src }
    }

    fn to(&self) -> Id {
        if self.is_reversed { self.edge.src } else { self.edge.dst }
    }
}

fn find<'a>(tables: &'a [NodesById], id: &Id) -> Option<&'a Node> {
    tables.iter().find_map(|nodes| nodes.get(id))
}

fn admits<'a>(conditions: &[&Condition], nodes: &dyn Fn(Variable) -> Option<&'a Node>) -> bool {
    conditions.iter().all(|condition| condition.truth(nodes) != Some(false))
}

/// The starts, and all that they reach in at most so many hops.
fn reached(starts: &IdSet, links: impl Iterator<Item = (Id, Id)>, max_hops: Option<u32>) -> IdSet {
    let mut next = FxHashMap::<Id, Vec<Id>>::default();
    links.for_each(|(from, to)| next.entry(from).or_default().push(to));
    let (mut found, mut frontier, mut hops) = (starts.clone(), Vec::from_iter(starts.iter().copied()), 0);
    while !frontier.is_empty() && max_hops.is_none_or(|max| hops < max) {
        let neighbours = frontier.iter().filter_map(|id| next.get(id)).flatten();
        frontier = neighbours.copied().filter(|&id| found.insert(id)).collect();
        hops += 1;
    }
    found
}
