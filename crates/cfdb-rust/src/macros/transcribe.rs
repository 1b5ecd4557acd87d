//! Writes a rule's body out with its variables filled in.

use super::matcher::{Binding, Bindings};
use super::{Failure, Repetition, Stamp};
use crate::syntax::{Kind, Name, Place, Token, Tokens};

const MAX_NESTING: usize = 500;

/// Without `bindings`, each variable becomes a placeholder and each repetition happens once.
pub(super) fn transcribe(
    body: &[Token],
    bindings: Option<&Bindings<'_>>,
    stamp: &Stamp,
    budget: usize,
) -> Result<Vec<Token>, Failure> {
    let mut writer = Writer { bindings, stamp, budget, rounds: Vec::new(), output: Vec::new() };
    writer.write(body, 0)?;
    Ok(writer.output)
}

struct Writer<'a> {
    bindings: Option<&'a Bindings<'a>>,
    stamp: &'a Stamp,
    budget: usize,
    /// The round that each enclosing repetition is in.
    rounds: Vec<usize>,
    output: Vec<Token>,
}

impl<'a> Writer<'a> {
    fn write(&mut self, body: &[Token], depth: usize) -> Result<(), Failure> {
        let mut at = 0;
        while at < body.len() {
            if self.output.len() >= self.budget || depth > MAX_NESTING {
                return Err(Failure::TooLarge);
            }
            let token = &body[at];
            let variable = body.get(at + 1).filter(|name| token.is("$") && name.is_ident());
            at = if let Some(repetition) = Repetition::at(body, at) {
                self.repeat(body.inside(at + 1), &repetition, depth)?;
                repetition.end
            } else if let Some(name) = variable {
                self.variable(token, name)?;
                at + 2
            } else if token.is_open() {
                let open = self.output.len();
                self.copy(token);
                self.write(body.inside(at), depth + 1)?;
                self.output[open].kind = Kind::Open((self.output.len() - open) as u32);
                self.copy(&body[body.after(at) - 1]);
                body.after(at)
            } else {
                self.copy(token);
                at + 1
            };
        }
        Ok(())
    }

    fn repeat(&mut self, body: &[Token], repetition: &Repetition<'_>, depth: usize) -> Result<(), Failure> {
        let names = body.windows(2).filter(|pair| pair[0].is("$")).map(|pair| &pair[1].text);
        let mut counts = names.filter_map(|name| match self.lookup(name)? {
            Binding::Many(all) => Some(all.len()),
            Binding::One { .. } => None,
        });
        let count = if self.bindings.is_some() { counts.next().ok_or(Failure::Malformed)? } else { 1 };
        for round in 0..count {
            repetition.separator.iter().filter(|_| round > 0).for_each(|token| self.copy(token));
            self.rounds.push(round);
            self.write(body, depth + 1)?;
            self.rounds.pop();
        }
        Ok(())
    }

    fn variable(&mut self, dollar: &Token, name: &Token) -> Result<(), Failure> {
        let place = self.place(dollar);
        match self.lookup(&name.text) {
            _ if name.is("crate") => {
                self.output.push(Token { text: self.stamp.unit.clone(), kind: Kind::DollarCrate, place })
            }
            Some(Binding::One { tokens, fragment }) => self.fragment(tokens, fragment, place),
            Some(Binding::Many(_)) => return Err(Failure::Malformed),
            None if self.bindings.is_none() => {
                let text = Name::from(format!("__{}", name.text));
                self.output.push(Token {
                    text,
                    kind: Kind::Ident,
                    place: Place { is_foreign: true, ..place },
                });
            }
            // It belongs to a macro that this one defines.
            None => [dollar, name].into_iter().for_each(|token| self.copy(token)),
        }
        Ok(())
    }

    /// An expression or a type stays one unit, whatever operators stand around it.
    fn fragment(&mut self, tokens: &[Token], fragment: &str, place: Place) {
        let is_wrapped = tokens.word(0).is_empty() && tokens.after(0) == tokens.len();
        let needs_wrap =
            !is_wrapped && (fragment.starts_with("expr") || (fragment == "ty" && tokens.len() > 1));
        let edge = |kind| needs_wrap.then(|| Token { text: Name::default(), kind, place });
        self.output.extend(edge(Kind::Open(tokens.len() as u32 + 1)));
        self.output.extend_from_slice(tokens);
        if let Some(last) = self.output.last_mut().filter(|last| last.is_joint() && !tokens.is_empty()) {
            last.kind = Kind::Punct { joint: false };
        }
        self.output.extend(edge(Kind::Close));
        // The fragment is a whole statement, though its semicolon is not part of it.
        if fragment == "stmt" && tokens.word(0) == "let" {
            self.output.push(Token { text: ";".into(), kind: Kind::Punct { joint: false }, place });
        }
    }

    fn lookup(&self, name: &str) -> Option<&'a Binding<'a>> {
        let (_, binding) = self.bindings?.iter().find(|(known, _)| *known == name)?;
        self.rounds.iter().try_fold(binding, |binding, &round| match binding {
            Binding::Many(all) => all.get(round),
            one => Some(one),
        })
    }

    fn copy(&mut self, token: &Token) {
        self.output.push(Token { place: self.place(token), ..token.clone() });
    }

    fn place(&self, token: &Token) -> Place {
        let Stamp { expansion, site, .. } = *self.stamp;
        match token.place.file {
            0 => Place { expansion, is_foreign: true, ..site },
            _ => Place { expansion, copy: self.output.len() as u32, is_test: site.is_test, ..token.place },
        }
    }
}
