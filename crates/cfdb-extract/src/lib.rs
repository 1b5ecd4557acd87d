//! What the extractors of all languages share.
//!
//! This crate is internal to cfdb: its interface may change in any release. It knows no parser.
//!
//! A language parses, resolves names and infers types. The rest is here:
//!
//! | Module | Job |
//! |---|---|
//! | [`driver`] | Caches summaries and shards, and binds again only the files whose look-ups changed |
//! | [`writer`] | Writes a file's nodes with the edges that each must have |
//! | [`nesting`] | Says which constructs stand around a call or an operation |
//! | [`body`] | Writes arguments, literals, flow, metrics and operations from a neutral table of expressions |
//! | [`routes`] | Gives a route the prefixes under which its router is mounted |
//! | [`cache`] | Keeps any other work between runs |
//! | [`conformance`], [`accounting`] | Test an extractor |

pub mod accounting;
pub mod body;
pub mod cache;
mod completion;
pub mod conformance;
pub mod driver;
mod fingerprint;
mod gap;
mod lines;
pub mod nesting;
mod ordinals;
pub mod routes;
mod threads;
pub mod tools;
pub mod writer;

pub use completion::complete;
pub use fingerprint::Fingerprint;
pub use gap::{FileGap, names_in};
pub use lines::Lines;
pub use ordinals::Ordinals;
pub use threads::{map_largest_first, on_large_stacks};
