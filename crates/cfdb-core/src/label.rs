use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::schema;

/// A node's label. The set is open; the constants beside the schema table name the known ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Label(pub(crate) &'static str);

/// An edge's label, open like [`Label`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct EdgeLabel(pub(crate) &'static str);

macro_rules! open_string {
    ($name:ident) => {
        impl $name {
            pub fn new(text: &str) -> Self {
                Self(intern(text))
            }

            pub fn as_str(self) -> &'static str {
                self.0
            }
        }

        impl Ord for $name {
            #[inline]
            fn cmp(&self, other: &Self) -> Ordering {
                if std::ptr::eq(self.0, other.0) { Ordering::Equal } else { self.0.cmp(other.0) }
            }
        }

        impl PartialOrd for $name {
            #[inline]
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.0)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_str(FromStr(Self::new))
            }
        }
    };
}

open_string!(Label);
open_string!(EdgeLabel);

/// One shared copy of each label and attribute name, so that a million facts do not each own theirs.
pub(crate) fn intern(text: &str) -> &'static str {
    static KNOWN: LazyLock<FxHashSet<&'static str>> = LazyLock::new(|| {
        let table = schema::table();
        let attributes = table.nodes.iter().flat_map(|node| &node.attributes).map(|a| a.name);
        let nodes = table.nodes.iter().map(|node| node.label.0);
        attributes.chain(nodes).chain(table.edges.iter().map(|edge| edge.label.0)).collect()
    });
    static OTHERS: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());

    if let Some(known) = KNOWN.get(text) {
        return known;
    }
    let mut others = OTHERS.lock().unwrap_or_else(PoisonError::into_inner);
    others.get(text).copied().unwrap_or_else(|| {
        let leaked: &'static str = String::from(text).leak();
        others.insert(leaked);
        leaked
    })
}

/// Deserialises a string through a function, without copying it first.
pub(crate) struct FromStr<T>(pub fn(&str) -> T);

impl<T> de::Visitor<'_> for FromStr<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        Ok(self.0(text))
    }
}
