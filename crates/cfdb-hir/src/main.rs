//! Prints rust-analyzer's answers about a Cargo workspace as JSONL, for cfdb to merge with its own.
//!
//! The lines are facts in cfdb's schema, under ids of their own, and then one line of the kind
//! `end`, which shows that nothing was cut off. No `ra_ap` type leaves this crate, and it knows
//! nothing of the default extractor.

mod assemble;
mod build_inputs;
mod def;
mod impl_name;
mod load;
mod public;
mod source;
mod text;
mod walk;
mod watchdog;

use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use cfdb_core::{Error, ErrorKind, Result, jsonl};

const USAGE: &str =
    "cfdb-hir --workspace DIR --build-dir DIR [--root DIR] [--features all|default|A,B] [--offline]";

/// Type inference recurses as deep as the code nests.
const STACK_SIZE: usize = 256 << 20;

/// The exit code after an error has been reported.
const REFUSED: u8 = 2;

pub struct Options {
    /// Holds the workspace's `Cargo.toml`.
    pub workspace: PathBuf,
    /// What the paths in facts are relative to.
    pub root: PathBuf,
    /// Takes everything that cargo builds.
    pub build_dir: PathBuf,
    /// `None` for all features if those build, else the default ones.
    pub features: Option<String>,
    pub offline: bool,
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args_os().skip(1).map(|a| a.to_string_lossy().into()).collect();
    match arguments.first().map(String::as_str) {
        Some("--version") => println!("cfdb-hir {}", env!("CARGO_PKG_VERSION")),
        Some("--help") => println!("The helper behind `cfdb --hir`.\n\nUsage: {USAGE}"),
        _ => {
            let thread = std::thread::Builder::new().stack_size(STACK_SIZE);
            let thread = thread.spawn(move || run(&Options::parse(arguments)?));
            match thread.map(|thread| thread.join()) {
                Ok(Ok(result)) => return result.map_or_else(fail, |()| ExitCode::SUCCESS),
                // The panic's message is already printed.
                Ok(Err(_)) => return ExitCode::from(101),
                Err(error) => return fail(Error::io("start", "a thread", error)),
            }
        }
    }
    ExitCode::SUCCESS
}

fn run(options: &Options) -> Result<()> {
    let mut workspace = load::load(options)?;
    progress("Inferring types");
    let entries = walk::all(&mut workspace);
    watchdog::begin("naming external items".to_owned());
    let facts = assemble::facts(&workspace, entries);
    let end = serde_json::json!({
        "kind": "end",
        "facts": facts.nodes.len() + facts.edges.len(),
        "inputs": build_inputs::list(&workspace),
        "warnings": workspace.warnings,
    });
    // Freeing the database takes seconds, and the process is about to end.
    workspace.leak();
    let mut out = BufWriter::new(std::io::stdout().lock());
    let written = jsonl::write(&facts, &mut out).and_then(|()| writeln!(out, "{end}"));
    written.and_then(|()| out.flush()).map_err(|error| Error::io("write", "the facts", error))
}

pub fn progress(step: &str) {
    eprintln!("{}", serde_json::json!({ "progress": step }));
}

fn report(error: &Error) {
    eprintln!("{}", serde_json::json!({ "error": error }));
}

fn fail(error: Error) -> ExitCode {
    report(&error);
    ExitCode::from(REFUSED)
}

impl Options {
    fn parse(arguments: Vec<String>) -> Result<Self> {
        let usage = |message: String| Error::new(ErrorKind::Usage, message).with_hint(USAGE);
        let (mut workspace, mut root, mut build_dir, mut features) = (None, None, None, None);
        let mut offline = false;
        let mut arguments = arguments.into_iter();
        while let Some(flag) = arguments.next() {
            let slot = match flag.as_str() {
                "--workspace" => &mut workspace,
                "--root" => &mut root,
                "--build-dir" => &mut build_dir,
                "--features" => &mut features,
                "--offline" => {
                    offline = true;
                    continue;
                }
                _ => return Err(usage(format!("unknown argument `{flag}`"))),
            };
            *slot = Some(arguments.next().ok_or_else(|| usage(format!("{flag} needs a value")))?);
        }
        let (Some(workspace), Some(build_dir)) = (workspace, build_dir) else {
            return Err(usage("--workspace and --build-dir are required".to_owned()));
        };
        std::fs::create_dir_all(&build_dir).map_err(|error| Error::io("create", &build_dir, error))?;
        let real = |path: &str| std::fs::canonicalize(path).map_err(|error| Error::io("open", path, error));
        Ok(Self {
            root: real(root.as_ref().unwrap_or(&workspace))?,
            workspace: real(&workspace)?,
            build_dir: real(&build_dir)?,
            features,
            offline,
        })
    }
}
