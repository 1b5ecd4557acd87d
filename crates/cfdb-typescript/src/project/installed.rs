//! What a package manager has put in `node_modules`.
//!
//! The listings, manifests and state files there are read through [`Sources`], so that an install is noticed.
//! Declaration files are read directly: a package does not change unless one of those does.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use cfdb_core::{Id, Sources};
use cfdb_extract::driver::Answers;
use oxc_resolver::{ResolveOptions, Resolver};
use serde_json::Value;

use super::packages::{Packages, folders_above, join, package_name};
use crate::syntax::Dialect;

const FOLDER: &str = "node_modules";
/// Where npm, pnpm and Yarn record what they have installed.
const STATE_FILES: [&str; 4] =
    [".package-lock.json", ".pnpm/lock.yaml", ".yarn-state.yml", ".yarn-integrity"];

pub(crate) struct Installed<'s> {
    sources: &'s Sources,
    /// Each `node_modules` of the workspace, with the names in it.
    folders: Vec<(String, Vec<String>)>,
    resolver: Resolver,
    /// A hash of all that tells one install from another.
    pub stamp: Id,
}

impl<'s> Installed<'s> {
    /// `None` if nothing is installed.
    pub fn find(sources: &'s Sources, packages: &Packages) -> Option<Self> {
        let manifests = sources.found().iter().filter(|path| path.ends_with("package.json"));
        let above: BTreeSet<&str> = manifests.flat_map(|path| folders_above(path)).collect();
        let listed = above.into_iter().map(|folder| join(folder, FOLDER)).filter_map(|folder| {
            let names: Vec<String> =
                sources.list(&folder).into_iter().filter(|it| !it.starts_with('.')).collect();
            (!names.is_empty()).then_some((folder, names))
        });
        let folders: Vec<_> = listed.collect();
        if folders.is_empty() {
            return None;
        }
        let resolver = Resolver::new(ResolveOptions {
            condition_names: ["types", "import", "require", "node"].map(str::to_owned).to_vec(),
            node_path: false,
            ..ResolveOptions::default()
        });
        let mut installed = Self { sources, folders, resolver, stamp: Id::of(&[FOLDER]) };
        let names: BTreeSet<&String> = packages.all.iter().flat_map(|it| it.dependencies.keys()).collect();
        let names = names.into_iter().filter(|name| !packages.linked.contains_key(*name));
        let states =
            installed.folders.iter().flat_map(|(folder, _)| STATE_FILES.map(|file| join(folder, file)));
        let files = names.flat_map(|name| installed.manifests(name)).chain(states);
        let hashes: Vec<String> = files.map(|file| sources.hash(file)).collect();
        installed.stamp = Answers::digest_of((&installed.folders, hashes));
        Some(installed)
    }

    /// The version of a package, or else of its `@types`, if that is installed.
    pub fn version(&self, name: &str) -> Option<String> {
        let types = format!("@types/{}", name.trim_start_matches('@').replace('/', "__"));
        self.manifests(name).into_iter().chain(self.manifests(&types)).find_map(|path| {
            let manifest: Value = serde_json::from_slice(&self.sources.read(path).ok()?).ok()?;
            Some(manifest.get("version")?.as_str()?.to_owned())
        })
    }

    /// The declaration file that a specifier names, with its links followed. The importer is a file of the
    /// workspace, or the full path of one that this method gave.
    pub fn resolve(&self, importer: &str, specifier: &str) -> Option<PathBuf> {
        if nodejs_built_in_modules::is_nodejs_builtin_module(specifier) {
            return None;
        }
        let importer = std::path::absolute(self.sources.root().join(importer)).ok()?;
        let path = self.resolver.resolve_dts(importer, specifier).ok()?.into_path_buf();
        let is_typed = matches!(Dialect::of(path.to_str()?), Some(Dialect::TypeScript | Dialect::Tsx));
        (is_typed && package_of(&path).is_some()).then_some(path)
    }

    fn manifests(&self, name: &str) -> Vec<String> {
        let first = name.split('/').next().unwrap_or(name);
        let holders = self.folders.iter().filter(|(_, names)| names.iter().any(|listed| listed == first));
        holders.map(|(folder, _)| format!("{folder}/{name}/package.json")).collect()
    }
}

/// The package that an installed file describes: `pg` for a file of `@types/pg`.
pub(crate) fn package_of(path: &Path) -> Option<String> {
    let path = path.to_str()?.replace('\\', "/");
    let name = package_name(path.rsplit_once("/node_modules/")?.1);
    Some(match name.strip_prefix("@types/") {
        Some(described) if described.contains("__") => format!("@{}", described.replacen("__", "/", 1)),
        Some(described) => described.to_owned(),
        None if name == ".prisma" => "@prisma/client".to_owned(),
        None => name.to_owned(),
    })
}
