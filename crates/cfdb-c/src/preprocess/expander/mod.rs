//! Replaces macros by their bodies, and reads the result again, as the standard says.

mod substitution;

use bumpalo::Bump;

use super::lexer::TokenKind;
use super::macros::{Definition, Macro};
use super::token::Token;

/// How many tokens one use of a macro may read and write, with all the macros that it uses.
pub(super) const MAX_TOKENS_OF_USE: usize = 500_000;
/// How many macros may be in the middle of their expansion.
pub(super) const MAX_NESTING: usize = 256;

/// A macro in the middle of its expansion.
pub(super) struct Open<'a> {
    pub definition: Definition<'a>,
    /// Its arguments are done, and its result is being read.
    is_rescanning: bool,
}

/// Where tokens and definitions come from.
pub(super) trait Host<'a> {
    fn find(&mut self, name: &'a str, open: &[Open<'a>]) -> Option<Definition<'a>>;

    fn next(&mut self) -> Option<Token<'a>> {
        None
    }

    /// `name` spans the whole use.
    fn note_use(&mut self, _name: &Token<'a>, _definition: Definition<'a>, _arguments: &[Vec<Token<'a>>]) {}

    /// A number that is the same for one place, and that no edit of other lines changes.
    fn number_of(&mut self, _place: &Token<'a>) -> usize {
        0
    }
}

pub(super) struct Expander<'a> {
    arena: &'a Bump,
    /// What is to be read before the host's next token, last first. None ends the result of an open macro.
    pending: Vec<Option<Token<'a>>>,
    open: Vec<Open<'a>>,
    /// What the host has given since the outermost use began.
    taken: Vec<Token<'a>>,
    allowance: usize,
    /// How many more tokens all uses together may read and write.
    pub fuel: usize,
}

/// A limit was reached.
struct Runaway;

struct Call<'a> {
    of: &'a Macro,
    /// What each token of the body is made from.
    model: Token<'a>,
    arguments: Vec<Vec<Token<'a>>>,
    expanded: Vec<Option<Vec<Token<'a>>>>,
}

/// Below which `pending` belongs to an outer expansion. With none, the host is read after it.
type Floor = Option<usize>;

impl<'a> Expander<'a> {
    pub fn new(arena: &'a Bump, fuel: usize) -> Self {
        Self { arena, pending: Vec::new(), open: Vec::new(), taken: Vec::new(), allowance: 0, fuel }
    }

    /// Expands the words of a directive. Past a limit, it gives nothing.
    pub fn expand_list(arena: &'a Bump, tokens: &[Token<'a>], host: &mut impl Host<'a>) -> Vec<Token<'a>> {
        const MAX_TOKENS: usize = 5_000;
        let mut expander = Self { allowance: MAX_TOKENS, ..Self::new(arena, MAX_TOKENS) };
        expander.expand_apart(tokens, host).unwrap_or_default()
    }

