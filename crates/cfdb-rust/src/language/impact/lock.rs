//! Which packages a change to `Cargo.lock` concerns.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

#[derive(Deserialize)]
struct Lock {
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

/// A package's name, version, source and checksum.
type Pin<'a> = (&'a str, &'a str, Option<&'a str>, Option<&'a str>);

type ByName<'a> = BTreeMap<&'a str, Vec<&'a Package>>;

/// Those of `packages` that are pinned otherwise, or are built from anything that is.
pub(super) fn repinned(before: &str, after: &str, packages: &[&str]) -> Option<BTreeSet<String>> {
    let (before, after) = (toml::from_str::<Lock>(before).ok()?, toml::from_str::<Lock>(after).ok()?);
    let (before, after) = (by_name(&before), by_name(&after));
    let differing = packages.iter().filter(|name| pins(&before, name) != pins(&after, name));
    Some(differing.map(|&name| name.to_owned()).collect())
}

fn by_name(lock: &Lock) -> ByName<'_> {
    let mut packages = ByName::new();
    lock.package.iter().for_each(|package| packages.entry(&package.name).or_default().push(package));
    packages
}

/// The pins of a package and of all that it is built from.
fn pins<'a>(packages: &ByName<'a>, name: &str) -> BTreeSet<Pin<'a>> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![name]);
    while let Some(wanted) = pending.pop() {
        let mut parts = wanted.split(' ');
        let (named, version) = (parts.next().and_then(|name| packages.get(name)), parts.next());
        for &it in
            named.into_iter().flatten().filter(|it| version.is_none_or(|version| version == it.version))
        {
            if found.insert((&*it.name, &*it.version, it.source.as_deref(), it.checksum.as_deref())) {
                pending.extend(it.dependencies.iter().map(String::as_str));
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_new_version_concerns_only_what_is_built_from_it() {
        let lock = |version: &str| {
            format!(
                "package = [
                    {{ name = 'app', version = '1', dependencies = ['core'] }},
                    {{ name = 'core', version = '1', dependencies = ['log {version}'] }},
                    {{ name = 'tool', version = '1', dependencies = ['log 1'] }},
                    {{ name = 'log', version = '1' }},
                    {{ name = 'log', version = '{version}' }},
                ]"
            )
        };
        let repinned = super::repinned(&lock("2"), &lock("3"), &["app", "core", "tool"]);
        assert_eq!(repinned, Some(["app", "core"].map(String::from).into()));
        assert_eq!(super::repinned("[", &lock("3"), &["app"]), None);
    }
}
