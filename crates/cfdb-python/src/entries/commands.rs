//! Scripts, commands, tasks, tools and hooks.

use crate::check::Ty;
use crate::emit::Emitter;
use crate::program::At;
use crate::summary::{Arg, DeclId, Decorator, ExprId, argument, keyword};

/// The decorators that are functions of a package: the start and the end of a qname, and the kind of entry point.
#[rustfmt::skip]
const FUNCTIONS: &[(&str, &str, &str)] = &[
    ("click", "command", "cli_command"), ("click", "group", "cli_command"), ("rich_click", "command", "cli_command"),
    ("celery", "shared_task", "job"), ("dramatiq", "actor", "job"), ("django", "receiver", "hook"), ("atexit", "register", "hook"),
];

/// Those that are methods: the class, their names, and the kind.
#[rustfmt::skip]
const METHODS: &[(&str, &[&str], &str)] = &[
    ("Typer", &["command", "callback"], "cli_command"), ("Group", &["command", "group"], "cli_command"),
    ("AppGroup", &["command", "group"], "cli_command"), ("Celery", &["task"], "job"),
    ("FastMCP", &["tool", "resource", "prompt"], "mcp_tool"),
    ("FastAPI", &["on_event", "exception_handler", "middleware"], "hook"),
    ("Flask", FLASK_HOOKS, "hook"), ("Blueprint", FLASK_HOOKS, "hook"),
];

#[rustfmt::skip]
const FLASK_HOOKS: &[&str] = &[
    "before_request", "before_app_request", "after_request", "teardown_request", "teardown_appcontext", "errorhandler",
    "app_errorhandler", "context_processor", "template_filter",
];

/// How deeply groups of commands may nest.
const MAX_GROUPS: usize = 8;

