//! Type inference within one body: variables, unification, traits, and method lookup.
//!
//! It follows the compiler's order of work, but never reports an error. Where it lacks something it
//! says "unknown", and a call on an unknown type stays unbound.

mod diesel;
mod probe;
mod reach;
mod solve;

use std::rc::Rc;

pub(crate) use self::probe::Pick;
use crate::model::{DefId, builtin};
use crate::types::{Bound, Env, Ty, Types};

/// A type with more parts than this is never put into a variable.
const MAX_SIZE: usize = 300;
const MAX_PENDING: usize = 400;

pub(crate) struct Infer<'a, 'w> {
    pub types: &'a mut Types<'w>,
    pub env: Env,
    assumptions: Rc<[Bound]>,
    vars: Vec<Variable>,
    /// The variables in the order in which they were bound, so that a trial can be undone.
    bound: Vec<u32>,
    pending: Vec<Goal>,
    /// How deeply goals nest now, and how many more the outermost may try.
    depth: usize,
    fuel: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum VarKind {
    Any,
    Integer,
    Float,
}

struct Variable {
    kind: VarKind,
    value: Option<Ty>,
}

/// A bound that must hold, and that may teach something once more is known.
#[derive(Clone)]
struct Goal {
    bound: Bound,
    /// The variables that were open when it was last tried; `None` if it has not been.
    waits_for: Option<Vec<u32>>,
}

struct Snapshot {
    vars: usize,
    bound: usize,
    pending: usize,
}

impl<'a, 'w> Infer<'a, 'w> {
    pub fn new(types: &'a mut Types<'w>, owner: DefId) -> Self {
        let (env, assumptions) = (types.env(owner), types.assumptions(owner).into());
        Self {
            types,
            env,
            assumptions,
            vars: Vec::new(),
            bound: Vec::new(),
            pending: Vec::new(),
            depth: 0,
            fuel: 0,
        }
    }

    pub fn fresh(&mut self) -> Ty {
        self.fresh_of(VarKind::Any)
    }

    pub fn fresh_of(&mut self, kind: VarKind) -> Ty {
        self.vars.push(Variable { kind, value: None });
        Ty::Var(self.vars.len() as u32 - 1)
    }

    /// The type with its outermost variable replaced by what is known of it.
    pub fn shallow(&self, ty: &Ty) -> Ty {
        let mut ty = ty;
        while let Ty::Var(var) = ty
            && let Some(value) = &self.vars[*var as usize].value
        {
            ty = value;
        }
        ty.clone()
    }

    /// Like [`Self::shallow`], but first works out what it can if the type is still open.
    pub fn resolve(&mut self, ty: &Ty) -> Ty {
        if matches!(self.shallow(ty), Ty::Var(_)) && self.depth == 0 {
            self.solve();
        }
        self.shallow(ty)
    }

    /// The type with every variable that is known replaced.
    pub fn deep(&self, ty: &Ty) -> Ty {
        fn replace(infer: &Infer<'_, '_>, ty: &Ty) -> Ty {
            infer.shallow(ty).map(&mut |child| replace(infer, child))
        }
        if self.is_too_large_or_has(ty, None) { Ty::Unknown } else { replace(self, ty) }
    }

    /// Itself, unless it has grown too large to keep.
    pub fn capped(&self, ty: Ty) -> Ty {
        if self.is_too_large_or_has(&ty, None) { Ty::Unknown } else { ty }
    }

    pub fn kind_of(&self, ty: &Ty) -> Option<VarKind> {
        match self.shallow(ty) {
            Ty::Var(var) => Some(self.vars[var as usize].kind),
            _ => None,
        }
    }

    /// Whether nothing at all is known of it.
    pub fn is_open(&self, ty: &Ty) -> bool {
        self.kind_of(ty) == Some(VarKind::Any) || self.shallow(ty) == Ty::Unknown
    }

    pub fn is_number(&self, ty: &Ty) -> bool {
        let is_numeric = |def| builtin::is_integer(def) || builtin::is_float(def);
        self.kind_of(ty).is_some_and(|kind| kind != VarKind::Any)
            || self.shallow(ty).head().is_some_and(is_numeric)
    }

    /// Makes two types the same if they can be, and otherwise changes nothing.
    pub fn unify(&mut self, a: &Ty, b: &Ty) -> bool {
        let snapshot = self.snapshot();
        let is_unified = self.equate(a, b, &mut (MAX_SIZE * 4));
        if !is_unified {
            self.roll_back(snapshot);
        }
        is_unified
    }

