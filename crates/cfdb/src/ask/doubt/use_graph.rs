//! Which files lead to a file, an outside package or a module of one, through any chain of uses.

use std::sync::{Mutex, PoisonError};

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct UseGraph {
    /// Every file, package and module has a number.
    numbers: FxHashMap<String, usize>,
    /// By number, the files that use it directly.
    users: Vec<Vec<usize>>,
    /// For each source that was asked about, the files that lead to it.
    known: Mutex<FxHashMap<String, FixedBitSet>>,
}

impl UseGraph {
    pub fn add(&mut self, name: &str) -> usize {
        self.numbers.get(name).copied().unwrap_or_else(|| {
            self.numbers.insert(name.to_owned(), self.users.len());
            self.users.push(Vec::new());
            self.users.len() - 1
        })
    }

    pub fn link(&mut self, file: &str, source: &str) {
        let (file, source) = (self.add(file), self.add(source));
        self.users[source].push(file);
    }

    /// `importers` gives the files that use the source directly, beside those that are linked to it.
    pub fn leads<'a>(&self, file: &str, source: &str, importers: impl FnOnce() -> Vec<&'a String>) -> bool {
        let Some(&file) = self.numbers.get(file) else { return false };
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.contains_key(source) {
            let linked = self.numbers.get(source).into_iter().flat_map(|&at| &self.users[at]);
            let direct = importers().into_iter().filter_map(|file| self.numbers.get(file)).chain(linked);
            known.insert(source.to_owned(), self.with_users(direct.copied().collect()));
        }
        known[source].contains(file)
    }

    /// These files, and all that lead to one of them.
    fn with_users(&self, mut pending: Vec<usize>) -> FixedBitSet {
        let mut found = FixedBitSet::with_capacity(self.users.len());
        while let Some(file) = pending.pop() {
            if !found.put(file) {
                pending.extend(&self.users[file]);
            }
        }
        found
    }
}
