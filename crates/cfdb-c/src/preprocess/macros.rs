//! A macro's definition.

use std::hash::BuildHasher;

use cfdb_extract::driver::FileId;
use rustc_hash::FxBuildHasher;
use smol_str::SmolStr;

use super::lexer::TokenKind;
use super::words::is_keyword;
use crate::project::Dialect;

/// A token of a directive.
#[derive(Clone)]
pub(super) struct Word {
    pub text: SmolStr,
    pub kind: TokenKind,
    pub offset: u32,
    pub is_spaced: bool,
    /// In a macro's body, the parameter that it names.
    pub param: Option<u16>,
}

pub(super) struct Macro {
    pub name: SmolStr,
    pub offset: u32,
    /// None for a macro that takes no brackets.
    pub params: Option<Vec<(u32, SmolStr)>>,
    pub is_variadic: bool,
    pub body: Vec<Word>,
    /// A hash of the names in its body, by which two definitions that could use the same things are alike.
    /// None if it has no names.
    pub likeness: Option<u64>,
    /// The directive of its file that surely undefines it.
    pub undone_at: Option<u32>,
}

/// A macro, and where it is defined.
#[derive(Clone, Copy)]
pub(super) struct Definition<'a> {
    pub of: &'a Macro,
    /// None if it is built in, or comes from a compiler's flag.
    pub file: Option<FileId>,
    pub directive: u32,
    pub branch: u32,
}

impl Definition<'_> {
    /// Its file and its branch.
    pub fn source(&self) -> Option<(FileId, u32)> {
        Some((self.file?, self.branch))
    }
}

impl Macro {
    /// `words` follow `#define`.
    pub fn parse(mut words: Vec<Word>) -> Option<Self> {
        let name = words.first().filter(|name| name.kind == TokenKind::Name)?.clone();
        let has_params = words.get(1).is_some_and(|open| open.text == "(" && !open.is_spaced);
        let head = if has_params { closing(&words, 1)? } else { 0 };
        let mut body = words.split_off(head + 1);
        let list = words.get(2..head).unwrap_or_default();
        let params = list.split(|word| word.text == ",").filter_map(|param| param.first());
        let named = |word: &Word| if word.text == "..." { "__VA_ARGS__".into() } else { word.text.clone() };
        let params = Vec::from_iter(params.map(|word| (word.offset, named(word))).take(u16::MAX.into()));
        for word in body.iter_mut().filter(|word| word.kind == TokenKind::Name) {
            word.param = params.iter().position(|(_, param)| *param == word.text).map(|at| at as u16);
        }
        let names = body.iter().filter(|word| word.is_name() || word.text == "##" || word.text == "#");
        let names = Vec::from_iter(names.map(|word| word.param.ok_or(&word.text)));
        Some(Self {
            name: name.text,
            offset: name.offset,
            is_variadic: list.last().is_some_and(|last| last.text == "..."),
            params: has_params.then_some(params),
            likeness: (!names.is_empty()).then(|| FxBuildHasher.hash_one(&names)),
            body,
            undone_at: None,
        })
    }

    /// The names in its body, without its parameters.
    pub fn names(&self) -> impl Iterator<Item = &SmolStr> {
        self.body.iter().filter(|word| word.is_name() && word.param.is_none()).map(|word| &word.text)
    }
}

impl Word {
    fn is_name(&self) -> bool {
        self.kind == TokenKind::Name && !is_keyword(&self.text, Dialect::C)
    }
}

/// The index of the `)` that closes a `(` at `open`.
pub(super) fn closing(words: &[Word], open: usize) -> Option<usize> {
    words.get(open).filter(|word| word.text == "(")?;
    let mut depth = 0;
    (open..words.len()).find(|&at| {
        depth += i32::from(words[at].text == "(") - i32::from(words[at].text == ")");
        depth == 0
    })
}

/// Words on one line, with a space wherever there was any.
pub(super) fn spelt(words: &[Word]) -> String {
    let mut text = String::new();
    for word in words {
        text.extend((word.is_spaced && !text.is_empty()).then_some(' '));
        text += &word.text;
    }
    text
}
