//! All the names that a standard defines in one package.

use std::collections::BTreeSet;

use super::canonical_qname;
use super::index::{self, Lookup};

/// The qnames of what the global object or a module of Node holds, down to the members of its classes and
/// objects. There are none for any other package.
///
/// ```
/// assert!(cfdb_typescript::standard_qnames("fs").contains(&"fs:promises.readFile".to_owned()));
/// assert!(cfdb_typescript::standard_qnames("react").is_empty());
/// ```
pub fn standard_qnames(package: &str) -> Vec<String> {
    let members = |path: &str| match index::look_up(package, path) {
        Lookup::Known(known) => Vec::from_iter(known.inner.into_iter().flat_map(|scope| scope.names())),
        _ => Vec::new(),
    };
    let mut qnames = BTreeSet::new();
    for (outer, _) in members("") {
        let inner = members(outer).into_iter().filter(|(name, _)| *name != "*");
        let paths = inner.map(|(name, _)| format!("{outer}.{name}")).chain([outer.to_owned()]);
        qnames.extend(paths.map(|path| format!("{package}:{path}")));
    }
    Vec::from_iter(BTreeSet::from_iter(qnames.iter().map(|qname| canonical_qname(qname))))
}
