//! The db folder.
//!
//! ```text
//! keyspaces/NAME.json      a named snapshot's manifest
//! objects/HASH.jsonl.zst   one label's facts in one layer of a keyspace, or a path index; named by content
//! trees/PROJECT/…          manifests of recent working trees and revisions
//! cache/                   shards, loaded graphs, verdicts and extractors' work; deleting it loses nothing
//! ```
//!
//! Every file appears whole, by a rename, or is named by its hash. Writers take turns through a lock that the system frees
//! when a process dies. Readers take none: one that loses an object to the collector starts again.

mod collect;
mod keyspaces;
mod layers;
mod manifest;
mod memo;
mod objects;
mod tables;

use std::fs::{self, File};
use std::io::Write;
use std::sync::LazyLock;

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::shard::ShardStore;
use cfdb_core::{Error, ErrorKind, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

pub use self::keyspaces::WORKING_TREE;
pub(crate) use self::keyspaces::check_name;
pub(crate) use self::manifest::{FORMAT, Gap, Manifest, StoredLayer};
pub(crate) use self::tables::{Tables, merged, order_of};
pub(crate) use crate::workspace::folders::WriteLock;
use crate::workspace::folders::lock;

pub(crate) struct Db {
    pub folder: Utf8PathBuf,
    pub shards: ShardStore,
    pub memory: layers::Memory,
}

impl Db {
    /// `spare` takes the place of a `folder` that cannot be written, as in a read-only checkout.
    pub fn new(folder: Utf8PathBuf, spare: Option<Utf8PathBuf>) -> Self {
        let is_unusable = |_: &Utf8PathBuf| !folder.join("keyspaces").exists() && !is_writable(&folder);
        let folder = spare.filter(is_unusable).unwrap_or(folder);
        Self {
            shards: ShardStore::new(Some(folder.join("cache/shards"))),
            memory: Default::default(),
            folder,
        }
    }

    pub fn lock(&self) -> Result<WriteLock> {
        let with_hint = |error: Error| error.with_hint("pass --db with a folder that can be written");
        let ignore = self.folder.join(".gitignore");
        // `--db .` must not hide the user's files from git.
        let is_new = self.folder.read_dir().map_or(true, |mut entries| entries.next().is_none());
        if (is_new || self.folder.join("lock").exists() && self.folder.ends_with(".cfdb/db"))
            && !ignore.exists()
        {
            fs::create_dir_all(&self.folder)
                .and_then(|()| fs::write(&ignore, "*\n"))
                .map_err(|e| with_hint(Error::io("create", &self.folder, e)))?;
        }
        lock(&self.folder).map_err(with_hint)
    }

    pub fn cache(&self, part: &str) -> Utf8PathBuf {
        self.folder.join("cache").join(part)
    }
}

/// Whether the nearest folder that exists on the way to `folder` can be written.
fn is_writable(folder: &Utf8Path) -> bool {
    let existing = folder.ancestors().find(|folder| folder.exists()).unwrap_or(folder);
    existing.is_dir() && rustix::fs::access(existing.as_std_path(), rustix::fs::Access::WRITE_OK).is_ok()
}

/// Replaces a file at once. `is_durable` makes it reach the disk first.
pub(crate) fn write(path: &Utf8Path, bytes: &[u8], is_durable: bool) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    let attempt = || -> std::io::Result<()> {
        let mut file = draft(folder)?;
        file.as_file_mut().write_all(bytes)?;
        if is_durable {
            file.as_file().sync_all()?;
        }
        file.persist(path)?;
        if is_durable { File::open(folder)?.sync_all() } else { Ok(()) }
    };
    attempt().map_err(|error| Error::io("write", path, error))
}

/// A new file, which goes again unless it is given a name.
fn draft(folder: &Utf8Path) -> std::io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    // Not tempfile's own way of opening, which would hide the file from other users.
    tempfile::Builder::new().make_in(folder, |path| File::create_new(path))
}

/// Writes JSON with its hash on a second line, so that damage shows.
pub(crate) fn write_sealed(path: &Utf8Path, value: &impl Serialize, is_durable: bool) -> Result<()> {
    let json =
        serde_json::to_string(value).map_err(|error| Error::new(ErrorKind::Internal, error.to_string()))?;
    write(path, format!("{json}\n\"{}\"\n", blake3::hash(json.as_bytes())).as_bytes(), is_durable)
}

/// What [`write_sealed`] wrote, unless it is missing or damaged.
pub(crate) fn read_sealed<T: DeserializeOwned>(path: &Utf8Path) -> Option<T> {
    let text = fs::read_to_string(path).ok()?;
    let (json, seal) = text.split_once('\n')?;
    (seal.trim().trim_matches('"') == blake3::hash(json.as_bytes()).to_hex().as_str())
        .then(|| serde_json::from_str(json).ok())?
}

/// Marks a file as recently used, for the collector.
pub(crate) fn touch(path: &Utf8Path) {
    let now = rustix::fs::Timespec { tv_sec: 0, tv_nsec: rustix::fs::UTIME_NOW };
    let times = rustix::fs::Timestamps { last_access: now, last_modification: now };
    let _ = rustix::fs::utimensat(rustix::fs::CWD, path.as_std_path(), &times, rustix::fs::AtFlags::empty());
}

/// The entries of a folder, most recently changed first.
pub(crate) fn newest_first(folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    let mut paths: Vec<Utf8PathBuf> =
        folder.read_dir_utf8().into_iter().flatten().flatten().map(|e| e.into_path()).collect();
    paths.sort_by_cached_key(|path| std::cmp::Reverse(path.metadata().and_then(|file| file.modified()).ok()));
    paths
}

/// Tells this build from others of the same version, whose cached work may differ. It enters no
/// fact and no digest.
pub(crate) fn build_id() -> &'static str {
    static ID: LazyLock<String> = LazyLock::new(|| {
        let program = std::env::current_exe().and_then(std::fs::metadata).ok();
        format!("{} {:?}", env!("CARGO_PKG_VERSION"), program.map(|file| (file.len(), file.modified().ok())))
    });
    &ID
}
