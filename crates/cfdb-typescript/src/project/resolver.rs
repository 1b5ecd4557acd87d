//! Module resolution, and which scripts a tsconfig lists.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cfdb_core::{Error, ErrorKind, Place, Result, Sources, Warning};
use oxc_resolver::{ResolveError, ResolveOptions, ResolverGeneric, TsConfig, TsconfigDiscovery};

use super::aliases::Aliases;
use super::outputs::out_dirs;
use super::packages::{Package, Packages, broken_json, folders_above, join, package_name};
use super::view::{View, absolute, link_name};
use super::{Target, is_component, is_test_path};
use crate::syntax::Dialect;

const BUNDLER_CONDITIONS: [&str; 6] = ["source", "development", "svelte", "browser", "module", "import"];

pub(super) struct Resolver<'s> {
    pub sources: &'s Sources,
    pub view: View,
    pub packages: &'s Packages,
    pub aliases: Aliases,
    pub nuxt_folders: Vec<String>,
    pub has_platforms: bool,
    pub import: ResolverGeneric<View>,
    require: ResolverGeneric<View>,
    /// Takes the branches of `exports` that lead to source, or that only bundlers take.
    bundler: ResolverGeneric<View>,
    unlisted: BTreeSet<&'s str>,
    /// The packages that any manifest asks for.
    pub dependencies: BTreeSet<String>,
}

impl<'s> Resolver<'s> {
    /// Loads every tsconfig that governs one of `scripts`.
    pub fn new(
        sources: &'s Sources,
        packages: &'s Packages,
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
        let bundler = import.clone_with_options(ResolveOptions {
            condition_names: BUNDLER_CONDITIONS.map(str::to_owned).to_vec(),
            ..options("import", TsconfigDiscovery::Auto)
        });
        let dependencies =
            packages.all.iter().flat_map(|package| package.dependencies.keys().cloned()).collect();
        let mut resolver = Self {
            sources,
            view: view.clone(),
            packages,
            aliases: Aliases::default(),
            nuxt_folders: Vec::new(),
            has_platforms: packages.have_platforms(),
            import,
            require,
            bundler,
            unlisted: BTreeSet::new(),
            dependencies,
        };
        let mut warnings = BTreeSet::new();
        view.with_reader(sources, || {
            let mut configs = BTreeMap::<PathBuf, Arc<TsConfig>>::new();
            for &script in scripts {
                let config = resolver.import.find_tsconfig(absolute(script));
                let Some(config) = config.map_err(|error| resolver.broken(script, &error))? else { continue };
                if !resolver.lists(&strict, &config, script) {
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
            // A `tsconfig.build.json` governs no script, but says where the build writes.
            let others = sources.found().iter().filter(|path| is_other_config(path));
            let others: Vec<_> =
                others.filter_map(|path| resolver.import.resolve_tsconfig(absolute(path)).ok()).collect();
            view.set_out_dirs(out_dirs(sources, &view, configs.values().chain(&others).map(AsRef::as_ref)));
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
        let mut specifier = specifier.to_owned();
        while specifier.contains("//") && !specifier.contains("://") {
            specifier = specifier.replace("//", "/");
        }
        let name = package_name(&specifier);
        let located =
            self.packages.located(importer, name).map(|folder| link_name(folder) + &specifier[name.len()..]);
        // A tsconfig's `paths` come before any package.
        let is_mapped = || {
            let config = self.import.find_tsconfig(absolute(importer)).ok().flatten();
            let patterns = config
                .iter()
                .flat_map(|config| &config.compiler_options.paths)
                .flat_map(|paths| paths.keys());
            patterns.into_iter().any(|pattern| package_name(pattern) == name)
        };
        let mapped = located
            .as_ref()
            .filter(|_| is_mapped())
            .and_then(|_| self.find(importer, &specifier, is_required));
        let specifier = located.as_ref().unwrap_or(&specifier);
        match mapped.or_else(|| self.find(importer, specifier, is_required)) {
            Some(path) if Dialect::of(&path).is_some() || is_component(&path) => Target::Script(path),
            Some(_) => Target::Asset,
            None => self.classify_miss(importer, specifier),
        }
    }

    /// A package's entries and commands, with the script behind each.
    pub fn locate(&self, package: &Package) -> [Vec<(String, String)>; 2] {
        let manifest = package.manifest.as_ref().map_or("", |(path, _)| path);
        let entries =
            package.entries.iter().map(|(specifier, _)| match self.resolve(manifest, specifier, false) {
                Target::Script(path) => (specifier.clone(), path),
                _ => (specifier.clone(), String::new()),
            });
        let script = |path| self.view.source_of(&absolute(path), true).unwrap_or_default();
        [
            entries.collect(),
            package.commands.iter().map(|(name, path)| (name.clone(), script(path))).collect(),
        ]
    }

    /// The found file that a specifier leads to.
    fn find(&self, importer: &str, specifier: &str, is_required: bool) -> Option<String> {
        let (file, is_relative) = (absolute(importer), specifier.starts_with(['.', '/']));
        let resolver = if is_required { &self.require } else { &self.import };
        let resolved = resolver.resolve_dts(&file, specifier).ok().or_else(|| match () {
            () if is_component(specifier) => self.bundler.resolve_file(&file, specifier).ok(),
            () if is_relative => self
                .in_other_roots(importer)
                .iter()
                .find_map(|twin| resolver.resolve_dts(twin, specifier).ok()),
            () => self.bundler.resolve_dts(&file, specifier).ok(),
        });
        let path = resolved.as_ref().map(|resolved| resolved.path());
        let is_source = path.is_some_and(|path| self.view.has_file(&self.view.real(path)));
        let declared = self.view.declared_source(specifier).filter(|_| !is_source);
        declared.or_else(|| self.view.source_of(path?, !is_relative))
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

    /// Whether a script counts as compiled even if nothing imports it. Tests do, as a tsconfig often
    /// leaves them to the test runner, and so do the scripts of a package with no tsconfig of its own.
    fn lists(&self, strict: &ResolverGeneric<View>, config: &TsConfig, script: &str) -> bool {
        let path = absolute(script);
        let is_listed = |path: &Path| strict.find_tsconfig(path).is_ok_and(|config| config.is_some());
        let package = &self.packages.all[self.packages.of(script)].folder;
        let is_governed =
            folders_above(script).take_while(|folder| folder.len() >= package.len()).any(|folder| {
                ["tsconfig.json", "jsconfig.json"].iter().any(|name| self.view.has_file(&join(folder, name)))
            });
        let is_output =
            config.compiler_options.out_dir.as_ref().is_some_and(|out_dir| path.starts_with(out_dir));
        // JavaScript counts whether or not `allowJs` is set.
        is_listed(&path)
            || is_component(script)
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

fn is_other_config(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.starts_with("tsconfig") && name.ends_with(".json") && !is_config(path)
}
