//! A Go project to mutate, and its suite under `go test`.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use super::runner::{Outcome, Project};
use crate::go;

pub const PROJECT: Project = Project {
    corpus: "pflag",
    format: "go-test",
    is_library: |path| !path.ends_with("_test.go"),
    swaps: &[
        ("==", "!="),
        ("!=", "=="),
        ("&&", "||"),
        ("||", "&&"),
        ("<=", ">"),
        (">=", "<"),
        ("true", "false"),
        ("false", "true"),
    ],
    run,
};

fn run(workspace: &Path, arguments: &str) -> Result<Option<Outcome>> {
    let mut command = Command::new("go");
    command
        .args(["test", "-json", "-vet=off", "-count=1", "-timeout=10s"])
        .args(arguments.split_whitespace());
    command.args(arguments.is_empty().then_some("./...")).current_dir(workspace);
    let output = go::equip(&mut command)?.output().context("cannot start go")?;
    let (mut outcome, text) = (Outcome::default(), String::from_utf8_lossy(&output.stdout));
    for event in text.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
        let Some(name) = event["Test"].as_str().filter(|name| !name.contains('/')) else { continue };
        let test = format!("{} {name}", event["Package"].as_str().unwrap_or_default());
        // A test that ends the process is reported as neither passed nor failed.
        if event["Action"] == "run" {
            outcome.ran.insert(test.clone());
            outcome.failed.insert(test);
        } else if event["Action"] == "pass" || event["Action"] == "skip" {
            outcome.failed.remove(&test);
        }
    }
    Ok((!text.contains(r#""Action":"build-fail""#) && !text.contains("test timed out")).then_some(outcome))
}
