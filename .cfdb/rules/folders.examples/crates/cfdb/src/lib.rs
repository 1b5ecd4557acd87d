mod db;
mod verbs;

pub use verbs::Cfdb; // cfdb:no-match
