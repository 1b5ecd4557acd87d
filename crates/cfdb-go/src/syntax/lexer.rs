//! Source to tokens, with the line ends that Go takes for semicolons.

use super::Span;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Name,
    /// A keyword or punctuation.
    Word,
    Number,
    Char,
    String,
    /// The end of a line that ends a statement. Its word is `;`.
    LineEnd,
    Invalid,
    End,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Token {
    pub kind: TokenKind,
    /// Empty for a name or a literal.
    pub word: &'static str,
    pub span: Span,
    /// For a `{`, the index of its `}`; 0 if it has none.
    pub partner: u32,
}

/// The tokens, of which the last is the `End`, and the comments.
pub(super) fn scan(text: &str) -> (Vec<Token>, Vec<Span>) {
    let (mut tokens, mut comments, mut open) = (Vec::with_capacity(text.len() / 5), Vec::new(), Vec::new());
    let token = |kind, word, start, end| Token { kind, word, span: Span::new(start, end), partner: 0 };
    let (mut at, mut may_end) = (text.len() - text.trim_start_matches('\u{feff}').len(), false);
    while let Some(&byte) = text.as_bytes().get(at) {
        if matches!(byte, b' ' | b'\t' | b'\r') {
            at += 1;
            continue;
        }
        let rest = &text[at..];
        let skipped = match rest.as_bytes() {
            [b'\n', ..] => Some(1),
            [b'/', b'/', ..] => {
                Some(rest[..rest.find('\n').unwrap_or(rest.len())].trim_end_matches('\r').len())
            }
            [b'/', b'*', ..] => rest[2..].find("*/").map(|end| end + 4),
            _ => None,
        };
        if let Some(len) = skipped {
            if may_end && rest[..len].contains('\n') {
                tokens.push(token(TokenKind::LineEnd, ";", at, at));
                may_end = false;
            }
            comments.extend((byte == b'/').then(|| Span::new(at, at + len)));
            at += len;
            continue;
        }
        let (kind, word, len) = first_token(rest);
        match word {
            "{" => open.push(tokens.len()),
            "}" => {
                open.pop().into_iter().for_each(|opener: usize| tokens[opener].partner = tokens.len() as u32)
            }
            _ => {}
        }
        may_end = matches!(
            word,
            "" | ")" | "]" | "}" | "++" | "--" | "break" | "continue" | "fallthrough" | "return"
        );
        tokens.push(token(kind, word, at, at + len));
        at += len;
    }
    tokens.extend(may_end.then(|| token(TokenKind::LineEnd, ";", at, at)));
    tokens.push(token(TokenKind::End, "", at, at));
    (tokens, comments)
}

fn first_token(text: &str) -> (TokenKind, &'static str, usize) {
    let bytes = text.as_bytes();
    let (kind, len) = match bytes {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (TokenKind::Number, number(bytes)),
        [b'"', ..] => quoted(bytes, TokenKind::String),
        [b'\'', ..] => quoted(bytes, TokenKind::Char),
        [b'`', ..] => text[1..].find('`').map_or((TokenKind::Invalid, 1), |end| (TokenKind::String, end + 2)),
        _ => {
            let ascii =
                bytes.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
            let others = text[ascii..].find(|c: char| !c.is_alphanumeric() && c != '_');
            let len = others.map_or(text.len(), |others| ascii + others);
            match if len > 0 { keyword(&text[..len]) } else { mark(bytes) } {
                Some(word) => return (TokenKind::Word, word, word.len()),
                None if len > 0 => (TokenKind::Name, len),
                None => (TokenKind::Invalid, text.ceil_char_boundary(1)),
            }
        }
    };
    (kind, "", len)
}

fn number(bytes: &[u8]) -> usize {
    let exponent = if matches!(bytes, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    let continues = |pair: &&[u8]| match pair[1] {
        b'+' | b'-' => pair[0].to_ascii_lowercase() == exponent,
        byte => byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'),
    };
    1 + bytes.windows(2).take_while(continues).count()
}

/// A quote that its line does not close is invalid by itself.
fn quoted(bytes: &[u8], kind: TokenKind) -> (TokenKind, usize) {
    let mut at = 1;
    loop {
        match bytes.get(at) {
            None | Some(b'\n') => return (TokenKind::Invalid, 1),
            Some(b'\\') => at += 2,
            Some(byte) if *byte == bytes[0] => return (kind, at + 1),
            Some(_) => at += 1,
        }
    }
}

/// A match that gives each of these words as a static string.
macro_rules! one_of {
    ($text:expr, $($word:literal)*) => {
        match $text {
            $($word => Some($word),)*
            _ => None,
        }
    };
}

fn keyword(name: &str) -> Option<&'static str> {
    one_of!(name, "break" "case" "chan" "const" "continue" "default" "defer" "else" "fallthrough" "for" "func" "go"
        "goto" "if" "import" "interface" "map" "package" "range" "return" "select" "struct" "switch" "type" "var")
}

fn mark(bytes: &[u8]) -> Option<&'static str> {
    let marks: &[&'static str] = match bytes[0] {
        b'(' => &["("],
        b')' => &[")"],
        b'[' => &["["],
        b']' => &["]"],
        b'{' => &["{"],
        b'}' => &["}"],
        b',' => &[","],
        b';' => &[";"],
        b'~' => &["~"],
        b'.' => &["...", "."],
        b':' => &[":=", ":"],
        b'=' => &["==", "="],
        b'!' => &["!=", "!"],
        b'+' => &["++", "+=", "+"],
        b'-' => &["--", "-=", "-"],
        b'*' => &["*=", "*"],
        b'/' => &["/=", "/"],
        b'%' => &["%=", "%"],
        b'^' => &["^=", "^"],
        b'|' => &["||", "|=", "|"],
        b'&' => &["&^=", "&^", "&&", "&=", "&"],
        b'<' => &["<<=", "<<", "<=", "<-", "<"],
        b'>' => &[">>=", ">>", ">=", ">"],
        _ => &[],
    };
    marks.iter().copied().find(|mark| bytes.starts_with(mark.as_bytes()))
}
