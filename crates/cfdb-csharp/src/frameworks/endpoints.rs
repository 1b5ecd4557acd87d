//! ASP.NET's minimal APIs: `MapGet` and its kin, groups, and the guards that are put on them.

use cfdb_core::Id;
use cfdb_extract::routes::Mount;

use super::routing::{Guard, Route};
use crate::bind::{Binder, CallView, Ty, Value};
use crate::outline::{Attribute, attributes};
use crate::syntax::Node;

const MAPPER: &str = "Microsoft.AspNetCore.Builder.EndpointRouteBuilderExtensions";
const BUILDERS: [&str; 2] = [
    "Microsoft.AspNetCore.Routing.IEndpointRouteBuilder",
    "Microsoft.AspNetCore.Builder.IEndpointConventionBuilder",
];

/// Whether a method, by its type's key and its name, makes a route of a function.
pub(crate) fn takes_handler(owner: &str, name: &str) -> bool {
    owner == MAPPER && name != "MapGroup"
}

impl<'a> Binder<'a> {
    /// The host is the handler.
    pub(crate) fn note_handler(&mut self, lambda: Node<'a>) {
        self.guard_handler(&attributes(lambda));
    }

    pub(crate) fn follow_return(&mut self, value: &Value) {
        if let Some(router) = value.origin.filter(|_| self.is_router(&value.ty)) {
            self.output.routing.returned.push((self.host.id, router));
        }
    }

    pub(super) fn guard_handler(&mut self, attributes: &[Attribute]) {
        let guards = self.guards_among(attributes, &self.place.clone());
        self.output.routing.guards.extend(guards.into_iter().map(|guard| (self.host.id, guard)));
    }

    /// The router that all of the project's controllers, or all of its pages, are in.
    pub(super) fn project_router(&self, is_of_pages: bool) -> Id {
        let project = &self.input.workspace.projects[self.input.file.projects[0]];
        project.crate_id().child(&[if is_of_pages { "pages" } else { "controllers" }])
    }

    pub(super) fn follow_routers(&mut self, call: &CallView<'_, 'a>, result: &mut Value) {
        let (owner, router) =
            (call.callee.map_or("", |callee| self.owner_key(callee)), call.receiver.and_then(|it| it.origin));
        let text = |at: usize| call.args.get(at).and_then(|arg| arg.value.text.as_deref());
        if let Some(own) = call.callee.and_then(|callee| callee.id()) {
            let receiver = call.receiver.filter(|_| call.params.len() > call.args.len());
            for (value, param) in
                receiver.into_iter().chain(call.args.iter().map(|arg| &arg.value)).zip(call.params)
            {
                if let Some(child) = param.filter(|_| value.origin.is_some() && self.is_router(&value.ty)) {
                    self.mount(value.origin, "", child);
                }
            }
            result.origin = Some(own);
            return;
        }
        // A method that configures a router gives it back, also one from a package.
        result.origin = router;
        let guard = match (owner.starts_with("Microsoft.AspNetCore."), call.name) {
            _ if owner == MAPPER => {
                let (own, path) = (self.unnamed_id(call.at, &["router"]), text(0).unwrap_or("${}"));
                self.mount(router, path, own);
                result.origin = Some(own);
                return self.add_routes(call, own);
            }
            (
                true,
                "MapControllers" | "MapControllerRoute" | "MapDefaultControllerRoute" | "MapRazorPages",
            ) => {
                result.origin = Some(self.project_router(call.name == "MapRazorPages"));
                None
            }
            (_, "AllowAnonymous") => Some(Guard::Anonymous),
            (true, "RequireAuthorization") => call.callees.first().copied().map(Guard::Authorization),
            (true, "AddEndpointFilter" | "AddEndpointFilterFactory") => {
                let given = call.args.first().and_then(|arg| self.item_of(&arg.value.ty));
                let filter = given.or_else(|| self.enter(call.type_args.last()?));
                filter.or(call.callees.first().copied()).map(Guard::Filter)
            }
            (true, name) if name.starts_with("Require") => call.callees.first().copied().map(Guard::Filter),
            _ => None,
        };
        self.output.routing.guards.extend(router.zip(guard));
    }

    fn add_routes(&mut self, call: &CallView<'_, 'a>, router: Id) {
        let listed = || {
            let written = call
                .args
                .get(1)
                .map(|arg| self.input.source.render(arg.span.clone()).to_uppercase())
                .unwrap_or_default();
            Vec::from_iter(
                ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"]
                    .into_iter()
                    .filter(|it| written.contains(it))
                    .map(str::to_owned),
            )
        };
        let methods = match call.name {
            "MapGroup" | "MapFallback" => return,
            "MapMethods" => listed(),
            name => Vec::from_iter(
                name.strip_prefix("Map").filter(|rest| !rest.is_empty()).map(str::to_uppercase),
            ),
        };
        // A function that is held in a variable is known only by the item that holds it.
        let handler = call.args.last().and_then(|last| last.value.function).unwrap_or(self.host.id);
        for method in if methods.is_empty() { vec!["ANY".to_owned()] } else { methods } {
            let (host, place, (path, inputs, guards)) =
                (self.host.id, self.input.lines.place(call.at), Default::default());
            self.output.routing.routes.push(Route {
                host,
                place,
                router,
                method,
                path,
                handler,
                inputs,
                guards,
                is_page: false,
            });
        }
    }

    fn mount(&mut self, parent: Option<Id>, prefix: &str, child: Id) {
        self.output.routing.mounts.push(Mount {
            parent,
            prefix: prefix.to_owned(),
            child,
            guards: Vec::new(),
        });
    }

    fn is_router(&mut self, ty: &Ty) -> bool {
        (matches!(ty, Ty::Param(_)) || self.key_of(ty).starts_with("Microsoft.AspNetCore."))
            && BUILDERS.iter().any(|builder| self.seen_as_key(ty, builder).is_some())
    }
}
