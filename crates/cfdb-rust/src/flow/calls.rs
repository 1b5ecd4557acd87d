//! Hops into calls and constructors.

use cfdb_core::{EdgeLabel as E, Id};
use syn::Expr;

use super::{Flows, Hop, Sink};
use crate::body::tree::{bare, is_named, member_position, name_position};
use crate::body::{Site, position};
use crate::model::DefKind;

/// Methods whose result is their receiver's value in another form; so are those that start with `unwrap_or`.
const CARRIERS: &[&str] = &[
    "clone",
    "to_owned",
    "to_string",
    "into",
    "as_ref",
    "as_str",
    "as_deref",
    "copied",
    "cloned",
    "unwrap",
    "expect",
];
const MUTATIONS: &[&str] = &[
    "push",
    "push_back",
    "push_front",
    "push_str",
    "insert",
    "insert_str",
    "extend",
    "extend_from_slice",
    "append",
    "set",
    "or_insert",
];
const WRITES: &[&str] = &[
    "write",
    "write_all",
    "write_fmt",
    "write_str",
    "write_vectored",
    "send",
    "send_to",
    "try_send",
    "blocking_send",
    "unbounded_send",
    "to_writer",
    "to_writer_pretty",
];
/// Network and database clients. A name also stands for the packages that extend it with a hyphen.
const CLIENTS: &[&str] = &[
    "async-nats",
    "awc",
    "aws-sdk",
    "diesel",
    "hyper",
    "lapin",
    "mongodb",
    "mysql",
    "mysql_async",
    "postgres",
    "rdkafka",
    "redis",
    "reqwest",
    "rusqlite",
    "sea-orm",
    "sqlx",
    "tokio-postgres",
    "tonic",
    "ureq",
];

impl Flows<'_, '_> {
    pub(super) fn call(&mut self, call: &syn::ExprCall, sink: &Sink) {
        self.consume(&call.func);
        let at = match bare(&call.func) {
            Expr::Path(callee) if is_wrapper(&callee.path) => {
                return call.args.iter().for_each(|value| self.value(value, sink));
            }
            Expr::Path(callee) => name_position(&callee.path),
            Expr::Field(field) => member_position(&field.member),
            _ => position(call.paren_token.span.open()),
        };
        self.take_result(at, sink);
        let params = self.parameters_at(at);
        for (index, value) in call.args.iter().enumerate() {
            let into = match self.walked.sites.get(&at) {
                Some(&site) => self.argument(site, index as i64, &params, index),
                None => self.constructor_field(at, index),
            };
            self.value(value, &into);
        }
    }

    pub(super) fn method_call(&mut self, call: &syn::ExprMethodCall, sink: &Sink) {
        let at = position(call.method.span());
        self.take_result(at, sink);
        self.default_value(call);
        let (name, params) = (&*self.walked.body.tokens[at].text, self.parameters_at(at));
        for (index, value) in std::iter::once(&*call.receiver).chain(&call.args).enumerate() {
            match self.walked.sites.get(&at) {
                _ if index == 0 && (CARRIERS.contains(&name) || name.starts_with("unwrap_or")) => {
                    self.acted_on(value, sink)
                }
                Some(&site) => {
                    let into = self.argument(site, index as i64 - 1, &params, index);
                    self.value(value, &into);
                }
                None => self.consume(value),
            }
        }
    }

    /// Links the call at `at` to the variables that take its result.
    pub(super) fn take_result(&mut self, at: usize, sink: &Sink) {
        if let Some(&(site, _)) = self.walked.sites.get(&at) {
            sink.variables().for_each(|variable| self.emitter.out.facts.link(site, E::FLOWS_TO, variable));
        }
    }

    /// The parameters of each workspace function that is called at `at`.
    fn parameters_at(&mut self, at: usize) -> Vec<Vec<Id>> {
        let callees = self.walked.sites.get(&at).into_iter().flat_map(|(_, site)| &site.callees);
        callees.map(|&callee| self.emitter.param_ids(callee)).collect()
    }

    fn argument(&self, (id, site): (Id, &Site), position: i64, params: &[Vec<Id>], param: usize) -> Sink {
        let passed = params.iter().filter_map(|params| params.get(param)).map(|&param| (E::PASSED_TO, param));
        let is_resolved = !site.callees.is_empty() || site.unindexed.is_some();
        let hop = Hop::new(self.call_kind(site, position), &site.path, Some(site.at));
        let edges = passed.chain([(E::AT_CALL, id)]).collect();
        Hop { position, edges, confidence: if is_resolved { "exact" } else { "indirect" }, ..hop }.into()
    }

    /// A workspace function is followed, whatever its name.
    fn call_kind(&self, site: &Site, position: i64) -> &'static str {
        let world = self.emitter.world;
        let package = site.callees.first().map_or("", |callee| world.package_name(callee.unit));
        let is_client = |name: &&str| {
            package.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
        };
        match &*site.name {
            _ if site.is_indirect || site.callees.iter().any(|&callee| world.is_member(callee)) => "argument",
            _ if CLIENTS.iter().any(is_client) => "apiCall",
            name if position >= 0 && site.kind == "method" && MUTATIONS.contains(&name) => "mutation",
            name if position >= 0 && WRITES.contains(&name) => "write",
            _ => "argument",
        }
    }

    /// The way into a field of the tuple struct or variant that is named at `at`.
    fn constructor_field(&mut self, at: usize, index: usize) -> Sink {
        let is_record =
            |&def: &_| matches!(self.emitter.world.def(def).kind, DefKind::Struct | DefKind::Variant);
        let record = self.references.get(&(at, false)).map(|named| named.targets[0]).filter(is_record);
        let Some((field, name)) = record.and_then(|record| self.workspace_field(record, index)) else {
            return Sink::consumed();
        };
        Hop {
            position: index as i64,
            edges: vec![(E::FLOWS_TO, field)],
            ..Hop::new("assignment", &name, Some(at))
        }
        .into()
    }
}

fn is_wrapper(path: &syn::Path) -> bool {
    let is_on_box = path.segments.iter().rev().nth(1).is_some_and(|ty| ty.ident == "Box");
    is_named(path, &["Some", "Ok"]) || (is_on_box && is_named(path, &["new"]))
}
