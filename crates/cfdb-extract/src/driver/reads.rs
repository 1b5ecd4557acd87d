//! The record of what the binding of one file has seen of the others.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{FileId, FileMap, RowId};

/// What one binding has read of summaries `S`, asked of their rows (`P`), and looked up (`L`).
pub struct Reads<S, P, L> {
    pub(super) files: FileMap<Opened<S, P>>,
    pub(super) lookups: RefCell<BTreeSet<L>>,
}

/// A summary that can be read only by saying which row.
pub struct Opened<S, P> {
    summary: Arc<S>,
    pub(super) asked: Option<RefCell<Asked<P>>>,
}

pub(super) struct Asked<P> {
    pub rows: FxHashSet<RowId>,
    pub parts: FxHashMap<RowId, BTreeSet<P>>,
}

impl<S, P, L: Ord> Reads<S, P, L> {
    pub fn new(file_count: usize) -> Self {
        Self { files: FileMap::new(file_count), lookups: RefCell::default() }
    }

    /// Another file's summary, from `load` the first time.
    #[inline]
    pub fn open(&self, file: FileId, load: impl FnOnce() -> Arc<S>) -> &Opened<S, P> {
        self.files.get_or_make(file, || {
            let asked = Asked { rows: FxHashSet::default(), parts: FxHashMap::default() };
            Opened { summary: load(), asked: Some(RefCell::new(asked)) }
        })
    }

    /// Records a look-up, whatever its answer is.
    pub fn look_up(&self, lookup: L) {
        self.lookups.borrow_mut().insert(lookup);
    }
}

impl<S, P: Ord> Opened<S, P> {
    /// A summary whose reads need no record: that of the file being bound, or one that is built in.
    pub fn unrecorded(summary: Arc<S>) -> Self {
        Self { summary, asked: None }
    }

    /// Gives the summary, for the caller to take this one row from it.
    #[inline]
    pub fn read(&self, row: impl Into<RowId>) -> &S {
        if let Some(asked) = &self.asked {
            asked.borrow_mut().rows.insert(row.into());
        }
        &self.summary
    }

    /// Gives the summary, for the caller to take this one part of a row from it.
    pub fn ask(&self, row: impl Into<RowId>, part: P) -> &S {
        if let Some(asked) = &self.asked {
            asked.borrow_mut().parts.entry(row.into()).or_default().insert(part);
        }
        &self.summary
    }
}
