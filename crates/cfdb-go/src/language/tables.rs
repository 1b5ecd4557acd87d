//! The tables that GORM reads and writes. That takes types, so the files that may hold a query are bound again.

use std::collections::BTreeSet;

use cfdb_core::language::{Code, Database};
use cfdb_extract::cache::Cache;
use rayon::prelude::*;

use crate::frameworks::Tables;
use crate::project::{Reads, Workspace, folder_of, joined};
use crate::{MAX_THREADS, STACK_BYTES, bind};

/// How the methods start that end a chain of calls.
const ENDS: [&str; 13] = [
    "Find",
    "First",
    "Last",
    "Take",
    "Scan",
    "Row",
    "Pluck",
    "Count",
    "Create",
    "Save",
    "Delete",
    "Update",
    "AutoMigrate",
];

pub(super) fn of(code: &Code<'_>) -> Database {
    if !code.files.iter().any(|file| file.text.contains("\"gorm.io/")) {
        return Database::default();
    }
    let above = |path| {
        std::iter::successors(Some(folder_of(path)), |folder| (!folder.is_empty()).then(|| folder_of(folder)))
    };
    let folders = BTreeSet::from_iter(code.files.iter().flat_map(|file| above(file.path)));
    let manifests = folders
        .into_iter()
        .map(|folder| joined(folder, "go.mod"))
        .filter(|path| code.sources.read(path).is_ok());
    let paths = Vec::from_iter(code.files.iter().map(|file| file.path.to_owned()).chain(manifests));
    let found = cfdb_extract::on_large_stacks(MAX_THREADS, STACK_BYTES, || {
        let workspace = Workspace::read(code.sources, &paths, &Cache::new(None, "", ""));
        let has_query = |bytes: &[u8]| {
            let text = String::from_utf8_lossy(bytes);
            text.split('.').any(|after| ENDS.iter().any(|end| after.trim_start().starts_with(end)))
        };
        let files = Vec::from_iter(
            workspace.file_ids().filter(|file| has_query(&workspace.files[file.index()].bytes)),
        );
        let tables_in = |file| bind::bind(&workspace, &Reads::new(0), file, &BTreeSet::new(), true).1.tables;
        files.into_par_iter().map(tables_in).collect::<Vec<Tables>>()
    });
    let is_singular = code.files.iter().any(|file| {
        file.text
            .split("SingularTable")
            .skip(1)
            .any(|after| after.trim_start_matches([':', ' ', '\t']).starts_with("true"))
    });
    let has_prefix = code.files.iter().any(|file| file.text.contains("TablePrefix"));
    let mut database = Database::default();
    for Tables { models, accesses, .. } in found.into_iter().flatten() {
        let tables = models
            .into_iter()
            .map(|((table, is_derived), columns)| (Tables::name(&table, is_derived, is_singular), columns));
        database.tables.extend(tables);
        for (mut access, is_derived) in accesses {
            access.table = Tables::name(&access.table, is_derived, is_singular);
            access.is_guess |= is_derived && has_prefix;
            database.accesses.push(access);
        }
    }
    database
}
