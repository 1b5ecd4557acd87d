//! The attributes that follow from a node's others.

use std::sync::{Arc, LazyLock};

use cfdb_core::schema::{CallKind, ExportScope, ImplicitUse, ItemKind};
use cfdb_core::{Facts, Label, Node, key};

/// Shared by all call sites.
static LANGUAGE: LazyLock<Arc<str>> = LazyLock::new(|| "rust".into());

/// The last step for all facts that leave this crate.
pub(crate) fn complete(facts: &mut Facts) {
    facts.nodes.iter_mut().for_each(complete_node);
}

/// A patch, which lacks the attributes that the rest follow from, stays as it is.
pub(crate) fn complete_node(node: &mut Node) {
    match node.label {
        Label::ITEM if !node.get(key::QNAME).is_empty() => item(node),
        Label::PARAM if !node.get(key::QNAME).is_empty() => {
            node.put(key::IS_RECEIVER, node.get(key::NAME) == "self");
            node.put(key::MAY_BE_ABSENT, node.get(key::TYPE_NORMALIZED).starts_with("Option<"));
        }
        Label::CALL_SITE if !node.get(key::KIND).is_empty() => {
            node.put(key::LANGUAGE, &*LANGUAGE);
            node.put(key::COUNTS_RECEIVER, node.get(key::KIND) == CallKind::Call);
        }
        Label::IMPORT if node.get(key::KIND) == "glob" => {
            node.put(key::EXPORTS_MODULE, node.get(key::IS_REEXPORT));
        }
        Label::ENTRY_POINT if node.get(key::KIND) == "test" && node.get(key::RUNNER).is_empty() => {
            node.put(key::RUNNER, "cargo")
        }
        _ => {}
    }
}

fn item(item: &mut Node) {
    let (kind, in_trait_impl) = (ItemKind::of(item), item.get(key::QNAME).contains(" as "));
    match kind {
        Some(ItemKind::TopLevel) => item.put(key::IMPLICIT_USE, ImplicitUse::Runtime),
        Some(ItemKind::Const) if item.get(key::NAME) == "_" => {
            item.put(key::IMPLICIT_USE, ImplicitUse::Runtime)
        }
        Some(ItemKind::Method) if in_trait_impl => item.put(key::IMPLICIT_USE, ImplicitUse::Trait),
        _ => {}
    }
    if matches!(kind, Some(ItemKind::Fn | ItemKind::Method)) {
        let count = item.get(key::PARAM_COUNT);
        item.put(key::MIN_ARGS, count);
        item.put(key::MAX_ARGS, if item.get(key::SIGNATURE).contains("...") { -1 } else { count });
    }
    item.put(key::IN_TRAIT_IMPL, in_trait_impl);
    item.put(key::ACCEPTS_METHOD_CALL, item.get(key::HAS_SELF));
    item.put(key::EXPORT_SCOPE, ExportScope::Package);
    item.put(key::IS_TYPED, true);
}
