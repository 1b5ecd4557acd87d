//! Calls and function values in C and C++, against libclang. Only libclang is told how a corpus is built.

use std::fs;

use anyhow::Result;

use super::{Measure, Run, oracle};
use crate::clang;

const SCRIPT: &str = include_str!("../../python/c_callees.py");

pub fn measure_c(run: &Run) -> Result<Vec<Measure>> {
    oracle::compare_uses(run, &truth(run)?, &[], 99.0, 99.5)
}

pub fn measure_cpp(run: &Run) -> Result<Vec<Measure>> {
    let truth = truth(run)?;
    let mut measures = oracle::compare_uses(run, &truth, &[], 80.0, 99.0)?;
    if run.with_hir {
        measures.extend(oracle::compare_uses(run, &truth, &["--hir"], 98.0, 99.0)?);
    }
    Ok(measures)
}

fn truth(run: &Run) -> Result<String> {
    let (commands, path) =
        (clang::commands(run.corpus.name, run.workspace)?, run.state.join("commands.json"));
    fs::write(&path, &commands)?;
    run.cached("libclang", &[SCRIPT, &commands].concat(), || clang::python(SCRIPT, &[run.workspace, &path]))
}
