//! Chooses few configurations that together have every branch of a file, and every definition of the macros in it.

use std::rc::Rc;

use cfdb_extract::driver::FileId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::conditions::Test;
use super::configuration::Configuration;
use super::directives::{Branch, Kind, ROOT};
use super::macros::Definition;
use super::view::{Meanings, View};

/// No configuration is sought for a branch inside more `#if`s than this.
pub(super) const MAX_BRANCH_DEPTH: u32 = 128;

/// A branch of the file, or one of a file that is pasted into another spot.
pub(super) type Spot = usize;

#[derive(Default)]
pub(super) struct Plan<'a> {
    /// Each has the spot that its file is pasted into.
    spots: Vec<(Option<Spot>, FileId, u32)>,
    numbers: FxHashMap<(Option<Spot>, FileId, u32), Spot>,
    visited: FxHashSet<Spot>,
    pending: Vec<Goal<'a>>,
    sought: FxHashSet<Aim<'a>>,
    reached: FxHashSet<Aim<'a>>,
    /// The goals that were given up.
    missed: Vec<Goal<'a>>,
}

/// The uses of a name in one spot, through the same definitions of other macros.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Subject<'a> {
    pub spot: Spot,
    pub name: &'a str,
    /// A hash of those definitions.
    pub route: u64,
}

/// A name that other configurations may expand differently.
pub(super) struct Encounter<'a> {
    pub subject: Subject<'a>,
    pub meanings: Rc<Meanings<'a>>,
    pub current: Option<Definition<'a>>,
    /// The file and the branch of the last `#define` or `#undef`.
    pub source: Option<(FileId, u32)>,
    /// The definitions through which it was reached, of macros that have several.
    pub outer: Vec<Definition<'a>>,
}

