//! Summaries kept between runs, one file each. A failure to read or write one only costs time.

use std::collections::BTreeSet;
use std::fs;
use std::sync::{Mutex, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::Id;

use crate::lower::Flavor;
use crate::summary::Summary;

pub(crate) struct Cache {
    folder: Option<Utf8PathBuf>,
    used: Mutex<BTreeSet<String>>,
}

impl Cache {
    pub fn open(workspace_cache: Option<&Utf8Path>) -> Self {
        let folder = workspace_cache.map(|cache| cache.join("typescript"));
        Self { folder: folder.filter(|folder| fs::create_dir_all(folder).is_ok()), used: Mutex::default() }
    }

    /// The summary of the content that has this hash, from `make` if it is not kept.
    pub fn summary(&self, hash: &str, flavor: Flavor, make: impl FnOnce() -> Summary) -> Summary {
        let Some(folder) = &self.folder else { return make() };
        let name = Id::of(&[env!("SUMMARY_VERSION"), hash, &format!("{flavor:?}")]).to_string();
        let path = folder.join(&name);
        self.used.lock().unwrap_or_else(PoisonError::into_inner).insert(name);
        read(&path).unwrap_or_else(|| {
            let summary = make();
            write(&path, &summary);
            summary
        })
    }

    /// Deletes the summaries that this run did not ask for, once they outnumber those that it did.
    /// Until then they serve a return to another branch or revision.
    pub fn trim(self) {
        let used = self.used.into_inner().unwrap_or_else(PoisonError::into_inner);
        let entries = self.folder.iter().flat_map(|folder| folder.read_dir_utf8()).flatten().flatten();
        let stale: Vec<_> = entries.filter(|entry| !used.contains(entry.file_name())).collect();
        if stale.len() > used.len() {
            stale.iter().for_each(|entry| drop(fs::remove_file(entry.path())));
        }
    }
}

/// A file ends with the hash of the rest, so that a torn or damaged one is not believed.
fn read(path: &Utf8Path) -> Option<Summary> {
    let bytes = fs::read(path).ok()?;
    let (content, hash) = bytes.split_last_chunk::<{ blake3::OUT_LEN }>()?;
    (blake3::hash(content) == *hash).then(|| postcard::from_bytes(content).ok())?
}

fn write(path: &Utf8Path, summary: &Summary) -> Option<()> {
    let mut bytes = postcard::to_stdvec(summary).ok()?;
    bytes.extend(*blake3::hash(&bytes).as_bytes());
    fs::write(path, bytes).ok()
}
