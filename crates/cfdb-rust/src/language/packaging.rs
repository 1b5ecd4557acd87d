//! Cargo's packages and workspaces.

use std::collections::BTreeMap;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::language::{Packaging, Scaffold};

use super::{MANIFEST, Rust};

impl Packaging for Rust {
    fn package_name(&self, manifest: &[u8]) -> Option<String> {
        let manifest: toml::Table = toml::from_slice(manifest).ok()?;
        Some(manifest.get("package")?.get("name")?.as_str()?.to_owned())
    }

    /// As cargo finds it: the one that `package.workspace` names, or else the nearest `[workspace]` that
    /// lists the package or does not exclude it.
    fn workspace_of(&self, package: &Utf8Path) -> Option<Utf8PathBuf> {
        if !package.join(MANIFEST).is_file() {
            return None;
        }
        let section = |folder: &Utf8Path, name: &str| table(&folder.join(MANIFEST))?.remove(name);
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

    fn vendor_folders(&self, folder: &Utf8Path) -> Vec<Utf8PathBuf> {
        let mut files = [".cargo/config", ".cargo/config.toml"].into_iter().map(|name| folder.join(name));
        let settings = files.find(|file| file.is_file()).and_then(|file| table(&file)).unwrap_or_default();
        let sources = settings.get("source").and_then(toml::Value::as_table).into_iter().flatten();
        let folders = sources.filter_map(|(_, source)| source.get("directory")?.as_str());
        folders.map(|folder| Utf8Path::new(folder).components().collect()).collect()
    }

    /// Without a manifest, `lib.rs` roots a package `example`; or each `NAME.rs` is a package, which `NAME.toml`
    /// may add to the manifest of, and each `deps/NAME.rs` stands in for a dependency of them all.
    fn scaffold(&self, files: &BTreeMap<String, String>) -> Option<Scaffold> {
        if let Some(manifest) = files.get(MANIFEST) {
            // In place, cargo would take a package for a member of whatever workspace lies around it.
            return (!manifest.contains("[workspace")).then(Scaffold::default);
        }
        let is_package = |name: &str| name.ends_with(".rs") && !name.contains('/');
        let stem = |name: &str| Utf8Path::new(name).file_stem().unwrap_or_default().to_owned();
        let stand_ins: Vec<&String> =
            files.keys().filter(|name| name.strip_prefix("deps/").is_some_and(is_package)).collect();
        let mut packages: Vec<&String> = files.keys().filter(|name| is_package(name)).collect();
        if packages.is_empty() {
            return None;
        } else if files.contains_key("lib.rs") {
            packages.retain(|name| *name == "lib.rs");
        }

        let (mut scaffold, mut members) = (Scaffold::default(), Vec::new());
        for source in packages.iter().chain(&stand_ins) {
            let is_member = packages.contains(source);
            let name = if *source == "lib.rs" { "example".to_owned() } else { stem(source) };
            let folder = format!("{}/{name}", if is_member { "packages" } else { "stand-ins" });
            // The example's own lines come first, so that their numbers hold.
            let own = format!("{}.toml", source.trim_end_matches(".rs"));
            let mut manifest = files.get(&own).cloned().unwrap_or_default();
            if !manifest.contains("[package]") {
                manifest +=
                    &format!("\n[package]\nname = {name:?}\nversion = \"0.0.0\"\nedition = \"2024\"\n");
            }
            manifest += &format!("\n[lib]\npath = \"../../{source}\"\n");
            for stand_in in stand_ins.iter().filter(|_| is_member).map(|name| stem(name)) {
                manifest += &format!("\n[dependencies.{stand_in}]\npath = \"../../stand-ins/{stand_in}\"\n");
            }
            scaffold.files.insert(format!("{folder}/{MANIFEST}"), manifest);
            scaffold.origins.insert(format!("{folder}/{MANIFEST}"), own);
            members.extend(is_member.then_some(folder));
        }
        let manifest =
            format!("[workspace]\nresolver = \"3\"\nmembers = {members:?}\nexclude = [\"stand-ins\"]\n");
        scaffold.files.insert(MANIFEST.to_owned(), manifest);
        Some(scaffold)
    }
}

fn table(file: &Utf8Path) -> Option<toml::Table> {
    fs::read_to_string(file).ok()?.trim_start_matches('\u{feff}').parse().ok()
}
