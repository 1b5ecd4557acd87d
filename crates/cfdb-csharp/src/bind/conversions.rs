//! Implicit conversions.

use super::ty::{Fit, Ty};
use super::{Binder, Constant, Value};
use crate::outline::{TypeKind, TypeParam};

/// A numeric type, as far as conversions go.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Number {
    /// With its bits, and whether it has a sign.
    Whole(u8, bool),
    Char,
    Single,
    Double,
    Decimal,
}

impl Number {
    fn widens_to(self, other: Self) -> bool {
        match (self, other) {
            (Self::Char, Self::Whole(16, false)) | (Self::Single, Self::Double) => true,
            (Self::Char, _) => Self::Whole(16, false).widens_to(other),
            // An unsigned `int` may not fit a native one, nor that an `ulong`.
            (Self::Whole(32, false), Self::Whole(48, true))
            | (Self::Whole(48, false), Self::Whole(64, true)) => false,
            (Self::Whole(bits, is_signed), Self::Whole(more, has_sign)) => {
                bits < more && (has_sign || !is_signed)
            }
            (Self::Whole(..), Self::Single | Self::Double | Self::Decimal) => true,
            _ => false,
        }
    }
}

impl<'a> Binder<'a> {
    pub(super) fn number(&self, ty: &Ty) -> Option<Number> {
        Some(match self.key_of(ty).strip_prefix("System.")? {
            "SByte" => Number::Whole(8, true),
            "Byte" => Number::Whole(8, false),
            "Int16" => Number::Whole(16, true),
            "UInt16" => Number::Whole(16, false),
            "Int32" => Number::Whole(32, true),
            "UInt32" => Number::Whole(32, false),
            "IntPtr" => Number::Whole(48, true),
            "UIntPtr" => Number::Whole(48, false),
            "Int64" => Number::Whole(64, true),
            "UInt64" => Number::Whole(64, false),
            "Char" => Number::Char,
            "Single" => Number::Single,
            "Double" => Number::Double,
            "Decimal" => Number::Decimal,
            _ => return None,
        })
    }

    /// A constant is taken to be in the range of the type.
    pub(super) fn value_fit(&mut self, value: &Value, to: &Ty) -> Fit {
        let (from, target) = (self.number(&value.ty), self.unlifted(to));
        let is_converted = match value.constant {
            Constant::No => false,
            Constant::Zero if self.kind_of(&target) == Some(TypeKind::Enum) => true,
            Constant::Interpolated => {
                let key = self.key_of(to);
                matches!(key, "System.FormattableString" | "System.IFormattable")
                    || key.ends_with("InterpolatedStringHandler")
            }
            _ => matches!(
                (from, self.number(&target)),
                (Some(Number::Whole(32, true)), Some(Number::Whole(..)))
                    | (Some(Number::Whole(64, true)), Some(Number::Whole(64, false)))
            ),
        };
        self.converts(&value.ty, to).max(if is_converted { Fit::Yes } else { Fit::No })
    }

    /// With the operators that types declare.
    pub(super) fn converts(&mut self, from: &Ty, to: &Ty) -> Fit {
        let standard = self.converts_plainly(from, to);
        if standard >= Fit::Yes || self.number(from).and(self.number(to)).is_some() {
            return standard;
        }
        let (source, target) = (self.unlifted(from), self.unlifted(to));
        if source.is_unknown() || target.is_unknown() {
            return Fit::Maybe;
        }
        if self.is_interface(&source) || self.is_interface(&target) {
            return standard;
        }
        let holders = Vec::from_iter(self.classes(&source).all.iter().cloned().chain([target.clone()]));
        let operators =
            Vec::from_iter(holders.iter().flat_map(|holder| self.declared_in(holder, Some("op_Implicit"))));
        let lifted = if source != *from && target != *to { &source } else { from };
        let fits = operators.iter().filter_map(|operator| {
            let taken = self.converts_plainly(lifted, operator.signature.params.first()?);
            Some(taken.min(self.converts_plainly(&operator.signature.result, to)).min(Fit::Yes))
        });
        fits.fold(standard, Fit::max)
    }

    pub(super) fn converts_plainly(&mut self, from: &Ty, to: &Ty) -> Fit {
        let kept = self.keeps_identity(from, to);
        let changed = match (from, to, self.number(from).zip(self.number(to))) {
            _ if kept >= Fit::Yes => return kept,
            (.., Some((from, to))) if from.widens_to(to) => Fit::Yes,
            (Ty::Tuple(from), Ty::Tuple(to), _) if from.len() == to.len() => {
                from.iter().zip(to.iter()).map(|(a, b)| self.converts(&a.1, &b.1)).min().unwrap_or(Fit::Yes)
            }
            (Ty::Pointer(_), Ty::Pointer(target), _) if self.key_of(target) == "System.Void" => Fit::Yes,
            _ if self.unlifted(to) != *to => self.converts_plainly(&self.unlifted(from), &self.unlifted(to)),
            _ => Fit::No,
        };
        kept.max(changed.min(Fit::Yes))
    }

