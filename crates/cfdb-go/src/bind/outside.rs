//! The items of dependencies and of the standard library, which exist in the facts because they are used.

use std::collections::BTreeMap;

use cfdb_core::schema::ItemKind;
use cfdb_core::{EdgeLabel as E, Facts, Id, Label as L, Node, key};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::ty::{Named, Origin};
use crate::project::Symbol;
use crate::standard::{BUILTIN, PRIMITIVES};
use crate::syntax::{DeclKind, ExprKind};

#[derive(Clone, Hash, Serialize, Deserialize)]
pub(crate) struct Extern {
    pub package: SmolStr,
    /// The name of its `Crate`.
    pub module: SmolStr,
    /// The type that it is a member of, if any.
    pub owner: SmolStr,
    pub name: SmolStr,
    pub kind: ExternKind,
    pub is_deprecated: bool,
}

/// Where its declaration is not known, the most telling of its uses decides: the last of these.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum ExternKind {
    Unknown,
    Static,
    Const,
    Fn,
    Method,
    Struct,
    Interface,
    TypeAlias,
}

#[derive(Default, Hash, Serialize, Deserialize)]
pub(crate) struct Outside(BTreeMap<Id, Extern>);

impl Extern {
    pub fn of(symbol: &Symbol) -> Self {
        let (package, entry) = (symbol.package(), symbol.entry());
        let kind = match &symbol.decl().kind {
            DeclKind::Func(_) if entry.receiver.is_empty() => ExternKind::Fn,
            DeclKind::Func(_) => ExternKind::Method,
            DeclKind::Type { is_alias: true, .. } => ExternKind::TypeAlias,
            DeclKind::Type { ty, .. } if matches!(ty.bare().kind, ExprKind::InterfaceType(_)) => {
                ExternKind::Interface
            }
            DeclKind::Type { .. } => ExternKind::Struct,
            DeclKind::Value(value) if value.iota.is_some() => ExternKind::Const,
            DeclKind::Value(_) => ExternKind::Static,
        };
        Self {
            kind,
            is_deprecated: entry.is_deprecated,
            ..Self::absent(&package.path, &package.module_name, &entry.receiver, &entry.name)
        }
    }

    pub fn absent(package: &SmolStr, module: &SmolStr, owner: &str, name: &SmolStr) -> Self {
        let (package, module, name) = (package.clone(), module.clone(), name.clone());
        Self { package, module, owner: owner.into(), name, kind: ExternKind::Unknown, is_deprecated: false }
    }

    /// `None` for a type of the workspace.
    pub fn of_type(named: &Named) -> Option<Self> {
        match &named.origin {
            Origin::Declared(symbol) => (!symbol.is_own()).then(|| Self::of(symbol)),
            Origin::Absent { package, module, name } => {
                Some(Self { kind: ExternKind::Struct, ..Self::absent(package, module, "", name) })
            }
            Origin::Local(..) => None,
        }
    }

    pub fn id(&self) -> Id {
        Id::of(&["go", "extern", &self.package, &self.owner, &self.name])
    }

    pub fn qname(&self) -> String {
        let Self { package, owner, name, .. } = self;
        if owner.is_empty() { format!("{package}.{name}") } else { format!("{package}.{owner}.{name}") }
    }
}

impl Outside {
    /// `kind` is what the use makes of an item whose declaration is not known.
    pub fn note(&mut self, item: &Extern, kind: ExternKind) -> Id {
        let id = item.id();
        let known = self.0.entry(id).or_insert_with(|| item.clone());
        known.kind = known.kind.max(if item.kind == ExternKind::Unknown { kind } else { item.kind });
        known.is_deprecated |= item.is_deprecated;
        if item.module < known.module {
            known.module = item.module.clone();
        }
        id
    }

    pub fn has(&self, id: Id) -> bool {
        self.0.contains_key(&id)
    }

    pub fn append(&mut self, other: &Self) {
        other.0.values().for_each(|item| _ = self.note(item, item.kind));
    }

    /// The names of the `Crate`s of its items.
    pub fn modules(&self) -> impl Iterator<Item = &SmolStr> {
        self.0.values().map(|item| &item.module)
    }

    /// With all the primitives, which any layer may then point to.
    pub fn add_to(&self, facts: &mut Facts) {
        let mut add = |node: Node, module: &str, kind: ItemKind| {
            let node = node.and(key::KIND, kind).and(key::CRATE, module).and(key::IS_EXTERN, true);
            let id = facts.add(node.and(key::LANGUAGE, "go").and(key::VISIBILITY, "pub"));
            facts.link(id, E::IN_CRATE, crate_id(module));
        };
        for (&id, item) in &self.0 {
            let kind = match item.kind {
                ExternKind::Unknown | ExternKind::Static => ItemKind::Static,
                ExternKind::Const => ItemKind::Const,
                ExternKind::Fn => ItemKind::Fn,
                ExternKind::Method => ItemKind::Method,
                ExternKind::Struct => ItemKind::Struct,
                ExternKind::Interface => ItemKind::Interface,
                ExternKind::TypeAlias => ItemKind::TypeAlias,
            };
            let node = Node::new(L::ITEM, id)
                .and(key::QNAME, item.qname())
                .and(key::NAME, item.name.as_str())
                .and(key::MODULE_QPATH, item.package.as_str())
                .and(key::HAS_SELF, kind == ItemKind::Method)
                .and(key::MAX_ARGS, -1i64)
                .and(key::IS_DEPRECATED, item.is_deprecated)
                .and(key::IS_EXPORTED, true);
            add(node, &item.module, kind);
        }
        for &name in PRIMITIVES {
            // Go's `any` is an interface like another, and turns no check off as TypeScript's does.
            let qname = if name == "any" { format!("{BUILTIN}.{name}") } else { name.to_owned() };
            add(
                Node::new(L::ITEM, primitive_id(name)).and(key::QNAME, qname).and(key::NAME, name),
                BUILTIN,
                ItemKind::Primitive,
            );
        }
    }
}

pub(crate) fn crate_id(module: &str) -> Id {
    Id::of(&["go", "extern Crate", module])
}

pub(super) fn primitive_id(name: &str) -> Id {
    Id::of(&["go", "Primitive", name])
}
