//! Turns TypeScript and JavaScript into facts, without a Node process and without `node_modules`.
//!
//! ```text
//! project   which package each file is in, and what each specifier names
//! syntax    source to a tree, repairing what the grammar cannot parse
//! lower     a tree to a summary, one file at a time, cached by content
//! program   all the summaries, linked
//! standard  the names of what is outside: globals, Node and packages
//! check     what a name or a member stands for, by a small type checker
//! emit      facts, layer by layer
//! language  what the rest of cfdb knows of these languages
//! ```
//!
//! This crate knows no store, and reads the workspace only through [`cfdb_core::Sources`].

mod cache;
mod check;
mod emit;
mod language;
mod lower;
mod program;
mod project;
mod standard;
mod summary;
mod syntax;

use cfdb_core::extract::{Extraction, Request};
use cfdb_core::{Error, ErrorKind, Result};

pub use self::language::TypeScript;
pub use self::standard::{StandardName, canonical_qname, standard_name, standard_qnames};

/// Enough for a walk of the deepest syntax that is read, in a debug build.
const STACK_BYTES: usize = 64 << 20;
/// More such stacks would not fit under a modest limit on address space.
const MAX_THREADS: usize = 16;

/// Extracts the workspace's scripts.
///
/// # Errors
/// A `package.json` or a `tsconfig.json` that governs a script is broken. What is wrong with a
/// script itself is a `Gap`.
pub fn extract(request: &Request<'_>) -> Result<Extraction> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(rayon::current_num_threads().min(MAX_THREADS))
        .stack_size(STACK_BYTES);
    let pool =
        pool.build().map_err(|e| Error::new(ErrorKind::Limit, format!("cannot start threads: {e}")))?;
    pool.install(|| {
        (request.progress)("parsing TypeScript");
        let mut project = project::load(request)?;
        let warnings = std::mem::take(&mut project.warnings);
        (request.progress)("binding TypeScript");
        let mut facts = emit::facts(&program::Program::link(project), request);
        language::complete(&mut facts);
        Ok(Extraction { facts, warnings, ..Extraction::default() })
    })
}
