//! Fields and methods, also those that embedding promotes.

use std::rc::Rc;

use cfdb_extract::writer::Target;
use smol_str::SmolStr;

use super::outside::{Extern, ExternKind};
use super::ty::{Named, Origin, Ty};
use super::{Binder, Kind, Meaning};
use crate::project::Home;
use crate::syntax::is_exported;

/// How many embedded types are searched for one member.
const MAX_STEPS: usize = 512;

/// A type that is searched, with the outside types that it is embedded in or defines, outermost first.
#[derive(Clone)]
pub(super) struct Holder {
    pub ty: Ty,
    trail: Vec<Rc<Named>>,
}

/// The types that a value takes its members from, the nearest first.
pub(super) struct Search {
    pending: std::collections::VecDeque<Holder>,
    seen: Vec<Origin>,
    steps: usize,
    /// The types met so far that may have members which are not known.
    pub open: Vec<Holder>,
}

impl Search {
    pub fn new(ty: &Ty) -> Self {
        let pending = [Holder { ty: ty.clone(), trail: Vec::new() }].into();
        Self { pending, seen: Vec::new(), steps: 0, open: Vec::new() }
    }
}

impl Binder<'_> {
    pub fn member(&mut self, ty: &Ty, name: &SmolStr) -> Meaning {
        let package = self.cx.file.package.path.clone();
        self.member_from(ty, name, &package)
    }

    /// As code in `package` sees it, which matters to a name that is not exported.
    pub(super) fn member_from(&mut self, ty: &Ty, name: &SmolStr, package: &str) -> Meaning {
        let types =
            Vec::from_iter(ty.alternatives().iter().flat_map(|ty| ty.without_pointer().alternatives()));
        let mut found = Vec::from_iter(types.iter().map(|ty| self.member_of_one(ty, name, package)));
        // A type may lack a member in the builds in which nothing asks for it.
        if found.iter().any(|it| it.kind != Kind::Unbound)
            && !types.iter().any(|it| matches!(it, Ty::Unknown | Ty::Foreign(_)))
        {
            found.retain(|it| it.kind != Kind::Unbound);
        }
        found.into_iter().reduce(merged).unwrap_or_default()
    }

    /// The next type to search, and its definition if that is a struct or an interface.
    pub(super) fn next_holder(&mut self, search: &mut Search) -> Option<(Holder, Ty)> {
        search.steps += 1;
        let mut holder = search.pending.pop_front().filter(|_| search.steps <= MAX_STEPS)?;
        holder.ty = holder.ty.without_pointer().clone();
        match &holder.ty {
            Ty::Named(named) if search.seen.contains(&named.origin) => return self.next_holder(search),
            Ty::Named(named) => {
                search.seen.push(named.origin.clone());
                let home = if let Origin::Declared(symbol) = &named.origin {
                    Some(symbol.package().home)
                } else {
                    None
                };
                holder.trail.extend(
                    (home != Some(Home::Workspace) && !matches!(named.origin, Origin::Local(..)))
                        .then(|| Rc::clone(named)),
                );
                search.open.extend((home == Some(Home::Sketch)).then(|| holder.clone()));
            }
            Ty::Param(number, _) => {
                search.pending.push_front(Holder { ty: self.late[*number].ty.clone(), trail: Vec::new() });
                return self.next_holder(search);
            }
            Ty::Either(all) => {
                search
                    .pending
                    .extend(all.iter().map(|ty| Holder { ty: ty.clone(), trail: holder.trail.clone() }));
                return self.next_holder(search);
            }
            _ => {}
        }
        let inner = match self.underlying(&holder.ty) {
            // A named pointer type has the fields of what it points to.
            Ty::Pointer(target) => self.underlying(&target),
            inner => inner,
        };
        let within = |ty: &Ty| Holder { ty: ty.clone(), trail: holder.trail.clone() };
        match &inner {
            Ty::Struct(fields) => {
                search.pending.extend(fields.iter().filter(|it| it.is_embedded).map(|it| within(&it.ty)))
            }
            Ty::Interface(interface) => search.pending.extend(interface.embedded.iter().map(within)),
            Ty::Named(_) | Ty::Foreign(_) | Ty::Unknown => search.open.push(within(&inner)),
            _ => {}
        }
        Some((holder, inner))
    }

    fn member_of_one(&mut self, ty: &Ty, name: &SmolStr, package: &str) -> Meaning {
        let mut search = Search::new(ty);
        while let Some((holder, inner)) = self.next_holder(&mut search) {
            let is_visible = |home: &str| is_exported(name) || home == package || home.is_empty();
            let is_open_to_it = holder.ty.name().is_none_or(|(home, _)| is_visible(home));
            let own = if is_open_to_it { self.method(&holder.ty, name) } else { None };
            let found = own.or_else(|| match &inner {
                Ty::Struct(fields) if is_open_to_it => {
                    fields.iter().find(|field| field.name == *name).map(|field| Meaning {
                        kind: Kind::Field,
                        ty: field.ty.clone(),
                        targets: Vec::from_iter(field.node),
                        ..Meaning::default()
                    })
                }
                Ty::Interface(interface) => {
                    let method =
                        interface.methods.iter().find(|it| it.name == *name && is_visible(&it.package))?;
                    let targets = Vec::from_iter(method.id.map(|id| Target { id, item: id }));
                    Some(Meaning { kind: Kind::Method, ty: method.ty.clone(), targets, ..Meaning::default() })
                }
                _ => None,
            });
            if let Some(mut found) = found {
                if found.targets.is_empty() {
                    let kind =
                        if found.kind == Kind::Method { ExternKind::Method } else { ExternKind::Static };
                    add_promotions(&mut found.outside, &holder.trail, name, kind);
                }
                if let (Ty::Interface(_), Some(outermost)) = (&inner, holder.trail.first()) {
                    self.note_outside_interface(&Ty::Named(Rc::clone(outermost)));
                    self.note_outside_interface(&holder.ty);
                }
                return found;
            }
        }
        self.unknown_member(&search.open, name)
    }

    fn method(&mut self, ty: &Ty, name: &SmolStr) -> Option<Meaning> {
        let Ty::Named(named) = ty else { return None };
        let Origin::Declared(owner) = &named.origin else { return None };
        let symbols = self.symbols(owner.package(), &owner.entry().name, Some(name));
        let types = Vec::from_iter(symbols.iter().map(|symbol| {
            let generic = &self.declared(symbol).generic;
            generic.ty.substituted(&generic.params, &named.args)
        }));
        (!symbols.is_empty())
            .then(|| Meaning { ty: Ty::either(types), ..Self::declarations(&symbols, Kind::Method) })
    }

    /// A member that no known declaration has. `sought` is set only where it cannot be the workspace's.
    fn unknown_member(&mut self, open: &[Holder], name: &SmolStr) -> Meaning {
        let parts = Vec::from_iter(open.iter().map(|holder| match &holder.ty {
            Ty::Named(named) if !holder.ty.may_be_own() => self.foreign(named.origin.name().0),
            ty => self.part_of_unknown(ty),
        }));
        let is_outside = is_exported(name) && parts.iter().all(|part| matches!(part, Ty::Foreign(_)));
        let sought = match (open.first(), parts.first().filter(|_| is_outside)) {
            (Some(first), Some(Ty::Foreign(package))) => {
                format!(
                    "{package}.{}.{name}",
                    first.ty.name().filter(|_| open.len() == 1).map_or("*", |it| it.1)
                )
            }
            _ => String::new(),
        };
        let ty = parts.into_iter().next().filter(|_| is_outside).unwrap_or_default();
        let mut outside = Vec::new();
        // A sketch's embedded types come after the type that was asked.
        if let [first, others @ ..] = open
            && let Ty::Named(named) = &first.ty
            && others.iter().all(|other| other.trail.iter().any(|outer| outer.origin == named.origin))
            && is_exported(name)
        {
            add_promotions(&mut outside, std::slice::from_ref(named), name, ExternKind::Unknown);
            add_promotions(&mut outside, &first.trail, name, ExternKind::Unknown);
        }
        let (kind, cause) =
            if outside.is_empty() { (Kind::Unbound, "member") } else { (Kind::Absent, "supposed") };
        Meaning { kind, ty, outside, ..Meaning::unbound(cause, sought) }
    }
}

