//! A code facts database: ask questions about Rust and TypeScript source in Cypher.
//!
//! An architecture test is three lines. It runs the rules in `.cfdb/rules/` on the workspace that
//! it is part of, and fails with the diagnostics that `cfdb check` prints:
//!
//! ```
//! # let sample = tempfile::tempdir()?;
//! # std::fs::create_dir_all(sample.path().join(".cfdb/rules"))?;
//! # std::fs::create_dir_all(sample.path().join("src"))?;
//! # std::fs::write(sample.path().join("Cargo.toml"), "[package]\nname = 'shop'\nversion = '0.1.0'\n")?;
//! # std::fs::write(sample.path().join("src/lib.rs"), "pub fn pay() {}")?;
//! # let rule = "MATCH (i:Item) WHERE i.is_unsafe RETURN i.qname";
//! # std::fs::write(sample.path().join(".cfdb/rules/no-unsafe.cypher"), rule)?;
//! # std::env::set_current_dir(&sample)?;
//! fn architecture() {
//!     cfdb::assert_rules();
//! }
//! # architecture();
//!
//! // Every verb of the command line is a method of `Cfdb`.
//! let cfdb = cfdb::Cfdb::open(cfdb::Options::default())?;
//! let reply = cfdb.query(&cfdb::QueryRequest::new("MATCH (f:Item {kind: 'Fn'}) RETURN f.qname AS name"))?;
//! assert_eq!(reply.table.rows[0]["name"], "shop::pay");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Nothing in this crate prints. Requests and replies may gain fields, so a request starts from
//! `default()` or `new`.

mod change;
mod check;
mod config;
mod confine;
mod db;
mod diagnostic;
mod doubt;
mod engine;
mod extraction;
mod git;
mod hir;
mod joined;
mod languages;
mod names;
mod outside;
mod passes;
mod projects;
mod question;
mod revision;
mod root;
mod rule;
mod scan;
mod session;
mod snapshot;
mod source;
mod table;
mod text;
mod tree;
mod verbs;

pub use cfdb_core::store::{Param, Params};
pub use cfdb_core::{Error, ErrorKind, Inputs, Place, Result, Warning, schema, suggest};

pub use crate::check::{CheckReply, CheckRequest, Coverage, RuleReply, Verdict, assert_rules};
pub use crate::diagnostic::{Diagnostic, Severity};
pub use crate::projects::Project;
pub use crate::question::{Ask, Sets, read_sets};
pub use crate::rule::{ParamType, Parameter};
pub use crate::session::{Cfdb, Options, Progress, QUERY_STEP};
pub use crate::snapshot::{SnapshotInfo, WORKING_TREE};
pub use crate::table::{Row, Table};
pub use crate::verbs::*;
