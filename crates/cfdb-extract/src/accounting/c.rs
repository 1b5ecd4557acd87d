//! Splits C and C++ into tokens, and says which of them are names.
//!
//! Directives and what `#if 0` hides give no tokens: a macro's body is accounted for where the macro is used.

use super::tokens::{Span, TokenKind, Tokens, is_among, mark, run};
use super::{Kind, Word};

const KEYWORDS: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t \
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue \
    decltype default delete do double dynamic_cast else enum explicit export extern false final float for friend goto if \
    inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq override private protected public \
    register reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch \
    template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile \
    wchar_t while xor xor_eq NULL TRUE FALSE";
const LONG_MARKS: &[&str] = &["...", "->", "::", "==", "!=", "&&", "||", "++", "--"];

/// Where the reader is among the branches of an `#if`.
#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Possible,
    /// `#if 1`
    Sure,
    /// `#if 0`
    Dead,
    /// After a sure one, or inside a dead one.
    DeadToEnd,
}

pub(super) fn spans(text: &str, mut at: usize) -> Vec<Span> {
    let (mut spans, mut branches) = (Vec::new(), Vec::new());
    let (mut directive, mut starts_line) = (None::<Vec<&str>>, true);
    while let Some(first) = text[at..].chars().next() {
        let (kind, length) = token(&text[at..], first);
        if first == '\n' {
            directive.take().into_iter().for_each(|words| follow(&words, &mut branches));
            starts_line = true;
        } else if let Some(kind) = kind {
            match &mut directive {
                Some(words) => words.push(&text[at..at + length]),
                None if starts_line && first == '#' => directive = Some(Vec::new()),
                None if matches!(branches.last(), Some(Branch::Dead | Branch::DeadToEnd)) => {}
                None => spans.push((kind, at..at + length)),
            }
            starts_line = false;
        }
        at += length;
    }
    spans
}

fn token(rest: &str, first: char) -> (Option<TokenKind>, usize) {
    let until =
        |from: usize, end: &str| rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len());
    let word = run(rest, |c| c.is_alphanumeric() || c == '_' || c == '$');
    match first {
        _ if first.is_whitespace() => (None, first.len_utf8()),
        '\\' if rest[1..].trim_start_matches([' ', '\r']).starts_with('\n') => (None, until(1, "\n")),
        '/' if rest.starts_with("//") => {
            let mut ends = rest.match_indices('\n').map(|(at, _)| at);
            (None, ends.find(|&at| !rest[..at].trim_end_matches('\r').ends_with('\\')).unwrap_or(rest.len()))
        }
        '/' if rest.starts_with("/*") => (None, until(2, "*/")),
        '0'..='9' => (Some(TokenKind::Literal), run(rest, |c| c.is_alphanumeric() || "_.'".contains(c))),
        _ if rest[word..].starts_with('"') && is_among(&rest[..word], "R LR uR UR u8R") => {
            let tag = &rest[word + 1..][..run(&rest[word + 1..], |c| c != '(')];
            (Some(TokenKind::Literal), until(word, &format!("){tag}\"")))
        }
        _ if rest[word..].starts_with(['"', '\'']) && (word == 0 || is_among(&rest[..word], "L u U u8")) => {
            let end = word + quoted(&rest[word..]).unwrap_or(1);
            // A suffix is part of its literal.
            (Some(TokenKind::Literal), end + run(&rest[end..], |c| c.is_lowercase() || c == '_'))
        }
        _ if word > 0 => (Some(TokenKind::Word), word),
        _ => (Some(TokenKind::Mark), mark(rest, LONG_MARKS)),
    }
}

/// The length of a string or a character that ends on its line.
fn quoted(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().filter(|(_, byte)| *byte != b'\r');
    let (_, quote) = bytes.next()?;
    loop {
        match bytes.next().filter(|(_, byte)| *byte != b'\n')? {
            (_, b'\\') => drop(bytes.next()),
            (at, byte) if byte == quote => return Some(at + 1),
            _ => {}
        }
    }
}

