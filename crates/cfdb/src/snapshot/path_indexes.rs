//! Stores a tree's path indexes. A standard library's is the same for every tree, so it is made once.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::Result;
use cfdb_core::paths::PathIndex;

use crate::db::{self, Db, WriteLock, build_id};
use crate::workspace::languages;

const FILE: &str = "standard-paths.json";

/// The objects with the standard libraries' indexes, by root.
pub(super) struct StandardIndexes<'a> {
    db: &'a Db,
    objects: BTreeMap<String, String>,
}

impl<'a> StandardIndexes<'a> {
    /// Those that this build has stored, and that are still whole.
    pub fn read(db: &'a Db, wanted: Option<&BTreeSet<String>>) -> Self {
        let stored = db::read_sealed::<(String, BTreeMap<String, String>)>(&db.cache(FILE));
        let mut objects = stored.filter(|(build, _)| build == build_id()).unwrap_or_default().1;
        objects.retain(|root, hash| wanted.is_some_and(|it| it.contains(root)) && db.verify(hash).is_ok());
        Self { db, objects }
    }

    /// Those of the roots that are asked for by name and are left for the extractors to index.
    pub fn others(&self, wanted: Option<&BTreeSet<String>>) -> BTreeSet<String> {
        wanted.into_iter().flatten().filter(|root| !self.objects.contains_key(*root)).cloned().collect()
    }

    /// For each root that is wanted, the object with its index; empty if the extractor has none for it.
    pub fn store(
        mut self,
        lock: &WriteLock,
        paths: &mut PathIndex,
        wanted: Option<&BTreeSet<String>>,
    ) -> Result<BTreeMap<String, String>> {
        let mut all = BTreeMap::new();
        for root in paths.roots.iter().filter(|root| wanted.is_none_or(|wanted| wanted.contains(*root))) {
            let made = paths
                .crates
                .remove(root)
                .map(|index| self.db.put_path_index(lock, index, wanted.is_some()))
                .transpose()?;
            if let Some(hash) =
                made.clone().filter(|_| languages::all().any(|it| it.spec().prelude == Some(root)))
            {
                self.objects.insert(root.clone(), hash);
                db::write_sealed(&self.db.cache(FILE), &(build_id(), &self.objects), false)?;
            }
            all.insert(root.clone(), made.or_else(|| self.objects.get(root).cloned()).unwrap_or_default());
        }
        Ok(all)
    }
}
