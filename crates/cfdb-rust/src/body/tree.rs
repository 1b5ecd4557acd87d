//! Small questions about the trees of a walked body.

use syn::Expr;

use super::{MacroBody, Syntax, position};

impl Syntax {
    /// What was walked in place of a macro call; none if its input was only searched.
    pub fn macro_body(&self, call: &syn::Macro) -> Option<&MacroBody> {
        self.macros.get(&name_position(&call.path))
    }
}

/// An expression without the parentheses around it.
pub(crate) fn bare(mut expr: &Expr) -> &Expr {
    while let Expr::Paren(syn::ExprParen { expr: inner, .. })
    | Expr::Group(syn::ExprGroup { expr: inner, .. }) = expr
    {
        expr = inner;
    }
    expr
}

/// The position of a path's last segment.
pub(crate) fn name_position(path: &syn::Path) -> usize {
    path.segments.last().map_or(0, |last| position(last.ident.span()))
}

pub(crate) fn member_position(member: &syn::Member) -> usize {
    match member {
        syn::Member::Named(name) => position(name.span()),
        syn::Member::Unnamed(index) => position(index.span),
    }
}

/// Whether a path's last segment is one of these.
pub(crate) fn is_named(path: &syn::Path, names: &[&str]) -> bool {
    path.segments.last().is_some_and(|last| names.iter().any(|name| last.ident == name))
}

/// The value of a string literal.
pub(crate) fn string(expr: &Expr) -> Option<String> {
    match bare(expr) {
        Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    }
}
