//! Splits C# into tokens, and says which of them are names.

use super::tokens::{Span, TokenKind, Tokens, is_among, mark, run};
use super::{Kind, Word};

const KEYWORDS: &str = "abstract as base bool break byte case catch char checked class const continue decimal default \
    delegate do double else enum event explicit extern false finally fixed float for foreach goto if implicit in int \
    interface internal is lock long namespace new null object operator out override params private protected public \
    readonly ref return sbyte sealed short sizeof stackalloc static string struct switch this throw true try typeof uint \
    ulong unchecked unsafe ushort using virtual void volatile while _ nameof";
/// The words that are keywords only in some places, in none of which a dot stands before them.
const CONTEXTUAL: &str = "add alias allows and ascending async await by descending dynamic equals extension field file from \
    get global group init into join let managed nint not notnull nuint on or orderby partial record remove required scoped \
    select set unmanaged var when where with yield";
const LONG_MARKS: &[&str] = &["==", "!=", "=>", "&&", "||", "::", "..", "->", "??"];
/// How deep interpolated strings are followed into each other.
const MAX_NESTING: usize = 32;

pub(super) fn spans(text: &str, at: usize) -> Vec<Span> {
    let mut spans = Vec::new();
    code(text, at, 0, &mut spans);
    spans
}

pub(super) fn words(tokens: &Tokens<'_>) -> Vec<Word> {
    let names = (0..tokens.all.len()).filter(|&at| tokens.is(at, TokenKind::Word));
    names.filter_map(|at| word(tokens, at)).collect()
}

fn word(tokens: &Tokens<'_>, at: usize) -> Option<Word> {
    let (previous, text, next) = (tokens.before(at, 1), tokens.text(at), tokens.text(at + 1));
    let (is_member, after) = (matches!(previous, "." | "->"), tokens.after_generics(at + 1));
    let first =
        std::iter::successors(Some(at), |&it| (tokens.before(it, 1) == ".").then(|| it.saturating_sub(2)))
            .last()?;
    let is_in_braces = tokens.all[at].parent.is_some_and(|open| tokens.text(open) == "{");
    // The name of an argument, or the target of an attribute.
    let is_label = next == ":" && matches!(previous, "(" | "," | "[") && !is_in_braces;
    let is_declared_by_directive =
        tokens.before(first, 1) == "namespace" || previous == "alias" || previous == "goto";
    if is_among(text, KEYWORDS)
        || !is_member && is_among(text, CONTEXTUAL)
        || is_label
        || is_declared_by_directive
    {
        return None;
    }
    let kind = match (is_member, tokens.text(after) == "(") {
        (true, true) => Kind::MethodCall,
        (true, false) => Kind::Member,
        (false, true) => Kind::Call,
        (false, false) => Kind::Name,
    };
    // A namespace is spoken for by a later name of its path, and an alias by its target.
    let is_alias = matches!(previous, "using" | "unsafe") && next == "=";
    let later =
        std::iter::successors(Some(at), |&it| matches!(tokens.text(it + 1), "." | "::").then_some(it + 2))
            .skip(1);
    let tail = match is_alias {
        true => (at + 2..tokens.all.len()).take_while(|&it| tokens.text(it) != ";").collect(),
        false if tokens.text(after) == "(" => Vec::new(),
        false => later.filter(|&it| it < tokens.all.len()).collect(),
    };
    Some(Word { at, kind, may_be_local: !is_member, tail, head: None })
}

/// Splits code up to its end or, in a string, up to the end of the hole. Gives that offset.
fn code(text: &str, mut at: usize, nesting: usize, spans: &mut Vec<Span>) -> usize {
    let mut depth = 0usize;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let (kind, length) = match first {
            '}' | ':' if nesting > 0 && depth == 0 && !rest.starts_with("::") => {
                return at + run(rest, |c| c != '}');
            }
            _ if first.is_whitespace() => (None, run(rest, char::is_whitespace)),
            '/' if rest.starts_with("//") => (None, run(rest, |c| c != '\n')),
            '/' if rest.starts_with("/*") => (None, rest[2..].find("*/").map_or(1, |length| length + 4)),
            '#' => (None, directive(rest)),
            '"' | '$' | '@' if rest.trim_start_matches(['$', '@']).starts_with('"') => {
                at = string(text, at, nesting, spans);
                continue;
            }
            '\'' => {
                let inside = rest.ceil_char_boundary(if rest[1..].starts_with('\\') { 3 } else { 2 });
                (
                    Some(TokenKind::Literal),
                    rest[inside..].find('\'').filter(|&more| more < 9).map_or(1, |more| inside + more + 1),
                )
            }
            '0'..='9' => (Some(TokenKind::Literal), run(rest, is_word)),
            '@' => (Some(TokenKind::Word), 1 + run(&rest[1..], is_word)),
            _ if is_word(first) => (Some(TokenKind::Word), run(rest, is_word)),
            _ => (Some(TokenKind::Mark), mark(rest, LONG_MARKS)),
        };
        depth =
            (depth + usize::from("([{".contains(first))).saturating_sub(usize::from(")]}".contains(first)));
        spans.extend(kind.map(|kind| (kind, at..at + length)));
        at += length;
    }
    at
}

/// The length of a directive, with the branch that follows it if that is `#if false`.
fn directive(text: &str) -> usize {
    let words = |line: &str| {
        Vec::from_iter(line.replacen('#', "# ", 1).split_whitespace().take(4).map(str::to_owned))
    };
    let (mut lines, mut depth) = (text.split_inclusive('\n'), 0);
    let first = lines.next().unwrap_or_default();
    if words(first.split("//").next().unwrap_or_default()) != ["#", "if", "false"] {
        return first.len();
    }
    let dead = lines.take_while(|line| {
        let words = words(line);
        let keyword = words.get(1).filter(|_| words[0] == "#").map_or("", String::as_str);
        let ends = depth == 0 && matches!(keyword, "else" | "elif" | "endif");
        depth += i32::from(keyword == "if") - i32::from(keyword == "endif");
        !ends
    });
    first.len() + dead.map(str::len).sum::<usize>()
}

/// Gives the offset after a string. Its holes are code.
fn string(text: &str, start: usize, nesting: usize, spans: &mut Vec<Span>) -> usize {
    let prefix = &text[start..start + run(&text[start..], |c| c != '"')];
    let (dollars, is_verbatim) = (prefix.matches('$').count(), prefix.contains('@'));
    let quotes = Some(run(&text[start + prefix.len()..], |c| c == '"'))
        .filter(|&count| count >= 3 && !is_verbatim)
        .unwrap_or(1);
    let (mut from, mut at) = (start, start + prefix.len() + quotes);
    while let Some(first) = text[at..].chars().next() {
        let count = if matches!(first, '"' | '{') { run(&text[at..], |c| c == first) } else { 0 };
        match first {
            '"' if is_verbatim && count >= 2 => at += 2,
            '"' if count >= quotes => {
                at += quotes + if text[at + quotes..].starts_with("u8") { 2 } else { 0 };
                break;
            }
            '\n' if quotes == 1 && !is_verbatim => break,
            '\\' if quotes == 1 && !is_verbatim => at = text.ceil_char_boundary(at + 2),
            '{' if dollars > 0
                && nesting < MAX_NESTING
                && if quotes == 1 { count % 2 == 1 } else { count >= dollars } =>
            {
                spans.push((TokenKind::Literal, from..at + count));
                at = code(text, at + count, nesting + 1, spans);
                from = at;
            }
            _ => at += count.max(first.len_utf8()),
        }
    }
    spans.push((TokenKind::Literal, from..at));
    at
}
