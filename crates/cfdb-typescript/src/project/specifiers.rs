//! What a specifier would name, though no script may be written with it.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{Result, Sources};

use super::{Packages, Resolver};
use crate::syntax::Dialect;

/// Each folder may have its own tsconfig or manifest, so the specifier is tried from one script of each.
pub(crate) fn scripts_of_alias(sources: &Sources, specifier: &str) -> Result<BTreeSet<String>> {
    let found: Vec<&str> =
        sources.found().iter().map(String::as_str).filter(|path| Dialect::of(path).is_some()).collect();
    let packages = Packages::read(sources, &found)?;
    let (resolver, _) = Resolver::new(sources, &packages, &found)?;
    let importers: BTreeMap<&str, &str> =
        found.iter().map(|path| (path.trim_end_matches(|c| c != '/'), *path)).collect();
    let named = importers.into_values().map(|importer| resolver.resolve(importer, specifier, false));
    Ok(named.filter_map(|target| target.script().cloned()).collect())
}
