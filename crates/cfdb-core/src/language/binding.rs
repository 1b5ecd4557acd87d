//! What a use that is not bound could be of.

use crate::schema::ItemKind;
use crate::{Label, Node, key};

pub trait Binding {
    /// Whether code there can reach the target at all.
    fn is_visible(&self, _target: &Target<'_>, _from: &Viewpoint<'_>) -> bool {
        true
    }

    /// Whether an unbound use, if it is of the target, is a `CallSite`, a `Reference` or an `Import`.
    /// None of them if the way that it is written rules the target out.
    fn roles(&self, used: &Node, target: &Node) -> &'static [Label] {
        match (used.label, ItemKind::of(target)) {
            (Label::IMPORT, _) => &[Label::IMPORT],
            (_, Some(ItemKind::Fn | ItemKind::Method | ItemKind::Macro)) => &[Label::CALL_SITE],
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
    fn is_callable(&self, _kind: ItemKind) -> bool {
        true
    }

    /// Whether an item of this kind can be what a `Reference` refers to.
    fn is_referred_to(&self, _kind: ItemKind) -> bool {
        true
    }

    /// Whether a value of unknown type has an outside item as a member only if its module is used as a value.
    fn is_held_by_module(&self, _qname: &str) -> bool {
        false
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
pub struct Target<'a> {
    pub node: &'a Node,
    /// It may be handed around as a value, or be a global, so that a use needs no import of it.
    pub may_escape: bool,
}

/// Where a use stands. What is not known is empty.
#[derive(Clone, Copy, Default)]
pub struct Viewpoint<'a> {
    pub file: &'a str,
    pub package: &'a str,
    pub module: &'a str,
}