    /// Learns what follows from a value of one type being accepted where another is wanted.
    pub fn coerce(&mut self, from: &Ty, to: &Ty) {
        let (from, to) = (self.shallow(from), self.shallow(to));
        if from.is_never() || self.unify(&from, &to) {
            return;
        }
        if let (
            Ty::App(builtin::REF | builtin::REF_MUT | builtin::PTR_MUT, source),
            Ty::App(builtin::PTR | builtin::PTR_MUT, target),
        ) = (&from, &to)
        {
            self.unify(&source[0], &target[0]);
        }
        if let (Some((source, _)), Some((target, _))) = (from.referent(), to.referent()) {
            let steps = self.autoderef(source).0;
            steps.iter().any(|step| self.unify(step, target));
        }
    }

    /// What the inputs of a call would be if its result were exactly the expected type. Nothing is learnt.
    pub fn hints(&mut self, inputs: &[Ty], result: &Ty, expected: &Ty) -> Vec<Ty> {
        if self.is_open(expected) || !result.contains(&mut |ty| matches!(ty, Ty::Var(_))) {
            return inputs.to_vec();
        }
        self.trial(|infer| {
            infer.unify(result, expected);
            inputs.iter().map(|input| infer.deep(input)).collect()
        })
    }

    /// A written type with a variable for each hole, and with its associated types worked out.
    pub fn fill(&mut self, ty: &Ty) -> Ty {
        fn fill_holes(infer: &mut Infer<'_, '_>, ty: &Ty) -> Ty {
            match ty {
                Ty::Unknown => infer.fresh(),
                _ => ty.map(&mut |child| fill_holes(infer, child)),
            }
        }
        let filled = fill_holes(self, ty);
        self.normalize(&filled)
    }

    pub fn instantiate(&mut self, ty: &Ty, args: &[Ty]) -> Ty {
        self.normalize(&ty.subst(args).bounded_in_size())
    }

    /// Like [`Self::instantiate`], but each `impl Trait` is a variable that must have that trait.
    pub fn instantiate_input(&mut self, ty: &Ty, args: &[Ty]) -> Ty {
        let is_opaque = |ty: &Ty| matches!(ty, Ty::Bounded { is_dyn: false, .. });
        match ty {
            Ty::Bounded { bounds, is_dyn: false } => {
                let var = self.fresh();
                for bound in bounds.iter() {
                    let bound = bound.map(&mut |ty| self.instantiate_input(ty, args)).on(&var);
                    self.require(bound);
                }
                var
            }
            Ty::App(..) if ty.contains(&mut |ty| is_opaque(ty)) => {
                ty.map(&mut |ty| self.instantiate_input(ty, args))
            }
            _ => self.instantiate(ty, args),
        }
    }

    /// Takes on what a definition's `where` clause demands of these arguments.
    pub fn require_predicates(&mut self, def: DefId, args: &[Ty]) {
        for predicate in self.types.predicates(def).iter().filter(|bound| bound.teaches()) {
            let bound = predicate.map(&mut |ty| self.instantiate_input(ty, args));
            self.require(bound);
        }
    }

    pub fn require(&mut self, bound: Bound) {
        if bound.teaches() {
            self.pending.push(Goal { bound, waits_for: None });
        }
    }

    fn normalize(&mut self, ty: &Ty) -> Ty {
        match ty {
            Ty::Assoc(def, args) => {
                let args = args.iter().map(|arg| self.normalize(arg)).collect();
                self.associated(*def, args)
            }
            _ if ty.any_child(&mut |child| child.contains(&mut |ty| matches!(ty, Ty::Assoc(..)))) => {
                ty.map(&mut |child| self.normalize(child))
            }
            _ => ty.clone(),
        }
    }

