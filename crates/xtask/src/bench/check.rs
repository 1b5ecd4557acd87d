//! `check` on ripgrep beside clippy: cold, and with nothing changed.

use anyhow::Result;

use super::probe::{Edit, Probe, RIPGREP};
use super::{Bench, Checkout, Verdict, remove};

pub fn run(bench: &mut Bench) -> Result<()> {
    let checkout = Checkout::of(RIPGREP.corpus)?;
    let probe = Probe::new(&RIPGREP, &checkout)?;

    let clean = bench.time_slow(|| remove(&checkout.builds()).map(|()| checkout.clippy()))?;
    bench.report("ripgrep: clean `cargo clippy`", clean, None);
    let ban = bench.time(|| checkout.make_cold().map(|()| bench.ban(&checkout)))?;
    bench.report("ripgrep: cold `check` of one ban", ban, Verdict::faster(ban, clean, 10.0));
    let cold = bench.time(|| checkout.make_cold().map(|()| bench.check(&checkout)))?;
    let verdict = Verdict::and_memory(Verdict::faster(cold, clean, 10.0), cold, 400.0);
    bench.report("ripgrep: cold `check`", cold, verdict);

    let idle = bench.time(|| Ok(checkout.clippy()))?;
    bench.report("ripgrep: `cargo clippy`, nothing changed", idle, None);
    let unchanged = bench.time(|| Ok(bench.check(&checkout)))?;
    bench.report("ripgrep: `check`, nothing changed", unchanged, Verdict::faster(unchanged, idle, 1.0));

    let edited = bench.time(|| probe.edit(Edit::Body).map(|()| bench.check(&checkout)))?;
    let verdict = Verdict::faster(edited, cold, 3.0);
    bench.report("ripgrep: `check` after editing a body, against cold", edited, verdict);
    Ok(())
}
