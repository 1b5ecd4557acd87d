//! Looks at the working tree for each verb, or once for several that were all waiting by then.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;

use camino::Utf8Path;
use cfdb_core::{Inputs, Result};

use crate::workspace::git;
use crate::workspace::tree::Tree;

/// The working tree and its place in git, as they were at one time.
pub(crate) struct Scan {
    pub tree: Tree,
    /// Git works it out beside whatever comes next.
    pub status: LazyLock<git::Status, Box<dyn FnOnce() -> git::Status + Send>>,
    /// The requests up to this number had arrived before it began.
    serves: u64,
}

impl Scan {
    /// Of a tree that serves one request, and is not the working tree as it is saved.
    pub fn apart(root: &Utf8Path, tree: Tree) -> Self {
        let status = git::Status::of(root);
        Self { tree, status: LazyLock::new(Box::new(|| status)), serves: 0 }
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
        let folder = root.to_owned();
        let asking = thread::spawn(move || git::Status::of(&folder));
        let tree = Tree::scan(root, db)?;
        let submodules = tree.submodules.clone();
        let status = move || {
            let mut status = asking.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            submodules.iter().for_each(|folder| status.add_submodule(folder));
            status
        };
        let serves = turn.map_or(0, |(_, newest)| newest);
        let scan = Arc::new(Scan { tree, status: LazyLock::new(Box::new(status)), serves });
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
