//! What verdicts and name checks need to know of a language.
//!
//! Each default is the cautious answer, and holds for a language that cfdb has never heard of.

mod rust;
mod script;

use camino::Utf8Path;
use cfdb_core::{Label, Node, key};

pub(crate) use self::rust::PRIMITIVES as RUST_PRIMITIVES;

const ALL: [&dyn Language; 2] = [&rust::Rust, &script::Script];

pub(crate) trait Language: Sync {
    /// The values of `language` for code that can use each other. The first names the family.
    fn names(&self) -> &'static [&'static str] {
        &[]
    }

    fn extensions(&self) -> &'static [&'static str] {
        &[]
    }

    /// The root of a qname that is spelt as this language spells a dependency's.
    fn root_of<'a>(&self, _qname: &'a str) -> Option<&'a str> {
        None
    }

    /// The root of the qnames in a package.
    fn root_of_package(&self, package: &str) -> String {
        package.to_owned()
    }

    /// What the qnames under a root start with, the commonest first.
    fn prefixes(&self, root: &str) -> Vec<String> {
        vec![if root.is_empty() { String::new() } else { format!("{root}.") }]
    }

    /// The package that all code can use without declaring it.
    fn prelude(&self) -> Option<&'static str> {
        None
    }

    /// All the qnames in a package, if a standard defines it.
    fn standard_qnames(&self, _root: &str) -> Option<Vec<String>> {
        None
    }

    /// The facts of a dependency's item come from its declaration, not only from how it is used.
    fn reads_dependencies(&self) -> bool {
        false
    }

    /// Code can use only the packages that its manifest leads to.
    fn needs_declared_dependencies(&self) -> bool {
        false
    }

    /// Reading a member may take a function as a value, so that an unbound reference may be a call site.
    fn has_function_members(&self) -> bool {
        true
    }

    /// Whether code there can reach the target at all.
    fn is_visible(&self, _target: &Target<'_>, _from: &Viewpoint<'_>) -> bool {
        true
    }

    /// Whether an unbound use, if it is of the target, is a `CallSite`, a `Reference` or an `Import`.
    /// None of them if the way that it is written rules the target out.
    fn roles(&self, used: &Node, target: &Node) -> &'static [Label] {
        match (used.label, target.label, target.get(key::KIND)) {
            (Label::IMPORT, ..) => &[Label::IMPORT],
            (_, Label::ITEM, "Fn" | "Method" | "Macro") => &[Label::CALL_SITE],
            _ => &[Label::CALL_SITE, Label::REFERENCE],
        }
    }

    /// The name of the type that a use says its target is a member of, as `Cart::new` does.
    fn written_type<'a>(&self, _used: &'a Node) -> Option<&'a str> {
        None
    }

    /// Whether what a file declares can be used only by way of an import of that file.
    fn is_component(&self, _file: &str) -> bool {
        false
    }

    /// Whether an item of this kind can be a callee.
    fn is_callable(&self, _kind: &str) -> bool {
        true
    }

    /// Whether an item of this kind can be what a `Reference` refers to.
    fn is_referred_to(&self, _kind: &str) -> bool {
        true
    }

    /// Whether two outside items, whose declarations were not read, may be one thing.
    fn may_be_same(&self, a: &Node, b: &Node) -> bool {
        a.get(key::QNAME) == b.get(key::QNAME)
    }

    /// The language calls it where the source does not spell its name.
    fn is_called_unnamed(&self, _item: &Node) -> bool {
        false
    }

    /// Why some calls of an item leave no site, if some do.
    fn calls_without_site(&self, _qname: &str) -> Option<&'static str> {
        None
    }

    /// Whether the language may call an outside item unnamed on a value of unknown type, which leaves no site.
    fn is_operator(&self, _qname: &str) -> bool {
        false
    }

    /// Whether code with these words, which are sorted, may declare something.
    fn may_declare(&self, _words: &[String]) -> bool {
        true
    }
}

/// Something that a use could be of.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub node: &'a Node,
    /// It may be handed around as a value, or be a global, so that a use needs no import of it.
    pub may_escape: bool,
}

/// Where a use stands. What is not known is empty.
#[derive(Clone, Copy, Default)]
pub(crate) struct Viewpoint<'a> {
    pub file: &'a str,
    pub package: &'a str,
    pub module: &'a str,
}

struct Other;

impl Language for Other {}

pub(crate) fn all() -> impl Iterator<Item = &'static dyn Language> {
    ALL.into_iter()
}

/// By a value of `language`, or by a family's name.
pub(crate) fn named(name: &str) -> &'static dyn Language {
    all().find(|language| language.names().contains(&name)).unwrap_or(&Other)
}

/// The name shared by languages whose code can use each other.
pub(crate) fn family(language: &str) -> &str {
    match language {
        "cpp" | "c++" => "c",
        _ => named(language).names().first().copied().unwrap_or(language),
    }
}

/// An empty family is one that is not known.
pub(crate) fn could_be_kin(a: &str, b: &str) -> bool {
    a == b || a.is_empty() || b.is_empty()
}

pub(crate) fn family_of_file(path: &str) -> Option<&'static str> {
    let extension = Utf8Path::new(path).extension()?;
    all().find(|language| language.extensions().contains(&extension))?.names().first().copied()
}

/// The last segment of a qname in any language.
pub(crate) fn last_segment(qname: &str) -> &str {
    qname.rsplit([':', '.']).next().unwrap_or_default()
}

/// A qname without its last segment.
pub(crate) fn qualifier(qname: &str) -> &str {
    qname[..qname.len() - last_segment(qname).len()].trim_end_matches([':', '.'])
}
