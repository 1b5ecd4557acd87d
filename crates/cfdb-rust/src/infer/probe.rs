//! Which method, associated item or field a name means on a type.

use std::rc::Rc;

use super::solve::{Fit, could_match};
use super::{Infer, VarKind};
use crate::model::{DefId, DefKind, Visibility, builtin};
use crate::types::{Bound, Header, Ty};

const MAX_DEREFS: usize = 12;

/// An item, as seen from a type.
pub(crate) struct Pick {
    /// The item, and its `cfg` twins after it.
    pub defs: Vec<DefId>,
    /// The arguments of its impl, trait or enum.
    pub args: Vec<Ty>,
}

struct Candidate {
    def: DefId,
    source: Source,
}

enum Source {
    Inherent(Rc<Header>),
    /// A bound on the type.
    Given(Rc<[Ty]>),
    /// A trait in scope, with the imports that bring it.
    InScope(Rc<[DefId]>),
}

impl Infer<'_, '_> {
    /// The type and all that it dereferences to, and whether that leads to something unknown.
    pub fn autoderef(&mut self, ty: &Ty) -> (Vec<Ty>, bool) {
        let (mut steps, mut next) = (Vec::new(), Some(ty.clone()));
        while let Some(ty) = next.filter(|_| steps.len() < MAX_DEREFS) {
            let ty = self.resolve(&ty);
            if self.is_open(&ty) {
                return (steps, true);
            }
            next = self.deref(&ty);
            steps.push(ty);
        }
        (steps, false)
    }

    /// What a reference or a smart pointer leads to.
    pub fn deref(&mut self, ty: &Ty) -> Option<Ty> {
        let target = self.types.lang.deref_target;
        match ty {
            Ty::App(def, args) if ty.referent().is_some() || *def == self.types.lang.boxed => {
                args.first().cloned()
            }
            Ty::App(builtin::ARRAY, args) => Some(Ty::App(builtin::SLICE, Rc::clone(args))),
            Ty::Unknown | Ty::Var(_) | Ty::App(DefId { unit: builtin::UNIT, .. }, _) => None,
            _ => {
                let args = [ty.clone()];
                self.may_implement(self.types.world.parent(target), &args)
                    .then(|| self.associated(target, args.into()))
            }
        }
    }

    /// The method that `receiver.name(…)` calls.
    pub fn method(&mut self, receiver: &Ty, name: &str) -> Option<Pick> {
        let (steps, is_cut_short) = self.autoderef(receiver);
        let mut candidates = Vec::new();
        for step in &steps {
            // Which number type a literal has is not known here, and so neither are its methods.
            let number = self
                .kind_of(step)
                .map(|kind| if kind == VarKind::Integer { builtin::I32 } else { builtin::F64 });
            if number.is_some_and(|number| !self.types.inherent(number, name, self.env.module).is_empty()) {
                return None;
            }
            self.add_own(step, name, &mut candidates);
        }
        self.add_in_scope(name, &mut candidates);
        candidates.retain(|candidate| self.types.world.def(candidate.def).signature.has_self);

        let is_old = self.types.world.info(self.env.module.unit).edition < 2021;
        for step in &steps {
            let skips_value = is_old && name == "into_iter" && step.args_of(builtin::ARRAY).is_some();
            let adjusted = [step.clone(), step.clone().borrowed(false), step.clone().borrowed(true)];
            for adjusted in &adjusted[usize::from(skips_value)..] {
                let matches = |infer: &mut Self, def: DefId, args: &[Ty]| {
                    let declared = infer.types.inputs(def).first().cloned().unwrap_or_default();
                    let declared = infer.instantiate(&declared, args);
                    infer.unify(&declared, adjusted)
                };
                let mut plausible: Vec<&Candidate> = candidates.iter().collect();
                plausible
                    .retain(|it| could_match(&self.types.inputs(it.def), std::slice::from_ref(adjusted)));
                match self.choose(&plausible, is_cut_short, &matches) {
                    Ok(None) => {}
                    Ok(pick) => return pick,
                    Err(Ambiguous) => return None,
                }
            }
        }
        None
    }

