//! The lines and the words of code that was not understood.

use super::{Kind, Place, Token};

#[derive(Debug, Clone, Default)]
pub(crate) struct Region {
    /// Its first and last line; 0 where that is not known.
    pub line: u32,
    pub end_line: u32,
    pub names: Vec<String>,
}

impl Region {
    /// Macros mix tokens from many places, so only those that were written beside `place` give lines.
    pub fn of_tokens(tokens: &[Token], place: Place) -> Self {
        let places = tokens.iter().map(|token| token.place);
        let lines =
            places.filter(|it| (it.file, it.expansion) == (place.file, place.expansion)).map(|it| it.line);
        let code = tokens.iter().filter(|token| !matches!(token.kind, Kind::Doc | Kind::DollarCrate));
        Self {
            line: lines.clone().min().unwrap_or(0),
            end_line: lines.max().unwrap_or(0),
            names: cfdb_extract::names_in(&Vec::from_iter(code.map(|token| &*token.text)).join(" ")),
        }
    }

    pub fn of_file(bytes: &[u8]) -> Self {
        // Without its zeros, UTF-16 spells the same ASCII names.
        let text = String::from_utf8_lossy(bytes).replace('\0', "");
        Self { line: 1, end_line: text.lines().count().max(1) as u32, names: cfdb_extract::names_in(&text) }
    }

    /// Takes in the code that follows it.
    pub fn extend(&mut self, next: Self) {
        self.end_line = self.end_line.max(next.end_line);
        self.names.extend(next.names);
    }
}
