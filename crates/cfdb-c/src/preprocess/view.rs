//! The files and macros that can matter to one file's expansion.

use std::cell::RefCell;
use std::rc::Rc;

use cfdb_core::Id;
use cfdb_extract::driver::{Answers, FileId};
use rustc_hash::FxHashMap;

use super::directives::{Branch, Directives};
use super::macros::Definition;
use super::{Preprocessor, prelude};
use crate::project::{Project, SourceFile};
use crate::standard;

pub(super) struct View<'a> {
    pub project: &'a Project<'a>,
    pub own: FileId,
    preprocessor: &'a Preprocessor<'a>,
    /// The file, what it includes, and what comes before it in the files that include it.
    files: Vec<FileId>,
    reach: FxHashMap<FileId, Reach>,
    meanings: RefCell<FxHashMap<&'a str, Rc<Meanings<'a>>>>,
}

#[derive(Clone, Copy)]
struct Reach {
    /// The directives before this one count.
    limit: u32,
    is_included: bool,
    /// The includer and its branch, if there is one way to the file.
    route: Option<(FileId, u32)>,
}

/// All that a name may be in some configuration.
pub(super) struct Meanings<'a> {
    pub definitions: Vec<Definition<'a>>,
    /// It may also be something that code declares, or a macro with arguments from outside the workspace.
    pub is_function: bool,
}

impl<'a> View<'a> {
    pub fn new(preprocessor: &'a Preprocessor<'a>, own: FileId) -> Self {
        let project = preprocessor.project;
        let (files, reach, meanings) = Default::default();
        let mut view = Self { project, own, preprocessor, files, reach, meanings };
        let included = Vec::from_iter([own].into_iter().chain(project.closure(own)));
        let mut routes = FxHashMap::default();
        for &file in &included {
            for include in &project.file(file).includes {
                let route = (file, view.directives(file).all[include.directive as usize].branch);
                routes.entry(include.file).and_modify(|it| *it = None).or_insert(Some(route));
            }
        }
        for file in included {
            let route = routes.get(&Some(file)).copied().flatten().filter(|_| file != own);
            view.add(file, Reach { limit: u32::MAX, is_included: true, route });
        }
        let before = |limit| Reach { limit, is_included: false, route: None };
        for (host, limit) in project.host_includes(own) {
            view.add(host, before(limit));
            let earlier = project.file(host).includes.iter().filter(|it| it.directive < limit);
            for file in project.reach(earlier.filter_map(|it| it.file), |file| view.reach.contains_key(&file))
            {
                view.add(file, before(u32::MAX));
            }
        }
        for &(includer, limit) in &project.file(own).includers {
            if view.directives(includer).defines_before(limit) {
                view.add(includer, before(limit));
            }
        }
        view
    }

    pub fn file(&self) -> &'a SourceFile {
        self.project.file(self.own)
    }

    pub fn directives(&self, file: FileId) -> &'a Directives {
        &self.project.file(file).directives
    }

    /// A hash of all that the expansion reads.
    pub fn key(&self) -> Id {
        let (file, flags) = (self.file(), self.project.flags(self.own));
        let others = self.files.iter().map(|it| {
            let Reach { limit, is_included, .. } = self.reach[it];
            (self.preprocessor.digests[it.index()], limit, is_included)
        });
        let forced = Vec::from_iter(flags.forced.iter().map(|&it| &self.project.file(it).path));
        let sort = (file.dialect, file.is_header, file.is_fragment);
        Answers::digest_of((file.hash, sort, flags.macros.digest, forced, Vec::from_iter(others)))
    }

    /// Whether anything in the workspace or the prelude is a macro of this name.
    pub fn may_be_macro(&self, name: &str) -> bool {
        self.preprocessor.index.contains_key(name)
    }

    pub fn meanings(&self, name: &'a str) -> Rc<Meanings<'a>> {
        let make = || {
            let (definitions, declarers) = self.preprocessor.index.get(name).map(|it| (&it.0, &it.1)).unzip();
            let is_seen = |it: &&Definition<'a>| {
                let reach = it.file.and_then(|file| self.reach.get(&file));
                let is_undone =
                    |limit| it.file != Some(self.own) && it.of.undone_at.is_some_and(|at| at < limit);
                reach.is_some_and(|reach| it.directive < reach.limit && !is_undone(reach.limit))
            };
            let definitions = Vec::from_iter(definitions.into_iter().flatten().filter(is_seen).copied());
            let is_function = declarers.into_iter().flatten().any(|&file| self.is_included(file))
                || standard::get(name).is_some_and(|it| it.kind == standard::Kind::Function)
                || definitions.iter().any(|it| self.stands_in(it, &definitions));
            Rc::new(Meanings { definitions, is_function })
        };
        Rc::clone(self.meanings.borrow_mut().entry(name).or_insert_with(make))
    }

    /// The built-in macros that stand in for the frameworks that the file sees.
    pub fn sketches(&self) -> FxHashMap<&'a str, Definition<'a>> {
        let included = self.files.iter().filter(|&&file| self.is_included(file));
        prelude::of_sections(included.fold(0, |bits, file| bits | self.preprocessor.sections[file.index()]))
    }

    /// Whether the file itself leads to another, and does not merely come after it.
    pub fn is_included(&self, file: FileId) -> bool {
        self.reach.get(&file).is_some_and(|reach| reach.is_included)
    }

    /// The branches that a configuration must take to come to one, innermost first.
    pub fn branches_around(
        &self,
        first: Option<(FileId, u32)>,
    ) -> impl Iterator<Item = (FileId, u32, &'a Branch)> {
        const LONGEST_ROUTE: usize = 32;

        let route = std::iter::successors(first, |(file, _)| self.reach.get(file)?.route).take(LONGEST_ROUTE);
        route
            .flat_map(|(file, branch)| self.directives(file).path(branch).map(move |(at, it)| (file, at, it)))
    }

    /// Whether a macro with arguments has a neighbouring branch that does not define it, and includes an outside header.
    fn stands_in(&self, definition: &Definition<'a>, all: &[Definition<'a>]) -> bool {
        let Some(file) = definition.file.filter(|_| definition.of.params.is_some()) else { return false };
        let directives = self.directives(file);
        let Some((_, own)) = directives.path(definition.branch).next() else { return false };
        let outside = self
            .project
            .file(file)
            .includes
            .iter()
            .filter(|it| it.file.is_none() && !standard::is_header(&it.name));
        outside.filter_map(|it| directives.path(directives.all[it.directive as usize].branch).next()).any(
            |(_, other)| {
                other.group == own.group
                    && !all.iter().any(|it| it.file == Some(file) && other.directives.contains(&it.directive))
            },
        )
    }

    fn add(&mut self, file: FileId, reach: Reach) {
        self.reach.entry(file).or_insert_with(|| {
            self.files.push(file);
            reach
        });
    }
}
