//! The paths under which routers are served, when one is mounted in another.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::Id;
use serde::{Deserialize, Serialize};

/// How many paths one route may have, and how deep mounts may nest, which ends a cycle of them.
const MAX_PREFIXES: usize = 16;
/// Ends the walk through routers that are mounted in each other many times over.
const MAX_STEPS: usize = 4096;

/// A router that is served under a prefix of another. Its id is any that tells it from other routers.
#[derive(Debug, Serialize, Deserialize)]
pub struct Mount {
    /// `None` if the router is not known.
    pub parent: Option<Id>,
    pub prefix: String,
    pub child: Id,
    /// What runs before each route of the child, when it is reached this way.
    pub guards: Vec<Id>,
}

/// Each path at which a route of a router is served, sorted.
///
/// ```
/// use cfdb_extract::routes::{Mount, full_paths};
///
/// let users = cfdb_core::Id::of(&["users"]);
/// let mounts = ["/v2", "v1/"]
///     .map(|prefix| Mount { parent: None, prefix: prefix.into(), child: users, guards: Vec::new() });
/// assert_eq!(full_paths(&mounts, Some(users), "/:id"), ["/v1/:id", "/v2/:id"]);
/// ```
pub fn full_paths(mounts: &[Mount], router: Option<Id>, path: &str) -> Vec<String> {
    served(mounts, router, path, &|_| Vec::new()).into_iter().map(|(path, _)| path).collect()
}

/// As [`full_paths`], each with the guards of the mounts and the routers on the way to it. Where
/// two ways give one path, only the guards of both are given.
pub fn served(
    mounts: &[Mount],
    router: Option<Id>,
    path: &str,
    guards_of: &dyn Fn(Id) -> Vec<Id>,
) -> Vec<(String, Vec<Id>)> {
    let mut paths = BTreeMap::<String, BTreeSet<Id>>::new();
    let mut pending = vec![(router, path.to_owned(), BTreeSet::new(), 0)];
    for _ in 0..MAX_STEPS {
        let Some((router, path, mut guards, depth)) = pending.pop().filter(|_| paths.len() < MAX_PREFIXES)
        else {
            break;
        };
        guards.extend(router.into_iter().flat_map(guards_of));
        let mounts = mounts.iter().filter(|mount| Some(mount.child) == router && depth < MAX_PREFIXES);
        let before = pending.len();
        pending.extend(mounts.map(|mount| {
            let guards = guards.iter().chain(&mount.guards).copied().collect();
            (mount.parent, format!("{}/{path}", mount.prefix), guards, depth + 1)
        }));
        if pending.len() == before {
            let common = paths.entry(url(path.split('/'))).or_insert_with(|| guards.clone());
            common.retain(|guard| guards.contains(guard));
        }
    }
    paths.into_iter().map(|(path, guards)| (path, Vec::from_iter(guards))).collect()
}

/// A rooted path of the segments that are not empty.
pub fn url<'a>(segments: impl Iterator<Item = &'a str>) -> String {
    format!("/{}", segments.filter(|segment| !segment.is_empty()).collect::<Vec<_>>().join("/"))
}
