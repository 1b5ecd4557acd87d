//! Rust's tokens, and which of them are names.

use super::tokens::{Span, TokenKind, Tokens, is_among, mark, run};
use super::{Kind, Word};

const KEYWORDS: &str = "_ as async await break const continue crate dyn else enum extern false fn for if impl \
    in let loop match mod move mut pub ref return self Self static struct super trait true type unsafe use \
    where while yield";
/// Keywords only where a word follows them.
const WEAK_KEYWORDS: &str = "auto default raw safe union";
const DECLARERS: &str = "enum fn mod struct trait type union";
/// The toolchain's own attributes, whose words name nothing in the program.
const INERT_ATTRIBUTES: &str = "allow cfg cold deny deprecated doc expect feature forbid ignore inline link \
    macro_export macro_use must_use no_main no_mangle no_std non_exhaustive path recursion_limit repr rustfmt \
    should_panic target_feature track_caller warn windows_subsystem";

pub(super) fn spans(text: &str, mut at: usize) -> Vec<Span> {
    let mut spans = Vec::new();
    if text[at..].starts_with("#!/") {
        at += run(&text[at..], |c| c != '\n');
    }
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let word = run(rest, is_word);
        let (kind, length) = match first {
            _ if first.is_whitespace() => (None, first.len_utf8()),
            _ if rest.starts_with("//") => (None, run(rest, |c| c != '\n')),
            _ if rest.starts_with("/*") => (None, block_comment(rest)),
            '"' => (Some(TokenKind::Literal), quoted(rest)),
            '\'' => (Some(TokenKind::Literal), character_or_lifetime(rest)),
            '0'..='9' => (Some(TokenKind::Literal), word),
            _ if word > 0 => prefixed(rest, word),
            _ => {
                (Some(TokenKind::Mark), mark(rest, &["::", "..=", "..", "=>", "->", "==", "!=", "&&", "||"]))
            }
        };
        spans.extend(kind.map(|kind| (kind, at..at + length)));
        at += length;
    }
    spans
}

pub(super) fn words(tokens: &Tokens<'_>) -> Vec<Word> {
    let mut words = Vec::new();
    // The last token of the attribute around the walk.
    let mut attribute_end = 0;
    let mut at = 0;
    while at < tokens.all.len() {
        if let Some(end) = end_of_nameless(tokens, at) {
            at = end;
        } else if opens_attribute(tokens, at) {
            attribute_end = attribute_end.max(tokens.partner(at).unwrap_or(at));
        } else if tokens.is(at, TokenKind::Word) && !is_keyword(tokens, at) {
            words.extend(word(tokens, at, at < attribute_end));
        }
        at += 1;
    }
    words
}

/// The name of each macro in whose rules or input a token stands, innermost first.
pub(super) fn macros_around<'t>(tokens: &'t Tokens<'_>, at: usize) -> impl Iterator<Item = usize> + 't {
    let groups = std::iter::successors(tokens.all[at].parent, |&open| tokens.all[open].parent);
    groups.filter_map(|open| match (tokens.before(open, 3), tokens.before(open, 1)) {
        ("macro_rules", _) => Some(open - 1),
        (_, "!") => open.checked_sub(2).filter(|&name| tokens.is(name, TokenKind::Word)),
        _ => None,
    })
}

/// The name at a token, unless it is a plain key.
fn word(tokens: &Tokens<'_>, at: usize, is_in_attribute: bool) -> Option<Word> {
    let (previous, next) = (tokens.before(at, 1), tokens.text(at + 1));
    // `Item = u8` in generics, and `key = value` in the input of a macro or an attribute.
    if next == "=" && matches!(previous, "<" | "," | "(") {
        return None;
    }
    // `Iterator<Item: Copy>`.
    let is_bound = previous == "<" && next == ":" && tokens.before(at, 2).starts_with(char::is_uppercase);
    // The fact of `a::$name` stands where the macro is given the name.
    let is_before_variable = next == "::" && tokens.text(at + 2) == "$";
    let is_given = is_in_attribute || macros_around(tokens, at).next().is_some();
    if is_bound || is_before_variable || (is_given && is_setting(tokens, at, is_in_attribute)) {
        return None;
    }
    let after = tokens.text(if next == "::" { tokens.after_generics(at + 2) } else { at + 1 });
    let is_called = after == "(";
    let kind = match previous {
        _ if is_in_attribute => Kind::Attribute,
        "." if is_called => Kind::MethodCall,
        "." => Kind::Member,
        _ if next == "!" => Kind::Macro,
        _ if is_among(previous, DECLARERS) => Kind::Declaration,
        _ if is_called => Kind::Call,
        _ if previous == "::" || next == "::" => Kind::Path,
        _ => Kind::Name,
    };
    let head = if previous == "as" {
        at.checked_sub(2)
    } else if let Some(list) = tokens.all[at].parent.filter(|&list| tokens.before(list, 1) == "cfg_attr") {
        Some(list - 1)
    } else {
        let mut earlier = (0..=at).rev().step_by(2);
        earlier.find(|&start| tokens.before(start, 1) != "::").filter(|_| is_in_attribute)
    };
    let tail = std::iter::successors(next_segment(tokens, at), |&at| next_segment(tokens, at)).collect();
    Some(Word { at, kind, may_be_local: !matches!(previous, "." | "::") && next != "!", tail, head })
}

