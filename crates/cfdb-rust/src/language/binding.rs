//! What an unbound use in Rust could be of.

use cfdb_core::language::{Binding, Target, Viewpoint, last_segment, qualifier};
use cfdb_core::schema::{CallKind, ItemKind};
use cfdb_core::{Label, Node, key};

use super::Rust;

/// The methods behind operators, conversions, formatting and loops.
const UNNAMED: &str = "add sub mul div rem neg not bitand bitor bitxor shl shr eq ne lt le gt ge partial_cmp \
    index index_mut deref deref_mut from try_from from_str fmt into_iter next";

impl Binding for Rust {
    fn is_visible(&self, target: &Target<'_>, from: &Viewpoint<'_>) -> bool {
        let item = target.node;
        let (visibility, home) = (item.get(key::VISIBILITY), item.get(key::MODULE_QPATH));
        // A macro is found by the order of the text, and a trait's method wherever the trait is.
        if matches!(visibility, "" | "pub")
            || item.get(key::KIND) == ItemKind::Macro
            || trait_of(item.get(key::QNAME)).is_some()
        {
            return true;
        }
        let is_inside =
            from.module.strip_prefix(home).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"));
        (from.package.is_empty() || from.package == item.get(key::CRATE))
            && (visibility != "private" || home.is_empty() || from.module.is_empty() || is_inside)
    }

    fn roles(&self, used: &Node, target: &Node) -> &'static [Label] {
        const NONE: &[Label] = &[];
        use ItemKind::{Fn, Impl, Macro, Method, Struct};
        let is_member = used.get(key::UNBOUND) == "member";
        match (used.label, target.label, ItemKind::of(target)) {
            (Label::IMPORT, Label::FIELD, _) | (Label::IMPORT, _, Some(Impl)) => NONE,
            (Label::IMPORT, ..) => &[Label::IMPORT],
            (Label::REFERENCE, Label::MODULE, _)
            | (Label::REFERENCE, _, Some(Fn | Method | Macro | Impl)) => NONE,
            // A field is also named in a literal or a pattern of a struct that is itself unbound.
            (Label::REFERENCE, Label::FIELD, _) if !is_member => NONE,
            (Label::REFERENCE, ..) => &[Label::REFERENCE],
            (_, Label::VARIANT, _) | (_, _, Some(Struct)) if is_by_path(used) => &[Label::REFERENCE],
            _ if self.written_type(used).is_some_and(|ty| is_impl_for_other(target.get(key::QNAME), ty)) => {
                NONE
            }
            _ if could_call(used, target) => &[Label::CALL_SITE],
            _ => NONE,
        }
    }

    fn written_type<'a>(&self, used: &'a Node) -> Option<&'a str> {
        let path =
            Some(used.get(key::SOUGHT)).filter(|it| !it.is_empty()).unwrap_or(used.get(key::CALLEE_PATH));
        let is_type = |name: &&str| name.starts_with(char::is_uppercase) && is_named(name) && *name != "Self";
        Some(last_segment(qualifier(path))).filter(is_type).filter(|_| is_by_path(used))
    }

    fn is_callable(&self, kind: ItemKind) -> bool {
        matches!(kind, ItemKind::Fn | ItemKind::Method | ItemKind::Macro)
    }

    fn is_referred_to(&self, kind: ItemKind) -> bool {
        !matches!(kind, ItemKind::Fn | ItemKind::Method)
    }

    fn is_called_unnamed(&self, item: &Node) -> bool {
        let (qname, name) = (item.get(key::QNAME), item.get(key::NAME).trim_end_matches("_assign"));
        (trait_of(qname).is_some() || qname.starts_with("std::ops::"))
            && UNNAMED.split(' ').any(|it| it == name)
    }

    fn calls_without_site(&self, qname: &str) -> Option<&'static str> {
        let of_trait = trait_of(qname).or_else(|| qualifier(qname).strip_prefix("std::ops::"))?;
        match (of_trait, last_segment(qname)) {
            ("Drop", "drop") => Some("a value is dropped wherever it goes out of scope"),
            ("Deref", "deref") | ("DerefMut", "deref_mut") => {
                Some("a value is dereferenced wherever it is coerced")
            }
            ("Future", "poll") => Some("a future is polled wherever it is awaited"),
            _ => None,
        }
    }

    fn is_operator(&self, qname: &str) -> bool {
        let is_unnamed = UNNAMED.split(' ').any(|it| it == last_segment(qname).trim_end_matches("_assign"));
        let traits =
            ["std::ops::", "std::cmp::Partial", "std::convert::", "std::fmt::", "std::iter::IntoIterator"];
        is_unnamed && traits.iter().any(|start| qname.starts_with(start))
    }

    fn may_declare(&self, words: &[String]) -> bool {
        let keywords = ["enum", "fn", "impl", "mod", "struct", "trait"];
        words.iter().any(|word| keywords.contains(&word.as_str()))
    }
}

