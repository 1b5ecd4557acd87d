//! A cache is one file: the engine's database, then a trailer that the engine never reads.
//!
//! The trailer is what the cache holds as JSON, that JSON's length, and a hash of all before it.
//! The engine itself opens an empty or a damaged file without complaint, and answers wrongly.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use cfdb_core::store::Needs;

/// Part of the hash, so that a cache in another layout, or from another engine, counts as damaged.
const LAYOUT: &str = "cfdb cache 1";

const TAIL: u64 = 8 + blake3::OUT_LEN as u64;

/// Adds the trailer to a closed database.
pub(crate) fn seal(path: &Path, needs: &Needs) -> io::Result<()> {
    let mut file = OpenOptions::new().read(true).append(true).open(path)?;
    let mut trailer = serde_json::to_vec(needs)?;
    trailer.extend((trailer.len() as u64).to_le_bytes());
    let hash = hasher().update_reader(&file)?.update(&trailer).finalize();
    trailer.extend(hash.as_bytes());
    file.write_all(&trailer)
}

/// What an intact cache holds, and its size.
pub(crate) fn verify(path: &Path) -> Option<(Needs, u64)> {
    let mut file = File::open(path).ok()?;
    let size = file.metadata().ok()?.len();
    let end = size.checked_sub(TAIL)?;
    let hash = hasher().update_reader((&file).take(end + 8)).ok()?.finalize();

    let (mut length, mut stored) = ([0; 8], [0; blake3::OUT_LEN]);
    file.seek(SeekFrom::Start(end)).ok()?;
    file.read_exact(&mut length).ok()?;
    file.read_exact(&mut stored).ok()?;
    if hash != stored {
        return None;
    }
    let length = u64::from_le_bytes(length);
    file.seek(SeekFrom::Start(end.checked_sub(length)?)).ok()?;
    let json = io::read_to_string(file.take(length)).ok()?;
    Some((serde_json::from_str(&json).ok()?, size))
}

fn hasher() -> blake3::Hasher {
    let mut hasher = blake3::Hasher::new();
    hasher.update(format!("{LAYOUT} {}", lbug::get_storage_version()).as_bytes());
    hasher
}
