use std::env::{self, var as setting};

mod config;

pub fn port() -> Option<String> {
    env::temp_dir(); // cfdb:no-match
    setting("PORT").ok() // cfdb:match
}
