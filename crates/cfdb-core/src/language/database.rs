//! What a language's libraries say of a database, for the `sql` pass.

use crate::Sources;
use crate::store::FactSource;

/// What [`super::Language::database`] may read.
pub struct Code<'a> {
    /// The base, arguments and literals layers, of all languages.
    pub facts: &'a dyn FactSource,
    /// The language's source files that are as they were extracted, by path.
    pub files: &'a [SourceText<'a>],
    /// The files with one of [`super::Spec::schema_extensions`], by path.
    pub schemas: &'a [SourceText<'a>],
    /// For spelling paths. The pass is not run again for a change in another file that is read here.
    pub sources: &'a Sources,
}

#[derive(Debug, Clone, Copy)]
pub struct SourceText<'a> {
    pub path: &'a str,
    /// Without a byte order mark.
    pub text: &'a str,
}

/// Names are the database's own. The pass puts them in lower case, and drops a table's schema.
#[derive(Debug, Default)]
pub struct Database {
    /// The tables that the code declares, each with its columns.
    pub tables: Vec<(String, Vec<String>)>,
    pub accesses: Vec<TableAccess>,
    pub statements: Vec<(CodePlace, Statement)>,
}

/// One read or write of one column. It belongs to the innermost item around its place.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct TableAccess {
    pub place: CodePlace,
    /// A value of `DbAccess.via`.
    pub via: &'static str,
    /// The method, such as `update`.
    pub operation: String,
    pub is_write: bool,
    /// Empty if it is computed.
    pub table: String,
    /// `*` for whole rows. Empty if the rows are only counted.
    pub column: String,
    pub is_guess: bool,
}

/// SQL that is in no `Literal`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Statement {
    Text(String),
    /// The path of a `.sql` file, from the workspace's root.
    File(String),
}

/// A 1-based line, and a 1-based column in characters.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct CodePlace {
    pub file: String,
    pub line: u32,
    pub col: u32,
}
