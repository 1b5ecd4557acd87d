//! A cold `check` on ten times ripgrep's lines, and on a generated workspace of ninety times.

use anyhow::Result;

use super::{Bench, Checkout, Sample, Verdict, generated};

const GENERATED_LINES: usize = 5_000_000;

pub fn run(bench: &mut Bench) -> Result<()> {
    let cold = |name| {
        let checkout = Checkout::of(name)?;
        bench.time_slow(|| checkout.make_cold().map(|()| bench.check(&checkout)))
    };
    let (small, large) = (cold("ripgrep")?, cold("ra_ap_ide")?);
    let verdict = Verdict::and_memory(Verdict::slower(large, small, 12.0), large, 600.0);
    bench.report("ra_ap_ide: cold `check`, against ripgrep", large, verdict);

    // Each of these runs once, since the first takes minutes.
    let checkout = Checkout::empty("generated")?;
    let edited = generated::write(&checkout.workspace, GENERATED_LINES)?;
    let name = format!("{} million generated lines", GENERATED_LINES / 1_000_000);
    let cold = Sample::of(&mut bench.check(&checkout))?;
    bench.report(&format!("{name}: cold `check`"), cold, None);
    generated::edit_body(&edited)?;
    let warm = Sample::of(&mut bench.ban(&checkout))?;
    bench.report(&format!("{name}: `check` of one ban after editing a body"), warm, None);
    Ok(())
}
