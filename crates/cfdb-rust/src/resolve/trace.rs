//! Records what is looked up in the units that can change.
//!
//! An answer that is remembered keeps a [`Memo`] of the look-ups behind it, which count again for whoever
//! is given that answer.

use super::Resolver;
use crate::model::lookups::{Lookup, Question};
use crate::model::{DefId, UnitId};

#[derive(Default)]
pub(super) struct Trace {
    /// Those of the questions that are still open, innermost last.
    steps: Vec<Step>,
    memos: Vec<Recorded>,
    /// How often the trace has been taken.
    round: u32,
}

/// The look-ups behind one answer. The default has none.
#[derive(Clone, Copy, Default)]
pub(crate) struct Memo(Option<u32>);

/// Where in the trace a question began.
pub(crate) struct Mark {
    steps: usize,
    used_imports: usize,
}

#[derive(Default)]
pub(crate) struct Traced {
    pub lookups: Vec<Lookup>,
    /// The imports that paths have gone through, sorted.
    pub used_imports: Vec<DefId>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Lookup(Lookup),
    Import(DefId),
    Memo(u32),
}

#[derive(Default)]
struct Recorded {
    steps: Box<[Step]>,
    /// The last round that took them.
    round: u32,
}

impl Resolver<'_> {
    pub fn note(&mut self, unit: UnitId, question: Question<'_>) {
        if self.building.is_none_or(|(building, _)| building != unit) {
            self.trace.steps.extend(self.world.lookup(unit, question).map(Step::Lookup));
        }
    }

    /// Notes a question about a scope, which `question` makes from its key.
    pub(super) fn note_in<'q>(&mut self, scope: DefId, question: impl FnOnce(u64) -> Question<'q>) {
        if let Some(&key) = self.unit(scope.unit).keys.get(scope.index as usize) {
            self.note(scope.unit, question(key));
        }
    }

    /// Takes over what another resolver has looked up.
    pub fn note_all(&mut self, lookups: &[Lookup]) {
        self.trace.steps.extend(lookups.iter().copied().map(Step::Lookup));
    }

    pub fn replay(&mut self, memo: Memo) {
        self.trace.steps.extend(memo.0.map(Step::Memo));
    }

    pub fn mark(&self) -> Mark {
        Mark { steps: self.trace.steps.len(), used_imports: self.used_imports.len() }
    }

    /// The memo of all since the mark.
    pub fn close(&mut self, mark: Mark) -> Memo {
        let is_empty = (self.trace.steps.len(), self.used_imports.len()) == (mark.steps, mark.used_imports);
        let memo = if is_empty { Memo(None) } else { self.reserve() };
        self.close_into(memo, mark);
        memo
    }

    /// A memo for an answer that may be asked for again before it is complete.
    pub fn reserve(&mut self) -> Memo {
        self.trace.memos.push(Recorded::default());
        Memo(Some(self.trace.memos.len() as u32 - 1))
    }

    pub fn close_into(&mut self, memo: Memo, mark: Mark) {
        let Some(at) = memo.0 else { return };
        let mut steps = self.since(mark);
        steps.sort();
        steps.dedup();
        self.trace.memos[at as usize].steps = steps.into();
        self.replay(memo);
    }

    /// Drops all since the mark, for work that one question stands for.
    pub fn discard(&mut self, mark: Mark) {
        self.since(mark);
    }

    /// All since the mark, which then is no longer in the trace.
    pub fn take_since(&mut self, mark: Mark) -> Traced {
        let (mut pending, mut traced) = (self.since(mark), Traced::default());
        self.trace.round += 1;
        while let Some(step) = pending.pop() {
            match step {
                Step::Lookup(lookup) => traced.lookups.push(lookup),
                Step::Import(import) => traced.used_imports.push(import),
                Step::Memo(at) => {
                    let memo = &mut self.trace.memos[at as usize];
                    if std::mem::replace(&mut memo.round, self.trace.round) != self.trace.round {
                        pending.extend(&memo.steps);
                    }
                }
            }
        }
        traced.used_imports.sort();
        traced.used_imports.dedup();
        traced
    }

    /// The whole trace, which then starts again.
    pub fn take(&mut self) -> Traced {
        self.take_since(Mark { steps: 0, used_imports: 0 })
    }

    fn since(&mut self, mark: Mark) -> Vec<Step> {
        let imports = self.used_imports.drain(mark.used_imports..).map(Step::Import);
        self.trace.steps.drain(mark.steps..).chain(imports).collect()
    }
}
