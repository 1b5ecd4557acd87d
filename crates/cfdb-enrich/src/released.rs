//! What serves a caller that names no language, as a program written for the first release does not.

use cfdb_core::Facts;
use cfdb_core::language::Languages;

#[cfg(feature = "rust-and-typescript")]
pub(crate) const LANGUAGES: Languages = Languages(&[&cfdb_rust::Rust, &cfdb_typescript::TypeScript]);
#[cfg(not(feature = "rust-and-typescript"))]
pub(crate) const LANGUAGES: Languages = Languages(&[]);

/// Facts of schema 1.0 lack the attributes that follow from others.
pub(crate) fn completed(facts: &Facts) -> Facts {
    let mut facts = facts.clone();
    facts.merge_patches();
    facts.nodes.iter_mut().for_each(|node| LANGUAGES.of_node(node).complete(node));
    facts.canonicalize();
    facts
}
