//! The files that git tracks, in the index or in a commit.

use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::Result;

use super::{bytes, command, os_string};

#[derive(Clone)]
pub(crate) struct Entry {
    /// Relative to the folder that was listed. It need not be UTF-8.
    pub path: PathBuf,
    pub kind: EntryKind,
    /// The id of its blob, or of a submodule's commit.
    pub object: String,
    /// A folder of the repository that tracks it.
    pub repository: Arc<Utf8Path>,
    /// It may be missing from the disk although nobody deleted it, as in a sparse checkout.
    pub may_be_absent: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EntryKind {
    File,
    Link,
    Submodule,
}

/// What the index has below a folder, and the index of each submodule that is checked out there.
pub(crate) fn tracked(folder: &Utf8Path) -> Result<Vec<Entry>> {
    let mut entries = list(folder, command(folder).args(["ls-files", "--stage", "-t", "-z"]))?;
    // A file in conflict is listed once for each side.
    entries.dedup_by(|a, b| a.path.as_os_str() == b.path.as_os_str());
    let mut inner = Vec::new();
    for entry in &entries {
        if let Some(checkout) = entry.checkout(folder) {
            inner.extend(tracked(&checkout)?.into_iter().map(|file| file.below(&entry.path)));
        }
    }
    entries.extend(inner);
    Ok(entries)
}

/// What a commit has below a folder, without the files of its submodules.
pub(crate) fn committed(folder: &Utf8Path, commit: &str) -> Result<Vec<Entry>> {
    list(folder, command(folder).args(["ls-tree", "-r", "-z", commit]))
}

/// The submodules of a commit below a folder.
pub(crate) fn submodules(folder: &Utf8Path, commit: &str) -> Result<Vec<Entry>> {
    list(folder, command(folder).args(["ls-tree", "-r", "-d", "-z", commit]))
}

impl Entry {
    /// Where a submodule is checked out, given the folder that was listed.
    pub fn checkout(&self, folder: &Utf8Path) -> Option<Utf8PathBuf> {
        let path = (self.kind == EntryKind::Submodule).then(|| self.path.to_str())??;
        Some(folder.join(path)).filter(|path| !path.is_symlink() && path.join(".git").exists())
    }

    pub fn below(self, folder: &Path) -> Self {
        Self { path: folder.join(self.path), ..self }
    }
}

/// Reads `TAG MODE OBJECT STAGE` as `ls-files` prints it and `MODE TYPE OBJECT` as `ls-tree` does,
/// each with a tab and a path after it.
fn list(folder: &Utf8Path, git: &mut Command) -> Result<Vec<Entry>> {
    let repository: Arc<Utf8Path> = folder.into();
    let entry = |line: &[u8]| {
        let (fields, path) = line.split_at(line.iter().position(|&byte| byte == b'\t')?);
        let fields: Vec<&str> = str::from_utf8(fields).ok()?.split(' ').collect();
        let (tag, mode, object) = match fields[..] {
            [tag, mode, object, _] => (tag, mode, object),
            [mode, _, object] => ("", mode, object),
            _ => return None,
        };
        let kind = match mode {
            "040000" => return None,
            "120000" => EntryKind::Link,
            "160000" => EntryKind::Submodule,
            _ => EntryKind::File,
        };
        let (path, object) = (PathBuf::from(os_string(&path[1..])), object.to_owned());
        let repository = Arc::clone(&repository);
        is_plain(&path).then_some(Entry { path, kind, object, repository, may_be_absent: tag == "S" })
    };
    Ok(bytes(git)?.split(|&byte| byte == 0).filter_map(entry).collect())
}

/// Git checks out no path that climbs or that enters `.git`, but a commit can hold one.
fn is_plain(path: &Path) -> bool {
    path.components()
        .all(|part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git")))
}
