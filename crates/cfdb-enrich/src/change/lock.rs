//! Which packages a change to `Cargo.lock` concerns.

use std::collections::BTreeSet;

use serde::Deserialize;

#[derive(Deserialize)]
pub(super) struct Lock {
    #[serde(default)]
    package: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    source: Option<String>,
    checksum: Option<String>,
    /// Each a name, followed by a version where the name alone is not enough.
    #[serde(default)]
    dependencies: Vec<String>,
}

impl Lock {
    /// Whether a package, or anything that it is built from, is pinned otherwise than in `other`.
    pub fn differs_for(&self, other: &Self, name: &str) -> bool {
        self.closure(name) != other.closure(name)
    }

    fn closure(&self, name: &str) -> BTreeSet<(&str, &str, &Option<String>, &Option<String>)> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![name]);
        while let Some(wanted) = pending.pop() {
            let mut parts = wanted.split(' ');
            let (name, version) = (parts.next(), parts.next());
            let fits = |p: &&Package| Some(p.name.as_str()) == name && version.is_none_or(|v| v == p.version);
            for package in self.package.iter().filter(fits) {
                if found.insert((
                    package.name.as_str(),
                    package.version.as_str(),
                    &package.source,
                    &package.checksum,
                )) {
                    pending.extend(package.dependencies.iter().map(String::as_str));
                }
            }
        }
        found
    }
}
