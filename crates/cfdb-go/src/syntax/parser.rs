//! The parser's place among the tokens, and its record of what it could not read.

use smol_str::SmolStr;

use super::lexer::{Token, TokenKind};
use super::{Fault, Name, Source, Span};

/// How deep syntax may nest. A link in a chain of calls counts as a level.
const MAX_DEPTH: usize = 1500;

pub(super) struct Parser<'s> {
    pub text: &'s str,
    pub tokens: &'s [Token],
    pub next: usize,
    pub depth: usize,
    /// In the header of an `if`, a `for` or a `switch`, where `T {` starts the block.
    pub is_in_header: bool,
    /// The names of the interface methods so far in the file's declaration that is being read.
    pub methods: Vec<SmolStr>,
    pub faults: Vec<Fault>,
}

/// What was expected at a token. With nothing, the syntax is too deep.
pub(super) struct Stop {
    token: usize,
    expected: &'static str,
}

pub(super) type Parsed<T> = Result<T, Stop>;

impl<'s> Parser<'s> {
    pub fn new(source: &'s Source<'s>) -> Self {
        let (text, tokens) = (source.text, &source.tokens[..]);
        Self { text, tokens, next: 0, depth: 0, is_in_header: false, methods: Vec::new(), faults: Vec::new() }
    }

    pub fn ahead(&self, by: usize) -> &'s Token {
        &self.tokens[(self.next + by).min(self.tokens.len() - 1)]
    }

    pub fn word(&self) -> &'static str {
        self.tokens[self.next].word
    }

    pub fn kind(&self) -> TokenKind {
        self.tokens[self.next].kind
    }

    pub fn start(&self) -> usize {
        self.tokens[self.next].span.start()
    }

    /// From there to the end of the last token that was taken.
    pub fn since(&self, start: usize) -> Span {
        Span::new(start, self.tokens[self.next.saturating_sub(1)].span.end().max(start))
    }

    /// Takes a token, and gives its text.
    pub fn take(&mut self) -> &'s str {
        let span = self.tokens[self.next].span;
        self.next = (self.next + 1).min(self.tokens.len() - 1);
        &self.text[span.range()]
    }

    pub fn eat(&mut self, word: &str) -> bool {
        let is_there = self.word() == word;
        self.next += usize::from(is_there);
        is_there
    }

    pub fn expect(&mut self, word: &'static str) -> Parsed<()> {
        if self.eat(word) { Ok(()) } else { self.stop(word) }
    }

    pub fn stop<T>(&self, expected: &'static str) -> Parsed<T> {
        Err(Stop { token: self.next, expected })
    }

    pub fn name(&mut self) -> Parsed<Name> {
        if self.kind() != TokenKind::Name {
            return self.stop("a name");
        }
        Ok(Name { at: self.start(), text: self.take().into() })
    }

    /// Counts one more level. The caller sets the depth back.
    pub fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH { self.stop("") } else { Ok(()) }
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        let parsed = self.descend().and_then(|()| parse(self));
        self.depth = depth;
        parsed
    }

    pub fn with_header<T>(&mut self, is_in_header: bool, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_in_header, is_in_header);
        let parsed = parse(self);
        self.is_in_header = outer;
        parsed
    }

    /// What stands between brackets, with a separator after each but perhaps the last.
    pub fn list<T>(
        &mut self,
        [open, separator, close]: [&'static str; 3],
        mut parse: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.expect(open)?;
        self.with_header(false, |this| {
            let mut all = Vec::new();
            while !this.eat(close) {
                all.push(parse(this)?);
                if this.word() != close {
                    this.expect(separator)?;
                }
            }
            Ok(all)
        })
    }

    /// Passes over the tokens from `first` up to `end`, with the faults that were found among them.
    pub fn skip(&mut self, first: usize, end: usize, stop: &Stop) {
        self.next = end;
        let span = self.since(self.tokens[first].span.start());
        while self.faults.pop_if(|fault| fault.span.start() >= span.start()).is_some() {}
        let token = &self.tokens[stop.token];
        let found = match token.kind {
            TokenKind::LineEnd => "the end of the line".to_owned(),
            TokenKind::End => "the end of the file".to_owned(),
            TokenKind::String => "a string".to_owned(),
            _ => format!("`{}`", self.text[token.span.range()].escape_debug()),
        };
        let message = match stop.expected {
            "" => format!("the code nests more than {MAX_DEPTH} levels deep"),
            ";" => format!("expected the end of the line, found {found}"),
            words if words.contains(' ') => format!("expected {words}, found {found}"),
            word => format!("expected `{word}`, found {found}"),
        };
        self.faults.push(Fault { span, message, is_too_deep: stop.expected.is_empty() });
    }
}
