//! The ids of files, packages, parameters and what lies outside, and the qnames of declarations.

use cfdb_core::Id;
use cfdb_extract::writer::SourceFile;

use super::Emitter;
use crate::program::{At, File, LANGUAGE, Program};
use crate::project::Packages;
use crate::standard::Extern;
use crate::summary::{Decl, DeclId, FuncId, ItemKind, Role};

impl<'p> Emitter<'p> {
    pub(super) fn qname(&self, decl: DeclId) -> String {
        let mut names: Vec<&str> = self.ancestors(decl).map(|decl| decl.name.as_str()).collect();
        names.truncate((names.len() - 1).max(1));
        names.reverse();
        format!("{}:{}", self.path, names.join("."))
    }

    pub(super) fn is_test(&self, decl: DeclId) -> bool {
        self.program[self.file].is_test
            || self.ancestors(decl).any(|decl| decl.role == Role::Item(ItemKind::Test))
    }

    /// A declaration and those around it, out to the file's top level.
    fn ancestors(&self, decl: DeclId) -> impl Iterator<Item = &'p Decl> {
        let summary = self.summary;
        let outer = |&decl: &DeclId| (decl != DeclId::TOP_LEVEL).then(|| summary[decl].parent);
        std::iter::successors(Some(decl), outer).map(|decl| &summary[decl])
    }
}

pub(super) fn source_file(packages: &Packages, file: &File) -> SourceFile {
    SourceFile {
        path: file.path.as_str().into(),
        crate_name: packages.all[file.package].name.as_str().into(),
        language: file.language().into(),
        file_id: Id::of(&[LANGUAGE, "File", &file.path]),
        crate_id: package_id(packages, file.package),
    }
}

pub(super) fn module_id(path: &str) -> Id {
    Id::of(&[LANGUAGE, "Module", path])
}

pub(super) fn package_id(packages: &Packages, package: usize) -> Id {
    let package = &packages.all[package];
    Id::of(&[LANGUAGE, "Crate", &package.name, &package.folder])
}

/// The id of a parameter of an item's [`main_func`].
pub(super) fn param_id(program: &Program<'_>, item: At<DeclId>, param: DeclId) -> Id {
    let param = &program[item.file.at(param)];
    // Sloppy code may repeat a name, and `_` often is.
    let is_repeated = param.name.starts_with('_');
    program.decl_id(item).child(&[
        "Param",
        &param.name,
        &if is_repeated { param.position } else { 0 }.to_string(),
    ])
}

pub(super) fn extern_id(path: &Extern) -> Id {
    Id::of(&[LANGUAGE, "extern", &path.package, &path.path])
}

pub(super) fn extern_package_id(name: &str) -> Id {
    Id::of(&[LANGUAGE, "extern Crate", name])
}

pub(super) fn primitive_id(name: &str) -> Id {
    Id::of(&[LANGUAGE, "Primitive", name])
}

pub(super) fn data_file_id(path: &str) -> Id {
    Id::of(&[LANGUAGE, "data", path])
}

/// The one of a declaration's overloads that gives it its parameters: the first with a body, if any.
pub(super) fn main_func(program: &Program<'_>, at: At<DeclId>) -> Option<FuncId> {
    let funcs = program[at].funcs.iter().copied();
    funcs.clone().find(|&func| program[at.file.at(func)].has_body).or_else(|| funcs.clone().next())
}
