//! Writes a commit's files to a folder. Git's own checkout would run the repository's filters and
//! hooks, and fetch a partial clone's files one by one.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use camino::Utf8Path;
use cfdb_core::{Error, Result};

use crate::workspace::git::{self, Entry, EntryKind};
use crate::workspace::languages;
use crate::workspace::tree;

/// How the paths end of what cfdb and its passes read, besides a language's files. Only those and these are fetched.
const SETTINGS_AND_DOCUMENTS: [&str; 5] = [".toml", ".md", ".cypher", ".sql", ".gitignore"];

pub(super) struct Export<'a> {
    offline: bool,
    into: &'a Utf8Path,
    /// Each link and its target. They are made last, so that nothing is written through one.
    links: Vec<(PathBuf, PathBuf)>,
}

impl<'a> Export<'a> {
    /// Writes some of a commit's plain files, over those of another commit. Gives whether the clone had them all.
    pub fn replace(
        top: &Utf8Path,
        entries: Vec<&Entry>,
        into: &'a Utf8Path,
        with_crlf: &BTreeSet<PathBuf>,
    ) -> Result<bool> {
        for folder in
            entries.iter().filter_map(|entry| entry.path.parent()).map(|it| into.as_std_path().join(it))
        {
            fs::create_dir_all(&folder).map_err(|error| Error::io("create", folder.display(), error))?;
        }
        let mut export = Self { offline: true, into, links: Vec::new() };
        Ok(!export.files(top, entries, Path::new(""), with_crlf)?.into_iter().any(is_needed))
    }

    /// Writes a commit, with those of its submodules that the checkout has, and lists it all.
    pub fn write(top: &Utf8Path, commit: &str, into: &'a Utf8Path, offline: bool) -> Result<Vec<Entry>> {
        let mut export = Self { offline, into, links: Vec::new() };
        let entries = export.repository(top, commit, Path::new(""))?;
        for (path, target) in export.links {
            // What lies outside the repository is in no commit, so today's stands in.
            let target = match leaves(&path, &target) {
                true => top.as_std_path().join(&path).with_file_name("").join(target),
                false => target,
            };
            link(&target, &into.as_std_path().join(path))?;
        }
        Ok(entries)
    }

    fn repository(&mut self, top: &Utf8Path, commit: &str, place: &Path) -> Result<Vec<Entry>> {
        let offline = self.offline;
        let fetch = |objects: Vec<&str>| if offline { Ok(()) } else { git::fetch(top, &objects) };
        let mut entries = git::committed(top, commit).or_else(|_| {
            // A clone can lack trees too. The root's brings the others.
            let header = git::output(git::command(top).args(["cat-file", "commit", commit]))?;
            fetch(Vec::from_iter(header.split_whitespace().nth(1)))?;
            git::committed(top, commit)
        })?;
        entries.iter_mut().for_each(|entry| entry.may_be_absent = true);
        let folders: BTreeSet<&Path> = entries.iter().filter_map(|entry| entry.path.parent()).collect();
        for folder in folders.into_iter().map(|folder| self.into.as_std_path().join(place).join(folder)) {
            fs::create_dir_all(&folder).map_err(|error| Error::io("create", folder.display(), error))?;
        }

        let with_crlf = checked_out_with_crlf(top, &entries);
        let files = entries.iter().filter(|entry| entry.kind != EntryKind::Submodule).collect();
        let mut missing = self.files(top, files, place, &with_crlf)?;
        missing.retain(|entry| is_needed(entry));
        fetch(Vec::from_iter(missing.iter().map(|entry| entry.object.as_str())))?;
        self.files(top, missing, place, &with_crlf)?;

        let mut inner = Vec::new();
        for entry in &entries {
            if let Some(checkout) = entry.checkout(top).filter(|it| git::resolve(it, &entry.object).is_ok()) {
                inner.extend(self.repository(&checkout, &entry.object, &place.join(&entry.path))?);
            }
        }
        Ok(entries.into_iter().map(|entry| entry.below(place)).chain(inner).collect())
    }

    /// Writes the files that can be had without fetching, and returns the others.
    fn files<'e>(
        &mut self,
        top: &Utf8Path,
        entries: Vec<&'e Entry>,
        place: &Path,
        with_crlf: &BTreeSet<PathBuf>,
    ) -> Result<Vec<&'e Entry>> {
        let ids: Vec<&str> = entries.iter().map(|entry| entry.object.as_str()).collect();
        let mut missing: Vec<Option<&Entry>> = entries.iter().copied().map(Some).collect();
        git::read_blobs(top, &ids, |at, blob| {
            missing[at] = None;
            let path = place.join(&entries[at].path);
            if entries[at].kind == EntryKind::Link {
                self.links.push((path, git::os_string(&whole(blob)?).into()));
                return Ok(());
            }
            let mut file = fs::File::create(self.into.as_std_path().join(path))?;
            match with_crlf.contains(&entries[at].path) {
                true => file.write_all(&to_crlf(&whole(blob)?)),
                false => io::copy(blob, &mut file).map(drop),
            }
        })?;
        Ok(missing.into_iter().flatten().collect())
    }
}

/// Makes a link, unless something is there already.
pub(super) fn link(target: &Path, path: &Path) -> Result<()> {
    #[cfg(unix)]
    let made = std::os::unix::fs::symlink(target, path);
    #[cfg(not(unix))]
    let made = fs::write(path, target.as_os_str().as_encoded_bytes());
    match made {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
            Err(Error::io("create", path.display(), error))
        }
        _ => Ok(()),
    }
}

fn is_needed(entry: &Entry) -> bool {
    let of_languages = languages::specs()
        .flat_map(|spec| [spec.manifests, spec.settings_endings, spec.schema_extensions])
        .flatten();
    let has_ending = |ending: &&str| entry.path.as_os_str().as_encoded_bytes().ends_with(ending.as_bytes());
    entry.kind == EntryKind::Link
        || tree::is_source(&entry.path)
        || SETTINGS_AND_DOCUMENTS.iter().chain(of_languages).any(has_ending)
}

/// Whether the link at `path` climbs out of the repository.
fn leaves(path: &Path, target: &Path) -> bool {
    let climbs = target.components().filter(|part| *part == Component::ParentDir).count();
    climbs >= path.components().count()
}

/// The files whose lines end in CRLF in the working tree only because git converts them. A revision's
/// get the same endings, or every text of several lines would seem to have changed.
pub(super) fn checked_out_with_crlf(top: &Utf8Path, entries: &[Entry]) -> BTreeSet<PathBuf> {
    let converts_all = git::Settings::read(top)
        .is_ok_and(|it| it.get("core.autocrlf").is_some_and(|value| value != "false"));
    if !converts_all && !entries.iter().any(|entry| entry.path.ends_with(".gitattributes")) {
        return BTreeSet::new();
    }
    let report = git::output(git::command(top).args(["ls-files", "--eol", "-z"])).unwrap_or_default();
    let converted =
        report.split_terminator('\0').filter_map(|line| line.split_once('\t')).filter(|(state, _)| {
            let is_text = state.contains("attr/text") || (converts_all && !state.contains("attr/-text"));
            is_text && state.starts_with("i/lf") && state.contains("w/crlf")
        });
    converted.map(|(_, path)| path.into()).collect()
}

/// As git does it: a text that has a carriage return already is left alone.
fn to_crlf(text: &[u8]) -> Vec<u8> {
    match text.contains(&b'\r') {
        true => text.to_owned(),
        false => text.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]),
    }
}

fn whole(blob: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    blob.read_to_end(&mut bytes).map(|_| bytes)
}
