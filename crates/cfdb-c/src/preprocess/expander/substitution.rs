//! Puts a macro's arguments into its body: expanded, quoted or pasted.

use super::{Call, Expander, Host, Runaway};
use crate::preprocess::lexer::{Lexer, TokenKind};
use crate::preprocess::macros::{Word, closing};
use crate::preprocess::token::Token;

impl<'a> Expander<'a> {
    pub(super) fn substitute(
        &mut self,
        words: &'a [Word],
        call: &mut Call<'a>,
        host: &mut impl Host<'a>,
        out: &mut Vec<Token<'a>>,
    ) -> Result<(), Runaway> {
        let variadic = call.of.is_variadic.then(|| call.arguments.len().saturating_sub(1));
        let (mut at, mut is_pasting, mut has_left) = (0, false, false);
        while let Some(word) = words.get(at) {
            at += 1;
            let (start, next) = (out.len(), words.get(at));
            match (word.param.map(usize::from), &*word.text) {
                (None, "##") => {
                    is_pasting = true;
                    continue;
                }
                (None, "#") if let Some(param) = next.and_then(|next| next.param) => {
                    at += 1;
                    out.push(
                        call.model.made(TokenKind::Text, self.quote(&call.arguments[usize::from(param)])?),
                    );
                }
                (None, "__VA_OPT__")
                    if let Some((rest, close)) = variadic.zip(closing(words, at))
                        && words.len() == call.of.body.len() =>
                {
                    if !self.argument(rest, call, host)?.is_empty() {
                        self.substitute(&words[at + 1..close], call, host, out)?;
                    }
                    at = close + 1;
                }
                (None, "__test_name__") => out.push(call.model.made(TokenKind::Name, self.test_name(call))),
                (None, text) => out.push(call.model.made(word.kind, text)),
                // GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma if nothing follows it.
                (Some(param), _)
                    if is_pasting && has_left && variadic == Some(param) && out[start - 1].text == "," =>
                {
                    out.truncate(start - usize::from(call.arguments[param].is_empty()));
                    out.extend_from_slice(&call.arguments[param]);
                    is_pasting = false;
                }
                (Some(param), _) if is_pasting || next.is_some_and(|next| next.text == "##") => {
                    out.extend_from_slice(&call.arguments[param]);
                }
                (Some(param), _) => out.extend_from_slice(self.argument(param, call, host)?),
            }
            self.spend(out.len().saturating_sub(start))?;
            let has_right = out.len() > start;
            if has_right && is_pasting && has_left {
                self.paste(start, call, host, out)?;
            } else if has_right {
                out[start].is_spaced = word.is_spaced;
            }
            (has_left, is_pasting) = (has_right || is_pasting && has_left, false);
        }
        Ok(())
    }

    fn argument<'c>(
        &mut self,
        param: usize,
        call: &'c mut Call<'a>,
        host: &mut impl Host<'a>,
    ) -> Result<&'c [Token<'a>], Runaway> {
        if call.expanded[param].is_none() {
            call.expanded[param] = Some(self.expand_apart(&call.arguments[param], host)?);
        }
        Ok(call.expanded[param].as_deref().unwrap_or_default())
    }

    /// Joins the token at `right` to the one before it, if they make one token.
    fn paste(
        &mut self,
        right: usize,
        call: &Call<'a>,
        host: &mut impl Host<'a>,
        out: &mut Vec<Token<'a>>,
    ) -> Result<(), Runaway> {
        let mut text = out[right - 1].text.to_owned();
        match out[right].text {
            "__LINE__" | "__COUNTER__" => text += &host.number_of(&call.model).to_string(),
            other => text += other,
        }
        self.spend(text.len())?;
        let lexed = Lexer::new(&text, 0..text.len()).next();
        if let Some(lexeme) = lexed.filter(|it| it.start == 0 && it.end as usize == text.len()) {
            let is_spaced = out[right - 1].is_spaced;
            out[right - 1] = Token { is_spaced, ..call.model.made(lexeme.kind, self.arena.alloc_str(&text)) };
            out.remove(right);
        }
        Ok(())
    }

    fn quote(&mut self, tokens: &[Token<'a>]) -> Result<&'a str, Runaway> {
        self.spend(tokens.iter().map(|token| token.text.len()).sum())?;
        let mut text = String::new();
        for token in tokens {
            text.extend((token.is_spaced && !text.is_empty()).then_some(' '));
            text += token.text;
        }
        let escaped = text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
        Ok(self.arena.alloc_str(&format!("\"{escaped}\"")))
    }

    /// A function's name for a test whose own is a string, the first among the macro's arguments.
    fn test_name(&self, call: &Call<'a>) -> &'a str {
        let title = call.arguments.iter().flatten().find(|token| token.kind == TokenKind::Text);
        let words =
            title.map_or("", |it| it.text).split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty());
        self.arena.alloc_str(&Vec::from_iter(["test_case"].into_iter().chain(words)).join("_"))
    }
}
