//! The `cfdb` binary, run as a user runs it: on the real engine, real cargo and real git.

mod adoption;
mod catalog;
mod checkouts;
mod context;
mod debt;
mod docs;
mod faults;
mod formats;
mod freshness;
mod gate;
mod go;
mod hir;
mod history;
mod impact;
mod inert;
mod languages;
mod misnamed;
mod packages;
mod passes;
mod projects;
mod proof;
mod server;
mod snapshots;
mod support;
mod traps;
mod uses;
