//! The indexes of public paths that are asked for, kept between runs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use cfdb_core::Result;
use cfdb_core::extract::Request;
use cfdb_core::language::PutPaths;
use cfdb_core::paths::{CratePaths, Entry, PathIndex, Scope};
use cfdb_extract::cache::Cache;
use rayon::prelude::*;

use crate::cache;
use crate::cargo::Workspace;
use crate::emit::Emitter;
use crate::model::lookups::digest;
use crate::model::{UnitId, World, builtin};
use crate::names::Names;
use crate::units::Units;

/// [`CratePaths`] in a form that needs no field names: for each scope its qname, its names and whether it is open.
type Stored = Vec<(String, Vec<(String, Vec<(String, String, bool, u32)>)>, bool)>;

/// Once the crates that have been read hold this many definitions, they are let go before more are indexed.
const MOST_DEFINITIONS: usize = 60_000;

pub(crate) const STD: &str = "std";

/// That of the standard library, if it is asked for. It is the same for every workspace.
pub(crate) fn of_std(request: &Request<'_>, shared: Arc<Cache>) -> Option<CratePaths> {
    request.path_roots.is_none_or(|roots| roots.contains(STD)).then(|| {
        let workspace = Workspace::default();
        let units = Units::new(&workspace, cache::open(None), shared);
        let world = World::new(&workspace, request.sources, &units, None);
        restore(stored(&Names::new(&world, &units), STD, &[World::STD]))
    })
}

/// Without what [`of_std`] gives.
pub(super) fn of(names: &Names<'_>, request: &Request<'_>) -> PathIndex {
    let roots = roots(names.world);
    let asked = request.path_roots.cloned().unwrap_or_else(|| direct_roots(names.world));
    let wanted = roots.par_iter().filter(|(name, units)| asked.contains(**name) && **units != [World::STD]);
    PathIndex {
        crates: wanted
            .map(|(name, units)| ((*name).to_owned(), restore(stored(names, name, units))))
            .collect(),
        roots: roots.keys().map(|&name| name.to_owned()).collect(),
    }
}

/// Indexes some of the `pending` roots and removes them: at least one, and no more than fit in memory together.
pub(crate) fn some_of(names: &Names<'_>, pending: &mut BTreeSet<String>, put: PutPaths<'_>) -> Result<()> {
    let (roots, pending) = (roots(names.world), Mutex::new(pending));
    let next = || pending.lock().unwrap_or_else(PoisonError::into_inner).pop_first();
    let work = || {
        while let Some(root) = next() {
            put(&root, restore(stored(names, &root, &roots[&*root])))?;
            if names.world.size() > MOST_DEFINITIONS {
                break;
            }
        }
        Ok(())
    };
    rayon::broadcast(|_| work()).into_iter().collect()
}

/// The roots that the workspace can name.
pub(crate) fn direct_roots(world: &World<'_>) -> BTreeSet<String> {
    let direct =
        world.members().flat_map(|unit| world.info(unit).externs.iter().map(|it| it.unit).chain([unit]));
    let direct = BTreeSet::from_iter(direct);
    let is_direct = |units: &[UnitId]| units.is_empty() || units.iter().any(|unit| direct.contains(unit));
    roots(world).into_iter().filter(|(_, units)| is_direct(units)).map(|(name, _)| name.to_owned()).collect()
}

/// Every name that can root a qname, with the units of that name.
fn roots<'w>(world: &'w World<'_>) -> BTreeMap<&'w str, Vec<UnitId>> {
    let mut roots = BTreeMap::<&str, Vec<UnitId>>::new();
    // A crate further down can be a root too, as items are named after the crate that defines them.
    for info in world.targets().filter(|info| info.host != builtin::UNIT) {
        roots.entry(&info.name).or_default().push(info.host);
    }
    // A primitive's methods go by its name, as in `str::len`.
    for name in builtin::all().map(|id| &world.def(id).name) {
        roots.entry(name).or_default();
    }
    roots
}

fn stored(names: &Names<'_>, root: &str, units: &[UnitId]) -> Stored {
    let (world, caches) = (names.world, names.units);
    let make = || store(Emitter::new(names).crate_paths(root, units));
    let Some(&changing) = units.iter().find(|&&unit| world.info(unit).can_change) else {
        let key = digest(Vec::from_iter(units.iter().map(|&unit| world.shared_name(unit))));
        return caches.shared.get_or_make(&format!("{root}-{key:016x}.index"), make);
    };
    let below = units.iter().flat_map(|&unit| world.below(unit)).filter(|&unit| world.info(unit).can_change);
    let key = digest((world.graph, Vec::from_iter(below.map(|unit| caches.outline(world, unit).whole))));
    let name = format!("{}.index", world.info(changing).key);
    let (version, kept) = cache::find(&caches.own, &name, |kept: &u64| *kept == key);
    kept.and_then(|_| version.attached(key)).unwrap_or_else(|| {
        let stored = make();
        version.attach(key, || &stored);
        version.store(&key);
        stored
    })
}

fn store(paths: CratePaths) -> Stored {
    let entry = |it: Entry| (it.qname, it.kind, it.has_self, it.param_count);
    let name = |(name, entries): (String, Vec<Entry>)| (name, entries.into_iter().map(entry).collect());
    let scopes = paths.scopes.into_iter();
    scopes.map(|(qname, scope)| (qname, scope.names.into_iter().map(name).collect(), scope.is_open)).collect()
}

fn restore(stored: Stored) -> CratePaths {
    let entry = |(qname, kind, has_self, param_count)| Entry { qname, kind, has_self, param_count };
    let name = |(name, entries): (String, Vec<_>)| (name, entries.into_iter().map(entry).collect());
    let scopes = stored.into_iter().map(|(qname, names, is_open)| {
        (qname, Scope { names: names.into_iter().map(name).collect(), is_open })
    });
    CratePaths { scopes: scopes.collect() }
}
