//! Entry points: tests, commands, Next.js routes, and the routes of Express and servers like it.

use cfdb_core::{EdgeLabel as E, Facts, Label as L, Node, key};

use super::Emitter;
use super::identity::{Identities, Ordinals, main_func};
use crate::check::Type;
use crate::program::{At, Program};
use crate::project::package_name;
use crate::summary::{Call, Decl, DeclId, ExprId, ExprKind, ItemKind, Role, Row, SpaceId};
use crate::syntax::Pos;

const METHODS: [&str; 8] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "ALL"];
const SERVERS: [&str; 6] =
    ["express", "express-serve-static-core", "fastify", "hono", "koa-router", "@koa/router"];
/// How many ways one router may be mounted, which ends a cycle of mounts.
const MAX_PREFIXES: usize = 16;

/// Routes and mounts, gathered from all files because a router is often mounted in another.
#[derive(Default)]
pub(super) struct Routing {
    routes: Vec<Route>,
    mounts: Vec<Mount>,
}

/// The expression that made a router, if it is known.
type Router = Option<At<ExprId>>;

struct Route {
    router: Router,
    method: String,
    path: String,
    /// The node, without its id and name.
    node: Node,
    host: At<DeclId>,
    handlers: Vec<At<DeclId>>,
}

struct Mount {
    parent: Router,
    prefix: String,
    child: At<ExprId>,
}

impl Routing {
    pub fn append(&mut self, mut other: Self) {
        self.routes.append(&mut other.routes);
        self.mounts.append(&mut other.mounts);
    }

    pub fn add_routes(&self, program: &Program, ids: &Identities<'_>, facts: &mut Facts) {
        let mut ordinals = Ordinals::default();
        for route in &self.routes {
            for path in self.full_paths(route) {
                let name = format!("{} {path}", route.method);
                let id = ordinals.next(ids.decl(route.host), L::ENTRY_POINT, &[&name]);
                let node = Node { id, ..route.node.clone() }.and(key::NAME, name);
                add_entry(program, ids, facts, node, &route.handlers);
            }
        }
    }

    fn full_paths(&self, route: &Route) -> Vec<String> {
        let (mut paths, mut pending) = (Vec::new(), vec![(route.router, route.path.clone(), 0)]);
        while let Some((router, path, depth)) = pending.pop().filter(|_| paths.len() < MAX_PREFIXES) {
            let mounts =
                self.mounts.iter().filter(|mount| Some(mount.child) == router && depth < MAX_PREFIXES);
            let before = pending.len();
            pending.extend(mounts.map(|mount| (mount.parent, format!("{}/{path}", mount.prefix), depth + 1)));
            if pending.len() == before {
                paths.push(url(path.split('/')));
            }
        }
        paths.sort();
        paths.dedup();
        paths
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
        add_entry(self.program, self.ids, &mut self.out.facts, node, handlers);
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
            exports.into_iter().filter(|(export, _)| self.program.exports(space).names.contains_key(*export))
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
                    self.out.routing.mounts.push(Mount {
                        parent: router,
                        prefix: own_path.clone().unwrap_or_default(),
                        child,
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
        handlers.sort();
        handlers.dedup();
        let node = self.placed(L::ENTRY_POINT, self.id(host), callee.pos, host).and(key::KIND, "http_route");
        self.out.routing.routes.push(Route { router, method, path, node, host: self.at(host), handlers });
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
        Some((Some(made), None))
    }

    fn string(&mut self, expr: ExprId) -> Option<String> {
        let value = self.constant(self.at(expr));
        super::literals::kind_and_text(&self.program[value]).map(|(_, text)| text.to_owned())
    }
}

fn add_entry(
    program: &Program,
    ids: &Identities<'_>,
    facts: &mut Facts,
    node: Node,
    handlers: &[At<DeclId>],
) {
    let id = facts.add(node);
    for &handler in handlers {
        facts.link(id, E::EXPOSES, ids.decl(handler));
        let params =
            main_func(program, handler).into_iter().flat_map(|func| &program[handler.file.at(func)].params);
        params.for_each(|&param| facts.link(id, E::REGISTERS_PARAM, ids.param(handler, param)));
    }
}

fn url<'a>(segments: impl Iterator<Item = &'a str>) -> String {
    format!("/{}", segments.filter(|segment| !segment.is_empty()).collect::<Vec<_>>().join("/"))
}
