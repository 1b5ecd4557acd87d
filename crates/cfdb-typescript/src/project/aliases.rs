//! The aliases that only a bundler, a test runner or a framework knows.

use std::collections::BTreeMap;

use cfdb_core::{Id, Sources};
use cfdb_extract::cache::Cache;
use regex::Regex;

use super::packages::{folders_above, join};
use super::settings::{HERE, Settings, Value};
use crate::syntax::Dialect;

/// The first words of the names of the settings files that may hold aliases.
const TOOLS: [&str; 17] = [
    "astro", "babel", "craco", "electron", "jest", "next", "nuxt", "quasar", "rollup", "rsbuild", "rspack",
    "svelte", "vite", "vitest", "vue", "webpack", "wxt",
];

/// The aliases that hold in each folder and below it.
#[derive(Default)]
pub(super) struct Aliases(BTreeMap<String, Vec<Alias>>);

#[derive(Clone)]
struct Alias {
    pattern: Pattern,
    /// The folder of the file that sets it.
    folder: String,
    target: String,
}

#[derive(Clone)]
enum Pattern {
    /// A whole specifier, or its first segments.
    Prefix(String),
    Exact(String),
    /// The target replaces what it matches.
    Part(Regex),
    /// The target replaces all of a specifier in which it matches.
    Whole(Regex),
}

/// The settings files of the tools, each with its path.
pub(super) fn tool_settings<'s>(sources: &'s Sources, cache: &Cache) -> Vec<(&'s str, Settings)> {
    let read = |path: &'s String| {
        let name = path.rsplit('/').next()?;
        let is_tools = TOOLS.contains(&name.split(['.', '-']).next()?)
            && (name.contains("config") || name.starts_with("webpack.") || name.starts_with("jest"));
        let is_readable = Dialect::of(name).is_some() || name.ends_with(".json");
        let bytes =
            (name == "package.json" || (is_tools && is_readable)).then(|| sources.read(path).ok())??;
        let text = String::from_utf8_lossy(&bytes);
        (is_tools || text.contains("\"moduleNameMapper\"")).then(|| {
            let entry = format!("{}.settings", Id::of(&[&sources.hash(path), name]));
            (path.as_str(), cache.get_or_make(&entry, || Settings::read(path, &text)))
        })
    };
    sources.found().iter().filter_map(read).collect()
}

impl Aliases {
    pub fn of(sources: &Sources, files: &[(&str, Settings)]) -> Self {
        let mut aliases = Self::default();
        for (path, settings) in files {
            let folder = folders_above(path).next().unwrap_or_default();
            let mut own: Vec<Alias> =
                settings.aliases.iter().flat_map(|value| listed(value, folder)).collect();
            let root =
                settings.exported.get("jest.rootDir").text().or(settings.exported.get("rootDir").text());
            let root = root.map_or(folder.to_owned(), |root| locate(sources, folder, root));
            own.extend(settings.mappers.iter().flat_map(|value| mapped(value, &root)));
            if path.rsplit('/').next().is_some_and(|name| name.starts_with("svelte.")) {
                let library = settings.exported.get("kit.files.lib").text().unwrap_or("src/lib");
                aliases.add(folder, "$lib", &locate(sources, folder, library));
            }
            // A package may keep its settings in a folder of their own.
            let has_manifest =
                |folder: &&str| sources.found().binary_search(&join(folder, "package.json")).is_ok();
            let package = folders_above(path).find(has_manifest).filter(|package| *package != folder);
            for scope in std::iter::once(folder).chain(package) {
                aliases.0.entry(scope.to_owned()).or_default().extend(own.iter().cloned());
            }
        }
        aliases
    }

    /// Makes a prefix stand for a path of the workspace, in a folder and below it.
    pub fn add(&mut self, scope: &str, prefix: &str, path: &str) {
        let alias = Alias {
            pattern: Pattern::Prefix(prefix.to_owned()),
            folder: String::new(),
            target: format!("./{path}"),
        };
        self.0.entry(scope.to_owned()).or_default().push(alias);
    }

    /// The paths for which a specifier may stand, by the nearest settings first.
    pub fn paths(&self, sources: &Sources, importer: &str, specifier: &str) -> Vec<String> {
        let aliases = folders_above(importer).filter_map(|folder| self.0.get(folder)).flatten();
        aliases.filter_map(|alias| Some(locate(sources, &alias.folder, &alias.apply(specifier)?))).collect()
    }
}

impl Alias {
    fn apply(&self, specifier: &str) -> Option<String> {
        let target = self.target.as_str();
        match &self.pattern {
            Pattern::Prefix(prefix) => {
                let rest = specifier.strip_prefix(prefix.as_str())?;
                (rest.is_empty() || rest.starts_with('/')).then(|| format!("{target}{rest}"))
            }
            Pattern::Exact(whole) => (whole == specifier).then(|| target.to_owned()),
            Pattern::Part(regex) => {
                regex.is_match(specifier).then(|| regex.replace(specifier, target).into_owned())
            }
            Pattern::Whole(regex) => {
                let mut path = String::new();
                regex.captures(specifier)?.expand(target, &mut path);
                Some(path)
            }
        }
    }
}

/// The path in the workspace that a settings file in `folder` means. To Vite, `/src` is in the project.
pub(super) fn locate(sources: &Sources, folder: &str, path: &str) -> String {
    sources.relative(format!("./{folder}/{}", path.trim_start_matches(HERE)))
}

/// The aliases in `{ "@": "./src" }` or in `[{ find, replacement }]`.
fn listed(value: &Value, folder: &str) -> Vec<Alias> {
    let keyed = value.entries().iter().map(|(key, target)| (Value::Text(key.clone()), target));
    let found = value.items().iter().map(|item| (item.get("find").clone(), item.get("replacement")));
    let mut aliases = Vec::new();
    for (key, targets) in keyed.chain(found) {
        let pattern = match key {
            Value::Text(key) if key.len() > 1 && key.ends_with('$') => {
                Pattern::Exact(key[..key.len() - 1].to_owned())
            }
            Value::Text(key) => Pattern::Prefix(key.trim_end_matches('*').trim_end_matches('/').to_owned()),
            Value::Regex(regex) => match Regex::new(&regex.replace("\\/", "/")) {
                Ok(regex) => Pattern::Part(regex),
                Err(_) => continue,
            },
            _ => continue,
        };
        for target in targets.items().iter().filter_map(Value::text) {
            let target = match pattern {
                Pattern::Part(_) => with_groups(target),
                _ => target.trim_end_matches('*').to_owned(),
            };
            aliases.push(Alias { pattern: pattern.clone(), folder: folder.to_owned(), target });
        }
    }
    aliases
}

/// The aliases in jest's `moduleNameMapper`.
fn mapped(value: &Value, root: &str) -> Vec<Alias> {
    let patterns = value.entries().iter().filter_map(|(key, targets)| Some((Regex::new(key).ok()?, targets)));
    let aliases = patterns.flat_map(|(regex, targets)| {
        targets.items().iter().filter_map(Value::text).map(move |target| Alias {
            pattern: Pattern::Whole(regex.clone()),
            folder: root.to_owned(),
            target: with_groups(target),
        })
    });
    aliases.collect()
}

/// A replacement with each `$1` as `${1}`, so that a letter may follow it.
fn with_groups(target: &str) -> String {
    (1..=9).fold(target.to_owned(), |target, group| {
        target.replace(&format!("${group}"), &format!("${{{group}}}"))
    })
}
