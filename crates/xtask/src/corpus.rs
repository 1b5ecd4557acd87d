//! Published code to measure cfdb on, laid out in the per-user cache.
//!
//! To add a corpus, add an entry to [`ALL`].

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::shell::{self, output};
use crate::{go, python, unpack};

pub struct Corpus {
    pub name: &'static str,
    source: Source,
}

enum Source {
    /// Crates, each as `name@version`, joined into one workspace. The first one's own lock file
    /// pins their dependencies.
    Crates(&'static [&'static str]),
    /// The `ra_ap_*` crates with these suffixes, at [`RA_AP_VERSION`]. cfdb's lock file pins their
    /// dependencies.
    RustAnalyzer(&'static [&'static [&'static str]]),
    /// An npm package, as `name@version`, without its compiled output.
    Npm(&'static str),
    /// Packages, and a function that lays them out in an empty folder and says where.
    Other(&'static [&'static str], fn(&[&str], &Path) -> Result<PathBuf>),
}

pub const ALL: &[Corpus] = &[
    Corpus {
        name: "ripgrep",
        source: Source::Crates(&[
            "ripgrep@15.2.0",
            "globset@0.4.22",
            "grep@0.4.1",
            "grep-cli@0.1.12",
            "grep-matcher@0.1.9",
            "grep-printer@0.3.1",
            "grep-regex@0.1.14",
            "grep-searcher@0.1.17",
            "ignore@0.4.35",
        ]),
    },
    Corpus { name: "axum", source: Source::Crates(&["axum@0.8.9", "axum-core@0.5.6", "axum-extra@0.12.7"]) },
    Corpus { name: "rayon", source: Source::Crates(&["rayon@1.12.0", "rayon-core@1.13.0"]) },
    Corpus { name: "ra_ap", source: Source::RustAnalyzer(&[RA_AP_CORE]) },
    Corpus { name: "ra_ap_ide", source: Source::RustAnalyzer(&[RA_AP_CORE, RA_AP_IDE]) },
    Corpus { name: "tldraw-utils", source: Source::Npm("@tldraw/utils@4.5.12") },
    Corpus { name: "rxjs", source: Source::Npm("rxjs@7.8.2") },
    Corpus { name: "effect", source: Source::Npm("effect@3.19.0") },
    Corpus { name: "ra-ui-materialui", source: Source::Npm("ra-ui-materialui@5.15.7") },
    Corpus { name: "lua", source: Source::Other(&["lua-src@551.1.1", "lua-5.4.9"], unpack::folder_of_crate) },
    Corpus { name: "zstd", source: Source::Other(&["zstd-sys@2.2.1", "zstd"], unpack::folder_of_crate) },
    Corpus {
        name: "leveldb",
        source: Source::Other(&["leveldb-sys@2.0.9", "deps/leveldb-1.22"], unpack::folder_of_crate),
    },
    Corpus {
        name: "yaml-cpp",
        source: Source::Other(
            &["yaml-cpp=0.7.0+dfsg-8", "src", "include", "CMakeLists.txt"],
            unpack::debian_source,
        ),
    },
    Corpus { name: "flask", source: Source::Other(&["flask==3.1.3", "src", "tests"], python::unpack_source) },
    Corpus { name: "rich", source: Source::Other(&["rich==15.0.0", "rich"], python::unpack_source) },
    Corpus {
        name: "tomlkit",
        source: Source::Other(&["tomlkit==0.13.3", "tomlkit", "tests"], python::unpack_source),
    },
    Corpus { name: "django", source: Source::Other(&["django==6.1.3", "django"], python::unpack_source) },
    Corpus {
        name: "cobra",
        source: Source::Other(
            &["golang-github-spf13-cobra-dev=1.6.1-1", "github.com/spf13/cobra"],
            go::unpack_source,
        ),
    },
    Corpus {
        name: "go-git",
        source: Source::Other(
            &["golang-github-go-git-go-git-dev=5.4.2-3", "github.com/go-git/go-git"],
            go::unpack_source,
        ),
    },
    Corpus {
        name: "x-exp",
        source: Source::Other(
            &["golang-golang-x-exp-dev=0.0~git20221028.83b7d23-2", "golang.org/x/exp"],
            go::unpack_source,
        ),
    },
    Corpus {
        name: "protobuf",
        source: Source::Other(
            &["protobuf-src@2.1.1", "protobuf/csharp/src/Google.Protobuf"],
            unpack::folder_of_crate,
        ),
    },
    Corpus {
        name: "json-net",
        source: Source::Other(
            &["newtonsoft-json=6.0.8+dfsg-1.1", "Src/Newtonsoft.Json"],
            unpack::debian_source,
        ),
    },
    Corpus {
        name: "pflag",
        source: Source::Other(
            &["golang-github-spf13-pflag-dev=1.0.6~git20210604-d5e0c0615ace-1", "github.com/spf13/pflag"],
            go::unpack_source,
        ),
    },
];

const RA_AP_VERSION: &str = "0.0.348";
#[rustfmt::skip]
const RA_AP_CORE: &[&str] = &[
    "base_db", "cfg", "edition", "hir", "hir_def", "hir_expand", "hir_ty", "ide", "ide_db", "intern",
    "load-cargo", "macros", "mbe", "parser", "paths", "proc_macro_api", "profile", "project_model",
    "span", "stdx", "syntax", "syntax-bridge", "test_fixture", "test_utils", "toolchain", "tt", "vfs",
    "vfs-notify",
];
/// These bring the workspace to ten times ripgrep's lines.
const RA_AP_IDE: &[&str] = &["ide_assists", "ide_completion", "ide_diagnostics", "ide_ssr", "rust-analyzer"];

/// Records what a folder was laid out from, so that a changed entry is laid out again.
const STAMP: &str = ".corpus";
const LOCK_ENTRY: &str = "[[package]]\n";

/// Lays out the named corpora, or all, and prints where each is.
pub fn run(names: &[String]) -> Result<()> {
    let named = names.iter().map(|name| find(name)).collect::<Result<Vec<_>>>()?;
    for corpus in if named.is_empty() { ALL.iter().collect() } else { named } {
        println!("{}\t{}", corpus.name, corpus.ensure()?.display());
    }
    Ok(())
}

pub fn find(name: &str) -> Result<&'static Corpus> {
    ALL.iter().find(|corpus| corpus.name == name).with_context(|| {
        let names: Vec<&str> = ALL.iter().map(|corpus| corpus.name).collect();
        format!("no corpus is named `{name}`; there are {}", names.join(", "))
    })
}

