//! What an unbound use in a script could be of.

use cfdb_core::language::{Binding, Target, Viewpoint};
use cfdb_core::schema::{CallKind, ItemKind};
use cfdb_core::{Label, Node, key};

use super::TypeScript;
use crate::standard::GLOBAL;
use crate::{StandardName, standard_name};

/// The global objects that no other standard value leads to, except by their names.
const LONE_GLOBALS: [&str; 7] =
    ["console", "process", "localStorage", "sessionStorage", "JSON", "Math", "Reflect"];

impl Binding for TypeScript {
    fn is_visible(&self, target: &Target<'_>, from: &Viewpoint<'_>) -> bool {
        let item = target.node;
        let is_member = item.label != Label::ITEM || item.get(key::KIND) == ItemKind::Method;
        is_member
            || target.may_escape
            || item.get(key::IS_EXPORTED)
            || item.get(key::IS_EXTERN)
            || item.get(key::FILE) == from.file
    }

    fn roles(&self, used: &Node, target: &Node) -> &'static [Label] {
        use ItemKind::{Fn, Method, Test, TopLevel};
        let is_type_use = matches!(used.get(key::KIND), "type" | "type_only");
        let is_member = used.get(key::UNBOUND) == "member" || used.get(key::KIND) == CallKind::Method;
        // What an outside item is, is known only from its uses so far.
        let kind = ItemKind::of(target).filter(|_| !target.get(key::IS_EXTERN));
        match (used.label, target.label, kind) {
            (_, _, Some(Test | TopLevel)) => &[],
            (Label::IMPORT, Label::FIELD | Label::VARIANT, _) | (Label::IMPORT, _, Some(Method)) => &[],
            (Label::IMPORT, ..) => &[Label::IMPORT],
            (_, Label::MODULE, _) => &[],
            (_, Label::FIELD | Label::VARIANT, _) | (_, _, Some(Method))
                if !is_member && !is_nested(used) =>
            {
                &[]
            }
            (_, Label::FIELD | Label::VARIANT, _) => &[Label::REFERENCE],
            (Label::REFERENCE, _, Some(Fn | Method)) if !is_type_use => &[Label::CALL_SITE, Label::REFERENCE],
            (Label::REFERENCE, _, None) if !is_type_use && used.get(key::KIND) != "write" => {
                &[Label::CALL_SITE, Label::REFERENCE]
            }
            (Label::REFERENCE, ..) => &[Label::REFERENCE],
            (_, _, Some(kind)) if !self.is_callable(kind) => &[],
            _ => &[Label::CALL_SITE],
        }
    }

    fn is_component(&self, file: &str) -> bool {
        crate::project::is_component(file)
    }

    fn is_callable(&self, kind: ItemKind) -> bool {
        !matches!(kind, ItemKind::Interface | ItemKind::TypeAlias | ItemKind::Enum | ItemKind::Namespace)
    }

    /// Any value may be an instance of a class, whose name starts in upper case.
    fn is_held_by_module(&self, qname: &str) -> bool {
        let Some((module, path)) = qname.rsplit_once(':') else { return false };
        let mut holders = path.split('.').rev().skip(1);
        match path.split_once('.') {
            Some((object, _)) if module == GLOBAL => LONE_GLOBALS.contains(&object),
            _ => module != GLOBAL && holders.all(|name| name.starts_with(char::is_lowercase)),
        }
    }

    /// A package may export one thing from several of its modules, and on an object too.
    fn may_be_same(&self, a: &Node, b: &Node) -> bool {
        let is_standard = standard_name(&format!("{}:default", a.get(key::CRATE))) == StandardName::Known;
        let (a, b) = (a.get(key::QNAME), b.get(key::QNAME));
        let (shorter, longer) = (export_path(a), export_path(b));
        let (shorter, longer) =
            if shorter.len() < longer.len() { (shorter, longer) } else { (longer, shorter) };
        a == b || !is_standard && shorter != ["default"] && longer.ends_with(&shorter)
    }
}

/// Whether a use is of a member of what it imports.
fn is_nested(used: &Node) -> bool {
    used.get(key::SOUGHT).rsplit(':').next().is_some_and(|path| path.contains('.'))
}

/// The names that lead to an outside item within its package. A module's default export goes by the module's name.
fn export_path(qname: &str) -> Vec<&str> {
    let (specifier, path) = qname.split_once(':').unwrap_or_default();
    let module = specifier.split('/').skip(1 + usize::from(specifier.starts_with('@'))).last();
    path.split('.').map(|name| module.filter(|_| name == "default").unwrap_or(name)).collect()
}
