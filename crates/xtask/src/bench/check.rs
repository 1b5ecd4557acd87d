//! `check` on ripgrep beside clippy: cold, with nothing changed, and after an edit.

use std::fs;

use anyhow::{Result, ensure};

use super::{Bench, Checkout, Verdict, remove};
use crate::shell;

const EDITED_FILE: &str = "grep-cli/src/human.rs";
/// The first statement of a function in that file.
const EDITED_LINE: &str = "    let digits_end =";

pub fn run(bench: &mut Bench) -> Result<()> {
    let checkout = Checkout::of("ripgrep")?;
    let builds = checkout.workspace.with_file_name("builds");
    let clippy = || {
        let mut command = shell::cargo(&["clippy", "--workspace", "--locked", "--", "--cap-lints=warn"]);
        command
            .current_dir(&checkout.workspace)
            .env("CARGO_TARGET_DIR", &builds)
            .env("CARGO_BUILD_BUILD_DIR", &builds);
        command
    };

    let clean = bench.time_slow(|| remove(&builds).map(|()| clippy()))?;
    bench.report("ripgrep: clean `cargo clippy`", clean, None);
    let cold = bench.time(|| checkout.make_cold().map(|()| bench.check(&checkout)))?;
    bench.report(
        "ripgrep: cold `check`",
        cold,
        Verdict::and_memory(Verdict::faster(cold, clean, 10.0), cold, 400.0),
    );

    let idle = bench.time(|| Ok(clippy()))?;
    bench.report("ripgrep: `cargo clippy`, nothing changed", idle, None);
    let unchanged = bench.time(|| Ok(bench.check(&checkout)))?;
    bench.report("ripgrep: `check`, nothing changed", unchanged, Verdict::faster(unchanged, idle, 1.0));

    let path = checkout.workspace.join(EDITED_FILE);
    let original = fs::read_to_string(&path)?;
    ensure!(original.contains(EDITED_LINE), "{EDITED_FILE} has no `{EDITED_LINE}`");
    let mut edits = 0;
    let edited = bench.time(|| {
        // Each edit is new, and adds a call, so that no earlier snapshot or answer fits.
        edits += 1;
        let statement = format!("    let _ = size.get({edits}..).unwrap();\n{EDITED_LINE}");
        fs::write(&path, original.replacen(EDITED_LINE, &statement, 1))?;
        Ok(bench.check(&checkout))
    })?;
    bench.report(
        "ripgrep: `check` after editing one body, against cold",
        edited,
        Verdict::faster(edited, cold, 3.0),
    );
    Ok(())
}
