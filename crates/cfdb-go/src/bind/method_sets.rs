//! Which types implement which interfaces. Go does not write that down, so it follows from their methods.
//!
//! Each file gives the method sets of what it declares, and of the outside interfaces that it uses. They are
//! matched once all are known.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cfdb_core::{EdgeLabel as E, Facts, Id};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::members::Search;
use super::outside::{Extern, ExternKind, Outside};
use super::ty::{Named, Origin, Ty};
use super::{Binder, Kind};
use crate::project::Symbol;
use crate::standard;
use crate::syntax::is_exported;

/// The interfaces that the standard library asks of values whose types never name them, by a method of each.
const COMMON: [(&str, &str, &str); 18] = [
    ("Close", "io", "Closer"),
    ("Error", standard::BUILTIN, "error"),
    ("Format", "fmt", "Formatter"),
    ("GoString", "fmt", "GoStringer"),
    ("Less", "sort", "Interface"),
    ("LogValue", "log/slog", "LogValuer"),
    ("MarshalBinary", "encoding", "BinaryMarshaler"),
    ("MarshalJSON", "encoding/json", "Marshaler"),
    ("MarshalText", "encoding", "TextMarshaler"),
    ("Read", "io", "Reader"),
    ("Scan", "database/sql", "Scanner"),
    ("ServeHTTP", "net/http", "Handler"),
    ("String", "fmt", "Stringer"),
    ("UnmarshalBinary", "encoding", "BinaryUnmarshaler"),
    ("UnmarshalJSON", "encoding/json", "Unmarshaler"),
    ("UnmarshalText", "encoding", "TextUnmarshaler"),
    ("Value", "database/sql/driver", "Valuer"),
    ("Write", "io", "Writer"),
];

#[derive(Default, Hash, Serialize, Deserialize)]
pub(crate) struct MethodSets {
    types: Vec<MethodSet>,
    interfaces: Vec<MethodSet>,
    /// By qname.
    outside: BTreeMap<String, MethodSet>,
}

#[derive(Hash, Serialize, Deserialize)]
struct MethodSet {
    item: Option<Holder>,
    methods: Vec<Method>,
    /// It embeds a type that is not known, and so may have more.
    is_open: bool,
}

#[derive(Hash, Serialize, Deserialize)]
struct Method {
    /// With its package, if it is not exported.
    name: SmolStr,
    /// How many parameters and results it has.
    arity: (usize, usize),
    /// A hash of their types; `None` if one is a type parameter, or is not known.
    types: Option<Id>,
    items: Vec<Holder>,
}

#[derive(Hash, Serialize, Deserialize)]
enum Holder {
    Own(Id),
    Outside(Extern),
}

impl Binder<'_> {
    pub(super) fn note_method_set(&mut self, symbol: &Symbol) {
        let params = self.declared(symbol).generic.params.clone();
        let args = params.into_iter().map(|number| Ty::Param(number, SmolStr::default())).collect();
        let ty = Ty::Named(Rc::new(Named { origin: Origin::Declared(symbol.clone()), args }));
        self.note_type(&ty, Some(Holder::Own(self.host.id)));
    }

    /// A type in a function has no methods of its own, but may put together those of the types that it embeds.
    pub(super) fn note_local_method_set(&mut self, ty: Ty) {
        if matches!(self.underlying(&ty), Ty::Struct(fields) if fields.iter().any(|field| field.is_embedded))
        {
            self.note_type(&ty, None);
        }
    }

    pub(super) fn note_outside_interface(&mut self, ty: &Ty) {
        if let (Ty::Named(named), false) = (ty, self.cx.is_quiet)
            && let Some(item) = Extern::of_type(named).filter(|item| item.kind == ExternKind::Interface)
        {
            self.outside_interfaces.entry(item.qname()).or_insert_with(|| ty.clone());
        }
    }

    pub(super) fn note_common_interfaces(&mut self, method: &str) {
        for (_, path, name) in COMMON.iter().filter(|(own, ..)| *own == method) {
            let meaning = standard::package(path)
                .and_then(|package| self.in_package(&package, &SmolStr::new_static(name)));
            meaning.into_iter().for_each(|meaning| self.note_outside_interface(&meaning.ty));
        }
    }

    /// Call it once the file has been walked.
    pub(super) fn note_interfaces(&mut self) {
        for (item, ty) in std::mem::take(&mut self.interfaces) {
            let set = self.method_set(&ty, item.map(Holder::Own));
            self.output.method_sets.interfaces.extend(set);
        }
        for (qname, ty) in std::mem::take(&mut self.outside_interfaces) {
            let item = if let Ty::Named(named) = &ty { Extern::of_type(named) } else { None };
            let set = self.method_set(&ty, item.map(Holder::Outside));
            self.output.method_sets.outside.extend(set.map(|set| (qname, set)));
        }
    }

    fn note_type(&mut self, ty: &Ty, item: Option<Holder>) {
        let set = self.method_set(ty, item).map(|mut set| {
            set.methods
                .iter_mut()
                .for_each(|method| method.items.retain(|item| matches!(item, Holder::Own(_))));
            set
        });
        self.output.method_sets.types.extend(set);
    }

    /// That of a pointer to the type. `None` if it has no methods.
    fn method_set(&mut self, ty: &Ty, item: Option<Holder>) -> Option<MethodSet> {
        let (mut search, mut names) = (Search::new(ty), BTreeSet::<(SmolStr, SmolStr)>::new());
        let mut add = |name: &SmolStr, package: &SmolStr| {
            names
                .insert((name.clone(), if is_exported(name) { SmolStr::default() } else { package.clone() }));
        };
        while let Some((holder, inner)) = self.next_holder(&mut search) {
            if let Ty::Named(named) = &holder.ty
                && let Origin::Declared(owner) = &named.origin
            {
                self.symbols(owner.package(), &owner.entry().name, None)
                    .iter()
                    .for_each(|it| add(&it.entry().name, &owner.package().path));
            }
            if let Ty::Interface(interface) = &inner {
                interface.methods.iter().for_each(|method| add(&method.name, &method.package));
            }
        }
        // An outside interface is one for all of its type arguments.
        let is_generic = matches!(ty, Ty::Named(named) if !named.args.is_empty());
        let methods = Vec::from_iter(names.into_iter().filter_map(|(name, package)| {
            let meaning = self.quietly(|this| this.member_from(ty, &name, &package));
            let (Kind::Method, Ty::Func(signature)) = (meaning.kind, &meaning.ty.alternatives()[0]) else {
                return None;
            };
            let is_vague =
                meaning.ty.holds(|part| matches!(part, Ty::Unknown | Ty::Foreign(_) | Ty::Param(..)))
                    || is_generic && matches!(item, Some(Holder::Outside(_)));
            let own = meaning.targets.iter().map(|target| Holder::Own(target.id));
            Some(Method {
                name: if package.is_empty() { name } else { format!("{package}.{name}").into() },
                arity: (signature.params.len(), signature.results.len()),
                types: (!is_vague).then(|| Id::of(&[&meaning.ty.text(true)])),
                items: own.chain(meaning.outside.into_iter().map(Holder::Outside)).collect(),
            })
        }));
        (!methods.is_empty()).then_some(MethodSet { item, methods, is_open: !search.open.is_empty() })
    }
}

