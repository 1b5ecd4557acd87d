//! All the files' declarations, by scope and name.
//!
//! Binding sees another file only through [`Workspace::listed`], so the keys that it asked for say when it is stale.

mod outline;
mod placing;
mod scope;

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use cfdb_core::Id;
use cfdb_extract::cache::Cache;
use cfdb_extract::driver::{self, Answers, At, FileId, RowId};
use cfdb_extract::map_largest_first;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use self::outline::{Entry, Outline};
use self::placing::Placed;
pub(crate) use self::scope::{Key, Scope, listed};
use crate::clang::Bindings;
use crate::preprocess::Preprocessor;
use crate::project::{Project, SourceFile};
use crate::syntax::{Decl, DeclKind, Unit};

/// The syntax of this many bytes of source is kept from summarising for binding. The rest is parsed again.
const KEPT_BYTES: usize = 16 << 20;

pub(crate) type Reads = driver::Reads<(), (), Key>;

/// A declaration, or under the key of a macro one of a file's macros.
pub(crate) type Symbol = At<u32>;

pub(crate) struct Workspace<'w> {
    pub project: &'w Project<'w>,
    pub compiler: Option<Bindings>,
    preprocessor: &'w Preprocessor<'w>,
    files: Vec<Linked>,
    index: FxHashMap<Key, Vec<Symbol>>,
    macros: FxHashMap<Key, Vec<FileId>>,
    settings: Id,
}

struct Linked {
    outline: Outline,
    placed: Vec<Placed>,
    /// A hash of what other files can tell of it, besides its declarations.
    standing: u64,
    version: Id,
    unit: Mutex<Option<Unit>>,
}

/// How a file comes to see another's declarations, from the surest way to the least.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Sight {
    Included,
    /// What includes this header includes that too.
    ByHost,
    Unseen,
}

impl<'w> Workspace<'w> {
    pub fn link(
        project: &'w Project<'w>,
        preprocessor: &'w Preprocessor<'w>,
        compiler: Option<Bindings>,
        cache: &Cache,
    ) -> Self {
        let ids = Vec::from_iter(project.file_ids());
        let room = Mutex::new(KEPT_BYTES);
        let summarise = |&id: &FileId| {
            let (file, key, mut unit) = (project.file(id), preprocessor.key(id), None);
            let outline = cache.get_or_make(&format!("{key}.outline"), || {
                Outline::of(unit.insert(Unit::parse(preprocessor.expand(id))))
            });
            let mut room = room.lock().unwrap_or_else(PoisonError::into_inner);
            let unit = unit.filter(|_| room.checked_sub(file.text.len()).map(|left| *room = left).is_some());
            drop(room);
            let standing = FxBuildHasher.hash_one((
                &file.path,
                file.target,
                file.is_test,
                file.is_header,
                includes_unknown(file),
            ));
            Linked {
                placed: placing::place(&outline, None, &Vec::new),
                outline,
                standing,
                version: key,
                unit: Mutex::new(unit),
            }
        };
        let files = map_largest_first(&ids, |&id| project.file(id).text.len(), summarise);
        let targets = Vec::from_iter(
            project.targets.iter().map(|target| (&target.name, &target.depends_on, target.kind as u8)),
        );
        let settings = Answers::digest_of(targets);
        let mut workspace = Self {
            project,
            compiler,
            preprocessor,
            files,
            index: FxHashMap::default(),
            macros: FxHashMap::default(),
            settings,
        };
        // A class that is defined outside its scope is known only after the first round.
        workspace.place_qualified();
        workspace.place_qualified();
        let versions: Vec<Id> = ids.par_iter().map(|&id| workspace.version_of(id)).collect();
        for ((id, file), version) in ids.into_iter().zip(&mut workspace.files).zip(versions) {
            file.version = version;
            for index in 0..file.placed.len() {
                placing::keys(&file.outline, index, &file.placed)
                    .for_each(|key| workspace.index.entry(key).or_default().push(id.at(index as u32)));
            }
            for name in &file.outline.macros {
                workspace.macros.entry(Scope::default().key_in(listed::MACROS, name)).or_default().push(id);
            }
        }
        workspace
    }

    /// In the order of their files' paths.
    pub fn listed(&self, key: Key) -> &[Symbol] {
        self.index.get(&key).map_or(&[], Vec::as_slice)
    }

    pub fn files_with_macro(&self, key: Key) -> &[FileId] {
        self.macros.get(&key).map_or(&[], Vec::as_slice)
    }

    pub fn entry(&self, symbol: Symbol) -> &Entry {
        &self.files[symbol.file.index()].outline.entries[symbol.id as usize]
    }

    pub fn decl(&self, symbol: Symbol) -> &Decl {
        &self.entry(symbol).decl
    }

    pub fn placed(&self, symbol: Symbol) -> &Placed {
        &self.files[symbol.file.index()].placed[symbol.id as usize]
    }

    /// The declaration that it is written in.
    pub fn parent(&self, symbol: Symbol) -> Option<Symbol> {
        self.entry(symbol).parent.map(|parent| symbol.file.at(parent))
    }

