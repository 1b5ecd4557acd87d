//! Ids and qnames. Neither depends on where a thing stands in its file: things that are alike are
//! told apart by their order.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use cfdb_core::{Id, Label};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::check::{Checker, Entity};
use crate::program::{At, FileId, Program};
use crate::project::Target;
use crate::standard::Extern;
use crate::summary::{Decl, DeclId, DeclKind, Expr, ExprId, FuncId, ItemKind, Role, Row, SpaceId};

/// Keeps these ids apart from those of other extractors.
const LANGUAGE: &str = "typescript";

pub(super) struct Identities<'p> {
    program: &'p Program,
    files: Vec<FileIds>,
    /// The other names that exports give to an item.
    paths: BTreeMap<At<DeclId>, BTreeSet<String>>,
    /// The specifiers of each module that are neither relative nor a plain name.
    aliases: BTreeMap<FileId, BTreeSet<&'p str>>,
}

#[derive(Default)]
struct FileIds {
    /// For each declaration: how many like it its parent has before it, and its id if it has a node.
    decls: Vec<(u32, Option<Id>)>,
    literals: OnceLock<FxHashMap<ExprId, Id>>,
}

/// Numbers the occurrences of each key.
#[derive(Default)]
pub(super) struct Ordinals(FxHashMap<Id, u32>);

impl Ordinals {
    pub fn next(&mut self, owner: Id, label: Label, key: &[&str]) -> Id {
        let first = owner.child(&[&[label.as_str()], key].concat());
        let count = self.0.entry(first).or_default();
        *count += 1;
        if *count == 1 { first } else { first.child(&[&count.to_string()]) }
    }
}

impl<'p> Identities<'p> {
    pub fn of(program: &'p Program) -> Self {
        let files =
            (0..program.files.len() as u32).into_par_iter().map(|file| file_ids(program, FileId(file)));
        let workspace: Vec<FileId> = program.workspace_files().collect();
        let names: Vec<_> =
            workspace.into_par_iter().flat_map_iter(|file| exported_paths(program, file)).collect();
        let mut paths = BTreeMap::<_, BTreeSet<_>>::new();
        names.into_iter().for_each(|(decl, path)| _ = paths.entry(decl).or_default().insert(path));
        let mut aliases = BTreeMap::<_, BTreeSet<_>>::new();
        for (import, target) in
            program.files.iter().flat_map(|file| file.summary.imports.iter().zip(&file.imports))
        {
            let is_alias = !import.specifier.starts_with('.') && import.specifier.contains(['/', '#']);
            if let (Target::Script(file), true) = (target, is_alias) {
                aliases.entry(*file).or_default().insert(import.specifier.as_str());
            }
        }
        Self { program, files: files.collect(), paths, aliases }
    }

    pub fn decl(&self, at: At<DeclId>) -> Id {
        decl_id(self.program, &self.files[at.file.0 as usize].decls, at)
    }

    /// The id of the method that a property is when something calls it.
    pub fn called_member(&self, at: At<DeclId>) -> Id {
        self.decl(at).child(&["Method"])
    }

    pub fn module(&self, file: FileId) -> Id {
        Id::of(&[LANGUAGE, "Module", &self.program[file].path])
    }

    pub fn file(&self, file: FileId) -> Id {
        Id::of(&[LANGUAGE, "File", &self.program[file].path])
    }

    pub fn package(&self, package: usize) -> Id {
        let package = &self.program.packages.all[package];
        Id::of(&[LANGUAGE, "Crate", &package.name, &package.folder])
    }

    /// The id of a parameter of an item's [`main_func`].
    pub fn param(&self, item: At<DeclId>, param: DeclId) -> Id {
        let param = &self.program[item.file.at(param)];
        // Sloppy code may repeat a name, and `_` often is.
        let is_repeated = param.name.starts_with('_');
        self.decl(item).child(&[
            "Param",
            &param.name,
            &if is_repeated { param.position } else { 0 }.to_string(),
        ])
    }

    /// The id of a string or a number, which an argument in another file may need.
    pub fn literal(&self, at: At<ExprId>) -> Option<Id> {
        let literals = self.files[at.file.0 as usize].literals.get_or_init(|| {
            let mut ordinals = Ordinals::default();
            let literals = Expr::all(&self.program[at.file].summary).filter_map(|(id, expr)| {
                let (kind, text) = super::literals::kind_and_text(expr)?;
                Some((id, ordinals.next(self.decl(at.file.at(expr.host)), Label::LITERAL, &[kind, text])))
            });
            literals.collect()
        });
        literals.get(&at.id).copied()
    }

