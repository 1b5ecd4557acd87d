//! Spells an impl as the default extractor does: `<Type as Trait<Argument>>`, or `<Type>`.
//!
//! The type and the trait lose their paths, and their arguments if those are just the impl's
//! parameters. Inner types keep both, since that may be all that tells two impls apart.

use ra_ap_syntax::ast::{self, HasGenericArgs, HasGenericParams};
use ra_ap_syntax::{AstNode, SyntaxNode};

use crate::text;

pub fn of(block: &ast::Impl) -> String {
    let params = block.generic_param_list().into_iter().flat_map(|list| list.type_or_const_params());
    let names = Names { params: params.filter_map(|param| Some(param.name()?.text().to_owned())).collect() };
    let subject = names.ty(block.self_ty(), true);
    match block.trait_() {
        None => format!("<{subject}>"),
        implemented => {
            let not = if block.excl_token().is_some() { "!" } else { "" };
            format!("<{subject} as {not}{}>", names.ty(implemented, true))
        }
    }
}

struct Names {
    params: Vec<String>,
}

impl Names {
    fn ty(&self, ty: Option<ast::Type>, is_outermost: bool) -> String {
        let Some(ty) = ty else { return "()".to_owned() };
        let inner = |ty| self.ty(ty, false);
        match &ty {
            ast::Type::PathType(it) => {
                it.path().map(|path| self.path(&path, is_outermost)).unwrap_or_default()
            }
            ast::Type::ParenType(it) => self.ty(it.ty(), is_outermost),
            ast::Type::ForType(it) => self.ty(it.ty(), is_outermost),
            ast::Type::RefType(it) => {
                format!("&{}{}", it.mut_token().map_or("", |_| "mut "), self.ty(it.ty(), is_outermost))
            }
            ast::Type::PtrType(it) => {
                format!("*{} {}", it.mut_token().map_or("const", |_| "mut"), inner(it.ty()))
            }
            ast::Type::SliceType(it) => format!("[{}]", inner(it.ty())),
            ast::Type::ArrayType(it) => {
                let length = it.const_arg().map(|length| spelled(length.syntax()));
                format!("[{}; {}]", inner(it.ty()), length.unwrap_or_default())
            }
            ast::Type::TupleType(it) => {
                match it.fields().map(|ty| inner(Some(ty))).collect::<Vec<_>>().as_slice() {
                    [only] => format!("({only},)"),
                    types => format!("({})", types.join(", ")),
                }
            }
            ast::Type::FnPtrType(it) => {
                let inputs = it.param_list().into_iter().flat_map(|list| list.params());
                let inputs: Vec<String> = inputs.map(|param| inner(param.ty())).collect();
                format!(
                    "fn({}) -> {}",
                    inputs.join(", "),
                    inner(it.ret_type().and_then(|result| result.ty()))
                )
            }
            ast::Type::DynTraitType(it) => {
                let bounds = it.type_bound_list().into_iter().flat_map(|list| list.bounds());
                let traits: Vec<String> =
                    bounds.filter_map(|bound| Some(self.ty(Some(bound.ty()?), true))).collect();
                format!("dyn {}", traits.join(" + "))
            }
            _ => spelled(ty.syntax()),
        }
    }

    fn path(&self, path: &ast::Path, is_outermost: bool) -> String {
        let mut names: Vec<String> = path
            .segments()
            .map(|segment| segment.name_ref().map(|name| name.text().to_owned()).unwrap_or_default())
            .collect();
        if is_outermost || names.first().is_some_and(|first| first.is_empty() || first == "$crate") {
            names.drain(..names.len().saturating_sub(1));
        }
        let list = path.segment().and_then(|segment| segment.generic_arg_list());
        let arguments =
            list.iter().flat_map(ast::GenericArgList::generic_args).filter_map(|argument| match argument {
                ast::GenericArg::TypeArg(it) => Some(self.ty(it.ty(), false)),
                ast::GenericArg::ConstArg(it) => Some(spelled(it.syntax())),
                ast::GenericArg::AssocTypeArg(_) | ast::GenericArg::LifetimeArg(_) => None,
            });
        let arguments: Vec<String> = arguments.collect();
        let name = names.join("::").replace("r#", "");
        if arguments.iter().all(|argument| is_outermost && self.params.contains(argument)) {
            return name;
        }
        format!("{name}<{}>", arguments.join(", "))
    }
}

fn spelled(node: &SyntaxNode) -> String {
    text::spaced(text::tokens(node))
}
