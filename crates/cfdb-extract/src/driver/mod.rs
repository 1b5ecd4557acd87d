//! Extraction whose cost follows the edit.
//!
//! ```text
//! summarise   each file by itself, cached by its content           Summarised
//! link        the outlines of all files, on every run              Workspace, which the language writes
//! bind        each file against the others, cached by its reads    Driver
//! ```
//!
//! A summary is [tables](crate::tables) of rows that point to one another. While a file is bound, [`Reads`] records each
//! row that it reads of another file's summary, and each look-up in the linked workspace, also one that
//! finds nothing. The file's shards stand for as long as all of those give the same answers. Rows are
//! compared by how they are reached and not by their numbers, so an edit elsewhere in a file, which
//! renumbers them, redoes nobody else.
//!
//! A language must keep three rules, which [`crate::conformance`] tests:
//!
//! - Binding sees another file only through [`Reads`], and [`Workspace::describe`] tells all that it saw.
//! - It may compare the numbers of another file's rows for equality, but neither orders nor keeps them.
//! - All else that it depends on, such as manifests, is in the [`Workspace::settings`].

mod bind;
mod files;
mod reads;
mod rows;
mod summaries;
mod trace;

use cfdb_core::Id;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::bind::Driver;
pub use self::files::{At, FileId, FileMap};
pub use self::reads::{Opened, Reads};
pub use self::rows::{Aside, Row};
pub use self::summaries::{Summarised, Summary};
pub use self::trace::{Answers, RowId};

/// The linked files of one language, as far as the driver needs to know them.
pub trait Workspace: Sync {
    type Summary;
    /// A question about a row whose answer is no part of the row, such as one name of a module.
    type Part: Ord + Serialize + DeserializeOwned;
    /// A question that outlines answer, such as which files declare a global. It names files by path.
    type Lookup: Ord + Serialize + DeserializeOwned;

    /// The rows that every summary has, from which pointers lead to the others.
    const ROOTS: &'static [RowId];

    /// A hash of what any file's facts may depend on, besides summaries and look-ups.
    fn settings(&self) -> Id;

    fn path(&self, file: FileId) -> &str;

    fn find(&self, path: &str) -> Option<FileId>;

    /// A hash of a file's path, its content, and whatever else [`Self::describe`] tells of it.
    fn version(&self, file: FileId) -> Id;

    /// Hashes a row, or a part of it. A part that such a row cannot have needs no answer.
    fn describe(&self, row: At<RowId>, part: Option<&Self::Part>, answers: &mut Answers);

    /// Hashes the answer to each look-up.
    fn look_up(&self, lookups: &[Self::Lookup], answers: &mut Answers);
}
