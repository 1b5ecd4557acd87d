//! A node's attributes. Most are empty, so only the others take room.

pub(crate) mod key;
mod slots;

use std::fmt;
use std::sync::LazyLock;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub(crate) use self::slots::{Slots, slot_of};
use crate::PropValue;
use crate::key::ALL;
use crate::label::{FromStr, intern};
use crate::schema::Type;

/// A node's attributes, sorted by name.
#[derive(Clone, Default, PartialEq)]
pub struct Props {
    present: Slots,
    /// Those of `present` that are not empty, and so are in `values`.
    stored: Slots,
    values: Vec<PropValue>,
    /// The attributes that the schema does not have, sorted.
    others: Box<[(&'static str, PropValue)]>,
}

impl Props {
    #[inline]
    pub fn get(&self, name: &str) -> Option<&PropValue> {
        match slot_of(name) {
            Some(slot) => self.present.has(slot).then(|| self.value_at(slot)),
            None => self.others.iter().find(|(key, _)| *key == name).map(|(_, value)| value),
        }
    }

    #[inline]
    pub fn insert(&mut self, name: &'static str, value: PropValue) {
        if let Some(slot) = slot_of(name) {
            return self.insert_at(slot, value);
        }
        let mut others = std::mem::take(&mut self.others).into_vec();
        match others.binary_search_by_key(&name, |(key, _)| key) {
            Ok(at) => others[at].1 = value,
            Err(at) => others.insert(at, (name, value)),
        }
        self.others = others.into();
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &PropValue)> {
        let mut known = self.present.each().map(|slot| (ALL[slot].0, self.value_at(slot))).peekable();
        let mut others = self.others.iter().map(|(name, value)| (*name, value)).peekable();
        std::iter::from_fn(move || {
            let first = others.next_if(|other| known.peek().is_none_or(|next| other.0 < next.0));
            first.or_else(|| known.next())
        })
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&'static str, &PropValue) -> bool) {
        let mut kept = Self::default();
        self.iter().filter(|(name, it)| keep(name, it)).for_each(|(name, it)| kept.insert(name, it.clone()));
        *self = kept;
    }

    /// A copy of some of the attributes.
    #[must_use]
    pub fn only(&self, keep: impl Fn(&str) -> bool) -> Self {
        let others = self.others.iter().filter(|(name, _)| keep(name)).cloned().collect();
        let mut kept = Self { others, ..Self::default() };
        for slot in self.present.each().filter(|&slot| keep(ALL[slot].0)) {
            kept.copy_at(slot, self);
        }
        kept
    }

    /// Takes each attribute that `later` has.
    pub fn overlay(&mut self, later: &Self) {
        later.present.each().for_each(|slot| self.copy_at(slot, later));
        later.others.iter().for_each(|(name, value)| self.insert(name, value.clone()));
    }

    pub fn is_empty(&self) -> bool {
        self.present == Slots::default() && self.others.is_empty()
    }

    /// These attributes, of which those that are not empty are given in order.
    pub(crate) fn from_slots(
        present: Slots,
        values: impl ExactSizeIterator<Item = (usize, PropValue)>,
    ) -> Self {
        let mut props = Self { present, values: Vec::with_capacity(values.len()), ..Self::default() };
        for (slot, value) in values {
            props.stored.set(slot, true);
            props.values.push(value);
        }
        props
    }

    pub(crate) fn has_names_of(&self, other: &Self) -> bool {
        self.present == other.present && self.others.is_empty()
    }

    /// Its names, or the first that the schema does not have.
    pub(crate) fn slots(&self) -> Result<Slots, &'static str> {
        self.others.first().map_or(Ok(self.present), |(name, _)| Err(name))
    }

    /// `None` for an attribute that is absent or empty.
    #[inline]
    pub(crate) fn stored_at(&self, slot: usize) -> Option<&PropValue> {
        self.stored.has(slot).then(|| &self.values[self.stored.rank(slot)])
    }

    #[inline]
    pub(crate) fn value_at(&self, slot: usize) -> &PropValue {
        static EMPTY: LazyLock<Vec<PropValue>> =
            LazyLock::new(|| ALL.iter().map(|key| key.1.empty()).collect());
        self.stored_at(slot).unwrap_or_else(|| &EMPTY[slot])
    }

    #[inline]
    pub(crate) fn insert_at(&mut self, slot: usize, value: PropValue) {
        let is_empty = match &value {
            PropValue::Str(text) => text.is_empty(),
            PropValue::Int(number) => *number == 0,
            PropValue::Float(number) => number.to_bits() == 0,
            PropValue::Bool(flag) => !flag,
            PropValue::List(list) => list.is_empty(),
        };
        let is_implied = is_empty && Type::of(&value) == ALL[slot].1;
        self.store_at(slot, (!is_implied).then_some(value));
    }

    fn copy_at(&mut self, slot: usize, other: &Self) {
        self.store_at(slot, other.stored_at(slot).cloned());
    }

    fn store_at(&mut self, slot: usize, value: Option<PropValue>) {
        let (at, was_stored) = (self.stored.rank(slot), self.stored.has(slot));
        self.present.set(slot, true);
        self.stored.set(slot, value.is_some());
        match value {
            Some(value) if was_stored => self.values[at] = value,
            Some(value) => self.values.insert(at, value),
            None if was_stored => drop(self.values.remove(at)),
            None => {}
        }
    }
}

impl fmt::Debug for Props {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Props").field(&Vec::from_iter(self.iter())).finish()
    }
}

impl Serialize for Props {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;

        let mut map = serializer.serialize_map(Some(self.present.each().count() + self.others.len()))?;
        self.iter().try_for_each(|(name, value)| map.serialize_entry(name, value))?;
        map.end()
    }
}

impl<'de> Deserialize<'de> for Props {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        /// A slot, or a name that has none.
        struct Name(Result<usize, &'static str>);
        impl<'de> Deserialize<'de> for Name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_str(FromStr(|name| Self(slot_of(name).ok_or_else(|| intern(name)))))
            }
        }

        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Props;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object of attributes")
            }

            fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Props, A::Error> {
                let mut props = Props::default();
                while let Some((Name(name), value)) = map.next_entry()? {
                    match name {
                        Ok(slot) => props.insert_at(slot, value),
                        Err(name) => props.insert(name, value),
                    }
                }
                Ok(props)
            }
        }
        deserializer.deserialize_map(Visitor)
    }
}
