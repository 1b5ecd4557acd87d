//! Calls, against Roslyn.

use anyhow::Result;

use super::{Measure, Run, oracle};
use crate::csharp;

pub fn measure(run: &Run) -> Result<Vec<Measure>> {
    let key = [csharp::SDK, include_str!("../../csharp/Oracle.cs")].concat();
    let truth = run.cached("roslyn", &key, || csharp::run("Oracle", &[run.workspace]))?;
    oracle::compare_uses(run, &truth, &[], 95.0, 99.0)
}
