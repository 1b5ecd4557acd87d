//! Whether a working tree is exactly its commit.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::Inputs;

use super::{output, top, without_filters};

/// Where a working tree stands.
#[derive(Default)]
pub(crate) struct Status {
    /// `HEAD`'s commit; empty outside a repository and before the first commit.
    pub rev: String,
    root: Utf8PathBuf,
    has_changes: bool,
    /// Relative to the repository, or to a submodule.
    untracked: Vec<String>,
}

impl Status {
    /// It takes in the commit of each submodule, but not the files there.
    pub fn of(root: &Utf8Path) -> Self {
        Self::of_paths(root, ["."])
    }

    /// Git would look into a submodule with that submodule's filters on, so each is asked separately.
    pub fn add_submodule(&mut self, folder: &Utf8Path) {
        let inner = Self::of(folder);
        self.has_changes |= inner.has_changes || inner.rev.is_empty();
        self.untracked.extend(inner.untracked);
    }

    /// Whether a snapshot of these inputs may differ from one of the commit.
    pub fn is_dirty(&self, inputs: &Inputs) -> bool {
        let is_input = |path: &String| {
            let mut tails = std::iter::successors(Some(path.as_str()), |tail| Some(tail.split_once('/')?.1));
            tails.any(|tail| {
                inputs.contains_key(tail) || (tail.starts_with(".cfdb/") && tail.ends_with(".toml"))
            })
        };
        self.rev.is_empty()
            || self.has_changes
            || self.untracked.iter().any(is_input)
            || self.has_changes_beside(inputs)
    }

    /// Whether an input in the repository but outside the root, such as a Cargo member, has changed.
    fn has_changes_beside(&self, inputs: &Inputs) -> bool {
        let depth = super::depth(&self.root);
        let is_beside = |path: &&String| (1..=depth).contains(&path.matches("../").count());
        let beside: Vec<&str> = inputs.keys().filter(is_beside).map(String::as_str).collect();
        if beside.is_empty() {
            return false;
        }
        let outermost =
            |path: &&str| path.split_inclusive('/').take(path.matches("../").count() + 1).collect();
        let outermost: BTreeSet<String> = beside.iter().map(outermost).collect();
        let status = Self::of_paths(&self.root, outermost.iter().map(String::as_str));
        let is_input =
            |path: &String| beside.iter().any(|input| path.ends_with(input.trim_start_matches("../")));
        status.has_changes || status.untracked.iter().any(is_input)
    }

    fn of_paths<'a>(root: &Utf8Path, paths: impl IntoIterator<Item = &'a str>) -> Self {
        let mut status = Self { root: root.to_owned(), ..Self::default() };
        if top(root).is_none() {
            return status;
        }
        let options = [
            "--porcelain=v2",
            "--branch",
            "--no-ahead-behind",
            "--no-renames",
            "--untracked-files=all",
            "--ignored=matching",
            "--ignore-submodules=dirty",
            "-z",
        ];
        let report = without_filters(root).and_then(|mut git| {
            output(git.args(["--literal-pathspecs", "status"]).args(options).arg("--").args(paths))
        });
        for entry in report.unwrap_or_default().split_terminator('\0') {
            match entry.split_once(' ') {
                Some(("#", header)) => {
                    if let Some(rev) = header.strip_prefix("branch.oid ").filter(|rev| *rev != "(initial)") {
                        status.rev = rev.to_owned();
                    }
                }
                Some(("?", path)) => status.untracked.push(path.to_owned()),
                // The workspace itself lies in an ignored folder, so the commit says nothing of it.
                Some(("!", path)) => {
                    status.has_changes |=
                        root.ancestors().any(|folder| folder.ends_with(path) && is_below_top(folder, path))
                }
                _ => status.has_changes = true,
            }
        }
        status
    }
}

/// Whether `folder` is `path` as seen from the top of a repository.
fn is_below_top(folder: &Utf8Path, path: &str) -> bool {
    folder.ancestors().nth(Utf8Path::new(path).iter().count()).is_some_and(|top| top.join(".git").exists())
}
