//! Gaps for the source that no extractor is given.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use camino::Utf8Path;
use cfdb_core::schema::GapKind;
use cfdb_core::{Facts, Id, Label, Node, Result, key};

use super::Tree;
use super::kinds::FileKind;
use super::unread::{self, Cause, Content};
use crate::workspace::languages::{self, Language};

impl Tree {
    /// Adds a gap for all source that the extractors' facts do not account for. Says whether any of it
    /// is missing or out of reach, so that the facts are not all of a commit's.
    pub fn add_gaps(&self, facts: &mut Facts) -> Result<bool> {
        let read: BTreeSet<&str> = facts.nodes_of(Label::FILE).map(|file| file.get(key::PATH)).collect();
        let mut writer =
            Writer { tree: self, blobs: unread::blobs(&self.unread)?, packages: BTreeMap::new() };
        let (mut gaps, mut lacks_source) = (Vec::new(), false);
        for (path, unread) in &self.unread {
            let blob = writer.blobs.get(path.as_str()).cloned();
            let files = match &unread.content {
                Content::Unknown => None,
                Content::Blob(..) => blob.as_deref().map(|bytes| vec![(path.as_str(), bytes)]),
                Content::Files(files) => {
                    // A `mod` or an import can lead through a link.
                    let files = files.iter().filter(|(file, _)| !read.contains(file.as_str()));
                    Some(files.map(|(file, bytes)| (file.as_str(), bytes.as_slice())).collect())
                }
            };
            let own = writer.gaps(path, unread.cause, files);
            lacks_source |= !own.is_empty() && !matches!(unread.cause, Cause::Installed(_));
            gaps.extend(own);
        }

        let noted: BTreeSet<&str> = facts.nodes_of(Label::GAP).map(|gap| gap.get(key::FILE)).collect();
        let roots: BTreeMap<&str, Vec<String>> =
            self.roots().map(|(language, roots)| (language.spec().family(), roots)).collect();
        for path in self.sources.found() {
            let Some(family) = languages::family_of_file(path) else { continue };
            let has_manifest =
                roots.get(family).into_iter().flatten().any(|root| Utf8Path::new(path).starts_with(root));
            if !has_manifest && !read.contains(path.as_str()) && !noted.contains(path.as_str()) {
                let bytes = self.sources.read(path).ok();
                let files = bytes.as_deref().map(|bytes| vec![(path.as_str(), bytes)]);
                gaps.extend(writer.gaps(path, Cause::NoManifest, files));
            }
        }
        facts.nodes.extend(gaps);
        Ok(lacks_source)
    }
}

struct Writer<'a> {
    tree: &'a Tree,
    blobs: BTreeMap<&'a str, Vec<u8>>,
    /// For the path of each manifest that was looked for: `None` if it is not there, else its package's name.
    packages: BTreeMap<String, Option<String>>,
}

impl Writer<'_> {
    /// One gap with names for each language among the files, or one without if their text is unknown.
    fn gaps(&mut self, path: &str, cause: Cause, files: Option<Vec<(&str, &[u8])>>) -> Vec<Node> {
        let language_of = |path: &str| FileKind::of(Path::new(path)).and_then(FileKind::language);
        // UTF-16 has no words that `names_in` can find.
        let Some(files) = files.filter(|files| files.iter().all(|(_, bytes)| !bytes.contains(&0))) else {
            let language = match cause {
                Cause::Installed(language) => language,
                Cause::AbsentSubmodule | Cause::Link => "",
                _ => language_of(path).unwrap_or_default(),
            };
            return vec![
                self.gap(path, cause, language).and(key::IS_BLOCKING, !matches!(cause, Cause::Installed(_))),
            ];
        };
        let mut texts = BTreeMap::<&str, Vec<_>>::new();
        for (file, bytes) in files {
            texts
                .entry(language_of(file).unwrap_or_default())
                .or_default()
                .push(String::from_utf8_lossy(bytes));
        }
        let named = texts.into_iter().map(|(language, texts)| {
            let text = texts.join("\n");
            let lines = if cause == Cause::Link { 1 } else { text.lines().count().max(1) };
            self.gap(path, cause, language)
                .and(key::NAMES, cfdb_extract::names_in(&text))
                .and(key::END_LINE, lines)
        });
        named.collect()
    }

    fn gap(&mut self, path: &str, cause: Cause, language: &str) -> Node {
        let manifest = languages::named(language).spec().manifests.first().unwrap_or(&"manifest");
        let no_manifest = format!("there is no {manifest} above the file");
        let (kind, message) = match cause {
            Cause::AbsentFile => {
                (GapKind::SkippedFile, "git tracks the file, but this sparse or partial clone lacks it")
            }
            Cause::AbsentSubmodule => (
                GapKind::SkippedFile,
                "the checkout lacks this submodule's commit; `git submodule update --init` fetches it, unless the submodule is shallow",
            ),
            Cause::OddName => (GapKind::UnreadableFile, "the file's path is not UTF-8"),
            Cause::Link => (GapKind::SkippedFile, "a link to a folder is not followed"),
            Cause::Installed(_) => {
                (GapKind::GeneratedFile, "installed packages are not read, although git tracks them")
            }
            Cause::NoManifest => (GapKind::SkippedFile, no_manifest.as_str()),
        };
        Node::new(Label::GAP, Id::of(&["tree", "gap", path, language]))
            .at(path, 1, 1)
            .and(key::END_LINE, 1u32)
            .and(key::KIND, kind)
            .and(key::MESSAGE, message)
            .and(key::LANGUAGE, language)
            .and(key::CRATE, self.package(path, cause, language).unwrap_or_default())
    }

    /// The name in the nearest manifest above a path.
    fn package(&mut self, path: &str, cause: Cause, language: &str) -> Option<String> {
        let kin = languages::all()
            .filter(|it| languages::could_be_kin(it.spec().family(), languages::family(language)));
        let path = Utf8Path::new(path);
        let (folder, name) = path.ancestors().skip(1).find_map(|folder| {
            Some((folder, kin.clone().find_map(|language| self.name_in(folder, language))?))
        })?;
        // A folder that is not read may hold packages of its own, unless it lies among one's source.
        let is_folder = matches!(cause, Cause::AbsentSubmodule | Cause::Link | Cause::Installed(_));
        (!is_folder || path.starts_with(folder.join("src"))).then_some(name)
    }

    fn name_in(&mut self, folder: &Utf8Path, language: &dyn Language) -> Option<String> {
        let manifest = folder.join(language.spec().manifests.first()?);
        let manifest = manifest.as_str();
        let read = || {
            let bytes = match self.blobs.get(manifest) {
                Some(bytes) => bytes.clone(),
                None if self.tree.unread.contains_key(manifest) => Vec::new(),
                None => self.tree.sources.read(manifest).ok()?.to_vec(),
            };
            Some(language.package_name(&bytes).unwrap_or_default())
        };
        self.packages.entry(manifest.to_owned()).or_insert_with(read).clone()
    }
}
