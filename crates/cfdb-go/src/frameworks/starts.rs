//! The entry points that need no router: `main`, `init`, tests and commands. Also the requests that code sends.

use cfdb_core::{EdgeLabel as E, Id, Label as L, key};
use cfdb_extract::routes::Mount;
use smol_str::SmolStr;

use super::routers::methods_in;
use super::routing::{Route, hub};
use super::{Framework, known};
use crate::bind::ty::Signature;
use crate::bind::{Binder, CallView, Value, param_ids};
use crate::project::Symbol;
use crate::syntax::{Decl, DeclKind};

impl Binder<'_> {
    pub(crate) fn function_entry(&mut self, symbol: &Symbol, decl: &Decl, resolved: &Signature) {
        let (name, DeclKind::Func(func)) = (decl.name.text.as_str(), &decl.kind) else { return };
        if func.receiver.is_some() {
            // A router may reach a method through an interface.
            let params = param_ids(symbol.id(), func.receiver.as_ref(), &func.signature).into_iter().skip(1);
            let routers = params
                .zip(&resolved.params)
                .enumerate()
                .filter(|(_, (_, ty))| Framework::of_value(ty).is_some());
            let mounts = routers.map(|(at, ((_, child), _))| Mount {
                parent: Some(hub(name, at)),
                prefix: String::new(),
                child,
                guards: Vec::new(),
            });
            return self.output.routing.offers.extend(mounts);
        }
        let kind = match name {
            "main" if self.own.package.name == "main" => "main",
            "init" => "hook",
            "TestMain"
                if self.own.is_test
                    && resolved.params.first().and_then(|it| it.name()) != Some(("testing", "T")) =>
            {
                "hook"
            }
            _ if self.own.is_test && is_test_name(name) => "test",
            _ => return,
        };
        self.add_entry(decl.name.at, kind, name);
    }

    /// A subtest, or a request.
    pub(super) fn note_start(&mut self, call: &CallView<'_>) {
        let Some(callee) = call.meaning.outside.first() else { return };
        let (method, url) = match (callee.package.as_str(), callee.owner.as_str(), call.name) {
            ("testing", "T" | "B", "Run") => return self.subtest(call),
            ("net/http", "" | "Client", "Get" | "Head" | "Post" | "PostForm") => {
                (call.name.trim_end_matches("Form").to_uppercase(), 0)
            }
            ("net/http" | "net/http/httptest", "", "NewRequest" | "NewRequestWithContext") => {
                let at = usize::from(call.name.ends_with("Context"));
                let Some((value, written)) = call.args.get(at).zip(call.written_args.get(at)) else { return };
                let parameter = value.text.as_deref().filter(|text| text.starts_with("${") && *text != "${}");
                (
                    methods_in(value, written).pop().or(parameter.map(str::to_owned)).unwrap_or_default(),
                    at + 1,
                )
            }
            _ => return,
        };
        let url = call.args.get(url).and_then(|url| url.text.as_deref()).unwrap_or("${}");
        let node = self.placed(L::REQUEST, call.site.child(&["Request"]), call.at);
        self.out.add(node.and(key::METHOD, method).and(key::URL, url));
    }

    /// A literal of `cobra.Command`.
    pub(super) fn command(&mut self, at: usize, origin: Id, fields: &[(SmolStr, Value)]) {
        let usage =
            fields.iter().find(|(name, _)| name == "Use").and_then(|(_, usage)| usage.text.as_deref());
        let name =
            usage.and_then(|usage| usage.split_whitespace().next()).filter(|name| !name.contains("${"));
        let runs = fields.iter().filter(|(name, _)| name.ends_with("Run") || name.ends_with("RunE"));
        let handlers = runs.flat_map(|(_, run)| known(run).functions).collect();
        self.output.routing.names.push((origin, name.unwrap_or("<command>").to_owned()));
        let route = Route { handlers, ..self.start_at(at, Framework::Cobra, Some(origin)) };
        self.output.routing.routes.push(route);
    }

    /// A route of the host with nothing but its place.
    pub(super) fn start_at(&self, at: usize, framework: Framework, router: Option<Id>) -> Route {
        Route {
            host: self.host.id,
            place: self.lines.place(at),
            framework: framework.name().to_owned(),
            router,
            inner: None,
            methods: Vec::new(),
            path: String::new(),
            handlers: Vec::new(),
            guards: Vec::new(),
        }
    }

    /// It is run by running its test function, so that is its handler.
    fn subtest(&mut self, call: &CallView<'_>) {
        let test = self
            .host
            .qname
            .strip_prefix(self.own.package.path.as_str())
            .unwrap_or_default()
            .trim_start_matches('.');
        if !self.own.is_test || !is_test_name(test) || test.contains('.') {
            return;
        }
        // A subtest of a subtest has been walked by now, and stands inside this call.
        let own = self.path_at(call, 0).replace(' ', "_");
        let span = call.written_args.last().map(|last| last.span.range()).unwrap_or_default();
        let inner = self.output.routing.subtests.iter_mut().filter(|(at, _)| span.contains(at));
        inner.for_each(|(_, name)| name.insert_str(0, &format!("{own}/")));
        self.output.routing.subtests.push((call.at, own));
    }

    /// Call it once a function has been walked.
    pub(crate) fn add_subtests(&mut self, test: &str) {
        for (at, name) in std::mem::take(&mut self.output.routing.subtests) {
            self.add_entry(at, "test", &format!("{test}/{name}"));
        }
    }

    fn add_entry(&mut self, at: usize, kind: &str, name: &str) {
        let node =
            self.occurrence(L::ENTRY_POINT, &[kind, name], at).and(key::KIND, kind).and(key::NAME, name);
        let id = self.out.add(node);
        self.out.link(id, E::EXPOSES, self.host.id);
    }
}

/// Whether `go test` runs a function of this name.
pub(crate) fn is_test_name(name: &str) -> bool {
    let rests = ["Test", "Benchmark", "Fuzz", "Example"].map(|start| name.strip_prefix(start));
    rests.into_iter().flatten().any(|rest| !rest.starts_with(char::is_lowercase))
}
