//! The working tree as a patch would leave it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use camino::Utf8Path;
use cfdb_core::Result;
use rayon::prelude::*;
use tempfile::TempDir;

use super::{Tree, walk};
use crate::workspace::config::Config;
use crate::workspace::patch::{self, Patch};
use crate::workspace::{git, languages};

pub(crate) struct Patched {
    pub patch: Patch,
    /// Holds the copy that is read instead of the workspace, if one had to be made.
    _copy: Option<TempDir>,
}

impl Tree {
    /// Edits to source files are laid over the workspace in memory. Build tools read from disk, so a patch that they
    /// could notice is applied to a copy, as any is with `needs_copy`.
    pub fn patched(root: &Utf8Path, db: &Utf8Path, patch: &Patch, needs_copy: bool) -> Result<Self> {
        let mut tree = Self::scan(root, db)?;
        let edits = patch.files.iter().map(|(path, bytes)| {
            let is_source =
                languages::ALL.of_file(path).is_some() && tree.sources.found().binary_search(path).is_ok();
            Some((path.clone(), bytes.clone().filter(|_| is_source && !needs_copy)?))
        });
        let mut copy = None;
        match edits.collect() {
            Some(edits) => {
                tree.sources = tree.sources.with_edits(edits);
                tree.sources.found().par_iter().for_each(|path| drop(tree.sources.hash(path)));
            }
            None => {
                let (guard, copied) = Self::copied(root, db, patch)?;
                (tree, copy) = (Self { depth: tree.depth, warnings: tree.warnings, ..copied }, Some(guard));
            }
        }
        for (path, bytes) in &patch.files {
            let hash = bytes.as_ref().map(|bytes| blake3::hash(bytes).to_string());
            tree.key = tree.key.child(&[path, &hash.unwrap_or_default()]);
        }
        tree.patched = Some(Patched { patch: patch.clone(), _copy: copy });
        Ok(tree)
    }

    fn copied(root: &Utf8Path, db: &Utf8Path, patch: &Patch) -> Result<(TempDir, Self)> {
        let config = Config::read(root)?;
        let mut walked = walk::walk(root, db, &config)?;
        let mut tracked = git::top(root).and_then(|_| git::tracked(root).ok()).unwrap_or_default();
        let files: BTreeSet<&Path> =
            walked.iter().chain(tracked.iter().map(|it| &it.path)).map(PathBuf::as_path).collect();
        let (guard, copy) = patch::mirror(root, &files, patch)?;
        for (path, bytes) in &patch.files {
            if bytes.is_some() {
                walked.insert(PathBuf::from(path));
            } else {
                walked.remove(Path::new(path));
                tracked.retain(|entry| entry.path != Path::new(path));
            }
        }
        Ok((guard, Self::new(&copy, config, &walked, &tracked)?))
    }
}
