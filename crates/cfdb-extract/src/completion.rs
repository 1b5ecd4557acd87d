//! The part of `Language::complete` that is the same in every language.

use cfdb_core::schema::{ImplicitUse, ItemKind};
use cfdb_core::{Label, Node, key};

/// Says that top-level code runs by itself, which language a site is in, and which runner a test has.
/// `item` then completes an `Item`. A patch, which lacks the attributes that the rest follow from, stays as it is.
pub fn complete(
    node: &mut Node,
    language: &str,
    runner: &str,
    item: impl FnOnce(&mut Node, Option<ItemKind>),
) {
    match node.label {
        Label::ITEM if !node.get(key::QNAME).is_empty() => {
            let kind = ItemKind::of(node);
            if kind == Some(ItemKind::TopLevel) {
                node.put(key::IMPLICIT_USE, ImplicitUse::Runtime);
            }
            item(node, kind);
        }
        Label::CALL_SITE if !node.get(key::KIND).is_empty() && node.get(key::LANGUAGE).is_empty() => {
            node.put(key::LANGUAGE, language)
        }
        Label::ENTRY_POINT if node.get(key::KIND) == "test" => node.put(key::RUNNER, runner),
        _ => {}
    }
}
