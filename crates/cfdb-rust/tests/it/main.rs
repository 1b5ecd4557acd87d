//! Extracts small workspaces, each written as one string, and checks their facts.

mod accounting;
mod attributes;
mod faults;
mod gaps;
mod implicit;
mod incremental;
mod inference;
mod layers;
mod libraries;
mod macros;
mod names;
mod paths;
mod stability;
mod structure;
mod support;
mod traps;
mod unbound;
mod uses;
