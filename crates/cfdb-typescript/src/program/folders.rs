//! The files below a folder, for a glob to be matched with.

use super::answers::Lookup;
use super::{FileId, Linked, Program};

impl Program<'_> {
    /// `folder` is empty, or ends in `/`.
    pub fn files_below(&self, folder: &str) -> Vec<FileId> {
        self.reads.look_up(Lookup::Below(folder.to_owned()));
        self.linked.files_below(folder).collect()
    }
}

impl Linked<'_> {
    pub(super) fn files_below(&self, folder: &str) -> impl Iterator<Item = FileId> {
        self.workspace_files().filter(move |&file| self[file].path.starts_with(folder))
    }
}
