//! Accounts for every word of a walked item. A word that the walk made nothing of ends up in a gap.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Walker;
use crate::model::Gap;
use crate::syntax::{Kind, Name, Place, Region, Token, Tokens};

/// What the walk did with tokens, besides making facts of them. All are positions in the body's tokens.
#[derive(Default)]
pub(super) struct Ledger {
    /// Declarations, qualifiers of paths, and keys.
    understood: Vec<Range<usize>>,
    /// The names that patterns bind.
    pub bindings: Vec<usize>,
    /// Items that have walks of their own.
    pub items: Vec<Range<usize>>,
    /// The input of macros that were expanded, or that only quote it.
    pub consumed: Vec<Range<usize>>,
    /// What was only searched, because its grammar is not known.
    pub searched: Vec<Range<usize>>,
    pub attributes: Vec<Range<usize>>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Code,
    Searched,
    Consumed,
    Accounted,
}

impl Ledger {
    pub fn understand(&mut self, range: Range<usize>) {
        self.understood.push(range);
    }

    /// Whether an attribute at this position needs no walk.
    pub fn is_dealt_with(&self, at: usize) -> bool {
        [&self.attributes, &self.items, &self.consumed].into_iter().flatten().any(|range| range.contains(&at))
    }
}

/// A word of the language, which never names an item.
pub(crate) fn is_keyword(token: &Token) -> bool {
    token.is_keyword()
        || matches!(
            token.word(),
            "self" | "Self" | "super" | "crate" | "true" | "false" | "await" | "try" | "_"
        )
}

impl Walker<'_, '_> {
    /// Lists the item's own names, and gives a gap to the words that are neither those nor facts.
    pub(super) fn account(&mut self) {
        let (states, tokens) = (self.states(), &self.body.tokens);
        let is_own = |at: &usize| tokens.get(*at).is_some_and(|token| !token.place.is_foreign);
        let mut names: BTreeSet<Name> = self.generic_names().cloned().collect();
        names.extend(self.ledger.bindings.iter().filter(|at| is_own(at)).map(|&at| tokens[at].text.clone()));
        // A macro may copy a word, which is accounted for if any copy of it is.
        let mut open = FxHashMap::<Place, (usize, bool)>::default();
        for at in (0..tokens.len()).filter(is_own) {
            let (token, state) = (&tokens[at], states[at]);
            match token.kind {
                Kind::Lifetime if !matches!(&*token.text, "'static" | "'_") => {
                    names.insert(token.text[1..].into());
                }
                Kind::Ident | Kind::RawIdent if state != State::Accounted && !is_keyword(token) => {
                    let is_harmless = state == State::Consumed
                        || (state == State::Code && is_key(tokens, at))
                        || is_syntax(tokens, at)
                        || self.generic_names().any(|name| *name == token.text);
                    open.entry(Place { is_test: false, ..token.place }).or_insert((at, true)).1 &=
                        is_harmless;
                }
                _ => {}
            }
        }
        if !open.is_empty() {
            for (token, _) in tokens.iter().zip(&states).filter(|(_, state)| **state == State::Accounted) {
                open.remove(&Place { is_test: false, ..token.place });
            }
        }
        let mut unread = FxHashSet::default();
        // cfdb:allow(no-random-order) each word only goes into a set
        for (at, is_harmless) in open.into_values() {
            match is_harmless {
                true if is_syntax(tokens, at) => {}
                true => drop(names.insert(tokens[at].text.clone())),
                false => drop(unread.insert(at)),
            }
        }
        names.remove("self");
        self.body.own_names.append(&mut names);
        // A limit's gap has all the item's words.
        if !unread.is_empty() && !self.body.gaps.iter().any(|gap| gap.kind == "limit") {
            self.report(&unread);
        }
    }

