//! Runs the helper on `fixtures/hir`. `cargo xtask test --slow` gets the `rust-src` that this needs.

mod facts;
mod refusals;

use std::path::Path;
use std::process::{Command, Output};

use temp_dir::TempDir;

/// A copy of the fixture in `workspace`, beside the folder `builds`.
struct Sample(TempDir);

impl Sample {
    fn new() -> Self {
        let sample = Self(TempDir::new().unwrap());
        let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/hir");
        let copied =
            Command::new("cp").arg("-R").arg(fixture).arg(sample.0.path().join("workspace")).status();
        assert!(copied.unwrap().success());
        sample
    }

    fn write(&self, path: &str, text: &str) {
        std::fs::write(self.0.path().join("workspace").join(path), text).unwrap();
    }

    fn command(&self) -> Command {
        let mut command = Command::new(std::env::var_os("CARGO_BIN_EXE_cfdb-hir").unwrap());
        command.args(["--workspace", "workspace", "--build-dir", "builds"]).current_dir(self.0.path());
        command
    }

    fn run(&self) -> String {
        let Output { status, stdout, stderr } = self.command().output().unwrap();
        assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }
}
