//! Builds an archive that works wherever it is unpacked.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::engine::Engine;
use crate::{install, shell};

pub fn run() -> Result<()> {
    let name = format!("cfdb-{}-{OS}-{ARCH}", env!("CARGO_PKG_VERSION"));
    let staging = tempfile::tempdir()?;
    let root = staging.path().join(&name);
    install::lay_out(&root)?;

    for (args, path) in [
        (&["completions", "bash"][..], "bash-completion/completions/cfdb"),
        (&["completions", "zsh"], "zsh/site-functions/_cfdb"),
        (&["completions", "fish"], "fish/vendor_completions.d/cfdb.fish"),
        (&["man"], "man/man1/cfdb.1"),
    ] {
        let path = root.join("share").join(path);
        fs::create_dir_all(path.parent().unwrap_or(&root))?;
        fs::write(path, shell::output(Command::new(root.join("bin/cfdb")).args(args).current_dir(&root))?)?;
    }
    let doc = root.join("share/doc/cfdb");
    fs::create_dir_all(&doc)?;
    shell::run(
        Command::new("cp")
            .arg("-R")
            .args(["README.md", "LICENSE", "docs"])
            .arg(&doc)
            .current_dir(shell::root()),
    )?;
    fs::write(doc.join("THIRD-PARTY-LICENSES"), third_party_licences()?)?;

    let dist = shell::root().join("dist");
    fs::create_dir_all(&dist)?;
    let archive = dist.join(format!("{name}.tar.gz"));
    shell::run(Command::new("tar").arg("-czf").arg(&archive).arg("-C").arg(staging.path()).arg(&name))?;
    println!("{}", archive.display());
    Ok(())
}

/// Those of the engine, of the libraries that it bundles, and of every crate linked into the binary.
fn third_party_licences() -> Result<String> {
    let linked = [
        "tree",
        "--locked",
        "--package",
        "cfdb-cli",
        "--edges",
        "normal,no-proc-macro",
        "--prefix",
        "none",
        "--format",
        "{p}",
    ];
    let linked = shell::output(&mut shell::cargo(&linked))?;
    let metadata = shell::output(&mut shell::cargo(&["metadata", "--locked", "--format-version=1"]))?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;

    let engine = Engine::ensure()?;
    anyhow::ensure!(
        engine.folder().join("LICENSE").exists(),
        "{} lacks the engine's LICENSE",
        engine.folder().display()
    );
    let mut text = section("LadybugDB (MIT)", engine.folder())?;
    let go_index = shell::root().join("crates/cfdb-go/src/standard");
    text += &section("The declarations of Go's standard library (BSD-3-Clause)", &go_index)?;
    let python_index = shell::root().join("crates/cfdb-python/src/standard");
    text +=
        &section("The declarations of Python's standard library, from typeshed (Apache-2.0)", &python_index)?;
    for package in
        metadata["packages"].as_array().into_iter().flatten().filter(|package| !package["source"].is_null())
    {
        let [name, version, licence, manifest] = ["name", "version", "license", "manifest_path"]
            .map(|key| package[key].as_str().unwrap_or_default());
        if linked.lines().any(|line| line.split(' ').take(2).eq([name, &format!("v{version}")])) {
            let folder = Path::new(manifest).with_file_name("");
            text += &section(&format!("{name} {version} ({licence})"), &folder)?;
            for bundled in
                entries(&folder.join("lbug-src/third_party")).into_iter().filter(|path| path.is_dir())
            {
                text += &section(
                    &format!("{}, bundled in LadybugDB", bundled.file_name().unwrap_or_default().display()),
                    &bundled,
                )?;
            }
        }
    }
    Ok(text)
}

fn section(title: &str, folder: &Path) -> Result<String> {
    let mut text = format!("\n======== {title} ========\n\n");
    for path in entries(folder).into_iter().filter(|path| path.is_file()) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
        if ["LICENSE", "LICENCE", "COPYING", "NOTICE", "UNLICENSE"].iter().any(|word| name.starts_with(word))
        {
            text += &String::from_utf8_lossy(&fs::read(path)?);
        }
    }
    Ok(text)
}

fn entries(folder: &Path) -> Vec<std::path::PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
