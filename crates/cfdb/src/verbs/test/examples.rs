//! A folder of examples, made into a workspace unless it is one.

use std::collections::BTreeMap;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::{Error, Place, Result};
use tempfile::TempDir;

use crate::Cfdb;
use crate::report::{Diagnostic, Severity};
use crate::snapshot::{Target, Wants};
use crate::workspace::folders;
use crate::workspace::{languages, root};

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
        let scaffolds: Vec<_> = languages::all().filter_map(|language| language.scaffold(&files)).collect();
        let is_workspace = scaffolds.is_empty() && root::root_markers().any(|name| files.contains_key(name));
        let (mut root, mut origins) = (folder.to_owned(), BTreeMap::new());
        if !is_workspace {
            root = scratch.join("examples");
            origins.extend(scaffolds.iter().flat_map(|scaffold| scaffold.origins.clone()));
            for (name, text) in files.iter().chain(scaffolds.iter().flat_map(|scaffold| &scaffold.files)) {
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

    /// Whether a download or a program that reading them needs is unavailable.
    pub fn lacks_dependencies(&self) -> Result<bool> {
        self.cfdb.context.with_snapshot(Target::WorkingTree, |snapshot| {
            snapshot.ensure(&Wants::layers([]))?;
            Ok(snapshot.manifest.lacks_dependencies)
        })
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

fn read_all(folder: &Utf8Path) -> Result<BTreeMap<String, String>> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).filter_entry(|entry| {
        let outputs = languages::specs().flat_map(|spec| spec.output_folders).map(|(name, _)| name);
        ![".git", ".cfdb/db"].iter().chain(outputs).any(|name| entry.path().ends_with(name))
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
