//! Reads through [`Sources`] all that cargo's answer depends on, so that a change to it is noticed.

use camino::Utf8Path;
use cfdb_core::{Inputs, Sources};

use super::Package;

pub(super) struct Watcher<'a> {
    sources: &'a Sources,
    keys: Vec<String>,
}

impl<'a> Watcher<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, keys: Vec::new() }
    }

    pub fn workspace(&mut self, folder: &Utf8Path) {
        for name in [".cargo/config.toml", ".cargo/config"] {
            self.file(&folder.join(name));
        }
        let root = self.enclosing_workspace(folder);
        let (root, manifest) = root.unwrap_or((folder, toml::Table::new()));
        self.file(&root.join("Cargo.lock"));
        let members = manifest.get("workspace").and_then(|table| table.get("members")?.as_array());
        for pattern in members.into_iter().flatten().filter_map(toml::Value::as_str) {
            let mut folders = vec![root.to_owned()];
            for part in pattern.split('/') {
                let is_glob = part.contains(['*', '?', '[']);
                let mut matches = Vec::new();
                for folder in folders {
                    let names = if is_glob { self.folder(&folder) } else { vec![part.to_owned()] };
                    matches.extend(names.iter().map(|name| folder.join(name)));
                }
                folders = matches;
            }
            for member in folders {
                self.file(&member.join("Cargo.toml"));
            }
        }
    }

    pub fn package(&mut self, package: &Package) {
        let folder = package.folder();
        self.enclosing_workspace(folder);
        self.folder(&folder.join("src"));
        if !package.is_member {
            return;
        }
        self.file(&folder.join("build.rs"));
        for targets in ["src/bin", "tests", "examples", "benches"].map(|name| folder.join(name)) {
            for name in self.folder(&targets).iter().filter(|name| !name.contains('.')) {
                self.folder(&targets.join(name));
            }
        }
    }

    pub fn finish(self) -> Inputs {
        let all = self.sources.inputs();
        self.keys.into_iter().filter_map(|key| Some((key.clone(), all.get(&key)?.clone()))).collect()
    }

    /// The nearest folder whose manifest has a `[workspace]` table, from which packages inherit.
    fn enclosing_workspace<'p>(&mut self, folder: &'p Utf8Path) -> Option<(&'p Utf8Path, toml::Table)> {
        let root = self.sources.root();
        folder.ancestors().find_map(|folder| {
            let manifest = folder.join("Cargo.toml");
            // Recording what is absent above the root would make the inputs depend on its depth.
            if !folder.starts_with(root) && !manifest.exists() {
                return None;
            }
            let text = self.file(&manifest);
            let table: toml::Table = text.contains("[workspace").then(|| text.parse().ok())??;
            table.contains_key("workspace").then_some((folder, table))
        })
    }

    fn file(&mut self, path: &Utf8Path) -> String {
        self.keys.push(self.sources.relative(path));
        String::from_utf8_lossy(&self.sources.read(path).unwrap_or_default()).into_owned()
    }

    fn folder(&mut self, path: &Utf8Path) -> Vec<String> {
        self.keys.push(format!("{}/", self.sources.relative(path)));
        self.sources.list(path)
    }
}
