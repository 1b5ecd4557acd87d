//! What is installed, as the checks of a rule's names and the copy of a revision need it.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::language::Standard;
use cfdb_core::{Sources, suggest};
use cfdb_extract::cache::Cache;

use crate::check::Checker;
use crate::program::{Linked, PRELUDE, Program, Reads};
use crate::project::{Installed, Packages};

/// How many folders deep a package with a `node_modules` of its own is looked for.
const MAX_DEPTH: usize = 4;

/// What the installed declarations of a package say of a qname in it. `sources` needs to have found only the manifests.
pub(super) fn look_up(qname: &str, sources: &Sources, shared_cache: Option<&Utf8Path>) -> Standard {
    let search = || {
        let (specifier, path) = qname.rsplit_once(':')?;
        let packages = Packages::read(sources, &[]).ok()?;
        let declarations = crate::declarations(Installed::find(sources, &packages)?, shared_cache);
        let cache = Cache::new(None, "", "");
        let linked = Linked::new(sources, &cache, packages, BTreeMap::new(), Vec::new(), Some(declarations));
        let reads = Reads::new(linked.files.len());
        let program = Program::new(&linked, &reads, PRELUDE);
        let module = sources.found().iter().find_map(|manifest| program.declarations(manifest, specifier))?;
        let Err((at, known)) = Checker::with_packages(&program).find_declared(module, path) else {
            return Some(Standard::Defined);
        };
        let mut names: Vec<&str> = path.split('.').collect();
        names[at] = suggest::closest(names[at], known.iter().map(|name| name.as_str()))?;
        Some(Standard::Missing { nearest: Some(format!("{specifier}:{}", names.join("."))) })
    };
    cfdb_extract::on_large_stacks(1, crate::STACK_BYTES, search).ok().flatten().unwrap_or(Standard::Silent)
}

/// Where each package at or below a folder would have its `node_modules`.
pub(super) fn module_folders(root: &Utf8Path) -> Vec<Utf8PathBuf> {
    let (mut folders, mut pending) = (Vec::new(), vec![Utf8PathBuf::new()]);
    while let Some(folder) = pending.pop() {
        for entry in root.join(&folder).read_dir_utf8().into_iter().flatten().flatten() {
            let name = entry.file_name();
            let is_searched =
                !name.starts_with('.') && name != "node_modules" && folder.iter().count() < MAX_DEPTH;
            if name == "package.json" {
                folders.push(folder.join("node_modules"));
            } else if is_searched && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                pending.push(folder.join(name));
            }
        }
    }
    folders
}
