//! Whether a type has a trait, by which impl, and what its associated types are.

use std::rc::Rc;

use super::{Infer, VarKind};
use crate::model::{DefId, builtin};
use crate::types::{Bound, Header, Ty};

/// How many goals one question may try, and how deeply they may nest.
pub(super) const FUEL: usize = 2000;
const MAX_DEPTH: usize = 40;
pub(super) const MAX_ROUNDS: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    No,
    Maybe,
    Yes,
}

/// What to do when only one impl has a header that fits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rigor {
    /// Take it, as code that compiles leaves no other choice.
    Trusting,
    /// See whether its `where` clause holds.
    Checked,
}

pub(super) enum Selection {
    /// The impl, its `cfg` twins after it, and its arguments.
    Impl(Vec<DefId>, Vec<Ty>, Fit),
    /// A bound or the language says so.
    Given,
    Ambiguous,
    Nothing,
}

impl Infer<'_, '_> {
    /// An associated type: what it is, or a variable for it.
    pub fn associated(&mut self, assoc: DefId, args: Rc<[Ty]>) -> Ty {
        self.nested(|infer| infer.project(assoc, &args)).flatten().unwrap_or_else(|| {
            let var = self.fresh();
            self.require(Bound { def: assoc, args, value: Some(var.clone()) });
            var
        })
    }

    /// The impls, if they could be the workspace's, that a use of a trait's item with these arguments goes to: one, and its `cfg` twins.
    pub fn impls_for(&mut self, of: DefId, args: &[Ty]) -> Vec<DefId> {
        let world = self.types.world;
        let mut is_own = |ty: &Ty| ty.head().is_some_and(|head| world.is_member(head));
        if !world.is_member(of) && !args.iter().any(|arg| self.any_part(arg, &mut is_own)) {
            return Vec::new();
        }
        self.trial(|infer| match infer.select(of, args, Rigor::Checked) {
            Selection::Impl(impls, ..) => impls,
            _ => Vec::new(),
        })
    }

    pub fn may_implement(&mut self, of: DefId, args: &[Ty]) -> bool {
        self.trial(|infer| !matches!(infer.select(of, args, Rigor::Checked), Selection::Nothing))
    }

    /// The parameters and the result of a closure that is expected to have this type.
    pub fn expected_signature(&mut self, expected: &Ty) -> Option<(Vec<Ty>, Ty)> {
        let expected = self.resolve(expected);
        let bounds: Vec<Bound> = match &expected {
            Ty::Var(_) => {
                let pending = self.pending.iter().map(|goal| &goal.bound);
                let bounds =
                    pending.filter(|bound| self.shallow(bound.subject()) == expected).cloned().collect();
                self.types.elaborate(bounds)
            }
            _ => return self.signature_of(&expected),
        };
        let fn_traits = self.types.lang.fn_traits;
        let inputs = self.shallow(bounds.iter().find(|bound| fn_traits.contains(&bound.def))?.args.get(1)?);
        let output = bounds
            .iter()
            .find(|bound| bound.def == self.types.lang.fn_output)
            .and_then(|bound| bound.value.clone());
        Some((inputs.args_of(builtin::TUPLE)?.to_vec(), output.unwrap_or_default()))
    }

    /// What an async closure that is expected to have this type gives when it is awaited.
    pub fn expected_async_result(&mut self, expected: &Ty) -> Option<Ty> {
        let (assoc, expected) =
            (self.types.child(self.types.lang.fn_traits[3], "Output", true)?, self.shallow(expected));
        let mut bounds = self.pending.iter().map(|goal| &goal.bound);
        bounds.find(|bound| bound.def == assoc && self.shallow(bound.subject()) == expected)?.value.clone()
    }

    /// The parameters and the result of a value that is called.
    pub fn signature_of(&mut self, callee: &Ty) -> Option<(Vec<Ty>, Ty)> {
        for step in self.autoderef(callee).0 {
            if let Some((output, inputs)) =
                step.args_of(builtin::FUNCTION).and_then(|types| types.split_last())
            {
                return Some((inputs.to_vec(), output.clone()));
            }
            let fn_traits = self.types.lang.fn_traits;
            if let Some(bound) = self.given(&step).into_iter().find(|bound| fn_traits.contains(&bound.def)) {
                let inputs = self.normalize(bound.args.get(1)?);
                let is_async = fn_traits[3..].contains(&bound.def);
                let output = match self.types.child(fn_traits[3], "Output", true).filter(|_| is_async) {
                    Some(assoc) => {
                        let output = self.associated(assoc, bound.args);
                        self.types.future(output)
                    }
                    None => self.associated(self.types.lang.fn_output, bound.args),
                };
                return Some((self.shallow(&inputs).args_of(builtin::TUPLE)?.to_vec(), output));
            }
        }
        None
    }

