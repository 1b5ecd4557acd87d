//! Copies built programs, and the engine that they load, to where they work without the checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::engine::Engine;
use crate::product::Helper;
use crate::{rust_src, shell};

pub fn run(root: Option<PathBuf>, hir: bool, models: bool) -> Result<()> {
    let root = root
        .or_else(|| shell::variable("CARGO_INSTALL_ROOT"))
        .or_else(|| shell::variable("CARGO_HOME"))
        .or_else(|| Some(shell::variable("HOME")?.join(".cargo")))
        .context("HOME is not set; pass --root DIR")?;
    lay_out(&root, None)?;
    let bin = root.join("bin");
    eprintln!("Installed {}", bin.join("cfdb").display());
    if hir {
        lay_out_helper(&root)?;
        eprintln!("Installed {}", bin.join("cfdb-hir").display());
    }
    if models {
        lay_out_embed(&root, None)?;
        eprintln!("Installed {}", bin.join("cfdb-embed").display());
    }
    if !std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| folder == bin) {
        eprintln!("Add {} to PATH to run it by name", bin.display());
    }
    Ok(())
}

/// Writes `bin/cfdb` and `lib/cfdb/`, where the binary looks for the engine first. Without a `binary`, it builds one.
pub fn lay_out(root: &Path, binary: Option<PathBuf>) -> Result<()> {
    let engine = Engine::ensure()?;
    let binary = binary.map_or_else(|| shell::build("cfdb-cli", "release"), Ok)?;
    for library in engine.libraries()? {
        place(&library, &root.join("lib/cfdb"))?;
    }
    place_as(&binary, &root.join("bin/cfdb"))
}

/// Writes `bin/cfdb-embed`. Without a `binary`, it builds one.
pub fn lay_out_embed(root: &Path, binary: Option<PathBuf>) -> Result<()> {
    let binary = binary.map_or_else(|| shell::build("cfdb-embed", "embed"), Ok)?;
    place_as(&binary, &root.join("bin/cfdb-embed"))
}

/// Writes `bin/cfdb-hir`, and the standard library's source if the toolchain lacks it.
fn lay_out_helper(root: &Path) -> Result<()> {
    let helper = Helper::build()?;
    let copy = root.join(format!("lib/cfdb/rust-src-{}", shell::rustc_version()?));
    if helper.std_source != rust_src::in_toolchain()? && !copy.exists() {
        let staged = tempfile::tempdir_in(root.join("lib/cfdb"))?;
        let library = staged.path().join("library");
        shell::run(Command::new("cp").arg("-RL").arg(&helper.std_source).arg(&library))?;
        fs::rename(library, copy)?;
    }
    place(&helper.binary, &root.join("bin"))
}

/// Copies a file into a folder.
pub fn place(file: &Path, folder: &Path) -> Result<()> {
    place_as(file, &folder.join(file.file_name().unwrap_or_default()))
}

/// Copies by renaming, so that a running copy is not overwritten.
fn place_as(file: &Path, path: &Path) -> Result<()> {
    let copy = || -> Result<()> {
        let folder = path.with_file_name("");
        fs::create_dir_all(&folder)?;
        let staged = tempfile::NamedTempFile::new_in(folder)?;
        fs::copy(file, staged.path())?;
        staged.persist(path)?;
        Ok(())
    };
    copy().with_context(|| format!("cannot copy {} to {}", file.display(), path.display()))
}
