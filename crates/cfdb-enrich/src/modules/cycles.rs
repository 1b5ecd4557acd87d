//! The sets of modules that reach each other, each with its shortest way round.

use std::collections::{BTreeMap, VecDeque};

use cfdb_core::Label as L;

use crate::graph::{At, Graph, Links};

pub(super) struct Cycle {
    /// In the order of their qnames.
    pub members: Vec<At>,
    /// Each uses the next, and the last the first.
    pub way: Vec<At>,
}

pub(super) fn find(graph: &Graph, uses: impl Iterator<Item = (At, At)>) -> Vec<Cycle> {
    // Numbered by qname, so that ties are broken by name.
    let mut modules = Vec::from_iter(graph.all(L::MODULE));
    modules.sort_by_key(|&module| graph.qname(module));
    let numbers = BTreeMap::from_iter(modules.iter().copied().zip(0..));
    let pairs = Vec::from_iter(uses.map(|(from, to)| (numbers[&from], numbers[&to])));
    let group = groups(modules.len(), &pairs);
    let inside = pairs.into_iter().filter(|&(from, to)| group[from] == group[to]).collect();
    let links = Links::new(modules.len(), inside);

    let mut members = BTreeMap::<usize, Vec<usize>>::new();
    (0..modules.len()).for_each(|module| members.entry(group[module]).or_default().push(module));
    let cycle = |members: Vec<usize>| {
        let mut best = Vec::new();
        for &start in &members {
            let limit = if best.is_empty() { usize::MAX } else { best.len() };
            best = way_round(&links, start, limit).unwrap_or(best);
        }
        let placed = |numbers: Vec<usize>| numbers.into_iter().map(|it| modules[it]).collect();
        Cycle { members: placed(members), way: placed(best) }
    };
    members.into_values().filter(|members| members.len() > 1).map(cycle).collect()
}

/// For each node, one that stands for all that it reaches and is reached by. This is Kosaraju's algorithm.
fn groups(size: usize, pairs: &[(usize, usize)]) -> Vec<usize> {
    let forward = Links::new(size, pairs.to_vec());
    let (mut is_seen, mut finished) = (vec![false; size], Vec::new());
    let mut pending = Vec::from_iter((0..size).map(|node| (node, false)));
    while let Some((node, is_done)) = pending.pop() {
        if is_done {
            finished.push(node);
        } else if !std::mem::replace(&mut is_seen[node], true) {
            pending.push((node, true));
            pending.extend(forward.from(node).map(|next| (next, false)));
        }
    }
    let backward = Links::new(size, pairs.iter().map(|&(from, to)| (to, from)).collect());
    let mut group = vec![usize::MAX; size];
    for root in finished.into_iter().rev() {
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            if group[node] == usize::MAX {
                group[node] = root;
                pending.extend(backward.from(node));
            }
        }
    }
    group
}

/// The shortest way from a node back to it, if that has fewer than `limit` steps and no node before `start`.
fn way_round(links: &Links, start: usize, limit: usize) -> Option<Vec<usize>> {
    let mut came_from = BTreeMap::new();
    let mut queue = VecDeque::from([(start, 1)]);
    while let Some((node, steps)) = queue.pop_front().filter(|&(_, steps)| steps < limit) {
        for next in links.from(node).filter(|&next| next >= start) {
            if next == start {
                let mut way =
                    Vec::from_iter(std::iter::successors(Some(node), |it| came_from.get(it).copied()));
                way.reverse();
                return Some(way);
            }
            came_from.entry(next).or_insert_with(|| {
                queue.push_back((next, steps + 1));
                node
            });
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cycles_that_touch_are_one_group_with_one_shortest_way() {
        let pairs = [(0, 1), (1, 2), (2, 0), (2, 3), (3, 2), (3, 4), (4, 5), (5, 4), (6, 0)];
        let group = groups(7, &pairs);
        assert!(group[..4].iter().all(|it| *it == group[0]) && group[4] == group[5]);
        assert!(group[0] != group[4] && group[0] != group[6]);
        let links = Links::new(7, pairs.to_vec());
        assert_eq!(way_round(&links, 0, usize::MAX), Some(vec![0, 1, 2]));
        assert_eq!((way_round(&links, 0, 3), way_round(&links, 2, 3)), (None, Some(vec![2, 3])));
    }
}
