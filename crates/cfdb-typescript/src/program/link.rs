//! The outlines of all files, with the tables that join them.

use std::collections::BTreeMap;
use std::ops::Index;
use std::sync::Arc;

use cfdb_core::{Id, Sources};
use cfdb_extract::cache::Cache;
use cfdb_extract::driver::{Answers, FileId, Summarised};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::PRELUDE;
use super::auto_imports::Provided;
use super::declarations::Declarations;
use super::ids::Ids;
use crate::lower::{self, Flavor};
use crate::project::{self, AutoImported, Packages, Script, Target, is_test_path};
use crate::summary::{ImportId, Outline, Summary};
use crate::syntax::Dialect;

pub(crate) struct Linked<'a> {
    /// Sorted by path. The first is the prelude, whose path is empty.
    pub files: Vec<File>,
    pub packages: Packages,
    pub(super) settings: Id,
    /// The modules that export each name, of those to which an `export *` leads.
    pub(super) exporters: FxHashMap<SmolStr, Vec<FileId>>,
    /// The files that declare each global.
    pub(super) globals: FxHashMap<SmolStr, Vec<FileId>>,
    /// The files whose `declare module` blocks describe each package.
    pub(super) ambient: FxHashMap<SmolStr, Vec<FileId>>,
    pub(super) auto_imports: Vec<Provided>,
    pub(super) has_platforms: bool,
    pub declarations: Option<Declarations<'a>>,
    sources: &'a Sources,
    cache: &'a Cache,
}

pub(crate) struct File {
    pub path: String,
    pub package: usize,
    pub is_test: bool,
    pub version: Id,
    pub(super) ids: Ids,
    /// What `declare module` blocks add to its exports.
    pub(super) additions: Vec<Addition>,
    pub(super) summarised: Summarised<Summary>,
    targets: Vec<Target<FileId>>,
}

/// A name in the blocks that a file has for a specifier.
#[derive(PartialEq)]
pub(super) struct Addition {
    pub file: FileId,
    pub specifier: SmolStr,
    pub name: SmolStr,
}

impl<'a> Linked<'a> {
    pub fn new(
        sources: &'a Sources,
        cache: &'a Cache,
        packages: Packages,
        scripts: BTreeMap<String, Script>,
        auto_imported: Vec<AutoImported>,
        declarations: Option<Declarations<'a>>,
    ) -> Self {
        let ids: FxHashMap<String, FileId> = scripts.keys().cloned().zip((1..).map(FileId)).collect();
        let prelude = Summarised::new(cache, Id::of(&["prelude"]), summarize_prelude);
        let mut files = vec![File::new(String::new(), 0, prelude, Vec::new())];
        let mut compiled = vec![(PRELUDE, BTreeMap::new())];
        for (path, Script { summarised, imports, augmented, is_compiled }) in scripts {
            compiled.extend(is_compiled.then(|| (ids[&path], augmented)));
            let targets = imports.iter().map(|target| target.map(|path| ids[path])).collect();
            let package = packages.of(&path);
            files.push(File::new(path, package, summarised, targets));
        }
        let scopes: Vec<_> = auto_imported.iter().map(|names| &names.imports).collect();
        let (settings, has_platforms) = (
            Answers::digest_of((
                &packages,
                scopes,
                declarations.as_ref().map(|it| it.installed.stamp.to_string()),
            )),
            packages.have_platforms(),
        );
        let (exporters, globals, ambient, auto_imports) = Default::default();
        let mut linked = Self {
            files,
            packages,
            settings,
            exporters,
            globals,
            ambient,
            auto_imports,
            has_platforms,
            declarations,
            sources,
            cache,
        };
        linked.add_exporters();
        linked.auto_imports = auto_imported.into_iter().map(|names| linked.provided(names)).collect();
        for (file, augmented) in compiled {
            linked.add_shared_names(file, |specifier| {
                augmented.get(specifier).map(|path| ids.get(path).copied())
            });
        }
        linked.claim_declared_modules();
        linked.set_versions();
        linked
    }

    /// The files of the workspace, without the prelude.
    pub fn workspace_files(&self) -> impl Iterator<Item = FileId> + use<> {
        (1..self.files.len() as u32).map(FileId)
    }

