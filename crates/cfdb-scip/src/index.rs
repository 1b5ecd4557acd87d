//! An index's documents, and where in the workspace they are.

use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::{Error, ErrorKind, Result, Sources, Warning};
use percent_encoding::percent_decode_str;

use crate::proto::{self, Message};

pub struct Index {
    /// As the user gave it.
    pub(crate) path: Utf8PathBuf,
    /// Their paths are relative to the workspace, and their languages are as facts spell them.
    pub(crate) documents: Vec<proto::Document>,
    pub(crate) external_symbols: Vec<proto::SymbolInformation>,
    pub(crate) written: Option<SystemTime>,
    /// The documents that lie outside the workspace, which are not read.
    outside: Vec<String>,
}

impl Index {
    /// Reads an index of source below `root`, without the files that are excluded. `language_of` goes by a file's name.
    ///
    /// # Errors
    /// The file is missing, is no index, or is of other source.
    pub fn read(
        path: &Utf8Path,
        root: &Utf8Path,
        language_of: &dyn Fn(&str) -> Option<&'static str>,
        is_excluded: &dyn Fn(&str) -> bool,
    ) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => Error::new(ErrorKind::NotFound, format!("{path} does not exist")),
            _ => Error::io("read", path, error),
        })?;
        let index = proto::Index::decode(&bytes[..]).map_err(|error| damaged(path, &error.to_string()))?;
        let metadata = index.metadata.ok_or_else(|| damaged(path, "it has no metadata"))?;
        if index.documents.is_empty() {
            let message = format!("{path} has no documents");
            return Err(
                Error::new(ErrorKind::Config, message).with_hint("see why its indexer found no source")
            );
        }

        let folder = source_folder(path, root, &metadata.project_root, &index.documents)?;
        let (sources, mut documents, mut outside) = (Sources::new(root, Vec::new()), Vec::new(), Vec::new());
        for mut document in index.documents {
            let file = sources.relative(folder.join(document.relative_path.replace('\\', "/")));
            let leads_out = root.join(&file).canonicalize().is_ok_and(|real| !real.starts_with(root));
            if file.starts_with("../") || leads_out {
                outside.push(document.relative_path);
            } else if !is_excluded(&file) {
                let said = Some(document.language.as_str()).filter(|language| !language.is_empty());
                let language = language_of(&file).or(said).or(Utf8Path::new(&file).extension());
                document.language = language.unwrap_or_default().to_lowercase();
                document.relative_path = file;
                documents.push(document);
            }
        }
        let (path, external_symbols) = (path.to_owned(), index.external_symbols);
        Ok(Self { written: modified(&path), path, documents, external_symbols, outside })
    }

    /// The language of each of its files.
    pub fn languages(&self) -> impl Iterator<Item = &str> {
        self.documents.iter().map(|document| document.language.as_str())
    }

    pub(crate) fn warnings(&self) -> Option<Warning> {
        let (path, count, first) = (&self.path, self.outside.len(), self.outside.first()?);
        let message = format!(
            "{count} of the files in {path} lie outside the workspace and are not read, such as {first}"
        );
        Some(Warning::new("outside_workspace", message))
    }
}

pub(crate) fn damaged(index: &Utf8Path, cause: &str) -> Error {
    Error::new(ErrorKind::Config, format!("{index} is damaged, or is no SCIP index: {cause}"))
        .with_hint("run its indexer again")
}

pub(crate) fn modified(path: &Utf8Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}

/// The folder that the documents' paths start from. An index may have been made on another machine, so
/// this is whichever has most of them: its project's root, its own folder, or an ending of the first below `root`.
fn source_folder(
    index: &Utf8Path,
    root: &Utf8Path,
    project_root: &str,
    documents: &[proto::Document],
) -> Result<Utf8PathBuf> {
    let project = percent_decode_str(project_root.trim_start_matches("file://")).decode_utf8_lossy();
    let endings = project.match_indices('/').map(|(at, _)| root.join(project[at..].trim_start_matches('/')));
    let real = |path: &Utf8Path| path.canonicalize_utf8().ok();
    let folders = [real(Utf8Path::new(&*project)), real(index).map(|index| index.with_file_name(""))];
    // An index of a whole repository serves a workspace inside it.
    let folders = folders.into_iter().flatten().filter(|it| it.starts_with(root) || root.starts_with(it));
    let found = |folder: &Utf8PathBuf| {
        let files = documents.iter().map(|document| folder.join(document.relative_path.replace('\\', "/")));
        files.filter(|file| file.starts_with(root) && file.is_file()).count()
    };
    let counted = folders.chain(endings).chain([root.to_owned()]).map(|folder| (found(&folder), folder));
    let best = counted.filter(|(count, _)| *count > 0).min_by_key(|(count, _)| std::cmp::Reverse(*count));
    best.map(|(_, folder)| folder).ok_or_else(|| {
        let message =
            format!("none of the files in {index}, such as {}, is in {root}", documents[0].relative_path);
        Error::new(ErrorKind::Config, message)
            .with_hint("put the index in the folder that it was made in, or pass --workspace DIR")
    })
}
