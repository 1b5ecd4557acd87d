//! Indexes that are sketched in the source that they describe. The tests of the CLI run real indexers.

mod formats;
mod names;
mod stale;
mod support;
