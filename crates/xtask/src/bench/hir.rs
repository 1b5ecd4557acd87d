//! `check --hir` on ripgrep: cold, which builds scripts and proc macros too, and with nothing changed.

use anyhow::Result;

use super::{Bench, Checkout, Verdict};

pub fn run(bench: &mut Bench) -> Result<()> {
    let checkout = Checkout::of("ripgrep")?;
    let check = || {
        let mut command = bench.check(&checkout);
        bench.product.helper()?.offer(command.arg("--hir"));
        Ok(command)
    };
    let cold = bench.time_slow(|| checkout.make_cold().and_then(|()| check()))?;
    let unchanged = bench.time(check)?;
    bench.report(
        "ripgrep: cold `check --hir`",
        cold,
        Verdict::and_memory(Verdict::within(cold, 60.0), cold, 2000.0),
    );
    bench.report("ripgrep: `check --hir`, nothing changed", unchanged, None);
    Ok(())
}
