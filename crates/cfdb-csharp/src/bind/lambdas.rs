//! Lambdas and anonymous methods.

use std::cell::RefCell;

use cfdb_core::Id;
use cfdb_core::schema::{ItemKind, OperationKind};

use super::items::Declared;
use super::members::Found;
use super::ty::{Fit, Ty};
use super::{Binder, Value};
use crate::library::LIBRARY;
use crate::outline::{Flag, Flags, Param, TypeName, params};
use crate::syntax::Node;

pub(super) struct Lambda<'a> {
    node: Node<'a>,
    /// `None` for `delegate { }`, which takes any.
    params: Option<Vec<Param>>,
    /// The types of its parameters, if it has them all written.
    pub written: Option<Vec<Ty>>,
    pub is_async: bool,
    /// What it has been seen to return, by the types that it was given.
    results: RefCell<Vec<(Vec<Ty>, Ty)>>,
}

impl<'a> Lambda<'a> {
    pub fn takes(&self, count: usize) -> bool {
        self.params.as_ref().is_none_or(|params| params.len() == count)
    }

    fn body(&self) -> Option<Node<'a>> {
        self.node.field("body").or(self.node.child("block"))
    }

    /// Whether it may give a value, and whether it may give none.
    fn endings(&self) -> (bool, bool) {
        let Some(body) = self.body().map(Node::bare) else { return (true, true) };
        if !body.is("block") {
            let kinds = [
                "invocation",
                "assignment",
                "await",
                "object_creation",
                "unary",
                "conditional_access",
                "throw",
            ];
            return (true, kinds.iter().any(|kind| body.kind().contains(kind)));
        }
        let (mut gives, mut returns, mut nested_end) = (false, false, 0);
        for node in body.descendants() {
            if matches!(
                node.kind(),
                "lambda_expression" | "anonymous_method_expression" | "local_function_statement"
            ) {
                nested_end = nested_end.max(node.end());
            } else if node.is("return_statement") && node.start() >= nested_end {
                (gives, returns) = (gives || node.parts().next().is_some(), true);
            }
        }
        (gives || !returns && body.parts().last().is_some_and(|last| last.is("throw_statement")), !gives)
    }
}

