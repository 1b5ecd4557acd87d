//! The public paths of dependencies, used or not, by which a mistyped qname in a rule is told from
//! the name of something that nobody calls.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::suggest;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PathIndex {
    /// Every name that can root a qname: the workspace's targets, their dependencies, and `std`.
    pub roots: BTreeSet<String>,
    /// The paths under those roots that were asked for.
    pub crates: BTreeMap<String, CratePaths>,
}

/// Everything that can be named from one root, also what it re-exports from other crates.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CratePaths {
    /// By the qname of a module, type or trait: what each name in it stands for. A path is followed
    /// one segment at a time, so that the index stays linear however often things are re-exported.
    pub scopes: BTreeMap<String, Scope>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    /// A name has several entries when it is, say, both a module and a macro.
    pub names: BTreeMap<String, Vec<Entry>>,
    /// It may hold names that cannot be seen, as when a macro generates them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_open: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// The qname that facts use.
    pub qname: String,
    /// An `Item.kind`, `Module` or `Variant`.
    pub kind: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_self: bool,
    /// Parameters, not counting `self`.
    #[serde(default)]
    pub param_count: u32,
}

#[derive(Debug, PartialEq)]
pub enum Lookup<'a> {
    Found(Vec<&'a Entry>),
    /// The path names nothing; `nearest` is a similar one that does.
    Missing {
        nearest: Option<String>,
    },
    /// The index cannot say.
    Unknown,
}

impl CratePaths {
    /// Follows a path whose first segment is this crate's root.
    pub fn lookup(&self, path: &str) -> Lookup<'_> {
        let mut segments = path.split("::");
        let mut parents = vec![segments.next().unwrap_or_default()];
        let mut found = Vec::new();
        while let Some(name) = segments.next() {
            let scopes: Vec<&Scope> = parents.iter().filter_map(|p| self.scopes.get(*p)).collect();
            found = scopes.iter().filter_map(|scope| scope.names.get(name)).flatten().collect();
            if found.is_empty() {
                if scopes.iter().any(|scope| scope.is_open) {
                    return Lookup::Unknown;
                }
                let names = scopes.iter().flat_map(|scope| scope.names.keys().map(String::as_str));
                let rest: String = segments.map(|segment| format!("::{segment}")).collect();
                let nearest =
                    suggest::closest(name, names).map(|near| format!("{}::{near}{rest}", parents[0]));
                return Lookup::Missing { nearest };
            }
            parents = found.iter().map(|entry| entry.qname.as_str()).collect();
        }
        if found.is_empty() { Lookup::Unknown } else { Lookup::Found(found) }
    }
}
