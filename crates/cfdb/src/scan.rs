//! Looks at the working tree for each verb, or once for several that were all waiting by then.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cfdb_core::{Inputs, Result};

use crate::git;
use crate::session::Cfdb;
use crate::tree::Tree;

/// The working tree and its place in git, as they were at one time.
pub(crate) struct Scan {
    pub tree: Tree,
    pub status: git::Status,
    /// The requests up to this number had arrived before it began.
    serves: u64,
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

impl Cfdb {
    /// For a caller that numbers requests as they arrive: the next verb is request `number`, and `newest` is
    /// the last so far. If the source has been looked at since that request arrived, the verb does not
    /// look again, so a queue shares one extraction. It still sees every edit made before it arrived.
    pub fn take_turn(&self, number: u64, newest: u64) {
        self.scans.lock().turn = Some((number, newest));
        self.members.iter().for_each(|member| member.take_turn(number, newest));
    }

    /// By project, the files and hashes of each working tree that a verb has looked at since the last call.
    pub fn take_scanned(&self) -> Vec<(String, Inputs)> {
        let own = self.scans.lock().untaken.take().map(|files| (self.project.name.clone(), files));
        own.into_iter().chain(self.members.iter().flat_map(Self::take_scanned)).collect()
    }

    pub(crate) fn scan(&self) -> Result<Arc<Scan>> {
        let (turn, last) = {
            let mut state = self.scans.lock();
            (state.turn.take(), state.last.clone())
        };
        if let Some(last) = last.filter(|last| turn.is_some_and(|(number, _)| number <= last.serves)) {
            return Ok(last);
        }
        let root = self.workspace();
        let (mut status, tree) = rayon::join(|| git::Status::of(root), || Tree::scan(root, &self.db.folder));
        let tree = tree?;
        tree.submodules.iter().for_each(|folder| status.add_submodule(folder));
        let scan = Arc::new(Scan { tree, status, serves: turn.map_or(0, |(_, newest)| newest) });
        let mut state = self.scans.lock();
        state.untaken = Some(scan.tree.sources.inputs());
        state.last = turn.map(|_| Arc::clone(&scan));
        Ok(scan)
    }

    /// Makes the next verb look again, as after a failure that an edit may have caused or mended.
    pub(crate) fn forget_scan(&self) {
        self.scans.lock().last = None;
        self.members.iter().for_each(Self::forget_scan);
    }
}

impl Scans {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
