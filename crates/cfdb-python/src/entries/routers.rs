//! The routers of FastAPI, Starlette, Flask and Quart.

use cfdb_core::Id;
use cfdb_extract::routes::Mount;

use super::routes::{Routing, shown};
use crate::check::Ty;
use crate::emit::Emitter;
use crate::program::At;
use crate::summary::{Arg, DeclId, DeclKind, ExprId, ExprKind, argument, keyword};

const PACKAGES: [&str; 4] = ["fastapi", "starlette", "flask", "quart"];
const CLASSES: [&str; 7] = ["FastAPI", "APIRouter", "Starlette", "Router", "Flask", "Quart", "Blueprint"];
pub(super) const METHODS: [&str; 7] = ["get", "post", "put", "patch", "delete", "head", "options"];

/// How many variables and factories are followed to a router, and how many dependencies from one route.
const MAX_STEPS: usize = 16;

struct Router<'p> {
    /// `None` for one that is handed in.
    id: Option<Id>,
    framework: String,
    /// Those of its constructor.
    args: At<&'p [Arg]>,
}

impl<'p> Emitter<'p> {
    pub(super) fn routers(&mut self, routing: &mut Routing) {
        let summary = self.summary;
        for (id, decl) in summary.all_decls() {
            let decorators = decl.func().map_or(&[][..], |func| &summary[func].decorators);
            for (place, decorator) in decorators.iter().enumerate() {
                let (callee, handler) = (self.callee_of(decorator), [self.at(id)]);
                let args = summary[decorator.value].kind.call().map_or(&[][..], |(_, args)| args);
                let Some((router, name)) = self.method_of_router(callee) else { continue };
                if matches!(name, "before_request" | "middleware") {
                    routing.guards.extend(router.id.zip(self.program.node_id(handler[0])));
                }
                // The decorators below a route's are applied before the function is registered.
                let mut guards = Vec::new();
                for inner in &decorators[place + 1..] {
                    if self.method_of_router(self.callee_of(inner)).is_none() && !self.is_wrapper(inner) {
                        guards.extend(self.named_items(self.at(inner.value)));
                    }
                }
                self.add_routes(routing, (&router, name, args), *decl.at, &handler, guards);
            }
        }
        for (callee, args) in summary.exprs.iter().filter_map(|expr| expr.kind.call()) {
            let is_wanted = |name: &str| {
                name.starts_with("add_") || ["include_router", "register_blueprint", "mount"].contains(&name)
            };
            if summary[callee].kind.name().is_some_and(|name| is_wanted(name))
                && let Some((router, name)) = self.method_of_router(callee)
            {
                self.router_call(routing, (&router, name, args), *summary[callee].at);
            }
        }
    }

    /// The calls of `Depends` and `Security` in a parameter's default or annotation.
    pub(super) fn dependencies(&mut self, param: At<DeclId>) -> Vec<At<ExprId>> {
        let (program, row) = (self.program, &self.program[param]);
        let DeclKind::Param { default, .. } = row.kind else { return Vec::new() };
        let mut candidates = Vec::from_iter(default.map(|default| param.file.at(default)));
        let mut annotation = row.annotation.map(|annotation| param.file.at(annotation));
        for _ in 0..MAX_STEPS {
            let Some(written) = annotation else { break };
            if let ExprKind::Subscript { index, .. } = program[written].kind {
                candidates.extend(self.checker.elements(written.file.at(index)).into_iter().skip(1));
            }
            annotation = self.alias_value(written);
        }
        candidates.retain(|&candidate| self.dependency(candidate).is_some());
        candidates
    }

