//! The extractor, on small workspaces that are written as one text.

mod calls;
mod conformance;
mod entries;
mod language;
mod projects;
mod support;
mod tables;
