//! Runs the tests.

use anyhow::Result;

use crate::engine::Engine;
use crate::product::Helper;
use crate::shell::{self, cargo};

/// The slow tests are the helper's own, and those that the other crates mark `#[ignore]`.
pub fn run(slow: bool) -> Result<()> {
    Engine::ensure()?;
    shell::require("git")?;
    shell::run(&mut cargo(&["test", "--locked"]))?;
    if slow {
        let helper = Helper::build()?;
        shell::run(helper.offer(&mut cargo(&[
            "test",
            "--locked",
            "--package",
            "cfdb-hir",
            "--profile",
            "hir",
        ])))?;
        // `--tests` leaves out documentation examples, for which `ignore` means "do not compile".
        shell::run(helper.offer(&mut cargo(&["test", "--locked", "--tests", "--", "--ignored"])))?;
    }
    Ok(())
}
