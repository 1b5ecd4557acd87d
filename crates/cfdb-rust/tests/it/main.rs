//! Extracts small workspaces, each written as one string, and checks their facts.

mod faults;
mod inference;
mod layers;
mod macros;
mod names;
mod stability;
mod structure;
mod support;
mod traps;
mod uses;
