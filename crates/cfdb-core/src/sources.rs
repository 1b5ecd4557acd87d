use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use crate::language::Languages;

/// The blake3 hash of each input, by its path relative to the workspace.
///
/// A key that ends in `/` stands for a folder's listing, and `""` for something that is not there.
pub type Inputs = BTreeMap<String, String>;

/// The one way in which an extractor reads the workspace.
///
/// Every read is recorded, also one that finds nothing, so that a snapshot knows exactly what it
/// depends on. A path gives the same bytes each time, so that a file saved during an extraction
/// cannot end up under the hash of its earlier self. Registry and git dependencies never change,
/// and are read directly.
pub struct Sources {
    root: Utf8PathBuf,
    found: Vec<String>,
    languages: Languages,
    cache: Option<Utf8PathBuf>,
    /// The files that are read as these bytes, whatever is on disk.
    edited: BTreeMap<String, Arc<[u8]>>,
    read: Mutex<BTreeMap<String, Input>>,
}

#[derive(Clone)]
struct Input {
    content: Result<Arc<[u8]>, Arc<io::Error>>,
    hash: String,
}

impl Sources {
    /// `found` lists the source files and manifests below `root`, relative to it.
    pub fn new(root: impl Into<Utf8PathBuf>, mut found: Vec<String>) -> Self {
        found.sort();
        let (languages, cache, edited, read) = Default::default();
        Self { root: root.into(), found, languages, cache, edited, read }
    }

    /// The same folder, in which some files have other bytes. Nothing has been read from it yet.
    #[doc(hidden)]
    #[must_use]
    pub fn with_edits(self, edited: BTreeMap<String, Arc<[u8]>>) -> Self {
        Self { edited, read: Mutex::default(), ..self }
    }

    /// What [`Sources::with_edits`] was given.
    #[doc(hidden)]
    pub fn edits(&self) -> &BTreeMap<String, Arc<[u8]>> {
        &self.edited
    }

    #[must_use]
    pub fn with_languages(self, languages: Languages) -> Self {
        Self { languages, ..self }
    }

    /// The languages that its files may be in. There are none unless they were given.
    pub fn languages(&self) -> Languages {
        self.languages
    }

    #[doc(hidden)]
    #[must_use]
    pub fn with_cache(self, folder: Utf8PathBuf) -> Self {
        Self { cache: Some(folder), ..self }
    }

    /// Where the extractors have kept their work on these files, so that a pass need not parse them again.
    #[doc(hidden)]
    pub fn cache(&self) -> Option<&Utf8Path> {
        self.cache.as_deref()
    }

    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    /// The source files and manifests below the root that are neither ignored nor excluded, sorted.
    pub fn found(&self) -> &[String] {
        &self.found
    }

    /// A path as facts spell it: relative to the root, with `/`, and with `.` and `..` folded.
    pub fn relative(&self, path: impl AsRef<Utf8Path>) -> String {
        let path = path.as_ref();
        if cfg!(unix) && path.as_str().split('/').all(|name| !matches!(name, "" | "." | "..")) {
            return path.to_string();
        }
        let full = self.root.join(path);
        let mut parts = Vec::new();
        for component in full.components() {
            match component {
                Utf8Component::Normal(name) => parts.push(name),
                Utf8Component::ParentDir => drop(parts.pop()),
                _ => {}
            }
        }
        let root = self.root.components().filter(|c| matches!(c, Utf8Component::Normal(_)));
        let root: Vec<&str> = root.map(|component| component.as_str()).collect();
        let shared = root.iter().zip(&parts).take_while(|(a, b)| a == b).count();
        let ups = std::iter::repeat_n("..", root.len() - shared);
        ups.chain(parts[shared..].iter().copied()).collect::<Vec<_>>().join("/")
    }

    /// Reads a file, given relative to the root or in full.
    pub fn read(&self, path: impl AsRef<Utf8Path>) -> io::Result<Arc<[u8]>> {
        self.input(self.relative(path)).content.map_err(|e| io::Error::new(e.kind(), e.to_string()))
    }

    /// The blake3 hash of a file, or `""` if it cannot be read.
    pub fn hash(&self, path: impl AsRef<Utf8Path>) -> String {
        self.input(self.relative(path)).hash
    }

    /// The sorted names in a folder; none if it is missing.
    pub fn list(&self, folder: impl AsRef<Utf8Path>) -> Vec<String> {
        let listing = self.input(format!("{}/", self.relative(folder))).content.unwrap_or_default();
        String::from_utf8_lossy(&listing).split_terminator('\0').map(str::to_owned).collect()
    }

    /// Everything that has been read so far.
    pub fn inputs(&self) -> Inputs {
        self.lock().iter().map(|(key, input)| (key.clone(), input.hash.clone())).collect()
    }

    /// Whether each of these inputs still has its hash.
    pub fn matches(&self, inputs: &Inputs) -> bool {
        inputs.iter().all(|(key, hash)| {
            let is_same = self.lock().get(key).map(|input| input.hash == *hash);
            is_same.unwrap_or_else(|| self.input(key.clone()).hash == *hash)
        })
    }

    fn input(&self, key: String) -> Input {
        if let Some(input) = self.lock().get(&key) {
            return input.clone();
        }
        let content = match (key.strip_suffix('/'), self.edited.get(&key)) {
            (Some(folder), _) => listing(&self.root.join(folder)),
            (None, Some(edited)) => Ok(edited.to_vec()),
            (None, None) => read_regular(&self.root.join(&key)),
        };
        let hash = content.as_ref().map(|bytes| blake3::hash(bytes).to_string()).unwrap_or_default();
        let input = Input { content: content.map(Arc::from).map_err(Arc::new), hash };
        self.lock().entry(key).or_insert(input).clone()
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<String, Input>> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A pipe or a device would block, or never end.
fn read_regular(path: &Utf8Path) -> io::Result<Vec<u8>> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    std::fs::read(path)
}

fn listing(folder: &Utf8Path) -> io::Result<Vec<u8>> {
    let entries = folder.read_dir_utf8()?.filter_map(Result::ok);
    let mut names: Vec<String> = entries.map(|entry| format!("{}\0", entry.file_name())).collect();
    names.sort();
    Ok(names.concat().into_bytes())
}
