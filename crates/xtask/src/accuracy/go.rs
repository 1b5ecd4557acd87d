//! Calls, against go/types.

use anyhow::Result;

use super::oracle::{self, Targets};
use super::{Measure, Run};
use crate::go;

pub fn measure(run: &Run) -> Result<Vec<Measure>> {
    let key = [go::TOOLCHAIN, include_str!("../../go/oracle/main.go")].concat();
    let truth = run.cached("go-types", &key, || go::run("oracle", &[run.workspace]))?;
    oracle::compare(run, &truth, &Targets { paths: 99.9, all: 99.0, precision: 99.8 })
}
