//! What the tokenizers of all languages give.

use std::ops::Range;

/// A text's tokens, with their brackets paired.
pub struct Tokens<'s> {
    pub all: Vec<Token<'s>>,
}

pub struct Token<'s> {
    pub kind: TokenKind,
    pub text: &'s str,
    /// Its first byte in the text.
    pub offset: usize,
    /// 1-based, and in characters, as in facts.
    pub line: usize,
    pub col: usize,
    /// For a round, square or curly bracket, the index of the other one.
    pub partner: Option<usize>,
    /// The index of the innermost bracket that is open around it.
    pub parent: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    /// An identifier or a keyword.
    Word,
    /// The name of a component in a JSX tag, or a segment of it.
    Tag,
    /// Punctuation.
    Mark,
    /// A string, a number, a lifetime, or a piece of a template or of JSX.
    Literal,
}

pub type Span = (TokenKind, Range<usize>);

impl<'s> Tokens<'s> {
    /// The text of the token at an index; `""` if there is none.
    pub fn text(&self, at: usize) -> &'s str {
        self.all.get(at).map_or("", |token| token.text)
    }

    /// The text of the token that stands `by` places before an index; `""` if there is none.
    pub fn before(&self, at: usize, by: usize) -> &'s str {
        self.text(at.wrapping_sub(by))
    }

    pub fn is(&self, at: usize, kind: TokenKind) -> bool {
        self.all.get(at).is_some_and(|token| token.kind == kind)
    }

    pub fn partner(&self, at: usize) -> Option<usize> {
        self.all.get(at)?.partner
    }

    /// The index that follows `<…>` if that starts at `at`, and else `at`.
    pub fn after_generics(&self, at: usize) -> usize {
        const LONGEST: usize = 400;
        let (mut depth, mut next) = (0, at);
        while self.text(at) == "<" && next < at + LONGEST {
            match self.text(next) {
                "<" => depth += 1,
                ">" if depth == 1 => return next + 1,
                ">" => depth -= 1,
                "(" | "[" | "{" => next = self.partner(next).unwrap_or(next),
                "" | ")" | "]" | "}" | ";" | "&&" | "||" => break,
                _ => {}
            }
            next += 1;
        }
        at
    }

    /// Places the spans of a text whose code begins at `start`.
    pub fn new(text: &'s str, start: usize, spans: Vec<Span>) -> Self {
        let (mut all, mut open) = (Vec::<Token<'s>>::with_capacity(spans.len()), Vec::new());
        let (mut counted, mut line, mut col) = (start, 1, 1);
        for (kind, range) in spans {
            for c in text[counted..range.start].chars() {
                (line, col) = if c == '\n' { (line + 1, 1) } else { (line, col + 1) };
            }
            counted = range.start;
            let (at, text) = (all.len(), &text[range]);
            let is_mark = kind == TokenKind::Mark;
            let partner = if is_mark && matches!(text, ")" | "]" | "}") { open.pop() } else { None };
            all.push(Token { kind, text, offset: counted, line, col, partner, parent: open.last().copied() });
            if let Some(opener) = partner {
                all[opener].partner = Some(at);
            } else if is_mark && matches!(text, "(" | "[" | "{") {
                open.push(at);
            }
        }
        Self { all }
    }
}

impl Token<'_> {
    /// Its text, without the `r#` or the `@` of a raw identifier or the `#` of a private name.
    pub fn name(&self) -> &str {
        bare(self.text)
    }
}

pub(super) fn bare(name: &str) -> &str {
    name.trim_start_matches("r#").trim_start_matches(['#', '@'])
}

/// Whether a list of words with spaces between them has this one.
pub(super) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// The length of the start of `text` whose characters all pass a test.
pub(super) fn run(text: &str, test: impl Fn(char) -> bool) -> usize {
    text.find(|c| !test(c)).unwrap_or(text.len())
}

/// The length of the mark that starts `text`: one of `long`, or else one character.
pub(super) fn mark(text: &str, long: &[&str]) -> usize {
    let long = long.iter().find(|mark| text.starts_with(**mark));
    long.map_or_else(|| text.ceil_char_boundary(1), |mark| mark.len())
}
