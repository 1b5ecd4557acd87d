//! A folder of examples, made into a workspace.
//!
//! With a manifest, it is one already. Without, `lib.rs` roots a package `example`; or each
//! `NAME.rs` is a package, which `NAME.toml` may add to the manifest of, and each `deps/NAME.rs`
//! stands in for a dependency of them all.

use std::collections::BTreeMap;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::{Error, Place, Result};
use tempfile::TempDir;

use crate::Cfdb;
use crate::report::{Diagnostic, Severity};
use crate::snapshot::{Target, Wants};
use crate::workspace::folders;

pub(super) struct Examples {
    pub cfdb: Cfdb,
    /// The folder, as messages name it.
    shown: Utf8PathBuf,
    /// The text of each example file, by its path in the folder.
    files: BTreeMap<String, String>,
    /// The example file behind each path of the workspace that is not its own.
    origins: BTreeMap<String, String>,
    _scratch: TempDir,
}

pub(super) struct Mark {
    pub place: Place,
    pub must_match: bool,
}

impl Examples {
    pub fn open(host: &Cfdb, folder: &Utf8Path) -> Result<Self> {
        let (guard, scratch) = folders::temporary_folder()?;
        let files = read_all(folder)?;
        // In place, cargo would take a package for a member of whatever workspace lies around it.
        let is_workspace = match files.get("Cargo.toml") {
            Some(manifest) => manifest.contains("[workspace"),
            None => files.contains_key("package.json") || files.contains_key("tsconfig.json"),
        };
        let (mut root, mut origins) = (folder.to_owned(), BTreeMap::new());
        if !is_workspace || (!files.contains_key("Cargo.toml") && files.keys().any(|name| is_package(name))) {
            root = scratch.join("examples");
            let (layout, moved) = lay_out(&files);
            origins = moved;
            for (name, text) in layout {
                let path = root.join(name);
                let written =
                    fs::create_dir_all(path.parent().unwrap_or(&root)).and_then(|()| fs::write(&path, text));
                written.map_err(|error| Error::io("write", &path, error))?;
            }
        }
        let mut options = crate::workspace::Options { projects: Vec::new(), ..host.context.options.clone() };
        (options.workspace, options.db, options.project, options.progress) =
            (Some(root), Some(scratch.join("db")), None, None);
        let shown = folder.strip_prefix(host.workspace()).unwrap_or(folder).to_owned();
        Ok(Self { cfdb: Cfdb::open(options)?, shown, files, origins, _scratch: guard })
    }

    /// The lines marked `cfdb:match` or `cfdb:no-match`, either plainly or with this id in parentheses.
    pub fn marks(&self, id: &str) -> Vec<Mark> {
        let mut marks = Vec::new();
        for (name, text) in &self.files {
            for (number, line) in (1..).zip(text.lines()) {
                for (word, must_match) in [("cfdb:match", true), ("cfdb:no-match", false)] {
                    let is_ours = |after: &str| {
                        let ids = after.strip_prefix('(').and_then(|rest| rest.split_once(')'));
                        ids.is_none_or(|(ids, _)| ids.split(',').any(|named| named.trim() == id))
                    };
                    if line.split(word).skip(1).any(is_ours) {
                        let place =
                            Place { text: line.to_owned(), ..Place::new(self.shown.join(name), number, 0) };
                        marks.push(Mark { place, must_match });
                    }
                }
            }
        }
        marks
    }

    /// A place in the workspace, as one in the examples' own files.
    pub fn original(&self, mut place: Place) -> Place {
        let name = self.origins.get(&place.file).unwrap_or(&place.file);
        if let Some(text) = self.files.get(name) {
            place.file = self.shown.join(name).into_string();
            place.quote(text);
        }
        place
    }

    pub fn blocking_gaps(&self) -> Result<Vec<Diagnostic>> {
        self.cfdb.context.with_snapshot(Target::WorkingTree, |snapshot| {
            snapshot.ensure(&Wants::layers([]))?;
            let gaps = snapshot.manifest.gaps.iter().filter(|gap| gap.is_blocking);
            Ok(gaps
                .map(|gap| {
                    Diagnostic::new(Severity::Warning, &gap.kind, &gap.message)
                        .at(self.original(gap.place.clone()))
                })
                .collect())
        })
    }
}

fn is_package(name: &str) -> bool {
    name.ends_with(".rs") && !name.contains('/')
}

/// The workspace's files, and the example file behind each that has moved.
fn lay_out(files: &BTreeMap<String, String>) -> (BTreeMap<String, String>, BTreeMap<String, String>) {
    let (mut layout, mut origins) = (files.clone(), BTreeMap::new());
    if files.contains_key("Cargo.toml") || !files.keys().any(|name| is_package(name)) {
        return (layout, origins);
    }
    let stem = |name: &str| Utf8Path::new(name).file_stem().unwrap_or_default().to_owned();
    let stand_ins: Vec<&String> =
        files.keys().filter(|name| name.strip_prefix("deps/").is_some_and(is_package)).collect();
    let mut packages: Vec<&String> = files.keys().filter(|name| is_package(name)).collect();
    if files.contains_key("lib.rs") {
        packages.retain(|name| *name == "lib.rs");
    }
    let mut members = Vec::new();
    for source in packages.iter().chain(&stand_ins) {
        let is_member = packages.contains(source);
        let name = if *source == "lib.rs" { "example".to_owned() } else { stem(source) };
        let folder = format!("{}/{name}", if is_member { "packages" } else { "stand-ins" });
        // The example's own lines come first, so that their numbers hold.
        let own = format!("{}.toml", source.trim_end_matches(".rs"));
        let mut manifest = files.get(&own).cloned().unwrap_or_default();
        if !manifest.contains("[package]") {
            manifest += &format!("\n[package]\nname = {name:?}\nversion = \"0.0.0\"\nedition = \"2024\"\n");
        }
        manifest += &format!("\n[lib]\npath = \"../../{source}\"\n");
        for stand_in in stand_ins.iter().filter(|_| is_member).map(|name| stem(name)) {
            manifest += &format!("\n[dependencies.{stand_in}]\npath = \"../../stand-ins/{stand_in}\"\n");
        }
        layout.insert(format!("{folder}/Cargo.toml"), manifest);
        origins.insert(format!("{folder}/Cargo.toml"), own);
        members.extend(is_member.then_some(folder));
    }
    layout.insert(
        "Cargo.toml".to_owned(),
        format!("[workspace]\nresolver = \"3\"\nmembers = {members:?}\nexclude = [\"stand-ins\"]\n"),
    );
    (layout, origins)
}

fn read_all(folder: &Utf8Path) -> Result<BTreeMap<String, String>> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).filter_entry(|entry| {
        ![".git", "target", "node_modules", ".cfdb/db"].iter().any(|name| entry.path().ends_with(name))
    });
    let mut files = BTreeMap::new();
    for entry in walk.build() {
        let path = entry.map_err(|error| Error::io("read", folder, error))?.into_path();
        if path.is_file() {
            let bytes = fs::read(&path).map_err(|error| Error::io("read", path.display(), error))?;
            let name = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().into_owned();
            files.insert(name, String::from_utf8_lossy(&bytes).into_owned());
        }
    }
    Ok(files)
}
