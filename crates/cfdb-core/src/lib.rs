//! The vocabulary that extractors, passes and the store share.
//!
//! This crate knows no parser and no engine.

pub mod comment;
pub mod diff;
mod error;
pub mod extract;
mod fact;
mod facts;
mod id;
pub mod jsonl;
pub mod key;
mod label;
pub mod language;
mod layer;
pub mod paths;
mod place;
mod props;
pub mod schema;
pub mod shard;
mod sources;
pub mod store;
pub mod suggest;
pub mod words;

pub use error::{Error, ErrorKind, Result, Warning};
pub use fact::{Edge, Node, PropValue};
pub use facts::Facts;
pub use id::Id;
pub use label::{EdgeLabel, Label};
pub use layer::Layer;
pub use place::Place;
pub use props::Props;
pub use sources::{Inputs, Sources};
