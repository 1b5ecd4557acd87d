//! The rows that a binding read of one file, in a form that outlasts their numbers.
//!
//! A walk starts at the roots, and visits the rows that were read, breadth first. Each row that a
//! visited one points to gets the next number, and a pointer is hashed as that number. If the same walk
//! over a later summary gives the same hash, the binding could not tell the two apart.

use std::hash::{Hash, Hasher};

use cfdb_core::Id;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::reads::Asked;
use super::{FileId, Workspace};

/// The place of a row in a summary.
///
/// A language's own ids must hash as this does, so that [`Answers`] knows them for pointers. It knows
/// them by their being written as an `i128`, which nothing else in a summary may be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RowId {
    pub table: u8,
    pub index: u32,
}

/// Takes, through [`Hash`], the answers that a binding was given.
#[derive(Default)]
pub struct Answers {
    bytes: Vec<u8>,
    /// The rows that have been pointed to, in the order of their first mention.
    rows: Vec<RowId>,
    numbers: FxHashMap<RowId, u32>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Trace {
    /// A list of [`Step`]s, which stays encoded as long as the file does not change.
    #[serde(with = "serde_bytes")]
    steps: Vec<u8>,
    /// A hash of the steps and their answers.
    pub digest: Id,
}

/// A row, by its number in the walk, with the part of it that was asked for.
type Step<P> = (usize, Option<P>);

impl Trace {
    /// Gives `None` if a row was read that no pointer leads to.
    pub fn record<W: Workspace>(workspace: &W, file: FileId, asked: &Asked<W::Part>) -> Option<Self> {
        let (mut answers, mut steps) = (Answers::from_roots(W::ROOTS), Vec::<Step<&W::Part>>::new());
        let (mut number, mut unreached) = (0, asked.rows.len() + asked.parts.len());
        while let Some(&row) = answers.rows.get(number) {
            let (is_read, parts) = (asked.rows.contains(&row), asked.parts.get(&row));
            unreached -= usize::from(is_read) + usize::from(parts.is_some());
            for part in is_read.then_some(None).into_iter().chain(parts.into_iter().flatten().map(Some)) {
                workspace.describe(file.at(row), part, &mut answers);
                steps.push((number, part));
            }
            number += 1;
        }
        let steps = postcard::to_stdvec(&steps).ok().filter(|_| unreached == 0)?;
        Some(Self { digest: answers.digest(&steps), steps })
    }

    /// Whether a file, as it is now, gives the same answers.
    pub fn holds<W: Workspace>(&self, workspace: &W, file: FileId) -> bool {
        let Ok(steps) = postcard::from_bytes::<Vec<Step<W::Part>>>(&self.steps) else { return false };
        let mut answers = Answers::from_roots(W::ROOTS);
        for (number, part) in steps {
            let Some(&row) = answers.rows.get(number) else { return false };
            workspace.describe(file.at(row), part.as_ref(), &mut answers);
        }
        answers.digest(&self.steps) == self.digest
    }
}

impl Answers {
    /// A hash of any value, which is fit to key a cache entry.
    pub fn digest_of(value: impl Hash) -> Id {
        let mut answers = Self::default();
        value.hash(&mut answers);
        answers.digest(&[])
    }

    pub(super) fn digest(mut self, questions: &[u8]) -> Id {
        questions.hash(&mut self);
        Id::parse(&blake3::hash(&self.bytes).to_hex()[..32])
    }

    fn from_roots(roots: &[RowId]) -> Self {
        let mut answers = Self::default();
        roots.hash(&mut answers);
        answers
    }
}

impl Hasher for Answers {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    fn write_i128(&mut self, pointer: i128) {
        let row = RowId { table: (pointer >> u32::BITS) as u8, index: pointer as u32 };
        let number = *self.numbers.entry(row).or_insert_with(|| {
            self.rows.push(row);
            self.rows.len() as u32
        });
        (row.table, number).hash(self);
    }

    fn finish(&self) -> u64 {
        let hash = blake3::hash(&self.bytes);
        u64::from_le_bytes(std::array::from_fn(|at| hash.as_bytes()[at]))
    }
}

impl Hash for RowId {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_i128(i128::from(self.table) << u32::BITS | i128::from(self.index));
    }
}
