//! The helper's recent answers, and the folders in which it builds.

use std::cmp::Reverse;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::{Id, Inputs, Sources};

/// Enough for a working tree and the revisions that it is compared with.
const ANSWERS: usize = 3;
const BUILD_DIRS: usize = 16;

/// A stored answer, if it is whole and what the build scripts read is unchanged.
pub(super) fn load(folder: &Utf8Path, key: Id, sources: &Sources) -> Option<String> {
    let stored = fs::read_to_string(folder.join(key.to_string())).ok()?;
    let (header, text) = stored.split_once('\n')?;
    let (hash, inputs): (String, Inputs) = serde_json::from_str(header).ok()?;
    (hash == blake3::hash(text.as_bytes()).to_string() && sources.matches(&inputs)).then(|| text.to_owned())
}

/// Reading `inputs` through `sources` also makes the snapshot depend on them. A failure to write
/// costs only time, and a partial file fails its hash.
pub(super) fn store(folder: &Utf8Path, key: Id, sources: &Sources, inputs: &[String], text: &str) {
    for input in inputs {
        match input.strip_suffix('/') {
            Some(folder) => drop(sources.list(folder)),
            None => drop(sources.hash(input)),
        }
    }
    let mut read = sources.inputs();
    read.retain(|path, _| inputs.binary_search(path).is_ok());
    let header = serde_json::json!([blake3::hash(text.as_bytes()).to_string(), read]);
    let _ = fs::create_dir_all(folder);
    let _ = fs::write(folder.join(key.to_string()), format!("{header}\n{text}"));
    for old in oldest(folder, ANSWERS) {
        let _ = fs::remove_file(old);
    }
}

/// One for each workspace folder: cargo tells files apart by their times, and so would mistake one
/// checkout for another.
pub(super) fn build_dir(all: &Utf8Path, workspace: &Utf8Path) -> Utf8PathBuf {
    let own = all.join(Id::of(&[workspace.as_str()]).to_string());
    let _ = fs::create_dir_all(&own);
    // A new entry marks the folder as recently used.
    drop(tempfile::NamedTempFile::new_in(&own));
    for old in oldest(all, BUILD_DIRS) {
        let _ = fs::remove_dir_all(old);
    }
    own
}

/// All of a folder's entries but the newest `kept`.
fn oldest(folder: &Utf8Path, kept: usize) -> Vec<Utf8PathBuf> {
    let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
    let mut paths: Vec<Utf8PathBuf> = entries.map(|entry| entry.into_path()).collect();
    paths.sort_by_cached_key(|path| Reverse(path.metadata().and_then(|file| file.modified()).ok()));
    paths.split_off(kept.min(paths.len()))
}
