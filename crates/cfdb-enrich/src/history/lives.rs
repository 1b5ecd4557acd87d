//! Follows each file through a log that mixes branches. One path may hold different files on two of
//! them, so a change goes to the file that had its content.

use std::collections::BTreeMap;

use super::log::{Change, Commit, Version};

/// The commits of one file under all its names, oldest first, as places in the log.
pub(super) type Life = Vec<usize>;

#[derive(Default)]
pub(super) struct Lives<'a> {
    files: Vec<File<'a>>,
    /// By blob and path, the file that last had both.
    by_content: BTreeMap<(&'a str, &'a str), usize>,
    /// The files that have had each path, the latest last.
    by_path: BTreeMap<&'a str, Vec<usize>>,
}

#[derive(Default)]
struct File<'a> {
    life: Life,
    /// The path that it was last given.
    path: &'a str,
    is_deleted: bool,
}

impl<'a> Lives<'a> {
    pub fn new(log: &'a [Commit]) -> Self {
        let mut lives = Self::default();
        for (at, commit) in log.iter().enumerate() {
            // All are looked up first, as a commit may swap two names.
            let known: Vec<Option<usize>> =
                commit.changes.iter().map(|change| lives.changed_by(change)).collect();
            commit.changes.iter().zip(known).for_each(|(change, known)| lives.enter(at, change, known));
        }
        lives
    }

    pub fn of(&self, version: &Version) -> Option<&Life> {
        self.find(version).map(|file| &self.files[file].life)
    }

    fn changed_by(&self, change: &Change) -> Option<usize> {
        if let Some(before) = &change.before {
            return self.find(before);
        }
        // A file that is added is an old one if it comes back, or if another branch has added the same.
        let Version { path, blob } = change.after.as_ref()?;
        let same = self.by_content.get(&(blob.as_str(), path.as_str()));
        self.at(path).find(|file| self.files[*file].is_deleted || same == Some(file))
    }

    /// A merge is not in the log, and may have given a file other content or another path.
    fn find(&self, Version { path, blob }: &Version) -> Option<usize> {
        let elsewhere = || {
            let from_blob = self.by_content.range((blob.as_str(), "")..);
            from_blob.take_while(|((other, _), _)| other == blob).map(|(_, &file)| file).next()
        };
        (self.by_content.get(&(blob.as_str(), path.as_str())).copied())
            .or_else(|| self.at(path).min_by_key(|&file| self.files[file].is_deleted))
            .or_else(|| self.by_path.get(path.as_str())?.last().copied())
            .or_else(elsewhere)
    }

    /// The files whose last path this is, the latest first.
    fn at(&self, path: &str) -> impl Iterator<Item = usize> {
        let ever = self.by_path.get(path).into_iter().flatten().rev().copied();
        ever.filter(move |&file| self.files[file].path == path)
    }

    fn enter(&mut self, commit: usize, change: &'a Change, known: Option<usize>) {
        let at = known.unwrap_or_else(|| {
            self.files.push(File::default());
            self.files.len() - 1
        });
        let file = &mut self.files[at];
        if file.life.last() != Some(&commit) {
            file.life.push(commit);
        }
        file.is_deleted = change.after.is_none();
        let Some(Version { path, blob }) = &change.after else { return };
        let holders = self.by_path.entry(path).or_default();
        // A branch that still edits a file under its old name does not give it that name again.
        if !holders.contains(&at) || change.before.as_ref().is_none_or(|before| before.path != *path) {
            file.path = path;
            holders.retain(|&other| other != at);
            holders.push(at);
        }
        self.by_content.insert((blob, path), at);
    }
}
