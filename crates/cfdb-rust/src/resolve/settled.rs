//! The glob imports of a dependency that has many, resolved once for all threads.
//!
//! In a crate such as libc they need each other, so that no answer found through them could be remembered.

use std::rc::Rc;

use super::{Found, Hits, Resolver};
use crate::model::{DefId, DefKind, GlobTargets, Origin, UnitId, World};

/// A unit with fewer glob imports has them resolved as they are met.
const MIN_GLOBS: usize = 32;

impl Resolver<'_> {
    /// None for a glob that is resolved as any other import is.
    pub(super) fn settled_glob(&self, glob: DefId) -> Option<Rc<Hits>> {
        let (world, info) = (self.world, self.world.info(glob.unit));
        let is_in_hand = self.settling.or(self.building.map(|(unit, _)| unit)) == Some(glob.unit);
        if info.origin != Origin::Published || info.can_change || is_in_hand {
            return None;
        }
        let targets = world.glob_targets(glob.unit, || settle(world, glob.unit)).get(&glob.index)?;
        let found = targets.iter().cloned().map(|(def, cfg, is_hidden)| Found { def, cfg, is_hidden });
        Some(Hits { found: found.collect(), ..Hits::default() }.into())
    }
}

/// Leaves out the globs that start at another crate, which would have to be read for them.
fn settle(world: &World<'_>, unit: UnitId) -> GlobTargets {
    let is_crate = |name: &str| world.info(unit).externs.iter().any(|it| it.name == name);
    let globs = world.defs(unit).filter(|(_, def)| {
        def.kind == DefKind::Glob
            && !def.signature.paths[0].segments.first().is_some_and(|it| is_crate(&it.name))
    });
    let globs = Vec::from_iter(globs.map(|(id, _)| id));
    if globs.len() < MIN_GLOBS {
        return GlobTargets::default();
    }
    let mut resolver = Resolver { settling: Some(unit), ..Resolver::new(world) };
    let resolve = |glob: DefId| {
        resolver.search.steps = 0;
        let hits = resolver.glob_targets(glob);
        (glob.index, hits.found.iter().map(|it| (it.def, it.cfg.clone(), it.is_hidden)).collect())
    };
    globs.into_iter().map(resolve).collect()
}
