//! Infers a generic method's type arguments from the arguments of a call.

use super::Binder;
use super::arguments::{Argument, Form};
use super::ty::{Fit, ParamId, Ty};

/// How a type that was met constrains a type parameter, from the least telling.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Bound {
    Upper,
    Lower,
    Exact,
}

struct Inference<'i> {
    params: &'i [ParamId],
    found: Vec<Option<(Bound, Ty)>>,
    /// Something unknown stood where it could have told a type.
    is_unsure: bool,
}

impl Inference<'_> {
    fn is_open(&self, ty: &Ty) -> bool {
        ty.holds(&mut |part| self.position(part).is_some_and(|at| self.found[at].is_none()))
    }

    fn mentions(&self, ty: &Ty) -> bool {
        ty.holds(&mut |part| self.position(part).is_some())
    }

    fn position(&self, ty: &Ty) -> Option<usize> {
        self.params.iter().position(|&param| *ty == Ty::Param(param))
    }

    fn args(&self) -> Vec<Ty> {
        self.found.iter().map(|found| found.as_ref().map(|(_, ty)| ty.clone()).unwrap_or_default()).collect()
    }
}

impl<'a> Binder<'a> {
    /// `wanted` has the type of the parameter that each argument fills. `None` if the compiler could not infer them.
    pub(super) fn infer(
        &mut self,
        params: &[ParamId],
        args: &[&Argument<'a>],
        wanted: &[Ty],
    ) -> Option<Vec<Ty>> {
        let mut state = Inference { params, found: vec![None; params.len()], is_unsure: false };
        let mut functions = Vec::new();
        for (&arg, wanted) in args.iter().zip(wanted) {
            match (&arg.form, self.invoked(wanted).filter(|_| state.mentions(wanted))) {
                (Form::Typed, _) => self.bound(&mut state, &arg.value.ty, wanted, Bound::Lower),
                (Form::Lambda(lambda), Some(invoke)) => {
                    for (written, wanted) in lambda.written.iter().flatten().zip(&invoke.signature.params) {
                        self.bound(&mut state, written, wanted, Bound::Exact);
                    }
                    functions.push((arg, invoke));
                }
                (Form::Group(_), Some(invoke)) => functions.push((arg, invoke)),
                // What has no type of its own tells nothing of a bare type parameter.
                (Form::Targeted(_), _) if state.position(wanted).is_some() => {}
                _ => state.is_unsure |= state.mentions(wanted),
            }
        }
        // A function tells its result once its parameters are known.
        while !functions.is_empty() {
            let ready = functions
                .iter()
                .position(|(_, invoke)| !invoke.signature.params.iter().any(|it| state.is_open(it)));
            let (arg, invoke) = functions.remove(ready.unwrap_or(0));
            let (known, wanted) = (state.args(), &invoke.signature.result);
            let inputs =
                Vec::from_iter(invoke.signature.params.iter().map(|ty| ty.substituted(params, &known)));
            for (&param, found) in params.iter().zip(&mut state.found) {
                let is_input =
                    invoke.signature.params.iter().any(|ty| ty.holds(&mut |part| *part == Ty::Param(param)));
                found.iter_mut().filter(|_| is_input).for_each(|(bound, _)| *bound = Bound::Exact);
            }
            if state.mentions(wanted) {
                let result = self.result_of_function(arg, &inputs, &invoke)?;
                match (result.args(), wanted.args(), self.key_of(wanted)) {
                    ([given], [wanted], "System.Threading.Tasks.ValueTask`1") => {
                        self.bound(&mut state, given, wanted, Bound::Lower)
                    }
                    _ if self.key_of(&result) == "System.Void" => return None,
                    _ => self.bound(&mut state, &result, wanted, Bound::Lower),
                }
            }
        }
        (state.is_unsure || state.found.iter().all(Option::is_some)).then(|| state.args())
    }

    fn bound(&mut self, state: &mut Inference<'_>, given: &Ty, wanted: &Ty, bound: Bound) {
        if !state.mentions(wanted) || *given == Ty::Null {
            return;
        }
        match (given, wanted, state.position(wanted)) {
            (Ty::Unknown, ..) => state.is_unsure = true,
            (.., Some(at)) => {
                let is_better = state.found[at].as_ref().is_none_or(|(known, ty)| match bound.cmp(known) {
                    std::cmp::Ordering::Equal => {
                        bound == Bound::Lower && self.converts(ty, given) == Fit::Yes
                    }
                    order => order.is_gt(),
                });
                if is_better {
                    state.found[at] = Some((bound, given.clone()));
                }
            }
            (Ty::Array(given, _), Ty::Array(wanted, _), _) | (Ty::Pointer(given), Ty::Pointer(wanted), _) => {
                self.bound(state, given, wanted, bound);
            }
            (Ty::Tuple(given), Ty::Tuple(wanted), _) => {
                given
                    .iter()
                    .zip(wanted.iter())
                    .for_each(|(given, wanted)| self.bound(state, &given.1, &wanted.1, bound));
            }
            (_, Ty::Absent(wanted), _) => {
                let (classes, interfaces) = (self.classes(given), self.interfaces(given));
                let mut bases = classes.absent.iter().chain(&interfaces.absent);
                match bases.find(|base| matches!(base, Ty::Absent(base) if base.name() == wanted.name())) {
                    Some(Ty::Absent(base)) => base
                        .args
                        .iter()
                        .zip(&wanted.args)
                        .for_each(|(a, b)| self.bound(state, a, b, Bound::Exact)),
                    _ => state.is_unsure = true,
                }
            }
            (_, Ty::Named(id, args), _) => match (self.seen_as(given, *id), &args[..], self.key_of(wanted)) {
                (Some(base), ..) => {
                    let variances =
                        self.definition(*id).params.iter().map(|param| self.types.params[param.0].0.variance);
                    for ((given, wanted), variance) in
                        base.args().iter().zip(args.iter()).zip(Vec::from_iter(variances))
                    {
                        let inner = match (variance, bound) {
                            _ if self.is_value_type(given) => Bound::Exact,
                            (1, Bound::Lower) | (-1, Bound::Upper) => Bound::Lower,
                            (-1, Bound::Lower) | (1, Bound::Upper) => Bound::Upper,
                            _ => Bound::Exact,
                        };
                        self.bound(state, given, wanted, inner);
                    }
                }
                (None, [element], "System.Span`1" | "System.ReadOnlySpan`1") => {
                    let is_span = matches!(given, Ty::Array(..))
                        || matches!(self.key_of(given), "System.Span`1" | "System.String");
                    let given = if is_span { self.element_of(given) } else { Ty::Null };
                    self.bound(state, &given, element, Bound::Lower);
                }
                _ => state.is_unsure |= !self.interfaces(given).absent.is_empty(),
            },
            _ => {}
        }
    }
}
