//! The package graph when cargo cannot resolve it. One unavailable dependency makes cargo give up
//! on all, so the others are looked up in what it has already unpacked.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::Metadata;
use cargo_metadata::semver::{Version, VersionReq};
use cfdb_core::{Sources, Warning};

use super::command::Cargo;
use super::settings::cargo_home;
use super::{Dependency, Package, Role, Target, TargetKind, Workspace};

/// What the cause starts with for a path dependency that is unavailable.
pub(super) const NO_PACKAGE: &str = "there is no readable package in";

pub(super) fn workspace(cargo: &Cargo, members: &Metadata, sources: &Sources, cause: &str) -> Workspace {
    let lock = sources.read(members.workspace_root.join("Cargo.lock")).unwrap_or_default();
    let mut salvage = Salvage {
        cargo,
        sources,
        local: members.packages.clone(),
        locked: locked_versions(&String::from_utf8_lossy(&lock)),
        unpacked: unpacked(),
        packages: Vec::new(),
    };
    for member in &members.packages {
        if let Some(at) = salvage.local(member.manifest_path.parent().unwrap_or(&member.manifest_path)) {
            let package = &mut salvage.packages[at];
            package.is_member = super::is_member(members, member, sources.root());
            package.targets = Package::new(member, package.is_member).targets;
        }
    }
    let cause = cause.split_whitespace().collect::<Vec<_>>().join(" ");
    let message = format!("cargo cannot resolve the dependencies, so only those on disk were read: {cause}");
    Workspace {
        packages: salvage.packages,
        warnings: vec![Warning::new("unresolved_dependencies", message)],
        digest: 0,
    }
}

struct Salvage<'a> {
    cargo: &'a Cargo,
    sources: &'a Sources,
    local: Vec<cargo_metadata::Package>,
    locked: BTreeMap<String, Vec<Version>>,
    /// Folders of registry packages, by `name-version`.
    unpacked: BTreeMap<String, Utf8PathBuf>,
    packages: Vec<Package>,
}

