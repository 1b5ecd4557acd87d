//! As much of an expression's type as can be told without running it.

use std::collections::BTreeSet;

use cfdb_core::Label;
use cfdb_core::schema::Type;
use serde_json::Value as Json;

pub type Labels = BTreeSet<Label>;

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Ty {
    /// In a query that runs, only a NULL has this type, or an attribute whose type differs by label.
    #[default]
    Unknown,
    Bool,
    Int,
    Float,
    Str,
    Date,
    Timestamp,
    Interval,
    List(Box<Ty>),
    Map(Vec<(String, Ty)>),
    /// What `map(keys, values)` makes.
    Dictionary(Box<Ty>, Box<Ty>),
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

    pub fn is_time(&self) -> bool {
        matches!(self, Self::Date | Self::Timestamp | Self::Interval)
    }

    /// How many lists lie around its innermost elements.
    pub fn depth(&self) -> usize {
        if let Self::List(element) = self { 1 + element.depth() } else { 0 }
    }

    /// Whether it, or a type within it, passes a test.
    pub fn holds(&self, test: fn(&Self) -> bool) -> bool {
        test(self) || self.parts().any(|part| part.holds(test))
    }

    /// The type of a value that is of either type.
    pub fn join(self, other: &Self) -> Self {
        match (self, other) {
            (Self::Unknown, other) => other.clone(),
            (Self::Int, Self::Float) => Self::Float,
            (Self::List(a), Self::List(b)) => a.join(b).list(),
            (Self::Node(a), Self::Node(b)) => Self::Node(&a | b),
            (Self::Path(a), Self::Path(b)) => Self::Path(&a | b),
            (Self::Str, time) if time.is_time() => time.clone(),
            (Self::Date, Self::Timestamp) => Self::Timestamp,
            (Self::Dictionary(key, value), Self::Dictionary(other_key, other_value)) => {
                Self::Dictionary(Box::new(key.join(other_key)), Box::new(value.join(other_value)))
            }
            (Self::Map(a), Self::Map(b)) => {
                let joined = |(key, ty): (String, Self)| {
                    let ty = ty.join(field(b, &key).unwrap_or(&Self::Unknown));
                    (key, ty)
                };
                Self::Map(a.into_iter().map(joined).collect())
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
            (Self::Str, time) | (time, Self::Str) if time.is_time() => true,
            (Self::Date | Self::Timestamp, Self::Date | Self::Timestamp) => true,
            (Self::Dictionary(..), Self::Dictionary(..)) => {
                self.parts().zip(other.parts()).all(|(a, b)| a.fits(b))
            }
            (Self::Map(a), Self::Map(b)) => {
                a.len() == b.len() && a.iter().all(|(key, a)| field(b, key).is_some_and(|b| a.fits(b)))
            }
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// The labels of all the nodes in a value.
    pub fn labels(&self) -> Labels {
        match self {
            Self::Node(labels) | Self::Path(labels) => labels.clone(),
            _ => self.parts().flat_map(Self::labels).collect(),
        }
    }

    /// How many types it is made of.
    pub fn size(&self) -> usize {
        1 + self.parts().map(Self::size).sum::<usize>()
    }

    pub fn describe(&self) -> &'static str {
        match self {
            Self::Unknown => "a value",
            Self::Bool => "a boolean",
            Self::Int => "a whole number",
            Self::Float => "a number",
            Self::Str => "a string",
            Self::Date => "a date",
            Self::Timestamp => "a timestamp",
            Self::Interval => "an interval",
            Self::List(_) => "a list",
            Self::Dictionary(..) => "a result of `map`",
            Self::Map(_) => "a map",
            Self::Node(_) => "a node",
            Self::Edge => "an edge",
            Self::Path(_) => "a path",
        }
    }

    fn parts(&self) -> impl Iterator<Item = &Self> {
        let parts: Vec<&Self> = match self {
            Self::List(element) => vec![element],
            Self::Dictionary(key, value) => vec![key, value],
            Self::Map(fields) => fields.iter().map(|(_, ty)| ty).collect(),
            _ => Vec::new(),
        };
        parts.into_iter()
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

fn field<'a>(fields: &'a [(String, Ty)], key: &str) -> Option<&'a Ty> {
    fields.iter().find(|(own, _)| own.eq_ignore_ascii_case(key)).map(|(_, ty)| ty)
}
