//! Source and types as text.

use cfdb_core::Id;
use ra_ap_hir::{Crate, HirDisplay, Type};
use ra_ap_ide_db::RootDatabase;
use ra_ap_syntax::{SyntaxKind, SyntaxNode, SyntaxToken};

/// A node's tokens, without comments, spacing and attributes.
pub fn tokens(node: &SyntaxNode) -> impl Iterator<Item = SyntaxToken> + use<> {
    let attributes: Vec<_> =
        node.children().filter(|child| child.kind() == SyntaxKind::ATTR).map(|a| a.text_range()).collect();
    let tokens = node.descendants_with_tokens().filter_map(|element| element.into_token());
    tokens.filter(move |token| {
        !token.kind().is_trivia() && !attributes.iter().any(|range| range.contains_range(token.text_range()))
    })
}

/// Joins tokens much as rustfmt would on one line. Macro output has no spacing of its own.
pub fn spaced(tokens: impl Iterator<Item = SyntaxToken>) -> String {
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '"' | '\'');
    let is_infix = |token: &str| matches!(token, "=" | "->" | "=>" | "+" | "as" | "for" | "where");
    let mut text = String::new();
    let mut previous: Option<SyntaxToken> = None;
    for token in tokens {
        let (before, next) = (previous.as_ref().map_or("", |token| token.text()), token.text());
        let is_spaced = (before.ends_with(is_word) || before == ">") && next.starts_with(is_word)
            || matches!(before, "," | ":" | ";" | "mut")
            || is_infix(before)
            || is_infix(next);
        if is_spaced && !text.is_empty() && !matches!(next, ")" | "]") {
            text.push(' ');
        }
        text += if next == "$crate" { "crate" } else { next };
        previous = Some(token);
    }
    text
}

pub fn hash(text: &str) -> String {
    Id::of(&[text]).to_string()
}

/// A type without paths, lifetimes and default arguments; `""` if it is not known.
pub fn normalized(db: &RootDatabase, krate: Crate, ty: &Type<'_>) -> String {
    if ty.is_unknown() {
        return String::new();
    }
    let shown = ty.display_truncated(db, None, krate.to_display_target(db)).to_string();
    without_lifetimes(&shown.replace("{unknown}", "_"))
}

fn without_lifetimes(text: &str) -> String {
    let mut pieces = text.split('\'');
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let piece = piece.strip_prefix("{erased}").or(piece.strip_prefix("{error}")).unwrap_or(piece);
        let rest = piece.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        if let Some(bounded) = kept.strip_suffix(" + ") {
            kept = format!("{bounded}{rest}");
        } else {
            kept += rest.trim_start_matches([',', ' ']);
        }
    }
    kept.replace("<>", "").replace(", >", ">")
}

#[cfg(test)]
mod tests {
    #[test]
    fn lifetimes_are_dropped() {
        for (ty, expected) in [
            ("&'a mut Vec<u8>", "&mut Vec<u8>"),
            ("Cow<'static, str>", "Cow<str>"),
            ("Parser<'_, '_>", "Parser"),
            ("Box<dyn Error + Send + 'static>", "Box<dyn Error + Send>"),
            ("(Iter<'a>, u8)", "(Iter, u8)"),
        ] {
            assert_eq!(super::without_lifetimes(ty), expected);
        }
    }
}
