//! Which scripts make up the workspace, and what their specifiers name.

mod aliases;
mod frameworks;
mod installed;
mod misses;
mod nuxt;
mod outputs;
mod packages;
mod platforms;
mod resolver;
mod settings;
mod specifiers;
mod view;

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::{Id, Result, Sources, Warning};
use cfdb_extract::cache::Cache;
use cfdb_extract::driver::Summarised;
use cfdb_extract::map_largest_first;
use smol_str::SmolStr;

pub(crate) use self::frameworks::{
    VUE_INSTANCE, VUE_TAGS, compiler_module, is_framework_module, is_nuxt_module, module_among,
};
pub(crate) use self::installed::{Installed, package_of};
pub(crate) use self::misses::{behind_links, is_asset, is_route_types};
pub(crate) use self::nuxt::AutoImports;
pub(crate) use self::packages::{Package, Packages, package_name};
pub(crate) use self::platforms::{platform_files, shared_stem};
use self::resolver::Resolver;
pub(crate) use self::specifiers::scripts_of_alias;
use crate::component::{Framework, component_name};
use crate::lower::{self, Flavor};
use crate::summary::{Gap, Summary};
use crate::syntax::Dialect;

pub(crate) struct Project {
    pub packages: Packages,
    /// By path.
    pub scripts: BTreeMap<String, Script>,
    pub auto_imported: Vec<AutoImported>,
    pub warnings: Vec<Warning>,
}

/// The names that need no import in one folder, with the paths of the files that provide them.
pub(crate) struct AutoImported {
    pub imports: AutoImports,
    /// Each name that the settings list, with its name in its module, and that module's specifier and target.
    pub listed: Vec<(String, String, String, Target<String>)>,
    pub scripts: Vec<String>,
    pub components: BTreeMap<String, Vec<String>>,
}

pub(crate) struct Script {
    pub summarised: Summarised<Summary>,
    /// What each of the summary's imports names.
    pub imports: Vec<Target<String>>,
    /// The scripts that it adds to with `declare module`, by specifier.
    pub augmented: BTreeMap<SmolStr, String>,
    /// A tsconfig lists it, or something imports it. Only then do others see its globals.
    pub is_compiled: bool,
}

/// What a specifier names.
#[derive(Debug, Clone, PartialEq, Hash)]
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

impl<F> Target<F> {
    pub fn script(&self) -> Option<&F> {
        if let Self::Script(script) = self { Some(script) } else { None }
    }

    pub fn map<G>(&self, rename: impl FnOnce(&F) -> G) -> Target<G> {
        match self {
            Self::Script(script) => Target::Script(rename(script)),
            Self::Package => Target::Package,
            Self::Asset => Target::Asset,
            Self::Unbuilt => Target::Unbuilt,
            Self::Missing => Target::Missing,
        }
    }
}

pub(crate) fn load(sources: &Sources, cache: &Cache) -> Result<Project> {
    let is_script = |path: &&str| Dialect::of(path).is_some() || Framework::of(path).is_some();
    let found: Vec<&str> = sources.found().iter().map(String::as_str).filter(is_script).collect();
    let mut packages = Packages::read(sources, &found)?;
    let (mut resolver, warnings) = Resolver::new(sources, &packages, &found)?;
    let auto_imported = read_tool_settings(&mut resolver, cache);

    let mut scripts = BTreeMap::<String, Script>::new();
    let components = sources.found().iter().filter(|path| is_component(path)).cloned();
    let mut pending: BTreeSet<String> = found.iter().map(|&path| path.to_owned()).chain(components).collect();
    while !pending.is_empty() {
        let paths: Vec<String> = pending.into_iter().collect();
        let size = |path: &String| sources.read(path).map_or(0, |bytes| bytes.len());
        let read = map_largest_first(&paths, size, |path| read_script(sources, cache, &resolver, path));
        scripts.extend(paths.into_iter().zip(read));
        let imported = scripts.values().flat_map(|script| &script.imports).filter_map(Target::script);
        pending = imported.filter(|path| !scripts.contains_key(*path)).cloned().collect();
    }

    mark_compiled(&mut scripts, found.into_iter().filter(|path| resolver.is_listed(path)));
    let located: Vec<_> = packages.all.iter().map(|package| resolver.locate(package)).collect();
    for (package, [entries, commands]) in packages.all.iter_mut().zip(located) {
        (package.entries, package.commands) = (entries, commands);
    }
    Ok(Project { packages, scripts, auto_imported, warnings })
}

/// A file's summary, or the gap that it leaves.
pub(crate) fn summarize(sources: &Sources, path: &str) -> Summary {
    match (sources.read(path), Framework::of(path)) {
        (Ok(bytes), Some(framework)) => {
            lower::summarize_component(&bytes, flavor(path), framework, &component_name(path))
        }
        (Ok(bytes), None) if is_component(path) => {
            let message = format!("the scripts in .{} files are not read", extension(path));
            lower::skipped(lower::unread(&bytes, "skipped_file", message, false))
        }
        (Ok(bytes), None) => lower::summarize(&bytes, flavor(path)),
        (Err(error), _) => {
            // A link that loops, or leads nowhere, hides no source.
            let is_blocking = error.kind() == std::io::ErrorKind::PermissionDenied
                || !sources.root().join(path).is_symlink();
            lower::skipped(Gap::whole(
                "unreadable_file",
                format!("cannot read the file: {error}"),
                is_blocking,
            ))
        }
    }
}

