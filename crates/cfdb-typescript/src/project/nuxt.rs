//! What Nuxt would generate for a project: its aliases, and the names that need no import.

use std::collections::BTreeMap;

use cfdb_core::Sources;
use globset::GlobBuilder;

use super::aliases::{Aliases, locate};
use super::packages::{Packages, folders_above, join};
use super::settings::{Settings, Value};
use super::view::View;
use crate::component::{Framework, pascal_case, words};
use crate::syntax::Dialect;

/// The names that the files in one folder of a Nuxt project may use without an import.
#[derive(Default, Hash)]
pub(crate) struct AutoImports {
    /// The folder that they are for, unless a nearer one has its own.
    pub folder: String,
    /// The folder whose code Nuxt compiles. Only there does such a name hide a standard global.
    pub source: String,
    pub is_server: bool,
    /// The Nuxt modules that the project loads.
    pub modules: Vec<String>,
}

/// What the project's own files give to [`AutoImports`], the strongest first.
#[derive(Default)]
pub(crate) struct Providers {
    /// Each name in the settings, with the name that it has in a module, and that module's specifier.
    pub listed: Vec<(String, String, String)>,
    /// The scripts whose exports are imported.
    pub scripts: Vec<String>,
    /// The files of each component. One may have a file for the server and another for the browser.
    pub components: BTreeMap<String, Vec<String>>,
}

/// A folder with a `nuxt.config`: an application, or a layer that one extends.
struct Layer<'a> {
    root: &'a str,
    source: String,
    server: String,
    settings: &'a Value,
}

struct Layers<'a> {
    sources: &'a Sources,
    packages: &'a Packages,
    all: Vec<Layer<'a>>,
}

