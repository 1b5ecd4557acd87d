//! Runs `cargo metadata` so that it writes nothing into the workspace and runs none of its code.

use std::io;
use std::path::Path;
use std::process::Command;

use camino::Utf8Path;
use cargo_metadata::Metadata;
use cfdb_core::{Error, ErrorKind, Result};

use super::settings::{Settings, cargo_home};

/// What a stand-in for cargo's home shares with the real one.
const DOWNLOADS: [&str; 2] = ["registry", "git"];
const TOKENS_AND_LOCKS: [&str; 4] =
    ["credentials", "credentials.toml", ".package-cache", ".package-cache-mutate"];

/// The metadata, or what cargo said instead.
pub(super) type Answer = std::result::Result<Metadata, String>;

pub(super) struct Cargo {
    pub offline: bool,
    pub settings: Settings,
}

impl Cargo {
    pub fn locked(&self, manifest: &Utf8Path) -> Result<Answer> {
        Ok(self.run(manifest, &["--locked", "--all-features"])?.and_then(|json| parse(&json)))
    }

    pub fn without_dependencies(&self, manifest: &Utf8Path) -> Result<Answer> {
        Ok(self.run(manifest, &["--no-deps"])?.and_then(|json| parse(&json)))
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
        Ok(match self.run(Utf8Path::new(&copy), &["--all-features"])? {
            Ok(json) => parse(&json.replace(prefix, "")),
            Err(cause) => Err(cause.replace(prefix, "")),
        })
    }

    fn run(&self, manifest: &Utf8Path, flags: &[&str]) -> Result<std::result::Result<String, String>> {
        let mut command = cfdb_extract::tools::program("cargo");
        command.args(["metadata", "--format-version=1", "--color=never", "--quiet"]).args(flags);
        command.arg("--manifest-path").arg(manifest).args(self.offline.then_some("--offline"));
        // Inside the checkout, its `rust-toolchain.toml` and `.cargo/` would choose the programs that run.
        command.current_dir(manifest.ancestors().last().unwrap_or(manifest));
        command.env("RUSTC", std::env::var_os("RUSTC").unwrap_or("rustc".into()));
        command.envs([
            ("RUSTC_WRAPPER", ""),
            ("RUSTC_WORKSPACE_WRAPPER", ""),
            ("CARGO_CACHE_RUSTC_INFO", "0"),
        ]);
        let failed = |cause| Error::io("write", "cargo's settings to a temporary folder", cause);
        let scratch = tempfile::tempdir().map_err(failed)?;
        let stand_in = scratch.path().join("home");
        self.configure(&mut command, scratch.path(), &stand_in).map_err(failed)?;

        let mut answer = output(&mut command)?;
        // The checkout's toolchain is not used, but any cargo reads a nightly manifest when asked to.
        if answer.as_ref().is_err_and(|cause| cause.contains("nightly") || cause.contains("`-Z")) {
            answer = output(command.env("RUSTC_BOOTSTRAP", "1"))?;
        }
        Ok(match &self.settings.home_in_checkout {
            Some(home) => answer.map(|json| json.replace(&*stand_in.to_string_lossy(), home.as_str())),
            None => answer,
        })
    }

    fn configure(&self, command: &mut Command, scratch: &Path, stand_in: &Path) -> io::Result<()> {
        for file in &self.settings.users {
            command.arg("--config").arg(file);
        }
        for (at, table) in self.settings.checkouts.iter().enumerate() {
            let file = scratch.join(format!("{at}.toml"));
            std::fs::write(&file, table.to_string())?;
            command.arg("--config").arg(file);
        }
        // Cargo always reads the settings in its home, and rustup puts that home's `bin` on PATH.
        if let Some(home) = &self.settings.home_in_checkout {
            std::fs::create_dir(stand_in)?;
            for name in DOWNLOADS {
                std::fs::create_dir_all(home.join(name))?;
            }
            for name in DOWNLOADS.into_iter().chain(TOKENS_AND_LOCKS) {
                link(&home.join(name), stand_in.join(name))?;
            }
            command.env("CARGO_HOME", stand_in);
        } else if let Some(home) = cargo_home() {
            command.env("CARGO_HOME", home);
        }
        Ok(())
    }
}

fn output(cargo: &mut Command) -> Result<std::result::Result<String, String>> {
    let output = cargo.output().map_err(|cause| match cause.kind() {
        io::ErrorKind::NotFound => Error::new(ErrorKind::Tool, "cargo is not on PATH"),
        _ => Error::new(ErrorKind::Tool, format!("cargo cannot be run ({cause})")),
    })?;
    Ok(match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("error: ").to_owned()),
    })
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
fn link(original: &Utf8Path, copy: impl AsRef<Path>) -> io::Result<()> {
    std::os::unix::fs::symlink(original, copy)
}

#[cfg(not(unix))]
fn link(_: &Utf8Path, _: impl AsRef<Path>) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
