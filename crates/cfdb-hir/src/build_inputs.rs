//! The files that the members' build scripts read, on which the facts therefore depend.

use std::collections::BTreeSet;
use std::path::Path;

use crate::load::Workspace;

/// Paths relative to the root; a folder's ends in `/`, and stands for its listing.
///
/// As for cargo, a script depends on what it names in `rerun-if-changed`, else on its whole package.
pub fn list(workspace: &Workspace) -> BTreeSet<String> {
    let mut inputs = BTreeSet::new();
    for script in workspace.targets.iter().filter(|target| target.kind == "build") {
        let out_dir = script.krate.base().env(&workspace.db).get("OUT_DIR").unwrap_or_default();
        let printed = std::fs::read_to_string(Path::new(&out_dir).with_file_name("output"));
        let printed = printed.unwrap_or_default();
        let directives = printed.lines().filter_map(|line| line.strip_prefix("cargo:"));
        let directives: Vec<&str> = directives.map(|line| line.trim_start_matches(':')).collect();
        let mut watched: Vec<&str> =
            directives.iter().filter_map(|line| line.strip_prefix("rerun-if-changed=")).collect();
        if !directives.iter().any(|line| line.starts_with("rerun-if-")) {
            watched.push("");
        }
        for path in watched {
            add(workspace, &script.folder.join(path), &mut inputs);
        }
    }
    inputs
}

fn add(workspace: &Workspace, path: &Path, inputs: &mut BTreeSet<String>) {
    let Some(relative) = workspace.files.below_root(path) else { return };
    let Ok(entries) = std::fs::read_dir(path) else {
        inputs.insert(relative);
        return;
    };
    // The root's listing changes when cargo or cfdb first makes its folder there.
    if !relative.is_empty() {
        inputs.insert(format!("{relative}/"));
    }
    for entry in entries.flatten() {
        let name = entry.file_name();
        let is_output = entry.path().join("CACHEDIR.TAG").exists() || name == "node_modules";
        let is_other_package = entry.path().join("Cargo.toml").exists();
        let is_linked_folder = entry.path().is_symlink() && entry.path().is_dir();
        if !(name.to_string_lossy().starts_with('.') || is_output || is_other_package || is_linked_folder) {
            add(workspace, &entry.path(), inputs);
        }
    }
}