fn is_by_path(site: &Node) -> bool {
    matches!(CallKind::of(site), Some(CallKind::Call | CallKind::FnPtr))
}

/// Whether an item can be called the way that a site is written. One without a `kind` is known only by name.
fn could_call(site: &Node, callee: &Node) -> bool {
    let takes = |count: i64| site.get(key::HAS_SPREAD) || site.get(key::ARG_COUNT) == count;
    let is_function = |kind| matches!(kind, ItemKind::Fn | ItemKind::Method);
    let (count, has_self) = (callee.get(key::PARAM_COUNT), callee.get(key::HAS_SELF));
    match (CallKind::of(site), ItemKind::of(callee)) {
        (Some(CallKind::Implicit), Some(ItemKind::Method)) => implements_sought(site, callee.get(key::QNAME)),
        (Some(CallKind::Implicit), _) => false,
        (_, None) => callee.label == Label::ITEM,
        (Some(CallKind::Macro), Some(kind)) => kind == ItemKind::Macro,
        (Some(CallKind::Method), Some(ItemKind::Method)) => has_self && takes(count),
        (Some(CallKind::Call), Some(kind)) => is_function(kind) && takes(count + i64::from(has_self)),
        (Some(CallKind::FnPtr | CallKind::SerdeDefault), Some(kind)) => is_function(kind),
        _ => false,
    }
}

/// Whether a method is the trait's one that an implicit call seeks, or an impl of that for the call's type.
fn implements_sought(site: &Node, qname: &str) -> bool {
    let (sought, receiver) = (site.get(key::SOUGHT), head(site.get(key::RECEIVER_TYPE)));
    let is_of_trait = |name| sought.is_empty() || name == last_segment(qualifier(sought));
    qname == sought
        || trait_of(qname).is_some_and(is_of_trait)
            && (receiver.is_empty() || !is_impl_for_other(qname, receiver))
}

/// Whether a method is of a trait's impl in which neither the type nor the trait has this name.
fn is_impl_for_other(qname: &str, name: &str) -> bool {
    let self_type =
        qname.split_once('<').and_then(|(_, rest)| rest.split_once(" as ")).map(|(ty, _)| head(ty));
    // A single letter is a parameter of the impl, which may stand for any type.
    self_type.is_some_and(|ty| ty.len() > 1 && is_named(ty) && ty != name) && trait_of(qname) != Some(name)
}

/// The name of the trait in `m::<Type as Trait<…>>::method`.
fn trait_of(qname: &str) -> Option<&str> {
    Some(head(qname.split_once(" as ")?.1))
}

/// The name of a type, without references, its path and its arguments.
fn head(ty: &str) -> &str {
    let ty = ty.trim_start_matches('&').trim_start_matches("mut ");
    last_segment(ty.split(['<', '>']).next().unwrap_or_default())
}

fn is_named(ty: &str) -> bool {
    ty.chars().all(|c| c.is_alphanumeric() || c == '_')
}
