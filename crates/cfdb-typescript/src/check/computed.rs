//! The conditional and mapped types of packages. Each is worked out only when something is asked of it.

use super::Checker;
use super::names::{Entity, Found};
use super::ty::{Env, Type};
use crate::program::At;
use crate::summary::{Computation, Ty, TyId};

/// How deeply such types may stand for one another, since many are recursive.
const MAX_NESTING: u32 = 8;

impl Checker<'_> {
    /// The branch that a conditional type takes, or both if that is not known. `None` for a mapped type.
    pub(super) fn branch(&mut self, ty: At<TyId>, env: &Env) -> Option<Type> {
        let Ty::Computed { computation: Computation::Conditional, parts, params } = &self.program[ty] else {
            return None;
        };
        let &[checked, pattern, then, otherwise] = &parts[..] else { return Some(Type::Unknown) };
        Some(self.nested(|this| {
            let (checked, pattern) = (this.part(ty, checked, env), this.part(ty, pattern, env));
            let checked = this.apparent(&checked);
            let mut inference: Vec<_> =
                params.iter().map(|&param| (ty.file.at(param), Type::Unknown)).collect();
            this.unify(&pattern, &checked, &mut inference, 0);
            let is_met = inference.iter().any(|(_, ty)| !ty.is_unknown());
            let then = this.part(ty, then, &Env::of(inference).then(env));
            let taken = if is_met { then } else { Type::join([then, this.part(ty, otherwise, env)]) };
            this.apparent(&taken)
        }))
    }

    /// A member of a conditional or a mapped type.
    pub(super) fn computed_member(&mut self, ty: At<TyId>, env: &Env, name: &str) -> Found {
        if let Some(branch) = self.branch(ty, env) {
            return self.nested(|this| this.member(&branch, name));
        }
        let Ty::Computed { computation, parts, params } = &self.program[ty] else { return Found::default() };
        let (&[source, _], &[key]) = (&parts[..], &params[..]) else { return Found::default() };
        self.nested(|this| {
            let source = this.part(ty, source, env);
            let mut found = match computation {
                Computation::MappedMembers => this.member(&source, name),
                _ if this
                    .apparent(&source)
                    .parts()
                    .iter()
                    .any(|it| matches!(it, Type::Text(key) if key == name)) =>
                {
                    Found::of(Entity::Decl(ty.file.at(key)))
                }
                _ => Found::default(),
            };
            if !found.hits.is_empty() {
                let value = Env::of_value(this.mapped_value(ty, env, Type::Text(name.into())));
                found.hits.iter_mut().for_each(|(_, env)| *env = value.clone());
            }
            found
        })
    }

    /// The type that a mapped type gives to a key.
    pub(super) fn mapped_value(&mut self, ty: At<TyId>, env: &Env, key: Type) -> Type {
        let Ty::Computed { parts, params, .. } = &self.program[ty] else { return Type::Unknown };
        let (&[_, value], &[param]) = (&parts[..], &params[..]) else { return Type::Unknown };
        self.part(ty, value, &Env::of(vec![(ty.file.at(param), key)]).then(env))
    }

    fn part(&mut self, whole: At<TyId>, part: TyId, env: &Env) -> Type {
        let written = self.written(whole.file.at(part));
        self.substitute(&written, env)
    }

    fn nested<T: Default>(&mut self, compute: impl FnOnce(&mut Self) -> T) -> T {
        if self.nesting >= MAX_NESTING {
            return T::default();
        }
        self.nesting += 1;
        let result = self.guarded(compute);
        self.nesting -= 1;
        result
    }
}