    /// The variant, function or constant that `Type::name` means.
    pub fn associated_item(&mut self, ty: &Ty, name: &str) -> Option<Pick> {
        let ty = self.resolve(ty);
        if let Ty::App(def, args) = &ty
            && let Some(variant) = self.types.child(*def, name, false)
        {
            return Some(Pick { defs: vec![variant], args: args.to_vec() });
        }
        if self.is_open(&ty) {
            return None;
        }
        let mut candidates = Vec::new();
        self.add_own(&ty, name, &mut candidates);
        self.add_in_scope(name, &mut candidates);
        let matches = |infer: &mut Self, def: DefId, args: &[Ty]| {
            let parent = infer.types.world.parent(def);
            let is_impl = infer.types.world.def(parent).kind == DefKind::Impl;
            let declared = if is_impl { infer.types.type_of(parent) } else { Ty::Param(0) };
            let declared = infer.instantiate(&declared, args);
            infer.unify(&declared, &ty)
        };
        self.choose(&Vec::from_iter(&candidates), false, &matches).ok()?
    }

    /// The item that `<_>::name` means, if only one trait in scope has it.
    pub fn item_of_any(&mut self, name: &str) -> Option<Pick> {
        let mut candidates = Vec::new();
        self.add_in_scope(name, &mut candidates);
        self.choose(&Vec::from_iter(&candidates), false, &|_, _, _| true).ok()?
    }

    /// The type of `base.name`, with the struct or union and the position of the field; none for a tuple's.
    pub fn field(&mut self, base: &Ty, name: &str) -> Option<(Ty, Option<(DefId, usize)>)> {
        for step in self.autoderef(base).0 {
            let Ty::App(def, args) = step else { continue };
            if def == builtin::TUPLE {
                return Some((args.get(name.parse::<usize>().ok()?)?.clone(), None));
            }
            let owner = self.types.world.def(def);
            let position = owner.signature.inputs.iter().position(|field| {
                let visibility = match (
                    field.is_public,
                    field.is_private && def.unit == self.types.world.info(def.unit).host,
                ) {
                    (true, _) => Visibility::Public,
                    (_, true) => Visibility::Within(owner.module),
                    _ => Visibility::Crate,
                };
                field.name == name && self.types.resolver.allows(def, visibility, self.env.module)
            });
            if let Some(position) = position {
                let declared = self.types.inputs(def)[position].clone();
                return Some((self.instantiate(&declared, &args), Some((def, position))));
            }
        }
        None
    }

    /// The type's inherent items, and those that its bounds give it.
    fn add_own(&mut self, ty: &Ty, name: &str, candidates: &mut Vec<Candidate>) {
        let (world, module) = (self.types.world, self.env.module);
        for (def, header) in ty.head().map(|head| self.types.inherent(head, name, module)).unwrap_or_default()
        {
            let is_usable = self.types.resolver.is_visible(def, module)
                && !(world.is_std(def) && world.def(def).is_hidden);
            if is_usable && !candidates.iter().any(|known| known.def == def) {
                candidates.push(Candidate { def, source: Source::Inherent(header) });
            }
        }
        if matches!(ty, Ty::Param(_) | Ty::Bounded { .. } | Ty::Assoc(..)) {
            for bound in self.given(ty).into_iter().filter(|bound| bound.value.is_none()) {
                let item = self.types.child(bound.def, name, false);
                candidates.extend(item.map(|def| Candidate { def, source: Source::Given(bound.args) }));
            }
        }
    }

