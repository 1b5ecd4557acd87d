//! Exports that a framework loads by the path of their file and by their name.

use cfdb_extract::routes::{Mount, url};

use super::START;
use super::routing::{Blanket, Effect, Entry, HTTP, Selector, Served, module_router};
use super::values::{Scope, Scoped, Value};
use crate::emit::Emitter;
use crate::frameworks::{
    ALL, BUNDLERS, Export, FILE_FRAMEWORKS, FileFramework, METHODS, Place, ROUTE_LIST, row,
};
use crate::program::At;
use crate::project::package_name;
use crate::summary::{DeclId, ExprKind, Meaning, Slot, SpaceId};

impl Emitter<'_> {
    pub(super) fn loaded_exports(&mut self) {
        let (package, path) = (self.package(), &self.program[self.file].path);
        let inside = path.get(package.folder.len()..).unwrap_or_default().trim_start_matches('/');
        let stem = inside.rsplit_once('.').map_or(inside, |split| split.0);
        let is_used = |framework: &FileFramework| {
            framework.packages.is_empty()
                || framework.packages.iter().any(|&it| package.dependencies.contains_key(it))
        };
        // A framework that the package uses goes before one whose layout it only seems to have.
        let mut frameworks = Vec::from_iter(FILE_FRAMEWORKS.iter().map(|it| (it, is_used(it))));
        frameworks.sort_by_key(|(_, is_used)| !is_used);
        let placed = frameworks.into_iter().find_map(|(it, is_used)| Some((it, it.place(stem, is_used)?)));
        let Some((framework, place)) = placed.filter(|_| !stem.ends_with(".d")) else { return };
        let project = format!("{}{}", &path[..path.len() - inside.len()], place.project);
        self.output.routing.applications.insert((framework.name.to_owned(), project));

        for name in self.program.exported_names(self.file).into_keys() {
            let role = |name: &str| place.files.exports.iter().find(|(names, _)| names.contains(&name));
            if let Some(&(_, export)) = role(name).or_else(|| role("*")) {
                self.loaded_export(framework, &place, name, export);
            }
        }
        if stem.ends_with(".config") && stem.split('.').next().is_some_and(|tool| BUNDLERS.contains(&tool)) {
            let texts = self.summary.exprs.iter().filter_map(|expr| expr.literal()).map(|(_, text)| text);
            let paths = texts.filter(|text| text.contains('/') && !text.contains("node_modules"));
            let folder = &path[..path.len() - inside.len()];
            self.output
                .routing
                .loaded
                .extend(paths.map(|text| format!("{folder}{}", text.trim_start_matches("./"))));
        }
        if package.dependencies.contains_key(package_name(ROUTE_LIST.package)) && stem.ends_with("/routes") {
            let list = self.exported_value("default");
            self.listed_routes(list);
        }
    }

    /// A hook for each export of a file that a bundler's settings name.
    pub(super) fn bundled_exports(mut self) -> Vec<Entry> {
        let mut hooks = Vec::new();
        for name in self.program.exported_names(self.file).into_keys() {
            let items = self.exported_items(name);
            let Some(&first) = items.first() else { continue };
            let pos = if first.file == self.file { self.program[first].pos } else { START };
            let methods = Vec::from_iter(items.iter().flat_map(|&item| self.object_methods(item)));
            let hook = self.entry("hook", "", pos, DeclId::TOP_LEVEL, &[items, methods].concat());
            hooks.push(Entry { path: format!("{}:{name}", self.path), ..hook });
        }
        hooks
    }

    /// Each function that a `"use server"` file exports can be called from a browser.
    pub(super) fn server_actions(&mut self) {
        let first = self.summary.exprs.first().filter(|first| first.slot == Slot::Discarded);
        if !first
            .is_some_and(|it| it.host == DeclId::TOP_LEVEL && it.literal() == Some(("string", "use server")))
        {
            return;
        }
        for name in self.program.exported_names(self.file).into_keys() {
            let mut items = self.exported_items(name);
            items.retain(|&item| item.file == self.file && self.program[item].means(Meaning::Value));
            if let Some(&first) = items.first() {
                let entry = self.entry("rpc", "react", self.program[first].pos, DeclId::TOP_LEVEL, &items);
                self.output.routing.entries.push(Entry { path: name.to_string(), ..entry });
            }
        }
    }

    fn loaded_export(&mut self, framework: &FileFramework, place: &Place<'_>, name: &str, export: Export) {
        let mut items = self.exported_items(name);
        let pos =
            items.iter().find(|item| item.file == self.file).map_or(START, |&own| self.program[own].pos);
        let methods = Vec::from_iter(items.iter().flat_map(|&item| self.object_methods(item)));
        if items.is_empty() {
            items.push(self.at(DeclId::TOP_LEVEL));
        }
        let mut segments = place.segments.clone();
        let mut method = match export {
            Export::Route(method) => method.to_owned(),
            Export::Methods => name.to_owned(),
            Export::Handler | Export::Guard => ALL.to_owned(),
            Export::Actions => "POST".to_owned(),
            Export::Hook | Export::Page | Export::Loader => "GET".to_owned(),
        };
        if let (Export::Handler, Some(last)) = (export, segments.last_mut())
            && let Some((rest, ending)) = last.rsplit_once('.')
            && METHODS.contains(&ending.to_uppercase().as_str())
        {
            (method, *last) = (ending.to_uppercase(), rest);
        }
        let own_url = (framework.url)(&segments);
        let own_url = own_url.map(|path| url([place.files.prefix].into_iter().chain(path.split('/'))));
        let has_page = || self.program.export(self.at(SpaceId::MODULE), "default").is_some();
        let is_page = export == Export::Page || (export == Export::Loader && has_page());
        // A row that takes any file of a root takes those that only a list makes routes, too.
        let is_listed = place.files.folder.is_empty() && place.files.names.is_empty();
        let route = self.entry(HTTP, framework.name, pos, DeclId::TOP_LEVEL, &items);
        let route = Entry { method, is_page, served: Served::InModule(own_url), ..route };

        let mut entries = Vec::new();
        match export {
            Export::Hook | Export::Actions => {
                let hook = self.entry(
                    "hook",
                    framework.name,
                    pos,
                    DeclId::TOP_LEVEL,
                    &[items, methods.clone()].concat(),
                );
                let served = if is_listed { route.served.clone() } else { Served::Directly };
                entries.push(Entry { path: format!("{}:{name}", self.path), served, ..hook });
                for action in methods.into_iter().filter(|_| export == Export::Actions) {
                    let decl = &self.program[action];
                    let pos = if action.file == self.file { decl.pos } else { pos };
                    let own = self.entry(HTTP, framework.name, pos, DeclId::TOP_LEVEL, &[action]);
                    let path =
                        if decl.name == "default" { String::new() } else { format!("?/{}", decl.name) };
                    entries.push(Entry {
                        method: route.method.clone(),
                        path,
                        served: route.served.clone(),
                        ..own
                    });
                }
            }
            Export::Guard => {
                let mut guards = route.handlers.clone();
                // `sequence(a, b)` runs each.
                let values = items.iter().filter_map(|&item| Some(item.file.at(self.program[item].init?)));
                let calls = values.filter(|&value| matches!(self.program[value].kind, ExprKind::Call(_)));
                let calls = Vec::from_iter(calls.map(Scoped::new));
                guards.extend(self.guards(calls));
                let (file, only) = (self.path.to_string(), self.matchers());
                let effect = Effect::Guards { items: guards.clone(), is_general: false };
                let blanket =
                    Blanket { framework: framework.name.to_owned(), file, effect, only, except: Vec::new() };
                self.output.routing.blankets.push(blanket);
                entries.push(Entry { path: "/*".to_owned(), served: Served::Directly, guards, ..route });
            }
            _ => entries.push(route),
        }
        self.output.routing.entries.extend(entries);
    }

    fn exported_items(&mut self, name: &str) -> Vec<At<DeclId>> {
        let found = self.checker.exported(self.at(SpaceId::MODULE), name);
        let decls = found.entities().filter_map(|entity| self.node_of(entity));
        decls.filter(|&decl| self.program[decl].is_item()).collect()
    }

    fn exported_value(&mut self, name: &str) -> Value {
        let item = self.exported_items(name).first().copied();
        item.map_or(Value::Absent, |item| self.values().declared(item, &Scope::default()))
    }

    /// The routes that the file's `config.matcher` lets through. One that is not understood lets none.
    fn matchers(&mut self) -> Option<Vec<Selector>> {
        let config = self.exported_value("config");
        let mut values = self.values();
        let matcher = Some(values.member(config, "matcher")).filter(|it| !matches!(it, Value::Absent))?;
        let matchers = values.elements(matcher);
        let selector = |value: Value| {
            let source = values.member(value.clone(), "source");
            let text = values.exact(value).or_else(|| values.exact(source))?;
            Some(match text.strip_prefix("/((?!").and_then(|rest| rest.strip_suffix(").*)")) {
                Some(starts) => Selector::Unless(starts.split('|').map(|it| it.replace('\\', "")).collect()),
                None => Selector::Path(ALL.to_owned(), text),
            })
        };
        Some(matchers.into_iter().filter_map(selector).collect())
    }

    /// Mounts each module that a list of routes names.
    fn listed_routes(&mut self, list: Value) {
        let folder = self.path.rsplit_once('/').map_or("", |split| split.0).to_owned();
        let (mut values, mut mounts) = (self.values(), Vec::new());
        let mut pending = vec![(list, String::new())];
        while let Some((list, prefix)) = pending.pop() {
            for element in values.elements(list) {
                let Value::Outside(chain) = element else { continue };
                let Some((name, call)) = chain.last_call().filter(|_| chain.package == ROUTE_LIST.package)
                else {
                    continue;
                };
                let Some([path, file, children]) = row(ROUTE_LIST.functions, name) else { continue };
                let mut text = |at: Option<usize>| {
                    let value = values.argument(call, at?);
                    values.exact(value)
                };
                let prefix = format!("{prefix}/{}", text(path).unwrap_or_default());
                if let Some(file) = text(file) {
                    let child = module_router(&format!("{folder}/{}", file.trim_start_matches("./")));
                    mounts.push(Mount { parent: None, prefix: prefix.clone(), child, guards: Vec::new() });
                }
                // Options may stand before the children.
                for at in children.into_iter().flat_map(|at| [at, at + 1]) {
                    pending.push((values.argument(call, at), prefix.clone()));
                }
            }
        }
        self.output.routing.mounts.extend(mounts);
    }
}
