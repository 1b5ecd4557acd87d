//! The definitions that facts point to.

use cfdb_core::{EdgeLabel, Node};
use ra_ap_hir::{self as hir, Adt, AsAssocItem, ModuleDef};
use ra_ap_ide_db::RootDatabase;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Def {
    /// Anything that a path can name, methods included.
    Named(ModuleDef),
    Impl(hir::Impl),
    Field(hir::Field),
}

/// A node that has no id yet, with its edges.
pub struct Entry {
    pub node: Node,
    /// What it describes, if others can point to it.
    pub def: Option<Def>,
    /// The edges that lead to it. Unless it is an item or a module, it belongs to the first.
    pub owners: Vec<(Def, EdgeLabel)>,
    pub links: Vec<(EdgeLabel, Def)>,
    /// What belongs to it and has no definition: parameters and arguments.
    pub parts: Vec<(EdgeLabel, Entry)>,
    pub expanded_from: Option<hir::Macro>,
    /// A macro's inner working, of interest only if written code calls it.
    pub is_hidden: bool,
    /// Its name stands in the workspace's source.
    pub is_written: bool,
}

impl Entry {
    pub fn new(node: Node) -> Self {
        let (owners, links, parts) = Default::default();
        Self {
            node,
            def: None,
            owners,
            links,
            parts,
            expanded_from: None,
            is_hidden: false,
            is_written: false,
        }
    }
}

impl Def {
    pub fn named(def: impl Into<ModuleDef>) -> Self {
        Self::Named(def.into())
    }

    /// `None` for a primitive type.
    pub fn module(self, db: &RootDatabase) -> Option<hir::Module> {
        match self {
            Self::Named(ModuleDef::Module(module)) => Some(module),
            Self::Named(def) => def.module(db),
            Self::Impl(block) => Some(block.module(db)),
            Self::Field(field) => Some(field.parent_def(db).module(db)),
        }
    }

    /// Its `Item.kind`, if it is an item.
    pub fn kind(self, db: &RootDatabase) -> Option<&'static str> {
        Some(match self {
            Self::Named(ModuleDef::Function(function)) if function.as_assoc_item(db).is_some() => "Method",
            Self::Named(ModuleDef::Function(_)) => "Fn",
            Self::Named(ModuleDef::Adt(Adt::Struct(_))) => "Struct",
            Self::Named(ModuleDef::Adt(Adt::Enum(_))) => "Enum",
            Self::Named(ModuleDef::Adt(Adt::Union(_))) => "Union",
            Self::Named(ModuleDef::Const(_)) => "Const",
            Self::Named(ModuleDef::Static(_)) => "Static",
            Self::Named(ModuleDef::Trait(_)) => "Trait",
            Self::Named(ModuleDef::TypeAlias(_)) => "TypeAlias",
            Self::Named(ModuleDef::BuiltinType(_)) => "Primitive",
            Self::Named(ModuleDef::Macro(_)) => "Macro",
            Self::Impl(_) => "Impl",
            Self::Named(ModuleDef::Module(_) | ModuleDef::EnumVariant(_)) | Self::Field(_) => return None,
        })
    }
}

/// A module's path from its target's name, without the blocks on the way.
pub fn module_path(db: &RootDatabase, module: hir::Module) -> String {
    let mut path = module.krate(db).display_name(db).map(|name| name.to_string()).unwrap_or_default();
    for name in module.path_to_root(db).into_iter().rev().filter_map(|module| module.name(db)) {
        path += "::";
        path += name.as_str();
    }
    path
}

/// The trait's declaration of an item that an impl of that trait defines.
pub fn declaration(db: &RootDatabase, def: ModuleDef) -> Option<ModuleDef> {
    let item = def.as_assoc_item(db)?;
    let is_same = |other: &hir::AssocItem| {
        other.name(db) == item.name(db) && std::mem::discriminant(other) == std::mem::discriminant(&item)
    };
    item.implemented_trait(db)?.items(db).into_iter().find(is_same).map(assoc_def)
}

pub fn assoc_def(item: hir::AssocItem) -> ModuleDef {
    match item {
        hir::AssocItem::Function(function) => function.into(),
        hir::AssocItem::Const(constant) => constant.into(),
        hir::AssocItem::TypeAlias(alias) => alias.into(),
    }
}
