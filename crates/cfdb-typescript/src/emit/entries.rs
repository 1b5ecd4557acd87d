//! Entry points: tests, commands, Next.js routes, and the routes of Express and servers like it.

use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Node, key};
use cfdb_extract::Ordinals;
use cfdb_extract::routes::{Mount, full_paths, url};
use serde::{Deserialize, Serialize};

use super::Emitter;
use super::identity::{main_func, param_id};
use crate::check::Type;
use crate::program::{At, Linked};
use crate::project::package_name;
use crate::summary::{Call, Decl, DeclId, ExprId, ExprKind, ItemKind, Role, Row, SpaceId, Tables};
use crate::syntax::Pos;

const METHODS: [&str; 8] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "ALL"];
const SERVERS: [&str; 6] =
    ["express", "express-serve-static-core", "fastify", "hono", "koa-router", "@koa/router"];

/// Routes and mounts, gathered from all files because a router is often mounted in another.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Routing {
    routes: Vec<Route>,
    mounts: Vec<Mount>,
}

/// The id of the expression that made a router, if that is known.
type Router = Option<Id>;

#[derive(Serialize, Deserialize)]
struct Route {
    router: Router,
    method: String,
    path: String,
    file: String,
    pos: Pos,
    is_test: bool,
    host: Id,
    handlers: Handlers,
}

#[derive(Serialize, Deserialize)]
struct Handlers {
    items: Vec<Id>,
    params: Vec<Id>,
}

impl Routing {
    pub fn append(&mut self, mut other: Self) {
        self.routes.append(&mut other.routes);
        self.mounts.append(&mut other.mounts);
    }

    pub fn entry_points(&self, linked: &Linked<'_>) -> Facts {
        let (mut facts, mut ordinals) = (Facts::default(), Ordinals::default());
        for route in &self.routes {
            let package = &linked.packages.all[linked.packages.of(&route.file)];
            for path in full_paths(&self.mounts, route.router, &route.path) {
                let name = format!("{} {path}", route.method);
                let node =
                    Node::new(L::ENTRY_POINT, ordinals.next(route.host, &[L::ENTRY_POINT.as_str(), &name]))
                        .at(&route.file, route.pos.line, route.pos.col)
                        .and(key::CRATE, &package.name)
                        .and(key::IS_TEST, route.is_test);
                let id = facts.add(node.and(key::KIND, "http_route").and(key::NAME, name));
                route.handlers.edges().for_each(|(label, end)| facts.link(id, label, end));
            }
        }
        facts
    }
}

impl Handlers {
    /// The edges from their entry point.
    fn edges(&self) -> impl Iterator<Item = (E, Id)> {
        let params = self.params.iter().map(|&param| (E::REGISTERS_PARAM, param));
        self.items.iter().map(|&item| (E::EXPOSES, item)).chain(params)
    }
}

