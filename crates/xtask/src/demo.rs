//! Runs the ready rules, and a question, on the sample workspace.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::engine::Engine;
use crate::shell;

pub fn run() -> Result<()> {
    Engine::ensure()?;
    let (binary, db) = (shell::build("cfdb-cli", "dev")?, tempfile::tempdir()?);
    // The sample breaks the rules on purpose, so the right exit code of `check` is 1.
    let check = "check rules --param layers=domain_orders,adapters_bank,app";
    for (args, expected) in [(check, 1), ("run callers --param symbol=Utc::now --format text", 0)] {
        println!("\n$ cfdb {args} --workspace fixtures/demo\n");
        let mut cfdb = Command::new(&binary);
        cfdb.current_dir(shell::root())
            .args(args.split(' '))
            .args(["--workspace", "fixtures/demo", "--db"])
            .arg(db.path());
        let status = cfdb.status()?;
        ensure!(
            status.code() == Some(expected),
            "`cfdb {args}` should exit with {expected}, but ended with {status}"
        );
    }
    println!("\nNext: `cargo xtask install`, then `cfdb init` and `cfdb check` in a workspace of your own.");
    Ok(())
}
