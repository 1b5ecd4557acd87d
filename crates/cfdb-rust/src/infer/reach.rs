//! Which of the workspace's impls a use of a standard trait leads to, also by way of other crates' impls.

use super::solve::{Rigor, Selection};
use super::{Infer, VarKind};
use crate::model::{DefId, DefKind, builtin};
use crate::types::Ty;

/// How many impls in a row may pass a call on, as those of `&`, `Box` and `Vec` do.
const MAX_WRAPPERS: usize = 8;

/// Of a trait with this many methods, such as `Iterator`, impls seldom have more than the first.
const MANY_METHODS: usize = 16;

#[derive(Default)]
pub(crate) struct Reached {
    pub impls: Vec<DefId>,
    /// A trait with an impl in the workspace that fits types which are not all known, and its `Self`.
    pub possible: Option<(DefId, Ty)>,
}

impl Infer<'_, '_> {
    /// An outside impl is taken to call the impls of `passed_on` that its `where` clause demands.
    pub fn reached_impls(&mut self, of: DefId, args: &[Ty], passed_on: &[DefId]) -> Reached {
        let mut reached = Reached::default();
        self.trial(|infer| infer.reach(of, args, passed_on, MAX_WRAPPERS, &mut reached));
        reached
    }

    /// Whether a call of an outside trait's method, with these arguments of the trait, can lead to no impl in the
    /// workspace: all the types are known, and none of them is or holds a type that has such an impl.
    pub fn is_settled(&mut self, method: DefId, args: &[Ty]) -> bool {
        let (world, mut own) = (self.types.world, Vec::new());
        let of = world.parent(method);
        let mut methods = world.children(of).filter(|(_, def)| def.kind == DefKind::Fn).map(|(id, _)| id);
        let is_usual = methods.next() == Some(method) || methods.count() < MANY_METHODS;
        if world.is_member(of) || world.def(of).kind != DefKind::Trait || !is_usual {
            return false;
        }
        for (position, arg) in args.iter().enumerate() {
            let mut is_open = |ty: &Ty| match ty {
                Ty::App(head, _) if world.is_member(*head) => {
                    own.push(ty.clone());
                    position > 0
                }
                Ty::App(..) => false,
                _ => self.kind_of(ty).is_none_or(|kind| kind == VarKind::Any),
            };
            if self.deep(arg).contains(&mut is_open) {
                return false;
            }
        }
        own.into_iter().all(|ty| {
            let impls = self.types.trait_impls(of, &[ty.head(), Some(builtin::REF)], &[ty], self.env.module);
            impls.iter().all(|header| !world.is_member(header.def))
        })
    }

    fn reach(&mut self, of: DefId, args: &[Ty], passed_on: &[DefId], wrappers: usize, reached: &mut Reached) {
        let world = self.types.world;
        let known: Vec<Ty> = args.iter().map(|arg| self.known_part(&self.deep(arg))).collect();
        let is_vague = known.iter().any(|ty| ty.contains(&mut |part| *part == Ty::Unknown));
        let mut is_own = |ty: &Ty| ty.head().is_some_and(|head| world.is_member(head));
        if !is_vague && !known.iter().any(|ty| ty.contains(&mut is_own)) {
            return;
        }
        let snapshot = self.snapshot();
        let selection = self.nested(|infer| infer.select(of, args, Rigor::Checked));
        let is_settled = match selection.unwrap_or(Selection::Ambiguous) {
            Selection::Impl(impls, ..) if world.is_member(impls[0]) => {
                reached.impls.extend(impls);
                true
            }
            Selection::Impl(impls, own, _) => {
                for predicate in self.types.predicates(impls[0]).iter().filter(|_| wrappers > 0) {
                    if predicate.value.is_none() && passed_on.contains(&predicate.def) {
                        let bound = predicate.map(&mut |ty| self.instantiate(ty, &own));
                        self.reach(bound.def, &bound.args, passed_on, wrappers - 1, reached);
                    }
                }
                !is_vague
            }
            Selection::Nothing | Selection::Given => !is_vague,
            Selection::Ambiguous => false,
        };
        self.roll_back(snapshot);
        if !is_settled && reached.possible.is_none() && self.may_fit_own_impl(of, &known) {
            reached.possible = Some((of, without_variables(&known[0])));
        }
    }

    fn may_fit_own_impl(&mut self, of: DefId, args: &[Ty]) -> bool {
        let headers = self.types.workspace_impls(of, args[0].head(), self.env.module);
        headers.iter().any(|header| self.trial(|infer| infer.match_impl(header, args).is_some()))
    }

    /// A type with `Unknown` for each part that its users choose, or that inference did not find.
    fn known_part(&self, ty: &Ty) -> Ty {
        match ty {
            Ty::Var(_) if self.kind_of(ty) != Some(VarKind::Any) => ty.clone(),
            Ty::App(..) | Ty::Bounded { is_dyn: true, .. } => ty.map(&mut |part| self.known_part(part)),
            _ => Ty::Unknown,
        }
    }
}

fn without_variables(ty: &Ty) -> Ty {
    if matches!(ty, Ty::Var(_)) { Ty::Unknown } else { ty.map(&mut without_variables) }
}
