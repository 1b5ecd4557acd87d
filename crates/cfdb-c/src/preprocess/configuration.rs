//! One imagined build: the branches that it takes, and its answers to what conditions ask.

use std::ops::RangeInclusive;

use cfdb_extract::driver::FileId;
use rustc_hash::FxHashMap;

use super::conditions::{Question, Test};
use super::directives::{Branch, Directives};
use super::macros::Definition;
use crate::project::Dialect;

const IS_CPP: &str = "defined(__cplusplus)";
/// So many of the `#elif`s before a branch are made false. The branch is taken whatever the others say.
const MAX_EARLIER: usize = 32;

/// What it leaves open is decided as by a compiler. Each demand says whether it fits those before it.
#[derive(Default)]
pub(super) struct Configuration<'a> {
    settled: FxHashMap<Matter<'a>, usize>,
    /// The matters in the order in which they were settled.
    trail: Vec<Matter<'a>>,
    /// The values that macros may have. A later entry for a name narrows an earlier one.
    bounds: Vec<(&'a str, RangeInclusive<i128>)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Matter<'a> {
    /// Which branch a group of a file takes.
    Group(FileId, u32),
    Question(&'a str),
    /// Which of its definitions a macro has.
    Macro(&'a str),
}

impl<'a> Configuration<'a> {
    pub fn is_default(&self) -> bool {
        self.trail.is_empty()
    }

    pub fn branch_of(&self, file: FileId, group: u32) -> Option<u32> {
        self.settled.get(&Matter::Group(file, group)).map(|&branch| branch as u32)
    }

    pub fn answer(&self, question: &'a str) -> Option<bool> {
        self.settled.get(&Matter::Question(question)).map(|&answer| answer == 1)
    }

    pub fn bounds(&self, name: &str) -> RangeInclusive<i128> {
        let last = self.bounds.iter().rfind(|(own, _)| *own == name);
        last.map_or(i128::MIN..=i128::MAX, |(_, bounds)| bounds.clone())
    }

    pub fn pick(&self, name: &'a str, among: &[Definition<'a>]) -> Option<Definition<'a>> {
        among.get(*self.settled.get(&Matter::Macro(name))?).copied()
    }

    /// A file of C is read as C++ where it asks for that.
    pub fn dialect(&self, own: Dialect) -> Dialect {
        if self.answer(IS_CPP) == Some(true) { Dialect::Cpp } else { own }
    }

    /// Keeps what `demands` settles only if all of it fits.
    pub fn attempt(&mut self, demands: impl FnOnce(&mut Self) -> bool) -> bool {
        let (start, bounds, fits) = (self.trail.len(), self.bounds.len(), demands(self));
        if !fits {
            self.bounds.truncate(bounds);
            self.trail.drain(start..).for_each(|matter| _ = self.settled.remove(&matter));
        }
        fits
    }

    pub fn demand_dialect(&mut self, dialect: Dialect) -> bool {
        self.settle(Matter::Question(IS_CPP), usize::from(dialect == Dialect::Cpp))
    }

    pub fn demand_pick(&mut self, name: &'a str, index: usize) -> bool {
        self.settle(Matter::Macro(name), index)
    }

    /// The branch is taken, whatever its condition says.
    pub fn force(&mut self, file: FileId, index: u32, branch: &Branch) -> bool {
        self.settle(Matter::Group(file, branch.group), index as usize)
    }

    /// The conditions lead to the branch, so that other groups which ask the same agree with it.
    pub fn demand_branch(&mut self, directives: &'a Directives, branch: &'a Branch) -> bool {
        let mut earlier = directives.earlier(branch).take(MAX_EARLIER).filter_map(|it| it.test.as_ref());
        branch.test.as_ref().is_none_or(|test| self.demand(test, true))
            && earlier.all(|it| self.demand(it, false))
    }

    pub fn demand_other_branch(&mut self, directives: &'a Directives, branch: &'a Branch) -> bool {
        match &branch.test {
            Some(test) => self.demand(test, false),
            None => directives
                .earlier(branch)
                .take(MAX_EARLIER)
                .any(|it| self.attempt(|own| own.demand_branch(directives, it))),
        }
    }

    fn demand(&mut self, test: &'a Test, value: bool) -> bool {
        match (test, value) {
            (Test::Constant(constant), _) => *constant == value,
            (Test::Not(inner), _) => self.demand(inner, !value),
            (Test::All(parts), true) | (Test::Any(parts), false) => {
                parts.iter().all(|it| self.demand(it, value))
            }
            (Test::All(parts) | Test::Any(parts), _) => {
                parts.iter().any(|it| self.attempt(|own| own.demand(it, value)))
            }
            (Test::Ask(text, question), _) => {
                self.settle(Matter::Question(text), value.into())
                    && match (question, value) {
                        (Question::AtLeast(name, _), true) if name.text == "__cplusplus" => {
                            self.demand_dialect(Dialect::Cpp)
                        }
                        (Question::AtLeast(name, least), true) => self.bound(&name.text, *least..=i128::MAX),
                        (Question::AtLeast(name, least), false) => {
                            self.bound(&name.text, i128::MIN..=least - 1)
                        }
                        (Question::Equal(name, number), true) => self.bound(&name.text, *number..=*number),
                        (Question::Equal(name, number), false) => {
                            self.bounds(&name.text) != (*number..=*number)
                        }
                        _ => true,
                    }
            }
        }
    }

    fn bound(&mut self, name: &'a str, wanted: RangeInclusive<i128>) -> bool {
        let known = self.bounds(name);
        let both = *known.start().max(wanted.start())..=*known.end().min(wanted.end());
        let fits = !both.is_empty();
        if fits && both != known {
            self.bounds.push((name, both));
        }
        fits
    }

    fn settle(&mut self, matter: Matter<'a>, value: usize) -> bool {
        let settle = || {
            self.trail.push(matter);
            value
        };
        *self.settled.entry(matter).or_insert_with(settle) == value
    }
}
