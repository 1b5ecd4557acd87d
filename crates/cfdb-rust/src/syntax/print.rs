//! Tokens as text and as hashes. Neither depends on spacing, comments or trailing commas.

use super::{Kind, Token, Tokens, attrs};

/// Code, spaced much as rustfmt would on one long line.
pub(crate) fn code(tokens: &[Token]) -> String {
    spaced(tokens, false, usize::MAX)
}

/// A type or a declaration, in which `<` is never a comparison.
pub(crate) fn declaration(tokens: &[Token]) -> String {
    spaced(tokens, true, usize::MAX)
}

/// Code, cut after `limit` characters.
pub(crate) fn excerpt(tokens: &[Token], limit: usize) -> String {
    let mut text = spaced(tokens, false, limit * 4);
    text.truncate(text.char_indices().nth(limit).map_or(text.len(), |(at, _)| at));
    text
}

/// A hash of all the tokens but the one at `except`.
pub(crate) fn hash(tokens: &[Token], except: Option<usize>) -> String {
    let mut bytes = Vec::with_capacity(tokens.len() * 6);
    let mut at = 0;
    while at < tokens.len() {
        let next = skip_noise(tokens, at);
        if next == at && except != Some(at) {
            bytes.extend_from_slice(spelling(&tokens[at]).as_bytes());
            bytes.push(0xff);
        }
        at = next.max(at + 1);
    }
    blake3::hash(&bytes).to_hex()[..32].to_owned()
}

fn spaced(tokens: &[Token], is_declaration: bool, limit: usize) -> String {
    let mut text = String::new();
    let (mut at, mut angles) = (0, 0_usize);
    let (mut is_tight, mut after_operand, mut in_closure_head) = (true, false, false);
    let mut previous = "";
    while at < tokens.len() && text.len() < limit {
        let next = skip_noise(tokens, at);
        if next > at || tokens[at].text.is_empty() {
            at = next.max(at + 1);
            continue;
        }
        let token = &tokens[at];
        let opens_angle = token.is("<")
            && (is_declaration || !after_operand || previous.starts_with(char::is_uppercase))
            && tokens.word(at + 1) != "=";
        let closes_angle = token.is(">") && angles > 0;
        let length = if opens_angle || closes_angle { 1 } else { tokens.operator_len(at) };
        let is_range = token.is(".") && length > 1;
        let (joins_left, joins_right) = match (token.word(), length) {
            _ if opens_angle => (after_operand || matches!(previous, "impl" | "for"), true),
            _ if closes_angle => (true, false),
            ("," | ";" | ":" | ")" | "]", 1) => (true, false),
            ("}", _) => (previous == "{", false),
            ("(", _) => (after_operand || matches!(previous, "fn" | "pub"), true),
            ("[", _) | (":" | ".", _) => (after_operand, true),
            ("?", _) => (after_operand, !after_operand),
            ("!", 1) => (after_operand, tokens.word(at + 1) != "{"),
            ("|", 1) if in_closure_head => (true, false),
            ("|" | "*" | "-", 1) | ("&", _) => (false, !after_operand),
            ("#" | "$", _) => (false, true),
            _ => (false, false),
        };
        if !is_tight && !joins_left {
            text.push(' ');
        }
        if token.kind == Kind::RawIdent {
            text.push_str("r#");
        }
        tokens[at..at + length].iter().for_each(|token| text.push_str(spelling(token)));
        angles = angles + usize::from(opens_angle) - usize::from(closes_angle);
        if token.is("|") && length == 1 {
            in_closure_head = !in_closure_head && !after_operand;
        }
        after_operand = closes_angle || (token.ends_operand() && !joins_right && !is_range);
        (is_tight, previous, at) = (joins_right, token.word(), at + length);
    }
    text
}

fn spelling(token: &Token) -> &str {
    if token.kind == Kind::DollarCrate { "$crate" } else { &token.text }
}

/// The position after documentation or a trailing comma at `at`, or else `at`.
pub(crate) fn skip_noise(tokens: &[Token], at: usize) -> usize {
    match tokens.word(at) {
        "#" => attrs::doc_end(tokens, at).unwrap_or(at),
        "," if matches!(tokens.word(at + 1), "]" | "}" | ">" | "{" | ";" | "<end>")
            && !continues(tokens, at) =>
        {
            at + 1
        }
        "," if tokens.word(at + 1) == ")" && !is_lone_tuple_comma(tokens, at) => at + 1,
        _ => at,
    }
}

/// In `(a, { b })` the brace starts an element; after a `where` clause it starts the body.
fn continues(tokens: &[Token], comma: usize) -> bool {
    tokens.word(comma + 1) == "{" && tokens.after(comma + 1) < tokens.len()
}

/// The comma of `(a,)` means something; that of `f(a,)` does not.
fn is_lone_tuple_comma(tokens: &[Token], comma: usize) -> bool {
    let mut depth = 0_usize;
    for at in (0..comma).rev() {
        match tokens[at].kind {
            Kind::Close => depth += 1,
            Kind::Open(_) if depth > 0 => depth -= 1,
            Kind::Open(_) => {
                let is_arrow =
                    at > 1 && tokens[at - 2].is_joint() && matches!(tokens.word(at - 2), "-" | "=");
                let before = at.checked_sub(1).map(|before| &tokens[before]);
                return !before.is_some_and(|t| t.ends_operand() || t.is("!") || (t.is(">") && !is_arrow));
            }
            _ if depth == 0 && tokens[at].is(",") => return false,
            _ => {}
        }
    }
    false
}
