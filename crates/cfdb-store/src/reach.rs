//! Answers "does one node reach another", which is what a bare `*` asks.
//!
//! The engine has no sound form for that. Its `*` lists every walk. Its `SHORTEST` never returns to
//! the start, and in a subquery searches from every node. So the search is done here, from the end
//! that has fewer candidates, and the engine gets the result as a table of bits to filter by.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use cfdb_core::{EdgeLabel, Error, ErrorKind, Label, Result};
use lbug::{LogicalType, Value};

use crate::engine::{ROW, Session};
use crate::plan::{Reach, Values};

/// The most 64-bit words in one table.
const MAX_WORDS: usize = 2 << 20;

/// The edges that a store's queries have searched so far, as the rows of their ends.
#[derive(Default)]
pub(crate) struct Edges(Mutex<BTreeMap<(EdgeLabel, Label, Label), Links>>);

type Links = Arc<[(usize, usize)]>;

/// The rows of the nodes that can stand at each end and between them, in order.
pub(crate) struct Candidates {
    pub from: Vec<usize>,
    pub to: Vec<usize>,
    pub through: Option<Vec<usize>>,
}

/// A condition that holds for two candidates exactly if the first reaches the second.
pub(crate) fn condition(
    reach: &Reach,
    rows: &Candidates,
    edges: &Edges,
    session: &Session<'_>,
    values: &mut Values,
) -> Result<String> {
    let is_forward = rows.from.len() <= rows.to.len();
    let mut sides = [(&reach.from.name, &rows.from), (&reach.to.name, &rows.to)];
    if !is_forward {
        sides.reverse();
    }
    let [(near, starts), (far, ends)] = sides.map(|(name, rows)| (format!("{name}.{ROW}"), rows));
    let mut links = Vec::new();
    for &pair in &reach.pairs {
        for &(from, to) in &*edges.of(pair, session)? {
            links.extend((is_forward || !reach.is_directed).then_some((from, to)));
            links.extend((!is_forward || !reach.is_directed).then_some((to, from)));
        }
    }
    let mut search = Search::new(&links, rows, reach);

    // Both tables are indexed by a remainder that tells the candidates apart. Any other node gets
    // some candidate's answer, and the conditions that made it no candidate then drop it.
    let (slot_count, width) = (spread(starts), spread(ends).div_ceil(64));
    let (mut slots, mut any) = (vec![0; slot_count], vec![0_i64; width]);
    let mut distinct = BTreeMap::<Vec<i64>, usize>::new();
    let is_end = marks(ends, search.seen.len());
    for &start in starts {
        session.check_time()?;
        let mut bits = vec![0_i64; width];
        for &end in search.from(start).iter().filter(|&&end| is_end[end] && (near != far || end == start)) {
            let word = end / 64 % width;
            bits[word] |= 1 << (end % 64);
            any[word] |= bits[word];
        }
        if near != far && bits.iter().any(|&word| word != 0) {
            let next = (distinct.len() + 1) * width;
            if next > MAX_WORDS {
                return Err(Error::new(ErrorKind::Limit, "a `*` joins too many pairs of nodes")
                    .with_hint("put a filter on one of its ends"));
            }
            slots[start % slot_count] = *distinct.entry(bits).or_insert(next);
        }
    }

    // The first row is the union of the others: by it the engine can filter one end on its own.
    let mut table = any;
    table.resize((distinct.len() + 1) * width, 0);
    for (bits, &slot) in &distinct {
        table[slot..slot + width].copy_from_slice(bits);
    }
    let mut list = |numbers: Vec<i64>| {
        values.add(Value::List(LogicalType::Int64, numbers.into_iter().map(Value::Int64).collect()))
    };
    let bit = |table: &str, slot: &str| {
        format!("({table}[{slot} + {far} / 64 % {width} + 1] >> {far} % 64) & 1 = 1")
    };
    let is_reached = bit(&list(table[..width].to_vec()), "0");
    if near == far {
        return Ok(is_reached);
    }
    let slot =
        format!("{}[{near} % {slot_count} + 1]", list(slots.into_iter().map(|slot| slot as i64).collect()));
    Ok(format!("{slot} > 0 AND {is_reached} AND {}", bit(&list(table), &slot)))
}

