//! The arguments of vitest and jest, which select tests by their files.

use std::collections::BTreeSet;

use cfdb_core::language::{Runner, SelectedTest};

pub(super) const ALL: &[Runner] = &[
    Runner { name: "vitest", help: "Arguments for `vitest run`", arguments: |tests| (files(tests), None) },
    Runner { name: "jest", help: "Arguments for `jest`", arguments: |tests| (jest(tests), None) },
];

/// No file has this name.
const NOTHING: &str = "cfdb-selected-no-test";

fn files(tests: &[SelectedTest<'_>]) -> Vec<String> {
    if tests.is_empty() {
        return vec!["--passWithNoTests".to_owned(), NOTHING.to_owned()];
    }
    let files: BTreeSet<&str> = tests.iter().map(|test| test.file).collect();
    files.iter().map(|file| format!("{}{file}", if file.starts_with('-') { "./" } else { "" })).collect()
}

/// jest takes an argument for a regex unless told otherwise.
fn jest(tests: &[SelectedTest<'_>]) -> Vec<String> {
    let is_plain = |c: char| c.is_alphanumeric() || matches!(c, '/' | '.' | '_' | '-');
    let needs_flag = !tests.iter().all(|test| test.file.chars().all(is_plain));
    needs_flag.then(|| "--runTestsByPath".to_owned()).into_iter().chain(files(tests)).collect()
}
