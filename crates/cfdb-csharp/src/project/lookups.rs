//! What the binding of a file asks of the others, and the hashes of the answers, which the driver compares.
//!
//! C# declares the type of everything that crosses a file, so outlines answer all of it. An edit in a method's body
//! changes no answer, and no other file is bound again.

use std::hash::Hash;

use cfdb_core::Id;
use cfdb_extract::driver::{self, Answers, At, FileId, RowId};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::Workspace;

pub(crate) type Reads = driver::Reads<(), (), Lookup>;

/// A type is given by its name alone, which stands for all that have it.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Lookup {
    Type(SmolStr),
    /// With no second name, all the members of the type.
    Members(SmolStr, Option<SmolStr>),
    Extensions(SmolStr),
    Namespace(SmolStr),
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
        Answers::digest_of((file.key, &file.path, &file.projects, &file.ids))
    }

    fn describe(&self, _: At<RowId>, _: Option<&()>, _: &mut Answers) {}

    fn look_up(&self, lookups: &[Lookup], answers: &mut Answers) {
        for lookup in lookups {
            match lookup {
                Lookup::Type(name) => self.types_named(name).for_each(|(file, index)| {
                    (
                        &file.outline.types[index],
                        file.ids[index],
                        &file.path,
                        &file.projects,
                        &file.outline.scopes,
                    )
                        .hash(answers);
                }),
                Lookup::Members(ty, name) => self.types_named(ty).for_each(|(file, index)| {
                    file.outline.types[index].members_named(name.as_deref()).hash(answers);
                }),
                Lookup::Extensions(name) => self.extending(name).for_each(|decl| decl.key.hash(answers)),
                Lookup::Namespace(name) => self.owners_of(name).for_each(|owner| owner.hash(answers)),
            }
            // Ends the answer.
            u64::MAX.hash(answers);
        }
    }
}
