//! What a specifier names when it leads to no file that was found.

use std::collections::BTreeSet;

use cfdb_core::Sources;
use nodejs_built_in_modules::is_nodejs_builtin_module;

use super::frameworks::{is_framework_module, is_nuxt_module};
use super::outputs::is_output;
use super::packages::{folders_above, join, package_name};
use super::resolver::Resolver;
use super::view::absolute;
use super::{Target, is_component, is_inside, platform_files};
use crate::syntax::Dialect;

const ENDINGS: [&str; 10] = ["ts", "tsx", "d.ts", "mts", "cts", "js", "jsx", "mjs", "cjs", "vue"];

impl Resolver<'_> {
    pub(super) fn classify_miss(&self, importer: &str, specifier: &str) -> Target<String> {
        if is_asset(specifier) {
            return Target::Asset;
        }
        let (paths, may_be_package) = if specifier.starts_with('.') {
            let folder = folders_above(importer).next().unwrap_or_default();
            (vec![self.sources.relative(join(folder, specifier))], false)
        } else {
            self.aliased_paths(importer, specifier)
        };
        if let Some(script) = paths.iter().find_map(|path| self.script_at(path)) {
            let is_built =
                !self.view.has_file(&script) && (is_output(&script) || self.view.is_in_out_dir(&script));
            return if is_built { Target::Unbuilt } else { Target::Script(script) };
        }
        if may_be_package {
            return self.package(specifier);
        }
        let mut data = paths.iter().flat_map(|path| spellings(path, &["json", "node"]));
        let is_hidden = |folder: &str| folder.starts_with('.') && folder != "..";
        if data.any(|file| self.sources.read(file).is_ok()) {
            Target::Asset
        } else if self.is_generated_by_framework(importer, specifier)
            || paths.iter().any(|path| is_output(path) || path.split('/').any(is_hidden))
        {
            Target::Unbuilt
        } else {
            Target::Missing
        }
    }

    /// Whether a specifier names the types of a route, or a module that only Nuxt's build makes.
    fn is_generated_by_framework(&self, importer: &str, specifier: &str) -> bool {
        is_route_types(specifier)
            || (specifier.starts_with('#')
                && !specifier.starts_with("#shared/")
                && self.nuxt_folders.iter().any(|folder| is_inside(importer, folder)))
    }

    /// What a package's specifier names. A member of the workspace is never taken for a dependency.
    fn package(&self, specifier: &str) -> Target<String> {
        if is_nodejs_builtin_module(specifier) || !self.view.is_linked(package_name(specifier)) {
            return Target::Package;
        }
        self.view.main_source(specifier).map_or(Target::Missing, Target::Script)
    }

    /// The script that a path names, also in a hidden or an ignored folder, or behind a link.
    fn script_at(&self, path: &str) -> Option<String> {
        let mut files = spellings(path, &ENDINGS);
        files.retain(|file| Dialect::of(file).is_some() || is_component(file));
        let stems = [path.to_owned(), join(path, "index")];
        let twins: Vec<_> =
            stems.iter().filter(|_| self.has_platforms).flat_map(|stem| platform_files(stem)).collect();
        let found = files.iter().chain(&twins).find(|file| self.view.has_file(file));
        let file = found.or_else(|| files.iter().find(|file| self.sources.read(file).is_ok()))?;
        Some(
            behind_links(self.sources, file)
                .filter(|real| self.view.has_file(real))
                .unwrap_or_else(|| file.clone()),
        )
    }

    /// Where a specifier would lead as an alias for the workspace's own files, and whether it may
    /// name a package instead.
    fn aliased_paths(&self, importer: &str, specifier: &str) -> (Vec<String>, bool) {
        let is_installed = self.dependencies.contains(package_name(specifier));
        let is_nuxts =
            is_nuxt_module(specifier) && self.nuxt_folders.iter().any(|it| is_inside(importer, it));
        if is_installed || is_nuxts || is_nodejs_builtin_module(specifier) || is_framework_module(specifier) {
            return (Vec::new(), true);
        }
        let config = self.import.find_tsconfig(absolute(importer)).ok().flatten();
        let patterns =
            config.iter().flat_map(|config| &config.compiler_options.paths).flat_map(|paths| paths.keys());
        let is_alias = patterns.into_iter().any(|pattern| match pattern.split_once('*') {
            Some((prefix, _)) => !prefix.is_empty() && specifier.starts_with(prefix),
            None => pattern == specifier,
        });
        let paths = config.iter().flat_map(|config| config.resolve_path_alias_or_base_url(specifier));
        let mut paths: Vec<String> = paths.map(|path| self.view.real(&path)).collect();
        // A script that none of a solution's projects lists has the aliases on which they agree.
        if paths.is_empty() && !can_be_package(specifier) {
            let projects = config.iter().flat_map(|config| &config.references_resolved);
            let mapped = projects.flat_map(|project| project.resolve_path_alias_or_base_url(specifier));
            let scripts: BTreeSet<String> =
                mapped.filter_map(|path| self.script_at(&self.view.real(&path))).collect();
            paths.extend(scripts.first().filter(|_| scripts.len() == 1).cloned());
        }
        if paths.iter().any(|path| path.contains("node_modules")) {
            return (Vec::new(), true);
        }
        let aliased = self.aliases.paths(self.sources, importer, specifier);
        paths.extend(aliased.into_iter().filter(|path| !path.contains("node_modules")));
        (paths, !is_alias && can_be_package(specifier))
    }
}

/// Whether a specifier names the types that SvelteKit or React Router writes for a route, which hold no code.
pub(crate) fn is_route_types(specifier: &str) -> bool {
    specifier.split('/').any(|name| matches!(name, "$types" | "$types.js" | "+types"))
}

/// The path, relative to the workspace, that a path has with its links followed.
pub(crate) fn behind_links(sources: &Sources, path: &str) -> Option<String> {
    let (root, real) =
        (sources.root().canonicalize_utf8().ok()?, sources.root().join(path).canonicalize_utf8().ok()?);
    Some(real.strip_prefix(root).ok()?.iter().collect::<Vec<_>>().join("/"))
}

/// The files for which a path may stand: itself, with each ending, and as a folder with an index.
fn spellings(path: &str, endings: &[&str]) -> Vec<String> {
    let stem = path.rsplit_once('.').filter(|_| Dialect::of(path).is_some()).map_or(path, |split| split.0);
    let files = endings.iter().map(|ending| format!("{stem}.{ending}"));
    let indexes = endings.iter().map(|ending| join(path, &format!("index.{ending}")));
    [path.to_owned()].into_iter().chain(files).chain(indexes).collect()
}

/// Whether npm allows such a name, or the specifier has a scheme, as `bun:test` does.
fn can_be_package(specifier: &str) -> bool {
    match specifier.strip_prefix('@') {
        Some(scoped) => scoped.starts_with(char::is_alphanumeric) && scoped.contains('/'),
        None => specifier.starts_with(char::is_alphanumeric),
    }
}

/// Whether a specifier names something that a bundler loads, and no script.
pub(crate) fn is_asset(specifier: &str) -> bool {
    const EXTENSIONS: &str = "css scss sass less styl json json5 jsonc yaml yml toml xml csv txt md html \
        svg png jpg jpeg gif webp avif ico bmp woff woff2 ttf otf eot mp3 mp4 wav ogg webm pdf wasm node \
        graphql gql sql glsl hbs ejs pug";
    let extension = specifier.rsplit_once('.').filter(|_| specifier.contains('/')).map(|split| split.1);
    specifier.contains(['?', '!']) || EXTENSIONS.split(' ').any(|known| Some(known) == extension)
}
