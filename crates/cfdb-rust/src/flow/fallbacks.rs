//! Defaults for named values.

use std::ops::Range;

use cfdb_core::{EdgeLabel as E, Id, Label, key};
use syn::Expr;

use super::{Flows, results};
use crate::body::position;
use crate::body::tree::{bare, member_position, name_position, string};
use crate::syntax::{Tokens, print};

const MAX_TEXT: usize = 200;

/// A value's name, and the workspace's field that it is.
type Key = (String, Option<Id>);

impl Flows<'_, '_> {
    pub(super) fn default_value(&mut self, call: &syn::ExprMethodCall) {
        let at = position(call.method.span());
        let Some((_, site)) = self.walked.sites.get(&at) else { return };
        let written = match (&*site.name, call.args.first().map(bare), site.arguments.first()) {
            ("unwrap_or_default", None, _) => None,
            ("unwrap_or" | "map_or", Some(_), Some(value)) => Some(value.tokens.clone()),
            ("unwrap_or_else" | "map_or_else", Some(Expr::Closure(closure)), Some(value))
                if !results::only_panics(&closure.body) =>
            {
                Some(position(closure.or2_token.span) + 1..value.tokens.end)
            }
            ("unwrap_or_else" | "map_or_else", Some(Expr::Path(_)), Some(value)) => {
                Some(value.tokens.clone())
            }
            _ => return,
        };
        if let Some(key) = self.key_of(&call.receiver) {
            self.fallback("missing", key, written, at);
        }
    }

    pub(super) fn initial_values(&mut self, literal: &syn::ExprStruct) {
        if !self.sets_defaults {
            return;
        }
        for pair in literal.fields.pairs() {
            let name = member_position(&pair.value().member);
            let start = pair.value().colon_token.map_or(name, |colon| position(colon.span) + 1);
            let close = self.walked.body.tokens.after(position(literal.brace_token.span.open())) - 1;
            let end = pair.punct().map_or(close, |comma| position(comma.span));
            let key = (self.walked.body.tokens[name].text.to_string(), self.field_at(name));
            self.fallback("initial", key, Some(start..end), name);
        }
    }

    fn key_of(&mut self, value: &Expr) -> Option<Key> {
        let (body, only) = (self.walked.body, |args: &syn::punctuated::Punctuated<Expr, _>| {
            args.first().filter(|_| args.len() == 1).and_then(string)
        });
        match bare(value) {
            Expr::MethodCall(call) => match only(&call.args).filter(|_| call.method != "expect") {
                Some(key) => Some((key, None)),
                None => self.key_of(&call.receiver),
            },
            Expr::Call(call) => Some((only(&call.args)?, None)),
            Expr::Field(syn::ExprField { member: syn::Member::Named(name), .. }) => {
                let at = position(name.span());
                Some((body.tokens[at].text.to_string(), self.field_at(at)))
            }
            Expr::Path(path) => {
                let at = name_position(&path.path);
                (body.locals.contains_key(&at) && !body.tokens[at].is("self"))
                    .then(|| (body.tokens[at].text.to_string(), None))
            }
            Expr::Field(syn::ExprField { base: inner, .. })
            | Expr::Await(syn::ExprAwait { base: inner, .. })
            | Expr::Try(syn::ExprTry { expr: inner, .. })
            | Expr::Reference(syn::ExprReference { expr: inner, .. })
            | Expr::Unary(syn::ExprUnary { expr: inner, .. }) => self.key_of(inner),
            Expr::Index(index) => {
                string(&index.index).map(|key| (key, None)).or_else(|| self.key_of(&index.expr))
            }
            _ => None,
        }
    }

    /// Without `written`, the default is the type's own, and stands at `name`.
    fn fallback(
        &mut self,
        kind: &'static str,
        (key, field): Key,
        written: Option<Range<usize>>,
        name: usize,
    ) {
        let body = self.walked.body;
        let range = written.clone().unwrap_or_default();
        let at = range.clone().find(|&at| !body.tokens[at].text.is_empty()).unwrap_or(name);
        if body.tokens[name].place.is_foreign || !self.bindings.is_new_fallback(body.tokens[name].place) {
            return;
        }
        let text = written
            .map_or_else(|| "default".to_owned(), |range| print::excerpt(&body.tokens[range], MAX_TEXT));
        let formats = |at: usize| {
            body.tokens[at].string().is_some_and(|text| {
                text.replace("{}", "").contains('{') && body.tokens.word(at.saturating_sub(2)) == "!"
            })
        };
        let is_constant = !range.into_iter().any(|at| body.locals.contains_key(&at) || formats(at));
        let id = self.owner.ordinals.next(self.owner.id, &["fallback", kind, &key]);
        let node = self
            .emitter
            .node_at(self.walked, Label::FALLBACK, id, at)
            .and(key::KIND, kind)
            .and(key::KEY, key);
        let facts = &mut self.emitter.out.facts;
        facts.add(node.and(key::TEXT, text).and(key::IS_CONSTANT, is_constant));
        facts.link(self.owner.id, E::HAS_FALLBACK, id);
        field.into_iter().for_each(|field| facts.link(id, E::REFERS_TO, field));
    }
}
