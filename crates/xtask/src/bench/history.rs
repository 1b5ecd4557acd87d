//! `check --history` on 100 commits of ripgrep, beside a cold `check`.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::probe::RIPGREP;
use super::{Bench, Checkout, Verdict};
use crate::accuracy::sources;
use crate::shell;

const COMMITS: usize = 100;
/// One commit in so many brings a finding.
const NOISY: usize = 5;

pub fn run(bench: &mut Bench) -> Result<()> {
    let checkout = Checkout::of(RIPGREP.corpus)?;
    checkout.commit()?;
    add_commits(&checkout)?;
    let history = || {
        let mut command = bench.ban(&checkout);
        command.args([&format!("--history=HEAD~{COMMITS}..HEAD"), "--param=crates=.*", "--format=json"]);
        command
    };
    let cold = bench.time(|| checkout.make_cold().map(|()| bench.ban(&checkout)))?;
    let all = bench.time_slow(|| checkout.make_cold().map(|()| history()))?;

    let reply: Value = serde_json::from_str(&shell::output(&mut history())?)?;
    let commits = reply["rules"][0]["commits"].as_array().into_iter().flatten();
    let added: u64 = commits.filter_map(|commit| commit["added"].as_u64()).sum();
    ensure!(
        added as usize == COMMITS / NOISY,
        "the commits brought {} findings, not {added}",
        COMMITS / NOISY
    );
    let job = format!("ripgrep: cold `check --history` of {COMMITS} commits, against a cold `check`");
    bench.report(&job, all, Verdict::slower(all, cold, 25.0));
    Ok(())
}

/// Each commit adds a function to one of the libraries' files, and moves all that the file had down a line.
fn add_commits(checkout: &Checkout) -> Result<()> {
    let mut files = sources::files(&checkout.workspace)?;
    files.retain(|file| file.ends_with(".rs") && file.contains("/src/") && !file.contains("test"));
    let mut rng = fastrand::Rng::with_seed(1);
    for at in 0..COMMITS {
        let path = checkout.workspace.join(&files[rng.usize(..files.len())]);
        let call = if at % NOISY == 0 { "unwrap()" } else { "unwrap_or(0)" };
        let added = format!("fn added_{at}(text: &str) -> usize {{\n    text.find('a').{call}\n}}\n");
        fs::write(&path, format!("// {at}\n{}\n{added}", fs::read_to_string(&path)?))?;
        let mut git = Command::new("git");
        git.args([
            "-c",
            "user.name=cfdb",
            "-c",
            "user.email=cfdb@example.invalid",
            "-c",
            "commit.gpgsign=false",
        ]);
        shell::run(
            git.args(["commit", "--quiet", "--all", "--message=Edit"]).current_dir(&checkout.workspace),
        )?;
    }
    Ok(())
}
