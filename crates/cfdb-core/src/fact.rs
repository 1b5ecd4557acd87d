use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::key::{Key, ValueType};
use crate::{EdgeLabel, Id, Label, Props, key, schema};

#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    pub id: Id,
    pub label: Label,
    pub props: Props,
}

/// An edge has no properties: the engine answers wrongly when a query filters on one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge {
    pub label: EdgeLabel,
    pub src: Id,
    pub dst: Id,
}

/// There is no null: an attribute that does not apply holds its type's empty value.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum PropValue {
    Str(Arc<str>),
    Int(i64),
    Float(f64),
    Bool(bool),
    List(Arc<[String]>),
}

impl Node {
    /// A node with every attribute of its label's own layer, each empty.
    pub fn new(label: Label, id: Id) -> Self {
        let props = schema::table().node(label).map(|node| node.blank.clone()).unwrap_or_default();
        Self { id, label, props }
    }

    /// Attributes that a later layer adds to a node of an earlier one.
    pub fn patch(label: Label, id: Id) -> Self {
        Self { id, label, props: Props::default() }
    }

    /// An attribute, or its type's empty value.
    #[inline]
    pub fn get<T: ValueType>(&self, key: Key<T>) -> T::Value<'_> {
        T::read(self.props.stored_at(key.slot()))
    }

    /// Sets an attribute. Debug builds check it against the schema table.
    #[inline]
    pub fn put<T>(&mut self, key: Key<T>, value: impl Into<PropValue>) {
        let value = value.into();
        debug_assert_eq!(schema::table().check(self.label, key.name(), &value), Ok(()));
        self.props.insert_at(key.slot(), value);
    }

    /// Itself, after [`Node::put`].
    #[must_use]
    #[inline]
    pub fn and<T>(mut self, key: Key<T>, value: impl Into<PropValue>) -> Self {
        self.put(key, value);
        self
    }

    /// As [`Node::and`], for a name that is known only at run time.
    #[must_use]
    pub fn with(mut self, name: &'static str, value: impl Into<PropValue>) -> Self {
        self.set(name, value);
        self
    }

    /// Sets the place: 1-based, in characters, of the name token.
    #[must_use]
    pub fn at(self, file: impl Into<PropValue>, line: u32, col: u32) -> Self {
        self.and(key::FILE, file).and(key::LINE, line).and(key::COL, col)
    }

    /// As [`Node::put`], for a name that is known only at run time.
    pub fn set(&mut self, name: &'static str, value: impl Into<PropValue>) {
        let value = value.into();
        debug_assert_eq!(schema::table().check(self.label, name, &value), Ok(()));
        self.props.insert(name, value);
    }

    /// A string attribute, or `""`.
    #[inline]
    pub fn str(&self, name: &str) -> &str {
        self.props.get(name).and_then(PropValue::as_str).unwrap_or("")
    }

    /// An integer attribute, or 0.
    #[inline]
    pub fn int(&self, name: &str) -> i64 {
        match self.props.get(name) {
            Some(PropValue::Int(number)) => *number,
            _ => 0,
        }
    }

    /// A boolean attribute, or false.
    #[inline]
    pub fn flag(&self, name: &str) -> bool {
        matches!(self.props.get(name), Some(PropValue::Bool(true)))
    }

    /// A list attribute, or the empty list.
    pub fn list(&self, name: &str) -> &[String] {
        match self.props.get(name) {
            Some(PropValue::List(list)) => list,
            _ => &[],
        }
    }
}

impl PropValue {
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Str(text) => Some(text),
            _ => None,
        }
    }
}

macro_rules! from {
    ($($source:ty => |$value:ident| $converted:expr,)*) => {$(
        impl From<$source> for PropValue {
            fn from($value: $source) -> Self {
                $converted
            }
        }
    )*};
}

from! {
    &str => |text| Self::Str(if text.is_empty() { Arc::default() } else { text.into() }),
    String => |text| text.as_str().into(),
    &String => |text| text.as_str().into(),
    Arc<str> => |text| Self::Str(text),
    &Arc<str> => |text| Self::Str(Arc::clone(text)),
    bool => |flag| Self::Bool(flag),
    i64 => |number| Self::Int(number),
    u32 => |number| Self::Int(number.into()),
    usize => |number| Self::Int(i64::try_from(number).unwrap_or(i64::MAX)),
    f64 => |number| Self::Float(number),
    Vec<String> => |list| Self::List(list.into()),
}

impl<'de> Deserialize<'de> for PropValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = PropValue;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string, a number, a boolean or a list of strings")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<PropValue, E> {
                Ok(text.into())
            }

            fn visit_bool<E: de::Error>(self, flag: bool) -> Result<PropValue, E> {
                Ok(flag.into())
            }

            fn visit_i64<E: de::Error>(self, number: i64) -> Result<PropValue, E> {
                Ok(number.into())
            }

            fn visit_u64<E: de::Error>(self, number: u64) -> Result<PropValue, E> {
                i64::try_from(number).map(PropValue::Int).map_err(E::custom)
            }

            fn visit_f64<E: de::Error>(self, number: f64) -> Result<PropValue, E> {
                Ok(number.into())
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<PropValue, A::Error> {
                Vec::<String>::deserialize(de::value::SeqAccessDeserializer::new(list)).map(Into::into)
            }
        }
        deserializer.deserialize_any(Visitor)
    }
}
