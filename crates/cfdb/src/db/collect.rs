//! Keeps the db folder bounded.

use std::collections::BTreeSet;
use std::fs;

use camino::Utf8Path;

use super::{Db, Manifest, WriteLock, newest_first, read_sealed};

/// How many working trees and revisions stay, for each project.
const TREES: usize = 4;
const GRAPHS: usize = 6;
const VERDICTS: usize = 8;

impl Db {
    /// Deletes what is old or belongs to no snapshot. What cannot be deleted is left for next time.
    pub fn collect(&self, lock: &WriteLock) {
        self.collect_caches(lock);
        let mut manifests = Vec::new();
        for project in newest_first(&self.folder.join("trees")) {
            let trees = newest_first(&project);
            trees.iter().skip(TREES).for_each(|path| remove(path));
            manifests.extend(trees.iter().take(TREES).filter_map(|path| read_sealed::<Manifest>(path)));
        }
        for name in self.keyspaces() {
            // There is no telling which objects a damaged or newer keyspace needs, so all stay.
            let Ok(manifest) = self.read_keyspace(&name) else { return };
            manifests.push(manifest);
        }
        let live: BTreeSet<&str> = manifests.iter().flat_map(Manifest::objects).collect();
        for path in newest_first(&self.folder.join("objects")) {
            let hash = path.file_stem().unwrap_or_default();
            let is_object = hash.len() == 64 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
            if is_unfinished(&path) || (is_object && !live.contains(hash)) {
                remove(&path);
            }
        }
    }

    pub fn collect_caches(&self, _lock: &WriteLock) {
        newest_first(&self.cache("verdicts")).iter().skip(VERDICTS).for_each(|path| remove(path));
        // A graph's files share a stem, and count as used when its description was.
        let files = newest_first(&self.cache("graphs"));
        let described = files.iter().filter(|path| path.extension() == Some("json"));
        let kept: Vec<&str> = described.take(GRAPHS).filter_map(|path| path.file_stem()).collect();
        let is_kept = |path: &Utf8Path| path.file_stem().is_some_and(|stem| kept.contains(&stem));
        files.iter().filter(|path| !is_kept(path)).for_each(|path| remove(path));
    }
}

/// Left by a writer that was killed: no other can be at work while the lock is held.
fn is_unfinished(path: &Utf8Path) -> bool {
    path.file_name().is_some_and(|name| name.starts_with(".tmp"))
}

fn remove(path: &Utf8Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}
