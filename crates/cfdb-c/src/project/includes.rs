//! Finds the file that each `#include` names, and decides which are pasted in.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use cfdb_extract::driver::FileId;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cmake::Build;
use super::paths::{folder_of, is_absolute, joined, name_of};
use super::{Include, Project, SourceFile};
use crate::preprocess::{IncludeName, IncludeNames};
use crate::standard;

/// How many files that fit a name equally well are taken for alternatives, as those of several platforms are.
const MAX_TIES: usize = 8;

struct Finder<'p> {
    project: &'p Project<'p>,
    /// By file name in lower case.
    by_name: FxHashMap<String, Vec<FileId>>,
    /// Those that any compile command or CMake file names.
    known_folders: BTreeSet<&'p str>,
}

pub(super) fn resolve(project: &mut Project<'_>, build: &Build) {
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    for (id, file) in project.file_ids().zip(&project.files) {
        by_name.entry(name_of(&file.path).to_lowercase()).or_default().push(id);
    }
    let known_folders = project.all_flags().flat_map(|flags| &flags.folders).chain(build.include_folders());
    let finder = Finder { project, by_name, known_folders: known_folders.map(String::as_str).collect() };
    let all = project
        .files
        .iter()
        .map(|file| &file.directives)
        .chain(project.all_flags().map(|flags| &flags.macros));
    let names = IncludeNames::new(all.collect());
    let ids = Vec::from_iter(project.file_ids());
    let found: Vec<Vec<Include>> = ids.par_iter().map(|&id| finder.includes(id, &names)).collect();
    project.files.iter_mut().zip(found).for_each(|(file, includes)| file.includes = includes);
    mark_fragments(project);
}

impl Finder<'_> {
    fn includes(&self, id: FileId, names: &IncludeNames<'_>) -> Vec<Include> {
        let (file, mut includes) = (self.project.file(id), Vec::<Include>::new());
        let names = names.of(&file.directives, &file.path);
        let mut uses = FxHashMap::<_, usize>::default();
        names.iter().for_each(|it| *uses.entry(&it.name).or_default() += 1);
        for it in &names {
            let found = self.find(id, it);
            for included in found.iter().copied().map(Some).chain(found.is_empty().then_some(None)) {
                let mut siblings = includes.iter().rev().take_while(|other| other.directive == it.directive);
                let is_pasted = siblings.all(|other| other.file.is_none())
                    && included
                        .is_some_and(|other| is_pasted(file, it, self.project.file(other), uses[&it.name]));
                let IncludeName { directive, offset, is_angled, .. } = *it;
                includes.push(Include {
                    offset,
                    name: it.name.clone(),
                    is_angled,
                    file: included,
                    is_pasted,
                    directive,
                });
            }
        }
        includes
    }

    /// Looks where a compiler would, and then guesses.
    fn find(&self, id: FileId, include: &IncludeName) -> Vec<FileId> {
        let (path, name) = (&self.project.file(id).path, &include.name);
        let beside = (!include.is_angled).then(|| folder_of(path));
        let folders = beside.into_iter().chain(self.project.flags(id).folders.iter().map(String::as_str));
        // A header that includes its own name in angle brackets means the system's.
        let is_other = |found: &FileId| *found != id || !include.is_angled;
        if let Some(found) =
            folders.filter_map(|folder| self.project.find(&joined(folder, name))).find(is_other)
        {
            return vec![found];
        }
        if is_absolute(name) {
            return Vec::from_iter(self.project.find(&self.project.sources.relative(name)));
        }
        let tail = joined("", name);
        let tail = tail.trim_start_matches("../");
        let is_standard = include.is_angled && standard::is_header(name);
        let namesakes = self.by_name.get(&name_of(tail).to_lowercase()).into_iter().flatten();
        let ranked = namesakes.filter(|&&other| other != id && !is_standard).filter_map(|&other| {
            let other_path = &self.project.file(other).path;
            let (root, rest) = other_path.split_at_checked(other_path.len().checked_sub(tail.len())?)?;
            let root = root.strip_suffix('/').or(root.is_empty().then_some(""))?;
            let shared = path.split('/').zip(other_path.split('/')).take_while(|(a, b)| a == b).count();
            let is_usual = root.is_empty() || matches!(name_of(root), "include" | "inc" | "src");
            // Windows and macOS ignore case.
            let rank = (rest != tail, Reverse(shared), !self.known_folders.contains(root), !is_usual);
            rest.eq_ignore_ascii_case(tail).then_some((rank, other))
        });
        let ranked = Vec::from_iter(ranked);
        let best = ranked.iter().map(|(rank, _)| rank).min();
        ranked.iter().filter(|(rank, _)| Some(rank) == best).map(|(_, other)| *other).take(MAX_TIES).collect()
    }
}

/// Whether a file's code makes sense only where it is included: inside a declaration, or as a list for a macro.
fn is_pasted(includer: &SourceFile, include: &IncludeName, included: &SourceFile, times: usize) -> bool {
    let is_template = || {
        included.directives.has_code()
            && (times > 1 || included.is_header)
            && includer.directives.passes_macro(include.directive, &included.directives)
    };
    include.is_nested || !included.directives.is_guarded() && is_template()
}

fn mark_fragments(project: &mut Project<'_>) {
    let targets = |file: &SourceFile, is_pasted: bool| {
        Vec::from_iter(file.includes.iter().filter(|it| it.is_pasted == is_pasted).filter_map(|it| it.file))
    };
    // What a pasted file includes stands in the same place, unless it is an ordinary header.
    let mut pending = Vec::from_iter(project.files.iter().flat_map(|file| targets(file, true)));
    let mut pasted = BTreeSet::new();
    while let Some(id) = pending.pop() {
        if !pasted.insert(id) || project.file(id).directives.is_guarded() {
            continue;
        }
        for at in 0..project.file(id).includes.len() {
            let includes = &project.file(id).includes;
            let is_first = at == 0 || includes[at - 1].directive != includes[at].directive;
            if let Some(inner) =
                includes[at].file.filter(|&it| is_first && !project.file(it).directives.is_guarded())
            {
                project.files[id.index()].includes[at].is_pasted = true;
                pending.push(inner);
            }
        }
    }
    for id in project.files.iter().flat_map(|file| targets(file, false)) {
        pasted.remove(&id);
    }
    pasted.retain(|&id| project.file(id).is_header || project.file(id).flags == 0);
    // Files that only paste each other are read by themselves.
    let mut pending = Vec::from_iter(project.file_ids().filter(|id| !pasted.contains(id)));
    while let Some(id) = pending.pop() {
        for inner in targets(project.file(id), true).into_iter().filter(|inner| pasted.remove(inner)) {
            project.files[inner.index()].is_fragment = true;
            pending.push(inner);
        }
    }
}
