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

/// The path and text of each source file that the workspace's settings do not leave out.
pub fn read(root: &Path) -> Result<Vec<(String, String)>> {
    let text = fs::read_to_string(root.join(".cfdb/config.toml")).ok();
    let settings: Option<toml::Table> =
        text.map(|text| text.parse()).transpose().context("cannot read .cfdb/config.toml")?;
    let (files, excluded) = (files(root)?, excluded(settings.as_ref())?);
    let families = settings.as_ref().and_then(|settings| families(settings, &files));
    let is_read = |syntax: Syntax| families.as_ref().is_none_or(|it| it.contains(&syntax.family()));
    let paths =
        files.into_iter().filter(|path| Syntax::of(path).is_some_and(is_read) && !excluded.is_match(path));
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

/// The families that a settings file limits cfdb to, if it does.
fn families<'a>(settings: &'a toml::Table, files: &[String]) -> Option<Vec<&'a str>> {
    const IMPLIED: [&str; 2] = ["rust", "typescript"];
    let Some(listed) = settings.get("languages").and_then(toml::Value::as_array) else {
        let mut found = files.iter().filter_map(|path| Syntax::of(path));
        return found.any(|syntax| IMPLIED.contains(&syntax.family())).then(|| IMPLIED.into());
    };
    let names = listed.iter().filter_map(toml::Value::as_str);
    Some(
        names
            .map(|name| match name {
                "javascript" => "typescript",
                "cpp" => "c",
                _ => name,
            })
            .collect(),
    )
}

/// `exclude` in the settings: a bare name matches at any depth, and a folder takes all that is in it.
fn excluded(settings: Option<&toml::Table>) -> Result<GlobSet> {
    let patterns = settings.and_then(|settings| settings.get("exclude")?.as_array()).into_iter().flatten();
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
