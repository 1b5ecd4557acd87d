//! Reading the text files that people save.

use camino::Utf8Path;
use cfdb_core::{Error, ErrorKind, Place, Result};
use serde::de::DeserializeOwned;

pub(crate) fn read(path: &Utf8Path) -> Result<String> {
    let bytes = std::fs::read(path).map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => Error::new(ErrorKind::NotFound, format!("{path} does not exist")),
        _ => Error::io("read", path, error),
    })?;
    decode(path.as_str(), &bytes)
}

/// UTF-8, or UTF-16 with a byte order mark as Windows tools write it; lines end in `\n` afterwards.
pub(crate) fn decode(name: &str, bytes: &[u8]) -> Result<String> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => String::from_utf8(bytes.to_vec()).map_err(|error| {
            let at = error.utf8_error().valid_up_to();
            let place = Place::of_span(name, &String::from_utf8_lossy(bytes), at..at);
            Error::new(ErrorKind::Config, "this is not UTF-8").at(place).with_hint("save the file as UTF-8")
        })?,
    };
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

pub(crate) fn toml<T: DeserializeOwned>(name: &str, text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let place = Place::of_span(name, text, error.span().unwrap_or_default());
        Error::new(ErrorKind::Config, error.message().trim()).at(place)
    })
}

/// The first few, joined by commas, and an ellipsis for any others.
pub(crate) fn some_of(all: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut shown: Vec<String> = all.into_iter().take(most + 1).collect();
    shown.get_mut(most).into_iter().for_each(|last| *last = "…".to_owned());
    shown.join(", ")
}

/// "1 rule", "2 rules".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
