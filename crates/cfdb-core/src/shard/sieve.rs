//! Quick tests of ids, for scans in which few rows match.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::Shard;
use crate::store::IdSet;
use crate::{EdgeLabel, Id};

/// A set of ids, behind a table of bits that rules out most others without hashing them.
pub struct Sieve<'a> {
    ids: &'a IdSet,
    bits: Bits,
}

/// One bit for each of some numbers, which are as good as random. Several numbers may share a bit.
struct Bits(FixedBitSet);

impl<'a> Sieve<'a> {
    pub fn new(ids: &'a IdSet) -> Self {
        let mut bits = Bits::for_count(ids.len());
        for id in ids {
            bits.insert(id.bits() as usize);
        }
        Self { ids, bits }
    }

    #[inline]
    pub(super) fn has(&self, id: Id) -> bool {
        self.bits.has(id.bits() as usize) && self.ids.contains(&id)
    }

    pub(super) fn count(&self) -> usize {
        self.ids.len()
    }
}

/// A sum over the distinct edges of a label, so that neither their order nor their shards count.
pub fn edge_sum(shards: &[&Shard], label: EdgeLabel) -> u128 {
    let salt = Id::of(&[label.as_str()]).bits();
    // Ids are hashes already.
    let hash = |src: Id, dst: Id| ((src.bits() ^ salt) | 1).wrapping_mul(dst.bits().rotate_left(64) | 1);
    let counts = shards.iter().flat_map(|shard| shard.edge_counts()).filter(|it| it.0 == label);
    let count = counts.map(|it| it.1).sum();
    let (mut seen, mut seen_again, mut sum) = (Bits::for_count(count), Bits::for_count(count), 0_u128);
    for shard in shards {
        shard.each_edge(label, |src, dst| {
            let hash = hash(src, dst);
            sum = sum.wrapping_add(hash);
            if !seen.insert((hash >> 64) as usize) {
                seen_again.insert((hash >> 64) as usize);
            }
        });
    }
    // Only the few edges that share a bit can have been counted twice.
    let mut sharing = FxHashSet::default();
    for shard in shards {
        shard.each_edge(label, |src, dst| {
            let hash = hash(src, dst);
            if seen_again.has((hash >> 64) as usize) && !sharing.insert((hash >> 64) as u64) {
                sum = sum.wrapping_sub(hash);
            }
        });
    }
    sum
}

impl Bits {
    fn for_count(count: usize) -> Self {
        Self(FixedBitSet::with_capacity((count / 4).next_power_of_two().max(64) * 64))
    }

    #[inline]
    fn has(&self, number: usize) -> bool {
        self.0.contains(self.bit(number))
    }

    /// False if its bit was set already.
    #[inline]
    fn insert(&mut self, number: usize) -> bool {
        !self.0.put(self.bit(number))
    }

    #[inline]
    fn bit(&self, number: usize) -> usize {
        number & (self.0.len() - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Facts;

    fn id(number: u32) -> Id {
        Id::of(&[&number.to_string()])
    }

    fn calls(numbers: std::ops::Range<u32>) -> Shard {
        let mut facts = Facts::default();
        numbers.for_each(|number| facts.link(id(number), EdgeLabel::CALLS, id(number / 7)));
        Shard::pack(&facts).unwrap()
    }

    #[test]
    fn an_edge_counts_once_however_many_shards_have_it() {
        let sum = |shards: &[&Shard]| edge_sum(shards, EdgeLabel::CALLS);
        let whole = sum(&[&calls(0..5000)]);
        assert_eq!(sum(&[&calls(2000..5000), &calls(0..3000), &calls(2500..2600)]), whole);
        assert_ne!(sum(&[&calls(0..4999)]), whole);
    }

    #[test]
    fn a_sieve_lets_only_its_own_ids_through() {
        let ids = IdSet::from_iter((0..300).map(id));
        let sieve = Sieve::new(&ids);
        assert_eq!(Vec::from_iter((0..50_000).filter(|&it| sieve.has(id(it)))), Vec::from_iter(0..300));
    }
}
