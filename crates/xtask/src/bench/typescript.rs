//! A cold `run callers` on effect, beside ts-morph loading it and finding the same references.

use anyhow::Result;

use super::{Bench, Checkout, Sample, Verdict};
use crate::node;

const FILE: &str = "src/Option.ts";
const NAME: &str = "isSome";

pub fn run(bench: &mut Bench) -> Result<()> {
    let checkout = Checkout::of("effect")?;
    let symbol = format!("--param=symbol={FILE}:{NAME}");
    let callers = || bench.cfdb(&["run", "callers", &symbol], &checkout);
    // In turns, so that a busy moment slows both.
    let (mut theirs, mut ours) = (Vec::new(), Vec::new());
    for _ in 0..bench.runs {
        theirs.push(Sample::of(node::command("references.js")?.arg(&checkout.workspace).args([FILE, NAME]))?);
        checkout.make_cold()?;
        ours.push(Sample::of(&mut callers())?);
    }
    let (theirs, ours) = (Sample::middle(&theirs), Sample::middle(&ours));
    let unchanged = bench.time(|| Ok(callers()))?;
    let verdict = Verdict::and_memory(Verdict::faster(ours, theirs, 2.0), ours, theirs.megabytes.floor());
    bench.report("effect: ts-morph, one `findReferences`", theirs, None);
    bench.report("effect: cold `run callers`", ours, verdict);
    bench.report("effect: `run callers`, nothing changed", unchanged, None);
    Ok(())
}
