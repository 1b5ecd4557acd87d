//! What other files can see of a file.

use cfdb_extract::driver::Answers;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::preprocess::Expanded;
use crate::syntax::{Code, Decl, Pos, Signature, Type, Unit};

#[derive(Serialize, Deserialize)]
pub(crate) struct Outline {
    /// In the order of [`crate::syntax::Syntax::decls`].
    pub entries: Vec<Entry>,
    pub macros: Vec<SmolStr>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    pub decl: Decl,
    /// The entry that it is written in.
    pub parent: Option<u32>,
    /// A function's parameter types and a specialization's arguments, spelt alike wherever it is declared.
    pub overload: SmolStr,
    /// A hash of it and of the declarations around it.
    pub digest: u64,
    /// An attribute or a macro in its head says so.
    pub is_deprecated: bool,
    /// The place of its name in the file, which is no part of the digest.
    pub offset: u32,
}

impl Outline {
    pub fn of(unit: &Unit) -> Self {
        let mut entries = Vec::<Entry>::with_capacity(unit.syntax.decls.len());
        let deprecations = deprecations(unit);
        for ((parent, decl), code) in unit.syntax.decls.iter().zip(&unit.syntax.code) {
            let is_deprecated = !deprecations.is_empty() && has_mark(unit, &code[0], &deprecations);
            let mut overload = arguments_text(decl.path.last.args.as_deref());
            decl.kind.signature().into_iter().for_each(|signature| write_signature(signature, &mut overload));
            // Templates may differ only in their conditions.
            let conditions = decl
                .kind
                .signature()
                .into_iter()
                .flat_map(|it| decl.template.iter().map(|param| &param.ty).chain([&it.returns]));
            for path in conditions.filter_map(Type::path).filter(|path| path.text().contains("enable_if")) {
                let arguments = Vec::from_iter(
                    path.qualifier.iter().chain([&path.last]).filter_map(|it| it.args.as_ref()),
                );
                overload.push_str(&Answers::digest_of(arguments).to_string());
            }
            let digest = Answers::digest_of((
                decl,
                is_deprecated,
                parent.map(|parent| entries[parent as usize].digest),
            ))
            .bits() as u64;
            let offset = unit.origin(decl.name().at).offset;
            entries.push(Entry {
                decl: decl.clone(),
                parent: *parent,
                overload: overload.into(),
                digest,
                is_deprecated,
                offset,
            });
        }
        Self { entries, macros: unit.expanded.definitions.iter().map(|it| it.name.clone()).collect() }
    }
}

/// The places of the attributes and the decorating macros that mark something as deprecated.
fn deprecations(unit: &Unit) -> Vec<u32> {
    let is_mark = |name: &str| {
        matches!(name, "deprecated" | "__deprecated__")
            || name.contains("DEPRECATED") && !name.contains("NO_")
    };
    let Expanded { dropped, uses, .. } = &unit.expanded;
    let dropped = dropped.iter().filter(|(_, name)| is_mark(name)).map(|(offset, _)| *offset);
    let used = uses.iter().filter(|used| is_mark(&used.name)).map(|used| used.offset);
    let written = unit
        .syntax
        .attributes
        .iter()
        .filter(|(name, _)| is_mark(&name.text))
        .map(|(name, _)| unit.origin(name.at).offset);
    dropped.chain(used).chain(written).collect()
}

/// Whether one of some places lies between the token before a declaration and its body.
fn has_mark(unit: &Unit, code: &Code, marks: &[u32]) -> bool {
    let (start, end) = (code.span.start, code.body.map_or(code.span.end, |body| body.start));
    if end.0 <= start.0 {
        return false;
    }
    let (own, before) = (unit.origin(start).offset, unit.origin(Pos(start.0.saturating_sub(1))));
    let first =
        if before.offset < own && unit.variant_at(start) == unit.variant_at(Pos(start.0.saturating_sub(1))) {
            before.end
        } else {
            0
        };
    let last = unit.origin(code.body.map_or(Pos(end.0 - 1), |body| body.start)).offset;
    marks.iter().any(|mark| (first..last).contains(mark))
}

/// Template arguments, by the last name of each type.
pub(super) fn arguments_text(arguments: Option<&[Type]>) -> String {
    let mut text = String::new();
    write_arguments(arguments, &mut text);
    text
}

fn write_arguments(arguments: Option<&[Type]>, text: &mut String) {
    let Some(arguments) = arguments else { return };
    text.push('<');
    for argument in arguments {
        write_type(argument, text);
        text.push(',');
    }
    text.push('>');
}

fn write_signature(signature: &Signature, text: &mut String) {
    text.push('(');
    for param in &signature.params {
        write_type(if let Type::Const(inner) = &param.ty { inner } else { &param.ty }, text);
        text.push(',');
    }
    text.push_str(if signature.is_variadic { "...)" } else { ")" });
    text.push_str(if signature.is_const { "const" } else { "" });
    text.push_str(if signature.is_for_rvalue { "&&" } else { "" });
}

fn write_type(ty: &Type, text: &mut String) {
    let (inner, mark) = match ty {
        Type::Primitive(name) => return text.push_str(name),
        Type::Named(path) | Type::Tag(path) | Type::Defined(path) => {
            text.push_str(&path.name().text);
            return write_arguments(path.last.args.as_deref(), text);
        }
        Type::Function(signature) => return write_signature(signature, text),
        Type::Value(value) => return text.push_str(value.constant().unwrap_or("_")),
        Type::None | Type::Auto | Type::Of(_) => return text.push('_'),
        Type::Const(inner) => (inner, " const"),
        Type::Pointer(inner) | Type::Array(inner, _) => (inner, "*"),
        Type::Reference(inner, is_rvalue) => (inner, if *is_rvalue { "&&" } else { "&" }),
    };
    write_type(inner, text);
    text.push_str(mark);
}
