//! What libclang binds, for `--hir`. The library is loaded at run time, and nothing is built or run.

mod library;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::Arc;

use cfdb_core::{Error, ErrorKind, Result};
use cfdb_extract::cache::Cache;
use cfdb_extract::driver::{Answers, FileId};
use cfdb_extract::map_largest_first;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use self::library::Library;
use crate::project::{Dialect, Project};

/// By file.
pub struct Bindings(Vec<Vec<Binding>>);

/// A use of a function's name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Binding {
    /// Where the name is written, or else where the macro that writes it is used.
    pub offset: u32,
    pub name: SmolStr,
    /// Without inline and unnamed namespaces, and without template arguments.
    pub qname: SmolStr,
    pub is_virtual: bool,
    /// The path and the offset of the function's name in its definition, if that file sees one, or else in a
    /// declaration. None outside the workspace.
    pub declared: Option<(SmolStr, u32)>,
}

/// Has libclang read each source file, and each header that none of them includes.
///
/// # Errors
/// libclang is not installed, or too old.
pub fn bind(project: &Project<'_>, cache: &Cache) -> Result<Bindings> {
    let library = Library::load().map_err(|cause| {
        Error::new(ErrorKind::Tool, format!("--hir needs libclang to read C and C++: {cause}")).with_hint(
            "install it (on Debian or Ubuntu: apt-get install libclang-dev), or set LIBCLANG_PATH to its folder",
        )
    })?;
    let is_unit = |id: &FileId| {
        let file = project.file(*id);
        !file.is_fragment && (!file.is_header || file.includers.is_empty())
    };
    let units = Vec::from_iter(project.file_ids().filter(is_unit));
    let size = |id: &FileId| project.file(*id).text.len();
    let mut all = vec![BTreeSet::new(); project.files.len()];
    for (path, bindings) in
        map_largest_first(&units, size, |&id| read_unit(project, id, &library, cache)).concat()
    {
        project.find(&path).iter().for_each(|id| all[id.index()].extend(bindings.iter().cloned()));
    }
    Ok(Bindings(all.into_iter().map(Vec::from_iter).collect()))
}

impl Bindings {
    /// Sorted by offset and name.
    pub fn of(&self, file: FileId) -> &[Binding] {
        &self.0[file.index()]
    }

    /// There are several if the files that include a header give the name different meanings or declarations.
    pub fn at(&self, file: FileId, offset: u32, name: &str) -> &[Binding] {
        let all = self.of(file);
        let from = &all[all.partition_point(|it| (it.offset, &*it.name) < (offset, name))..];
        &from[..from.partition_point(|it| (it.offset, &*it.name) == (offset, name))]
    }
}

/// The bindings of one translation unit, by path.
fn read_unit(
    project: &Project<'_>,
    id: FileId,
    library: &Arc<Library>,
    cache: &Cache,
) -> Vec<(String, Vec<Binding>)> {
    let files = Vec::from_iter([id].into_iter().chain(project.closure(id)));
    let arguments = arguments(project, id, &files);
    let versions = Vec::from_iter(files.iter().map(|&it| (&project.file(it).path, project.file(it).hash)));
    let key = Answers::digest_of((&library.version, &arguments, versions));
    cache.get_or_make(&format!("{key}.clang"), || {
        // libclang gets the texts that cfdb has decoded, so that both count the same offsets, and a patch is seen.
        let texts =
            Vec::from_iter(files.iter().map(|&it| (&*project.file(it).path, &*project.file(it).text)));
        library.read(project.sources, &texts, &arguments)
    })
}

/// Of a compile command only the flags that say how to read the file are passed on: others can load plugins.
fn arguments(project: &Project<'_>, id: FileId, files: &[FileId]) -> Vec<String> {
    let (flags, is_cpp) = (project.flags(id), project.file(id).dialect == Dialect::Cpp);
    let language = if is_cpp { ["-xc++", "-std=gnu++20"] } else { ["-xc", "-std=gnu17"] };
    let mut arguments =
        Vec::from_iter(language.into_iter().chain(["-w", "-ferror-limit=0"]).map(str::to_owned));
    let fits = |argument: &&String| !argument.starts_with("-std=") || argument.contains("++") == is_cpp;
    arguments.extend(flags.arguments.iter().filter(fits).cloned());
    let here = |path: &str| project.sources.root().join(path).into_string();
    arguments.extend(flags.folders.iter().flat_map(|folder| ["-I".to_owned(), here(folder)]));
    arguments
        .extend(flags.forced.iter().flat_map(|&it| ["-include".to_owned(), here(&project.file(it).path)]));
    let mut guessed = BTreeSet::new();
    for include in files.iter().flat_map(|&file| &project.file(file).includes) {
        let folder = include.file.and_then(|file| project.file(file).path.strip_suffix(&include.name));
        // A guess must not hide a header of the system.
        let flag = if include.is_angled { "-idirafter" } else { "-iquote" };
        if let Some(folder) = folder.filter(|&folder| guessed.insert((flag, folder))) {
            arguments.extend([flag.to_owned(), here(folder)]);
        }
    }
    arguments
}
