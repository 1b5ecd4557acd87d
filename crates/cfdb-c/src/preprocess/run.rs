//! Reads a file in one configuration: carries out its directives and those of its includes, and gives its code.

use std::hash::BuildHasher;
use std::rc::Rc;

use cfdb_extract::driver::FileId;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::conditions::Test;
use super::configuration::Configuration;
use super::directives::{Directives, Kind, ROOT};
use super::environment::Environment;
use super::expander::{Host, Open};
use super::macros::{Definition, Macro};
use super::plan::{Encounter, Plan, Spot, Subject};
use super::prelude;
use super::records::{Code, Loss, Records};
use super::token::Token;
use super::view::{Meanings, View};
use super::words::is_upper_case;

/// How often a file may include itself, directly or through others.
pub(super) const MAX_REENTRIES: usize = 2;
/// How often the directives of a header without a guard are carried out.
const MAX_READINGS: usize = 8;
/// How many tokens and directives may be pasted into one file.
pub(super) const MAX_PASTED: usize = 2_000_000;

pub(super) struct Run<'a, 'r> {
    view: &'r View<'a>,
    configuration: &'r Configuration<'a>,
    plan: &'r mut Plan<'a>,
    records: &'r mut Records<'a>,
    sketches: FxHashMap<&'a str, Definition<'a>>,
    environment: Environment<'a>,
    frames: Vec<Frame<'a>>,
    readings: FxHashMap<FileId, usize>,
    taken: FxHashSet<(FileId, u32)>,
    /// Where the last token came from: its spot, and the index of the file's own next directive.
    spot: Spot,
    position: u32,
    /// The name of the file's own latest `#include`.
    include: (u32, u32),
    pasted: usize,
    /// The encounters so far, each with the identity of the definition that the name had.
    met: FxHashSet<(Subject<'a>, Option<*const Macro>)>,
    encounters: Vec<Encounter<'a>>,
}

/// A file that is being read.
struct Frame<'a> {
    file: FileId,
    directives: &'a Directives,
    /// The index of its next directive.
    next: u32,
    /// None if only its directives count.
    code: Option<Rc<Code<'a>>>,
    /// The tokens that are left before the next directive.
    tokens: std::ops::Range<usize>,
    outer: Option<Spot>,
    spot: Spot,
}

impl<'a, 'r> Run<'a, 'r> {
    pub fn new(
        view: &'r View<'a>,
        configuration: &'r Configuration<'a>,
        plan: &'r mut Plan<'a>,
        records: &'r mut Records<'a>,
    ) -> Self {
        let mut environment = Environment::new(configuration.dialect(view.file().dialect), records.arena);
        let flags = view.project.flags(view.own);
        flags.macros.live().for_each(|(index, it)| environment.apply(&it.kind, index, None));
        let (frames, readings, taken, met, encounters) = Default::default();
        let (sketches, spot, position, include, pasted) = (view.sketches(), 0, 0, (0, 0), 0);
        #[rustfmt::skip]
        let mut run = Self {
            view, configuration, plan, records, sketches, environment, frames, readings, taken, spot, position, include,
            pasted, met, encounters,
        };
        run.enter(view.own, true);
        flags.forced.iter().rev().for_each(|&file| run.follow(file, false));
        run
    }

    /// Tells the plan what other configurations are worth trying.
    pub fn finish(self) {
        self.plan.learn(self.view, self.encounters, &self.taken);
    }

    fn enter(&mut self, file: FileId, has_code: bool) {
        let (outer, directives) = (self.frames.last().map(|frame| frame.spot), self.view.directives(file));
        let code = has_code.then(|| self.records.code(self.view, file, outer.is_some()));
        self.pasted += code
            .iter()
            .filter(|_| outer.is_some())
            .map(|it| 1 + it.tokens.len() + directives.all.len())
            .sum::<usize>();
        *self.readings.entry(file).or_default() += 1;
        self.frames.push(Frame { file, directives, next: 0, code, tokens: 0..0, outer, spot: 0 });
        self.go_to(0, Some(ROOT));
    }

