//! Facts that are made from other facts: the layers of passes, and the change since a revision.

pub(crate) mod change;
mod ensure;
mod entry_points;
pub(crate) mod models;
pub(crate) mod nearest;
pub(crate) mod passes;
