//! The impls that a `derive` stands for.

use std::sync::Arc;

use super::{Def, DefKind};
use crate::syntax::signature::{Anchor, Generic, Input, Path, Signature, Type};

/// A derive's name, the module and name of a trait that it implements, and the method that it writes.
const KNOWN: [(&str, &str, &str, &str); 12] = [
    ("Clone", "clone", "Clone", "clone"),
    ("Copy", "marker", "Copy", ""),
    ("Debug", "fmt", "Debug", "fmt"),
    ("Default", "default", "Default", "default"),
    ("Display", "fmt", "Display", "fmt"),
    ("Eq", "cmp", "Eq", ""),
    ("Error", "error", "Error", ""),
    ("Error", "fmt", "Display", "fmt"),
    ("Hash", "hash", "Hash", "hash"),
    ("Ord", "cmp", "Ord", "cmp"),
    ("PartialEq", "cmp", "PartialEq", "eq"),
    ("PartialOrd", "cmp", "PartialOrd", "partial_cmp"),
];

/// Each impl, with its method if it is known to have one. Any other derive is taken to implement
/// the trait that goes by the same path, if there is one.
pub(super) fn impls(derive: &Path, of: &Def) -> Vec<(Def, Option<Def>)> {
    let known = KNOWN.iter().filter(|(name, ..)| *name == derive.name());
    let in_core = |module, name| Path::of(Anchor::Unit("core".into()), &["crate", module, name]);
    let mut traits: Vec<(Path, &str)> =
        known.map(|(_, module, name, method)| (in_core(module, name), *method)).collect();
    if traits.is_empty() {
        let names: Vec<&str> = derive.segments.iter().map(|segment| segment.name.as_str()).collect();
        traits.push((Path::of(derive.anchor.clone(), &names), ""));
    }
    let def = |kind, name: &str, signature| Def {
        signature: Arc::new(signature),
        derive: Some(derive.name().into()),
        ..Def::new(kind, name.into())
    };
    let with_method = |(path, method): (Path, &str)| {
        let method = (!method.is_empty()).then(|| def(DefKind::Fn, method, method_signature(method)));
        (def(DefKind::Impl, "impl", header(path, of)), method)
    };
    traits.into_iter().map(with_method).collect()
}

fn header(implemented: Path, of: &Def) -> Signature {
    let generics = &of.signature.generics;
    let mut self_type = Path::of(Anchor::Relative, &[&of.name]);
    self_type.segments[0].arguments = generics.iter().map(|param| Type::named(&param.name)).collect();
    let types = generics.iter().filter(|param| param.const_type.is_none());
    Signature {
        generics: generics
            .iter()
            .map(|param| Generic { name: param.name.clone(), default: None, const_type: None })
            .collect(),
        predicates: types.map(|param| (Type::named(&param.name), vec![implemented.clone()])).collect(),
        output: Some(Type::Path(self_type)),
        paths: vec![implemented],
        ..Signature::default()
    }
}

/// Only the shape: inference takes a trait method's types from the trait.
fn method_signature(name: &str) -> Signature {
    let count = match name {
        "default" => 0,
        "clone" => 1,
        _ => 2,
    };
    let input = Input { name: "".into(), is_public: false, is_private: false, ty: Type::Infer };
    let output = (count < 2).then(|| Type::named("Self"));
    Signature { inputs: vec![input; count], has_self: count > 0, output, ..Signature::default() }
}
