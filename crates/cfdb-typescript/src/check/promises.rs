//! What `await` gives.

use std::rc::Rc;

use super::Checker;
use super::names::Entity;
use super::ty::{Operator, Type};

impl Checker<'_> {
    pub(super) fn awaited(&mut self, ty: &Type) -> Type {
        self.guarded(|this| {
            let (mut parts, mut has_promise) = (Vec::new(), false);
            for part in ty.parts() {
                let value = this.promised(part);
                has_promise |= value.is_some();
                parts.push(match (value, part) {
                    (Some(value), _) => this.awaited(&value),
                    (None, Type::Param(_) | Type::Deferred(..)) => {
                        Type::Deferred(Operator::Awaited, Rc::new([part.clone()]))
                    }
                    (None, _) => part.clone(),
                });
            }
            // A package's name for a promise is no name for its value.
            let promise_names = ty.parts().iter().map(|part| has_promise && part.is_declared_path());
            Type::join(
                parts.into_iter().zip(promise_names).filter(|(_, is_name)| !is_name).map(|(part, _)| part),
            )
        })
    }

    /// The value of a promise, or of a package's type that has a `then`. A conditional type gives its branch.
    fn promised(&mut self, ty: &Type) -> Option<Type> {
        match ty {
            Type::Instance(decl, args) if Some(*decl) == self.builtin_decl("Promise") => {
                Some(args.first().cloned().unwrap_or_default())
            }
            Type::Instance(decl, _) if self.program.is_installed(decl.file) => {
                let then = self.member(ty, "then");
                then.entities().find(|entity| matches!(entity, Entity::Decl(_)))?;
                let then = self.value_type(&then);
                let callback = self.first_parameter(&then);
                Some(self.first_parameter(&callback))
            }
            Type::Computed(computed, env) => self.branch(*computed, env),
            _ => None,
        }
    }
}
