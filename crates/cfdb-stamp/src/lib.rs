//! Hashes the code that makes an extractor's cache entries, so that none is ever read by other code.
//!
//! This crate is internal to cfdb. It depends on nothing, since cargo compiles a build script's dependencies apart.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::Path;

/// A published crate has no neighbours, but their versions are its own.
const SOURCES: [&str; 4] = ["Cargo.toml", "src", "../cfdb-core/src", "../cfdb-extract/src"];

/// For a build script: tells cargo to give the crate its stamp as `env!("CFDB_STAMP")`.
///
/// # Errors
/// The crate's source cannot be read.
pub fn write(mut cargo: impl Write) -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for path in SOURCES.into_iter().filter(|path| Path::new(path).exists()) {
        writeln!(cargo, "cargo::rerun-if-changed={path}")?;
        add(Path::new(path), &mut hasher)?;
    }
    writeln!(cargo, "cargo::rustc-env=CFDB_STAMP={:016x}", hasher.finish())
}

fn add(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if !path.is_dir() {
        fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let mut paths = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    paths.iter().try_for_each(|path| add(path, hasher))
}
