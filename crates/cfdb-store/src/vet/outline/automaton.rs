//! A regex as an automaton, which can tell what may follow the start of a string.

use std::collections::BTreeSet;

use regex_automata::Anchored;
use regex_automata::hybrid::LazyStateID as State;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::util::{start, syntax};

/// The characters with which a name is filled in, the plainest first.
const FILLERS: &[u8] = b"_.:/abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-$@<> ,&";

/// A state, and a shortest text that leads to it.
type Step = (State, String);

/// Each method gives `None` once the automaton has grown too large.
#[derive(Debug)]
pub(super) struct Automaton {
    dfa: DFA,
    cache: Cache,
}

impl Automaton {
    /// For the strings that the pattern matches whole.
    pub fn new(pattern: &str) -> Option<Self> {
        // Clearing the cache would give the states new numbers.
        let config = DFA::config().minimum_cache_clear_count(Some(0));
        // The engine's classes and word boundaries are ASCII too.
        let bytes = syntax::Config::new().unicode(false).utf8(false);
        let dfa = DFA::builder().configure(config).syntax(bytes).build(&format!("(?:{pattern})$")).ok()?;
        Some(Self { cache: dfa.create_cache(), dfa })
    }

    pub fn could_follow(&mut self, prefix: &str) -> Option<bool> {
        Some(!self.after(prefix)?.is_dead())
    }

    /// Whether it matches some string that starts with `prefix`, and whose last segment is one of the names.
    pub fn could_end(&mut self, prefix: &str, names: &[String]) -> Option<bool> {
        for (state, _) in self.name_starts(prefix)? {
            for name in names {
                let end = self.run(state, name)?;
                if self.dfa.next_eoi_state(&mut self.cache, end).ok()?.is_match() {
                    return Some(true);
                }
            }
        }
        Some(false)
    }

    /// The live states in which a last segment can begin.
    pub fn name_starts(&mut self, prefix: &str) -> Option<Vec<Step>> {
        Some(self.explore(prefix)?.1)
    }

    /// All the live states that can follow a prefix, and those of them that follow a separator.
    fn explore(&mut self, prefix: &str) -> Option<(Vec<Step>, Vec<Step>)> {
        let first = self.after(prefix)?;
        let mut reached = Vec::from_iter((!first.is_dead()).then(|| (first, prefix.to_owned())));
        let mut starts = reached.clone();
        let (mut seen, mut next) = (BTreeSet::from([first]), 0);
        while let Some((state, text)) = reached.get(next).cloned() {
            for &byte in FILLERS {
                let after = self.dfa.next_state(&mut self.cache, state, byte).ok()?;
                let longer = || (after, format!("{text}{}", char::from(byte)));
                if !after.is_dead() && seen.insert(after) {
                    reached.push(longer());
                }
                if !after.is_dead() && b".:".contains(&byte) && starts.iter().all(|start| start.0 != after) {
                    starts.push(longer());
                }
            }
            next += 1;
        }
        Some((reached, starts))
    }

    pub fn shortest_match(&mut self) -> Option<String> {
        let (reached, _) = self.explore("")?;
        let is_match = |(state, _): &Step| {
            self.dfa.next_eoi_state(&mut self.cache, *state).is_ok_and(|end| end.is_match())
        };
        reached.into_iter().find(is_match).map(|(_, text)| text)
    }

    fn after(&mut self, prefix: &str) -> Option<State> {
        let anchored = start::Config::new().anchored(Anchored::Yes);
        let first = self.dfa.start_state(&mut self.cache, &anchored).ok()?;
        self.run(first, prefix)
    }

    fn run(&mut self, from: State, text: &str) -> Option<State> {
        text.bytes().try_fold(from, |state, byte| self.dfa.next_state(&mut self.cache, state, byte).ok())
    }
}
