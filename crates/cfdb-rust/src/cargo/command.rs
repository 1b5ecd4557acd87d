//! Runs `cargo metadata` so that it writes nothing into the workspace and runs none of its code.

use std::io;
use std::process::{Command, Stdio};

use camino::Utf8Path;
use cargo_metadata::Metadata;
use cfdb_core::{Error, ErrorKind, Result};

/// The metadata, or what cargo said instead.
pub(super) type Answer = std::result::Result<Metadata, String>;

pub(super) struct Cargo {
    pub offline: bool,
}

impl Cargo {
    pub fn locked(&self, manifest: &Utf8Path) -> Result<Answer> {
        Ok(self.run(manifest, manifest, &["--locked", "--all-features"])?.and_then(|json| parse(&json)))
    }

    pub fn without_dependencies(&self, manifest: &Utf8Path) -> Result<Answer> {
        Ok(self.run(manifest, manifest, &["--no-deps"])?.and_then(|json| parse(&json)))
    }

    /// Resolves in a mirror made of links, in which only the lock file is cargo's to write.
    pub fn on_a_copy(&self, workspace: &Utf8Path, manifest: &Utf8Path) -> Result<Answer> {
        let scratch = tempfile::tempdir().map_err(|e| Error::io("create", "a temporary folder", e))?;
        let Some(prefix) = scratch.path().to_str() else {
            return Ok(Err("the temporary folder's name is not UTF-8".to_owned()));
        };
        if let Err(cause) = mirror(workspace, prefix) {
            return Ok(Err(format!("cannot copy the workspace to resolve it: {cause}")));
        }
        let copy = format!("{prefix}{manifest}");
        Ok(match self.run(Utf8Path::new(&copy), manifest, &["--all-features"])? {
            Ok(json) => parse(&json.replace(prefix, "")),
            Err(cause) => Err(cause.replace(prefix, "")),
        })
    }

    fn run(
        &self,
        manifest: &Utf8Path,
        original: &Utf8Path,
        flags: &[&str],
    ) -> Result<std::result::Result<String, String>> {
        let mut command = Command::new("cargo");
        command.args(["metadata", "--format-version=1", "--color=never", "--quiet"]).args(flags);
        command.arg("--manifest-path").arg(manifest).args(self.offline.then_some("--offline"));
        // From inside the workspace, its `rust-toolchain.toml` would choose the program that runs.
        // So cargo starts outside, and is handed the configuration that it would have found.
        let folders: Vec<&Utf8Path> = original.ancestors().skip(1).collect();
        for folder in folders.iter().rev().skip(1) {
            let home = folder.join(".cargo");
            let config =
                ["config", "config.toml"].map(|name| home.join(name)).into_iter().find(|c| c.is_file());
            if let Some(config) =
                config.filter(|_| Some(home.as_std_path()) != super::salvage::cargo_home().as_deref())
            {
                command.arg("--config").arg(config);
            }
        }
        command.current_dir(folders.last().copied().unwrap_or(original)).stdin(Stdio::null());
        command.env("RUSTC", std::env::var_os("RUSTC").unwrap_or("rustc".into()));
        command.envs([
            ("RUSTC_WRAPPER", ""),
            ("RUSTC_WORKSPACE_WRAPPER", ""),
            ("CARGO_CACHE_RUSTC_INFO", "0"),
        ]);
        let output = command.output().map_err(|cause| {
            Error::new(ErrorKind::Tool, format!("cannot run cargo: {cause}"))
                .with_hint("install Rust from https://rustup.rs, and put cargo on PATH")
        })?;
        Ok(match output.status.success() {
            true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            false => {
                Err(String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("error: ").to_owned())
            }
        })
    }
}

fn parse(json: &str) -> Answer {
    serde_json::from_str(json).map_err(|cause| format!("its output is not understood: {cause}"))
}

/// Rebuilds the folders from the file system's root down to `workspace` under `prefix`, and links
/// everything beside them, so that relative path dependencies still lead somewhere.
fn mirror(workspace: &Utf8Path, prefix: &str) -> io::Result<()> {
    std::fs::create_dir_all(format!("{prefix}{workspace}"))?;
    for folder in workspace.ancestors() {
        for entry in folder.read_dir_utf8().into_iter().flatten().flatten() {
            let copy = format!("{prefix}{}", entry.path());
            if folder == workspace && entry.file_name() == "Cargo.lock" {
                std::fs::write(copy, std::fs::read(entry.path())?)?;
            } else if !workspace.starts_with(entry.path()) {
                link(entry.path(), &copy)?;
            }
        }
    }
    Ok(())
}

#[cfg(unix)]
fn link(original: &Utf8Path, copy: &str) -> io::Result<()> {
    std::os::unix::fs::symlink(original, copy)
}

#[cfg(not(unix))]
fn link(_: &Utf8Path, _: &str) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
