//! Regenerates the index of the standard library that `cfdb-rust` embeds.

use anyhow::Result;

use crate::{rust_src, shell};

const INDEX: &str = "crates/cfdb-rust/src/model/std_index.bin";

/// The extractor's own reader makes the index, so this is due after a change to how it stores a
/// definition, and after a move to a newer Rust.
pub fn run() -> Result<()> {
    let mut generator = shell::cargo(&["run", "--quiet", "--package", "cfdb-rust", "--example", "std_index"]);
    shell::run(generator.arg(rust_src::ensure()?).arg(shell::root().join(INDEX)))?;
    eprintln!("Wrote {INDEX}");
    Ok(())
}
