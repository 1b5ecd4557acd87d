//! An npm package for one platform. Its `bin` entries are the programs themselves, so it has no install script.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::{SUMMARY, VERSION, copy, entries, licence_files, pack};

pub fn build(root: &Path, out: &Path) -> Result<PathBuf> {
    let staging = tempfile::tempdir()?;
    let package = staging.path().join("package");
    copy([root.join("bin"), root.join("lib")].into_iter().chain(licence_files(root)), &package)?;

    let os = if cfg!(target_os = "macos") { "darwin" } else { "linux" };
    let cpu = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
    let name = format!("cfdb-{os}-{cpu}");
    let programs = entries(&package.join("bin"));
    let programs = programs.iter().filter_map(|path| path.file_name()?.to_str());
    let mut manifest = json!({
        "name": name,
        "version": VERSION,
        "description": SUMMARY,
        "license": env!("CARGO_PKG_LICENSE"),
        "bin": BTreeMap::from_iter(programs.map(|name| (name, format!("bin/{name}")))),
        "os": [os],
        "cpu": [cpu],
        // Otherwise Yarn keeps the package zipped, where no program can run.
        "preferUnplugged": true,
    });
    if os == "linux" {
        manifest["libc"] = json!(["glibc"]);
    }
    fs::write(package.join("package.json"), format!("{manifest:#}\n"))?;

    let tarball = out.join(format!("{name}-{VERSION}.tgz"));
    pack(&package, &tarball)?;
    Ok(tarball)
}
