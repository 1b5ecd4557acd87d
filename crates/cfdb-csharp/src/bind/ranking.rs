//! Which of two methods that can both take a call's arguments is the better.

use std::cmp::Ordering;

use super::Binder;
use super::arguments::{Argument, Form};
use super::conversions::Number;
use super::overloads::Candidate;
use super::ty::{Fit, Ty};
use crate::outline::Passing;

impl<'a> Binder<'a> {
    /// False also where that depends on a type which is not known.
    pub(super) fn is_better(&mut self, a: &Candidate<'a>, b: &Candidate<'a>, args: &[&Argument<'a>]) -> bool {
        let (mut wins, mut are_alike) = (false, true);
        for ((arg, own), other) in args.iter().zip(&a.params).zip(&b.params) {
            if own == other || own.same(other) == Fit::Exact {
                continue;
            }
            are_alike = false;
            match self.compare_targets(arg, own, other) {
                Some(Ordering::Less) | None => return false,
                Some(order) => wins |= order.is_gt(),
            }
        }
        let has_defaults = |it: &Candidate<'a>| {
            (0..it.found.member.params.len())
                .any(|at| !it.positions.contains(&at) && it.found.member.params[at].is_optional)
        };
        let is_generic = |it: &Candidate<'a>| !it.found.signature.type_params.is_empty();
        let takes_span = |it: &Candidate<'a>| {
            it.is_expanded && !matches!(it.found.signature.params.last(), Some(Ty::Array(..)))
        };
        let by_reference = |it: &Candidate<'a>| {
            it.found.member.params.iter().filter(|param| param.passing == Passing::In).count()
        };
        let declared = |it: &Candidate<'a>| {
            Vec::from_iter(it.positions.iter().filter_map(|&at| it.found.declared.params.get(at).cloned()))
        };
        let if_alike = |order: Ordering| if are_alike { order } else { Ordering::Equal };
        wins || if_alike(is_generic(b).cmp(&is_generic(a)))
            .then(b.is_expanded.cmp(&a.is_expanded))
            .then_with(|| {
                if a.is_expanded {
                    a.found.member.params.len().cmp(&b.found.member.params.len())
                } else {
                    Ordering::Equal
                }
            })
            .then_with(|| has_defaults(b).cmp(&has_defaults(a)))
            .then_with(|| if_alike(specificity(&declared(a), &declared(b))))
            .then_with(|| {
                if_alike(by_reference(b).cmp(&by_reference(a)).then(takes_span(a).cmp(&takes_span(b))))
            })
            .is_gt()
    }

    /// `Greater` if an argument converts better to the first type.
    fn compare_targets(&mut self, arg: &Argument<'a>, a: &Ty, b: &Ty) -> Option<Ordering> {
        match (&arg.form, self.invoked(a).zip(self.invoked(b))) {
            (Form::Typed, _) => self.compare_for(&arg.value.ty, a, b),
            (Form::Lambda(_) | Form::Group(_), Some((first, second))) => {
                let [own, other] = [&first, &second].map(|invoke| invoke.signature.result.clone());
                if first.signature.params != second.signature.params || own == other {
                    return Some(Ordering::Equal);
                }
                let result = self.result_of_function(arg, &first.signature.params, &first)?;
                let [gives_none, other_gives_none] =
                    [&own, &other].map(|it| self.key_of(it) == "System.Void");
                match (result.args(), own.args(), other.args()) {
                    _ if gives_none || other_gives_none => Some(other_gives_none.cmp(&gives_none)),
                    ([result], [own], [other]) if matches!(&arg.form, Form::Lambda(it) if it.is_async) => {
                        self.compare_for(result, own, other)
                    }
                    _ => self.compare_for(&result, &own, &other),
                }
            }
            (Form::Targeted(node), _) if node.is("collection_expression") => {
                let is_span = |ty: &Ty| self.key_of(ty) == "System.ReadOnlySpan`1";
                Some(is_span(a).cmp(&is_span(b)))
                    .filter(|order| order.is_ne())
                    .or_else(|| self.compare_types(a, b))
            }
            _ => self.compare_types(a, b),
        }
    }

    fn compare_for(&mut self, given: &Ty, a: &Ty, b: &Ty) -> Option<Ordering> {
        let [first, second] = [a, b].map(|ty| given.same(ty));
        match (first == Fit::Exact).cmp(&(second == Fit::Exact)) {
            Ordering::Equal if given.is_unknown() || first.max(second) == Fit::Maybe => None,
            Ordering::Equal if self.converts(given, a).min(self.converts(given, b)) == Fit::Maybe => None,
            Ordering::Equal => self.compare_types(a, b),
            order => Some(order),
        }
    }

    /// The narrower type is the better, and a signed one is better than an unsigned.
    fn compare_types(&mut self, a: &Ty, b: &Ty) -> Option<Ordering> {
        let (forth, back) = (self.converts(a, b), self.converts(b, a));
        let by_sign = match (self.number(&self.unlifted(a)), self.number(&self.unlifted(b))) {
            (Some(Number::Whole(_, first)), Some(Number::Whole(_, second))) => first.cmp(&second),
            _ => Ordering::Equal,
        };
        (forth != Fit::Maybe && back != Fit::Maybe)
            .then(|| (forth >= Fit::Yes).cmp(&(back >= Fit::Yes)).then(by_sign))
    }
}

/// A type parameter is less specific than any other type.
fn specificity(a: &[Ty], b: &[Ty]) -> Ordering {
    let orders = Vec::from_iter(a.iter().zip(b).map(|pair| match pair {
        (Ty::Array(a, _), Ty::Array(b, _)) => specificity(std::slice::from_ref(a), std::slice::from_ref(b)),
        (Ty::Named(_, a), Ty::Named(_, b)) => specificity(a, b),
        (a, b) => matches!(b, Ty::Param(_)).cmp(&matches!(a, Ty::Param(_))),
    }));
    orders.contains(&Ordering::Greater).cmp(&orders.contains(&Ordering::Less))
}
