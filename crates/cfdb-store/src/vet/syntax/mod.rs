//! Reads a query into a tree. The grammar has only reading clauses, so nothing else can get past it.
//!
//! Where Neo4j has another spelling for the same thing, both give the same tree.

mod clause;
mod expr;
mod lex;
mod pattern;
mod tree;

use std::collections::BTreeSet;

use cfdb_core::suggest;
use lex::{Token, TokenKind};
pub(super) use tree::*;

use super::{Problem, limits};

type Parsed<T> = Result<T, Problem>;

/// Words that start anything but a reading clause.
const NOT_READING: &str = "ALTER ANALYZE ATTACH BEGIN CALL CHECKPOINT COMMENT COMMIT COPY CREATE DELETE DETACH \
    DROP EXPLAIN EXPORT FORCE FOREACH IMPORT INSERT INSTALL LOAD MERGE PROFILE PROJECT REMOVE ROLLBACK SET \
    UNINSTALL UPDATE USE";

/// Words that cannot name a variable without backticks.
const RESERVED: &str =
    "AND AS DISTINCT ELSE IN MATCH NOT OPTIONAL OR RETURN THEN UNION UNWIND WHEN WHERE WITH XOR";

pub(super) fn parse(text: &str) -> Parsed<Query> {
    if text.len() > limits::BYTES {
        return Err(limits::exceeded(0..0, "bytes", limits::BYTES).hint("pass long lists as parameters"));
    }
    let tokens = lex::tokens(text)?;
    Parser { text, tokens, at: 0, depth: 0, terms: 0, patterns: 0, mentions: BTreeSet::new() }.query()
}

/// The names of the parameters, even in a query that does not parse.
pub(super) fn parameters(text: &str) -> BTreeSet<String> {
    let tokens = if text.len() > limits::BYTES { Vec::new() } else { lex::tokens(text).unwrap_or_default() };
    tokens.into_iter().filter(|token| token.kind == TokenKind::Param).map(|token| token.text).collect()
}

struct Parser<'a> {
    text: &'a str,
    /// The last one is always [`TokenKind::End`].
    tokens: Vec<Token>,
    at: usize,
    depth: usize,
    terms: usize,
    patterns: usize,
    mentions: BTreeSet<String>,
}

impl Parser<'_> {
    fn peek(&self, ahead: usize) -> &Token {
        &self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    fn next(&mut self) -> Token {
        let token = self.peek(0).clone();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        token
    }

    /// Whether these keywords or signs, parted by spaces, come next.
    fn sees(&self, words: &str) -> bool {
        self.sees_at(0, words)
    }

    fn sees_at(&self, ahead: usize, words: &str) -> bool {
        words.split(' ').enumerate().all(|(at, word)| self.peek(ahead + at).is(word))
    }

    fn eat(&mut self, words: &str) -> bool {
        let is_next = self.sees(words);
        if is_next {
            self.at += words.split(' ').count();
        }
        is_next
    }

    fn expect(&mut self, words: &str) -> Parsed<()> {
        if self.eat(words) { Ok(()) } else { Err(self.unexpected(&format!("`{words}`"))) }
    }

    fn name(&mut self, what: &str) -> Parsed<Name> {
        if !self.peek(0).is_name() {
            return Err(self.unexpected(what));
        }
        let Token { text, span, .. } = self.next();
        Ok(Name { text, span })
    }

    /// The name of a label, an edge or an attribute.
    fn mention(&mut self, what: &str) -> Parsed<Name> {
        let name = self.name(what)?;
        self.mentions.insert(name.text.to_lowercase());
        Ok(name)
    }

    fn sees_variable(&self) -> bool {
        self.peek(0).is_name() && !self.peek(0).is_any(RESERVED)
    }

    fn variable(&mut self) -> Parsed<Binding> {
        if self.sees_variable() { self.name("").map(Binding::new) } else { Err(self.unexpected("a name")) }
    }

    fn separated<T>(&mut self, mut one: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut all = vec![one(self)?];
        while self.eat(",") {
            all.push(one(self)?);
        }
        Ok(all)
    }

    /// A list that may be empty, and its closing bracket.
    fn until<T>(&mut self, close: &str, one: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let all = if self.sees(close) { Vec::new() } else { self.separated(one)? };
        if self.eat(close) { Ok(all) } else { Err(self.unexpected(&format!("`,` or `{close}`"))) }
    }

    fn start(&self) -> usize {
        self.peek(0).span.start
    }

    /// From `start` to the end of the last token that was read.
    fn since(&self, start: usize) -> Span {
        start..self.tokens[self.at.saturating_sub(1)].span.end.max(start)
    }

    fn unexpected(&self, wanted: &str) -> Problem {
        let token = self.peek(0);
        let (span, found) = (token.span.clone(), &self.text[token.span.clone()]);
        if token.kind == TokenKind::End {
            let message = format!("expected {wanted}, but the query ends");
            return Problem::fatal(
                "syntax",
                self.since(self.tokens[self.at.saturating_sub(1)].span.start),
                message,
            );
        }
        if self.sees("CALL {") {
            return Problem::fatal("unsupported", span, "`CALL { … }` is not supported")
                .hint("chain the parts with `WITH`, or use `EXISTS { MATCH … }` or `COUNT { MATCH … }`");
        }
        if token.is_any(NOT_READING) {
            return Problem::fatal(
                "not_read_only",
                span,
                format!("`{found}` is not allowed: a query only reads the graph"),
            )
            .hint(
                "use MATCH, OPTIONAL MATCH, UNWIND, WITH, RETURN and UNION; `cfdb schema` lists the tables",
            );
        }
        let keywords =
            RESERVED.split(' ').chain(["ORDER", "LIMIT", "SKIP", "CONTAINS", "STARTS", "ENDS", "DESC"]);
        let hint = match found.to_uppercase().as_str() {
            "GROUP" | "HAVING" => {
                "rows are grouped by the columns that are not aggregates; filter them with `WITH … WHERE`"
                    .to_owned()
            }
            "LIKE" => "use `=~`, `STARTS WITH`, `ENDS WITH` or `CONTAINS`".to_owned(),
            "&" | "|" | "!" => "the logical operators are `AND`, `OR` and `NOT`".to_owned(),
            "#" => "a comment starts with `//`".to_owned(),
            "‘" | "’" | "“" | "”" => "write a straight quote".to_owned(),
            _ if token.kind == TokenKind::Word => {
                suggest::did_you_mean(found, keywords.filter(|word| !token.is(word)))
            }
            _ => String::new(),
        };
        let found: String = found.chars().take(40).collect();
        Problem::fatal("syntax", span, format!("expected {wanted}, but found `{found}`")).hint(hint)
    }
}
