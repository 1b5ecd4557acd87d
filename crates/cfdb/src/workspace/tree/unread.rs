//! Source that belongs to a tree and that no extractor is given.

use std::collections::BTreeMap;
use std::sync::Arc;

use camino::Utf8Path;
use cfdb_core::{Id, Result};

use crate::workspace::git;

pub(super) struct Unread {
    pub cause: Cause,
    pub content: Content,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    /// A sparse checkout leaves it out, or a partial clone has not fetched it.
    AbsentFile,
    AbsentSubmodule,
    /// Its path is not UTF-8.
    OddName,
    /// A link to a folder outside the root.
    Link,
    /// Packages that were installed, and then committed, with their language.
    Installed(&'static str),
    /// Source that no package holds, in a language that is read by its packages.
    NoManifest,
}

pub(super) enum Content {
    Unknown,
    /// A folder of a repository, and the id of a blob there.
    Blob(Arc<Utf8Path>, String),
    /// Each file's path and bytes.
    Files(Vec<(String, Vec<u8>)>),
}

impl Unread {
    /// Changes whenever its gap would.
    pub fn key(&self) -> Id {
        let key = Id::of(&[&format!("{:?}", self.cause)]);
        match &self.content {
            Content::Unknown => key,
            Content::Blob(_, object) => key.child(&[object]),
            Content::Files(files) => {
                files.iter().fold(key, |key, (path, bytes)| key.child(&[path, &blake3::hash(bytes).to_hex()]))
            }
        }
    }
}

/// Makes the content of each blob that the clone lacks unknown.
pub(super) fn forget_unfetched(unread: &mut BTreeMap<String, Unread>) -> Result<()> {
    let mut unfetched = Vec::new();
    for (repository, blobs) in by_repository(unread) {
        let objects: Vec<&str> = blobs.iter().map(|(_, object)| *object).collect();
        let stored = git::stored_blobs(repository, &objects)?;
        let lacking = blobs.iter().filter(|(_, object)| !stored.contains(*object));
        unfetched.extend(lacking.map(|(path, _)| (*path).to_owned()));
    }
    for path in unfetched {
        unread.entry(path).and_modify(|unread| unread.content = Content::Unknown);
    }
    Ok(())
}

/// The bytes of the files that only git has, by path.
pub(super) fn blobs(unread: &BTreeMap<String, Unread>) -> Result<BTreeMap<&str, Vec<u8>>> {
    let mut texts = BTreeMap::<&str, Vec<u8>>::new();
    for (repository, blobs) in by_repository(unread) {
        let objects: Vec<&str> = blobs.iter().map(|(_, object)| *object).collect();
        git::read_blobs(repository, &objects, |at, blob| {
            blob.read_to_end(texts.entry(blobs[at].0).or_default()).map(drop)
        })?;
    }
    Ok(texts)
}

/// The path and the id of each blob.
fn by_repository(unread: &BTreeMap<String, Unread>) -> BTreeMap<&Utf8Path, Vec<(&str, &str)>> {
    let mut groups = BTreeMap::<&Utf8Path, Vec<(&str, &str)>>::new();
    for (path, unread) in unread {
        if let Content::Blob(repository, object) = &unread.content {
            groups.entry(repository).or_default().push((path, object));
        }
    }
    groups
}