impl MethodSets {
    pub fn append(&mut self, mut other: Self) {
        self.types.append(&mut other.types);
        self.interfaces.append(&mut other.interfaces);
        other.outside.into_iter().for_each(|(qname, set)| _ = self.outside.entry(qname).or_insert(set));
    }

    /// The names of the `Crate`s of its outside items.
    pub fn modules(&self) -> impl Iterator<Item = &SmolStr> {
        let sets = self.interfaces.iter().chain(self.outside.values());
        let holders =
            sets.flat_map(|set| set.item.iter().chain(set.methods.iter().flat_map(|method| &method.items)));
        holders
            .filter_map(|holder| if let Holder::Outside(item) = holder { Some(&item.module) } else { None })
    }

    /// Adds `IMPLEMENTS` and `DISPATCHES_TO`, and enters the outside items that those name.
    pub fn link(&self, facts: &mut Facts, outside: &mut Outside) {
        let mut by_name = BTreeMap::<&str, Vec<(usize, &Method)>>::new();
        for (at, ty) in self.types.iter().enumerate() {
            ty.methods.iter().for_each(|method| by_name.entry(&method.name).or_default().push((at, method)));
        }
        let mut id = |holder: &Holder| match holder {
            Holder::Own(id) => *id,
            Holder::Outside(item) => outside.note(item, item.kind),
        };
        for interface in self.interfaces.iter().chain(self.outside.values()) {
            let mut named = BTreeMap::<usize, Vec<(&Method, &Method)>>::new();
            for wanted in &interface.methods {
                let offers = by_name.get(wanted.name.as_str()).into_iter().flatten();
                offers.for_each(|&(ty, offered)| named.entry(ty).or_default().push((wanted, offered)));
            }
            for (ty, pairs) in named.iter().map(|(&ty, pairs)| (&self.types[ty], pairs)) {
                let is_whole = pairs.len() == interface.methods.len();
                if !(is_whole || ty.is_open) || !pairs.iter().all(|(wanted, offered)| wanted.fits(offered)) {
                    continue;
                }
                if let (true, Some(ty), Some(interface)) = (is_whole, &ty.item, &interface.item) {
                    facts.link(id(ty), E::IMPLEMENTS, id(interface));
                }
                for (wanted, offered) in pairs {
                    let ends =
                        wanted.items.iter().flat_map(|from| offered.items.iter().map(move |to| (from, to)));
                    let ends = ends.map(|(from, to)| (id(from), id(to))).filter(|(from, to)| from != to);
                    ends.for_each(|(from, to)| facts.link(from, E::DISPATCHES_TO, to));
                }
            }
        }
    }
}

impl Method {
    fn fits(&self, other: &Self) -> bool {
        self.arity == other.arity && self.types.zip(other.types).is_none_or(|(a, b)| a == b)
    }
}
