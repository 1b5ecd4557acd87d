//! Decides for each file, on disk or only in git, whether it is read, counted or a gap.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use camino::Utf8Path;
use cfdb_core::language::Spec;

use super::kinds::FileKind;
use super::unread::{Cause, Content, Unread};
use super::{spelled, walk};
use crate::workspace::config::Config;
use crate::workspace::git::{Entry, EntryKind};
use crate::workspace::languages;

/// A data file larger than this is no fixture and no setting.
const LARGEST_DATA: u64 = 4 << 20;

pub(super) struct Inventory<'a> {
    root: &'a Utf8Path,
    config: &'a Config,
    /// The families that are read.
    pub families: Vec<&'static str>,
    pub found: Vec<String>,
    /// By path.
    pub unread: BTreeMap<String, Unread>,
    pub other_languages: BTreeMap<String, Vec<String>>,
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
        let paths = walked.iter().chain(tracked.iter().map(|entry| &entry.path));
        let families = config.families(paths.filter_map(|path| languages::ALL.of_file(path)));
        let mut inventory = Self { root, config, families, found, unread, other_languages, links };
        walked.iter().for_each(|path| inventory.add_present(path));

        let tracked_paths: BTreeSet<&Path> = tracked.iter().map(|entry| entry.path.as_path()).collect();
        for entry in tracked {
            let is_of_interest = entry.kind != EntryKind::File || inventory.kind(&entry.path).is_some();
            // The examples of rules break them on purpose.
            if is_of_interest
                && !walked.contains(&entry.path)
                && !entry.path.iter().any(|part| part == ".cfdb")
            {
                inventory.add_tracked(entry, &tracked_paths);
            }
        }

        inventory.drop_what_no_extractor_takes();
        inventory
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        FileKind::among(path, &self.families)
    }

    /// Links and data files count only beside the source of a language that takes them.
    fn drop_what_no_extractor_takes(&mut self) {
        let has_source = |spec: &&Spec| self.found.iter().any(|path| spec.language_of(path).is_some());
        let (present, absent): (Vec<_>, Vec<_>) = languages::specs().partition(has_source);
        self.found.retain(|path| {
            let extension = Utf8Path::new(path).extension().unwrap_or_default();
            absent.iter().all(|spec| !spec.data_extensions.contains(&extension))
        });
        if present.iter().any(|spec| spec.notes_links) {
            self.found.append(&mut self.links);
        }
    }

    fn add_tracked(&mut self, entry: &Entry, tracked: &BTreeSet<&Path>) {
        let full = self.root.as_std_path().join(&entry.path);
        let kind = self.kind(&entry.path);
        if let Some((installed, language)) = installed_at(&entry.path, tracked) {
            if matches!(kind, Some(FileKind::Source(_))) && !self.config.excludes(&spelled(&entry.path)) {
                self.add_unread(installed, Cause::Installed(language), Content::Unknown);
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
                Some(FileKind::Data(_)) | None => {}
            }
        }
    }

    fn add_present(&mut self, path: &Path) {
        let (name, full) = (spelled(path), self.root.as_std_path().join(path));
        if self.config.excludes(&name) {
            return;
        }
        match self.kind(path) {
            Some(FileKind::OtherLanguage(language)) => {
                self.other_languages.entry(language.to_owned()).or_default().push(name);
            }
            Some(FileKind::Data(_)) if !full.metadata().is_ok_and(|file| file.len() <= LARGEST_DATA) => {}
            Some(FileKind::Source(_)) if full.is_dir() => self.add_link(path, &full),
            Some(_) if path.to_str().is_some() => self.found.push(name),
            Some(FileKind::Data(_)) => {}
            Some(_) => self.add_unread(path, Cause::OddName, self.content(&[full])),
            None if full.is_file() || languages::specs().any(|spec| spec.is_output(full.as_path())) => {}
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
        let wanted = wanted.filter(|(_, file)| !matches!(self.kind(file), Some(FileKind::OtherLanguage(_))));
        let read: Option<_> = wanted.map(|(name, file)| Some((name, std::fs::read(file).ok()?))).collect();
        read.map_or(Content::Unknown, Content::Files)
    }
}

/// Where a package manager has put a file, and the language of what it put there.
fn installed_at<'p>(path: &'p Path, tracked: &BTreeSet<&Path>) -> Option<(&'p Path, &'static str)> {
    languages::all().find_map(|language| {
        let manifest = language.spec().manifests.first()?;
        language.installed_at(path, &|folder| tracked.contains(folder.join(manifest).as_path()))
    })
}
