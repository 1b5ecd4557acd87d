//! Finds where code that stands in markup ends, and where it divides, without parsing it.

use std::ops::Range;

/// How deeply templates inside templates are followed.
const MAX_DEPTH: usize = 100;

/// The offset of the `}` that closes the `{` at `open`.
pub(super) fn closing_brace(text: &str, open: usize) -> Option<usize> {
    closing_brace_within(text, open, 0)
}

/// The end of the string, template, comment or regular expression that starts at `at`, if one does.
pub(super) fn literal_end(text: &str, at: usize) -> Option<usize> {
    literal_end_within(text, at, 0)
}

/// The offsets in a range that lie outside all brackets and literals, with those of the outermost opening brackets.
pub(super) fn outermost(text: &str, range: Range<usize>) -> Vec<usize> {
    let (text, mut at, mut open, mut offsets) = (&text[..range.end], range.start, 0usize, Vec::new());
    while let Some(&byte) = text.as_bytes().get(at) {
        offsets.extend((open == 0 && text.is_char_boundary(at)).then_some(at));
        match byte {
            b'(' | b'[' | b'{' => open += 1,
            b')' | b']' | b'}' => open = open.saturating_sub(1),
            _ => {}
        }
        at = literal_end(text, at).unwrap_or(at + 1);
    }
    offsets
}

/// Each place outside all brackets at which a range has this word between blanks.
pub(super) fn keywords(text: &str, range: Range<usize>, word: &str) -> Vec<usize> {
    let mut offsets = outermost(text, range.clone());
    offsets.retain(|&at| {
        let rest = text[at..range.end].strip_prefix(word);
        text[..at].ends_with(|c: char| c.is_whitespace() || ")]}".contains(c))
            && rest.is_some_and(|rest| !rest.starts_with(is_word))
    });
    offsets
}

/// The parts of a range between its outermost commas.
pub(super) fn split_at_commas(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let commas = outermost(text, range.clone()).into_iter().filter(|&at| text.as_bytes()[at] == b',');
    let (mut start, mut parts) = (range.start, Vec::new());
    for end in commas.chain([range.end]) {
        parts.push(trimmed(text, start..end));
        start = end + 1;
    }
    parts
}

pub(super) fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let start = range.end - text[range.clone()].trim_start().len();
    start..start + text[range].trim().len()
}

/// Whether an operand, and no operator, comes next after this code.
pub(super) fn awaits_operand(before: &str) -> bool {
    let before = before.trim_end();
    before.ends_with(['(', ',', '=', ':', '[', '&', '|', '?', '{', ';'])
        || before.ends_with("=>")
        || before.strip_suffix("return").is_some_and(|rest| !rest.ends_with(is_word))
        || before
            .strip_suffix('!')
            .is_some_and(|rest| !rest.ends_with(|c| is_word(c) || c == ')' || c == ']'))
}

pub(super) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

fn closing_brace_within(text: &str, open: usize, depth: usize) -> Option<usize> {
    let (mut at, mut unclosed) = (open + 1, 1);
    loop {
        match text.as_bytes().get(at)? {
            b'{' => unclosed += 1,
            b'}' if unclosed == 1 => return Some(at),
            b'}' => unclosed -= 1,
            _ => {}
        }
        at = literal_end_within(text, at, depth).unwrap_or(at + 1);
    }
}

fn literal_end_within(text: &str, start: usize, depth: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let quote = match bytes[start..] {
        [b'/', b'/', ..] => return Some(text[start..].find('\n').map_or(text.len(), |end| start + end)),
        [b'/', b'*', ..] => {
            return Some(text[start + 2..].find("*/").map_or(text.len(), |end| start + end + 4));
        }
        [b'/', ..] if awaits_operand(&text[..start]) => b'/',
        [quote @ (b'"' | b'\'' | b'`'), ..] => quote,
        _ => return None,
    };
    let (mut at, mut is_in_class) = (start + 1, false);
    loop {
        match *bytes.get(at..).unwrap_or_default() {
            [] => return (quote == b'`').then_some(text.len()),
            [b'\\', ..] => at += 1,
            [b'\n', ..] if quote != b'`' => return None,
            [b'$', b'{', ..] if quote == b'`' && depth < MAX_DEPTH => {
                at = closing_brace_within(text, at + 1, depth + 1).unwrap_or(text.len());
            }
            [bracket @ (b'[' | b']'), ..] if quote == b'/' => is_in_class = bracket == b'[',
            [byte, ..] if byte == quote && !is_in_class => return Some(at + 1),
            _ => {}
        }
        at += 1;
    }
}
