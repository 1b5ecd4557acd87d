//! The snapshots of many commits, one after another.

use cfdb_core::Result;

use super::{Context, Origin, Snapshot};
use crate::db::Manifest;
use crate::workspace::revision::{MovingCopy, Revision};

impl<'a> Snapshot<'a> {
    /// The snapshot of a commit, to which `copy` is taken.
    pub fn of_commit(context: &'a Context, revision: Revision, copy: &mut MovingCopy) -> Result<Self> {
        let (guard, tree) = copy.move_to(&revision)?;
        let origin = Origin::Revision(revision, Some((guard, Box::new(tree))));
        Ok(Self { context, manifest: Manifest::default(), origin, is_healing: false })
    }

    /// Whether the extractors would find just what they did for the commit before.
    pub fn has_source_of(&self, earlier: &Self) -> bool {
        match (&self.origin, &earlier.origin) {
            (Origin::Revision(_, Some((_, now))), Origin::Revision(_, Some((_, then)))) => {
                now.key == then.key && now.sources.matches(&earlier.manifest.inputs)
            }
            _ => false,
        }
    }

    /// Frees the facts that only the commits before it had.
    pub fn leave_earlier_commits(&self) {
        self.release_earlier();
    }
}
