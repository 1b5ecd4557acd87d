//! Gets the standard library's source, without which rust-analyzer cannot work.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::shell::{self, output, run};

/// The source's place in a toolchain, and in conda-forge's package.
const LIBRARY: &str = "lib/rustlib/src/rust/library";

/// A value for `RUST_SRC_PATH`: the one that is set, the toolchain's own, or else one fetched
/// through rustup or from conda-forge.
pub fn ensure() -> Result<PathBuf> {
    if let Some(library) = installed()? {
        return Ok(library);
    }
    let version = shell::rustc_version()?;
    let cache = shell::cache()?;
    let folder = cache.join(format!("rust-src-{version}"));
    if !is_library(&folder.join(LIBRARY)) {
        eprintln!("Fetching the source of the standard library");
        let mut rustup = Command::new("rustup");
        rustup.args(["component", "add", "rust-src"]).current_dir(shell::root()).stderr(Stdio::null());
        if let (Ok(()), Some(library)) = (run(&mut rustup), installed()?) {
            return Ok(library);
        }
        from_conda_forge(&version, &cache, &folder).context(
            "neither rustup nor micromamba could fetch rust-src; install it, and set RUST_SRC_PATH to its `library` folder",
        )?;
    }
    Ok(folder.join(LIBRARY))
}

/// Where the toolchain keeps the source, if it has it.
pub fn in_toolchain() -> Result<PathBuf> {
    let sysroot = output(Command::new("rustc").args(["--print", "sysroot"]).current_dir(shell::root()))?;
    Ok(Path::new(sysroot.trim()).join(LIBRARY))
}

fn installed() -> Result<Option<PathBuf>> {
    Ok(shell::variable("RUST_SRC_PATH").into_iter().chain([in_toolchain()?]).find(|path| is_library(path)))
}

fn from_conda_forge(version: &str, cache: &Path, folder: &Path) -> Result<()> {
    fs::create_dir_all(cache)?;
    let scratch = tempfile::tempdir_in(cache)?;
    let staged = scratch.path().join("rust-src");
    let mut micromamba = Command::new("micromamba");
    micromamba.args(["create", "--quiet", "--yes", "--no-deps", "--channel", "conda-forge", "--prefix"]);
    output(micromamba.arg(&staged).arg(format!("rust-src={version}")))?;
    ensure!(is_library(&staged.join(LIBRARY)), "the package has no {LIBRARY}");
    if folder.exists() {
        fs::rename(folder, scratch.path().join("damaged"))?;
    }
    Ok(fs::rename(staged, folder)?)
}

fn is_library(folder: &Path) -> bool {
    folder.join("core/src/lib.rs").is_file()
}
