//! Chooses among the functions of one name. Those that the arguments do not tell apart all stay.

use std::cmp::Ordering;

use super::conversions::{Level, Rank};
use super::deduction::{self, Fit, unify};
use super::definitions::are_same;
use super::names::Hit;
use super::ty::Ty;
use super::{Binder, Value, traits};
use crate::syntax::{DeclKind, Signature};

/// What a call gives.
#[derive(Clone, Copy)]
pub(super) struct Given<'g> {
    pub object: Option<&'g Value>,
    pub args: &'g [Value],
    pub template_args: Option<&'g [Ty]>,
    /// The object is an operator's first operand, which a function that is no member takes as an argument.
    pub is_operator: bool,
    /// An argument is a pack, so their number is not known.
    pub has_spread: bool,
    pub may_construct: bool,
}

pub(super) struct Candidate {
    /// With the arguments of its own template too.
    pub hit: Hit,
    pub returns: Ty,
    pub params: Vec<Ty>,
    /// Its first parameter is an operator's first operand.
    pub takes_operand: bool,
    /// For the object, and for each argument. Each has the type that it must fit.
    ranks: Vec<(Rank, Ty)>,
    /// `None` unless it is a template.
    detail: Option<usize>,
}

impl<'g> Given<'g> {
    pub fn of(args: &'g [Value]) -> Self {
        Self {
            object: None,
            args,
            template_args: None,
            is_operator: false,
            has_spread: false,
            may_construct: true,
        }
    }
}

impl Candidate {
    pub fn worst(&self) -> Level {
        self.ranks.iter().map(|(rank, _)| rank.level).max().unwrap_or(Level::Exact)
    }

    /// Whether it is chosen over another, whatever the unknown types are.
    fn beats(&self, other: &Self) -> bool {
        let mut is_better = false;
        for ((own, own_type), (theirs, their_type)) in self.ranks.iter().zip(&other.ranks) {
            match (own.level, theirs.level) {
                (Level::Unknown, Level::Unknown) if own_type.bare() == their_type.bare() => {}
                (Level::Exact, Level::Unknown) if self.detail.is_none() => is_better = true,
                (Level::Unknown, _) | (_, Level::Unknown) => return false,
                _ if own.compare(*theirs) == Ordering::Greater => return false,
                _ => is_better |= own.compare(*theirs) == Ordering::Less,
            }
        }
        is_better || other.detail.is_some_and(|theirs| self.detail.is_none_or(|own| own > theirs))
    }
}

