//! Splits text into the preprocessor's tokens.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memmem};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum TokenKind {
    /// An identifier or a keyword.
    Name,
    Number,
    /// A string or a character, with its prefix.
    Text,
    Mark,
}

#[derive(Clone, Copy)]
pub(super) struct Lexeme {
    pub kind: TokenKind,
    pub start: u32,
    pub end: u32,
    /// White space or a comment comes before it.
    pub is_spaced: bool,
    pub starts_line: bool,
    /// It holds a line splice or a carriage return, which are no part of its spelling.
    is_broken: bool,
}

#[derive(Clone)]
pub(super) struct Lexer<'t> {
    text: &'t str,
    at: usize,
    starts_line: bool,
    is_broken: bool,
}

impl<'t> Lexer<'t> {
    /// The range must start and end between tokens.
    pub fn new(text: &'t str, range: Range<usize>) -> Self {
        Self { text: &text[..range.end], at: range.start, starts_line: true, is_broken: false }
    }

    /// The next token, unless it is on another line.
    pub fn next_in_line(&mut self) -> Option<Lexeme> {
        let before = self.clone();
        let next = self.next().filter(|next| !next.starts_line);
        if next.is_none() {
            *self = before;
        }
        next
    }

    /// Takes the `<a/b.h>` or `"a\b.h"` of an `#include`, in which nothing is a comment or an escape.
    pub fn header_name(&mut self) -> Option<Lexeme> {
        let first = self.clone().next_in_line()?;
        let rest = &self.text[first.start as usize..];
        let close = [('<', '>'), ('"', '"')].into_iter().find(|(open, _)| rest.starts_with(*open))?.1;
        let length = rest[1..].find([close, '\n']).filter(|&at| rest[1 + at..].starts_with(close))?;
        self.at = first.start as usize + length + 2;
        Some(Lexeme { kind: TokenKind::Text, end: self.at as u32, is_broken: false, ..first })
    }

    fn byte(&self, at: usize) -> Option<u8> {
        self.text.as_bytes().get(at).copied()
    }

    /// Where the next line starts, if a backslash at `at` ends its own. Compilers allow blanks between.
    fn after_splice(&self, at: usize) -> Option<usize> {
        let rest = self.text.as_bytes().get(at..)?.strip_prefix(b"\\")?;
        let blanks = rest.iter().position(|byte| !matches!(byte, b' ' | b'\t' | b'\r'))?;
        (rest[blanks] == b'\n').then_some(at + blanks + 2)
    }

    /// Passes white space and comments, and says whether there were any.
    fn skip_blanks(&mut self) -> bool {
        let (bytes, mut is_spaced) = (self.text.as_bytes(), false);
        loop {
            match self.byte(self.at) {
                Some(b'\n') => (self.at, self.starts_line) = (self.at + 1, true),
                Some(0..=b' ') => self.at += 1,
                Some(b'/') if self.byte(self.at + 1) == Some(b'*') => {
                    let from = self.at + 2;
                    self.at = memmem::find(&bytes[from..], b"*/").map_or(bytes.len(), |at| from + at + 2);
                }
                Some(b'/') if self.byte(self.at + 1) == Some(b'/') => self.skip_line_comment(),
                Some(b'\\') if let Some(next) = self.after_splice(self.at) => {
                    self.at = next;
                    continue;
                }
                _ => return is_spaced,
            }
            is_spaced = true;
        }
    }

    fn skip_line_comment(&mut self) {
        loop {
            let rest = &self.text.as_bytes()[self.at..];
            let length = memchr(b'\n', rest).unwrap_or(rest.len());
            self.at += length;
            if length == rest.len() || !rest[..length].trim_ascii_end().ends_with(b"\\") {
                return;
            }
            self.at += 1;
        }
    }

    fn skip_word(&mut self, is_number: bool) {
        while let Some(byte) = self.byte(self.at) {
            let is_next_word = |at: usize| self.byte(at).is_some_and(is_word);
            match byte {
                _ if is_word(byte) => self.at += 1,
                b'.' if is_number => self.at += 1,
                b'\'' if is_number && is_next_word(self.at + 1) => self.at += 1,
                b'+' | b'-'
                    if is_number && matches!(self.byte(self.at - 1), Some(b'e' | b'E' | b'p' | b'P')) =>
                {
                    self.at += 1;
                }
                b'\\' if let Some(next) = self.after_splice(self.at).filter(|&next| is_next_word(next)) => {
                    (self.at, self.is_broken) = (next, true);
                }
                _ => return,
            }
        }
    }

