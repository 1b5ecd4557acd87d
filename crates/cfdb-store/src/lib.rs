//! Loads facts into LadybugDB, then vets and runs Cypher on them.
//!
//! [`vet`] reads a query and says what is wrong with it and which facts it needs. A [`Store`] holds
//! those facts, or a [`slice()`] of them, and answers it. This crate knows no extractor and no snapshot.

mod answer;
mod cache;
mod columns;
mod engine;
mod export;
mod json;
mod load;
mod parquet_file;
mod plan;
mod reach;
mod slice;
mod store;
mod update;
mod vet;
mod warm_up;

pub use export::export_parquet;
pub use slice::slice;
pub use store::Store;
pub use vet::{Filter, FilterOp, Level, Problem, Symbol, Vetted, functions, outline, vet, vet_respelled};
