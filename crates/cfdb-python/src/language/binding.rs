//! What an unbound use in Python could be of.

use cfdb_core::language::{Binding, Target, Viewpoint, last_segment, qualifier};
use cfdb_core::schema::{CallKind, ItemKind};
use cfdb_core::{Label, Node, key};

use super::{Python, is_special};
use crate::standard;

impl Binding for Python {
    /// Only what a function declares for itself is hidden.
    fn is_visible(&self, target: &Target<'_>, from: &Viewpoint<'_>) -> bool {
        let item = target.node;
        let is_local = item.get(key::KIND) == ItemKind::Fn
            && !item.get(key::IS_EXTERN)
            && !item.get(key::MODULE_QPATH).is_empty()
            && qualifier(item.get(key::QNAME)) != item.get(key::MODULE_QPATH);
        !is_local || target.may_escape || item.get(key::FILE) == from.file
    }

    fn roles(&self, used: &Node, target: &Node) -> &'static [Label] {
        use ItemKind::{Fn, Method, TopLevel};
        let (is_type_use, is_write) = (used.get(key::KIND) == "type", used.get(key::KIND) == "write");
        let is_member = used.get(key::UNBOUND) == "member"
            || used.get(key::KIND) == CallKind::Method
            || used.get(key::CONTEXT) == "property_access"
            || used.get(key::SOUGHT).rsplit('.').nth(1).is_some_and(crate::check::is_class_name);
        // What an outside item is, is known only from its uses so far.
        let kind = ItemKind::of(target).filter(|_| !target.get(key::IS_EXTERN));
        match (used.label, target.label, kind) {
            (_, _, Some(TopLevel)) => &[],
            (Label::IMPORT, Label::FIELD | Label::VARIANT, _) | (Label::IMPORT, _, Some(Method)) => &[],
            (Label::IMPORT, ..) => &[Label::IMPORT],
            (_, Label::MODULE, _) => &[],
            (_, Label::FIELD | Label::VARIANT, _) | (_, _, Some(Method)) if !is_member => &[],
            (_, Label::FIELD | Label::VARIANT, _) => &[Label::REFERENCE],
            (Label::REFERENCE, _, Some(Fn | Method) | None) if !is_type_use && !is_write => {
                &[Label::CALL_SITE, Label::REFERENCE]
            }
            (Label::REFERENCE, ..) => &[Label::REFERENCE],
            _ => &[Label::CALL_SITE],
        }
    }

    fn is_held_by_module(&self, qname: &str) -> bool {
        match standard::has_root_of(qname) {
            true => !super::naming::is_in_class(qname),
            false => !qualifier(qname).split('.').any(crate::check::is_class_name),
        }
    }

    /// A package may offer one thing from several of its modules.
    fn may_be_same(&self, a: &Node, b: &Node) -> bool {
        let [a, b] = [a, b].map(|node| node.get(key::QNAME));
        a == b || (!standard::has_root_of(a) && in_module(a) == in_module(b))
    }

    fn calls_without_site(&self, qname: &str) -> Option<&'static str> {
        is_special(last_segment(qname))
            .then_some("Python calls it by itself, as for an operator, a statement or the call of a class")
    }
}

/// A package's qname from its first class on, or else its last name.
fn in_module(qname: &str) -> &str {
    let mut rests = qname.match_indices('.').map(|(at, _)| &qname[at + 1..]);
    rests.find(|rest| crate::check::is_class_name(standard::root(rest))).unwrap_or(last_segment(qname))
}
