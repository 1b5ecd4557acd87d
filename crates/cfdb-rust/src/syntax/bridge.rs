//! Hands tokens to syn, such that every span in the tree leads back to its token.
//!
//! Outside a procedural macro a span is only an offset into some text that the thread has lexed.
//! Each thread lexes one long, blank line, and the token at position `n` gets its column `n + 1`.

use std::cell::RefCell;
use std::ops::Range;

use proc_macro2::{Delimiter, Group, Ident, Literal, Punct, Spacing, Span, TokenStream, TokenTree};
use syn::parse::{Parse, ParseStream, Parser};

use super::lexer::SyntaxError;
use super::{Kind, Token, Tokens, attrs};

/// How deep a tree may be, so that neither syn nor a walk nor a drop overflows the stack.
pub(crate) const MAX_DEPTH: usize = 2000;

/// Enough for the deepest code that is accepted. Only the part that is used takes memory.
pub(crate) const STACK_SIZE: usize = if cfg!(debug_assertions) { 256 << 20 } else { 64 << 20 };

pub(crate) fn parse<T: Parse>(tokens: &[Token], range: Range<usize>) -> Result<T, SyntaxError> {
    parse_with(tokens, range, &[], T::parse)
}

/// Parses `range`, leaving out what is inside the groups that open at `hollow`, and inside macro calls.
pub(crate) fn parse_with<T>(
    tokens: &[Token],
    range: Range<usize>,
    hollow: &[usize],
    parser: impl Fn(ParseStream<'_>) -> syn::Result<T>,
) -> Result<T, SyntaxError> {
    attempt(tokens, range.clone(), hollow, false, &parser).or_else(|error| {
        let has_bare = range.clone().any(|at| is_bare_closure_trait(tokens, at));
        has_bare.then(|| attempt(tokens, range, hollow, true, &parser).ok()).flatten().ok_or(error)
    })
}

/// The position of the token that a span starts at.
pub(crate) fn position(span: Span) -> usize {
    span.start().column.saturating_sub(1)
}

fn attempt<T>(
    tokens: &[Token],
    range: Range<usize>,
    hollow: &[usize],
    adds_dyn: bool,
    parser: &dyn Fn(ParseStream<'_>) -> syn::Result<T>,
) -> Result<T, SyntaxError> {
    let place = |at: usize| tokens.get(at).or(tokens.last()).map(|token| token.place).unwrap_or_default();
    let stream = RULER.with_borrow_mut(|(ruler, length)| {
        if *length < range.end {
            *length = range.end.next_power_of_two().max(1 << 16);
            *ruler = format!("\"{}\"", " ".repeat(*length)).parse().unwrap_or_else(|_| ruler.clone());
        }
        Converter { tokens: &tokens[..range.end], hollow, adds_dyn, ruler }.stream(range.clone(), 0)
    })?;
    parser.parse2(stream).map_err(|error| {
        let at = error.span().start().column.checked_sub(1).unwrap_or(range.end.saturating_sub(1));
        SyntaxError::new(place(at), error.to_string())
    })
}

thread_local! {
    static RULER: RefCell<(Literal, usize)> = RefCell::new((Literal::string(""), 0));
}

struct Converter<'a> {
    tokens: &'a [Token],
    hollow: &'a [usize],
    adds_dyn: bool,
    ruler: &'a Literal,
}

impl Converter<'_> {
    fn stream(&self, range: Range<usize>, depth: usize) -> Result<TokenStream, SyntaxError> {
        let tokens = self.tokens;
        let mut trees = Vec::new();
        let mut gauge = Gauge::default();
        let mut at = range.start;
        while at < range.end {
            if let Some(next) = self.skipped(at) {
                at = next;
                continue;
            }
            let (token, next) = (&tokens[at], tokens.after(at));
            let depth = depth + gauge.step(tokens, at);
            if depth > MAX_DEPTH {
                let message = format!("the code here nests more than {MAX_DEPTH} levels deep");
                return Err(SyntaxError { is_limit: true, ..SyntaxError::new(token.place, message) });
            }
            let span = self.ruler.subspan(at + 1..next + 1).unwrap_or_else(Span::call_site);
            let punct = |c, spacing| TokenTree::from(Punct::new(c, spacing));
            if self.adds_dyn && is_bare_closure_trait(tokens, at) {
                trees.push(Ident::new("dyn", span).into());
            }
            let mut tree = match token.kind {
                Kind::RawIdent if !matches!(&*token.text, "_" | "self" | "Self" | "super" | "crate") => {
                    Ident::new_raw(&token.text, span).into()
                }
                Kind::Ident | Kind::RawIdent => Ident::new(&token.text, span).into(),
                Kind::DollarCrate => Ident::new("crate", span).into(),
                Kind::Lifetime => {
                    trees.push(punct('\'', Spacing::Joint));
                    Ident::new(token.text[1..].trim_start_matches("r#"), span).into()
                }
                Kind::Literal | Kind::Doc => literal(token)?.into(),
                Kind::Punct { joint } => punct(
                    token.text.as_bytes()[0].into(),
                    if joint { Spacing::Joint } else { Spacing::Alone },
                ),
                Kind::Open(_) if next <= range.end => {
                    let is_hollow = self.hollow.contains(&at) || self.is_macro_input(at);
                    let inner =
                        if is_hollow { TokenStream::new() } else { self.stream(at + 1..next - 1, depth)? };
                    Group::new(delimiter(token), inner).into()
                }
                Kind::Open(_) | Kind::Close => {
                    return Err(SyntaxError::new(token.place, "unbalanced delimiter"));
                }
            };
            tree.set_span(span);
            trees.push(tree);
            at = next;
        }
        Ok(trees.into_iter().collect())
    }

    /// Documentation is read from the tokens. std marks bounds as `const` in ways that syn does not know.
    fn skipped(&self, at: usize) -> Option<usize> {
        let tokens = self.tokens;
        let next_is_name = || tokens.get(at + 1).is_some_and(|next| next.is_ident() && !next.is_keyword());
        match tokens.word(at) {
            "#" => attrs::doc_end(tokens, at),
            "[" if tokens.word(at + 1) == "const"
                && tokens.word(at + 2) == "]"
                && !self.is_macro_input(at) =>
            {
                Some(at + 3)
            }
            "const"
                if at > 0 && matches!(tokens.word(at - 1), "impl" | ">" | "+" | ":") && next_is_name() =>
            {
                Some(at + 1)
            }
            _ => None,
        }
    }

    fn is_macro_input(&self, at: usize) -> bool {
        let before = |distance: usize| at.checked_sub(distance).map_or("", |at| self.tokens.word(at));
        let is_name = |token: &Token| token.is_ident() && !token.is_keyword();
        (before(1) == "!" && at > 1 && is_name(&self.tokens[at - 2]))
            || (before(2), before(3)) == ("!", "macro_rules")
    }
}

