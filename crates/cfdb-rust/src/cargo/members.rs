//! Which packages are the workspace's own code.

use camino::Utf8Path;
use cargo_metadata::{Metadata, Package};
use cfdb_core::Sources;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    Member,
    /// Cargo does not list it, but it lies in the workspace's folder, and no `exclude` sets it apart: it is what
    /// a `[patch]` names, or a path dependency of a package that has no `[workspace]` table.
    Unlisted,
    Dependency,
}

pub(super) struct Members<'a> {
    metadata: &'a Metadata,
    sources: &'a Sources,
    local: Vec<&'a Package>,
    /// The members, and the path dependencies that a `[workspace]` table has left out.
    settled: Vec<&'a Package>,
}

impl<'a> Members<'a> {
    pub fn new(metadata: &'a Metadata, packages: &'a [Package], sources: &'a Sources) -> Self {
        let local = Vec::from_iter(packages.iter().filter(|package| package.source.is_none()));
        let mut settled = local.clone();
        settled.retain(|package| metadata.workspace_members.contains(&package.id));
        let manifest = sources.read(metadata.workspace_root.join("Cargo.toml")).unwrap_or_default();
        let has_table =
            toml::from_slice::<toml::Table>(&manifest).is_ok_and(|it| it.contains_key("workspace"));
        let mut pending = if has_table { settled.clone() } else { Vec::new() };
        while let Some(package) = pending.pop() {
            for folder in package.dependencies.iter().filter_map(|wanted| wanted.path.as_deref()) {
                let named = local.iter().find(|it| it.manifest_path.parent() == Some(folder));
                if let Some(&named) = named.filter(|named| settled.iter().all(|it| it.id != named.id)) {
                    settled.push(named);
                    pending.push(named);
                }
            }
        }
        Self { metadata, sources, local, settled }
    }

    /// A workspace's members count wherever they lie. If the root is only a part of one, those in it count.
    pub fn standing(&self, package: &Package) -> Standing {
        let (metadata, root) = (self.metadata, self.sources.root());
        let is_inside = package.source.is_none() && package.manifest_path.starts_with(root);
        let is_another =
            |other: &&Package| other.manifest_path != package.manifest_path && other.name == package.name;
        if metadata.workspace_members.contains(&package.id)
            && (is_inside || metadata.workspace_root.starts_with(root))
        {
            Standing::Member
        } else if is_inside
            && self.settled.iter().all(|it| it.id != package.id)
            // The workspace's own packages are told apart by their names.
            && !self.local.iter().any(is_another)
        {
            Standing::Unlisted
        } else {
            Standing::Dependency
        }
    }
}

/// Whether a manifest is part of the source, and neither ignored nor excluded in cfdb's settings.
pub(super) fn is_source(manifest: &Utf8Path, sources: &Sources) -> bool {
    sources.found().binary_search(&sources.relative(manifest)).is_ok()
}
