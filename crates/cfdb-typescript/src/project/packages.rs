//! The workspace's npm packages.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{Error, ErrorKind, Place, Result, Sources};
use globset::GlobBuilder;
use serde_json::Value;

use crate::syntax::{Lines, Pos};

/// The name of the package that holds scripts with no named `package.json` above them.
const UNNAMED: &str = "workspace";

#[derive(Hash)]
pub(crate) struct Packages {
    /// The first is the root's, and is there even if the root has no manifest.
    pub all: Vec<Package>,
    /// The packages that an import of their name reaches.
    pub linked: BTreeMap<String, usize>,
    by_folder: BTreeMap<String, usize>,
}

#[derive(Default, Hash)]
pub(crate) struct Package {
    pub name: String,
    pub version: String,
    /// Empty for the root.
    pub folder: String,
    /// The path of its `package.json`, and the place of its name there.
    pub manifest: Option<(String, Pos)>,
    pub is_published: bool,
    /// By name: the version range, and whether it is only for development.
    pub dependencies: BTreeMap<String, (String, bool)>,
    /// The folder of each dependency that its range locates in the workspace, such as `file:../a`.
    pub located: BTreeMap<String, String>,
    /// The script that its `source` field names.
    pub source: Option<String>,
    /// Each specifier by which others import it, and the script that this reaches.
    pub entries: Vec<(String, String)>,
    /// Each command's name and script.
    pub commands: Vec<(String, String)>,
}

impl Packages {
    pub fn read(sources: &Sources, scripts: &[&str]) -> Result<Self> {
        let holds_script: BTreeSet<&str> = scripts.iter().flat_map(|path| folders_above(path)).collect();
        let mut all = vec![Package { name: UNNAMED.to_owned(), ..Package::default() }];
        let mut member_globs = Vec::new();
        for path in sources.found() {
            let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
            if name != "package.json" && name != "pnpm-workspace.yaml" {
                continue;
            }
            let Ok(bytes) = sources.read(path) else { continue };
            let text = String::from_utf8_lossy(&bytes);
            let text = text.trim_start_matches('\u{feff}');
            if name != "package.json" {
                member_globs.extend(pnpm_members(text).map(|glob| (folder, glob.to_owned())));
                continue;
            }
            let manifest: Value = match serde_json::from_str(text) {
                Ok(manifest) => manifest,
                Err(_) if !holds_script.contains(folder) => continue,
                Err(error) => {
                    return Err(broken_json(sources, path, error.line(), error.column(), &error.to_string()));
                }
            };
            let workspaces = &manifest["workspaces"];
            let globs = workspaces.get("packages").unwrap_or(workspaces).as_array().into_iter().flatten();
            member_globs.extend(globs.filter_map(Value::as_str).map(|glob| (folder, glob.to_owned())));
            if folder.is_empty() {
                all[0] = Package::new(folder, path, text, &manifest);
            } else if manifest["name"].is_string() {
                all.push(Package::new(folder, path, text, &manifest));
            }
        }
        let by_folder = all.iter().enumerate().map(|(at, package)| (package.folder.clone(), at)).collect();
        let linked = link(&all, &member_globs);
        for at in 0..all.len() {
            let folders = all[at].dependencies.iter().filter_map(|(name, (range, _))| {
                let folder = match range.split_once(':')? {
                    ("workspace", alias) if !alias.starts_with('.') => {
                        all[*linked.get(alias.rsplit_once('@')?.0)?].folder.clone()
                    }
                    ("workspace" | "file" | "link" | "portal", path) => {
                        sources.relative(join(&all[at].folder, path))
                    }
                    _ => return None,
                };
                holds_script.contains(folder.as_str()).then(|| (name.clone(), folder))
            });
            all[at].located = folders.collect();
        }
        Ok(Self { linked, all, by_folder })
    }

    /// The index of the workspace's package that a dependency of `package` names.
    pub fn member(&self, package: &Package, name: &str) -> Option<usize> {
        package.located.get(name).map_or(self.linked.get(name), |folder| self.by_folder.get(folder)).copied()
    }

    /// The folder in which a manifest above `importer` locates a dependency.
    pub fn located(&self, importer: &str, name: &str) -> Option<&str> {
        let mut above =
            folders_above(importer).filter_map(|folder| Some(&self.all[*self.by_folder.get(folder)?]));
        above.find(|package| package.dependencies.contains_key(name))?.located.get(name).map(String::as_str)
    }

    /// Whether a `package.json` above a file asks for a package, or for its types.
    pub fn declares(&self, path: &str, name: &str) -> bool {
        let types = format!("@types/{}", name.trim_start_matches('@').replace('/', "__"));
        let mut above = folders_above(path).filter_map(|folder| self.by_folder.get(folder));
        above.any(|&at| [name, &types].iter().any(|name| self.all[at].dependencies.contains_key(*name)))
    }

    /// The index of the package that holds a file.
    pub fn of(&self, path: &str) -> usize {
        folders_above(path).find_map(|folder| self.by_folder.get(folder).copied()).unwrap_or(0)
    }
}

