//! The working tree, with SCIP indexes in place of the extractors of their languages.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use cfdb_core::{Layer, Result};
use cfdb_scip::{Index, Workspace};

use super::{Context, Wants, extraction};
use crate::db::{Manifest, WriteLock};
use crate::workspace::config::Config;
use crate::workspace::tree::Tree;
use crate::workspace::{git, languages};

/// A manifest with every extractor layer. If the indexes stand `alone`, no extractor runs.
pub(crate) fn extract(
    context: &Context,
    paths: &[Utf8PathBuf],
    alone: bool,
) -> Result<(Manifest, WriteLock)> {
    context.progress("reading the index");
    let root = context.workspace();
    let mut config = Config::read(root)?;
    let read = |path: &Utf8PathBuf| {
        Index::read(&context.admit_file(path, "scip")?, root, &languages::of_file, &|file| {
            config.excludes(file)
        })
    };
    let indexes: Vec<Index> = paths.iter().map(read).collect::<Result<_>>()?;
    let indexed = BTreeSet::from_iter(indexes.iter().flat_map(Index::languages).map(languages::family));
    let families = languages::specs().map(|spec| spec.family());
    config.left_out = families.filter(|family| alone || indexed.contains(family)).collect();

    let tree = Tree::scan_with(root, &context.db.folder, config)?;
    let kin =
        tree.other_languages.iter().filter(|(language, _)| indexed.contains(languages::family(language)));
    let files =
        kin.flat_map(|(language, files)| files.iter().map(move |file| (file.clone(), language.as_str())));
    let workspace =
        Workspace { sources: &tree.sources, languages: languages::ALL, files: &Vec::from_iter(files) };
    let given = cfdb_scip::extract(&indexes, &workspace)?;

    let (lock, wants) = (context.db.lock()?, Wants { layers: Layer::FROM_SOURCE.into(), roots: None });
    let mut manifest = extraction::run_with(context, &lock, &tree, &wants, given)?;
    // The same commit gives other facts without the indexes.
    (manifest.rev, manifest.dirty) = (git::Status::of(root).rev, true);
    Ok((manifest, lock))
}
