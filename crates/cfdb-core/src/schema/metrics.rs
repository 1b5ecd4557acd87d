//! What extractors count in a function's body.
//!
//! Every workspace function, method and test with a body has these. A closure or callback counts
//! toward its host; a nested named function counts by itself. A macro's arguments count as written,
//! and its expansion does not.

use super::Schema;
use crate::Layer::Metrics;
use crate::{Label as L, key};

pub(super) fn declare(s: &mut Schema) {
    s.extend(L::ITEM, Metrics)
        .int(key::CYCLOMATIC, "1, plus 1 for each `if`, `let … else`, `while`, `for`, `loop`, `catch`, `?`, `?:`, `&&`, `||`, `??`, `case`, match guard, and match arm after the first; 0 without a body.")
        .int(key::UNWRAP_COUNT, "Its calls of the methods `unwrap` and `expect`; in TypeScript, its `!` assertions.")
        .string(key::SHAPE_HASH, "A hash of its body's tokens, with every identifier as one placeholder and every literal as another; keywords and punctuation stay. `''` without a body.")
        .int(key::TOKEN_COUNT, "The tokens in its body; each bracket is one.");
}
