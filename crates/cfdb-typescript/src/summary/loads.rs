//! The modules that a file loads without an import that names them.

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::DeclId;
use crate::syntax::Pos;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Load {
    /// Globs, of which one that starts with `!` takes files away; or one path with a `*` for each computed part.
    pub patterns: Vec<SmolStr>,
    pub is_glob: bool,
    pub pos: Pos,
    pub host: DeclId,
}
