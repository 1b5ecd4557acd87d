//! Source to a tree.
//!
//! The parser is this crate's own, because no published one both reads all of Go and goes on after an error.
//! What it cannot read is one statement or one declaration. It can also pass over the bodies of functions,
//! which no other file needs.

mod declarations;
mod expressions;
mod lexer;
mod parser;
mod statements;
mod text;
mod tree;
mod types;

use self::lexer::Token;
use self::parser::Parser;
pub(crate) use self::text::unquote;
pub(crate) use self::tree::*;

/// A file's text, with its tokens and comments.
pub(crate) struct Source<'s> {
    pub text: &'s str,
    tokens: Vec<Token>,
    pub comments: Vec<Span>,
}

/// Whether to read the statements of functions. Both ways give the same declarations.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Bodies {
    All,
    /// Only those that are no longer than `return pkg.Constant`.
    Short,
}

impl<'s> Source<'s> {
    pub fn new(text: &'s str) -> Self {
        let (tokens, comments) = lexer::scan(text);
        Self { text, tokens, comments }
    }

    pub fn parse(&self, bodies: Bodies) -> File {
        Parser::new(self).file(bodies)
    }
}

pub(crate) fn is_exported(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}
