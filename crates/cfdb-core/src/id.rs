use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The first 128 bits of a blake3 hash of what a thing is, never of where it is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(u128);

impl Id {
    /// Hashes a sequence of parts. Their boundaries count: `["ab", "c"]` is not `["a", "bc"]`.
    pub fn of(parts: &[&str]) -> Self {
        Self::hash(&mut blake3::Hasher::new(), parts)
    }

    /// The id of something that belongs to `self`, such as a field or a call site.
    #[must_use]
    pub fn child(self, parts: &[&str]) -> Self {
        Self::hash(blake3::Hasher::new().update(&self.0.to_be_bytes()), parts)
    }

    /// Reads an id as [`fmt::Display`] writes it. Any other text is hashed, so that an outside
    /// extractor may use ids of its own.
    pub fn parse(text: &str) -> Self {
        let is_hex = text.len() == 32 && text.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'));
        match u128::from_str_radix(text, 16) {
            Ok(bits) if is_hex => Self(bits),
            _ => Self::of(&["outside", text]),
        }
    }

    /// The 32 lower-case hex digits, without an allocation.
    pub fn hex(self) -> [u8; 32] {
        let mut digits = [0; 32];
        for (pair, byte) in digits.as_chunks_mut().0.iter_mut().zip(self.0.to_be_bytes()) {
            *pair = [byte >> 4, byte & 0xf].map(|digit| b"0123456789abcdef"[usize::from(digit)]);
        }
        digits
    }

    /// Its bits, which are as good as random.
    pub fn bits(self) -> u128 {
        self.0
    }

    pub(crate) fn to_bytes(self) -> [u8; 16] {
        self.0.to_le_bytes()
    }

    pub(crate) fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(u128::from_le_bytes(bytes))
    }

    fn hash(hasher: &mut blake3::Hasher, parts: &[&str]) -> Self {
        for part in parts {
            hasher.update(part.as_bytes());
            // 0xff occurs in no UTF-8 text.
            hasher.update(&[0xff]);
        }
        let hash = hasher.finalize();
        Self(u128::from_be_bytes(std::array::from_fn(|i| hash.as_bytes()[i])))
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            self.0.to_be_bytes().serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_str(crate::label::FromStr(Self::parse))
        } else {
            Deserialize::deserialize(deserializer).map(u128::from_be_bytes).map(Self)
        }
    }
}
