//! What the extractors of all languages share.
//!
//! This crate is internal to cfdb: its interface may change in any release. It knows no parser.

pub mod accounting;
mod gap;
pub mod tools;

pub use gap::names_in;
