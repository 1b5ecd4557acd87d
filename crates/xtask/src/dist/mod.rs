//! Builds the packages: an archive that works wherever it is unpacked, a wheel and an npm package.
//!
//! Each holds `bin/` and, beside it, `lib/cfdb/`, where the binary looks for the engine.

mod licences;
mod npm;
mod platform;
mod wheel;

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{install, shell};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const SUMMARY: &str = "A code facts database: ask questions about source in Cypher, and gate it with rules";
/// Where the archive has its documents.
const DOCUMENTS: &str = "share/doc/cfdb";
const LICENCES: [&str; 2] = ["LICENSE", "THIRD-PARTY-LICENSES"];

#[derive(clap::Args)]
pub struct Options {
    /// Package this build of the checkout, instead of making a release build.
    #[arg(long, value_name = "PATH")]
    pub binary: Option<PathBuf>,
    /// Package this build of cfdb-embed, instead of making one.
    #[arg(long, value_name = "PATH")]
    pub embed: Option<PathBuf>,
    /// Where to write the packages, instead of dist/.
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
}

pub fn run(options: Options) -> Result<()> {
    // Before a build that takes minutes.
    shell::require("python3")?;
    platform::require_tools()?;
    let out = std::path::absolute(options.out.unwrap_or_else(|| shell::root().join("dist")))?;
    fs::create_dir_all(&out).with_context(|| format!("cannot create {}", out.display()))?;

    let name = format!("cfdb-{VERSION}-{OS}-{ARCH}");
    let staging = tempfile::tempdir()?;
    let root = staging.path().join(&name);
    install::lay_out(&root, options.binary)?;
    install::lay_out_embed(&root, options.embed)?;
    platform::make_portable(&root)?;
    let version = cfdb(&root, &["--version"])?;
    ensure!(
        version.trim() == format!("cfdb {VERSION}"),
        "the binary is {}, not cfdb {VERSION}",
        version.trim()
    );
    add_documents(&root)?;

    let archive = out.join(format!("{name}.tar.gz"));
    pack(&root, &archive)?;
    for package in [archive, wheel::build(&root, &out)?, npm::build(&root, &out)?] {
        println!("{}", package.display());
    }
    Ok(())
}

fn add_documents(root: &Path) -> Result<()> {
    for (args, path) in [
        (&["completions", "bash"][..], "bash-completion/completions/cfdb"),
        (&["completions", "zsh"], "zsh/site-functions/_cfdb"),
        (&["completions", "fish"], "fish/vendor_completions.d/cfdb.fish"),
        (&["man"], "man/man1/cfdb.1"),
    ] {
        let path = root.join("share").join(path);
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        fs::write(path, cfdb(root, args)?)?;
    }
    let documents = root.join(DOCUMENTS);
    copy(["README.md", "LICENSE", "docs"].map(|name| shell::root().join(name)), &documents)?;
    Ok(fs::write(documents.join("THIRD-PARTY-LICENSES"), licences::of_third_parties(root)?)?)
}

/// What the binary that is being packaged prints.
fn cfdb(root: &Path, args: &[&str]) -> Result<String> {
    shell::output(Command::new(root.join("bin/cfdb")).args(args).current_dir(root))
}

fn licence_files(root: &Path) -> [PathBuf; 2] {
    LICENCES.map(|name| root.join(DOCUMENTS).join(name))
}

/// Copies files and folders into a folder.
fn copy(paths: impl IntoIterator<Item = PathBuf>, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    shell::run(Command::new("cp").arg("-R").args(paths).arg(folder))
}

/// Writes a gzipped tarball that holds one folder.
fn pack(folder: &Path, tarball: &Path) -> Result<()> {
    let mut tar = Command::new("tar");
    // Otherwise macOS's tar adds a `._` file for each one with extended attributes.
    tar.env("COPYFILE_DISABLE", "1").arg("-czf").arg(tarball);
    shell::run(tar.arg("-C").args(folder.parent()).args(folder.file_name()))
}

/// What a folder holds, sorted; nothing if it is not there.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let files = |path: PathBuf| if path.is_dir() { files_below(&path) } else { vec![path] };
    entries(folder).into_iter().flat_map(files).collect()
}
