//! Chooses among the methods of one name.

use smol_str::SmolStr;

use super::arguments::Argument;
use super::members::Found;
use super::ty::{Fit, Ty};
use super::{Binder, Value};
use crate::outline::{Flag, Param, Passing};
use crate::syntax::Node;

/// The methods that a name may mean, before the arguments decide.
pub(super) struct Group<'a> {
    pub name: SmolStr,
    pub at: usize,
    /// The whole callee, if it is written.
    pub written: Option<Node<'a>>,
    pub type_args: Vec<Ty>,
    /// By the type that declares them, the most derived first.
    pub levels: Vec<Vec<Found<'a>>>,
    /// The value that the name is taken from, which extension methods may take.
    pub receiver: Option<Value>,
    /// The type that it was looked for in.
    pub owner: Option<Ty>,
}

/// A method that can take a call's arguments.
#[derive(Clone)]
pub(super) struct Candidate<'a> {
    pub found: Found<'a>,
    /// For each argument, an extension's receiver first: the parameter that it fills, and the type that this has.
    pub positions: Vec<usize>,
    pub params: Vec<Ty>,
    pub result: Ty,
    pub fit: Fit,
    pub takes_receiver: bool,
    pub is_expanded: bool,
}

/// The callees of a call.
#[derive(Default)]
pub(super) struct Choice<'a> {
    /// Several overloads are left where an argument's type is not known.
    pub candidates: Vec<Candidate<'a>>,
    /// One of the candidates is what the compiler takes.
    pub is_certain: bool,
}

impl<'a> Choice<'a> {
    /// What all candidates agree on.
    pub fn agreed(&self, part: impl Fn(&Candidate<'a>) -> Option<Ty>) -> Ty {
        let mut all = self.candidates.iter().map(part);
        let first = all.next().flatten().filter(|_| self.is_certain);
        first.clone().filter(|_| all.all(|other| other == first)).unwrap_or_default()
    }

    pub fn callee(&self) -> Option<&Candidate<'a>> {
        self.candidates.first().filter(|_| self.is_certain)
    }
}

impl<'a> Candidate<'a> {
    /// A callee whose parameters are not matched with arguments.
    pub fn unmatched(found: Found<'a>) -> Self {
        let result = found.signature.result.substituted(&found.signature.type_params, &[]);
        Self {
            found,
            positions: Vec::new(),
            params: Vec::new(),
            result,
            fit: Fit::Maybe,
            takes_receiver: false,
            is_expanded: false,
        }
    }
}

