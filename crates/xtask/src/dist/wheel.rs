//! A wheel with no Python in it. An installer puts `scripts` into an environment's `bin/`, and `data` at its root.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use sha2::{Digest, Sha256};

use super::{LICENCES, SUMMARY, VERSION, copy, entries, files_below, licence_files, platform};
use crate::shell;

pub fn build(root: &Path, out: &Path) -> Result<PathBuf> {
    let tag = format!("py3-none-{}", platform::wheel_tag(root)?);
    let staging = tempfile::tempdir()?;
    let [data, info] =
        ["data", "dist-info"].map(|kind| staging.path().join(format!("cfdb-{VERSION}.{kind}")));
    copy(entries(&root.join("bin")), &data.join("scripts"))?;
    copy([root.join("lib")], &data.join("data"))?;
    copy(licence_files(root), &info.join("licenses"))?;

    let mut metadata = format!("Metadata-Version: 2.4\nName: cfdb\nVersion: {VERSION}\nSummary: {SUMMARY}\n");
    metadata += &format!("License-Expression: {}\n", env!("CARGO_PKG_LICENSE"));
    metadata.extend(LICENCES.map(|name| format!("License-File: {name}\n")));
    fs::write(info.join("METADATA"), metadata)?;
    let header = format!("Wheel-Version: 1.0\nGenerator: xtask\nRoot-Is-Purelib: false\nTag: {tag}\n");
    fs::write(info.join("WHEEL"), header)?;
    fs::write(
        info.join("RECORD"),
        record(staging.path())? + &format!("cfdb-{VERSION}.dist-info/RECORD,,\n"),
    )?;

    let wheel = out.join(format!("cfdb-{VERSION}-{tag}.whl"));
    shell::run(Command::new("python3").args(["-m", "zipfile", "--create"]).args([&wheel, &data, &info]))?;
    Ok(wheel)
}

/// Each file's path, hash and size.
fn record(folder: &Path) -> Result<String> {
    let lines = files_below(folder).into_iter().map(|path| {
        let bytes = fs::read(&path)?;
        let hash = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&bytes));
        Ok(format!("{},sha256={hash},{}\n", path.strip_prefix(folder)?.display(), bytes.len()))
    });
    lines.collect()
}