/// Adds a member under each outside type that leads to it, innermost first. An unexported type counts only if no other does.
fn add_promotions(outside: &mut Vec<Extern>, trail: &[Rc<Named>], name: &SmolStr, kind: ExternKind) {
    let is_deprecated = outside.iter().any(|it| it.is_deprecated);
    for owner in trail.iter().rev().filter_map(|named| Extern::of_type(named)) {
        if outside.iter().all(|known| known.package != owner.package || known.owner != owner.name) {
            outside.push(Extern { owner: owner.name, name: name.clone(), kind, is_deprecated, ..owner });
        }
    }
    let is_public = |member: &Extern| is_exported(&member.owner) || member.owner == "error";
    if outside.iter().any(is_public) {
        outside.retain(is_public);
    }
}

/// The same member in two builds.
fn merged(mut first: Meaning, second: Meaning) -> Meaning {
    first.kind = if first.kind == Kind::Unbound { second.kind } else { first.kind };
    first.ty = Ty::either([first.ty, second.ty]);
    let targets = Vec::from_iter(
        second.targets.into_iter().filter(|it| first.targets.iter().all(|known| known.id != it.id)),
    );
    first.targets.extend(targets);
    first.symbols.extend(second.symbols);
    first.outside.extend(second.outside);
    first.unbound = first.unbound.or(second.unbound);
    first
}
