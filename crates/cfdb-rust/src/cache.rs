//! Work kept between runs. An entry that is missing, damaged or from another version is a miss.

use std::io::Write;

use camino::Utf8Path;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Changes with this crate's source, so that no entry outlives the code that wrote it.
const STAMP: &str = env!("CFDB_RUST_STAMP");

pub(crate) fn load<T: DeserializeOwned>(folder: &Utf8Path, name: &str) -> Option<T> {
    let bytes = std::fs::read(folder.join("rust").join(name)).ok()?;
    let (sum, payload) = bytes.split_at_checked(blake3::OUT_LEN)?;
    (checksum(payload).as_bytes() == sum).then(|| postcard::from_bytes(payload).ok())?
}

/// A cache that cannot be written only costs time, so failure is not reported.
pub(crate) fn store<T: Serialize>(folder: &Utf8Path, name: &str, value: &T) {
    let folder = folder.join("rust");
    let write = || -> Option<()> {
        let payload = postcard::to_stdvec(value).ok()?;
        std::fs::create_dir_all(&folder).ok()?;
        let mut file = tempfile::NamedTempFile::new_in(&folder).ok()?;
        file.write_all(checksum(&payload).as_bytes()).ok()?;
        file.write_all(&payload).ok()?;
        file.persist(folder.join(name)).ok().map(drop)
    };
    write();
}

/// Deletes the entries whose names are not wanted.
pub(crate) fn retain(folder: &Utf8Path, is_wanted: impl Fn(&str) -> bool) {
    let entries = folder.join("rust").read_dir_utf8().into_iter().flatten().flatten();
    for entry in entries.filter(|entry| !is_wanted(entry.file_name())) {
        drop(std::fs::remove_file(entry.path()));
    }
}

fn checksum(payload: &[u8]) -> blake3::Hash {
    blake3::Hasher::new().update(STAMP.as_bytes()).update(payload).finalize()
}
