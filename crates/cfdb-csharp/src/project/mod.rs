//! The projects and files of a workspace, and its types by name.

mod lookups;
mod msbuild;
mod projects;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use cfdb_core::{Id, Sources};
use cfdb_extract::cache::Cache;
use cfdb_extract::driver::{Answers, FileId};
use cfdb_extract::map_largest_first;
use cfdb_extract::writer::SourceFile;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

pub(crate) use self::lookups::{Lookup, Reads};
pub(crate) use self::projects::Project;
use self::projects::Projects;
use crate::LANGUAGE;
use crate::library::LIBRARY;
use crate::outline::{Flag, Outline, TypeDecl};
use crate::syntax::Source;

/// How much source keeps its trees from being outlined until it is bound. The rest is parsed twice.
const KEPT_BYTES: usize = 12 << 20;

pub(crate) struct Workspace<'s> {
    pub sources: &'s Sources,
    pub projects: Vec<Project>,
    /// Sorted by path.
    pub files: Vec<File>,
    /// The project files that cannot be read, each with the cause.
    pub faults: BTreeSet<(String, String)>,
    /// Each declaration of a type by its name, as the numbers of its file and of itself.
    types: FxHashMap<SmolStr, Vec<(usize, usize)>>,
    /// The same for the classes that have an extension member of a name.
    extensions: FxHashMap<SmolStr, Vec<(usize, usize)>>,
    /// The projects that own a namespace, each with whether it has a `Module`, or only holds others.
    namespaces: FxHashMap<SmolStr, BTreeMap<usize, bool>>,
    settings: Id,
}

pub(crate) struct File {
    pub path: String,
    pub bytes: Arc<[u8]>,
    pub outline: Outline,
    /// Those that compile it. The first owns it.
    pub projects: Vec<usize>,
    pub is_test: bool,
    /// The item of each of the outline's types.
    pub ids: Vec<Id>,
    key: Id,
    parsed: Mutex<Option<Source>>,
}

impl<'s> Workspace<'s> {
    /// `paths` are those of the source files and the project files, and may be more. They are sorted.
    pub fn read(sources: &'s Sources, paths: &[String], cache: &Cache) -> Self {
        let ending =
            |end: &str| Vec::from_iter(paths.iter().map(String::as_str).filter(|path| path.ends_with(end)));
        let (manifests, paths) = (ending(".csproj"), ending(".cs"));
        let (mut total, size) = (0, |path: &str| sources.read(path).map_or(0, |bytes| bytes.len()));
        let jobs = Vec::from_iter(paths.iter().map(|&path| {
            total += size(path);
            (path, total <= KEPT_BYTES)
        }));
        let read_projects = || {
            LazyLock::force(&LIBRARY);
            Projects::read(sources, &manifests, &paths)
        };
        let read_files = || {
            map_largest_first(
                &jobs,
                |job| size(job.0),
                |&(path, keeps)| File::read(sources, path, cache, keeps),
            )
        };
        let (mut files, Projects { all: projects, of_files, faults }) =
            rayon::join(read_files, read_projects);
        files.iter_mut().zip(of_files).for_each(|(file, projects)| file.projects = projects);
        let (types, extensions, namespaces) = Default::default();
        let mut workspace =
            Self { sources, projects, files, faults, types, extensions, namespaces, settings: Id::of(&[]) };
        workspace.gather_usings();
        workspace.index();
        workspace.settings = Answers::digest_of(&workspace.projects);
        workspace
    }

