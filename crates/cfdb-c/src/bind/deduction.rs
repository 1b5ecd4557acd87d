//! Works out a template's arguments from the types that it is used with.

use super::ty::{Env, Ty};
use crate::syntax::{TemplateParam, Type};

/// The greater of two is that of both together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Yes,
    Maybe,
    No,
}

/// An env in which each parameter that is not `given` is a slot.
pub(super) fn slots(outer: &Env, params: &[TemplateParam], given: &[Ty]) -> Env {
    params.iter().enumerate().fold(outer.clone(), |env, (position, param)| {
        env.with(
            &param.name.text,
            given.get(position).filter(|_| !param.is_pack).cloned().unwrap_or(Ty::Slot(position)),
        )
    })
}

/// Whether a type is the same as a pattern, whose slots are filled on the way.
pub(super) fn unify(pattern: &Ty, actual: &Ty, slots: &mut [Option<Ty>]) -> Fit {
    let mut all = |patterns: &[Ty], actuals: &[Ty]| {
        patterns
            .iter()
            .zip(actuals)
            .map(|(pattern, actual)| unify(pattern, actual, slots))
            .max()
            .unwrap_or(Fit::Yes)
    };
    let is_vague = |ty: &Ty| match ty {
        Ty::Outside(outside) => !outside.is_standard,
        _ => matches!(ty, Ty::Unknown | Ty::Foreign | Ty::Parameter(_) | Ty::List(_)),
    };
    match (pattern, actual) {
        (Ty::Slot(position), _) => match slots.get_mut(*position) {
            Some(Some(known)) if !known.is_open() => unify(&known.clone(), actual, &mut []),
            Some(slot) => {
                *slot = Some(actual.clone());
                Fit::Yes
            }
            None => Fit::Maybe,
        },
        (Ty::Const(pattern), Ty::Const(actual)) | (Ty::Pointer(pattern), Ty::Pointer(actual)) => {
            unify(pattern, actual, slots)
        }
        (Ty::Reference(pattern, a), Ty::Reference(actual, b)) if a == b => unify(pattern, actual, slots),
        (Ty::Class(pattern), Ty::Class(actual)) if pattern.family == actual.family => {
            all(&pattern.args, &actual.args)
        }
        (Ty::Outside(pattern), Ty::Outside(actual)) if pattern.qname == actual.qname => {
            all(&pattern.args, &actual.args)
        }
        (Ty::Function(pattern), Ty::Function(actual)) => {
            let arity = if pattern.1.len() == actual.1.len() { Fit::Yes } else { Fit::Maybe };
            all(std::slice::from_ref(&pattern.0), std::slice::from_ref(&actual.0))
                .max(all(&pattern.1, &actual.1))
                .max(arity)
        }
        (Ty::Parameter(a), Ty::Parameter(b)) if a == b => Fit::Yes,
        (Ty::Class(_) | Ty::Enum(_), Ty::Foreign | Ty::Outside(_))
        | (Ty::Foreign | Ty::Outside(_), Ty::Class(_) | Ty::Enum(_)) => Fit::No,
        _ if is_vague(pattern) || is_vague(actual) => Fit::Maybe,
        _ if pattern == actual => Fit::Yes,
        _ => Fit::No,
    }
}

/// How much a pattern demands. Of two templates that fit, the one that demands more is chosen.
pub(super) fn detail(pattern: &Ty) -> usize {
    let mut count = 0;
    pattern.bare().holds(&mut |part| {
        count += usize::from(!matches!(part, Ty::Slot(_)));
        false
    });
    count
}

/// The type of something that is declared with `auto`.
pub(super) fn deduced(written: &Type, value: &Ty) -> Ty {
    match written {
        Type::Reference(inner, _) => {
            value.clone().const_if(matches!(**inner, Type::Const(_))).reference(false)
        }
        Type::Const(inner) => deduced(inner, value).const_if(true),
        Type::Pointer(inner) => match value.bare() {
            Ty::Pointer(pointee) => Ty::clone(pointee).const_if(matches!(**inner, Type::Const(_))).pointer(),
            other => other.derived().pointer(),
        },
        _ => value.bare().clone(),
    }
}