impl Emitter<'_> {
    pub(super) fn commands(&mut self) {
        let (summary, top_level) = (self.summary, [self.at(DeclId::TOP_LEVEL)]);
        let is_main = self.own.path.ends_with("__main__.py");
        if let Some(at) =
            summary.code.mains.first().copied().or(is_main.then_some(0)).filter(|_| !self.own.is_test)
        {
            self.entry_point(["main", "", self.module], at, &top_level);
        }
        self.declared_scripts();
        self.migration();
        for (id, decl) in summary.all_decls() {
            for decorator in decl.func().into_iter().flat_map(|func| &summary[func].decorators) {
                if let Some((kind, framework)) = self.kind_of_decorator(decorator, 0) {
                    let args = summary[decorator.value].kind.call().map_or(&[][..], |(_, args)| args);
                    let name = self.entry_name(id, kind, args);
                    self.entry_point([kind, &framework, &name], *decl.at, &[self.at(id)]);
                }
            }
            if decl.name == "Command"
                && decl.class().is_some()
                && self.own.path.contains("management/commands/")
            {
                let instance = Ty::This { class: self.at(id), is_class: false }.into();
                let methods = ["handle", "add_arguments"]
                    .map(|name| self.checker.member(&instance, &name.into(), false));
                let handlers: Vec<_> =
                    methods.iter().flat_map(|found| found.decls()).chain([self.at(id)]).collect();
                self.entry_point(
                    ["cli_command", "django", self.module.rsplit('.').next().unwrap_or_default()],
                    *decl.at,
                    &handlers,
                );
            }
        }
        for (callee, args) in summary.exprs.iter().filter_map(|expr| expr.kind.call()) {
            let is_run = summary[callee].kind.name().is_some_and(|name| name == "run");
            if let ([first], true) =
                (args, is_run && self.checker.outside_name(self.at(callee), &["typer.run"]).is_some())
            {
                let handlers = self.handlers(self.at(first.value));
                self.entry_point(["cli_command", "typer", self.module], *summary[callee].at, &handlers);
            }
        }
    }

    /// Alembic and Django load a migration by its place, and take these names from it.
    fn migration(&mut self) {
        let declared = |names: &[&str]| {
            let named = self.summary.all_decls().filter(|(_, decl)| names.contains(&decl.name.as_str()));
            let items = named.filter(|(id, decl)| decl.node == Some(*id) && !decl.path().contains('.'));
            Vec::from_iter(items.map(|(id, _)| self.at(id)))
        };
        let (framework, handlers) = if !declared(&["down_revision"]).is_empty() {
            (
                "alembic",
                declared(&[
                    "revision",
                    "down_revision",
                    "branch_labels",
                    "depends_on",
                    "upgrade",
                    "downgrade",
                ]),
            )
        } else if self.own.path.contains("migrations/") {
            ("django", declared(&["Migration"]))
        } else {
            return;
        };
        if let Some(first) = handlers.first() {
            self.entry_point(["hook", framework, self.module], *self.summary[first.id].at, &handlers);
        }
    }

    /// The entry points that the manifests declare in this module.
    fn declared_scripts(&mut self) {
        let program = self.program;
        let is_stub = self.own.path.ends_with(".pyi");
        for [group, name, target] in
            program.linked.project.above(&self.own.path).flat_map(|(_, it)| &it.entry_points)
        {
            let (module, path) = target.split_once(':').unwrap_or((target, ""));
            if module != self.module || is_stub {
                continue;
            }
            let mut names = path.split('.');
            let first = names
                .next()
                .and_then(|name| self.checker.global(self.file, &name.into()))
                .unwrap_or_default();
            let found = names.fold(Vec::from_iter(first.decls()), |decls, name| {
                let ty = decls.into_iter().map(|decl| self.checker.decl_type(decl)).collect();
                self.checker.member(&ty, &name.into(), false).decls().collect()
            });
            let at =
                found.iter().find(|decl| decl.file == self.file).map_or(0, |decl| *self.summary[decl.id].at);
            let items = found.into_iter().filter(|&decl| !program[decl].is_field());
            let handlers: Vec<At<DeclId>> = items.chain([self.at(DeclId::TOP_LEVEL)]).collect();
            self.entry_point(
                [if group.ends_with("_scripts") { "main" } else { "hook" }, "", name],
                at,
                &handlers,
            );
        }
    }

    fn kind_of_decorator(&mut self, decorator: &Decorator, depth: usize) -> Option<(&'static str, String)> {
        self.kind_of_callee(self.at(self.callee_of(decorator)), depth)
    }

    fn kind_of_callee(&mut self, callee: At<ExprId>, depth: usize) -> Option<(&'static str, String)> {
        let program = self.program;
        for qname in self.checker.outside_names(callee) {
            let (package, name) = (crate::standard::root(&qname), qname.rsplit('.').next()?);
            if let Some((.., kind)) = FUNCTIONS.iter().find(|it| it.0 == package && it.1 == name) {
                return Some((kind, package.to_owned()));
            } else if qname.contains(".cli.") && matches!(name, "command" | "group") {
                return Some(("cli_command", package.to_owned()));
            }
        }
        let (name, object) =
            (program[callee].kind.name()?.as_str(), callee.file.at(program[callee].kind.object()?));
        for (package, class) in self.classes_of(object) {
            if let Some((.., kind)) = METHODS.iter().find(|it| it.0 == class && it.1.contains(&name)) {
                return Some((kind, package));
            }
        }
        // One of click's groups is a function that has been decorated.
        let groups = self
            .handlers(object)
            .into_iter()
            .filter(|_| matches!(name, "command" | "group") && depth < MAX_GROUPS);
        let decorators = groups.filter_map(|group| {
            Some((group.file, &program[group.file.at(program[group].func()?)].decorators))
        });
        let values =
            decorators.flat_map(|(file, all)| all.iter().map(move |decorator| file.at(decorator.value)));
        let callees: Vec<_> = values
            .map(|value| program[value].kind.call().map_or(value, |(callee, _)| value.file.at(callee)))
            .collect();
        callees.into_iter().find_map(|callee| self.kind_of_callee(callee, depth + 1))
    }

    fn entry_name(&mut self, function: DeclId, kind: &str, args: &[Arg]) -> String {
        let given = if kind == "cli_command" { argument(args, 0, "name") } else { keyword(args, "name") };
        let own = &self.summary[function];
        match given.map(|name| self.checker.text(self.at(name))).filter(|name| !name.contains("${")) {
            Some(name) => name,
            None if kind == "cli_command" => own.name.to_lowercase().replace('_', "-"),
            None if kind == "mcp_tool" => own.name.to_string(),
            None => format!("{}.{}", self.module, own.path()),
        }
    }
}
