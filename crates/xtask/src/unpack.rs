//! Source in any language that is published inside a crate, or as a source package of Debian.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};

use crate::shell;

/// `parts` is a crate as `name@version`, and a folder in it.
pub fn folder_of_crate(parts: &[&str], scratch: &Path) -> Result<PathBuf> {
    let [package, folder] = parts else { bail!("a crate and a folder are needed") };
    let Some((name, version)) = package.split_once('@') else { bail!("{package} lacks its version") };
    let manifest = "[workspace]\n[package]\nname = \"wish\"\nedition = \"2024\"\n[lib]\npath = \"lib.rs\"\n";
    fs::write(scratch.join("Cargo.toml"), format!("{manifest}[dependencies]\n{name} = \"={version}\"\n"))?;
    shell::output(shell::cargo(&["vendor", "--quiet", "--respect-source-config"]).current_dir(scratch))?;
    Ok(scratch.join("vendor").join(name).join(folder))
}

/// `parts` is a source package of Debian 12 as `name=version`, and then the paths to take from its upstream archive.
///
/// The lists of source packages go into the scratch folder, so that apt's own settings and state stay as they are.
pub fn debian_source(parts: &[&str], scratch: &Path) -> Result<PathBuf> {
    const SCRIPT: &str = r#"
        mkdir -p lists/partial none source
        line='deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(REPO_URI) $(RELEASE) main'
        apt-get indextargets --no-release-info --format "$line" 'Release: bookworm' | sort -u | head -1 >sources.list
        apt() {
            apt-get -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts="$PWD/none" \
                -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" -o APT::Sandbox::User="$(id -un)" "$@"
        }
        apt update
        apt source --download-only --tar-only "$0"
        tar -xf ./*.orig.tar.* -C source --strip-components=1 --wildcards --no-wildcards-match-slash "$@"
    "#;
    let [package, paths @ ..] = parts else { bail!("no package is named") };
    let members = paths.iter().map(|path| format!("*/{path}"));
    shell::run(Command::new("sh").args(["-ec", SCRIPT, package]).args(members).current_dir(scratch))?;
    Ok(scratch.join("source"))
}
