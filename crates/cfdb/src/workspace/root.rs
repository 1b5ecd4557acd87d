//! Which folder is the workspace.

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::{Error, ErrorKind, Result};

/// The folder that was named, or the Cargo workspace of which it is a member.
pub(crate) fn named(folder: &Utf8Path) -> Result<Utf8PathBuf> {
    let full = folder.canonicalize_utf8().map_err(|error| {
        Error::new(ErrorKind::Workspace, format!("cannot open the workspace {folder}: {error}"))
    })?;
    let full = match full.parent() {
        Some(parent) if full.is_file() && is_manifest(&full) => parent.to_owned(),
        _ if full.is_dir() => full,
        _ => return Err(Error::new(ErrorKind::Workspace, format!("the workspace {folder} is not a folder"))),
    };
    Ok(cargo_workspace(&full).unwrap_or(full))
}

/// The workspace around the current folder; that folder itself if there is none.
pub(crate) fn discover() -> Result<Utf8PathBuf> {
    let here =
        Utf8Path::new(".").canonicalize_utf8().map_err(|e| Error::io("open", "the current folder", e))?;
    let repository = here.ancestors().position(|folder| folder.join(".git").exists());
    let upward = || here.ancestors().take(repository.map_or(usize::MAX, |depth| depth + 1));

    let has_manifest = |folder: &&Utf8Path| MANIFESTS.iter().any(|name| folder.join(name).is_file());
    let package = upward().find(has_manifest);
    let found = package.map(|package| {
        let mut above = upward().skip_while(|folder| *folder != package);
        let npm_workspace = || above.find(|folder| is_npm_workspace(folder)).unwrap_or(package).to_owned();
        cargo_workspace(package).unwrap_or_else(npm_workspace)
    });
    let found = found.as_deref();
    // Settings further up take in what lies below them, unless it is another Cargo workspace's.
    let is_own_cargo = found.is_some_and(|found| found.join("Cargo.toml").is_file());
    let configured =
        upward().skip_while(|folder| found.is_some_and(|found| *folder != found)).find(|folder| {
            let is_configured = ["config.toml", "projects.toml", "rules"]
                .iter()
                .any(|n| folder.join(".cfdb").join(n).exists());
            is_configured
                && (Some(*folder) == found || !(is_own_cargo && folder.join("Cargo.toml").is_file()))
        });
    Ok(configured.or(found).unwrap_or(&here).to_owned())
}

const MANIFESTS: [&str; 3] = ["Cargo.toml", "package.json", "tsconfig.json"];

fn is_manifest(path: &Utf8Path) -> bool {
    path.file_name().is_some_and(|name| MANIFESTS.contains(&name))
}

/// As cargo finds it: the one that `package.workspace` names, or else the nearest `[workspace]` that
/// lists the package or does not exclude it.
fn cargo_workspace(package: &Utf8Path) -> Option<Utf8PathBuf> {
    if !package.join("Cargo.toml").is_file() {
        return None;
    }
    let section = |folder: &Utf8Path, name: &str| {
        crate::report::text::read(&folder.join("Cargo.toml")).ok()?.parse::<toml::Table>().ok()?.remove(name)
    };
    let named = section(package, "package")
        .and_then(|section| package.join(section.get("workspace")?.as_str()?).canonicalize_utf8().ok())
        .filter(|named| section(named, "workspace").is_some());
    let takes_in = |folder: &&Utf8Path| {
        section(folder, "workspace").is_some_and(|workspace| {
            let is_in = |list: &str| {
                let paths = workspace.get(list).and_then(toml::Value::as_array).into_iter().flatten();
                paths.filter_map(toml::Value::as_str).any(|path| package.starts_with(folder.join(path)))
            };
            is_in("members") || !is_in("exclude")
        })
    };
    named.or_else(|| Some(package.ancestors().find(takes_in).unwrap_or(package).to_owned()))
}

fn is_npm_workspace(folder: &Utf8Path) -> bool {
    let manifest = crate::report::text::read(&folder.join("package.json")).unwrap_or_default();
    let manifest: serde_json::Value = serde_json::from_str(&manifest).unwrap_or_default();
    manifest.get("workspaces").is_some() || folder.join("pnpm-workspace.yaml").is_file()
}
