//! Finds the files on disk that are the author's, whether or not git tracks them yet.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use camino::Utf8Path;
use cfdb_core::{Error, ErrorKind, Result};
use ignore::{DirEntry, WalkBuilder};

use super::kinds::{FileKind, is_source};
use super::spelled;
use crate::workspace::config::Config;
use crate::workspace::git;
use crate::workspace::languages::{self, is_output};

/// Hidden folders that tools fill, besides a language's own. Others, such as `.server` and `.storybook`, hold source.
const TOOL_FOLDERS: [&str; 17] = [
    ".cache",
    ".cfdb",
    ".devenv",
    ".direnv",
    ".git",
    ".gradle",
    ".hg",
    ".history",
    ".idea",
    ".jj",
    ".nox",
    ".pixi",
    ".sl",
    ".svn",
    ".terraform",
    ".tox",
    ".venv",
];

/// A linked folder with more entries than this is not searched for names.
const MOST_BEHIND_A_LINK: usize = 2000;

/// The links, and the files of a known kind, that are not ignored. Paths are relative to the root.
pub(super) fn walk(root: &Utf8Path, db: &Utf8Path, config: &Config) -> Result<BTreeSet<PathBuf>> {
    // Only what a clone would also have decides: no global or per-checkout ignore file.
    let is_in_repository = git::top(root).is_some();
    let (db, top) = (db.to_owned(), root.to_owned());
    let walker = WalkBuilder::new(root)
        .hidden(false)
        .git_global(false)
        .git_exclude(false)
        .ignore(false)
        .parents(is_in_repository)
        .require_git(is_in_repository)
        .filter_entry(move |entry| entry.path() != db && is_authors(entry, top.as_std_path()))
        .build();

    let mut paths = BTreeSet::new();
    let relative = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
    for entry in walker {
        let entry = match entry {
            Ok(entry) => entry,
            Err(ignore::Error::WithPath { path, .. })
                if config.excludes(&spelled(&relative(&path).join("any"))) =>
            {
                continue;
            }
            // A folder that cannot be listed may hold source. One that has just gone holds none.
            Err(error) if error.io_error().is_some_and(|io| io.kind() != std::io::ErrorKind::NotFound) => {
                let hint = "make it readable, or add it to `exclude` in .cfdb/config.toml";
                return Err(Error::new(ErrorKind::Workspace, error.to_string()).with_hint(hint));
            }
            Err(_) => continue,
        };
        if entry.depth() > 0
            && !is_folder(&entry)
            && (entry.path_is_symlink() || FileKind::of(entry.path()).is_some())
        {
            paths.insert(relative(entry.path()));
        }
    }
    Ok(paths)
}

/// The source files that a link to a folder leads to outside the root; `None` if they cannot be listed.
pub(super) fn behind(link: &Path, root: &Utf8Path) -> Option<Vec<PathBuf>> {
    let root = root.to_owned();
    let is_outside = move |path: &Path| !path.canonicalize().is_ok_and(|real| real.starts_with(&root));
    if is_output(link) {
        return Some(Vec::new());
    }
    let top = link.to_owned();
    let walker = WalkBuilder::new(link)
        .standard_filters(false)
        .follow_links(true)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(move |entry| is_authors(entry, &top) && is_outside(entry.path()))
        .build();
    let mut files = Vec::new();
    for (at, entry) in walker.enumerate() {
        match entry {
            _ if at > MOST_BEHIND_A_LINK => return None,
            Ok(entry) if !is_folder(&entry) && is_source(entry.path()) => files.push(entry.into_path()),
            Err(error) if error.io_error().is_some_and(|io| io.kind() != std::io::ErrorKind::NotFound) => {
                return None;
            }
            _ => {}
        }
    }
    Some(files)
}

fn is_authors(entry: &DirEntry, root: &Path) -> bool {
    let (path, name) = (entry.path(), entry.file_name().as_encoded_bytes());
    if !is_folder(entry) {
        // An editor's lock, and the metadata that macOS puts beside a file.
        let mut starts = [".#", "._"].iter().chain(languages::specs().flat_map(|spec| spec.tool_files));
        return !starts.any(|start| name.starts_with(start.as_bytes()));
    }
    let mut tool_folders = TOOL_FOLDERS.iter().chain(languages::specs().flat_map(|spec| spec.tool_folders));
    let is_tools = tool_folders.any(|folder| folder.as_bytes() == name);
    // Tools keep further worktrees of the same repository in hidden folders.
    let is_hidden = path
        .strip_prefix(root)
        .is_ok_and(|path| path.iter().any(|part| part.as_encoded_bytes().starts_with(b".")));
    !(is_tools || is_output(path) || (is_hidden && path.join(".git").exists()))
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}
