//! Calls, method calls and closures.

use std::ops::Range;

use syn::Expr;
use syn::punctuated::Punctuated;

use super::{Access, Argument, Site, Walker, position};
use crate::model::builtin;
use crate::syntax::signature::Segment;
use crate::syntax::{Tokens, attrs};
use crate::types::Ty;

/// The position that the site of a call has, if the expression is a call; seen through `?` and `.await`.
pub(crate) fn call_position(expr: &Expr) -> Option<usize> {
    match bare(expr) {
        Expr::MethodCall(call) => Some(position(call.method.span())),
        Expr::Macro(call) => last_name(&call.mac.path),
        Expr::Call(call) => match bare(&call.func) {
            Expr::Path(callee) => last_name(&callee.path),
            Expr::Field(syn::ExprField { member: syn::Member::Named(name), .. }) => {
                Some(position(name.span()))
            }
            _ => Some(position(call.paren_token.span.open())),
        },
        Expr::Try(syn::ExprTry { expr: inner, .. }) | Expr::Await(syn::ExprAwait { base: inner, .. }) => {
            call_position(inner)
        }
        _ => None,
    }
}

impl Walker<'_, '_> {
    pub(super) fn call(&mut self, call: &syn::ExprCall, expected: &Ty) -> Ty {
        let sites = self.body.sites.len();
        let (callee, at) = match bare(&call.func) {
            Expr::Path(callee) => {
                let path = self.lower().qualified(callee.qself.as_ref(), &callee.path);
                (self.path_expression(&path, Some("call"), Access::Read), last_name(&callee.path))
            }
            held => {
                let ty = self.expr(held, &Ty::Unknown);
                let (name, at) = match held {
                    Expr::Field(syn::ExprField { member: syn::Member::Named(name), .. }) => self.name(name),
                    _ => ("".into(), position(call.paren_token.span.open())),
                };
                let path = name.to_string();
                let has_unknown_owner = self.body.unbound.last().is_some_and(|field| field.at == at);
                self.body.sites.push(Site {
                    is_indirect: true,
                    has_unknown_owner,
                    ..Site::new(at, "call", name, path)
                });
                (ty, Some(at))
            }
        };
        let site = self
            .body
            .sites
            .len()
            .checked_sub(1)
            .filter(|&last| last >= sites && Some(self.body.sites[last].at) == at);
        let (inputs, result) = self.infer.signature_of(&callee).unwrap_or_default();
        let arguments =
            self.arguments(&call.args, position(call.paren_token.span.open()), &inputs, &result, expected);
        if let Some(site) = site {
            self.body.sites[site].conditional_arguments = self.count_conditional(&arguments);
            self.body.sites[site].is_uncounted =
                self.is_uncounted(position(call.paren_token.span.open()), &arguments);
            self.body.sites[site].arguments = arguments;
            self.marked_field(site, &inputs);
        }
        result
    }

    pub(super) fn method_call(&mut self, call: &syn::ExprMethodCall, expected: &Ty) -> Ty {
        let receiver = self.expr(&call.receiver, &Ty::Unknown);
        let (name, at) = self.name(&call.method);
        let mut segment = Segment::default();
        if let Some(turbofish) = &call.turbofish {
            self.lower().arguments(turbofish, &mut segment);
            segment.arguments.iter().for_each(|ty| self.note(ty));
        }
        let pick = self.infer.method(&receiver, &name);
        let path = name.to_string();
        let mut site = Site {
            receiver,
            chained_on: call_position(&call.receiver),
            ..Site::new(at, "method", name, path)
        };
        let ty = pick.map_or(Ty::Unknown, |pick| self.function(pick, &segment, &mut site));
        let (inputs, result) = match ty.args_of(builtin::FUNCTION).map(|types| &**types) {
            Some([own, inputs @ .., result]) => {
                if own.args_of(builtin::REF_MUT).is_some() {
                    self.borrow_mutably(&call.receiver);
                }
                (inputs, result.clone())
            }
            _ => {
                let written = segment.arguments.first().map(|ty| self.infer.types.lower(self.infer.env, ty));
                let receiver = site.receiver.clone();
                (&[][..], self.possible_conversion(at, &site.name, receiver, written.unwrap_or_default()))
            }
        };
        site.arguments =
            self.arguments(&call.args, position(call.paren_token.span.open()), inputs, &result, expected);
        site.conditional_arguments = self.count_conditional(&site.arguments);
        site.is_uncounted = self.is_uncounted(position(call.paren_token.span.open()), &site.arguments);
        self.body.sites.push(site);
        result
    }

