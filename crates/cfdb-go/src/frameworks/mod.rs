//! Entry points, requests and tables, from the calls and literals of the libraries that declare them.
//!
//! A call counts because of the package that declares its callee. The binder shows each call, literal and
//! assignment here, and each value carries what has been learnt of it.

mod gorm;
mod inflection;
mod routers;
mod routing;
mod starts;

use std::rc::Rc;

use cfdb_core::Id;
use smol_str::SmolStr;

pub(crate) use self::gorm::Tables;
pub(crate) use self::routing::Routing;
pub(crate) use self::starts::is_test_name;
use crate::bind::ty::Ty;
use crate::bind::{Binder, CallView, Meaning, Value};
use crate::standard::without_version;

#[derive(Clone, Default)]
pub(crate) struct Known {
    /// The items that run when it is called or serves a request.
    functions: Vec<Id>,
    /// What it has been wrapped in.
    wrappers: Vec<Id>,
    /// The keys of a literal, or the strings in a list.
    words: Vec<SmolStr>,
    query: Option<gorm::Query>,
}

/// What a closure among a call's arguments is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ClosureRole {
    Handler,
    /// It is given a router to fill.
    Router,
}

#[derive(Clone, Copy, PartialEq)]
enum Framework {
    Http,
    Chi,
    Gin,
    Echo,
    Cobra,
}

impl Framework {
    /// The framework whose router or command a type is.
    fn of_type(package: &str, name: &str) -> Option<Self> {
        let framework = match name {
            "ServeMux" => Self::Http,
            "Mux" | "Router" => Self::Chi,
            "Engine" | "RouterGroup" | "IRouter" | "IRoutes" => Self::Gin,
            "Echo" | "Group" => Self::Echo,
            "Command" => Self::Cobra,
            _ => return None,
        };
        (without_version(package) == framework.path()).then_some(framework)
    }

    fn of_value(ty: &Ty) -> Option<Self> {
        ty.name().and_then(|(package, name)| Self::of_type(package, name))
    }

    /// With the callee's name. The functions of `net/http` stand for the methods of its default router.
    fn of_callee(meaning: &Meaning) -> Option<(Self, &str)> {
        let callee = meaning.outside.first()?;
        let owner = if callee.owner.is_empty() { "ServeMux" } else { &callee.owner };
        Some((Self::of_type(&callee.package, owner)?, &callee.name))
    }

    fn path(self) -> &'static str {
        match self {
            Self::Http => "net/http",
            Self::Chi => "github.com/go-chi/chi",
            Self::Gin => "github.com/gin-gonic/gin",
            Self::Echo => "github.com/labstack/echo",
            Self::Cobra => "github.com/spf13/cobra",
        }
    }

    fn name(self) -> &'static str {
        if self == Self::Http { self.path() } else { crate::project::likely_name(self.path()) }
    }
}

pub(crate) fn closure_role(callee: &Meaning) -> Option<ClosureRole> {
    match Framework::of_callee(callee)? {
        (Framework::Chi, "Route" | "Group") => Some(ClosureRole::Router),
        (framework, name) => {
            let takes_handler =
                routers::registration(framework, name).is_some() || matches!(name, "Use" | "With" | "Group");
            takes_handler.then_some(ClosureRole::Handler)
        }
    }
}

pub(crate) fn is_handler_field(literal: &Ty, field: &str) -> bool {
    (field.ends_with("Run") || field.ends_with("RunE"))
        && Framework::of_value(literal) == Some(Framework::Cobra)
}

impl Binder<'_> {
    pub(crate) fn known_function(&self, items: &[Id]) -> Option<Rc<Known>> {
        self.is_following().then(|| Rc::new(Known { functions: items.to_vec(), ..Known::default() }))
    }

    pub(crate) fn follow_call(&mut self, call: &CallView<'_>, result: &mut Value) {
        // A function of the workspace stands for the router that it returns.
        result.origin = Some(call.meaning.targets.first().map_or(call.site, |callee| callee.id));
        result.known = self.known_function(call.callees);
        if let ("Sprintf", Some("fmt")) =
            (call.name, call.meaning.outside.first().map(|callee| callee.package.as_str()))
        {
            result.text = formatted(call.args);
        }
        self.follow_query(call, result);
        if !self.body.wants(cfdb_core::Layer::Entries) {
            return;
        }
        self.note_start(call);
        match Framework::of_callee(call.meaning) {
            Some((framework, name)) => self.router_call(framework, name, call, result),
            None => self.other_call(call, result),
        }
    }

    /// A value is put in a field or a package's variable, or is returned by a function.
    pub(crate) fn follow_store(&mut self, place: Option<Id>, value: &Value) {
        let is_router =
            || Framework::of_value(&value.ty).is_some() || value.ty.name() == Some(("net/http", "Handler"));
        if let (Some(place), Some(origin), true) = (place, value.origin, self.is_following() && is_router()) {
            let origin = self.wrapped(origin, value);
            self.output.routing.same.push((place, origin));
        }
    }

    /// `fields` are the literal's values, each after its field's name or its key.
    pub(crate) fn follow_composite(&mut self, at: usize, value: &mut Value, fields: &[(SmolStr, Value)]) {
        let words = fields
            .iter()
            .filter_map(|(key, value)| if key.is_empty() { value.text.clone() } else { Some(key.clone()) });
        value.known = Some(Rc::new(Known { words: words.collect(), ..Known::default() }));
        if let Some(framework) = Framework::of_value(&value.ty) {
            let origin = self.out.next_id(self.host.id, cfdb_core::Label::ENTRY_POINT, &["literal"]);
            value.origin = Some(origin);
            if framework == Framework::Cobra {
                self.command(at, origin, fields);
            }
        } else if value.ty.name() == Some(("net/http", "Server")) {
            fields.iter().filter(|(name, _)| name == "Handler").for_each(|(_, handler)| self.serve(handler));
        }
    }

    fn is_following(&self) -> bool {
        self.follows_values && !self.cx.is_quiet
    }
}

fn known(value: &Value) -> Known {
    value.known.as_deref().cloned().unwrap_or_default()
}

/// What `fmt.Sprintf` makes of its arguments.
fn formatted(args: &[Value]) -> Option<SmolStr> {
    let (mut rest, mut values, mut text) = (args.first()?.text.as_deref()?, args[1..].iter(), String::new());
    while let Some((plain, verb)) = rest.split_once('%') {
        let end = verb.find(|c: char| c.is_ascii_alphabetic() || c == '%')?;
        let value = if verb[end..].starts_with('%') {
            Some("%")
        } else {
            values.next().and_then(|it| it.text.as_deref())
        };
        text.extend([plain, value.unwrap_or("${}")]);
        rest = &verb[end + 1..];
    }
    Some((text + rest).into())
}
