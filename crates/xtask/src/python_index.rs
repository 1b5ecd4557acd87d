//! Regenerates the stubs of Python's standard library that `cfdb-python` embeds.

use std::fs;
use std::process::Command;

use anyhow::Result;

use crate::{python, shell};

const INDEX: &str = "crates/cfdb-python/src/standard/index.txt";

/// The stubs are the typeshed of the pinned pyright.
pub fn run() -> Result<()> {
    let (mut script, stubs) =
        (Command::new(python::interpreter()?), python::pyright()?.join("dist/typeshed-fallback/stdlib"));
    let index =
        shell::output(script.args(["-I", "-c", include_str!("../python/standard_index.py")]).arg(stubs))?;
    fs::write(shell::root().join(INDEX), index)?;
    eprintln!("Wrote {INDEX}");
    Ok(())
}