impl Corpus {
    /// The corpus's folder, laid out if it is not yet. Copy it before changing anything in it.
    pub fn ensure(&self) -> Result<PathBuf> {
        let parent = shell::cache()?.join("corpus");
        let folder = parent.join(self.name);
        let packages = self.packages();
        let stamp = packages.join("\n");
        if fs::read_to_string(folder.join(STAMP)).is_ok_and(|found| found == stamp) {
            return Ok(folder);
        }
        eprintln!("Fetching {} into {}", self.name, folder.display());
        fs::create_dir_all(&parent).with_context(|| format!("cannot create {}", parent.display()))?;
        // Built aside and renamed, so that an interrupted run leaves no half corpus.
        let scratch = tempfile::tempdir_in(&parent)?;
        let staged = match self.source {
            Source::Crates(_) => join_crates(&packages, None, scratch.path()),
            Source::RustAnalyzer(_) => {
                join_crates(&packages, Some(shell::root().join("Cargo.lock")), scratch.path())
            }
            Source::Npm(package) => unpack_npm(package, scratch.path()),
            Source::Other(packages, lay_out) => lay_out(packages, scratch.path()),
        };
        let staged = staged.with_context(|| format!("cannot lay out {}", self.name))?;
        fs::write(staged.join(STAMP), stamp)?;
        if folder.exists() {
            fs::rename(&folder, scratch.path().join("outdated"))?;
        }
        fs::rename(staged, &folder)?;
        Ok(folder)
    }

