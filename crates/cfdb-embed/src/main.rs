//! `cfdb-embed FOLDER` turns text into vectors with the model in a folder. It uses no network.
//!
//! It prints its name and version. Then it reads texts, one on each line, and prints a line of numbers for each, in
//! their order. This program is internal to cfdb: its interface may change in any release.

mod model;

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};

use crate::model::Model;

/// How many texts are embedded before their vectors are printed.
const CHUNK: usize = 256;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let folder = std::env::args_os().nth(1).context("usage: cfdb-embed FOLDER < TEXTS")?;
    let mut out = BufWriter::new(io::stdout());
    writeln!(out, "cfdb-embed {}", env!("CARGO_PKG_VERSION"))?;
    out.flush()?;
    if folder == "--version" {
        return Ok(());
    }
    share_cores_among_batches()?;
    let model = Model::load(Path::new(&folder))?;
    let texts: Vec<String> = io::stdin().lines().collect::<io::Result<_>>()?;
    for chunk in texts.chunks(CHUNK) {
        for vector in model.embed(chunk)? {
            writeln!(out, "{}", Vec::from_iter(vector.iter().map(f32::to_string)).join(" "))?;
        }
        out.flush()?;
    }
    Ok(())
}

/// Gives each batch one thread. Left to itself, candle splits every small step over all the cores, and spends most of
/// its time waiting for them. Only the environment can tell it not to.
#[allow(unsafe_code)]
fn share_cores_among_batches() -> Result<()> {
    for name in ["CANDLE_NUM_THREADS", "RAYON_NUM_THREADS"] {
        // SAFETY: no other thread has been started yet.
        unsafe { std::env::set_var(name, "1") };
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    Ok(rayon::ThreadPoolBuilder::new().num_threads(cores).build_global()?)
}