struct Goal<'a> {
    spot: Spot,
    aim: Aim<'a>,
    with: Vec<Definition<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Aim<'a> {
    Branch(Spot),
    /// A macro with a definition of this likeness.
    With(Subject<'a>, u64),
    /// A name without what this branch of this file says of it.
    Without(Subject<'a>, FileId, u32),
}

impl<'a> Plan<'a> {
    /// Notes that a configuration has come to a branch. The first time in a file, its other branches become goals.
    pub fn visit(&mut self, view: &View<'a>, outer: Option<Spot>, file: FileId, branch: u32) -> Spot {
        let spot = self.spot(outer, file, branch);
        if self.visited.insert(spot) && branch == ROOT {
            let source = view.project.file(file);
            let directives = &source.directives;
            let pasting = source
                .includes
                .iter()
                .filter(|it| it.is_pasted)
                .map(|it| &directives.all[it.directive as usize]);
            let uncovering = directives
                .all
                .iter()
                .filter(|it| matches!(&it.kind, Kind::Undef(name) if view.meanings(name).is_function));
            // These branches change what code is read, though they may have none.
            let telling = FxHashSet::from_iter(pasting.chain(uncovering).map(|it| it.branch));
            for (index, it) in (0..).zip(&directives.branches).filter(|(_, it)| !it.is_dead) {
                let spot = self.spot(outer, file, index);
                let goal = Goal { spot, aim: Aim::Branch(spot), with: Vec::new() };
                if it.has_code || telling.contains(&index) {
                    if it.depth > MAX_BRANCH_DEPTH { &mut self.missed } else { &mut self.pending }.push(goal);
                }
            }
        }
        spot
    }

    /// Makes goals of the other meanings of names. `taken` has the branches of all files that the configuration took.
    pub fn learn(
        &mut self,
        view: &View<'a>,
        encounters: Vec<Encounter<'a>>,
        taken: &FxHashSet<(FileId, u32)>,
    ) {
        let is_taken = |it: &Definition<'a>| it.source().is_some_and(|source| taken.contains(&source));
        let innermost = |source| view.branches_around(source).next().map(|(.., branch)| branch);
        for Encounter { subject, meanings, current, source, outer } in encounters {
            let Subject { spot, name, .. } = subject;
            let aim_at = |it: &Definition<'a>| Some(Aim::With(subject, it.of.likeness?));
            self.reached.extend(current.as_ref().and_then(aim_at));
            let is_sure = current.is_some_and(|it| innermost(it.source()).is_none());
            // `#ifndef NAME` gives a default, which a sure definition always replaces.
            let is_replaced =
                |it: &Branch| is_sure && it.test.as_ref().and_then(Test::absent_macro) == Some(name);
            let is_possible = |it: &Branch| !it.has_error && !is_replaced(it);
            let is_picked = current.is_some_and(|it| it.file.is_some() && !is_taken(&it));
            let others = meanings.definitions.iter().filter(|it| is_picked || !is_taken(it));
            for other in others.filter(|it| innermost(it.source()).is_none_or(is_possible)) {
                if let Some(aim) = aim_at(other).filter(|aim| self.sought.insert(*aim)) {
                    self.pending.push(Goal { spot, aim, with: [&outer[..], &[*other]].concat() });
                }
            }
            // A conditional `#define` or `#undef` may hide a function, or an earlier definition.
            if let Some((file, branch)) = source.filter(|_| innermost(source).is_some()) {
                let is_hidden = |it: &Definition<'a>| is_taken(it) && it.source() != source;
                let hides =
                    meanings.is_function && current.is_some() || meanings.definitions.iter().any(is_hidden);
                let aim = Aim::Without(subject, file, branch);
                if hides && self.sought.insert(aim) {
                    self.pending.push(Goal { spot, aim, with: outer });
                }
            }
        }
    }

    /// A configuration that meets as many of the open goals as fit together. None once there are none.
    pub fn next(&mut self, view: &View<'a>) -> Option<Configuration<'a>> {
        let (mut configuration, mut is_needed) = (Configuration::default(), false);
        for goal in std::mem::take(&mut self.pending) {
            if self.is_met(&goal) {
                continue;
            }
            if self.admit(view, &goal, &mut configuration) {
                is_needed = true;
            } else if self.admit(view, &goal, &mut Configuration::default()) {
                self.pending.push(goal);
            } else if goal.aim == Aim::Branch(goal.spot) {
                // Its conditions contradict each other, as they may if macros change between them.
                let is_forced = configuration.attempt(|it| self.force(view, goal.spot, it));
                is_needed |= is_forced;
                self.pending.extend((!is_forced).then_some(goal));
            }
        }
        is_needed.then_some(configuration)
    }

    /// Each goal that no configuration has met: its branches, innermost first, and its macro if it has one.
    pub fn unmet(&self) -> impl Iterator<Item = (Vec<(FileId, u32)>, Option<&'a str>)> {
        self.missed.iter().chain(&self.pending).filter(|goal| !self.is_met(goal)).map(|goal| {
            let name = match goal.aim {
                Aim::Branch(_) => None,
                Aim::With(subject, _) | Aim::Without(subject, ..) => Some(subject.name),
            };
            (self.nest(goal.spot).collect(), name)
        })
    }

    fn spot(&mut self, outer: Option<Spot>, file: FileId, branch: u32) -> Spot {
        *self.numbers.entry((outer, file, branch)).or_insert_with(|| {
            self.spots.push((outer, file, branch));
            self.spots.len() - 1
        })
    }

    fn nest(&self, spot: Spot) -> impl Iterator<Item = (FileId, u32)> {
        std::iter::successors(Some(spot), |&it| self.spots[it].0)
            .map(|it| (self.spots[it].1, self.spots[it].2))
    }

    fn is_met(&self, goal: &Goal<'a>) -> bool {
        goal.aim == Aim::Branch(goal.spot) && self.visited.contains(&goal.spot)
            || self.reached.contains(&goal.aim)
    }

    fn force(&self, view: &View<'a>, spot: Spot, configuration: &mut Configuration<'a>) -> bool {
        self.nest(spot).all(|(file, branch)| {
            view.directives(file).path(branch).all(|(index, branch)| configuration.force(file, index, branch))
        })
    }

    fn admit(&self, view: &View<'a>, goal: &Goal<'a>, configuration: &mut Configuration<'a>) -> bool {
        let dialect = view.file().dialect;
        let lead_to_spot = |it: &mut Configuration<'a>| {
            self.nest(goal.spot).all(|(file, branch)| {
                let directives = view.directives(file);
                directives.path(branch).all(|(_, branch)| it.demand_branch(directives, branch))
            })
        };
        let settle_macros = |it: &mut Configuration<'a>| {
            let without = match goal.aim {
                Aim::Without(_, file, branch) => view.branches_around(Some((file, branch))).next(),
                _ => None,
            };
            goal.with.iter().all(|&definition| demand_definition(view, definition, it))
                && without
                    .is_none_or(|(file, _, branch)| it.demand_other_branch(view.directives(file), branch))
        };
        // Only the spot may ask for another dialect than the file's.
        let mut alone = Configuration::default();
        let asks = |alone: &mut Configuration<'a>| lead_to_spot(alone) && !alone.demand_dialect(dialect);
        // Of `A || B` the first that fits is taken, so either order may succeed where the other fails.
        configuration.attempt(|it| {
            self.force(view, goal.spot, it)
                && (asks(&mut alone) || it.demand_dialect(dialect))
                && (it.attempt(|it| lead_to_spot(it) && settle_macros(it))
                    || settle_macros(it) && lead_to_spot(it))
        })
    }
}

fn demand_definition<'a>(
    view: &View<'a>,
    definition: Definition<'a>,
    configuration: &mut Configuration<'a>,
) -> bool {
    let name = &*definition.of.name;
    let index = view.meanings(name).definitions.iter().position(|it| std::ptr::eq(it.of, definition.of));
    // The file's own definitions come and go as it is read, so that none can be picked for all of it.
    index
        .filter(|_| definition.file != Some(view.own))
        .is_none_or(|index| configuration.demand_pick(name, index))
        && view.branches_around(definition.source()).take(MAX_BRANCH_DEPTH as usize).all(
            |(file, index, branch)| {
                (file != view.own || configuration.force(file, index, branch))
                    && configuration.demand_branch(view.directives(file), branch)
            },
        )
}
