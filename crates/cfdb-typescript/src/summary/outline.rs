//! What linking needs of a file on every run.

use cfdb_extract::driver;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::{ImportId, ImportKind, Space, SpaceId, SpaceKind, Summary};

#[derive(Serialize, Deserialize)]
pub(crate) struct Outline {
    /// Each import's specifier, and whether it is a `require`.
    pub imports: Vec<(SmolStr, bool)>,
    /// The names that the module itself exports, sorted.
    pub exports: Vec<SmolStr>,
    pub stars: Vec<ImportId>,
    /// What it declares as a script or in `declare global`, sorted.
    pub globals: Vec<SmolStr>,
    /// Each `declare module` block's specifier, with the names that it declares.
    pub blocks: Vec<(SmolStr, Vec<SmolStr>)>,
    pub is_module: bool,
    /// It was read whole, and exports only by name.
    pub is_closed: bool,
    pub lines: u32,
    /// How much there is to bind.
    pub size: usize,
}

impl driver::Summary for Summary {
    type Outline = Outline;

    fn outline(&self) -> Outline {
        let imports =
            self.imports.iter().map(|import| (import.specifier.clone(), import.kind == ImportKind::Require));
        let blocks =
            self.spaces.iter().filter_map(|space| Some((space.kind.specifier()?.clone(), names([space]))));
        Outline {
            imports: imports.collect(),
            exports: names([&self[SpaceId::MODULE]]),
            stars: self[SpaceId::MODULE].stars.clone(),
            globals: names(self.spaces.iter().filter(|space| space.kind == SpaceKind::Global)),
            blocks: blocks.collect(),
            is_module: self.is_module,
            is_closed: self.is_module && self.gaps.is_empty() && self[SpaceId::MODULE].assigned.is_none(),
            lines: self.lines,
            size: self.exprs.len(),
        }
    }
}

fn names<'s>(spaces: impl IntoIterator<Item = &'s Space>) -> Vec<SmolStr> {
    let exports = spaces.into_iter().flat_map(|space| &space.exports);
    let mut names: Vec<SmolStr> = exports.map(|(name, _)| name.clone()).collect();
    names.sort();
    names.dedup();
    names
}
