//! The actions of ASP.NET's controllers, and the handlers of its Razor pages.

use cfdb_core::Id;

use super::routing::{Guard, Route};
use crate::bind::{Binder, Found, Place, Ty, param_id};
use crate::outline::{Attribute, Flag, MemberKind, TypeDecl};

const METHODS: [&str; 7] = ["Get", "Post", "Put", "Patch", "Delete", "Head", "Options"];

/// What a class and those that it extends say for all its actions.
#[derive(Default)]
struct Controller {
    name: String,
    area: String,
    prefixes: Vec<String>,
    guards: Vec<Guard>,
    /// Its public methods are actions also without an attribute.
    is_by_convention: bool,
    is_page: bool,
}

impl<'a> Binder<'a> {
    pub(super) fn note_controller(&mut self, decl: &'a TypeDecl) {
        let (this, classes) = (self.this(), self.classes(&self.this()));
        let extends = |key: &str| classes.all.iter().any(|class| self.key_of(class) == key);
        let is_web =
            || self.input.source.text.contains("Mvc") || self.input.source.text.contains("System.Web.Http");
        let mut controller = Controller {
            name: decl.name.strip_suffix("Controller").unwrap_or(&decl.name).to_owned(),
            is_by_convention: extends("Microsoft.AspNetCore.Mvc.ControllerBase")
                || decl.name.ends_with("Controller") && is_web(),
            is_page: extends("Microsoft.AspNetCore.Mvc.RazorPages.PageModel"),
            ..Controller::default()
        };
        let has_verbs =
            decl.members.iter().flat_map(|member| &member.attributes).any(|it| method_of(it).is_some());
        if !(controller.is_by_convention || controller.is_page || has_verbs) {
            return;
        }
        let own = Vec::from_iter(classes.all.iter().filter(|class| self.item_of(class).is_some()));
        for (part, place) in Vec::from_iter(own.iter().flat_map(|class| self.parts_of(class))) {
            controller.guards.append(&mut self.guards_among(&part.attributes, &place));
            if controller.prefixes.is_empty() {
                controller.prefixes = self.templates(&part.attributes, &place, |it| {
                    matches!(it.short_name(), "Route" | "RoutePrefix")
                });
            }
            controller.area +=
                &self.templates(&part.attributes, &place, |it| it.short_name() == "Area").concat();
        }
        let (is_first_part, mut seen) = (self.item_of(&this) == Some(self.host.id), Vec::<Found<'a>>::new());
        for class in own {
            for found in self.declared_in(class, None) {
                let holds_it =
                    |part: &TypeDecl| part.members.as_ptr_range().contains(&std::ptr::from_ref(found.member));
                let Some((_, place)) = self.parts_of(class).into_iter().find(|(part, _)| holds_it(part))
                else {
                    continue;
                };
                let is_overridden =
                    seen.iter().any(|it| it.member.name == found.member.name && it.has_signature_of(&found));
                if !is_overridden && (holds_it(decl) || *class != this && is_first_part) {
                    self.note_action(
                        &controller,
                        &found,
                        &place,
                        if holds_it(decl) { *found.member.at } else { *decl.at },
                    );
                }
                seen.push(found);
            }
        }
    }

    /// The guards that some attributes stand for.
    pub(super) fn guards_among(&mut self, attributes: &[Attribute], place: &Place<'a>) -> Vec<Guard> {
        let mut guards = Vec::new();
        for attribute in attributes {
            let ty = self.attribute_type(&attribute.name, place);
            let mut is = |key: &str| self.seen_as_key(&ty, key).is_some();
            let is_authorization = is("Microsoft.AspNetCore.Authorization.IAuthorizeData")
                || attribute.short_name() == "Authorize";
            let filters =
                ["Authorization", "AsyncAuthorization", "Action", "AsyncAction", "Resource", "AsyncResource"];
            let is_filter =
                filters.iter().any(|kind| is(&format!("Microsoft.AspNetCore.Mvc.Filters.I{kind}Filter")));
            let is_factory = is("Microsoft.AspNetCore.Mvc.Filters.IFilterFactory");
            guards.extend(match attribute.short_name() {
                "AllowAnonymous" => Some(Guard::Anonymous),
                _ if is_authorization => self.enter(&ty).map(Guard::Authorization),
                "ServiceFilter" | "TypeFilter" => {
                    let named = attribute
                        .name
                        .segments()
                        .last()
                        .and_then(|last| last.args.first())
                        .or(attribute.named.as_ref());
                    let filter: Ty = named.map_or(ty, |named| self.resolve(named, place, None));
                    self.enter(&filter).map(Guard::Filter)
                }
                "Consumes" | "ResponseCache" => None,
                _ if is_filter || is_factory => self.enter(&ty).map(Guard::Filter),
                _ => None,
            });
        }
        guards
    }

    fn note_action(&mut self, controller: &Controller, found: &Found<'a>, place: &Place<'a>, at: usize) {
        let (member, Some(handler)) = (found.member, found.id()) else { return };
        let has = |name: &str| member.attributes.iter().any(|attribute| attribute.short_name() == name);
        let has_verb = member.attributes.iter().any(|it| method_of(it).is_some());
        let is_framework_hook =
            member.flags.has(Flag::Override) && member.name.starts_with("On") || member.name == "Dispose";
        let is_method = member.kind == MemberKind::Method
            && member.name.starts_with(char::is_uppercase)
            && member.type_params.is_empty();
        if !is_method
            || !member.flags.has(Flag::Public)
            || member.flags.has(Flag::Static)
            || has("NonAction")
            || has("NonHandler")
        {
            return;
        }
        let routes = match controller.is_page {
            true => Vec::from_iter(page_route(&self.input.file.path, &member.name)),
            false if has_verb || controller.is_by_convention && !is_framework_hook => {
                self.action_routes(controller, found, place)
            }
            false => Vec::new(),
        };
        for (method, path) in routes {
            let inputs = (0..member.params.len()).map(|position| param_id(handler, &member.params, position));
            let (router, guards, is_page) =
                (self.project_router(controller.is_page), controller.guards.clone(), controller.is_page);
            let (host, place) = (self.host.id, self.input.lines.place(at));
            self.output.routing.routes.push(Route {
                host,
                place,
                router,
                method,
                path,
                handler,
                inputs: inputs.collect(),
                guards,
                is_page,
            });
            self.link_to_program(handler);
        }
    }

    /// The methods and paths of an action.
    fn action_routes(
        &mut self,
        controller: &Controller,
        found: &Found<'a>,
        place: &Place<'a>,
    ) -> Vec<(String, String)> {
        let attributes = &found.member.attributes;
        let renamed = self.templates(attributes, place, |it| it.short_name() == "ActionName").pop();
        let action = renamed.unwrap_or_else(|| {
            found.member.name.strip_suffix("Async").unwrap_or(&found.member.name).to_owned()
        });
        let shared = self.templates(attributes, place, |it| it.short_name() == "Route");
        let verbs = Vec::from_iter(
            attributes.iter().filter_map(|it| Some((method_of(it)?, std::slice::from_ref(it)))),
        );
        let (mut routes, any) = (Vec::new(), [("ANY".to_owned(), &attributes[..0])]);
        for (method, verb) in if verbs.is_empty() { &any[..] } else { &verbs } {
            let own = Some(self.templates(verb, place, |_| true))
                .filter(|own| !own.is_empty())
                .unwrap_or_else(|| shared.clone());
            let paths = match (&controller.prefixes[..], &own[..]) {
                ([], []) => vec!["[area]/[controller]/[action]".to_owned()],
                (prefixes, []) => prefixes.to_vec(),
                ([], _) => own,
                (prefixes, own) => {
                    let each = prefixes.iter().flat_map(|prefix| own.iter().map(move |path| (prefix, path)));
                    each.map(|(prefix, path)| {
                        if path.starts_with(['/', '~']) { path.clone() } else { format!("{prefix}/{path}") }
                    })
                    .collect()
                }
            };
            let tokens =
                [("[controller]", &controller.name), ("[action]", &action), ("[area]", &controller.area)];
            let filled = |path: &String| {
                tokens.iter().fold(path.trim_start_matches('~').to_owned(), |path, (token, value)| {
                    path.replace(token, value)
                })
            };
            routes.extend(paths.iter().map(|path| (method.clone(), filled(path))));
        }
        routes
    }

    /// The first arguments of the attributes that pass a test. One that is not known reads `${}`.
    pub(super) fn templates(
        &mut self,
        attributes: &[Attribute],
        place: &Place<'a>,
        test: fn(&Attribute) -> bool,
    ) -> Vec<String> {
        let each = attributes.iter().filter(|it| test(it)).filter_map(|attribute| {
            let constant =
                attribute.named.as_ref().map(|name| self.constant_text(name, place).unwrap_or("${}"));
            attribute.text.as_deref().or(constant).map(str::to_owned)
        });
        each.collect()
    }

    /// The program finds its actions by reflection, so a test that starts it may run any.
    fn link_to_program(&mut self, handler: Id) {
        for program in self.programs() {
            self.link_use(program, handler);
        }
    }
}

fn method_of(attribute: &Attribute) -> Option<String> {
    attribute.short_name().strip_prefix("Http").filter(|rest| METHODS.contains(rest)).map(str::to_uppercase)
}

/// A page is served at its file's path below `Pages`.
fn page_route(file: &str, handler: &str) -> Option<(String, String)> {
    let method = METHODS
        .iter()
        .find(|method| handler.strip_prefix("On").is_some_and(|rest| rest.starts_with(**method)))?;
    let (before, page) = file.split_once("Pages/").unwrap_or(("", file));
    let area = before.split_once("Areas/").map_or("", |(_, area)| area);
    let page = page.trim_end_matches(".cs").trim_end_matches(".cshtml");
    Some((
        method.to_uppercase(),
        format!(
            "{area}/{}",
            page.strip_suffix("Index").filter(|it| it.is_empty() || it.ends_with('/')).unwrap_or(page)
        ),
    ))
}
