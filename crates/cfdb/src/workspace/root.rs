//! Which folder is the workspace.

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::{Error, ErrorKind, Result};

use super::languages;

/// The folder that was named, or the workspace without which it cannot be read.
pub(crate) fn named(folder: &Utf8Path) -> Result<Utf8PathBuf> {
    let full = folder.canonicalize_utf8().map_err(|error| {
        Error::new(ErrorKind::Workspace, format!("cannot open the workspace {folder}: {error}"))
    })?;
    let full = match full.parent() {
        Some(parent) if full.is_file() && is_manifest(&full) => parent.to_owned(),
        _ if full.is_dir() => full,
        _ => return Err(Error::new(ErrorKind::Workspace, format!("the workspace {folder} is not a folder"))),
    };
    Ok(workspace_of(&full).unwrap_or(full))
}

/// The workspace around the current folder; that folder itself if there is none.
pub(crate) fn discover() -> Result<Utf8PathBuf> {
    let here =
        Utf8Path::new(".").canonicalize_utf8().map_err(|e| Error::io("open", "the current folder", e))?;
    let repository = here.ancestors().position(|folder| folder.join(".git").exists());
    let upward = || here.ancestors().take(repository.map_or(usize::MAX, |depth| depth + 1));

    let has_manifest =
        |folder: &&Utf8Path| root_markers().any(|name| languages::has_file(folder.as_std_path(), name));
    let package = upward().find(has_manifest);
    let found = package.map(|package| {
        let mut above = upward().skip_while(|folder| *folder != package);
        let gathers = |folder: &&Utf8Path| languages::all().any(|language| language.gathers_packages(folder));
        workspace_of(package).unwrap_or_else(|| above.find(gathers).unwrap_or(package).to_owned())
    });
    let found = found.as_deref();
    // Settings further up take in what lies below them, unless both are workspaces of one language.
    let own = languages::all().filter(|language| found.and_then(|it| language.workspace_of(it)).is_some());
    let is_another = |folder: &Utf8Path| own.clone().any(|language| language.workspace_of(folder).is_some());
    let configured =
        upward().skip_while(|folder| found.is_some_and(|found| *folder != found)).find(|folder| {
            let is_configured = ["config.toml", "projects.toml", "rules"]
                .iter()
                .any(|n| folder.join(".cfdb").join(n).exists());
            is_configured && (Some(*folder) == found || !is_another(folder))
        });
    Ok(configured.or(found).unwrap_or(&here).to_owned())
}

/// The files by which a folder is taken for a workspace.
pub(crate) fn root_markers() -> impl Iterator<Item = &'static str> {
    languages::specs().flat_map(|spec| spec.root_markers).copied()
}

fn is_manifest(path: &Utf8Path) -> bool {
    root_markers().any(|marker| languages::is_named(path.as_std_path(), marker))
}

fn workspace_of(package: &Utf8Path) -> Option<Utf8PathBuf> {
    languages::all().find_map(|language| language.workspace_of(package))
}
