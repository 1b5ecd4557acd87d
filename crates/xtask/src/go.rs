//! The Go toolchain that measures cfdb, the index of its standard library, and source from Debian.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::{conda, shell};

pub const TOOLCHAIN: &str = "go-nocgo=1.26.3";

/// Gives a command the toolchain, which then downloads nothing and reads none of the user's settings.
pub fn equip(command: &mut Command) -> Result<&mut Command> {
    let others = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::iter::once(conda::ensure("go", &[TOOLCHAIN])?).chain(std::env::split_paths(&others));
    command.env("PATH", std::env::join_paths(folders)?).env("GOCACHE", shell::cache()?.join("go-build"));
    let off = ["GOENV", "GOPROXY", "GOWORK"].map(|name| (name, "off"));
    Ok(command
        .envs(off)
        .envs([("GOTOOLCHAIN", "local"), ("CGO_ENABLED", "0")])
        .env_remove("GOROOT")
        .env_remove("GOFLAGS"))
}

/// What one of the programs in `crates/xtask/go` prints.
pub fn run(program: &str, args: &[&Path]) -> Result<String> {
    let mut go = Command::new("go");
    go.current_dir(shell::root().join("crates/xtask/go").join(program));
    shell::output(equip(&mut go)?.args(["run", "main.go"]).args(args))
}

pub fn write_index() -> Result<()> {
    let path = shell::root().join("crates/cfdb-go/src/standard/index.txt");
    fs::write(&path, run("index", &[])?).with_context(|| format!("cannot write {}", path.display()))
}

/// Lays out a module without its dependencies. `parts` is a Debian 12 package as `name=version`, and the module's folder.
pub fn unpack_source(parts: &[&str], scratch: &Path) -> Result<PathBuf> {
    let [package, folder] = parts else { anyhow::bail!("a package and a folder are needed") };
    let script = r#"apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$0" && dpkg-deb -x ./*.deb ."#;
    shell::run(Command::new("sh").args(["-c", script, package]).current_dir(scratch))?;
    Ok(scratch.join("usr/share/gocode/src").join(folder))
}
