//! Fetches, runs and asks the models that the settings name. It is the only crate that makes HTTP requests.
//!
//! This crate is internal to cfdb: its interface may change in any release. It knows no facts.

mod chat;
mod embedder;
mod folder;
mod http;
mod hub;

pub use chat::Chat;
pub use embedder::Embedder;

/// Takes a few words on a slow step.
pub type Progress<'a> = &'a dyn Fn(&str);

/// An environment variable that is set and not blank.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// A progress bar as text, such as `[#####---------------] 25%`.
fn bar(done: u64, total: u64) -> String {
    let percent = (100 * done / total.max(1)).min(100) as usize;
    format!("[{:-<20}] {percent}%", "#".repeat(percent / 5))
}
