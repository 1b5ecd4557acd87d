//! Turns a Cargo workspace into facts, without building it.

mod cache;
#[expect(dead_code)]
mod cargo;

use cfdb_core::extract::{Extraction, Request};
use cfdb_core::{Id, Label, Node, Result};

/// Extracts the Cargo workspace whose manifest is at the root of the request's sources.
pub fn extract(request: &Request<'_>) -> Result<Extraction> {
    extract_at(request, &[String::new()])
}

/// Extracts the Cargo workspaces whose manifests are in these folders, given relative to the root.
pub fn extract_at(request: &Request<'_>, manifest_dirs: &[String]) -> Result<Extraction> {
    let workspace = cargo::Workspace::load(request, manifest_dirs)?;
    let mut extraction =
        Extraction { lacks_dependencies: workspace.lacks_dependencies(), ..Extraction::default() };
    for package in workspace.packages.iter().filter(|package| package.is_member) {
        let node = Node::new(Label::CRATE, Id::of(&["rust", "crate", &package.name]));
        extraction
            .facts
            .add(node.with("name", &package.name).with("version", &package.version).with("language", "rust"));
    }
    extraction.warnings = workspace.warnings;
    Ok(extraction)
}