    fn add_in_scope(&mut self, name: &str, candidates: &mut Vec<Candidate>) {
        let world = self.types.world;
        let mut items = self.types.trait_items(name, self.env.module);
        let around = self.types.generic_parent(self.env.owner);
        let own = around.and_then(|id| {
            if world.def(id).kind == DefKind::Trait { Some(id) } else { self.types.implemented_trait(id) }
        });
        let own = own
            .and_then(|own| self.types.child(own, name, false))
            .filter(|own| !items.iter().any(|(def, _)| def == own));
        items.extend(own.map(|def| (def, Rc::default())));
        // The compiler passes over std's unstable methods.
        items.retain(|(def, _)| !(world.is_std(*def) && world.def(*def).is_hidden));
        candidates
            .extend(items.into_iter().map(|(def, via)| Candidate { def, source: Source::InScope(via) }));
    }

    /// Picks among the candidates that `matches` accepts: the type's own before those of traits in scope.
    fn choose(
        &mut self,
        candidates: &[&Candidate],
        needs_certainty: bool,
        matches: &dyn Fn(&mut Self, DefId, &[Ty]) -> bool,
    ) -> Result<Option<Pick>, Ambiguous> {
        let world = self.types.world;
        for is_in_scope in [false, true] {
            let mut fitting: Vec<(&Candidate, Fit)> = Vec::new();
            for &candidate in
                candidates.iter().filter(|it| matches!(it.source, Source::InScope(_)) == is_in_scope)
            {
                let fit = self.trial(|infer| {
                    let (args, parent) = (infer.candidate_args(candidate), world.parent(candidate.def));
                    match &candidate.source {
                        _ if !matches(infer, candidate.def, &args) => Fit::No,
                        Source::Inherent(_) => infer.satisfies(parent, &args),
                        Source::Given(_) => Fit::Yes,
                        Source::InScope(_) => {
                            infer.holds(&Bound { def: parent, args: args.into(), value: None })
                        }
                    }
                });
                fitting.extend((fit != Fit::No).then_some((candidate, fit)));
            }
            let Some(best) = fitting.iter().map(|(_, fit)| *fit).max() else { continue };
            let own_cfg = &world.def(self.env.owner).cfg;
            let all_excluded = fitting.iter().all(|(it, _)| world.def(it.def).cfg.excludes(own_cfg));
            fitting.retain(|(it, fit)| {
                *fit == best && (all_excluded || !world.def(it.def).cfg.excludes(own_cfg))
            });
            fitting.sort_by_key(|(it, _)| (world.def(it.def).cfg.is_unusual, world.def(it.def).cfg.is_test));
            let first = fitting[0].0;
            let is_twin = |def: DefId| !world.def(def).cfg.is_implied_by(&world.def(first.def).cfg);
            let mut defs = vec![first.def];
            for (other, _) in &fitting[1..] {
                match (&first.source, &other.source) {
                    _ if other.def == first.def => {}
                    _ if is_twin(other.def) => defs.push(other.def),
                    // The same method on `dyn Any` and on `dyn Any + Send`.
                    (Source::Inherent(a), Source::Inherent(b)) if a.args == b.args => {}
                    _ => return Err(Ambiguous),
                }
            }
            if is_in_scope && needs_certainty && best == Fit::Maybe {
                return Err(Ambiguous);
            }

            let mut args = self.candidate_args(first);
            // Several bounds with the same trait: its arguments are left to the call's own.
            if fitting.iter().filter(|(it, _)| it.def == first.def).count() > 1 {
                args.iter_mut().skip(1).for_each(|arg| *arg = self.fresh());
            }
            matches(self, first.def, &args);
            match &first.source {
                Source::Inherent(header) => self.require_predicates(header.def, &args),
                Source::InScope(via) => self.types.resolver.used_imports.extend_from_slice(via),
                Source::Given(_) => {}
            }
            return Ok(Some(Pick { defs, args }));
        }
        Ok(None)
    }

    fn candidate_args(&mut self, candidate: &Candidate) -> Vec<Ty> {
        match &candidate.source {
            Source::Given(args) => args.iter().map(|arg| self.normalize(arg)).collect(),
            _ => (0..self.types.inherited_count(candidate.def)).map(|_| self.fresh()).collect(),
        }
    }
}

struct Ambiguous;
