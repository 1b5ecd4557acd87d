//! A program written against the last release. It is only compiled: if it stops compiling, so would a user's.
//!
//! It names every public path, calls every function with its released types, matches every enum and
//! struct, builds those that others may build, implements every trait, and requires every trait impl,
//! `Send` and `Sync` included. An error here means that the change needs a wrapper or a re-export.
//!
//! At a release, and only then, write the program anew:
//!
//! ```sh
//! RUSTC_BOOTSTRAP=1 RUSTDOCFLAGS='-Z unstable-options --output-format json --document-hidden-items' \
//!   cargo doc --no-deps --lib --target-dir target/api \
//!   -p cfdb -p cfdb-core -p cfdb-enrich -p cfdb-rust -p cfdb-server -p cfdb-store -p cfdb-typescript
//! node crates/released-api/generate.mjs target/api/doc "commit $(git rev-parse --short HEAD)"
//! ```

// The generated code is never run, and may use what has since been deprecated.
#![allow(warnings, clippy::all)]

use std::marker::PhantomData as Is;

include!("cfdb.rs");
include!("cfdb_core.rs");
include!("cfdb_enrich.rs");
include!("cfdb_rust.rs");
include!("cfdb_server.rs");
include!("cfdb_store.rs");
include!("cfdb_typescript.rs");

fn any<T>() -> T {
    unreachable!("this program is only compiled")
}

/// Unlike a reference, the result does not coerce, so a `String` cannot pass for a `str`.
fn type_of<T: ?Sized>(_: &T) -> Is<T> {
    Is
}

fn same<T>(_: &T, _: T) {}
