//! A folder of source as it is at one moment.

mod gaps;
mod inventory;
mod kinds;
mod patched;
mod unread;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::{Id, Result, Sources, Warning};
use rayon::prelude::*;

use self::inventory::Inventory;
pub(crate) use self::kinds::is_source;
use self::unread::{Cause, Unread};
use crate::workspace::config::Config;
use crate::workspace::git::{self, Entry};
use crate::workspace::languages::{self, Language};

pub(crate) struct Tree {
    pub sources: Sources,
    pub config: Config,
    /// Names the settings under `.cfdb/` that facts depend on.
    pub settings: Id,
    /// Names the settings, the content of every file that was found, and the source that is not read.
    pub key: Id,
    /// The files of each programming language that is not read.
    pub other_languages: BTreeMap<String, Vec<String>>,
    /// The folders of the submodules that are checked out.
    pub submodules: Vec<Utf8PathBuf>,
    /// How far the root lies below the top of its repository.
    pub depth: usize,
    pub warnings: Vec<Warning>,
    /// It is not as it is saved, but as a patch would leave it.
    pub patched: Option<patched::Patched>,
    /// The families that are read.
    families: Vec<&'static str>,
    /// By path.
    unread: BTreeMap<String, Unread>,
}

impl Tree {
    /// Reads and hashes every source file. Sizes and times are not trusted: an edit can keep both.
    pub fn scan(root: &Utf8Path, db: &Utf8Path) -> Result<Self> {
        Self::scan_with(root, db, Config::read(root)?)
    }

    pub fn scan_with(root: &Utf8Path, db: &Utf8Path, config: Config) -> Result<Self> {
        let list = || git::top(root).map_or_else(|| Ok(Vec::new()), |_| git::tracked(root));
        let (tracked, walked) = std::thread::scope(|scope| {
            let tracked = scope.spawn(list);
            let walked = walk::walk(root, db, &config);
            (tracked.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), walked)
        });
        let mut tree = Self::new(root, config, &walked?, tracked.as_deref().unwrap_or_default())?;
        tree.depth = git::depth(root);
        if let Err(error) = tracked {
            let cause = error.message.lines().next().unwrap_or_default();
            let message = format!("a tracked file that is ignored or absent would be missed ({cause})");
            tree.key = tree.key.child(&[&message]);
            tree.warnings.push(Warning::new("tracked_files_unknown", message));
        }
        Ok(tree)
    }

    /// The files of a commit, which have been written out. `root` lies `depth` below the commit's top.
    pub fn of_commit(root: &Utf8Path, depth: usize, entries: &[Entry]) -> Result<Self> {
        Ok(Self { depth, ..Self::new(root, Config::read(root)?, &BTreeSet::new(), entries)? })
    }

    /// The languages that are read and present, each with the folders that its extractor is given.
    pub fn roots(&self) -> impl Iterator<Item = (&'static dyn Language, Vec<String>)> {
        let read = self.families.iter().map(|family| languages::named(family));
        read.map(|language| (language, language.roots(&self.sources))).filter(|(_, roots)| !roots.is_empty())
    }

    /// The tracked files that are not on disk, although nobody deleted them.
    pub fn absent_files(&self) -> impl Iterator<Item = &str> {
        let absent = self.unread.iter().filter(|(_, unread)| unread.cause == Cause::AbsentFile);
        absent.map(|(path, _)| path.as_str())
    }

    fn new(root: &Utf8Path, config: Config, walked: &BTreeSet<PathBuf>, tracked: &[Entry]) -> Result<Self> {
        let Inventory { families, found, mut unread, other_languages, .. } =
            Inventory::take(root, &config, walked, tracked);
        unread::forget_unfetched(&mut unread)?;
        let sources = Sources::new(root, found);
        let hashes: Vec<String> = sources.found().par_iter().map(|path| sources.hash(path)).collect();
        let excluded = config.settings.exclude.iter().map(|pattern| pattern.get_ref().as_str());
        let settings = Id::of(&excluded.collect::<Vec<_>>()).child(&[&config.settings.hir.features()]);
        let files = sources.found().iter().zip(&hashes).flat_map(|(path, hash)| [path.as_str(), hash]);
        let key = settings.child(&families).child(&files.collect::<Vec<_>>());
        let key =
            unread.iter().fold(key, |key, (path, unread)| key.child(&[path, &unread.key().to_string()]));
        let submodules = tracked.iter().filter_map(|entry| entry.checkout(root)).collect();
        let (depth, warnings) = Default::default();
        Ok(Self {
            sources,
            config,
            settings,
            key,
            other_languages,
            submodules,
            depth,
            warnings,
            patched: None,
            families,
            unread,
        })
    }
}

/// A relative path as facts spell it: with `/`, and with `\xNN` for a byte that is not UTF-8.
fn spelled(path: &Path) -> String {
    let part = |part: &std::ffi::OsStr| {
        let chunks = part.as_encoded_bytes().utf8_chunks();
        chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect::<String>()
    };
    match path.to_str() {
        Some(path) if cfg!(unix) => path.to_owned(),
        _ => path.iter().map(part).collect::<Vec<_>>().join("/"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn components_count_as_scripts_and_other_languages_are_counted() {
        let (_guard, root) = crate::workspace::folders::temporary_folder().unwrap();
        std::fs::create_dir(root.join(".cfdb")).unwrap();
        std::fs::write(root.join(".cfdb/config.toml"), "exclude = ['excluded.*']").unwrap();
        std::fs::write(root.join(".gitignore"), "ignored.*").unwrap();
        for name in ["a.ml", "b.mli", "c.lua", "d.hpp", "e.txt", "f.vue", "excluded.py", "ignored.rb"] {
            std::fs::write(root.join(name), "").unwrap();
        }
        let tree = Tree::scan(&root, &root.join("db")).unwrap();
        assert!(tree.roots().count() == 1 && tree.sources.found() == ["f.vue"]);
        let counts: Vec<_> =
            tree.other_languages.iter().map(|(name, files)| (name.as_str(), files.len())).collect();
        assert_eq!(counts, [("cpp", 1), ("lua", 1), ("ocaml", 2)]);
    }
}
