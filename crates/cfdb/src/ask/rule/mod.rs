//! A `.cypher` file: a rule, or a catalog query.

mod find;
mod header;

use cfdb_core::{Label, Place};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use self::find::{BUNDLED_RULES, RuleFile, catalog, catalog_query, rule_files};
use crate::report::Severity;

#[derive(Debug, Clone, Default)]
pub(crate) struct Rule {
    /// The file's stem.
    pub id: String,
    /// The file, as messages name it.
    pub file: String,
    /// The whole file: to Cypher, the header is a comment.
    pub text: String,
    /// The header's prose.
    pub doc: String,
    pub message: Option<Field>,
    pub help: String,
    pub severity: Severity,
    /// Column names, separated by commas.
    pub key: Option<Field>,
    /// The folder with its examples, relative to the file, if that is not `ID.examples`.
    pub examples: Option<Field>,
    pub parameters: Vec<Parameter>,
    /// A `MATCH` that must find something for `init` to choose the rule.
    pub fits: Option<String>,
}

/// The value of a header line, and where it stands.
#[derive(Debug, Clone)]
pub(crate) struct Field {
    pub value: String,
    pub place: Place,
}

/// A parameter that a header declares.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Parameter {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: ParamType,
    /// Without one, it must be given.
    pub default: Option<Value>,
    pub doc: String,
    #[serde(skip)]
    pub(crate) place: Place,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ParamType {
    String,
    Int,
    Float,
    Bool,
    List,
    /// A qname, another public path, or a unique suffix; the query gets the qname.
    Symbol,
    /// A list of symbols.
    Symbols,
    /// The name of a concept, which must be declared.
    Concept,
    /// A list of those.
    Concepts,
    /// The name of a bounded context.
    Context,
    /// The name of a database's table, which the code must declare or use.
    Table,
    /// The name of a column: of the table that another parameter gives, if one does.
    Column,
    /// A program's output. The query gets the workspace's places in it as `$places`.
    Log,
    /// What the query's symbol is to be called, or `''`. The query gets all that must be renamed with it as
    /// `$renamed`, and its rows become edits.
    NewName,
    /// The most bytes that the reply may take; its last rows are left out to fit.
    Bytes,
    /// What some code does, in words. The query gets the ids of the items that are nearest to it in meaning as
    /// `$nearest`, which holds only `''` without an embedding model.
    Phrase,
}

impl Rule {
    /// A query whose comments are only comments.
    pub fn bare(text: &str) -> Self {
        Self { id: "query".to_owned(), file: "query".to_owned(), text: text.to_owned(), ..Self::default() }
    }

    /// The first sentence of the prose.
    pub fn summary(&self) -> String {
        let paragraph = self.doc.split("\n\n").next().unwrap_or_default().replace('\n', " ");
        paragraph.split_inclusive(". ").next().unwrap_or_default().trim().to_owned()
    }

    pub fn place(&self, span: std::ops::Range<usize>) -> Place {
        Place::of_span(&self.file, &self.text, span)
    }
}

impl ParamType {
    pub(crate) const ALL: [Self; 16] = [
        Self::String,
        Self::Int,
        Self::Float,
        Self::Bool,
        Self::List,
        Self::Symbol,
        Self::Symbols,
        Self::Concept,
        Self::Concepts,
        Self::Context,
        Self::Table,
        Self::Column,
        Self::Log,
        Self::NewName,
        Self::Bytes,
        Self::Phrase,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Int => "int",
            Self::Float => "float",
            Self::Bool => "bool",
            Self::List => "list",
            Self::Symbol => "symbol",
            Self::Symbols => "symbols",
            Self::Concept => "concept",
            Self::Concepts => "concepts",
            Self::Context => "context",
            Self::Table => "table",
            Self::Column => "column",
            Self::Log => "log",
            Self::NewName => "new_name",
            Self::Bytes => "bytes",
            Self::Phrase => "phrase",
        }
    }

    /// The label of the nodes that a value must be the name of.
    pub(crate) fn label(self) -> Option<Label> {
        match self {
            Self::Concept | Self::Concepts => Some(Label::CONCEPT),
            Self::Context => Some(Label::CONTEXT),
            Self::Table => Some(Label::DB_TABLE),
            Self::Column => Some(Label::DB_COLUMN),
            _ => None,
        }
    }

    /// Reads what was typed on a command line. A list is JSON, or separated by commas.
    pub(crate) fn read(self, text: &str) -> Option<Value> {
        match self {
            Self::String | Self::Symbol | Self::Concept | Self::Context | Self::Table | Self::Column => {
                Some(text.into())
            }
            Self::Log | Self::NewName | Self::Phrase => Some(text.into()),
            Self::List | Self::Symbols | Self::Concepts if !text.trim_start().starts_with('[') => {
                Some(text.split(',').map(str::trim).filter(|part| !part.is_empty()).collect())
            }
            _ => self.admit(header::literal(text).filter(|(_, rest)| rest.trim().is_empty())?.0),
        }
    }

    /// The value as this type, if it is of it.
    pub(crate) fn admit(self, value: Value) -> Option<Value> {
        let fits = match self {
            Self::Float => return value.as_f64().map(Value::from),
            Self::String | Self::Symbol | Self::Concept | Self::Context | Self::Table | Self::Column => {
                value.is_string()
            }
            Self::Log | Self::NewName | Self::Phrase => value.is_string(),
            Self::Bytes => value.is_u64(),
            Self::Int => value.is_i64(),
            Self::Bool => value.is_boolean(),
            Self::List => value.is_array(),
            Self::Symbols | Self::Concepts => {
                value.as_array().is_some_and(|list| list.iter().all(Value::is_string))
            }
        };
        fits.then_some(value)
    }
}
