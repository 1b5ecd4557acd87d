//! Turns SCIP indexes, with the source beside them, into facts.
//!
//! This crate is internal to cfdb: its interface may change in any release.
//!
//! An index says which symbol a name stands for. It marks no call, and leaves out what its indexer could not
//! resolve, so the source is read for both.
//!
//! ```text
//! proto, symbol   the format
//! index           an index's documents, and where in the workspace they are
//! positions       lines and columns, in any encoding, to bytes
//! lexer, code     tokens in any language, and what they say of a name's use
//! file            each name in a file, with what the index says of it
//! stale           whether the index still matches the source
//! qnames, table   what each symbol is, and what it is called
//! emit            facts
//! supply          which facts an index cannot give
//! ```

mod code;
mod emit;
mod file;
mod index;
mod lexer;
mod positions;
pub mod proto;
mod qnames;
#[doc(hidden)]
pub mod sketch;
mod stale;
mod supply;
mod symbol;
mod table;

use cfdb_core::extract::Extraction;
use cfdb_core::{Result, Sources};

use self::file::{File, Text};
pub use self::index::Index;
pub use self::supply::lacking;
use self::symbol::Symbols;
use self::table::Table;

/// The value of `resolver` for what comes from an index.
pub const RESOLVER: &str = "scip";

/// What is known of the workspace around the indexes.
pub struct Workspace<'a> {
    pub sources: &'a Sources,
    pub languages: cfdb_core::language::Languages,
    /// Its source files in the languages of the indexes, each with its language. One that no index has is a `Gap`.
    pub files: &'a [(String, &'a str)],
}

/// The facts of some indexes, whose symbols may refer to each other's.
///
/// # Errors
/// An index does not match the source.
pub fn extract(indexes: &[Index], workspace: &Workspace<'_>) -> Result<Extraction> {
    let mut symbols = Symbols::default();
    let texts = Text::read_all(indexes, workspace.sources, &mut symbols)?;
    let files = Vec::from_iter(texts.iter().map(|text| File::new(text, workspace.languages, &symbols)));
    let mut warnings = stale::check(&files, &symbols)?;
    let table = Table::new(&files, &symbols);
    warnings.extend(indexes.iter().flat_map(Index::warnings));
    let facts = emit::facts(&files, &table, workspace);
    Ok(Extraction { facts, warnings, ..Extraction::default() })
}
