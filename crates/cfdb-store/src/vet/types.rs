//! As much of an expression's type as can be told without running it.

use std::collections::BTreeSet;

use cfdb_core::Label;
use cfdb_core::schema::Type;
use serde_json::Value as Json;

pub type Labels = BTreeSet<Label>;

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Ty {
    #[default]
    Unknown,
    Bool,
    Int,
    Float,
    Str,
    List(Box<Ty>),
    Map(Vec<(String, Ty)>),
    /// It has one of these labels.
    Node(Labels),
    Edge,
    /// Its nodes have these labels.
    Path(Labels),
}

impl Ty {
    pub fn of(scalar: &Json) -> Self {
        match scalar {
            Json::Bool(_) => Self::Bool,
            Json::Number(number) if number.is_i64() => Self::Int,
            Json::Number(_) => Self::Float,
            Json::String(_) => Self::Str,
            _ => Self::Unknown,
        }
    }

    pub fn list(self) -> Self {
        Self::List(Box::new(self))
    }

    pub fn element(&self) -> Self {
        match self {
            Self::List(element) => (**element).clone(),
            Self::Str => Self::Str,
            _ => Self::Unknown,
        }
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Bool | Self::Int | Self::Float | Self::Str)
    }

    /// The type of a value that is of either type.
    pub fn join(self, other: &Self) -> Self {
        match (self, other) {
            (Self::Unknown, other) => other.clone(),
            (Self::Int, Self::Float) => Self::Float,
            (Self::List(a), Self::List(b)) => a.join(b).list(),
            (Self::Node(a), Self::Node(b)) => Self::Node(&a | b),
            (Self::Path(a), Self::Path(b)) => Self::Path(&a | b),
            (Self::Map(a), Self::Map(b)) if a.len() == b.len() => {
                Self::Map(a.into_iter().zip(b).map(|((key, a), (_, b))| (key, a.join(b))).collect())
            }
            (first, _) => first,
        }
    }

    /// Whether values of the two types could be equal.
    pub fn fits(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => true,
            (Self::Int | Self::Float, Self::Int | Self::Float) => true,
            (Self::List(a), Self::List(b)) => a.fits(b),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// The labels of all the nodes in a value.
    pub fn labels(&self) -> Labels {
        match self {
            Self::Node(labels) | Self::Path(labels) => labels.clone(),
            Self::List(element) => element.labels(),
            Self::Map(fields) => fields.iter().flat_map(|(_, ty)| ty.labels()).collect(),
            _ => Labels::new(),
        }
    }

    /// How many types it is made of.
    pub fn size(&self) -> usize {
        match self {
            Self::List(element) => 1 + element.size(),
            Self::Map(fields) => 1 + fields.iter().map(|(_, ty)| ty.size()).sum::<usize>(),
            _ => 1,
        }
    }

    pub fn describe(&self) -> &'static str {
        match self {
            Self::Unknown => "a value",
            Self::Bool => "a boolean",
            Self::Int => "a whole number",
            Self::Float => "a number",
            Self::Str => "a string",
            Self::List(_) => "a list",
            Self::Map(_) => "a map",
            Self::Node(_) => "a node",
            Self::Edge => "an edge",
            Self::Path(_) => "a path",
        }
    }
}

impl From<Type> for Ty {
    fn from(ty: Type) -> Self {
        match ty {
            Type::String => Self::Str,
            Type::Int => Self::Int,
            Type::Float => Self::Float,
            Type::Bool => Self::Bool,
            Type::StringList => Self::Str.list(),
        }
    }
}
