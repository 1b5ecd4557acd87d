//! A test of a string against a constant, and the strings that could pass it.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use regex::Regex;
use regex_syntax::hir::literal::Extractor;

use super::Known;
use super::automaton::Automaton;
use crate::vet::FilterOp;

#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TextTest {
    pub op: FilterOp,
    pub value: String,
    /// Bytes of the query's text.
    pub span: Range<usize>,
    compiled: Arc<Compiled>,
}

/// Each is `None` for the few patterns that only the engine can read.
#[derive(Debug, Default)]
struct Compiled {
    regex: OnceLock<Option<Regex>>,
    automaton: OnceLock<Option<Mutex<Automaton>>>,
}

impl TextTest {
    pub fn new(op: FilterOp, value: &str, span: Range<usize>) -> Self {
        Self { op, value: value.to_owned(), span, compiled: Arc::default() }
    }

    /// `None` for a regex that only the engine can read.
    pub fn passes(&self, text: &str) -> Option<bool> {
        Some(match self.op {
            FilterOp::Equals => text == self.value,
            FilterOp::StartsWith => text.starts_with(&self.value),
            FilterOp::EndsWith => text.ends_with(&self.value),
            FilterOp::Contains => text.contains(&self.value),
            FilterOp::Regex => {
                let compile = || Regex::new(&format!("^(?:{})$", self.value)).ok();
                self.compiled.regex.get_or_init(compile).as_ref()?.is_match(text)
            }
        })
    }

    /// The texts that every passing string starts with one of, each with whether nothing may follow it.
    pub fn beginnings(&self) -> Vec<(String, bool)> {
        let literals = match self.op {
            FilterOp::Equals => return vec![(self.value.clone(), true)],
            FilterOp::StartsWith => return vec![(self.value.clone(), false)],
            FilterOp::EndsWith | FilterOp::Contains => None,
            FilterOp::Regex => {
                regex_syntax::parse(&self.value).ok().map(|hir| Extractor::new().extract(&hir))
            }
        };
        let Some(literals) = literals.as_ref().and_then(|all| all.literals()) else {
            return vec![(String::new(), false)];
        };
        literals
            .iter()
            .map(|it| (String::from_utf8_lossy(it.as_bytes()).into_owned(), it.is_exact()))
            .collect()
    }

    /// What could stand before the last segment of a passing path that starts with `prefix`. If any such
    /// path ends in a given name, one of these followed by that name passes.
    pub fn qualifiers(&self, prefix: &str) -> Vec<String> {
        let starts = self.ask(|automaton| automaton.name_starts(prefix));
        starts.map_or_else(|| vec![prefix.to_owned()], |all| all.into_iter().map(|start| start.1).collect())
    }

    /// A string that passes, if one is easily found.
    pub fn example(&self) -> Option<String> {
        match self.op {
            FilterOp::Regex => self.ask(Automaton::shortest_match),
            _ => Some(self.value.clone()),
        }
    }

    pub(super) fn truth(&self, known: Known<'_>) -> Option<bool> {
        let could_pass = match known {
            Known::Nothing | Known::Flag(_) => true,
            Known::Text(text) => return self.passes(text),
            Known::List(list) => return Some(list.iter().any(|text| self.passes(text) != Some(false))),
            Known::OneOf(texts) if self.op == FilterOp::Equals => texts.binary_search(&self.value).is_ok(),
            Known::OneOf(texts) => texts.iter().any(|text| self.passes(text) != Some(false)),
            Known::Prefix(prefix) if self.op == FilterOp::StartsWith && prefix.starts_with(&self.value) => {
                return Some(true);
            }
            Known::Prefix(prefix) => self.could_follow(prefix),
            Known::Path(prefix, names) => self.could_follow(prefix) && self.could_end(prefix, names),
            Known::Words(words) => self.could_consist_of(words),
        };
        (!could_pass).then_some(false)
    }

    fn could_consist_of(&self, words: &[String]) -> bool {
        let is_inside = matches!(self.op, FilterOp::EndsWith | FilterOp::Contains);
        let fragments = if is_inside { vec![(self.value.clone(), false)] } else { self.beginnings() };
        fragments.iter().any(|(text, is_whole)| {
            let parts = text.split(|c: char| !c.is_alphanumeric() && c != '_');
            parts.filter(|part| part.starts_with(|c: char| !c.is_numeric())).all(|part| {
                words.iter().any(|word| if *is_whole { word == part } else { word.contains(part) })
            })
        })
    }

    fn could_follow(&self, prefix: &str) -> bool {
        match self.op {
            FilterOp::Equals => self.value.starts_with(prefix),
            FilterOp::StartsWith => self.value.starts_with(prefix) || prefix.starts_with(&self.value),
            FilterOp::EndsWith | FilterOp::Contains => true,
            FilterOp::Regex => self.ask(|automaton| automaton.could_follow(prefix)) != Some(false),
        }
    }

    fn could_end(&self, prefix: &str, names: &[String]) -> bool {
        if self.op == FilterOp::Equals {
            let name = self.value.rsplit([':', '.']).next().unwrap_or_default();
            return names.binary_search_by(|known| known.as_str().cmp(name)).is_ok();
        }
        self.ask(|automaton| automaton.could_end(prefix, names)) != Some(false)
    }

    fn ask<T>(&self, question: impl FnOnce(&mut Automaton) -> Option<T>) -> Option<T> {
        let build = || {
            let literal = regex::escape(&self.value);
            let pattern = match self.op {
                FilterOp::Equals => literal,
                FilterOp::StartsWith => format!("{literal}.*"),
                FilterOp::EndsWith => format!(".*{literal}"),
                FilterOp::Contains => format!(".*{literal}.*"),
                FilterOp::Regex => self.value.clone(),
            };
            Automaton::new(&pattern).map(Mutex::new)
        };
        question(&mut *self.compiled.automaton.get_or_init(build).as_ref()?.lock().ok()?)
    }
}
