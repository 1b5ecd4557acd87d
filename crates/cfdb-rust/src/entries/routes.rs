//! The routers of axum, actix-web and Rocket.

use super::Spot;
use super::builders::Step;
use super::frameworks::Framework;
use super::plan::{Call, HTTP_METHODS};
use super::registry::{Builder, Handler};
use super::run::{Run, Value};
use crate::model::DefId;

const ANY: &str = "ANY";
/// The path of what takes every request that no route does.
const REST: &str = "/*";

impl<'p> Run<'p> {
    pub(super) fn axum(&mut self, step: &Step<'_, 'p>) -> Option<Value<'p>> {
        let (name, spot) = (&*step.call.name, step.call.spot);
        // aide's `get_with` and `api_route_with` take a last argument that only documents.
        let (name, arguments) = match (name.strip_suffix("_with"), step.arguments) {
            (Some(name), [arguments @ .., _]) => (name, arguments),
            _ => (name, step.arguments),
        };
        let method = method_named(name.trim_start_matches("typed_").trim_end_matches("_service"));
        let is_routing = step.receiver.is_some()
            || step.call.holder.ends_with("Router")
            || step.call.holder.ends_with("routing")
            || step.call.holder.starts_with("Router");
        if !is_routing {
            // A router that is served is complete, whatever else it is also nested in.
            let served = arguments.last()?.builder().filter(|_| name == "serve")?;
            let server = self.target(step);
            self.registry.mount(server, served, None, spot);
            return Some(Value::Unknown);
        }
        let router = self.target(step);
        match (name, arguments, method) {
            ("new" | "with_openapi", ..) => {}
            (_, [handler], Some(method)) if name.starts_with("typed_") => {
                let Value::Function([def, ..]) = handler else { return None };
                let path = self.plans.get(def)?.typed_path.as_deref()?;
                self.route(router, step, &[method], Some(path), step.handler_at(0));
            }
            (_, [Value::Builder(inner)], Some(_)) => self.registry.mount(router, *inner, None, spot),
            (_, [_], Some(method)) => self.route(router, step, &[method], None, step.handler_at(0)),
            ("on" | "on_service", [filter, _], _) => {
                self.route(router, step, &texts(filter), None, step.handler_at(1))
            }
            (
                "route"
                | "api_route"
                | "route_with_tsr"
                | "route_service"
                | "route_service_with_tsr"
                | "nest"
                | "nest_service"
                | "nest_api_service",
                [_, inner],
                _,
            ) => {
                let (path, is_nested) = (step.text(), name.starts_with("nest"));
                match inner.builder() {
                    Some(inner) => self.registry.mount(router, inner, Some(&path), spot),
                    None if name == "nest" => {}
                    None if is_nested => self.route(
                        router,
                        step,
                        &[],
                        Some(&join(step.framework, &path, REST)),
                        step.handler_at(1),
                    ),
                    None => self.route(router, step, &[], Some(&path), step.handler_at(1)),
                }
            }
            ("merge", [Value::Builder(inner)], _) => self.registry.mount(router, *inner, None, spot),
            ("fallback" | "fallback_service", [Value::Builder(inner)], _) => {
                let is_router =
                    self.registry.get(*inner).members.iter().any(|member| member.anchor.is_some());
                self.registry.mount(router, *inner, Some(if is_router { "" } else { REST }), spot);
            }
            ("routes", [handlers], _) => self.services(router, handlers, step, Framework::Utoipa),
            ("fallback" | "fallback_service", [_], _) if step.handler().is_known => {
                let is_for_methods = step.call.holder.contains("Method");
                self.route(router, step, &[], (!is_for_methods).then_some(REST), step.handler());
            }
            _ if step.receiver.is_none() => return None,
            ("clone", ..) => return None,
            _ => {}
        }
        Some(Value::Builder(router))
    }

    pub(super) fn actix(&mut self, step: &Step<'_, 'p>) -> Option<Value<'p>> {
        let (holder, name, spot) = (&*step.call.holder, &*step.call.name, step.call.spot);
        let created = match (holder, name, step.arguments) {
            ("guard", _, []) => {
                return method_named(&name.to_lowercase()).map(|method| Value::Text(method.into()));
            }
            ("App", "new", []) => Some(vec![String::new()]),
            ("Scope" | "Resource", "new", [paths]) | ("web" | "scope", "scope" | "resource", [paths]) => {
                Some(
                    Some(texts(paths)).filter(|paths| !paths.is_empty()).unwrap_or_else(|| vec![step.text()]),
                )
            }
            _ => None,
        };
        if let Some(prefixes) = created {
            return Some(Value::Builder(self.registry.create(Framework::Actix, spot, prefixes)));
        }
        if step.receiver.is_none()
            && !matches!(
                holder,
                "web" | "App" | "Scope" | "Resource" | "Route" | "ServiceConfig" | "UtoipaApp"
            )
        {
            return None;
        }
        let router = self.target(step);
        match (name, step.arguments, method_named(name)) {
            (_, [], Some(method)) => self.registry.get(router).methods.push(method),
            (_, [_], Some(method)) => self.route(router, step, &[method], None, step.handler()),
            ("method" | "guard", [methods], _) => self.registry.get(router).methods.extend(texts(methods)),
            ("to", [_], _) => {
                let methods = self.registry.get(router).methods.clone();
                self.route(router, step, &methods, None, step.handler());
            }
            ("route", [Value::Builder(inner)], _) => self.registry.mount(router, *inner, None, spot),
            ("route", [_, Value::Builder(inner)], _) => {
                self.registry.mount(router, *inner, Some(&step.text()), spot)
            }
            ("route", [_, _], _) => self.route(router, step, &[], Some(&step.text()), Handler::default()),
            ("service", [services], _) => self.services(router, services, step, Framework::Actix),
            ("default_service", [Value::Builder(inner)], _) => {
                let path = if holder == "Resource" { "" } else { REST };
                self.registry.mount(router, *inner, Some(path), spot);
            }
            ("configure", [function], _) => _ = self.apply(function, &[Value::Builder(router)], spot),
            ("route" | "new", [], _) => {}
            _ if step.receiver.is_none() || name == "clone" => return None,
            _ => {}
        }
        Some(Value::Builder(router))
    }

    pub(super) fn rocket(&mut self, step: &Step<'_, 'p>) -> Option<Value<'p>> {
        let router = match (&*step.call.name, step.arguments) {
            ("build", []) | ("custom", [_]) if !step.call.is_method => self.target(step),
            ("routes", [handlers]) => {
                let router = self.target(step);
                self.services(router, handlers, step, Framework::Rocket);
                router
            }
            ("mount", [_, routes]) => {
                let router = self.target(step);
                for inner in routes.elements().iter().filter_map(Value::builder) {
                    self.registry.mount(router, inner, Some(&step.text()), step.call.spot);
                }
                router
            }
            _ => return None,
        };
        Some(Value::Builder(router))
    }

    /// A list of routes, with more of them.
    pub(super) fn appended(&mut self, list: &Value<'p>, more: Builder, spot: Spot) -> Value<'p> {
        let framework = self.registry.get(more).framework;
        let list = list.builder().unwrap_or_else(|| self.registry.create(framework, spot, Vec::new()));
        self.registry.mount(list, more, None, spot);
        Value::Builder(list)
    }

    /// Puts what a call is given around a router, if that is layers.
    pub(super) fn layer(&mut self, router: Builder, call: &Call) {
        let stacked =
            call.guards.iter().filter_map(|maker| self.plans.get(maker)).flat_map(|plan| &plan.guards);
        let guards = Vec::from_iter(call.guards.iter().chain(stacked).copied());
        match self.registry.get(router).framework {
            _ if guards.is_empty() => {}
            // An axum layer goes only around the routes that are there already.
            Framework::Axum | Framework::Utoipa => {
                let skips_fallback = call.name == "route_layer";
                self.registry
                    .guard(router, &guards, call.spot, |path| !(skips_fallback && path.ends_with(REST)));
            }
            _ => self.registry.get(router).guards.extend(guards),
        }
    }

    /// A router of the routes that a handler's attributes declare.
    pub(super) fn marked_routes(&mut self, handler: DefId, framework: Framework) -> Option<Builder> {
        let plan = *self.plans.get(&handler)?;
        let router = self.registry.create(framework, plan.spot, Vec::new());
        for route in plan.routes.iter().filter(|route| route.framework == framework) {
            let member = self.registry.add(
                router,
                "http_route",
                plan.spot,
                Handler { functions: vec![handler], is_direct: true, is_known: true },
            );
            (member.method, member.path, member.anchor) =
                (route.method.clone(), join(framework, "", &route.path), Some(plan.spot));
        }
        Some(router)
    }

    /// Mounts routers, handlers with attributes, and lists of those.
    fn services(&mut self, router: Builder, services: &Value<'p>, step: &Step<'_, 'p>, framework: Framework) {
        let inner = match services {
            Value::Builder(inner) => vec![*inner],
            Value::Function(handlers) => {
                handlers.iter().filter_map(|&handler| self.marked_routes(handler, framework)).collect()
            }
            Value::List(list) if self.registry.fuel > 0 => {
                self.registry.fuel -= 1;
                return list.iter().for_each(|(_, service)| self.services(router, service, step, framework));
            }
            _ => return,
        };
        inner.into_iter().for_each(|inner| self.registry.mount(router, inner, None, step.call.spot));
    }

    fn route(
        &mut self,
        router: Builder,
        step: &Step<'_, 'p>,
        methods: &[String],
        path: Option<&str>,
        handler: Handler,
    ) {
        let any = [ANY.to_owned()];
        for method in if methods.is_empty() { &any } else { methods } {
            let member = self.registry.add(router, "http_route", step.call.spot, handler.clone());
            member.method = method.clone();
            if let Some(path) = path {
                (member.path, member.anchor) = (join(step.framework, path, ""), Some(step.call.spot));
            }
        }
    }
}

/// A path under a prefix, as the framework matches it.
pub(super) fn join(framework: Framework, prefix: &str, path: &str) -> String {
    let rooted = |part: &str| {
        if part.is_empty() || part.starts_with(['/', '<']) { part.to_owned() } else { format!("/{part}") }
    };
    match path {
        _ if framework == Framework::Actix => rooted(prefix) + &rooted(path),
        "" => prefix.to_owned(),
        "/" if !prefix.is_empty() => prefix.to_owned(),
        _ => format!("{}{path}", prefix.trim_end_matches('/')),
    }
}

fn method_named(name: &str) -> Option<String> {
    Some(name.to_uppercase()).filter(|method| method == ANY || HTTP_METHODS.contains(&method.as_str()))
}

fn texts(value: &Value<'_>) -> Vec<String> {
    value.elements().iter().filter_map(Value::text).map(str::to_owned).collect()
}
