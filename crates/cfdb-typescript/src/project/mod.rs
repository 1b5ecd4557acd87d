//! Which scripts make up the workspace, and what their specifiers name.

mod frameworks;
mod misses;
mod outputs;
mod packages;
mod resolver;
mod view;

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::extract::Request;
use cfdb_core::{Result, Sources, Warning};
use rayon::prelude::*;
use smol_str::SmolStr;

pub(crate) use self::misses::{behind_links, is_asset};
pub(crate) use self::packages::{Packages, package_name};
use self::resolver::Resolver;
use crate::cache::Cache;
use crate::lower::{self, Flavor};
use crate::summary::{Gap, ImportKind, Summary};
use crate::syntax::Dialect;

pub(crate) struct Project {
    pub packages: Packages,
    /// By path.
    pub scripts: BTreeMap<String, Script>,
    pub warnings: Vec<Warning>,
}

pub(crate) struct Script {
    pub summary: Summary,
    /// What each of the summary's imports names.
    pub imports: Vec<Target<String>>,
    /// The scripts that it adds to with `declare module`, by specifier.
    pub augmented: BTreeMap<SmolStr, String>,
    /// A tsconfig lists it, or something imports it. Only then do others see its globals.
    pub is_compiled: bool,
}

/// What a specifier names.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Target<F> {
    /// A script, or a component that holds one.
    Script(F),
    Package,
    /// A style sheet, an image, or data.
    Asset,
    /// A file that a build writes, whether or not it is there.
    Unbuilt,
    Missing,
}

pub(crate) fn load(request: &Request<'_>) -> Result<Project> {
    let sources = request.sources;
    let found: Vec<&str> =
        sources.found().iter().map(String::as_str).filter(|path| Dialect::of(path).is_some()).collect();
    let mut packages = Packages::read(sources, &found)?;
    let (resolver, warnings) = Resolver::new(sources, &packages, &found)?;
    let cache = Cache::open(request.workspace_cache);

    let mut scripts = BTreeMap::<String, Script>::new();
    let components = sources.found().iter().filter(|path| is_component(path)).cloned();
    let mut pending: BTreeSet<String> = found.iter().map(|&path| path.to_owned()).chain(components).collect();
    while !pending.is_empty() {
        // The largest first, so that no thread is left with one at the end.
        let mut paths: Vec<String> = pending.into_iter().collect();
        paths.sort_by_cached_key(|path| std::cmp::Reverse(sources.read(path).map_or(0, |bytes| bytes.len())));
        let read = paths.into_iter().par_bridge().map(|path| {
            let script = read_script(sources, &cache, &resolver, &path);
            (path, script)
        });
        scripts.extend(read.collect::<Vec<_>>());
        let imported =
            scripts.values().flat_map(|script| &script.imports).filter_map(|target| match target {
                Target::Script(path) if !scripts.contains_key(path) => Some(path.clone()),
                _ => None,
            });
        pending = imported.collect();
    }
    cache.trim();

    mark_compiled(&mut scripts, found.into_iter().filter(|path| resolver.is_listed(path)));
    let located: Vec<_> = packages.all.iter().map(|package| resolver.locate(package)).collect();
    for (package, [entries, commands]) in packages.all.iter_mut().zip(located) {
        (package.entries, package.commands) = (entries, commands);
    }
    Ok(Project { packages, scripts, warnings })
}

/// Whether a file is markup with scripts inside it, which are not read.
pub(crate) fn is_component(path: &str) -> bool {
    matches!(path.rsplit_once('.'), Some((_, "vue" | "svelte" | "astro" | "mdx")))
}

/// Whether a file's path marks it as a test, or as something that only tests use.
pub(crate) fn is_test_path(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let marks_folder = |folder| {
        matches!(folder, "test" | "tests" | "spec" | "e2e" | "cypress" | "fixtures" | "testdata")
            || matches!(folder, "__tests__" | "__test__" | "__mocks__" | "__fixtures__" | "__snapshots__")
    };
    let marks_name =
        |mark| matches!(mark, "test" | "spec" | "test-d" | "e2e" | "e2e-spec" | "cy" | "fixture" | "mock");
    // In a router's folder, a name such as `test` is part of a URL.
    let is_route = name.starts_with("route.") || name.starts_with("page.");
    (!is_route && folders.split('/').any(marks_folder))
        || name.split('.').skip(1).any(marks_name)
        || name.rsplit_once('.').is_some_and(|(stem, _)| stem.ends_with("_test") || stem == "test")
}

/// Marks the listed scripts, and all that their imports lead to.
fn mark_compiled<'a>(scripts: &mut BTreeMap<String, Script>, listed: impl Iterator<Item = &'a str>) {
    let mut pending: Vec<String> = listed.map(str::to_owned).collect();
    while let Some(path) = pending.pop() {
        let Some(script) = scripts.get_mut(&path).filter(|script| !script.is_compiled) else { continue };
        script.is_compiled = true;
        pending.extend(script.imports.iter().filter_map(|target| match target {
            Target::Script(path) => Some(path.clone()),
            _ => None,
        }));
    }
}

fn read_script(sources: &Sources, cache: &Cache, resolver: &Resolver<'_>, path: &str) -> Script {
    let flavor = Flavor {
        dialect: Dialect::of(path).unwrap_or(Dialect::TypeScript),
        is_declaration: [".d.ts", ".d.mts", ".d.cts"].iter().any(|ending| path.ends_with(ending)),
        is_test: is_test_path(path),
    };
    let summary = match sources.read(path) {
        Ok(bytes) if is_component(path) => {
            let message =
                format!("the scripts in .{} files are not read", path.rsplit('.').next().unwrap_or_default());
            lower::skipped(lower::unread(&bytes, "skipped_file", message, false))
        }
        Ok(bytes) => cache.summary(&sources.hash(path), flavor, || lower::summarize(&bytes, flavor)),
        Err(error) => {
            // A link that loops, or leads nowhere, hides no source.
            let is_blocking = error.kind() == std::io::ErrorKind::PermissionDenied
                || !sources.root().join(path).is_symlink();
            lower::skipped(Gap::whole(
                "unreadable_file",
                format!("cannot read the file: {error}"),
                is_blocking,
            ))
        }
    };
    let mut resolved = BTreeMap::new();
    let imports = summary.imports.iter().map(|import| {
        let is_required = import.kind == ImportKind::Require;
        let resolve = || resolver.resolve(path, &import.specifier, is_required);
        resolved.entry((&import.specifier, is_required)).or_insert_with(resolve).clone()
    });
    let imports = imports.collect();
    let ambient =
        summary.spaces.iter().filter_map(|space| space.kind.specifier()).filter(|_| summary.is_module);
    let augmented = ambient.filter_map(|specifier| match resolver.resolve(path, specifier, false) {
        Target::Script(script) => Some((specifier.clone(), script)),
        _ => None,
    });
    Script { imports, augmented: augmented.collect(), is_compiled: false, summary }
}
