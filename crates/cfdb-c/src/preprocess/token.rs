//! A token on its way through expansion.

use super::lexer::TokenKind;
use super::macros::Word;

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub offset: u32,
    pub end: u32,
    /// One more than an index into the places of pasted names; 0 in the file's own text.
    pub pasted: u32,
    pub kind: TokenKind,
    pub is_made: bool,
    pub is_spaced: bool,
    /// It was met inside the macro that it names, and is never expanded.
    pub is_painted: bool,
}

impl<'a> Token<'a> {
    /// A word of a directive, which stands nowhere.
    pub fn of(word: &'a Word) -> Self {
        let Word { kind, is_spaced, .. } = *word;
        Self {
            text: &word.text,
            offset: 0,
            end: 0,
            pasted: 0,
            kind,
            is_made: true,
            is_spaced,
            is_painted: false,
        }
    }

    /// Another token that a macro writes at the place of this one.
    pub fn made(&self, kind: TokenKind, text: &'a str) -> Self {
        Self { text, kind, is_made: true, is_painted: false, ..*self }
    }
}
