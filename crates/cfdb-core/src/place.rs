use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A spot in a file. A line or column of 0 is not known.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub col: usize,
    /// How many characters to mark.
    pub len: usize,
    /// The whole line, where it is at hand.
    pub text: String,
}

impl Place {
    pub fn new(file: impl Into<String>, line: usize, col: usize) -> Self {
        Self { file: file.into(), line, col, ..Self::default() }
    }

    /// The place of a range of bytes in `source`, cut at the end of its first line.
    pub fn of_span(file: impl Into<String>, source: &str, span: Range<usize>) -> Self {
        let start = source.floor_char_boundary(span.start);
        let line_start = source[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let text = source[line_start..].lines().next().unwrap_or_default();
        let end = source.floor_char_boundary(span.end.min(line_start + text.len()).max(start));
        Self {
            file: file.into(),
            line: source[..start].matches('\n').count() + 1,
            col: source[line_start..start].trim_start_matches('\u{feff}').chars().count() + 1,
            len: source[start..end].chars().count(),
            text: text.trim_start_matches('\u{feff}').to_owned(),
        }
    }

    /// Takes the line's text from the file's `source`, and marks the word at the column.
    pub fn quote(&mut self, source: &str) {
        let mut lines = source.trim_start_matches('\u{feff}').lines();
        let Some(text) = self.line.checked_sub(1).and_then(|skipped| lines.nth(skipped)) else { return };
        self.len = match self.col.checked_sub(1) {
            Some(before) => {
                text.chars().skip(before).take_while(|c| c.is_alphanumeric() || *c == '_').count().max(1)
            }
            None => 0,
        };
        self.text = text.to_owned();
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.line, self.col) {
            (0, _) => write!(f, "{}", self.file),
            (line, 0) => write!(f, "{}:{line}", self.file),
            (line, col) => write!(f, "{}:{line}:{col}", self.file),
        }
    }
}