/// An upper bound on the depth of the tree that the tokens of one group have built so far.
#[derive(Default)]
struct Gauge {
    run: usize,
    /// Open `<` and closure heads, whose commas do not end the run.
    open: usize,
}

impl Gauge {
    fn step(&mut self, tokens: &[Token], at: usize) -> usize {
        let before = at.checked_sub(1).map(|before| &tokens[before]);
        let after_block = before.is_some_and(|before| before.is("}"));
        match tokens.word(at) {
            ";" => *self = Self::default(),
            "=" if tokens.is_fat_arrow(at) => *self = Self::default(),
            "," => self.run = self.open,
            "<" if tokens.word(at + 1) != "<"
                && !before.is_some_and(|b| b.is("<") || b.kind == Kind::Literal) =>
            {
                (self.run, self.open) = (self.run + 1, self.open + 1);
            }
            "|" if before.is_some_and(|before| !before.ends_operand() && !before.is_joint()) => {
                (self.run, self.open) = (self.run + 1, self.open + 1);
            }
            ">" => self.open = self.open.saturating_sub(1),
            "else" | "as" => self.run += 1,
            _ if after_block && tokens[at].is_ident() => *self = Self::default(),
            _ => self.run += usize::from(!tokens[at].ends_operand() || tokens[at].is("?")),
        }
        self.run
    }
}

/// Before edition 2021, `&Fn(u8)` and `Box<FnMut()>` need no `dyn`, but syn wants it.
fn is_bare_closure_trait(tokens: &[Token], at: usize) -> bool {
    let follows_type_start = || {
        matches!(tokens.word(at - 1), "&" | "<" | "mut" | "(" | "=" | ",")
            || tokens[at - 1].kind == Kind::Lifetime
    };
    matches!(tokens.word(at), "Fn" | "FnMut" | "FnOnce")
        && tokens.word(at + 1) == "("
        && at > 0
        && follows_type_start()
}

fn delimiter(open: &Token) -> Delimiter {
    match &*open.text {
        "(" => Delimiter::Parenthesis,
        "[" => Delimiter::Bracket,
        "{" => Delimiter::Brace,
        _ => Delimiter::None,
    }
}

/// The plain forms avoid `parse`, which keeps a copy of its text for as long as the thread lives.
fn literal(token: &Token) -> Result<Literal, SyntaxError> {
    let plain = token.text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    match (plain, token.text.parse()) {
        _ if token.kind == Kind::Doc => Ok(Literal::string(&token.text)),
        (Some(text), _) if !text.contains('\\') => Ok(Literal::string(text)),
        (_, Ok(number)) => Ok(Literal::u64_unsuffixed(number)),
        _ => token.text.parse().map_err(|_| SyntaxError::new(token.place, "malformed literal")),
    }
}