    pub fn qname(&self, at: At<DeclId>) -> String {
        let file = &self.program[at.file];
        let mut names: Vec<&str> = ancestors(self.program, at).map(|decl| decl.name.as_str()).collect();
        names.truncate((names.len() - 1).max(1));
        names.reverse();
        format!("{}:{}", file.path, names.join("."))
    }

    /// An item's other names: those that exports give to it, or to the class or namespace around it.
    pub fn paths(&self, at: At<DeclId>) -> Vec<String> {
        let decl = &self.program[at];
        let mut paths: Vec<String> = self.paths.get(&at).into_iter().flatten().cloned().collect();
        if decl.parent != DeclId::TOP_LEVEL && (decl.is_exported || (decl.owner.is_some() && !decl.is_inline))
        {
            paths.extend(
                self.paths(at.file.at(decl.parent)).iter().map(|outer| format!("{outer}.{}", decl.name)),
            );
        }
        paths
    }

    pub fn aliases(&self, file: FileId) -> Vec<String> {
        self.aliases.get(&file).into_iter().flatten().map(ToString::to_string).collect()
    }

    pub fn is_test(&self, at: At<DeclId>) -> bool {
        self.program[at.file].is_test
            || ancestors(self.program, at).any(|decl| decl.role == Role::Item(ItemKind::Test))
    }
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
pub(super) fn main_func(program: &Program, at: At<DeclId>) -> Option<FuncId> {
    let funcs = program[at].funcs.iter().copied();
    funcs.clone().find(|&func| program[at.file.at(func)].has_body).or_else(|| funcs.clone().next())
}

/// A declaration and those around it, out to the file's top level.
fn ancestors(program: &Program, at: At<DeclId>) -> impl Iterator<Item = &Decl> {
    let summary = &program[at.file].summary;
    let outer = |&decl: &DeclId| (decl != DeclId::TOP_LEVEL).then(|| summary[decl].parent);
    std::iter::successors(Some(at.id), outer).map(|decl| &summary[decl])
}

fn file_ids(program: &Program, file: FileId) -> FileIds {
    let mut counts = FxHashMap::<_, u32>::default();
    let mut decls = Vec::new();
    for (id, decl) in Decl::all(&program[file].summary) {
        if matches!(decl.kind, DeclKind::TypeParam { .. } | DeclKind::Param { .. } | DeclKind::Import(_)) {
            decls.push((0, None));
            continue;
        }
        let count = counts.entry((decl.parent, kind_name(decl), decl.name.as_str())).or_default();
        decls.push((*count, None));
        *count += 1;
        if decl.role != Role::None {
            decls[id.0 as usize].1 = Some(decl_id(program, &decls, file.at(id)));
        }
    }
    FileIds { decls, ..FileIds::default() }
}

fn decl_id(program: &Program, known: &[(u32, Option<Id>)], at: At<DeclId>) -> Id {
    let ((ordinal, id), decl) = (known[at.id.0 as usize], &program[at]);
    id.unwrap_or_else(|| {
        if at.id == DeclId::TOP_LEVEL {
            return Id::of(&[LANGUAGE, "TopLevel", &program[at.file].path]);
        }
        decl_id(program, known, at.file.at(decl.parent)).child(&[
            kind_name(decl),
            &decl.name,
            &ordinal.to_string(),
        ])
    })
}

fn kind_name(decl: &Decl) -> &'static str {
    match decl.role {
        Role::Item(ItemKind::Method) if decl.is_static => "static Method",
        Role::Item(kind) => kind.name(),
        Role::Field => "Field",
        Role::Variant => "Variant",
        Role::None if decl.owner.is_some() => "member",
        Role::None => "local",
    }
}

/// The path that each of a file's exports gives to an item, also under the name of its package.
fn exported_paths(program: &Program, file: FileId) -> Vec<(At<DeclId>, String)> {
    let (path, package) = (&program[file].path, &program.packages.all[program[file].package]);
    let entries = package.entries.iter().filter(|(_, script)| script == path);
    let roots: Vec<&String> = entries.map(|(specifier, _)| specifier).chain([path]).collect();
    let mut checker = Checker::new(program);
    let mut paths = Vec::new();
    for name in program.exports(file.at(SpaceId::MODULE)).names.keys() {
        for entity in checker.exported(file.at(SpaceId::MODULE), name).entities() {
            let Entity::Decl(decl) = entity else { continue };
            let is_own_name =
                |root: &String| decl.file == file && root == path && program[*decl].name == *name;
            let roots = roots.iter().filter(|root| !is_own_name(root));
            paths.extend(roots.map(|root| (*decl, format!("{root}:{name}"))));
        }
    }
    paths
}
