use std::io;

use cfdb_core::{Error, ErrorKind, Place, Result, Sources};
use serde::Deserialize;
use toml::Spanned;

/// A TOML file whose errors name their line.
pub(crate) struct TomlFile {
    path: String,
    text: String,
}

impl TomlFile {
    /// `None` if there is no such file.
    pub fn read(sources: &Sources, path: String) -> Result<Option<Self>> {
        let bytes = match sources.read(&path) {
            Ok(bytes) => bytes,
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            Err(error) => return Err(Error::io("read", path, error)),
        };
        match std::str::from_utf8(&bytes) {
            Ok(text) => Ok(Some(Self { path, text: text.trim_start_matches('\u{feff}').to_owned() })),
            Err(error) => {
                let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
                Err(Error::new(ErrorKind::Config, "not valid UTF-8").at(Place::new(path, line, 0)))
            }
        }
    }

    /// Its path and content, for a pass's key.
    pub fn into_input(self) -> String {
        format!("{}\n{}", self.path, self.text)
    }

    pub fn parse<T: for<'de> Deserialize<'de>>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            let place = Place::of_span(&self.path, &self.text, error.span().unwrap_or_default());
            Error::new(ErrorKind::Config, error.message()).at(place)
        })
    }

    pub fn place<T>(&self, value: &Spanned<T>) -> Place {
        Place::of_span(&self.path, &self.text, value.span())
    }

    pub fn error<T>(&self, value: &Spanned<T>, message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Config, message).at(self.place(value))
    }
}