impl<'a> Binder<'a> {
    pub(super) fn choose(&mut self, group: &Group<'a>, args: &[Argument<'a>]) -> Choice<'a> {
        let args = Vec::from_iter(args);
        let members = self.choose_member(group, &args);
        let Some(receiver) = group.receiver.as_ref().filter(|_| members.candidates.is_empty()) else {
            return members;
        };
        let first = Argument::of(receiver.clone());
        let args = Vec::from_iter(std::iter::once(&first).chain(args));
        for scope in self.extensions(&group.name) {
            let methods = Vec::from_iter(scope.iter().filter(|found| found.is_method()));
            let mut candidates = self.best(&methods, &group.type_args, &args, true);
            // A receiver that is not fully known may have a member of its own.
            let takes_it = |this: &mut Self, it: &Candidate<'a>| {
                this.keeps_identity(&receiver.ty, &it.params[0]) >= Fit::Yes
            };
            let is_sure = receiver.ty != Ty::Unknown && candidates.iter().any(|it| takes_it(self, it));
            candidates.retain(|it| !is_sure || takes_it(self, it));
            if !candidates.is_empty() {
                return Choice { is_certain: is_sure && have_one_owner(&candidates), candidates };
            }
        }
        Choice::default()
    }

    /// A call that fits no overload is of them all, unless a method that is not known could take it.
    pub(super) fn choose_anyway(&mut self, group: &Group<'a>) -> Choice<'a> {
        let has_packages =
            self.place.project.is_none_or(|it| !self.input.workspace.projects[it].all_packages.is_empty());
        let is_open = self.searched(&group.owner.clone().unwrap_or_else(|| self.this())).is_open;
        let is_outside = group.levels.iter().flatten().any(|found| found.holder.is_none());
        match &group.levels[..] {
            [only] if !is_open && !(group.receiver.is_some() && (has_packages || is_outside)) => Choice {
                candidates: only.iter().cloned().map(Candidate::unmatched).collect(),
                is_certain: true,
            },
            _ => Choice::default(),
        }
    }

    /// An override takes no part in the choice, and then stands in for the method that it overrides.
    fn choose_member(&mut self, group: &Group<'a>, args: &[&Argument<'a>]) -> Choice<'a> {
        let is_override = |found: &&Found<'a>| found.member.flags.has(Flag::Override);
        let overrides = Vec::from_iter(group.levels.iter().flatten().filter(is_override));
        let mut candidates = Vec::<Candidate<'a>>::new();
        for level in &group.levels {
            let is_hidden =
                |found: &Found<'a>| candidates.iter().any(|earlier| earlier.found.has_signature_of(found));
            let methods =
                Vec::from_iter(level.iter().filter(|found| !is_override(found) && !is_hidden(found)));
            let more = self.best(&methods, &group.type_args, args, false);
            // The library's own overloads in a base class are rarely told apart by a rule.
            if candidates.is_empty() || candidates.iter().chain(&more).any(|it| it.found.holder.is_some()) {
                candidates.extend(more);
            }
            if candidates.iter().any(|candidate| candidate.fit >= Fit::Yes) {
                break;
            }
        }
        for candidate in &mut candidates {
            let nearer = group
                .levels
                .iter()
                .flatten()
                .take_while(|it| !std::ptr::eq(it.member, candidate.found.member));
            if let Some(nearest) = nearer.filter(is_override).find(|it| it.has_signature_of(&candidate.found))
            {
                if nearest.signature.type_params.is_empty() {
                    candidate.result = nearest.signature.result.clone();
                }
                candidate.found = nearest.clone();
            }
        }
        if candidates.is_empty() {
            let nearest = overrides
                .chunk_by(|a, b| a.owner == b.owner)
                .map(|it| self.best(it, &group.type_args, args, false));
            candidates = nearest.into_iter().find(|found| !found.is_empty()).unwrap_or_default();
        }
        Choice { is_certain: !candidates.is_empty() && have_one_owner(&candidates), candidates }
    }

    /// Those that can take the arguments, and that no other is better than.
    pub(super) fn best(
        &mut self,
        methods: &[&Found<'a>],
        type_args: &[Ty],
        args: &[&Argument<'a>],
        takes_receiver: bool,
    ) -> Vec<Candidate<'a>> {
        let mut all = Vec::new();
        for found in methods {
            let is_alone = methods.len() == 1;
            let mut form =
                |is_expanded| self.apply(found, type_args, args, (takes_receiver, is_expanded), is_alone);
            let normal = form(false);
            let may_expand = found.member.params.last().is_some_and(|last| last.is_params);
            all.extend(if normal.is_none() && may_expand { form(true) } else { normal });
        }
        let is_beaten = Vec::from_iter((0..all.len()).map(|at| {
            (0..all.len()).any(|other| other != at && self.is_better(&all[other], &all[at], args))
        }));
        let has_winner = is_beaten.contains(&false);
        all.into_iter()
            .zip(is_beaten)
            .filter(|(_, is_beaten)| !is_beaten || !has_winner)
            .map(|(it, _)| it)
            .collect()
    }

    /// Where a method `is_alone`, what a lambda returns is worked out only if a type argument depends on it.
    fn apply(
        &mut self,
        found: &Found<'a>,
        type_args: &[Ty],
        args: &[&Argument<'a>],
        (takes_receiver, is_expanded): (bool, bool),
        is_alone: bool,
    ) -> Option<Candidate<'a>> {
        let (declared, signature) = (&found.member.params, &found.signature);
        (type_args.is_empty() || type_args.len() == signature.type_params.len()).then_some(())?;
        let positions = positions(declared, args, is_expanded)?;
        let mut params = Vec::from_iter(positions.iter().map(|&at| match &signature.params[at] {
            list if is_expanded && declared[at].is_params => self.element_of(list),
            ty => ty.clone(),
        }));
        let (mut fit, mut result) = (Fit::Exact, signature.result.clone());
        if let generics @ [_, ..] = &signature.type_params[..] {
            let given =
                if type_args.is_empty() { self.infer(generics, args, &params)? } else { type_args.to_vec() };
            params.iter_mut().chain([&mut result]).for_each(|ty| *ty = ty.substituted(generics, &given));
            for (&param, arg) in generics.iter().zip(&given) {
                // A constraint may name the parameters of the type around it, whose arguments are not at hand.
                let around =
                    found.owner.map(|owner| self.definition(owner).params.clone()).unwrap_or_default();
                let constraints = self.constraints(&Ty::Param(param));
                let constraints = Vec::from_iter(
                    constraints.iter().map(|it| it.substituted(&around, &[]).substituted(generics, &given)),
                );
                fit = fit.min(self.satisfies(arg, self.types.params[param.0].0, &constraints));
            }
        }
        for (nth, ((arg, param), &at)) in args.iter().zip(&params).zip(&positions).enumerate() {
            fit = fit.min(match (arg.passing, declared[at].passing) {
                _ if fit == Fit::No => break,
                _ if takes_receiver && nth == 0 => self.keeps_identity(&arg.value.ty, param),
                (Passing::Value, Passing::Value | Passing::In) | (Passing::Ref, Passing::In) => {
                    self.argument_fit(arg, param, is_alone)
                }
                (given, wanted) if given == wanted => self.argument_fit(arg, param, is_alone),
                _ => Fit::No,
            });
        }
        (fit != Fit::No).then(|| Candidate {
            found: found.clone(),
            positions,
            params,
            result,
            fit,
            takes_receiver,
            is_expanded,
        })
    }
}

/// The parameter that each argument fills, if all that need one get one.
fn positions(params: &[Param], args: &[&Argument<'_>], is_expanded: bool) -> Option<Vec<usize>> {
    let last = if is_expanded { params.len().checked_sub(1)? } else { usize::MAX };
    let each = args.iter().enumerate().map(|(nth, arg)| match &arg.keyword {
        Some((keyword, _)) => params.iter().position(|param| param.name == *keyword),
        None => Some(nth.min(last)).filter(|&at| at < params.len()),
    });
    let positions: Vec<usize> = each.collect::<Option<_>>()?;
    let is_filled = |(at, param): (usize, &Param)| match positions.iter().filter(|&&it| it == at).count() {
        0 => param.is_optional || at == last,
        count => count == 1 || at == last,
    };
    params.iter().enumerate().all(is_filled).then_some(positions)
}

/// Overloads share a qname, so it is certain whichever of them is called.
fn have_one_owner(candidates: &[Candidate<'_>]) -> bool {
    candidates.iter().all(|candidate| candidate.found.owner == candidates[0].found.owner)
}
