//! Turns a Cargo workspace into facts, without building it.
