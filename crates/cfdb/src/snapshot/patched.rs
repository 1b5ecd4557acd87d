//! Snapshots of the working tree as a patch would leave it.

use std::collections::BTreeSet;
use std::sync::Arc;

use cfdb_core::{Error, ErrorKind, Layer, Result};

use super::{Context, Origin, Snapshot, Target, Wants};
use crate::workspace::patch::Patch;
use crate::workspace::scan::Scan;
use crate::workspace::tree::Tree;

impl Context {
    /// As [`Context::with_snapshot`], for a keyspace, for the working tree, or for that with a diff applied.
    pub(crate) fn with_subject<T>(
        &self,
        keyspace: Option<&str>,
        diff: Option<&str>,
        mut work: impl FnMut(&mut Snapshot<'_>) -> Result<T>,
    ) -> Result<T> {
        let target = Target::of(keyspace);
        let Some(diff) = diff else { return self.with_snapshot(target, work) };
        if !matches!(target, Target::WorkingTree) || !self.members.is_empty() {
            let message =
                "a patch applies to the working tree of one project, and not to a keyspace or to several";
            return Err(Error::new(ErrorKind::Usage, message));
        }
        if self.options.confined && self.options.hir {
            return Err(Error::new(
                ErrorKind::Forbidden,
                "a request's patch is never built, which `hir` would do",
            )
            .with_hint("send `\"hir\": false` with it"));
        }
        let patch = Patch::apply(self.workspace(), diff)?;
        self.with_snapshot(Target::Patched(&patch), |snapshot| {
            let outcome = work(snapshot);
            snapshot.admit_outside_files().and(outcome)
        })
    }

    pub(super) fn scan_patched(&self, patch: &Patch) -> Result<Arc<Scan>> {
        self.project.require_source()?;
        let tree = Tree::patched(self.workspace(), &self.db.folder, patch, self.options.hir)?;
        Ok(Arc::new(Scan::apart(self.workspace(), tree)))
    }
}

impl Snapshot<'_> {
    /// The patch that it is of, if any.
    pub fn patch(&self) -> Option<&Patch> {
        let Origin::WorkingTree(scan) = &self.origin else { return None };
        scan.tree.patched.as_ref().map(|patched| &patched.patch)
    }

    /// Opens a second snapshot, in which these files are changed too.
    pub fn open_edited(&self, files: impl IntoIterator<Item = (String, String)>) -> Result<Self> {
        let mut patch = self.patch().cloned().unwrap_or_default();
        patch.files.extend(files.into_iter().map(|(path, text)| (path, Some(text.into_bytes().into()))));
        Self::open(self.context, Target::Patched(&patch), self.is_healing)
    }

    /// A request's patch could name any file of the machine as a module, and then ask what it holds.
    fn admit_outside_files(&self) -> Result<()> {
        let outside = |snapshot: &Self| -> BTreeSet<String> {
            let Origin::WorkingTree(scan) = &snapshot.origin else { return BTreeSet::new() };
            let inputs = snapshot.manifest.inputs.clone().into_iter().chain(scan.tree.sources.inputs());
            let files = inputs.filter(|(path, _)| path.starts_with("../") && !path.ends_with('/'));
            files.map(|(_, hash)| hash).filter(|hash| !hash.is_empty()).collect()
        };
        let read = outside(self);
        if !self.context.options.confined || read.is_empty() {
            return Ok(());
        }
        let mut saved = Self::open(self.context, Target::WorkingTree, self.is_healing)?;
        let layers = self
            .manifest
            .layers
            .keys()
            .copied()
            .filter(|layer| layer.is_extracted())
            .chain([Layer::Base])
            .collect();
        saved.ensure_extracted(&Wants {
            layers,
            roots: Some(self.manifest.paths.keys().cloned().collect()),
        })?;
        match read.is_subset(&outside(&saved)) {
            true => Ok(()),
            false => Err(Error::new(
                ErrorKind::Forbidden,
                "the patch makes the source name a file outside the project",
            )),
        }
    }
}
