//! `cargo xtask`: everything about working on cfdb that is not a plain cargo command.

mod corpus;
mod engine;
mod install;
mod shell;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

use crate::engine::Engine;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Fetch the engine, so that plain cargo commands work. Every task that builds does this first.
    Engine {
        /// Print the variables with which a build outside this checkout finds the engine.
        #[arg(long)]
        env: bool,
    },
    /// Run the tests.
    Test,
    /// Build cfdb and put it on PATH.
    Install {
        /// Install into DIR/bin and DIR/lib, instead of cargo's folder.
        #[arg(long, value_name = "DIR")]
        root: Option<PathBuf>,
    },
    /// Lay out published code to measure cfdb on, and print where it is.
    Corpus {
        /// The corpora; all of them by default.
        names: Vec<String>,
    },
}

fn main() -> std::process::ExitCode {
    match run(Task::parse()) {
        Ok(()) => std::process::ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            std::process::ExitCode::FAILURE
        }
    }
}

fn run(task: Task) -> Result<()> {
    match task {
        Task::Engine { env } => {
            for (name, value) in Engine::ensure()?.variables().iter().filter(|_| env) {
                println!("export {name}='{}'", value.replace('\'', r"'\''"));
            }
            Ok(())
        }
        Task::Test => {
            Engine::ensure()?;
            shell::require("git")?;
            shell::run(&mut shell::cargo(&["test", "--locked"]))
        }
        Task::Install { root } => install::run(root),
        Task::Corpus { names } => corpus::run(&names),
    }
}
