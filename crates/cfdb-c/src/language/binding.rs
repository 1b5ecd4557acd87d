//! What an unbound use in C or C++ could be of.

use cfdb_core::language::{Binding, Target, Viewpoint, last_segment};
use cfdb_core::schema::{CallKind, ItemKind};
use cfdb_core::{Label, Node, key};

use super::{C, naming};
use crate::bind::FOREIGN;
use crate::standard;

impl Binding for C {
    /// What a source file keeps to itself can still be a member of a value that it hands to a template.
    fn is_visible(&self, target: &Target<'_>, from: &Viewpoint<'_>) -> bool {
        let (item, file) = (target.node, target.node.get(key::FILE));
        let is_own = !file.is_empty()
            && item.get(key::QNAME).strip_prefix(file).is_some_and(|rest| rest.starts_with(':'));
        !is_own || file == from.file || !is_source(file) || !is_source(from.file) && !file.ends_with(".c")
    }

    fn roles(&self, used: &Node, target: &Node) -> &'static [Label] {
        use ItemKind::{Fn, Macro, Method, Test, TopLevel};
        let (qname, sought, is_outside) =
            (target.get(key::QNAME), used.get(key::SOUGHT), target.get(key::IS_EXTERN));
        // Rules are shared, so a name that no fact has may be another language's.
        let is_foreign = is_outside
            && target.get(key::KIND).is_empty()
            && (qname.contains(['.', '/']) || qname.starts_with("std::") && standard::get(qname).is_none());
        if used.label == Label::IMPORT || target.label == Label::MODULE || is_foreign {
            return &[];
        }
        let kind = ItemKind::of(target);
        let is_member = match kind {
            _ if target.label == Label::FIELD => Some(true),
            _ if is_outside => naming::is_member(qname),
            Some(Method) => Some(true),
            Some(Fn | Macro) => Some(false),
            _ => (!qname.contains("::")).then_some(false),
        };
        let is_of_value = used.get(key::KIND) == CallKind::Method
            || used.get(key::CONTEXT) == "property_access"
            || used.get(key::CONTEXT) == "key";
        let is_possible = match used.get(key::UNBOUND) {
            _ if used.get(key::KIND) == CallKind::Implicit => true,
            // What outside code makes from nothing of the workspace's has none of its members.
            "member" => is_member != Some(false) && (is_outside || !sought.starts_with(FOREIGN)),
            "supposed" if is_of_value => is_outside && is_member != Some(false),
            "supposed" => {
                qname.strip_suffix(sought).is_some_and(|rest| rest.is_empty() || rest.ends_with(':'))
                    && (is_outside || is_member != Some(true))
            }
            // A call in a template seeks a function in the namespaces of its arguments.
            _ => sought.is_empty() || is_member != Some(true),
        };
        let is_value = used.label == Label::CALL_SITE || used.get(key::KIND) == "read" && !is_of_value;
        match kind.filter(|_| !is_outside) {
            _ if !is_possible => &[],
            Some(TopLevel | Test) => &[],
            Some(Fn | Method | Macro) if is_value => &[Label::CALL_SITE],
            Some(Fn | Method) => &[],
            None if is_value && target.label == Label::ITEM => &[Label::CALL_SITE, Label::REFERENCE],
            _ => &[Label::REFERENCE],
        }
    }

    fn is_callable(&self, kind: ItemKind) -> bool {
        matches!(kind, ItemKind::Fn | ItemKind::Method | ItemKind::Macro)
    }

    fn is_called_unnamed(&self, item: &Node) -> bool {
        let name = item.get(key::NAME);
        matches!(item.get(key::LANGUAGE), "c" | "cpp") && (name.starts_with('~') || is_operator(name))
    }

    fn calls_without_site(&self, qname: &str) -> Option<&'static str> {
        let name = last_segment(qname);
        if name.starts_with('~') {
            return Some("a destructor also runs, with no site, where its object ends");
        }
        (qname.starts_with("std::") && is_operator(name))
            .then_some("the operators of the standard library leave no site")
    }
}

fn is_operator(name: &str) -> bool {
    name.strip_prefix("operator")
        .is_some_and(|rest| rest.starts_with(|c: char| !c.is_alphanumeric() && c != '_'))
}

fn is_source(path: &str) -> bool {
    matches!(path.rsplit('.').next(), Some("c" | "cc" | "cpp" | "cxx" | "c++" | "C"))
}
