//! The extractor's tests. None needs the Go toolchain.

mod calls;
mod conformance;
mod entries;
mod items;
mod language;
mod layers;
mod projects;
mod robustness;
mod support;
mod tables;
