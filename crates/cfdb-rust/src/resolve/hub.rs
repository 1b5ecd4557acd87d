//! An index for a module with many glob imports, such as a prelude that re-exports every other module.
//! Without it, each module that imports the prelude would search all the others for each of its names.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Resolver;
use super::scope::Search;
use crate::model::lookups::Question;
use crate::model::{DefId, DefKind, UnitId};
use crate::syntax::Name;

/// A module with fewer glob imports is searched without an index.
const MIN_GLOBS: usize = 32;

/// What a search of scopes is for. It may pass over those that do not lead to any.
#[derive(Clone, Copy)]
pub(super) enum Wanted<'a> {
    Name(&'a Name),
    /// A name, or code that could not be read and may supply it.
    Supplier(&'a Name),
    Traits,
    Everything,
}

/// What the glob imports of a module lead to, however indirectly.
#[derive(Default)]
pub(super) struct Hub {
    /// The scopes that offer each name.
    named: FxHashMap<Name, Vec<DefId>>,
    /// The scopes that offer traits or imports.
    with_traits: Vec<DefId>,
    /// The scopes with unread code, or with a glob that leads nowhere.
    open: Vec<DefId>,
    /// The scopes outside the workspace, which are not indexed.
    outside: Vec<DefId>,
    /// For each scope, those that import from it, but for the hub.
    importers: FxHashMap<DefId, Vec<DefId>>,
    /// For each scope, the places among the hub's globs of those that name it.
    places: FxHashMap<DefId, Vec<usize>>,
    /// The hub's globs that lead nowhere.
    pub dangling: Vec<DefId>,
    /// The units whose definitions it was made from.
    units: BTreeSet<UnitId>,
}

impl<'w> Resolver<'w> {
    /// The glob imports of a scope that can lead to what is wanted, in their order.
    pub(super) fn globs_towards(&mut self, module: DefId, wanted: Wanted<'_>) -> Cow<'w, [u32]> {
        let globs = self.def(module).scope.as_ref().map_or(&[][..], |scope| &scope.globs);
        let hub = if matches!(wanted, Wanted::Everything) { None } else { self.hub(module) };
        let Some(hub) = hub else { return globs.into() };
        let mut pending = hub.outside.clone();
        if let Wanted::Name(name) | Wanted::Supplier(name) = wanted {
            hub.units.iter().for_each(|&unit| self.note(unit, Question::Anywhere(name)));
            pending.extend_from_slice(hub.named.get(name).map_or(&[], Vec::as_slice));
        }
        match wanted {
            Wanted::Supplier(_) => pending.extend(&hub.open),
            Wanted::Traits => pending.extend(&hub.with_traits),
            _ => {}
        }
        let (mut seen, mut places) = (FxHashSet::default(), BTreeSet::<usize>::new());
        while let Some(scope) = pending.pop() {
            if seen.insert(scope) {
                places.extend(hub.places.get(&scope).map_or(&[][..], Vec::as_slice));
                pending.extend_from_slice(hub.importers.get(&scope).map_or(&[], Vec::as_slice));
            }
        }
        places.into_iter().map(|place| globs[place]).collect()
    }

    /// None for a module that needs no index, or whose index is being made.
    pub(super) fn hub(&mut self, module: DefId) -> Option<Rc<Hub>> {
        let globs = &self.def(module).scope.as_ref()?.globs;
        if globs.len() < MIN_GLOBS || self.building.is_some() || !self.world.is_member(module) {
            return None;
        }
        if self.world.info(module.unit).within.is_some() {
            return None;
        }
        if !self.hubs.contains_key(&module) {
            self.hubs.insert(module, None);
            let (mark, search) = (self.mark(), std::mem::take(&mut self.search));
            let mut hub = self.index(module, globs);
            self.search = search;
            hub.units.extend(self.take_since(mark).lookups.iter().map(|lookup| lookup.unit));
            self.hubs.insert(module, Some(hub.into()));
        }
        let hub = self.hubs.get(&module)?.clone()?;
        hub.units.iter().for_each(|&unit| self.note(unit, Question::Skeleton));
        Some(hub)
    }

    fn index(&mut self, module: DefId, globs: &[u32]) -> Hub {
        let mut hub = Hub { units: [module.unit].into(), ..Hub::default() };
        let mut pending = Vec::new();
        for (place, glob) in globs.iter().map(|&index| module.sibling(index)).enumerate() {
            let targets = self.targets_of(glob);
            hub.dangling.extend(targets.is_empty().then_some(glob));
            for target in targets {
                hub.places.entry(target).or_default().push(place);
                pending.push((module, target));
            }
        }
        let mut offered = FxHashSet::default();
        while let Some((importer, target)) = pending.pop() {
            if !self.world.is_member(target) {
                hub.outside.push(target);
                continue;
            }
            let Some(scope) = &self.def(target).scope else { continue };
            hub.units.insert(target.unit);
            hub.open.extend(scope.is_open.then_some(target));
            let own_globs = if target == module { &[][..] } else { &scope.globs };
            for id in scope.names.values().flatten().chain(own_globs).map(|&index| target.sibling(index)) {
                if !self.is_visible(id, importer) || !offered.insert(id) {
                    continue;
                }
                let def = self.def(id);
                if def.kind != DefKind::Glob {
                    hub.named.entry(def.name.clone()).or_default().push(target);
                    let may_be_trait = matches!(def.kind, DefKind::Trait | DefKind::Import);
                    hub.with_traits.extend(may_be_trait.then_some(target));
                    continue;
                }
                let further = self.targets_of(id);
                hub.open.extend(further.is_empty().then_some(target));
                for next in further {
                    hub.importers.entry(next).or_default().push(target);
                    pending.push((target, next));
                }
            }
        }
        for scopes in [&mut hub.with_traits, &mut hub.open, &mut hub.outside] {
            scopes.sort();
            scopes.dedup();
        }
        hub
    }

    fn targets_of(&mut self, glob: DefId) -> Vec<DefId> {
        self.search = Search::default();
        self.glob_targets(glob).found.iter().map(|found| found.def).collect()
    }
}
