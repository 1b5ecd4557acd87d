//! What can be said of a language as data.

use std::path::Path;

use super::{Notation, Runner};

type Names = &'static [&'static str];

/// A language's own ends in `..Spec::UNKNOWN`.
pub struct Spec {
    /// The values of `language` for code that can use each other. The first names the family.
    pub names: Names,
    /// The languages of the family, as messages spell them.
    pub titles: Names,
    /// Each extension of its source files, with their `language`.
    pub extensions: &'static [(&'static str, &'static str)],
    /// The extensions of data files, which are read only if there is source. Each is its files' `language` too.
    pub data_extensions: Names,

    /// The file names of its manifests. The first declares a package.
    pub manifests: Names,
    /// The files by which a folder is taken for a workspace.
    pub root_markers: Names,
    /// The lock files that its facts depend on.
    pub lock_files: Names,
    /// How the paths of the other files that its extractor reads end.
    pub settings_endings: Names,
    /// Each folder that a build or a package manager fills, with the manifest that must lie beside it, if any.
    pub output_folders: &'static [(&'static str, Option<&'static str>)],
    /// The hidden folders that its tools fill.
    pub tool_folders: Names,
    /// How the names of the files that its tools write among the source start.
    pub tool_files: Names,
    /// What the full path of a dependency's file holds.
    pub dependency_paths: Names,
    /// Where its tools write an lcov file.
    pub coverage_files: Names,
    /// Its extractor is given the links to folders, and notes that it does not follow them.
    pub notes_links: bool,

    /// The extensions of the files in which its ORMs declare tables.
    pub schema_extensions: Names,
    /// The packages that reach a database in ways that `Language::database` does not understand.
    pub unread_orms: Names,

    pub notation: Notation,
    /// The package that all code can use without declaring it.
    pub prelude: Option<&'static str>,
    /// Other standard packages that rules often name, so that a slip for one is caught.
    pub common_packages: Names,
    /// The types whose qname is their bare name.
    pub primitives: Names,
    /// The words that cannot be a name.
    pub keywords: Names,
    /// The words that start a path in code, and no qname.
    pub relative_roots: Names,
    /// The keyword that declares a module inside a file.
    pub module_keyword: Option<&'static str>,
    /// The values of `CallSite.resolver` that it writes.
    pub resolvers: Names,
    /// How the qnames start of the functions that run the closure that they are given on another thread.
    pub thread_starters: Names,
    /// Code can name what another module declares by a path, without an import.
    pub has_paths: bool,

    /// The facts of a dependency's item come from its declaration, and it gives path indexes.
    pub reads_dependencies: bool,
    /// Code is read only within a package, and can use only the packages that its manifest leads to.
    pub needs_declared_dependencies: bool,
    /// Reading a member may take a function as a value, so that an unbound reference may be a call site.
    pub has_function_members: bool,
    /// `--hir` adds to its facts.
    pub has_helper: bool,

    pub runners: &'static [Runner],
}

impl Spec {
    pub const UNKNOWN: Self = Self {
        names: &[],
        titles: &[],
        extensions: &[],
        data_extensions: &[],
        manifests: &[],
        root_markers: &[],
        lock_files: &[],
        settings_endings: &[],
        output_folders: &[],
        tool_folders: &[],
        tool_files: &[],
        dependency_paths: &[],
        coverage_files: &[],
        notes_links: false,
        schema_extensions: &[],
        unread_orms: &[],
        notation: Notation::Dotted,
        prelude: None,
        common_packages: &[],
        primitives: &[],
        keywords: &[],
        relative_roots: &[],
        module_keyword: None,
        resolvers: &[],
        thread_starters: &[],
        has_paths: false,
        reads_dependencies: false,
        needs_declared_dependencies: false,
        has_function_members: true,
        has_helper: false,
        runners: &[],
    };

    /// Empty for a language that cfdb does not read.
    pub fn family(&self) -> &'static str {
        self.names.first().copied().unwrap_or_default()
    }

    /// Whether cfdb has an extractor for it.
    pub fn is_read(&self) -> bool {
        !self.names.is_empty()
    }

    /// The `language` of one of its source files.
    pub fn language_of(&self, path: impl AsRef<Path>) -> Option<&'static str> {
        let extension = path.as_ref().extension()?;
        self.extensions.iter().find(|(own, _)| extension == *own).map(|(_, language)| *language)
    }

    /// Whether one of its builds or package managers fills the folder.
    pub fn is_output(&self, folder: &Path) -> bool {
        self.output_folders.iter().any(|(name, manifest)| {
            folder.ends_with(name) && manifest.is_none_or(|manifest| folder.with_file_name(manifest).exists())
        })
    }
}
