//! The routes of Express and of servers like it.

use cfdb_core::Id;
use cfdb_extract::routes::Mount;

use super::routing::{Entry, HTTP, Served, covers};
use super::values::{Scoped, Value};
use crate::check::{Entity, Type};
use crate::emit::Emitter;
use crate::frameworks::{METHODS, ROUTER_NAMES, ROUTER_TYPES, SERVERS, row};
use crate::program::At;
use crate::project::package_name;
use crate::summary::{Argument, Call, DeclId, DeclKind, ExprId, ExprKind, Tables};
use crate::syntax::Pos;

/// Fastify's names for what runs before a handler.
const HOOKS: [&str; 3] = ["onRequest", "preValidation", "preHandler"];

/// How many calls on a router one chain may have, which ends a cycle of constants.
const MAX_CHAIN: usize = 1000;

struct Router {
    /// The id of what made it, or of the parameter that it is, if that is known.
    id: Option<Id>,
    framework: &'static str,
    /// That of a `.route(path)` on the way.
    path: Option<String>,
    /// What it puts before each of its paths.
    base: String,
}

/// Middleware, which guards what its router is given later in the same file.
pub(super) struct Use {
    router: Option<Id>,
    pattern: String,
    from: Pos,
    guards: Vec<Id>,
}

impl Emitter<'_> {
    /// `app.get(path, …)`, `app.route(path).get(…)`, `app.use(prefix, router)` and `routes(app)`.
    pub(super) fn server_call(&mut self, id: ExprId, call: &Call, uses: &mut Vec<Use>) {
        let summary = self.summary;
        let callee = &summary[summary.uncast(call.callee)];
        self.passed_router(call, callee.pos, uses);
        let ExprKind::Member { object, name, .. } = &callee.kind else { return };
        if !is_routing(name) {
            return;
        }
        let Some(router) = self.router(*object) else { return };
        let own_path = call.args.first().and_then(|first| self.string(first.expr));
        let rest = &call.args[usize::from(own_path.is_some())..];
        let (pos, method) = (callee.pos, name.to_ascii_uppercase());
        if let ("route", [only]) = (name.as_str(), rest)
            && let ExprKind::Object(_) = summary[summary.uncast(only.expr)].kind
        {
            return self.described_route(&router, only.expr, pos, uses);
        }
        if !METHODS.contains(&method.as_str()) {
            return self.mount(&router, name, own_path.unwrap_or_default(), rest, pos, uses);
        }
        // `app.get("setting")` reads a setting.
        let (path, rest) = match (router.path.clone(), own_path, rest) {
            (_, _, []) | (None, None, [_]) => return,
            (Some(path), ..) | (None, Some(path), _) => (path, rest),
            (None, None, [pattern, rest @ ..]) => (pattern.text.to_string(), rest),
        };
        let (host, path) = (summary[id].host, format!("{}/{path}", router.base));
        let mut handlers = Vec::new();
        for (at, argument) in rest.iter().enumerate() {
            let named = self.handlers(argument.expr);
            let is_closure = matches!(summary[argument.expr].kind, ExprKind::Function(_));
            if named.is_empty() && (at + 1 == rest.len() || is_closure) {
                handlers.push(self.at(host));
            }
            handlers.extend(named);
        }
        let middleware =
            Vec::from_iter(rest[..rest.len() - 1].iter().flat_map(|it| self.middleware_in(it.expr)));
        let guards = [self.guards(middleware), earlier(uses, &router, &path, pos)].concat();
        let entry = self.entry(HTTP, router.framework, pos, host, &handlers);
        self.output.routing.entries.push(Entry {
            method,
            path,
            served: Served::InRouter(router.id),
            guards,
            ..entry
        });
    }

    /// Fastify's `route({ method, url, handler })`.
    fn described_route(&mut self, router: &Router, options: ExprId, pos: Pos, uses: &[Use]) {
        let (summary, at) = (self.summary, self.scoped(options));
        let ExprKind::Object(shape) = summary[summary.uncast(options)].kind else { return };
        let mut values = self.values();
        let described = values.of(&at);
        let (methods, url) = (values.member(described.clone(), "method"), values.member(described, "url"));
        let Some(path) = values.exact(url) else { return };
        let methods = Vec::from_iter(values.elements(methods).into_iter().filter_map(|it| values.exact(it)));
        let host = summary[options].host;
        let mut handlers = match summary.members(shape, "handler").next() {
            Some(member) if summary[member].is_item() => vec![self.at(member)],
            member => member.and_then(|it| summary[it].init).map(|it| self.handlers(it)).unwrap_or_default(),
        };
        if handlers.is_empty() {
            handlers.push(self.at(host));
        }
        let guards = [self.guards(self.middleware_in(options)), earlier(uses, router, &path, pos)].concat();
        let entry = self.entry(HTTP, router.framework, pos, host, &handlers);
        let route = Entry { path, served: Served::InRouter(router.id), guards, ..entry };
        let routes =
            methods.into_iter().map(|method| Entry { method: method.to_uppercase(), ..route.clone() });
        self.output.routing.entries.extend(routes);
    }

    fn mount(
        &mut self,
        router: &Router,
        name: &str,
        path: String,
        rest: &[Argument],
        pos: Pos,
        uses: &mut Vec<Use>,
    ) {
        let (mut prefix, mut children, mut own) = (path, Vec::new(), Vec::new());
        match (name, rest) {
            ("addHook", [hook]) if HOOKS.contains(&std::mem::take(&mut prefix).as_str()) => {
                own = self.guards([self.scoped(hook.expr)]);
            }
            ("addHook", _) => return,
            ("register", [plugin, options @ ..]) => {
                children.extend(self.first_param(plugin.expr));
                let (options, mut values) = (options.first().map(|it| self.scoped(it.expr)), self.values());
                let options = options.map_or(Value::Absent, |options| values.of(&options));
                let given = values.member(options, "prefix");
                prefix = values.exact(given).unwrap_or_default();
            }
            _ => {
                for argument in rest {
                    match self.router(argument.expr) {
                        Some(child) => children.extend(child.id),
                        None if children.is_empty() => own.extend(self.guards([self.scoped(argument.expr)])),
                        None => {}
                    }
                }
            }
        }
        let prefix = format!("{}/{prefix}", router.base);
        let guards = [own.clone(), earlier(uses, router, &prefix, pos)].concat();
        let mount =
            |child| Mount { parent: router.id, prefix: prefix.clone(), child, guards: guards.clone() };
        self.output.routing.mounts.extend(children.into_iter().map(mount));
        uses.push(Use { router: router.id, pattern: format!("{prefix}/*"), from: pos, guards: own });
    }

    /// A function that is given a router registers its routes on that.
    fn passed_router(&mut self, call: &Call, pos: Pos, uses: &[Use]) {
        let Some(first) = call.args.first() else { return };
        if self.summary.last_name(first.expr).is_some_and(|name| ROUTER_NAMES.contains(&name))
            && let Some(router) = self.router(first.expr)
            && let Some(child) = self.first_param(call.callee).filter(|&child| Some(child) != router.id)
        {
            let guards = earlier(uses, &router, "", pos);
            self.output.routing.mounts.push(Mount {
                parent: router.id,
                prefix: String::new(),
                child,
                guards,
            });
        }
    }

    /// The router that a function's first parameter is.
    fn first_param(&mut self, function: ExprId) -> Option<Id> {
        let at = self.scoped(function);
        let Value::Function(func, _) = self.values().of(&at) else { return None };
        Some(self.param_router(func.file.at(*self.program[func].params.first()?)))
    }

    fn param_router(&self, param: At<DeclId>) -> Id {
        let DeclKind::Param { func, .. } = self.program[param].kind else {
            return self.program.decl_id(param);
        };
        // Closures in one item may have parameters of one name.
        let closure = self.program[param.file.at(func)].expr;
        closure.map_or_else(|| self.program.decl_id(param), |expr| self.program.expr_id(param.file.at(expr)))
    }

    /// An argument before a handler, or the hooks in it if it is an object of options.
    fn middleware_in(&self, argument: ExprId) -> Vec<Scoped> {
        let summary = self.summary;
        let ExprKind::Object(options) = summary[summary.uncast(argument)].kind else {
            return vec![self.scoped(argument)];
        };
        let hooks = HOOKS.iter().flat_map(|name| summary.members(options, name));
        hooks.filter_map(|hook| Some(self.scoped(summary[hook].init?))).collect()
    }

    /// The router that an expression is, also at the end of a chain of calls on it, or through a constant.
    fn router(&mut self, expr: ExprId) -> Option<Router> {
        let (program, mut expr, mut path) = (self.program, self.at(expr), None);
        let mut base = String::new();
        for _ in 0..MAX_CHAIN {
            let value = self.constant(expr);
            let (file, summary) = (value.file, program.summary(value.file));
            let Some(call) = summary.call(value.id) else { break };
            let ExprKind::Member { object, name, .. } = &summary[call.callee].kind else { break };
            if !is_routing(name) && name != "routes" && name != "basePath" {
                break;
            }
            let mut values = self.values();
            let mut text = || {
                let value = values.argument(&Scoped::new(value), 0);
                values.exact(value)
            };
            match (name.as_str(), call.args.len()) {
                ("route", 1) if path.is_none() => path = text(),
                ("basePath", 1) => base = format!("{}/{base}", text().unwrap_or_default()),
                _ => {}
            }
            expr = file.at(*object);
        }
        let router = self.root_router(expr)?;
        // Koa's router is made with its prefix.
        let (made, mut values) = (Scoped::new(self.constant(expr)), self.values());
        let options = values.argument(&made, 0);
        let prefix = values.member(options, "prefix");
        Some(Router { path, base: format!("{}/{base}", values.exact(prefix).unwrap_or_default()), ..router })
    }

    fn root_router(&mut self, expr: At<ExprId>) -> Option<Router> {
        let summary = self.program.summary(expr.file);
        let ty = self.checker.type_of(expr);
        let server = ty.parts().iter().find_map(|part| {
            let (Type::Made(path, _) | Type::Extern(path, Some(_))) = part else { return None };
            let framework = row(SERVERS, package_name(&path.package))?;
            ROUTER_TYPES.contains(&path.path.as_str()).then_some((part, framework))
        });
        let found = self.checker.find(expr);
        let param = found.entities().find_map(|entity| match entity {
            Entity::Decl(decl) if matches!(self.program[*decl].kind, DeclKind::Param { .. }) => Some(*decl),
            _ => None,
        });
        let param = param.map(|param| self.param_router(param));
        let (made, framework) = match server {
            Some((Type::Made(_, call), framework)) => (*call, framework),
            Some((_, framework)) => (self.constant(expr), framework),
            // JavaScript passes a router as a parameter with no type.
            None => {
                let is_named = ty.is_unknown() && ROUTER_NAMES.contains(&summary.last_name(expr.id)?);
                let mut servers =
                    SERVERS.iter().filter(|(name, _)| self.package().dependencies.contains_key(*name));
                return servers.find(|_| is_named).map(|&(_, framework)| Router {
                    id: param,
                    framework,
                    path: None,
                    base: String::new(),
                });
            }
        };
        Some(Router {
            id: Some(param.unwrap_or_else(|| self.program.expr_id(made))),
            framework,
            path: None,
            base: String::new(),
        })
    }
}

fn is_routing(name: &str) -> bool {
    matches!(name, "use" | "route" | "register" | "addHook")
        || METHODS.iter().any(|it| it.eq_ignore_ascii_case(name))
}

/// The middleware that a router has been given for a path before `pos`.
fn earlier(uses: &[Use], router: &Router, path: &str, pos: Pos) -> Vec<Id> {
    let applies = |it: &&Use| {
        it.router == router.id
            && (it.from.line, it.from.col) < (pos.line, pos.col)
            && covers(&it.pattern, path)
    };
    uses.iter().filter(applies).flat_map(|it| it.guards.iter().copied()).collect()
}
