//! Tells a caller that keeps answers when to ask again.

use std::fs;

use cfdb_core::{Id, Result};
use ignore::WalkBuilder;

use crate::Cfdb;
use crate::snapshot::Context;

impl Cfdb {
    /// A text that changes when the working tree's source, its commit, the settings or the rules do.
    /// It hashes files, and extracts nothing.
    pub fn fingerprint(&self) -> Result<String> {
        let parts = self.context.with_members().map(of_project).collect::<Result<Vec<_>>>()?;
        Ok(Id::of(&Vec::from_iter(parts.iter().map(String::as_str))).to_string())
    }
}

fn of_project(context: &Context) -> Result<String> {
    let Context { project, db, .. } = context;
    project.require_source()?;
    let scan = context.scans.scan(&project.root, &db.folder)?;
    let mut id = scan.tree.key.child(&[&scan.status.rev]);

    let settings = project.root.join(".cfdb");
    let dbs = [db.folder.clone(), settings.join("db")];
    let mut walk = WalkBuilder::new(settings);
    for path in project.rules.iter().chain(&project.concepts) {
        walk.add(path);
    }
    walk.standard_filters(false).follow_links(true).sort_by_file_name(Ord::cmp);
    walk.filter_entry(move |entry| dbs.iter().all(|db| entry.path() != db));
    for path in walk.build().flatten().map(ignore::DirEntry::into_path) {
        if path.extension().is_some_and(|extension| extension == "cypher" || extension == "toml") {
            let hash = blake3::hash(&fs::read(&path).unwrap_or_default());
            id = id.child(&[&path.to_string_lossy(), &hash.to_hex()]);
        }
    }
    Ok(id.to_string())
}