impl Emitter<'_> {
    pub(super) fn entry_points(&mut self) {
        for (id, decl) in Decl::all(self.summary).filter(|(_, decl)| decl.role == Role::Item(ItemKind::Test))
        {
            self.entry("test", &decl.name, decl.pos, id, &[self.at(id)]);
        }
        let file = &self.program[self.file];
        let commands =
            self.program.packages.all[file.package].commands.iter().filter(|(_, path)| *path == file.path);
        let mut names: Vec<&str> = commands.map(|(name, _)| name.as_str()).collect();
        if names.is_empty() && self.summary.has_shebang {
            names.push(&file.path);
        }
        for name in names {
            self.entry(
                "main",
                name,
                Pos { line: 1, col: 1 },
                DeclId::TOP_LEVEL,
                &[self.at(DeclId::TOP_LEVEL)],
            );
        }
        self.next_routes(&file.path);
        self.calls().into_iter().for_each(|(id, call, _)| self.server_call(id, call));
    }

    fn entry(&mut self, kind: &str, name: &str, pos: Pos, host: DeclId, handlers: &[At<DeclId>]) {
        let node = self
            .occurrence(L::ENTRY_POINT, &[kind, name], pos, host)
            .and(key::KIND, kind)
            .and(key::NAME, name);
        let id = self.out.add(node);
        self.handler_ids(handlers).edges().for_each(|(label, end)| self.link(id, label, end));
    }

    fn handler_ids(&self, handlers: &[At<DeclId>]) -> Handlers {
        let program = self.program;
        let params = handlers.iter().flat_map(|&handler| {
            let params = main_func(program, handler)
                .into_iter()
                .flat_map(move |func| &program[handler.file.at(func)].params);
            params.map(move |&param| param_id(program, handler, param))
        });
        Handlers {
            items: handlers.iter().map(|&handler| program.decl_id(handler)).collect(),
            params: params.collect(),
        }
    }

    /// Next.js takes routes from the paths of files.
    fn next_routes(&mut self, path: &str) {
        let package = &self.program.packages.all[self.program[self.file].package];
        let inside = path[package.folder.len()..].trim_start_matches('/');
        let inside = inside.strip_prefix("src/").unwrap_or(inside);
        let segments: Vec<&str> =
            inside.rsplit_once('.').map_or(inside, |split| split.0).split('/').collect();
        let uses_next = package.dependencies.contains_key("next");
        let (exports, segments): (Vec<(&str, &str)>, _) = match segments[..] {
            ["app", ref folders @ .., "route"] => (METHODS.map(|method| (method, method)).into(), folders),
            ["pages", "api", ..] => (vec![("default", "ALL")], &segments[1..]),
            ["app", ref folders @ .., "page" | "layout"] if uses_next => (vec![("default", "GET")], folders),
            ["pages", ref rest @ ..] if uses_next => {
                (vec![("default", "GET"), ("getServerSideProps", "GET")], rest)
            }
            ["middleware"] if uses_next => (vec![("middleware", "ALL"), ("default", "ALL")], &["*"][..]),
            _ => return,
        };
        let segments = segments.strip_suffix(&["index"]).unwrap_or(segments);
        let route = url(segments.iter().copied().filter(|segment| !segment.starts_with(['(', '@'])));
        let space = self.at(SpaceId::MODULE);
        for (export, method) in
            exports.into_iter().filter(|(export, _)| self.program.export(space, export).is_some())
        {
            let found = self.checker.exported(space, export);
            let mut handlers: Vec<_> = found.entities().filter_map(|entity| self.node_of(entity)).collect();
            handlers.retain(|&handler| self.program[handler].is_item());
            let own = handlers.iter().find(|handler| handler.file == self.file);
            let pos = own.map_or(Pos { line: 1, col: 1 }, |&own| self.program[own].pos);
            if handlers.is_empty() {
                handlers.push(self.at(DeclId::TOP_LEVEL));
            }
            self.entry("http_route", &format!("{method} {route}"), pos, DeclId::TOP_LEVEL, &handlers);
        }
    }

    /// `app.get(path, …)`, `app.route(path).get(…)` and `app.use(prefix, router)`.
    fn server_call(&mut self, id: ExprId, call: &Call) {
        let summary = self.summary;
        let callee = &summary[summary.uncast(call.callee)];
        let ExprKind::Member { object, name, .. } = &callee.kind else { return };
        let method = name.to_ascii_uppercase();
        let is_mount = name == "use" || name == "route";
        if !is_mount && !METHODS.contains(&method.as_str()) {
            return;
        }
        let Some((router, route_path)) = self.router(*object) else { return };
        let own_path = call.args.first().and_then(|first| self.string(first.expr));
        let rest = &call.args[usize::from(own_path.is_some())..];
        if is_mount {
            for argument in rest {
                if let Some((Some(child), _)) = self.router(argument.expr) {
                    self.output.routing.mounts.push(Mount {
                        parent: router,
                        prefix: own_path.clone().unwrap_or_default(),
                        child,
                        guards: Vec::new(),
                    });
                }
            }
            return;
        }
        // `app.get("setting")` reads a setting.
        let (path, rest) = match (route_path, own_path, rest) {
            (_, _, []) | (None, None, [_]) => return,
            (Some(path), ..) | (None, Some(path), _) => (path, rest),
            (None, None, [pattern, rest @ ..]) => (pattern.text.to_string(), rest),
        };
        let host = summary[id].host;
        let mut handlers = Vec::new();
        for argument in rest {
            let named = self.handlers(argument.expr);
            let is_last = std::ptr::eq(argument, &rest[rest.len() - 1]);
            if named.is_empty() && (is_last || matches!(summary[argument.expr].kind, ExprKind::Function(_))) {
                handlers.push(self.at(host));
            }
            handlers.extend(named);
        }
        let (file, pos, is_test) = (self.path.to_string(), callee.pos, self.is_test(host));
        let (host, handlers) = (self.id(host), self.handler_ids(&handlers));
        self.output.routing.routes.push(Route { router, method, path, file, pos, is_test, host, handlers });
    }

    /// The items that an argument names, also inside an array or a wrapper such as `guard(handler)`.
    fn handlers(&mut self, expr: ExprId) -> Vec<At<DeclId>> {
        let summary = self.summary;
        match &summary[summary.uncast(expr)].kind {
            ExprKind::Array(elements) => {
                elements.iter().flat_map(|&element| self.handlers(element)).collect()
            }
            ExprKind::Function(func) => {
                let named = Decl::all(summary).find(|(_, decl)| decl.is_inline && decl.funcs == [*func]);
                named.map(|(id, _)| self.at(id)).into_iter().collect()
            }
            ExprKind::Call(call) => match (&summary[call.callee].kind, call.args.last()) {
                (ExprKind::Member { object, name, .. }, _) if name == "bind" => self.handlers(*object),
                (_, Some(last)) if matches!(summary[last.expr].kind, ExprKind::Function(_)) => {
                    self.handlers(last.expr)
                }
                (_, last) => {
                    let mut handlers = last.map(|last| self.handlers(last.expr)).unwrap_or_default();
                    handlers.retain(|&handler| !self.program[handler].funcs.is_empty());
                    handlers.extend(self.handlers(call.callee));
                    handlers
                }
            },
            _ => {
                let entities = self.checker.follow(self.at(expr)).0;
                entities
                    .iter()
                    .filter_map(|entity| self.node_of(entity))
                    .filter(|&decl| self.program[decl].is_item())
                    .collect()
            }
        }
    }

    /// The router that an expression is, with the path of any `.route(path)` on the way.
    fn router(&mut self, expr: ExprId) -> Option<(Router, Option<String>)> {
        let summary = self.summary;
        if let Some(call) = summary.call(summary.uncast(expr))
            && let ExprKind::Member { object, name, .. } = &summary[call.callee].kind
            && (name == "use" || name == "route" || METHODS.contains(&name.to_ascii_uppercase().as_str()))
        {
            let (router, path) = self.router(*object)?;
            let is_route = name == "route" && call.args.len() == 1;
            return Some((router, if is_route { self.string(call.args[0].expr) } else { path }));
        }
        let ty = self.checker.type_of(self.at(expr));
        let server = ty.parts().iter().find(|part| {
            let (Type::Made(path, _) | Type::Extern(path, Some(_))) = part else { return false };
            let is_router = matches!(
                path.path.as_str(),
                "" | "Router"
                    | "IRouter"
                    | "Express"
                    | "Application"
                    | "Hono"
                    | "fastify"
                    | "FastifyInstance"
            );
            is_router && SERVERS.contains(&package_name(&path.package))
        });
        let made = match server {
            Some(Type::Made(_, call)) => *call,
            Some(_) => self.constant(self.at(expr)),
            // JavaScript passes a router as a parameter with no type.
            None => {
                let dependencies = &self.program.packages.all[self.program[self.file].package].dependencies;
                let is_named = ty.is_unknown() && matches!(summary.last_name(expr), Some("app" | "router"));
                return (is_named && SERVERS.iter().any(|&server| dependencies.contains_key(server)))
                    .then_some((None, None));
            }
        };
        Some((Some(self.program.expr_id(made)), None))
    }

    fn string(&mut self, expr: ExprId) -> Option<String> {
        let value = self.constant(self.at(expr));
        self.program[value].literal().map(|(_, text)| text.to_owned())
    }
}