    /// Whether a value is of a type as it is, or when it is boxed. Only these conversions apply to a receiver.
    pub(super) fn keeps_identity(&mut self, from: &Ty, to: &Ty) -> Fit {
        let same = from.same(to);
        let is = |condition: bool| if condition { Fit::Yes } else { Fit::No };
        let other = match (from, to) {
            _ if same == Fit::Exact => return same,
            (Ty::Pointer(_), _) => Fit::No,
            _ if self.key_of(to) == "System.Object" => {
                is(!matches!(self.key_of(from), "System.Void" | "System.Span`1" | "System.ReadOnlySpan`1"))
            }
            (Ty::Unknown, _) | (_, Ty::Unknown) => Fit::Maybe,
            (Ty::Null, Ty::Param(_)) => is(!self.is_value_type(to)),
            (Ty::Null, _) => is(!self.is_value_type(to) || self.unlifted(to) != *to),
            (Ty::Absent(_), Ty::Absent(_)) => Fit::Maybe,
            (Ty::Absent(_), _) => {
                let is_sealed = !matches!(self.kind_of(to), Some(TypeKind::Class | TypeKind::Interface))
                    || self.key_of(to) == "System.String";
                // What a package declares extends nothing of the workspace.
                is(!is_sealed && self.item_of(to).is_none()).min(Fit::Maybe)
            }
            (_, Ty::Absent(_)) => {
                let (classes, interfaces) = (self.classes(from), self.interfaces(from));
                let listed = classes.absent.iter().chain(&interfaces.absent).map(|base| base.same(to));
                listed.fold(is(classes.is_open || interfaces.is_open).min(Fit::Maybe), Fit::max)
            }
            (Ty::Array(from, rank), Ty::Array(to, other)) if rank == other => self.varies(from, to, 1),
            (Ty::Param(_), Ty::Param(_)) => is(self.constraints(from).contains(to)),
            (_, Ty::Named(..)) => {
                self.deeper(Fit::Maybe, |this| this.extends(&this.unlifted(from), to, from))
            }
            _ => Fit::No,
        };
        same.max(other.min(Fit::Yes))
    }

    /// The one of two types that the other converts to. An unknown one might be either.
    pub(super) fn common_type(&mut self, a: &Ty, b: &Ty) -> Ty {
        match (a, b) {
            (Ty::Null, other) | (other, Ty::Null) => self.nullable(other.clone()),
            (Ty::Unknown, other) | (other, Ty::Unknown) if self.key_of(other) == "System.String" => {
                other.clone()
            }
            _ if self.converts(b, a) >= Fit::Yes => a.clone(),
            _ if self.converts(a, b) >= Fit::Yes => b.clone(),
            _ => Ty::Unknown,
        }
    }

    /// Whether a type argument may stand for a parameter. `constraints` are that one's, with the arguments put in.
    pub(super) fn satisfies(&mut self, arg: &Ty, param: &TypeParam, constraints: &[Ty]) -> Fit {
        if arg.is_unknown() {
            return if constraints.is_empty() { Fit::Yes } else { Fit::Maybe };
        }
        let is_struct = self.is_value_type(arg);
        if param.is_struct && (!is_struct || self.unlifted(arg) != *arg) || param.is_class && is_struct {
            return Fit::No;
        }
        constraints.iter().map(|constraint| self.keeps_identity(arg, constraint)).fold(Fit::Yes, Fit::min)
    }

    /// `whole` is `from` with its `?`.
    fn extends(&mut self, from: &Ty, to: &Ty, whole: &Ty) -> Fit {
        let Some(decl) = self.decl_of(to) else { return Fit::No };
        let supertypes = match decl.kind {
            TypeKind::Interface => self.interfaces(from),
            TypeKind::Class => self.classes(from),
            _ => Default::default(),
        };
        let mut best =
            if supertypes.absent.is_empty() || self.item_of(to).is_some() { Fit::No } else { Fit::Maybe };
        for base in supertypes.all.iter().chain([whole]).filter(|base| base.id() == to.id()) {
            let outer = to.args().len().saturating_sub(decl.type_params.len());
            let variances =
                std::iter::repeat_n(0, outer).chain(decl.type_params.iter().map(|param| param.variance));
            let args = base.args().iter().zip(to.args()).zip(variances);
            best = best.max(
                args.map(|((own, wanted), variance)| self.varies(own, wanted, variance))
                    .fold(Fit::Yes, Fit::min),
            );
        }
        best
    }

    fn varies(&mut self, own: &Ty, wanted: &Ty, variance: i8) -> Fit {
        let (from, to) = if variance < 0 { (wanted, own) } else { (own, wanted) };
        if variance == 0 || self.is_value_type(from) {
            own.same(wanted)
        } else {
            self.keeps_identity(from, to)
        }
    }
}
