//! How well a value fits a parameter.

use std::cmp::Ordering;
use std::rc::Rc;

use super::deduction::{Fit, unify};
use super::names::Hit;
use super::overloads::Given;
use super::ty::{Instance, Ty};
use super::{Binder, Value};
use crate::link::listed;
use crate::syntax::DeclKind;

/// From the best fit to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Exact,
    Promotion,
    /// With how far the base is that a class is converted to.
    Conversion(u8),
    /// By a constructor or a conversion function.
    Constructed,
    Ellipsis,
    /// It may be any of the others, or none.
    Unknown,
}

#[derive(Clone, Copy)]
pub(super) struct Rank {
    pub level: Level,
    /// For a reference or a pointer, whether it adds `const` or misses that the value is a temporary.
    pub is_adjusted: Option<bool>,
}

const ANY_CONVERSION: Level = Level::Conversion(u8::MAX - 1);

impl Rank {
    pub fn of(level: Level) -> Self {
        Self { level, is_adjusted: None }
    }

    /// `Less` is better. Neither may be unknown.
    pub fn compare(self, other: Self) -> Ordering {
        let adjustments = self.is_adjusted.zip(other.is_adjusted);
        self.level.cmp(&other.level).then(adjustments.map_or(Ordering::Equal, |(own, other)| own.cmp(&other)))
    }
}

