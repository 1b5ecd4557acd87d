mod db;
mod verbs;
mod workspace;

pub use verbs::Cfdb; // cfdb:no-match
