//! The facts of small workspaces.

mod bans;
mod calls;
mod configurations;
mod conformance;
mod frameworks;
mod items;
mod projects;
mod robustness;
mod support;
