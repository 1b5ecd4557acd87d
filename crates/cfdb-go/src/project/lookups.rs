//! What the binding of a file asks of the others, and the hashes of the answers, which the driver compares.
//!
//! Go declares every type that crosses a file, so outlines answer all of it. An edit in a function's body
//! changes no answer, and no other file is bound again.

use std::hash::Hash;

use cfdb_core::Id;
use cfdb_extract::driver::{self, Answers, At, FileId, RowId};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::Workspace;

pub(crate) type Reads = driver::Reads<(), (), Lookup>;

/// A package is given by its key, and a file by its path.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Lookup {
    /// With no name, all the methods of the receiver.
    Declared { package: SmolStr, receiver: SmolStr, name: Option<SmolStr> },
    /// The imports that have a name. With none, all of them.
    Imports { file: SmolStr, name: Option<SmolStr> },
    /// Where a path that a dependency imports leads, by the requirements of a module.
    Located { module: usize, path: SmolStr },
}

impl driver::Workspace for Workspace<'_> {
    type Summary = ();
    type Part = ();
    type Lookup = Lookup;

    const ROOTS: &'static [RowId] = &[];

    fn settings(&self) -> Id {
        self.settings
    }

    fn path(&self, file: FileId) -> &str {
        &self.files[file.index()].path
    }

    fn find(&self, path: &str) -> Option<FileId> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|at| FileId(at as u32))
    }

    fn version(&self, file: FileId) -> Id {
        let file = &self.files[file.index()];
        file.key.child(&[&file.path, &file.package.key, &file.package.path])
    }

    fn describe(&self, _: At<RowId>, _: Option<&()>, _: &mut Answers) {}

    fn look_up(&self, lookups: &[Lookup], answers: &mut Answers) {
        for lookup in lookups {
            match lookup {
                Lookup::Declared { package, receiver, name } => {
                    let Some(package) = self.package(package) else { continue };
                    for &(file, decl) in package.declared(receiver, name.as_deref()) {
                        let file = &package.files[file];
                        (&file.outline.entries[decl], &file.path, &file.condition).hash(answers);
                    }
                }
                Lookup::Imports { file, name } => {
                    let imports = self.find(file).into_iter().flat_map(|file| self.own_imports(file));
                    imports
                        .filter(|it| name.as_ref().is_none_or(|name| it.name == *name))
                        .for_each(|it| it.hash(answers));
                }
                Lookup::Located { module, path } => self.locate_in(*module, path).hash(answers),
            }
            // Ends the answer.
            u64::MAX.hash(answers);
        }
    }
}