    pub fn key_of(&self, symbol: Symbol) -> Key {
        let file = &self.files[symbol.file.index()];
        placing::keys(&file.outline, symbol.id as usize, &file.placed).next().unwrap_or_default()
    }

    /// The declaration whose name stands at a place.
    pub fn declared_at(&self, file: FileId, offset: u32, name: &str) -> Option<Symbol> {
        let mut entries = self.files[file.index()].outline.entries.iter();
        let found = entries.position(|it| {
            it.offset == offset && it.decl.name().text == name && it.decl.kind.signature().is_some()
        });
        found.map(|index| file.at(index as u32))
    }

    pub fn unit(&self, file: FileId) -> Unit {
        let kept = self.files[file.index()].unit.lock().unwrap_or_else(PoisonError::into_inner).take();
        kept.unwrap_or_else(|| Unit::parse(self.preprocessor.expand(file)))
    }

    /// How a file sees each of the files.
    pub fn sights(&self, file: FileId) -> Vec<Sight> {
        let mut sights = vec![Sight::Unseen; self.files.len()];
        self.each_seen(file, |seen, sight| sights[seen.index()] = sight);
        sights
    }

    /// Whether a file with these sights includes a header that is neither here nor standard.
    pub fn lacks_header(&self, sights: &[Sight]) -> bool {
        self.project
            .files
            .iter()
            .zip(sights)
            .any(|(file, sight)| *sight == Sight::Included && includes_unknown(file))
    }

    /// The surest sight of a file comes last.
    fn each_seen(&self, file: FileId, mut visit: impl FnMut(FileId, Sight)) {
        let hosts = self.project.hosts(file).into_iter().map(|host| (host, Sight::ByHost));
        for (start, sight) in hosts.chain([(file, Sight::Included)]) {
            self.project.closure(start).into_iter().chain([start]).for_each(|seen| visit(seen, sight));
        }
    }

    fn version_of(&self, id: FileId) -> Id {
        let (file, mut seen) = (&self.files[id.index()], Vec::new());
        self.each_seen(id, |other, sight| seen.push((self.files[other.index()].standing, sight as u8)));
        let scopes = Vec::from_iter(file.placed.iter().map(|it| it.inner.hash()));
        let includes =
            self.project.file(id).includes.iter().map(|it| it.file.map(|it| self.files[it.index()].standing));
        let compiled = self.compiler.as_ref().map(|it| it.of(id));
        Answers::digest_of((
            file.version,
            file.standing,
            self.project.file(id).dialect,
            seen,
            scopes,
            Vec::from_iter(includes),
            compiled,
        ))
    }

    fn place_qualified(&mut self) {
        let all = self.files.iter().flat_map(|file| file.outline.entries.iter().zip(&file.placed));
        let containers = all
            .filter(|(entry, _)| entry.decl.kind.is_tag() || matches!(entry.decl.kind, DeclKind::Namespace));
        let containers = containers.map(|(_, placed)| placed.inner.hash()).collect();
        let place = |(at, file): (usize, &Linked)| {
            let imported = || {
                let included = self.project.closure(FileId(at as u32)).into_iter();
                included.flat_map(|it| placing::usings(&self.files[it.index()].outline)).collect()
            };
            let has_qualifier = file.outline.entries.iter().any(|entry| entry.decl.path.is_qualified());
            has_qualifier.then(|| placing::place(&file.outline, Some(&containers), &imported))
        };
        let placed: Vec<_> = self.files.par_iter().enumerate().map(place).collect();
        for (file, placed) in self.files.iter_mut().zip(placed) {
            placed.into_iter().for_each(|placed| file.placed = placed);
        }
    }
}

fn includes_unknown(file: &SourceFile) -> bool {
    file.includes.iter().any(|include| include.file.is_none() && !crate::standard::is_header(&include.name))
}

impl driver::Workspace for Workspace<'_> {
    type Summary = ();
    type Part = ();
    type Lookup = Key;

    const ROOTS: &'static [RowId] = &[];

    fn settings(&self) -> Id {
        self.settings
    }

    fn path(&self, file: FileId) -> &str {
        &self.project.file(file).path
    }

    fn find(&self, path: &str) -> Option<FileId> {
        self.project.find(path)
    }

    fn version(&self, file: FileId) -> Id {
        self.files[file.index()].version
    }

    fn describe(&self, _: At<RowId>, _: Option<&()>, _: &mut Answers) {}

    fn look_up(&self, keys: &[Key], answers: &mut Answers) {
        for &key in keys {
            for &symbol in self.listed(key) {
                let (entry, Placed { scope, inner, is_local }) = (self.entry(symbol), self.placed(symbol));
                (
                    self.files[symbol.file.index()].standing,
                    entry.digest,
                    scope.hash(),
                    inner.hash(),
                    is_local,
                )
                    .hash(answers);
                // A compiler names a declaration by its place.
                self.compiler.as_ref().map(|_| entry.offset).hash(answers);
            }
            self.files_with_macro(key)
                .iter()
                .for_each(|file| self.files[file.index()].standing.hash(answers));
            // Ends the answer.
            u64::MAX.hash(answers);
        }
    }
}
