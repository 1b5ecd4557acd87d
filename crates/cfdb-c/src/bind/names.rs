//! What a name means where it is written.

use smol_str::SmolStr;

use super::outside::{Extern, ExternKind};
use super::ty::{Env, Ty};
use super::{Binder, LocalKind};
use crate::link::{Scope, Symbol};
use crate::syntax::{DeclKind, Path, Segment, Type};

/// A declaration, with the arguments of the templates that it was found in.
#[derive(Clone, PartialEq)]
pub(super) struct Hit {
    pub symbol: Symbol,
    pub env: Env,
}

/// All that a name was found to stand for.
#[derive(Clone, Default)]
pub(super) struct Meaning {
    /// A variable, by its place among the locals.
    pub local: Option<usize>,
    /// The type of a template's parameter or a local alias, or what is known of an outside name's.
    pub ty: Option<Ty>,
    pub namespace: Option<Scope>,
    pub hits: Vec<Hit>,
    pub outside: Option<Extern>,
    /// The value of `unbound`, and of `sought`.
    pub unbound: Option<(&'static str, String)>,
}

/// The kinds of declaration that a look-up takes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Want {
    Any,
    Type,
    /// After `struct` and its like.
    Tag,
    /// Before `::`.
    Scope,
}

/// What stands before `::`.
pub(super) enum Qualifier {
    Namespace(Scope),
    Type(Ty),
}

impl Hit {
    pub fn of(symbol: Symbol) -> Self {
        Self { symbol, env: Env::default() }
    }
}

impl Meaning {
    pub fn of_type(ty: Ty) -> Self {
        Self { ty: Some(ty), ..Self::default() }
    }

    pub fn unbound(cause: &'static str, sought: String) -> Self {
        Self { unbound: Some((cause, sought)), ..Self::default() }
    }

    pub fn outside(item: Extern) -> Self {
        Self {
            unbound: (!item.is_standard).then(|| ("supposed", item.qname.to_string())),
            outside: Some(item),
            ..Self::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        self.hits.is_empty()
            && self.local.is_none()
            && self.ty.is_none()
            && self.namespace.is_none()
            && self.outside.is_none()
    }

    /// What is declared goes before what is only supposed.
    pub fn merge(&mut self, other: Self) {
        if self.is_empty() || self.unbound.is_some() && other.unbound.is_none() && !other.is_empty() {
            *self = other;
        } else if other.unbound.is_none() {
            let new = Vec::from_iter(
                other.hits.into_iter().filter(|hit| self.hits.iter().all(|it| it.symbol != hit.symbol)),
            );
            self.hits.extend(new);
            self.outside = self.outside.take().or(other.outside);
        }
    }
}

impl Binder<'_> {
    /// Writes the references of its qualifier and its template arguments, and gives those arguments too.
    pub(super) fn path(&mut self, path: &Path, want: Want) -> (Meaning, Option<Vec<Ty>>) {
        let meaning = match self.qualifier(path) {
            Some(qualifier) => self.qualified(&qualifier, &path.name().text, want),
            None => self.unqualified(&path.name().text, want),
        };
        (meaning, self.template_arguments(&path.last))
    }

    pub(super) fn qualifier(&mut self, path: &Path) -> Option<Qualifier> {
        let start = path.is_global.then(|| Qualifier::Namespace(Scope::default()));
        path.qualifier.iter().fold(start, |outer, segment| Some(self.segment(outer.as_ref(), segment)))
    }

    pub(super) fn segment(&mut self, outer: Option<&Qualifier>, segment: &Segment) -> Qualifier {
        let name = &segment.name;
        if let (true, Some([ty])) = (name.text.is_empty(), segment.args.as_deref()) {
            return Qualifier::Type(self.ty(ty, ""));
        }
        let meaning = match outer {
            Some(outer) => self.qualified(outer, &name.text, Want::Scope),
            None => self.unqualified(&name.text, Want::Scope),
        };
        if let Some(namespace) = self.namespace_of(&meaning) {
            self.local_name(name);
            return Qualifier::Namespace(namespace);
        }
        // What is only supposed may be a namespace, which has no item.
        if meaning.outside.as_ref().is_some_and(|it| !it.is_standard) && segment.args.is_none() {
            self.local_name(name);
        } else {
            self.reference(name, &meaning, "type", "");
        }
        let args = self.template_arguments(segment);
        Qualifier::Type(self.type_of_meaning(&meaning, args))
    }

