//! The folders that cfdb writes outside the db: the user's cache, and temporary ones.

use std::fs::{self, File};

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::{Error, Result};
use tempfile::TempDir;

/// Holding it is the right to write.
pub(crate) struct WriteLock {
    _file: File,
}

/// Waits for the lock of a folder, creating both if need be.
pub(crate) fn lock(folder: &Utf8Path) -> Result<WriteLock> {
    let path = folder.join("lock");
    let file =
        fs::create_dir_all(folder).and_then(|()| File::options().create(true).append(true).open(&path));
    let file = file.map_err(|error| Error::io("write to", folder, error))?;
    file.lock().map_err(|error| Error::io("lock", &path, error))?;
    Ok(WriteLock { _file: file })
}

/// A folder that goes when the guard is dropped.
pub(crate) fn temporary_folder() -> Result<(TempDir, Utf8PathBuf)> {
    let failed = |error| Error::io("create a folder in", std::env::temp_dir().display(), error);
    let guard = tempfile::Builder::new().prefix("cfdb-").tempdir().map_err(failed)?;
    let path = guard
        .path()
        .canonicalize()
        .and_then(|path| path.try_into().map_err(camino::FromPathBufError::into_io_error));
    Ok((guard, path.map_err(failed)?))
}

/// A part of the per-user cache. `CFDB_CACHE_DIR` stands for `extract`, and holds the other parts.
pub(crate) fn user_cache(part: &str) -> Utf8PathBuf {
    let variable = |name| {
        std::env::var(name).ok().filter(|value| !value.is_empty()).and_then(|v| camino::absolute_utf8(v).ok())
    };
    if let Some(chosen) = variable("CFDB_CACHE_DIR") {
        return if part == "extract" { chosen } else { chosen.join(part) };
    }
    let base = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    base.unwrap_or_else(|| Utf8PathBuf::from(&*std::env::temp_dir().to_string_lossy()))
        .join("cfdb")
        .join(part)
}
