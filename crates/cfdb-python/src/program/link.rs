//! The outlines of all files, with the tree of modules that joins them.

use std::sync::Arc;

use cfdb_core::{Id, Sources};
use cfdb_extract::cache::Cache;
use cfdb_extract::driver::{Answers, FileId, Summarised};
use cfdb_extract::map_largest_first;

use crate::lower::{self, Options};
use crate::project::{self, Environment, ModuleId, Modules, Project};
use crate::standard::{self, STUBS};
use crate::summary::Summary;

pub(crate) const LANGUAGE: &str = "python";

/// The numbers of files run through the workspace's, the standard library's, and the installed ones.
pub(crate) struct Linked<'a> {
    /// Sorted by path.
    pub files: Vec<File>,
    pub project: Project,
    pub modules: Modules,
    pub environment: Environment,
    pub sources: &'a Sources,
    pub(super) settings: Id,
    cache: &'a Cache,
}

pub(crate) struct File {
    pub path: String,
    /// That of its `Module` node, from which its items' follow.
    pub id: Id,
    pub module: ModuleId,
    pub is_test: bool,
    pub version: Id,
    pub summarised: Summarised<Summary>,
}

impl<'a> Linked<'a> {
    pub fn new(sources: &'a Sources, cache: &'a Cache, project: Project, environment: Environment) -> Self {
        let paths: Vec<&String> = sources.found().iter().filter(|path| project::is_source(path)).collect();
        let size = |path: &&String| sources.read(path.as_str()).map_or(0, |bytes| bytes.len());
        let summarised = map_largest_first(&paths, size, |path| {
            let key = Id::of(&[&sources.hash(path.as_str()), if is_stub(path) { "stub" } else { "code" }]);
            Summarised::new(cache, key, || summarize(sources, path))
        });
        let outlines =
            paths.iter().zip(&summarised).map(|(path, it)| (path.as_str(), &it.outline.imported[..]));
        let modules = Modules::new(&project, outlines);
        let file = |(path, summarised): (&String, Summarised<Summary>)| {
            let (module, is_test) = (modules.of_file(path), project.is_test(path));
            let version = Answers::digest_of((path, summarised.key, &modules[module].qname, is_test));
            File {
                path: path.clone(),
                id: Id::of(&[LANGUAGE, "Module", path]),
                module,
                is_test,
                version,
                summarised,
            }
        };
        let files = paths.into_iter().zip(summarised).map(file).collect();
        let settings = Answers::digest_of((&project, &environment));
        Self { files, project, modules, environment, sources, settings, cache }
    }

    pub fn file_count(&self) -> usize {
        self.files.len() + STUBS.len() + self.environment.capacity()
    }

    /// `None` for a library's file.
    pub fn own(&self, file: FileId) -> Option<&File> {
        self.files.get(file.index())
    }

    pub fn file_at(&self, path: &str) -> Option<FileId> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|at| FileId(at as u32))
    }

    pub fn standard(&self, module: &str) -> Option<FileId> {
        standard::find(module).map(|at| FileId((self.files.len() + at) as u32))
    }

    pub fn installed(&self, module: &str) -> Option<FileId> {
        self.environment.number(module).map(|at| FileId((self.files.len() + STUBS.len() + at) as u32))
    }

    pub fn stub(&self, file: FileId) -> Option<&'static standard::Stub> {
        STUBS.get(file.index().checked_sub(self.files.len())?)
    }

    /// The dotted name of a file's module, and for a library's whether it is a package.
    pub fn name(&self, file: FileId) -> (&str, bool) {
        match (self.own(file), self.stub(file)) {
            (Some(own), _) => (&self.modules[own.module].qname, false),
            (_, Some(stub)) => (stub.name, stub.is_package),
            _ => self.package(file).map_or(("", false), |it| (&it.name, it.is_package)),
        }
    }

    pub fn summary(&self, file: FileId) -> &Arc<Summary> {
        match (self.own(file), self.stub(file), self.package(file)) {
            (Some(own), ..) => own.summarised.summary(self.cache, || summarize(self.sources, &own.path)),
            (_, Some(stub), _) => stub.summary(),
            (.., Some(installed)) => installed.summary(self.cache),
            _ => unreachable!("a file's number comes from the linked workspace"),
        }
    }

    /// Whether the standard library, a manifest or the environment has a package of this name.
    pub fn is_outside(&self, name: &str) -> bool {
        standard::find(name).is_some()
            || self.project.declared.contains(name)
            || self.installed(name).is_some()
    }

    pub(super) fn top(&self, folder: &str, name: &str) -> Option<ModuleId> {
        self.modules.top(folder, name, &self.project, self.is_outside(name))
    }

    fn package(&self, file: FileId) -> Option<&project::Installed> {
        self.environment.get(file.index().checked_sub(self.files.len() + STUBS.len())?)
    }
}

fn is_stub(path: &str) -> bool {
    path.ends_with(".pyi")
}

fn summarize(sources: &Sources, path: &str) -> Summary {
    let options = Options { is_stub: is_stub(path), is_library: false };
    match sources.read(path) {
        Ok(bytes) => lower::summarize(Ok(&bytes), options),
        Err(error) => lower::summarize(Err(error), options),
    }
}
