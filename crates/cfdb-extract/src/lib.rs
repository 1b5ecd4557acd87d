//! What the extractors of all languages share.
//!
//! This crate is internal to cfdb: its interface may change in any release. It knows no parser.

pub mod accounting;
pub mod cache;
pub mod conformance;
pub mod driver;
mod gap;
mod ordinals;
pub mod routes;
mod threads;
pub mod tools;
pub mod writer;

pub use gap::names_in;
pub use ordinals::Ordinals;
pub use threads::{map_largest_first, on_large_stacks};