    pub(super) fn closure(&mut self, closure: &syn::ExprClosure, expected: &Ty) -> Ty {
        let (hints, hinted_result) = self.infer.expected_signature(expected).unwrap_or_default();
        self.scoped(|walker| {
            let mut types = Vec::new();
            for (at, pattern) in closure.inputs.iter().enumerate() {
                let hint = hints
                    .get(at)
                    .filter(|hint| **hint != Ty::Unknown)
                    .cloned()
                    .unwrap_or_else(|| walker.infer.fresh());
                walker.pattern(pattern, &hint, None);
                types.push(hint);
            }
            let declared = match &closure.output {
                syn::ReturnType::Type(_, ty) => walker.written_type(ty),
                syn::ReturnType::Default if closure.asyncness.is_some() => {
                    walker.infer.expected_async_result(expected).unwrap_or_default()
                }
                syn::ReturnType::Default => hinted_result,
            };
            let result = walker.returning(declared, |walker, result| walker.expr(&closure.body, result));
            types.push(if closure.asyncness.is_some() { walker.infer.types.future(result) } else { result });
            Ty::app(builtin::FUNCTION, types)
        })
    }

    /// What the facts say of an argument, which must have been walked.
    pub(super) fn argument(&self, value: &Expr, tokens: Range<usize>) -> Argument {
        let (kind, subject) = match bare(value) {
            Expr::Reference(borrow) => return self.argument(&borrow.expr, tokens),
            Expr::Unary(negative)
                if matches!(negative.op, syn::UnOp::Neg(_)) && matches!(*negative.expr, Expr::Lit(_)) =>
            {
                return self.argument(&negative.expr, tokens);
            }
            Expr::Lit(literal) => ("literal", Some(position(literal.lit.span()))),
            Expr::Path(path) => match last_name(&path.path) {
                Some(at) if self.body.locals.contains_key(&at) => ("local", None),
                at => ("path", at),
            },
            Expr::Field(_) => ("field", None),
            Expr::Call(_) | Expr::MethodCall(_) | Expr::Macro(_) => ("call", None),
            Expr::Closure(_) => ("closure", None),
            Expr::Struct(_) => ("object", None),
            Expr::Array(_) | Expr::Repeat(_) => ("array", None),
            _ => ("other", None),
        };
        Argument { tokens, kind, subject }
    }

    /// A search leaves out the arguments that do not parse, and in a macro's rule they may be repeated.
    fn is_uncounted(&self, open: usize, arguments: &[Argument]) -> bool {
        let is_written = self.body.tokens.after(open) > open + 2;
        is_written && (self.is_sketch || self.is_scanning && arguments.is_empty())
    }

    fn count_conditional(&self, arguments: &[Argument]) -> usize {
        arguments.iter().filter(|it| attrs::is_conditional(&self.body.tokens, it.tokens.start)).count()
    }

    /// The macros of `tracing` turn `?x` into `debug(&x)` and `%x` into `display(&x)`, which format it later.
    fn marked_field(&mut self, site: usize, inputs: &[Ty]) {
        let site = &self.body.sites[site];
        let style = [("debug", "Debug"), ("display", "Display")].into_iter().find(|it| it.0 == site.name);
        if let (Some((_, style)), [argument], [ty]) = (style, &*site.arguments, inputs)
            && site.callees.first().is_some_and(|&def| self.world.info(def.unit).name == "tracing_core")
            && let Some(at) = self.first_own(argument.tokens.clone())
        {
            self.formatted(at, style, ty.clone());
        }
    }

    fn arguments(
        &mut self,
        values: &Punctuated<Expr, syn::Token![,]>,
        open: usize,
        inputs: &[Ty],
        result: &Ty,
        expected: &Ty,
    ) -> Vec<Argument> {
        // Closures go last, when the other arguments have told what their parameters are.
        for wants_closure in [false, true] {
            for (at, value) in
                values.iter().enumerate().filter(|(_, value)| is_closure(value) == wants_closure)
            {
                let wanted = inputs.get(at).unwrap_or(&Ty::Unknown);
                if wants_closure {
                    self.infer.solve();
                }
                let hint = self.infer.hints(std::slice::from_ref(wanted), result, expected).swap_remove(0);
                let ty = self.expr(
                    value,
                    if wants_closure && !matches!(hint, Ty::Bounded { .. }) && self.infer.is_open(wanted) {
                        wanted
                    } else {
                        &hint
                    },
                );
                self.infer.coerce(&ty, wanted);
            }
        }
        let (mut start, close) = (open + 1, self.body.tokens.after(open) - 1);
        let describe = |pair: syn::punctuated::Pair<&Expr, &syn::Token![,]>| {
            let end = pair.punct().map_or(close, |comma| position(comma.span));
            self.argument(pair.value(), std::mem::replace(&mut start, end + 1)..end)
        };
        values.pairs().map(describe).collect()
    }
}

/// An expression without the parentheses around it.
fn bare(mut expr: &Expr) -> &Expr {
    while let Expr::Paren(syn::ExprParen { expr: inner, .. })
    | Expr::Group(syn::ExprGroup { expr: inner, .. }) = expr
    {
        expr = inner;
    }
    expr
}

fn is_closure(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Reference(borrow) => is_closure(&borrow.expr),
        expr => matches!(expr, Expr::Closure(_)),
    }
}

fn last_name(path: &syn::Path) -> Option<usize> {
    path.segments.last().map(|last| position(last.ident.span()))
}