/// Whether a word is part of the key in `key.part = …`, or in an attribute of `key` or `key(…)`. A list of
/// derives has no keys, and neither have the arguments of a format string.
fn is_setting(tokens: &Tokens<'_>, at: usize, is_in_attribute: bool) -> bool {
    let Some(list) = tokens.all[at].parent.filter(|&open| tokens.text(open) == "(") else { return false };
    let start = (0..=at).rev().step_by(2).find(|&word| tokens.before(word, 1) != ".").unwrap_or(at);
    let end = (at..).step_by(2).find(|&word| tokens.text(word + 1) != ".").unwrap_or(at);
    let is_key = tokens.text(end + 1) == "="
        || (is_in_attribute && start == end && matches!(tokens.text(end + 1), "(" | "," | ")"));
    let is_format = tokens.is(list + 1, TokenKind::Literal) && tokens.text(list + 1).contains('{');
    is_key
        && matches!(tokens.before(start, 1), "(" | ",")
        && !matches!(tokens.before(list, 1), "derive" | "cfg_attr")
        && !(is_format && tokens.text(end + 1) == "(" && tokens.before(list, 2) == "[")
}

/// The token that continues a path: past any `::<…>`, and the first of a `::{…}`.
fn next_segment(tokens: &Tokens<'_>, at: usize) -> Option<usize> {
    let after = tokens.after_generics(at + 2);
    let colons = if tokens.text(at + 1) == "::" && after > at + 2 { after } else { at + 1 };
    let next = colons + 1 + usize::from(tokens.text(colons + 1) == "{");
    (tokens.text(colons) == "::" && next < tokens.all.len()).then_some(next)
}

fn is_keyword(tokens: &Tokens<'_>, at: usize) -> bool {
    let text = tokens.text(at);
    is_among(text, KEYWORDS)
        || (is_among(text, WEAK_KEYWORDS)
            && tokens.is(at + 1, TokenKind::Word)
            && tokens.text(at + 1) != "as")
        || (text == "Sized" && tokens.before(at, 1) == "?")
        || (text == "macro_rules" && tokens.text(at + 1) == "!")
}

fn opens_attribute(tokens: &Tokens<'_>, at: usize) -> bool {
    tokens.text(at) == "[" && tokens.before(at, 1 + usize::from(tokens.before(at, 1) == "!")) == "#"
}

/// The last token of what starts at `at` and names nothing: an inert attribute, the condition of a
/// `cfg_attr` or a `cfg!`, the pattern of a macro's rule, the pieces of a pasted name, a visibility, or a metavariable.
fn end_of_nameless(tokens: &Tokens<'_>, at: usize) -> Option<usize> {
    let parent = tokens.all[at].parent;
    match tokens.text(at) {
        "[" if opens_attribute(tokens, at) && is_among(tokens.text(at + 1), INERT_ATTRIBUTES) => {
            tokens.partner(at)
        }
        word if is_among(word, INERT_ATTRIBUTES)
            && parent.is_some_and(|it| tokens.before(it, 1) == "cfg_attr") =>
        {
            tokens.partner(at + 1).filter(|_| tokens.text(at + 1) == "(").or(Some(at))
        }
        "cfg_attr" => {
            let close = tokens.partner(at + 1)?;
            (at..close).find(|&comma| tokens.text(comma) == "," && tokens.all[comma].parent == Some(at + 1))
        }
        "(" if tokens.before(at, 1) == "!" && tokens.before(at, 2) == "cfg" => tokens.partner(at),
        "(" | "[" | "{" if parent.is_some_and(|rules| tokens.before(rules, 3) == "macro_rules") => {
            tokens.partner(at).filter(|&close| tokens.text(close + 1) == "=>")
        }
        "[" if tokens.text(at + 1) == "<" => {
            tokens.partner(at).filter(|&close| tokens.before(close, 1) == ">")
        }
        "(" if tokens.before(at, 1) == "pub" && tokens.text(at + 1) == "in" => tokens.partner(at),
        "$" if tokens.is(at + 1, TokenKind::Word) => Some(at + 1),
        _ => None,
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// A word, a raw identifier, or a literal with a prefix such as `br#`.
fn prefixed(text: &str, word: usize) -> (Option<TokenKind>, usize) {
    let hashes = run(&text[word..], |c| c == '#');
    let after = &text[word + hashes..];
    match &text[..word] {
        "r" | "br" | "cr" if after.starts_with('"') => {
            let closer = format!("\"{}", "#".repeat(hashes));
            let length = after[1..].find(&closer).map_or(after.len(), |end| 1 + end + closer.len());
            (Some(TokenKind::Literal), word + hashes + length)
        }
        "r" if hashes == 1 => (Some(TokenKind::Word), 2 + run(after, is_word)),
        "b" | "c" if hashes == 0 && after.starts_with(['"', '\'']) => {
            (Some(TokenKind::Literal), 1 + quoted(after))
        }
        _ => (Some(TokenKind::Word), word),
    }
}

fn character_or_lifetime(text: &str) -> usize {
    let mut chars = text.chars().skip(1);
    let is_character = chars.next() == Some('\\') || chars.next() == Some('\'');
    if is_character { quoted(text) } else { 1 + run(&text[1..], is_word) }
}

/// The length of the literal that starts with a quote.
fn quoted(text: &str) -> usize {
    let (bytes, mut at) = (text.as_bytes(), 1);
    while let Some(&byte) = bytes.get(at) {
        if byte == bytes[0] {
            return at + 1;
        }
        at += 1 + usize::from(byte == b'\\');
    }
    text.len()
}

fn block_comment(text: &str) -> usize {
    let (bytes, mut at, mut depth) = (text.as_bytes(), 2, 1);
    while depth > 0 && at < bytes.len() {
        match bytes[at..] {
            [b'/', b'*', ..] => (depth, at) = (depth + 1, at + 2),
            [b'*', b'/', ..] => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    at
}
