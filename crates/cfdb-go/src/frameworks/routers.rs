//! The calls that register routes and mount routers: net/http, chi, gin and echo.

use std::rc::Rc;

use cfdb_core::Id;
use cfdb_extract::routes::Mount;

use super::routing::{Route, hub};
use super::{Framework, Known, known};
use crate::bind::ty::Ty;
use crate::bind::{Binder, CallView, Value, param_ids};
use crate::syntax::{DeclKind, Expr, ExprKind};

const METHODS: [&str; 9] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "CONNECT", "TRACE"];

/// Where a call that registers a route has its method.
#[derive(Clone, Copy)]
pub(super) enum Registration {
    InName,
    /// At the start of the path, if anywhere.
    InPattern,
    FirstArgument,
}

pub(super) fn registration(framework: Framework, name: &str) -> Option<Registration> {
    match (framework, name) {
        (Framework::Http | Framework::Chi, "Handle" | "HandleFunc")
        | (Framework::Gin | Framework::Echo, "Any") => Some(Registration::InPattern),
        (Framework::Chi, "Mount") => Some(Registration::InPattern),
        (Framework::Chi, "Method" | "MethodFunc")
        | (Framework::Gin, "Handle" | "Match")
        | (Framework::Echo, "Add" | "Match") => Some(Registration::FirstArgument),
        (Framework::Chi | Framework::Gin | Framework::Echo, _) => {
            METHODS.iter().any(|method| method.eq_ignore_ascii_case(name)).then_some(Registration::InName)
        }
        _ => None,
    }
}

