//! What git remembers. History is kept per file, and an item has that of its file.

use super::Schema;
use crate::Layer::History;
use crate::{EdgeLabel as E, Label as L, key};

labels!(L: COMMIT = "Commit", CO_CHANGE = "CoChange");
labels!(E: INTRODUCED_IN, LAST_TOUCHED_BY, PAIRS);

pub(super) fn declare(s: &mut Schema) {
    for label in [L::FILE, L::ITEM] {
        s.extend(label, History)
            .int(key::GIT_LAST_COMMIT_UNIX_TS, "When its file was last committed, in seconds; 0 if unknown.")
            .string(key::GIT_LAST_AUTHOR, "The name of that commit's author.")
            .string(key::GIT_LAST_AUTHOR_EMAIL, "That author's address.")
            .int(
                key::GIT_COMMIT_COUNT,
                "The commits that changed its file, through renames and without merges.",
            );
    }
    s.declare(L::COMMIT, History, "The first or the last commit of some file.")
        .string(key::SHA, "Its full hash.")
        .int(key::UNIX_TS, "When it was committed, in seconds.")
        .string(key::AUTHOR, "Its author's name.")
        .string(key::AUTHOR_EMAIL, "Its author's address.")
        .string(key::SUBJECT, "The first line of its message.");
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
        .string(key::FILE_A, "The path that sorts first.")
        .string(key::FILE_B, "The other path.")
        .int(key::COMMIT_COUNT, "The commits that changed both, not counting sweeping ones.")
        .float(
            key::CONFIDENCE_SCORE,
            "Their share of the commits of the file that changes less often, from 0 to 1.",
        );
    s.connect(E::PAIRS, History, &[L::CO_CHANGE], &[L::FILE], "To each of the two things that it relates.");
}
