//! Which packages a change to a `Cargo.toml` concerns.

use std::collections::BTreeSet;

use toml::{Table, Value};

/// In a profile, the settings that change what code does, and not only how fast or how large it is.
const BEHAVIOUR: &[&str] = &["debug-assertions", "overflow-checks", "panic", "rustflags"];

/// The profiles that tests are built with.
const TEST_PROFILES: &[&str] = &["dev", "test"];

/// The keys, each below its tables, that only a linter, a registry or another tool reads.
#[rustfmt::skip]
const INERT: &[(&[&str], &[&str])] = &[
    (&[], &["lints", "badges"]),
    (&["workspace"], &["lints", "members", "default-members", "exclude"]),
    (&["package"], &["keywords", "categories", "documentation", "publish", "include", "exclude"]),
    (&["package", "metadata"], TOOLS),
    (&["workspace", "metadata"], TOOLS),
];
const TOOLS: &[&str] =
    &["docs", "cargo-machete", "cargo-shear", "cargo-udeps", "release", "dist", "binstall", "deb"];

/// The manifest's own package, and the shared dependencies that it declares otherwise. `None` if it
/// says something else for the whole workspace.
pub(super) fn reconfigured(before: &str, after: &str) -> Option<BTreeSet<String>> {
    let (before, after) = (Parts::of(before)?, Parts::of(after)?);
    let mut names = BTreeSet::new();
    if before.own != after.own {
        names.insert(after.own.get("package")?.get("name")?.as_str()?.to_owned());
    }
    for (key, wanted) in before.dependencies.iter().chain(&after.dependencies) {
        if before.dependencies.get(key) != after.dependencies.get(key) {
            names.insert(wanted.get("package").and_then(Value::as_str).unwrap_or(key).to_owned());
        }
    }
    (before.shared == after.shared).then_some(names)
}

/// What a manifest says that can matter to a test.
struct Parts {
    own: Table,
    /// `[workspace.dependencies]`.
    dependencies: Table,
    /// The rest of what counts for every member.
    shared: Table,
}

impl Parts {
    fn of(manifest: &str) -> Option<Self> {
        let mut own: Table = manifest.parse().ok()?;
        for (path, keys) in INERT {
            if let Some(table) = below(&mut own, path) {
                table.retain(|key, _| !keys.contains(&key));
            }
        }
        if let Some(profiles) = below(&mut own, &["profile"]) {
            profiles.retain(|name, _| TEST_PROFILES.contains(&name));
            keep_behaviour(profiles);
        }
        for path in [&["package"][..], &["workspace"], &[]] {
            if let Some(table) = below(&mut own, path) {
                table.retain(|key, value| {
                    !matches!(key, "metadata" | "profile") || value.as_table().is_none_or(|it| !it.is_empty())
                });
            }
        }
        let dependencies = below(&mut own, &["workspace"]).and_then(|it| it.remove("dependencies"));
        let dependencies = dependencies.and_then(|it| it.as_table().cloned()).unwrap_or_default();
        let shared = ["workspace", "profile", "patch", "replace", "cargo-features"];
        let mut shared: Table =
            shared.iter().filter_map(|&key| Some((key.to_owned(), own.remove(key)?))).collect();
        // A root package's edition chooses the resolver of features, unless it names one.
        for key in ["resolver", "edition"] {
            shared
                .extend(own.get("package").and_then(|it| it.get(key)).map(|it| (key.to_owned(), it.clone())));
        }
        Some(Self { own, dependencies, shared })
    }
}

fn below<'a>(table: &'a mut Table, path: &[&str]) -> Option<&'a mut Table> {
    path.iter().try_fold(table, |table, key| table.get_mut(*key)?.as_table_mut())
}

fn keep_behaviour(table: &mut Table) {
    table.retain(|key, value| match value.as_table_mut() {
        Some(inner) => {
            keep_behaviour(inner);
            !inner.is_empty()
        }
        None => BEHAVIOUR.contains(&key),
    });
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_can_change_an_outcome_counts_and_only_for_whom_it_can() {
        let manifest = "[package]\nname = 'app'\n[workspace]\nmembers = ['a']\n";
        let with = |more: &str| {
            let names = super::reconfigured(manifest, &format!("{manifest}{more}"));
            names.map_or("all".to_owned(), |names| Vec::from_iter(names).join(" "))
        };
        assert_eq!(with("[profile.release]\nlto = true\noverflow-checks = true"), "");
        assert_eq!(with("[profile.dev]\ndebug = 1\npackage.insta.opt-level = 3"), "");
        assert_eq!(
            with("[workspace.lints.clippy]\ntodo = 'warn'\n[package.metadata.docs.rs]\nall-features = true"),
            ""
        );
        assert_eq!(with("[dependencies]\nlog = '1'"), "app");
        assert_eq!(with("[workspace.dependencies]\nlog = '1'\nold = { package = 'rand' }"), "log rand");
        assert_eq!(with("[profile.test.package.a]\noverflow-checks = false"), "all");
        assert_eq!(with("[patch.crates-io]\nlog = { path = 'log' }"), "all");
        assert_eq!(with("["), "all");
    }
}
