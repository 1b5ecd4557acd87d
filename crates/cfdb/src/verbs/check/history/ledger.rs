//! Follows one rule's findings from commit to commit.

use std::collections::BTreeMap;

use cfdb_core::{Error, Place};
use serde_json::Value;

use super::{PastCommit, PastFinding, RuleHistory};
use crate::verbs::check::since::as_now;

/// A finding at one commit.
#[derive(Clone)]
pub(super) struct Found {
    pub key: Value,
    pub message: String,
    pub place: Option<Place>,
    /// Its source line, without the spacing.
    pub line: String,
}

#[derive(Default)]
pub(super) struct Ledger {
    pub history: RuleHistory,
    /// The findings of the last commit that the rule ran on, each with its place in the history's.
    open: Vec<(Found, usize)>,
    /// Why the rule could not run, at the last commit where it could not.
    pub fault: Option<Error>,
    /// What the rule names was there at some commit.
    pub has_run: bool,
}

impl Ledger {
    /// Whether some keys have gone and others come, as when an item has moved.
    pub fn may_have_moved(&self, found: &[Found]) -> bool {
        let old: Vec<String> = sorted_keys(self.open.iter().map(|(found, _)| found));
        let new = sorted_keys(found.iter());
        let has_own =
            |these: &[String], those: &[String]| these.iter().any(|key| those.binary_search(key).is_err());
        has_own(&old, &new) && has_own(&new, &old)
    }

    /// Enters a commit with its findings. Among those of one key, the ones whose lines read as before are the old ones.
    pub fn enter(&mut self, mut commit: PastCommit, mut found: Vec<Found>, moved: &BTreeMap<String, String>) {
        let mut earlier = BTreeMap::<String, Vec<(String, usize)>>::new();
        for (old, at) in self.open.drain(..) {
            earlier.entry(as_now(moved, old.key).to_string()).or_default().push((old.line, at));
        }
        found.sort_by(|a, b| a.place.cmp(&b.place));
        let mut places: Vec<Option<usize>> = vec![None; found.len()];
        for by_line in [true, false] {
            for (new, place) in found.iter().zip(&mut places).filter(|(_, place)| place.is_none()) {
                let Some(twins) = earlier.get_mut(&new.key.to_string()) else { continue };
                *place = twins
                    .iter()
                    .position(|(line, _)| !by_line || *line == new.line)
                    .map(|at| twins.remove(at).1);
            }
        }

        let findings = &mut self.history.findings;
        for (_, at) in earlier.into_values().flatten() {
            findings[at].removed_by.clone_from(&commit.commit);
            commit.removed += 1;
        }
        commit.findings = Some(found.len());
        for (new, place) in found.into_iter().zip(places) {
            let at = place.unwrap_or_else(|| {
                let brought_by = if commit.is_start { String::new() } else { commit.commit.clone() };
                commit.added += usize::from(!commit.is_start);
                let (message, place) = (new.message.clone(), new.place.clone());
                findings.push(PastFinding { message, place, brought_by, removed_by: String::new() });
                findings.len() - 1
            });
            self.open.push((new, at));
        }
        self.history.commits.push(commit);
    }

    /// Enters a commit that the rule could not run on. The next is compared with the one before it.
    pub fn skip(&mut self, commit: PastCommit, fault: Error) {
        self.history.commits.push(PastCommit { note: first_line(&fault), ..commit });
        self.fault = Some(fault);
    }

    /// Enters a commit that has the source of the one before it.
    pub fn repeat(&mut self, commit: PastCommit) {
        let last = self.history.commits.last().cloned().unwrap_or_default();
        self.history.commits.push(PastCommit { findings: last.findings, note: last.note, ..commit });
    }
}

pub(super) fn first_line(fault: &Error) -> String {
    fault.message.lines().next().unwrap_or_default().to_owned()
}

fn sorted_keys<'a>(found: impl Iterator<Item = &'a Found>) -> Vec<String> {
    let mut keys: Vec<String> = found.map(|it| it.key.to_string()).collect();
    keys.sort();
    keys
}
