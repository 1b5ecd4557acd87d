//! What a rename needs to know of the way that names are written.

use crate::Node;

/// One place that spells the name of what is being renamed.
pub struct NameSite<'a> {
    /// The declaration, call site, reference or import that stands there.
    pub fact: &'a Node,
    /// The declaration that it is, or that it is bound to.
    pub target: &'a Node,
    /// The name, as it is written.
    pub text: &'a str,
    /// The texts of the tokens before it, nearest first, and of the one after it; `""` where there is none.
    pub before: [&'a str; 2],
    pub after: &'a str,
    /// The same word is also a key, or a field other than the target.
    pub is_also_key: bool,
    /// The word is a key of an object that is written there.
    pub is_object_key: bool,
}

/// What a rename does at one place.
#[derive(Debug, PartialEq)]
pub enum Rewrite {
    /// The new name replaces the old.
    Name,
    /// One word stood for a key and its value, of which only one is renamed. `text` replaces the word, and
    /// that many tokens before it.
    Shorthand { text: String, tokens_before: usize },
    /// As `Shorthand`, where the word also declares a local, which keeps the old name in all its uses.
    Binding { text: String, tokens_before: usize },
    /// The word names a local or a property that only holds the target.
    Keep,
}

/// Whether a name is made of letters, digits and `_`, and starts with no digit.
pub fn is_plain_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_numeric()) && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}