    /// Learns what it can from a bound. False if it may have more to give later.
    pub(super) fn settle(&mut self, bound: &Bound) -> bool {
        let settle = |infer: &mut Self| match &bound.value {
            Some(value) => {
                infer.project(bound.def, &bound.args).map(|found| infer.unify(&found, value)).is_some()
            }
            None => match infer.select(bound.def, &bound.args, Rigor::Trusting) {
                Selection::Impl(impls, args, _) => {
                    infer.require_predicates(impls[0], &args);
                    true
                }
                Selection::Ambiguous => false,
                Selection::Given | Selection::Nothing => true,
            },
        };
        self.nested(settle).unwrap_or(true)
    }

    /// Whether a bound holds. What it learns on the way stays, so this belongs inside a trial.
    pub(super) fn holds(&mut self, bound: &Bound) -> Fit {
        let holds = |infer: &mut Self| match &bound.value {
            Some(value) => match infer.project(bound.def, &bound.args) {
                Some(found) if infer.unify(&found, value) => Fit::Yes,
                Some(_) => Fit::No,
                None => Fit::Maybe,
            },
            None => match infer.select(bound.def, &bound.args, Rigor::Checked) {
                Selection::Impl(.., fit) => fit,
                Selection::Given => Fit::Yes,
                Selection::Ambiguous => Fit::Maybe,
                Selection::Nothing => Fit::No,
            },
        };
        self.nested(holds).unwrap_or(Fit::Maybe)
    }

    /// Whether all that a definition's `where` clause demands holds of these arguments.
    pub(super) fn satisfies(&mut self, def: DefId, args: &[Ty]) -> Fit {
        let mut fit = Fit::Yes;
        for predicate in self.types.predicates(def).iter() {
            let bound = predicate.map(&mut |ty| self.instantiate_input(ty, args));
            fit = fit.min(self.holds(&bound));
            if fit == Fit::No {
                break;
            }
        }
        fit
    }

    /// The bounds that are known to hold of a type that has no impls of its own.
    pub(super) fn given(&mut self, ty: &Ty) -> Vec<Bound> {
        let own: Vec<Bound> = match ty {
            Ty::Bounded { bounds, .. } => bounds.iter().map(|bound| bound.on(ty)).collect(),
            Ty::Assoc(def, args) => {
                self.types.implied_by(*def).iter().map(|bound| bound.subst(args)).collect()
            }
            _ => Vec::new(),
        };
        let mut bounds = self.types.elaborate(own);
        for assumed in Rc::clone(&self.assumptions).iter() {
            let is_about = match (assumed.subject(), ty) {
                (Ty::Param(a), Ty::Param(b)) => a == b,
                (Ty::App(a, _), Ty::App(b, _)) | (Ty::Assoc(a, _), Ty::Assoc(b, _)) if a == b => {
                    self.trial(|infer| infer.unify(assumed.subject(), ty))
                }
                _ => false,
            };
            bounds.extend(is_about.then(|| assumed.clone()));
        }
        bounds
    }

    /// `None` while it cannot be told.
    pub(super) fn project(&mut self, assoc: DefId, args: &Rc<[Ty]>) -> Option<Ty> {
        if let Some(ty) = self.diesel_projection(assoc, args) {
            return Some(ty);
        }
        let subject = self.shallow(args.first()?);
        if subject == Ty::Unknown {
            return Some(Ty::Unknown);
        }
        if self.is_open(&subject) {
            return None;
        }
        let of = self.types.world.parent(assoc);
        if let Some(types) = subject.args_of(builtin::FUNCTION).filter(|_| self.types.lang.fn_traits[0] == of)
        {
            self.select(of, args, Rigor::Trusting);
            return types.last().cloned();
        }
        if let Some(future) = subject.args_of(builtin::FUNCTION).and_then(|types| types.last())
            && self.types.lang.fn_traits[3] == of
            && self.types.world.def(assoc).name == "Output"
        {
            return self.project(self.types.lang.future_output, &[future.clone()].into());
        }
        for bound in self.given(&subject).into_iter().filter(|bound| bound.def == assoc) {
            if self.match_given(&bound, args) {
                return bound.value.map(|value| self.normalize(&value));
            }
        }
        match self.select(of, args, Rigor::Trusting) {
            Selection::Impl(impls, impl_args, _) => {
                self.require_predicates(impls[0], &impl_args);
                let written = self.types.child(impls[0], &self.types.world.def(assoc).name, true);
                let ty = written.map_or(Ty::Unknown, |written| self.types.type_of(written));
                Some(self.instantiate(&ty, &impl_args))
            }
            Selection::Given => Some(Ty::Assoc(assoc, args.iter().map(|arg| self.deep(arg)).collect())),
            Selection::Ambiguous => None,
            Selection::Nothing => Some(Ty::Unknown),
        }
    }