impl Binder<'_> {
    /// `None` if it surely does not fit. A value is converted by at most one function, if it `may_construct`.
    pub(super) fn rank(&mut self, value: &Value, param: &Ty, may_construct: bool) -> Option<Rank> {
        let (from, to) = (value.ty.bare(), param.bare());
        let level = match self.standard_conversion(value, to) {
            Some(level) => level,
            None if may_construct => self.deeper(|this| this.user_conversion(value, to))?,
            None => return None,
        };
        let is_same_object = level == Level::Exact
            || matches!((from, level), (Ty::Class(_) | Ty::Outside(_), Level::Conversion(_)));
        let is_lvalue = value.is_lvalue && is_same_object;
        let is_adjusted = match (param, from, to) {
            _ if level == Level::Unknown => None,
            (Ty::Reference(_, true), ..)
                if is_lvalue || value.ty.is_const() && is_same_object && !param.is_const() =>
            {
                return None;
            }
            (Ty::Reference(_, true), ..) => Some(false),
            (Ty::Reference(..), ..) if param.is_const() => Some(!is_lvalue || !value.ty.is_const()),
            (Ty::Reference(..), ..) if !is_lvalue || value.ty.is_const() => return None,
            (Ty::Reference(..), ..) => Some(false),
            (_, Ty::Pointer(from), Ty::Pointer(to)) => Some(from.is_const() != to.is_const()),
            _ => None,
        };
        Some(Rank { level, is_adjusted })
    }

    fn standard_conversion(&mut self, value: &Value, to: &Ty) -> Option<Level> {
        let from = value.ty.bare();
        let fit = unify(to, from, &mut []);
        match (from, to) {
            _ if fit == Fit::Yes => Some(Level::Exact),
            (Ty::List(elements), Ty::Primitive(_) | Ty::Pointer(_) | Ty::Enum(_)) => {
                (elements.len() < 2).then_some(Level::Unknown)
            }
            (Ty::List(_), Ty::Outside(to)) if to.qname == "std::initializer_list" => Some(Level::Exact),
            (Ty::Primitive(from), Ty::Primitive(to)) => {
                let is_small = ["bool", "char", "signed char", "unsigned char", "short", "unsigned short"]
                    .contains(from);
                Some(if is_small && *to == "int" || (*from, *to) == ("float", "double") {
                    Level::Promotion
                } else {
                    ANY_CONVERSION
                })
            }
            (Ty::Enum(symbol), Ty::Primitive(to)) => {
                let is_scoped =
                    matches!(self.workspace.decl(*symbol).kind, DeclKind::Enum { is_scoped: true });
                (!is_scoped).then_some(if *to == "int" { Level::Promotion } else { ANY_CONVERSION })
            }
            (Ty::Constant(_), Ty::Primitive(_)) => Some(Level::Unknown),
            (Ty::Null, Ty::Pointer(_)) => Some(ANY_CONVERSION),
            (Ty::Primitive(_), Ty::Pointer(_)) if value.is_zero => Some(ANY_CONVERSION),
            (Ty::Pointer(_) | Ty::Function(_), Ty::Primitive("bool")) => Some(Level::Conversion(u8::MAX)),
            (Ty::Function(_), Ty::Pointer(to)) | (Ty::Pointer(to), Ty::Function(_)) => {
                matches!(to.bare(), Ty::Function(_) | Ty::Unknown).then_some(Level::Unknown)
            }
            (Ty::Pointer(from), Ty::Pointer(to)) if from.is_const() && !to.is_const() && !to.is_open() => {
                None
            }
            (Ty::Pointer(from), Ty::Pointer(to)) => match unify(to.bare(), from.bare(), &mut []) {
                Fit::Yes => Some(Level::Exact),
                Fit::Maybe => Some(Level::Unknown),
                Fit::No if *to.bare() == Ty::Primitive("void") => Some(ANY_CONVERSION),
                Fit::No => self.upcast(from.bare(), to.bare()),
            },
            (Ty::Outside(from), Ty::Primitive(_) | Ty::Pointer(_)) => {
                (!from.is_plain_class()).then_some(Level::Unknown)
            }
            _ if fit == Fit::Maybe => Some(Level::Unknown),
            _ => self.upcast(from, to),
        }
    }

    fn upcast(&mut self, from: &Ty, to: &Ty) -> Option<Level> {
        let bases = match (from, to) {
            (Ty::Class(class), Ty::Class(_) | Ty::Outside(_)) => self.ancestors(class),
            (Ty::Outside(from), Ty::Outside(to)) => {
                return from.derives_from(&to.qname).then_some(Level::Conversion(1));
            }
            _ => return None,
        };
        let levels = bases.iter().filter_map(|(base, distance)| match unify(to, base, &mut []) {
            Fit::Yes => Some(Level::Conversion(*distance)),
            Fit::Maybe => Some(Level::Unknown),
            Fit::No => matches!(base, Ty::Outside(_)).then(|| self.upcast(base, to))?,
        });
        levels.min()
    }

    fn user_conversion(&mut self, value: &Value, to: &Ty) -> Option<Level> {
        let from = value.ty.bare();
        let is_sure = |level: Level| if level == Level::Unknown { level } else { Level::Constructed };
        let by_constructor = match (from, to) {
            (_, Ty::Class(class)) => self.converting(class, value).map(|(_, level)| is_sure(level)),
            (Ty::Pointer(character), Ty::Outside(to)) if to.is_string() => match character.bare() {
                Ty::Primitive(name) => name.contains("char").then_some(Level::Constructed),
                other => (other.is_open() || *other == Ty::Foreign).then_some(Level::Unknown),
            },
            (Ty::Outside(from), Ty::Outside(to)) if to.is_string() => {
                (from.is_string() && to.qname.ends_with("view")).then_some(Level::Constructed)
            }
            (_, Ty::Outside(to))
                if to.is_string() || to.element().is_some() || to.qname.ends_with("stream") =>
            {
                None
            }
            (Ty::Primitive(_) | Ty::Enum(_) | Ty::Class(_) | Ty::Pointer(_), Ty::Outside(to))
                if to.qname.ends_with("_ptr") =>
            {
                None
            }
            (_, Ty::Outside(_) | Ty::Foreign) => Some(Level::Unknown),
            _ => None,
        };
        let by_function = match from {
            Ty::Class(class) => self.conversions(class, to).first().map(|(_, level)| is_sure(*level)),
            _ => None,
        };
        by_constructor.into_iter().chain(by_function).min()
    }

    /// The best of the constructors that turn a value into a class unasked.
    pub(super) fn converting(&mut self, class: &Instance, value: &Value) -> Option<(Vec<Hit>, Level)> {
        let mut constructors = self.constructors(class);
        constructors.retain(|hit| !self.workspace.decl(hit.symbol).marks.is_explicit);
        let best = self
            .best(&constructors, &Given { may_construct: false, ..Given::of(std::slice::from_ref(value)) });
        let level = best.iter().map(|it| it.worst()).max()?;
        Some((best.into_iter().map(|it| it.hit).collect(), level))
    }

    /// The conversion functions of a class and its bases that lead to a type, the best first.
    pub(super) fn conversions(&mut self, class: &Rc<Instance>, to: &Ty) -> Vec<(Hit, Level)> {
        let bases = self
            .ancestors(class)
            .into_iter()
            .filter_map(|(base, _)| if let Ty::Class(base) = base { Some(base) } else { None });
        let mut found = Vec::new();
        for class in std::iter::once(Rc::clone(class)).chain(bases) {
            for symbol in self.declared_in(class.symbol, listed::CONVERSIONS) {
                let hit = Hit { symbol, env: class.env.clone() };
                let Ty::Function(function) = self.declared_type(&hit) else { continue };
                let result = Value { ty: function.0.referent().clone(), ..Value::default() };
                if !self.workspace.decl(symbol).marks.is_explicit {
                    found.extend(self.standard_conversion(&result, to).map(|level| (hit, level)));
                }
            }
        }
        found.sort_by_key(|(_, level)| *level);
        found
    }
}
