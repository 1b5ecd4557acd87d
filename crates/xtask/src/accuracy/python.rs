//! Calls, against pyright's language server.

use std::process::Command;

use anyhow::Result;

use super::oracle::{self, Targets};
use super::{Measure, Run};
use crate::{python, shell};

const SCRIPT: &str = include_str!("../../python/callees.py");

pub fn measure(run: &Run) -> Result<Vec<Measure>> {
    let ask = || {
        let (mut script, server) = (Command::new(python::interpreter()?), python::pyright()?);
        shell::output(
            script.args(["-I", "-c", SCRIPT]).arg(run.workspace).arg(server.join("langserver.index.js")),
        )
    };
    let truth = run.cached("pyright", &[python::PYRIGHT, SCRIPT].concat(), ask)?;
    oracle::compare(run, &truth, &Targets { paths: 99.0, all: 92.0, precision: 99.0 })
}