    /// Goes on with the code before a directive, which may lie in another branch than the last.
    fn go_to(&mut self, directive: u32, branch: Option<u32>) {
        let Some(frame) = self.frames.last_mut() else { return };
        frame.next = directive;
        self.taken.extend(branch.map(|branch| (frame.file, branch)));
        if let Some(code) = &frame.code {
            frame.tokens = code.before(directive);
            if let Some(branch) = branch {
                frame.spot = self.plan.visit(self.view, frame.outer, frame.file, branch);
            }
        }
    }

    fn carry_out_directive(&mut self) {
        let Some(&Frame { file, directives, next: index, .. }) = self.frames.last() else { return };
        let Some(directive) = directives.all.get(index as usize) else {
            self.frames.pop();
            return;
        };
        let after = |group: u32| directives.groups[group as usize].end + 1;
        match directive.kind {
            Kind::If(group) if let Some(branch) = self.choose(file, group) => {
                let absent = directives.branch(branch).test.as_ref().and_then(Test::absent_macro);
                if let Some(name) = absent.filter(|_| self.frames.len() == 1) {
                    self.environment.suppose_absent(name, (file, branch));
                }
                self.go_to(directives.branch(branch).directives.start, Some(branch));
            }
            Kind::If(group) | Kind::Else(group) => self.go_to(after(group), Some(directive.branch)),
            Kind::EndIf => self.go_to(index + 1, Some(directive.branch)),
            Kind::Include(_) => {
                self.go_to(index + 1, None);
                let includes = &self.view.project.file(file).includes;
                let own = includes[includes.partition_point(|it| it.directive < index)..].iter();
                let mut own = own.take_while(|it| it.directive == index);
                let Some((included, include)) = own.find_map(|it| Some((it.file?, it))) else { return };
                if self.frames.len() == 1 {
                    self.include = (include.offset, directive.span.end);
                }
                self.follow(
                    included,
                    include.is_pasted && self.frames.last().is_some_and(|it| it.code.is_some()),
                );
            }
            _ => {
                self.environment.apply(&directive.kind, index, Some((file, directive.branch)));
                self.go_to(index + 1, None);
            }
        }
    }

    fn follow(&mut self, file: FileId, is_pasted: bool) {
        let (readings, directives) =
            (self.readings.get(&file).copied().unwrap_or(0), self.view.directives(file));
        if readings > 0 && (directives.is_once || directives.is_guarded() && self.times_open(file) > 0) {
            return;
        }
        let loss = if readings > MAX_REENTRIES && self.times_open(file) > MAX_REENTRIES {
            // What a guard that was not recognised would stop, an assumed answer may let through.
            (is_pasted || self.configuration.is_default()).then_some(Loss::Cycle)
        } else if is_pasted && self.pasted > MAX_PASTED {
            Some(Loss::TooMuchPasted)
        } else {
            if is_pasted || readings < MAX_READINGS {
                self.enter(file, is_pasted);
            }
            None
        };
        if let Some(loss) = loss {
            self.records.lose_include(self.view, loss, self.include, file, is_pasted);
        }
    }

    /// How many readings of a file have begun and not ended.
    fn times_open(&self, file: FileId) -> usize {
        self.frames.iter().filter(|frame| frame.file == file).count()
    }

    fn choose(&mut self, file: FileId, group: u32) -> Option<u32> {
        let source = self.view.project.file(file);
        let branches = source.directives.groups[group as usize].branches.iter();
        let mut live = branches.map(|&at| (at, source.directives.branch(at))).filter(|(_, it)| !it.is_dead);
        let (first, branch) = live.clone().next()?;
        if let Some(guard) = branch.test.as_ref().and_then(Test::absent_macro).filter(|_| branch.is_guard) {
            // A file that is pasted nowhere else must not be lost to a guard that another file shares.
            let is_first_reading = self.readings.get(&file) == Some(&1) && self.frames.last()?.code.is_some();
            return (is_first_reading || !self.environment.is_defined(guard)).then_some(first);
        }
        self.configuration.branch_of(file, group).or_else(|| {
            let mut holds = |test| self.environment.holds(test, self.configuration, source);
            let found = live.clone().find(|(_, it)| it.test.as_ref().is_none_or(&mut holds))?;
            // A real build gives some flag that avoids the `#error`.
            if found.1.has_error { live.find(|(_, it)| !it.has_error) } else { Some(found) }.map(|(at, _)| at)
        })
    }