impl Binder<'_> {
    pub(super) fn router_call(
        &mut self,
        framework: Framework,
        name: &str,
        call: &CallView<'_>,
        result: &mut Value,
    ) {
        let router = call.receiver.map_or(Some(hub("http.DefaultServeMux", 0)), |receiver| receiver.origin);
        if let Some(registration) = registration(framework, name) {
            result.origin = router;
            return self.route(framework, registration, router, call);
        }
        let mount = |prefix: String, guards: &[Value]| Mount {
            parent: router,
            prefix,
            child: call.site,
            guards: functions_of(guards),
        };
        let mount = match (framework, name, call.args) {
            (Framework::Gin | Framework::Echo, "Group", [_, guards @ ..]) => {
                mount(self.path_at(call, 0), guards)
            }
            (Framework::Chi, "Route", [_, ..]) => mount(self.path_at(call, 0), &[]),
            (Framework::Chi, "Group", _) => mount(String::new(), &[]),
            (Framework::Chi, "With", guards) => mount(String::new(), guards),
            (_, "Use" | "Pre", guards) => {
                // In gin, and in a group of echo, middleware guards only the routes that come after it.
                let is_ordered = framework == Framework::Gin
                    || call.receiver.and_then(|it| it.ty.name()).is_some_and(|it| it.1 == "Group");
                if !(is_ordered && self.move_receiver(call)) {
                    result.origin = router;
                    let guards = router
                        .into_iter()
                        .flat_map(|router| functions_of(guards).into_iter().map(move |it| (router, it)));
                    return self.output.routing.guards.extend(guards);
                }
                mount(String::new(), guards)
            }
            (Framework::Cobra, "AddCommand", commands) => {
                let commands = commands.iter().filter_map(|command| Some((router?, command.origin?)));
                return self.output.routing.subcommands.extend(commands);
            }
            (Framework::Http, "StripPrefix", [_, inner]) => {
                result.known = inner.known.clone();
                let Some(child) = inner.origin else { return };
                Mount { parent: Some(call.site), prefix: self.path_at(call, 0), child, guards: Vec::new() }
            }
            (Framework::Http, "ListenAndServe" | "ListenAndServeTLS" | "Serve", [.., handler]) => {
                return self.serve(handler);
            }
            _ => return self.other_call(call, result),
        };
        self.output.routing.mounts.push(mount);
    }

    /// A call that may hand a router to a function, or wrap a handler.
    pub(super) fn other_call(&mut self, call: &CallView<'_>, result: &mut Value) {
        let routers = call.args.iter().enumerate().filter(|(_, arg)| Framework::of_value(&arg.ty).is_some());
        for (position, router) in routers.filter(|_| !call.meaning.targets.is_empty()) {
            let params = call.meaning.symbols.iter().filter_map(|symbol| {
                let DeclKind::Func(func) = &symbol.decl().kind else { return None };
                let place = position + usize::from(call.receiver.is_some());
                param_ids(symbol.id(), func.receiver.as_ref(), &func.signature)
                    .get(place)
                    .map(|param| param.1)
            });
            let children = params.chain(call.meaning.symbols.is_empty().then(|| hub(call.name, position)));
            let mounts = children.map(|child| Mount {
                parent: router.origin,
                prefix: String::new(),
                child,
                guards: Vec::new(),
            });
            self.output.routing.mounts.extend(mounts);
        }
        let may_be_handler = matches!(result.ty, Ty::Unknown | Ty::Foreign(_)) || self.is_handler(&result.ty);
        if let Some(inner) = call.args.iter().find(|arg| may_be_handler && self.is_handler(&arg.ty))
            && Framework::of_value(&result.ty).is_none()
        {
            let wrappers = [&known(inner).wrappers, call.callees].concat();
            result.known =
                Some(Rc::new(Known { functions: self.handlers_of(inner), wrappers, ..Known::default() }));
            result.origin = inner.origin;
        }
    }

    /// A server is given a handler, which may be a router inside middleware.
    pub(super) fn serve(&mut self, handler: &Value) {
        handler.origin.into_iter().for_each(|router| _ = self.wrapped(router, handler));
    }

    /// The router together with the middleware that the value has around it.
    pub(super) fn wrapped(&mut self, router: Id, value: &Value) -> Id {
        let guards = known(value).wrappers;
        if guards.is_empty() {
            return router;
        }
        let outer = guards.iter().fold(router, |id, guard| id.child(&[&guard.to_string()]));
        self.output.routing.mounts.push(Mount {
            parent: Some(outer),
            prefix: String::new(),
            child: router,
            guards,
        });
        outer
    }

    /// The argument as a path, in which what only the running program knows is its source in angle brackets.
    pub(super) fn path_at(&self, call: &CallView<'_>, position: usize) -> String {
        let (Some(value), Some(written)) = (call.args.get(position), call.written_args.get(position)) else {
            return String::new();
        };
        let text = value.text.as_deref().unwrap_or("${}");
        let source = match text {
            "${}" => self.source.render(written.span.range(), 60),
            _ => "…".to_owned(),
        };
        let parts =
            text.split("${").enumerate().map(|(at, part)| match part.split_once('}').filter(|_| at > 0) {
                Some((name, rest)) => format!("<{}>{rest}", if name.is_empty() { &source } else { name }),
                None => part.to_owned(),
            });
        parts.collect()
    }

    fn route(
        &mut self,
        framework: Framework,
        registration: Registration,
        router: Option<Id>,
        call: &CallView<'_>,
    ) {
        let first = usize::from(matches!(registration, Registration::FirstArgument));
        let (mut path, rest) = (self.path_at(call, first), call.args.get(first + 1..).unwrap_or_default());
        let split = if framework == Framework::Gin { rest.split_last() } else { rest.split_first() };
        let Some((handler, middleware)) = split else { return };
        let methods = match registration {
            Registration::InName => vec![call.name.to_uppercase()],
            Registration::FirstArgument => methods_in(&call.args[0], &call.written_args[0]),
            Registration::InPattern => {
                match path.split_once([' ', '\t']).filter(|(method, _)| METHODS.contains(method)) {
                    Some((method, _)) => vec![path.drain(..method.len()).collect()],
                    None => Vec::new(),
                }
            }
        };
        let path = path.trim_start();
        let (prefix, path) = match framework {
            Framework::Chi if call.name == "Mount" => (path, format!("{path}/*")),
            // A pattern that ends in a slash takes all that is below it.
            Framework::Http if path.ends_with('/') => ("", format!("{path}*")),
            _ => ("", path.trim_end_matches("{$}").to_owned()),
        };
        let guards = [functions_of(middleware), known(handler).wrappers].concat();
        let may_be_router = Framework::of_value(&handler.ty).is_some()
            || !matches!(self.underlying(&handler.ty), Ty::Func(_));
        let inner = handler.origin.filter(|_| may_be_router);
        let mount = inner.map(|child| Mount {
            parent: router,
            prefix: prefix.to_owned(),
            child,
            guards: guards.clone(),
        });
        self.output.routing.mounts.extend(mount);
        let route = Route {
            methods,
            path,
            guards,
            inner,
            handlers: self.handlers_of(handler),
            ..self.start_at(call.at, framework, router)
        };
        self.output.routing.routes.push(route);
    }

    /// The items that serve a request for a value: a function, or its type's `ServeHTTP`.
    fn handlers_of(&mut self, value: &Value) -> Vec<Id> {
        let method = self.quietly(|this| this.member(&value.ty, &"ServeHTTP".into()));
        let functions = known(value).functions;
        let is_function = matches!(self.underlying(&value.ty), Ty::Func(_));
        if method.targets.is_empty() || is_function && !functions.is_empty() {
            return functions;
        }
        method.targets.iter().map(|target| target.id).collect()
    }

    fn is_handler(&mut self, ty: &Ty) -> bool {
        let is_of_request = |ty: &Ty| match ty.name() {
            Some(("net/http", name)) => name == "Request",
            Some((package, "Context")) => {
                Framework::of_type(package, "Engine").or(Framework::of_type(package, "Echo")).is_some()
            }
            _ => false,
        };
        let named = ty.name().is_some_and(|(_, name)| name == "HandlerFunc")
            || Framework::of_value(ty).is_some_and(|it| it != Framework::Cobra);
        named
            || match self.underlying(ty) {
                Ty::Func(signature) => signature.params.iter().any(is_of_request),
                _ => self.quietly(|this| this.member(ty, &"ServeHTTP".into())).unbound.is_none(),
            }
    }
}

fn functions_of(values: &[Value]) -> Vec<Id> {
    values.iter().flat_map(|value| known(value).functions).collect()
}

/// The methods that an argument names, by a string, a list of them, or a constant such as `http.MethodGet`.
pub(super) fn methods_in(value: &Value, written: &Expr) -> Vec<String> {
    let constant = |expr: &Expr| match &expr.bare().kind {
        ExprKind::Selector(_, name) => name.text.strip_prefix("Method").map(str::to_owned),
        _ => None,
    };
    let constants = match &written.bare().kind {
        ExprKind::Composite(_, elements) => {
            elements.iter().filter_map(|element| constant(&element.value)).collect()
        }
        _ => Vec::from_iter(constant(written)),
    };
    let strings = value.text.iter().cloned().chain(known(value).words).map(String::from);
    strings
        .chain(constants)
        .map(|method| method.to_uppercase())
        .filter(|method| METHODS.contains(&method.as_str()))
        .collect()
}
