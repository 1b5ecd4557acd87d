//! TypeScript and JavaScript, and the kinds of file that hold them.

use cfdb_core::{Label, Node, key};
use cfdb_typescript::{StandardName, standard_name};

use super::{Language, Target, Viewpoint, family_of_file};

pub(super) struct Script;

impl Language for Script {
    fn names(&self) -> &'static [&'static str] {
        &["typescript", "javascript", "vue", "svelte", "astro", "mdx", "json"]
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs", "vue", "svelte", "astro", "mdx"]
    }

    fn root_of<'a>(&self, qname: &'a str) -> Option<&'a str> {
        let (specifier, rest) = qname.split_once(':').unwrap_or((qname, ""));
        let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
        let package = slash.map_or(specifier, |(at, _)| &specifier[..at]);
        let is_own_file = family_of_file(specifier).is_some() && !specifier.ends_with(".js");
        (!rest.starts_with(':') && !is_own_file && !package.starts_with('.')).then_some(package)
    }

    fn prefixes(&self, root: &str) -> Vec<String> {
        vec![format!("{root}:"), format!("{root}/")]
    }

    fn prelude(&self) -> Option<&'static str> {
        Some("globalThis")
    }

    fn standard_qnames(&self, root: &str) -> Option<Vec<String>> {
        Some(cfdb_typescript::standard_qnames(root)).filter(|qnames| !qnames.is_empty())
    }

    fn is_visible(&self, target: &Target<'_>, from: &Viewpoint<'_>) -> bool {
        let item = target.node;
        let is_member = item.label != Label::ITEM || item.get(key::KIND) == "Method";
        is_member
            || target.may_escape
            || item.get(key::IS_EXPORTED)
            || item.get(key::IS_EXTERN)
            || item.get(key::FILE) == from.file
    }

    fn roles(&self, used: &Node, target: &Node) -> &'static [Label] {
        let is_type_use = matches!(used.get(key::KIND), "type" | "type_only");
        let is_member = used.get(key::UNBOUND) == "member" || used.get(key::KIND) == "method";
        // What an outside item is, is known only from its uses so far.
        let kind = if target.get(key::IS_EXTERN) { "" } else { target.get(key::KIND) };
        match (used.label, target.label, kind) {
            (_, _, "Test" | "TopLevel") => &[],
            (Label::IMPORT, Label::FIELD | Label::VARIANT, _) | (Label::IMPORT, _, "Method") => &[],
            (Label::IMPORT, ..) => &[Label::IMPORT],
            (_, Label::MODULE, _) => &[],
            (_, Label::FIELD | Label::VARIANT, _) | (_, _, "Method") if !is_member && !is_nested(used) => &[],
            (_, Label::FIELD | Label::VARIANT, _) => &[Label::REFERENCE],
            (Label::REFERENCE, _, "Fn" | "Method") if !is_type_use => &[Label::CALL_SITE, Label::REFERENCE],
            (Label::REFERENCE, _, "") if !is_type_use && used.get(key::KIND) != "write" => {
                &[Label::CALL_SITE, Label::REFERENCE]
            }
            (Label::REFERENCE, ..) => &[Label::REFERENCE],
            _ if !self.is_callable(kind) => &[],
            _ => &[Label::CALL_SITE],
        }
    }

    fn is_component(&self, file: &str) -> bool {
        [".vue", ".svelte", ".astro", ".mdx"].iter().any(|extension| file.ends_with(extension))
    }

    fn is_callable(&self, kind: &str) -> bool {
        !["Interface", "TypeAlias", "Enum", "Namespace"].contains(&kind)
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
