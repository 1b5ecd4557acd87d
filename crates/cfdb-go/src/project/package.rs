//! A package: its files, and an index of what they declare.

use std::sync::{Arc, OnceLock};

use cfdb_core::Id;
use cfdb_extract::Lines;
use cfdb_extract::cache::Cache;
use cfdb_extract::driver::Answers;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::constraints;
use crate::syntax::{self, Bodies, Decl, DeclKind, Source};

pub(crate) struct Package {
    /// Tells it from the other packages of the workspace: its folder and its name.
    pub key: SmolStr,
    /// What its qnames start with.
    pub path: SmolStr,
    /// As in its package clause.
    pub name: SmolStr,
    pub home: Home,
    /// The name of its `Crate`.
    pub module_name: SmolStr,
    /// The workspace module whose requirements say what its imports are.
    pub module: usize,
    pub files: Vec<GoFile>,
    /// The numbers of a file and of a declaration in it, sorted by receiver and name.
    pub(super) index: Vec<(usize, usize)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Home {
    Workspace,
    Standard,
    Dependency,
    /// A dependency that is absent, of which a few declarations are built in.
    Sketch,
}

pub(crate) struct GoFile {
    pub path: String,
    pub bytes: Arc<[u8]>,
    /// A hash of its content.
    pub key: Id,
    pub outline: Outline,
    /// The builds that it is part of; empty for all.
    pub condition: String,
    pub is_test: bool,
    headers: OnceLock<Vec<Decl>>,
}

/// All that each run needs of a file, so that an unchanged one is not parsed.
#[derive(Serialize, Deserialize)]
pub(crate) struct Outline {
    pub package: SmolStr,
    pub package_place: (u32, u32),
    pub doc: String,
    condition: String,
    /// The alias, which may be empty, and the path.
    pub imports: Vec<(SmolStr, SmolStr)>,
    pub entries: Vec<Entry>,
    pub lines: u32,
    /// It may call methods by their names.
    pub reflects: bool,
}

/// A declaration, as far as other files can tell it from an edited one.
#[derive(Hash, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub receiver: SmolStr,
    pub name: SmolStr,
    hash: Id,
    pub is_deprecated: bool,
}

/// One file of a package.
#[derive(Clone)]
pub(crate) struct FileRef {
    pub package: Arc<Package>,
    pub index: usize,
}

/// One of a file's declarations.
#[derive(Clone, PartialEq)]
pub(crate) struct Symbol {
    pub file: FileRef,
    pub index: usize,
}

impl Package {
    /// Call it once the files are in.
    pub fn indexed(mut self) -> Arc<Self> {
        let files = self.files.iter().enumerate();
        let mut index = Vec::from_iter(
            files.flat_map(|(at, file)| (0..file.outline.entries.len()).map(move |decl| (at, decl))),
        );
        index.sort_by_key(|&place| self.names_at(place));
        self.index = index;
        Arc::new(self)
    }

    /// A package that is not the workspace's.
    pub fn outside(
        path: &str,
        home: Home,
        module_name: &str,
        module: usize,
        files: Vec<GoFile>,
    ) -> Arc<Self> {
        let name = importable_name(&files).unwrap_or_default();
        let files = files.into_iter().filter(|file| file.outline.package == name).collect();
        let (key, path, module_name) = (path.into(), path.into(), module_name.into());
        Self { key, path, name, home, module_name, module, files, index: Vec::new() }.indexed()
    }

    /// The declarations of one name, or with no name all the methods of a type.
    pub fn declared(&self, receiver: &str, name: Option<&str>) -> &[(usize, usize)] {
        let rest = &self.index
            [self.index.partition_point(|&it| self.names_at(it) < (receiver, name.unwrap_or_default()))..];
        let is_it = |(own_receiver, own): (&str, &str)| {
            own_receiver == receiver && name.is_none_or(|name| own == name)
        };
        &rest[..rest.partition_point(|&it| is_it(self.names_at(it)))]
    }

    pub fn symbol(self: &Arc<Self>, (file, index): (usize, usize)) -> Symbol {
        Symbol { file: FileRef { package: Arc::clone(self), index: file }, index }
    }

    /// The id of its `Module`, which the programs that lie in a library's folder share with that.
    pub fn id(&self) -> Id {
        Id::of(&["go", "Module", &self.path, self.folder()])
    }

    pub fn folder(&self) -> &str {
        self.files.first().map_or("", |file| super::folder_of(&file.path))
    }

    /// Whether only its own module can import it.
    pub fn is_internal(&self) -> bool {
        self.path.split('/').any(|segment| segment == "internal")
    }

    fn names_at(&self, (file, decl): (usize, usize)) -> (&str, &str) {
        let entry = &self.files[file].outline.entries[decl];
        (&entry.receiver, &entry.name)
    }
}

