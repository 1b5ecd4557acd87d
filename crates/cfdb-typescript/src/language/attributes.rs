//! The attributes that follow from a node's others.

use cfdb_core::language::{Language, Unknown};
use cfdb_core::schema::{ImplicitUse, ItemKind};
use cfdb_core::{Label, Node, key};

use super::SPEC;

/// Methods that a runtime calls by itself.
const RUNTIME_METHODS: [&str; 4] = ["toString", "toJSON", "valueOf", "then"];

/// A patch, which lacks the attributes that the rest follow from, stays as it is.
pub(super) fn complete(node: &mut Node) {
    match node.label {
        Label::ITEM if !node.get(key::QNAME).is_empty() => {
            Unknown.complete(node);
            let name = node.get(key::NAME);
            // A computed name, such as `[Symbol.iterator]`, is mostly one of the language's protocols.
            let is_protocol = name.starts_with('[') || RUNTIME_METHODS.contains(&name);
            if is_protocol && node.get(key::KIND) == ItemKind::Method {
                node.put(key::IMPLICIT_USE, ImplicitUse::Runtime);
            }
            node.put(key::IS_TYPED, node.get(key::LANGUAGE) == "typescript");
        }
        Label::PARAM if !node.get(key::QNAME).is_empty() => {
            node.put(key::IS_RECEIVER, node.get(key::NAME) == "this");
            node.put(key::MAY_BE_ABSENT, true);
        }
        Label::CALL_SITE if !node.get(key::KIND).is_empty() => {
            node.put(key::LANGUAGE, SPEC.language_of(node.get(key::FILE)).unwrap_or(SPEC.family()));
        }
        Label::IMPORT if !node.get(key::KIND).is_empty() => Unknown.complete(node),
        Label::ENTRY_POINT if node.get(key::KIND) == "test" => node.put(key::RUNNER, "node"),
        _ => {}
    }
}
