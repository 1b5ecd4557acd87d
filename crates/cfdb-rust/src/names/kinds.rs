//! What a definition is, and how the parts of its qname are spelled.

use crate::model::{Def, DefId, DefKind, World};
use crate::syntax::signature::{Anchor, Path, Type};
use crate::syntax::{Tokens, print};
use crate::types::{Ty, Types};

/// The value of `Item.kind`.
pub(crate) fn item_kind(world: &World<'_>, id: DefId) -> &'static str {
    match world.def(id).kind {
        DefKind::Fn if matches!(world.def(world.parent(id)).kind, DefKind::Impl | DefKind::Trait) => "Method",
        DefKind::Fn => "Fn",
        DefKind::Struct => "Struct",
        DefKind::Union => "Union",
        DefKind::Enum => "Enum",
        DefKind::Trait => "Trait",
        DefKind::Impl => "Impl",
        DefKind::Alias => "TypeAlias",
        DefKind::Const => "Const",
        DefKind::Static => "Static",
        DefKind::Macro => "Macro",
        DefKind::Primitive => "Primitive",
        DefKind::Invocation => "TopLevel",
        DefKind::Variant => "Variant",
        DefKind::Module | DefKind::Block | DefKind::ExternBlock => "Module",
        DefKind::Import | DefKind::Glob | DefKind::ExternCrate => "Import",
    }
}

/// The type, trait or enum through which an associated item or a variant is named.
pub(crate) fn holder(types: &mut Types<'_>, id: DefId) -> Option<DefId> {
    let parent = types.generic_parent(id)?;
    if types.world.def(parent).kind == DefKind::Impl { implementor(types, parent) } else { Some(parent) }
}

/// The type that an impl is for, seen through references.
pub(crate) fn implementor(types: &mut Types<'_>, id: DefId) -> Option<DefId> {
    let mut ty = &types.type_of(id);
    while let Some((inner, _)) = ty.referent() {
        ty = inner;
    }
    Ty::head(ty)
}

/// `<Type as Trait>`, or `<Type>` for an inherent impl.
pub(crate) fn impl_name(def: &Def) -> String {
    let is_param = |ty: &Type| {
        let name = if let Type::Path(path) = ty { path.as_name() } else { None };
        name.is_some_and(|name| def.signature.generics.iter().any(|param| param.name == name.name))
    };
    let subject =
        def.signature.output.as_ref().map(|ty| type_name(def, ty, true, &is_param)).unwrap_or_default();
    match def.signature.paths.first() {
        Some(of) => format!(
            "<{subject} as {}{}>",
            if def.signature.is_negative { "!" } else { "" },
            path_name(def, of, true, &is_param)
        ),
        None => format!("<{subject}>"),
    }
}

pub(crate) fn spelling(path: &Path) -> String {
    let names: Vec<&str> = path.segments.iter().map(|segment| segment.name.as_str()).collect();
    format!("{}{}", if matches!(path.anchor, Anchor::Global) { "::" } else { "" }, names.join("::"))
}

/// A type in an impl's name. The outermost has neither its path nor arguments that are just the impl's parameters.
fn type_name(def: &Def, ty: &Type, is_outermost: bool, is_param: &dyn Fn(&Type) -> bool) -> String {
    let inner = |ty: &Type| type_name(def, ty, false, is_param);
    let list = |types: &[Type]| types.iter().map(inner).collect::<Vec<_>>().join(", ");
    match ty {
        Type::Path(path) => path_name(def, path, is_outermost, is_param),
        Type::Ref { is_mut, to } => {
            format!("&{}{}", if *is_mut { "mut " } else { "" }, type_name(def, to, is_outermost, is_param))
        }
        Type::Pointer { is_mut, to } => format!("*{} {}", if *is_mut { "mut" } else { "const" }, inner(to)),
        Type::Slice(element) => format!("[{}]", inner(element)),
        Type::Array(parts) => format!("[{}; {}]", inner(&parts.0), inner(&parts.1)),
        Type::Tuple(types) => format!("({}{})", list(types), if types.len() == 1 { "," } else { "" }),
        Type::Function(types) => types.split_last().map_or_else(String::new, |(result, inputs)| {
            format!("fn({}) -> {}", list(inputs), inner(result))
        }),
        Type::Dyn(paths) | Type::Impl(paths) => {
            format!(
                "dyn {}",
                paths.iter().map(|path| path_name(def, path, true, is_param)).collect::<Vec<_>>().join(" + ")
            )
        }
        Type::Const { text, .. } => text.to_string(),
        Type::Macro { path, input } => {
            let input =
                def.source.as_ref().map(|source| print::excerpt(source.own().inside(*input as usize), 80));
            format!("{}!({})", path.name(), input.unwrap_or_default())
        }
        Type::Never => "!".to_owned(),
        Type::Infer => "_".to_owned(),
    }
}

fn path_name(def: &Def, path: &Path, is_outermost: bool, is_param: &dyn Fn(&Type) -> bool) -> String {
    let is_short = is_outermost || matches!(path.anchor, Anchor::Unit(_) | Anchor::Type(_));
    let name = if is_short { path.name().to_owned() } else { spelling(path) };
    let arguments = path.segments.last().map_or(&[][..], |last| &last.arguments);
    if arguments.iter().all(|argument| is_outermost && is_param(argument)) {
        return name;
    }
    format!(
        "{name}<{}>",
        arguments.iter().map(|ty| type_name(def, ty, false, is_param)).collect::<Vec<_>>().join(", ")
    )
}
