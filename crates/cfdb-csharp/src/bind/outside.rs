//! The items of the library and of packages, which exist in the facts because they are used.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::language::{last_segment, qualifier};
use cfdb_core::schema::ItemKind;
use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Node, key};
use serde::{Deserialize, Serialize};

use crate::LANGUAGE;
use crate::outline::TypeKind;

/// Where two uses disagree on an item, the greater counts.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct Extern {
    /// The library's index has it.
    pub is_declared: bool,
    pub kind: ExternKind,
    pub has_self: bool,
    pub namespace: String,
    pub qname: String,
    pub is_deprecated: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) enum ExternKind {
    Unknown,
    Static,
    Const,
    Method,
    Class,
    Struct,
    Interface,
    Enum,
    Delegate,
}

#[derive(Default, Hash, Serialize, Deserialize)]
pub(crate) struct Outside {
    items: BTreeMap<Id, Extern>,
    /// The first names of the outside namespaces that are imported or used. Each is a `Crate`.
    pub roots: BTreeSet<String>,
}

impl Extern {
    pub fn supposed(qname: &str, kind: ExternKind) -> Self {
        let namespace =
            if kind == ExternKind::Class { qualifier(qname) } else { qualifier(qualifier(qname)) }.to_owned();
        Self {
            is_declared: false,
            kind,
            has_self: false,
            namespace,
            qname: qname.to_owned(),
            is_deprecated: false,
        }
    }
}

impl ExternKind {
    pub fn of(kind: TypeKind) -> Self {
        match kind {
            TypeKind::Class => Self::Class,
            TypeKind::Struct => Self::Struct,
            TypeKind::Interface => Self::Interface,
            TypeKind::Enum => Self::Enum,
            TypeKind::Delegate => Self::Delegate,
        }
    }

    pub fn item_kind(self) -> ItemKind {
        match self {
            Self::Unknown | Self::Static => ItemKind::Static,
            Self::Const => ItemKind::Const,
            Self::Method => ItemKind::Method,
            Self::Class => ItemKind::Class,
            Self::Struct => ItemKind::Struct,
            Self::Interface => ItemKind::Interface,
            Self::Enum => ItemKind::Enum,
            Self::Delegate => ItemKind::TypeAlias,
        }
    }
}

impl Outside {
    pub(super) fn enter(&mut self, item: Extern) -> Id {
        let id = Id::of(&[LANGUAGE, "extern", &item.qname, if item.is_deprecated { "obsolete" } else { "" }]);
        self.roots.insert(root(&item.qname).to_owned());
        self.keep(id, item);
        id
    }

    pub fn append(&mut self, mut other: Self) {
        other.items.into_iter().for_each(|(id, item)| self.keep(id, item));
        self.roots.append(&mut other.roots);
    }

    pub fn add_to(&self, facts: &mut Facts) {
        for (&id, item) in &self.items {
            let node = Node::new(L::ITEM, id)
                .and(key::QNAME, &item.qname)
                .and(key::NAME, last_segment(&item.qname))
                .and(key::KIND, item.kind.item_kind())
                .and(key::MODULE_QPATH, &item.namespace)
                .and(key::CRATE, root(&item.qname))
                .and(key::HAS_SELF, item.has_self)
                .and(key::MAX_ARGS, -1i64)
                // By this, doubts know that its declaration was read.
                .and(key::SIGNATURE_HASH, if item.is_declared { id.to_string() } else { String::new() })
                .and(key::IS_DEPRECATED, item.is_deprecated)
                .and(key::IS_EXPORTED, true)
                .and(key::IS_EXTERN, true);
            facts.add(node.and(key::LANGUAGE, LANGUAGE).and(key::VISIBILITY, "pub"));
            facts.link(id, E::IN_CRATE, crate_id(root(&item.qname)));
        }
    }

    fn keep(&mut self, id: Id, item: Extern) {
        if self.items.get(&id).is_none_or(|known| *known < item) {
            self.items.insert(id, item);
        }
    }
}

pub(crate) fn crate_id(name: &str) -> Id {
    Id::of(&[LANGUAGE, "extern Crate", name])
}

pub(crate) fn root(qname: &str) -> &str {
    qname.split('.').next().unwrap_or_default()
}
