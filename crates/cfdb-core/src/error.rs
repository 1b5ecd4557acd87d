use std::fmt::Display;

use serde::{Deserialize, Serialize};

use crate::Place;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something could not run. It serialises as the `error` object of a reply.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    /// The cause and the place.
    pub message: String,
    /// What to do about it; empty when there is nothing to add.
    pub hint: String,
    /// The place that `message` names, for a reader that can show or mark it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Box<Place>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The request makes no sense.
    Usage,
    /// A query or a rule is refused or does not run.
    Query,
    /// A keyspace, file, symbol, revision or project does not exist.
    NotFound,
    /// A file under `.cfdb/`, or another that the user supplied, is wrong.
    Config,
    /// The workspace cannot be read: no manifest, or a broken one.
    Workspace,
    /// Stored facts are damaged, or written in a newer format.
    Snapshot,
    /// A query ran out of time or memory.
    Limit,
    /// A server does not allow the request.
    Forbidden,
    /// A server cannot take the request now; it may later.
    Busy,
    /// A program that cfdb runs is missing or failed.
    Tool,
    Io,
    /// A fault in cfdb or its engine.
    Internal,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: String::new(), place: None }
    }

    /// A failed file operation, as in `Error::io("read", path, error)`.
    pub fn io(verb: &str, path: impl Display, cause: impl Display) -> Self {
        Self::new(ErrorKind::Io, format!("cannot {verb} {path}: {cause}"))
    }

    /// Starts the message with the place.
    #[must_use]
    pub fn at(mut self, place: Place) -> Self {
        self.message = format!("{place}: {}", self.message);
        self.place = Some(Box::new(place));
        self
    }

    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = hint.into();
        self
    }
}

/// Something that the reader of an answer should know. `code` is stable and in snake case.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct Warning {
    pub code: String,
    pub message: String,
}

impl Warning {
    pub fn new(code: impl Into<String>, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into() }
    }
}
