//! The licences of all that the packages hold of others' work.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::{cfdb, entries, files_below};
use crate::engine::Engine;
use crate::shell;

const OPENSSL: &str = "Copyright The OpenSSL Project Authors. The text of its licence is that of LICENSE.\n";

/// Those of the engine and what it bundles, of the data and scripts that cfdb embeds, and of every crate that is linked.
pub fn of_third_parties(root: &Path) -> Result<String> {
    let engine = Engine::ensure()?;
    let folder = engine.folder();
    ensure!(folder.join("LICENSE").exists(), "{} lacks the engine's LICENSE", folder.display());
    let mut text = section("LadybugDB (MIT)", folder)?;
    if root.join("lib/cfdb/libcrypto.so.3").exists() {
        text += &(heading("OpenSSL 3 (Apache-2.0)") + OPENSSL);
    }
    text += &(heading("The libraries of the web page") + &cfdb(root, &["reference", "page-licences"])?);
    Ok(text + &of_embedded_data()? + &of_crates()?)
}

/// Embedded data, such as the names of a standard library, has its licence beside it.
fn of_embedded_data() -> Result<String> {
    let crates = shell::root().join("crates");
    let files = entries(&crates).into_iter().flat_map(|folder| files_below(&folder.join("src")));
    let licences = files.filter(|path| is_licence(path) && path.extension().is_none_or(|it| it != "rs"));
    let folders = BTreeSet::from_iter(licences.map(|path| path.with_file_name("")));
    let sections = folders.iter().map(|folder| {
        section(
            &format!("The data that is embedded from {}", folder.strip_prefix(&crates)?.display()),
            folder,
        )
    });
    sections.collect()
}

fn of_crates() -> Result<String> {
    let mut tree = shell::cargo(&["tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none"]);
    let linked = shell::output(tree.args(["--format={p}", "--package=cfdb-cli", "--package=cfdb-embed"]))?;
    let metadata = shell::output(&mut shell::cargo(&["metadata", "--locked", "--format-version=1"]))?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;

    let mut text = String::new();
    let packages = metadata["packages"].as_array().into_iter().flatten();
    for package in packages.filter(|package| !package["source"].is_null()) {
        let [name, version, licence, manifest] = ["name", "version", "license", "manifest_path"]
            .map(|key| package[key].as_str().unwrap_or_default());
        if linked.lines().any(|line| line.split(' ').take(2).eq([name, &format!("v{version}")])) {
            let folder = Path::new(manifest).with_file_name("");
            text += &section(&format!("{name} {version} ({licence})"), &folder)?;
            if !entries(&folder).iter().any(|path| is_licence(path)) {
                let [authors, source] = ["authors", "repository"].map(|key| &package[key]);
                text += &format!(
                    "The crate holds no licence file. Its authors are {authors}, and its source is at {source}.\n"
                );
            }
            for bundled in entries(&folder.join("lbug-src/third_party")).iter().filter(|path| path.is_dir()) {
                let name = bundled.file_name().unwrap_or_default().display();
                text += &section(&format!("{name}, bundled in LadybugDB"), bundled)?;
            }
        }
    }
    Ok(text)
}

fn section(title: &str, folder: &Path) -> Result<String> {
    let mut text = heading(title);
    for path in entries(folder).into_iter().filter(|path| path.is_file() && is_licence(path)) {
        text += &String::from_utf8_lossy(&fs::read(path)?);
    }
    Ok(text)
}

fn heading(title: &str) -> String {
    format!("\n======== {title} ========\n\n")
}

fn is_licence(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
    ["LICENSE", "LICENCE", "COPYING", "NOTICE", "UNLICENSE"].iter().any(|word| name.starts_with(word))
}
