//! Reads through [`Sources`] all that cargo's answer depends on, so that a change to it is noticed.

use camino::Utf8Path;
use cfdb_core::{Error, ErrorKind, Inputs, Result, Sources};

use super::Package;

pub(super) struct Watcher<'a> {
    sources: &'a Sources,
    keys: Vec<String>,
}

/// The targets' folders of every manifest that was found, as they are now. Which of them are members
/// is known only after cargo has run.
pub(super) fn targets_now(sources: &Sources) -> Inputs {
    let disk = Sources::new(sources.root(), Vec::new());
    let mut watcher = Watcher::new(&disk);
    let manifests = sources.found().iter().map(Utf8Path::new).filter(|path| path.ends_with("Cargo.toml"));
    manifests.filter_map(Utf8Path::parent).for_each(|folder| watcher.targets(folder));
    disk.inputs()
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
        if package.is_member {
            self.targets(folder);
        } else {
            self.folder(&folder.join("src"));
        }
    }

    /// The manifests that were looked for in vain, or that cargo could not use.
    pub fn absent_manifests(&mut self) {
        self.keys.extend(self.sources.inputs().into_keys().filter(|key| key.ends_with("Cargo.toml")));
    }

    /// What has been read; `None` if cargo, which reads the disk by itself, may have found other targets.
    ///
    /// # Errors
    /// If it may have read other files. The verb then starts again.
    pub fn finish(self, earlier: &Inputs) -> Result<Option<Inputs>> {
        let all = self.sources.inputs();
        let inputs: Inputs =
            self.keys.into_iter().filter_map(|key| Some((key.clone(), all.get(&key)?.clone()))).collect();
        let disk = Sources::new(self.sources.root(), Vec::new());
        if let Some((file, _)) =
            inputs.iter().find(|(key, hash)| !key.ends_with('/') && disk.hash(key) != **hash)
        {
            return Err(Error::new(
                ErrorKind::Snapshot,
                format!("{file} changed while cargo was reading it"),
            )
            .with_hint("run the command again"));
        }
        Ok((disk.matches(earlier) && disk.matches(&inputs)).then_some(inputs))
    }

    /// Where cargo finds the targets that a manifest does not list.
    fn targets(&mut self, folder: &Utf8Path) {
        self.folder(&folder.join("src"));
        self.file(&folder.join("build.rs"));
        for targets in ["src/bin", "tests", "examples", "benches"].map(|name| folder.join(name)) {
            for name in self.folder(&targets).iter().filter(|name| !name.contains('.')) {
                self.folder(&targets.join(name));
            }
        }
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

    pub fn file(&mut self, path: &Utf8Path) -> String {
        self.keys.push(self.sources.relative(path));
        String::from_utf8_lossy(&self.sources.read(path).unwrap_or_default()).into_owned()
    }

    fn folder(&mut self, path: &Utf8Path) -> Vec<String> {
        self.keys.push(format!("{}/", self.sources.relative(path)));
        self.sources.list(path)
    }
}
