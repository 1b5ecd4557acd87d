//! What a binding can ask of other files, and the hashes of the answers, which the driver compares.

use std::hash::Hash;
use std::ops::Index;

use cfdb_core::Id;
use cfdb_extract::driver::{Answers, At, FileId, FileMap, RowId, Workspace};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::{Linked, Opened, Provider};
use crate::summary::{
    AnyId, DeclId, ExprId, FuncId, ImportId, PatternId, ShapeId, SpaceId, Summary, SymbolId, TyId,
};

/// A question about a row. Those about a whole file are put to its module.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Part {
    /// Whether the file is a module, and whether it has gaps.
    File,
    Global(SmolStr),
    Blocks(SmolStr),
    Export(SmolStr),
    Stars,
    Results,
    Calls,
    TypesInside,
    /// The id of a declaration's or a literal's node.
    Id,
    /// An expression's number.
    Number,
}

/// A question about the workspace. A string is a file's path.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Lookup {
    Origin {
        module: String,
        name: SmolStr,
    },
    OtherExports(String),
    Names(String),
    Global(SmolStr),
    Ambient(SmolStr),
    Additions(String),
    /// The files below a folder.
    Below(String),
    AutoImport {
        scope: usize,
        name: SmolStr,
        is_tag: bool,
    },
    Twins(String),
}

impl Workspace for Linked<'_> {
    type Summary = Summary;
    type Part = Part;
    type Lookup = Lookup;

    const ROOTS: &'static [RowId] = &[SpaceId::MODULE.row(), DeclId::TOP_LEVEL.row()];

    fn settings(&self) -> Id {
        self.settings
    }

    fn path(&self, file: FileId) -> &str {
        &self[file].path
    }

    fn find(&self, path: &str) -> Option<FileId> {
        self.file_at(path)
    }

    fn version(&self, file: FileId) -> Id {
        self[file].version
    }

    fn describe(&self, row: At<RowId>, part: Option<&Part>, answers: &mut Answers) {
        let (file, summary, id) = (&self[row.file], &**self.summary(row.file), AnyId::of(row.id));
        let Some(part) = part else {
            summary.hash_row(row.id, answers);
            match id {
                AnyId::ExprId(expr) => {
                    hash_each(summary.narrowings(expr), answers);
                    hash_each(summary.operands(expr), answers);
                }
                AnyId::ImportId(import) => file.target(import).map(|&file| self.path(file)).hash(answers),
                _ => {}
            }
            return;
        };
        match (part, id) {
            (Part::File, _) => (summary.is_module, summary.gaps.is_empty()).hash(answers),
            (Part::Global(name), _) => hash_each(summary.globals(name), answers),
            (Part::Blocks(specifier), _) => hash_each(summary.blocks(specifier), answers),
            (Part::Export(name), AnyId::SpaceId(space)) => hash_each(summary[space].named(name), answers),
            (Part::Stars, AnyId::SpaceId(space)) => summary[space].stars.hash(answers),
            (Part::Results, AnyId::FuncId(func)) => summary[func].results.hash(answers),
            (Part::Calls, AnyId::FuncId(func)) => hash_each(summary.calls_in(func), answers),
            (Part::TypesInside, AnyId::DeclId(decl)) => {
                hash_each(summary.types_inside(decl).map(TyId), answers)
            }
            (Part::Id, AnyId::DeclId(decl)) => file.ids.decl(summary, decl).hash(answers),
            (Part::Id, AnyId::ExprId(expr)) => file.ids.literal(summary, expr).hash(answers),
            (Part::Number, _) => row.id.index.hash(answers),
            _ => {}
        }
    }

    fn look_up(&self, lookups: &[Lookup], answers: &mut Answers) {
        let reaches = FileMap::new(self.files.len());
        let reach = |path| self.file_at(path).map(|file| reaches.get_or_make(file, || self.reach(file)));
        let paths = |files: Option<&Vec<FileId>>, answers: &mut Answers| {
            hash_each(files.into_iter().flatten().map(|&file| self.path(file)), answers);
        };
        for lookup in lookups {
            match lookup {
                Lookup::Origin { module, name } => {
                    let origin = reach(module).and_then(|reach| self.origin(reach, name));
                    origin.map(|origin| (self.path(origin.file), origin.stars)).hash(answers);
                }
                Lookup::OtherExports(module) => {
                    reach(module).map(|reach| (reach.has_names, &reach.packages)).hash(answers);
                }
                Lookup::Names(module) => {
                    let names = reach(module).into_iter().flat_map(|reach| self.origins(reach));
                    hash_each(names.map(|(name, origin)| (name, origin.through.map(|star| star.0))), answers);
                }
                Lookup::Below(folder) => {
                    hash_each(self.files_below(folder).map(|file| self.path(file)), answers)
                }
                Lookup::Global(name) => paths(self.globals.get(name), answers),
                Lookup::Ambient(specifier) => paths(self.ambient.get(specifier), answers),
                Lookup::AutoImport { scope, name, is_tag } => {
                    let providers =
                        self.providers(*scope, name, *is_tag).iter().map(|provider| match provider {
                            Provider::Script(file, name) => (true, self.path(*file), name),
                            Provider::Package(module, name) => (false, module.as_str(), name),
                        });
                    hash_each(providers, answers);
                }
                Lookup::Twins(stem) => paths(Some(&self.twins(stem)), answers),
                Lookup::Additions(path) => {
                    let additions = self.file_at(path).into_iter().flat_map(|file| &self[file].additions);
                    hash_each(additions.map(|it| (self.path(it.file), &it.specifier, &it.name)), answers);
                }
            }
        }
    }
}

macro_rules! recorded {
    ($($id:ident)*) => {$(
        impl Index<$id> for Opened {
            type Output = <Summary as Index<$id>>::Output;

            #[inline]
            fn index(&self, id: $id) -> &Self::Output {
                &self.read(id)[id]
            }
        }
    )*};
}

recorded!(DeclId ExprId TyId FuncId ShapeId SpaceId SymbolId PatternId ImportId);

/// Hashes a list together with its end.
fn hash_each(items: impl Iterator<Item = impl Hash>, answers: &mut Answers) {
    items.map(Some).chain([None]).for_each(|item| item.hash(answers));
}
