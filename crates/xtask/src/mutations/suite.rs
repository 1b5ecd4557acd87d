//! What a workspace's own tests make of a mutation. This does not depend on cfdb, so it is kept.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::candidates::Mutation;
use crate::shell;

/// A test, as nextest names it: `package::target path`.
pub type Tests = BTreeSet<String>;

pub struct Suite {
    /// The unchanged code.
    corpus: PathBuf,
    folder: PathBuf,
}

/// A mutated loop may never end, and may allocate as it goes. CPU time is limited as well as wall
/// time, so that a busy machine fails no test.
const RUNNER: &str = "target.'cfg(all())'.runner = ['prlimit', '--cpu=3', '--data=1000000000', '--core=0']";
const NEXTEST_SETTINGS: &str = "[profile.default]\nslow-timeout = { period = '300s', terminate-after = 1 }\n";
/// nextest's exit codes.
const TESTS_FAILED: i32 = 100;
const BUILD_FAILED: i32 = 101;

impl Suite {
    pub fn new(corpus: &Path, folder: &Path) -> Self {
        Self { corpus: corpus.to_owned(), folder: folder.to_owned() }
    }

    /// The tests that pass on the unchanged code.
    pub fn passing(&self) -> Result<Tests> {
        let outcome = self.kept("unchanged", true, |workspace| self.run(workspace, "all()"))?;
        outcome.and_then(|outcome| tests(&outcome["passed"])).context("the unchanged corpus does not compile")
    }

    /// The tests that fail under a mutation; `None` if it does not compile, or if its outcome is
    /// not kept and `may_run` is false.
    pub fn failing(&self, mutation: &Mutation, may_run: bool) -> Result<Option<Tests>> {
        // No other package's tests hold the mutated code.
        let filter = format!("rdeps(={})", mutation.package());
        let run = |workspace: &Path| mutation.while_applied(workspace, || self.run(workspace, &filter));
        Ok(self.kept(&mutation.name(), may_run, run)?.and_then(|outcome| tests(&outcome["failed"])))
    }

    fn kept(
        &self,
        name: &str,
        may_run: bool,
        run: impl FnOnce(&Path) -> Result<Value>,
    ) -> Result<Option<Value>> {
        let path = self.folder.join("outcomes").join(name).with_added_extension("json");
        if let Some(outcome) = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            return Ok(Some(outcome));
        }
        if !may_run {
            return Ok(None);
        }
        eprintln!("Running the suite: {name}");
        let workspace = self.folder.join("suite");
        // An interrupted run leaves its mutation behind.
        let unfinished = self.folder.join("unfinished");
        if unfinished.exists() || !workspace.exists() {
            super::copy(&self.corpus, &workspace)?;
        }
        fs::write(&unfinished, name)?;
        let outcome = run(&workspace)?;
        fs::remove_file(unfinished)?;
        fs::create_dir_all(self.folder.join("outcomes"))?;
        fs::write(path, outcome.to_string())?;
        Ok(Some(outcome))
    }

    fn run(&self, workspace: &Path, filter: &str) -> Result<Value> {
        let settings = self.folder.join("nextest.toml");
        fs::write(&settings, NEXTEST_SETTINGS)?;
        let mut command = Command::new("cargo");
        command.args([
            "nextest",
            "run",
            "--workspace",
            "--no-fail-fast",
            "--build-jobs=1",
            "--test-threads=1",
        ]);
        command.args(["--message-format=libtest-json", "--config", RUNNER, "-E", filter]);
        command.arg("--config-file").arg(settings).current_dir(workspace).stdin(Stdio::null());
        command.env("NEXTEST_EXPERIMENTAL_LIBTEST_JSON", "1").env("CARGO_PROFILE_DEV_DEBUG", "false");
        command.env("CARGO_TARGET_DIR", self.folder.join("target"));
        shell::require("prlimit")?;
        let output = command.output().context("cannot start cargo")?;
        if output.status.code() == Some(BUILD_FAILED) {
            return Ok(json!({}));
        }
        let has_run = output.status.success() || output.status.code() == Some(TESTS_FAILED);
        ensure!(has_run, "cargo nextest failed:\n{}", String::from_utf8_lossy(&output.stderr));

        let printed = String::from_utf8_lossy(&output.stdout);
        let events: Vec<Value> = printed.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        let ended = |how: &str| -> Vec<String> {
            let events = events.iter().filter(|event| event["type"] == "test" && event["event"] == how);
            events.filter_map(|event| Some(event["name"].as_str()?.replacen('$', " ", 1))).collect()
        };
        Ok(json!({ "passed": ended("ok"), "failed": ended("failed") }))
    }
}

fn tests(list: &Value) -> Option<Tests> {
    Some(list.as_array()?.iter().filter_map(|name| name.as_str().map(str::to_owned)).collect())
}