impl<'a> Binder<'a> {
    pub(super) fn read_lambda(&mut self, node: Node<'a>) -> Lambda<'a> {
        let list = if node.has("implicit_parameter") { Some(node) } else { node.child("parameter_list") };
        let mut params = list.map(|list| params(Some(list)));
        // A lambda's own return type is no parameter's.
        params
            .iter_mut()
            .flatten()
            .filter(|_| node.has("implicit_parameter"))
            .for_each(|param| param.ty = TypeName::Inferred);
        let (place, is_written) = (self.place.clone(), |all: &&Vec<Param>| {
            !all.iter().any(|it| matches!(it.ty, TypeName::Inferred))
        });
        let written = params
            .as_ref()
            .filter(is_written)
            .map(|all| all.iter().map(|it| self.resolve(&it.ty, &place, None)).collect());
        let is_async = node.all("modifier").any(|modifier| modifier.text() == "async");
        Lambda { node, params, written, is_async, results: RefCell::default() }
    }

    pub(super) fn lambda_fit(&mut self, lambda: &Lambda<'a>, invoke: &Found<'a>, is_lenient: bool) -> Fit {
        let (inputs, (may_give, may_give_none)) = (&invoke.signature.params, lambda.endings());
        let wanted = if lambda.is_async {
            self.awaited_result(&invoke.signature.result)
        } else {
            Some(invoke.signature.result.clone())
        };
        let Some(wanted) = wanted.filter(|_| lambda.takes(inputs.len())) else { return Fit::No };
        let fit = lambda
            .written
            .iter()
            .flatten()
            .zip(inputs)
            .map(|(own, given)| own.same(given))
            .fold(Fit::Yes, Fit::min);
        match self.key_of(&wanted) == "System.Void" {
            true if may_give_none => fit,
            false if may_give && (is_lenient || fit == Fit::No) => fit,
            false if may_give => {
                let result = self.lambda_result(lambda, inputs);
                let result =
                    if lambda.is_async { self.awaited_result(&result).unwrap_or_default() } else { result };
                // It may be a constant.
                let is_number = self.key_of(&result) == "System.Int32" && self.number(&wanted).is_some();
                fit.min(if is_number { Fit::Yes } else { self.converts(&result, &wanted) })
            }
            _ => Fit::No,
        }
    }

    pub(super) fn lambda_result(&mut self, lambda: &Lambda<'a>, inputs: &[Ty]) -> Ty {
        if let Some((_, known)) = lambda.results.borrow().iter().find(|(given, _)| given == inputs) {
            return known.clone();
        }
        let result = self.quietly(|this| this.walk_lambda(lambda, inputs, &Ty::Unknown, None));
        lambda.results.borrow_mut().push((inputs.to_vec(), result.clone()));
        result
    }

    /// `passed_to` is the qname of what it is an argument of, or `""`.
    pub(super) fn lambda(&mut self, lambda: &Lambda<'a>, expected: &Ty, passed_to: &str) -> Value {
        let (at, invoke) = (lambda.node.start(), self.invoked(expected));
        if self.is_quiet && invoke.is_some() {
            return self.plain(at, expected.clone());
        }
        let (inputs, wanted) = invoke
            .as_ref()
            .map(|it| (it.signature.params.clone(), it.signature.result.clone()))
            .unwrap_or_default();
        let outer = self.body.enter_closure(lambda.is_async, passed_to);
        let result = self.scoped(|this| this.walk_lambda(lambda, &inputs, &wanted, None));
        self.body.leave(outer);
        let natural = lambda
            .written
            .as_ref()
            .filter(|_| invoke.is_none())
            .map(|params| self.delegate_type(params, &result));
        Value::new(natural.unwrap_or_else(|| expected.clone()), self.body.closure(at))
    }

    /// A lambda that serves a route is an item of its own.
    pub(super) fn handler(&mut self, lambda: &Lambda<'a>, expected: &Ty) -> Value {
        let (node, inputs) =
            (lambda.node, self.invoked(expected).map(|it| it.signature.params.clone()).unwrap_or_default());
        let (id, qname) =
            (self.unnamed_id(node.start(), &["handler"]), format!("{}.<handler>", self.host.qname));
        let flags = Flags::default().with(Flag::Async, lambda.is_async);
        let declared = Declared {
            kind: ItemKind::Fn,
            name: "<handler>",
            at: node.start(),
            node,
            body: lambda.body().map(Node::range),
            flags,
        };
        self.link_use(self.host.id, id);
        self.in_item(id, qname, flags, |this| {
            let item = this.item(&declared);
            let result = this.walk_lambda(lambda, &inputs, &Ty::Unknown, Some(id));
            this.add_function(item, lambda.params.as_deref().unwrap_or_default(), &result);
            this.note_handler(node);
        });
        Value { function: Some(id), ..Value::new(expected.clone(), self.body.closure(node.start())) }
    }

    /// The `Func` or the `Action` of a signature.
    pub(super) fn delegate_type(&mut self, params: &[Ty], result: &Ty) -> Ty {
        let is_action = self.key_of(result) == "System.Void";
        let args = Vec::from_iter(params.iter().chain(Some(result).filter(|_| !is_action)).cloned());
        let entry = LIBRARY.find("System", if is_action { "Action" } else { "Func" }, args.len());
        entry.map(|entry| Ty::Named(self.library_type(entry), args.into())).unwrap_or_default()
    }

    /// What the `return`s of an async function give, by its declared result; `None` if that can be no such function's.
    pub(super) fn awaited_result(&mut self, ty: &Ty) -> Option<Ty> {
        match (self.decl_of(ty).map_or("Task", |decl| &decl.name), ty.args()) {
            _ if ty.id().is_none() => ty.is_unknown().then_some(Ty::Unknown),
            ("Task" | "ValueTask" | "Void", []) => Some(self.keyword_type("void")),
            ("Task" | "ValueTask", [result]) => Some(result.clone()),
            _ => None,
        }
    }

    /// Gives what it returns. An `item` has nodes for its parameters.
    fn walk_lambda(&mut self, lambda: &Lambda<'a>, inputs: &[Ty], wanted: &Ty, item: Option<Id>) -> Ty {
        let params = lambda.params.as_deref().unwrap_or_default();
        self.attributes(lambda.node, item);
        let types = self.parameters(lambda.node.child("parameter_list"), params, inputs, item);
        for (param, ty) in params.iter().zip(&types).filter(|_| lambda.written.is_some() && item.is_none()) {
            self.operation(*param.at, OperationKind::Annotation, "", &[], ty);
        }
        let written = lambda.node.field("type").map(|ty| self.written_type(Some(ty), "return_type"));
        let returned = self.function_body(lambda.body(), written.as_ref().unwrap_or(wanted), lambda.is_async);
        let common = returned.into_iter().reduce(|a, b| self.common_type(&a, &b));
        let result = common
            .unwrap_or_else(|| if lambda.endings().0 { Ty::Unknown } else { self.keyword_type("void") });
        written.unwrap_or_else(|| match (lambda.is_async, self.key_of(&result)) {
            (false, _) => result,
            (true, "System.Void") => self.known("System.Threading.Tasks.Task", &[]),
            (true, _) => self.known("System.Threading.Tasks.Task`1", &[result]),
        })
    }
}
