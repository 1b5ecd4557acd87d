//! Regenerates the index of standard names that `cfdb-typescript` embeds.

use std::fs;

use anyhow::Result;

use crate::{node, shell};

const INDEX: &str = "crates/cfdb-typescript/src/standard/index.tsv";

/// The names come from the versions of `typescript` and `@types/node` in `node/package.json`.
pub fn run() -> Result<()> {
    let index = shell::output(&mut node::command("standard-names.js")?)?;
    fs::write(shell::root().join(INDEX), index.trim_end_matches('\n').to_owned() + "\n")?;
    eprintln!("Wrote {INDEX}");
    Ok(())
}
