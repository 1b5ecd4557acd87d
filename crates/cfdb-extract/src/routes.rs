//! The paths under which routers are served, when one is mounted in another.

use cfdb_core::Id;
use serde::{Deserialize, Serialize};

/// How many paths one route may have, and how deep mounts may nest, which ends a cycle of them.
const MAX_PREFIXES: usize = 16;

/// A router that is served under a prefix of another. Its id is any that tells it from other routers.
#[derive(Debug, Serialize, Deserialize)]
pub struct Mount {
    /// `None` if the router is not known.
    pub parent: Option<Id>,
    pub prefix: String,
    pub child: Id,
}

/// Each path at which a route of a router is served, sorted.
///
/// ```
/// use cfdb_extract::routes::{Mount, full_paths};
///
/// let users = cfdb_core::Id::of(&["users"]);
/// let mounts = ["/v2", "v1/"].map(|prefix| Mount { parent: None, prefix: prefix.into(), child: users });
/// assert_eq!(full_paths(&mounts, Some(users), "/:id"), ["/v1/:id", "/v2/:id"]);
/// ```
pub fn full_paths(mounts: &[Mount], router: Option<Id>, path: &str) -> Vec<String> {
    let (mut paths, mut pending) = (Vec::new(), vec![(router, path.to_owned(), 0)]);
    while let Some((router, path, depth)) = pending.pop().filter(|_| paths.len() < MAX_PREFIXES) {
        let mounts = mounts.iter().filter(|mount| Some(mount.child) == router && depth < MAX_PREFIXES);
        let before = pending.len();
        pending.extend(mounts.map(|mount| (mount.parent, format!("{}/{path}", mount.prefix), depth + 1)));
        if pending.len() == before {
            paths.push(url(path.split('/')));
        }
    }
    paths.sort();
    paths.dedup();
    paths
}

/// A rooted path of the segments that are not empty.
pub fn url<'a>(segments: impl Iterator<Item = &'a str>) -> String {
    format!("/{}", segments.filter(|segment| !segment.is_empty()).collect::<Vec<_>>().join("/"))
}
