//! A body, reduced to what can build an entry point.

use serde::{Deserialize, Serialize};

use super::Spot;
use super::frameworks::Framework;
use crate::model::DefId;
use crate::syntax::Name;

pub(super) const HTTP_METHODS: &[&str] =
    &["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE", "CONNECT"];

#[derive(Serialize, Deserialize)]
pub(super) struct Plan {
    pub spot: Spot,
    /// With `self`.
    pub params: Vec<Pattern>,
    /// Kept only if it sends requests or has `routes`. That of a pattern is empty.
    pub param_names: Vec<Name>,
    pub body: Term,
    /// The workspace's functions and constants that it names.
    pub uses: Vec<DefId>,
    pub calls_framework: bool,
    pub sends_requests: bool,
    /// The guards of all its calls, which a function that makes a stack of layers stands for.
    pub guards: Vec<DefId>,
    /// It is a constant, or so small that it may only give a path.
    pub is_cheap: bool,
    pub routes: Vec<MarkedRoute>,
    pub typed_path: Option<String>,
}

/// A route that an attribute declares.
#[derive(Serialize, Deserialize)]
pub(super) struct MarkedRoute {
    pub framework: Framework,
    pub method: String,
    pub path: String,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) enum Term {
    #[default]
    Unknown,
    Text(String),
    /// The parts of a formatted string, each with what to show if it is not known.
    Joined(Vec<(Term, String)>),
    /// By the position that declares it.
    Local(usize),
    /// The `cfg` alternatives of a workspace function.
    Function(Vec<DefId>),
    Constant(DefId),
    /// A tuple, an array, or the fields of a struct, in which case they have names.
    List(Vec<(Name, Term)>),
    Field(Box<Term>, Name),
    Closure(Box<Closure>),
    Call(Box<Call>),
    Bind(Pattern, Box<Term>),
    /// Its value is that of the last.
    Steps(Vec<Term>),
    /// Branches, and the locals that they assign to.
    Either(Spot, Vec<Term>, Vec<usize>),
    /// A loop's pattern, its list and its body.
    Each(Pattern, Box<[Term; 2]>),
    Return(Box<Term>),
}

#[derive(Default, Serialize, Deserialize)]
pub(super) enum Pattern {
    #[default]
    Other,
    Local(usize),
    List(Vec<(Name, Pattern)>),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Closure {
    pub spot: Spot,
    pub params: Vec<Pattern>,
    pub body: Term,
    /// The workspace's functions that it calls or passes on.
    pub calls: Vec<DefId>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Call {
    pub spot: Spot,
    pub name: Name,
    /// The type, trait or module that holds the callee.
    pub holder: Name,
    pub framework: Option<Framework>,
    /// Nothing is known of the callee but its name.
    pub is_unresolved: bool,
    /// A workspace function, or a local that holds one.
    pub callee: Term,
    /// Its first argument is a receiver.
    pub is_method: bool,
    pub arguments: Vec<Term>,
    /// The source of the first argument after any receiver.
    pub written: String,
    /// What it puts around a router, if it is a `layer` or the like.
    pub guards: Vec<DefId>,
}

/// What stands in a name for a part that only the running program knows.
pub(super) fn placeholder(source: &str) -> String {
    format!("<{}>", source.trim_start_matches('&'))
}
