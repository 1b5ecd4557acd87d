//! From a `.cypher` text to rows: its parameters, the names in it, a loaded graph, and what the rows may lack.

pub(crate) mod change;
pub(crate) mod derived;
pub(crate) mod doubt;
pub(crate) mod excerpts;
pub(crate) mod family;
pub(crate) mod graph;
pub(crate) mod lean;
mod log;
pub(crate) mod names;
pub(crate) mod question;
pub(crate) mod rule;
