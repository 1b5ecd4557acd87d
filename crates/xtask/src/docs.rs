//! Writes the generated pages. A test fails when they are out of date.

use std::process::Command;

use anyhow::Result;

use crate::engine::Engine;
use crate::shell;

pub fn run() -> Result<()> {
    Engine::ensure()?;
    let page = shell::output(
        Command::new(shell::build("cfdb-cli", "dev")?).args(["schema", "--format", "markdown"]),
    )?;
    Ok(std::fs::write(shell::root().join("docs/schema.md"), page)?)
}