impl Salvage<'_> {
    fn local(&mut self, folder: &Utf8Path) -> Option<usize> {
        let manifest = folder.join("Cargo.toml");
        if let Some(at) = self.packages.iter().position(|package| package.manifest == manifest) {
            return Some(at);
        }
        if !self.local.iter().any(|package| package.manifest_path == manifest) {
            self.sources.read(&manifest).ok()?;
            self.local.extend(self.cargo.without_dependencies(&manifest).ok()?.ok()?.packages);
        }
        let package = self.local.iter().find(|package| package.manifest_path == manifest)?.clone();
        let at = self.packages.len();
        self.packages.push(Package::new(&package, false));
        for wanted in &package.dependencies {
            let found = match (&wanted.path, &wanted.source) {
                (Some(path), _) => {
                    self.local(path).ok_or_else(|| format!("{NO_PACKAGE} {}", self.sources.relative(path)))
                }
                (None, Some(source)) if source.repr.starts_with("git+") => {
                    Err("cargo could not provide its git checkout".to_owned())
                }
                (None, _) => self
                    .published(&wanted.name, &wanted.req)
                    .ok_or_else(|| format!("no version that fits `{}` has been downloaded", wanted.req)),
            };
            self.packages[at].dependencies.push(Dependency::new(wanted, found));
        }
        Some(at)
    }

    fn published(&mut self, name: &str, wanted: &VersionReq) -> Option<usize> {
        // The lock does not list a source for a package that `[patch]` replaces with a member.
        let is_patch = |p: &&cargo_metadata::Package| *p.name == name && wanted.matches(&p.version);
        if let Some(patch) = self.local.iter().find(is_patch).filter(|_| !self.locked.contains_key(name)) {
            let manifest = patch.manifest_path.clone();
            return self.local(manifest.parent()?);
        }
        let prefix = format!("{name}-");
        let locked = self.locked.get(name).into_iter().flatten().filter(|v| wanted.matches(v)).max().cloned();
        let version = locked.or_else(|| {
            let versions = self.unpacked.keys().filter_map(|key| key.strip_prefix(&prefix)?.parse().ok());
            versions.filter(|version| wanted.matches(version)).max()
        })?;
        let folder = self.unpacked.get(&format!("{prefix}{version}"))?.clone();
        let manifest = folder.join("Cargo.toml");
        if let Some(at) = self.packages.iter().position(|package| package.manifest == manifest) {
            return Some(at);
        }

        // A published manifest is normalized: it inherits nothing and spells out each dependency.
        let table: toml::Value = toml::from_str(&std::fs::read_to_string(&manifest).ok()?).ok()?;
        let text = |section: &str, key: &str| table.get(section)?.get(key)?.as_str();
        let lib = Target {
            name: text("lib", "name").unwrap_or(name).replace('-', "_"),
            kind: TargetKind::Lib,
            root: folder.join(text("lib", "path").unwrap_or("src/lib.rs")),
            edition: text("package", "edition").and_then(|year| year.parse().ok()).unwrap_or(2015),
            is_proc_macro: table.get("lib").is_some_and(|lib| lib.get("proc-macro").is_some()),
        };
        let at = self.packages.len();
        self.packages.push(Package {
            key: format!("unpacked#{name}@{version}"),
            name: name.to_owned(),
            version: version.to_string(),
            manifest,
            is_member: false,
            is_vendored: false,
            is_local: false,
            is_published: true,
            targets: vec![lib],
            dependencies: Vec::new(),
            enabled_features: None,
        });
        let platforms =
            table.get("target").and_then(toml::Value::as_table).into_iter().flat_map(|t| t.values());
        let lists = platforms.chain([&table]).filter_map(|section| section.get("dependencies")?.as_table());
        for (key, entry) in lists.flatten() {
            let renamed = entry.get("package").and_then(toml::Value::as_str);
            let wanted = entry.get("version").unwrap_or(entry).as_str().and_then(|text| text.parse().ok());
            let package_name = renamed.unwrap_or(key).to_owned();
            if let Some(found) = self.published(&package_name, &wanted.unwrap_or_default()) {
                let rename = renamed.map(|_| key.clone());
                let dependency = Dependency { package_name, rename, role: Role::Normal, package: Ok(found) };
                self.packages[at].dependencies.push(dependency);
            }
        }
        Some(at)
    }
}

/// The versions of the packages that come from outside.
fn locked_versions(lock: &str) -> BTreeMap<String, Vec<Version>> {
    let lock: toml::Table = lock.parse().unwrap_or_default();
    let mut versions = BTreeMap::<String, Vec<Version>>::new();
    for package in lock.get("package").and_then(toml::Value::as_array).into_iter().flatten() {
        let text = |key: &str| package.get(key).and_then(toml::Value::as_str);
        if let (Some(name), Some(version), Some(_)) = (text("name"), text("version"), text("source")) {
            versions.entry(name.to_owned()).or_default().extend(version.parse().ok());
        }
    }
    versions
}

/// The registry packages and git checkouts that cargo has on disk.
pub(super) fn downloads() -> Vec<Utf8PathBuf> {
    ["registry/cache", "registry/src", "git/checkouts"].into_iter().flat_map(stored_in).collect()
}

fn unpacked() -> BTreeMap<String, Utf8PathBuf> {
    stored_in("registry/src")
        .into_iter()
        .filter_map(|folder| Some((folder.file_name()?.to_owned(), folder)))
        .collect()
}

/// What lies two levels below a folder of cargo's home.
fn stored_in(folder: &str) -> Vec<Utf8PathBuf> {
    let list = |folder: &Utf8Path| {
        let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
        let mut paths: Vec<Utf8PathBuf> = entries.map(camino::Utf8DirEntry::into_path).collect();
        paths.sort();
        paths
    };
    let store = cargo_home().map(|home| home.join(folder));
    store.iter().flat_map(|store| list(store)).flat_map(|source| list(&source)).collect()
}
