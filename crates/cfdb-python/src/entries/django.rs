//! Django's URL patterns, and the routers of its REST framework.

use cfdb_core::Id;
use cfdb_extract::routes::Mount;
use rustc_hash::FxHashMap;

use super::routers::METHODS;
use super::routes::{Routing, shown};
use crate::check::{Source, Target, Ty, Type};
use crate::emit::Emitter;
use crate::program::At;
use crate::summary::{Arg, DeclId, DeclKind, ExprId, ExprKind, argument, keyword};

const PATTERNS: [&str; 5] = [
    "django.urls.path",
    "django.urls.re_path",
    "django.conf.urls.url",
    "django.urls.conf.path",
    "django.urls.conf.re_path",
];

/// The methods of a view set: each one's name, HTTP method and path, and the base that gives it by default.
#[rustfmt::skip]
const ACTIONS: [(&str, &str, &str, &str); 6] = [
    ("list", "get", "", "List"), ("create", "post", "", "Create"), ("retrieve", "get", "<pk>", "Retrieve"),
    ("update", "put", "<pk>", "Update"), ("partial_update", "patch", "<pk>", "Update"), ("destroy", "delete", "<pk>", "Destroy"),
];

/// How many wrappers may stand around a view.
const MAX_WRAPPERS: usize = 8;

