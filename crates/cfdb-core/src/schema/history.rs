//! What git remembers. History is kept per file, and an item has that of its file.

use super::Schema;
use crate::Layer::History;
use crate::{EdgeLabel as E, Label as L};

labels!(L: COMMIT = "Commit", CO_CHANGE = "CoChange");
labels!(E: INTRODUCED_IN, LAST_TOUCHED_BY, PAIRS);

pub(super) fn declare(s: &mut Schema) {
    for label in [L::FILE, L::ITEM] {
        s.extend(label, History)
            .int("git_last_commit_unix_ts", "When its file was last committed, in seconds; 0 if unknown.")
            .string("git_last_author", "The name of that commit's author.")
            .string("git_last_author_email", "That author's address.")
            .int(
                "git_commit_count",
                "The commits that changed its file, through renames and without merges.",
            );
    }
    s.declare(L::COMMIT, History, "The first or the last commit of some file.")
        .string("sha", "Its full hash.")
        .int("unix_ts", "When it was committed, in seconds.")
        .string("author", "Its author's name.")
        .string("author_email", "Its author's address.")
        .string("subject", "The first line of its message.");
    let (owners, commit) = (&[L::FILE, L::ITEM], &[L::COMMIT]);
    s.connect(
        E::INTRODUCED_IN,
        History,
        owners,
        commit,
        "To the commit that added its file, under any name.",
    );
    s.connect(E::LAST_TOUCHED_BY, History, owners, commit, "To the last commit that changed its file.");

    s.declare(L::CO_CHANGE, History, "Two source files that changed in the same commit at least twice.")
        .string("file_a", "The path that sorts first.")
        .string("file_b", "The other path.")
        .int("commit_count", "The commits that changed both, not counting sweeping ones.")
        .float("confidence", "Their share of the commits of the file that changes less often, from 0 to 1.");
    s.connect(E::PAIRS, History, &[L::CO_CHANGE], &[L::FILE], "To each of the two things that it relates.");
}
