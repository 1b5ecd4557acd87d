//! How a language spells qnames.

use std::collections::BTreeSet;

use super::{NameSite, Rewrite, is_plain_name};
use crate::{Node, Sources};

/// How a qname splits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    /// `shop.cart.Cart.add`.
    Dotted,
    /// `shop::cart::Cart::add`, which is also how a path index is walked.
    Path,
    /// `src/cart.ts:Cart.add`: a file or a package, and then a dotted path.
    Specifier,
    /// `example.com/shop/cart.Cart.Add`: the path by which a package is imported, and then a dotted path.
    ImportPath,
}

/// What a language's standards say of a qname.
#[derive(Debug, PartialEq)]
pub enum Standard {
    Defined,
    /// Its scope is a standard one that lacks it. `nearest` is a similar qname that is defined.
    Missing {
        nearest: Option<String>,
    },
    /// No standard covers its scope.
    Silent,
}

pub trait Naming {
    /// The root of a qname that is spelt as this language spells a dependency's.
    fn root_of<'a>(&self, _qname: &'a str) -> Option<&'a str> {
        None
    }

    /// The package that the path of an import leads into.
    fn package_of_import<'a>(&self, path: &'a str) -> Option<&'a str> {
        self.root_of(path)
    }

    /// The root of the qnames in a package.
    fn root_of_package(&self, package: &str) -> String {
        package.to_owned()
    }

    /// What the qnames under a root start with, the commonest first.
    fn prefixes(&self, root: &str) -> Vec<String> {
        vec![if root.is_empty() { String::new() } else { format!("{root}.") }]
    }

    /// All the qnames in a package, if a standard defines it.
    fn standard_qnames(&self, _root: &str) -> Option<Vec<String>> {
        None
    }

    fn standard(&self, _qname: &str) -> Standard {
        Standard::Silent
    }

    /// Whether [`Naming::standard`] says that it is defined. This needs no search for a similar name.
    fn is_standard(&self, qname: &str) -> bool {
        self.standard(qname) == Standard::Defined
    }

    /// What the installed declarations of a package say of a qname in it, in a language that gives no path index.
    /// `sources` has found only the workspace's manifests. Work may be kept in `shared_cache`.
    fn installed(
        &self,
        _qname: &str,
        _sources: &crate::Sources,
        _shared_cache: Option<&camino::Utf8Path>,
    ) -> Standard {
        Standard::Silent
    }

    /// The one name that facts use for an outside name, if this is another. A query gets it in its place.
    fn canonical(&self, _qname: &str) -> Option<String> {
        None
    }

    /// Splits the start of some qnames into the module that it names, as written, and the rest.
    fn split_module<'a>(&self, _start: &'a str) -> Option<(&'a str, &'a str)> {
        None
    }

    /// The qname that was meant by a path which code may spell so, but no fact does. A query is told of it.
    fn respelled(&self, _path: &str, _roots: &BTreeSet<String>) -> Option<String> {
        None
    }

    /// A shorter name by which people know what has this qname.
    fn short_name(&self, _qname: &str) -> Option<String> {
        None
    }

    /// The qnames of the modules that an import of this specifier would name, anywhere in the workspace.
    fn modules_of_alias(&self, _sources: &Sources, _specifier: &str) -> BTreeSet<String> {
        BTreeSet::new()
    }

    /// Why a declaration cannot be given this name, apart from its being a keyword.
    fn refuses_name(&self, _declared: &Node, name: &str) -> Option<&'static str> {
        (!is_plain_name(name)).then_some("it is no identifier")
    }

    fn rewrite(&self, _site: &NameSite<'_>, _new_name: &str) -> Rewrite {
        Rewrite::Name
    }
}

impl Notation {
    /// What stands between a type and its member.
    pub fn separator(self) -> &'static str {
        if self == Self::Path { "::" } else { "." }
    }
}

/// The last segment of a qname in any notation.
pub fn last_segment(qname: &str) -> &str {
    qname.rsplit([':', '.']).next().unwrap_or_default()
}

/// A qname without its last segment.
pub fn qualifier(qname: &str) -> &str {
    qname[..qname.len() - last_segment(qname).len()].trim_end_matches([':', '.'])
}
