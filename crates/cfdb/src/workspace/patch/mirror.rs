//! A patched copy of the workspace, for the tools that read it from disk.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::{Error, Result};
use tempfile::TempDir;

use super::Patch;
use crate::workspace::{folders, git, languages};

/// A file larger than this is linked to and not copied, unless it is one of `files`.
const LARGEST_COPY: u64 = 1 << 20;

/// Copies the folders that hold `files`, and links to everything else in the repository. It returns the copy's root.
pub(crate) fn mirror(
    root: &Utf8Path,
    files: &BTreeSet<&Path>,
    patch: &Patch,
) -> Result<(TempDir, Utf8PathBuf)> {
    let (guard, scratch) = folders::temporary_folder()?;
    let top = git::top(root).unwrap_or(root);
    let copied_top = scratch.join("tree").join(top.file_name().unwrap_or("repository"));
    let copy: Utf8PathBuf = copied_top.join(root.strip_prefix(top).unwrap_or(root)).components().collect();

    let patched = patch.files.keys().map(Path::new);
    let locks = languages::specs().flat_map(|spec| spec.lock_files).map(Path::new);
    let all: Vec<_> =
        files.iter().copied().chain(patched).chain(locks).map(|it| root.as_std_path().join(it)).collect();
    let real: BTreeSet<&Path> =
        all.iter().flat_map(|path| path.ancestors()).chain([root.as_std_path()]).collect();

    let write = || -> io::Result<()> {
        copy_folder(top.as_std_path(), copied_top.as_std_path(), &real)?;
        // Path dependencies may lie beside the repository.
        let manifests =
            languages::specs().filter(|spec| spec.reads_dependencies).flat_map(|spec| spec.manifests);
        for sibling in top.parent().and_then(|parent| parent.read_dir().ok()).into_iter().flatten().flatten()
        {
            if sibling.path() != top && manifests.clone().any(|name| sibling.path().join(name).is_file()) {
                link(&sibling.path(), &copied_top.as_std_path().with_file_name(sibling.file_name()))?;
            }
        }
        for (path, bytes) in &patch.files {
            let path = copy.join(path);
            match bytes {
                Some(bytes) => {
                    fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(path, bytes))?
                }
                None if path.exists() => fs::remove_file(path)?,
                None => {}
            }
        }
        Ok(())
    };
    write().map_err(|error| Error::io("copy", root, error))?;
    Ok((guard, copy))
}

/// What is in `real` is never a link to the original, so that nothing is written through one.
fn copy_folder(from: &Path, to: &Path, real: &BTreeSet<&Path>) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in from.read_dir()? {
        let entry = entry?;
        let (original, copy, metadata) = (entry.path(), to.join(entry.file_name()), entry.metadata()?);
        let is_real = real.contains(original.as_path());
        if entry.file_name() == ".git" {
            continue;
        } else if metadata.is_symlink() {
            link(&original.read_link()?, &copy)?;
        } else if metadata.is_dir() && is_real {
            copy_folder(&original, &copy, real)?;
        } else if metadata.is_file() && is_real {
            fs::write(copy, fs::read(original)?)?;
        } else if !(metadata.is_file()
            && metadata.len() <= LARGEST_COPY
            && fs::copy(&original, &copy).is_ok())
        {
            link(&original, &copy)?;
        }
    }
    Ok(())
}

fn link(target: &Path, path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, path);
    #[cfg(not(unix))]
    return fs::write(path, target.as_os_str().as_encoded_bytes());
}
