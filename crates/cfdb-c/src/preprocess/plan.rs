//! Chooses few configurations that together have every branch of a file, and every definition of the macros in it.

use std::rc::Rc;

use cfdb_extract::driver::FileId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::conditions::Test;
use super::configuration::Configuration;
use super::directives::{Branch, ROOT};
use super::expander::Definition;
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

/// A name that other configurations may expand differently.
pub(super) struct Encounter<'a> {
    pub spot: Spot,
    pub name: &'a str,
    pub meanings: Rc<Meanings<'a>>,
    pub current: Option<Definition<'a>>,
    /// The macros through which it was reached.
    pub outer: Vec<Definition<'a>>,
}

struct Goal<'a> {
    spot: Spot,
    aim: Aim<'a>,
    with: Vec<Definition<'a>>,
    without: Option<Definition<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Aim<'a> {
    Branch(Spot),
    /// A macro with a definition of this likeness.
    With(Spot, &'a str, u64),
    Without(Spot, &'a str, Option<FileId>, u32),
}

impl<'a> Plan<'a> {
    /// Notes that a configuration has come to a branch. The first time in a file, its other branches become goals.
    pub fn visit(&mut self, view: &View<'a>, outer: Option<Spot>, file: FileId, branch: u32) -> Spot {
        let spot = self.spot(outer, file, branch);
        if self.visited.insert(spot) && branch == ROOT {
            let source = view.project.file(file);
            let pasting = source.includes.iter().filter(|include| include.is_pasted);
            let pasting =
                FxHashSet::from_iter(pasting.map(|it| source.directives.all[it.directive as usize].branch));
            for (index, it) in (0..).zip(&source.directives.branches).filter(|(_, it)| !it.is_dead) {
                let spot = self.spot(outer, file, index);
                let goal = Goal { spot, aim: Aim::Branch(spot), with: Vec::new(), without: None };
                if it.has_code || pasting.contains(&index) {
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
        let is_taken = |it: &Definition<'a>| it.file.is_some_and(|file| taken.contains(&(file, it.branch)));
        let innermost = |it: Definition<'a>| view.branches_around(it).next().map(|(.., branch)| branch);
        for Encounter { spot, name, meanings, current, outer } in encounters {
            let aim_at = |it: &Definition<'a>| Some(Aim::With(spot, name, it.of.likeness?));
            self.reached.extend(current.as_ref().and_then(aim_at));
            let is_fixed = current.is_some_and(|it| innermost(it).is_none());
            // `#ifndef NAME` gives a default, which a sure definition always replaces.
            let is_replaced =
                |branch: &Branch| is_fixed && branch.test.as_ref().and_then(Test::absent_macro) == Some(name);
            let is_possible =
                |it: &Definition<'a>| innermost(*it).is_none_or(|it| !it.has_error && !is_replaced(it));
            for other in meanings.definitions.iter().filter(|it| !is_taken(it) && is_possible(it)) {
                if let Some(aim) = aim_at(other).filter(|aim| self.sought.insert(*aim)) {
                    self.pending.push(Goal {
                        spot,
                        aim,
                        with: [&outer[..], &[*other]].concat(),
                        without: None,
                    });
                }
            }
            // A conditional definition may hide a function, or an earlier definition.
            if let Some(current) = current.filter(|it| !is_fixed && is_taken(it)) {
                let is_hidden = |it: &Definition<'a>| is_taken(it) && !std::ptr::eq(it.of, current.of);
                let aim = Aim::Without(spot, name, current.file, current.directive);
                if (meanings.is_function || meanings.definitions.iter().any(is_hidden))
                    && self.sought.insert(aim)
                {
                    self.pending.push(Goal { spot, aim, with: outer, without: Some(current) });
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
                Aim::With(_, name, _) | Aim::Without(_, name, ..) => Some(name),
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
            let without = goal.without.and_then(|definition| view.branches_around(definition).next());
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
        && view.branches_around(definition).take(MAX_BRANCH_DEPTH as usize).all(|(file, index, branch)| {
            (file != view.own || configuration.force(file, index, branch))
                && configuration.demand_branch(view.directives(file), branch)
        })
}
