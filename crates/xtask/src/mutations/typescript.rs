//! A TypeScript project to mutate, and its suite under vitest.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde_json::Value;

use super::runner::{Outcome, Project};
use crate::shell;

pub const PROJECT: Project = Project {
    corpus: "tldraw-utils",
    format: "vitest",
    is_library: |path| path.starts_with("src/") && !path.contains(".test."),
    swaps: &[
        ("==", "!="),
        ("!=", "=="),
        ("===", "!=="),
        ("!==", "==="),
        ("&&", "||"),
        ("||", "&&"),
        ("<=", ">"),
        ("true", "false"),
        ("false", "true"),
    ],
    run,
};

/// The runner, and what the project needs.
#[rustfmt::skip]
const PACKAGES: [&str; 6] = [
    "vitest@3.2.4", "jittered-fractional-indexing@1.0.0", "lodash.isequal@4.5.0", "lodash.isequalwith@4.4.0",
    "lodash.throttle@4.1.1", "lodash.uniq@4.5.0",
];
/// A mutated loop may never end.
const LIMITS: [&str; 2] = ["--cpu=40", "--core=0"];
/// The few tests that need a DOM fail with any code, and so count for no mutation.
const FLAGS: [&str; 5] =
    ["--globals", "--pool=vmThreads", "--no-file-parallelism", "--silent=true", "--reporter=json"];

fn run(workspace: &Path, arguments: &str) -> Result<Option<Outcome>> {
    // Node looks for packages in the folders above, so the workspace stays as a fresh clone is.
    let (packages, report) =
        (workspace.with_file_name("node_modules"), workspace.with_file_name("report.json"));
    if !packages.exists() {
        shell::run(Command::new("ln").arg("-s").arg(install()?).arg(&packages))?;
    }
    let _ = fs::remove_file(&report);
    let mut vitest = Command::new("prlimit");
    vitest.args(LIMITS).arg(packages.join(".bin/vitest")).args(["run", "--no-cache"]).args(FLAGS);
    vitest.arg("--outputFile").arg(&report).args(arguments.lines()).env("TZ", "UTC");
    vitest.current_dir(workspace).stdin(Stdio::null()).output().context("cannot start vitest")?;
    let Ok(report) = fs::read(report) else { return Ok(None) };

    let (report, mut outcome): (Value, _) = (serde_json::from_slice(&report)?, Outcome::default());
    for file in report["testResults"].as_array().into_iter().flatten() {
        let path = Path::new(file["name"].as_str().unwrap_or_default());
        let path = path.strip_prefix(workspace).unwrap_or(path).display();
        let tests = file["assertionResults"].as_array().map_or(&[][..], Vec::as_slice);
        // A file that fails to load has no tests, and stands for them.
        for (at, test) in tests.iter().chain(tests.is_empty().then_some(file)).enumerate() {
            let name = format!("{path} #{at} {}", test["fullName"].as_str().unwrap_or_default());
            outcome.failed.extend((test["status"] == "failed").then(|| name.clone()));
            outcome.ran.insert(name);
        }
    }
    Ok(Some(outcome))
}

fn install() -> Result<PathBuf> {
    let folder = shell::cache()?.join("vitest");
    let (stamp, wanted) = (folder.join("installed"), PACKAGES.join("\n"));
    if fs::read_to_string(&stamp).ok().as_ref() != Some(&wanted) {
        fs::create_dir_all(&folder)?;
        let flags = ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--silent", "--prefix"];
        shell::run(Command::new("npm").args(flags).arg(&folder).args(PACKAGES))?;
        fs::write(stamp, wanted)?;
    }
    Ok(folder.join("node_modules"))
}
