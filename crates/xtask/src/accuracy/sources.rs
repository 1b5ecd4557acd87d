//! A workspace's files, found without cfdb's help.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use cfdb_extract::accounting::Syntax;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// The files that git tracks; outside git, all but those of installs and builds.
pub fn files(root: &Path) -> Result<Vec<String>> {
    let listed = Command::new("git").args(["ls-files", "-z"]).current_dir(root).output();
    let mut files: Vec<String> = match listed {
        Ok(listed) if listed.status.success() => {
            String::from_utf8_lossy(&listed.stdout).split_terminator('\0').map(str::to_owned).collect()
        }
        _ => Vec::new(),
    };
    if files.is_empty() {
        walk(root, "", &mut files)?;
    }
    files.sort();
    files.dedup();
    Ok(files)
}

/// The path and text of each source file that the workspace's settings do not exclude.
pub fn read(root: &Path) -> Result<Vec<(String, String)>> {
    let excluded = excluded(root)?;
    let paths =
        files(root)?.into_iter().filter(|path| Syntax::of(path).is_some() && !excluded.is_match(path));
    // The examples of rules are no part of the workspace.
    let paths = paths.filter(|path| !path.starts_with(".cfdb/"));
    // A file that was deleted, or a link that leads nowhere, holds no source.
    let read = paths.filter_map(|path| Some((fs::read(root.join(&path)).ok()?, path)));
    Ok(read.map(|(bytes, path)| (path, String::from_utf8_lossy(&bytes).into_owned())).collect())
}

fn walk(root: &Path, folder: &str, files: &mut Vec<String>) -> Result<()> {
    let full = root.join(folder);
    if full.join("CACHEDIR.TAG").exists() {
        return Ok(());
    }
    for entry in full.read_dir().with_context(|| format!("cannot list {}", full.display()))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !entry.file_type()?.is_dir() {
            files.push(format!("{folder}{name}"));
        } else if name != ".git" && name != "node_modules" {
            walk(root, &format!("{folder}{name}/"), files)?;
        }
    }
    Ok(())
}

/// `exclude` in the settings: a bare name matches at any depth, and a folder takes all that is in it.
fn excluded(root: &Path) -> Result<GlobSet> {
    let text = fs::read_to_string(root.join(".cfdb/config.toml")).unwrap_or_default();
    let settings: toml::Table = text.parse().context("cannot read .cfdb/config.toml")?;
    let patterns = settings.get("exclude").and_then(toml::Value::as_array).into_iter().flatten();
    let mut globs = GlobSetBuilder::new();
    for pattern in patterns.filter_map(toml::Value::as_str).map(|pattern| pattern.trim_end_matches('/')) {
        let anywhere = if pattern.contains('/') { "" } else { "**/" };
        let pattern = pattern.trim_start_matches("./").trim_start_matches('/');
        for inside in ["", "/**"] {
            globs.add(
                GlobBuilder::new(&format!("{anywhere}{pattern}{inside}")).literal_separator(true).build()?,
            );
        }
    }
    Ok(globs.build()?)
}
