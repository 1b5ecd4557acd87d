//! What one run of a program costs.

use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use wait4::Wait4;

/// Times are in seconds, and count the programs that it starts.
#[derive(Clone, Copy)]
pub struct Sample {
    pub wall: f64,
    pub cpu: f64,
    /// The peak resident memory of the largest process.
    pub megabytes: f64,
}

impl Sample {
    pub fn of(command: &mut Command) -> Result<Self> {
        Self::with_input(command, Stdio::null())
    }

    pub fn with_input(command: &mut Command, input: Stdio) -> Result<Self> {
        let mut said = tempfile::tempfile()?;
        command.stdin(input).stdout(Stdio::null()).stderr(said.try_clone()?);
        let start = Instant::now();
        let used = command.spawn().with_context(|| format!("cannot start {command:?}"))?.wait4()?;
        let wall = start.elapsed().as_secs_f64();
        // `check` says with 1 and 3 what it has found. A run that fails would pass for a fast one.
        let is_check = command.get_args().next().is_some_and(|verb| verb == "check");
        if !(used.status.success() || is_check && matches!(used.status.code(), Some(1 | 3))) {
            let mut text = String::new();
            said.rewind()?;
            said.read_to_string(&mut text)?;
            let args: Vec<_> = command.get_args().map(|arg| arg.to_string_lossy()).collect();
            bail!("`{}` failed: {}\n{}", args.join(" "), used.status, text.trim_end());
        }
        let cpu = (used.rusage.utime + used.rusage.stime).as_secs_f64();
        Ok(Self { wall, cpu, megabytes: used.rusage.maxrss as f64 / 1e6 })
    }

    pub fn median(runs: usize, mut prepare: impl FnMut() -> Result<Command>) -> Result<Self> {
        let samples = (0..runs).map(|_| Self::of(&mut prepare()?)).collect::<Result<Vec<_>>>()?;
        Ok(Self::middle(&samples))
    }

    /// The median of each figure.
    pub fn middle(samples: &[Self]) -> Self {
        let median = |figure: fn(&Self) -> f64| {
            let mut figures: Vec<f64> = samples.iter().map(figure).collect();
            figures.sort_by(f64::total_cmp);
            figures[figures.len() / 2]
        };
        Self { wall: median(|s| s.wall), cpu: median(|s| s.cpu), megabytes: median(|s| s.megabytes) }
    }
}
