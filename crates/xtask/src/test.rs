//! Runs the tests.

use std::process::Command;

use anyhow::Result;

use crate::dist;
use crate::engine::Engine;
use crate::product::Helper;
use crate::shell::{self, cargo};

/// The slow tests are the helper's own, those that the other crates mark `#[ignore]`, and the packages'.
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
        let embed = shell::build("cfdb-embed", "embed")?;
        // `--tests` leaves out documentation examples, for which `ignore` means "do not compile".
        shell::run(
            helper
                .offer(&mut cargo(&["test", "--locked", "--tests", "--", "--ignored"]))
                .env("CFDB_EMBED", embed),
        )?;
        test_packages()?;
    }
    Ok(())
}

/// Packages the debug build that the tests have left beside xtask, and tries each package.
fn test_packages() -> Result<()> {
    let (binary, out) = (std::env::current_exe()?.with_file_name("cfdb"), tempfile::tempdir()?);
    dist::run(dist::Options { binary: Some(binary), embed: None, out: Some(out.path().to_owned()) })?;
    shell::run(Command::new(shell::root().join("ci/test-packages.sh")).arg(out.path()))
}
