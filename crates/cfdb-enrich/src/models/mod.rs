//! The passes that rest on a model. This module is internal to cfdb.
//!
//! The caller supplies the model, as a function. A pass that is run without one gives no facts, and says so.

pub mod embeddings;
pub mod labels;
mod neighbours;
mod prompt;
mod text;
mod vector;

pub use self::prompt::{Prompt, Reply};
pub use self::vector::Vector;
use crate::Output;

/// The codes of the warnings that say why a model's facts are missing.
pub const NO_MODEL: &str = "no_model";
pub const NOT_ENRICHED: &str = "not_enriched";
pub const STALE_LABELS: &str = "stale_labels";

/// The start of a pass's output, with the warning that goes wherever its facts do.
fn resting_on(model: &str, facts: &str) -> Output {
    let mut out = Output::default();
    out.warn(
        "rests_on_model",
        format!("this rests on the {facts} of the model `{model}`, which may be wrong"),
    );
    out
}

/// The output of a pass whose setting is absent.
fn without_model(setting: &str) -> Output {
    let mut out = Output::default();
    out.warn(
        NO_MODEL,
        format!("this rests on a model, and .cfdb/config.toml names no `{setting}` under [models]"),
    );
    out
}
