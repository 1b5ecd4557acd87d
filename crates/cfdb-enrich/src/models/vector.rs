//! What an embedding model makes of a text.

use std::fmt::Write;

/// Only its direction counts. Its parts are whole numbers, so that every machine compares two alike.
#[derive(Debug, Clone)]
pub struct Vector {
    parts: Vec<i8>,
    length: f32,
}

impl Vector {
    pub fn new(parts: Vec<i8>) -> Self {
        Self { length: (dot(&parts, &parts) as f32).sqrt(), parts }
    }

    /// Reads what [`Vector::to_hex`] wrote. `None` for any other text, and for `""`.
    pub fn from_hex(text: &str) -> Option<Self> {
        let digit = |byte: u8| char::from(byte).to_digit(16);
        let (pairs @ [_, ..], []) = text.as_bytes().as_chunks::<2>() else { return None };
        let parts = pairs.iter().map(|&[high, low]| Some((digit(high)? * 16 + digit(low)?) as i8));
        parts.collect::<Option<_>>().map(Self::new)
    }

    pub fn to_hex(&self) -> String {
        self.parts.iter().fold(String::new(), |mut text, part| {
            let _ = write!(text, "{part:02x}");
            text
        })
    }

    /// The direction that is as near to one as to the other.
    pub(super) fn midway_to(&self, other: &Self) -> Self {
        let parts = self.parts.iter().zip(&other.parts);
        let sums =
            Vec::from_iter(parts.map(|(&a, &b)| f32::from(a) * other.length + f32::from(b) * self.length));
        let largest = sums.iter().fold(1.0_f32, |largest, sum| largest.max(sum.abs()));
        Self::new(sums.iter().map(|sum| (sum / largest * 127.0).round() as i8).collect())
    }

    /// From -1 to 1; 0 if either has no direction, or if they are of different models' sizes.
    pub fn cosine(&self, other: &Self) -> f32 {
        let lengths = self.length * other.length;
        let is_comparable = lengths > 0.0 && self.parts.len() == other.parts.len();
        if is_comparable { dot(&self.parts, &other.parts) as f32 / lengths } else { 0.0 }
    }
}

fn dot(a: &[i8], b: &[i8]) -> i32 {
    a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
}

#[cfg(test)]
mod tests {
    use super::Vector;

    #[test]
    fn a_vector_is_read_as_it_was_written() {
        let written = Vector::new(vec![-127, -1, 0, 15, 127]).to_hex();
        assert_eq!(written, "81ff000f7f");
        assert_eq!(Vector::from_hex(&written).unwrap().parts, [-127, -1, 0, 15, 127]);
        assert!(["", "8", "8g", "é"].iter().all(|text| Vector::from_hex(text).is_none()));
    }
}