    /// Passes a string or a character, unless its line ends first.
    fn skip_quoted(&mut self, quote: u8) -> bool {
        let mut at = self.at + 1;
        loop {
            match self.byte(at) {
                None | Some(b'\n') => return false,
                Some(b'\\') if let Some(next) = self.after_splice(at) => (at, self.is_broken) = (next, true),
                Some(b'\\') => at += 2,
                Some(byte) if byte == quote => break,
                _ => at += 1,
            }
        }
        self.at = at + 1;
        true
    }

    /// Passes `"tag(…)tag"`. One that is never closed takes the rest of the text.
    fn skip_raw_string(&mut self) -> bool {
        let rest = &self.text.as_bytes()[self.at + 1..];
        let end_of_tag = rest.iter().take(17).position(|byte| b"() \\\n\"".contains(byte));
        let Some(length) = end_of_tag.filter(|&at| rest[at] == b'(') else { return false };
        let close = [b")", &rest[..length], b"\""].concat();
        let end = memmem::find(rest, &close).map_or(rest.len(), |at| at + close.len());
        self.is_broken = rest[..end].contains(&b'\r');
        self.at += 1 + end;
        true
    }

    fn mark_length(&self) -> usize {
        match self.text.as_bytes()[self.at..] {
            [b'.', b'.', b'.', ..] | [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
            [b'-', b'>', b'*', ..] | [b'<', b'=', b'>', ..] => 3,
            [first, second, ..] if is_long_mark(first, second) => 2,
            _ => 1,
        }
    }
}

impl Iterator for Lexer<'_> {
    type Item = Lexeme;

    fn next(&mut self) -> Option<Lexeme> {
        let is_spaced = self.skip_blanks();
        let (start, first) = (self.at, self.byte(self.at)?);
        self.is_broken = false;
        let starts_number = |at: usize| self.byte(at).is_some_and(|byte| byte.is_ascii_digit());
        let kind = if starts_number(start) || first == b'.' && starts_number(start + 1) {
            self.skip_word(true);
            TokenKind::Number
        } else if is_word(first) {
            self.skip_word(false);
            let is_prefix = match (self.byte(self.at), &self.text[start..self.at]) {
                (Some(b'"'), "R" | "LR" | "uR" | "UR" | "u8R") => self.skip_raw_string(),
                (Some(quote @ (b'"' | b'\'')), "L" | "u" | "U" | "u8") => self.skip_quoted(quote),
                _ => false,
            };
            if is_prefix { TokenKind::Text } else { TokenKind::Name }
        } else if matches!(first, b'"' | b'\'') && self.skip_quoted(first) {
            TokenKind::Text
        } else if first == b'"' {
            // An unclosed string takes its line, so that no part of it is searched twice.
            self.skip_line_comment();
            TokenKind::Mark
        } else {
            self.at += self.mark_length();
            TokenKind::Mark
        };
        let (start, end, starts_line) = (start as u32, self.at as u32, std::mem::take(&mut self.starts_line));
        Some(Lexeme { kind, start, end, is_spaced, starts_line, is_broken: self.is_broken })
    }
}

impl Lexeme {
    pub fn spelling<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let written = &text[self.start as usize..self.end as usize];
        if !self.is_broken {
            return written.into();
        }
        let is_raw = written.split_once('"').is_some_and(|(prefix, _)| prefix.ends_with('R'));
        if is_raw {
            return written.replace('\r', "").into();
        }
        written.split('\n').map(|line| line.trim_end().strip_suffix('\\').unwrap_or(line)).collect()
    }
}

/// Whether two marks would be read as one if nothing stood between them.
pub(super) fn is_long_mark(first: u8, second: u8) -> bool {
    match second {
        b'=' => b"+-*/%&|^<>=!".contains(&first),
        b'>' if first == b'-' => true,
        b'*' => first == b'.',
        _ => first == second && b"+-&|<>:#".contains(&first),
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}
