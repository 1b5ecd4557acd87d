//! What is declared, in the workspace and in its dependencies.
//!
//! A [`Unit`] holds one target's definitions with its macros expanded and its names not yet
//! resolved. So it can be built, stored and loaded by itself, and only when a name leads into it.

pub(crate) mod builtin;
mod collect;
mod derive;
pub(crate) mod files;
mod modules;
pub(crate) mod std_index;
mod world;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use self::world::{Origin, UnitInfo, World};
use crate::syntax::attrs::Meta;
use crate::syntax::cfg::Cfg;
pub(crate) use crate::syntax::decl::DefKind;
use crate::syntax::lexer::SyntaxError;
use crate::syntax::signature::Signature;
use crate::syntax::split::Extent;
use crate::syntax::{Name, Place, Region, Token};

/// Blocks are numbered as threads reach them, so nothing that is emitted may depend on this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct UnitId(pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct DefId {
    pub unit: UnitId,
    pub index: u32,
}

/// The definitions of one target, or of one block that has items. The first is its root.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Unit {
    pub defs: Vec<Def>,
    /// Its `#[macro_use] extern crate`s.
    pub macro_crates: Vec<u32>,
    #[serde(skip)]
    pub gaps: Vec<Gap>,
    /// The files that it is made of, and whether only tests compile them.
    #[serde(skip)]
    pub files: Vec<(Arc<files::SourceFile>, bool)>,
    /// The rules of workspace macros that were expanded in it.
    #[serde(skip)]
    pub used_rules: Vec<(DefId, usize)>,
}

/// Other definitions of the same unit are given by their index.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Def {
    pub kind: DefKind,
    pub name: Name,
    /// The module, impl, trait or enum that holds it.
    pub parent: u32,
    pub module: u32,
    pub visibility: Visibility,
    /// With those of everything around it.
    pub cfg: Cfg,
    pub is_hidden: bool,
    pub deprecation: Option<Name>,
    pub signature: Arc<Signature>,
    /// An impl's or a trait's items; an enum's variants.
    pub children: Vec<u32>,
    /// The names in a module, a block or an enum.
    pub scope: Option<Box<Scope>>,
    /// The latest `macro_rules!` in textual scope, which links to the one before; 0 for none.
    pub macros: u32,
    /// The derive that produced it.
    pub derive: Option<Name>,
    #[serde(skip)]
    pub source: Option<Box<Source>>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Scope {
    /// Definitions and imports. Twins are in the order in which to try them.
    pub names: BTreeMap<Name, Vec<u32>>,
    pub globs: Vec<u32>,
    /// Code that could not be read may add to it.
    pub is_open: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Visibility {
    Public,
    Crate,
    /// In this module and below.
    Within(u32),
}

/// Where a workspace definition is written.
#[derive(Debug, Clone)]
pub(crate) struct Source {
    pub tokens: Arc<[Token]>,
    pub extent: Extent,
    /// The expansion that it came out of; 0 for none.
    pub expansion: u32,
    /// The file that holds an out-of-line module's items.
    pub file: Option<Arc<files::SourceFile>>,
    /// It is a macro call that could not be expanded.
    pub is_opaque: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Gap {
    pub kind: &'static str,
    pub message: String,
    pub place: Place,
    pub is_test: bool,
    pub region: Region,
    /// The module or block that it stands in, if that is not the one of the item that was walked.
    pub module: Option<DefId>,
    /// It only holds the words that a walk left over, so that another gap at its place says more.
    pub is_remainder: bool,
}

impl DefId {
    pub const fn root(unit: UnitId) -> Self {
        Self { unit, index: 0 }
    }

    /// Another definition of the same unit.
    pub fn sibling(self, index: u32) -> Self {
        Self { index, ..self }
    }
}

impl Def {
    pub fn new(kind: DefKind, name: Name) -> Self {
        let has_scope = matches!(kind, DefKind::Module | DefKind::Block | DefKind::Enum);
        Self {
            kind,
            name,
            parent: 0,
            module: 0,
            visibility: Visibility::Public,
            cfg: Cfg::default(),
            is_hidden: false,
            deprecation: None,
            signature: Arc::default(),
            children: Vec::new(),
            scope: has_scope.then(Box::default),
            macros: 0,
            derive: None,
            source: None,
        }
    }

    pub fn is_type(&self) -> bool {
        matches!(self.kind, DefKind::Struct | DefKind::Union | DefKind::Enum | DefKind::Primitive)
    }
}

impl Source {
    /// Its tokens, from its first attribute on; positions in its signature count from there.
    pub fn own(&self) -> &[Token] {
        &self.tokens[self.extent.start..self.extent.end]
    }

    pub fn place(&self) -> Place {
        self.tokens.get(self.extent.name).map(|name| name.place).unwrap_or_default()
    }
}

impl Gap {
    pub fn new(kind: &'static str, message: impl Into<String>, place: Place, is_test: bool) -> Self {
        Self {
            kind,
            message: message.into(),
            place,
            is_test,
            region: Region::default(),
            module: None,
            is_remainder: false,
        }
    }

    pub fn syntax(error: &SyntaxError, is_test: bool) -> Self {
        let kind = if error.is_limit { "limit" } else { "parse_error" };
        Self { region: error.region.clone(), ..Self::new(kind, &error.message, error.place, is_test) }
    }

    /// Only an item can have sites, so an attribute macro on anything else is a gap.
    pub fn attribute(meta: &Meta<'_>, is_test: bool) -> Self {
        let place = meta.tokens.first().map(|first| first.place).unwrap_or_default();
        Self::new("unexpanded_macro", "this attribute is not understood", place, is_test).over(meta.tokens)
    }

    /// Itself, as standing for all these tokens.
    pub fn over(self, tokens: &[Token]) -> Self {
        Self { region: Region::of_tokens(tokens, self.place), ..self }
    }
}
