//! What one pass over a file tells: its directives, the tree of its `#if`s, and hints about its code.

use std::ops::Range;

use cfdb_core::Id;
use smol_str::SmolStr;

use super::conditions::Test;
use super::macros::{Macro, Word};

/// The branch that is the whole file.
pub(super) const ROOT: u32 = 0;

pub struct Directives {
    pub(super) all: Vec<Directive>,
    /// In the order in which they start.
    pub(super) branches: Vec<Branch>,
    pub(super) groups: Vec<Group>,
    /// The names that it seems to declare as functions, and the upper-case ones of its types and variables.
    pub(super) functions: Vec<SmolStr>,
    /// A hash of the directives, without their places.
    pub(super) digest: Id,
    pub(super) is_once: bool,
    /// Code that every configuration has can only be C++.
    pub looks_like_cpp: bool,
}

pub(super) struct Directive {
    pub span: Range<u32>,
    /// The branch that it stands in. For `#if`, `#else` and `#endif`, the one around their group.
    pub branch: u32,
    pub kind: Kind,
}

pub(super) enum Kind {
    Define(Box<Macro>),
    Undef(SmolStr),
    Include(Inclusion),
    /// Each of these holds its group's index.
    If(u32),
    Else(u32),
    PushMacro(SmolStr),
    PopMacro(SmolStr),
    EndIf,
    Other,
}

pub(super) struct Inclusion {
    /// One word for a name in quotes or angle brackets, and else what macros turn into one.
    pub words: Vec<Word>,
    /// It stands inside a declaration or a namespace.
    pub is_nested: bool,
}

/// An `#if` with its `#elif`s and its `#else`.
pub(super) struct Group {
    pub branches: Vec<u32>,
    /// The index of its `#endif`, or the number of directives if it has none.
    pub end: u32,
}

#[derive(Default)]
pub(super) struct Branch {
    pub parent: u32,
    pub group: u32,
    /// Its place among its group's branches.
    pub rank: u32,
    pub depth: u32,
    /// None for `#else`.
    pub test: Option<Test>,
    pub condition: SmolStr,
    /// The indices of the directives inside it.
    pub directives: Range<u32>,
    pub span: Range<u32>,
    /// No configuration has it, as with `#if 0`.
    pub is_dead: bool,
    /// It keeps a header from being read twice.
    pub is_guard: bool,
    /// Some configurations lack it.
    pub is_conditional: bool,
    /// It has names or strings of its own, besides those of the branches inside it.
    pub has_code: bool,
    /// It has an `#error`, so that no build takes it.
    pub has_error: bool,
}

impl Directives {
    /// Whether a second `#include` of the file reads nothing.
    pub fn is_guarded(&self) -> bool {
        self.is_once || self.branches.iter().any(|branch| branch.is_guard)
    }

    pub fn has_code(&self) -> bool {
        self.branches.iter().any(|branch| branch.has_code)
    }

    pub(super) fn branch(&self, index: u32) -> &Branch {
        &self.branches[index as usize]
    }

    /// A branch and those around it, without the root and the guard.
    pub(super) fn path(&self, branch: u32) -> impl Iterator<Item = (u32, &Branch)> {
        let indices = std::iter::successors(Some(branch), |&at| Some(self.branch(at).parent));
        indices.take_while(|&at| at != ROOT).map(|at| (at, self.branch(at))).filter(|(_, it)| !it.is_guard)
    }

    /// The branches of the same group that come before one, nearest first.
    pub(super) fn earlier(&self, branch: &Branch) -> impl Iterator<Item = &Branch> {
        let siblings = &self.groups[branch.group as usize].branches[..branch.rank as usize];
        siblings.iter().rev().map(|&at| self.branch(at))
    }

    /// The index of the next directive, leaving out any group that starts at this one.
    pub(super) fn after(&self, index: u32) -> u32 {
        match self.all.get(index as usize).map(|it| &it.kind) {
            Some(Kind::If(group)) => self.groups[*group as usize].end + 1,
            _ => index + 1,
        }
    }

    /// The innermost branch that holds an offset.
    pub(super) fn branch_at(&self, offset: u32) -> u32 {
        let last = self.branches.partition_point(|it| it.span.start <= offset) as u32 - 1;
        self.path(last).find(|(_, it)| offset < it.span.end).map_or(ROOT, |(index, _)| index)
    }

    /// The directives that some configuration has, with their indices.
    pub(super) fn live(&self) -> impl Iterator<Item = (u32, &Directive)> {
        (0..).zip(&self.all).filter(|(_, directive)| !self.branch(directive.branch).is_dead)
    }

    /// The macros that some configuration defines, without include guards.
    pub(super) fn macros(&self) -> impl Iterator<Item = (u32, &Directive, &Macro)> {
        self.live().filter_map(|(index, directive)| {
            let (Kind::Define(defined), branch) = (&directive.kind, self.branch(directive.branch)) else {
                return None;
            };
            (!branch.is_guard || branch.directives.start != index).then_some((index, directive, &**defined))
        })
    }

    /// Whether a macro is defined before the directive at an index.
    pub fn defines_before(&self, index: u32) -> bool {
        self.macros().next().is_some_and(|(first, ..)| first < index)
    }

    /// Whether the directive at an index stands between a macro's definition and its `#undef`, or the file that it
    /// includes undefines that macro. Either marks the macro as an argument for that file.
    pub fn passes_macro(&self, index: u32, included: &Self) -> bool {
        let is_undone_there =
            |name: &str| included.all.iter().any(|it| matches!(&it.kind, Kind::Undef(it) if it == name));
        let near = (0..index).rev().take(32).map(|at| &self.all[at as usize].kind);
        near.take_while(|kind| !matches!(kind, Kind::Include(_))).any(|kind| match kind {
            Kind::Define(it) => it.undone_at.is_some_and(|at| at > index) || is_undone_there(&it.name),
            _ => false,
        })
    }
}
