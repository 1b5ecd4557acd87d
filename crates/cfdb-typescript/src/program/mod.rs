//! The workspace as the binding of one file sees it. Each read of another file is recorded, so that
//! the file is bound again only when one of them would give something else.

mod answers;
mod auto_imports;
mod declarations;
mod exports;
mod folders;
mod ids;
mod link;
mod stars;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::{Index, Range};
use std::sync::Arc;

use cfdb_core::Id;
use cfdb_extract::driver::{self, FileMap};
pub(crate) use cfdb_extract::driver::{At, FileId};

use self::answers::{Lookup, Part};
pub(crate) use self::auto_imports::Provider;
pub(crate) use self::declarations::{Declarations, Sought};
pub(crate) use self::ids::LANGUAGE;
pub(crate) use self::link::{File, Linked};
use self::stars::Reach;
use crate::project::{Packages, Target};
use crate::summary::{DeclId, ExprId, FuncId, ImportId, Narrowing, SpaceId, Summary, Tables};

/// The file that describes the standard library and React, as far as binding needs them.
pub(crate) const PRELUDE: FileId = FileId(0);

pub(crate) type Reads = driver::Reads<Summary, Part, Lookup>;
pub(crate) type Opened = driver::Opened<Summary, Part>;

pub(crate) struct Program<'a> {
    pub packages: &'a Packages,
    linked: &'a Linked<'a>,
    reads: &'a Reads,
    file: FileId,
    own: Opened,
    prelude: Opened,
    installed: FileMap<Opened>,
    /// What [`Self::declarations`] has found, by the importer and the specifier.
    modules: RefCell<BTreeMap<(String, String), Option<FileId>>>,
    reaches: FileMap<Reach>,
    /// The declarations of a file that something adds to, each with the place of the addition in its list.
    augmented: FileMap<Vec<(DeclId, usize)>>,
}

impl<'a> Program<'a> {
    pub fn new(linked: &'a Linked<'a>, reads: &'a Reads, file: FileId) -> Self {
        Self {
            packages: &linked.packages,
            linked,
            reads,
            file,
            own: Opened::unrecorded(Arc::clone(linked.summary(file))),
            prelude: Opened::unrecorded(Arc::clone(linked.summary(PRELUDE))),
            modules: RefCell::default(),
            installed: FileMap::new(linked.capacity()),
            reaches: FileMap::new(linked.files.len()),
            augmented: FileMap::new(linked.files.len()),
        }
    }

    /// The file that is being bound, with all of its summary.
    pub fn own(&self) -> (FileId, &'a Summary) {
        (self.file, self.linked.summary(self.file))
    }

    pub fn prelude(&self) -> &'a Summary {
        self.linked.summary(PRELUDE)
    }

    #[inline]
    pub fn summary(&self, file: FileId) -> &Opened {
        match file {
            _ if file == self.file => &self.own,
            PRELUDE => &self.prelude,
            _ if self.is_installed(file) => {
                self.installed.get_or_make(file, || Opened::unrecorded(Arc::clone(self.linked.summary(file))))
            }
            _ => self.reads.open(file, || Arc::clone(self.linked.summary(file))),
        }
    }

    pub fn target(&self, import: At<ImportId>) -> &Target<FileId> {
        self.summary(import.file).read(import.id);
        self.linked.declared_target(import).unwrap_or_else(|| self[import.file].target(import.id))
    }

    /// Whether a file is one of the workspace's.
    pub fn is_own(&self, file: FileId) -> bool {
        file != PRELUDE && !self.is_installed(file)
    }

    pub fn is_module(&self, file: FileId) -> bool {
        self.ask(file.at(SpaceId::MODULE), Part::File).is_module
    }

    pub fn has_gaps(&self, file: FileId) -> bool {
        !self.ask(file.at(SpaceId::MODULE), Part::File).gaps.is_empty()
    }

    /// What a function's body returns.
    pub fn results(&self, func: At<FuncId>) -> &[ExprId] {
        &self.ask(func, Part::Results)[func.id].results
    }

    /// The calls in a function, those in its closures included.
    pub fn calls_in(&self, func: At<FuncId>) -> Vec<ExprId> {
        self.ask(func, Part::Calls).calls_in(func.id).collect()
    }

    /// A template's substitutions, or the operands of a `+`.
    pub fn operands(&self, expr: At<ExprId>) -> impl Iterator<Item = ExprId> {
        self.summary(expr.file).read(expr.id).operands(expr.id)
    }

    /// The numbers of the types in a declaration's annotation.
    pub fn types_inside(&self, decl: At<DeclId>) -> Range<u32> {
        self.ask(decl, Part::TypesInside).types_inside(decl.id)
    }

    /// The tests that are known to have passed at a mention, the innermost first.
    pub fn narrowings(&self, mention: At<ExprId>) -> impl Iterator<Item = Narrowing> {
        self.summary(mention.file).read(mention.id).narrowings(mention.id)
    }

    pub fn decl_id(&self, decl: At<DeclId>) -> Id {
        self[decl.file].ids.decl(self.ask(decl, Part::Id), decl.id)
    }

    /// The id of a string or a number.
    pub fn literal_id(&self, expr: At<ExprId>) -> Option<Id> {
        self[expr.file].ids.literal(self.ask(expr, Part::Id), expr.id)
    }

    /// What tells an expression from all others, whichever file's binding meets it.
    pub fn expr_id(&self, expr: At<ExprId>) -> Id {
        self.ask(expr, Part::Number);
        Id::of(&[&self[expr.file].path, &expr.id.0.to_string()])
    }

    fn ask(&self, row: At<impl Into<driver::RowId>>, part: Part) -> &Summary {
        self.summary(row.file).ask(row.id, part)
    }
}

impl Index<FileId> for Program<'_> {
    type Output = File;

    fn index(&self, file: FileId) -> &File {
        &self.linked[file]
    }
}

impl<Id> Index<At<Id>> for Program<'_>
where
    Opened: Index<Id>,
{
    type Output = <Opened as Index<Id>>::Output;

    #[inline]
    fn index(&self, at: At<Id>) -> &Self::Output {
        &self.summary(at.file)[at.id]
    }
}

impl Tables for Opened {}