    /// The scope that a `using namespace` or an alias names.
    pub(super) fn namespace(&mut self, path: &Path) -> Option<Scope> {
        let outer = self.qualifier(path);
        match self.segment(outer.as_ref(), &path.last) {
            Qualifier::Namespace(scope) => Some(scope),
            Qualifier::Type(Ty::Enum(symbol)) => Some(self.workspace.placed(symbol).inner.clone()),
            Qualifier::Type(Ty::Outside(outside)) => Some(scope_named(&outside.qname)),
            Qualifier::Type(_) => None,
        }
    }

    fn namespace_of(&mut self, meaning: &Meaning) -> Option<Scope> {
        let Some(hit) = meaning.hits.first() else {
            let standard = meaning.outside.as_ref().filter(|it| it.kind == ExternKind::Namespace);
            return meaning.namespace.clone().or_else(|| standard.map(|it| scope_named(&it.qname)));
        };
        let workspace = self.workspace;
        match &workspace.decl(hit.symbol).kind {
            DeclKind::Namespace => Some(workspace.placed(hit.symbol).inner.clone()),
            DeclKind::NamespaceAlias(path) => self.within(hit, |this| this.namespace(path)),
            _ => None,
        }
    }

    pub(super) fn qualified(&mut self, qualifier: &Qualifier, name: &SmolStr, want: Want) -> Meaning {
        match qualifier {
            Qualifier::Type(ty) => self.member(ty, name, want),
            Qualifier::Namespace(scope) => self.widening(name, want, scope, |this, sight| {
                this.in_namespace(scope, name, want, sight, &mut Vec::new())
            }),
        }
    }

    pub(super) fn unqualified(&mut self, name: &SmolStr, want: Want) -> Meaning {
        let mut found = Meaning::default();
        for (place, local) in self.cx.locals.iter().enumerate().rev().filter(|(_, local)| local.name == *name)
        {
            match &local.kind {
                LocalKind::Variable(..) if want == Want::Any && found.is_empty() => {
                    return Meaning { local: Some(place), ..found };
                }
                LocalKind::Named(meaning) if want != Want::Tag => found.merge(Meaning::clone(meaning)),
                _ => {}
            }
        }
        if !found.is_empty() {
            return found;
        }
        if let Some(ty) = self.cx.env.get(name) {
            return Meaning::of_type(ty.clone());
        }
        let start = self.cx.scope.clone();
        self.widening(name, want, &Scope::default(), |this, sight| {
            this.outward_from(&start, name, want, sight)
        })
    }

    /// Whether what was parsed as a type starts with the name of a variable, a function or a constant.
    pub(super) fn is_value(&mut self, ty: &Type) -> bool {
        let Type::Named(path) = ty.core() else { return false };
        let meaning = self.peek(path);
        !meaning.is_empty() && !self.is_type(&meaning) && meaning.unbound.is_none()
    }

    pub(super) fn names_type(&mut self, path: &Path) -> bool {
        let meaning = self.peek(path);
        self.is_type(&meaning)
    }

    /// What a path means, with nothing written.
    fn peek(&mut self, path: &Path) -> Meaning {
        let look_up = |this: &mut Self| match this.qualifier(path) {
            Some(qualifier) => this.qualified(&qualifier, &path.name().text, Want::Any),
            None => this.unqualified(&path.name().text, Want::Any),
        };
        self.quietly(|this| this.deeper(look_up))
    }

    pub(super) fn is_type(&self, meaning: &Meaning) -> bool {
        match (meaning.hits.first(), &meaning.outside) {
            (Some(hit), _) => self.workspace.decl(hit.symbol).kind.is_type(),
            (None, Some(outside)) => matches!(outside.kind, ExternKind::Type | ExternKind::Alias),
            (None, None) => meaning.ty.is_some() && meaning.unbound.is_none(),
        }
    }
}

pub(super) fn scope_named(qname: &str) -> Scope {
    qname.split("::").fold(Scope::default(), |scope, name| scope.child(&name.into(), ""))
}
