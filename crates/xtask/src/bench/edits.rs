//! The first answer after an edit: on ripgrep beside clippy, and on ten times its lines beside ripgrep.

use std::fs::{self, File};
use std::process::Command;

use anyhow::{Result, ensure};

use super::http::{Server, timed};
use super::probe::{EDITS, Edit, Probe, RA_AP_IDE, RIPGREP, Site};
use super::{Bench, Checkout, Sample, Verdict};

/// What is asked after each edit, and how many times as fast as clippy it must be.
const QUESTIONS: [(&str, f64); 2] = [("`check` of one ban", 5.0), ("the server's `callers`", 12.0)];

pub fn run(bench: &mut Bench) -> Result<()> {
    let checkout = Checkout::of(RIPGREP.corpus)?;
    checkout.commit()?;
    let probe = Probe::new(&RIPGREP, &checkout)?;
    Sample::of(&mut checkout.clippy())?;
    let clippy = after_each_edit(bench, &probe, || checkout.clippy())?;
    let small = answers(bench, &RIPGREP, &checkout, &probe)?;
    for (at, (_, edit)) in EDITS.into_iter().enumerate() {
        bench.report(&format!("ripgrep: `cargo clippy` after {edit}"), clippy[at], None);
        for ((question, factor), samples) in QUESTIONS.into_iter().zip(&small) {
            let verdict = Verdict::faster(samples[at], clippy[at], factor);
            bench.report(&format!("ripgrep: {question} after {edit}"), samples[at], verdict);
        }
    }
    since_the_commit(bench, &checkout, &probe)?;
    hook(bench, &checkout, &probe)?;

    let checkout = Checkout::of(RA_AP_IDE.corpus)?;
    checkout.commit()?;
    let large = answers(bench, &RA_AP_IDE, &checkout, &Probe::new(&RA_AP_IDE, &checkout)?)?;
    for (at, (_, edit)) in EDITS.into_iter().enumerate() {
        for (((question, _), small), large) in QUESTIONS.into_iter().zip(&small).zip(&large) {
            let job = format!("ra_ap_ide: {question} after {edit}, against ripgrep");
            bench.report(&job, large[at], Verdict::slower(large[at], small[at], 3.0));
        }
    }
    Ok(())
}

/// For each of [`QUESTIONS`], its cost after each of [`EDITS`].
fn answers(bench: &Bench, site: &Site, checkout: &Checkout, probe: &Probe) -> Result<[Vec<Sample>; 2]> {
    Sample::of(&mut bench.ban(checkout))?;
    let bans = after_each_edit(bench, probe, || bench.ban(checkout))?;

    let server = Server::start(&mut bench.cfdb(&["serve", "--port", "0"], checkout))?;
    ensure!(!server.callers(site.symbol)?[0].is_null(), "{} has no callers", site.symbol);
    let callers = EDITS.into_iter().map(|(kind, _)| {
        let edit_and_ask = |_| probe.edit(kind).and_then(|()| timed(|| probe.ask(&server)));
        // A request is short, so it takes more of them to get a steady median.
        Ok(server.measure(|| (0..3 * bench.runs).map(edit_and_ask).collect())?.0)
    });
    Ok([bans, callers.collect::<Result<_>>()?])
}

fn after_each_edit(bench: &Bench, probe: &Probe, command: impl Fn() -> Command) -> Result<Vec<Sample>> {
    EDITS.into_iter().map(|(kind, _)| bench.time(|| probe.edit(kind).map(|()| command()))).collect()
}

/// The questions that compare with the last commit, each once it has read that commit.
fn since_the_commit(bench: &mut Bench, checkout: &Checkout, probe: &Probe) -> Result<()> {
    let after_an_edit = |command: &dyn Fn() -> Command| {
        Sample::of(&mut command())?;
        bench.time(|| probe.edit(Edit::Body).map(|()| command()))
    };
    let plain = after_an_edit(&|| bench.ban(checkout))?;
    let since = after_an_edit(&|| {
        let mut command = bench.ban(checkout);
        command.arg("--since=HEAD");
        command
    })?;
    let tests = after_an_edit(&|| bench.cfdb(&["run", "affected-tests", "--since=HEAD"], checkout))?;
    for (question, sample) in [("`check --since HEAD`", since), ("`affected-tests`", tests)] {
        let job = format!("ripgrep: {question} after editing a body, against `check`");
        bench.report(&job, sample, Verdict::slower(sample, plain, 2.0));
    }
    Ok(())
}

/// `cfdb hook` beside the `check --since HEAD` that it stands for. The two take turns, as they differ by little.
fn hook(bench: &mut Bench, checkout: &Checkout, probe: &Probe) -> Result<()> {
    let (rules, event) = (checkout.workspace.join(".cfdb/rules"), checkout.state.join("event.json"));
    fs::create_dir_all(&rules)?;
    fs::copy(crate::shell::root().join("rules/no-unwrap.cypher"), rules.join("no-unwrap.cypher"))?;
    let input = serde_json::json!({ "file_path": probe.path });
    let fields =
        serde_json::json!({ "hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": input });
    fs::write(&event, fields.to_string())?;
    let (mut checks, mut hooks) = (Vec::new(), Vec::new());
    for _ in 0..=3 * bench.runs {
        probe.edit(Edit::Body)?;
        checks.push(Sample::of(&mut bench.cfdb(&["check", "--since=HEAD"], checkout))?);
        probe.edit(Edit::Body)?;
        hooks.push(Sample::with_input(&mut bench.cfdb(&["hook"], checkout), File::open(&event)?.into())?);
    }
    // The first of each reads the commit.
    let (check, hook) = (Sample::middle(&checks[1..]), Sample::middle(&hooks[1..]));
    let job = "ripgrep: `hook` after editing a body, against `check --since HEAD`";
    bench.report(job, hook, Verdict::slower(hook, check, 1.0));
    Ok(())
}
