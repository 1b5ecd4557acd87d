//! A Python project to mutate, and its suite under pytest.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::runner::{Outcome, Project};
use crate::python;

pub const PROJECT: Project = Project {
    corpus: "tomlkit",
    format: "pytest",
    is_library: |path| !path.starts_with("tests/"),
    swaps: &[
        ("==", "!="),
        ("!=", "=="),
        ("and", "or"),
        ("or", "and"),
        ("<=", ">"),
        (">=", "<"),
        ("True", "False"),
        ("False", "True"),
    ],
    run,
};

/// A mutated loop may never end, and may allocate as it goes.
const LIMITS: [&str; 3] = ["--cpu=20", "--data=1000000000", "--core=0"];

fn run(workspace: &Path, arguments: &str) -> Result<Option<Outcome>> {
    // One test module imports PyYAML, and pytest runs nothing if it cannot collect a test that is named.
    let python = python::tool("pytest==9.0.2", &["pyyaml==6.0.2"])?.with_file_name("python");
    let flags = "-q -rA --tb=no -p no:cacheprovider --continue-on-collection-errors";
    let mut pytest = Command::new("prlimit");
    pytest
        .args(LIMITS)
        .arg(python)
        .args(["-B", "-m", "pytest"])
        .args(flags.split(' '))
        .args(arguments.lines());
    let output = pytest.current_dir(workspace).output().context("cannot start pytest")?;
    let mut outcome = Outcome::default();
    for line in String::from_utf8_lossy(&output.stdout).lines() {
        let Some((verdict @ ("PASSED" | "FAILED" | "ERROR"), rest)) = line.split_once(' ') else { continue };
        let test = rest.split(" - ").next().unwrap_or_default();
        outcome.ran.insert(test.to_owned());
        outcome.failed.extend((verdict != "PASSED").then(|| test.to_owned()));
    }
    // 1 says that a test failed, and 5 that none was selected.
    Ok(matches!(output.status.code(), Some(0 | 1 | 5)).then_some(outcome))
}
