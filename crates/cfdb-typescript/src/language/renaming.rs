//! Which names a declaration can have, and the places where one word stands for two things.

use cfdb_core::language::{NameSite, Rewrite, is_plain_name};
use cfdb_core::{Label, Node, key};

use crate::component::Framework;

#[rustfmt::skip]
pub(super) const KEYWORDS: &[&str] = &[
    "arguments", "await", "break", "case", "catch", "class", "const", "constructor", "continue", "debugger",
    "default", "delete", "do", "else", "enum", "eval", "export", "extends", "false", "finally", "for", "function",
    "if", "implements", "import", "in", "instanceof", "interface", "let", "new", "null", "package", "private",
    "protected", "public", "return", "static", "super", "switch", "this", "throw", "true", "try", "typeof",
    "undefined", "var", "void", "while", "with", "yield",
];

pub(super) fn refuses_name(declared: &Node, name: &str) -> Option<&'static str> {
    if name.starts_with('#') != declared.get(key::NAME).starts_with('#') {
        return Some("a private name starts with `#`, and no other does");
    }
    (!is_plain_name(&name.strip_prefix('#').unwrap_or(name).replace('$', "_")))
        .then_some("it is no identifier")
}

pub(super) fn rewrite(site: &NameSite<'_>, new_name: &str) -> Rewrite {
    if let Some(attribute) = spelt_out_attribute(site, new_name) {
        return attribute;
    }
    let (fact, old) = (site.fact, site.text);
    let is_alone = matches!(site.before[0], "{" | ",") && matches!(site.after, "," | "}" | "=");
    let shorthand = |text| Rewrite::Shorthand { text, tokens_before: 0 };
    match (fact.label, fact.get(key::CONTEXT)) {
        (Label::CALL_SITE, _) if fact.get(key::REACHED) == "destructured" => Rewrite::Keep,
        (Label::REFERENCE, "destructuring") if is_alone => {
            Rewrite::Binding { text: format!("{new_name}: {old}"), tokens_before: 0 }
        }
        // `module.exports = { a }` exports a name, as `export { a }` does.
        (Label::REFERENCE, _) if fact.get(key::KIND) == "re_export" => Rewrite::Name,
        _ if !is_alone || !site.is_object_key => Rewrite::Name,
        (Label::FIELD | Label::VARIANT | Label::ITEM, _) | (_, "key") => {
            shorthand(format!("{new_name}: {old}"))
        }
        _ => shorthand(format!("{old}: {new_name}")),
    }
}

/// In a component's markup, `:title`, `class:title` and `{title}` are both an attribute and its value.
fn spelt_out_attribute(site: &NameSite<'_>, new_name: &str) -> Option<Rewrite> {
    let framework = Framework::of(site.fact.get(key::FILE))?;
    let is_key = site.fact.get(key::CONTEXT) == "key";
    let (name, value) = if is_key { (new_name, site.text) } else { (site.text, new_name) };
    let [first, second] = site.before;
    let (text, tokens_before) = match first.starts_with(char::is_whitespace) && first.ends_with(':') {
        true if framework == Framework::Vue => (format!("{name}=\"{value}\""), 0),
        true => (format!("{name}={{{value}}}"), 0),
        false if (first, site.after) == ("{", "}") && second.len() == 1 && second.trim().is_empty() => {
            (format!("{name}={{{value}"), 1)
        }
        false => return None,
    };
    Some(Rewrite::Shorthand { text, tokens_before })
}
