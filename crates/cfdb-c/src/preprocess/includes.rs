//! The names that a file's `#include`s give, also through macros.

use std::sync::OnceLock;

use bumpalo::Bump;
use rustc_hash::FxHashMap;

use super::directives::{Directives, Inclusion, Kind};
use super::expander::{Expander, Host, Open};
use super::macros::{Definition, Word, spelt};
use super::prelude::definitions;
use super::token::Token;

/// How many definitions of one macro are tried in a computed include.
const MAX_CHOICES: usize = 16;

pub struct IncludeName {
    pub directive: u32,
    pub offset: u32,
    pub name: String,
    pub is_angled: bool,
    /// It stands inside a declaration or a namespace.
    pub is_nested: bool,
}

/// Which macros a file sees depends on its includes, so a computed include may use any in the workspace.
pub struct IncludeNames<'d> {
    all: Vec<&'d Directives>,
    macros: OnceLock<FxHashMap<&'d str, Vec<Definition<'d>>>>,
}

/// Takes the definition at one index of every macro that has so many. The file's own hide all others.
struct Chooser<'a> {
    own: &'a Directives,
    others: &'a FxHashMap<&'a str, Vec<Definition<'a>>>,
    choice: usize,
    has_more: bool,
}

impl<'d> IncludeNames<'d> {
    pub fn new(all: Vec<&'d Directives>) -> Self {
        Self { all, macros: OnceLock::new() }
    }

    /// `path` is the file's.
    pub fn of(&self, own: &Directives, path: &str) -> Vec<IncludeName> {
        let mut found = Vec::new();
        for (directive, it) in own.live() {
            let Kind::Include(Inclusion { words, is_nested }) = &it.kind else { continue };
            let Some(first) = words.first() else { continue };
            let is_written = first.text.starts_with(['<', '"']);
            let names = match &*first.text {
                _ if is_written => vec![first.text.to_string()],
                "__FILE__" => vec![format!("\"{}\"", path.rsplit('/').next().unwrap_or_default())],
                _ => self.computed(own, words),
            };
            found.extend(names.iter().map(|name| IncludeName {
                directive,
                offset: first.offset + u32::from(is_written),
                name: name.trim_matches(['<', '>', '"']).replace('\\', "/"),
                is_angled: name.starts_with('<'),
                is_nested: *is_nested,
            }));
        }
        found
    }

    /// If the words give no name, they are the name.
    fn computed(&self, own: &Directives, words: &[Word]) -> Vec<String> {
        let others = self.macros.get_or_init(|| {
            let mut macros = FxHashMap::<_, Vec<_>>::default();
            for (name, definition) in self.all.iter().flat_map(|directives| definitions(directives)) {
                macros.entry(name).or_default().push(definition);
            }
            macros
        });
        let (arena, mut names) = (Bump::new(), Vec::new());
        let tokens = Vec::from_iter(words.iter().map(Token::of));
        for choice in 0..MAX_CHOICES {
            let mut chooser = Chooser { own, others, choice, has_more: false };
            let name: String =
                Expander::expand_list(&arena, &tokens, &mut chooser).iter().map(|it| it.text).collect();
            if name.starts_with(['<', '"']) && !names.contains(&name) {
                names.push(name);
            }
            if !chooser.has_more {
                break;
            }
        }
        if names.is_empty() { vec![spelt(words)] } else { names }
    }
}

impl<'a> Host<'a> for Chooser<'a> {
    fn find(&mut self, name: &'a str, _: &[Open<'a>]) -> Option<Definition<'a>> {
        let others = self.others.get(name)?;
        let own = Vec::from_iter(definitions(self.own).filter(|(own, _)| *own == name).map(|(_, it)| it));
        let all = if own.is_empty() { others } else { &own };
        self.has_more |= self.choice + 1 < all.len();
        all.get(self.choice).or(all.first()).copied()
    }
}
