//! A cold `check` on ten times ripgrep's lines.

use anyhow::Result;

use super::{Bench, Checkout, Verdict};

const SLOWDOWN: f64 = 12.0;

pub fn run(bench: &mut Bench) -> Result<()> {
    let cold = |name| {
        let checkout = Checkout::of(name)?;
        bench.time(|| checkout.make_cold().map(|()| bench.check(&checkout)))
    };
    let (small, large) = (cold("ripgrep")?, cold("ra_ap_ide")?);
    let slowdown = large.wall / small.wall;
    let verdict = Verdict {
        result: format!("{slowdown:.1} times ripgrep's {}", super::duration(small.wall)),
        target: format!("{SLOWDOWN} times"),
        is_met: slowdown <= SLOWDOWN,
    };
    bench.report("ra_ap_ide: cold `check`", large, Verdict::and_memory(Some(verdict), large, 1500.0));
    Ok(())
}