impl Package {
    fn new(folder: &str, path: &str, text: &str, manifest: &Value) -> Self {
        let name = manifest["name"].as_str().unwrap_or(UNNAMED).to_owned();
        let entries = |key: &str| manifest[key].as_object().into_iter().flatten();
        let mut dependencies = BTreeMap::new();
        for key in ["devDependencies", "peerDependencies", "optionalDependencies", "dependencies"] {
            let range =
                |range: &Value| (range.as_str().unwrap_or_default().to_owned(), key == "devDependencies");
            dependencies.extend(entries(key).map(|(name, value)| (name.clone(), range(value))));
        }
        let only_command =
            manifest["bin"].as_str().map(|path| (name.rsplit('/').next().unwrap_or(&name), path));
        let commands = entries("bin").filter_map(|(name, path)| Some((name.as_str(), path.as_str()?)));
        let commands = commands.chain(only_command).map(|(name, path)| (name.to_owned(), join(folder, path)));
        let offset =
            text.find("\"name\"").and_then(|key| Some(key + text[key..].find(&format!("\"{name}\""))? + 1));
        Self {
            version: manifest["version"].as_str().unwrap_or_default().to_owned(),
            folder: folder.to_owned(),
            manifest: Some((path.to_owned(), Lines::new(text).pos(offset.unwrap_or(0)))),
            is_published: manifest["private"] != true && manifest["name"].is_string(),
            dependencies,
            located: BTreeMap::new(),
            source: manifest["source"].as_str().map(|path| join(folder, path)),
            entries: entries_of(&name, &manifest["exports"]),
            commands: commands.collect(),
            name,
        }
    }
}

/// The package that a bare specifier names: `@a/b` for `@a/b/c`.
pub(crate) fn package_name(specifier: &str) -> &str {
    let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    slash.map_or(specifier, |(at, _)| &specifier[..at])
}

/// The folders that hold a path, from the nearest to the root, which is `""`.
pub(super) fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at]).chain([""])
}

pub(super) fn join(folder: &str, path: &str) -> String {
    let path = path.trim_start_matches("./");
    if folder.is_empty() || path.is_empty() { [folder, path].concat() } else { format!("{folder}/{path}") }
}

pub(super) fn broken_json(sources: &Sources, path: &str, line: usize, col: usize, message: &str) -> Error {
    let mut place = Place::new(path, line.max(1), col.max(1));
    place.quote(&String::from_utf8_lossy(&sources.read(path).unwrap_or_default()));
    let cause = message.split(" at line ").next().unwrap_or(message);
    let hint = "correct the file, or add its folder to `exclude` in .cfdb/config.toml";
    Error::new(ErrorKind::Workspace, cause).at(place).with_hint(hint)
}

/// A package's name, and each subpath that it exports, with no script yet.
fn entries_of(name: &str, exports: &Value) -> Vec<(String, String)> {
    let subpaths = exports.as_object().into_iter().flatten().filter_map(|(key, _)| key.strip_prefix("./"));
    let subpaths =
        subpaths.filter(|subpath| !subpath.contains('*')).map(|subpath| format!("{name}/{subpath}"));
    subpaths.chain([name.to_owned()]).map(|specifier| (specifier, String::new())).collect()
}

/// A name reaches a package of the workspace if that is a declared member, or if no one asks a
/// registry for the name.
fn link(all: &[Package], member_globs: &[(&str, String)]) -> BTreeMap<String, usize> {
    let matchers = member_globs.iter().filter_map(|(folder, glob)| {
        let pattern = join(folder, glob.trim_start_matches('!').trim_end_matches('/'));
        let matcher = GlobBuilder::new(&pattern).literal_separator(true).build().ok()?.compile_matcher();
        Some((matcher, !glob.starts_with('!')))
    });
    let matchers: Vec<_> = matchers.collect();
    let is_member = |package: &Package| {
        matchers.iter().rev().find(|(glob, _)| glob.is_match(&package.folder)).is_some_and(|(_, adds)| *adds)
    };
    let is_local =
        |range: &str| ["workspace:", "file:", "link:", "portal:"].iter().any(|kind| range.starts_with(kind));
    let ranges = || all.iter().flat_map(|package| &package.dependencies);
    let names = |local: bool| -> BTreeSet<&String> {
        ranges().filter(|(_, (range, _))| is_local(range) == local).map(|(name, _)| name).collect()
    };
    let (local, remote) = (names(true), names(false));
    let mut linked = BTreeMap::new();
    for (at, package) in all.iter().enumerate().filter(|(_, package)| package.name != UNNAMED) {
        if is_member(package) {
            linked.insert(package.name.clone(), at);
        } else if local.contains(&package.name) || !remote.contains(&package.name) {
            linked.entry(package.name.clone()).or_insert(at);
        }
    }
    linked
}

/// The globs under `packages:` in `pnpm-workspace.yaml`, as a block list or a flow list.
fn pnpm_members(text: &str) -> impl Iterator<Item = &str> {
    let mut lines = text.lines().map(|line| line.split(" #").next().unwrap_or(line));
    let first = lines.find_map(|line| line.strip_prefix("packages:"));
    let rest = lines.take_while(|line| !line.starts_with(char::is_alphabetic));
    let entries = first.into_iter().chain(rest).flat_map(|line| line.split(", "));
    let globs = entries.map(|entry| entry.trim_matches([' ', '\t', '-', '"', '\'', '[', ']', ',']));
    globs.filter(|glob| !glob.is_empty() && !glob.starts_with('#'))
}
