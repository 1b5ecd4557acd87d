//! Splits a query into tokens, dropping spaces and comments.

use super::{Parsed, Problem, Span};

#[derive(Debug, Clone)]
pub(super) struct Token {
    pub kind: TokenKind,
    /// Without quotes, escapes or `$`.
    pub text: String,
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum TokenKind {
    Word,
    /// A name in backticks, which is never a keyword.
    Quoted,
    Param,
    Str,
    Number,
    Sign,
    End,
}

impl Token {
    pub(super) fn is(&self, word: &str) -> bool {
        matches!(self.kind, TokenKind::Word | TokenKind::Sign) && self.text.eq_ignore_ascii_case(word)
    }

    pub(super) fn is_any(&self, words: &str) -> bool {
        words.split_whitespace().any(|word| self.is(word))
    }

    pub(super) fn is_name(&self) -> bool {
        matches!(self.kind, TokenKind::Word | TokenKind::Quoted)
    }
}

pub(super) fn tokens(text: &str) -> Parsed<Vec<Token>> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let unclosed = |what| Problem::fatal("syntax", at..at + 1, format!("this {what} is never closed"));
        let plain = |kind, length: usize| (Some((kind, rest[..length].to_owned())), length);
        let (token, length) = match first {
            _ if first.is_whitespace() || first == '\u{feff}' => (None, first.len_utf8()),
            '/' if rest.starts_with("//") => (None, rest.find(['\n', '\r']).unwrap_or(rest.len())),
            '/' if rest.starts_with("/*") => {
                (None, rest[2..].find("*/").ok_or_else(|| unclosed("comment"))? + 4)
            }
            '\'' | '"' => {
                let (value, length) = string(rest, first).ok_or_else(|| unclosed("string"))?;
                (Some((TokenKind::Str, value)), length)
            }
            '`' => {
                let name = quoted(rest).ok_or_else(|| unclosed("name"))?;
                (Some((TokenKind::Quoted, name.to_owned())), name.len() + 2)
            }
            '$' if rest.starts_with("$`") => {
                let name = quoted(&rest[1..]).ok_or_else(|| unclosed("name"))?;
                (Some((TokenKind::Param, name.to_owned())), name.len() + 3)
            }
            '$' if !word(&rest[1..]).is_empty() => {
                let name = word(&rest[1..]);
                (Some((TokenKind::Param, name.to_owned())), name.len() + 1)
            }
            _ if number_length(rest) > 0 => plain(TokenKind::Number, number_length(rest)),
            _ if !word(rest).is_empty() => plain(TokenKind::Word, word(rest).len()),
            _ if ["<>", "<=", ">=", "!=", "==", "=~", ".."].iter().any(|sign| rest.starts_with(sign)) => {
                plain(TokenKind::Sign, 2)
            }
            _ => plain(TokenKind::Sign, first.len_utf8()),
        };
        tokens.extend(token.map(|(kind, text)| Token { kind, text, span: at..at + length }));
        at += length;
    }
    tokens.push(Token { kind: TokenKind::End, text: String::new(), span: at..at });
    Ok(tokens)
}

fn word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
}

fn quoted(text: &str) -> Option<&str> {
    let (name, _) = text[1..].split_once('`')?;
    (!name.is_empty() && !name.contains(char::is_control)).then_some(name)
}

fn number_length(text: &str) -> usize {
    let digits = |from: usize| text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let mut end = digits(0);
    if text[end..].starts_with('.') && digits(end + 1) > 0 {
        end += 1 + digits(end + 1);
    }
    if end > 0 && text[end..].starts_with(['e', 'E']) {
        let exponent = end + 1 + usize::from(text[end + 1..].starts_with(['-', '+']));
        if digits(exponent) > 0 {
            end = exponent + digits(exponent);
        }
    }
    end
}

/// A string's value and its length in the source. An unknown escape keeps its backslash, so that
/// `'\w'` is the regex that it looks like.
fn string(text: &str, quote: char) -> Option<(String, usize)> {
    let (mut value, mut chars) = (String::new(), text[1..].chars());
    loop {
        match chars.next()? {
            end if end == quote => return Some((value, text.len() - chars.as_str().len())),
            '\r' if chars.as_str().starts_with('\n') => {}
            '\\' => match chars.next()? {
                'b' => value.push('\u{8}'),
                'f' => value.push('\u{c}'),
                'n' => value.push('\n'),
                'r' => value.push('\r'),
                't' => value.push('\t'),
                same @ ('\\' | '\'' | '"') => value.push(same),
                other => {
                    let width = if other == 'u' { 4 } else { 8 };
                    let hex = chars.as_str().get(..width).filter(|_| matches!(other, 'u' | 'U'));
                    match hex.and_then(|hex| char::from_u32(u32::from_str_radix(hex, 16).ok()?)) {
                        Some(coded) => {
                            value.push(coded);
                            chars = chars.as_str()[width..].chars();
                        }
                        None => value.extend(['\\', other]),
                    }
                }
            },
            other => value.push(other),
        }
    }
}
