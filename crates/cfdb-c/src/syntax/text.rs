//! A file's text as it is written: its comments, its strings, and code spaced in one standard way.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Piece {
    Comment,
    Word,
    Literal,
    Mark,
}

/// The tokens and comments of a text. Each character of punctuation is one.
pub(crate) fn pieces(text: &str) -> impl Iterator<Item = (Piece, Range<usize>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        at += text[at..].bytes().position(|byte| !byte.is_ascii_whitespace() && byte != b'\\')?;
        let rest = &text[at..];
        let through = |from: usize, end: &str| {
            rest[from..].find(end).map_or(rest.len(), |found| from + found + end.len())
        };
        let (piece, length) = match rest.as_bytes() {
            [b'/', b'/', ..] => (Piece::Comment, rest.find('\n').unwrap_or(rest.len())),
            [b'/', b'*', ..] => (Piece::Comment, through(2, "*/")),
            [b'"' | b'\'', ..] => (Piece::Literal, quoted_length(rest)),
            [b'0'..=b'9', ..] => (
                Piece::Literal,
                rest.bytes().position(|it| !is_in_word(it) && !b"'.".contains(&it)).unwrap_or(rest.len()),
            ),
            &[first, ..] if is_in_word(first) => {
                let word = rest.bytes().position(|it| !is_in_word(it)).unwrap_or(rest.len());
                let is_raw = matches!(&rest[..word], "R" | "LR" | "uR" | "UR" | "u8R");
                match rest[word..].strip_prefix('"').filter(|_| is_raw).and_then(|it| it.split_once('(')) {
                    Some((fence, _)) => (Piece::Literal, through(word, &format!("){fence}\""))),
                    None => (Piece::Word, word),
                }
            }
            _ => (Piece::Mark, 1),
        };
        at += length;
        Some((piece, at - length..at))
    })
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// One that is not closed ends with its line.
fn quoted_length(text: &str) -> usize {
    let (bytes, mut is_escaped) = (text.as_bytes(), false);
    let end = bytes[1..].iter().position(|&byte| {
        let is_end = !is_escaped && (byte == bytes[0] || byte == b'\n');
        is_escaped = if is_escaped { byte == b'\r' } else { byte == b'\\' };
        is_end
    });
    end.map_or(text.len(), |end| end + 2)
}

/// Code without its comments and line breaks, with one space where the usual style has one.
pub(crate) fn render(code: &str) -> String {
    const OPERATORS: [&str; 21] = [
        "::", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=", "*=", "/=", "%=",
        "&=", "|=", "^=", "..",
    ];
    let mut tokens = Vec::<Range<usize>>::new();
    for (piece, bytes) in pieces(code).filter(|(piece, _)| *piece != Piece::Comment).take(400) {
        let continues = |last: &&mut Range<usize>| {
            piece == Piece::Mark
                && last.end == bytes.start
                && code.get(last.end - 1..bytes.end).is_some_and(|it| OPERATORS.contains(&it))
        };
        match tokens.last_mut().filter(continues) {
            Some(last) => last.end = bytes.end,
            None => tokens.push(bytes),
        }
    }
    spaced(tokens.into_iter().map(|bytes| &code[bytes]))
}

pub(crate) fn spaced<'t>(tokens: impl Iterator<Item = &'t str>) -> String {
    let (mut text, mut last) = (String::new(), "(");
    let is_word =
        |token: &str| token.bytes().next().is_some_and(|it| is_in_word(it) || it == b'"' || it == b'\'');
    let is_loose = |token: &str| {
        matches!(
            token,
            "=" | "=="
                | "!="
                | "<="
                | ">="
                | "||"
                | "+"
                | "/"
                | "%"
                | "|"
                | "^"
                | "?"
                | ":"
                | "<<"
                | "+="
                | "-="
        )
    };
    for token in tokens {
        let has_space = match (last, token) {
            ("operator", _) => is_word(token),
            ("(" | "[" | "{", _) | (_, ")" | "]" | "}" | "," | ";") => false,
            ("," | ";", _) => true,
            _ if is_loose(last) || is_loose(token) => {
                !text.strip_suffix(last).is_some_and(|it| it.ends_with("operator"))
            }
            (")" | ">" | ">>" | "...", _) => is_word(token),
            _ => is_word(last) && is_word(token),
        };
        text.push_str(if has_space { " " } else { "" });
        text.push_str(token);
        last = token;
    }
    text
}

/// The value of a string literal; `None` for anything else.
pub(crate) fn unquoted(literal: &str) -> Option<String> {
    let (prefix, rest) = literal.split_once('"')?;
    let inside = rest.strip_suffix('"').unwrap_or(rest);
    if prefix.ends_with('R') {
        return Some(inside.split_once('(')?.1.rsplit_once(')')?.0.replace("\r\n", "\n"));
    }
    let (mut value, mut rest) = (String::new(), inside);
    while let Some((before, escape)) = rest.split_once('\\') {
        value.push_str(before);
        let Some(first) = escape.chars().next() else { return Some(value) };
        let number = |start: usize, most: usize, radix: u32| {
            let end = start + escape[start..].chars().take(most).take_while(|c| c.is_digit(radix)).count();
            (u32::from_str_radix(&escape[start..end], radix).ok().and_then(char::from_u32), end)
        };
        let (character, length) = match first {
            'x' => number(1, 8, 16),
            'u' => number(1, 4, 16),
            'U' => number(1, 8, 16),
            '0'..='7' => number(0, 3, 8),
            '\r' | '\n' => (None, 1 + usize::from(escape.starts_with("\r\n"))),
            _ => (Some("abtnvfr".find(first).map_or(first, |at| char::from(7 + at as u8))), first.len_utf8()),
        };
        value.extend(character);
        rest = &escape[length..];
    }
    Some(value + rest)
}

/// The text of comments that follow one another, without their marks.
pub(crate) fn prose<'t>(comments: impl Iterator<Item = &'t str>) -> String {
    let lines = comments.flat_map(|comment| comment.strip_suffix("*/").unwrap_or(comment).lines());
    let lines = lines.map(|line| line.trim().trim_start_matches(['/', '*', '!']).trim());
    Vec::from_iter(lines).join("\n").trim().to_owned()
}