    /// Each package, as `name@version`.
    pub fn packages(&self) -> Vec<String> {
        match self.source {
            Source::Crates(all) | Source::Other(all, _) => {
                all.iter().map(|&package| package.to_owned()).collect()
            }
            Source::RustAnalyzer(groups) => {
                groups.concat().iter().map(|name| format!("ra_ap_{name}@{RA_AP_VERSION}")).collect()
            }
            Source::Npm(package) => vec![package.to_owned()],
        }
    }
}

/// Published crates name each other by version, so `[patch]` points those names at the members.
fn join_crates(packages: &[String], lock: Option<PathBuf>, scratch: &Path) -> Result<PathBuf> {
    let packages = packages.iter().map(|package| package.split_once('@'));
    let packages: Vec<(&str, &str)> = packages.collect::<Option<_>>().context("a crate lacks its version")?;

    let mut wish = "[workspace]\n[package]\nname = \"wish\"\nedition = \"2024\"\n".to_owned();
    wish += "[lib]\npath = \"lib.rs\"\n[dependencies]\n";
    wish.extend(packages.iter().map(|(name, version)| format!("{name} = \"={version}\"\n")));
    fs::write(scratch.join("Cargo.toml"), wish)?;
    output(
        shell::cargo(&["vendor", "--quiet", "--versioned-dirs", "--respect-source-config"])
            .current_dir(scratch),
    )?;

    let workspace = scratch.join("workspace");
    fs::create_dir(&workspace)?;
    let mut lock = lock;
    let (mut members, mut patches) = (String::new(), String::new());
    for &(name, version) in &packages {
        let member = workspace.join(name);
        fs::rename(scratch.join(format!("vendor/{name}-{version}")), &member)?;
        lock.get_or_insert(member.join("Cargo.lock"));
        members += &format!("    \"{name}\",\n");
        patches += &format!("{name} = {{ path = \"{name}\" }}\n");
    }
    let manifest =
        format!("[workspace]\nresolver = \"3\"\nmembers = [\n{members}]\n\n[patch.crates-io]\n{patches}");
    fs::write(workspace.join("Cargo.toml"), manifest)?;
    if let Some(lock) = lock.filter(|lock| lock.exists()) {
        // A locked registry version of a member would win over its patch.
        let is_member =
            |entry: &str| packages.iter().any(|(name, _)| entry.starts_with(&format!("name = \"{name}\"")));
        let lock = fs::read_to_string(lock)?;
        let kept: Vec<&str> = lock.split(LOCK_ENTRY).filter(|entry| !is_member(entry)).collect();
        fs::write(workspace.join("Cargo.lock"), kept.join(LOCK_ENTRY))?;
    }
    // Completes the lock file, and downloads the dependencies so that no measurement includes that.
    let mut metadata = shell::cargo(&["metadata", "--quiet", "--all-features", "--format-version=1"]);
    output(metadata.current_dir(&workspace))?;
    let lock = fs::read_to_string(workspace.join("Cargo.lock"))?;
    for (name, _) in packages {
        let copies = lock.matches(&format!("name = \"{name}\"\n")).count();
        ensure!(copies == 1, "a member needs another version of {name} than the one that the corpus pins");
    }
    Ok(workspace)
}

fn unpack_npm(package: &str, scratch: &Path) -> Result<PathBuf> {
    let mut npm = Command::new("npm");
    let tarball = output(npm.args(["pack", "--loglevel=error", package]).current_dir(scratch))?;
    let mut tar = Command::new("tar");
    shell::run(
        tar.args(["-xzf", tarball.trim(), "--exclude=package/dist", "--exclude=package/dist-*"])
            .current_dir(scratch),
    )?;
    let folder = scratch.join("package");
    ensure!(folder.join("src").is_dir(), "{package} does not publish its src folder");
    Ok(folder)
}
