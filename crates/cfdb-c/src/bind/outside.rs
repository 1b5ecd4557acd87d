//! The items of the standards and of dependencies, which exist in the facts because they are used.

use std::collections::BTreeMap;

use cfdb_core::language::{last_segment, qualifier};
use cfdb_core::schema::ItemKind;
use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Node, key};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::names::Want;
use super::ty::{OutsideType, PRIMITIVES};
use crate::standard::{self, Entry, Kind};

/// The `Crate`s of the C library, of the C++ library, and of all that no file of the workspace declares.
pub(crate) const LIBC: &str = "libc";
pub(crate) const STD: &str = "libc++";
pub(crate) const UNDECLARED: &str = "<undeclared>";

#[derive(Clone, Hash, Serialize, Deserialize)]
pub(super) struct Extern {
    pub qname: SmolStr,
    pub kind: ExternKind,
    pub is_standard: bool,
}

/// Where its declaration is not known, the most telling of its uses decides: the last of these.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) enum ExternKind {
    Unknown,
    Namespace,
    Variable,
    Constant,
    Macro,
    Function,
    Method,
    Alias,
    Type,
}

#[derive(Default, Hash, Serialize, Deserialize)]
pub(crate) struct Outside(BTreeMap<Id, Extern>);

impl Extern {
    pub fn standard(qname: &str, want: Want) -> Option<Self> {
        let Some(entry) = standard::get(qname) else {
            let is_built_in =
                ["__builtin_", "__atomic_", "__sync_"].iter().any(|start| qname.starts_with(start));
            let is_place = matches!(
                qname,
                "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__" | "__FILE__" | "__LINE__"
            );
            let kind = if is_built_in { ExternKind::Function } else { ExternKind::Macro };
            return (want == Want::Any && (is_built_in || is_place)).then(|| Self {
                qname: qname.into(),
                kind,
                is_standard: true,
            });
        };
        let item = Self::of(canonical(entry));
        match (want, item.kind) {
            (Want::Any, _)
            | (_, ExternKind::Type | ExternKind::Alias)
            | (Want::Scope, ExternKind::Namespace) => Some(item),
            // `struct stat` has the name of a function, and some types are macros.
            (Want::Tag, ExternKind::Function | ExternKind::Variable) | (Want::Type, ExternKind::Macro) => {
                Some(item)
            }
            _ => None,
        }
    }

    pub fn standard_member(owner: &str, name: &str) -> Option<Self> {
        standard::member(owner, name).map(Self::of)
    }

    pub fn supposed(qname: &str) -> Self {
        Self { qname: qname.into(), kind: ExternKind::Unknown, is_standard: false }
    }

    pub fn of_type(ty: &OutsideType) -> Self {
        let standard = ty.is_standard.then(|| Self::standard(&ty.qname, Want::Tag)).flatten();
        standard.unwrap_or_else(|| Self { kind: ExternKind::Type, ..Self::supposed(&ty.qname) })
    }

    fn of(entry: Entry) -> Self {
        let kind = match entry.kind {
            Kind::Namespace => ExternKind::Namespace,
            Kind::Function => ExternKind::Function,
            Kind::Method => ExternKind::Method,
            Kind::Type => ExternKind::Type,
            Kind::Alias => ExternKind::Alias,
            Kind::Variable | Kind::Field => ExternKind::Variable,
            Kind::Constant => ExternKind::Constant,
            Kind::Macro => ExternKind::Macro,
        };
        Self { qname: SmolStr::new_static(entry.qname), kind, is_standard: true }
    }

    pub fn id(&self) -> Id {
        Id::of(&["c", "extern", &self.qname])
    }

    fn library(&self) -> &'static str {
        match self.qname.starts_with("std::") {
            true => STD,
            false if self.is_standard => LIBC,
            false => UNDECLARED,
        }
    }
}

/// What C++ takes over from C has C's name.
pub(crate) fn canonical(entry: Entry) -> Entry {
    // The algorithm has nothing to do with the function that removes a file.
    let plain = entry
        .qname
        .strip_prefix("std::")
        .filter(|name| !name.contains(':') && *name != "remove")
        .and_then(standard::get);
    let is_same = |plain: &Entry| {
        plain.qname == entry.related
            || matches!(
                (entry.kind, plain.kind),
                (Kind::Function, Kind::Function) | (Kind::Alias, Kind::Alias)
            )
    };
    plain.filter(is_same).unwrap_or(entry)
}

impl Outside {
    /// `kind` is what the use makes of an item whose declaration is not known.
    pub(super) fn note(&mut self, item: &Extern, kind: ExternKind) -> Id {
        let id = item.id();
        let known = self.0.entry(id).or_insert_with(|| item.clone());
        if item.is_standard {
            *known = item.clone();
        } else if !known.is_standard {
            known.kind = known.kind.max(item.kind).max(kind);
        }
        id
    }

    pub(super) fn has(&self, id: Id) -> bool {
        self.0.contains_key(&id)
    }

    pub fn append(&mut self, other: &Self) {
        other.0.values().for_each(|item| _ = self.note(item, item.kind));
    }

    /// With all the primitives, which any layer may then point to.
    pub fn add_to(&self, facts: &mut Facts) {
        let mut add = |node: Node, library: &str, kind: ItemKind| {
            let node = node.and(key::KIND, kind).and(key::CRATE, library).and(key::IS_EXTERN, true);
            let id = facts.add(
                node.and(key::LANGUAGE, if library == STD { "cpp" } else { "c" }).and(key::VISIBILITY, "pub"),
            );
            facts.link(id, E::IN_CRATE, library_id(library));
        };
        for (&id, item) in &self.0 {
            let kind = match item.kind {
                ExternKind::Unknown | ExternKind::Variable => ItemKind::Static,
                ExternKind::Namespace => ItemKind::Namespace,
                ExternKind::Constant => ItemKind::Const,
                ExternKind::Macro => ItemKind::Macro,
                ExternKind::Function => ItemKind::Fn,
                ExternKind::Method => ItemKind::Method,
                ExternKind::Alias => ItemKind::TypeAlias,
                ExternKind::Type => ItemKind::Struct,
            };
            let node = Node::new(L::ITEM, id)
                .and(key::QNAME, item.qname.as_str())
                .and(key::NAME, last_segment(&item.qname))
                .and(key::MODULE_QPATH, qualifier(&item.qname))
                .and(key::HAS_SELF, kind == ItemKind::Method)
                .and(key::MAX_ARGS, -1i64)
                .and(key::IS_EXPORTED, true);
            add(node, item.library(), kind);
        }
        for &name in PRIMITIVES {
            add(
                Node::new(L::ITEM, primitive_id(name)).and(key::QNAME, name).and(key::NAME, name),
                LIBC,
                ItemKind::Primitive,
            );
        }
    }
}

pub(crate) fn library_id(name: &str) -> Id {
    Id::of(&["c", "extern Crate", name])
}

pub(super) fn primitive_id(name: &str) -> Id {
    Id::of(&["c", "Primitive", name])
}