impl Binder<'_> {
    /// As [`Self::best`], but a name that code calls is one of its functions, even if none seems to fit.
    pub(super) fn choose(&mut self, hits: &[Hit], given: &Given<'_>) -> Vec<Candidate> {
        let hits = self.distinct(hits);
        let is_plain = |hit: &Hit| self.workspace.decl(hit.symbol).template.is_empty();
        let best = if self.cx.is_c || matches!(&hits[..], [only] if is_plain(only)) {
            Vec::new()
        } else {
            self.best(&hits, given)
        };
        if !best.is_empty() {
            return best;
        }
        let counted = Vec::from_iter(
            hits.iter().filter(|hit| self.cx.is_c || self.takes(hit, given.args.len(), given)).cloned(),
        );
        let all = if counted.is_empty() { hits } else { counted };
        all.into_iter().map(|hit| self.unranked(hit, given)).collect()
    }

    /// Those that fit and that no other surely beats.
    pub(super) fn best(&mut self, hits: &[Hit], given: &Given<'_>) -> Vec<Candidate> {
        let mut fitting =
            Vec::from_iter(self.distinct(hits).into_iter().filter_map(|hit| self.candidate(hit, given)));
        if fitting.len() > 1 {
            fitting.retain(|it| self.is_enabled(&it.hit));
        }
        let is_beaten = Vec::from_iter(fitting.iter().map(|it| fitting.iter().any(|other| other.beats(it))));
        let mut is_beaten = is_beaten.iter();
        if is_beaten.clone().any(|it| !it) {
            fitting.retain(|_| is_beaten.next() != Some(&true));
        }
        fitting
    }

    /// Whether no parameter of a template has a condition that is known to fail.
    fn is_enabled(&mut self, hit: &Hit) -> bool {
        let params = self.workspace.decl(hit.symbol).template.iter();
        let mut conditions =
            params.flat_map(|param| param.default.iter().chain([&param.ty])).filter(|ty| ty.path().is_some());
        !conditions.any(|ty| traits::is_disabled(&self.within(hit, |this| this.ty(ty, ""))))
    }

    /// One declaration of each function: the one with the default arguments.
    fn distinct(&mut self, hits: &[Hit]) -> Vec<Hit> {
        let workspace = self.workspace;
        let mut found = Vec::<Hit>::new();
        let defaults = |hit: &Hit| {
            workspace
                .decl(hit.symbol)
                .kind
                .signature()
                .map(|it| it.params.iter().filter(|it| it.value.is_some()).count())
        };
        for hit in hits.iter().filter(|hit| defaults(hit).is_some()) {
            let is_same = |known: &&mut Hit| {
                let are_twins =
                    workspace.decl(known.symbol).is_definition && workspace.decl(hit.symbol).is_definition;
                !are_twins
                    && workspace.placed(known.symbol).scope == workspace.placed(hit.symbol).scope
                    && are_same(workspace, known.symbol, hit.symbol)
            };
            match found.iter_mut().find(is_same) {
                Some(known)
                    if defaults(hit) > defaults(known)
                        || defaults(hit) == defaults(known) && workspace.decl(known.symbol).is_definition =>
                {
                    *known = hit.clone()
                }
                Some(_) => {}
                None => found.push(hit.clone()),
            }
        }
        found
    }

    pub(super) fn takes(&self, hit: &Hit, count: usize, given: &Given<'_>) -> bool {
        let Some(signature) = self.workspace.decl(hit.symbol).kind.signature() else { return false };
        given.has_spread
            || count >= least_arguments(signature)
                && (signature.is_variadic || count <= signature.params.len())
    }

    fn unranked(&mut self, mut hit: Hit, given: &Given<'_>) -> Candidate {
        let template = &self.workspace.decl(hit.symbol).template;
        hit.env = self.apply(&hit, template, given.template_args.unwrap_or_default().to_vec()).0;
        let (returns, params) = self.function_parts(&hit);
        Candidate { hit, returns, params, takes_operand: false, ranks: Vec::new(), detail: None }
    }

    fn function_parts(&mut self, hit: &Hit) -> (Ty, Vec<Ty>) {
        if let Ty::Function(function) = self.declared_type(hit) {
            (function.0.clone(), function.1.clone())
        } else {
            Default::default()
        }
    }

    fn candidate(&mut self, mut hit: Hit, given: &Given<'_>) -> Option<Candidate> {
        let (workspace, decl) = (self.workspace, self.workspace.decl(hit.symbol));
        let signature = decl.kind.signature()?;
        let is_member = self.class_at(&workspace.placed(hit.symbol).scope).is_some();
        let operand = given.object.filter(|_| given.is_operator && !is_member);
        let args = Vec::from_iter(operand.into_iter().chain(given.args));
        if !self.takes(&hit, args.len(), given)
            || given.template_args.is_some() && decl.template.is_empty() && decl.path.last.args.is_none()
        {
            return None;
        }
        let mut ranks = Vec::new();
        if let Some(object) = given.object.filter(|_| operand.is_none()) {
            let has_object =
                is_member && !decl.marks.is_static && matches!(decl.kind, DeclKind::Function(..));
            if has_object
                && (object.ty.is_const() && !signature.is_const
                    || signature.is_for_rvalue && object.is_lvalue)
            {
                return None;
            }
            let is_adjusted = has_object.then_some(signature.is_const && !object.ty.is_const());
            ranks.push((Rank { level: Level::Exact, is_adjusted }, Ty::Unknown));
        }
        if let Some((written, given)) =
            decl.path.last.args.as_ref().and(given.template_args).map(|given| (&decl.path.last, given))
        {
            let written = self.within(&hit, |this| this.template_arguments(written)).unwrap_or_default();
            if written.iter().zip(given).any(|(written, given)| unify(written, given, &mut []) == Fit::No) {
                return None;
            }
        }
        let (mut detail, mut patterns) = (None, Vec::new());
        if !decl.template.is_empty() {
            let explicit = given.template_args.unwrap_or_default();
            patterns = self
                .function_parts(&Hit {
                    symbol: hit.symbol,
                    env: deduction::slots(&hit.env, &decl.template, explicit),
                })
                .1;
            let mut slots =
                Vec::from_iter((0..decl.template.len()).map(|position| explicit.get(position).cloned()));
            for ((pattern, arg), param) in patterns.iter().zip(&args).zip(&signature.params) {
                if !param.is_pack
                    && pattern.holds(&mut |part| matches!(part, Ty::Slot(_)))
                    && self.deduce(pattern, arg, &mut slots) == Fit::No
                {
                    return None;
                }
            }
            detail = Some(
                2 * patterns.iter().map(deduction::detail).sum::<usize>()
                    + usize::from(!signature.is_variadic),
            );
            let known = slots.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
            hit.env = self
                .apply(
                    &hit,
                    &decl.template,
                    slots.into_iter().take(known).map(Option::unwrap_or_default).collect(),
                )
                .0;
        }
        let (returns, params) = self.function_parts(&hit);
        if params.iter().chain([&returns]).any(traits::is_disabled) {
            return None;
        }
        for (position, arg) in args.into_iter().enumerate() {
            let is_packed = signature.params.iter().take(position + 1).any(|param| param.is_pack);
            let rank = match (params.get(position), patterns.get(position)) {
                _ if given.has_spread => Rank::of(Level::Unknown),
                _ if is_packed => Rank::of(Level::Exact),
                (_, Some(Ty::Reference(slot, true))) if matches!(**slot, Ty::Slot(_)) => {
                    Rank { level: Level::Exact, is_adjusted: Some(false) }
                }
                (_, Some(pattern)) if matches!(pattern.bare(), Ty::Slot(_)) && arg.ty.is_open() => {
                    Rank::of(Level::Exact)
                }
                (Some(param), _) => self.rank(arg, param, given.may_construct)?,
                (None, _) if position < signature.params.len() => Rank::of(Level::Unknown),
                (None, _) => Rank::of(Level::Ellipsis),
            };
            ranks.push((rank, params.get(position).cloned().unwrap_or_default()));
        }
        Some(Candidate { hit, returns, params, takes_operand: operand.is_some(), ranks, detail })
    }

    /// As [`unify`], with what a call allows: decay, added `const`, and a derived class for its base.
    fn deduce(&mut self, pattern: &Ty, arg: &Value, slots: &mut [Option<Ty>]) -> Fit {
        let (mut wanted, mut actual) = match pattern {
            Ty::Reference(inner, _) if !inner.is_const() && matches!(**inner, Ty::Slot(_)) => {
                (&**inner, &arg.ty)
            }
            _ => (pattern.bare(), arg.ty.bare()),
        };
        if let (Ty::Pointer(inner), Ty::Pointer(pointee)) = (wanted, actual) {
            (wanted, actual) =
                if inner.is_const() { (inner.bare(), pointee.bare()) } else { (&**inner, &**pointee) };
        }
        if matches!(actual, Ty::List(_) | Ty::Function(_)) && !matches!(wanted, Ty::Slot(_)) {
            return Fit::Maybe;
        }
        let fit = unify(wanted, actual, slots);
        match actual.bare() {
            Ty::Class(class) if fit == Fit::No => {
                self.ancestors(class).iter().map(|(base, _)| unify(wanted, base, slots)).min().unwrap_or(fit)
            }
            Ty::Outside(outside)
                if fit == Fit::No
                    && matches!(wanted, Ty::Outside(base) if outside.derives_from(&base.qname)) =>
            {
                Fit::Maybe
            }
            _ => fit,
        }
    }
}

pub(super) fn least_arguments(signature: &Signature) -> usize {
    signature.params.iter().filter(|param| param.value.is_none() && !param.is_pack).count()
}
