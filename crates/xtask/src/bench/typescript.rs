//! `run callers` on effect: cold, beside ts-morph loading it and finding the same references, and after an edit.

use std::fs;

use anyhow::{Result, ensure};

use super::{Bench, Checkout, Sample, Verdict};
use crate::node;

const FILE: &str = "src/Option.ts";
const NAME: &str = "isSome";
/// The start of a function's body in that file.
const BODY: &str = "  let out: Option<unknown> = none()\n";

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
    let path = checkout.workspace.join(FILE);
    let mut text = fs::read_to_string(&path)?;
    ensure!(text.contains(BODY), "{FILE} has no `{}`", BODY.trim());
    let edited = bench.time(|| {
        text = text.replacen(BODY, &format!("{BODY}  {NAME}(out)\n"), 1);
        fs::write(&path, &text)?;
        Ok(callers())
    })?;
    let verdict = Verdict::and_memory(Verdict::faster(ours, theirs, 2.0), ours, theirs.megabytes.floor());
    bench.report("effect: ts-morph, one `findReferences`", theirs, None);
    bench.report("effect: cold `run callers`", ours, verdict);
    bench.report("effect: `run callers`, nothing changed", unchanged, None);
    let verdict = Verdict::faster(edited, ours, 5.0);
    bench.report("effect: `run callers` after editing a body, against cold", edited, verdict);
    Ok(())
}
