//! What a binding can ask of other files, and the hashes of the answers, which the driver compares.

use std::hash::Hash;

use cfdb_core::Id;
use cfdb_extract::driver::{Answers, At, FileId, RowId, Workspace};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::Linked;
use crate::project::ModuleId;
use crate::summary::{ClassId, DeclId, FlowId, FuncId, Names, Summary};

/// A question about a row. Those about a whole file are put to its top level.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Part {
    /// Its module's qname, whether it is a test or is broken, its star imports, and whether it has `__all__`.
    File,
    /// Whether `__all__` lists a name.
    Offers(SmolStr),
    /// One name of a module or a class.
    Name(SmolStr),
    Names,
    Results,
}

/// A question about the tree of modules. A `String` is a path without an extension.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Lookup {
    At(String),
    Top(String, SmolStr),
    Child(String, SmolStr),
}

impl Workspace for Linked<'_> {
    type Summary = Summary;
    type Part = Part;
    type Lookup = Lookup;

    const ROOTS: &'static [RowId] = &[DeclId::TOP_LEVEL.row(), FlowId::UNSET.row(), FlowId::BUILTIN.row()];

    fn settings(&self) -> Id {
        self.settings
    }

    fn path(&self, file: FileId) -> &str {
        &self.files[file.index()].path
    }

    fn find(&self, path: &str) -> Option<FileId> {
        self.file_at(path)
    }

    fn version(&self, file: FileId) -> Id {
        self.files[file.index()].version
    }

    fn describe(&self, row: At<RowId>, part: Option<&Part>, answers: &mut Answers) {
        let (summary, index) = (&**self.summary(row.file), row.id.index);
        let names = || -> &Names {
            if row.id == ClassId(index).row() { &summary[ClassId(index)].members } else { &summary.globals }
        };
        match part {
            None => summary.hash_row(row.id, answers),
            Some(Part::File) => {
                let is_test = self.files[row.file.index()].is_test;
                (
                    self.name(row.file).0,
                    is_test,
                    summary.code.is_broken(),
                    summary.stars,
                    summary.lists_all(),
                )
                    .hash(answers);
            }
            Some(Part::Offers(name)) => summary.offers(name).hash(answers),
            Some(Part::Name(name)) => names().get(name).hash(answers),
            Some(Part::Names) => names().0.hash(answers),
            Some(Part::Results) if row.id == FuncId(index).row() => {
                summary[FuncId(index)].results.0.hash(answers)
            }
            Some(Part::Results) => {}
        }
    }

    fn look_up(&self, lookups: &[Lookup], answers: &mut Answers) {
        for lookup in lookups {
            let described = self.answer(lookup).map(|module| {
                let module = &self.modules[module];
                let files = [module.file, module.stub].map(|file| file.map(|file| self.path(file)));
                (&module.path, &module.qname, module.is_named_package(), files)
            });
            described.hash(answers);
        }
    }
}

impl Linked<'_> {
    pub(super) fn answer(&self, lookup: &Lookup) -> Option<ModuleId> {
        match lookup {
            Lookup::At(path) => self.modules.at(path),
            Lookup::Top(folder, name) => self.top(folder, name),
            Lookup::Child(path, name) => self.modules.child(self.modules.at(path)?, name),
        }
    }
}
