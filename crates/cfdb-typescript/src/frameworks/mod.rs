//! Frameworks and HTTP clients, described as data. `emit::entries` reads these tables, so a further
//! framework that works like one of them is a new row and no new code.

mod clients;
mod decorators;
mod files;
mod remix;
mod routers;

pub(crate) use self::clients::{CLIENTS, Client, PASSING_FUNCTIONS, RPC_CALLS};
pub(crate) use self::decorators::{CLASS_FRAMEWORKS, ClassFramework, Mark, Setting};
pub(crate) use self::files::{BUNDLERS, Export, FILE_FRAMEWORKS, FileFramework, Place};
pub(crate) use self::remix::ROUTE_LIST;
pub(crate) use self::routers::{PROCEDURES, ROUTER_NAMES, ROUTER_TYPES, SERVERS};

/// The method of a route that takes all.
pub(crate) const ALL: &str = "ALL";
pub(crate) const METHODS: [&str; 8] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", ALL];

/// The row of a table that has this name.
pub(crate) fn row<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|(own, _)| *own == name).map(|(_, value)| *value)
}
