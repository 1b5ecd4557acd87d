//! Finds close vectors without comparing all pairs.
//!
//! The vectors are halved again and again by random planes, and only those that stay together are compared. Close
//! ones are seldom parted, and hardly ever in each of several such trees. The work grows as n log n.

use super::Vector;

const TREES: u64 = 12;

/// A group of up to this many is not split.
const LEAF: usize = 128;

/// How many neighbours each vector gets.
pub(super) const KEPT: usize = 8;

#[derive(Clone)]
pub(super) struct Near {
    /// Its place among the vectors.
    pub at: usize,
    pub cosine: f32,
}

/// For each vector its neighbours, the nearest first.
pub(super) fn nearest(vectors: &[&Vector]) -> Vec<Vec<Near>> {
    let mut nearest = vec![Vec::<Near>::new(); vectors.len()];
    let mut offer = |to: usize, at: usize, cosine: f32| {
        let kept = &mut nearest[to];
        let rank = kept.partition_point(|better| better.cosine >= cosine);
        if rank < KEPT && kept.iter().all(|known| known.at != at) {
            kept.insert(rank, Near { at, cosine });
            kept.truncate(KEPT);
        }
    };
    for group in groups(vectors) {
        for (at, &a) in group.iter().enumerate() {
            for &b in &group[at + 1..] {
                let cosine = vectors[a].cosine(vectors[b]);
                offer(a, b, cosine);
                offer(b, a, cosine);
            }
        }
    }
    nearest
}

/// The leaves of all the trees.
fn groups(vectors: &[&Vector]) -> Vec<Vec<usize>> {
    let mut leaves = Vec::new();
    for seed in 0..if vectors.len() > LEAF { TREES } else { 1 } {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut waiting = vec![Vec::from_iter(0..vectors.len())];
        while let Some(group) = waiting.pop() {
            if group.len() <= LEAF {
                leaves.push(group);
                continue;
            }
            let [a, b] = [(); 2].map(|()| vectors[group[random.u32(..group.len() as u32) as usize]]);
            let lean = |at: usize| (vectors[at].cosine(a) - vectors[at].cosine(b), at);
            let mut leanings = Vec::from_iter(group.into_iter().map(lean));
            leanings.sort_by(|x, y| x.0.total_cmp(&y.0));
            let halves = leanings.chunks(leanings.len().div_ceil(2));
            waiting.extend(halves.map(|half| half.iter().map(|&(_, at)| at).collect()));
        }
    }
    leaves
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn planted_neighbours_are_found_without_comparing_all_pairs() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut vectors = Vec::new();
        for _ in 0..2000 {
            let parts: Vec<i8> = (0..24).map(|_| random.i8(-80..=80)).collect();
            let near = parts.iter().map(|part| part + random.i8(-30..=30)).collect();
            vectors.extend([Vector::new(parts), Vector::new(near)]);
        }
        let vectors = Vec::from_iter(&vectors);
        let found = nearest(&vectors).iter().enumerate().filter(|(at, near)| near[0].at == at ^ 1).count();
        assert!(found >= 3960, "{found}");

        let compared: usize = groups(&vectors).iter().map(|group| group.len() * (group.len() - 1) / 2).sum();
        assert!(compared * 2 < 4000 * 3999 / 2, "{compared}");
    }

    #[test]
    fn each_of_many_copies_has_only_a_few_neighbours() {
        let copy = Vector::new(vec![1, 2, 3]);
        assert!(nearest(&[&copy; 300]).iter().all(|near| near.len() == KEPT));
        assert!(nearest(&[]).is_empty());
    }
}
