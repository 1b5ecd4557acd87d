//! Entry points that decorators declare, and the calls that set up their application.

use cfdb_core::Id;

use super::routing::{Blanket, Effect, Entry, HTTP, Selector};
use super::values::{Chain, HOLE, Scoped, Value};
use crate::emit::Emitter;
use crate::frameworks::{ALL, CLASS_FRAMEWORKS, ClassFramework, METHODS, Mark, Setting, row};
use crate::summary::{Call, Decl, DeclId, DeclKind, ExprId, ExprKind, Row, Shape, Tables};
use crate::syntax::Pos;

/// One decorator of a framework.
struct Marked {
    framework: &'static ClassFramework,
    /// `None` for one that says nothing of entry points.
    mark: Option<Mark>,
    call: Scoped,
    pos: Pos,
}

impl Emitter<'_> {
    pub(super) fn decorated_classes(&mut self) {
        let summary = self.summary;
        if summary.decorators.is_empty() {
            return;
        }
        for (class, decl) in Decl::all(summary).filter(|(_, it)| it.kind == DeclKind::Class && it.is_item()) {
            let outer = self.marks(class);
            let members = decl.shape.into_iter().flat_map(|shape| &summary[shape].members);
            for &method in members.filter(|&&member| summary[member].is_item()) {
                self.decorated_method(class, &outer, method);
            }
        }
        for (id, _) in Shape::all(summary).filter(|(id, _)| summary.members(*id, "provide").next().is_some())
        {
            let init = |name| summary.members(id, name).find_map(|member| summary[member].init);
            let Some(token) = init("provide").map(|token| self.scoped(token)) else { continue };
            let Value::Outside(token) = self.values().of(&token) else { continue };
            let is_token =
                |it: &&ClassFramework| token.links.last().is_some_and(|last| last.name == it.guard_token);
            if let Some(framework) = framework_of(&token).filter(is_token) {
                let given =
                    ["useClass", "useExisting", "useValue", "useFactory"].into_iter().filter_map(init);
                let items = self.guards(Vec::from_iter(given.map(|expr| self.scoped(expr))));
                self.blanket(framework, Effect::Guards { items, is_general: true }, None, Vec::new());
            }
        }
    }

    pub(super) fn application_call(&mut self, id: ExprId, call: &Call) {
        let name = self.summary.last_name(call.callee).unwrap_or_default();
        let mut packages = self.summary.imports.iter().map(|import| &import.specifier);
        let settings = CLASS_FRAMEWORKS.iter().find_map(|it| Some((it, row(it.settings, name)?)));
        let Some((framework, setting)) =
            settings.filter(|(it, _)| packages.any(|name| name.starts_with(it.scope)))
        else {
            return;
        };
        let call = self.scoped(id);
        let Value::Outside(chain) = self.values().of(&call) else { return };
        if framework_of(&chain).is_none() || self.is_test(self.summary[id].host) {
            return;
        }
        let mut values = self.values();
        let (first, arguments) = (values.argument(&call, 0), values.arguments(&call));
        match setting {
            Setting::Application if chain.links.iter().filter(|link| link.call.is_some()).count() == 1 => {
                let folder = &self.path[..self.path.rfind('/').map_or(0, |at| at + 1)];
                self.output.routing.applications.insert((framework.name.to_owned(), folder.to_owned()));
            }
            Setting::Application => {}
            Setting::Prefix => {
                let options = values.argument(&call, 1);
                let excluded = values.member(options, "exclude");
                let prefix = self.paths(first, &call).swap_remove(0);
                let except = self.selectors(excluded, "");
                self.blanket(framework, Effect::Prefix(prefix), None, except);
            }
            Setting::Versions => {
                let (kind, default) =
                    (values.member(first.clone(), "type"), values.member(first, "defaultVersion"));
                let default = values.exact(default);
                if matches!(kind, Value::Absent) || last_name(&kind) == Some("URI") {
                    self.blanket(framework, Effect::Versions(default), None, Vec::new());
                }
            }
            Setting::Guards => {
                let only = values.exact(first).map(|path| vec![Selector::Path(ALL.to_owned(), path + "/*")]);
                let items = self.guards(arguments);
                self.blanket(
                    framework,
                    Effect::Guards { items, is_general: name != "use" },
                    only,
                    Vec::new(),
                );
            }
            Setting::Middleware => self.middleware(framework, &chain, arguments),
        }
    }

    fn middleware(&mut self, framework: &ClassFramework, chain: &Chain, routes: Vec<Scoped>) {
        let mut given = |name: &str| {
            let call = chain.links.iter().rfind(|link| link.name == name).and_then(|link| link.call.as_ref());
            call.map(|call| self.values().arguments(call)).unwrap_or_default()
        };
        let (applied, excluded) = (given("apply"), given("exclude"));
        let (mut only, mut except) = (Vec::new(), Vec::new());
        for route in routes {
            let classes = self.named_items(route.expr).into_iter();
            only.extend(classes.map(|class| Selector::Class(self.program.decl_id(class))));
            let value = self.values().of(&route);
            only.extend(self.selectors(value, "/*"));
        }
        for route in excluded {
            let value = self.values().of(&route);
            except.extend(self.selectors(value, ""));
        }
        let items = self.guards(applied);
        self.blanket(framework, Effect::Guards { items, is_general: false }, Some(only), except);
    }

    /// Reads paths, and objects with a path and a method. `ending` is added to the first.
    fn selectors(&mut self, list: Value, ending: &str) -> Vec<Selector> {
        let mut values = self.values();
        let elements = values.elements(list).into_iter();
        let selector = |element: Value| {
            if let Some(path) = values.exact(element.clone()) {
                return Some(Selector::Path(ALL.to_owned(), path + ending));
            }
            let (path, method) = (values.member(element.clone(), "path"), values.member(element, "method"));
            let method = last_name(&method).filter(|name| METHODS.contains(name)).unwrap_or(ALL);
            Some(Selector::Path(method.to_owned(), values.exact(path)?))
        };
        elements.filter_map(selector).collect()
    }

    fn blanket(
        &mut self,
        of: &ClassFramework,
        effect: Effect,
        only: Option<Vec<Selector>>,
        except: Vec<Selector>,
    ) {
        if !self.program[self.file].is_test {
            let (framework, file) = (of.name.to_owned(), self.path.to_string());
            self.output.routing.blankets.push(Blanket { framework, file, effect, only, except });
        }
    }

    /// The decorators of frameworks on a declaration, also those that one of the workspace's stands for.
    fn marks(&mut self, target: DeclId) -> Vec<Marked> {
        let (summary, mut marks) = (self.summary, Vec::new());
        for decorator in summary.decorators.iter().filter(|decorator| decorator.target == target) {
            let (at, mut values) = (self.scoped(decorator.expr), self.values());
            let mut pending = values.of(&at).alternatives();
            while let Some(value) = pending.pop() {
                let Value::Outside(chain) = value else { continue };
                let (Some(framework), Some(link)) = (framework_of(&chain), chain.links.first()) else {
                    continue;
                };
                let (mark, Some(call)) = (row(framework.decorators, &link.name), link.call.clone()) else {
                    continue;
                };
                for argument in values.arguments(&call).iter().filter(|_| mark == Some(Mark::Several)) {
                    let value = values.of(argument);
                    pending.extend(values.elements(value));
                }
                marks.push(Marked { framework, mark, call, pos: decorator.pos });
            }
        }
        marks
    }

    fn decorated_method(&mut self, class: DeclId, outer: &[Marked], method: DeclId) {
        let (own, decl) = (self.marks(method), &self.summary[method]);
        let (handlers, title) = ([self.at(method)], format!("{}.{}", self.summary[class].name, decl.name));
        let mut guards: Vec<Id> = Vec::new();
        for marked in outer.iter().chain(&own).filter(|it| it.mark == Some(Mark::Guards)) {
            let arguments = self.values().arguments(&marked.call);
            guards.extend(self.guards(arguments));
        }
        let mut entries = Vec::new();
        for marked in &own {
            let entry = |this: &Self, kind| Entry {
                path: title.clone(),
                guards: guards.clone(),
                ..this.entry(kind, marked.framework.name, marked.pos, class, &handlers)
            };
            match marked.mark {
                Some(Mark::Route(verb)) => {
                    let route = Entry { method: verb.to_owned(), ..entry(self, HTTP) };
                    entries.extend(self.routes(route, marked, &own, outer));
                }
                Some(Mark::Entry(kind)) => {
                    let name = self.first_text(&marked.call).filter(|_| kind != "hook");
                    entries.push(Entry { path: name.unwrap_or_else(|| title.clone()), ..entry(self, kind) });
                }
                Some(Mark::Timer) => {
                    entries.push(Entry { schedule: self.schedule(&marked.call), ..entry(self, "cron_job") });
                }
                _ => {}
            }
        }
        let is_worker = |it: &&Marked| matches!(it.mark, Some(Mark::Worker(name)) if name == decl.name);
        if let Some(worker) = outer.iter().find(is_worker).filter(|_| entries.is_empty()) {
            let path = self.first_text(&worker.call).unwrap_or(title);
            entries
                .push(Entry { path, ..self.entry("job", worker.framework.name, decl.pos, class, &handlers) });
        } else if let Some(marked) = outer.iter().find(|it| it.framework.hooks.contains(&decl.name.as_str()))
        {
            entries.push(Entry {
                path: title,
                ..self.entry("hook", marked.framework.name, decl.pos, class, &handlers)
            });
        }
        self.output.routing.entries.extend(entries);
    }

    /// A copy of `route` for each path that its decorator and that of its class give.
    fn routes(&mut self, route: Entry, marked: &Marked, own: &[Marked], outer: &[Marked]) -> Vec<Entry> {
        let find =
            |marks: &[Marked], mark| marks.iter().find(|it| it.mark == Some(mark)).map(|it| it.call.clone());
        let controller = find(outer, Mark::Prefix);
        let mut values = self.values();
        let options = controller.as_ref().map_or(Value::Absent, |call| values.argument(call, 0));
        let version = match find(own, Mark::Version) {
            Some(call) => values.argument(&call, 0),
            None => values.member(options.clone(), "version"),
        };
        let version = match version {
            Value::Absent | Value::Unknown => None,
            value => Some(values.exact(value).unwrap_or_default()),
        };
        let prefix = match values.member(options.clone(), "path") {
            Value::Unknown | Value::Outside(_) => options,
            path => path,
        };
        let path = values.argument(&marked.call, 0);
        let prefixes = self.paths(prefix, controller.as_ref().unwrap_or(&marked.call));
        let paths = self.paths(path, &marked.call);
        let full =
            prefixes.iter().flat_map(|prefix| paths.iter().map(move |path| format!("{prefix}/{path}")));
        full.map(|path| Entry { path, version: version.clone(), ..route.clone() }).collect()
    }

    /// One or more paths. What is not known is shown as the source of the call's first argument.
    fn paths(&mut self, value: Value, call: &Scoped) -> Vec<String> {
        let shown = format!("<{}>", self.written(call, 0).unwrap_or("?").replace('/', "|"));
        let mut values = self.values();
        let texts = values.elements(value).into_iter().flat_map(|element| values.texts(element));
        let paths =
            Vec::from_iter(texts.map(|text| text.replace(HOLE, if text == HOLE { &shown } else { "<?>" })));
        if paths.is_empty() { vec![String::new()] } else { paths }
    }

    fn first_text(&mut self, call: &Scoped) -> Option<String> {
        let mut values = self.values();
        let first = values.argument(call, 0);
        values.exact(first)
    }

    /// The last argument that is no object of options.
    fn schedule(&mut self, call: &Scoped) -> String {
        let (program, arguments) = (self.program, self.values().arguments(call));
        let at = arguments.iter().rposition(|it| !matches!(program[it.expr].kind, ExprKind::Object(_)));
        let (at, mut values) = (at.unwrap_or(0), self.values());
        let value = values.argument(call, at);
        let is_sum = matches!(&value, Value::Written(it) if program[it.expr].literal().is_none());
        let exact = values.exact(value).filter(|_| !is_sum);
        exact.unwrap_or_else(|| self.written(call, at).unwrap_or_default().to_owned())
    }

    /// The source of an argument, if its call is in this file.
    fn written(&self, call: &Scoped, position: usize) -> Option<&str> {
        let own = (call.expr.file == self.file).then(|| self.summary.call(call.expr.id))??;
        Some(&own.args.get(position)?.text)
    }
}

fn framework_of(chain: &Chain) -> Option<&'static ClassFramework> {
    CLASS_FRAMEWORKS.iter().find(|framework| chain.package.starts_with(framework.scope))
}

/// The name of a package's constant.
fn last_name(value: &Value) -> Option<&str> {
    if let Value::Outside(chain) = value { Some(&chain.links.last()?.name) } else { None }
}
