//! Splits Go into tokens, and says which of them are names.

use super::tokens::{Span, TokenKind, Tokens, is_among, mark, run};
use super::{Kind, Word};

const KEYWORDS: &str = "break case chan const continue default defer else fallthrough for func go goto if import \
    interface map package range return select struct switch type var _";
/// The predeclared names that have no facts.
const UNIVERSE: &str = "nil true false iota any bool byte complex64 complex128 float32 float64 int int8 int16 int32 \
    int64 rune string uint uint8 uint16 uint32 uint64 uintptr";
const LONG_MARKS: &[&str] = &["...", "==", "!=", "<=", ">=", ":=", "&&", "||", "<-", "<<", ">>", "++", "--"];

/// Whether a file is no part of any build, unless something imports its folder.
pub(super) fn is_passed_over(path: &str) -> bool {
    path.split('/').any(|name| name.starts_with(['_', '.']) || is_among(name, "testdata vendor"))
}

pub(super) fn spans(text: &str, mut at: usize) -> Vec<Span> {
    let mut spans = Vec::new();
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let until = |from: usize, end: &str| rest[from..].find(end).map(|length| from + length + end.len());
        let (kind, length) = match first {
            _ if first.is_whitespace() => (None, run(rest, char::is_whitespace)),
            '/' if rest.starts_with("//") => (None, run(rest, |c| c != '\n')),
            '/' if rest.starts_with("/*") => (None, until(2, "*/").unwrap_or(1)),
            '`' => (Some(TokenKind::Literal), until(1, "`").unwrap_or(1)),
            '"' | '\'' => (Some(TokenKind::Literal), quoted(rest, first).unwrap_or(1)),
            '0'..='9' => {
                (Some(TokenKind::Literal), run(rest, |c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.')))
            }
            _ if first.is_alphanumeric() || first == '_' => {
                (Some(TokenKind::Word), run(rest, |c| c.is_alphanumeric() || c == '_'))
            }
            _ => (Some(TokenKind::Mark), mark(rest, LONG_MARKS)),
        };
        spans.extend(kind.map(|kind| (kind, at..at + length)));
        at += length;
    }
    spans
}

pub(super) fn words(tokens: &Tokens<'_>) -> Vec<Word> {
    let names = (0..tokens.all.len()).filter(|&at| tokens.is(at, TokenKind::Word));
    names.filter_map(|at| word(tokens, at)).collect()
}

fn word(tokens: &Tokens<'_>, at: usize) -> Option<Word> {
    let (previous, text, next) = (tokens.before(at, 1), tokens.text(at), tokens.text(at + 1));
    let is_member = previous == ".";
    if is_among(text, KEYWORDS) || previous == "package" || !is_member && is_among(text, UNIVERSE) {
        return None;
    }
    let kind = match (is_member, next == "(") {
        (true, true) => Kind::MethodCall,
        (true, false) => Kind::Member,
        (false, true) => Kind::Call,
        (false, false) => Kind::Name,
    };
    // A package's name is spoken for by the name after it, and an import's alias by its path.
    let is_alias =
        previous == "import" || tokens.all[at].parent.is_some_and(|open| tokens.before(open, 1) == "import");
    let later = if is_alias { Some(at + 1) } else { (!is_member && next == ".").then_some(at + 2) };
    let tail = Vec::from_iter(later.filter(|&later| later < tokens.all.len()));
    Some(Word { at, kind, may_be_local: !is_member, tail, head: None })
}

/// The length of a string or a character that ends on its line.
fn quoted(text: &str, quote: char) -> Option<usize> {
    let mut chars = text.char_indices().skip(1);
    loop {
        match chars.next().filter(|(_, c)| *c != '\n')? {
            (_, '\\') => drop(chars.next()),
            (at, c) if c == quote => return Some(at + 1),
            _ => {}
        }
    }
}
