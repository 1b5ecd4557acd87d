//! Text and hashes of code that do not depend on its line breaks or its comments; documentation; strings.

use std::ops::Range;

use cfdb_extract::Fingerprint;
use smol_str::SmolStr;

use super::lexer::{Token, TokenKind};
use super::{Source, Span};

/// The comments that stand directly above something.
pub(crate) struct Doc<'s> {
    source: &'s str,
    pub comments: &'s [Span],
}

impl Source<'_> {
    /// The code in a range on one line, cut soon after `limit` bytes.
    pub fn render(&self, range: Range<usize>, limit: usize) -> String {
        let (mut text, mut previous) = (String::new(), None::<&Token>);
        for token in self.significant(range) {
            let is_spaced = previous.is_some_and(|previous| {
                let is_apart = previous.span.end() < token.span.start() || matches!(previous.word, "," | ";");
                is_apart
                    && !matches!(previous.word, "(" | "[" | "{" | ".")
                    && !matches!(token.word, ")" | "]" | "}" | "," | ";")
            });
            text.extend(is_spaced.then_some(' '));
            let own = if token.word.is_empty() { &self.text[token.span.range()] } else { token.word };
            text.extend(own.split('\r'));
            previous = Some(token);
            if text.len() > limit {
                break;
            }
        }
        text
    }

    pub fn add_tokens(&self, range: Range<usize>, fingerprint: &mut Fingerprint) {
        for token in self.significant(range) {
            let text = &self.text[token.span.range()];
            match token.kind {
                _ if token.word == ";" => fingerprint.boundary(0),
                TokenKind::Name => fingerprint.name(text),
                TokenKind::Word => fingerprint.mark(text),
                _ if text.contains('\r') => fingerprint.literal(&text.replace('\r', "")),
                _ => fingerprint.literal(text),
            }
        }
    }

    pub fn fingerprint(&self, range: Range<usize>) -> Fingerprint {
        let mut fingerprint = Fingerprint::default();
        self.add_tokens(range, &mut fingerprint);
        fingerprint
    }

    /// Where the first token from there on starts.
    pub fn code_from(&self, at: usize) -> usize {
        let tokens = &self.tokens[self.tokens.partition_point(|token| token.span.start() < at)..];
        tokens.iter().find(|token| token.kind != TokenKind::LineEnd).map_or(at, |token| token.span.start())
    }

    /// Whether code stands before that place on its line.
    pub fn follows_code(&self, at: usize) -> bool {
        let tokens = &self.tokens[..self.tokens.partition_point(|token| token.span.start() < at)];
        let last = tokens.iter().rev().find(|token| token.kind != TokenKind::LineEnd);
        last.is_some_and(|token| !self.text[token.span.end()..at].contains('\n'))
    }

    pub fn comments_in(&self, range: Range<usize>) -> &[Span] {
        let [first, end] =
            [range.start, range.end].map(|at| self.comments.partition_point(|it| it.start() < at));
        &self.comments[first..end]
    }

    pub fn doc_before(&self, mut at: usize) -> Doc<'_> {
        let before = self.comments_in(0..at);
        let adjacent = before.iter().rev().take_while(|comment| {
            let between = &self.text[comment.end()..std::mem::replace(&mut at, comment.start())];
            between.trim_start().is_empty() && between.matches('\n').count() == 1 && !self.follows_code(at)
        });
        Doc { source: self.text, comments: &before[before.len() - adjacent.count()..] }
    }

    /// The tokens in a range, without the commas and semicolons that only a line break asks for.
    fn significant(&self, range: Range<usize>) -> impl Iterator<Item = &Token> {
        let first = self.tokens.partition_point(|token| token.span.start() < range.start);
        let pairs = self.tokens[first..].windows(2).take_while(move |pair| pair[0].span.start() < range.end);
        let is_style =
            |pair: &[Token]| matches!(pair[0].word, "," | ";") && matches!(pair[1].word, ")" | "]" | "}");
        pairs.filter(move |pair| !is_style(pair)).map(|pair| &pair[0])
    }
}

impl<'s> Doc<'s> {
    /// Without the comment marks and the directives.
    pub fn text(&self) -> String {
        let comments =
            self.comments.iter().map(|span| &self.source[span.range()]).filter(|it| directive(it).is_none());
        let texts = comments.map(|comment| match comment.strip_prefix("//") {
            Some(line) => line.strip_prefix(' ').unwrap_or(line),
            None => comment[2..comment.len() - 2].trim(),
        });
        Vec::from_iter(texts.flat_map(|text| text.split('\n')).map(str::trim_end))
            .join("\n")
            .trim()
            .to_owned()
    }

    /// Each comment that speaks to a tool, such as `go:embed a.txt`, with its place.
    pub fn directives(&self) -> impl Iterator<Item = (&'s str, usize)> {
        self.comments.iter().filter_map(|span| Some((directive(&self.source[span.range()])?, span.start())))
    }

    pub fn is_deprecated(&self) -> bool {
        let mut lines = self.comments.iter().flat_map(|span| self.source[span.range()].lines());
        lines.any(|line| line.trim_start_matches(['/', '*', ' ', '\t']).starts_with("Deprecated:"))
    }
}

fn directive(comment: &str) -> Option<&str> {
    let text = comment.strip_prefix("//")?;
    let is_tool = |(tool, rest): (&str, &str)| {
        !tool.is_empty()
            && tool.bytes().all(|byte| byte.is_ascii_lowercase())
            && rest.starts_with(char::is_alphanumeric)
    };
    (text.starts_with("export ") || text.split_once(':').is_some_and(is_tool)).then_some(text)
}

/// The value of a string, given with its quotes.
pub(crate) fn unquote(literal: &str) -> SmolStr {
    let inner = literal.get(1..literal.len().saturating_sub(1)).unwrap_or_default();
    if literal.starts_with('`') {
        return if inner.contains('\r') { inner.replace('\r', "").into() } else { inner.into() };
    }
    if !inner.contains('\\') {
        return inner.into();
    }
    let (mut bytes, mut rest) = (Vec::new(), inner);
    while let Some((plain, escaped)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let digits = |range: Range<usize>, radix| {
            Some((u32::from_str_radix(escaped.get(range.clone())?, radix).ok()?, range.end))
        };
        let letter = escaped.chars().next().unwrap_or('\\');
        let (code, len) = match letter {
            'x' => digits(1..3, 16),
            'u' => digits(1..5, 16),
            'U' => digits(1..9, 16),
            '0'..='7' => digits(0..3, 8),
            _ => "abtnvfr".find(letter).map(|place| (7 + place as u32, 1)),
        }
        .unwrap_or((letter.into(), escaped.ceil_char_boundary(1)));
        match (letter, u8::try_from(code)) {
            ('x' | '0'..='7', Ok(byte)) => bytes.push(byte),
            _ => {
                bytes.extend(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER).to_string().bytes())
            }
        }
        rest = &escaped[len..];
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into()
}
