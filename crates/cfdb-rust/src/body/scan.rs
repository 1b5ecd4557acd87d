//! Searches tokens that are not Rust as a whole, such as a procedural macro's input, for the parts that are.

use std::ops::Range;

use syn::Stmt;
use syn::parse::Parse;

use super::Walker;
use crate::syntax::{Kind, Token, Tokens, bridge, split};
use crate::types::Ty;

/// Each level tries to parse all that is inside it, so the work grows with the square of this.
const MAX_NESTING: usize = 100;

impl Walker<'_, '_> {
    pub(super) fn scan(&mut self, range: Range<usize>) {
        let was_scanning = std::mem::replace(&mut self.is_scanning, true);
        self.ledger.searched.push(range.clone());
        self.scoped(|walker| walker.deeper(|walker| walker.scan_group(range, 0)));
        self.is_scanning = was_scanning;
    }

    fn scan_group(&mut self, range: Range<usize>, depth: usize) {
        if depth > MAX_NESTING {
            return self.gap(
                "limit",
                format!("a macro's input nests more than {MAX_NESTING} levels deep"),
                range.start,
            );
        }
        let list = || self.list(range.clone()).map(|(values, _)| values);
        if let Some(statements) = self.parse_statements(range.clone()).ok().or_else(list) {
            return self.scan_parsed(statements, range);
        }
        // A macro that hands statements on to a procedural one puts the path of its crate before them.
        let rest = self.body.tokens.after(range.start)..range.end;
        if self.first_own(range.start..rest.start).is_none()
            && self.body.tokens.get(range.start).is_some_and(Token::is_open)
            && let Ok(statements) = self.parse_statements(rest.clone())
        {
            return self.scan_parsed(statements, rest);
        }
        let mut at = range.start;
        while at < range.end {
            if self.body.tokens[at].kind == Kind::Literal {
                self.loose_captures(at..at + 1, &[]);
            }
            let tokens = &self.body.tokens[..range.end];
            // Attributes have a walk of their own.
            if tokens.word(at) == "#" && tokens.word(at + 1) == "[" {
                at = tokens.after(at + 1);
                continue;
            }
            let end = chain_end(tokens, at);
            let groups: Vec<usize> = tokens[..end].trees(at).filter(|&at| tokens[at].is_open()).collect();
            let before = if at > range.start { tokens.word(at - 1) } else { "" };
            // What follows these is declared, selected or filled in, and is not a name in scope.
            let is_use = !matches!(before, "fn" | "struct" | "enum" | "." | "#" | "$") && end > at;
            if end == tokens.after(at) && tokens[at].is_open() || !is_use {
                groups.into_iter().for_each(|open| self.scan_inside(open, depth));
            } else if let Ok(chain) = bridge::parse::<syn::Expr>(tokens, at..end) {
                // `tracing` and its kin show a value that is marked with `?` or `%`.
                let is_marked = at == range.start + 1 || matches!(tokens.word(at.wrapping_sub(2)), "," | "=");
                let style =
                    [("?", "Debug"), ("%", "Display")].into_iter().find(|it| it.0 == before && is_marked);
                let ty = self.expr(&chain, &Ty::Unknown);
                style.into_iter().for_each(|(_, style)| self.formatted(at, style, ty.clone()));
            } else {
                let calls = bridge::parse_with(tokens, at..end, &groups, syn::Expr::parse);
                let is_macro = |open: usize| calls.is_ok() && open > 0 && tokens.word(open - 1) == "!";
                let unseen: Vec<usize> = groups.into_iter().filter(|&open| !is_macro(open)).collect();
                calls.into_iter().for_each(|chain| self.scan_parsed(vec![Stmt::Expr(chain, None)], at..end));
                unseen.into_iter().for_each(|open| self.scan_inside(open, depth));
            }
            at = end.max(at + 1);
        }
    }

    fn scan_inside(&mut self, open: usize, depth: usize) {
        let inside = open + 1..self.body.tokens.after(open) - 1;
        self.scoped(|walker| walker.scan_group(inside, depth + 1));
    }

    fn scan_parsed(&mut self, statements: Vec<Stmt>, range: Range<usize>) {
        self.statements(&statements, range, &Ty::Unknown);
    }
}

/// The end of the path, literal or group at `start`, with the calls and fields that follow it; `start` if there is none.
fn chain_end(tokens: &[Token], start: usize) -> usize {
    let mut at = match tokens[start].kind {
        Kind::Open(_) | Kind::Literal => tokens.after(start),
        _ => match split::path_end(tokens, start) {
            Some(end) => end,
            None => return start,
        },
    };
    loop {
        let is_name = |at: usize| tokens.get(at).is_some_and(|token| token.is_ident() && !token.is_keyword());
        at = match tokens.word(at) {
            "(" | "[" => tokens.after(at),
            "?" => at + 1,
            "!" if tokens[at - 1].is_ident() && tokens.get(at + 1).is_some_and(Token::is_open) => {
                tokens.after(at + 1)
            }
            "." if !tokens[at].is_joint() && is_name(at + 1) => at + 2,
            ":" if tokens.is_path_separator(at) && tokens.word(at + 2) == "<" => {
                split::angles_end(tokens, at + 2)
            }
            ":" if tokens.is_path_separator(at) && is_name(at + 2) => at + 3,
            _ => return at,
        };
    }
}
