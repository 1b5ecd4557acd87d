//! What is known of a workspace when cargo cannot be started: its files, and their words.

use camino::Utf8Path;
use cfdb_core::extract::{Extraction, Sharded};
use cfdb_core::language::Packaging;
use cfdb_core::{Facts, Sources, key};

use super::gaps::gap_node;
use crate::Rust;
use crate::emit::file_id;
use crate::syntax::Region;

/// A blocking gap at the manifest in each of the `folders`, and a gap for each source file.
pub(crate) fn without_cargo(sources: &Sources, folders: &[String], cause: &str) -> Sharded {
    let mut facts = Facts::default();
    let gap = |path: &str, kind: &str, message: &str, package: &str| {
        gap_node(file_id(path).child(&["gap", kind]), kind, message, package).at(path, 1, 1)
    };
    let message = format!(
        "{cause}, so no Rust is read; install it, or leave \"rust\" out of `languages` in .cfdb/config.toml"
    );
    for folder in folders {
        let manifest = Utf8Path::new(folder).join("Cargo.toml");
        // Unlike a missing dependency, a missing file may declare anything, packages too.
        facts.add(gap(manifest.as_str(), "missing_file", &message, "").and(key::END_LINE, 1u32));
    }
    for path in sources.found().iter().filter(|path| path.ends_with(".rs")) {
        let mut above = Utf8Path::new(path).ancestors().skip(1);
        let manifest = above.find_map(|folder| sources.read(folder.join("Cargo.toml")).ok());
        let package = manifest.and_then(|manifest| Rust.package_name(&manifest)).unwrap_or_default();
        let region = Region::of_file(&sources.read(path).unwrap_or_default());
        let node = gap(path, "skipped_file", cause, &package).and(key::END_LINE, region.end_line);
        facts.add(node.and(key::NAMES, region.names));
    }
    // The same source gives other facts once cargo is there.
    let rest = Extraction { facts, lacks_dependencies: true, ..Extraction::default() };
    Sharded { files: Vec::new(), rest }
}
