//! Decides for each file, on disk or only in git, whether it is read, counted or a gap.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use camino::Utf8Path;

use super::kinds::{FileKind, is_script};
use super::unread::{Cause, Content, Unread};
use super::{spelled, walk};
use crate::workspace::config::Config;
use crate::workspace::git::{Entry, EntryKind};

/// JSON files larger than this are data, not fixtures or settings.
const LARGEST_JSON: u64 = 4 << 20;

pub(super) struct Inventory<'a> {
    root: &'a Utf8Path,
    config: &'a Config,
    pub found: Vec<String>,
    /// By path.
    pub unread: BTreeMap<String, Unread>,
    pub other_languages: BTreeMap<String, usize>,
    /// The links that lead to a folder in the root, or nowhere.
    links: Vec<String>,
}

impl<'a> Inventory<'a> {
    pub fn take(
        root: &'a Utf8Path,
        config: &'a Config,
        walked: &BTreeSet<PathBuf>,
        tracked: &[Entry],
    ) -> Self {
        let (found, unread, other_languages, links) = Default::default();
        let mut inventory = Self { root, config, found, unread, other_languages, links };
        walked.iter().for_each(|path| inventory.add_present(path));

        let manifests = tracked.iter().filter(|entry| entry.path.ends_with("package.json"));
        let packages: BTreeSet<&Path> = manifests.filter_map(|entry| entry.path.parent()).collect();
        for entry in tracked {
            let is_of_interest = entry.kind != EntryKind::File || FileKind::of(&entry.path).is_some();
            // The examples of rules break them on purpose.
            if is_of_interest
                && !walked.contains(&entry.path)
                && !entry.path.iter().any(|part| part == ".cfdb")
            {
                inventory.add_tracked(entry, &packages);
            }
        }

        if inventory.found.iter().any(|path| is_script(path)) {
            // The TypeScript extractor notes that it does not follow them.
            inventory.found.append(&mut inventory.links);
        } else {
            inventory.found.retain(|path| !path.ends_with(".json"));
        }
        inventory
    }

    fn add_tracked(&mut self, entry: &Entry, packages: &BTreeSet<&Path>) {
        let full = self.root.as_std_path().join(&entry.path);
        let kind = FileKind::of(&entry.path);
        if let Some(installed) = installed_at(&entry.path, packages) {
            if matches!(kind, Some(FileKind::Source(_))) && !self.config.excludes(&spelled(&entry.path)) {
                self.add_unread(installed, Cause::Installed, Content::Unknown);
            }
        } else if entry.kind == EntryKind::Submodule {
            let is_empty = !full.read_dir().is_ok_and(|mut entries| entries.next().is_some());
            if is_empty && !self.config.excludes(&spelled(&entry.path.join("any"))) {
                self.add_unread(&entry.path, Cause::AbsentSubmodule, Content::Unknown);
            }
        } else if let Ok(metadata) = full.symlink_metadata() {
            if !metadata.is_dir() {
                self.add_present(&entry.path);
            }
        } else if entry.may_be_absent {
            match kind {
                Some(FileKind::OtherLanguage(_)) => self.add_present(&entry.path),
                Some(FileKind::Source(_) | FileKind::Manifest(_)) => {
                    let blob = Content::Blob(entry.repository.clone(), entry.object.clone());
                    let content = if entry.kind == EntryKind::File { blob } else { Content::Unknown };
                    self.add_unread(&entry.path, Cause::AbsentFile, content);
                }
                Some(FileKind::Json) | None => {}
            }
        }
    }

    fn add_present(&mut self, path: &Path) {
        let (name, full) = (spelled(path), self.root.as_std_path().join(path));
        if self.config.excludes(&name) {
            return;
        }
        match FileKind::of(path) {
            Some(FileKind::OtherLanguage(language)) => {
                *self.other_languages.entry(language.to_owned()).or_default() += 1;
            }
            Some(FileKind::Json) if !full.metadata().is_ok_and(|file| file.len() <= LARGEST_JSON) => {}
            Some(FileKind::Source(_)) if full.is_dir() => self.add_link(path, &full),
            Some(_) if path.to_str().is_some() => self.found.push(name),
            Some(FileKind::Json) => {}
            Some(_) => self.add_unread(path, Cause::OddName, self.content(&[full])),
            None if full.is_file() || path.ends_with("node_modules") => {}
            None => self.add_link(path, &full),
        }
    }

    /// A link to a folder in the root hides nothing, since what is there is found under its own name.
    fn add_link(&mut self, path: &Path, full: &Path) {
        if !full.canonicalize().is_ok_and(|real| !real.starts_with(self.root)) {
            self.links.extend(path.to_str().map(|_| spelled(path)));
            return;
        }
        if !full.is_dir() || self.config.excludes(&spelled(&path.join("any"))) {
            return;
        }
        match walk::behind(full, self.root).map(|files| self.content(&files)) {
            Some(Content::Files(files)) if files.is_empty() => {}
            content => self.add_unread(path, Cause::Link, content.unwrap_or(Content::Unknown)),
        }
    }

    fn add_unread(&mut self, path: &Path, cause: Cause, content: Content) {
        let path = spelled(path);
        if !self.config.excludes(&path) {
            self.unread.insert(path, Unread { cause, content });
        }
    }

    fn content(&self, files: &[PathBuf]) -> Content {
        let named = files.iter().map(|file| (spelled(file.strip_prefix(self.root).unwrap_or(file)), file));
        let wanted = named.filter(|(name, file)| !self.config.excludes(name) && file.is_file());
        let read: Option<_> = wanted.map(|(name, file)| Some((name, std::fs::read(file).ok()?))).collect();
        read.map_or(Content::Unknown, Content::Files)
    }
}

/// Where a package manager has put a file, if it is one of a dependency or of the manager itself.
fn installed_at<'p>(path: &'p Path, packages: &BTreeSet<&Path>) -> Option<&'p Path> {
    let is_store = |folder: &&Path| {
        let in_package = || path.ancestors().take_while(|it| it != folder).any(|it| packages.contains(it));
        folder.ends_with(".yarn")
            || folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".pnp."))
            || (folder.ends_with("node_modules") && in_package())
    };
    path.ancestors().filter(is_store).last()
}
