//! The workspace as the binding of one file sees it. Each read of another file is recorded, so that
//! the file is bound again only when one of them would give something else.

mod answers;
mod link;

use std::ops::Index;
use std::sync::Arc;

use cfdb_core::Id;
use cfdb_extract::driver::{self, FileMap, RowId};
pub(crate) use cfdb_extract::driver::{At, FileId};
use smol_str::SmolStr;

use self::answers::{Lookup, Part};
pub(crate) use self::link::{File, LANGUAGE, Linked};
use crate::project::{self, ModuleId};
use crate::standard;
use crate::summary::{ClassId, DeclId, ExprId, FlowId, FuncId, Names, Summary, SymbolId};

pub(crate) type Reads = driver::Reads<Summary, Part, Lookup>;
type Opened = driver::Opened<Summary, Part>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Module {
    Own(ModuleId),
    Library(FileId),
}

pub(crate) struct Program<'a> {
    /// Only what no edit of a source file can change may be read from it directly.
    pub linked: &'a Linked<'a>,
    reads: &'a Reads,
    /// The file that is being bound.
    file: Option<FileId>,
    /// That file and those of libraries.
    unrecorded: FileMap<Opened>,
}

impl<'a> Program<'a> {
    pub fn new(linked: &'a Linked<'a>, reads: &'a Reads, file: Option<FileId>) -> Self {
        Self { linked, reads, file, unrecorded: FileMap::new(linked.file_count()) }
    }

    pub fn is_library(&self, file: FileId) -> bool {
        self.linked.own(file).is_none()
    }

