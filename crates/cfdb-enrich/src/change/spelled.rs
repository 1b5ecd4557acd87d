//! Finds the code that spells the name of a changed data file, or the path of a folder above it.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;

use super::files::CodeFolders;
use crate::graph::At;

pub(super) struct Spellers<'a> {
    by_name: BTreeMap<&'a str, BTreeSet<At>>,
    /// By their own names.
    folders: BTreeMap<&'a str, BTreeMap<&'a Utf8Path, Folder>>,
}

#[derive(Default)]
struct Folder {
    /// Its name is then that of a module or a package too, so only a path that climbs to it counts.
    has_code: bool,
    /// Each with whether it spells a relative path, and not a mere word.
    users: BTreeSet<(At, bool)>,
}

impl<'a> Spellers<'a> {
    pub fn new(data: &[&'a Utf8Path], code: &CodeFolders) -> Self {
        let by_name =
            data.iter().map(|file| (file.file_name().unwrap_or_default(), BTreeSet::new())).collect();
        let mut folders = BTreeMap::<_, BTreeMap<_, _>>::new();
        for folder in data.iter().flat_map(|&file| file.ancestors().skip(1)) {
            let Some(name) = folder.file_name() else { continue };
            let entry = Folder { has_code: code.contains_key(folder), ..Folder::default() };
            folders.entry(name).or_default().insert(folder, entry);
        }
        Self { by_name, folders }
    }

    /// Notes what the source at a path spells, for its user. A path may be put together from several strings.
    pub fn read(&mut self, path: &Utf8Path, source: &str, user: At) {
        let mut segments = None;
        for text in quoted(source) {
            let name = text.rsplit('/').next().unwrap_or_default();
            self.by_name.get_mut(name).into_iter().for_each(|users| _ = users.insert(user));

            let is_name = |part: &&str| !part.is_empty() && !part.contains(['*', '{', '$', '%']);
            let last = text.rsplit('/').find(is_name).unwrap_or_default();
            let climbs = || text.split('/').any(|part| part == "..");
            for (folder, found) in self.folders.get_mut(last).into_iter().flatten() {
                let shared = folder.iter().zip(path).take_while(|(a, b)| a == b).count();
                let segments: &BTreeSet<&str> =
                    segments.get_or_insert_with(|| quoted(source).flat_map(|text| text.split('/')).collect());
                let is_spelled = folder.iter().skip(shared).all(|part| segments.contains(part));
                if is_spelled && (!found.has_code || climbs() && !path.starts_with(folder)) {
                    found.users.insert((user, climbs() || text.contains('/') && !text.starts_with('/')));
                }
            }
        }
    }

    /// Who may read a file. Unless it `is_read` by its kind, as prose is not, a mere word does not lead to its folder.
    pub fn of(&self, file: &Utf8Path, is_read: bool) -> Vec<At> {
        let mut users = self.by_name.get(file.file_name().unwrap_or_default()).cloned().unwrap_or_default();
        for (height, path) in file.ancestors().skip(1).enumerate() {
            let folder = path.file_name().and_then(|name| self.folders.get(name)?.get(path));
            let Some(folder) = folder.filter(|it| !it.has_code || height == 0 && is_read) else { continue };
            users.extend(
                folder.users.iter().filter(|&&(_, is_path)| is_read || is_path).map(|&(user, _)| user),
            );
        }
        users.into_iter().collect()
    }
}

/// All that stands between quotes, outside lines of comment.
fn quoted(source: &str) -> impl Iterator<Item = &str> {
    let is_comment = |line: &str| ["//", "*", "/*"].iter().any(|mark| line.trim_start().starts_with(mark));
    source.lines().filter(move |line| !is_comment(line)).flat_map(|line| line.split(['"', '\'', '`']))
}
