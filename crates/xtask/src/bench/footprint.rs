//! The memory that `extract` takes, and the disk that a db takes as it is used.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::probe::{EDITS, Probe, RIPGREP};
use super::{Bench, Checkout, Sample, Verdict};

pub fn run(bench: &mut Bench) -> Result<()> {
    let checkout = Checkout::of(RIPGREP.corpus)?;
    checkout.commit()?;
    extract(bench, RIPGREP.corpus, &checkout, 200.0)?;
    let probe = Probe::new(&RIPGREP, &checkout)?;
    for (kind, _) in EDITS.into_iter().cycle().take(6) {
        probe.edit(kind)?;
        Sample::of(&mut bench.cfdb(&["run", "affected-tests", "--since=HEAD"], &checkout))?;
    }
    let verdict = Verdict::smaller(bytes(&checkout.state.join("db"))? as f64 / 1e6, 80.0);
    bench.report_figure("ripgrep: the db after a keyspace and six edits with `affected-tests`", verdict);

    extract(bench, "ra_ap", &Checkout::of("ra_ap")?, 900.0)
}

/// It runs once, since its memory varies little.
fn extract(bench: &mut Bench, corpus: &str, checkout: &Checkout, megabytes: f64) -> Result<()> {
    let sample = Sample::of(&mut bench.cfdb(&["extract", "--keyspace=bench"], checkout))?;
    let verdict = Verdict::smaller(sample.megabytes, megabytes);
    bench.report(&format!("{corpus}: the memory of a cold `extract`"), sample, Some(verdict));
    Ok(())
}

fn bytes(path: &Path) -> Result<u64> {
    let metadata = fs::symlink_metadata(path)?;
    if !metadata.is_dir() {
        return Ok(metadata.len());
    }
    fs::read_dir(path)?.map(|entry| bytes(&entry?.path())).sum()
}
