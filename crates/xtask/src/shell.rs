//! Running programs, and finding the folders that every task shares.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};

/// The checkout.
pub fn root() -> PathBuf {
    let here = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into());
    Path::new(&here).ancestors().nth(2).map(Path::to_owned).unwrap_or_default()
}

/// The per-user folder for downloads that outlive a checkout.
pub fn cache() -> Result<PathBuf> {
    let base = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    Ok(base.context("neither XDG_CACHE_HOME nor HOME is set")?.join("cfdb-dev"))
}

pub fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// cargo, in the checkout.
pub fn cargo(args: &[&str]) -> Command {
    let mut command = Command::new(variable("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(root()).args(args);
    // These describe xtask itself. Build scripts that watch them would run again each time that
    // a build through xtask and a plain one take turns.
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|n| n.starts_with("CARGO_PKG_") || n.starts_with("CARGO_MANIFEST_")) {
            command.env_remove(name);
        }
    }
    command
}

/// The toolchain's version, such as `1.95.0`.
pub fn rustc_version() -> Result<String> {
    let printed = output(Command::new("rustc").arg("--version").current_dir(root()))?;
    Ok(printed.split_whitespace().nth(1).context("rustc printed no version")?.to_owned())
}

/// Builds a package and returns the path of its executable.
pub fn build(package: &str, profile: &str) -> Result<PathBuf> {
    let format = "--message-format=json-render-diagnostics";
    let messages =
        output(&mut cargo(&["build", "--locked", "--package", package, "--profile", profile, format]))?;
    let messages = messages.lines().filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
    let executable =
        messages.filter_map(|message| message["executable"].as_str().map(PathBuf::from)).next_back();
    executable.with_context(|| format!("cargo built no executable for {package}"))
}

pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().map_err(|error| not_started(command, &error))?;
    ensure!(status.success(), "`{}` failed: {status}", describe(command));
    Ok(())
}

/// Runs a program and returns what it prints.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output().map_err(|error| not_started(command, &error))?;
    ensure!(output.status.success(), "`{}` failed: {}", describe(command), output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Fails, saying how to install it, unless a program can be started.
pub fn require(program: &str) -> Result<()> {
    let mut command = Command::new(program);
    let started = command.arg("--version").output();
    started.map(drop).map_err(|error| not_started(&command, &error))
}

fn not_started(command: &Command, error: &std::io::Error) -> anyhow::Error {
    let program = command.get_program().to_string_lossy();
    if error.kind() != ErrorKind::NotFound {
        return anyhow!("cannot start `{program}`: {error}");
    }
    let package = match &*program {
        "c++" | "cc" => "g++",
        "nm" => "binutils",
        "node" => "nodejs",
        other => other,
    };
    anyhow!("`{program}` is not installed. On Debian or Ubuntu: sudo apt-get install {package}")
}

fn describe(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}
