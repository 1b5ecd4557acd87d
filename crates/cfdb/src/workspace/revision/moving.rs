//! One copy of the repository that is taken from commit to commit, by writing only the files that differ.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::{Error, Result};
use tempfile::TempDir;

use super::export::{Export, checked_out_with_crlf};
use super::{Revision, top};
use crate::workspace::git::{self, Entry, EntryKind};
use crate::workspace::tree::Tree;

#[derive(Default)]
pub(crate) struct MovingCopy(Option<Written>);

struct Written {
    guard: Arc<TempDir>,
    folder: Utf8PathBuf,
    /// Those of its submodules too.
    entries: Vec<Entry>,
    with_crlf: BTreeSet<PathBuf>,
}

impl MovingCopy {
    /// As [`Revision::export`]. The tree that was returned before can no longer read files.
    pub fn move_to(&mut self, revision: &Revision) -> Result<(Arc<TempDir>, Tree)> {
        let top = top(&revision.folder, &revision.prefix);
        let moved =
            self.0.take().and_then(|mut written| written.update(top, revision).ok()?.then_some(written));
        let written = match moved {
            Some(written) => written,
            None => {
                let (guard, folder, entries) = revision.write_out()?;
                Written {
                    guard: Arc::new(guard),
                    folder,
                    with_crlf: checked_out_with_crlf(top, &entries),
                    entries,
                }
            }
        };
        let written = self.0.insert(written);
        Ok((Arc::clone(&written.guard), revision.tree(&written.folder, &written.entries)?))
    }
}

impl Written {
    /// Gives false if more differs than plain files that the clone has, and the copy is then of no use.
    fn update(&mut self, top: &Utf8Path, revision: &Revision) -> Result<bool> {
        let mut entries = git::committed(top, &revision.commit)?;
        entries.iter_mut().for_each(|entry| entry.may_be_absent = true);
        let (own, inner): (Vec<Entry>, Vec<Entry>) =
            std::mem::take(&mut self.entries).into_iter().partition(|entry| *entry.repository == *top);
        let (gone, come) = (lacking(&own, &entries), lacking(&entries, &own));
        if !gone.iter().chain(&come).all(|entry| self.is_plain(entry, revision)) {
            return Ok(false);
        }
        let root = self.folder.as_std_path();
        for entry in gone {
            let path = root.join(&entry.path);
            fs::remove_file(&path).map_err(|error| Error::io("delete", path.display(), error))?;
            // Only an empty folder can be deleted, and a commit holds none.
            let mut folders = path.ancestors().skip(1).take_while(|folder| *folder != root);
            let _ = folders.try_for_each(fs::remove_dir);
        }
        let is_whole = Export::replace(top, come, &self.folder, &self.with_crlf)?;
        entries.extend(inner);
        self.entries = entries;
        Ok(is_whole)
    }

    /// Whether an entry is a file that is written as it is, and through no link: one may lead to the user's checkout.
    fn is_plain(&self, entry: &Entry, revision: &Revision) -> bool {
        let mut above = entry.path.ancestors().map(|path| self.folder.as_std_path().join(path));
        entry.kind == EntryKind::File
            && !entry.path.ends_with(".gitattributes")
            && !revision.ignored_locks.iter().any(|(name, _)| entry.path.ends_with(name))
            && !above.any(|path| path.is_symlink())
    }
}

/// Those of `these` that `those` do not have with the same content.
fn lacking<'a>(these: &'a [Entry], those: &[Entry]) -> Vec<&'a Entry> {
    let others: BTreeMap<&std::ffi::OsStr, &Entry> =
        those.iter().map(|it| (it.path.as_os_str(), it)).collect();
    let is_same = |entry: &Entry| {
        others
            .get(entry.path.as_os_str())
            .is_some_and(|other| other.object == entry.object && other.kind == entry.kind)
    };
    these.iter().filter(|entry| !is_same(entry)).collect()
}
