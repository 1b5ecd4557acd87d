//! The one table of labels, edges and attributes. It drives the DDL, query vetting, `cfdb schema`
//! and the schema page.

use std::sync::LazyLock;

use serde::Serialize;

use crate::{EdgeLabel, Label, Layer, PropValue, Props, key, suggest};

/// Declares label constants beside their part of the table.
macro_rules! labels {
    ($kind:ident: $($name:ident = $text:literal),* $(,)?) => {
        impl $kind { $(pub const $name: Self = Self($text);)* }
    };
    ($kind:ident: $($name:ident),* $(,)?) => {
        impl $kind { $(pub const $name: Self = Self(stringify!($name));)* }
    };
}

mod analysis;
mod builder;
mod calls;
mod change;
mod flow;
mod history;
mod kinds;
mod meaning;
mod metrics;
mod models;
mod operations;
mod policy;
mod sql;
mod structure;
mod uses;

pub use self::kinds::{CallKind, ExportScope, GapKind, ImplicitUse, ItemKind, OperationKind};
pub use self::operations::Construct;

/// The schema's major and minor version. A minor version only adds.
pub const VERSION: (u32, u32) = (1, 1);

/// The attributes that version 1.1 added, which facts of version 1.0 lack and cannot be completed with.
pub const ADDED_IN_1_1: [(Label, &[&str]); 9] = [
    (Label::CRATE, &["all_dependencies"]),
    (Label::ITEM, &["locals"]),
    (Label::FIELD, &["is_optional"]),
    (Label::VARIANT, &["is_extern"]),
    (Label::DB_TABLE, &["is_declared"]),
    (Label::GAP, &["names", "sought", "is_optional", "end_line", "module_qpath", "language"]),
    (Label::CALL_SITE, &["unbound", "sought"]),
    (Label::REFERENCE, &["unbound", "sought"]),
    (Label::IMPORT, &["unbound", "sought"]),
];

pub fn table() -> &'static Schema {
    static TABLE: LazyLock<Schema> = LazyLock::new(|| {
        let mut schema = Schema { nodes: Vec::new(), edges: Vec::new() };
        structure::declare(&mut schema);
        calls::declare(&mut schema);
        uses::declare(&mut schema);
        flow::declare(&mut schema);
        metrics::declare(&mut schema);
        operations::declare(&mut schema);
        policy::declare(&mut schema);
        meaning::declare(&mut schema);
        history::declare(&mut schema);
        analysis::declare(&mut schema);
        sql::declare(&mut schema);
        models::declare(&mut schema);
        change::declare(&mut schema);
        for label in schema.nodes.iter().map(|node| node.label).collect::<Vec<_>>() {
            schema
                .extend(label, Layer::Project)
                .string(key::PROJECT, "The project that it belongs to; `''` if it is external.");
        }
        schema
    });
    &TABLE
}

#[derive(Debug, Serialize)]
pub struct Schema {
    pub nodes: Vec<NodeType>,
    pub edges: Vec<EdgeType>,
}

/// Besides its attributes, every node has the string `id`.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct NodeType {
    pub label: Label,
    pub doc: &'static str,
    pub layer: Layer,
    pub provenance: String,
    pub attributes: Vec<Attribute>,
    #[serde(skip)]
    pub(crate) blank: Props,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct Attribute {
    pub name: &'static str,
    #[serde(rename = "type")]
    pub ty: Type,
    pub doc: &'static str,
    pub layer: Layer,
    pub provenance: String,
    /// The closed vocabulary, if the attribute has one.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub values: &'static [&'static str],
    /// It changes when code merely moves, so `diff` ignores it by default.
    pub is_positional: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Type {
    String,
    Int,
    Float,
    Bool,
    StringList,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct EdgeType {
    pub label: EdgeLabel,
    pub doc: &'static str,
    pub pairs: Vec<Pair>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct Pair {
    pub from: Label,
    pub to: Label,
    pub layer: Layer,
    pub provenance: String,
}

impl Schema {
    pub fn node(&self, label: Label) -> Option<&NodeType> {
        self.nodes.iter().find(|node| node.label == label)
    }

    pub fn edge(&self, label: EdgeLabel) -> Option<&EdgeType> {
        self.edges.iter().find(|edge| edge.label == label)
    }

    pub fn pair(&self, label: EdgeLabel, from: Label, to: Label) -> Option<&Pair> {
        self.edge(label)?.pairs.iter().find(|pair| pair.from == from && pair.to == to)
    }

    /// Says why a node of this label cannot hold this attribute with this value.
    pub fn check(&self, label: Label, name: &str, value: &PropValue) -> Result<(), String> {
        let refuse = |fault: String, hint: String| {
            Err(if hint.is_empty() { fault } else { format!("{fault}; {hint}") })
        };
        let Some(node) = self.node(label) else {
            let labels = self.nodes.iter().map(|node| node.label.as_str());
            return refuse(format!("unknown label `{label}`"), suggest::did_you_mean(label.0, labels));
        };
        let Some(attribute) = node.attribute(name) else {
            let names = node.attributes.iter().map(|attribute| attribute.name);
            return refuse(format!("{label} has no attribute `{name}`"), suggest::did_you_mean(name, names));
        };
        if attribute.ty != Type::of(value) {
            return Err(format!("{label}.{name} must be of type {}", attribute.ty.name()));
        }
        match value.as_str() {
            Some(text) if !attribute.allows(text) => refuse(
                format!("{label}.{name} cannot be `{text}`"),
                format!("it is one of {}", attribute.values.join(", ")),
            ),
            _ => Ok(()),
        }
    }
}

impl NodeType {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }
}

impl Attribute {
    /// The empty string is always allowed: it means that the attribute does not apply.
    pub fn allows(&self, text: &str) -> bool {
        self.values.is_empty() || text.is_empty() || self.values.contains(&text)
    }
}

impl Type {
    pub fn of(value: &PropValue) -> Self {
        match value {
            PropValue::Str(_) => Self::String,
            PropValue::Int(_) => Self::Int,
            PropValue::Float(_) => Self::Float,
            PropValue::Bool(_) => Self::Bool,
            PropValue::List(_) => Self::StringList,
        }
    }

    /// What an attribute holds where it does not apply.
    pub fn empty(self) -> PropValue {
        match self {
            Self::String => "".into(),
            Self::Int => PropValue::Int(0),
            Self::Float => PropValue::Float(0.0),
            Self::Bool => PropValue::Bool(false),
            Self::StringList => Vec::new().into(),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Int => "int",
            Self::Float => "float",
            Self::Bool => "bool",
            Self::StringList => "string list",
        }
    }
}