/// Whether a file is markup with scripts inside it.
pub(crate) fn is_component(path: &str) -> bool {
    matches!(path.rsplit_once('.'), Some((_, "vue" | "svelte" | "astro" | "mdx")))
}

/// Whether a file's path marks it as a test, or as something that only tests use.
pub(crate) fn is_test_path(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let marks_folder = |folder| {
        matches!(
            folder,
            "test" | "tests" | "spec" | "e2e" | "cypress" | "playwright" | "fixtures" | "testdata"
        ) || matches!(folder, "__tests__" | "__test__" | "__mocks__" | "__fixtures__" | "__snapshots__")
    };
    let marks_name =
        |mark| matches!(mark, "test" | "spec" | "test-d" | "e2e" | "e2e-spec" | "cy" | "fixture" | "mock");
    // In a router's folder, a name such as `test` is part of a URL.
    let is_route = name.starts_with("route.") || name.starts_with("page.") || name.starts_with('+');
    (!is_route && folders.split('/').any(marks_folder))
        || name.split('.').skip(1).any(marks_name)
        || name.rsplit_once('.').is_some_and(|(stem, _)| stem.ends_with("_test") || stem == "test")
}

/// Whether a path is in a folder, or below it.
pub(crate) fn is_inside(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

/// Gives the resolver the aliases of bundlers and frameworks, and returns what those import by themselves.
fn read_tool_settings(resolver: &mut Resolver<'_>, cache: &Cache) -> Vec<AutoImported> {
    let settings = aliases::tool_settings(resolver.sources, cache);
    resolver.aliases = aliases::Aliases::of(resolver.sources, &settings);
    let projects =
        nuxt::projects(resolver.sources, resolver.packages, &resolver.view, &settings, &mut resolver.aliases);
    for kit in
        resolver.packages.all.iter().filter(|package| package.dependencies.contains_key("@sveltejs/kit"))
    {
        resolver.aliases.add(&kit.folder, "$lib", &packages::join(&kit.folder, "src/lib"));
    }
    resolver.nuxt_folders = projects.iter().map(|(imports, _)| imports.folder.clone()).collect();
    let resolved = projects.into_iter().map(|(imports, nuxt::Providers { listed, scripts, components })| {
        let importer = packages::join(&imports.folder, "nuxt.config.ts");
        let listed = listed.into_iter().map(|(local, name, specifier)| {
            let target = resolver.resolve(&importer, &specifier, false);
            (local, name, specifier, target)
        });
        AutoImported { listed: listed.collect(), imports, scripts, components }
    });
    resolved.collect()
}

/// Marks the listed scripts, and all that their imports lead to.
fn mark_compiled<'a>(scripts: &mut BTreeMap<String, Script>, listed: impl Iterator<Item = &'a str>) {
    let mut pending: Vec<String> = listed.map(str::to_owned).collect();
    while let Some(path) = pending.pop() {
        let Some(script) = scripts.get_mut(&path).filter(|script| !script.is_compiled) else { continue };
        script.is_compiled = true;
        pending.extend(script.imports.iter().filter_map(Target::script).cloned());
    }
}

fn read_script(sources: &Sources, cache: &Cache, resolver: &Resolver<'_>, path: &str) -> Script {
    let content = match sources.hash(path) {
        hash if hash.is_empty() => format!("{:?}", summarize(sources, path).gaps),
        hash => hash,
    };
    let name = Framework::of(path).map(|_| component_name(path)).unwrap_or_default();
    let key = Id::of(&[&content, extension(path), &name, &format!("{:?}", flavor(path))]);
    let summarised = Summarised::<Summary>::new(cache, key, || summarize(sources, path));
    let outline = &summarised.outline;
    let mut resolved = BTreeMap::new();
    let imports = outline.imports.iter().map(|import @ (specifier, is_required)| {
        resolved.entry(import).or_insert_with(|| resolver.resolve(path, specifier, *is_required)).clone()
    });
    let imports = imports.collect();
    let augmented = outline.blocks.iter().filter(|_| outline.is_module).filter_map(|(specifier, _)| {
        Some((specifier.clone(), resolver.resolve(path, specifier, false).script()?.clone()))
    });
    Script { imports, augmented: augmented.collect(), is_compiled: false, summarised }
}

pub(crate) fn flavor(path: &str) -> Flavor {
    Flavor {
        dialect: Dialect::of(path).unwrap_or(Dialect::TypeScript),
        is_declaration: [".d.ts", ".d.mts", ".d.cts"].iter().any(|ending| path.ends_with(ending)),
        is_test: is_test_path(path),
        is_installed: false,
    }
}

fn extension(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or_default()
}
