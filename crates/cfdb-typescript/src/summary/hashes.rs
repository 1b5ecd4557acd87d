//! The fields that a row's hash leaves out.
//!
//! A file is bound again when the hash of a row that it read in another file changes. What is left
//! out here can be edited without that, so binding may read it only in its own file, or through the
//! method of `Program` that is named beside it.

use std::hash::{Hash, Hasher};

use super::{Annotation, Argument, Details, Func, Space};
use crate::syntax::Pos;

impl Hash for Pos {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Hash for Details {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Hash for Argument {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { expr, is_spread, pos: _, text: _ } = self;
        (expr, is_spread).hash(state);
    }
}

/// See `Program::types_inside`.
impl Hash for Annotation {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { ty, parts: _, text: _ } = self;
        ty.hash(state);
    }
}

/// See `Program::results` and `Program::calls_in`.
impl Hash for Func {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self {
            type_params,
            params,
            returns,
            guards,
            expr,
            is_async,
            is_generator,
            has_body,
            results: _,
            exprs: _,
        } = self;
        (type_params, params, returns, guards, expr, is_async, is_generator, has_body).hash(state);
    }
}

/// See `Program::export`.
impl Hash for Space {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { kind, exports, stars, assigned } = self;
        (kind, exports.is_empty(), stars.is_empty(), assigned).hash(state);
    }
}
