//! The arguments of a call, and the facts of one that has been bound.

use cfdb_core::{Layer, key};
use cfdb_extract::body::{self, ExprId};

use super::calls::Bound;
use super::functions::param_ids;
use super::names::{Meaning, Want};
use super::outside::ExternKind;
use super::ty::Ty;
use super::{Binder, Value, library};
use crate::link::{Scope, Sight};
use crate::syntax::{DeclKind, Expr, ExprKind, Name};

impl Binder<'_> {
    /// The functions of a name in the namespaces of the arguments' types.
    pub(super) fn by_arguments(&mut self, name: &Name, args: &[Value]) -> Meaning {
        let (workspace, mut scopes, mut classes) = (self.workspace, Vec::<Scope>::new(), Vec::new());
        let mut note = |part: &Ty, classes: &mut Vec<_>| {
            match part {
                Ty::Class(class) => {
                    scopes.push(workspace.placed(class.symbol).scope.clone());
                    classes.push(std::rc::Rc::clone(class));
                }
                Ty::Enum(symbol) => scopes.push(workspace.placed(*symbol).scope.clone()),
                Ty::Outside(outside) if outside.qname.contains("::") => {
                    scopes.push(super::names::scope_named(cfdb_core::language::qualifier(&outside.qname)))
                }
                _ => {}
            }
            false
        };
        args.iter().for_each(|arg| _ = arg.ty.holds(&mut |part| note(part, &mut classes)));
        for class in classes {
            self.ancestors(&class).iter().for_each(|(base, _)| _ = note(base, &mut Vec::new()));
        }
        let (mut found, mut searched) = (Meaning::default(), Vec::new());
        for scope in &scopes {
            let Some(namespace) =
                scope.outward().find(|it| self.class_at(it).is_none()).filter(|it| !searched.contains(it))
            else {
                continue;
            };
            searched.push(namespace);
            let mut more =
                self.in_namespace(namespace, &name.text, Want::Any, Sight::ByHost, &mut Vec::new());
            more.hits.retain(|hit| matches!(workspace.decl(hit.symbol).kind, DeclKind::Function(..)));
            more.outside = more.outside.filter(|item| item.kind == ExternKind::Function);
            found.merge(more);
        }
        found
    }

    /// `name` is that of the callee, as it is written.
    pub(super) fn arguments(&mut self, written: &[&Expr], callee: &Meaning, name: &str) -> Vec<Value> {
        let qname = match (callee.hits.first(), &callee.outside) {
            _ if !self.body.wants(Layer::Operations) => String::new(),
            (Some(hit), _) => self.qname(hit.symbol),
            (None, outside) => outside.as_ref().map(|item| item.qname.to_string()).unwrap_or_default(),
        };
        let visits = callee.hits.is_empty() && callee.outside.as_ref().is_some_and(library::visits_elements);
        let mut element = None;
        let each = written.iter().map(|arg| {
            let named = if let ExprKind::Unary(_, operand) = &arg.bare().kind { operand } else { *arg };
            match (&arg.bare().kind, &named.bare().kind) {
                (ExprKind::Lambda(lambda), _) => self.lambda(arg.span.start, lambda, &qname, element.clone()),
                (_, ExprKind::Path(_)) => {
                    let outer = self.body.enter_with(|nesting| {
                        if qname.is_empty() {
                            nesting.as_argument_of(name).unbound()
                        } else {
                            nesting.as_argument_of(&qname)
                        }
                    });
                    let value = self.expr(arg);
                    self.body.leave(outer);
                    value
                }
                _ => {
                    let value = self.expr(arg);
                    if let (Ty::Pointer(pointee), true) = (value.ty.bare(), visits) {
                        element.get_or_insert_with(|| Ty::clone(pointee));
                    }
                    value
                }
            }
        });
        each.collect()
    }

    pub(super) fn write_call(&mut self, bound: &Bound<'_>) -> ExprId {
        let Bound { kind, name, path, meaning, receiver, written, args, is_indirect } = *bound;
        let (workspace, unit, offset) = (self.workspace, self.unit, self.offset(name.at));
        let is_spread = |arg: &Expr| matches!(arg.kind, ExprKind::Spread(_));
        let Some(site) = self.site(kind, name, path, meaning) else {
            // Another variant has the site, and so has what flows into it.
            return self.body.computed(offset, &Vec::from_iter(args.iter().map(|arg| arg.expr)));
        };
        site.node.put(key::ARG_COUNT, args.len());
        site.node.put(key::HAS_SPREAD, written.iter().any(|arg| is_spread(arg)));
        site.node.put(key::IS_INDIRECT, is_indirect);
        site.node
            .put(key::RECEIVER_TYPE, receiver.map(|it| it.ty.bare().text(workspace)).unwrap_or_default());
        let (site, is_resolved, mut callees) = (site.node.id, !site.callees.is_empty(), Vec::new());
        for hit in if self.body.wants(Layer::Flow) { &meaning.hits[..] } else { &[] } {
            for &symbol in self.definitions(hit.symbol).iter() {
                let Some(signature) = workspace.decl(symbol).kind.signature() else { continue };
                let params = param_ids(self.id(symbol), signature)
                    .into_iter()
                    .map(|(name, id)| body::Param { id, name, is_keyword_only: false });
                let params = Vec::from_iter(params);
                let rest = params
                    .last()
                    .filter(|_| signature.params.last().is_some_and(|it| it.is_pack))
                    .map(|it| it.id);
                callees.push(body::Callee { params, rest, rest_keywords: None });
            }
        }
        self.body.call(offset, site, || {
            let arguments = written.iter().zip(args).map(|(arg, value)| body::Argument {
                value: value.expr,
                span: unit.written(arg.span),
                keyword: None,
                is_spread: is_spread(arg),
            });
            body::Call {
                site,
                path: path.to_owned(),
                receiver: receiver.map(|it| it.expr),
                arguments: arguments.collect(),
                callees,
                is_resolved,
                sink: meaning.outside.as_ref().filter(|_| meaning.hits.is_empty()).and_then(library::sink),
            }
        })
    }
}
