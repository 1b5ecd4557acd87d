//! What an unbound use in C# could be of.

use cfdb_core::language::{Binding, Target, Viewpoint, last_segment, qualifier};
use cfdb_core::schema::{CallKind, ItemKind};
use cfdb_core::{Label, Node, key};

use super::CSharp;
use super::naming::{members, types};
use crate::outline::{Flag, MemberKind};

const SITE: &[Label] = &[Label::CALL_SITE];
const REFERENCE: &[Label] = &[Label::REFERENCE];
const EITHER: &[Label] = &[Label::CALL_SITE, Label::REFERENCE];

/// What is known of the form of a target. Each is true where it is not known to be false.
struct Form {
    is_type: bool,
    /// A method or a property.
    is_called: bool,
    is_data: bool,
    /// It can be taken from a value.
    is_of_instance: bool,
}

impl Binding for CSharp {
    fn is_visible(&self, target: &Target<'_>, from: &Viewpoint<'_>) -> bool {
        let item = target.node;
        match ItemKind::of(item) {
            Some(ItemKind::Fn) if !item.get(key::IS_EXTERN) => item.get(key::FILE) == from.file,
            _ => {
                item.get(key::VISIBILITY) != "private"
                    || from.package.is_empty()
                    || item.get(key::CRATE) == from.package
            }
        }
    }

    fn roles(&self, used: &Node, target: &Node) -> &'static [Label] {
        if used.label == Label::IMPORT || target.label == Label::MODULE {
            return &[];
        }
        let name = used.str(if used.label == Label::CALL_SITE { "callee_name" } else { "name" });
        let (form, kind, sought) = (Form::of(target, name), used.get(key::KIND), used.get(key::SOUGHT));
        if kind == "type" || kind == CallKind::New || kind == CallKind::Implicit {
            // The first name of a path that leads nowhere may also be a member that is inherited or imported.
            let may_be_member = kind == "type" && used.get(key::CONTEXT).is_empty() && !sought.contains('.');
            return match (form.is_type, kind == "type") {
                (true, true) if !target.get(key::IS_CONSTRUCTOR) => REFERENCE,
                (true, false) => SITE,
                (false, _) if may_be_member && !is_standard(target) => form.roles(false),
                _ => &[],
            };
        }
        let is_on_value = used.get(key::UNBOUND) == "member" || kind == CallKind::Method;
        let is_spelt = || last_segment(qualifier(sought)) == last_segment(qualifier(target.get(key::QNAME)));
        let is_possible = match (sought.is_empty(), is_on_value) {
            (true, true) => form.is_of_instance,
            // A name that stands alone is no static member of the library, since `using static` finds those.
            (true, false) => form.is_of_instance || !is_standard(target),
            // What a package declares has none of the workspace's members.
            (false, true) => is_spelt() || target.get(key::IS_EXTERN) && form.is_of_instance,
            (false, false) => {
                is_spelt()
                    || used.label == Label::REFERENCE && target.get(key::IS_EXTERN) && form.is_of_instance
            }
        };
        match (is_possible, form.is_called || form.is_data) {
            (true, true) => form.roles(used.label == Label::CALL_SITE),
            (true, false) if used.label == Label::REFERENCE && !is_on_value => REFERENCE,
            _ => &[],
        }
    }

    fn is_callable(&self, kind: ItemKind) -> bool {
        !matches!(kind, ItemKind::Const | ItemKind::Static | ItemKind::Interface | ItemKind::Enum)
    }

    /// `nameof` refers to a method, and that is no use of it.
    fn is_referred_to(&self, kind: ItemKind) -> bool {
        !matches!(kind, ItemKind::Fn | ItemKind::Method)
    }

    fn calls_without_site(&self, qname: &str) -> Option<&'static str> {
        match last_segment(qname) {
            "op_Implicit" | "op_Explicit" | "op_True" | "op_False" => {
                Some("C# calls it by itself, to convert a value")
            }
            "MoveNext" | "MoveNextAsync" | "GetAwaiter" if qname.starts_with(char::is_uppercase) => {
                Some("C# calls it by itself, for `foreach` or `await`")
            }
            _ => None,
        }
    }
}

impl Form {
    /// `name` is what the use spells, which a target that stands for any name of its type is taken to have.
    fn of(target: &Node, name: &str) -> Self {
        let qname = target.get(key::QNAME);
        if is_standard(target) {
            let all = members(&format!("{}.{name}", qualifier(qname)));
            let is_called = |kind| matches!(kind, MemberKind::Method | MemberKind::Property);
            return Self {
                is_type: types(qname).next().is_some(),
                is_called: all.iter().any(|it| is_called(it.kind)),
                is_data: all.iter().any(|it| !is_called(it.kind)),
                is_of_instance: all
                    .iter()
                    .any(|it| !it.flags.has(Flag::Static) || it.flags.has(Flag::Extension)),
            };
        }
        let kind = ItemKind::of(target);
        if target.get(key::IS_EXTERN) || target.label == Label::ITEM && kind.is_none() {
            return Self { is_type: true, is_called: true, is_data: true, is_of_instance: true };
        }
        let is_called =
            matches!(kind, Some(ItemKind::Fn | ItemKind::Method)) && !target.get(key::IS_CONSTRUCTOR);
        let is_data = matches!(kind, None | Some(ItemKind::Const | ItemKind::Static));
        let is_of_instance = target.label == Label::FIELD || target.get(key::HAS_SELF) && is_called;
        Self { is_type: !is_called && !is_data, is_called, is_data, is_of_instance }
    }

    /// A field that is called holds a delegate, and is read.
    fn roles(&self, is_site: bool) -> &'static [Label] {
        match (self.is_called, self.is_data) {
            (true, true) if !is_site => EITHER,
            (true, _) => SITE,
            (false, true) => REFERENCE,
            (false, false) => &[],
        }
    }
}

/// Whether it is a type of the library, or stands in one whose members are all known.
fn is_standard(target: &Node) -> bool {
    let qname = target.get(key::QNAME);
    target.get(key::IS_EXTERN)
        && types(qname).chain(types(qualifier(qname))).any(|decl| !decl.flags.has(Flag::Open))
}
