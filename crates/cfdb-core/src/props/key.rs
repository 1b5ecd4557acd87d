//! A typed name of an attribute.

use std::marker::PhantomData;

use crate::PropValue;
use crate::key::ALL;
use crate::schema::Type;

/// Names an attribute whose values are of type `T`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Key<T>(usize, PhantomData<T>);

impl<T> Key<T> {
    pub const fn name(&self) -> &'static str {
        ALL[self.0].0
    }

    /// Its place among all the names.
    pub(crate) const fn slot(&self) -> usize {
        self.0
    }

    pub(crate) const fn named(name: &str) -> Self {
        let mut slot = 0;
        while !ALL[slot].0.eq_ignore_ascii_case(name) {
            slot += 1;
        }
        Self(slot, PhantomData)
    }
}

/// The type of an attribute, and how its values are read.
pub trait ValueType {
    const TYPE: Type;
    type Value<'a>;

    /// The empty value stands in for one that is absent or of another type.
    fn read(value: Option<&PropValue>) -> Self::Value<'_>;
}

macro_rules! value_types {
    ($($name:ident: $ty:ident, $variant:ident($value:ident) => $read:expr, $as:ty;)*) => {$(
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum $name {}

        impl ValueType for $name {
            const TYPE: Type = Type::$ty;
            type Value<'a> = $as;

            #[inline]
            fn read(value: Option<&PropValue>) -> Self::Value<'_> {
                match value {
                    Some(PropValue::$variant($value)) => $read,
                    _ => Default::default(),
                }
            }
        }
    )*};
}

value_types! {
    Text: String, Str(text) => text, &'a str;
    Int: Int, Int(number) => *number, i64;
    Float: Float, Float(number) => *number, f64;
    Flag: Bool, Bool(flag) => *flag, bool;
    List: StringList, List(list) => list, &'a [String];
}
