//! `cargo xtask`: everything about working on cfdb that is not a plain cargo command.

mod accuracy;
mod bench;
mod clang;
mod conda;
mod context;
mod corpus;
mod csharp;
mod demo;
mod dist;
mod docs;
mod engine;
mod go;
mod install;
mod mutations;
mod node;
mod product;
mod python;
mod python_index;
mod renames;
mod rust_src;
mod search;
mod shell;
mod standard_names;
mod std_index;
mod table;
mod test;
mod unpack;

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
    /// Build cfdb, and show what it finds in a sample workspace.
    Demo,
    /// Run the tests.
    Test {
        /// Also build cfdb-hir, and run its tests and the others that take minutes.
        #[arg(long)]
        slow: bool,
    },
    /// Build cfdb and put it on PATH.
    Install {
        /// Install into DIR/bin and DIR/lib, instead of cargo's folder.
        #[arg(long, value_name = "DIR")]
        root: Option<PathBuf>,
        /// Also install cfdb-hir, the helper behind `--hir`, which takes minutes to build.
        #[arg(long)]
        hir: bool,
        /// Also install cfdb-embed, the helper that runs an embedding model, which takes minutes to build.
        #[arg(long)]
        models: bool,
    },
    /// Build an archive, a wheel and an npm package in dist/.
    Dist(dist::Options),
    /// Write the pages on the schema, the catalog, the ready rules and the languages.
    Docs {
        /// Ask this cfdb, instead of building one.
        #[arg(long, value_name = "PATH")]
        binary: Option<PathBuf>,
    },
    /// Lay out published code to measure cfdb on, and print where it is.
    Corpus {
        /// The corpora; all of them by default.
        names: Vec<String>,
    },
    /// Compare cfdb's facts about the corpora with what compilers say, and list the misses.
    Accuracy(accuracy::Options),
    /// Mutate a project, run its suite, and require `affected-tests` to select every test that fails.
    Mutations(mutations::Options),
    /// Measure `outline`, apply `rename-sites` to ripgrep, and look for false alarms of `arity-mismatch`.
    Context(context::Options),
    /// Apply seeded renames to ripgrep and rxjs as patches, and compile.
    Renames(renames::Options),
    /// Measure how often `search` finds a function by the first sentence of its hidden documentation.
    Search(search::Options),
    /// Time cfdb on the corpora, beside other tools and beside its targets.
    Bench(bench::Options),
    /// Regenerate the embedded index of the standard library from rust-src.
    StdIndex,
    /// Regenerate the embedded stubs of Python's standard library from typeshed.
    PythonIndex,
    /// Regenerate the embedded index of the names that ECMAScript, the web platform and Node define.
    StandardNames,
    /// Regenerate the embedded index of the names of C, POSIX and C++.
    CIndex,
    /// Regenerate the embedded index of Go's standard library.
    GoIndex,
    /// Regenerate the embedded index of .NET and ASP.NET Core.
    CsharpIndex,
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
        Task::Demo => demo::run(),
        Task::Dist(options) => dist::run(options),
        Task::PythonIndex => python_index::run(),
        Task::StdIndex => std_index::run(),
        Task::StandardNames => standard_names::run(),
        Task::CIndex => clang::write_index(),
        Task::CsharpIndex => csharp::write_index(),
        Task::GoIndex => go::write_index(),
        Task::Docs { binary } => docs::run(binary),
        Task::Test { slow } => test::run(slow),
        Task::Install { root, hir, models } => install::run(root, hir, models),
        Task::Bench(options) => bench::run(options),
        Task::Accuracy(options) => accuracy::run(options),
        Task::Mutations(options) => mutations::run(options),
        Task::Context(options) => context::run(options),
        Task::Renames(options) => renames::run(options),
        Task::Search(options) => search::run(options),
        Task::Corpus { names } => corpus::run(&names),
    }
}
