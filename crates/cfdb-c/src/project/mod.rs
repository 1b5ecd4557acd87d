//! The C and C++ files of a workspace: what each includes, how it is compiled, and what it is built into.

mod cmake;
mod commands;
mod files;
mod includes;
mod paths;
mod targets;
#[cfg(test)]
pub(crate) mod tests;

use cfdb_core::{Id, Sources};
use cfdb_extract::driver::FileId;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use self::commands::Commands;
pub use self::commands::Flags;
pub use self::targets::{Target, TargetKind};
use crate::preprocess::Directives;

/// Each extension, with the language that its files have unless something tells otherwise.
#[rustfmt::skip]
pub const EXTENSIONS: &[(&str, &str)] = &[
    ("c", "c"), ("h", "c"), ("cc", "cpp"), ("cpp", "cpp"), ("cxx", "cpp"), ("c++", "cpp"), ("C", "cpp"), ("hh", "cpp"),
    ("hpp", "cpp"), ("hxx", "cpp"), ("h++", "cpp"), ("H", "cpp"), ("inl", "cpp"), ("ipp", "cpp"), ("tpp", "cpp"),
    ("tcc", "cpp"), ("txx", "cpp"),
];
pub const MANIFESTS: &[&str] = &[cmake::FILE, commands::FILE];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Dialect {
    C,
    Cpp,
}

pub struct Project<'s> {
    pub sources: &'s Sources,
    /// Sorted by path.
    pub files: Vec<SourceFile>,
    pub targets: Vec<Target>,
    /// The path of each manifest that could not be used, and why.
    pub problems: Vec<(String, String)>,
    /// The first are those of a file that no command compiles.
    flags: Vec<Flags>,
}

pub struct SourceFile {
    pub path: String,
    /// Without a byte order mark.
    pub text: String,
    /// Why the text is empty.
    pub unreadable: Option<String>,
    pub dialect: Dialect,
    pub is_header: bool,
    /// It is only ever pasted into other files.
    pub is_fragment: bool,
    pub is_test: bool,
    /// An index into the project's targets.
    pub target: usize,
    /// In order. One directive has several if it may name several files.
    pub includes: Vec<Include>,
    /// The files that include it without pasting it in, each with the index of its directive.
    pub includers: Vec<(FileId, u32)>,
    /// Of its bytes.
    pub hash: Id,
    pub directives: Directives,
    /// An index into the project's flags.
    flags: usize,
}

pub struct Include {
    /// Of the first character of the name.
    pub offset: u32,
    pub name: String,
    pub is_angled: bool,
    /// None if it is outside the workspace, or missing.
    pub file: Option<FileId>,
    /// The file's code is read as part of the includer's.
    pub is_pasted: bool,
    /// Its index among its file's directives.
    pub directive: u32,
}

impl Dialect {
    /// The value of `language`.
    pub fn name(self) -> &'static str {
        if self == Self::C { "c" } else { "cpp" }
    }
}

impl<'s> Project<'s> {
    /// `paths` are those of the source files and the manifests, and may be more.
    pub fn read(sources: &'s Sources, paths: &[String]) -> Self {
        let mut files = files::read(sources, paths);
        let commands = Commands::read(sources, paths, &files);
        let build = cmake::read(sources, paths, &files);
        files::add_included(sources, &commands.folders(), &mut files);
        let mut project =
            Self { sources, files, targets: Vec::new(), problems: Vec::new(), flags: Vec::new() };
        let outputs = commands.apply(&mut project);
        includes::resolve(&mut project, &build);
        files::classify(&mut project);
        targets::assign(&mut project, build, &outputs);
        project
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|at| FileId(at as u32))
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.index()]
    }

    pub fn file_ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    /// A header has those of a file that includes it.
    pub fn flags(&self, file: FileId) -> &Flags {
        &self.flags[self.file(file).flags]
    }

    pub fn all_flags(&self) -> impl Iterator<Item = &Flags> {
        self.flags.iter()
    }

    /// The other files that a file includes in any configuration, directly or not, in the order of their first inclusion.
    pub fn closure(&self, file: FileId) -> Vec<FileId> {
        let includes = self.file(file).includes.iter().filter_map(|include| include.file);
        self.reach(self.flags(file).forced.iter().copied().chain(includes), |other| other == file)
    }

    /// Some files and what they include, without those that are known already and what only those lead to.
    pub fn reach(
        &self,
        first: impl DoubleEndedIterator<Item = FileId>,
        is_known: impl Fn(FileId) -> bool,
    ) -> Vec<FileId> {
        let (mut pending, mut seen, mut found) =
            (Vec::from_iter(first.rev()), FxHashSet::default(), Vec::new());
        while let Some(file) = pending.pop() {
            if !is_known(file) && seen.insert(file) {
                found.push(file);
                pending.extend(self.file(file).includes.iter().rev().filter_map(|include| include.file));
            }
        }
        found
    }

    /// One chain of files through which a header is included, nearest first. The header may rely on what they declare.
    pub fn hosts(&self, header: FileId) -> Vec<FileId> {
        self.host_includes(header).into_iter().map(|(host, _)| host).collect()
    }

    /// As [`Self::hosts`], each with the index of the directive that leads on to the header.
    pub fn host_includes(&self, header: FileId) -> Vec<(FileId, u32)> {
        const LONGEST_CHAIN: usize = 16;
        let (mut chain, mut last) = (Vec::<(FileId, u32)>::new(), self.file(header));
        while last.is_header && chain.len() < LONGEST_CHAIN {
            let is_new = |file: FileId| file != header && chain.iter().all(|(known, _)| *known != file);
            let Some(&next) = last.includers.iter().find(|(file, _)| is_new(*file)) else { break };
            chain.push(next);
            last = self.file(next.0);
        }
        chain
    }
}
