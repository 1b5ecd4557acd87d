//! Module resolution, and which scripts a tsconfig lists.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cfdb_core::{Error, ErrorKind, Place, Result, Sources, Warning};
use oxc_resolver::{ResolveError, ResolveOptions, ResolverGeneric, TsConfig, TsconfigDiscovery};

use super::packages::{Package, Packages, broken_json, folders_above, join, package_name};
use super::view::{View, absolute};
use super::{Target, is_test_path};
use crate::syntax::Dialect;

pub(super) struct Resolver<'s> {
    sources: &'s Sources,
    view: View,
    import: ResolverGeneric<View>,
    require: ResolverGeneric<View>,
    unlisted: BTreeSet<&'s str>,
    /// The packages that any manifest asks for.
    dependencies: BTreeSet<String>,
}

impl<'s> Resolver<'s> {
    /// Loads every tsconfig that governs one of `scripts`.
    pub fn new(
        sources: &'s Sources,
        packages: &Packages,
        scripts: &[&'s str],
    ) -> Result<(Self, Vec<Warning>)> {
        let view = View::of(sources, packages);
        let options = |condition: &str, discovery| ResolveOptions {
            cwd: Some(absolute("")),
            tsconfig: Some(discovery),
            condition_names: vec![condition.to_owned(), "node".to_owned()],
            main_fields: vec!["main".to_owned(), "module".to_owned()],
            symlinks: false,
            node_path: false,
            ..ResolveOptions::default()
        };
        let import =
            ResolverGeneric::new_with_file_system(view.clone(), options("import", TsconfigDiscovery::Auto));
        let require = import.clone_with_options(options("require", TsconfigDiscovery::Auto));
        let strict = import.clone_with_options(options("import", TsconfigDiscovery::AutoStrict));
        let dependencies =
            packages.all.iter().flat_map(|package| package.dependencies.keys().cloned()).collect();
        let mut resolver =
            Self { sources, view: view.clone(), import, require, unlisted: BTreeSet::new(), dependencies };
        let mut warnings = BTreeSet::new();
        view.with_reader(sources, || {
            let mut configs = BTreeMap::<PathBuf, Arc<TsConfig>>::new();
            for &script in scripts {
                let config = resolver.import.find_tsconfig(absolute(script));
                let Some(config) = config.map_err(|error| resolver.broken(script, &error))? else { continue };
                if !resolver.lists(&strict, &config, packages, script) {
                    resolver.unlisted.insert(script);
                }
                configs.insert(config.path().to_owned(), config);
            }
            let nearest = sources.found().iter().filter(|path| is_config(path)).filter(|path| {
                let folder = path.trim_end_matches(|c| c != '/');
                scripts
                    .get(scripts.partition_point(|script| *script < folder))
                    .is_some_and(|s| s.starts_with(folder))
            });
            for path in nearest {
                let config = resolver.import.resolve_tsconfig(absolute(path));
                configs.insert(absolute(path), config.map_err(|error| resolver.broken(path, &error))?);
            }
            let out_dirs = configs.values().filter_map(|config| {
                Some((view.real(config.compiler_options.out_dir.as_ref()?), view.real(config.directory())))
            });
            view.set_out_dirs(out_dirs.filter(|(out_dir, project)| out_dir != project).collect());
            for problem in configs.values().flat_map(|config| config.diagnostics()) {
                warnings.extend(resolver.vet(&view.real(&problem.path), &problem.error)?);
            }
            Ok::<_, Error>(())
        })?;
        Ok((resolver, warnings.into_iter().collect()))
    }

    pub fn is_listed(&self, script: &str) -> bool {
        !self.unlisted.contains(script)
    }

    pub fn resolve(&self, importer: &str, specifier: &str, is_required: bool) -> Target<String> {
        let is_relative = specifier.starts_with(['.', '/']);
        let resolver = if is_required { &self.require } else { &self.import };
        let resolved = resolver.resolve_dts(absolute(importer), specifier).ok().or_else(|| {
            let twins = if is_relative { self.in_other_roots(importer) } else { Vec::new() };
            twins.iter().find_map(|twin| resolver.resolve_dts(twin, specifier).ok())
        });
        match resolved.and_then(|resolved| self.view.source_of(resolved.path(), !is_relative)) {
            Some(path) if Dialect::of(&path).is_some() => Target::Script(path),
            Some(_) => Target::Asset,
            None => self.classify_miss(importer, specifier),
        }
    }

    /// Finds the scripts behind a package's entries and commands.
    pub fn locate(&self, package: &mut Package) {
        let Some((manifest, _)) = &package.manifest else { return };
        for (specifier, script) in &mut package.entries {
            if let Target::Script(path) = self.resolve(manifest, specifier, false) {
                *script = path;
            }
        }
        for (_, path) in &mut package.commands {
            *path = self.view.source_of(&absolute(path), true).unwrap_or_default();
        }
    }

    /// Where a file would be in each of its tsconfig's `rootDirs`, which count as one folder.
    fn in_other_roots(&self, file: &str) -> Vec<PathBuf> {
        let (file, config) = (absolute(file), self.import.find_tsconfig(absolute(file)).ok().flatten());
        let roots = config.iter().flat_map(|config| config.compiler_options.root_dirs.iter().flatten());
        let inside = roots
            .clone()
            .filter_map(|root| file.strip_prefix(root).ok())
            .min_by_key(|inside| inside.as_os_str().len());
        roots.filter_map(|root| Some(root.join(inside?))).collect()
    }

    fn classify_miss(&self, importer: &str, specifier: &str) -> Target<String> {
        if is_asset(specifier) || specifier.starts_with('/') {
            return Target::Asset;
        }
        let paths = if specifier.starts_with('.') {
            vec![self.sources.relative(join(folders_above(importer).next().unwrap_or_default(), specifier))]
        } else {
            match self.aliased_paths(importer, specifier) {
                Some(paths) => paths,
                None => return self.view.main_source(specifier).map_or(Target::Package, Target::Script),
            }
        };
        let exists = |path: &String, endings: &[&str]| {
            let stem = path
                .rsplit_once('.')
                .filter(|_| Dialect::of(path).is_some())
                .map_or(&path[..], |split| split.0);
            let mut files = endings
                .iter()
                .flat_map(|ending| [format!("{stem}.{ending}"), format!("{stem}/index.{ending}")]);
            files.any(|file| self.sources.read(file).is_ok())
        };
        let is_output = |folder: &str| {
            matches!(folder, "dist" | "build" | "out")
                || folder.contains("generated")
                || (folder.starts_with('.') && folder != "..")
        };
        if paths
            .iter()
            .any(|path| exists(path, &["ts", "tsx", "d.ts", "mts", "cts", "js", "jsx", "mjs", "cjs"]))
        {
            Target::Ignored
        } else if paths.iter().any(|path| exists(path, &["json", "vue", "node"])) {
            Target::Asset
        } else if paths.iter().any(|path| path.split('/').any(is_output)) {
            Target::Unbuilt
        } else {
            Target::Missing
        }
    }

    /// Where a specifier should lead if it is an alias for the workspace's own files, and no package.
    fn aliased_paths(&self, importer: &str, specifier: &str) -> Option<Vec<String>> {
        let config = self.import.find_tsconfig(absolute(importer)).ok().flatten();
        let patterns =
            config.iter().flat_map(|config| &config.compiler_options.paths).flat_map(|paths| paths.keys());
        let mut prefixes = patterns.filter_map(|pattern| pattern.strip_suffix('*')).chain(["#", "~", "@/"]);
        prefixes.find(|prefix| !prefix.is_empty() && specifier.starts_with(prefix))?;
        let paths = config.iter().flat_map(|config| config.resolve_path_alias_or_base_url(specifier));
        let paths: Vec<String> = paths.map(|path| self.view.real(&path)).collect();
        let is_installed = self.dependencies.contains(package_name(specifier))
            || paths.iter().any(|path| path.contains("node_modules"));
        (!is_installed).then_some(paths)
    }

    /// Whether a script is read even if nothing imports it. Tests are, as a tsconfig often leaves
    /// them to the test runner, and so are the scripts of a package with no tsconfig of its own.
    fn lists(
        &self,
        strict: &ResolverGeneric<View>,
        config: &TsConfig,
        packages: &Packages,
        script: &str,
    ) -> bool {
        let path = absolute(script);
        let is_listed = |path: &Path| strict.find_tsconfig(path).is_ok_and(|config| config.is_some());
        let package = &packages.all[packages.of(script)].folder;
        let is_governed =
            folders_above(script).take_while(|folder| folder.len() >= package.len()).any(|folder| {
                ["tsconfig.json", "jsconfig.json"].iter().any(|name| self.view.has_file(&join(folder, name)))
            });
        let is_output =
            config.compiler_options.out_dir.as_ref().is_some_and(|out_dir| path.starts_with(out_dir));
        // JavaScript counts whether or not `allowJs` is set.
        is_listed(&path)
            || (Dialect::of(script) == Some(Dialect::JavaScript) && is_listed(&path.with_extension("ts")))
            || (!is_output && (is_test_path(script) || !is_governed))
    }

    /// Judges a tsconfig's `extends` or `references` that did not load. One that names a file which
    /// an install or a build may bring is a warning.
    fn vet(&self, config: &str, error: &ResolveError) -> Result<Option<Warning>> {
        let missing = match error {
            ResolveError::TsconfigNotFound(path) if path.is_absolute() => self.view.real(path),
            ResolveError::TsconfigNotFound(path) => path.to_string_lossy().into_owned(),
            ResolveError::NotFound(specifier) => specifier.clone(),
            _ => return Err(self.broken(config, error)),
        };
        let is_path = matches!(error, ResolveError::TsconfigNotFound(path) if path.is_absolute());
        let is_generated =
            missing.split('/').any(|folder| folder.starts_with('.') || folder == "node_modules");
        let name = missing.rsplit('/').next().unwrap_or_default().trim_end_matches(".json");
        let place = self.place_of(config, name);
        if is_path && !is_generated && place.text.contains("extends") {
            return Err(Error::new(
                ErrorKind::Workspace,
                format!("it extends {missing}, which does not exist"),
            )
            .at(place));
        }
        let message = format!("{place}: {missing} is not there, so any `paths` that it sets are unknown");
        Ok(Some(Warning::new("missing_tsconfig", message)))
    }

    fn broken(&self, file: &str, error: &ResolveError) -> Error {
        match error {
            ResolveError::TsconfigLoadFailed { path, source } => self.broken(&self.view.real(path), source),
            ResolveError::Json(json) => {
                broken_json(self.sources, &self.view.real(&json.path), json.line, json.column, &json.message)
            }
            ResolveError::TsconfigCircularExtend(_) => {
                Error::new(ErrorKind::Workspace, "its `extends` leads back to it")
                    .at(self.place_of(file, "\"extends\""))
            }
            other => {
                let message = other.to_string().replace(&*absolute("").to_string_lossy(), "");
                Error::new(ErrorKind::Workspace, message).at(self.place_of(file, "\"references\""))
            }
        }
    }

    /// The first place in a file that has this text, else its start.
    fn place_of(&self, file: &str, text: &str) -> Place {
        let bytes = self.sources.read(file).unwrap_or_default();
        let source = String::from_utf8_lossy(&bytes);
        Place::of_span(file, &source, source.find(text).map_or(0..0, |at| at..at + text.len()))
    }
}

fn is_config(path: &str) -> bool {
    matches!(path.rsplit('/').next(), Some("tsconfig.json" | "jsconfig.json"))
}

/// Whether a specifier names something that a bundler loads, and no script.
fn is_asset(specifier: &str) -> bool {
    const EXTENSIONS: &str = "css scss sass less styl json json5 jsonc yaml yml toml xml csv txt md mdx html \
        svg png jpg jpeg gif webp avif ico bmp woff woff2 ttf otf eot mp3 mp4 wav ogg webm pdf wasm node \
        graphql gql sql glsl hbs ejs pug vue svelte astro";
    let extension = specifier.rsplit_once('.').filter(|_| specifier.contains('/')).map(|split| split.1);
    specifier.contains(['?', '!']) || EXTENSIONS.split(' ').any(|known| Some(known) == extension)
}
