//! Lines and columns from byte offsets.

use crate::writer::Position;

/// Where each line of a text starts. A byte order mark is no part of the first.
///
/// ```
/// let lines = cfdb_extract::Lines::new("\u{feff}é = 1\r\nb\n");
/// assert_eq!((lines.place(6), lines.place(11), lines.count()), ((1, 3), (2, 1), 2));
/// ```
pub struct Lines<'s> {
    text: &'s str,
    starts: Vec<usize>,
    is_ascii: bool,
}

impl<'s> Lines<'s> {
    pub fn new(text: &'s str) -> Self {
        let first = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        let starts = std::iter::once(first).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { text, starts, is_ascii: text[first..].is_ascii() }
    }

    /// How many lines there are. The end of the last starts no other.
    pub fn count(&self) -> u32 {
        (self.starts.len() - usize::from(self.starts.last() == Some(&self.text.len()))) as u32
    }

    pub fn line(&self, offset: usize) -> u32 {
        self.starts.partition_point(|&start| start <= offset).max(1) as u32
    }

    /// The line and the column: 1-based, in characters.
    pub fn place(&self, offset: usize) -> (u32, u32) {
        let line = self.line(offset);
        let before = self.text.get(self.starts[line as usize - 1]..offset).unwrap_or_default();
        (line, 1 + if self.is_ascii { before.len() } else { before.chars().count() } as u32)
    }

    pub fn position(&self, offset: usize, is_test: bool) -> Position {
        let (line, col) = self.place(offset);
        Position { line, col, is_test }
    }
}
