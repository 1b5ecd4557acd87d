//! Keeps the db folder bounded.

use std::collections::BTreeSet;
use std::fs;

use camino::Utf8Path;
use cfdb_core::Layer;
use cfdb_core::shard::ShardId;

use super::{Db, Manifest, WriteLock, newest_first, read_sealed};

/// How many working trees and revisions of each project stay, besides the newest with each layer.
const TREES: usize = 4;
/// Collecting reads every manifest, so it waits until a project has this many.
const MOST_TREES: usize = 12;
/// How many layers of keyspaces stay packed.
const PACKED_LAYERS: usize = 32;
const GRAPHS: usize = 6;
/// Older graphs go once the newer ones take this much room.
const GRAPH_BYTES: u64 = 48 << 20;
const VERDICTS: usize = 8;

impl Db {
    /// As [`Db::collect`], if a folder of trees has grown enough for that to pay.
    pub fn collect_if_due(&self, lock: &WriteLock, trees: &Utf8Path) {
        if trees.read_dir().is_ok_and(|entries| entries.count() > MOST_TREES) {
            self.collect(lock);
        }
    }

    /// Deletes what is old or belongs to no snapshot. What cannot be deleted is left for next time.
    pub fn collect(&self, lock: &WriteLock) {
        self.collect_caches(lock);
        let mut manifests: Vec<Manifest> =
            newest_first(&self.folder.join("trees")).iter().flat_map(|it| collect_trees(it)).collect();
        let mut shards: BTreeSet<ShardId> = manifests.iter().flat_map(Manifest::shards).collect();
        let keyspaces: Vec<_> = self.keyspaces().iter().map(|name| self.read_keyspace(name)).collect();
        shards.extend(self.collect_packed(keyspaces.iter().flatten()));
        self.shards.delete_all_but(&shards);

        // There is no telling which objects a damaged or newer keyspace needs, so all stay.
        let Ok(keyspaces) = keyspaces.into_iter().collect::<Result<Vec<_>, _>>() else { return };
        manifests.extend(keyspaces);
        let live: BTreeSet<&str> = manifests.iter().flat_map(Manifest::objects).collect();
        for path in newest_first(&self.folder.join("objects")) {
            let hash = path.file_prefix().unwrap_or_default();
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
        let mut bytes = 0;
        let has_room = |path: &&camino::Utf8PathBuf| {
            let is_first = bytes == 0;
            bytes += path.with_extension("lbug").metadata().map_or(0, |file| file.len());
            is_first || bytes <= GRAPH_BYTES
        };
        let kept: Vec<&str> =
            described.take(GRAPHS).take_while(has_room).filter_map(|it| it.file_stem()).collect();
        let is_kept = |path: &Utf8Path| path.file_stem().is_some_and(|stem| kept.contains(&stem));
        files.iter().filter(|path| !is_kept(path)).for_each(|path| remove(path));
    }

    /// Keeps the keyspaces' most recently used layers packed, and returns their shards.
    fn collect_packed<'a>(&self, keyspaces: impl Iterator<Item = &'a Manifest>) -> Vec<ShardId> {
        let live: BTreeSet<_> =
            keyspaces.flat_map(|it| it.layers.values()).map(|it| self.note_path(it)).collect();
        let (kept, unused): (Vec<_>, Vec<_>) =
            newest_first(&self.cache("packed")).into_iter().partition(|path| live.contains(path));
        unused.iter().chain(kept.iter().skip(PACKED_LAYERS)).for_each(|path| remove(path));
        kept.iter()
            .take(PACKED_LAYERS)
            .filter_map(|path| read_sealed::<Vec<ShardId>>(path))
            .flatten()
            .collect()
    }
}

/// The manifests that stay. The newest with each extracted layer is one, since most of that layer's shards
/// will serve when it is next asked for.
fn collect_trees(project: &Utf8Path) -> Vec<Manifest> {
    let (mut kept, mut layers) = (Vec::new(), BTreeSet::<Layer>::new());
    for (at, path) in newest_first(project).iter().enumerate() {
        let manifest = read_sealed::<Manifest>(path);
        let before = layers.len();
        layers.extend(manifest.iter().flat_map(Manifest::extracted).map(|(layer, _)| layer));
        match manifest {
            Some(manifest) if at < TREES || layers.len() > before => kept.push(manifest),
            _ => remove(path),
        }
    }
    kept
}

/// Left by a writer that was killed: no other can be at work while the lock is held.
fn is_unfinished(path: &Utf8Path) -> bool {
    path.file_name().is_some_and(|name| name.starts_with(".tmp"))
}

fn remove(path: &Utf8Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}
