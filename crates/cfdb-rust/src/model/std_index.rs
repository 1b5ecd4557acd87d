//! The standard library's declarations, embedded so that facts never depend on `rust-src`.
//!
//! The index holds the very units that any dependency is read into, compressed.

use std::sync::{Arc, OnceLock};

use cfdb_core::{Error, ErrorKind, Result};
use rayon::prelude::*;

use super::{Unit, UnitId, World};

pub(crate) const CRATES: [&str; 4] = ["core", "alloc", "std", "proc_macro"];

/// Modules that are large and of no use to inference: intrinsics, and each platform's internals.
pub(crate) const LEFT_OUT: [&str; 7] =
    ["core_arch", "core_simd", "std_detect", "backtrace_rs", "sys", "unicode_data", "bridge"];

static INDEX: &[u8] = include_bytes!("std_index.bin");

/// The bytes of an index, from a world that reads the standard library from its source.
pub(crate) fn pack(world: &World<'_>) -> Result<Vec<u8>> {
    let pack =
        |unit| Ok(miniz_oxide::deflate::compress_to_vec(&postcard::to_stdvec(world.unit(UnitId(unit)))?, 9));
    let parts: postcard::Result<Vec<Vec<u8>>> = (1..=CRATES.len() as u32).map(pack).collect();
    parts
        .and_then(|parts| postcard::to_stdvec(&parts))
        .map_err(|e| Error::new(ErrorKind::Internal, e.to_string()))
}

/// Unpacks the crates that nearly every unit needs, using every thread of the current pool.
pub(crate) fn preload() {
    CRATES[..3].par_iter().for_each(|name| drop(load(name)));
}

/// A crate's unit, which stays in memory for later extractions.
pub(crate) fn load(name: &str) -> Option<Arc<Unit>> {
    static UNITS: [OnceLock<Option<Arc<Unit>>>; CRATES.len()] = [const { OnceLock::new() }; CRATES.len()];

    let at = CRATES.iter().position(|known| *known == name)?;
    let unpack = || {
        let parts: Vec<&[u8]> = postcard::from_bytes(INDEX).ok()?;
        postcard::from_bytes(&miniz_oxide::inflate::decompress_to_vec(parts.get(at)?).ok()?).ok()
    };
    UNITS[at].get_or_init(unpack).clone()
}
