//! The Python that measures cfdb, the tools that cfdb is compared with, and source from PyPI.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::{conda, shell};

pub const PYRIGHT: &str = "pyright@1.1.414";

pub fn interpreter() -> Result<PathBuf> {
    Ok(conda::ensure("python", &["python=3.14", "pip"])?.join("python"))
}

/// A program from PyPI, given as `name==version`, in an environment of its own.
pub fn tool(package: &str, others: &[&str]) -> Result<PathBuf> {
    let folder = shell::cache()?.join("python").join([&[package], others].concat().join("+"));
    let program = folder.join("bin").join(package.split("==").next().unwrap_or_default());
    if !program.exists() {
        shell::run(Command::new(interpreter()?).args(["-m", "venv"]).arg(&folder))?;
        shell::run(Command::new(folder.join("bin/pip")).args(["install", "--quiet", package]).args(others))?;
    }
    Ok(program)
}

/// The folder of npm's `pyright`, which also holds typeshed.
pub fn pyright() -> Result<PathBuf> {
    let folder = shell::cache()?.join(PYRIGHT);
    let package = folder.join("node_modules/pyright");
    if !package.join("index.js").exists() {
        fs::create_dir_all(&folder)?;
        let flags = ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--silent", "--prefix=."];
        shell::run(Command::new("npm").args(flags).arg(PYRIGHT).current_dir(&folder))?;
    }
    Ok(package)
}

/// Lays out a source distribution's `pyproject.toml` and some of its folders. `parts` is `name==version`,
/// and then those.
pub fn unpack_source(parts: &[&str], scratch: &Path) -> Result<PathBuf> {
    let (package, folders) = parts.split_first().context("no package is named")?;
    let (name, version) = package.split_once("==").context("a package lacks its version")?;
    let mut pip = Command::new(interpreter()?);
    pip.args(["-m", "pip", "download", "--quiet", "--no-deps", "--no-binary", name, package]);
    shell::run(pip.current_dir(scratch))?;
    let top = format!("{name}-{version}");
    let members = folders.iter().chain(&["pyproject.toml"]).map(|part| format!("{top}/{part}"));
    shell::run(
        Command::new("tar").args(["-xzf", &format!("{top}.tar.gz")]).args(members).current_dir(scratch),
    )?;
    Ok(scratch.join(top))
}