    pub fn file_at(&self, path: &str) -> Option<FileId> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|at| FileId(at as u32))
    }

    /// A file's summary, which is loaded when it is first asked for.
    pub(super) fn summary(&self, file: FileId) -> &Arc<Summary> {
        if let Some(summary) = self.declared_summary(file) {
            return summary;
        }
        self[file].summarised.summary(self.cache, || match file {
            PRELUDE => summarize_prelude(),
            _ => project::summarize(self.sources, &self[file].path),
        })
    }

    fn add_exporters(&mut self) {
        let mut starred: Vec<FileId> = (self.files.iter())
            .flat_map(|file| {
                file.outline().stars.iter().filter_map(|&star| file.target(star).script().copied())
            })
            .collect();
        starred.sort();
        starred.dedup();
        for file in starred {
            for name in &self.files[file.index()].outline().exports {
                self.exporters.entry(name.clone()).or_default().push(file);
            }
        }
    }

    /// Enters a file's globals and `declare module` blocks. `script_of` says whether a block's
    /// specifier names a script, and which if it is read.
    fn add_shared_names(&mut self, file: FileId, script_of: impl Fn(&str) -> Option<Option<FileId>>) {
        let outline = self.files[file.index()].outline();
        for name in &outline.globals {
            self.globals.entry(name.clone()).or_default().push(file);
        }
        for (specifier, names) in outline.blocks.clone() {
            let Some(script) = script_of(&specifier) else {
                let files = self.ambient.entry(specifier).or_default();
                files.extend((files.last() != Some(&file)).then_some(file));
                continue;
            };
            let Some(reach) = script.map(|script| self.reach(script)) else { continue };
            for name in names {
                let Some(origin) = self.origin(&reach, &name) else { continue };
                let addition = Addition { file, specifier: specifier.clone(), name };
                let additions = &mut self.files[origin.file.index()].additions;
                additions.extend((!additions.contains(&addition)).then_some(addition));
            }
        }
    }

    /// Makes a package of each specifier that names no file, but that a `declare module` describes.
    fn claim_declared_modules(&mut self) {
        for file in &mut self.files {
            for (target, (specifier, _)) in file.targets.iter_mut().zip(&file.summarised.outline.imports) {
                if *target == Target::Missing
                    && !specifier.starts_with('.')
                    && self.ambient.contains_key(specifier)
                {
                    *target = Target::Package;
                }
            }
        }
    }

    fn set_versions(&mut self) {
        for at in 0..self.files.len() {
            let file = &self.files[at];
            let targets: Vec<_> =
                file.targets.iter().map(|target| target.map(|&file| &self[file].path)).collect();
            self.files[at].version = Answers::digest_of((&file.path, file.summarised.key, targets));
        }
    }
}

impl Index<FileId> for Linked<'_> {
    type Output = File;

    fn index(&self, file: FileId) -> &File {
        self.declared(file).map_or_else(|| &self.files[file.index()], |declared| &declared.file)
    }
}

impl File {
    pub fn language(&self) -> &'static str {
        if Dialect::of(&self.path) == Some(Dialect::JavaScript) { "javascript" } else { "typescript" }
    }

    pub fn outline(&self) -> &Outline {
        &self.summarised.outline
    }

    /// The specifier of each import that names a script, with that script.
    pub fn imported_scripts(&self) -> impl Iterator<Item = (&SmolStr, FileId)> {
        let imports = self.outline().imports.iter().zip(&self.targets);
        imports.filter_map(|((specifier, _), target)| Some((specifier, *target.script()?)))
    }

    pub(super) fn target(&self, import: ImportId) -> &Target<FileId> {
        &self.targets[import.0 as usize]
    }

    pub(super) fn new(
        path: String,
        package: usize,
        summarised: Summarised<Summary>,
        targets: Vec<Target<FileId>>,
    ) -> Self {
        let (is_test, version, ids) = (is_test_path(&path), summarised.key, Ids::new(&path));
        Self { path, package, is_test, version, ids, additions: Vec::new(), summarised, targets }
    }
}

fn summarize_prelude() -> Summary {
    let flavor =
        Flavor { dialect: Dialect::TypeScript, is_declaration: true, is_test: false, is_installed: false };
    let prelude = lower::summarize(include_bytes!("../check/prelude.dts"), flavor);
    debug_assert!(prelude.gaps.is_empty(), "{:?}", prelude.gaps);
    prelude
}
