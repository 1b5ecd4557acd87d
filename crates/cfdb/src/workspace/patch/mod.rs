//! A unified diff, as the files that it would leave.

mod apply;
mod mirror;
mod write;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) use self::mirror::mirror;
pub(crate) use self::write::diff_of_file;

#[derive(Clone, Default)]
pub(crate) struct Patch {
    /// By path in the workspace; `None` for a file that is deleted.
    pub files: BTreeMap<String, Option<Arc<[u8]>>>,
}