    fn states(&self) -> Vec<State> {
        let (body, ledger) = (&self.body, &self.ledger);
        let mut states = vec![State::Code; body.tokens.len()];
        let ranges = [
            (&ledger.searched, State::Searched),
            (&ledger.consumed, State::Consumed),
            (&ledger.items, State::Accounted),
            (&ledger.understood, State::Accounted),
        ];
        for (ranges, state) in ranges {
            ranges.iter().for_each(|range| states.get_mut(range.clone()).unwrap_or_default().fill(state));
        }
        let facts = body.sites.iter().map(|it| it.at).chain(body.references.iter().map(|it| it.at));
        // cfdb:allow(no-random-order) each position is only marked
        let locals = body.locals.keys().chain(&ledger.bindings).copied();
        for at in facts.chain(body.unbound.iter().map(|it| it.at)).chain(locals) {
            states.get_mut(at).into_iter().for_each(|state| *state = State::Accounted);
        }
        states
    }

    fn generic_names(&self) -> impl Iterator<Item = &Name> {
        let owner = self.infer.env.owner;
        let owners = std::iter::once(owner).chain(self.infer.types.generic_parent(owner));
        owners.flat_map(|id| &self.world.def(id).signature.generics).map(|param| &param.name)
    }

    /// Makes one gap for each outermost macro call or attribute that has any of these words, and else for each line.
    fn report(&mut self, unread: &FxHashSet<usize>) {
        let (tokens, env) = (&self.body.tokens, self.infer.env);
        let mut groups = BTreeMap::<(usize, usize), Vec<String>>::new();
        // Each is the position of its name and that of its closing delimiter.
        let mut around: Vec<(usize, usize)> = Vec::new();
        let mut firsts = FxHashMap::default();
        for (at, token) in tokens.iter().enumerate() {
            while around.pop_if(|(_, close)| *close < at).is_some() {}
            if token.is_open() && at > 0 {
                let close = (tokens.after(at) - 1).min(tokens.len() - 1);
                match tokens.word(at - 1) {
                    "#" => around.push((close.min(at + 1), close)),
                    "!" if at > 1 && tokens[at - 2].is_ident() && !tokens[at - 2].is_keyword() => {
                        around.push((at - 2, close))
                    }
                    _ => {}
                }
            } else if unread.contains(&at) {
                let covers = |&&(name, close): &&(usize, usize)| {
                    let (first, last) = (tokens[name].place, tokens[close].place);
                    let is_beside = |it: Place| !it.is_foreign && it.file == token.place.file;
                    is_beside(first)
                        && is_beside(last)
                        && (first.line..=last.line).contains(&token.place.line)
                };
                let first = *firsts.entry((token.place.file, token.place.line)).or_insert(at);
                let group = around.iter().find(covers).copied().unwrap_or((first, first));
                groups.entry(group).or_default().push(token.text.to_string());
            }
        }
        for ((name, close), names) in groups {
            let (place, text) = (tokens[name].place, &tokens[name].text);
            let message = match tokens.word(name + 1) {
                _ if name == close => "some words on this line are not understood".to_owned(),
                "!" => format!("some of the input of `{text}!` is not understood"),
                _ => "some of this attribute's input is not understood".to_owned(),
            };
            let region = Region { line: place.line, end_line: tokens[close].place.line, names };
            let gap = Gap::new("unexpanded_macro", message, place, self.world.def(env.owner).cfg.is_test);
            self.body.gaps.push(Gap { region, is_remainder: true, ..gap });
        }
    }
}

/// A named argument of a macro, or the name of a parameter in a function pointer's type.
fn is_key(tokens: &[Token], at: usize) -> bool {
    let is_marked = match tokens.word(at + 1) {
        "=" => !tokens[at + 1].is_joint() || !matches!(tokens.word(at + 2), "=" | ">"),
        ":" => !tokens.is_path_separator(at + 1),
        _ => false,
    };
    is_marked
        && at > 0
        && matches!(tokens.word(at - 1), "(" | "[" | "{" | "," | "]")
        && !tokens[at].text.starts_with(char::is_uppercase)
}

/// A word that is a keyword only where it stands.
fn is_syntax(tokens: &[Token], at: usize) -> bool {
    match (at.checked_sub(1).map_or("", |before| tokens.word(before)), tokens.word(at)) {
        ("&", "raw") => matches!(tokens.word(at + 1), "const" | "mut"),
        ("?", "Sized") => true,
        (_, "macro_rules") => tokens.word(at + 1) == "!",
        _ => false,
    }
}
