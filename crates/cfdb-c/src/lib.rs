//! Turns C and C++ into facts, without a compiler.
//!
//! This crate is internal to cfdb: its interface may change in any release.

pub mod clang;
pub mod preprocess;
pub mod project;
pub mod standard;