/// The HTTP method that a view is for, if it is for one; its handlers; and its guards.
pub(super) type View = (Option<&'static str>, Vec<At<DeclId>>, Vec<Id>);

impl<'p> Emitter<'p> {
    pub(super) fn url_patterns(&mut self, routing: &mut Routing) {
        let summary = self.summary;
        // A pattern in an `include([…])` comes before the one that includes it.
        let mut routers = FxHashMap::<ExprId, Id>::default();
        let calls: Vec<_> =
            summary.all_exprs().filter_map(|(id, expr)| Some((id, expr.kind.call()?))).collect();
        for (id, (callee, args)) in calls.into_iter().rev() {
            let (name, at) = (summary[callee].kind.name().map_or("", |name| name), *summary[callee].at);
            let (Some(path), Some(view)) = (argument(args, 0, "route"), argument(args, 1, "view")) else {
                continue;
            };
            if name == "register" {
                self.view_set(routing, callee, [path, view]);
            }
            let Some(maker) = self.checker.outside_name(self.at(callee), &PATTERNS) else { continue };
            let (router, path) =
                (routers.get(&id).copied().unwrap_or(self.own.id), shown(&self.checker.text(self.at(path))));
            let path = if maker.ends_with(".path") { path } else { without_regex(&path) };
            let included = summary[view]
                .kind
                .call()
                .filter(|(callee, _)| summary[*callee].kind.name().is_some_and(|it| it == "include"));
            if let Some((_, [included, ..])) = included {
                let child = self.included(included.value, router.child(&[&path]), &mut routers);
                routing.mounts.extend(child.map(|child| Mount {
                    parent: Some(router),
                    prefix: path,
                    child,
                    guards: Vec::new(),
                }));
                continue;
            }
            for (method, handlers, guards) in self.views(self.at(view)) {
                self.add_view(routing, (router, &path, at), (method, handlers, guards));
            }
        }
        // `urlpatterns = router.urls`, or a sum with it.
        for (_, decl) in summary.all_decls().filter(|(_, decl)| decl.name == "urlpatterns") {
            let value = decl.value().map(|value| {
                if let ExprKind::Binary { right, .. } = summary[value].kind { right } else { value }
            });
            let child = value.and_then(|value| self.router_of_urls(value));
            routing.mounts.extend(child.map(|child| Mount {
                parent: Some(self.own.id),
                prefix: String::new(),
                child,
                guards: Vec::new(),
            }));
        }
    }

    /// What a view handles: a function, `Class.as_view()`, or either in wrappers, which guard it.
    pub(super) fn views(&mut self, mut view: At<ExprId>) -> Vec<View> {
        let (program, mut guards) = (self.program, Vec::new());
        for _ in 0..MAX_WRAPPERS {
            let Some((callee, args)) = program[view].kind.call() else {
                let functions = self.handlers(view);
                match self.checker.constant(view).filter(|_| functions.is_empty()) {
                    Some(value) => view = value,
                    None => {
                        return functions
                            .into_iter()
                            .flat_map(|it| self.function_view(it, &guards))
                            .collect();
                    }
                }
                continue;
            };
            let callee = view.file.at(callee);
            if let (Some("as_view"), Some(class)) =
                (program[callee].kind.name().map(|it| it.as_str()), program[callee].kind.object())
            {
                return self
                    .handlers(view.file.at(class))
                    .into_iter()
                    .flat_map(|it| self.class_view(it, &guards))
                    .collect();
            }
            guards.extend(self.named_items(callee));
            let Some(inner) = args.first() else { break };
            view = view.file.at(inner.value);
        }
        Vec::new()
    }

    fn function_view(&mut self, function: At<DeclId>, outer: &[Id]) -> Vec<View> {
        let (program, file, mut guards, mut methods) =
            (self.program, function.file, outer.to_vec(), Vec::new());
        for decorator in
            program[function].func().into_iter().flat_map(|func| &program[file.at(func)].decorators)
        {
            let (callee, args) =
                program[file.at(decorator.value)].kind.call().unwrap_or((decorator.value, &[]));
            match (program[file.at(callee)].kind.name().map_or("", |name| name), args) {
                ("api_view" | "require_http_methods", [list]) => {
                    methods = self.checker.texts(file.at(list.value))
                }
                ("permission_classes", [list]) => guards.extend(self.listed_items(file.at(list.value))),
                ("require_POST", _) => methods = vec!["post".to_owned()],
                ("require_GET" | "api_view", _) => methods = vec!["get".to_owned()],
                _ => guards.extend(self.named_items(file.at(decorator.value))),
            }
        }
        let methods: Vec<_> = METHODS
            .into_iter()
            .filter(|it| methods.iter().any(|method| method.eq_ignore_ascii_case(it)))
            .map(Some)
            .collect();
        let methods = if methods.is_empty() { vec![None] } else { methods };
        methods.into_iter().map(|method| (method, vec![function], guards.clone())).collect()
    }

    fn class_view(&mut self, class: At<DeclId>, outer: &[Id]) -> Vec<View> {
        let guards = [outer, &self.class_guards(class)].concat();
        let own = METHODS.into_iter().map(|method| (method, self.own_methods(class, method)));
        let own = own
            .filter(|(_, handlers)| !handlers.is_empty())
            .map(|(method, it)| (Some(method), [it, vec![class]].concat(), guards.clone()));
        let mut views: Vec<View> = own.collect();
        // A generic view handles methods of its own.
        let is_plain = self.checker.outside_bases(class).iter().all(|it| {
            ["View", "APIView", "MethodView"].contains(&it.rsplit('.').next().unwrap_or_default())
                || it.ends_with("Mixin")
        });
        if views.is_empty() || !is_plain {
            views.push((None, [self.own_methods(class, "dispatch"), vec![class]].concat(), guards));
        }
        views
    }

    /// Its mixins, its decorators, and its permission and authentication classes.
    fn class_guards(&mut self, class: At<DeclId>) -> Vec<Id> {
        let (program, mut guards) = (self.program, Vec::new());
        let bases = self.checker.bases(class);
        for base in bases.order.iter().filter_map(Ty::declaration).filter(|it| !program.is_library(it.file)) {
            let Some(row) = program[base].class().map(|it| &program[base.file.at(it)]) else { continue };
            let mixins = row
                .bases
                .iter()
                .filter(|&&it| program[base.file.at(it)].kind.name().is_some_and(|it| it.ends_with("Mixin")));
            let decorators = row.decorators.iter().map(|it| {
                program[base.file.at(it.value)]
                    .kind
                    .call()
                    .and_then(|(_, args)| args.first())
                    .map_or(it.value, |arg| arg.value)
            });
            guards.extend(
                mixins
                    .copied()
                    .chain(decorators)
                    .flat_map(|it| self.listed_items(base.file.at(it)))
                    .collect::<Vec<_>>(),
            );
        }
        for name in ["permission_classes", "authentication_classes", "decorators"] {
            let found = self.checker.member(&instance(class), &name.into(), false);
            let list = found.decls().next().and_then(|decl| Some(decl.file.at(program[decl].value()?)));
            guards.extend(list.map(|list| self.listed_items(list)).unwrap_or_default());
        }
        guards
    }

    /// `router.register("users", UserViewSet)`.
    fn view_set(&mut self, routing: &mut Routing, callee: ExprId, [prefix, class]: [ExprId; 2]) {
        let (program, at) = (self.program, *self.summary[callee].at);
        let Some(router) = self.summary[callee].kind.object().and_then(|object| self.rest_router(object))
        else {
            return;
        };
        let prefix = without_regex(&shown(&self.checker.text(self.at(prefix))));
        for class in self.handlers(self.at(class)) {
            let (guards, bases) = (self.class_guards(class), self.checker.outside_bases(class));
            for (name, method, path, base) in ACTIONS {
                let is_reading = matches!(base, "List" | "Retrieve");
                let gives = |it: &str| {
                    it.ends_with(&format!("{base}ModelMixin"))
                        || it.ends_with(".ModelViewSet")
                        || (is_reading && it.ends_with("ReadOnlyModelViewSet"))
                };
                let own = self.own_methods(class, name);
                if !own.is_empty() || bases.iter().any(|it| gives(it)) {
                    self.add_view(
                        routing,
                        (router, &format!("{prefix}/{path}"), at),
                        (Some(method), [own, vec![class]].concat(), guards.clone()),
                    );
                }
            }
            let members =
                program[class].class().into_iter().flat_map(|it| &program.members(class.file.at(it)).0);
            for method in members
                .flat_map(|(_, symbol)| self.checker.class_decls(class.file.at(*symbol), false))
                .collect::<Vec<_>>()
            {
                let Some(args) = self.action_arguments(method) else { continue };
                let is_detail = keyword(args, "detail")
                    .is_some_and(|it| matches!(program[class.file.at(it)].kind, ExprKind::Bool(true)));
                let name = keyword(args, "url_path").map_or_else(
                    || program[method].name.to_string(),
                    |it| self.checker.text(class.file.at(it)),
                );
                let path =
                    format!("{prefix}/{}/{}", if is_detail { "<pk>" } else { "" }, without_regex(&name));
                let methods = keyword(args, "methods")
                    .map_or_else(|| vec!["get".to_owned()], |it| self.checker.texts(class.file.at(it)));
                for http in METHODS
                    .into_iter()
                    .filter(|it| methods.iter().any(|method| method.eq_ignore_ascii_case(it)))
                {
                    self.add_view(
                        routing,
                        (router, &path, at),
                        (Some(http), vec![method, class], guards.clone()),
                    );
                }
            }
        }
    }

    fn add_view(
        &mut self,
        routing: &mut Routing,
        (router, path, at): (Id, &str, u32),
        (method, handlers, guards): View,
    ) {
        let mut route = self.route(at, &handlers);
        (route.router, route.framework, route.path, route.guards) =
            (Some(router), "django".to_owned(), path.to_owned(), guards);
        route.method = method.unwrap_or("any").to_uppercase();
        routing.routes.push(route);
    }

    /// The router that `include` is given. A list of patterns becomes one with the id `list`.
    fn included(&mut self, mut value: ExprId, list: Id, routers: &mut FxHashMap<ExprId, Id>) -> Option<Id> {
        let (program, summary) = (self.program, self.summary);
        // With the name of its application.
        if let ExprKind::Collection(crate::summary::Collection::Tuple, parts) = &summary[value].kind {
            value = *parts.first()?;
        }
        let named = self.checker.follow(self.at(value));
        let module = match &summary[value].kind {
            ExprKind::String(path) => {
                if let Source::Module(module) = self.checker.source(self.file, 0, path) {
                    Some(module)
                } else {
                    None
                }
            }
            _ => named
                .hits
                .iter()
                .find_map(|hit| if let Target::Module(module) = hit.target { Some(module) } else { None }),
        };
        let elsewhere = named
            .decls()
            .find(|it| it.file != self.file && matches!(program[*it].kind, DeclKind::Variable { .. }));
        if let Some(file) = module.and_then(|it| program.files(it).next()).or(elsewhere.map(|decl| decl.file))
        {
            return self.router_of_urls(value).or(Some(program.linked.own(file)?.id));
        }
        let patterns =
            self.checker.elements(self.at(value)).into_iter().filter(|pattern| pattern.file == self.file);
        routers.extend(patterns.map(|pattern| (pattern.id, list)));
        self.router_of_urls(value).or(Some(list))
    }

    fn router_of_urls(&mut self, urls: ExprId) -> Option<Id> {
        let kind = &self.summary[urls].kind;
        self.rest_router(kind.object().filter(|_| kind.name().is_some_and(|name| name == "urls"))?)
    }

    fn rest_router(&mut self, value: ExprId) -> Option<Id> {
        self.classes_of(self.at(value))
            .iter()
            .find(|(package, class)| package.starts_with("rest_framework") && class.ends_with("Router"))?;
        Some(self.origin(self.at(value))?.0)
    }

    fn action_arguments(&self, method: At<DeclId>) -> Option<&'p [Arg]> {
        let program = self.program;
        program[method.file.at(program[method].func()?)].decorators.iter().find_map(|decorator| {
            let (callee, args) = program[method.file.at(decorator.value)].kind.call()?;
            program[method.file.at(callee)].kind.name().filter(|name| *name == "action").map(|_| args)
        })
    }

    fn own_methods(&mut self, class: At<DeclId>, name: &str) -> Vec<At<DeclId>> {
        let (program, found) = (self.program, self.checker.member(&instance(class), &name.into(), false));
        found.decls().filter(|&it| !program.is_library(it.file) && program[it].func().is_some()).collect()
    }

    fn listed_items(&mut self, list: At<ExprId>) -> Vec<Id> {
        self.checker.elements(list).into_iter().flat_map(|element| self.named_items(element)).collect()
    }
}

fn instance(class: At<DeclId>) -> Type {
    Ty::This { class, is_class: false }.into()
}

/// A regular expression for a path, with `<name>` for each of its groups.
fn without_regex(pattern: &str) -> String {
    let (mut path, mut depth) = (String::new(), 0_u32);
    for (at, c) in pattern.char_indices() {
        match c {
            '(' if depth == 0 => {
                let name = pattern[at..].strip_prefix("(?P<").and_then(|rest| rest.split('>').next());
                path.extend(["<", name.unwrap_or("…"), ">"]);
                depth = 1;
            }
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            '^' | '$' | '\\' | '?' => {}
            _ if depth == 0 => path.push(c),
            _ => {}
        }
    }
    path
}