impl GoFile {
    pub fn new(path: String, bytes: Arc<[u8]>, key: Id, cache: &Cache) -> Self {
        let headers = OnceLock::new();
        let outline = cache.get_or_make(&format!("{key}.outline"), || {
            let text = String::from_utf8_lossy(&bytes);
            let source = Source::new(&text);
            let file = source.parse(Bodies::Short);
            let outline = Outline::of(&source, &file);
            headers.get_or_init(|| file.decls);
            outline
        });
        let condition = constraints::of_file(&path, &outline.condition);
        Self { is_test: path.ends_with("_test.go"), path, bytes, key, outline, condition, headers }
    }

    /// A file that is parsed in each run that needs it.
    pub fn uncached(path: String, bytes: Arc<[u8]>) -> Self {
        Self::new(path, bytes, Id::of(&[]), &Cache::new(None, "", ""))
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    fn headers(&self) -> &[Decl] {
        self.headers
            .get_or_init(|| Source::new(&String::from_utf8_lossy(&self.bytes)).parse(Bodies::Short).decls)
    }
}

impl Outline {
    fn of(source: &Source<'_>, file: &syntax::File) -> Self {
        let lines = Lines::new(source.text);
        let (mut entries, mut repeated) = (Vec::new(), None);
        for decl in &file.decls {
            let body = if let DeclKind::Func(func) = &decl.kind { func.body.as_ref() } else { None };
            let own =
                source.fingerprint(decl.span.start()..body.map_or(decl.span.end(), |body| body.span.start()));
            let own = Id::parse(&own.hash());
            let hash = match &decl.kind {
                DeclKind::Value(value) if value.is_repeated => {
                    Answers::digest_of((own, repeated, value.position))
                }
                DeclKind::Value(value) => {
                    Answers::digest_of((repeated.insert(own), value.iota.is_some(), value.position))
                }
                DeclKind::Type { .. } => own.child(&["type"]),
                DeclKind::Func(_) => own,
            };
            let is_deprecated = source.doc_before(decl.span.start()).is_deprecated();
            entries.push(Entry {
                receiver: decl.receiver(),
                name: decl.name.text.clone(),
                hash,
                is_deprecated,
            });
        }
        let imports =
            file.imports.iter().map(|it| (it.alias.clone().unwrap_or_default().text, it.path.clone()));
        let reflects = file.imports.iter().any(|import| match import.path.as_str() {
            "reflect" => source.text.contains(".Method"),
            path => matches!(path, "text/template" | "html/template" | "net/rpc" | "plugin"),
        });
        Self {
            package: file.package.text.clone(),
            package_place: lines.place(file.package.at),
            doc: source.doc_before(source.code_from(0)).text(),
            condition: constraints::written(source),
            imports: imports.collect(),
            entries,
            lines: lines.count(),
            reflects,
        }
    }
}

impl std::ops::Deref for FileRef {
    type Target = GoFile;

    fn deref(&self) -> &GoFile {
        &self.package.files[self.index]
    }
}

impl PartialEq for FileRef {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.package, &other.package) && self.index == other.index
    }
}

impl Symbol {
    /// Without the body of a function, unless that is short.
    pub fn decl(&self) -> &Decl {
        &self.file.headers()[self.index]
    }

    pub fn entry(&self) -> &Entry {
        &self.file.outline.entries[self.index]
    }

    pub fn package(&self) -> &Arc<Package> {
        &self.file.package
    }

    pub fn is_own(&self) -> bool {
        self.package().home == Home::Workspace
    }

    pub fn qname(&self) -> String {
        let (Entry { receiver, name, .. }, path) = (self.entry(), &self.package().path);
        if receiver.is_empty() { format!("{path}.{name}") } else { format!("{path}.{receiver}.{name}") }
    }

    /// It names no file, unless the package declares the name more than once.
    pub fn id(&self) -> Id {
        let Entry { receiver, name, .. } = self.entry();
        let id = Id::of(&["go", "Item", &self.package().key, receiver, name]);
        let twins = self.package().declared(receiver, Some(name));
        if twins.len() == 1 && !matches!(name.as_str(), "init" | "_") {
            return id;
        }
        let earlier = twins.iter().filter(|&&(file, decl)| file == self.file.index && decl < self.index);
        id.child(&[self.file.name(), &earlier.count().to_string()])
    }

    /// The same for equal symbols, within one run.
    pub fn address(&self) -> (usize, usize, usize) {
        (Arc::as_ptr(self.package()) as usize, self.file.index, self.index)
    }
}

/// Of the package names in a folder's files, the one that an import of the folder gets.
pub(super) fn importable_name(files: &[GoFile]) -> Option<SmolStr> {
    let rank = |file: &&GoFile| {
        let name = &file.outline.package;
        (file.is_test, name.ends_with("_test"), constraints::is_ignored(&file.condition), name == "main")
    };
    files
        .iter()
        .filter(|file| !file.outline.package.is_empty())
        .min_by_key(rank)
        .map(|file| file.outline.package.clone())
}