    /// Expands all that the host has. Gives the tokens of the uses that ran past a limit, each of which becomes `0`.
    pub fn expand_all(&mut self, host: &mut impl Host<'a>, out: &mut Vec<Token<'a>>) -> Vec<Token<'a>> {
        let mut lost = Vec::new();
        while let Some(token) = host.next() {
            if token.kind != TokenKind::Name {
                out.push(token);
                continue;
            }
            let start = out.len();
            self.taken.clear();
            self.allowance = MAX_TOKENS_OF_USE;
            let mut result = self.step(token, None, host, out);
            while result.is_ok()
                && let Some(next) = self.read(Some(0), host)
            {
                result = self.step(next, None, host, out);
            }
            if result.is_err() {
                self.pending.clear();
                self.open.clear();
                out.truncate(start);
                out.push(token.made(TokenKind::Number, "0"));
                lost.push(token);
                lost.append(&mut self.taken);
            }
        }
        lost
    }

    fn spend(&mut self, tokens: usize) -> Result<(), Runaway> {
        self.fuel = self.fuel.saturating_sub(tokens);
        self.allowance = self.allowance.saturating_sub(tokens);
        if self.fuel == 0 || self.allowance == 0 { Err(Runaway) } else { Ok(()) }
    }

    fn read(&mut self, floor: Floor, host: &mut impl Host<'a>) -> Option<Token<'a>> {
        while self.pending.len() > floor.unwrap_or(0) {
            let Some(mut token) = self.pending.pop().flatten() else {
                self.open.pop();
                continue;
            };
            token.is_painted |= token.kind == TokenKind::Name
                && self.open.iter().any(|open| open.is_rescanning && open.definition.of.name == token.text);
            return Some(token);
        }
        let token = floor.is_none().then(|| host.next())??;
        self.taken.push(token);
        Some(token)
    }

    fn unread(&mut self, tokens: &[Token<'a>]) {
        self.pending.extend(tokens.iter().rev().copied().map(Some));
    }

    fn expand_apart(
        &mut self,
        tokens: &[Token<'a>],
        host: &mut impl Host<'a>,
    ) -> Result<Vec<Token<'a>>, Runaway> {
        let (floor, mut out) = (Some(self.pending.len()), Vec::with_capacity(tokens.len()));
        self.unread(tokens);
        while let Some(token) = self.read(floor, host) {
            self.step(token, floor, host, &mut out)?;
        }
        Ok(out)
    }

    /// Writes a token, or else puts what it expands to before all that is pending.
    fn step(
        &mut self,
        name: Token<'a>,
        floor: Floor,
        host: &mut impl Host<'a>,
        out: &mut Vec<Token<'a>>,
    ) -> Result<(), Runaway> {
        let may_expand = name.kind == TokenKind::Name && !name.is_painted;
        let found = if may_expand { host.find(name.text, &self.open) } else { None };
        let call = found.map(|found| self.call(name, found.of, floor, host)).transpose()?.flatten();
        let (Some(definition), Some(mut call)) = (found, call) else {
            out.push(name);
            return Ok(());
        };
        host.note_use(&Token { end: call.model.end, ..name }, definition, &call.arguments);
        if self.open.len() >= MAX_NESTING {
            return Err(Runaway);
        }
        self.open.push(Open { definition, is_rescanning: false });
        let mut result = Vec::with_capacity(2 * definition.of.body.len());
        self.substitute(&definition.of.body, &mut call, host, &mut result)?;
        self.spend(1)?;
        result.iter_mut().take(1).for_each(|first| first.is_spaced = name.is_spaced);
        self.open.iter_mut().rev().take(1).for_each(|open| open.is_rescanning = true);
        self.pending.push(None);
        self.unread(&result);
        Ok(())
    }

    /// Reads a macro's arguments. If they are absent or do not fit, it reads nothing.
    fn call(
        &mut self,
        name: Token<'a>,
        of: &'a Macro,
        floor: Floor,
        host: &mut impl Host<'a>,
    ) -> Result<Option<Call<'a>>, Runaway> {
        let mut call = Call { of, model: name, arguments: Vec::new(), expanded: Vec::new() };
        let Some(count) = of.params.as_ref().map(Vec::len) else { return Ok(Some(call)) };
        let (mut read, mut commas, mut depth) = (Vec::new(), Vec::new(), 0);
        while let Some(token) = self.read(floor, host) {
            match token.text {
                "(" => depth += 1,
                ")" if depth > 0 => depth -= 1,
                "," if depth == 1 && (!of.is_variadic || commas.len() + 1 < count) => commas.push(read.len()),
                _ => {}
            }
            read.push(token);
            if depth == 0 {
                break;
            }
            self.spend(1)?;
        }
        let given = if read.len() == 2 && count == 0 { 0 } else { commas.len() + 1 };
        if depth > 0 || read.len() < 2 || given != count && !(of.is_variadic && given + 1 == count) {
            self.unread(&read);
            return Ok(None);
        }
        let mut start = 0;
        for end in commas.into_iter().chain([read.len() - 1]) {
            call.arguments.push(read[start + 1..end].to_vec());
            start = end;
        }
        call.arguments.resize(count, Vec::new());
        call.expanded.resize(count, None);
        call.model.end = name.end.max(read[start].end);
        Ok(Some(call))
    }
}
