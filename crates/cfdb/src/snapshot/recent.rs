//! Answers from recent facts, and says so, while a half-typed manifest keeps the tree from being read.

use cfdb_core::{Error, Place, Warning};

use super::{Origin, Snapshot, Wants};
use crate::db::{self, Gap, Manifest};

/// The code of the warning, and the kind of the gap.
pub(crate) const STALE: &str = "stale_snapshot";

impl Snapshot<'_> {
    /// The stored tree that differs from this one in the fewest files. It gets a blocking gap, so
    /// that no rule passes on it.
    pub fn nearest(&self, wants: &Wants, error: &Error) -> Option<Manifest> {
        let Origin::WorkingTree(scan) = &self.origin else { return None };
        let (tree, status) = (&scan.tree, &scan.status);
        let stored = db::newest_first(&self.context.db.folder.join("trees").join(&self.context.project.name));
        let usable = stored.iter().filter_map(|path| db::read_sealed::<Manifest>(path)).filter(|manifest| {
            manifest.hir == self.context.options.hir
                && wants.layers.iter().all(|l| manifest.layers.contains_key(l))
        });
        let with_changes = usable.map(|manifest| {
            let files = manifest.inputs.iter().filter(|(file, _)| !file.ends_with('/'));
            let edited = files.filter(|(file, hash)| tree.sources.hash(file) != **hash).map(|(file, _)| file);
            let added = tree.sources.found().iter().filter(|file| !manifest.inputs.contains_key(*file));
            let changed: Vec<String> = edited.chain(added).cloned().collect();
            (changed, manifest)
        });
        let (changed, mut manifest) = with_changes.min_by_key(|(changed, _)| changed.len())?;
        let culprit = changed.iter().find(|file| error.message.contains(*file)).or(changed.first())?;

        // A pass that runs on these facts stores them again, with what an earlier call added here.
        manifest.gaps.retain(|gap| gap.kind != STALE);
        manifest.warnings.retain(|warning| warning.code != STALE);
        let (kind, place) = (STALE.to_owned(), Place::new(culprit, 0, 0));
        manifest.gaps.insert(0, Gap { kind, message: error.message.clone(), place, is_blocking: true });
        let message =
            format!("the workspace cannot be read, so these facts lack the edits to {}", changed.join(", "));
        manifest.warnings.insert(0, Warning::new(STALE, message));
        (manifest.rev, manifest.dirty) = (status.rev.clone(), true);
        Some(manifest)
    }
}
