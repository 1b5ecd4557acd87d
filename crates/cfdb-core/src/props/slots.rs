//! A set of the schema's attribute names, as bits.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::key::ALL;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Slots([u64; ALL.len().div_ceil(64)]);

/// The place of a name among the schema's, which are sorted.
pub(crate) fn slot_of(name: &str) -> Option<usize> {
    static SLOTS: LazyLock<FxHashMap<&str, usize>> =
        LazyLock::new(|| ALL.iter().map(|key| key.0).zip(0..).collect());
    SLOTS.get(name).copied()
}

impl Slots {
    #[inline]
    pub fn has(&self, slot: usize) -> bool {
        self.0[slot / 64] >> (slot % 64) & 1 == 1
    }

    #[inline]
    pub fn set(&mut self, slot: usize, is_in: bool) {
        let word = &mut self.0[slot / 64];
        *word = *word & !(1 << (slot % 64)) | u64::from(is_in) << (slot % 64);
    }

    /// How many of its slots come before this one.
    #[inline]
    pub fn rank(&self, slot: usize) -> usize {
        let below: u32 = self.0[..slot / 64].iter().map(|word| word.count_ones()).sum();
        (below + (self.0[slot / 64] & ((1 << (slot % 64)) - 1)).count_ones()) as usize
    }

    /// Its slots, in order.
    #[inline]
    pub fn each(self) -> impl Iterator<Item = usize> {
        let (mut words, mut at) = (self.0, 0);
        std::iter::from_fn(move || {
            while *words.get(at)? == 0 {
                at += 1;
            }
            let bit = words[at].trailing_zeros() as usize;
            words[at] &= words[at] - 1;
            Some(at * 64 + bit)
        })
    }
}

impl FromIterator<usize> for Slots {
    fn from_iter<I: IntoIterator<Item = usize>>(slots: I) -> Self {
        let mut all = Self::default();
        slots.into_iter().for_each(|slot| all.set(slot, true));
        all
    }
}
