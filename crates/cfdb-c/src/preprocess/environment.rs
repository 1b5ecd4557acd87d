//! The macros that are defined at one point of one configuration, and what conditions make of them.

use bumpalo::Bump;
use cfdb_extract::driver::FileId;
use rustc_hash::FxHashMap;

use super::conditions::{self, Question, Test};
use super::configuration::Configuration;
use super::directives::Kind;
use super::expander::{Expander, Host, Open};
use super::lexer::TokenKind;
use super::macros::{Definition, Word};
use super::prelude;
use super::token::Token;
use crate::project::{Dialect, SourceFile};
use crate::standard;

pub(super) struct Environment<'a> {
    entries: FxHashMap<&'a str, Entry<'a>>,
    /// What `#pragma push_macro` has put aside.
    saved: FxHashMap<&'a str, Vec<Option<Entry<'a>>>>,
    dialect: Dialect,
    arena: &'a Bump,
}

/// The last word on a name.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    /// None after `#undef`.
    pub definition: Option<Definition<'a>>,
    /// The file and the branch that had it.
    pub source: Option<(FileId, u32)>,
}

impl<'a> Environment<'a> {
    pub fn new(dialect: Dialect, arena: &'a Bump) -> Self {
        Self { entries: FxHashMap::default(), saved: FxHashMap::default(), dialect, arena }
    }

    pub fn get(&self, name: &str) -> Option<Entry<'a>> {
        self.entries.get(name).copied()
    }

    /// Carries out a directive, if it is about a macro. `source` is its file and its branch.
    pub fn apply(&mut self, kind: &'a Kind, directive: u32, source: Option<(FileId, u32)>) {
        let (file, branch) = source.unzip();
        match kind {
            Kind::Define(of) => {
                let definition = Definition { of, file, directive, branch: branch.unwrap_or(0) };
                self.entries.insert(&of.name, Entry { definition: Some(definition), source });
            }
            Kind::Undef(name) => _ = self.entries.insert(name, Entry { definition: None, source }),
            Kind::PushMacro(name) => {
                self.saved.entry(name).or_default().push(self.entries.get(&**name).copied())
            }
            Kind::PopMacro(name) => match self.saved.get_mut(&**name).and_then(Vec::pop) {
                Some(Some(entry)) => _ = self.entries.insert(name, entry),
                Some(None) => _ = self.entries.remove(&**name),
                None => {}
            },
            _ => {}
        }
    }

    /// Makes a name undefined, as the branch that is being taken says that it is.
    pub fn suppose_absent(&mut self, name: &'a str, source: (FileId, u32)) {
        self.entries.insert(name, Entry { definition: None, source: Some(source) });
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.definition(name).is_some()
    }

    pub fn holds(&mut self, test: &'a Test, configuration: &Configuration<'a>, file: &SourceFile) -> bool {
        test.holds(&mut |text, question| {
            configuration.answer(text).unwrap_or_else(|| match question {
                Question::Defined(name) => self.is_defined(name),
                Question::HasInclude(name) => {
                    standard::is_header(name)
                        || file.includes.iter().any(|it| it.name == *name && it.file.is_some())
                }
                Question::AtLeast(name, least) => self.bounded(name, configuration) >= *least,
                Question::Equal(name, number) => self.bounded(name, configuration) == *number,
                Question::NotZero(words) => self.value(words) != 0,
            })
        })
    }

    fn definition(&self, name: &str) -> Option<Definition<'a>> {
        self.get(name).map_or_else(|| prelude::for_conditions(name, self.dialect), |entry| entry.definition)
    }

    /// A macro's value, or the nearest that the configuration allows.
    fn bounded(&mut self, name: &'a Word, configuration: &Configuration<'a>) -> i128 {
        let bounds = configuration.bounds(&name.text);
        self.value(std::slice::from_ref(name)).clamp(*bounds.start(), *bounds.end())
    }

    fn value(&mut self, mut words: &'a [Word]) -> i128 {
        let mut tokens = Vec::with_capacity(words.len());
        while let Some((first, rest)) = words.split_first() {
            let (name, after) = match rest {
                [open, name, _, after @ ..] if first.text == "defined" && open.text == "(" => {
                    (Some(name), after)
                }
                [name, after @ ..] if first.text == "defined" => (Some(name), after),
                _ => (None, rest),
            };
            let answer = name.map(|name| if self.is_defined(&name.text) { "1" } else { "0" });
            tokens.push(answer.map_or(Token::of(first), |it| Token::of(first).made(TokenKind::Number, it)));
            words = after;
        }
        let expanded = Expander::expand_list(self.arena, &tokens, self);
        conditions::value(&Vec::from_iter(expanded.iter().map(|token| token.text)))
    }
}

impl<'a> Host<'a> for Environment<'a> {
    fn find(&mut self, name: &'a str, _: &[Open<'a>]) -> Option<Definition<'a>> {
        self.definition(name)
    }
}
