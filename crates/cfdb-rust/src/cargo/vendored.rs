//! Dependencies whose source lies in the workspace's folder: what a `[patch]` names, and the path dependencies of
//! a package that has no `[workspace]` table.
//!
//! Cargo lists none as a member. Each stays a dependency for the code that uses it. So that its bodies are read too,
//! it gets a second package, which is a member and on which nothing depends.

use cargo_metadata::Metadata;
use cfdb_core::Sources;

use super::{Dependency, Package};

/// Follows the path of the manifest in the key of a second package.
pub(super) const KEY_SUFFIX: &str = " vendored";

/// `packages` are those of the metadata, in its order.
pub(super) fn second_packages(metadata: &Metadata, packages: &[Package], sources: &Sources) -> Vec<Package> {
    let settled = settled(metadata, sources);
    let is_vendored = |described: &cargo_metadata::Package| {
        described.source.is_none()
            && described.manifest_path.starts_with(sources.root())
            && settled.iter().all(|it| it.id != described.id)
    };
    let second = |(described, first): (&cargo_metadata::Package, &Package)| {
        // Cargo resolves only what the members need of it, but the graph may have the rest for other reasons.
        let is_resolved = |wanted: &Dependency| {
            first
                .dependencies
                .iter()
                .any(|it| (it.manifest_key(), it.role) == (wanted.manifest_key(), wanted.role))
        };
        let namesakes = described.dependencies.iter().filter_map(|wanted| {
            let fits =
                |it: &cargo_metadata::Package| *it.name == wanted.name && wanted.req.matches(&it.version);
            Some(Dependency::new(wanted, Ok(metadata.packages.iter().position(fits)?)))
        });
        let others = namesakes.filter(|it| !is_resolved(it));
        Package {
            key: format!("{}{KEY_SUFFIX}", first.key),
            is_vendored: true,
            // Its users are not linked to it, so to this package they are outside.
            is_published: true,
            dependencies: first.dependencies.iter().cloned().chain(others).collect(),
            ..Package::new(described, true)
        }
    };
    metadata.packages.iter().zip(packages).filter(|(it, _)| is_vendored(it)).map(second).collect()
}

/// Empties the second packages that are not to be read.
pub(super) fn leave_out_unread(packages: &mut [Package], sources: &Sources) {
    for at in 0..packages.len() {
        if packages[at].is_vendored && !is_read(&packages[at], packages, sources) {
            packages[at].is_member = false;
            packages[at].targets.clear();
        }
    }
}

/// Whether a second package is neither ignored nor excluded, and its name is free. Members go by their names.
pub(super) fn is_read(second: &Package, all: &[Package], sources: &Sources) -> bool {
    let is_rival =
        |it: &Package| it.name == second.name && it.key != second.key && (it.is_member || it.is_vendored);
    sources.found().binary_search(&sources.relative(&second.manifest)).is_ok() && !all.iter().any(is_rival)
}

/// The members, and the path dependencies that a `[workspace]` table has set apart on purpose.
fn settled<'a>(metadata: &'a Metadata, sources: &Sources) -> Vec<&'a cargo_metadata::Package> {
    let mut settled = metadata.workspace_packages();
    let manifest = sources.read(metadata.workspace_root.join("Cargo.toml")).unwrap_or_default();
    let has_table = toml::from_slice::<toml::Table>(&manifest).is_ok_and(|it| it.contains_key("workspace"));
    let mut pending = if has_table { settled.clone() } else { Vec::new() };
    while let Some(package) = pending.pop() {
        for folder in package.dependencies.iter().filter_map(|wanted| wanted.path.as_deref()) {
            let named = metadata.packages.iter().find(|it| it.manifest_path.parent() == Some(folder));
            if let Some(named) = named.filter(|named| settled.iter().all(|it| it.id != named.id)) {
                settled.push(named);
                pending.push(named);
            }
        }
    }
    settled
}
