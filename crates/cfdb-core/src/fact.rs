use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::label::{FromStr, intern, is_same};
use crate::{EdgeLabel, Id, Label, schema};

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

/// A node's attributes, sorted by name.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Props(Vec<(&'static str, PropValue)>);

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

    /// Sets an attribute. Debug builds check it against the schema table.
    #[must_use]
    pub fn with(mut self, name: &'static str, value: impl Into<PropValue>) -> Self {
        self.set(name, value);
        self
    }

    /// Sets the place: 1-based, in characters, of the name token.
    #[must_use]
    pub fn at(self, file: impl Into<PropValue>, line: u32, col: u32) -> Self {
        self.with("file", file).with("line", line).with("col", col)
    }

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

impl Props {
    #[inline]
    pub fn get(&self, name: &str) -> Option<&PropValue> {
        // Names are few and mostly differ in length, so a scan beats a search.
        self.0.iter().find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    #[inline]
    pub fn insert(&mut self, name: &'static str, value: PropValue) {
        if let Some(entry) = self.0.iter_mut().find(|(key, _)| *key == name) {
            entry.1 = value;
        } else {
            let at = self.0.partition_point(|(key, _)| *key < name);
            self.0.insert(at, (name, value));
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &PropValue)> {
        self.0.iter().map(|(name, value)| (*name, value))
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&'static str, &PropValue) -> bool) {
        self.0.retain(|(name, value)| keep(name, value));
    }

    /// A copy of some of the attributes.
    #[must_use]
    pub fn only(&self, keep: impl Fn(&str) -> bool) -> Self {
        Self(self.0.iter().filter(|(name, _)| keep(name)).cloned().collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn has_names_of(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.0.iter().zip(&other.0).all(|(a, b)| is_same(a.0, b.0))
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

impl Serialize for Props {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Props {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Name(&'static str);
        impl<'de> Deserialize<'de> for Name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_str(FromStr(intern)).map(Self)
            }
        }

        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Props;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object of attributes")
            }

            fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Props, A::Error> {
                let mut props = Props(Vec::with_capacity(16));
                while let Some((Name(name), value)) = map.next_entry()? {
                    if props.0.last().is_none_or(|(last, _)| *last < name) {
                        props.0.push((name, value));
                    } else {
                        props.insert(name, value);
                    }
                }
                Ok(props)
            }
        }
        deserializer.deserialize_map(Visitor)
    }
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