    pub fn file_ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    pub fn types_named(&self, name: &str) -> impl Iterator<Item = (&File, usize)> + use<'_> {
        self.types.get(name).into_iter().flatten().map(|&(file, index)| (&self.files[file], index))
    }

    pub fn extending(&self, member: &str) -> impl Iterator<Item = &TypeDecl> + use<'_> {
        self.extensions
            .get(member)
            .into_iter()
            .flatten()
            .map(|&(file, index)| &self.files[file].outline.types[index])
    }

    pub fn owners_of(&self, namespace: &str) -> impl Iterator<Item = (usize, bool)> + use<'_> {
        self.namespaces
            .get(namespace)
            .into_iter()
            .flatten()
            .map(|(&project, &has_module)| (project, has_module))
    }

    pub fn module_id(&self, project: usize, namespace: &str) -> Id {
        self.projects[project].crate_id().child(&["Module", namespace])
    }

    pub fn source_file(&self, file: &File) -> SourceFile {
        let project = &self.projects[file.projects[0]];
        SourceFile {
            path: file.path.as_str().into(),
            crate_name: project.name.as_str().into(),
            language: LANGUAGE.into(),
            file_id: Id::of(&[LANGUAGE, "File", &file.path]),
            crate_id: project.crate_id(),
        }
    }

    /// Gives each project what its files say for all of it.
    fn gather_usings(&mut self) {
        for file in &self.files {
            for &project in &file.projects {
                let may_be_test = self.projects[project].has_test_package();
                self.projects[project].is_test |=
                    may_be_test && file.projects.len() == 1 && file.outline.has_tests();
                self.projects[project].usings.extend(file.outline.global_usings.iter().cloned());
                self.projects[project].friends.extend(file.outline.friends.iter().cloned());
            }
        }
        for number in 0..self.projects.len() {
            if let Some(&real) =
                self.projects[number].references.first().filter(|_| self.projects[number].is_shadow)
            {
                let usings = self.projects[real].usings.clone();
                self.projects[number].usings.extend(usings);
            }
        }
    }

    fn index(&mut self) {
        let mut counts = FxHashMap::<Id, usize>::default();
        for (number, file) in self.files.iter_mut().enumerate() {
            let (owner, project) = (file.projects[0], &self.projects[file.projects[0]]);
            file.is_test = project.is_test || project.path.is_empty() && file.outline.has_tests();
            let home = project.crate_id();
            for (index, decl) in file.outline.types.iter().enumerate() {
                let first = home.child(&[&decl.key, if project.is_shadow { "shadow" } else { "" }]);
                let mut count = |id| std::mem::replace(counts.entry(id).or_default(), 1);
                let mut ids = std::iter::once(first)
                    .chain((0..).map(|nth: u32| first.child(&[&file.path, &nth.to_string()])));
                let id = if decl.flags.has(Flag::Implied) { None } else { ids.find(|&id| count(id) == 0) };
                file.ids.push(id.unwrap_or_else(|| top_level_id(&file.path)));
                self.types.entry(decl.name.clone()).or_default().push((number, index));
                for member in decl.members.iter().filter(|member| member.flags.has(Flag::Extension)) {
                    let classes = self.extensions.entry(member.name.clone()).or_default();
                    classes.extend((classes.last() != Some(&(number, index))).then_some((number, index)));
                }
            }
            for scope in &file.outline.scopes {
                let has_module =
                    self.namespaces.entry(scope.namespace.clone()).or_default().entry(owner).or_default();
                *has_module |= scope.place.is_some();
            }
        }
    }
}

impl File {
    fn read(sources: &Sources, path: &str, cache: &Cache, keeps_trees: bool) -> Self {
        let (bytes, key, mut parsed) =
            (sources.read(path).unwrap_or_default(), Id::of(&[&sources.hash(path)]), None);
        let outline = cache
            .get_or_make(&format!("{key}.outline"), || Outline::of(parsed.insert(Source::parse(&bytes))));
        let (path, parsed) = (path.to_owned(), Mutex::new(parsed.filter(|_| keeps_trees)));
        Self { path, bytes, outline, projects: Vec::new(), is_test: false, ids: Vec::new(), key, parsed }
    }

    pub fn source(&self) -> Source {
        let kept = self.parsed.lock().unwrap_or_else(PoisonError::into_inner).take();
        kept.unwrap_or_else(|| Source::parse(&self.bytes))
    }
}

pub(crate) fn top_level_id(path: &str) -> Id {
    Id::of(&[LANGUAGE, "TopLevel", path])
}

/// The qname of a namespace's `Module`.
pub(crate) fn module_qname(namespace: &str) -> &str {
    if namespace.is_empty() { "<global>" } else { namespace }
}

pub(crate) fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn stem(path: &str) -> &str {
    camino::Utf8Path::new(path).file_stem().unwrap_or_default()
}

fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.get(..folder.len()).is_some_and(|start| start.eq_ignore_ascii_case(folder))
}
