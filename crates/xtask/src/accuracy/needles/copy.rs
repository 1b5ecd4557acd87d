//! A workspace as a fresh clone of it would be.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::accuracy::sources;
use crate::shell;

/// Copies a workspace's files, without cfdb's settings, and commits them to a new repository.
pub(super) fn commit_copy(from: &Path, to: &Path) -> Result<()> {
    let git = |args: &[&str]| {
        let settings =
            ["-c", "user.name=cfdb", "-c", "user.email=cfdb@example.invalid", "-c", "commit.gpgsign=false"];
        shell::output(Command::new("git").args(settings).args(args).current_dir(to))
    };
    let absent_submodules = copy(from, to, "")?;
    git(&["init", "--quiet"])?;
    git(&["add", "--all", "--force"])?;
    for folder in absent_submodules {
        // Any commit's name will do, as none is checked out.
        git(&["update-index", "--add", "--cacheinfo", &format!("160000,{},{folder}", "1".repeat(40))])?;
    }
    git(&["commit", "--quiet", "--no-verify", "--message", "Copy"]).map(drop)
}

/// Copies the files of one folder, and gives the submodules in it that are not checked out.
fn copy(from: &Path, to: &Path, folder: &str) -> Result<Vec<String>> {
    let mut absent_submodules = Vec::new();
    for path in sources::files(&from.join(folder))?.iter().filter(|path| !path.starts_with(".cfdb/")) {
        let path = format!("{folder}{path}");
        let (original, copied) = (from.join(&path), to.join(&path));
        let Ok(metadata) = original.symlink_metadata() else { continue };
        fs::create_dir_all(copied.parent().unwrap_or(to))?;
        if metadata.is_file() {
            fs::write(&copied, fs::read(&original).with_context(|| format!("cannot copy {path}"))?)?;
        } else if metadata.is_symlink() {
            #[cfg(unix)]
            std::os::unix::fs::symlink(original.read_link()?, &copied)?;
        } else if original.join(".git").exists() {
            absent_submodules.extend(copy(from, to, &format!("{path}/"))?);
        } else if metadata.is_dir() {
            fs::create_dir(&copied)?;
            absent_submodules.push(path);
        }
    }
    Ok(absent_submodules)
}