/// Adds the aliases of each Nuxt project, and gives its auto-imports.
pub(super) fn projects(
    sources: &Sources,
    packages: &Packages,
    view: &View,
    settings: &[(&str, Settings)],
    aliases: &mut Aliases,
) -> Vec<(AutoImports, Providers)> {
    let is_nuxts = |path: &str| path.rsplit('/').next().is_some_and(|name| name.starts_with("nuxt.config."));
    let configured = settings.iter().filter(|(path, _)| is_nuxts(path));
    let configured =
        configured.map(|(path, it)| (folders_above(path).next().unwrap_or_default(), &it.exported));
    let plain = packages.all.iter().filter(|package| {
        let folder = &package.folder;
        package.dependencies.contains_key("nuxt")
            && (is_source(view, folder) || is_source(view, &join(folder, "app")))
    });
    let roots: BTreeMap<&str, &Value> =
        plain.map(|package| (package.folder.as_str(), &Value::Unknown)).chain(configured).collect();
    let all = roots.into_iter().map(|(root, settings)| Layer::new(sources, view, root, settings)).collect();
    let layers = Layers { sources, packages, all };

    let stacks: Vec<Vec<&Layer<'_>>> = layers.all.iter().map(|layer| layers.stack(layer)).collect();
    let mut projects = Vec::new();
    for layer in &layers.all {
        // A layer's code is compiled as part of the application that extends it, if there is just one.
        let holds = |stack: &[&Layer<'_>], root: &str| stack.iter().any(|other| other.root == root);
        let is_application =
            |stack: &[&Layer<'_>]| !stacks.iter().any(|other| holds(&other[1..], stack[0].root));
        let applications: Vec<_> =
            stacks.iter().filter(|it| holds(it, layer.root) && is_application(it)).collect();
        let stack = if let [only] = applications[..] { only.clone() } else { layers.stack(layer) };
        for other in std::iter::once(&layer).chain(&stack) {
            other.add_aliases(layer.root, aliases);
        }
        let modules = stack.iter().flat_map(|layer| layer.settings.get("modules").items());
        let modules: Vec<String> =
            modules.filter_map(|it| Some(it.items().first()?.text()?.to_owned())).collect();
        for (is_server, folder, source) in
            [(false, layer.root, &layer.source), (true, &layer.server, &layer.server)]
        {
            let (folder, source) = (folder.to_owned(), source.clone());
            let imports = AutoImports { folder, source, is_server, modules: modules.clone() };
            let mut providers = Providers::default();
            stack.iter().for_each(|layer| layer.provide(sources, &imports, &mut providers));
            projects.push((imports, providers));
        }
    }
    projects
}

impl<'a> Layers<'a> {
    /// A layer and all that it extends, the strongest first.
    fn stack<'l>(&'l self, top: &'l Layer<'a>) -> Vec<&'l Layer<'a>> {
        let (mut stack, mut at) = (vec![top], 0);
        while let Some(&layer) = stack.get(at) {
            at += 1;
            let folder = join(layer.root, "layers");
            let local =
                self.all.iter().rev().filter(|other| folders_above(other.root).next() == Some(&folder));
            let listed = layer.settings.get("extends").items().iter().filter_map(|item| {
                let name = item.items().first()?.text()?;
                let package = self.packages.linked.get(name).map(|&at| self.packages.all[at].folder.clone());
                let root = package.unwrap_or_else(|| layer.path(self.sources, layer.root, name));
                self.all.iter().find(|other| other.root == root)
            });
            for base in local.chain(listed) {
                if !stack.iter().any(|known| known.root == base.root) {
                    stack.push(base);
                }
            }
        }
        stack
    }
}

impl<'a> Layer<'a> {
    fn new(sources: &Sources, view: &View, root: &'a str, settings: &'a Value) -> Self {
        let set = |key| settings.get(key).text().map(|path| locate(sources, root, path));
        // Nuxt 3 keeps a few settings in `app`; Nuxt 4 keeps the application there.
        let app = Some(join(root, "app")).filter(|app| is_source(view, app));
        let source = set("srcDir").or(app).unwrap_or_else(|| root.to_owned());
        let in_source = Some(join(&source, "server")).filter(|server| view.has_folder(server));
        let server = set("serverDir").or(in_source).unwrap_or_else(|| join(root, "server"));
        Self { root, source, server, settings }
    }

    fn add_aliases(&self, scope: &str, aliases: &mut Aliases) {
        let name =
            self.settings.get("$meta.name").text().or(self.root.rsplit('/').next()).unwrap_or_default();
        let (shared, own) = (join(self.root, "shared"), format!("#layers/{name}"));
        let paths = [("~", &*self.source), ("@", &self.source), ("~~", self.root), ("@@", self.root)];
        let others = [("#shared", &*shared), ("#server", &self.server), (&own, &self.source)];
        paths.into_iter().chain(others).for_each(|(prefix, path)| aliases.add(scope, prefix, path));
    }

    /// A path in the settings, which may start with an alias, and else starts at `base`.
    fn path(&self, sources: &Sources, base: &str, path: &str) -> String {
        match path.split_once('/').unwrap_or((path, "")) {
            ("~" | "@", rest) => locate(sources, &self.source, rest),
            ("~~" | "@@" | super::settings::HERE, rest) => locate(sources, self.root, rest),
            _ => locate(sources, base, path),
        }
    }

    fn provide(&self, sources: &Sources, imports: &AutoImports, providers: &mut Providers) {
        let (settings, base) = match imports.is_server {
            true => (self.settings.get("nitro.imports"), &self.server),
            false => (self.settings.get("imports"), &self.source),
        };
        for import in settings.get("imports").items() {
            let (name, from) = (import.get("name").text(), import.get("from").text());
            let Some((name, from)) = name.zip(from) else { continue };
            let local = import.get("as").text().unwrap_or(name);
            providers.listed.push((local.to_owned(), name.to_owned(), from.to_owned()));
        }
        let has_stores = imports.modules.iter().any(|module| module == "@pinia/nuxt");
        let own: &[&str] = match () {
            () if *settings.get("scan") == Value::False => &[],
            () if imports.is_server => &["utils/**", "types/**"],
            () if has_stores => &["composables", "utils", "stores"],
            () => &["composables", "utils"],
        };
        let stores = self.settings.get("pinia.storesDirs").items().iter().filter(|_| !imports.is_server);
        let listed = settings.get("dirs").items().iter().chain(stores).filter_map(Value::text);
        for folder in own.iter().copied().chain(["~~/shared/utils", "~~/shared/types"]).chain(listed) {
            providers.scripts.extend(scanned(sources, &self.path(sources, base, folder)));
        }
        if !imports.is_server {
            for (name, files) in self.components(sources) {
                providers.components.entry(name).or_insert(files);
            }
        }
    }

    fn components(&self, sources: &Sources) -> BTreeMap<String, Vec<String>> {
        let usual =
            ["components/islands", "components/global", "components"].map(|path| Value::Text(path.into()));
        let settings = self.settings.get("components");
        let listed = if settings.entries().is_empty() { settings } else { settings.get("dirs") };
        let folders = if let Value::List(folders) = listed { &folders[..] } else { &usual };
        let folders = folders.iter().filter_map(|folder| {
            Some((self.path(sources, &self.source, folder.text().or(folder.get("path").text())?), folder))
        });
        // A file belongs to the innermost of the folders.
        let mut folders: Vec<_> = folders.collect();
        folders.sort_by_key(|(path, _)| path.len());
        let mut names = BTreeMap::new();
        for (path, folder) in &folders {
            for file in
                files_in(sources, path).filter(|file| is_script(file) || Framework::of(file).is_some())
            {
                let prefix = folder.get("prefix").text().unwrap_or_default();
                let uses_path = *folder.get("pathPrefix") != Value::False;
                names.insert(file, registered_name(&file[path.len()..], prefix, uses_path));
            }
        }
        let mut components = BTreeMap::<String, Vec<String>>::new();
        names.into_iter().for_each(|(file, name)| components.entry(name).or_default().push(file.clone()));
        components
    }
}

/// The name of a component whose file has this path in a folder of components. The words that end its
/// folders' names and start its own count once: `base/BaseButton.vue` is `BaseButton`.
fn registered_name(path: &str, prefix: &str, uses_path: bool) -> String {
    let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
    let mut stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    for mode in [".island", ".global", ".client", ".server"] {
        stem = stem.trim_end_matches(mode);
    }
    if stem.eq_ignore_ascii_case("index") {
        stem = if uses_path { "" } else { folders.rsplit('/').next().unwrap_or_default() };
    }
    let folders = folders.split('/').filter(|folder| uses_path && !folder.starts_with('('));
    let (before, own): (Vec<&str>, _) =
        (std::iter::once(prefix).chain(folders).flat_map(words).collect(), words(stem));
    let is_repeated = |&start: &usize| {
        let end = &before[start..];
        end.len() <= own.len() && end.iter().zip(&own).all(|(a, b)| a.eq_ignore_ascii_case(b))
    };
    let kept = (0..before.len()).find(is_repeated).unwrap_or(before.len());
    before[..kept].iter().chain(&own).map(|word| pascal_case(word)).collect()
}

/// The scripts that an entry of `imports.dirs` names: a file, a glob, or a folder without those inside it.
fn scanned(sources: &Sources, path: &str) -> Vec<String> {
    let fixed: Vec<&str> = path.split('/').take_while(|segment| !segment.contains(['*', '{'])).collect();
    let folder = fixed.join("/");
    let matcher =
        |glob: String| Some(GlobBuilder::new(&glob).literal_separator(true).build().ok()?.compile_matcher());
    let rest = path[folder.len()..].trim_start_matches('/');
    let endings: &[&str] = if rest.is_empty() { &["*", "*/index.*"] } else { &["", "*"] };
    let matchers: Vec<_> = endings.iter().filter_map(|ending| matcher(join(rest, ending))).collect();
    let inside = files_in(sources, &folder).filter(|file| {
        matchers.iter().any(|glob| glob.is_match(file[folder.len()..].trim_start_matches('/')))
    });
    let itself = sources.found().binary_search(&folder).ok().map(|at| &sources.found()[at]);
    inside.chain(itself).filter(|file| Dialect::of(file).is_some()).cloned().collect()
}

fn files_in<'s>(sources: &'s Sources, folder: &str) -> impl Iterator<Item = &'s String> + use<'s> {
    let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    let first = sources.found().partition_point(|file| *file < prefix);
    sources.found()[first..].iter().take_while(move |file| file.starts_with(&prefix))
}

fn is_script(file: &str) -> bool {
    Dialect::of(file).is_some() && !file.ends_with(".d.ts")
}

/// Whether a folder holds an application's own code.
fn is_source(view: &View, folder: &str) -> bool {
    let folders = ["pages", "components", "composables", "layouts", "middleware", "plugins", "utils"];
    view.has_file(&join(folder, "app.vue")) || folders.iter().any(|name| view.has_folder(&join(folder, name)))
}
