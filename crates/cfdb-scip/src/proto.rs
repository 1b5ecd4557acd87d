//! The fields of SCIP's messages that cfdb reads. Any other is skipped.

pub use prost::Message;

/// The bits of [`Occurrence::symbol_roles`].
pub mod role {
    pub const DEFINITION: i32 = 0x1;
    pub const IMPORT: i32 = 0x2;
    pub const WRITE: i32 = 0x4;
    pub const GENERATED: i32 = 0x10;
    pub const TEST: i32 = 0x20;
    pub const FORWARD_DEFINITION: i32 = 0x40;
}

/// The values of [`SymbolInformation::kind`] that say more than a symbol does.
pub mod kind {
    pub const CLASS: i32 = 7;
    pub const CONSTANT: i32 = 8;
    pub const ENUM: i32 = 11;
    pub const ENUM_MEMBER: i32 = 12;
    pub const FUNCTION: i32 = 17;
    pub const INTERFACE: i32 = 21;
    pub const METHOD: i32 = 26;
    pub const PROTOCOL: i32 = 42;
    pub const STRUCT: i32 = 49;
    pub const TRAIT: i32 = 53;
    pub const TYPE_ALIAS: i32 = 55;
    pub const TYPE_CLASS: i32 = 56;
    pub const UNION: i32 = 59;
}

#[derive(Clone, PartialEq, Message)]
pub struct Index {
    #[prost(message, optional, tag = "1")]
    pub metadata: Option<Metadata>,
    #[prost(message, repeated, tag = "2")]
    pub documents: Vec<Document>,
    #[prost(message, repeated, tag = "3")]
    pub external_symbols: Vec<SymbolInformation>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Metadata {
    /// A `file:` URL.
    #[prost(string, tag = "3")]
    pub project_root: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct Document {
    #[prost(string, tag = "1")]
    pub relative_path: String,
    #[prost(message, repeated, tag = "2")]
    pub occurrences: Vec<Occurrence>,
    #[prost(message, repeated, tag = "3")]
    pub symbols: Vec<SymbolInformation>,
    #[prost(string, tag = "4")]
    pub language: String,
    /// Most indexers leave it out.
    #[prost(string, tag = "5")]
    pub text: String,
    /// What columns count: 1 for UTF-8, 2 for UTF-16, 3 for UTF-32, and 0 if that is not said.
    #[prost(int32, tag = "6")]
    pub position_encoding: i32,
}

/// Each of its two ranges comes in one of three forms. Lines and columns count from 0.
#[derive(Clone, PartialEq, Message)]
pub struct Occurrence {
    /// A line and two columns, or a line and a column twice.
    #[prost(int32, repeated, tag = "1")]
    pub range: Vec<i32>,
    #[prost(string, tag = "2")]
    pub symbol: String,
    #[prost(int32, tag = "3")]
    pub symbol_roles: i32,
    #[prost(int32, repeated, tag = "7")]
    pub enclosing_range: Vec<i32>,
    #[prost(message, optional, tag = "8")]
    pub single_line_range: Option<SingleLineRange>,
    #[prost(message, optional, tag = "9")]
    pub multi_line_range: Option<MultiLineRange>,
    #[prost(message, optional, tag = "10")]
    pub single_line_enclosing_range: Option<SingleLineRange>,
    #[prost(message, optional, tag = "11")]
    pub multi_line_enclosing_range: Option<MultiLineRange>,
}

#[derive(Clone, Copy, PartialEq, Message)]
pub struct SingleLineRange {
    #[prost(int32, tag = "1")]
    pub line: i32,
    #[prost(int32, tag = "2")]
    pub start_character: i32,
    #[prost(int32, tag = "3")]
    pub end_character: i32,
}

#[derive(Clone, Copy, PartialEq, Message)]
pub struct MultiLineRange {
    #[prost(int32, tag = "1")]
    pub start_line: i32,
    #[prost(int32, tag = "2")]
    pub start_character: i32,
    #[prost(int32, tag = "3")]
    pub end_line: i32,
    #[prost(int32, tag = "4")]
    pub end_character: i32,
}

#[derive(Clone, PartialEq, Message)]
pub struct SymbolInformation {
    #[prost(string, tag = "1")]
    pub symbol: String,
    /// Markdown. Older indexers put the signature first, as a block of code.
    #[prost(string, repeated, tag = "3")]
    pub documentation: Vec<String>,
    #[prost(message, repeated, tag = "4")]
    pub relationships: Vec<Relationship>,
    #[prost(int32, tag = "5")]
    pub kind: i32,
    #[prost(message, optional, tag = "7")]
    pub signature_documentation: Option<Signature>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Signature {
    #[prost(string, tag = "5")]
    pub text: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct Relationship {
    #[prost(string, tag = "1")]
    pub symbol: String,
    #[prost(bool, tag = "3")]
    pub is_implementation: bool,
}

impl Occurrence {
    /// The first line and column, and the last. `None` if it has no range, or a malformed one.
    pub fn span(&self) -> Option<[i32; 4]> {
        span(self.single_line_range, self.multi_line_range, &self.range)
    }

    pub fn enclosing_span(&self) -> Option<[i32; 4]> {
        span(self.single_line_enclosing_range, self.multi_line_enclosing_range, &self.enclosing_range)
    }
}

fn span(single: Option<SingleLineRange>, multi: Option<MultiLineRange>, plain: &[i32]) -> Option<[i32; 4]> {
    match (single, multi, plain) {
        (Some(it), ..) => Some([it.line, it.start_character, it.line, it.end_character]),
        (_, Some(it), _) => Some([it.start_line, it.start_character, it.end_line, it.end_character]),
        (.., &[line, start, end]) => Some([line, start, line, end]),
        _ => plain.try_into().ok(),
    }
}
