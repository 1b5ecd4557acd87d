//! Each pass beside the extraction, on ripgrep and on the ra_ap crates.

use anyhow::Result;

use super::catalog::SUBJECTS;
use super::{Bench, Sample, Verdict};

/// Each after those that it reads, so that none is charged for another.
const PASSES: [&str; 9] =
    ["contexts", "concepts", "reachability", "metrics", "flow", "history", "docs", "sql", "classify"];

pub fn run(bench: &mut Bench) -> Result<()> {
    for subject in &SUBJECTS {
        let checkout = subject.lay_out()?;
        let mut extractions = Vec::new();
        let mut passes = PASSES.map(|_| Vec::new());
        for _ in 0..bench.runs.min(3) {
            checkout.make_cold()?;
            extractions.push(Sample::of(&mut bench.cfdb(&["extract", "--keyspace=bench"], &checkout))?);
            for (pass, samples) in PASSES.iter().zip(&mut passes) {
                samples.push(Sample::of(&mut bench.cfdb(&["enrich", pass, "--keyspace=bench"], &checkout))?);
            }
        }
        let extraction = Sample::middle(&extractions);
        bench.report(&format!("{}: cold `extract`", subject.corpus), extraction, None);
        for (pass, samples) in PASSES.into_iter().zip(passes) {
            let sample = Sample::middle(&samples);
            // The cost of `history` follows the number of commits.
            let verdict = Verdict::faster(sample, extraction, 1.0).filter(|_| pass != "history");
            bench.report(&format!("{}: `enrich {pass}`, against `extract`", subject.corpus), sample, verdict);
        }
    }
    Ok(())
}
