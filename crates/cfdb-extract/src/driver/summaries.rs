//! Summaries that stay on disk until something reads them.

use std::sync::{Arc, OnceLock};

use cfdb_core::Id;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::cache::Cache;

/// What is kept of one file. It depends on no other file.
pub trait Summary: Serialize + DeserializeOwned {
    /// The little that linking needs of every file on every run, such as its imports and exported names.
    type Outline: Serialize + DeserializeOwned;

    fn outline(&self) -> Self::Outline;
}

/// A file's outline, and its summary on demand.
pub struct Summarised<S: Summary> {
    /// A hash of all that the summary is made from.
    pub key: Id,
    pub outline: S::Outline,
    summary: OnceLock<Arc<S>>,
}

impl<S: Summary> Summarised<S> {
    /// Loads the outline that is cached under `key`, or else calls `summarize`.
    pub fn new(cache: &Cache, key: Id, summarize: impl FnOnce() -> S) -> Self {
        let (summary, name) = (OnceLock::new(), summary_name(key));
        cache.keep(&name);
        let outline = cache.get_or_make(&format!("{key}.outline"), || {
            summary.get_or_init(|| Arc::new(cache.get_or_make(&name, summarize))).outline()
        });
        Self { key, outline, summary }
    }

    /// Loads the summary. `summarize` makes it again if the cache has lost it.
    pub fn summary(&self, cache: &Cache, summarize: impl FnOnce() -> S) -> &Arc<S> {
        self.summary.get_or_init(|| Arc::new(cache.get_or_make(&summary_name(self.key), summarize)))
    }
}

fn summary_name(key: Id) -> String {
    format!("{key}.summary")
}