    /// The definition to take for a name that nothing has defined so far.
    ///
    /// A header may rely on its includer for a macro. An upper-case name that some configuration defines is
    /// seldom anything else in the others.
    fn fall_back(&self, name: &str, meanings: &Meanings<'a>) -> Option<Definition<'a>> {
        let is_usual = |it: &Definition<'a>| {
            it.of.params.is_some()
                || meanings.definitions.len() > 1
                || self.view.branches_around(it.source()).next().is_none()
        };
        let is_fit = |it: &&Definition<'a>| match it.file {
            Some(file) if file == self.view.own && it.directive >= self.position => false,
            Some(file) if !self.view.is_included(file) && self.view.file().is_header && is_usual(it) => true,
            _ => {
                name.len() > 3
                    && is_upper_case(name)
                    && it.of.undone_at.is_none_or(|_| it.file != Some(self.view.own))
            }
        };
        meanings.definitions.iter().find(is_fit).filter(|_| !meanings.is_function).copied()
    }
}

impl<'a> Host<'a> for Run<'a, '_> {
    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let (position, is_own) = (self.frames.first()?.next, self.frames.len() == 1);
            let frame = self.frames.last_mut()?;
            if let Some((at, code)) = frame.tokens.next().zip(frame.code.as_ref()) {
                (self.spot, self.position) = (frame.spot, position);
                let (token, (offset, end)) = (code.tokens[at], self.include);
                return Some(if is_own { token } else { Token { offset, end, is_made: true, ..token } });
            }
            self.carry_out_directive();
        }
    }

    fn find(&mut self, name: &'a str, open: &[Open<'a>]) -> Option<Definition<'a>> {
        if !self.view.may_be_macro(name) {
            return None;
        }
        let entry = self.environment.get(name);
        // What the file itself has said holds for the rest of the branch that says it.
        let is_settled = entry.and_then(|it| it.source).is_some_and(|(file, branch)| {
            file == self.view.own && self.position <= self.view.directives(file).branch(branch).directives.end
        });
        if let Some(sketch) = self.sketches.get(name).filter(|_| !is_settled) {
            return Some(*sketch);
        }
        let meanings = self.view.meanings(name);
        let is_untaken =
            |it: &Definition<'a>| it.source().is_some_and(|source| !self.taken.contains(&source));
        let picked =
            self.configuration.pick(name, &meanings.definitions).filter(|it| !is_settled && is_untaken(it));
        let current =
            picked.or_else(|| entry.map_or_else(|| self.fall_back(name, &meanings), |it| it.definition));
        let has_others =
            meanings.definitions.len() > usize::from(current.is_some_and(|it| it.file.is_some()));
        if has_others || meanings.is_function || picked.is_some() {
            let is_one_of_several =
                |it: &Definition<'a>| self.view.meanings(&it.of.name).definitions.len() > 1;
            let outer = Vec::from_iter(open.iter().map(|it| it.definition).filter(is_one_of_several));
            let route =
                outer.iter().fold(0, |hash, it| FxBuildHasher.hash_one((hash, it.file, it.directive)));
            let subject = Subject { spot: self.spot, name, route };
            if self.met.insert((subject, current.map(|it| &raw const *it.of))) {
                let source = entry.and_then(|it| it.source).filter(|_| picked.is_none());
                self.encounters.push(Encounter { subject, meanings, current, source, outer });
            }
        }
        current.or_else(|| prelude::for_code(name))
    }

    fn note_use(&mut self, name: &Token<'a>, definition: Definition<'a>, arguments: &[Vec<Token<'a>>]) {
        self.records.note_use(name, definition, arguments);
    }

    fn number_of(&mut self, place: &Token<'a>) -> usize {
        self.records.number_of(place)
    }
}
