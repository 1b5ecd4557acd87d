//! The places where one word stands for a field and for its value.

use cfdb_core::Label;
use cfdb_core::language::{NameSite, Rewrite};

#[rustfmt::skip]
pub(super) const KEYWORDS: &[&str] = &[
    "_", "Self", "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "crate", "do",
    "dyn", "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let", "loop",
    "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return", "self", "static",
    "struct", "super", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use", "virtual", "where",
    "while", "yield",
];

pub(super) fn rewrite(site: &NameSite<'_>, new_name: &str) -> Rewrite {
    let old = site.text;
    if site.fact.label == Label::IMPORT || site.before[0] == "." || !matches!(site.after, "," | "}") {
        return Rewrite::Name;
    }
    if site.target.label == Label::FIELD {
        let mut modes: Vec<&str> =
            site.before.into_iter().take_while(|it| matches!(*it, "ref" | "mut")).collect();
        let tokens_before = modes.len();
        modes.reverse();
        modes.push(old);
        return Rewrite::Shorthand { text: format!("{new_name}: {}", modes.join(" ")), tokens_before };
    }
    match site.is_also_key {
        true => Rewrite::Shorthand { text: format!("{old}: {new_name}"), tokens_before: 0 },
        false => Rewrite::Name,
    }
}
