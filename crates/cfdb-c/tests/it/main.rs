//! The extractor's tests. None needs a compiler.

mod c;
mod conformance;
mod cpp;
mod facts;
mod robustness;
mod support;
