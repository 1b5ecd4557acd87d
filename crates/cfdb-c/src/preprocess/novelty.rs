//! Cuts a variant down to the declarations that earlier variants do not have.

use rustc_hash::FxHashSet;

use super::lexer::TokenKind;
use super::records::is_name;
use super::token::Token;
use crate::project::Dialect;

/// The names and the written strings of the variants so far, each with its place.
#[derive(Default)]
pub(super) struct Seen<'a>(FxHashSet<(u32, u32, &'a str)>);

impl<'a> Seen<'a> {
    /// Says which of the tokens are new.
    pub fn add(&mut self, tokens: &[Token<'a>]) -> Vec<bool> {
        let counts = |it: &Token<'a>| is_name(it) || it.kind == TokenKind::Text && !it.is_made;
        tokens.iter().map(|it| counts(it) && self.0.insert((it.offset, it.pasted, it.text))).collect()
    }

    /// The top-level declarations that hold something new, in their namespaces. Empty if there are none.
    pub fn keep_new(&mut self, tokens: &[Token<'a>], dialect: Dialect) -> Vec<Token<'a>> {
        let (mut kept, mut has_new, mut start) = (Vec::new(), false, 0);
        // For each open namespace: where it starts in `kept`, and whether it has to stay there.
        let mut scopes = Vec::<(usize, bool)>::new();
        while start < tokens.len() {
            let piece = &tokens[start..start + piece_length(&tokens[start..])];
            start += piece.len();
            let news = self.add(piece);
            let is_new = news.contains(&true);
            has_new |= is_new;
            if piece.last().is_some_and(|it| it.text == "{") {
                scopes.push((kept.len(), false));
            } else if piece[0].text == "}" {
                if let Some((from, false)) = scopes.pop() {
                    kept.truncate(from);
                    continue;
                }
            } else if !is_new {
                continue;
            }
            // In C++, what a known name means may change with the type of a variable. A new function needs its whole body.
            let mut head = piece.iter().zip(&news).take_while(|(it, _)| it.text != "{");
            if dialect == Dialect::C && !head.any(|(_, is_new)| *is_new) {
                copy_new_blocks(piece, &news, &mut kept);
            } else {
                kept.extend_from_slice(piece);
            }
            if is_new {
                scopes.iter_mut().rev().take_while(|(_, stays)| !stays).for_each(|(_, stays)| *stays = true);
            }
        }
        if has_new { kept } else { Vec::new() }
    }
}

/// Copies a declaration, but empties the blocks of statements in which nothing is new.
fn copy_new_blocks<'a>(tokens: &[Token<'a>], news: &[bool], out: &mut Vec<Token<'a>>) {
    // For each open brace: the length of the output after it, if it may be emptied.
    let (mut open, mut last_new) = (Vec::new(), 0);
    for (token, &is_new) in tokens.iter().zip(news) {
        if token.text == "{" {
            let is_block =
                out.last().is_some_and(|it| matches!(it.text, ")" | "else" | "do" | ":" | ";" | "}"));
            open.push(is_block.then_some(out.len() + 1));
        } else if token.text == "}"
            && let Some(start) = open.pop().flatten().filter(|&start| last_new < start)
        {
            out.truncate(start);
        }
        last_new = if is_new { out.len() } else { last_new };
        out.push(*token);
    }
}

/// The length of the first declaration, or of the start or the end of a namespace. In doubt, it takes more.
fn piece_length(tokens: &[Token<'_>]) -> usize {
    let text = |at: usize| tokens.get(at).map_or("", |token| token.text);
    let (mut depth, mut is_function) = (0, false);
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let previous = text(at.wrapping_sub(1));
        match token.text {
            "{" if depth == 0 && opens_namespace(&tokens[..at]) => return at + 1,
            "{" if depth == 0 => {
                (depth, is_function) =
                    (1, matches!(previous, ")" | "}" | ";" | "const" | "noexcept" | "override"));
            }
            "{" | "(" => depth += 1,
            "}" if depth == 0 => return at.max(1),
            ")" if depth == 1
                && let Some(body) = old_style_body(tokens, at) =>
            {
                (depth, at) = (0, body - 1)
            }
            ")" if depth > 0 => depth -= 1,
            "}" => {
                depth -= 1;
                let goes_on = |next: &Token<'_>| next.kind != TokenKind::Name || next.text == "catch";
                if depth == 0 && is_function && !tokens.get(at + 1).is_some_and(goes_on) {
                    return at + 1;
                }
            }
            ";" if depth == 0 => return at + 1,
            _ => {}
        }
        at += 1;
    }
    tokens.len()
}

/// Whether a brace after these tokens, which start a declaration, opens a namespace or an `extern "C"`.
pub(super) fn opens_namespace(head: &[Token<'_>]) -> bool {
    match head {
        [.., word, language] if word.text == "extern" && language.kind == TokenKind::Text => true,
        _ => {
            let name = head.iter().rev().take_while(|it| it.kind == TokenKind::Name || it.text == "::");
            name.take(64).any(|it| it.text == "namespace")
        }
    }
}

/// The index of the brace in `f(a) int a; {`, given that of the bracket.
fn old_style_body(tokens: &[Token<'_>], close: usize) -> Option<usize> {
    const LONGEST_PARAMETERS: usize = 200;
    tokens.get(close + 1).filter(|next| next.kind == TokenKind::Name)?;
    let brace = close
        + tokens[close..].iter().take(LONGEST_PARAMETERS).position(|it| matches!(it.text, "{" | "}"))?;
    (tokens[brace].text == "{" && tokens[brace - 1].text == ";").then_some(brace)
}
