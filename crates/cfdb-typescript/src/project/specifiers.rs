//! What a specifier would name, though no script may be written with it.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{Result, Sources};
use cfdb_extract::cache::Cache;

use super::{Packages, Resolver, read_tool_settings};
use crate::component::Framework;
use crate::syntax::Dialect;

/// Each folder may have its own tsconfig or manifest, so the specifier is tried from one script of each.
pub(crate) fn scripts_of_alias(sources: &Sources, specifier: &str) -> Result<BTreeSet<String>> {
    let is_script = |path: &&str| Dialect::of(path).is_some() || Framework::of(path).is_some();
    let found: Vec<&str> = sources.found().iter().map(String::as_str).filter(is_script).collect();
    let packages = Packages::read(sources, &found)?;
    let (mut resolver, _) = Resolver::new(sources, &packages, &found)?;
    read_tool_settings(&mut resolver, &Cache::new(None, "", ""));
    let importers: BTreeMap<&str, &str> =
        found.iter().map(|path| (path.trim_end_matches(|c| c != '/'), *path)).collect();
    let named = importers.into_values().map(|importer| resolver.resolve(importer, specifier, false));
    Ok(named.filter_map(|target| target.script().cloned()).collect())
}