    /// Finds the one way in which the arguments have a trait, and takes on what that implies of them.
    pub(super) fn select(&mut self, of: DefId, args: &[Ty], rigor: Rigor) -> Selection {
        let args: Vec<Ty> = args.iter().map(|arg| self.deep(arg)).collect();
        let Some(subject) = args.first().filter(|subject| !self.is_open(subject)) else {
            return Selection::Ambiguous;
        };
        let mut given = self.given(subject);
        given.retain(|bound| bound.def == of && self.trial(|infer| infer.match_given(bound, &args)));
        match &*given {
            [] => {}
            [only] => {
                return if self.match_given(only, &args) { Selection::Given } else { Selection::Nothing };
            }
            _ => return Selection::Given,
        }

        if self.diesel_grants(of, &args) {
            return Selection::Given;
        }
        let lang = &self.types.lang;
        let is_copy = of == lang.clone || of == lang.copy;
        match subject {
            // The index lacks the impls that the standard library writes for each length of tuple.
            Ty::App(builtin::TUPLE, parts)
                if !parts.is_empty()
                    && self.types.world.is_std(of)
                    && matches!(&*self.types.world.def(of).name, "Eq" | "Hash" | "Ord") =>
            {
                return Selection::Given;
            }
            Ty::App(builtin::FUNCTION, types) if lang.fn_traits.contains(&of) => {
                let inputs =
                    types.split_last().map(|(_, inputs)| Ty::app(builtin::TUPLE, inputs.iter().cloned()));
                self.unify(args.get(1).unwrap_or(&Ty::Unknown), &inputs.unwrap_or_default());
                return Selection::Given;
            }
            Ty::App(builtin::FUNCTION | builtin::TUPLE, _) if is_copy => return Selection::Given,
            _ => {}
        }

        let mut heads = match self.kind_of(subject) {
            Some(VarKind::Integer) => {
                builtin::all().filter(|&def| builtin::is_integer(def)).map(Some).collect()
            }
            Some(_) => builtin::all().filter(|&def| builtin::is_float(def)).map(Some).collect(),
            None => Vec::from_iter(subject.head().map(Some)),
        };
        heads.push(None);
        let world = self.types.world;
        let mut candidates = self.types.trait_impls(of, &heads, &args, self.env.module);
        candidates.retain(|header| could_match(&header.args, &args));
        candidates.retain(|header| !world.def(header.def).cfg.excludes(&world.def(self.env.owner).cfg));
        if let ([only], Rigor::Trusting) = (&*candidates, rigor) {
            let snapshot = self.snapshot();
            return match self.match_impl(only, &args) {
                Some(own) => Selection::Impl(vec![only.def], own, Fit::Maybe),
                None => {
                    self.roll_back(snapshot);
                    Selection::Nothing
                }
            };
        }
        let mut fitting: Vec<(Rc<Header>, Fit)> = Vec::new();
        for header in candidates {
            let fit = self.trial(|infer| {
                infer.match_impl(&header, &args).map_or(Fit::No, |own| infer.satisfies(header.def, &own))
            });
            let is_twin = |first: &Header| {
                first.args == header.args
                    && !world.def(header.def).cfg.is_implied_by(&world.def(first.def).cfg)
            };
            match fitting.first() {
                _ if fit == Fit::No => {}
                Some((first, _)) if !is_twin(first) => return Selection::Ambiguous,
                _ => fitting.push((header, fit)),
            }
        }
        fitting.sort_by_key(|(header, _)| world.def(header.def).cfg.is_unusual);
        let Some((header, fit)) = fitting.first() else { return Selection::Nothing };
        let own = self.match_impl(header, &args).unwrap_or_default();
        Selection::Impl(fitting.iter().map(|(header, _)| header.def).collect(), own, *fit)
    }

    /// The impl's arguments, if its header can be made to fit.
    pub(super) fn match_impl(&mut self, header: &Header, args: &[Ty]) -> Option<Vec<Ty>> {
        let own: Vec<Ty> = (0..self.types.generic_count(header.def)).map(|_| self.fresh()).collect();
        for (pattern, arg) in header.args.iter().zip(args) {
            let pattern = self.instantiate(pattern, &own);
            if !self.unify(&pattern, arg) {
                return None;
            }
        }
        Some(own)
    }

    fn match_given(&mut self, bound: &Bound, args: &[Ty]) -> bool {
        let normalized = Ty::app(builtin::TUPLE, bound.args.iter().skip(1).map(|arg| self.normalize(arg)));
        self.unify(&normalized, &Ty::app(builtin::TUPLE, args.iter().skip(1).cloned()))
    }

    /// Runs one goal within the limits; `None` past them.
    pub(super) fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == 0 {
            self.fuel = FUEL;
        }
        self.fuel = self.fuel.checked_sub(1).filter(|_| self.depth < MAX_DEPTH)?;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }
}

/// A quick test that rules out most of what cannot be unified, without making any variable.
pub(super) fn could_match(pattern: &[Ty], args: &[Ty]) -> bool {
    pattern.iter().zip(args).all(|pair| match pair {
        (Ty::App(a, left), Ty::App(b, right)) => a == b && could_match(left, right),
        (Ty::App(..), Ty::Param(_) | Ty::Bounded { .. }) => false,
        _ => true,
    })
}