    /// The qname of a file's module.
    pub fn name(&self, file: FileId) -> &'a str {
        self.about(file);
        self.linked.name(file).0
    }

    pub fn is_test(&self, file: FileId) -> bool {
        self.about(file);
        self.linked.own(file).is_some_and(|file| file.is_test)
    }

    pub fn is_broken(&self, file: FileId) -> bool {
        self.about(file).code.is_broken()
    }

    /// What a module has for the names that it does not bind.
    pub fn stars(&self, file: FileId) -> At<FlowId> {
        file.at(self.about(file).stars)
    }

    /// Whether a module has an `__all__` of which no part is computed.
    pub fn lists_all(&self, file: FileId) -> bool {
        self.about(file).lists_all()
    }

    pub fn offers(&self, file: FileId, name: &SmolStr) -> bool {
        self.ask(file.at(DeclId::TOP_LEVEL), || Part::Offers(name.clone())).offers(name)
    }

    pub fn global(&self, file: FileId, name: &str) -> Option<At<SymbolId>> {
        let summary = self.ask(file.at(DeclId::TOP_LEVEL), || Part::Name(name.into()));
        summary.globals.get(name).map(|symbol| file.at(symbol))
    }

    pub fn globals(&self, file: FileId) -> &Names {
        &self.ask(file.at(DeclId::TOP_LEVEL), || Part::Names).globals
    }

    pub fn member(&self, class: At<ClassId>, name: &str) -> Option<At<SymbolId>> {
        let summary = self.ask(class, || Part::Name(name.into()));
        summary[class.id].members.get(name).map(|symbol| class.file.at(symbol))
    }

    pub fn members(&self, class: At<ClassId>) -> &Names {
        &self.ask(class, || Part::Names)[class.id].members
    }

    pub fn results(&self, func: At<FuncId>) -> &[ExprId] {
        &self.ask(func, || Part::Results)[func.id].results
    }

    /// The id of the node that stands for a declaration of the workspace, if there is one.
    pub fn node_id(&self, decl: At<DeclId>) -> Option<Id> {
        let node = &self[decl.file.at(self[decl].node?)];
        Some(
            self.linked
                .own(decl.file)?
                .id
                .child(&[if node.is_field() { "Field" } else { "Item" }, &node.key]),
        )
    }

    /// The module of a file, or for a file of the workspace that of a folder `levels` above it.
    pub fn module_of(&self, file: FileId, levels: u32) -> Option<Module> {
        let Some(own) = self.linked.own(file) else {
            let (name, is_package) = self.linked.name(file);
            let dropped = levels.saturating_sub(u32::from(is_package)) as usize;
            return self.library(file, name.rsplitn(dropped + 1, '.').nth(dropped)?);
        };
        let path = match levels.checked_sub(1) {
            Some(up) => project::folders_above(&own.path).nth(up as usize)?,
            None => &self.linked.modules[own.module].path,
        };
        self.module_at(path)
    }

    /// By a path without an extension.
    pub fn module_at(&self, path: &str) -> Option<Module> {
        self.look_up(Lookup::At(path.to_owned()))
    }

    /// The module that a file imports by a bare name. An installed one is such only for another library.
    pub fn top(&self, importer: FileId, name: &str) -> Option<Module> {
        let Some(own) = self.linked.own(importer) else { return self.library(importer, name) };
        let found = self.look_up(Lookup::Top(project::split(&own.path).0.to_owned(), name.into()));
        // A file does not import itself in place of a package of its name.
        let is_hidden = found == Some(Module::Own(own.module))
            && self.linked.is_outside(name)
            && !own.path.contains("__init__.");
        found.filter(|_| !is_hidden).or_else(|| self.linked.standard(name).map(Module::Library))
    }

    pub fn child(&self, module: Module, name: &str) -> Option<Module> {
        match module {
            Module::Own(own) => {
                self.look_up(Lookup::Child(self.linked.modules[own].path.clone(), name.into()))
            }
            Module::Library(file) if self.linked.name(file).1 => {
                self.library(file, &format!("{}.{name}", self.name(file)))
            }
            Module::Library(_) => None,
        }
    }

    /// A module's code, and the stub beside that.
    pub fn files(&self, module: Module) -> impl Iterator<Item = FileId> + use<> {
        let files = match module {
            Module::Own(own) => [self.linked.modules[own].file, self.linked.modules[own].stub],
            Module::Library(file) => [Some(file), None],
        };
        files.into_iter().flatten()
    }

    pub fn module_name(&self, module: Module) -> &'a str {
        match module {
            Module::Own(own) => &self.linked.modules[own].qname,
            Module::Library(file) => self.name(file),
        }
    }

    /// The standard library imports nothing that is installed.
    fn library(&self, importer: FileId, name: &str) -> Option<Module> {
        let is_standard = self.linked.stub(importer).is_some() || standard::has_root_of(name);
        if is_standard { self.linked.standard(name) } else { self.linked.installed(name) }
            .map(Module::Library)
    }

    fn look_up(&self, lookup: Lookup) -> Option<Module> {
        let answer = self.linked.answer(&lookup);
        self.reads.look_up(lookup);
        answer.map(Module::Own)
    }

    fn about(&self, file: FileId) -> &Summary {
        self.ask(file.at(DeclId::TOP_LEVEL), || Part::File)
    }

    fn ask(&self, row: At<impl Into<RowId>>, part: impl FnOnce() -> Part) -> &Summary {
        match self.is_recorded(row.file) {
            true => self.opened(row.file).ask(row.id, part()),
            false => self.opened(row.file).read(row.id),
        }
    }

    #[inline]
    fn is_recorded(&self, file: FileId) -> bool {
        Some(file) != self.file && !self.is_library(file)
    }

    #[inline]
    fn opened(&self, file: FileId) -> &Opened {
        let load = || Arc::clone(self.linked.summary(file));
        match self.is_recorded(file) {
            true => self.reads.open(file, load),
            false => self.unrecorded.get_or_make(file, || Opened::unrecorded(load())),
        }
    }
}

impl<Id: Copy + Into<RowId>> Index<At<Id>> for Program<'_>
where
    Summary: Index<Id>,
{
    type Output = <Summary as Index<Id>>::Output;

    #[inline]
    fn index(&self, at: At<Id>) -> &Self::Output {
        &self.opened(at.file).read(at.id)[at.id]
    }
}
