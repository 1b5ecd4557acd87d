//! Work kept between runs, one sealed file for each entry.
//!
//! An entry that is missing, damaged or written by other code is a miss, and one that cannot be
//! written only costs time, so nothing here fails.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

/// A folder of entries. It may be used from any number of threads.
///
/// ```
/// # let root = tempfile::tempdir().unwrap();
/// # let root = camino::Utf8Path::from_path(root.path());
/// use cfdb_extract::cache::Cache;
///
/// Cache::new(root, "go", "v1").store("answer", &42);
/// assert_eq!(Cache::new(root, "go", "v1").load("answer"), Some(42));
/// assert_eq!(Cache::new(root, "go", "v2").load::<i32>("answer"), None);
/// ```
pub struct Cache {
    folder: Option<Utf8PathBuf>,
    stamp: &'static str,
    used: Mutex<BTreeSet<String>>,
    has_grown: AtomicBool,
}

impl Cache {
    /// The cache in the folder `name` below `root`. With no root, it keeps nothing.
    ///
    /// `stamp` must change with the code that makes the entries, as the one that `cfdb-stamp` gives does.
    pub fn new(root: Option<&Utf8Path>, name: &str, stamp: &'static str) -> Self {
        Self {
            folder: root.map(|root| root.join(name)),
            stamp,
            used: Mutex::default(),
            has_grown: false.into(),
        }
    }

    /// Whether it has a folder to keep entries in.
    pub fn is_enabled(&self) -> bool {
        self.folder.is_some()
    }

    pub fn load<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let bytes = fs::read(self.folder.as_ref()?.join(name)).ok()?;
        self.keep(name);
        let (payload, checksum) = bytes.split_last_chunk::<{ blake3::OUT_LEN }>()?;
        (self.checksum(name, payload) == *checksum).then(|| postcard::from_bytes(payload).ok())?
    }

    /// Replaces an entry in one step, so that no reader sees a part of it.
    pub fn store<T: Serialize + ?Sized>(&self, name: &str, value: &T) {
        let Some(folder) = &self.folder else { return };
        self.keep(name);
        self.has_grown.store(true, Ordering::Relaxed);
        let write = || {
            let mut bytes = postcard::to_stdvec(value).ok()?;
            bytes.extend(*self.checksum(name, &bytes).as_bytes());
            let create = |_| fs::create_dir_all(folder).and_then(|()| NamedTempFile::new_in(folder));
            let mut file = NamedTempFile::new_in(folder).or_else(create).ok()?;
            file.write_all(&bytes).ok()?;
            file.persist(folder.join(name)).ok()
        };
        write();
    }

    /// Loads an entry, or else makes and stores it.
    pub fn get_or_make<T: Serialize + DeserializeOwned>(&self, name: &str, make: impl FnOnce() -> T) -> T {
        self.load(name).unwrap_or_else(|| {
            let value = make();
            self.store(name, &value);
            value
        })
    }

    /// Counts an entry as used, without loading it.
    pub fn keep(&self, name: &str) {
        self.used.lock().unwrap_or_else(PoisonError::into_inner).insert(name.to_owned());
    }

    /// Deletes the entries that were not used through this value, once they outnumber those that were.
    /// Until then they serve a return to another branch or revision.
    pub fn trim(&self) {
        let used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        let stale = self.paths_except(|name| used.contains(name));
        if stale.len() > used.len() {
            stale.iter().for_each(|path| drop(fs::remove_file(path)));
        }
    }

    /// Bounds a cache that workspaces share. If something was stored through this value, the entries that were
    /// not used through it may take this many bytes, and the oldest go first.
    ///
    /// ```
    /// # let root = tempfile::tempdir().unwrap();
    /// # let root = camino::Utf8Path::from_path(root.path());
    /// let open = || cfdb_extract::cache::Cache::new(root, "packages", "v1");
    /// open().store("old", &1);
    /// let cache = open();
    /// cache.store("new", &2);
    /// cache.trim_to(1000);
    /// assert_eq!(open().load("old"), Some(1));
    /// cache.trim_to(10);
    /// assert_eq!((open().load::<i32>("old"), open().load("new")), (None, Some(2)));
    /// ```
    pub fn trim_to(&self, bytes: u64) {
        if !self.has_grown.load(Ordering::Relaxed) {
            return;
        }
        let used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        let others = self.paths_except(|name| used.contains(name)).into_iter().filter_map(|path| {
            let file = path.metadata().ok()?;
            Some((file.modified().ok()?, file.len(), path))
        });
        let (mut others, mut taken) = (Vec::from_iter(others), 0);
        others.sort();
        for (_, size, path) in others.iter().rev() {
            taken += size;
            if taken > bytes {
                let _ = fs::remove_file(path);
            }
        }
    }

    /// Deletes the entries whose names are not wanted.
    pub fn retain(&self, is_wanted: impl Fn(&str) -> bool) {
        self.paths_except(is_wanted).iter().for_each(|path| drop(fs::remove_file(path)));
    }

    fn paths_except(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Utf8PathBuf> {
        let entries = self.folder.iter().flat_map(|folder| folder.read_dir_utf8()).flatten().flatten();
        entries.filter(|entry| !is_wanted(entry.file_name())).map(|entry| entry.into_path()).collect()
    }

    fn checksum(&self, name: &str, payload: &[u8]) -> blake3::Hash {
        let seal = format!("{} {} {name}\0", env!("CARGO_PKG_VERSION"), self.stamp);
        blake3::Hasher::new().update(seal.as_bytes()).update(payload).finalize()
    }
}
