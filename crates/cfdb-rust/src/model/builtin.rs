//! The types that the language itself defines, as the definitions of a unit of their own. That way
//! every type is a definition applied to arguments.

use super::{Def, DefId, DefKind, Scope, Unit, UnitId};

pub(crate) const UNIT: UnitId = UnitId(0);
/// A module that belongs to no crate, from which only public things are visible.
pub(crate) const OUTSIDE: DefId = DefId::root(UNIT);

/// Those up to `f128` can be written as names.
const NAMES: [&str; 29] = [
    "",
    "bool",
    "char",
    "str",
    "u8",
    "u16",
    "u32",
    "u64",
    "u128",
    "usize",
    "i8",
    "i16",
    "i32",
    "i64",
    "i128",
    "isize",
    "f16",
    "f32",
    "f64",
    "f128",
    "slice",
    "array",
    "tuple",
    "reference",
    "reference",
    "pointer",
    "pointer",
    "fn",
    "never",
];

const fn nth(index: u32) -> DefId {
    DefId { unit: UNIT, index }
}

pub(crate) const BOOL: DefId = nth(1);
pub(crate) const CHAR: DefId = nth(2);
pub(crate) const STR: DefId = nth(3);
pub(crate) const U8: DefId = nth(4);
pub(crate) const U32: DefId = nth(6);
pub(crate) const USIZE: DefId = nth(9);
pub(crate) const I32: DefId = nth(12);
pub(crate) const F64: DefId = nth(18);
pub(crate) const SLICE: DefId = nth(20);
pub(crate) const ARRAY: DefId = nth(21);
pub(crate) const TUPLE: DefId = nth(22);
pub(crate) const REF: DefId = nth(23);
pub(crate) const REF_MUT: DefId = nth(24);
pub(crate) const PTR: DefId = nth(25);
pub(crate) const PTR_MUT: DefId = nth(26);
/// A function pointer or a closure; its arguments are the parameters and then the result.
pub(crate) const FUNCTION: DefId = nth(27);
pub(crate) const NEVER: DefId = nth(28);

pub(crate) fn named(name: &str) -> Option<DefId> {
    (1..SLICE.index).find(|&index| NAMES[index as usize] == name).map(nth)
}

pub(crate) fn all() -> impl Iterator<Item = DefId> {
    (1..=NEVER.index).map(nth)
}

/// The stable types that can be written as names.
pub(crate) fn scalars() -> impl Iterator<Item = DefId> {
    (1..SLICE.index).filter(|&index| !matches!(NAMES[index as usize], "f16" | "f128")).map(nth)
}

pub(crate) fn is_integer(def: DefId) -> bool {
    def.unit == UNIT && (4..=15).contains(&def.index)
}

pub(crate) fn is_float(def: DefId) -> bool {
    def.unit == UNIT && (16..=19).contains(&def.index)
}

pub(crate) fn unit() -> Unit {
    let mut defs: Vec<Def> = NAMES.iter().map(|name| Def::new(DefKind::Primitive, (*name).into())).collect();
    defs[0] = Def { scope: Some(Box::<Scope>::default()), ..Def::new(DefKind::Module, "".into()) };
    Unit { defs, ..Unit::default() }
}
