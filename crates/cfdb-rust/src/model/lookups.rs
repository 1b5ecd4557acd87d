//! What a piece of work has looked up, and whether the answers are still the same.
//!
//! Each unit that can change has a fingerprint for every [`Question`] to which it has an answer. Work is kept
//! with the questions that it asked, and holds while their fingerprints do. A look-up that failed has the
//! fingerprint 0, until a definition answers it.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::UnitId;

/// A scope is given by its key in [`Unit::keys`](super::Unit::keys).
#[derive(Clone, Copy, Hash)]
pub(crate) enum Question<'a> {
    /// What a scope binds to a name.
    Name(u64, &'a str),
    /// A scope's glob imports, and whether it is open.
    Globs(u64),
    /// A scope's traits, and its imports, which may be of traits.
    Traits(u64),
    /// A scope's public names.
    Public(u64),
    /// What any scope binds to a name.
    Anywhere(&'a str),
    /// All that decides where glob imports lead, and which scopes have traits.
    Skeleton,
    /// The macros of a name.
    Macro(&'a str),
    /// The `#[macro_use] extern crate`s.
    MacroCrates,
    /// The items in inherent impls, by the name of the type and their own.
    Inherent(&'a str, &'a str),
    /// The impls, by the name of the trait and that of the type; none for those that fit many types.
    Impls(&'a str, Option<&'a str>),
    /// The impls, by the name of the trait.
    AllImpls(&'a str),
    /// The definitions whose names stand in a file.
    File(&'a str),
    /// Everything. It stands for each question to a unit that is no member.
    Whole,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Lookup {
    pub unit: UnitId,
    pub key: u32,
}

/// One unit's answers. Questions that share a key share a fingerprint, which covers both answers.
#[derive(Serialize, Deserialize)]
pub(crate) struct Fingerprints {
    by_key: Vec<(u32, u64)>,
    digest: u64,
}

/// Look-ups, with a digest of the answers that they got.
#[derive(Default, Hash, Serialize, Deserialize)]
pub(crate) struct Dependencies(Vec<Asked>);

#[derive(Hash, Serialize, Deserialize)]
struct Asked {
    unit: UnitId,
    /// The digest of all the unit's fingerprints. While that stays the same, none has to be compared.
    table: u64,
    keys: Vec<u32>,
    answers: u64,
}

/// A hash for the cache. It may differ between builds.
pub(crate) fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Question<'_> {
    pub fn key(self) -> u32 {
        digest(self) as u32
    }
}

impl Fingerprints {
    /// From the parts of each answer, in their order, by [`Question::key`].
    pub fn new(mut by_key: Vec<(u32, u64)>) -> Self {
        by_key.sort_by_key(|(key, _)| *key);
        by_key.dedup_by(|later, first| {
            if later.0 == first.0 {
                first.1 = digest((first.1, later.1));
            }
            later.0 == first.0
        });
        by_key.shrink_to_fit();
        Self { digest: digest(&by_key), by_key }
    }

    pub fn get(&self, key: u32) -> u64 {
        self.by_key.binary_search_by_key(&key, |(key, _)| *key).map_or(0, |at| self.by_key[at].1)
    }

    fn answers(&self, keys: &[u32]) -> u64 {
        digest(Vec::from_iter(keys.iter().map(|&key| self.get(key))))
    }
}

impl Dependencies {
    pub fn new<'t>(mut lookups: Vec<Lookup>, table: impl Fn(UnitId) -> &'t Fingerprints) -> Self {
        lookups.sort();
        lookups.dedup();
        let asked = lookups.chunk_by(|a, b| a.unit == b.unit).map(|lookups| {
            let (unit, keys) = (lookups[0].unit, Vec::from_iter(lookups.iter().map(|it| it.key)));
            Asked { unit, table: table(unit).digest, answers: table(unit).answers(&keys), keys }
        });
        Self(asked.collect())
    }

    /// Only for the package graph with which they were recorded, as that numbers the units.
    pub fn hold<'t>(&self, table: impl Fn(UnitId) -> &'t Fingerprints) -> bool {
        self.0.iter().all(|asked| {
            let table = table(asked.unit);
            table.digest == asked.table || table.answers(&asked.keys) == asked.answers
        })
    }
}
