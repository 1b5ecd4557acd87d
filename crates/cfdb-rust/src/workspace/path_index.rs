//! The indexes of public paths that are asked for, kept between runs.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::extract::Request;
use cfdb_core::paths::{CratePaths, Entry, PathIndex, Scope};
use rayon::prelude::*;

use crate::cache;
use crate::emit::Emitter;
use crate::model::lookups::digest;
use crate::model::{UnitId, builtin};
use crate::names::Names;

/// [`CratePaths`] in a form that needs no field names: for each scope its qname, its names and whether it is open.
type Stored = Vec<(String, Vec<(String, Vec<(String, String, bool, u32)>)>, bool)>;

pub(super) fn of(names: &Names<'_>, request: &Request<'_>) -> PathIndex {
    let world = names.world;
    let direct =
        world.members().flat_map(|unit| world.info(unit).externs.iter().map(|it| it.unit).chain([unit]));
    let direct = BTreeSet::from_iter(direct);
    let mut roots = BTreeMap::<&str, Vec<UnitId>>::new();
    // A crate further down can be a root too, as items are named after the crate that defines them.
    for info in world.targets().filter(|info| info.host != builtin::UNIT) {
        roots.entry(&info.name).or_default().push(info.host);
    }
    // A primitive's methods go by its name, as in `str::len`.
    for name in builtin::all().map(|id| &world.def(id).name) {
        roots.entry(name).or_default();
    }
    let wanted = roots.par_iter().filter(|(name, units)| match request.path_roots {
        Some(wanted) => wanted.contains(**name),
        None => units.is_empty() || units.iter().any(|unit| direct.contains(unit)),
    });
    PathIndex {
        crates: wanted
            .map(|(name, units)| ((*name).to_owned(), restore(stored(names, name, units))))
            .collect(),
        roots: roots.keys().map(|&name| name.to_owned()).collect(),
    }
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
