//! Looks at the working tree for each verb, or once for several that were all waiting by then.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use camino::Utf8Path;
use cfdb_core::{Inputs, Result};

use crate::workspace::git;
use crate::workspace::tree::Tree;

/// The working tree and its place in git, as they were at one time.
pub(crate) struct Scan {
    pub tree: Tree,
    pub status: git::Status,
    /// The requests up to this number had arrived before it began.
    serves: u64,
}

impl Scan {
    /// Of a tree that serves one request, and is not the working tree as it is saved.
    pub fn apart(root: &Utf8Path, tree: Tree) -> Self {
        Self { tree, status: git::Status::of(root), serves: 0 }
    }
}

#[derive(Default)]
pub(crate) struct Scans(Mutex<State>);

#[derive(Default)]
struct State {
    /// The number of the request in hand, and of the newest.
    turn: Option<(u64, u64)>,
    last: Option<Arc<Scan>>,
    /// The files of the last scan, until someone takes them.
    untaken: Option<Inputs>,
}

impl Scans {
    /// The next verb is request `number`, and `newest` is the last that has arrived.
    pub fn take_turn(&self, number: u64, newest: u64) {
        self.lock().turn = Some((number, newest));
    }

    /// The files and hashes of the last scan, once.
    pub fn take_scanned(&self) -> Option<Inputs> {
        self.lock().untaken.take()
    }

    /// Looks at the tree below `root`, but not into `db`, unless that was done after the request arrived.
    pub fn scan(&self, root: &Utf8Path, db: &Utf8Path) -> Result<Arc<Scan>> {
        let (turn, last) = {
            let mut state = self.lock();
            (state.turn.take(), state.last.clone())
        };
        if let Some(last) = last.filter(|last| turn.is_some_and(|(number, _)| number <= last.serves)) {
            return Ok(last);
        }
        let (mut status, tree) = rayon::join(|| git::Status::of(root), || Tree::scan(root, db));
        let tree = tree?;
        tree.submodules.iter().for_each(|folder| status.add_submodule(folder));
        let scan = Arc::new(Scan { tree, status, serves: turn.map_or(0, |(_, newest)| newest) });
        let mut state = self.lock();
        state.untaken = Some(scan.tree.sources.inputs());
        state.last = turn.map(|_| Arc::clone(&scan));
        Ok(scan)
    }

    /// Makes the next verb look again, as after a failure that an edit may have caused or mended.
    pub fn forget(&self) {
        self.lock().last = None;
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
