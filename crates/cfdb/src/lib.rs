//! A code facts database: ask questions about source code in Cypher.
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

// Each folder imports only those before it in this order, which a rule in `.cfdb/rules/` keeps:
// report, workspace, db, snapshot, ask, derive, verbs.
mod ask;
mod db;
mod derive;
mod report;
mod snapshot;
mod verbs;
mod workspace;

pub use cfdb_core::store::{Param, Params};
pub use cfdb_core::{Error, ErrorKind, Inputs, Place, Result, Warning, schema, suggest};

pub use crate::ask::question::{Ask, ReplyFormat, Sets, read_sets};
pub use crate::ask::rule::{ParamType, Parameter};
pub use crate::db::WORKING_TREE;
pub use crate::report::{Diagnostic, PathStep, Row, Severity, Table};
pub use crate::snapshot::SnapshotInfo;
pub use crate::verbs::*;
pub use crate::workspace::projects::Project;
pub use crate::workspace::{Options, Progress, QUERY_STEP};