    /// The arguments of a call of `Depends` or `Security`.
    fn dependency(&self, expr: At<ExprId>) -> Option<&'p [Arg]> {
        let (callee, args) = self.program[expr].kind.call()?;
        self.program[expr.file.at(callee)]
            .kind
            .name()
            .filter(|name| matches!(name.as_str(), "Depends" | "Security"))
            .map(|_| args)
    }

    fn router_call(
        &mut self,
        routing: &mut Routing,
        (router, name, args): (&Router<'p>, &str, &'p [Arg]),
        at: u32,
    ) {
        let given = |position, keyword| argument(args, position, keyword).map(|arg| self.file.at(arg));
        match name {
            "add_middleware" => {
                let guards =
                    given(0, "middleware_class").map(|class| self.named_items(class)).unwrap_or_default();
                routing.guards.extend(
                    router.id.into_iter().flat_map(|id| guards.iter().map(move |&guard| (id, guard))),
                );
            }
            "add_api_route" | "add_route" | "add_url_rule" | "add_api_websocket_route" => {
                let Some(view) =
                    (if name == "add_url_rule" { given(2, "view_func") } else { given(1, "endpoint") })
                else {
                    return;
                };
                let kind = if name.contains("websocket") { "websocket" } else { "route" };
                for (method, handlers, guards) in self.views(view) {
                    self.add_routes(routing, (router, method.unwrap_or(kind), args), at, &handlers, guards);
                }
            }
            "include_router" | "register_blueprint" | "mount" => {
                let (child, prefix) = match name {
                    "mount" => (given(1, "app"), given(0, "path")),
                    _ => {
                        (given(0, "router"), given(usize::MAX, "prefix").or(given(usize::MAX, "url_prefix")))
                    }
                };
                let Some(child) = child.and_then(|child| self.router(child)) else { return };
                let (prefix, own) = (prefix.map(|prefix| self.checker.text(prefix)), self.prefix(&child));
                // Flask takes the given prefix in place of the blueprint's own.
                let prefix = match prefix {
                    Some(prefix) if name == "register_blueprint" => prefix,
                    prefix => format!("{}/{own}", prefix.unwrap_or_default()),
                };
                let guards = self.listed_guards(self.at(args));
                routing.mounts.extend(child.id.map(|child| Mount {
                    parent: router.id,
                    prefix: shown(&prefix),
                    child,
                    guards,
                }));
                self.note_router(routing, router);
            }
            _ => {}
        }
    }

    fn add_routes(
        &mut self,
        routing: &mut Routing,
        (router, name, args): (&Router<'p>, &str, &'p [Arg]),
        at: u32,
        handlers: &[At<DeclId>],
        mut guards: Vec<Id>,
    ) {
        let methods = match name {
            "route" | "api_route" => keyword(args, "methods")
                .map_or_else(|| vec!["GET".to_owned()], |it| self.checker.texts(self.at(it))),
            _ if METHODS.contains(&name) || name == "websocket" => vec![name.to_owned()],
            _ => return,
        };
        let Some(path) = argument(args, 0, "path").or_else(|| keyword(args, "rule")) else { return };
        let path = shown(&self.checker.text(self.at(path)));
        guards.extend(self.listed_guards(self.at(args)));
        guards.extend(self.guards_of(Vec::new(), handlers.to_vec()));
        self.note_router(routing, router);
        for method in methods {
            let mut route = self.route(at, handlers);
            route.method = if method.contains("${") { "ANY".to_owned() } else { method.to_uppercase() };
            (route.router, route.framework) = (router.id, router.framework.clone());
            (route.path, route.guards) = (path.clone(), guards.clone());
            routing.routes.push(route);
        }
    }

    fn note_router(&mut self, routing: &mut Routing, router: &Router<'p>) {
        if let Some(id) = router.id.filter(|id| routing.prefixes.iter().all(|known| known.0 != *id)) {
            routing.prefixes.push((id, shown(&self.prefix(router))));
            routing.guards.extend(self.listed_guards(router.args).into_iter().map(|guard| (id, guard)));
        }
    }

    fn prefix(&mut self, router: &Router<'_>) -> String {
        let written = keyword(router.args.id, "prefix").or_else(|| keyword(router.args.id, "url_prefix"));
        written.map(|prefix| self.checker.text(router.args.file.at(prefix))).unwrap_or_default()
    }

    /// What `dependencies=[…]` lists.
    fn listed_guards(&mut self, args: At<&[Arg]>) -> Vec<Id> {
        let listed = keyword(args.id, "dependencies").map(|list| self.checker.elements(args.file.at(list)));
        self.guards_of(listed.unwrap_or_default(), Vec::new())
    }

    /// What some calls of `Depends` name, and what those and some functions depend on in turn.
    fn guards_of(&mut self, mut calls: Vec<At<ExprId>>, mut functions: Vec<At<DeclId>>) -> Vec<Id> {
        let (program, mut guards, mut done) = (self.program, Vec::new(), 0);
        loop {
            for call in std::mem::take(&mut calls) {
                let call = self.checker.constant(call).unwrap_or(call);
                let Some(named) = self.dependency(call).and_then(|args| argument(args, 0, "dependency"))
                else {
                    continue;
                };
                guards.extend(self.named_items(call.file.at(named)));
                let new = self.handlers(call.file.at(named));
                functions.extend(new.into_iter().filter(|it| !functions.contains(it)).collect::<Vec<_>>());
            }
            let Some(&function) = functions.get(done).filter(|_| done < MAX_STEPS) else { return guards };
            for &param in
                program[function].func().into_iter().flat_map(|func| &program[function.file.at(func)].params)
            {
                calls.extend(self.dependencies(function.file.at(param)));
            }
            done += 1;
        }
    }

    fn method_of_router(&mut self, callee: ExprId) -> Option<(Router<'p>, &'p str)> {
        let kind = &self.summary[callee].kind;
        Some((self.router(self.at(kind.object()?))?, kind.name()?))
    }

    fn router(&mut self, value: At<ExprId>) -> Option<Router<'p>> {
        let classes = self.classes_of(value);
        let (framework, _) = classes
            .into_iter()
            .find(|it| PACKAGES.contains(&it.0.as_str()) && CLASSES.contains(&it.1.as_str()))?;
        let (id, args) = self.origin(value).unzip();
        Some(Router { id, framework, args: args.unwrap_or(value.file.at(&[])) })
    }

    /// The variable that a value is first given to, through factories, and the arguments that it is made with.
    pub(super) fn origin(&mut self, mut value: At<ExprId>) -> Option<(Id, At<&'p [Arg]>)> {
        let (program, mut id) = (self.program, None);
        for _ in 0..MAX_STEPS {
            if let ExprKind::Taken(_, manager) = program[value].kind {
                value = value.file.at(manager);
            } else if let Some((callee, args)) = program[value].kind.call() {
                let made = self.checker.type_of(value.file.at(callee));
                let [Ty::Function(factory, _)] = made.parts() else {
                    return Some((id?, value.file.at(args)));
                };
                value =
                    factory.file.at(*program.results(factory.file.at(program[*factory].func()?)).first()?);
            } else {
                let variable =
                    self.checker.find(value).decls().find(|&decl| program[decl].value().is_some())?;
                id = Some(
                    program
                        .node_id(variable.file.at(program[variable].parent))?
                        .child(&[&program[variable].name]),
                );
                value = variable.file.at(program[variable].value()?);
            }
        }
        None
    }
}
