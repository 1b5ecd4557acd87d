//! The standard's questions about types, as far as they decide among overloads.

use super::deduction::{Fit, unify};
use super::ty::Ty;

/// What `std::enable_if` gives where its condition fails. A function with it in its type is no candidate.
const DISABLED: Ty = Ty::Constant(smol_str::SmolStr::new_static("<disabled>"));

pub(super) fn is_disabled(ty: &Ty) -> bool {
    ty.holds(&mut |part| *part == DISABLED)
}

pub(super) fn constant(truth: Option<bool>) -> Ty {
    truth.map_or(Ty::Unknown, |truth| Ty::Constant(truth.to_string().into()))
}

pub(super) fn truth(ty: &Ty) -> Option<bool> {
    if let Ty::Constant(text) = ty.bare() { text.parse().ok() } else { None }
}

/// The value of `left && right` or `left || right`, if that is known.
pub(super) fn joined(is_and: bool, left: &Ty, right: &Ty) -> Option<bool> {
    match (truth(left), truth(right)) {
        (Some(known), _) | (_, Some(known)) if known != is_and => Some(known),
        (Some(_), Some(right)) => Some(right),
        _ => None,
    }
}

/// The `value` of a trait such as `is_same`, if its arguments decide it.
pub(super) fn value(name: &str, args: &[Ty]) -> Option<bool> {
    let (first, second) = (args.first()?, args.get(1));
    let is_vague = matches!(first.bare(), Ty::Foreign | Ty::Outside(_) | Ty::Constant(_)) || first.is_open();
    let primitive = match first.bare() {
        Ty::Primitive(name) if !matches!(first, Ty::Reference(..)) => *name,
        _ => "",
    };
    let (is_real, is_number) =
        (primitive.contains("float") || primitive.contains("double"), !matches!(primitive, "" | "void"));
    Some(match name {
        "integral_constant" => truth(second?)?,
        "is_same" => Some(unify(first, second?, &mut [])).filter(|fit| *fit != Fit::Maybe)? == Fit::Yes,
        _ if is_vague && !matches!(first.bare(), Ty::Outside(outside) if outside.is_plain_class()) => {
            return None;
        }
        "is_floating_point" => is_real,
        "is_integral" => is_number && !is_real,
        "is_arithmetic" => is_number,
        "is_unsigned" => primitive.starts_with("unsigned") || primitive == "bool",
        "is_void" => primitive == "void",
        "is_enum" => matches!(first.bare(), Ty::Enum(_)),
        "is_const" => matches!(first, Ty::Const(_)),
        _ => return None,
    })
}

/// The `type` of a trait such as `enable_if`.
pub(super) fn ty(name: &str, args: &[Ty]) -> Option<Ty> {
    let first = args.first()?;
    match name {
        "enable_if" if truth(first) == Some(false) => Some(DISABLED),
        "enable_if" => Some(args.get(1).cloned().unwrap_or(Ty::Primitive("void"))),
        "conditional" => Some(
            truth(first).and_then(|truth| args.get(if truth { 1 } else { 2 })).cloned().unwrap_or_default(),
        ),
        "decay" | "remove_cv" | "remove_const" | "remove_cvref" => Some(first.bare().clone()),
        "remove_reference" => Some(first.referent().clone()),
        _ => None,
    }
}
