//! The items that a `derive` stands for.

use std::sync::Arc;

use super::written::{self, Subject};
use crate::model::{Def, DefKind, Origin, UnitInfo};
use crate::syntax::decl::{self, Decl, Detail};
use crate::syntax::signature::{Anchor, Generic, Input, Path, Signature, Type};
use crate::syntax::{Place, lexer};

/// A derive's name, the module and name of a trait that it implements, and the method that it writes.
static KNOWN: [(&str, &str, &str, &str); 12] = [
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

/// The methods that the derives of other crates write.
const FOREIGN: [(&str, &[&str]); 4] = [
    ("Arbitrary", &["arbitrary", "arbitrary_take_rest", "size_hint", "try_size_hint"]),
    ("Deserialize", &["deserialize"]),
    ("JsonSchema", &["schema_name", "schema_id", "json_schema"]),
    ("Serialize", &["serialize"]),
];

/// Each item, with those in it. `unit` holds the subject.
pub(super) fn items(derive: &Path, subject: &Subject<'_>, unit: &UnitInfo) -> Vec<(Def, Vec<Def>)> {
    // Names are not resolved yet, so a derive is told by its path, or else by what the crate depends on.
    let depends_on = |name: &str| unit.externs.iter().any(|it| it.name == name);
    let is_home = |home: &str| match &*derive.segments {
        _ if unit.origin != Origin::Member => false,
        [first, _, ..] => first.name == home,
        _ => depends_on(home) && !(home == "bon" && depends_on("derive_builder")),
    };
    let Some(code) = written::items(derive.name(), subject, is_home) else {
        return impls(derive, subject.def);
    };
    let def = |decl: &Decl| Def {
        signature: Arc::clone(&decl.signature).into(),
        derive: Some(derive.name().into()),
        ..Def::new(decl.kind, decl.name.clone())
    };
    let tokens = lexer::synthesize(&code, Place::default());
    let decls = decl::items(&tokens, 0..tokens.len(), Detail::Everything).decls;
    let written = decls.iter().map(|decl| (def(decl), decl.children.iter().map(def).collect()));
    let has_own_trait =
        decls.iter().flat_map(|decl| &decl.signature.paths).any(|it| it.name() == derive.name());
    written.chain(impls(derive, subject.def).into_iter().filter(|_| !has_own_trait)).collect()
}

/// Each impl, with the methods that it is known to have. Any other derive is taken to implement
/// the trait that goes by the same path, if there is one.
fn impls(derive: &Path, of: &Def) -> Vec<(Def, Vec<Def>)> {
    let known = KNOWN.iter().filter(|(name, ..)| *name == derive.name());
    let in_core = |module, name| Path::of(Anchor::Unit("core".into()), &["crate", module, name]);
    let mut traits: Vec<(Path, &[&str])> = known
        .map(|(_, module, name, method)| (in_core(module, name), std::slice::from_ref(method)))
        .collect();
    if traits.is_empty() {
        let names: Vec<&str> = derive.segments.iter().map(|segment| segment.name.as_str()).collect();
        let methods =
            FOREIGN.iter().find(|(name, _)| *name == derive.name()).map_or(&[][..], |(_, methods)| methods);
        traits.push((Path::of(derive.anchor.clone(), &names), methods));
    }
    let def = |kind, name: &str, signature| Def {
        signature: Arc::<Signature>::new(signature).into(),
        derive: Some(derive.name().into()),
        ..Def::new(kind, name.into())
    };
    let with_methods = |(path, methods): (Path, &[&str])| {
        let methods = methods
            .iter()
            .filter(|name| !name.is_empty())
            .map(|name| def(DefKind::Fn, name, method_signature(name)));
        (def(DefKind::Impl, "impl", header(path, of)), methods.collect())
    };
    traits.into_iter().map(with_methods).collect()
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
    let (has_self, others) = match name {
        "default" | "schema_name" | "schema_id" => (false, 0),
        "clone" => (true, 0),
        "fmt" | "hash" | "cmp" | "eq" | "partial_cmp" | "serialize" => (true, 1),
        _ => (false, 1),
    };
    let input = Input { name: "".into(), is_public: false, is_private: false, ty: Type::Infer };
    let output = matches!(name, "default" | "clone").then(|| Type::named("Self"));
    Signature {
        inputs: vec![input; usize::from(has_self) + others],
        has_self,
        output,
        ..Signature::default()
    }
}
