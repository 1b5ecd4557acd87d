//! What is declared, in the workspace and in its dependencies.
//!
//! A [`Unit`] holds one target's definitions with its macros expanded and its names not yet
//! resolved. So it can be built, stored and loaded by itself, and only when a name leads into it.

pub(crate) mod builtin;
pub(crate) mod files;
mod gap;
mod lazy;
pub(crate) mod lookups;
pub(crate) mod packed_sources;
pub(crate) mod std_index;
mod world;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::files::{ModuleFile, SourceFile, UsedFile};
pub(crate) use self::gap::{Gap, PlacedGap};
pub(crate) use self::lazy::LazySignature;
use self::lookups::Lookup;
use self::packed_sources::LazySource;
pub(crate) use self::world::{GlobTargets, Loader, Origin, UnitInfo, World};
use crate::syntax::cfg::Cfg;
pub(crate) use crate::syntax::decl::DefKind;
pub(crate) use crate::syntax::header::Header;

use crate::syntax::split::Extent;
use crate::syntax::{Name, Place, Token};

/// Blocks are numbered as threads reach them, so nothing that is emitted may depend on this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct UnitId(pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct DefId {
    pub unit: UnitId,
    pub index: u32,
}

/// Names a definition in a way that outlasts edits to others. None is of a block.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct DefRef {
    pub unit: UnitId,
    /// One of [`Unit::keys`], or the index in a unit that never changes.
    pub key: u64,
}

/// The definitions of one target, or of one block that has items. The first is its root.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Unit {
    pub defs: Vec<Def>,
    /// Its `#[macro_use] extern crate`s.
    pub macro_crates: Vec<u32>,
    #[serde(skip)]
    pub gaps: Vec<Gap>,
    /// The files that a member or a block is made of.
    #[serde(skip)]
    pub files: Vec<UsedFile>,
    /// The workspace's files that were read for it, or looked for.
    #[serde(skip)]
    pub inputs: Vec<String>,
    /// What the search for its macros looked up.
    #[serde(skip)]
    pub lookups: Vec<Lookup>,
    /// For each definition of a target that can change: a number made from its name and those around it.
    #[serde(skip)]
    pub keys: Vec<u64>,
    /// For each of those: a digest of all that other files can see of it.
    #[serde(skip)]
    pub digests: Vec<u64>,
    #[serde(skip)]
    pub by_key: OnceLock<FxHashMap<u64, u32>>,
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
    pub signature: LazySignature,
    /// An impl's or a trait's items; an enum's variants.
    pub children: Vec<u32>,
    /// The names in a module, a block or an enum.
    pub scope: Option<Box<Scope>>,
    /// The latest `macro_rules!` in textual scope, which links to the one before; 0 for none.
    pub macros: u32,
    /// The derive that produced it.
    pub derive: Option<Name>,
    #[serde(skip)]
    pub source: LazySource,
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
    pub code: Code,
    pub extent: Extent,
    /// That of its name.
    pub place: Place,
    pub header: Header,
    /// The expansion that it came out of; 0 for none.
    pub expansion: u32,
    /// The file that holds an out-of-line module's items.
    pub file: Option<ModuleFile>,
    /// It is a macro call that could not be expanded.
    pub is_opaque: bool,
}

/// The tokens among which a definition stands.
#[derive(Debug, Clone)]
pub(crate) enum Code {
    /// Those of a whole file, which are kept only while they are in use.
    File(Arc<SourceFile>),
    /// A macro's output, or a block.
    Tokens(Arc<[Token]>),
}

impl Unit {
    /// The index of the definition that has this among [`Unit::keys`].
    pub fn find(&self, key: u64) -> Option<u32> {
        self.by_key.get_or_init(|| self.keys.iter().copied().zip(0..).collect()).get(&key).copied()
    }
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
            signature: LazySignature::default(),
            children: Vec::new(),
            scope: has_scope.then(Box::default),
            macros: 0,
            derive: None,
            source: LazySource::default(),
        }
    }

    pub fn is_type(&self) -> bool {
        matches!(self.kind, DefKind::Struct | DefKind::Union | DefKind::Enum | DefKind::Primitive)
    }
}

impl Source {
    /// All those that its extent counts in. This lexes its file, unless that is in use.
    pub fn tokens(&self) -> Arc<[Token]> {
        match &self.code {
            Code::File(file) => Arc::clone(&file.text().tokens),
            Code::Tokens(tokens) => Arc::clone(tokens),
        }
    }

    /// Its tokens, from its first attribute on; positions in its signature count from there.
    pub fn own(&self) -> Vec<Token> {
        self.tokens()[self.extent.start..self.extent.end].to_vec()
    }
}
