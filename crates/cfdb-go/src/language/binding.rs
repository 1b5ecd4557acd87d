//! What an unbound use in Go could be of.

use cfdb_core::language::{Binding, Target, Viewpoint};
use cfdb_core::schema::{CallKind, ItemKind};
use cfdb_core::{Label, Node, key};

use super::Go;
use super::naming::split;
use crate::project::folder_of;
use crate::standard;
use crate::syntax::is_exported;

impl Binding for Go {
    fn is_visible(&self, target: &Target<'_>, from: &Viewpoint<'_>) -> bool {
        let item = target.node;
        is_exported(item.get(key::NAME))
            || item.label == Label::MODULE
            || item.get(key::IS_EXTERN)
            || !from.file.ends_with(".go")
            || folder_of(item.get(key::FILE)) == folder_of(from.file)
    }

    fn roles(&self, used: &Node, target: &Node) -> &'static [Label] {
        use ItemKind::{Fn, Method, Static, TopLevel};
        if used.label == Label::IMPORT || target.label == Label::MODULE {
            return if (used.label, target.label) == (Label::IMPORT, Label::MODULE) {
                &[Label::IMPORT]
            } else {
                &[]
            };
        }
        let (sought, is_outside) = (used.get(key::SOUGHT), target.get(key::IS_EXTERN));
        let is_possible = match (is_of_member(used), is_member(target)) {
            (true, Some(false)) | (false, Some(true)) => false,
            _ if sought.is_empty() => true,
            // What an absent dependency hands out has none of the workspace's members.
            (true, _) => is_outside,
            // A package that is only supposed may be the workspace's own, under another path.
            (false, _) => {
                sought == target.get(key::QNAME) || used.get(key::UNBOUND) == "supposed" && !is_outside
            }
        };
        let is_value = used.label == Label::CALL_SITE || used.get(key::KIND) == "read";
        // What an outside item is, may be known only from its uses so far.
        match ItemKind::of(target).filter(|_| !is_outside) {
            _ if !is_possible => &[],
            Some(TopLevel) => &[],
            Some(Fn | Method) if is_value => &[Label::CALL_SITE],
            Some(Fn | Method) => &[],
            Some(Static) if used.label == Label::CALL_SITE => &[Label::CALL_SITE],
            None if is_value && target.label == Label::ITEM => &[Label::CALL_SITE, Label::REFERENCE],
            _ => &[Label::REFERENCE],
        }
    }

    fn is_callable(&self, kind: ItemKind) -> bool {
        matches!(kind, ItemKind::Fn | ItemKind::Method | ItemKind::Static)
    }

    fn is_referred_to(&self, kind: ItemKind) -> bool {
        !matches!(kind, ItemKind::Fn | ItemKind::Method)
    }
}

/// Whether a use takes a name from a value or a type, and not from a package.
pub(super) fn is_of_member(used: &Node) -> bool {
    used.get(key::UNBOUND) == "member"
        || used.get(key::KIND) == CallKind::Method
        || split(used.get(key::SOUGHT)).1.contains('.')
}

/// `None` for a name of which only a rule's conditions are known.
fn is_member(target: &Node) -> Option<bool> {
    let (path, name) = split(target.get(key::QNAME));
    match ItemKind::of(target) {
        _ if target.label != Label::ITEM => Some(true),
        Some(kind) if !target.get(key::IS_EXTERN) => Some(kind == ItemKind::Method),
        kind => {
            (name.contains('.') || kind.is_some() || standard::has_package(path)).then(|| name.contains('.'))
        }
    }
}
