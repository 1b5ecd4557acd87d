//! The namespaces, classes and functions that names are declared in.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use smol_str::SmolStr;

/// The names under which a scope lists what has none of its own. No code can spell them.
pub(crate) mod listed {
    pub const CONSTRUCTORS: &str = "<constructor>";
    pub const CONVERSIONS: &str = "<conversion>";
    pub const FIELDS: &str = "<field>";
    pub const DIRECTIVES: &str = "<using namespace>";
    pub const SPECIALIZATIONS: &str = "<specialization>";
    /// In the global scope, with the name: the operators of all scopes, and the macros.
    pub const OPERATORS: &str = "<operator>";
    pub const MACROS: &str = "<macro>";
}

/// A hash of a scope and a name in it, which is the same on every run.
pub(crate) type Key = u64;

/// The default is the global scope.
#[derive(Clone, Default)]
pub(crate) struct Scope(Option<Arc<Inner>>);

struct Inner {
    parent: Scope,
    name: SmolStr,
    detail: SmolStr,
    hash: u64,
}

impl Scope {
    /// `detail` tells a specialization or an overload from the others of its name.
    pub fn child(&self, name: &SmolStr, detail: &str) -> Self {
        let hash = FxBuildHasher.hash_one((self.key(name), detail));
        Self(Some(Arc::new(Inner { parent: self.clone(), name: name.clone(), detail: detail.into(), hash })))
    }

    pub fn key(&self, name: &str) -> Key {
        FxBuildHasher.hash_one((self.hash(), name))
    }

    /// The key of a list that is kept for each name.
    pub fn key_in(&self, list: &str, name: &str) -> Key {
        FxBuildHasher.hash_one((self.hash(), list, name))
    }

    pub fn hash(&self) -> u64 {
        self.0.as_ref().map_or(0, |inner| inner.hash)
    }

    pub fn is_global(&self) -> bool {
        self.0.is_none()
    }

    pub fn parent(&self) -> Option<&Self> {
        self.0.as_ref().map(|inner| &inner.parent)
    }

    pub fn name(&self) -> &str {
        self.0.as_ref().map_or("", |inner| &inner.name)
    }

    /// Itself, and each scope around it.
    pub fn outward(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |scope| scope.parent())
    }

    /// Its names and their details, innermost first, which no other scope has.
    pub fn identity(&self) -> impl Iterator<Item = &str> {
        self.outward().filter_map(|it| it.0.as_deref()).flat_map(|it| [it.name.as_str(), &it.detail])
    }

    /// Whether it is `std`, or inside that.
    pub fn is_standard(&self) -> bool {
        self.outward().filter(|it| !it.is_global()).last().is_some_and(|it| it.name() == "std")
    }

    /// The qualified form of a name in it.
    pub fn qualify(&self, name: &str) -> String {
        let mut names = Vec::from_iter(self.outward().filter(|it| !it.is_global()).map(Self::name));
        names.reverse();
        names.push(name);
        names.join("::")
    }
}

impl PartialEq for Scope {
    fn eq(&self, other: &Self) -> bool {
        self.hash() == other.hash()
    }
}
