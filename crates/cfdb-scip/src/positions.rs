//! An index's lines and columns, as bytes of the text.

use std::ops::Range;

const BOM: char = '\u{feff}';

/// One way to count lines and columns in a text.
pub(crate) struct Positions<'t> {
    text: &'t str,
    /// For each line, the units before it and its first byte.
    lines: Vec<(usize, usize)>,
    /// The same for the end of each character that is not ASCII.
    wide: Vec<(usize, usize)>,
}

/// How many units a character takes.
type Width = fn(char) -> usize;

impl<'t> Positions<'t> {
    /// Each way that an indexer which declares this `position_encoding` may have counted, the likeliest first.
    /// None says whether it counts a byte order mark, or what besides `\n` ends a line.
    pub fn candidates(text: &'t str, encoding: i32) -> impl Iterator<Item = Self> {
        let widths: &[Width] = match encoding {
            1 => &[char::len_utf8],
            2 => &[char::len_utf16],
            3 => &[|_| 1],
            _ => &[char::len_utf16, char::len_utf8, |_| 1],
        };
        let breaks: [&[char]; 3] = [&['\r'], &['\r', '\u{2028}', '\u{2029}'], &[]];
        let starts = [text.len() - text.trim_start_matches(BOM).len(), 0];
        let layouts = breaks.into_iter().flat_map(move |breaks| starts.map(|start| (start, breaks)));
        layouts.flat_map(move |(start, breaks)| {
            widths.iter().map(move |&width| Self::new(text, start, width, breaks))
        })
    }

    /// `None` if it lies outside the text, or inside a character.
    pub fn range(&self, [line, column, end_line, end_column]: [i32; 4]) -> Option<Range<usize>> {
        Some(self.offset(line, column)?..self.offset(end_line, end_column)?).filter(|it| it.start <= it.end)
    }

    fn new(text: &'t str, start: usize, width: Width, breaks: &[char]) -> Self {
        let (mut lines, mut wide, mut units) = (vec![(0, start)], vec![(0, start)], 0);
        for (at, c) in text[start..].char_indices() {
            units += width(c);
            let end = start + at + c.len_utf8();
            wide.extend((!c.is_ascii()).then_some((units, end)));
            let ends_line = c == '\n' || breaks.contains(&c) && !(c == '\r' && text[end..].starts_with('\n'));
            lines.extend(ends_line.then_some((units, end)));
        }
        Self { text, lines, wide }
    }

    fn offset(&self, line: i32, column: i32) -> Option<usize> {
        let (line, column) = (usize::try_from(line).ok()?, usize::try_from(column).ok()?);
        let Some(&(before, _)) = self.lines.get(line) else {
            // The end of a text without a last newline may be given as the start of another line.
            return (line == self.lines.len() && column == 0).then_some(self.text.len());
        };
        let wanted = before + column;
        let (units, bytes) = self.wide[self.wide.partition_point(|it| it.0 <= wanted) - 1];
        let offset = bytes + (wanted - units);
        let end = self.lines.get(line + 1).map_or(self.text.len(), |next| next.1);
        (offset <= end && self.text.is_char_boundary(offset)).then_some(offset)
    }
}