    fn equate(&mut self, a: &Ty, b: &Ty, steps: &mut usize) -> bool {
        let Some(left) = steps.checked_sub(1) else { return true };
        *steps = left;
        match (self.shallow(a), self.shallow(b)) {
            (Ty::Unknown, _) | (_, Ty::Unknown) => true,
            (Ty::Var(a), Ty::Var(b)) if a == b => true,
            (Ty::Var(a), Ty::Var(b)) => match (self.vars[a as usize].kind, self.vars[b as usize].kind) {
                // The newer gives way, so that chains stay short.
                (left, right) if left == right => self.bind(a.max(b), Ty::Var(a.min(b))),
                (VarKind::Any, _) => self.bind(a, Ty::Var(b)),
                (_, VarKind::Any) => self.bind(b, Ty::Var(a)),
                _ => false,
            },
            (Ty::Var(var), ty) | (ty, Ty::Var(var)) => match self.vars[var as usize].kind {
                VarKind::Any if self.is_too_large_or_has(&ty, None) => self.bind(var, Ty::Unknown),
                VarKind::Any => !self.is_too_large_or_has(&ty, Some(var)) && self.bind(var, ty),
                VarKind::Integer => ty.head().is_some_and(builtin::is_integer) && self.bind(var, ty),
                VarKind::Float => ty.head().is_some_and(builtin::is_float) && self.bind(var, ty),
            },
            (Ty::Param(a), Ty::Param(b)) => a == b,
            (Ty::App(a, left), Ty::App(b, right)) | (Ty::Assoc(a, left), Ty::Assoc(b, right)) => {
                a == b
                    && left.len() == right.len()
                    && left.iter().zip(&*right).all(|(a, b)| self.equate(a, b, steps))
            }
            (Ty::Bounded { bounds: left, is_dyn: a }, Ty::Bounded { bounds: right, is_dyn: b }) => {
                a == b
                    && left.iter().zip(&*right).all(|(a, b)| {
                        let parts = a.args.iter().zip(&*b.args).skip(1).chain(a.value.iter().zip(&b.value));
                        a.def == b.def && parts.into_iter().all(|(a, b)| self.equate(a, b, steps))
                    })
            }
            _ => false,
        }
    }

    fn bind(&mut self, var: u32, value: Ty) -> bool {
        self.vars[var as usize].value = Some(value);
        self.bound.push(var);
        true
    }

    fn is_too_large_or_has(&self, ty: &Ty, var: Option<u32>) -> bool {
        let mut size = 0;
        self.any_part(ty, &mut |part| {
            size += 1;
            size > MAX_SIZE || matches!(part, Ty::Var(found) if Some(*found) == var)
        })
    }

    /// Whether any part of a type passes a test, looking through the variables that are known.
    fn any_part(&self, ty: &Ty, test: &mut dyn FnMut(&Ty) -> bool) -> bool {
        let ty = self.shallow(ty);
        test(&ty) || ty.any_child(&mut |child| self.any_part(child, test))
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot { vars: self.vars.len(), bound: self.bound.len(), pending: self.pending.len() }
    }

    fn roll_back(&mut self, snapshot: Snapshot) {
        for var in self.bound.drain(snapshot.bound..) {
            self.vars[var as usize].value = None;
        }
        self.vars.truncate(snapshot.vars);
        self.pending.truncate(snapshot.pending);
    }

    /// Runs `work` and undoes all that it learns. Its result must not hold new variables.
    fn trial<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let snapshot = self.snapshot();
        self.depth += 1;
        if self.depth == 1 {
            self.fuel = solve::FUEL;
        }
        let result = work(self);
        self.depth -= 1;
        self.roll_back(snapshot);
        result
    }

    /// Tries each pending goal about which something new is known, until none is left to try.
    pub fn solve(&mut self) {
        for _ in 0..solve::MAX_ROUNDS {
            let mut goals = std::mem::take(&mut self.pending);
            goals.drain(..goals.len().saturating_sub(MAX_PENDING));
            let mut has_tried = false;
            for goal in goals {
                let is_stuck =
                    |vars: &Vec<u32>| vars.iter().all(|&var| self.vars[var as usize].value.is_none());
                if goal.waits_for.as_ref().is_some_and(is_stuck) {
                    self.pending.push(goal);
                    continue;
                }
                has_tried = true;
                if !self.settle(&goal.bound) {
                    let (mut vars, mut size) = (Vec::new(), 0);
                    for arg in goal.bound.args.iter() {
                        self.any_part(arg, &mut |part| {
                            vars.extend(if let Ty::Var(var) = part { Some(*var) } else { None });
                            size += 1;
                            size > MAX_SIZE
                        });
                    }
                    self.pending.extend((!vars.is_empty()).then_some(Goal { waits_for: Some(vars), ..goal }));
                }
            }
            if !has_tried {
                return;
            }
        }
    }
}

impl Bound {
    /// A bound like `T: Clone` has nothing to say about any type but the one that it is on.
    fn teaches(&self) -> bool {
        self.value.is_some() || self.args.len() > 1
    }
}
