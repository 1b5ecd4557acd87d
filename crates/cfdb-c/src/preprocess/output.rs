//! What preprocessing gives. Offsets are bytes of the file's text. Nothing here names a file by its number.

use std::ops::Range;

use smol_str::SmolStr;

use super::directives::{Branch, Directives};
use super::lexer::{TokenKind, is_long_mark};
use super::token::Token;
use crate::project::Dialect;

#[derive(Debug, Default, PartialEq)]
pub struct Expanded {
    /// The first is the whole file in the default configuration. Each other has only the top-level declarations
    /// with a name or a string that none before it has at that place. In C, blocks without any are left empty.
    pub variants: Vec<Variant>,
    pub definitions: Vec<MacroDefinition>,
    /// The macros whose names are written in the file's code, in order.
    pub uses: Vec<MacroUse>,
    /// The names in code that reach no variant and no gap, and are no macros: a quoted argument, an attribute.
    pub dropped: Vec<(u32, SmolStr)>,
    pub gaps: Vec<Unexpanded>,
    /// The path, line and column of each name in the files that are pasted in.
    pub pasted: Vec<(String, u32, u32)>,
    /// The offsets at which the conditions around the code change, each with the new ones.
    conditions: Vec<(u32, SmolStr)>,
}

/// Code without directives and comments.
#[derive(Debug, PartialEq)]
pub struct Variant {
    pub dialect: Dialect,
    pub text: String,
    tokens: Vec<(Range<u32>, TokenKind, Origin)>,
}

/// Where a token is written, or else the whole use of the macro whose body made it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Origin {
    pub offset: u32,
    pub end: u32,
    /// A macro's body or a pasted file gave it. The name of that macro or file is written at `offset`.
    pub is_made: bool,
    /// An index into [`Expanded::pasted`].
    pub pasted: Option<u32>,
}

#[derive(Debug, PartialEq)]
pub struct MacroDefinition {
    pub name: SmolStr,
    /// Of its name.
    pub offset: u32,
    pub start: u32,
    pub end: u32,
    pub params: Option<Vec<(u32, SmolStr)>>,
    /// Those in its body.
    pub names: Vec<SmolStr>,
}

#[derive(Debug, PartialEq)]
pub struct MacroUse {
    pub name: SmolStr,
    pub offset: u32,
    pub end: u32,
    /// A path. None if the macro is built in, or comes from a compiler's flag.
    pub defined_in: Option<SmolStr>,
    pub arguments: Vec<(u32, u32)>,
    /// The macros that its expansion used, each with its `defined_in`.
    pub inner: Vec<(SmolStr, Option<SmolStr>)>,
}

/// Code that a limit, or an unknown macro, kept out of every variant.
#[derive(Debug, PartialEq)]
pub struct Unexpanded {
    pub start: u32,
    pub end: u32,
    pub message: String,
    pub names: Vec<String>,
}

impl Expanded {
    /// What the directives alone give.
    pub(super) fn new(directives: &Directives) -> Self {
        let definitions = directives.macros().map(|(_, directive, it)| MacroDefinition {
            name: it.name.clone(),
            offset: it.offset,
            start: directive.span.start,
            end: directive.span.end,
            params: it.params.clone(),
            names: it.names().cloned().collect(),
        });
        let (mut texts, mut conditions) = (vec![SmolStr::default()], Vec::new());
        for branch in &directives.branches[1..] {
            let outer = texts[branch.parent as usize].clone();
            let own = if branch.is_guard { outer.clone() } else { condition(directives, branch, &outer) };
            conditions.extend([(branch.span.start, own.clone()), (branch.span.end, outer)]);
            texts.push(own);
        }
        conditions.sort_by_key(|(offset, _)| *offset);
        Self { definitions: definitions.collect(), conditions, ..Self::default() }
    }

    /// The `#if`s around a place, as `defined(_WIN32) && !(LEVEL > 1)`. Empty if there are none.
    pub fn condition(&self, offset: u32) -> &str {
        let before = &self.conditions[..self.conditions.partition_point(|(start, _)| *start <= offset)];
        before.last().map_or("", |(_, text)| text)
    }
}

impl Variant {
    pub(super) fn new(dialect: Dialect, tokens: &[Token<'_>]) -> Self {
        let (mut text, mut placed) =
            (String::with_capacity(5 * tokens.len()), Vec::with_capacity(tokens.len()));
        let mut previous = None::<&Token<'_>>;
        for token in tokens {
            match previous {
                // A parser recovers from an error best at the end of a line.
                Some(last) if matches!(last.text, ";" | "{" | "}") && token.is_spaced => text.push('\n'),
                Some(last) if token.is_spaced || would_join(last, token) => text.push(' '),
                _ => {}
            }
            let Token { offset, end, is_made, .. } = *token;
            let origin = Origin { offset, end, is_made, pasted: token.pasted.checked_sub(1) };
            placed.push((text.len() as u32..(text.len() + token.text.len()) as u32, token.kind, origin));
            text += token.text;
            previous = Some(token);
        }
        Self { dialect, text, tokens: placed }
    }

    /// Of the token that holds a byte of the text, or else of the one before that byte.
    pub fn origin(&self, byte: usize) -> Origin {
        let after = self.tokens.partition_point(|(span, ..)| span.start as usize <= byte);
        self.tokens.get(after.saturating_sub(1)).map(|(.., origin)| *origin).unwrap_or_default()
    }

    /// The tokens that start in a range of the text.
    pub fn tokens(&self, bytes: Range<usize>) -> impl Iterator<Item = (TokenKind, &str, Origin)> {
        let first = self.tokens.partition_point(|(span, ..)| (span.start as usize) < bytes.start);
        let within =
            self.tokens[first..].iter().take_while(move |(span, ..)| (span.start as usize) < bytes.end);
        within
            .map(|(span, kind, origin)| (*kind, &self.text[span.start as usize..span.end as usize], *origin))
    }
}

fn would_join(left: &Token<'_>, right: &Token<'_>) -> bool {
    let (Some(&last), Some(&first)) = (left.text.as_bytes().last(), right.text.as_bytes().first()) else {
        return false;
    };
    match (left.kind, right.kind) {
        (TokenKind::Mark, TokenKind::Mark) => {
            is_long_mark(last, first) || last == b'/' && b"/*".contains(&first)
        }
        (TokenKind::Mark, _) | (_, TokenKind::Mark) => false,
        // A suffix makes a literal of the user's own type.
        (TokenKind::Text, TokenKind::Name) => false,
        _ => true,
    }
}

fn condition(directives: &Directives, branch: &Branch, outer: &str) -> SmolStr {
    const MAX_EARLIER: usize = 8;
    const MAX_BYTES: usize = 400;
    let is_simple = |text: &str| !text.contains([' ', '|', '&', '<', '>', '=']);
    let negated = directives.earlier(branch).take(MAX_EARLIER).filter(|it| !it.is_dead).map(|it| match &*it
        .condition
    {
        text if !is_simple(text) => format!("!({text})"),
        text => text.strip_prefix('!').map_or_else(|| format!("!{text}"), str::to_owned),
    });
    let mut parts = Vec::from_iter(negated.chain([outer.to_owned()]));
    parts.reverse();
    let own = &branch.condition;
    parts.push(if own.contains("||") { format!("({own})") } else { own.to_string() });
    parts.retain(|part| !part.is_empty());
    let text = parts.join(" && ");
    if text.len() > MAX_BYTES {
        format!("{}…", &text[..text.floor_char_boundary(MAX_BYTES)]).into()
    } else {
        text.into()
    }
}
