//! The `cfdb` that a measurement runs, and its helper.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::engine::Engine;
use crate::{rust_src, shell};

pub struct Product {
    binary: PathBuf,
    helper: OnceCell<Helper>,
}

pub struct Helper {
    pub binary: PathBuf,
    pub std_source: PathBuf,
}

impl Product {
    /// The given binary, or a release build of this checkout.
    pub fn new(binary: Option<PathBuf>) -> Result<Self> {
        let binary = match binary {
            Some(path) => path.canonicalize().with_context(|| format!("cannot open {}", path.display()))?,
            None => Engine::ensure().and_then(|_| shell::build("cfdb-cli", "release"))?,
        };
        Ok(Self { binary, helper: OnceCell::new() })
    }

    /// `cfdb ARGS`, on a workspace, keeping its db and its shared cache in `state`.
    pub fn command(&self, args: &[&str], workspace: &Path, state: &Path) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(args).arg("--workspace").arg(workspace).arg("--db").arg(state.join("db"));
        command.env("CFDB_CACHE_DIR", state.join("cache")).current_dir(workspace);
        command
    }

    /// The helper, built on first use.
    pub fn helper(&self) -> Result<&Helper> {
        if let Some(helper) = self.helper.get() {
            return Ok(helper);
        }
        let helper = Helper::build()?;
        Ok(self.helper.get_or_init(|| helper))
    }
}

impl Helper {
    pub fn build() -> Result<Self> {
        Ok(Self { std_source: rust_src::ensure()?, binary: shell::build("cfdb-hir", "hir")? })
    }

    /// Lets a command, and whatever it starts, use `--hir`.
    pub fn offer<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("CFDB_HIR", &self.binary).env("RUST_SRC_PATH", &self.std_source)
    }
}