fn follow(words: &[&str], branches: &mut Vec<Branch>) {
    let [directive, condition @ ..] = words else { return };
    let own = match Vec::from_iter(condition.iter().copied().filter(|word| !is_among(word, "( )")))[..] {
        ["0" | "false"] | ["0", "&&", ..] | [.., "&&", "0"] if !condition.contains(&"||") => Branch::Dead,
        ["1" | "true"] | ["1", "||", ..] => Branch::Sure,
        _ => Branch::Possible,
    };
    let last = branches.last().copied();
    if is_among(directive, "if ifdef ifndef") {
        branches.push(if matches!(last, Some(Branch::Dead | Branch::DeadToEnd)) {
            Branch::DeadToEnd
        } else {
            own
        });
    } else if is_among(directive, "elif elifdef elifndef else") && branches.pop().is_some() {
        branches.push(if matches!(last, Some(Branch::Sure | Branch::DeadToEnd)) {
            Branch::DeadToEnd
        } else {
            own
        });
    } else if *directive == "endif" {
        branches.pop();
    }
}

pub(super) fn words(tokens: &Tokens<'_>) -> Vec<Word> {
    let names = (0..tokens.all.len()).filter(|&at| tokens.is(at, TokenKind::Word));
    names.filter_map(|at| word(tokens, at)).collect()
}

fn word(tokens: &Tokens<'_>, at: usize) -> Option<Word> {
    let (previous, text, next) = (tokens.before(at, 1), tokens.text(at), tokens.text(at + 1));
    // A word that is reserved to the compiler is one of its keywords, unless it is called.
    let is_reserved = matches!(text.as_bytes(), [b'_', b'_' | b'A'..=b'Z', ..])
        && (next != "("
            || is_among(
                text.trim_matches('_'),
                "attribute declspec asm typeof volatile except Atomic Generic Alignas Alignof Static_assert",
            ));
    let is_label = previous == "goto" || next == ":" && is_among(previous, "; { }");
    let mut around = std::iter::successors(tokens.all[at].parent, |&open| tokens.all[open].parent).take(4);
    let is_attribute = around.any(|open| tokens.text(open) == "[" && tokens.before(open, 1) == "[");
    if is_among(text, KEYWORDS) || is_reserved || is_label || is_attribute || is_idle_parameter(tokens, at) {
        return None;
    }
    let (is_member, after) = (is_among(previous, ". ->"), tokens.after_generics(at + 1));
    let kind = match (is_member, tokens.text(after)) {
        (_, "::") => Kind::Path,
        (true, "(") => Kind::MethodCall,
        (true, _) => Kind::Member,
        _ if is_among(previous, "namespace") || next == ";" && is_among(previous, "class struct union") => {
            return None;
        }
        (false, "(") if ends_type(tokens, at) && !is_among(previous, "* & && >") => Kind::Declaration,
        (false, "(") => Kind::Call,
        (false, _) => Kind::Name,
    };
    // A namespace or a class is spoken for by a later name of its path.
    let later = |&from: &usize| {
        let colons = tokens.after_generics(from + 1);
        let skipped = usize::from(is_among(tokens.text(colons + 1), "~ template"));
        Some(colons + 1 + skipped).filter(|&next| tokens.text(colons) == "::" && next < tokens.all.len())
    };
    let tail = Vec::from_iter(std::iter::successors(later(&at), later));
    // A macro may drop any name, also that of a member, and that name is then among the locals.
    Some(Word { at, kind, may_be_local: !is_member || tokens.all[at].parent.is_some(), tail, head: None })
}

/// Whether the token before a name could be the last of a type.
fn ends_type(tokens: &Tokens<'_>, at: usize) -> bool {
    let previous = tokens.before(at, 1);
    let is_word = tokens.is(at.wrapping_sub(1), TokenKind::Word);
    is_among(previous, "* & && > ...")
        || is_word && !is_among(previous, "return else new throw case do sizeof struct class enum union")
}

/// Whether a name is that of a parameter in a declaration without a body, where it means nothing.
fn is_idle_parameter(tokens: &Tokens<'_>, at: usize) -> bool {
    let Some(open) = tokens.all[at].parent.filter(|&open| tokens.text(open) == "(") else { return false };
    // After `a(b *` may come a factor, but not after `a b(c *` or `(*a)(b *`.
    let is_declarator = tokens.before(open, 1) == ")"
        || tokens.is(at - 1, TokenKind::Word)
        || tokens.is(open.wrapping_sub(1), TokenKind::Word) && ends_type(tokens, open - 1)
        || (open + 1..at).take(64).any(|it| is_among(tokens.text(it), "const void char int"));
    ends_type(tokens, at)
        && is_declarator
        && (tokens.before(at, 1) != "const" || !is_among(tokens.before(at, 2), "( ,"))
        && is_among(tokens.text(at + 1), ", ) [ =")
        && tokens.partner(open).is_some_and(|close| tokens.text(close + 1) != "{")
}