/// The ends of a shortest path that fail its condition on hops.
///
/// The engine tests the ends as well, so these must be let through. That changes nothing else as
/// long as none of them can lie inside a path: it is its side's only end, or the edges stop there.
pub(crate) fn excused_ends(
    reach: &Reach,
    rows: &Candidates,
    edges: &Edges,
    session: &Session<'_>,
) -> Result<String> {
    let fails =
        |row: &usize| rows.through.as_ref().is_some_and(|through| through.binary_search(row).is_err());
    let excused: BTreeSet<usize> = rows.from.iter().chain(&rows.to).copied().filter(fails).collect();
    let (mut left, mut entered) = (BTreeSet::new(), BTreeSet::new());
    for &pair in reach.pairs.iter().filter(|_| !excused.is_empty()) {
        for &(from, to) in &*edges.of(pair, session)? {
            left.extend(excused.get(&from));
            entered.extend(excused.get(&to));
        }
    }
    let inside: BTreeSet<usize> = if reach.is_directed { &left & &entered } else { &left | &entered };
    let has_pairs = !rows.from.is_empty() && !rows.to.is_empty();
    if has_pairs && inside.iter().any(|&row| rows.from != [row] && rows.to != [row]) {
        let message = "the engine would lose the shortest paths whose ends fail the condition on hops";
        return Err(Error::new(ErrorKind::Query, message).with_hint(
            "put that condition on both ends too, or write a bound such as `*1..4` in place of `SHORTEST`",
        ));
    }
    // A parameter cannot stand here, and the engine reads a string much faster than a list.
    Ok(format!("CAST('{:?}' AS INT64[])", Vec::from_iter(excused)))
}

impl Edges {
    fn of(&self, pair: (EdgeLabel, Label, Label), session: &Session<'_>) -> Result<Links> {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(links) = known().get(&pair) {
            return Ok(Arc::clone(links));
        }
        let (label, from, to) = pair;
        let query = format!("MATCH (a:`{from}`)-[:`{label}`]->(b:`{to}`) RETURN a.{ROW}, b.{ROW}");
        let links: Links = session
            .query(&query, Vec::new())?
            .filter_map(|ends| Some((row(&ends[0])?, row(&ends[1])?)))
            .collect();
        known().insert(pair, Arc::clone(&links));
        Ok(links)
    }
}

pub(crate) fn row(value: &Value) -> Option<usize> {
    if let Value::Int64(row) = value { usize::try_from(*row).ok() } else { None }
}

/// A breadth-first search that is run many times over one graph.
struct Search<'a> {
    reach: &'a Reach,
    next: Vec<Vec<usize>>,
    may_pass: Option<Vec<bool>>,
    /// For each node, the last round in which it was found.
    seen: Vec<u64>,
    round: u64,
    found: Vec<usize>,
}

impl<'a> Search<'a> {
    fn new(links: &[(usize, usize)], rows: &Candidates, reach: &'a Reach) -> Self {
        let lasts = [Some(&rows.from), Some(&rows.to), rows.through.as_ref()]
            .into_iter()
            .filter_map(|rows| rows?.last());
        let size =
            links.iter().map(|&(a, b)| a.max(b)).chain(lasts.copied()).max().map_or(0, |last| last + 1);
        let mut next = vec![Vec::new(); size];
        for &(from, to) in links {
            next[from].push(to);
        }
        let may_pass = rows.through.as_ref().map(|rows| marks(rows, size));
        Self { reach, next, may_pass, seen: vec![0; size], round: 0, found: Vec::new() }
    }

    /// The nodes at the end of a walk of an allowed length, each once.
    fn from(&mut self, start: usize) -> &[usize] {
        self.found.clear();
        self.found.push(start);
        self.round += 1;
        self.seen[start] = self.round;
        let (mut hops, mut frontier) = (0, 0);
        while frontier < self.found.len() && self.reach.max.is_none_or(|max| hops < max) {
            // Short of the least length, a node does not count yet and may be found again.
            let is_short = hops < self.reach.min;
            self.round += u64::from(is_short);
            let end = self.found.len();
            for at in frontier..end {
                let node = self.found[at];
                if hops == 0 || self.may_pass.as_ref().is_none_or(|may_pass| may_pass[node]) {
                    for &next in &self.next[node] {
                        if std::mem::replace(&mut self.seen[next], self.round) != self.round {
                            self.found.push(next);
                        }
                    }
                }
            }
            frontier = if is_short { self.found.drain(..end).count() - end } else { end };
            hops += 1;
        }
        if self.reach.skips_start {
            self.found.retain(|&node| node != start);
        }
        &self.found
    }
}

/// A divisor that leaves a different remainder for each of these ordered rows.
fn spread(rows: &[usize]) -> usize {
    rows.first().zip(rows.last()).map_or(1, |(first, last)| last - first + 1)
}

fn marks(rows: &[usize], size: usize) -> Vec<bool> {
    let mut marks = vec![false; size];
    rows.iter().for_each(|&row| marks[row] = true);
    marks
}
